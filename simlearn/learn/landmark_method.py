"""Fitting a model to training rows: how many landmarks, and which model. Both are settled on validation folds."""

from dataclasses import replace
from typing import Any

import numpy as np

from simlearn.data import Dataset
from simlearn.data.item_info import refuse_for_numbers
from simlearn.data.numeric import RANGES
from simlearn.data.reading import counted
from simlearn.learn.linear import MOST_FOR_PAIRS, Tuner
from simlearn.learn.local import LocalModels
from simlearn.learn.options import USUAL_COUNT, Recipe, class_weights
from simlearn.learn.predictor import LandmarkPredictor
from simlearn.learn.validation import Candidate, NumberValidation, Rows, Validation
from simlearn.progress import Progress, part, saying, silent
from simlearn.results.notes import Note
from simlearn.solvers.threads import one_blas_thread

COUNTS = (12, 25, 50, USUAL_COUNT, 200, 400, 800, 1_600, 3_200, 6_400, 12_800, 25_600, 51_200)
"""What "auto" chooses among, besides all the items."""

# Rows x landmarks. The similarities, their features and a learner's copy are held at once, which makes 1 GB.
_MOST_CELLS = 42_000_000
_MOST_EMBEDDED = 4_000
_MOST_FOR_A_SLOW_LEARNER = 400
_MOST_DENSE_VOTERS = 100_000
_MOST_COSTLY_PAIRS = 1_000_000
_SEARCHED_PAIRS = 400_000
"""About how many of a costly similarity's pairs the "auto" sampler computes in any case."""
_MUCH_ACCURACY = 0.02
# More landmarks cost more for every new item, and the best of several counts is partly luck.
_ERRORS_TO_GROW = 2.0
_MOST_ROWS_TIMES_CLASSES = 10_000_000

NO_VALIDATION = {
    "classification": "No row can be held out, since each class is a single item or a single group. Fixed defaults "
    'stand in for "auto", and the confidences are not calibrated.',
    "regression": "No row can be held out, since the items or groups are too few. Fixed defaults stand in for "
    '"auto", and the prediction interval is the range of the training targets.',
}


@one_blas_thread()
def train(
    data: Dataset,
    rows: np.ndarray,
    recipe: Recipe,
    seed: int = 0,
    *,
    calibrate: bool = False,
    explain: bool = False,
    progress: Progress = silent,
    **options: Any,
) -> LandmarkPredictor:
    """Fit `recipe` to `rows` of `data`, without a look at another row's label. The `options` are those of `Trainer`.

    With `explain`, the result's notes tell where more landmarks would do better.
    """
    return Trainer(data, rows, seed, **options).fit(recipe, calibrate, progress, explain)


class Trainer:
    """`train` for several recipes, which share their folds, landmarks and similarities.

    `unlabelled` are further items that may be landmarks. `cv` splits the rows for validation; without `refit`, the
    rule is the one fitted on the first split's training side. Without `local`, the model is always an embedding.
    """

    def __init__(
        self,
        data: Dataset,
        rows: np.ndarray,
        seed: int,
        *,
        class_weight: Any = None,
        unlabelled: np.ndarray | None = None,
        cv: Any = 5,
        refit: bool = True,
        local: bool = True,
    ) -> None:
        refuse_for_numbers(data, class_weight=class_weight)
        weights = class_weights(class_weight, data.classes or range(RANGES), data.codes[rows])
        spare = np.empty(0, dtype=int) if unlabelled is None else unlabelled
        judged = Validation if data.values is None else NumberValidation
        self.validation = judged(data, Rows(rows, weights[data.codes[rows]]), spare, seed, cv, refit)
        self._tuner, self._may_be_local = Tuner(self.validation), local
        self._local = LocalModels(self.validation, weights)
        self._rows, self._pool = len(self.validation.whole.train), len(self.validation.whole.chooser.pool.items)

    def fit(
        self, recipe: Recipe, calibrate: bool = False, progress: Progress = silent, explain: bool = False
    ) -> LandmarkPredictor:
        validation, end = self.validation, 0.7 if explain and recipe.budget else 1.0
        chosen = self.choose(recipe, part(progress, 0.0, 0.8 * end))
        scores = chosen.scores() if calibrate and validation.folds else None
        report = saying(part(progress, 0.8 * end, end), "Fitting the model")
        report(0.0, "")
        predictor = LandmarkPredictor(
            replace(chosen.build(report), spread=validation.spread(scores)), validation.whole.train.positions, []
        )
        if scores is None:
            return predictor
        return replace(
            predictor,
            rule=replace(predictor.rule, temperature=validation.calibrated(scores)[0]),
            validation=[(fold.train.positions, fold.scored.positions) for fold in validation.folds],
            validation_scores=scores,
            notes=self._limit_notes(recipe, chosen, part(progress, end, 1.0)) if explain else (),
        )

    def choose(self, recipe: Recipe, progress: Progress = silent) -> Candidate:
        if recipe.n_landmarks != "auto":
            return self._within(recipe, recipe.n_landmarks, progress)
        usual = min(max(USUAL_COUNT, self._least(recipe)), self._pool)
        if not self.validation.folds:
            return self._tuner.candidate(recipe, usual, progress)
        if self._is_open(recipe) and self._local.links:
            tried = [self.validation.best(self._local.candidates(self._rows, part(progress, 0.0, 0.6)))]
        else:
            tried = [self._tuner.candidate(recipe, usual, part(progress, 0.0, 0.4))]
            tried += self._more_than(tried[0], recipe, part(progress, 0.4, 0.9))
        chosen = reference = self._first_unless_beaten(tried, _ERRORS_TO_GROW)
        for count in reversed([count for count in COUNTS if self._least(recipe) <= count < 0.7 * chosen.count]):
            fewer = chosen.at(count, saying(part(progress, 0.9, 0.9), f"Trying {count:,} landmarks"))
            if not self.validation.is_as_good(fewer.scores(), reference.scores()):
                break
            chosen = fewer
        return chosen

    def _first_unless_beaten(self, tried: list[Candidate], errors: float = 1.0) -> Candidate:
        """The candidates come in order of preference. A later one must win by that many standard errors."""
        if len(tried) == 1:
            return tried[0]
        best = self.validation.best(tried).scores()
        return next(one for one in tried if not self.validation.is_clearly_better(best, one.scores(), errors))

    def _limit_notes(self, recipe: Recipe, chosen: Candidate, progress: Progress) -> tuple[str, ...]:
        if recipe.n_landmarks == "auto" and chosen.count in (self.most_embedded(recipe), self._most_voters):
            text = f'"auto" stopped at {chosen.count:,} landmarks, to limit memory and time. More may do better.'
            return (Note("capped", text),) * (chosen.count < min(self._rows, self._pool))
        is_dear = self.validation.data.costly and (recipe.sampler is not None or self._rows**2 > _SEARCHED_PAIRS)
        if recipe.budget is None or 2 * recipe.budget > self._pool or is_dear:
            return ()
        if (best := self._better_with_more(chosen, recipe, progress)) is None:
            return ()
        now, then = (self.validation.accuracy(one.scores()) for one in (chosen, best))
        if self.validation.data.values is None:
            cost, gets = f"{100 * (then - now):.0f} points of accuracy", f"{then:.0%} of the validation items are right"
        else:
            cost, gets = f"{then - now:.2f} in R²", f"R² on the validation items is {then:.2f}"
        text = (
            f"The limit of {counted(recipe.budget, 'landmark')} costs about {cost}. With {best.count:,} landmarks, "
            f'{gets}. Leave the count at "auto" to get that.'
        )
        return (Note("budget", text),) * (then - now >= _MUCH_ACCURACY)

    def _better_with_more(self, chosen: Candidate, recipe: Recipe, progress: Progress) -> Candidate | None:
        quick = recipe if recipe.is_open else replace(recipe, learner=self._tuner.stand_in, Cs=None)
        if not (tried := self._more_than(chosen, replace(quick, n_landmarks="auto"), progress)):
            return None
        best = self.validation.best(tried)
        return best if self.validation.is_clearly_better(best.scores(), chosen.scores(), _ERRORS_TO_GROW) else None

    def count_worth_reaching(self, recipe: Recipe, progress: Progress = silent) -> int:
        """A count that validates clearly better than the recipe's own, or else 0."""
        if not self.validation.folds:
            return 0
        better = self._better_with_more(self.choose(recipe, part(progress, 0.0, 0.2)), recipe, part(progress, 0.2, 1.0))
        return 0 if better is None else better.count

    def counts_above(self, count: int, recipe: Recipe) -> list[int]:
        """The steps from `count` to the most that `recipe` can use. Past the largest embedding, only all is of use."""
        most = self.most(recipe)
        stepped = most if self._local.links else self.most_embedded(recipe)
        return [step for step in COUNTS if count < step <= min(0.7 * most, stepped)] + [most] * (most > count)

    def forget_similarities(self) -> None:
        """Free the memory between fits. The choices that were made are kept."""
        self.validation.forget_similarities()

    def most_embedded(self, recipe: Recipe) -> int:
        """The most landmarks that "auto" gives an embedding, for the sake of memory and time."""
        data, most = self.validation.data, _MOST_EMBEDDED if recipe.learner.C_per_ridge_C else _MOST_FOR_A_SLOW_LEARNER
        most = min(most, (_MOST_COSTLY_PAIRS if data.costly else _MOST_CELLS // data.blend.width) // self._rows)
        return min(max(most, USUAL_COUNT), self._pool)

    def most(self, recipe: Recipe) -> int:
        """The same for any model."""
        return max(self.most_embedded(recipe), self._most_voters if self._is_open(recipe) else 0)

    @property
    def _most_voters(self) -> int:
        if self.validation.data.costly:
            return self._rows if self._rows**2 <= _MOST_COSTLY_PAIRS else 0
        return self._rows if self._local.links else min(self._rows, _MOST_DENSE_VOTERS)

    def _is_open(self, recipe: Recipe) -> bool:
        return recipe.is_open and self._may_be_local and bool(self.validation.folds)

    def _least(self, recipe: Recipe) -> int:
        return 1 if recipe.n_pairs is None else len(self.validation.classes)

    def _more_than(self, rival: Candidate, recipe: Recipe, progress: Progress) -> list[Candidate]:
        """The models with more landmarks that stand a chance against `rival`."""
        local = []
        if self._is_open(recipe) and self._most_voters:
            local = self._local.candidates(self._most_voters, part(progress, 0.0, 0.2))
            if self._local.links:
                return local
        most = self.most_embedded(recipe)
        counts = [count for count in COUNTS if max(rival.count, USUAL_COUNT - 1) < count < 0.7 * most]
        counts += [most] * (most > rival.count)
        return self._tuner.grown(recipe, counts, rival, part(progress, 0.2, 1.0)) + local

    def _within(self, recipe: Recipe, budget: int | None, progress: Progress) -> Candidate:
        """The best model of `budget` landmarks."""
        if not self._is_open(recipe):
            return self._tuner.candidate(recipe, budget, progress)
        count, tried = min(budget or self._pool, self._pool), []
        is_dense, size = self._local.links is None, self._rows * self.validation.tasks
        if is_dense or (count <= MOST_FOR_PAIRS and size <= _MOST_ROWS_TIMES_CLASSES):
            embedded = min(count, max(self.most_embedded(recipe), MOST_FOR_PAIRS))
            tried.append(self._tuner.candidate(recipe, embedded, part(progress, 0.0, 0.6)))
            if embedded > MOST_FOR_PAIRS:  # fewer landmarks can have ramped pairs, which may be worth far more
                tried.append(self._tuner.candidate(recipe, USUAL_COUNT, part(progress, 0.6, 0.9)))
        # With a small share of the items, weights that are fitted do better than a vote.
        if not is_dense or 2 * count >= self._rows or count > tried[0].count:
            tried += self._local.candidates(min(count, self._rows), part(progress, 0.9, 1.0))
        return self._first_unless_beaten(tried)
