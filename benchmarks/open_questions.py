"""Tuning a family, and sharing landmarks between tasks: python benchmarks/open_questions.py DATA_FOLDER [PART ...]

The parts are family, noise and tasks. docs/developers/benchmarks.md lists the files that the folder must hold.
"""

import sys
import time
from collections.abc import Iterator
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

import simlearn as sl
from simlearn.assets import SAMPLE_FOLDER
from simlearn.studies.tune.grid import shown

Row = dict[str, Any]

NOISE_REPEATS, NOISE_ITEMS, NOISE_VALUES = 40, 100, 20
COUNTS = (5, 10, 30)


def find(folder: Path, name: str) -> Path:
    return next(folder.rglob(name), None) or sys.exit(f"There is no {name} in or under {folder}.")


def gun_point(folder: Path, fixed_split: bool) -> sl.Dataset:
    train, test = (np.loadtxt(find(folder, f"GunPoint_{side}.tsv")) for side in ("TRAIN", "TEST"))
    rows = np.vstack([train, test])
    split = np.arange(len(rows)) >= len(train) if fixed_split else None
    return sl.Dataset.from_items(rows[:, 1:], rows[:, 0], similarity="dtw", split=split)


def splice(folder: Path) -> sl.Dataset:
    """The file has a column per letter, and a name that gives the class away. Windows of one gene form a group."""
    lines = find(folder, "splice.arff").read_text().lower().partition("@data")[2].splitlines()
    rows = [[cell.strip() for cell in line.split(",")] for line in lines if "," in line and not line.startswith("%")]
    genes = [row[0].split("-")[0] for row in rows]
    windows = ["".join(row[1:-1]) for row in rows]
    return sl.Dataset.from_items(windows, [row[-1] for row in rows], similarity="kmer", groups=genes)


def family(folder: Path) -> Iterator[Row]:
    """Every default: the similarity's main parameter, its grid and five folds."""
    sets = {
        "GunPoint": gun_point(folder, fixed_split=False),
        "GunPoint, its own split": gun_point(folder, fixed_split=True),
        "splice": splice(folder),
        "breast tumours": sl.load(SAMPLE_FOLDER / "breast_cancer.csv"),
        "segment": sl.load(find(folder, "segment.arff")),
    }
    for name, data in sets.items():
        started = time.process_time()
        found = sl.tune_similarity(data)
        yield {
            "set": name,
            "parameter": found.parameter,
            "default": shown(found.current),
            "to use": shown(found.value),
            "untuned": found.current_accuracy,
            "tuned": found.balanced_accuracy,
            "best on the curve": found.curve["balanced_accuracy"].max(),
            "gain from": found.accuracy_gain_interval[0],
            "gain to": found.accuracy_gain_interval[1],
            "change": found.change,
            "CPU seconds": round(time.process_time() - started, 1),
        }


def noise(_: Path) -> Iterator[Row]:
    """A family whose every member is a fresh random matrix."""

    def cell(tables: np.ndarray, a: int, b: int, member: int = 0) -> float:
        return tables[member, a, b]

    items, runs = np.arange(NOISE_ITEMS), []
    for seed in range(NOISE_REPEATS):
        tables = np.random.default_rng(seed).uniform(-0.5, 0.5, (NOISE_VALUES, NOISE_ITEMS, NOISE_ITEMS))
        data = sl.Dataset.from_items(items, items % 2, similarity=partial(cell, tables + tables.transpose(0, 2, 1)))
        found = sl.tune_similarity(data, values=range(NOISE_VALUES), random_state=seed)
        runs.append(
            {
                "tuned": found.balanced_accuracy,
                "best on the curve": found.curve["balanced_accuracy"].max(),
                "share good": found.verdict == "good",
                "share weak": found.verdict == "weak",
                "share better": found.change == "better",
            }
        )
    yield pd.DataFrame(runs).mean().to_dict()


def digit_questions(folder: Path) -> dict[str, sl.Dataset]:
    """Three label columns made from pendigits' classes, each known for a different random half of the items."""
    data = sl.load(find(folder, "pendigits.arff"))
    digits, rng = data.labels.astype(int), np.random.default_rng(0)
    answers = {"odd": digits % 2 == 1, "above 4": digits > 4, "has a loop": np.isin(digits, (0, 6, 8, 9))}
    return {
        name: sl.Dataset.from_items(data.originals, np.where(rng.random(len(data)) < 0.5, y, None))
        for name, y in answers.items()
    }


def moving_pictures(folder: Path) -> dict[str, sl.Dataset]:
    matrix, labels = (find(folder, f"moving_pictures_{name}.tsv") for name in ("dm", "mf"))
    columns = ("BodySite", "Subject", "ReportedAntibioticUsage")
    return {name: sl.load(matrix, labels=labels, label=name) for name in columns}


def tasks(folder: Path) -> Iterator[Row]:
    """Accuracy at the same number of landmarks over all tasks; joint's gain is over the pooled tasks."""
    sets: dict[str, Any] = {name: sl.load(find(folder, f"{name}.arff")) for name in ("segment", "pendigits", "letter")}
    sets |= {"splice": splice(folder), "pendigits, 3 columns": digit_questions(folder)}
    sets |= {"moving pictures, 3 columns": moving_pictures(folder)}
    for name, data in sets.items():
        started = time.process_time()
        curves = sl.share_landmarks(data, COUNTS).curves
        seconds = round(time.process_time() - started, 1)
        for count, rows in curves.set_index("method").groupby("n_landmarks"):
            gain = rows.loc["alone, pooled", ["gain_low", "gain_high"]]
            yield {"set": name, "landmarks": count, **rows["balanced_accuracy"], **gain, "CPU seconds": seconds}


if __name__ == "__main__":
    if len(sys.argv) < 2:
        sys.exit(__doc__)
    parts = {part.__name__: part for part in (family, noise, tasks)}
    for chosen in sys.argv[2:] or parts:
        print(pd.DataFrame(parts[chosen](Path(sys.argv[1]))).round(4).to_string(index=False), "\n", flush=True)
