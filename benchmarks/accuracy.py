"""Accuracy against the poster's figures and against baselines: python benchmarks/accuracy.py DATA_FOLDER [PART ...]

The parts are poster, tables and matrices. docs/benchmarks.md lists the files that the folder must hold.
"""

import sys
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from sklearn.model_selection import GridSearchCV, StratifiedShuffleSplit, train_test_split
from sklearn.svm import SVC

import simlearn as sl

Row = dict[str, Any]

POSTER_REPEATS = 5
POSTER_CS = [1, 10, 100, 1000]
TABLE_REPEATS = {"segment": 5, "pendigits": 3, "letter": 1}
MATRIX_REPEATS = {"AuraSonar": 40, "Voting": 40, "globins": 40, "Protein": 20, "MIREX": 3}


def table(folder: Path, name: str) -> tuple[np.ndarray, np.ndarray]:
    """The standardised columns and the classes."""
    data = sl.load(folder / f"{name}.arff")
    return np.asarray(data.items), data.codes


def poster(folder: Path) -> Iterator[Row]:
    """Kar and Jain's protocol: fit on 50%, choose on 20%, score on 30%."""
    X, y = table(folder, "segment")
    pairs = {
        "BBS, pairs under identity": {"transfer": "identity"},
        "FTUNE-S": {"transfer": "ftune-s"},
        "FTUNE-M": {"transfer": "ftune-m"},
        "DBoost": {"learner": "dboost"},
    }
    for size in (30, 300):
        methods: dict[str, Row] = {"BBS, single landmarks": {"n_landmarks": size, "transfer": None}}
        methods |= {name: {"n_landmarks": None, "n_pairs": size, **options} for name, options in pairs.items()}
        for name, options in methods.items():
            runs = []
            for seed in range(POSTER_REPEATS):
                known, test = train_test_split(np.arange(len(y)), test_size=0.3, stratify=y, random_state=seed)
                split = train_test_split(np.arange(len(known)), test_size=2 / 7, stratify=y[known], random_state=seed)
                model = sl.LandmarkClassifier(sampler="random", C=POSTER_CS, cv=[split], refit=False, random_state=seed)
                model.set_params(**options).fit(X[known], y[known])
                runs.append((model.score(X[test], y[test]), len(model.landmark_indices_)))
            accuracy, items = np.mean(runs, axis=0)
            yield {"method": name, "landmarks or pairs": size, "accuracy": accuracy, "distinct items": round(items)}


def tables(folder: Path) -> Iterator[Row]:
    """The default classifier beside an SVC with the same Gaussian, its C tuned by 3-fold cross-validation."""
    for name, repeats in TABLE_REPEATS.items():
        X, y = table(folder, name)
        runs = []
        for seed in range(repeats):
            X_train, X_test, y_train, y_test = train_test_split(X, y, test_size=0.3, stratify=y, random_state=seed)
            same = sl.Dataset.from_items(X_train, y_train).measure
            assert same is not None
            svc = SVC(gamma=1 / (2 * same.params["width"] ** 2))
            search = GridSearchCV(svc, {"C": [1, 10, 100, 1000, 10_000]}, cv=3).fit(same.prepare(X_train), y_train)
            run = {
                "SVC": search.score(same.prepare(X_test), y_test),
                "support vectors": len(search.best_estimator_.support_),
            }
            for count in (30, 100, 300) if name == "letter" else (30,):
                model = sl.LandmarkClassifier(n_landmarks=count, random_state=seed).fit(X_train, y_train)
                run[f"{count} landmarks"] = model.score(X_test, y_test)
            runs.append(run)
        yield {"set": name, **pd.DataFrame(runs).mean()}


def matrices(folder: Path) -> Iterator[Row]:
    """The default classifier on "precomputed" beside every baseline, over the same 80/20 splits."""
    for name, repeats in MATRIX_REPEATS.items():
        if name == "globins":
            data = sl.load(folder / "globin_distances.csv", labels=folder / "globin_labels.csv")
        else:
            data = sl.load(folder / f"{name}.mat", kind="similarity")
        everyone, y = np.arange(len(data)), data.codes
        raw = data.raw_block(everyone, everyone)
        splits = list(StratifiedShuffleSplit(repeats, test_size=0.2, random_state=0).split(y, y))
        model = sl.LandmarkClassifier("precomputed", kind=data.kind)
        ours = np.mean([model.fit(raw[a][:, a], y[a]).score(raw[b][:, a], y[b]) for a, b in splits])
        # The sweep is here for its baselines, so its own method is the cheapest.
        sweep = sl.sweep_landmarks(data, [1], sampler="random", transfer=None, C=1, baselines=True, cv=splits)
        rivals = sweep.baselines.set_index("method")["accuracy"]
        yield {"set": name, "landmarks": ours, **rivals, "points behind the best": 100 * (rivals.max() - ours)}


if __name__ == "__main__":
    if len(sys.argv) < 2:
        sys.exit(__doc__)
    parts = {part.__name__: part for part in (poster, tables, matrices)}
    for chosen in sys.argv[2:] or parts:
        print(
            pd.DataFrame(parts[chosen](Path(sys.argv[1]))).round(4).to_string(index=False, na_rep=""), "\n", flush=True
        )
