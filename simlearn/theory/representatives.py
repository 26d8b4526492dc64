"""Finding the set R of Balcan, Blum and Srebro's Definition 1, in its hinge form."""

import warnings
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from scipy import sparse

from simlearn.errors import InputError
from simlearn.progress import each
from simlearn.results.plain import ROWS_SHOWN, glance
from simlearn.solvers.capped_hinge import CappedHinge, Tasks

_FITTING_GAMMA_IN_SPREADS = 0.05
_LEAST_GAMMA = 1e-9
_FITTING_GAP = 1e-2
# Any feasible R has honest held-out figures, so the check need not wait for the rare slow proof of optimality.
_FITTING_ITERATIONS, _SHORTLIST_ITERATIONS = 500, 80
_MOST_ITERATIONS = 50_000
_TASKS_AT_ONCE = 256


@dataclass(frozen=True, eq=False)
class Representatives:
    """The best R for each tau and gamma, scored on the rows that it was fitted to.

    Attributes
    ----------
    gammas, taus : ndarray
        The grid.
    weights : ndarray of shape (taus, gammas, items)
        Membership of R, normalised to sum 1.
    hinge, gap : ndarray of shape (taus, gammas)
        The hinge loss of those weights. No R has a loss below `hinge - gap`.
    """

    gammas: np.ndarray
    taus: np.ndarray
    weights: np.ndarray
    hinge: np.ndarray
    gap: np.ndarray

    def to_frame(self) -> pd.DataFrame:
        """The hinge loss and its gap, a row per tau and gamma."""
        index = pd.MultiIndex.from_product([self.taus, self.gammas], names=["tau", "gamma"])
        return pd.DataFrame({"hinge": self.hinge.ravel(), "gap": self.gap.ravel()}, index=index).reset_index()

    def _repr_html_(self) -> str:
        table, caution = (
            self.to_frame(),
            "The hinge loss of the best R, on the rows that it was fitted to, which is too optimistic.",
        )
        return glance(caution, table=table.head(ROWS_SHOWN), rows=len(table))

    def to_dict(self) -> dict[str, Any]:
        """Every field as a list, ready for `json.dumps`."""
        return {name: values.tolist() for name, values in vars(self).items()}


def fit_representatives(
    K: ArrayLike,
    y: ArrayLike,
    *,
    gammas: ArrayLike,
    taus: ArrayLike,
    sample_weight: ArrayLike | None = None,
    tol: float = 1e-3,
) -> Representatives:
    """Solve, for every tau and gamma, the linear program for the R with the least hinge loss:

        minimise  mean_i max(0, 1 - y_i g_i / gamma),  g_i = sum over j != i of w_j y_j K_ij
        over      0 <= w_j <= 1 / (tau n),  sum(w) = 1

    The loss is that of the fitted rows, which is too optimistic: `check_goodness` gives held-out figures.

    Parameters
    ----------
    K, y : array-like
        The n x n similarities, used as given and not necessarily symmetric, and labels in two classes.
    gammas, taus : array-like
        The margins, and the least shares of items in R.
    sample_weight : array-like, optional
        Each row's weight in the mean.
    tol : float
        How far above the optimum a loss may be.

    Returns
    -------
    Representatives

    Examples
    --------
    >>> K = [[1, 0.8, 0, 0], [0.8, 1, 0, 0], [0, 0, 1, 0.8], [0, 0, 0.8, 1]]
    >>> fit_representatives(K, ["a", "a", "b", "b"], gammas=[0.4], taus=[1.0]).hinge.round(2).tolist()
    [[0.5]]
    """
    matrix, signs = _square(K), _signs(y)
    n = len(matrix)
    if len(signs) != n:
        raise InputError(f"K has {n:,} rows, but y has {len(signs):,} labels.")
    gammas, taus = _positive("gammas", gammas), _positive("taus", taus, most=1.0)
    row_weights = np.ones(n) if sample_weight is None else np.asarray(sample_weight, dtype=float)
    if row_weights.shape != (n,) or not (np.all(row_weights >= 0) and 0 < row_weights.sum() < np.inf):
        raise InputError(f"sample_weight must be {n:,} finite numbers, none negative and not all zero.")

    tau, gamma = (grid.ravel() for grid in np.meshgrid(taus, gammas, indexing="ij"))
    each = np.ones((len(tau), 1))
    tasks = Tasks(each * signs, each * row_weights / row_weights.sum(), np.outer(1 / (tau * n), np.ones(n)), gamma)
    found = CappedHinge(matrix, gammas.min(), float(_positive("tol", tol)[0])).solve(tasks, _MOST_ITERATIONS)
    if found.gap.max() > tol:
        message = f"The solver stopped at a gap of {found.gap.max():.2g}, above tol={tol}; `gap` holds what it reached."
        warnings.warn(message, stacklevel=2)
    shape = (len(taus), len(gammas))
    return Representatives(
        gammas, taus, found.weights.reshape(*shape, n), found.loss.reshape(shape), found.gap.reshape(shape)
    )


class RepresentativeFinder:
    """Finds R as the goodness check does, for many tasks over one K: sides weighted equally, at a label-free gamma.

    `mass` is how many items each row stands for, where the rows are a sample.
    """

    def __init__(self, K: np.ndarray, mass: np.ndarray, gamma_in_spreads: float = _FITTING_GAMMA_IN_SPREADS) -> None:
        self.K, self.mass = _with_typical_diagonal(K), mass
        self.gamma = max(gamma_in_spreads * _spread(self.K), _LEAST_GAMMA)
        self._room, self._iterations = mass, _FITTING_ITERATIONS

    def among(self, rows: np.ndarray, mass: np.ndarray) -> "RepresentativeFinder":
        """The same tasks on fewer rows. A row may stand for more items in the loss, but has no more room in R."""
        fewer = RepresentativeFinder(self.K[np.ix_(rows, rows)], mass)
        fewer.gamma, fewer._room, fewer._iterations = self.gamma, self.mass[rows], _SHORTLIST_ITERATIONS
        return fewer

    @cached_property
    def _program(self) -> CappedHinge:
        return CappedHinge(self.K, self.gamma, _FITTING_GAP)

    def find(self, signs: np.ndarray, is_fitted: np.ndarray, taus: np.ndarray) -> np.ndarray:
        """Weights, tasks x n, from each task's signs and the rows that it may use."""
        mass = self.mass * np.broadcast_to(is_fitted, signs.shape)
        sides = [mass * (signs > 0), mass * (signs < 0)]
        row_weights = sum(side / np.maximum(2 * side.sum(axis=1, keepdims=True), 1.0) for side in sides)
        caps = self._room * is_fitted / (taus * mass.sum(axis=1))[:, None]
        tasks = Tasks(signs, np.asarray(row_weights), caps, np.full(len(taus), self.gamma))
        batches = [tasks.keep(slice(start, start + _TASKS_AT_ONCE)) for start in range(0, len(taus), _TASKS_AT_ONCE)]
        return np.concatenate([self._program.weights(batch, self._iterations) for batch in each(batches)])


def default_tau(signs: np.ndarray) -> float:
    """The smaller side's share, p. g has no intercept, so that side can balance the other only while tau < 2p."""
    return float(min(np.mean(signs > 0), np.mean(signs < 0)))


def _with_typical_diagonal(K: np.ndarray) -> np.ndarray:
    """Self-similarity would give each row its own label, and a zero would bias a K that has an offset."""
    np.fill_diagonal(K, 0.0)
    np.fill_diagonal(K, K.sum(axis=1) / max(len(K) - 1, 1))
    return K


def _spread(K: np.ndarray) -> float:
    """The standard deviation of K, double-centred."""
    centred = K - K.mean(axis=1, keepdims=True)
    centred -= centred.mean(axis=0)
    return float(np.linalg.norm(centred)) / len(K)


def _square(K: Any) -> np.ndarray:
    try:
        matrix = np.array(K.toarray() if sparse.issparse(K) else K, dtype=float)
    except (TypeError, ValueError) as error:
        raise InputError(f"K must be a square array of numbers: {error}.") from error
    if matrix.ndim != 2 or matrix.shape[0] != matrix.shape[1]:
        raise InputError(f"K must be square, but its shape is {matrix.shape}.")
    np.fill_diagonal(matrix, 0.0)
    if not np.isfinite(matrix).all():
        row, column = np.argwhere(~np.isfinite(matrix))[0]
        raise InputError(f"K[{row}, {column}] is {matrix[row, column]}. Fill gaps first, as Dataset.from_matrix does.")
    return matrix


def _signs(y: ArrayLike) -> np.ndarray:
    codes, classes = pd.factorize(np.ravel(np.asarray(y, dtype=object)))
    if (codes < 0).any():
        raise InputError(f"y[{np.argmin(codes)}] is missing. Leave unlabelled rows out of K and y.")
    if len(classes) != 2:
        raise InputError(f"y must have two classes, but it has {len(classes)}. check_goodness takes more than two.")
    return 2.0 * codes - 1


def _positive(name: str, values: ArrayLike, most: float = np.inf) -> np.ndarray:
    numbers = np.ravel(np.asarray(values, dtype=float))
    if not len(numbers) or not np.all(np.isfinite(numbers) & (numbers > 0) & (numbers <= most)):
        limit = f" and at most {most:g}" if np.isfinite(most) else ""
        raise InputError(f"{name} must be above 0{limit}, but got {numbers.tolist()}.")
    return numbers
