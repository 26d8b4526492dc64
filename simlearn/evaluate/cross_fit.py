"""The one loop over folds. It hands out each fold's rows, similarity and seed, and sees to workers and progress."""

from collections.abc import Callable, Iterator, Sequence
from typing import Any, TypeVar

from simlearn.evaluate.held_out import Fold, Holdout
from simlearn.parallel import is_serial, run_jobs
from simlearn.progress import Progress, part, silent
from simlearn.solvers.threads import one_blas_thread

Outcome = TypeVar("Outcome")


def cross_fit(
    holdout: Holdout, work: Callable[[Fold, Progress], Outcome], n_jobs: int | None = None, progress: Progress = silent
) -> Iterator[Outcome]:
    """`work` fits on a fold's training rows and scores its test rows. Its outcomes come in order, each when done."""
    return run_each(_on_fold, (holdout, work), range(len(holdout.splits)), n_jobs, progress)


def cross_fit_together(
    holdout: Holdout, work: Callable[[list[Fold], Progress], Sequence[Outcome]], progress: Progress = silent
) -> list[Outcome]:
    """The same for a solver that is quicker on many folds at once: `work` gets all those that share a similarity."""
    folds = [holdout.fold(number) for number in range(len(holdout.splits))]
    batches = [folds] if all(fold.data is folds[0].data for fold in folds) else [[fold] for fold in folds]
    done = run_each(lambda _, batch, report: work(batch, report), None, batches, 1, progress)
    return [outcome for outcomes in done for outcome in outcomes]


def run_each(
    work: Callable[[Any, Any, Progress], Outcome],
    shared: Any,
    jobs: Sequence[Any],
    n_jobs: int | None,
    progress: Progress,
) -> Iterator[Outcome]:
    """`work(shared, job, progress)` for each job. A callback cannot go to a worker, so that reports only its end."""
    is_here = is_serial(n_jobs)
    reports = [part(progress, done / len(jobs), (done + 1) / len(jobs)) for done in range(len(jobs))]
    calls = [(job, report if is_here else silent) for job, report in zip(jobs, reports, strict=True)]
    for done, outcome in enumerate(run_jobs(work, shared, calls, n_jobs), start=1):
        progress(done / len(jobs), f"Finished {done} of {len(jobs)}")
        yield outcome


@one_blas_thread()
def _on_fold(shared: tuple[Holdout, Callable[[Fold, Progress], Outcome]], number: int, progress: Progress) -> Outcome:
    holdout, work = shared
    return work(holdout.fold(number), lambda share, doing: progress(share, f"Fold {number + 1}: {doing}"))
