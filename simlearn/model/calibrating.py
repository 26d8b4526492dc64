"""A model's nearness, and its confidence or intervals, from held-out predictions at every distance."""

from contextlib import suppress
from dataclasses import dataclass, replace

import numpy as np

from simlearn.data.regrouping import on_random_folds
from simlearn.data.target import Numbers
from simlearn.errors import InputError
from simlearn.evaluate.held_out import HeldOut, hold_out
from simlearn.evaluate.predictions import Predictions
from simlearn.learn.landmark_method import LandmarkMethod
from simlearn.learn.method import TrainingSet
from simlearn.learn.options import row_weights
from simlearn.learn.rule import LandmarkPredictor
from simlearn.learn.uncertainty import Confidence, Curve, Spread
from simlearn.model.nearness import Nearness, Placed, TrainingItems
from simlearn.progress import each
from simlearn.solvers.linear_algebra import one_blas_thread

_MOST_ITEMS = 5_000
# Where the fit of the confidence sets out, even if validation found no signal: near items may still have one.
_LEAST_SHARPNESS = 0.2
# Each further fold costs a whole fit.
_ENOUGH_OF_A_FURTHER_RUN = 1_000


@dataclass(frozen=True, eq=False)
class Run:
    """Some held-out predictions, fold by fold, and where those items lay."""

    predictions: Predictions
    places: np.ndarray
    """In the order of `predictions`."""
    placed: Placed

    @property
    def rows(self) -> np.ndarray:
        return self.predictions.scored.rows[self.places]

    def scores(self, columns: np.ndarray) -> np.ndarray:
        """In the `unit` of each fold's model, which is far steadier than its temperature."""
        found = self.predictions
        return found.scores[np.searchsorted(found.scored.detailed, self.places)][:, columns]


@dataclass(frozen=True, eq=False)
class Calibrated:
    nearness: Nearness
    confidence: Confidence | None = None
    spread: Spread | None = None
    scored: Run | None = None
    """The predictions that give the model's score."""
    on_random_folds: float | None = None
    sharpness: float = 1.0
    """`confidence` takes the scores in their `unit`, times this."""


@one_blas_thread()
def calibrate(
    method: LandmarkMethod,
    training: TrainingSet,
    predictor: LandmarkPredictor,
    held_out: HeldOut | None,
    n_jobs: int | None,
) -> Calibrated:
    """Folds that keep near items apart never show one, so random folds are added. A fixed test side is never used."""
    items = TrainingItems(training.data.fitted_on(predictor.rows), predictor.rule, predictor.rows, training.seed)

    def run(folds: HeldOut) -> Run:
        [found] = folds.predictions([method], n_jobs)
        scored = found.scored
        some = np.sort(np.random.default_rng(folds.seed).permutation(scored.detailed)[:_MOST_ITEMS])
        by_fold = [some[scored.folds[some] == number] for number in range(len(folds.splits))]
        splits = [(train, scored.rows[own]) for (train, _), own in zip(folds.splits, by_fold, strict=True)]
        return Run(found, np.concatenate(by_fold), items.held_out(splits))

    scored = run(held_out) if held_out else None
    own = _within_the_training_side(training, method) if held_out and held_out.is_fixed else held_out
    all_folds = [] if own is None else [own, *_with_near_items(own)]
    runs = [scored if scored and folds is held_out else run(folds) for folds in each(all_folds)]
    separation, target = training.data._info.separation, training.target
    keeps_more_apart = runs and (separation.blocks is not None or separation.too_near is not None)
    nearness = items.nearness(runs[0].placed if keeps_more_apart else items.left_out())
    if not runs:
        return _from_validation(nearness, method, training, predictor, scored)

    is_linked = np.concatenate([one.placed.is_linked for one in runs])
    rows = np.concatenate([one.rows for one in runs])
    is_used = (is_linked if is_linked.any() else ~is_linked) & (
        np.isin(target.codes[rows], predictor.classes) | (not target.classes)
    )
    rows, remoteness = rows[is_used], np.vstack([one.placed.remoteness for one in runs])[is_used]
    scores = np.vstack([one.scores(predictor.classes) for one in runs])[is_used]
    found = Calibrated(nearness, scored=scored, on_random_folds=runs[1].predictions.score if runs[1:] else None)
    if isinstance(target, Numbers):
        residuals = target.values[rows] - scores[:, 0]
        return replace(found, spread=Spread.fit(*target.extent, residuals, np.column_stack([scores, remoteness])))
    truth = np.searchsorted(predictor.classes, target.codes[rows])
    shares = _shares(method, training, predictor)
    sharpness = max(predictor.unit / predictor.rule.temperature, _LEAST_SHARPNESS)
    confidence = Confidence.fit(sharpness * scores, truth, target.even_weights(rows), remoteness, *shares)
    return replace(found, confidence=confidence, sharpness=sharpness)


def _from_validation(
    nearness: Nearness,
    method: LandmarkMethod,
    training: TrainingSet,
    predictor: LandmarkPredictor,
    scored: Run | None,
) -> Calibrated:
    """With labels too few for folds, what the fit itself validated must do."""
    if not training.target.classes:
        return Calibrated(nearness, spread=predictor.rule.spread, scored=scored)
    shares, aimed_at = _shares(method, training, predictor)
    flat = Curve((np.zeros(1),) * 2, (np.zeros(1),) * 2)
    return Calibrated(
        nearness,
        Confidence(shares, -np.log(aimed_at), flat),
        scored=scored,
        sharpness=predictor.unit / predictor.rule.temperature,
    )


def _shares(
    method: LandmarkMethod, training: TrainingSet, predictor: LandmarkPredictor
) -> tuple[np.ndarray, np.ndarray]:
    """Each class's share of the training items, and of their weight in the fit."""
    codes, weights = (
        training.target.codes[training.rows],
        row_weights(method.class_weight, training.target, training.rows),
    )
    own, aimed_at = (np.bincount(codes, by)[predictor.classes] for by in (None, weights))
    return own / own.sum(), aimed_at / aimed_at.sum()


def _within_the_training_side(training: TrainingSet, method: LandmarkMethod) -> HeldOut | None:
    data, target = training.data, training.target
    info = replace(data._info, is_test=None, split_was_found=False, codes=np.where(target.codes >= 0, data.codes, -1))
    known = data._with_info(info.with_values(target.labels) if isinstance(target, Numbers) else info)
    with suppress(InputError):  # the training side is too small for folds
        folds = hold_out(known, 5, training.seed, method)
        return replace(folds, target=target).for_fit(_ENOUGH_OF_A_FURTHER_RUN)
    return None


def _with_near_items(held_out: HeldOut) -> list[HeldOut]:
    """The same method, which still validates on its groups, with only the user's own groups held out whole."""
    if not held_out.data._info.separation.kept_apart or not isinstance(held_out.cv, int):
        return []
    with suppress(InputError):
        random = hold_out(on_random_folds(held_out.data), held_out.cv, held_out.seed)
        return [replace(random, data=held_out.data, target=held_out.target).for_fit(_ENOUGH_OF_A_FURTHER_RUN)]
    return []
