"""An upper bound on A'A that is cheap to invert: its leading directions, and one level for all the others."""

from dataclasses import dataclass

import numpy as np
import scipy.linalg

_RANK = 128
_RANGE_PASSES = 2
_CHECK_PASSES = 8
_LIFT = 2.0
_SAFETY = 1.03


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
    """NumPy's QR would work in double precision."""
    return scipy.linalg.qr(rows.T, mode="economic", check_finite=False)[0].T
