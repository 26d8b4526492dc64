"""Tuning a similarity's parameter inside the training folds: a heuristic for BBS's second open question."""

from collections.abc import Iterable
from typing import Any

import numpy as np

from simlearn.data import Dataset
from simlearn.data.item_info import ItemInfo
from simlearn.data.regrouping import settled
from simlearn.data.splits import as_seed
from simlearn.evaluate.costly import PairPlan, can_split_a_sample, unsampled_note
from simlearn.evaluate.folds import reusable
from simlearn.evaluate.leaks import without_leaks
from simlearn.learn.options import whole_number
from simlearn.parallel import run_each
from simlearn.progress import Progress, reporting_to, step
from simlearn.studies.goodness.study import GoodnessStudy
from simlearn.studies.tune.adopted import key_of
from simlearn.studies.tune.grid import Members, members_of, shown
from simlearn.studies.tune.result import CheckedValue, Tuning, summarise_tuning

_MOST_ITEMS = 20_000


def tune_similarity(
    data: Dataset,
    parameter: str | None = None,
    values: Iterable[Any] | None = None,
    *,
    cv: Any = 5,
    random_state: Any = 0,
    max_items: int | None = None,
    n_jobs: int | None = None,
    progress: Progress | None = None,
) -> Tuning:
    """Check the goodness at each value of a parameter, and say whether choosing among them makes a real difference.

    Each fold picks its value by leaving out its training rows in turn, and is scored under that value.

    Parameters
    ----------
    data : Dataset
        Items under a similarity that has a parameter.
    parameter, values : optional
        By default, the similarity's main parameter and a grid. The present value is always tried.
    max_items : int, optional
        By default 20,000, or a few minutes' worth of a slow similarity, all values counted.
    cv, random_state, n_jobs, progress
        As in `check_goodness`.

    Returns
    -------
    Tuning

    Examples
    --------
    >>> from sklearn.datasets import make_circles
    >>> X, y = make_circles(100, noise=0.05, factor=0.4, random_state=0)
    >>> tune_similarity(Dataset.from_items(X, y, similarity_params={"width": 0.001})).change
    'better'
    """
    with reporting_to(progress):
        return tune(members_of(data, parameter, values), cv, as_seed(random_state), max_items, n_jobs)


def tune(
    members: Members, cv: Any = 5, seed: int = 0, max_items: int | None = None, n_jobs: int | None = None
) -> Tuning:
    data = members.data
    plan = members.plan(max_items if can_split_a_sample(cv) else len(data)) or _sample(data, cv, max_items)
    sample = data.take(plan.rows)
    splits = reusable(cv, sample, seed)
    sample = without_leaks(data.computed(plan.rows, (), n_jobs) if data.costly else sample, splits, seed)
    if isinstance(splits, int) and sample.is_test is None:  # every value gets the folds of the present one
        sample = settled(sample)
    shared = members, seed, plan.rows, sample._info, splits, n_jobs
    trials = list(run_each(_try, shared, members.values, 1 if data.costly else n_jobs))
    return summarise_tuning(members, trials, plan.notes + unsampled_note(cv, max_items))


def _try(shared: tuple[Members, int, np.ndarray, ItemInfo, Any, int | None], value: Any) -> CheckedValue:
    """The goodness check itself, so that the two cannot disagree."""
    members, seed, rows, info, cv, n_jobs = shared
    with step(doing=f"Trying {members.parameter} = {shown(value)}"):
        with step(0.0, 0.4):
            data = members.at(value)
            data = data.computed(rows, (), n_jobs) if data.costly else data.take(rows)
        with step(0.4, 1.0):
            study = GoodnessStudy(data._with_info(info), cv, seed)
            goodness = study.report()
    of_r = study.r.predictions() if data.classes else None
    folds = [key_of(study.data, train) for train, _ in study.held_out.splits]
    return CheckedValue(goodness, study.predictions, of_r, study.probed.training_scores, folds)


def _sample(data: Dataset, cv: Any, max_items: int | None) -> PairPlan:
    """For a cheap similarity. The draw is uniform, so that epsilon and tau keep their meaning."""
    size = _MOST_ITEMS if max_items is None else whole_number("max_items", max_items)
    labelled = np.flatnonzero(data.codes >= 0)
    if len(labelled) <= size or not can_split_a_sample(cv):
        return PairPlan(np.arange(len(data)), 0, 0.0, ())
    note = f"This rests on a sample of {size:,} of the {len(labelled):,} labelled items."
    return PairPlan(np.sort(np.random.default_rng(0).choice(labelled, size, replace=False)), 0, 0.0, (note,))
