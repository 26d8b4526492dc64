"""Is the default classifier good, and does it know its limits? python benchmarks/classifier.py PART FOLDER [SET ...]

The parts are peers, counts and rare. Each fit sees only the training side of its split.
"""

import sys
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from calibration import calibration_error
from field_data import SETS, folds, peers
from sklearn.datasets import make_classification
from sklearn.metrics import balanced_accuracy_score, recall_score
from sklearn.model_selection import GridSearchCV, train_test_split
from sklearn.svm import SVC

import simlearn as sl
from simlearn.learn.calibration import probabilities
from simlearn.learn.landmark_method import LandmarkMethod
from simlearn.learn.method import TrainingSet

Row = dict[str, Any]

TABLE_SPLITS = {"segment": 5, "pendigits": 3, "letter": 1}


def against_peers(folder: Path, *names: str) -> Iterator[Row]:
    """Every class counts equally, for the landmarks and for the SVM."""
    method = LandmarkMethod.of(class_weight="balanced")
    for name in names or SETS:
        data, counts, models = SETS[name](folder), [], []
        predicted, confidence = np.empty_like(data.codes), np.empty(len(data))
        for rows, test in folds(data):
            found = method.fit(TrainingSet.of(data, rows))
            chances = probabilities(found.scores(data, test), found.rule.temperature)
            predicted[test], confidence[test] = found.classes[chances.argmax(axis=1)], chances.max(axis=1)
            counts.append(found.comparisons)
            models.append(f"{found.rule.learner}, {found.rule.transfers[0].partition(':')[0]}")
        ours, others = balanced_accuracy_score(data.codes, predicted), peers(data, folds(data))
        equally = 1 / np.bincount(data.codes)[data.codes]
        yield {
            "set": name,
            "simlearn": ours,
            "its comparisons": round(np.mean(counts)),
            **others,
            "their comparisons": len(rows),
            "points ahead": 100 * (ours - max(others.values())),
            "calibration error": calibration_error(confidence, predicted == data.codes, equally),
            "model": pd.Series(models).mode()[0],
        }


def counts(folder: Path, *names: str) -> Iterator[Row]:
    """Beside an SVC with the same Gaussian, its C tuned by 3-fold cross-validation."""
    for name in names or TABLE_SPLITS:
        data, runs = sl.load(folder / f"benchmarks/{name}.arff"), []
        X, y = np.asarray(data.items), data.codes
        for seed in range(TABLE_SPLITS[name]):
            sides = train_test_split(X, y, test_size=0.3, stratify=y, random_state=seed)
            runs.append({"method": "SVC", **svc(*sides)})
            for count in (30, 100, 400, "auto") if name == "letter" else (30, "auto"):
                model = sl.LandmarkClassifier(n_landmarks=count, random_state=seed).fit(sides[0], sides[2])
                accuracy = model.score(sides[1], sides[3])
                runs.append({"method": count, "accuracy": accuracy, "comparisons": len(model.landmark_indices_)})
        for method, own in pd.DataFrame(runs).groupby("method", sort=False):
            comparisons = {"comparisons": round(own["comparisons"].mean()), "at most": own["comparisons"].max()}
            yield {"set": name, "method": method, "accuracy": own["accuracy"].mean(), **comparisons}


def svc(X_train: np.ndarray, X_test: np.ndarray, y_train: np.ndarray, y_test: np.ndarray) -> Row:
    same = sl.Dataset.from_items(X_train, y_train).measure
    assert same is not None
    search = GridSearchCV(SVC(gamma=1 / (2 * same.params["width"] ** 2)), {"C": [1, 10, 100, 1000, 10_000]}, cv=3)
    search.fit(same.prepare(X_train), y_train)
    return {"accuracy": search.score(same.prepare(X_test), y_test), "comparisons": len(search.best_estimator_.support_)}


def rare(_: Path) -> Iterator[Row]:
    """A class with 5% of the items, which overlaps the other."""
    X, y = make_classification(12_000, 10, n_informative=5, weights=[0.95], flip_y=0, class_sep=0.6, random_state=0)
    for class_weight in ("balanced", None):
        model = sl.fit(sl.Dataset.from_items(X[:2_000], y[:2_000]), class_weight=class_weight)
        peer = GridSearchCV(SVC(class_weight=class_weight), {"C": [0.1, 1, 10, 100]}, scoring="balanced_accuracy")
        ours = model.predict(X[2_000:])
        answers = {
            "simlearn": ours["prediction"],
            "SVC": peer.fit(X[:2_000], y[:2_000]).predict(X[2_000:]),
        }
        for method, predicted in answers.items():
            row = {"class_weight": str(class_weight), "method": method, "accuracy": np.mean(predicted == y[2_000:])}
            row["recall"] = recall_score(y[2_000:], predicted)
            if method == "simlearn":
                row["calibration error"] = calibration_error(
                    ours["confidence"], predicted == y[2_000:], np.ones(10_000)
                )
            is_ours = method == "simlearn"
            row["comparisons"] = len(model.landmark_ids if is_ours else peer.best_estimator_.support_)
            yield row | ({"stated recall": model.per_class["recall"][1]} if is_ours else {})


if __name__ == "__main__":
    if len(sys.argv) < 3:
        sys.exit(__doc__)
    part = {"peers": against_peers, "counts": counts, "rare": rare}[sys.argv[1]]
    rows = []
    for row in part(Path(sys.argv[2]), *sys.argv[3:]):
        rows.append(row)
        print(*row.values(), file=sys.stderr)
    print(pd.DataFrame(rows).round(3).to_string(index=False, na_rep=""))
