"""The curved map: Gaussians in the landmark space, where an item's similarities to the landmarks are its coordinates.

An item's neighbours there are nearly those of the whole matrix. A rule that can bend round them needs far fewer
landmarks than a linear one, and a new item still costs one comparison per landmark.
"""

from dataclasses import dataclass, replace

import numpy as np
import scipy.linalg
from scipy.spatial.distance import pdist

from simlearn.solvers.ridge import Linear

# A direction with less than this share of the largest spread is mostly rounding, and must not be blown up.
_LEAST_SPREAD = 0.001
_ROWS_FOR_THE_AXES, _ROWS_FOR_A_WIDTH = 4_000, 200
# Centres that coincide would make their kernel singular.
_JITTER = 1e-7


@dataclass(frozen=True, eq=False)
class CurvedMap:
    """A feature exp(-|z - c|²) for each c in `centres`, where z = (min(similarities, ceilings) - mean) @ axes."""

    ceilings: np.ndarray
    mean: np.ndarray
    axes: np.ndarray
    centres: np.ndarray
    name = "curved"

    def place(self, similarities: np.ndarray) -> np.ndarray:
        return (np.minimum(similarities, self.ceilings) - self.mean) @ self.axes

    def __call__(self, similarities: np.ndarray) -> np.ndarray:
        return _gaussians(self.place(similarities), self.centres)


@dataclass(frozen=True)
class Curved:
    """How to make a `CurvedMap`. Its Gaussians fall to 1 / e at `width` times the median squared distance."""

    width: float = 1.5
    name = "curved"

    def fit(self, similarities: np.ndarray, most_centres: int, seed: int) -> CurvedMap:
        """From the training rows' similarities to the landmarks. It needs no labels."""
        shuffled = np.random.default_rng(seed).permutation(len(similarities))
        ceilings = ceilings_of(similarities)
        Z = np.minimum(similarities[shuffled[:_ROWS_FOR_THE_AXES]], ceilings)
        Z -= (mean := Z.mean(axis=0))
        # Whitening halfway: the first directions would drown the others, and whitening fully would lift the noise.
        levels, directions = scipy.linalg.eigh(Z.T @ Z, driver="evd")
        spreads = np.sqrt(np.maximum(levels, 0))
        # With nearly as many landmarks as rows, a direction can be narrow by chance, and wide for new items.
        least = _LEAST_SPREAD * spreads.max() + min(Z.shape[1] / len(Z), 1.0) ** 2 * spreads.mean()
        axes = directions / np.sqrt(spreads + (least or 1.0))
        squares = pdist(Z[:_ROWS_FOR_A_WIDTH] @ axes, "sqeuclidean")
        squares = squares[squares > 1e-12 * squares.max(initial=0.0)]
        axes /= np.sqrt(self.width * (np.median(squares) if len(squares) else 1.0))
        placed = CurvedMap(ceilings, mean, axes, np.empty((0, len(axes))))
        return replace(placed, centres=placed.place(similarities[shuffled[:most_centres]]))


def ceilings_of(similarities: np.ndarray) -> np.ndarray:
    """A landmark's value against itself would make it an outlier, so that of its nearest other item is the most."""
    return np.partition(similarities, -min(2, len(similarities)), axis=0)[-2:][0]


class KernelBasis:
    """Nyström's change of basis. An L2 penalty on its features is the kernel's own, as in kernel ridge or an SVM."""

    def __init__(self, curved: CurvedMap) -> None:
        kernel = _gaussians(curved.centres, curved.centres)
        kernel.flat[:: len(kernel) + 1] += _JITTER
        self._factor = scipy.linalg.cholesky(kernel.T, lower=True, overwrite_a=True, check_finite=False)

    def features(self, gaussians: np.ndarray) -> np.ndarray:
        """It overwrites `gaussians`."""
        return self._solve(gaussians.T, "N").T

    def on_gaussians(self, linear: Linear) -> Linear:
        """The same scores from the map's own features, so that a model need not keep the basis."""
        return replace(linear, weights=self._solve(linear.weights.copy(), "T"))

    def _solve(self, right_side: np.ndarray, trans: str) -> np.ndarray:
        return scipy.linalg.solve_triangular(
            self._factor, right_side, trans, lower=True, overwrite_b=True, check_finite=False
        )


def _gaussians(points: np.ndarray, centres: np.ndarray) -> np.ndarray:
    """One product gives -|z - c|² = 2 z.c - |z|² - |c|², which saves two passes over the result."""
    left = np.column_stack([2 * points, -(points**2).sum(axis=1), np.ones(len(points))])
    right = np.column_stack([centres, np.ones(len(centres)), -(centres**2).sum(axis=1)])
    exponents = left @ right.T
    # Products of values near the smallest float are very slow.
    return np.exp(np.clip(exponents, -100.0, 0.0, out=exponents), out=exponents)
