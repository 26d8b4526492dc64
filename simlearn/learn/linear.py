"""A linear model on landmark features. Its sampler, its map and its C are settled on validation folds."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cache, partial

import numpy as np

from simlearn.learn.calibration import Validated
from simlearn.learn.choosing import NEGLIGIBLE, choose
from simlearn.learn.curved import Curved
from simlearn.learn.final_fit import FinalFit
from simlearn.learn.landmarks import LandmarkPlan
from simlearn.learn.learners import LEARNERS, LEARNERS_OF, Learner
from simlearn.learn.maps import FeatureMap, MapKind, Sharpened, name_of
from simlearn.learn.options import AUTO_SAMPLERS, USUAL_COUNT, ModelOptions
from simlearn.learn.rule import Rule, TransferTrial
from simlearn.learn.samplers import SAMPLERS, Sampler
from simlearn.learn.transfers import ramp
from simlearn.learn.validation import (
    CENTRES_FOR_A_SLOW_LEARNER,
    Candidate,
    Validation,
)
from simlearn.progress import each, step

MOST_FOR_PAIRS = 300
"""With more landmarks, "auto" leaves out the ramped pairs. It fits by least squares: one solve for all classes."""

# "auto" tries ramps whose slope is this many times the inverse of a typical difference between two similarities.
_SLOPES_BESIDE_PLAIN, _SLOPES_ALONE = (1.5,), (0.5, 1.5, 5.0)
# And these multiples of the usual sharpening's steepness.
_SHARPNESSES = (0.5, 1.0, 2.0)
_MOST_SIMILARITIES_TO_SHARPEN = 8
_ROWS_FOR_A_SCALE = 500
_MANY_ROWS = 1_000
# A ratio of losses. A sharper similarity gains on a softer one as the landmarks grow in number.
_MAY_CATCH_UP = 1.15
# The curved map's widths. The usual one is seldom far from the best, so another must clearly beat it.
_USUAL_WIDTH, _OTHER_WIDTHS = Curved(), (Curved(6.0), Curved(0.4))
# `Validated.as_good` and `past_peak`. The curved map's loss has one dip, and is flat where a small C costs accuracy.
_IF_CURVED = (1.005, 1.03)
# Under a small C its scores grow with the rows. So that the calibration holds, the final fit keeps a fold's C x rows.
_ROWS_OF_A_FOLD = 0.8
# Least squares hides a class that lies between two others, as ordered classes do. A hinge costs a fit per class.
_CLASSES_FOR_A_HINGE = range(3, 7)


@dataclass(frozen=True, eq=False)
class _Tuned:
    """A map with its best C, and what they gave on the validation rows."""

    kind: MapKind
    C: float
    validated: Validated
    is_past_peak: bool
    """Whether a larger C was seen to do clearly worse."""

    @property
    def loss(self) -> float:
        return self.validated.loss

    @property
    def errors(self) -> np.ndarray:
        return self.validated.errors


def _least_loss(tuned: Sequence[_Tuned]) -> _Tuned:
    return min(tuned, key=lambda one: one.loss)


class LinearModels:
    def __init__(self, validation: Validation) -> None:
        self.validation, self.whole = validation, validation.whole
        # Least squares ranks samplers and maps as well as the SVM itself does, and one solve serves every class.
        self.proxy = LEARNERS_OF[validation.target.task]["least-squares"]
        self._proxies: dict[tuple[LandmarkPlan, MapKind], _Tuned] = {}
        self._is_costly = validation.training.data.costly_to_predict
        self._sharpened: dict[LandmarkPlan | None, Sharpened] = {}
        self._tuned: dict[tuple[LandmarkPlan, MapKind, Learner, tuple[float, ...]], _Tuned] = {}
        self._final = FinalFit(self.whole)

    def curved(self, options: ModelOptions, count: int | None) -> Candidate:
        """The best model on the curved map, where the learner is left open."""
        with step(0.0, 0.7, "Trying the curved map"):
            kind = self._best_width(self._plan(options, count, _USUAL_WIDTH))
            ridge = self.candidate(options, count, [kind], self.proxy)
        if len(self.validation.target.seen) not in _CLASSES_FOR_A_HINGE:
            return ridge
        with step(0.7, 1.0, "Trying the curved map"):
            return choose([ridge, self.candidate(options, count, [_USUAL_WIDTH], LEARNERS["svm"])], standard_errors=0.0)

    def candidate(
        self, options: ModelOptions, count: int | None, kinds: Sequence[MapKind] = (), given: Learner | None = None
    ) -> Candidate:
        """The best model of `count` landmarks that `options` allow. `kinds` and a `given` learner overrule them."""
        is_curved = isinstance(next(iter(kinds or options.transfer.candidates), None), Curved)
        with step(0.0, 0.25, "Choosing the landmarks"):
            plan = self._plan(options, count, _USUAL_WIDTH if is_curved else None)
        with step(0.25, 0.5, "Choosing the transfer function"):
            if not kinds and is_curved:
                kinds = [self._best_width(plan)]
            kinds = kinds or options.transfer.candidates or [self._best_kind(plan, with_ramps=not options.may_curve)]
        learner = given or (self.proxy if options.is_default and (count or 0) > MOST_FOR_PAIRS else options.learner)
        with step(0.5, 1.0, "Choosing C"):
            Cs = [self._best_C(learner, options.Cs, plan, kind) for kind in each(kinds)]

        @cache
        def tuned() -> list[_Tuned]:
            with step(0.0, 0.0, "Validating"):
                if learner is self.proxy and options.Cs is None:
                    return [self._by_proxy(plan, kind) for kind in kinds]
                return [self._tune(plan, kind, learner, [C]) for kind, C in zip(kinds, Cs, strict=True)]

        has_choice = len(kinds) > 1 and bool(self.validation.folds)
        chosen = np.zeros(self.validation.target.tasks, dtype=int)
        if has_choice:
            chosen[:] = _ftune(tuned(), options.transfer.per_class)

        @cache
        def validate() -> Validated:
            columns = [tuned()[choice].validated.scores[:, task] for task, choice in enumerate(chosen)]
            return self.validation.judge(np.column_stack(columns))

        def build() -> Rule:
            share = _ROWS_OF_A_FOLD if given and options.refit else 1.0
            settings = [(np.flatnonzero(chosen == own), kinds[own], share * Cs[own]) for own in np.unique(chosen)]
            landmarks, heads = self._final.heads(plan, learner, settings)
            trials = tuple(map(_as_trial, tuned())) if has_choice else ()
            return Rule(landmarks, self.validation.target.seen, heads, plan.sampler.name, learner.name, trials)

        # The curved map's trials are dear, and its best sampler and C change little with the count.
        settled = replace(options, sampler=plan.sampler, Cs=(Cs[0],)) if is_curved and learner.grid else options
        at = partial(self.candidate, settled, kinds=kinds, given=given)
        return Candidate(count or len(self.whole.chooser.pool.items), validate, build, at, is_curved)

    def grown(self, options: ModelOptions, counts: list[int], rival: Candidate) -> list[Candidate]:
        """The best of the rising `counts`, as the proxy tells. It stops where the curve cannot overtake `rival`."""
        if not counts:
            return []
        with step(0.0, 0.0):
            sampler = options.sampler or self._best_sampler(options, USUAL_COUNT, None)
        kinds: list[MapKind]
        if given := options.transfer.candidates:
            kinds = [given[len(given) // 2]]
        elif options.n_pairs:
            kinds = self._plain_and_ramps(options.landmark_plan(sampler, USUAL_COUNT))
        else:
            kinds = [None, *self._sharpenings(options.landmark_plan(sampler, USUAL_COUNT))]
        to_beat = rival.validated.error - NEGLIGIBLE
        curve: list[tuple[float, int, MapKind]] = []
        for count in each(counts):
            with step(doing=f"Trying {count:,} landmarks"):
                tuned = self._climb(options.landmark_plan(sampler, count), kinds)
            best = _least_loss(tuned)
            may_catch_up = tuned[-1].loss <= _MAY_CATCH_UP * best.loss or not curve
            kinds = kinds[kinds.index(best.kind) :] if may_catch_up else [best.kind]
            curve.append((error := best.validated.error, count, best.kind))
            gain = curve[-2][0] - error if len(curve) > 1 else np.inf
            if gain < NEGLIGIBLE / 2 or error - 3 * gain > to_beat:
                break
        _, count, kind = min(curve, key=lambda point: point[0])
        with step(1.0, 1.0, f"Trying {count:,} landmarks"):
            return [self.candidate(options, count, options.transfer.candidates if len(given) > 1 else [kind])]

    def _plan(self, options: ModelOptions, count: int | None, judged_under: MapKind) -> LandmarkPlan:
        return options.landmark_plan(options.sampler or self._best_sampler(options, count, judged_under), count)

    def _best_sampler(self, options: ModelOptions, count: int | None, kind: MapKind) -> Sampler:
        if count is None or count >= len(self.whole.chooser.pool.items):
            return SAMPLERS["spread" if self._is_costly or kind else "random"]  # every item is a landmark
        if self._is_costly:  # a search would read the whole matrix
            return SAMPLERS["spread"]
        if not self.validation.folds:
            return SAMPLERS["greedy"]
        samplers = [SAMPLERS[name] for name in AUTO_SAMPLERS]
        plans = [replace(options.landmark_plan(one, min(count, USUAL_COUNT)), n_pairs=None) for one in samplers]
        tuned = [self._by_proxy(plan, kind) for plan in each(plans)]
        return samplers[tuned.index(choose(tuned, standard_errors=1.0) if kind else _least_loss(tuned))]

    def _best_width(self, plan: LandmarkPlan) -> MapKind:
        if not self.validation.folds:
            return _USUAL_WIDTH
        usual = self._by_proxy(plan, _USUAL_WIDTH)
        for other in each(_OTHER_WIDTHS):
            if (found := self._by_proxy(plan, other)).loss < usual.loss:
                return choose([usual, found], standard_errors=1.0).kind
        return _USUAL_WIDTH

    def _best_kind(self, plan: LandmarkPlan, with_ramps: bool) -> MapKind:
        """Where the curved map competes, the ramped pairs add nothing."""
        kinds, sharpenings = self._plain_and_ramps(plan) if with_ramps else [None], self._sharpenings(plan)
        if not self.validation.folds:
            return kinds[0]
        with step(0.0, 0.6):
            tuned = [self._by_proxy(plan, kind) for kind in each(kinds)]
        if plan.n_pairs is not None or not sharpenings:
            return _least_loss(tuned).kind
        with step(0.6, 1.0):
            best = _least_loss(tuned + self._climb(plan, [None, *sharpenings]))
            if 2 * (plan.count or np.inf) < len(self.whole.fitted):
                return best.kind
            # With half the items, the usual sharpening is rarely far from the best, so a free choice would do worse.
            return choose([self._by_proxy(plan, sharpenings[_SHARPNESSES.index(1.0)]), best]).kind

    def _plain_and_ramps(self, plan: LandmarkPlan) -> list[MapKind]:
        if plan.n_pairs is None and (plan.count or np.inf) > MOST_FOR_PAIRS:
            return [None]
        features, similarities = self._for_scale(plan)
        differences = features.differences(similarities)
        typical = float(np.linalg.norm(differences)) / max(differences.size, 1) ** 0.5 or 1.0
        slopes = _SLOPES_BESIDE_PLAIN if plan.n_pairs is None else _SLOPES_ALONE
        ramps: list[MapKind] = [ramp(float(f"{slope / typical:.2g}")) for slope in slopes]
        return ramps if plan.n_pairs else [None, *ramps]

    def _sharpenings(self, plan: LandmarkPlan) -> list[Sharpened]:
        """From soft to sharp. They need no labels, so all folds share them, and no further slow call."""
        whole, key = self.whole, plan if self._is_costly else None
        if whole.data.blend.width > _MOST_SIMILARITIES_TO_SHARPEN or plan.n_pairs is not None:
            return []
        if key not in self._sharpened:
            landmarks = whole.landmarks(plan).positions if self._is_costly else None
            self._sharpened[key] = Sharpened.of(whole.data, whole.fitted.positions, whole.seed, landmarks)
        return [self._sharpened[key].steeper(times) for times in _SHARPNESSES]

    def _climb(self, plan: LandmarkPlan, kinds: Sequence[MapKind]) -> list[_Tuned]:
        """Each in turn, until one does worse than the last."""
        tuned: list[_Tuned] = []
        for kind in each(kinds):
            tuned.append(self._by_proxy(plan, kind))
            if len(tuned) > 1 and tuned[-1].loss >= tuned[-2].loss:
                break
        return tuned

    def _best_C(self, learner: Learner, Cs: Sequence[float] | None, plan: LandmarkPlan, kind: MapKind) -> float:
        if learner.grid is None:
            return np.nan
        if Cs is None and learner.C_per_ridge_C is not None and self.validation.folds:
            with step(0.0, 0.3):
                ridge = self._by_proxy(plan, kind)
            if (
                isinstance(kind, Curved) and learner is not self.proxy
            ):  # a hinge can take a larger C, and often needs it
                with step(0.3, 1.0):
                    return self._tune(
                        plan, kind, learner, [learner.C_per_ridge_C * ridge.C * 10**n for n in range(3)]
                    ).C
            # On many rows least squares can underfit at any C, and then says nothing of where others overfit.
            if learner is self.proxy or ridge.is_past_peak or len(self.whole.fitted) < _MANY_ROWS:
                return learner.C_per_ridge_C * ridge.C
        grid = Cs or self._grid(learner, plan, kind)
        if len(grid) == 1 or not self.validation.folds:
            return grid[len(grid) // 2]
        if Cs is None and learner.sketch is not None:
            learner = replace(learner, prepare=partial(learner.sketch, grid))
        with step(0.3, 1.0):
            return self._tune(plan, kind, learner, grid).C

    def _by_proxy(self, plan: LandmarkPlan, kind: MapKind) -> _Tuned:
        if (plan, kind) not in self._proxies:
            Cs = self._grid(self.proxy, plan, kind)
            # With many landmarks each solve is dear, and the log loss changes slowly with C.
            is_too_slow = (plan.count or 0) > 2 * MOST_FOR_PAIRS and self.validation.target.classes
            self._proxies[plan, kind] = self._tune(plan, kind, self.proxy, Cs[1:6:2] if is_too_slow else Cs)
        return self._proxies[plan, kind]

    def _tune(self, plan: LandmarkPlan, kind: MapKind, learner: Learner, Cs: Sequence[float]) -> _Tuned:
        """Rising values of C, until past the best."""
        if (key := (plan, kind, learner, tuple(Cs))) not in self._tuned:
            self._tuned[key] = self._tried(plan, kind, learner, Cs)
            self._tuned.setdefault((plan, kind, learner, (self._tuned[key].C,)), self._tuned[key])
        return self._tuned[key]

    def _tried(self, plan: LandmarkPlan, kind: MapKind, learner: Learner, Cs: Sequence[float]) -> _Tuned:
        tuned: list[_Tuned] = []
        trials = self.validation.try_each_C(plan, kind, learner, Cs)
        for C in each(Cs):
            found = next(trials)
            as_good, past_peak = _IF_CURVED if isinstance(kind, Curved) else (found.as_good, found.past_peak)
            is_past_peak = bool(tuned) and found.loss > past_peak * _least_loss(tuned).loss
            tuned.append(_Tuned(kind, C, found, is_past_peak))
            if is_past_peak:
                break
        # Where the loss is flat, the least C is the safest.
        least = next(one for one in tuned if one.loss <= as_good * _least_loss(tuned).loss)
        return replace(least, is_past_peak=is_past_peak)

    def _grid(self, learner: Learner, plan: LandmarkPlan, kind: MapKind) -> Sequence[float]:
        assert learner.grid is not None
        features, similarities = self._for_scale(plan)
        if isinstance(kind, Curved) and learner.is_fast:  # in the kernel's basis, the total variance is about 1
            return learner.grid(np.array([[-1.0], [1.0]])).tolist()
        fitted = features.fitted(kind, similarities, CENTRES_FOR_A_SLOW_LEARNER, self.whole.seed)
        return learner.grid(fitted(similarities)).tolist()

    def _for_scale(self, plan: LandmarkPlan) -> tuple[FeatureMap, np.ndarray]:
        """Some pairs and some rows' similarities, from which to take the size of a typical feature."""
        embedded = (self.validation.folds or [self.whole])[0].embed(plan)[0]
        return embedded.landmarks.maps[0], embedded.similarities[:: 1 + len(embedded.y) // _ROWS_FOR_A_SCALE]


def _ftune(tuned: list[_Tuned], per_class: bool) -> np.ndarray:
    """Kar and Jain keep the transfer with the best validation accuracy, overall or per task. Loss breaks a tie."""
    by_loss = np.argsort([one.loss for one in tuned], kind="stable")
    scores = [tuned[place].validated.by_task if per_class else tuned[place].validated.score for place in by_loss]
    return by_loss[np.argmax(scores, axis=0)]


def _as_trial(tuned: _Tuned) -> TransferTrial:
    return TransferTrial(name_of(tuned.kind), tuned.validated.score, tuple(tuned.validated.by_task.tolist()))
