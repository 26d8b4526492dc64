"""Held-out accuracy against the number of landmarks."""

from collections.abc import Callable, Iterable, Sequence
from itertools import product
from typing import Any

import numpy as np

from simlearn.data import Dataset
from simlearn.data.numeric import task_of
from simlearn.data.splits import as_seed
from simlearn.errors import InputError
from simlearn.evaluate.costly import precompute_pairs
from simlearn.evaluate.held_out import hold_out
from simlearn.learn.options import Recipe, whole_number
from simlearn.progress import Progress, each_with, part, silent
from simlearn.results.metrics import R2
from simlearn.studies.sweep.result import METRICS, Sweep, summarise_sweep
from simlearn.studies.sweep.scoring import Curves, score_baselines

FIRST_COUNTS = (2, 5, 10, 20, 30, 50, 100)
"""What "auto" tries in any case."""


def sweep_landmarks(
    data: Dataset,
    counts: Sequence[int | str] | str = "auto",
    *,
    transfer: Any = "auto",
    sampler: Any = "auto",
    learner: Any = "svm",
    C: Any = "auto",
    n_pairs: Any = "all",
    class_weight: Any = None,
    baselines: bool = False,
    cv: Any = 5,
    n_jobs: int | None = None,
    random_state: Any = 0,
    unlabelled: bool = False,
    max_items: int | None = None,
    progress: Progress = silent,
    so_far: Callable[[Sweep], None] | None = None,
) -> Sweep:
    """Fit a landmark model at each count without each fold, and score it on that fold.

    Each point is the model that `fit` makes with that count. All that uses labels sees only the training side.

    Parameters
    ----------
    data : Dataset
        The labelled items and their similarity.
    counts : "auto" or list
        The numbers of landmarks. "auto", alone or among numbers, starts with 2 to 100 and goes on while the curve
        rises, up to all the items. With `n_pairs`, those below the number of classes are skipped.
    transfer, sampler, learner, n_pairs
        As in `LandmarkClassifier`. Each takes one choice or a list, and every combination is a method.
    C : "auto", float or list of float
        Larger fits the training rows more closely. From a list, the one that validates best is taken.
    class_weight : None, "balanced" or dict
        As in `fit`, and for the baselines too. With weights, the answer is about balanced accuracy.
    baselines : bool
        Also score nearest neighbours, and SVMs on the whole matrix. For a number, kernel ridge replaces the SVMs.
    cv : int, splitter or list of index pairs
        The folds, as in scikit-learn, over the labelled rows.
    n_jobs : int or None
        Workers that take the folds, and the pairs of a slow similarity.
    random_state : int, generator or None
        Seeds the folds and the choice of landmarks.
    unlabelled : bool
        Let unlabelled items be landmarks.
    max_items : int, optional
        The most items on which a slow similarity is computed; by default, a few minutes' worth.
    progress : callable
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
    options = map(_as_list, ("sampler", "transfer", "learner", "n_pairs"), (sampler, transfer, learner, n_pairs))
    methods = _named([Recipe.of(s, t, fit, C, pairs, task=task_of(data)) for s, t, fit, pairs in product(*options)])
    wanted = _as_list("counts", counts)
    given = {whole_number("A landmark count", count, ', or "auto"') for count in wanted if count != "auto"}
    may_grow, seed = "auto" in wanted, as_seed(random_state)
    on_pairs = 0.5 if getattr(data, "costly", False) else 0.0
    data, _ = precompute_pairs(data, cv, max_items, unlabelled, n_jobs, part(progress, 0.0, on_pairs))
    progress, share = part(progress, on_pairs, 1.0), 0.6 if baselines else 1.0
    holdout = hold_out(data, cv, seed)
    curves = Curves(holdout, methods, np.flatnonzero((data.codes < 0) & unlabelled), class_weight, n_jobs)
    first, notes = _first_counts(curves, given, may_grow)

    def summarise() -> Sweep:
        metric = METRICS[class_weight is not None] if data.classes else R2.column
        return summarise_sweep(curves.splits, holdout, notes, metric, curves.available)

    def add(counts: list[int], progress: Progress, names: list[str] | None = None) -> Sweep:
        if so_far is not None and counts[0] != first[0]:
            so_far(summarise())
        curves.add(counts, progress, names)
        return summarise()

    middle = share * (0.6 if may_grow and first[-1] < curves.available else 1.0)
    stages = [[count] for count in first] if so_far is not None and curves.keeps_its_work else [first]
    for stage, report in each_with(stages, part(progress, 0.0, middle)):
        sweep = add(stage, report)
    if may_grow:
        sweep = _while_rising(sweep, curves, add, part(progress, middle, share))
    if baselines:
        return sweep.with_baselines(*score_baselines(holdout, n_jobs, part(progress, share, 1.0), class_weight))
    return sweep


def _first_counts(curves: Curves, given: set[int], may_grow: bool) -> tuple[list[int], tuple[str, ...]]:
    """The counts that are scored in any case, and the sweep's notes."""
    notes, available = curves.holdout.notes, curves.available
    if max(given, default=0) > available:
        notes += (f"A fold has only {available:,} items to choose from, so larger counts were cut to that.",)
    # Each class needs a landmark of its own, to make (positive, negative) pairs.
    leasts = [1 if recipe.n_pairs is None else len(curves.holdout.classes) for recipe in curves.methods.values()]
    least = max(leasts)
    asked = {*given, *FIRST_COUNTS, max(least, FIRST_COUNTS[-1])} if may_grow else given
    counts = sorted({min(count, available) for count in asked})
    if counts[-1] < least:
        raise InputError(f"n_pairs needs a landmark from each of {least:,} classes. Give a count of at least that.")
    if counts[0] < least:
        notes += (f"With n_pairs, counts below {least:,} were skipped: each class needs a landmark.",)
    if len(curves.methods) > 1:
        notes += ("Every score is held out, but the best of several scores is slightly optimistic.",)
    return [count for count in counts if count >= min(leasts)], notes


def _while_rising(
    sweep: Sweep, curves: Curves, add: Callable[[list[int], Progress, list[str]], Sweep], progress: Progress
) -> Sweep:
    """Larger counts, until half as many do as well and no still larger one is expected to do better."""
    largest, goal = int(sweep.curves["n_landmarks"].max()), None
    for (count, names), report in each_with(list(curves.steps_above(largest).items()), progress):
        if 2 * (sweep.sufficient_count or 0) <= largest:
            if goal is None:
                best = sweep.curves.loc[sweep.curves[sweep.metric].idxmax(), "method"]
                goal = curves.count_worth_reaching(best, largest, part(report, 0.0, 0.3))
            if goal <= largest:
                break
        sweep, largest = add([count], part(report, 0.3, 1.0), names), count
    return sweep


def _as_list(name: str, value: Any) -> list[Any]:
    values = list(value) if isinstance(value, Iterable) and not isinstance(value, str) else [value]
    if not values:
        raise InputError(f"{name} is empty. Give at least one.")
    return values


def _named(recipes: list[Recipe]) -> dict[str, Recipe]:
    """Two functions of one name, such as lambdas, must not hide each other."""
    methods: dict[str, Recipe] = {}
    for recipe in recipes:
        name, copies = recipe.name, 1
        while methods.get(name, recipe) != recipe:
            copies += 1
            name = f"{recipe.name} ({copies})"
        methods[name] = recipe
    return methods
