"""What the solvers need of BLAS and LAPACK: Gram matrices, a cheap bound on one, and the number of threads.

Of a Gram matrix only the lower triangle is kept. The calls are raw, since NumPy's mirroring and SciPy's checks would
outweigh a small solve.
"""

import threading
from collections.abc import Iterator
from contextlib import AbstractContextManager, ExitStack, contextmanager, nullcontext
from dataclasses import dataclass
from functools import cache

import numpy as np
import scipy.linalg  # noqa: F401  (loads SciPy's own BLAS, so that the controller finds it)
from scipy.linalg import blas, lapack
from threadpoolctl import ThreadpoolController

_LEAST_SIDE_FOR_THREADS = 1_000
_RANK = 128
_RANGE_PASSES = 2
_CHECK_PASSES = 8
_LIFT = 2.0
_SAFETY = 1.03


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


@dataclass(frozen=True, eq=False)
class Majoriser:
    """M = V diag(levels) V' + rest (I - V V'), with the rows of `directions` as V'."""

    directions: np.ndarray
    levels: np.ndarray
    rest: float

    @classmethod
    def of(cls, A: np.ndarray) -> "Majoriser":
        """By subspace iteration, at a small share of the cost of a full SVD."""
        rng, n = np.random.default_rng(0), len(A)
        images = rng.standard_normal((min(_RANK, n), n)).astype(A.dtype) @ A.T
        for _ in range(_RANGE_PASSES):
            basis = _orthonormal_rows(_orthonormal_rows(images) @ A)
            images = basis @ A.T
        exact = images.astype(np.float64)
        levels, rotation = np.linalg.eigh(exact @ exact.T)
        # Below this floor, rounding in the leading direction would swamp the others.
        floor = max(float(np.finfo(basis.dtype).eps * levels[-1]), 1e-20)
        # The last directions are the least exact. Raising every level by a multiple of theirs covers that, and leaves
        # the leading levels, on which the speed depends, almost as they are.
        levels = (np.maximum(levels, 0.0) + max(_LIFT * levels[0], floor)).astype(basis.dtype)
        guess = cls(rotation.T.astype(basis.dtype) @ basis, levels, float(levels[0]))

        # The guess falls short by the largest eigenvalue of M^(-1/2) A'A M^(-1/2): find it by power iteration.
        probes = rng.standard_normal((8, n), dtype=np.float32)
        for _ in range(_CHECK_PASSES):
            images = guess._times(_orthonormal_rows(probes), levels**-0.5, guess.rest**-0.5) @ A.T
            probes = guess._times(images @ A, levels**-0.5, guess.rest**-0.5)
        factor = _SAFETY * max(1.0, float(np.linalg.eigvalsh(images @ images.T)[-1]))
        return cls(guess.directions, factor * levels, factor * guess.rest)

    def solve_shifted(self, rows: np.ndarray, ratios: np.ndarray) -> np.ndarray:
        """(I + ratio M)^-1 times each row, with its own ratio."""
        return self._times(rows, 1 / (1 + ratios * self.levels), 1 / (1 + ratios * self.rest))

    def _times(self, rows: np.ndarray, leading: np.ndarray, others: np.ndarray | float) -> np.ndarray:
        return others * rows + (rows @ self.directions.T * (leading - others)) @ self.directions


def _orthonormal_rows(rows: np.ndarray) -> np.ndarray:
    return np.linalg.qr(rows.T)[0].T
