"""Held-out accuracy against the number of landmarks."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import product
from typing import Any

import numpy as np
import pandas as pd
from joblib import Parallel, delayed, effective_n_jobs

from simlearn.data import Dataset
from simlearn.errors import InputError
from simlearn.models.recipe import Recipe, whole_number
from simlearn.models.rule import Rule
from simlearn.models.training import Trainer
from simlearn.progress import Progress, part, silent
from simlearn.solvers.threads import one_blas_thread
from simlearn.splits import as_seed
from simlearn.studies.baselines import BASELINES, MOST_TRAINING_ROWS, run_baselines
from simlearn.studies.holdout import hold_out
from simlearn.studies.sweep_result import Sweep, summarise_sweep

DEFAULT_COUNTS = (2, 5, 10, 20, 30, 50, 100)
_ROWS_AT_ONCE = 20_000


def sweep_landmarks(
    data: Dataset,
    counts: Sequence[int] = DEFAULT_COUNTS,
    *,
    transfer: Any = "auto",
    sampler: Any = "auto",
    learner: Any = "svm",
    C: Any = "auto",
    n_pairs: Any = "all",
    baselines: bool = False,
    cv: Any = 5,
    n_jobs: int | None = None,
    random_state: Any = 0,
    unlabelled: bool = False,
    progress: Progress = silent,
) -> Sweep:
    """Fit a landmark classifier at each count without each fold, and score it on that fold.

    `transfer`, `sampler`, `learner` and `n_pairs` each take one choice or a list; every combination is a method. All
    that uses labels, "auto" included, sees only the training side. `cv` is as in scikit-learn, over the labelled rows.
    With `unlabelled`, items without a label may be landmarks too.

    >>> from sklearn.datasets import load_iris
    >>> sweep_landmarks(Dataset.from_items(*load_iris(return_X_y=True)), [2, 10]).to_frame().shape[0]
    10
    """
    options = map(_as_list, ("sampler", "transfer", "learner", "n_pairs"), (sampler, transfer, learner, n_pairs))
    methods = _named([Recipe.of(s, t, fit, C, pairs) for s, t, fit, pairs in product(*options)])
    seed = as_seed(random_state)
    holdout = hold_out(data, cv, seed)
    extra = np.flatnonzero((data.codes < 0) & unlabelled)
    splits = holdout.training_splits()
    available = min(len(train) for train, _ in splits) + len(extra)
    asked = sorted({whole_number("A landmark count", count) for count in _as_list("counts", counts)})
    plan = _Plan(data, methods, sorted({min(count, available) for count in asked}), extra, baselines, seed)

    notes = holdout.notes
    if asked[-1] > available:
        notes += (f"A fold has only {available:,} items to choose from, so larger counts were cut to that.",)
    if baselines and max(len(train) for train, _ in splits) > MOST_TRAINING_ROWS:
        notes += (
            f"The baselines were fitted on {MOST_TRAINING_ROWS:,} of the training items; on all they may do better.",
        )

    rows: list[dict[str, Any]] = []
    is_serial = effective_n_jobs(n_jobs) == 1
    reports = [
        part(progress, n / len(splits), (n + 1) / len(splits)) if is_serial else silent for n in range(len(splits))
    ]
    jobs = (delayed(plan.run)(number, *split, reports[number]) for number, split in enumerate(splits))
    for number, scored in enumerate(Parallel(n_jobs, return_as="generator")(jobs)):
        rows += scored
        progress((number + 1) / len(splits), f"Fold {number + 1} of {len(splits)} is done")
    return summarise_sweep(pd.DataFrame(rows), holdout, notes)


@dataclass(frozen=True, eq=False)
class _Plan:
    """All that one split's work needs, so that it can be sent to another process."""

    data: Dataset
    methods: dict[str, Recipe]
    counts: list[int]
    unlabelled: np.ndarray
    baselines: bool
    seed: int

    def run(self, split: int, train: np.ndarray, test: np.ndarray, progress: Progress) -> list[dict[str, Any]]:
        steps = len(self.methods) * len(self.counts) + self.baselines * len(BASELINES.names)
        truth, rows = self.data.codes[test], []
        sizes = np.bincount(truth)
        with one_blas_thread():
            for about, predicted in self._predictions(split, train, test):
                right = predicted == truth
                recalls = np.bincount(truth, right)[sizes > 0] / sizes[sizes > 0]
                rows.append({**about, "split": split, "accuracy": right.mean(), "balanced_accuracy": recalls.mean()})
                progress(len(rows) / steps, f"Fold {split + 1}: {about['method']}")
        return rows

    def _predictions(
        self, split: int, train: np.ndarray, test: np.ndarray
    ) -> Iterator[tuple[dict[str, Any], np.ndarray]]:
        trainer = Trainer(self.data, train, self.counts[-1], self.seed + split, unlabelled=self.unlabelled)
        for (name, recipe), count in product(self.methods.items(), self.counts):
            rule = trainer.fit(recipe, count)
            about = {
                "method": name,
                "is_baseline": False,
                "sampler": recipe.sampler_name,
                "transfer": recipe.transfer.name,
                "learner": recipe.learner.name,
                "n_landmarks": count,
                "comparisons": len(rule.landmarks),
                "chosen": rule.choices,
            }
            yield about, self._predict(rule, test)
        if self.baselines:
            for name, predicted, comparisons in run_baselines(self.data, train, test, self.seed + split):
                yield (
                    {"method": name, "is_baseline": True, "n_landmarks": comparisons, "comparisons": comparisons},
                    predicted,
                )

    def _predict(self, rule: Rule, test: np.ndarray) -> np.ndarray:
        chunks = np.array_split(test, 1 + len(test) // _ROWS_AT_ONCE)
        return np.concatenate([rule.predict(self.data.block(rows, rule.landmarks)) for rows in chunks])


def _as_list(name: str, value: Any) -> list[Any]:
    values = list(value) if isinstance(value, list | tuple | range | np.ndarray) else [value]
    if not values:
        raise InputError(f"{name} is empty. Give at least one.")
    return values


def _named(recipes: list[Recipe]) -> dict[str, Recipe]:
    """Two functions of one name, such as lambdas, must not hide each other."""
    methods: dict[str, Recipe] = {}
    for recipe in recipes:
        name, copies = recipe.name, 1
        while methods.get(name, recipe) != recipe:
            copies += 1
            name = f"{recipe.name} ({copies})"
        methods[name] = recipe
    return methods
