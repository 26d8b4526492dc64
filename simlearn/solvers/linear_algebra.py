"""What the solvers need of BLAS and LAPACK: Gram matrices, their linear systems, and the number of threads.

Of a Gram matrix only the lower triangle is kept. The calls are raw, since NumPy's mirroring and SciPy's checks would
outweigh a small solve.
"""

import threading
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from functools import cache

import numpy as np
import scipy.linalg  # noqa: F401  (loads SciPy's own BLAS, so that the controller finds it)
from scipy.linalg import blas, lapack
from threadpoolctl import ThreadpoolController


def add_gram(gram: np.ndarray, rows: np.ndarray, sign: float = 1.0) -> None:
    """gram += sign rows' rows, in place. `gram` is stored by columns, as `zero_gram` makes it."""
    if rows.flags.f_contiguous:
        blas.dsyrk(sign, rows, 1.0, gram, trans=True, lower=True, overwrite_c=True)
    else:
        blas.dsyrk(sign, rows.T, 1.0, gram, lower=True, overwrite_c=True)


def zero_gram(side: int) -> np.ndarray:
    return np.zeros((side, side), order="F")


def gram_of(rows: np.ndarray) -> np.ndarray:
    gram = zero_gram(rows.shape[1])
    add_gram(gram, rows)
    return gram


def solve_shifted(gram: np.ndarray, shift: float | np.ndarray, right_side: np.ndarray) -> np.ndarray:
    """Solve (gram + diag(shift)) x = right_side."""
    factor, failed = lapack.dpotrf(_shifted(gram, shift), lower=True, clean=False, overwrite_a=True)
    if failed:  # the shift is too small to outweigh rounding
        lower = np.tril(_shifted(gram, shift))
        return np.linalg.lstsq(lower + np.tril(lower, -1).T, right_side)[0]
    return lapack.dpotrs(factor, right_side, lower=True)[0]


def _shifted(gram: np.ndarray, shift: float | np.ndarray) -> np.ndarray:
    shifted = gram.copy(order="F")
    shifted.ravel(order="F")[:: len(gram) + 1] += shift
    return shifted


_controller = cache(ThreadpoolController)
_lock = threading.Lock()
_limit = ExitStack()
_users = 0


@contextmanager
def one_blas_thread() -> Iterator[None]:
    """BLAS threads spin while they wait, against each other and any other work, which can cost tenfold.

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
