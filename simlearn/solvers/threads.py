"""Keeping BLAS to one thread where more would only get in each other's way."""

import threading
from collections.abc import Iterator
from contextlib import AbstractContextManager, ExitStack, contextmanager, nullcontext
from functools import cache

import scipy.linalg  # noqa: F401  (loads SciPy's own BLAS, so that the controller finds it)
from threadpoolctl import ThreadpoolController

_LEAST_SIDE_FOR_THREADS = 1_000

_controller = cache(ThreadpoolController)
_lock = threading.Lock()
_limit = ExitStack()
_users = 0


@contextmanager
def one_blas_thread() -> Iterator[None]:
    """For runs of small solves: NumPy's and SciPy's thread pools spin against each other, which can cost tenfold.

    The limit is process-wide, so it is counted: the last thread to leave lifts it.
    """
    global _users
    with _lock:
        if not _users:
            _limit.enter_context(_controller().limit(limits=1, user_api="blas"))
        _users += 1
    try:
        yield
    finally:
        with _lock:
            _users -= 1
            if not _users:
                _limit.close()


def blas_threads_for(side: int) -> AbstractContextManager[None]:
    """Every thread for a large square matrix, and one for a small one."""
    return nullcontext() if side >= _LEAST_SIDE_FOR_THREADS else one_blas_thread()
