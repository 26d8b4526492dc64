"""The methods of the goodness check that trust close pairs. Each tunes itself by leaving out training rows."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, field

import numpy as np
import pandas as pd

from simlearn.data import Dataset
from simlearn.data.neighbours import NeighbourGraph
from simlearn.data.sources.cells import batches
from simlearn.data.splits import assign_folds, stratified_sample
from simlearn.data.target import Numbers, Target, centred_within
from simlearn.learn.choosing import best
from simlearn.learn.curved import ceilings_of
from simlearn.learn.method import ScoreFunction, TrainingSet
from simlearn.learn.vote import POWERS, Vote
from simlearn.solvers.ridge import Ridge

PENALTIES = {
    "classification": (1.0, 0.1, 0.01, 0.001),
    "regression": (1e6, 100.0, 10.0, 1.0, 0.1, 0.01, 0.001, 1e-4, 1e-5, 1e-6),
}
"""For `Ridge.leave_out`, the strongest first, so that it wins a tie. A number must be right in size, not only order."""

_MOST_BLOCKS = 10
_SMALL_STRATUM = 10
_ROWS_PER_PAIR_OF_CLASSES, _SHRINKAGE = 5, 0.05

_Finish = Callable[[np.ndarray, np.ndarray], np.ndarray]
"""From a ridge regression's predictions for some rows, and those rows, to their scores."""


@dataclass(frozen=True, eq=False)
class FittedProbe(ScoreFunction):
    """Its `choices` are the probe's name."""

    errors: np.ndarray = field(kw_only=True)
    """Each row of the probe's sample, when it is left out."""


@dataclass(frozen=True, eq=False)
class NeighbourProbe:
    """The vote of an item's neighbours in `graph`. Its power is chosen on `sample`, some of the training rows."""

    graph: NeighbourGraph
    sample: np.ndarray

    def fit(self, training: TrainingSet) -> FittedProbe:
        target, voters = training.target, np.intersect1d(self.graph.pool, training.rows)
        near = self.graph.voters(self.sample, training.rows)

        def at(power: float) -> FittedProbe:
            vote = Vote.among(target, voters, power)

            def scores(_: Dataset, rows: np.ndarray) -> np.ndarray:
                return vote.scores(self.graph.voters(rows, training.rows))

            errors = target.errors(vote.scores(near), self.sample)
            return FittedProbe(scores, np.arange(target.outputs), len(voters), "neighbours", errors=errors)

        return best(map(at, POWERS))


@dataclass(frozen=True, eq=False)
class RidgeProbe:
    """Ridge regression on `features` of the similarities to `count` random landmarks, fitted to `sample`."""

    name: str
    features: Callable[[np.ndarray], np.ndarray]
    count: int
    sample: np.ndarray
    is_capped: bool = False
    """Whether a landmark's value against itself is cut. Under a soft function it would drown the small differences."""

    def fit(self, training: TrainingSet) -> FittedProbe:
        return best(self._at_each_penalty(training))

    def _at_each_penalty(self, training: TrainingSet) -> Iterator[FittedProbe]:
        rows, rng = self.sample, np.random.default_rng(training.seed)
        target = training.target.known(rows)
        eligible = training.data._comparable(rows)
        landmarks = eligible[stratified_sample(target.codes[eligible], self.count, rng)]
        similarities = training.fitted_data.block(rows, landmarks)
        ceilings = ceilings_of(similarities) if self.is_capped else None

        def features(block: np.ndarray) -> np.ndarray:
            return self.features(block if ceilings is None else np.minimum(block, ceilings))

        X = features(similarities)
        # Classes are adjusted for strata by their weights, and a number by an intercept for each stratum.
        strata = None if target.classes or target.strata is None else target.strata[rows]
        ridge = Ridge(
            X if strata is None else centred_within(X, strata), target.perfect_scores(rows), target.weights(rows)
        )
        blocks = _blocks(training.data, target, rows, strata, rng)

        for left_out, linear in ridge.leave_out(PENALTIES[target.task], blocks, strata):
            if isinstance(target, Numbers):
                left_out, finish = left_out.clip(*target.adjusted().extent), _within_range(target, linear(X), rows)
            else:
                finish = _discriminant(target, left_out, rows)
                left_out = finish(left_out, rows)

            def scores(
                data: Dataset, asked: np.ndarray, linear: Callable = linear, finish: _Finish = finish
            ) -> np.ndarray:
                blocks = (data.block(asked[batch], landmarks) for batch in batches(len(asked), len(landmarks)))
                return finish(np.vstack([linear(features(block)) for block in blocks]), asked)

            errors = target.errors(left_out, rows)
            yield FittedProbe(scores, np.arange(target.outputs), len(landmarks), self.name, errors=errors)


def _blocks(
    data: Dataset, target: Target, rows: np.ndarray, strata: np.ndarray | None, rng: np.random.Generator
) -> np.ndarray | None:
    """Groups are left out together. So are small strata: the others' deviations would give an item's own away.

    And so are random blocks, for a discriminant: a score without one item bears that item's label, which it would read.
    """
    if data.groups is not None:
        units = data.groups[rows]
    elif strata is not None and len(rows) < _SMALL_STRATUM * len(np.unique(strata)):
        units = strata
    elif _takes_a_discriminant(target, rows):
        return assign_folds(target.codes[rows], None, _MOST_BLOCKS, rng)
    else:
        return None
    return assign_folds(target.codes[rows], units, _MOST_BLOCKS, rng) if len(np.unique(units)) > 1 else None


def _within_range(target: Numbers, fitted: np.ndarray, rows: np.ndarray) -> _Finish:
    """Predictions stay within the range of the training targets, and are adjusted for their stratum if those are."""

    def finish(predicted: np.ndarray, asked: np.ndarray) -> np.ndarray:
        if target.strata is not None:
            means = pd.Series(fitted[:, 0]).groupby(target.strata[rows]).mean().reindex(target.strata[asked])
            offsets = means.to_numpy()[:, None]
            predicted = target.guess() + np.where(
                np.isnan(offsets), centred_within(predicted, target.strata[asked]), predicted - offsets
            )
        return predicted.clip(*target.adjusted().extent)

    return finish


def _takes_a_discriminant(target: Target, rows: np.ndarray) -> bool:
    classes = target.outputs
    return classes > 2 and len(rows) >= _ROWS_PER_PAIR_OF_CLASSES * classes**2 and len(target.seen) == classes


def _discriminant(target: Target, scores: np.ndarray, rows: np.ndarray) -> _Finish:
    """Least squares rarely names a class that lies between two others. Fisher's discriminant of its scores does."""
    classes, codes = target.outputs, target.codes[rows]
    if not _takes_a_discriminant(target, rows):
        return lambda new, _: new
    means = np.array([scores[codes == code].mean(axis=0) for code in range(classes)])
    within = (scores - means[codes]).T * target.weights(rows) @ (scores - means[codes])
    within += (_SHRINKAGE * within.diagonal().mean() + 1e-12) * np.eye(len(within))
    slopes = np.linalg.solve(within, means.T)
    return lambda new, _: new @ slopes - (means * slopes.T).sum(axis=1) / 2
