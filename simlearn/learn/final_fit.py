"""Fitting a model, with all its choices made, to every training row; or to a sample, where the rows are too many."""

from collections.abc import Callable
from dataclasses import replace

import numpy as np

from simlearn.data.sources.cells import batches
from simlearn.learn.curved import Curved
from simlearn.learn.landmarks import LandmarkPlan, LandmarkSet
from simlearn.learn.learners import Learner
from simlearn.learn.maps import MapKind
from simlearn.learn.rule import Head, score_heads
from simlearn.learn.transfers import Transfer
from simlearn.learn.validation import MOST_CENTRES, Embedded, ValidationFold, WeightedRows
from simlearn.progress import each, report, step

# Rows x features: 480 MB, of which a learner makes a copy. With more, it is fitted to a sample.
_MOST_CELLS, _LEAST_SAMPLE = 60_000_000, 10_000
_PILOT_SHARE, _SHARE_FOR_HARD_ROWS = 0.25, 0.8
# Of the curved map on a sample. Every row is screened against each of the pilot's centres.
_ROWS_PER_CENTRE = 5

Setting = tuple[np.ndarray, MapKind, float]
"""Some tasks, their map and their C."""


class FinalFit:
    def __init__(self, whole: ValidationFold) -> None:
        self.whole = whole
        self._last_scores: np.ndarray | None = None
        """A larger count may follow, and can start from these."""

    def heads(
        self, plan: LandmarkPlan, learner: Learner, settings: list[Setting]
    ) -> tuple[np.ndarray, tuple[Head, ...]]:
        """The landmarks, and a fit for each setting."""

        def fit(embedded: Embedded, guess: np.ndarray | None = None) -> tuple[Head, ...]:
            heads: tuple[Head, ...] = ()
            for tasks, kind, C in each(settings):
                with step(0.0, 0.1):
                    at_C = embedded.heads(kind, learner, tasks, guess)
                with step(0.1, 1.0):
                    heads += at_C(C)
            return heads

        landmarks = self.whole.landmarks(plan)
        width = self.whole.data.blend.width * len(landmarks.positions)
        if any(isinstance(kind, Transfer) for _, kind, _ in settings):
            width += sum(len(features.pairs) for features in landmarks.maps)
        if is_curved := any(isinstance(kind, Curved) for _, kind, _ in settings):
            width = max(width, MOST_CENTRES)
        if len(self.whole.fitted) > (room := max(_MOST_CELLS // width, _LEAST_SAMPLE)):

            def on_fewer_centres(sample: Embedded) -> tuple[Head, ...]:
                return fit(replace(sample, most_centres=len(sample.y) // _ROWS_PER_CENTRE))

            return landmarks.positions, fit_to_a_sample(self.whole, landmarks, room, on_fewer_centres)
        embedded = self.whole.embed(plan)[0]
        heads = fit(embedded, self._last_scores)
        self._last_scores = None if is_curved else score_heads(heads, embedded.similarities)
        return landmarks.positions, heads


def fit_to_a_sample(
    fold: ValidationFold, landmarks: LandmarkSet, room: int, fit: Callable[[Embedded], tuple[Head, ...]]
) -> tuple[Head, ...]:
    """Screen every row with a pilot fit, then fit to about `room` of them, most from inside the pilot's margin.

    Each stands for 1 / its chance of being kept, so the objective is that of all rows, without bias. Rows far outside
    the margin add nothing to a hinge loss, so little is lost by thinning them.
    """
    rng, rows, codes = np.random.default_rng([*fold.chooser.seed, 2]), fold.fitted, fold.target.codes

    def fit_to_any(size: int) -> tuple[Head, ...]:
        sample = rows.sample(codes, size, rng)
        return fit(fold.embed_rows(landmarks, replace(sample, weights=sample.weights * len(rows) / len(sample))))

    if not fold.target.classes:  # every row counts in a squared error
        return fit_to_any(room)
    with step(0.0, 0.15):
        pilot = fit_to_any(int(_PILOT_SHARE * room))
    is_hard = np.empty(len(rows), dtype=bool)
    for batch in batches(len(rows), fold.data.blend.width * len(landmarks.positions)):
        report(0.15 + 0.45 * batch.start / len(rows), "Screening the rows")
        embedded = fold.embed_rows(landmarks, rows.take(batch))
        is_hard[batch] = (embedded.y * score_heads(pilot, embedded.similarities)).min(axis=1) < 1

    hard, easy = int(is_hard.sum()), int((~is_hard).sum())
    room_for_hard = min(hard, max(_SHARE_FOR_HARD_ROWS * room, room - easy))
    chances = np.where(is_hard, room_for_hard / max(hard, 1), (room - room_for_hard) / max(easy, 1))
    is_kept = rng.random(len(rows)) < chances
    is_kept[np.unique(codes[rows.positions], return_index=True)[1]] = True  # no class is lost
    with step(0.6, 1.0):
        return fit(fold.embed_rows(landmarks, WeightedRows(rows.positions, rows.weights / chances).take(is_kept)))
