"""Running jobs side by side: in this process, on the cores, or through joblib on a Dask cluster."""

import threading
import uuid
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import CancelledError, ThreadPoolExecutor, wait
from contextlib import ExitStack, contextmanager
from numbers import Integral
from typing import Any, TypeVar

from joblib import Parallel, delayed, effective_n_jobs, parallel_config
from joblib.parallel import LokyBackend, get_active_backend

from simlearn.errors import InputError
from simlearn.progress import report, reporting_to, step

Outcome = TypeVar("Outcome")
Other = TypeVar("Other")

_SECONDS_TO_CONNECT = 10
_SECONDS_BETWEEN_REPORTS = 0.2

_kept: dict[str, Any] = {}
"""In a Dask worker: the shared inputs of the runs in progress, by token."""


_pool_lock = threading.Lock()
_runs_in_the_pool: set[object] = set()


class _SharedPool(LokyBackend):
    """joblib has one pool of processes for all threads, and kills it when a run stops. Here only a lone run does."""

    def abort_everything(self, ensure_ready: bool = True) -> None:
        with _pool_lock:
            if _runs_in_the_pool == {self}:
                super().abort_everything(ensure_ready)


def is_serial(n_jobs: int | None) -> bool:
    if n_jobs == 0 or not isinstance(n_jobs, Integral | None):
        raise InputError(f"n_jobs must be a number of workers, -1 for one per core, or None, but it is {n_jobs!r}.")
    return effective_n_jobs(Parallel(n_jobs).n_jobs) == 1


def run_jobs(
    function: Callable[..., Any], shared: Any, jobs: Iterable[tuple[Any, ...]], n_jobs: int | None
) -> Iterator[Any]:
    """`function(shared, *job)` for each job, in order, each as soon as it is done."""
    backend = get_active_backend()[0]
    calls = (delayed(function)(shared, *job) for job in jobs)
    with ExitStack() as stack:
        if is_serial(n_jobs):
            backend = "sequential"
        elif isinstance(backend, LokyBackend):
            backend = stack.enter_context(_in_the_pool(backend))
        elif hasattr(backend, "client"):
            token = stack.enter_context(_kept_on_workers(backend.client, shared))
            calls = (delayed(_with_kept)(function, token, job) for job in jobs)
        yield from Parallel(n_jobs, backend=backend, return_as="generator")(calls)


def run_each(
    work: Callable[[Any, Any], Outcome], shared: Any, jobs: Sequence[Any], n_jobs: int | None = None
) -> Iterator[Outcome]:
    """`work(shared, job)` for each job, as an equal step of the work. A worker can report only a job's end."""
    steps = [(job, done / len(jobs), (done + 1) / len(jobs)) for done, job in enumerate(jobs)]
    for done, outcome in enumerate(run_jobs(_as_a_step, (work, shared), steps, n_jobs), start=1):
        report(done / len(jobs), f"Finished {done} of {len(jobs)}")
        yield outcome


def together(here: Callable[[], Outcome], beside: Callable[[], Other]) -> tuple[Outcome, Other]:
    """Two pieces of NumPy work at once. Unlike BLAS's threads, these do not spin when the machine is busy.

    Only `here` reports its progress. If it fails or is stopped, `beside` ends at its next report.
    """
    is_given_up = threading.Event()

    def heed(share: float, doing: str) -> None:
        if is_given_up.is_set():
            raise CancelledError

    def quietly() -> Other:
        with reporting_to(heed):
            return beside()

    with ThreadPoolExecutor(1) as thread:
        other = thread.submit(quietly)
        try:
            first = here()
            while not wait([other], _SECONDS_BETWEEN_REPORTS).done:
                report(1.0)
        except BaseException:
            is_given_up.set()
            raise
    return first, other.result()


def _as_a_step(task: tuple[Callable[[Any, Any], Outcome], Any], job: Any, start: float, stop: float) -> Outcome:
    work, shared = task
    with step(start, stop):
        return work(shared, job)


@contextmanager
def _in_the_pool(configured: LokyBackend) -> Iterator[_SharedPool]:
    run = _SharedPool(nesting_level=configured.nesting_level, inner_max_num_threads=configured.inner_max_num_threads)
    with _pool_lock:
        _runs_in_the_pool.add(run)
    try:
        yield run
    finally:
        _runs_in_the_pool.remove(run)


def _with_kept(function: Callable[..., Any], token: str, job: tuple[Any, ...]) -> Any:
    return function(_kept[token], *job)


def _keep(token: str, shared: Any) -> None:
    _kept[token] = shared


def _forget(token: str) -> None:
    _kept.pop(token, None)


@contextmanager
def _kept_on_workers(client: Any, shared: Any) -> Iterator[str]:
    """A plugin reaches each worker once, also one that joins later. Scattered data would die with its worker."""
    from distributed import WorkerPlugin

    token = f"simlearn-{uuid.uuid4().hex}"

    class Keeper(WorkerPlugin):
        def setup(self, worker: Any) -> None:
            _keep(token, shared)

        def teardown(self, worker: Any) -> None:
            _forget(token)

    client.register_plugin(Keeper(), name=token)
    try:
        yield token
    finally:
        client.unregister_worker_plugin(token)


@contextmanager
def on_cluster(address: str | None) -> Iterator[None]:
    """Send the jobs of this block to the Dask scheduler at `address`, if there is one."""
    if address is None:
        yield
        return
    try:
        from distributed import Client
    except ImportError:
        raise InputError(
            "A scheduler needs Dask. Install this package with its extra: pip install '.[dask]'."
        ) from None
    try:
        client = Client(address, timeout=_SECONDS_TO_CONNECT)
    except (OSError, ValueError) as error:
        raise InputError(f"No Dask scheduler answered at {address!r}: {error}") from error
    with client, parallel_config("dask"):
        yield
