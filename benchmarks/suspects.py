"""Are flipped labels found? python benchmarks/suspects.py FOLDER [SEEDS], where FOLDER holds the globins' two files."""

import sys
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd
from sklearn.datasets import load_digits

import simlearn as sl

FLIPPED, LOWEST = 0.05, 0.10


def problems(folder: Path) -> Iterator[tuple[str, Callable[[np.ndarray], sl.Dataset], np.ndarray]]:
    globins = sl.load(folder / "globin_distances.csv", labels=folder / "globin_labels.csv")
    everyone = np.arange(len(globins))
    distances = globins.raw_block(everyone, everyone)
    yield "globins", partial(sl.Dataset.from_matrix, distances, kind=globins.kind), globins.codes
    images, digits = load_digits(return_X_y=True)
    yield "digits", partial(sl.Dataset.from_items, images), digits


def trial(labelled: Callable[[np.ndarray], sl.Dataset], codes: np.ndarray, seed: int) -> dict[str, float]:
    """Each flipped item gets one of the other classes, at random."""
    rng, count, noisy = np.random.default_rng(seed), codes.max() + 1, codes.copy()
    flipped = rng.choice(len(codes), round(FLIPPED * len(codes)), replace=False)
    noisy[flipped] = (codes[flipped] + rng.integers(1, count, len(flipped))) % count
    data = labelled(noisy)
    goodness, diagnosis = sl.check_goodness(data, random_state=seed), sl.diagnose(data, random_state=seed)
    listed = diagnosis.suspects["id"].astype(int).to_numpy()
    lowest = int(LOWEST * len(codes))
    return {
        "in the lowest margins": np.isin(flipped, np.argsort(goodness.margins)[:lowest]).mean(),
        "in the lowest leads": np.isin(flipped, np.argsort(diagnosis.items["lead"])[:lowest]).mean(),
        "listed as suspects": np.isin(flipped, listed[:lowest]).mean(),
        "suspects that were flipped": np.isin(listed, flipped).mean(),
    }


def main(folder: Path, seeds: int) -> None:
    for name, labelled, codes in problems(folder):
        trials = pd.DataFrame([trial(labelled, codes, seed) for seed in range(seeds)])
        print(f"{name}: {len(codes):,} items, {round(FLIPPED * len(codes))} flipped, {seeds} seeds")
        for figure, values in trials.items():
            print(f"  {figure}: mean {values.mean():.1%}, least {values.min():.1%}", flush=True)


if __name__ == "__main__":
    if len(sys.argv) not in (2, 3):
        sys.exit(__doc__)
    main(Path(sys.argv[1]), int(sys.argv[2]) if len(sys.argv) == 3 else 10)
