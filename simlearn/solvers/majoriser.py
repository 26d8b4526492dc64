"""An upper bound on A'A that is cheap to invert: its leading directions, and one level for all the others."""

from dataclasses import dataclass

import numpy as np

_RANK = 128
_RANGE_PASSES = 2
_CHECK_PASSES = 8
_SAFETY = 1.05


@dataclass(frozen=True, eq=False)
class Majoriser:
    """M = V diag(levels) V' + rest (I - V V'), with the rows of `directions` as V'."""

    directions: np.ndarray
    levels: np.ndarray
    rest: float

    @classmethod
    def of(cls, A: np.ndarray) -> "Majoriser":
        """By subspace iteration, at a small share of the cost of a full SVD."""
        rng = np.random.default_rng(0)
        basis = rng.standard_normal((min(_RANK, len(A)), len(A)), dtype=np.float32)
        for _ in range(_RANGE_PASSES):
            basis = _orthonormal_rows(_orthonormal_rows(basis @ A.T) @ A)
        rotation, values, _ = np.linalg.svd(basis @ A.T, full_matrices=False)
        # Below this floor, rounding in the leading direction would swamp the others.
        levels = np.maximum(values**2, max(float(np.finfo(A.dtype).eps * values[0] ** 2), 1e-20))
        guess = cls(rotation.T @ basis, levels, float(levels[-1]))

        # The guess falls short by the largest eigenvalue of M^(-1/2) A'A M^(-1/2): find it by power iteration.
        probes = rng.standard_normal((8, len(A)), dtype=np.float32)
        for _ in range(_CHECK_PASSES):
            images = guess._times(_orthonormal_rows(probes), levels**-0.5, guess.rest**-0.5) @ A.T
            probes = guess._times(images @ A, levels**-0.5, guess.rest**-0.5)
        factor = _SAFETY * max(1.0, float(np.linalg.eigvalsh(images @ images.T)[-1]))
        return cls(guess.directions, factor * levels, factor * guess.rest)

    def solve_shifted(self, rows: np.ndarray, ratios: np.ndarray, along: np.ndarray | None = None) -> np.ndarray:
        """(I + ratio M)^-1 times each row, with its own ratio. `along` is rows @ directions.T, if that is known."""
        return self._times(rows, 1 / (1 + ratios * self.levels), 1 / (1 + ratios * self.rest), along)

    def _times(
        self, rows: np.ndarray, leading: np.ndarray, others: np.ndarray | float, along: np.ndarray | None = None
    ) -> np.ndarray:
        along = rows @ self.directions.T if along is None else along
        return others * rows + (along * (leading - others)) @ self.directions


def _orthonormal_rows(rows: np.ndarray) -> np.ndarray:
    return np.linalg.qr(rows.T)[0].T
