"""A linear model on landmark features. Its sampler, its map and its C are settled on validation folds."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import cache, cached_property, partial

import numpy as np

from simlearn.data.sources.cells import batches
from simlearn.learn.calibration import Validated
from simlearn.learn.choosing import NEGLIGIBLE, choose
from simlearn.learn.landmarks import LandmarkPlan, LandmarkSet
from simlearn.learn.learners import LEARNERS_OF, Learner
from simlearn.learn.maps import FeatureMap, MapKind, Sharpened, name_of
from simlearn.learn.options import AUTO_SAMPLERS, USUAL_COUNT, ModelOptions
from simlearn.learn.rule import Head, Rule, TransferTrial, score_heads
from simlearn.learn.samplers import SAMPLERS, Sampler
from simlearn.learn.transfers import Transfer, ramp
from simlearn.learn.validation import Candidate, Embedded, Validation, ValidationFold, WeightedRows
from simlearn.progress import each, report, step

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
# Rows x features: 480 MB, of which a learner makes a copy. With more, it is fitted to a sample.
_MOST_CELLS, _LEAST_SAMPLE = 60_000_000, 10_000
_PILOT_SHARE, _SHARE_FOR_HARD_ROWS = 0.25, 0.8

_Setting = tuple[np.ndarray, MapKind, float]
"""Some tasks, their map and their C."""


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
        self._last_scores: np.ndarray | None = None

    def candidate(self, options: ModelOptions, count: int | None, kinds: Sequence[MapKind] = ()) -> Candidate:
        """The best model of `count` landmarks that `options` allow. `kinds` settle an "auto" transfer."""
        with step(0.0, 0.25, "Choosing the landmarks"):
            plan = options.landmark_plan(options.sampler or self._best_sampler(options, count), count)
        with step(0.25, 0.5, "Choosing the transfer function"):
            kinds = options.transfer.candidates or kinds or [self._best_kind(plan)]
        learner = self.proxy if options.is_default and (count or 0) > MOST_FOR_PAIRS else options.learner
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
            settings = [(np.flatnonzero(chosen == choice), kinds[choice], Cs[choice]) for choice in np.unique(chosen)]
            landmarks, heads = self._fit_whole(plan, learner, settings)
            trials = tuple(map(_as_trial, tuned())) if has_choice else ()
            return Rule(landmarks, self.validation.target.seen, heads, plan.sampler.name, learner.name, trials)

        at = partial(self.candidate, options, kinds=kinds)
        return Candidate(count or len(self.whole.chooser.pool.items), validate, build, at)

    def grown(self, options: ModelOptions, counts: list[int], rival: Candidate) -> list[Candidate]:
        """The best of the rising `counts`, as the proxy tells. It stops where the curve cannot overtake `rival`."""
        if not counts:
            return []
        with step(0.0, 0.0):
            sampler = options.sampler or self._best_sampler(options, USUAL_COUNT)
        kinds: list[MapKind]
        if given := options.transfer.candidates:
            kinds = [given[len(given) // 2]]
        elif options.n_pairs:
            kinds = self._plain_and_ramps(options.landmark_plan(sampler, USUAL_COUNT))
        else:
            kinds = [None, *self._sharpenings]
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
            return [self.candidate(options, count, [kind])]

    def _best_sampler(self, options: ModelOptions, count: int | None) -> Sampler:
        if count is None or count >= len(self.whole.chooser.pool.items):
            return SAMPLERS["random"]  # every item is a landmark
        samplers = [SAMPLERS[name] for name in AUTO_SAMPLERS]
        if not self.validation.folds:
            return samplers[0]
        plans = [replace(options.landmark_plan(one, min(count, USUAL_COUNT)), n_pairs=None) for one in samplers]
        return samplers[int(np.argmin([self._by_proxy(plan, None).loss for plan in each(plans)]))]

    def _best_kind(self, plan: LandmarkPlan) -> MapKind:
        kinds = self._plain_and_ramps(plan)
        if not self.validation.folds:
            return kinds[0]
        with step(0.0, 0.6):
            tuned = [self._by_proxy(plan, kind) for kind in each(kinds)]
        if plan.n_pairs is not None or not self._sharpenings:
            return _least_loss(tuned).kind
        with step(0.6, 1.0):
            best = _least_loss(tuned + self._climb(plan, [None, *self._sharpenings]))
            if 2 * (plan.count or np.inf) < len(self.whole.fitted):
                return best.kind
            # With half the items, the usual sharpening is rarely far from the best, so a free choice would do worse.
            return choose([self._by_proxy(plan, self._sharpenings[_SHARPNESSES.index(1.0)]), best]).kind

    def _plain_and_ramps(self, plan: LandmarkPlan) -> list[MapKind]:
        if plan.n_pairs is None and (plan.count or np.inf) > MOST_FOR_PAIRS:
            return [None]
        features, similarities = self._for_scale(plan)
        differences = features.differences(similarities)
        typical = float(np.linalg.norm(differences)) / max(differences.size, 1) ** 0.5 or 1.0
        slopes = _SLOPES_BESIDE_PLAIN if plan.n_pairs is None else _SLOPES_ALONE
        ramps: list[MapKind] = [ramp(float(f"{slope / typical:.2g}")) for slope in slopes]
        return ramps if plan.n_pairs else [None, *ramps]

    @cached_property
    def _sharpenings(self) -> list[Sharpened]:
        """From soft to sharp. They need no labels, so all folds share them."""
        if self.whole.data.blend.width > _MOST_SIMILARITIES_TO_SHARPEN:
            return []
        usual = Sharpened.of(self.whole.data, self.whole.fitted.positions, self.whole.seed)
        return [usual.steeper(times) for times in _SHARPNESSES]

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
        tuned: list[_Tuned] = []
        trials = self.validation.try_each_C(plan, kind, learner, Cs)
        for C in each(Cs):
            found = next(trials)
            is_past_peak = bool(tuned) and found.loss > found.past_peak * _least_loss(tuned).loss
            tuned.append(_Tuned(kind, C, found, is_past_peak))
            if is_past_peak:
                break
        # Where the loss is flat, the least C is the safest.
        least = next(one for one in tuned if one.loss <= found.as_good * _least_loss(tuned).loss)
        return replace(least, is_past_peak=is_past_peak)

    def _grid(self, learner: Learner, plan: LandmarkPlan, kind: MapKind) -> Sequence[float]:
        assert learner.grid is not None
        features, similarities = self._for_scale(plan)
        return learner.grid(features.under(kind)(similarities)).tolist()

    def _for_scale(self, plan: LandmarkPlan) -> tuple[FeatureMap, np.ndarray]:
        """Some pairs and some rows' similarities, from which to take the size of a typical feature."""
        embedded = (self.validation.folds or [self.whole])[0].embed(plan)[0]
        return embedded.landmarks.maps[0], embedded.similarities[:: 1 + len(embedded.y) // _ROWS_FOR_A_SCALE]

    def _fit_whole(
        self, plan: LandmarkPlan, learner: Learner, settings: list[_Setting]
    ) -> tuple[np.ndarray, tuple[Head, ...]]:
        """The landmarks, and a fit on all training rows for each setting."""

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
        if len(self.whole.fitted) > (room := max(_MOST_CELLS // width, _LEAST_SAMPLE)):
            return landmarks.positions, fit_to_a_sample(self.whole, landmarks, room, fit)
        embedded = self.whole.embed(plan)[0]
        heads = fit(embedded, self._last_scores)
        self._last_scores = score_heads(heads, embedded.similarities)  # a larger count may follow
        return landmarks.positions, heads


def _ftune(tuned: list[_Tuned], per_class: bool) -> np.ndarray:
    """Kar and Jain keep the transfer with the best validation accuracy, overall or per task. Loss breaks a tie."""
    by_loss = np.argsort([one.loss for one in tuned], kind="stable")
    scores = [tuned[place].validated.by_task if per_class else tuned[place].validated.score for place in by_loss]
    return by_loss[np.argmax(scores, axis=0)]


def _as_trial(tuned: _Tuned) -> TransferTrial:
    return TransferTrial(name_of(tuned.kind), tuned.validated.score, tuple(tuned.validated.by_task.tolist()))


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
