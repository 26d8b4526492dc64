"""Does a model know when an item is unlike its own? python benchmarks/nearness.py PART FOLDER [SEEDS]

The parts are molecules, prices, unseen and apart.
"""

import sys
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

import simlearn as sl
from simlearn.evaluate.held_out import hold_out

Row = dict[str, Any]

TRAINED_ON, FAR_BELOW = 1_000, 0.45


def _molecules(folder: Path) -> tuple[np.ndarray, pd.DataFrame]:
    table = pd.read_csv(folder / "fields/molecules/molecules.csv", dtype={"morgan": str})
    return np.array([list(text) for text in table["morgan"]], dtype=np.uint8), table


def molecules(folder: Path, seeds: int) -> Iterator[Row]:
    """New molecules are far if their Tanimoto to every training molecule is under 0.45. The seeds are pooled."""
    bits, table = _molecules(folder)
    whole, found = sl.Dataset.from_items(bits, None, similarity="tanimoto"), []
    for seed in range(seeds):
        old, new = np.split(np.random.default_rng(seed).permutation(len(bits)), [TRAINED_ON])
        numbers, classes = (
            sl.fit(sl.Dataset.from_items(bits[old], table[label].to_numpy()[old], similarity="tanimoto", task=task))
            for label, task in (("pki", "regression"), ("active", "classification"))
        )
        ends, named, truth = numbers.predict(bits[new]), classes.predict(bits[new]), table.iloc[new].reset_index()
        own = {
            "molecules": np.where(whole.raw_block(new, old).max(axis=1) < FAR_BELOW, "far", "the rest"),
            "covered": truth["pki"].between(ends["lower"], ends["upper"]),
            "width": ends["upper"] - ends["lower"],
            "accuracy": named["prediction"] == truth["active"],
            "confidence": named["confidence"],
            "recall": (named["prediction"] == 1).where(truth["active"] == 1).astype(float),
            "nearness": named["nearness"],
        }
        found.append(pd.DataFrame(own).assign(seed=seed))
    pooled = pd.concat(found)
    for (which, seed), rows in pd.concat([pooled, pooled.assign(seed=-1)]).groupby(["molecules", "seed"]):
        figures = rows.drop(columns=["molecules", "seed"]).mean()
        yield {"molecules": which, "seed": "all" if seed < 0 else seed, "items": len(rows), **figures}


def prices(_: Path, seeds: int) -> Iterator[Row]:
    """Made-up prices whose errors are a fifth of the value. The 90% interval's cover in each quarter."""
    for seed in range(seeds):
        rng = np.random.default_rng(seed)
        X = rng.normal(size=(4_600, 4))
        y = 200_000 * np.exp(0.6 * X[:, 0] + 0.3 * X[:, 1]) * (1 + 0.2 * rng.normal(size=len(X))).clip(0.1)
        found = sl.fit(sl.Dataset.from_items(X[:600], y[:600], task="regression")).predict(X[600:])
        is_covered = pd.Series(y[600:]).between(found["lower"], found["upper"])
        for by, values in (("predicted", found["prediction"]), ("true", y[600:])):
            quarters = is_covered.groupby(pd.qcut(values, 4, labels=False)).mean().rename(lambda n: f"quarter {n + 1}")
            yield {"seed": seed, "quarters of the": by, **quarters, "least lower end": found["lower"].min()}


def unseen(folder: Path, digits: int) -> Iterator[Row]:
    """pendigits, trained on 2,000 items without one digit. The share of new items with a nearness under 0.05."""
    data = sl.load(folder / "benchmarks/pendigits.arff")
    X, order = data.originals, np.random.default_rng(0).permutation(len(data))
    for digit in range(digits):
        old, new = np.split(order[data.codes[order] != digit], [2_000])
        model = sl.fit(sl.Dataset.from_items(X.iloc[old], data.codes[old]))
        others, left_out = (model.predict(X.iloc[rows]) for rows in (new, np.flatnonzero(data.codes == digit)))
        yield {
            "digit": digit,
            "landmarks": model.n_landmarks,
            "that digit": (left_out["nearness"] < 0.05).mean(),
            "ordinary items": (others["nearness"] < 0.05).mean(),
            "its confidence": left_out["confidence"].mean(),
        }


def apart(folder: Path, _: int) -> Iterator[Row]:
    bits, table = _molecules(folder)
    for cut_off in (0.7, 0.5, 0.4, 0.3):
        data = sl.Dataset.from_items(bits, table["active"], similarity="tanimoto", apart=cut_off)
        splits, found = hold_out(data).splits, sl.check_goodness(data)
        yield {
            "apart": cut_off,
            "nearest across a split": max(data.raw_block(test, train).max() for train, test in splits),
            "trained on": np.mean([len(train) for train, _ in splits]),
            "verdict": found.verdict,
            "score": found.score,
            "on random folds": found.on_random_folds,
        }


if __name__ == "__main__":
    if len(sys.argv) < 3:
        sys.exit(__doc__)
    part = {job.__name__: job for job in (molecules, prices, unseen, apart)}[sys.argv[1]]
    count = int(sys.argv[3]) if sys.argv[3:] else 10 if part is unseen else 3
    print(pd.DataFrame(part(Path(sys.argv[2]), count)).round(3).to_string(index=False))
