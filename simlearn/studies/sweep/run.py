"""Held-out accuracy against the number of landmarks."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace
from itertools import product
from typing import Any

import numpy as np

from simlearn.data import Dataset
from simlearn.data.numeric import task_of
from simlearn.data.sources.pair_memo import pairs_on
from simlearn.data.splits import as_seed
from simlearn.errors import InputError
from simlearn.evaluate.costly import precompute_pairs, sample_for_models
from simlearn.evaluate.held_out import HeldOut, hold_out
from simlearn.learn.baselines import BASELINES_OF, MOST_BASELINE_ROWS
from simlearn.learn.landmark_method import COUNTS, WELL_BELOW, LandmarkMethod
from simlearn.learn.options import whole_number
from simlearn.parallel import is_serial
from simlearn.progress import Progress, each, reporting_to, step
from simlearn.studies.sweep.result import Point, Sweep, summarise_sweep

FIRST_COUNTS = (2, 5, 10, 20, 30, 50, 100)
"""What "auto" tries in any case."""

_MOST_FOLDS_KEPT = 20


def sweep_landmarks(
    data: Dataset,
    counts: Sequence[int | str] | str = "auto",
    *,
    n_landmarks: int | str | None = "from counts",
    transfer: Any = "auto",
    sampler: Any = "auto",
    learner: Any = "svm",
    C: Any = "auto",
    n_pairs: Any = "all",
    class_weight: Any = "auto",
    baselines: bool = False,
    cv: Any = 5,
    n_jobs: int | None = None,
    random_state: Any = 0,
    unlabelled: bool = False,
    max_items: int | None = None,
    progress: Progress | None = None,
    so_far: Callable[[Sweep], None] | None = None,
) -> Sweep:
    """Fit a landmark model at each count without each fold, and score it on that fold.

    Each point is the model that `fit` makes with that count. The one exception is the count that "auto" takes: that
    point has the score of "auto" itself. All that uses labels sees only the training side.

    Parameters
    ----------
    data : Dataset
        The labelled items and their similarity.
    counts : "auto" or list
        The numbers of landmarks. "auto", alone or among numbers, stands for 2 to 100, and on to twice what the default
        model takes. With `n_pairs`, those below the number of classes are skipped.
    n_landmarks : "from counts", "auto", int or None
        The model that the answer is about, as in `fit`. "from counts" is "auto" if `counts` holds that. Otherwise the
        answer is then the smallest of the counts that is enough.
    transfer, sampler, learner, n_pairs
        As in `LandmarkClassifier`. Each takes one choice or a list, and every combination is a method.
    C : "auto", float or list of float
        Larger fits the training rows more closely. From a list, the one that validates best is taken.
    class_weight : "auto", "balanced", None or dict
        As in `fit`, and for the baselines too.
    baselines : bool
        Also score nearest neighbours, and SVMs on the whole matrix. For a number, kernel ridge replaces the SVMs.
    cv : int, splitter or list of index pairs
        The folds, as in scikit-learn, over the labelled rows.
    n_jobs : int or None
        Workers that take the folds, or the pairs of a slow similarity.
    random_state : int, generator or None
        Seeds the folds and the choice of landmarks.
    unlabelled : bool
        Let unlabelled items be landmarks.
    max_items : int, optional
        Study a slow similarity on a sample of so many items. By default, all are compared with the landmarks.
    progress : callable, optional
        Called with the share done and what is being done.
    so_far : callable, optional
        Called with the sweep over the counts that are done, each time before it goes on to more.

    Returns
    -------
    Sweep

    Examples
    --------
    >>> from sklearn.datasets import load_iris
    >>> sweep_landmarks(Dataset.from_items(*load_iris(return_X_y=True)), [2, 10]).to_frame().shape[0]
    10
    """
    wanted, lists = (
        _as_list("counts", counts),
        {"sampler": sampler, "transfer": transfer, "learner": learner, "n_pairs": n_pairs},
    )
    given = {whole_number("A landmark count", count, ', or "auto"') for count in wanted if count != "auto"}
    may_grow = "auto" in wanted
    has_a_model = may_grow or n_landmarks != "from counts"
    shared = {"C": C, "class_weight": class_weight, "unlabelled": unlabelled}
    shared["n_landmarks"] = "auto" if n_landmarks == "from counts" else n_landmarks
    combinations = product(*(_as_list(name, value) for name, value in lists.items()))
    methods = _named(
        [LandmarkMethod.of(task_of(data), **dict(zip(lists, one, strict=True)), **shared) for one in combinations]
    )

    with reporting_to(progress), pairs_on(n_jobs):
        on_pairs, end = 0.5 if baselines and getattr(data, "costly", False) else 0.0, 0.7 if baselines else 1.0
        if baselines:
            with step(0.0, on_pairs):
                data, _ = precompute_pairs(data, cv, max_items, unlabelled, n_jobs)
        else:
            data = sample_for_models(data, cv, max_items, unlabelled)
        first = next(iter(methods.values()))
        largest = first if has_a_model else first.at(max(given))
        curves = _Curves(hold_out(data, cv, as_seed(random_state), largest).for_models(), methods, n_jobs, so_far)
        with step(on_pairs, end):
            with step(0.0, 0.4 if has_a_model else 1.0):
                curves.add(curves.first_counts(given, may_grow))
            if has_a_model:
                with step(0.4, 0.7):
                    curves.add_the_models()
            if may_grow:
                with step(0.7, 1.0):
                    curves.add_larger_counts()
        if baselines:
            with step(end, 1.0):
                curves.add_baselines()
        return curves.summarise()


class _Curves:
    """The points of a sweep, which are added a few at a time."""

    def __init__(
        self,
        held_out: HeldOut,
        methods: dict[str, LandmarkMethod],
        n_jobs: int | None,
        so_far: Callable[[Sweep], None] | None,
    ) -> None:
        self.held_out, self.methods, self._n_jobs, self._so_far = held_out, methods, n_jobs, so_far
        self._any = next(iter(methods.values()))
        self.points: dict[tuple[str, int], Point] = {}
        self.baselines: list[Point] = []
        # Whoever gives a sweep its folds has settled what they keep apart.
        self.notes = held_out.notes if isinstance(held_out.cv, int) else held_out.data_notes
        # A fold remembers its samplers' choices from one count to the next. A worker could not hand them back.
        is_here = is_serial(n_jobs) or held_out.data.costly
        self._folds = held_out.folds() if is_here and len(held_out.splits) <= _MOST_FOLDS_KEPT else None
        self._smallest = held_out.fold(int(np.argmin([len(train) for train, _ in held_out.splits]))).training
        self.available = len(self._smallest.rows) + (len(self._smallest.unlabelled) if self._any.unlabelled else 0)

    def summarise(self) -> Sweep:
        order = list(self.methods)
        points = sorted(self.points.values(), key=lambda point: (order.index(point.name), point.count))
        return summarise_sweep(points, self.baselines, self.held_out, self.notes, self.available)

    def first_counts(self, given: set[int], may_grow: bool) -> list[tuple[str, int]]:
        """The points that are scored in any case."""
        if max(given, default=0) > self.available:
            self.notes += (
                f"A fold has only {self.available:,} items to choose from, so larger counts were cut to that.",
            )
        # Each class needs a landmark of its own, to make (positive, negative) pairs.
        classes = len(self.held_out.target.classes)
        leasts = {name: 1 if method.n_pairs is None else classes for name, method in self.methods.items()}
        least = max(leasts.values())
        asked = {*given, *FIRST_COUNTS, max(least, FIRST_COUNTS[-1])} if may_grow else given
        counts = sorted({min(count, self.available) for count in asked})
        if counts[-1] < least:
            raise InputError(f"n_pairs needs a landmark from each of {least:,} classes. Give a count of at least that.")
        if counts[0] < least:
            self.notes += (f"With n_pairs, counts below {least:,} were skipped: each class needs a landmark.",)
        if len(self.methods) > 1:
            self.notes += ("Every score is held out, but the best of several scores is slightly optimistic.",)
        return [(name, count) for count in counts for name in self.methods if count >= leasts[name]]

    def add(self, wanted: list[tuple[str, int]]) -> None:
        """Each is a method's name and a count. For someone who watches, the counts are done one at a time."""
        wanted = [key for key in wanted if key not in self.points]
        stages = [wanted] if wanted else []
        if self._so_far is not None and self._folds:
            stages = [[key for key in wanted if key[1] == count] for count in sorted({count for _, count in wanted})]
        for stage in each(stages):
            self._show_so_far()
            methods = [self.methods[name].at(count).uncalibrated() for name, count in stage]
            found = self.held_out.predictions(methods, self._n_jobs, self._folds)
            for (name, count), method, predictions in zip(stage, methods, found, strict=True):
                self.points[name, count] = Point(name, count, predictions, method)

    def add_the_models(self) -> None:
        """A model's own score takes the place of any other at its count, so that one count has one score."""
        self._show_so_far()
        for name, method in each(list(self.methods.items())):
            model = self.held_out.model(method, self._n_jobs, self._folds)
            is_capped = method.n_landmarks == "auto" and method.notes_on_the_count(
                self.held_out.final_training_set(), model.count
            )
            self.points[name, model.count] = Point(name, model.count, model.predictions, method, True, bool(is_capped))

    def add_larger_counts(self) -> None:
        """Up to twice what "auto" takes, so that the curve shows what more would bring. Slow calls are too dear."""
        wanted = []
        for name, method in self.methods.items():
            with step(0.0, 0.0):
                reach = (1 if self.held_out.data.costly else 2) * self.held_out.fitted(method.at("auto")).comparisons
            most = min(method.most_landmarks(self._smallest), self.available)
            counts = [*(count for count in COUNTS if count < WELL_BELOW * most), most]
            wanted += [(name, count) for count in counts if FIRST_COUNTS[-1] < count <= reach]
        self.add(wanted)

    def add_baselines(self) -> None:
        methods = [replace(one, class_weight=self._any.class_weight) for one in BASELINES_OF[self.held_out.target.task]]
        for method, found in zip(methods, self.held_out.predictions(methods, self._n_jobs), strict=True):
            self.baselines.append(Point(method.name, max(found.comparisons), found))
        trains = [train for train, _ in self.held_out.splits]
        fitted = min(MOST_BASELINE_ROWS, max(len(self.held_out.data._comparable(train)) for train in trains))
        if max(map(len, trains)) > fitted:
            self.notes += (f"The baselines were fitted on {fitted:,} training items; on all they may do better.",)

    def _show_so_far(self) -> None:
        if self._so_far is not None and self.points:
            self._so_far(self.summarise())


def _as_list(name: str, value: Any) -> list[Any]:
    values = list(value) if isinstance(value, Iterable) and not isinstance(value, str) else [value]
    if not values:
        raise InputError(f"{name} is empty. Give at least one.")
    return values


def _named(methods: list[LandmarkMethod]) -> dict[str, LandmarkMethod]:
    """Two functions of one name, such as lambdas, must not hide each other."""
    named: dict[str, LandmarkMethod] = {}
    for method in methods:
        name, copies = method.name, 1
        while named.get(name, method) != method:
            copies += 1
            name = f"{method.name} ({copies})"
        named[name] = method
    return named
