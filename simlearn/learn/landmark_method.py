"""The method behind every model: how many landmarks, and which kind of model. Both are settled on validation folds."""

from dataclasses import dataclass, replace

from simlearn.data.reading import counted
from simlearn.learn.choosing import NEGLIGIBLE, Difference, best, choose
from simlearn.learn.linear import MOST_FOR_PAIRS, LinearModels
from simlearn.learn.local import LocalModels
from simlearn.learn.method import TrainingSet
from simlearn.learn.options import USUAL_COUNT, ModelOptions, row_weights
from simlearn.learn.rule import LandmarkPredictor
from simlearn.learn.validation import Candidate, Validation
from simlearn.progress import each, step
from simlearn.results.notes import Note
from simlearn.solvers.linear_algebra import one_blas_thread

COUNTS = (12, 25, 50, USUAL_COUNT, 200, 400, 800, 1_600, 3_200, 6_400, 12_800, 25_600, 51_200)
"""What "auto" chooses among, besides all the items."""
WELL_BELOW = 0.7
"""A count above this share of another is too near it to be worth a trial."""

NO_VALIDATION = {
    "classification": "No row can be held out, since each class is a single item or a single group. Fixed defaults "
    'stand in for "auto", and the confidences are not calibrated.',
    "regression": "No row can be held out, since the items or groups are too few. Fixed defaults stand in for "
    '"auto", and the prediction interval is the range of the training targets.',
}

# More landmarks cost more for every new item, and the best of several counts is partly luck.
STANDARD_ERRORS_TO_GROW = 2.0
_WORTH_A_NOTE = 0.02
# Rows x landmarks. The similarities, their features and a learner's copy are held at once, which makes 1 GB.
_MOST_CELLS = 42_000_000
_MOST_LINEAR, _MOST_FOR_A_SLOW_LEARNER, _MOST_DENSE_VOTERS = 4_000, 400, 100_000
_MOST_CURVED = 800
_MOST_ROWS_TIMES_CLASSES = 10_000_000
# Of a costly similarity, for "auto".
_MOST_COSTLY_PAIRS = 1_000_000


@dataclass(frozen=True)
class LandmarkMethod(ModelOptions):
    """Landmarks, a map of their similarities, and a learner."""

    @one_blas_thread()
    def fit(self, training: TrainingSet) -> LandmarkPredictor:
        search = self._search(training)
        validation = search.validation
        with step(0.0, 0.8):
            chosen = search.choose(self)
        with step(0.8, 0.85):
            validated = chosen.validated if self.calibrate and validation.folds else validation.skipped()
        with step(0.85, 1.0, "Fitting the model"):
            rule = replace(chosen.build(), **validated.calibration)
        return LandmarkPredictor(rule, validation.whole.fitted.positions, len(validated.rows), validated.unit)

    @one_blas_thread()
    def notes_on_the_count(self, training: TrainingSet, count: int) -> tuple[str, ...]:
        """Where more landmarks than the `count` that `fit` took would do better."""
        search = self._search(training)
        return search.note_on_the_cap(self, count) if self.n_landmarks == "auto" else search.note_on_the_budget(self)

    def most_landmarks(self, training: TrainingSet) -> int:
        """The most that time and memory allow."""
        search = self._search(training)
        return max(search.most_linear(self), search.most_voters if search.may_be_local(self) else 0)

    def _search(self, training: TrainingSet) -> "_Search":
        """Methods that weigh the rows alike share their validation folds, landmarks and trials."""

        def begin(training: TrainingSet) -> _Search:
            weights = row_weights(self.class_weight, training.target, training.rows)
            return _Search(Validation(training, weights, self.unlabelled, self.refit))

        return training.shared((_Search, self.class_weight, self.unlabelled, self.refit), begin)


class _Search:
    def __init__(self, validation: Validation) -> None:
        self.validation, self.linear, self.local = validation, LinearModels(validation), LocalModels(validation)
        self.rows, self.pool = len(validation.whole.fitted), len(validation.whole.chooser.pool.items)
        self.is_costly = validation.training.data.costly_to_predict

    def choose(self, options: ModelOptions) -> Candidate:
        if options.n_landmarks != "auto":
            return self._within(options, options.n_landmarks)
        least = 1 if options.n_pairs is None else len(self.validation.target.seen)
        usual = min(max(USUAL_COUNT, least), self.pool)
        if not self.validation.folds:
            return self.linear.candidate(options, usual)
        if self.may_be_local(options) and self.local.links:
            with step(0.0, 0.6):
                tried = [best(self.local.candidates(self.rows))]
        else:
            with step(0.0, 0.4):
                tried = [self._dense(options, usual)]
            with step(0.4, 0.9):
                tried += (self._while_it_pays if self.is_costly else self._more_than)(tried[0], options)
        with step(0.9, 0.9):
            return self._fewest_as_good(choose(tried, STANDARD_ERRORS_TO_GROW), least)

    def _within(self, options: ModelOptions, budget: int | None) -> Candidate:
        """The best model of `budget` landmarks."""
        if not self.may_be_local(options):
            return self._dense(options, budget)
        count, tried = min(budget or self.pool, self.pool), []
        is_dense, size = self.local.links is None, self.rows * self.validation.target.tasks
        if is_dense or (count <= MOST_FOR_PAIRS and size <= _MOST_ROWS_TIMES_CLASSES):
            most = min(count, max(self.most_linear(options), MOST_FOR_PAIRS))
            with step(0.0, 0.9):
                tried.append(self._dense(options, most))
        with step(0.9, 1.0):
            # With a small share of the items, weights that are fitted do better than a vote.
            if not is_dense or 2 * count >= self.rows or count > tried[0].count:
                tried += self.local.candidates(min(count, self.rows))
            return choose(tried)

    def _dense(self, options: ModelOptions, count: int | None) -> Candidate:
        """The curved map is the better one on most data, so a linear rule must clearly beat it."""
        if not (options.may_curve and self.validation.folds):
            return self.linear.candidate(options, count)
        with step(0.0, 0.6):
            curved = self.linear.curved(options, min(count or self.pool, _MOST_CURVED))
        with step(0.6, 1.0):
            return choose([curved, self.linear.candidate(options, count)])

    def _while_it_pays(self, rival: Candidate, options: ModelOptions) -> list[Candidate]:
        """A landmark of a slow similarity costs a call per item, so the count doubles only after a clear gain."""
        most = max(self.most_linear(options), self.most_voters if self.may_be_local(options) else 0)
        if not (counts := self._counts_between(rival.count, most)):
            return []
        tried = [rival.at(rival.count // 2 if options.n_pairs is None else rival.count), rival]
        for count in each(counts):
            if tried[-2].count < tried[-1].count and choose(tried[-2:]) is tried[-2]:
                break
            with step(doing=f"Trying {count:,} landmarks"):
                tried.append(self._within(options, count))
        return tried[2:]

    def _counts_between(self, least: int, most: int) -> list[int]:
        counts = [count for count in COUNTS if max(least, USUAL_COUNT - 1) < count < WELL_BELOW * most]
        return [*counts, most] if most > least else counts

    def _more_than(self, rival: Candidate, options: ModelOptions) -> list[Candidate]:
        """The models with more landmarks that stand a chance against `rival`."""
        local = []
        if self.may_be_local(options) and self.most_voters:
            with step(0.0, 0.2):
                local = self.local.candidates(self.most_voters)
            if self.local.links:
                return local
        counts = self._counts_between(rival.count, self.most_linear(options))
        with step(0.2, 0.5):
            curved = self._grown(rival, [count for count in counts if count <= _MOST_CURVED]) if rival.is_curved else []
        with step(0.5, 1.0):
            linear = self.linear.grown(options, counts, best([rival, *curved]))
        return sorted(curved + linear + local, key=lambda candidate: candidate.count)

    def _grown(self, rival: Candidate, counts: list[int]) -> list[Candidate]:
        """The same kind of model at the rising `counts`, for as long as each gains on the last."""
        grown = [rival]
        for count in each(counts):
            with step(doing=f"Trying {count:,} landmarks"):
                grown.append(rival.at(count))
            if grown[-2].validated.error - grown[-1].validated.error < NEGLIGIBLE:
                break
        return grown[1:]

    def _fewest_as_good(self, reference: Candidate, least: int) -> Candidate:
        chosen = reference
        for count in reversed([count for count in COUNTS if least <= count < WELL_BELOW * reference.count]):
            with step(doing=f"Trying {count:,} landmarks"):
                fewer = chosen.at(count)
                if not Difference.between(reference.errors, fewer.errors).is_negligible:
                    break
            chosen = fewer
        return chosen

    def may_be_local(self, options: ModelOptions) -> bool:
        return options.is_default and not options.is_embedding and bool(self.validation.folds)

    def most_linear(self, options: ModelOptions) -> int:
        """The most landmarks that "auto" gives a linear model."""
        cells = _MOST_COSTLY_PAIRS if self.is_costly else _MOST_CELLS // self.validation.training.data.blend.width
        most = min(_MOST_LINEAR if options.learner.is_fast else _MOST_FOR_A_SLOW_LEARNER, cells // self.rows)
        return min(max(most, USUAL_COUNT), self.pool)

    @property
    def most_voters(self) -> int:
        if self.is_costly:
            return self.rows if self.rows**2 <= _MOST_COSTLY_PAIRS else 0
        return self.rows if self.local.links else min(self.rows, _MOST_DENSE_VOTERS)

    def note_on_the_cap(self, options: ModelOptions, count: int) -> tuple[str, ...]:
        if count not in (self.most_linear(options), self.most_voters) or count >= min(self.rows, self.pool):
            return ()
        text = f'"auto" stopped at {count:,} landmarks, to limit memory and time. More may do better.'
        return (Note("capped", text),)

    def note_on_the_budget(self, options: ModelOptions) -> tuple[str, ...]:
        budget = options.budget
        # More landmarks of a slow similarity would cost the very calls that the limit is there to save.
        if budget is None or 2 * budget > self.pool or self.is_costly or not self.validation.folds:
            return ()
        with step(0.0, 0.3):
            chosen = self.choose(options)
        quick = options if options.is_default else replace(options, learner=self.linear.proxy, Cs=None)
        with step(0.3, 1.0):
            better = choose([chosen, *self._more_than(chosen, quick.at("auto"))], STANDARD_ERRORS_TO_GROW)
        if better is chosen or (loss := better.validated.score - chosen.validated.score) < _WORTH_A_NOTE:
            return ()
        cost = f"{100 * loss:.0f} points of accuracy" if self.validation.target.classes else f"{loss:.2f} in R²"
        text = (
            f"The limit of {counted(budget, 'landmark')} costs about {cost}. "
            f'Leave the count at "auto" to get that back, with about {better.count:,} landmarks.'
        )
        return (Note("budget", text),)
