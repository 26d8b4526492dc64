"""A linear model on landmark features. Its sampler, transfer function and C are settled on validation folds."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cache, cached_property, partial

import numpy as np

from simlearn.data.neighbours import nearest
from simlearn.learn.landmarks import Landmarking
from simlearn.learn.large import fit_to_informative_rows
from simlearn.learn.learners import LEARNERS_OF, Learner
from simlearn.learn.maps import FeatureMap
from simlearn.learn.options import AUTO_SAMPLERS, USUAL_COUNT, Recipe
from simlearn.learn.rule import Head, Rule, Trial, score_heads
from simlearn.learn.samplers import SAMPLERS, Sampler
from simlearn.learn.sharpening import Sharpening, fit_sharpening
from simlearn.learn.transfers import Shape, Sharpened, Transfer, name_of, ramp
from simlearn.learn.validation import (
    MOST_CELLS,
    NEGLIGIBLE,
    Candidate,
    Embedded,
    Validation,
    held_out_scores,
)
from simlearn.progress import Progress, each_with, part, saying

MOST_FOR_PAIRS = 300
"""With more landmarks, "auto" leaves out the ramped pairs. It fits by least squares: one solve for all classes."""

# "auto" tries ramps whose slope is this many times the inverse of a typical difference between two similarities.
_SLOPES_BESIDE_PLAIN = (1.5,)
_SLOPES_ALONE = (0.5, 1.5, 5.0)
_STEEPNESSES = (1.5, 3.0, 6.0)
_MOST_VIEWS_TO_SHARPEN = 8
_ROWS_FOR_A_SCALE = 500
_COSTLY_ROWS_FOR_A_SCALE = 100
_LEAST_ROOM = 10_000
_MANY_ROWS = 1_000
# A ratio of losses. A sharper similarity gains on a softer one as the landmarks grow in number.
_MAY_CATCH_UP = 1.15

_Setting = tuple[np.ndarray, Shape, float]
"""Some tasks, their transfer and their C."""


@dataclass(frozen=True, eq=False)
class _Tried:
    """A transfer with its best C, and what they gave on the validation rows."""

    transfer: Shape
    C: float
    loss: float
    scores: np.ndarray
    is_past_peak: bool = False
    """Whether a larger C was seen to do clearly worse."""


class Tuner:
    def __init__(self, validation: Validation) -> None:
        self.validation, self.whole = validation, validation.whole
        # Least squares ranks samplers and transfers as well as the SVM itself does, and one solve serves every class.
        self.stand_in = LEARNERS_OF[validation.data.task]["least-squares"]
        self._last_scores: np.ndarray | None = None
        self._stand_ins: dict[tuple[Landmarking, Shape], _Tried] = {}

    def candidate(
        self, recipe: Recipe, count: int | None, progress: Progress, shape: list[Shape] | None = None
    ) -> Candidate:
        """The best embedding of `count` landmarks that `recipe` allows. A `shape` settles an "auto" transfer."""
        progress(0.0, "Choosing the landmarks")
        report = saying(part(progress, 0.0, 0.25), "Choosing the landmarks")
        landmarking = recipe.landmarking(recipe.sampler or self._best_sampler(recipe, count, report), count)
        report = saying(part(progress, 0.25, 0.5), "Choosing the transfer function")
        transfers = recipe.transfer.candidates or shape or [self._best_shape(landmarking, report)]
        learner = self.stand_in if recipe.is_open and (count or 0) > MOST_FOR_PAIRS else recipe.learner
        Cs = [
            self._best_C(
                learner, recipe.Cs, landmarking, transfer, saying(own, f"Choosing C under {name_of(transfer)}")
            )
            for transfer, own in each_with(transfers, part(progress, 0.5, 0.8))
        ]
        report = saying(part(progress, 1.0, 1.0), "Validating")

        @cache
        def tried() -> list[_Tried]:
            if learner is self.stand_in and recipe.Cs is None:
                return [self._by_stand_in(landmarking, transfer, report) for transfer in transfers]
            return [self._try(landmarking, f, learner, [C], report) for f, C in zip(transfers, Cs, strict=True)]

        has_choice = len(transfers) > 1 and bool(self.validation.folds)
        choices = self._best_per_task(tried(), recipe.transfer.per_class) if has_choice else self._first_for_all

        def build(progress: Progress) -> Rule:
            settings = [
                (np.flatnonzero(choices == choice), transfers[choice], Cs[choice]) for choice in np.unique(choices)
            ]
            landmarks, heads = self._fit_whole(landmarking, learner, settings, progress)
            trials = tuple(map(self._trial, tried())) if has_choice else ()
            return Rule(
                landmarks, self.validation.classes, landmarking.sampler.name, heads, trials, learner=learner.name
            )

        def scores() -> np.ndarray:
            return np.column_stack([tried()[choice].scores[:, task] for task, choice in enumerate(choices)])

        at = partial(self.candidate, recipe, shape=list(transfers))
        return Candidate(count or len(self.whole.chooser.pool.items), cache(scores), build, at)

    def grown(self, recipe: Recipe, counts: list[int], rival: Candidate | None, progress: Progress) -> list[Candidate]:
        """The best of the rising `counts`, as least squares tells. It stops where the curve cannot overtake `rival`."""
        sampler = recipe.sampler or self._best_sampler(recipe, USUAL_COUNT, part(progress, 0.0, 0.0))
        given = recipe.transfer.candidates
        shapes: list[Shape] = (
            [given[len(given) // 2]] if given else self._shapes(recipe.landmarking(sampler, USUAL_COUNT))
        )
        shapes = shapes if given or recipe.n_pairs else [None, *self._sharpenings]
        to_beat = np.inf if rival is None else self.validation.error(rival.scores()) - NEGLIGIBLE
        curve: list[tuple[float, int, Shape]] = []
        for count, report in each_with(counts, part(progress, 0.0, 0.9)):
            report = saying(report, f"Trying {count:,} landmarks")
            tried = self._climb(recipe.landmarking(sampler, count), shapes, report)
            best = min(tried, key=lambda one: one.loss)
            may_catch_up = tried[-1].loss <= _MAY_CATCH_UP * best.loss or len(curve) < 1
            shapes = shapes[shapes.index(best.transfer) :] if may_catch_up else [best.transfer]
            curve.append((error := self.validation.error(best.scores), count, best.transfer))
            gain = curve[-2][0] - error if len(curve) > 1 else np.inf
            if gain < NEGLIGIBLE / 2 or error - 3 * gain > to_beat:
                break
        if not curve:
            return []
        _, count, shape = min(curve, key=lambda point: point[0])
        return [self.candidate(recipe, count, saying(part(progress, 0.9, 1.0), f"Trying {count:,} landmarks"), [shape])]

    @property
    def _first_for_all(self) -> np.ndarray:
        return np.zeros(self.validation.tasks, dtype=int)

    def _fit_whole(
        self, landmarking: Landmarking, learner: Learner, settings: list[_Setting], progress: Progress
    ) -> tuple[np.ndarray, tuple[Head, ...]]:
        """The landmarks, and a fit on all training rows for each setting."""

        def fit(embedded: Embedded, progress: Progress, guess: np.ndarray | None = None) -> tuple[Head, ...]:
            heads: tuple[Head, ...] = ()
            for (tasks, transfer, C), report in each_with(settings, progress):
                heads += embedded.heads(transfer, learner, tasks, guess, report)(C)
            return heads

        layout = self.whole.layout(landmarking)
        has_pairs = any(isinstance(transfer, Transfer) for _, transfer, _ in settings)
        plain = self.whole.width * len(layout.landmarks)
        room = MOST_CELLS // (plain + has_pairs * sum(len(features.pairs) for features in layout.maps))
        if len(self.whole.train) > max(room, _LEAST_ROOM):
            return layout.landmarks, fit_to_informative_rows(self.whole, layout, max(room, _LEAST_ROOM), fit, progress)
        embedded = self.whole.embed(landmarking)[0]
        heads = fit(embedded, progress, self._last_scores)
        self._last_scores = score_heads(heads, embedded.similarities)  # a larger count may follow
        return layout.landmarks, heads

    def _best_sampler(self, recipe: Recipe, count: int | None, progress: Progress) -> Sampler:
        if count is None or count >= len(self.whole.chooser.pool.items):
            return SAMPLERS["random"]  # every item is a landmark
        samplers = [SAMPLERS[name] for name in AUTO_SAMPLERS]
        if not self.validation.folds:
            return samplers[0]
        plain = [replace(recipe.landmarking(sampler, min(count, USUAL_COUNT)), n_pairs=None) for sampler in samplers]
        losses = [
            self._by_stand_in(landmarking, None, report).loss for landmarking, report in each_with(plain, progress)
        ]
        return samplers[int(np.argmin(losses))]

    def _shapes(self, landmarking: Landmarking) -> list[Shape]:
        """The plain similarities and the ramps that "auto" tries."""
        if landmarking.n_pairs is None and (landmarking.count or np.inf) > MOST_FOR_PAIRS:
            return [None]
        features, similarities = self._for_scale(landmarking)
        differences = features.differences(similarities)
        typical = float(np.linalg.norm(differences)) / max(differences.size, 1) ** 0.5 or 1.0
        slopes = _SLOPES_BESIDE_PLAIN if landmarking.n_pairs is None else _SLOPES_ALONE
        ramps: list[Shape] = [ramp(float(f"{slope / typical:.2g}")) for slope in slopes]
        return ramps if landmarking.n_pairs else [None, *ramps]

    def _best_shape(self, landmarking: Landmarking, progress: Progress) -> Shape:
        shapes = self._shapes(landmarking)
        if not self.validation.folds:
            return shapes[0]
        tried = [
            self._by_stand_in(landmarking, shape, own) for shape, own in each_with(shapes, part(progress, 0.0, 0.6))
        ]
        if landmarking.n_pairs is None:
            tried += self._climb(landmarking, [None, *self._sharpenings], part(progress, 0.6, 1.0))
        best = min(tried, key=lambda one: one.loss)
        covers_the_items = 2 * (landmarking.count or np.inf) >= len(self.whole.train)
        if covers_the_items and landmarking.n_pairs is None and self._sharpenings:
            # This one is rarely far from the best, so on few rows a free choice would do worse.
            usual = self._by_stand_in(landmarking, self._sharpenings[1], part(progress, 1.0, 1.0))
            return best.transfer if self.validation.is_clearly_better(best.scores, usual.scores) else usual.transfer
        return best.transfer

    def _climb(self, landmarking: Landmarking, shapes: Sequence[Shape], progress: Progress) -> list[_Tried]:
        """Each in turn, until one does worse than the last."""
        tried: list[_Tried] = []
        for shape, report in each_with(shapes, progress):
            tried.append(self._by_stand_in(landmarking, shape, report))
            if len(tried) > 1 and tried[-1].loss >= tried[-2].loss:
                break
        return tried

    @cached_property
    def _sharpenings(self) -> list[Sharpened]:
        """From soft to sharp. They need no labels, so all folds share them."""
        data, rows = self.whole.data, self.whole.train.positions
        if data.blend.width > _MOST_VIEWS_TO_SHARPEN:
            return []
        size = _COSTLY_ROWS_FOR_A_SCALE if data.costly else _ROWS_FOR_A_SCALE
        among = np.random.default_rng(self.validation.seed).permutation(rows)[: size if data.costly else 4 * size]
        views = zip(data.parts.values(), data.blend.weights, strict=True) if data.blend.width > 1 else [(data, 1.0)]
        by_view = []
        for view, weight in views:
            near = nearest(view, among[:size], among, 1)
            found = [fit_sharpening(view, among[:size], near, steepness) for steepness in _STEEPNESSES]
            by_view.append([Sharpening(weight * one.top, weight * one.width) for one in found])
        return [Sharpened(views) for views in zip(*by_view, strict=True)]

    def _best_C(
        self,
        learner: Learner,
        Cs: Sequence[float] | None,
        landmarking: Landmarking,
        transfer: Shape,
        progress: Progress,
    ) -> float:
        if learner.grid is None:
            return np.nan
        if Cs is None and learner.C_per_ridge_C is not None and self.validation.folds:
            ridge = self._by_stand_in(landmarking, transfer, part(progress, 0.0, 0.3))
            # On many rows least squares can underfit at any C, and then says nothing of where others overfit.
            if learner is self.stand_in or ridge.is_past_peak or len(self.whole.train) < _MANY_ROWS:
                return learner.C_per_ridge_C * ridge.C
        grid = Cs or self._grid(learner, landmarking, transfer)
        if len(grid) == 1 or not self.validation.folds:
            return grid[len(grid) // 2]
        if Cs is None and learner.sketch is not None:
            learner = replace(learner, prepare=partial(learner.sketch, grid))
        return self._try(landmarking, transfer, learner, grid, part(progress, 0.3, 1.0)).C

    def _by_stand_in(self, landmarking: Landmarking, transfer: Shape, progress: Progress) -> _Tried:
        key = (landmarking, transfer)
        if key not in self._stand_ins:
            Cs = self._grid(self.stand_in, landmarking, transfer)
            # With many landmarks each solve is dear, and the loss changes slowly with C.
            is_dear = (landmarking.count or 0) > 2 * MOST_FOR_PAIRS and self.whole.data.values is None
            Cs = Cs[1:6:2] if is_dear else Cs
            self._stand_ins[key] = self._try(landmarking, transfer, self.stand_in, Cs, progress)
        return self._stand_ins[key]

    def _grid(self, learner: Learner, landmarking: Landmarking, transfer: Shape) -> Sequence[float]:
        assert learner.grid is not None
        features, similarities = self._for_scale(landmarking)
        return learner.grid(features.under(transfer)(similarities)).tolist()

    def _try(
        self, landmarking: Landmarking, transfer: Shape, learner: Learner, Cs: Sequence[float], progress: Progress
    ) -> _Tried:
        """The C with the least calibrated log loss, which is steadier than accuracy. It stops once past the best."""
        tried: list[_Tried] = []
        each_C = held_out_scores(self.validation.folds, landmarking, transfer, learner, Cs, progress)
        for C, scores in zip(Cs, each_C, strict=True):
            tried.append(_Tried(transfer, C, self.validation.calibrated(scores)[1], scores))
            best = min(tried, key=lambda one: one.loss)
            if is_past_peak := tried[-1].loss > self.validation.past_peak * best.loss:
                break
        # Where the loss is flat, the least C is the safest.
        least = next(one for one in tried if one.loss <= self.validation.as_good * best.loss)
        return replace(least, is_past_peak=is_past_peak)

    def _trial(self, tried: _Tried) -> Trial:
        by_task = self.validation.task_accuracies(tried.scores)
        return Trial(name_of(tried.transfer), self.validation.accuracy(tried.scores), tuple(by_task.tolist()))

    def _best_per_task(self, tried: list[_Tried], per_class: bool) -> np.ndarray:
        """FTUNE keeps the best validation accuracy. Among equals, the least log loss."""
        by_loss = np.argsort([one.loss for one in tried], kind="stable")
        trials = [self._trial(tried[position]) for position in by_loss]
        if per_class:
            return by_loss[np.argmax([trial.task_accuracies for trial in trials], axis=0)]
        return np.full(self.validation.tasks, by_loss[np.argmax([trial.accuracy for trial in trials])])

    def _for_scale(self, landmarking: Landmarking) -> tuple[FeatureMap, np.ndarray]:
        """Some pairs and some rows' similarities, from which to take the size of a typical feature."""
        embedded = (self.validation.folds or [self.whole])[0].embed(landmarking)[0]
        return embedded.layout.maps[0], embedded.similarities[:: 1 + len(embedded.similarities) // _ROWS_FOR_A_SCALE]
