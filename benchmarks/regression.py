"""Is the answer right for a number, and for batches? python benchmarks/regression.py PART [FOLDER] [SET ...]

The part peers reads the data folder. Those that make their own data are shuffled and batches.
"""

import io
import sys
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import scipy.linalg
from sklearn.linear_model import RidgeCV
from sklearn.metrics import r2_score
from sklearn.model_selection import GridSearchCV, KFold
from sklearn.neighbors import KNeighborsRegressor

import simlearn as sl
from simlearn.learn.landmark_method import LandmarkMethod
from simlearn.learn.method import TrainingSet

Row = dict[str, Any]
Rng = np.random.Generator


def table(name: str, label: str, similarity: str, folder: Path, rows: int | None = None) -> sl.Dataset:
    data = sl.load(folder / f"fields/tables/{name}.arff", label=label, task="regression", similarity=similarity)
    return data.take(np.arange(rows or len(data)))


def molecules(folder: Path) -> sl.Dataset:
    found = pd.read_csv(folder / "fields/molecules/molecules.csv", dtype={"morgan": str})
    bits = np.array([list(text) for text in found["morgan"]], dtype=np.uint8)
    return sl.Dataset.from_items(bits, found["pki"], similarity="tanimoto", task="regression")


def vaginal(label: str, folder: Path) -> sl.Dataset:
    ravel = folder / "fields/microbiome/ravel"
    data = sl.load(ravel / "taxatable.txt", labels=ravel / f"task-{label}.txt", label="Var", task="regression")
    return data.take(np.flatnonzero(data.codes >= 0))


TABLES = {"abalone": ("Class_Rings", None), "autompg": ("class", None), "kin8nm": ("y", 1_500)}
SETS: dict[str, Callable[[Path], sl.Dataset]] = {
    **{
        f"{name}, {similarity}": partial(table, name, label, similarity, rows=rows)
        for name, (label, rows) in TABLES.items()
        for similarity in ("rbf", "manhattan")
    },
    "pKi": molecules,
    "pH": partial(vaginal, "ph"),
    "Nugent score": partial(vaginal, "nugent-score"),
    "machine.cpu": partial(table, "machine.cpu", "class", "rbf"),
}


def peers(folder: Path, *names: str) -> Iterator[Row]:
    for name in names or SETS:
        data = SETS[name](folder)
        y, everyone = data.values, np.arange(len(data))
        K, splits = data.block(everyone, everyone), list(KFold(5, shuffle=True, random_state=0).split(y))
        found, counts = pd.DataFrame(index=everyone, dtype=float), []
        for rows, test in splits:
            for count in (30, 100, "auto"):
                model = LandmarkMethod.of("regression", n_landmarks=count).fit(TrainingSet.of(data, rows))
                found.loc[test, f"at {count}"] = predicted = model.scores(data, test)[:, 0]
            lower, upper = model.rule.spread.interval(predicted, 0.9).T
            found.loc[test, "covered"] = 1.0 * ((lower <= y[test]) & (y[test] <= upper))
            found.loc[test, "k-NN"] = neighbours(K, y, rows, test)
            found.loc[test, "kernel ridge"] = kernel_ridge((K + K.T) / 2, y, rows, test)
            counts.append(model.comparisons)
        r2 = found.drop(columns="covered").apply(partial(r2_score, y))
        yield {
            "set": name,
            "check": sl.check_goodness(data, cv=splits).r2,
            **r2,
            "ahead": r2["at auto"] - r2[["k-NN", "kernel ridge"]].max(),
            "landmarks": round(np.mean(counts)),
            "of": len(rows),
            "covered": found["covered"].mean(),
        }


def neighbours(K: np.ndarray, y: np.ndarray, rows: np.ndarray, test: np.ndarray) -> np.ndarray:
    grid = {"n_neighbors": [1, 2, 3, 5, 9, 15, 25, 40], "weights": ["uniform", "distance"]}
    search = GridSearchCV(KNeighborsRegressor(metric="precomputed"), grid, cv=KFold(5, shuffle=True, random_state=0))
    return search.fit(K.max() - K[np.ix_(rows, rows)], y[rows]).predict(K.max() - K[np.ix_(test, rows)])


def kernel_ridge(K: np.ndarray, y: np.ndarray, rows: np.ndarray, test: np.ndarray) -> np.ndarray:
    """With an intercept and without the negative eigenvalues. Leaving out one item at a time chooses the penalty."""
    K = K - K[:, rows].mean(axis=1, keepdims=True)
    K = (K - K[rows].mean(axis=0))[:, rows]
    values, vectors = scipy.linalg.eigh(K[rows], driver="evd")
    kept = values > 1e-9 * values.max()
    features = K @ (vectors[:, kept] / np.sqrt(values[kept]))
    ridge = RidgeCV(np.geomspace(1e-5, 1e3, 17) * values[kept].sum() / len(rows))
    return ridge.fit(features[rows], y[rows]).predict(features[test])


TARGETS: dict[str, Callable[[Rng, int], np.ndarray]] = {
    "normal": lambda rng, count: rng.normal(size=count),
    "skewed": lambda rng, count: rng.lognormal(0, 1.5, count),
    "heavy-tailed": lambda rng, count: rng.standard_t(1.5, count),
    "counts, mostly 0": lambda rng, count: np.append(rng.poisson(0.4, count - 2), [1, 3]),
    "two peaks": lambda rng, count: rng.normal(5 * rng.integers(2, size=count)),
}


def shuffled(start: str = "0", stop: str = "500") -> Iterator[Row]:
    """The similarity tells each target well until the target is shuffled."""
    cases = []
    for case in range(int(start), int(stop)):
        rng, target = np.random.default_rng(case), list(TARGETS)[case % len(TARGETS)]
        y = TARGETS[target](rng, int(rng.choice([30, 60, 150, 300])))
        X = rng.normal(pd.Series(y).rank(pct=True).to_numpy()[:, None], 0.2, (len(y), rng.choice([2, 10, 100])))
        similarity = str(rng.choice(["rbf", "manhattan", "cosine"]))
        data = sl.Dataset.from_items(X, rng.permutation(y), similarity=similarity, task="regression")
        found = sl.check_goodness(data, random_state=case)
        verdicts = {verdict: found.verdict == verdict for verdict in ("good", "weak")}
        cases.append({"target": target, "cases": 1, **verdicts, "p < 0.05": found.p_value < 0.05})
    totals = pd.DataFrame(cases).groupby("target", sort=False).sum()
    yield from totals.reset_index().to_dict("records")
    yield {"target": "all", **totals.sum()}


def in_batches(rng: Rng, task: str, effect: float, **options: str) -> sl.Dataset:
    """A distance matrix and its labels file. In each of four runs, 85% of the items are on one side."""
    run = rng.permutation(np.arange(200) % 4)
    side = (run % 2) ^ (pd.Series(run).groupby(run).cumcount().to_numpy() % 20 >= 17)
    y = side + rng.normal(0, 0.3, len(run)) if task == "regression" else side
    X = rng.normal(np.column_stack([3 * np.eye(4)[run], effect * y]), 0.7)
    ids = [f"s{row}" for row in range(len(run))]
    distances = pd.DataFrame(np.linalg.norm(X[:, None] - X, axis=2), ids, ids)
    labels = pd.DataFrame({"id": ids, "y": y, "run": [f"run {one}" for one in run], "sex": rng.choice([*"fm"], 200)})
    files = io.BytesIO(distances.to_csv().encode()), io.BytesIO(labels.to_csv(index=False).encode())
    return sl.load(files[0], labels=files[1], label="y", task=task, **options)


def batches() -> Iterator[Row]:
    for task in ("classification", "regression"):
        for knows, effect in (("only the run", 0.0), ("the label too", 4.0)):
            cases = []
            for seed in range(20):
                plain, adjusted = (
                    sl.check_goodness(in_batches(np.random.default_rng(seed), task, effect, **how), random_state=seed)
                    for how in ({}, {"strata": "run"})
                )
                asked = plain.confounder == "run"
                verdicts = {verdict: adjusted.verdict == verdict for verdict in ("good", "weak")}
                cases.append(
                    {"unadjusted": plain.score / 20, "adjusted": adjusted.score / 20, "asked": asked, **verdicts}
                )
            yield {"task": task, "it knows": knows, **pd.DataFrame(cases).sum()}


if __name__ == "__main__":
    if len(sys.argv) < 2:
        sys.exit(__doc__)
    part, *words = sys.argv[1:]
    found = (
        peers(Path(words[0]), *words[1:])
        if part == "peers"
        else {"shuffled": shuffled, "batches": batches}[part](*words)
    )
    print(pd.DataFrame(found).round(3).to_string(index=False))
