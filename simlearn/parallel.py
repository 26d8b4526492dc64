"""Running jobs that share one large input, through joblib: in this process, on the cores, or on a Dask cluster."""

import uuid
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from numbers import Integral
from typing import Any

from joblib import Parallel, delayed, effective_n_jobs, parallel_config
from joblib.parallel import get_active_backend

from simlearn.errors import InputError

_SECONDS_TO_CONNECT = 10

_kept: dict[str, Any] = {}
"""In a Dask worker: the shared inputs of the runs in progress, by token."""


def is_serial(n_jobs: int | None) -> bool:
    if n_jobs == 0 or not isinstance(n_jobs, Integral | None):
        raise InputError(f"n_jobs must be a number of workers, -1 for one per core, or None, but it is {n_jobs!r}.")
    return effective_n_jobs(Parallel(n_jobs).n_jobs) == 1


def run_jobs(
    function: Callable[..., Any], shared: Any, jobs: Iterable[tuple[Any, ...]], n_jobs: int | None
) -> Iterator[Any]:
    """`function(shared, *job)` for each job, in order, each as soon as it is done."""
    client = None if is_serial(n_jobs) else getattr(get_active_backend()[0], "client", None)
    if client is None:
        yield from Parallel(n_jobs, return_as="generator")(delayed(function)(shared, *job) for job in jobs)
        return
    with _kept_on_workers(client, shared) as token:
        yield from Parallel(n_jobs, return_as="generator")(delayed(_with_kept)(function, token, job) for job in jobs)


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
