"""Fitting to more rows than memory holds features for."""

from collections.abc import Callable

import numpy as np

from simlearn.learn.landmarks import Layout
from simlearn.learn.predictor import chunks
from simlearn.learn.rule import Head, score_heads
from simlearn.learn.validation import Embedded, Fold, Rows
from simlearn.progress import Progress, part

_PILOT_SHARE = 0.25
_SHARE_FOR_HARD_ROWS = 0.8


def fit_to_informative_rows(
    fold: Fold, layout: Layout, room: int, fit: Callable[[Embedded, Progress], tuple[Head, ...]], progress: Progress
) -> tuple[Head, ...]:
    """Screen every row with a pilot fit, then fit to about `room` of them, most from inside the pilot's margin.

    Each stands for 1 / its chance of being kept, so the objective is that of all rows, without bias. Rows far outside
    the margin add nothing to a hinge loss, so little is lost by thinning them.
    """
    rng, rows = np.random.default_rng([*fold.chooser.seed, 2]), fold.train
    if fold.data.values is not None:  # every row counts in a squared error
        sample = rows.sample(fold.data.codes, room, rng)
        return fit(fold.embed_rows(layout, Rows(sample.positions, sample.weights * len(rows) / len(sample))), progress)
    sample = rows.sample(fold.data.codes, int(_PILOT_SHARE * room), rng)
    sample = Rows(sample.positions, sample.weights * len(rows) / len(sample))
    pilot = fit(fold.embed_rows(layout, sample), part(progress, 0.0, 0.15))

    is_hard = np.empty(len(rows), dtype=bool)
    for chunk in chunks(len(rows), fold.width * len(layout.landmarks)):
        progress(0.15 + 0.45 * chunk.start / len(rows), "Screening the rows")
        embedded = fold.embed_rows(layout, rows.take(chunk))
        is_hard[chunk] = (embedded.aims * score_heads(pilot, embedded.similarities)).min(axis=1) < 1

    hard, easy = int(is_hard.sum()), int((~is_hard).sum())
    room_for_hard = min(hard, max(_SHARE_FOR_HARD_ROWS * room, room - easy))
    chances = np.where(is_hard, room_for_hard / max(hard, 1), (room - room_for_hard) / max(easy, 1))
    is_kept = rng.random(len(rows)) < chances
    is_kept[np.unique(fold.data.codes[rows.positions], return_index=True)[1]] = True  # no class is lost
    kept = Rows(rows.positions[is_kept], (rows.weights / chances)[is_kept])
    return fit(fold.embed_rows(layout, kept), part(progress, 0.6, 1.0))
