"""The rows of a sweep: each method at each count, and each baseline, scored on each fold."""

from collections.abc import Iterable, Sequence
from functools import partial
from itertools import product
from typing import Any

import numpy as np
import pandas as pd

from simlearn.evaluate.cross_fit import cross_fit
from simlearn.evaluate.held_out import Fold, Holdout
from simlearn.evaluate.tally import accuracies, r2_and_mae, tally
from simlearn.learn.baselines import MOST_BASELINE_ROWS, train_baselines
from simlearn.learn.landmark_method import Trainer
from simlearn.learn.options import Recipe
from simlearn.learn.predictor import Predictor, predict
from simlearn.parallel import is_serial
from simlearn.progress import Progress, each_with, saying, silent
from simlearn.results.names import method_name
from simlearn.solvers.threads import one_blas_thread

Row = dict[str, Any]

_MOST_TRAINERS_KEPT = 20


class Curves:
    """The methods' scores, which grow by some counts at a time. Each point is the model that `fit` would make."""

    def __init__(
        self,
        holdout: Holdout,
        methods: dict[str, Recipe],
        unlabelled: np.ndarray,
        class_weight: Any,
        n_jobs: int | None,
    ) -> None:
        self.holdout, self.methods, self._n_jobs = holdout, methods, n_jobs
        self._options = {"unlabelled": unlabelled, "class_weight": class_weight}
        self._smallest = int(np.argmin([len(train) for train, _ in holdout.training_splits()]))
        self.available = len(holdout.splits[self._smallest][0]) + len(unlabelled)
        # A trainer remembers its samplers' choices from one count to the next. A worker could not hand it back.
        self.keeps_its_work = is_serial(n_jobs) and len(holdout.splits) <= _MOST_TRAINERS_KEPT
        self._trainers: dict[int, Trainer] = {}
        self._frames: list[pd.DataFrame] = []

    @property
    def splits(self) -> pd.DataFrame:
        frame = pd.concat(self._frames, ignore_index=True)
        places = frame["method"].map(list(self.methods).index)
        return frame.iloc[np.lexsort([frame["n_landmarks"], places, frame["split"]])].reset_index(drop=True)

    def add(self, counts: Sequence[int], progress: Progress, names: Iterable[str] | None = None) -> None:
        """Of all the methods, or those in `names`. Pairs need a landmark from each class."""
        entrants = [
            (name, self.methods[name].at(count))
            for name, count in product(names or self.methods, counts)
            if self.methods[name].n_pairs is None or count >= len(self.holdout.classes)
        ]
        if entrants:
            by_fold = cross_fit(self.holdout, partial(self._score, entrants), self._n_jobs, progress)
            self._frames.append(_as_frame(by_fold, self.holdout))

    def steps_above(self, count: int) -> dict[int, list[str]]:
        """Each larger count, with the methods that time and memory let go so far."""
        trainer = self._trainer(self.holdout.fold(self._smallest))
        steps = max((trainer.counts_above(count, recipe) for recipe in self.methods.values()), key=lambda own: own[-1:])
        return {step: [name for name, recipe in self.methods.items() if step <= trainer.most(recipe)] for step in steps}

    @one_blas_thread()
    def count_worth_reaching(self, name: str, count: int, progress: Progress) -> int:
        """A flat curve can still rise later, as when a vote needs nearly all the items. One training side tells."""
        trainer = self._trainer(self.holdout.fold(self._smallest))
        return trainer.count_worth_reaching(self.methods[name].at(count), saying(progress, "Seeing if more would help"))

    def _trainer(self, fold: Fold) -> Trainer:
        trainer = self._trainers.get(fold.number) or Trainer(fold.data, fold.train, fold.seed, **self._options)
        if self.keeps_its_work:
            self._trainers[fold.number] = trainer
        return trainer

    def _score(self, entrants: list[tuple[str, Recipe]], fold: Fold, progress: Progress) -> list[Row]:
        trainer, rows = self._trainer(fold), []
        for (name, recipe), report in each_with(entrants, progress):
            doing = f"{method_name(name, fold.data.values is not None)}, with {recipe.n_landmarks:,} landmarks"
            predictor = trainer.fit(recipe, progress=saying(report, doing))
            about = {"sampler": recipe.sampler_name, "transfer": recipe.transfer.name, "learner": recipe.learner.name}
            made = {"n_landmarks": recipe.n_landmarks, "chosen": predictor.rule.choices}
            rows.append({"method": name, "is_baseline": False, **about, **made, **_scored(predictor, fold)})
        trainer.forget_similarities()
        return rows


def score_baselines(
    holdout: Holdout, n_jobs: int | None = None, progress: Progress = silent, class_weight: Any = None
) -> tuple[pd.DataFrame, tuple[str, ...]]:
    """The baselines' rows of a sweep, and their notes."""
    rows = _as_frame(cross_fit(holdout, partial(_score_baselines, class_weight), n_jobs, progress), holdout)
    if max(len(train) for train, _ in holdout.splits) <= MOST_BASELINE_ROWS:
        return rows, ()
    return rows, (f"The baselines were fitted on {MOST_BASELINE_ROWS:,} training items; on all they may do better.",)


def _score_baselines(class_weight: Any, fold: Fold, progress: Progress) -> list[Row]:
    return [
        {"method": name, "is_baseline": True, "n_landmarks": predictor.comparisons, **_scored(predictor, fold)}
        for name, predictor in train_baselines(fold.data, fold.train, fold.seed, progress, class_weight)
    ]


def _scored(predictor: Predictor, fold: Fold) -> Row:
    data, row = fold.data, {"comparisons": predictor.comparisons, "split": fold.number}
    predicted = predict(predictor, data, fold.test)
    if data.values is not None:
        return {**row, "residuals": data.values[fold.test] - predicted}
    right, sizes = tally(data.codes[fold.test], predicted, len(data.classes))
    return {**row, "right": right, "sizes": sizes}


def _as_frame(by_fold: Iterable[list[Row]], holdout: Holdout) -> pd.DataFrame:
    frame = pd.DataFrame([row for rows in by_fold for row in rows])
    if "residuals" in frame:
        r2, mae = zip(*(r2_and_mae(residuals, holdout.variance) for residuals in frame.pop("residuals")), strict=True)
        return frame.assign(r2=r2, mae=mae)
    shape = frame["split"].nunique(), -1, len(frame["sizes"][0])
    right, sizes = (np.reshape(frame.pop(name).tolist(), shape) for name in ("right", "sizes"))
    accuracy, balanced = accuracies(right, sizes)
    return frame.assign(accuracy=accuracy.ravel(), balanced_accuracy=balanced.ravel())
