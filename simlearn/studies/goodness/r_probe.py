"""The set R as a probe: its held-out answers, and how it does on a fold's training rows."""

from dataclasses import replace
from functools import cached_property

import numpy as np

from simlearn.data.scale import Scale
from simlearn.data.splits import make_splits
from simlearn.evaluate.held_out import Fold
from simlearn.evaluate.predictions import Evidence
from simlearn.learn.sharpening import sharpened
from simlearn.progress import Progress
from simlearn.studies.goodness.held_out_r import HeldOutR

_INNER_FOLDS, _INNER_CANDIDATES = 4, 1_000
# A mean under this many standard deviations is no offset. On more cells x classes, the other probes make up for that.
_CENTRED, _MOST_LIFTED = 0.25, 2_000_000


class RProbe:
    def __init__(self, r: HeldOutR) -> None:
        self.given, self.holdout = r, r.holdout

    def evidence(self, competes: bool, progress: Progress) -> Evidence:
        as_given = self.given.evidence(progress=progress)
        return self._lifted.evidence() if competes else as_given

    def trial(self, fold: Fold) -> np.ndarray | None:
        """R has no cheap leave-one-out. The other folds' scores stand in for it where there are enough of them."""
        r, holdout = self.given, self.holdout
        rows = r.candidates[r.among_candidates(fold.train)]
        codes, groups, weights = holdout.codes[rows], holdout.groups_of(rows), r.scoring.weights(holdout.rows[rows])
        if len(holdout.splits) > _INNER_FOLDS and np.isin(rows, holdout.scored).all():
            return weights * self._lifted.evidence().credit[np.searchsorted(holdout.scored, rows)]
        if len(rows if groups is None else np.unique(groups)) < 2:
            return None
        splits = make_splits(_INNER_FOLDS, codes, groups, np.random.default_rng(fold.seed))
        data = self._lifted.holdout.fold(fold.number).data
        inner = replace(holdout, data=data, rows=holdout.rows[rows], codes=codes, groups=groups, splits=splits)
        if r.is_even:
            train = np.searchsorted(holdout.rows, fold.train)
            splits = [(np.setdiff1d(train, _with_groups(holdout.groups, rows[test])), rows[test]) for _, test in splits]
            inner = replace(holdout, data=data, splits=splits)
        return weights * HeldOutR(inner, None if r.is_even else _INNER_CANDIDATES).evidence().credit

    @cached_property
    def _lifted(self) -> HeldOutR:
        """g has no intercept but K's offset, so a centred K would do worse than the same K uncentred."""
        r = self.given
        if len(r.items) ** 2 * len(self.holdout.classes) > _MOST_LIFTED or r.holdout.data.kind == "distance":
            return r
        K = r.finder.K
        if abs(K.mean()) >= _CENTRED * K.std():
            return r
        lift = Scale("linear", float(K.min()), float(np.ptp(K)))
        return HeldOutR(replace(self.holdout, data=sharpened(self.holdout.data, lift)))


def _with_groups(groups: np.ndarray | None, rows: np.ndarray) -> np.ndarray:
    return rows if groups is None else np.flatnonzero(np.isin(groups, groups[rows]))
