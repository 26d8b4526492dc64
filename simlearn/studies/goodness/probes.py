"""Three ways to predict the label from a similarity, and each fold's choice among them, made on its training rows."""

from collections import Counter
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from simlearn.data.neighbours import NeighbourGraph
from simlearn.data.sources.cells import batches
from simlearn.data.splits import assign_folds, stratified_sample
from simlearn.evaluate.cross_fit import cross_fit
from simlearn.evaluate.held_out import Fold, Holdout
from simlearn.evaluate.predictions import Evidence, Residuals, Scorer, gather, guessed, pooled
from simlearn.learn.sharpening import Sharpening, fit_sharpening
from simlearn.learn.vote import POWERS
from simlearn.progress import Progress, part, silent
from simlearn.registry import Registry
from simlearn.studies.goodness.held_out_r import MOST_CANDIDATES, HeldOutR
from simlearn.studies.goodness.r_probe import RProbe
from simlearn.theory.least_squares import RowMap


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
_STEEPNESS = 2.5
_MOST_BLOCKS = 10
_LANDMARKS_FOR_A_NUMBER = 600
_SMALL_STRATUM = 10
# R stands unless it is beaten by this many standard errors, and by this much.
_CLEARLY, _LEAST_GAIN = 1.5, 0.01
_LEAST_SKILL = 0.05


@dataclass(frozen=True, eq=False)
class Fitted:
    """A probe fitted to one fold's training rows."""

    name: str
    trial: np.ndarray
    """Each of a sample of those rows' part of the score, when it is left out."""
    scorer: Scorer | None
    """None for R, whose scores are known already."""

    @property
    def score(self) -> float:
        return float(self.trial.sum())


@dataclass(frozen=True, eq=False)
class Probed:
    """The best probe's answers."""

    holdout: Holdout
    evidence: Evidence | Residuals
    by_fold: list[str]
    trials: list[float]
    """For each fold, the best score that owes nothing to the fold's own labels. Tuning chooses by it."""
    is_unlinked: np.ndarray
    """The scored rows without a link to any training row."""
    plain: float | None
    """For a number, R² on the similarity as it is, if that competed."""

    @property
    def name(self) -> str:
        return Counter(self.by_fold).most_common(1)[0][0]


class Probes:
    def __init__(self, holdout: Holdout, r: HeldOutR | None) -> None:
        """For a number there is no `r`: ridge regression on the similarity as it is takes its place."""
        self.holdout, self.scoring, self._r = holdout, holdout.scoring, None if r is None else RProbe(r)
        usable, rng = holdout.usable, np.random.default_rng(holdout.seed)
        self.items = (
            r.items if r else holdout.rows[usable[stratified_sample(holdout.codes[usable], MOST_CANDIDATES, rng)]]
        )
        for_classes = min(_LEAST_LANDMARKS + _LANDMARKS_PER_CLASS * len(holdout.classes), _MOST_LANDMARKS)
        self._landmarks = for_classes if r else _LANDMARKS_FOR_A_NUMBER

    @cached_property
    def sharpening(self) -> Sharpening:
        return _sharpening(self.holdout.graph)

    def run(self, wanted: str = "auto", progress: Progress = silent) -> Probed:
        holdout, of_r = self.holdout, None
        if self._r and wanted in ("auto", "r"):
            of_r = self._r.evidence(wanted == "auto", part(progress, 0.0, 0.6))

        def choose(fold: Fold, progress: Progress) -> tuple[Fitted, Fitted, float, np.ndarray]:
            progress(0.0, "Trying the close pairs")
            graph, rows = holdout.graph_of(fold), self.items[np.isin(self.items, fold.train)]
            challenger = self._challenger(fold, graph, rows, wanted)
            plain = self._plain(fold, rows, challenger, wanted) if wanted in ("auto", "r") else challenger
            best = challenger if wanted == "auto" and _is_beaten(plain, challenger) else plain
            is_known = np.isin(fold.test, graph.pool)
            is_unlinked = np.zeros(len(fold.test), dtype=bool)
            is_unlinked[is_known] = graph.voters(fold.test[is_known], fold.train).positions[:, 0] < 0
            return best, plain, challenger.score if self._r else max(challenger.score, plain.score), is_unlinked

        by_fold = cross_fit(holdout, choose, 1, part(progress, 0.6 * (of_r is not None), 0.9))
        fits, plains, trials, unlinked = zip(*by_fold, strict=True)
        names, each = list(dict.fromkeys(fit.name for fit in fits)), []
        for name in names:
            scorers = [fit.scorer if fit.name == name else None for fit in fits]
            each.append(of_r if name == "r" and of_r else gather(holdout, scorers, part(progress, 0.9, 1.0)))
        is_unlinked = holdout.pool(unlinked)
        is_guess = is_unlinked | ~np.isin(holdout.scored, holdout.usable)
        choice = np.where(is_guess, -1, holdout.for_each_row([names.index(fit.name) for fit in fits]))
        plain = None if self._r or wanted != "auto" else gather(holdout, [fit.scorer for fit in plains]).score
        found = pooled(each if self._r else [*each, guessed(holdout)], choice)
        return Probed(holdout, found, [fit.name for fit in fits], list(trials), is_unlinked, plain)

    def _challenger(self, fold: Fold, graph: NeighbourGraph, rows: np.ndarray, wanted: str) -> Fitted:
        """The best of the neighbours and the sharpened similarity, unless one of them is `wanted`."""
        best, chance = _best(self._neighbours(fold, graph, rows)), self.scoring.chance(rows)
        # Least squares would learn as well from a distance that is read as a similarity, where near means unlike.
        has_signal = best.score >= chance + _LEAST_SKILL * (1 - chance)
        is_covered = fold.data.links is None or len(fold.train) <= self._landmarks
        if wanted == "sharpened" or (wanted == "auto" and has_signal and is_covered):
            sharpen = self.sharpening if graph is self.holdout.graph else _sharpening(graph)
            sharp = _best(self._ridge("sharpened", sharpen, fold, rows))
            return sharp if wanted == "sharpened" or sharp.score >= best.score else best
        return best

    def _plain(self, fold: Fold, rows: np.ndarray, challenger: Fitted, wanted: str) -> Fitted:
        """On the similarity as it is. An R that cannot be tried is taken to do as well as the challenger."""
        if self._r is None:
            return _best(self._ridge("r", np.asarray, fold, rows))
        trial = self._r.trial(fold) if wanted == "auto" else None
        return Fitted("r", challenger.trial if trial is None else trial, None)

    def _neighbours(self, fold: Fold, graph: NeighbourGraph, rows: np.ndarray) -> Iterator[Fitted]:
        near, vote = graph.voters(rows, fold.train), self.scoring.voting(np.intersect1d(graph.pool, fold.train))
        for power in POWERS:

            def scorer(asked: np.ndarray, power: float = power) -> np.ndarray:
                return vote(graph.voters(asked, fold.train), power)

            yield Fitted("neighbours", self.scoring.shares(vote(near, power), rows), scorer)

    def _ridge(self, name: str, shape: RowMap, fold: Fold, rows: np.ndarray) -> Iterator[Fitted]:
        data, codes, rng = fold.data, self.holdout.codes_by_position[rows], np.random.default_rng(fold.seed)
        landmarks, blocks = rows[stratified_sample(codes, self._landmarks, rng)], None
        if (units := self._kept_together(rows)) is not None and len(np.unique(units)) > 1:
            blocks = assign_folds(codes, units, _MOST_BLOCKS, rng)
        for left_out, predict in self.scoring.ridge(shape(data.block(rows, landmarks)), rows, blocks):

            def scorer(asked: np.ndarray, predict: Callable[..., np.ndarray] = predict) -> np.ndarray:
                bands = (asked[band] for band in batches(len(asked), len(landmarks)))
                return np.vstack([predict(shape(data.block(band, landmarks)), band) for band in bands])

            yield Fitted(name, self.scoring.shares(left_out, rows), scorer)

    def _kept_together(self, rows: np.ndarray) -> np.ndarray | None:
        """The groups. In a small stratum, the others' deviations from its mean would give an item's own away."""
        data = self.holdout.data
        if data.groups is not None:
            return data.groups[rows]
        if data.values is None or data.strata is None:
            return None
        return data.strata[rows] if len(rows) < _SMALL_STRATUM * len(np.unique(data.strata[rows])) else None


def _best(fits: Iterator[Fitted]) -> Fitted:
    return max(fits, key=lambda fit: fit.score)


def _is_beaten(plain: Fitted, challenger: Fitted) -> bool:
    """The similarity as it is stands unless it is clearly beaten: it is the paper's, and the simplest to explain."""
    gains = challenger.trial - plain.trial
    return bool(gains.sum() >= max(_LEAST_GAIN, _CLEARLY * np.linalg.norm(gains)))


def _sharpening(graph: NeighbourGraph) -> Sharpening:
    return fit_sharpening(graph.data, graph.pool, graph.whole, _STEEPNESS)
