"""The map, PERMANOVA and the items to label next. python benchmarks/explore.py PART FOLDER

The parts are peer (it needs scikit-bio), neighbours, large and labelling.
"""

import sys
import time
import tracemalloc
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from field_data import SETS
from sklearn.datasets import make_blobs
from sklearn.metrics import balanced_accuracy_score

import simlearn as sl

Row = dict[str, Any]

FIRST_LABELS, PER_ROUND, LABELS, SEEDS = 20, 20, 120, 5


def peer(folder: Path) -> Iterator[Row]:
    import skbio

    swabs = folder / "fields/microbiome/ravel"
    options = {"labels": swabs / "mapping-orig.txt", "similarity": "bray-curtis", "group": "none"}
    sets = {
        name: sl.load(swabs / "taxatable.txt", label=name, **options) for name in ("Ethnic_Group", "Community_group")
    }
    for name, data in (sets | {"globins": SETS["globins"](folder)}).items():
        data = data.subset(data.ids[data.codes >= 0])
        D = data.raw_block(np.arange(len(data)), np.arange(len(data)))
        matrix = skbio.DistanceMatrix((D + D.T) / 2 * (1 - np.eye(len(D))))
        theirs, test = skbio.stats.ordination.pcoa(matrix), skbio.stats.distance.permanova(matrix, data.codes, seed=0)
        ours, found = sl.map_items(data), sl.check_goodness(data, permanova=True).permanova
        gap = np.abs(np.abs(ours.points[["x", "y"]].to_numpy()) - np.abs(theirs.samples.to_numpy()[:, :2])).max()
        yield {
            "set": name,
            "largest gap in PCoA": f"{gap:.0e}",
            "first axis": ours.explained[0],
            "theirs": theirs.proportion_explained.iloc[0],
            "pseudo-F": found.pseudo_f,
            "their pseudo-F": test["test statistic"],
            "p": found.p_value,
            "their p": test["p-value"],
        }


def neighbours(folder: Path) -> Iterator[Row]:
    for name, data in {"Banking77": SETS["Banking77"](folder), "pendigits": _pendigits(folder)}.items():
        for method in ("pcoa", "tsne"):
            started = time.perf_counter()
            kept = sl.map_items(data, method).neighbours_kept
            yield {"set": name, "items": len(data), "map": method, "kept": kept, "s": time.perf_counter() - started}


def large(_: Path) -> Iterator[Row]:
    data = sl.Dataset.from_items(*make_blobs(50_000, 20, centers=10, random_state=0))
    tracemalloc.start()
    started = time.perf_counter()
    sl.map_items(data)
    peak = tracemalloc.get_traced_memory()[1]
    yield {"s": time.perf_counter() - started, "peak MB": peak / 1e6, "of n x n": peak / (8 * len(data) ** 2)}


def labelling(folder: Path) -> Iterator[Row]:
    """Both start from the same random labels, and are scored on items that neither could pick."""
    whole = _pendigits(folder)
    for seed in range(SEEDS):
        order = np.random.default_rng(seed).permutation(whole.ids)
        pool, tested, truth = order[:4_000], order[4_000:], pd.Series(whole.labels, whole.ids)
        known = list(pool[:FIRST_LABELS])
        while len(known) < LABELS:
            data = whole.subset(pool).relabel(dict.fromkeys(set(pool) - set(known)))
            known += sl.suggest_items(data, PER_ROUND).to_frame()["id"].tolist()
        row: Row = {"seed": seed}
        for name, ids in {"suggested": known, "random": pool[:LABELS]}.items():
            model = sl.fit(whole.subset([*ids, *tested]).relabel(dict.fromkeys(tested)))
            predicted = model.predict()
            row[name] = balanced_accuracy_score(truth[predicted["id"]].astype(str), predicted["prediction"].astype(str))
        yield row


def _pendigits(folder: Path) -> sl.Dataset:
    return sl.load(folder / "benchmarks/pendigits.arff")


if __name__ == "__main__":
    if len(sys.argv) < 3:
        sys.exit(__doc__)
    part = {job.__name__: job for job in (peer, neighbours, large, labelling)}[sys.argv[1]]
    print(pd.DataFrame(part(Path(sys.argv[2]))).round(4).to_string(index=False))
