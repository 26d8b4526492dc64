"""The check's three probes, and each fold's choice among them.

The choice rests on the errors of the fold's training rows. R's errors there come from the other folds' fits, which did
see this fold's labels; no probe's answer for a row comes from a fit that saw the row.
"""

from collections import Counter
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from simlearn.data.neighbours import NeighbourGraph
from simlearn.data.scale import Scale
from simlearn.data.splits import make_splits, stratified_sample
from simlearn.evaluate.held_out import Fold, HeldOut
from simlearn.evaluate.intervals import skill_of
from simlearn.evaluate.predictions import Predictions, row_by_row
from simlearn.learn.choosing import best, choose
from simlearn.learn.method import Guess
from simlearn.learn.probes import FittedProbe, NeighbourProbe, RidgeProbe
from simlearn.learn.sharpening import Sharpening, fit_sharpening, mapped
from simlearn.parallel import together
from simlearn.progress import each, report, step
from simlearn.registry import Registry
from simlearn.solvers.linear_algebra import one_blas_thread
from simlearn.studies.goodness.held_out_r import MOST_CANDIDATES, HeldOutR


@dataclass(frozen=True)
class Probe:
    name: str
    description: str


PROBES = Registry(
    "probe",
    Probe("auto", "the best of the three on each fold's training items"),
    Probe("r", "the similarity as it is: the set R, or ridge regression for a number"),
    Probe("sharpened", "a weighted vote of landmarks, on a similarity in which far pairs fade"),
    Probe("neighbours", "a vote of the nearest linked items"),
)

_LEAST_LANDMARKS, _LANDMARKS_PER_CLASS, _MOST_LANDMARKS = 250, 25, 1_300
_LANDMARKS_FOR_A_NUMBER = 600
_LEAST_SKILL = 0.05
# Few rows leave an item few close pairs, so these shares of the usual steepness are tried too.
_FEW_ROWS, _SOFTER = 800, (1 / 3, 1 / 100)
_INNER_FOLDS, _INNER_CANDIDATES = 4, 1_000
# A mean under this many standard deviations is no offset. On more cells x classes, the other probes make up for that.
_CENTRED, _MOST_WITH_AN_OFFSET = 0.25, 2_000_000


@dataclass(frozen=True, eq=False)
class Probed:
    """The answers of each fold's best probe."""

    held_out: HeldOut
    predictions: Predictions
    by_fold: list[str]
    training_scores: list[float]
    """For each fold, the best score that owes nothing to the fold's own labels. Tuning chooses by it."""
    is_unlinked: np.ndarray
    """The scored rows without a link to any training row."""
    plain: Predictions | None
    """Those of the similarity as it is, if that competed."""

    @property
    def name(self) -> str:
        return Counter(self.by_fold).most_common(1)[0][0]


@dataclass(frozen=True, eq=False)
class _Choice:
    fold: Fold
    chosen: FittedProbe
    plain: FittedProbe
    training_score: float
    is_unlinked: np.ndarray


class Probes:
    def __init__(self, held_out: HeldOut, r: HeldOutR | None) -> None:
        """For a number there is no `r`: ridge regression on the similarity as it is takes its place."""
        self.held_out, self._r = held_out, r
        usable, target, rng = held_out.usable, held_out.target, np.random.default_rng(held_out.seed)
        if r and held_out.data._is_comparable is None:
            self.sample = r.candidates
        else:
            self.sample = usable[stratified_sample(target.codes[usable], MOST_CANDIDATES, rng)]
        """The rows on which probes are tried."""
        for_classes = min(_LEAST_LANDMARKS + _LANDMARKS_PER_CLASS * target.outputs, _MOST_LANDMARKS)
        self._landmarks = for_classes if r else _LANDMARKS_FOR_A_NUMBER

    @cached_property
    def sharpening(self) -> Sharpening:
        return fit_sharpening(self.held_out.data, self.held_out.usable, self.held_out.seed)

    @one_blas_thread()
    def run(self, wanted: str = "auto") -> Probed:
        held_out, scored, of_r = self.held_out, self.held_out.scored, None

        def on_close_pairs() -> list[_Choice]:
            return list(held_out.run(lambda fold: self._on_close_pairs(fold, wanted)))

        with step(0.0, 0.8):
            if self._r and wanted in ("auto", "r"):
                r = self._r_with_an_offset if wanted == "auto" else self._r
                of_r, choices = together(r.predictions, on_close_pairs)
            else:
                choices = on_close_pairs()
        if wanted in ("auto", "r"):
            with step(0.8, 0.9):
                choices = [self._against_the_plain(choice, wanted) for choice in each(choices)]
        with step(0.9, 1.0):
            found = held_out.pool([(one.fold, one.chosen) for one in choices])
            plain: Predictions | None = of_r
            if self._r is None and wanted == "auto":
                plain = held_out.pool([(one.fold, one.plain) for one in choices])
            guesses = held_out.cross_validate(Guess())

        # Each probe has a scale of its own. An item without a link, or with values far out, counts as a guess.
        by_fold, is_unlinked = (
            [one.chosen.choices for one in choices],
            scored.pool([one.is_unlinked for one in choices]),
        )
        names, of_fold = np.unique(by_fold, return_inverse=True)
        options = [of_r if name == "r" and of_r else found for name in names]
        is_guess = is_unlinked | ~np.isin(scored.rows, held_out.usable)
        found = row_by_row([*options, guesses], np.where(is_guess, len(options), of_fold[scored.folds]))
        return Probed(held_out, found, by_fold, [one.training_score for one in choices], is_unlinked, plain)

    def _on_close_pairs(self, fold: Fold, wanted: str) -> _Choice:
        report(0.0, "Trying the close pairs")
        held_out, sample = self.held_out, self.sample[np.isin(self.sample, fold.train)]
        graph = (
            held_out.graph if fold.data is held_out.data else NeighbourGraph(fold.data, held_out.usable, held_out.seed)
        )
        close = self._best_on_close_pairs(fold, graph, sample, wanted)
        is_known, is_unlinked = np.isin(fold.test, graph.pool), np.zeros(len(fold.test), dtype=bool)
        is_unlinked[is_known] = graph.voters(fold.test[is_known], fold.train).positions[:, 0] < 0
        return _Choice(fold, close, close, 1 - float(close.errors.sum()), is_unlinked)

    def _against_the_plain(self, choice: _Choice, wanted: str) -> _Choice:
        """The similarity as it is comes first: it is the paper's, and the simplest to explain."""
        close, sample = choice.chosen, self.sample[np.isin(self.sample, choice.fold.train)]
        plain = self._as_it_is(choice.fold, sample, close, competes=wanted == "auto")
        unseen = close if self._r else best([close, plain])  # R's errors may come from fits that saw this fold
        chosen = choose([plain, close]) if wanted == "auto" else plain
        return replace(choice, chosen=chosen, plain=plain, training_score=1 - float(unseen.errors.sum()))

    def _best_on_close_pairs(self, fold: Fold, graph: NeighbourGraph, sample: np.ndarray, wanted: str) -> FittedProbe:
        """The better of the neighbours and the sharpened similarity, unless one of them is `wanted`."""
        neighbours = NeighbourProbe(graph, sample).fit(fold.training)
        # Least squares would learn as well from a distance that is read as a similarity, where near means unlike.
        has_signal = skill_of(1 - neighbours.errors.sum(), fold.training.target.chance(sample)) >= _LEAST_SKILL
        is_covered = fold.data.links is None or len(fold.train) <= self._landmarks
        if wanted != "sharpened" and not (wanted == "auto" and has_signal and is_covered):
            return neighbours
        is_shared = fold.data is self.held_out.data
        sharpening = (
            self.sharpening if is_shared else fit_sharpening(fold.data, self.held_out.usable, self.held_out.seed)
        )
        ridges = [RidgeProbe("sharpened", sharpening, self._landmarks, sample)]
        if len(sample) <= _FEW_ROWS:
            ridges += [replace(ridges[0], features=sharpening.steeper(times), is_capped=True) for times in _SOFTER]
        sharpened = best(ridge.fit(fold.training) for ridge in ridges)
        return sharpened if wanted == "sharpened" else best([sharpened, neighbours])

    def _as_it_is(self, fold: Fold, sample: np.ndarray, rival: FittedProbe, competes: bool) -> FittedProbe:
        if self._r is None:
            return RidgeProbe("r", np.asarray, self._landmarks, sample).fit(fold.training)
        # R was fitted for all folds at once, and `run` has its answers. If it cannot be tried, it ties with its rival.
        credit = self._credit_of_r(fold, sample) if competes else None
        errors = rival.errors if credit is None else fold.training.target.weights(sample) * (1 - credit)
        guess = Guess().fit(fold.training)
        return FittedProbe(guess.scores, guess.classes, len(self.sample), "r", errors=errors)

    def _credit_of_r(self, fold: Fold, sample: np.ndarray) -> np.ndarray | None:
        """R has no cheap leave-one-out. The other folds' answers stand in for it, or else inner folds are made."""
        held_out, r, groups = self.held_out, self._r_with_an_offset, self.held_out.groups_of(sample)
        if len(held_out.splits) > _INNER_FOLDS and np.isin(sample, held_out.scored.rows).all():
            return r.predictions().credit[np.searchsorted(held_out.scored.rows, sample)]
        if len(sample if groups is None else np.unique(groups)) < 2:
            return None
        rng = np.random.default_rng(fold.training.seed)
        tests = [sample[test] for _, test in make_splits(_INNER_FOLDS, held_out.target.codes[sample], groups, rng)]
        rows = fold.train if r.is_even else sample
        units = np.arange(len(held_out.data)) if held_out.data.groups is None else held_out.data.groups
        splits = [(rows[~np.isin(units[rows], units[test])], test) for test in tests]
        inner = HeldOut(r.held_out.fold(fold.number).data, held_out.target.known(rows), splits, held_out.seed)
        with step(0.0, 0.0):
            return HeldOutR(inner, None if r.is_even else _INNER_CANDIDATES).predictions().credit

    @cached_property
    def _r_with_an_offset(self) -> HeldOutR:
        """g has no intercept but K's offset, so a centred K would do worse than the same K uncentred."""
        r, data = self._r, self.held_out.data
        assert r is not None
        if len(r.candidates) ** 2 * r.target.outputs > _MOST_WITH_AN_OFFSET or data.kind == "distance":
            return r
        K = r.finder.K
        if abs(K.mean()) >= _CENTRED * K.std():
            return r
        return HeldOutR(replace(self.held_out, data=mapped(data, Scale("linear", float(K.min()), float(np.ptp(K))))))
