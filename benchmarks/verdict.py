"""Is the verdict right? python benchmarks/verdict.py PART [FOLDER]

The parts that read the data folder are real, headlines, units and mislabels. Those that make their own data are
no_signal, coverage and leaks.
"""

import io
import sys
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from field_data import SETS, folds, peers

import simlearn as sl
from simlearn.studies.goodness.study import GoodnessStudy

Row = dict[str, Any]
Rng = np.random.Generator


def real(folder: Path, *names: str) -> Iterator[Row]:
    for name in names or SETS:
        data = SETS[name](folder)
        found, others = sl.check_goodness(data, cv=folds(data)), peers(data, folds(data))
        ours = {"verdict": found.verdict, "probe": found.probe, "simlearn": found.balanced_accuracy}
        ahead = 100 * (found.balanced_accuracy - max(others.values()))
        causes = ", ".join(warning.cause for warning in found.warnings)
        yield {"set": name, **ours, **others, "points ahead": ahead, "warnings": causes}


def headlines(folder: Path, *names: str) -> Iterator[Row]:
    """With no option, so on simlearn's own folds."""
    for name in names or SETS:
        found = sl.check_goodness(SETS[name](folder))
        kept_apart = {"kept apart": ", ".join(found.kept_apart), "random folds": found.on_random_folds}
        yield {"set": name, "verdict": found.verdict, "score": found.score, **kept_apart}


def units(folder: Path, *names: str) -> Iterator[Row]:
    """How many points the headline moves."""
    for name in names or ("AuraSonar", "Voting", "globins", "GunPoint", "football", "tic-tac-toe", "proteins"):
        data = SETS[name](folder)
        K = data.raw_block(np.arange(len(data)), np.arange(len(data)))
        spoilt = K.copy()
        spoilt[7] = spoilt[:, 7] = -9999
        changes = {"as it is": K, "x 1e-12": 1e-12 * K, "x 1e12": 1e12 * K, "centred": K - K.mean(), "-9999": spoilt}
        found = pd.Series({how: _headline(values, data) for how, values in changes.items()})
        yield {"set": name, **(100 * (found - found.iloc[0])).iloc[1:]}


def _headline(K: np.ndarray, data: sl.Dataset) -> float:
    return sl.check_goodness(sl.Dataset.from_matrix(K, data.codes, kind=data.kind)).balanced_accuracy


def mislabels(folder: Path, *names: str) -> Iterator[Row]:
    """5% of the items get another class at random. The top of the list is as long as they are many."""
    for name in names or ("Banking77", "globins", "segment"):
        data, right = SETS[name](folder), []
        K = data.block(np.arange(len(data)), np.arange(len(data)))
        for seed in range(5):
            rng, codes, count = np.random.default_rng(seed), data.codes.copy(), round(0.05 * len(data))
            flipped = rng.choice(len(codes), count, replace=False)
            codes[flipped] = (codes[flipped] + rng.integers(1, len(data.classes), count)) % len(data.classes)
            listed = sl.diagnose(sl.Dataset.from_matrix(K, codes), random_state=seed).suspects["id"].astype(int)
            right.append(np.isin(listed[:count], flipped).sum() / count)
        yield {"set": name, "flipped": count, "right, mean": np.mean(right), "least": min(right)}


def _labels(rng: Rng, count: int, classes: int, is_unbalanced: bool) -> np.ndarray:
    """At least four of each class."""
    shares = 0.1 ** np.linspace(0, 1, classes) if is_unbalanced else np.ones(classes)
    extra = rng.choice(classes, count - 4 * classes, p=shares / shares.sum())
    return rng.permutation(np.append(np.arange(classes).repeat(4), extra))


def without_signal(case: int) -> tuple[str, sl.Dataset]:
    rng, form = np.random.default_rng(case), ("table", "noise", "sparse", "grouped")[case % 4]
    classes = (2, 2, 2, 3, 3, 5, 10, 2, 5, 30)[case // 4 % 10] if case % 100 < 96 else 100
    count = max(int(rng.choice([40, 100, 200])), 5 * classes)
    y = _labels(rng, count, classes, is_unbalanced=rng.random() < 0.5)
    X, upper = rng.normal(size=(count, rng.choice([2, 10, 100]))), np.triu(rng.random((count, count)), 1)
    if form == "table":
        return form, sl.Dataset.from_items(X, y)
    if form == "grouped":
        groups = np.arange(count).repeat(2 if classes > 10 else rng.integers(1, 5, count))
        return form, sl.Dataset.from_items(rng.normal(X[groups], 0.1), y[groups], groups=groups)
    if form == "sparse":
        upper *= rng.random((count, count)) < rng.choice([1, 3]) / count
    return form, sl.Dataset.from_matrix(upper + upper.T + np.eye(count), y)


def no_signal(start: str = "0", stop: str = "1000") -> Iterator[Row]:
    cases = []
    for case in range(int(start), int(stop)):
        form, data = without_signal(case)
        found = sl.check_goodness(data, random_state=case)
        counts = {"cases": 1, "good": found.verdict == "good", "weak": found.verdict == "weak"}
        cases.append({"form": form, "classes": len(data.classes), **counts, "p < 0.05": found.p_value < 0.05})
    table = pd.DataFrame(cases)
    for by, other in (("form", "classes"), ("classes", "form")):
        yield from ({"kind": kind, **rows.drop(columns=[by, other]).sum()} for kind, rows in table.groupby(by))
    yield {"kind": "all", **table.drop(columns=["form", "classes"]).sum()}


def coverage(start: str = "0", stop: str = "300") -> Iterator[Row]:
    """The truth is the same check trained on all the items, and scored on 2,000 fresh ones."""
    cases = []
    for case in range(int(start), int(stop)):
        rng = np.random.default_rng(case)
        classes, count, clusters = (2, 2, 3, 5, 10)[case % 5], int(rng.choice([100, 200, 300])), rng.choice([1, 3])
        centres = rng.normal(size=(classes, clusters, rng.choice([3, 10]))) * rng.uniform(0.5, 1.5)
        y = np.concatenate([_labels(rng, size, classes, case % 3 == 0) for size in (count, 2_000)])
        X = rng.normal(centres[y, rng.integers(clusters, size=len(y))])
        low, high = GoodnessStudy(sl.Dataset.from_items(X[:count], y[:count])).predictions.interval
        fresh = GoodnessStudy(sl.Dataset.from_items(X, y, split=np.arange(len(y)) >= count)).predictions.score
        cases.append({"covered": low <= fresh <= high, "too kind": fresh < low, "too harsh": fresh > high})
    yield {"cases": len(cases), **pd.DataFrame(cases).mean()}


def _copies(rng: Rng, things: int, copies: int, columns: int, noise: float) -> tuple[np.ndarray, ...]:
    thing = rng.permutation(np.arange(things).repeat(copies))
    return rng.normal(rng.normal(size=(things, columns))[thing], noise), thing % 2, thing


def _replicates(*how: Any) -> Callable[[Rng], sl.Dataset]:
    return lambda rng: sl.Dataset.from_items(*_copies(rng, *how)[:2])


def _patients(rng: Rng, matter: bool = True) -> sl.Dataset:
    X, y, thing = _copies(rng, 40, 6, 20, 0.9)
    X = X if matter else rng.normal(y[:, None], 1.5, X.shape)
    table = pd.DataFrame(X).add_prefix("f").assign(patient_id=thing, label=y)
    return sl.load(io.BytesIO(table.to_csv(index=False).encode()))


def _walk(columns: int, run: int) -> Callable[[Rng], sl.Dataset]:
    return lambda rng: sl.Dataset.from_items(rng.normal(size=(400, columns)).cumsum(axis=0), np.arange(400) // run % 2)


def _clean(classes: int, size: int, columns: int, spread: float, run: int = 0) -> Callable[[Rng], sl.Dataset]:
    y = np.arange(classes * size) // (run or size) % classes
    return lambda rng: sl.Dataset.from_items(rng.normal(rng.normal(size=(classes, columns))[y], spread), y)


LEAKS: dict[str, Callable[[Rng], sl.Dataset]] = {
    "an unnamed patient_id": _patients,
    "4 noisy replicates": _replicates(60, 4, 20, 0.5),
    "2 noisy replicates": _replicates(120, 2, 30, 0.3),
    "5 replicates in 3 columns": _replicates(50, 5, 3, 0.05),
    "15 copies": _replicates(20, 15, 10, 0.01),
    "a random walk, runs of 20": _walk(10, 20),
    "a random walk, runs of 50": _walk(30, 50),
    "clean: a patient_id that does not matter": lambda rng: _patients(rng, matter=False),
    "clean: 30 tight classes of 5": _clean(30, 5, 10, 0.2),
    "clean: 20 loose classes of 10": _clean(20, 10, 6, 0.6),
    "clean: sorted by class": _clean(3, 80, 5, 1.2),
    "clean: in two columns": _clean(4, 40, 2, 0.5),
    "clean: labels in runs": _clean(2, 150, 10, 1.5, run=25),
}


def leaks(*kinds: str) -> Iterator[Row]:
    for name, make in LEAKS.items():
        if not kinds or any(kind in name for kind in kinds):
            results = [sl.check_goodness(make(np.random.default_rng(seed)), random_state=seed) for seed in range(20)]
            changed = [found for found in results if found.kept_apart]
            random = pd.Series([found.on_random_folds for found in changed], dtype=float).mean()
            good, headline = (
                sum(found.verdict == "good" for found in results),
                np.mean([found.score for found in results]),
            )
            yield {
                "data": name,
                "folds changed, of 20": len(changed),
                "good": good,
                "headline": headline,
                "random folds": random,
            }


if __name__ == "__main__":
    if len(sys.argv) < 2:
        sys.exit(__doc__)
    part, *words = sys.argv[1:]
    with_folder = {job.__name__: job for job in (real, headlines, units, mislabels)}
    if part in with_folder:
        rows = with_folder[part](Path(words[0]), *words[1:])
    else:
        rows = {job.__name__: job for job in (no_signal, coverage, leaks)}[part](*words)
    print(pd.DataFrame(rows).round(3).to_string(index=False, na_rep=""))
