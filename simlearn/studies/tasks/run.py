"""Several tasks over shared landmarks: a heuristic for BBS's third open question."""

from collections.abc import Iterable, Mapping
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np

from simlearn.data import Dataset
from simlearn.data.splits import as_seed
from simlearn.errors import InputError
from simlearn.evaluate.costly import plan_pairs
from simlearn.evaluate.held_out import Fold, HeldOut, hold_out
from simlearn.learn.options import whole_number
from simlearn.progress import Progress, report, reporting_to, step
from simlearn.studies.tasks.result import FoldScores, SharedLandmarks, summarise_sharing
from simlearn.studies.tasks.sharing import METHODS, Sharing
from simlearn.studies.tasks.task_set import TaskSet, gather_tasks, weights_of

DEFAULT_COUNTS = (2, 5, 10, 20, 30, 50)
_MOST_TRAINING_ROWS = 3_000
_MOST_TEST_ROWS = 20_000


def share_landmarks(
    data: Dataset | Mapping[str, Dataset],
    counts: Iterable[int] = DEFAULT_COUNTS,
    *,
    n_landmarks: int = 10,
    n_candidates: int = 300,
    cv: Any = 5,
    random_state: Any = 0,
    max_items: int | None = None,
    n_jobs: int | None = None,
    progress: Progress | None = None,
) -> SharedLandmarks:
    """Choose landmarks for several tasks jointly, and score that beside choosing for each task alone.

    In each fold every method picks from the same candidates, keeps the same number, and gets the same classifier.

    Parameters
    ----------
    data : Dataset or dict of Dataset
        The same items and similarity under several label columns; or one dataset, whose classes are the tasks.
    counts : iterable of int
        The numbers of landmarks to try, each over all tasks.
    n_landmarks : int
        The count that the summary describes. It is set beforehand, so that none is picked on held-out items.
    n_candidates : int
        The number of training items that a fold's landmarks are chosen from.
    cv : int, splitter or list of index pairs
        The folds, over the items that have any label. Test sets must not overlap.
    random_state : int
        The seed of the folds and the candidates.
    max_items : int, optional
        The most items to use for a slow similarity. By default, a few minutes' worth.
    n_jobs : int, optional
        Workers for the folds and a slow similarity's pairs; -1 is one per core.
    progress : callable
        Called with the share done and what is being done. It may raise, to stop the work.

    Returns
    -------
    SharedLandmarks
        The held-out balanced accuracy of each way of choosing, at each count.

    Examples
    --------
    >>> from sklearn.datasets import load_iris
    >>> share_landmarks(Dataset.from_items(*load_iris(return_X_y=True)), [2], n_landmarks=2, cv=2).curves.shape[0]
    4
    """
    asked = [
        whole_number("A landmark count", count) for count in (counts if isinstance(counts, Iterable) else [counts])
    ]
    n_landmarks = whole_number("n_landmarks", n_landmarks)
    n_candidates = whole_number("n_candidates", n_candidates)
    tasks = gather_tasks(data)
    on_pairs = 0.6 if tasks.data.costly else 0.0
    with reporting_to(progress), step(0.0, on_pairs):
        tasks = _precomputed(tasks, cv, max_items, n_jobs)
    seed = as_seed(random_state)
    whole = hold_out(tasks.without_leaks(cv, seed), cv, seed)
    tasks = replace(tasks, together=whole.data)
    whole.check_no_overlap("Sharing landmarks")
    held_out = _sampled(whole, tasks)
    _check_learnable(held_out, tasks)

    available = min(n_candidates, *(len(train) for train, _ in held_out.splits))
    fitting = sorted({min(count, available) for count in (*asked, n_landmarks)})
    notes = (*whole.scored.conditions, *held_out.notes)
    if max(*asked, n_landmarks, 0) > available:
        notes += (f"A fold has only {available:,} candidates to choose from, so larger counts were cut to that.",)
    work = partial(_score_fold, tasks.codes, tasks.together.strata, fitting, n_candidates)
    with reporting_to(progress), step(on_pairs, 1.0):
        folds = list(held_out.run(work, n_jobs))
    return summarise_sharing(tasks, folds, min(n_landmarks, available), notes)


def _score_fold(
    codes: np.ndarray, strata: np.ndarray | None, counts: list[int], n_candidates: int, fold: Fold
) -> FoldScores:
    candidates = fold.train[:n_candidates]
    sharing = Sharing(
        fold.data.block(fold.train, candidates), codes[:, fold.train], weights_of(codes, strata, fold.train)
    )
    new = fold.data.block(fold.test, candidates)
    found = FoldScores(fold.test, {}, {})
    for method, count, choice in sharing.choices(counts):
        found.is_right[method, count] = sharing.predict(choice, new) == codes[:, fold.test]
        found.landmarks[method, count] = candidates[choice.any(axis=0)]
        report(len(found.is_right) / (len(METHODS) * len(counts)), f"Fitting with {count:,} landmarks")
    return found


def _precomputed(tasks: TaskSet, cv: Any, max_items: int | None, n_jobs: int | None) -> TaskSet:
    """Each pair of a slow similarity is computed once, for all the tasks."""
    plan = plan_pairs(tasks.together, max_items, cv=cv, every_pair=True)
    if plan is None:
        return tasks
    with step(doing=plan.estimate):
        data = tasks.data.computed(plan.rows, plan.notes, n_jobs)
    together = data._with_info(tasks.together._info_at(plan.rows))
    reading = replace(tasks.together.reading, notes=tasks.together.reading.notes + plan.notes)
    return TaskSet(data, tasks.names, tasks.codes[:, plan.rows], replace(together, reading=reading))


def _sampled(held_out: HeldOut, tasks: TaskSet) -> HeldOut:
    """With training rows shuffled, and large sides cut to a sample. A label column with few labels keeps them all."""
    rng = np.random.default_rng(held_out.seed)
    splits = []
    for train, test in held_out.splits:
        shuffled = rng.permutation(train)
        is_labelled = tasks.codes[:, shuffled] >= 0
        is_drawn = (is_labelled & (is_labelled.cumsum(axis=1) <= _MOST_TRAINING_ROWS)).any(axis=0)
        splits.append((shuffled[is_drawn], np.sort(rng.permutation(test)[:_MOST_TEST_ROWS])))
    notes = held_out.data_notes
    if max(len(train) for train, _ in held_out.splits) > _MOST_TRAINING_ROWS:
        notes += (f"Each fold was fitted on a sample of its training items, {_MOST_TRAINING_ROWS:,} for each label.",)
    if max(len(test) for _, test in held_out.splits) > _MOST_TEST_ROWS:
        notes += (f"Each fold was scored on a sample of {_MOST_TEST_ROWS:,} of its held-out items.",)
    return replace(held_out, data=tasks.data, splits=splits, is_fixed=False, data_notes=notes, whole=held_out)


def _check_learnable(held_out: HeldOut, tasks: TaskSet) -> None:
    for name, codes in zip(tasks.names, tasks.codes, strict=True):
        if any(len(np.setdiff1d(codes[train], [-1])) < 2 for train, _ in held_out.splits):
            raise InputError(
                f"A fold leaves {name!r} fewer than two classes to train on. A class needs several labelled items, "
                "in more than one group: leave this task out, or label more."
            )
        if (codes[held_out.scored.rows] < 0).all():
            raise InputError(f"No held-out item has a label in {name!r}. Leave this task out, or change the split.")
