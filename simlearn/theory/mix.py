"""The weights of a convex mix of similarities, which Balcan, Blum and Srebro leave open.

For classes they are found by turns: the best R for the mix, then the best mix for that R. Each step is a linear
program, but the two together are not convex. For a number they are found by stacking.
"""

from collections.abc import Callable

import numpy as np
from scipy.optimize import nnls

from simlearn.data.target import balancing_weights, centred_within
from simlearn.solvers.ridge import Ridge
from simlearn.theory.representatives import RepresentativeFinder, default_tau

_ROUNDS = 3
# At the check's own small gamma, R fits the present mix so closely that no other mix can do better with it.
_GAMMA_IN_SPREADS = 0.3
_SETTLED = 0.02
_STACKED_LANDMARKS = 200
_STACKED_PENALTIES = (1e6, *np.geomspace(100, 1e-6, 9))


def fit_mix(
    matrix: Callable[[int], np.ndarray],
    start: np.ndarray,
    signs: np.ndarray,
    folds: np.ndarray,
    mass: np.ndarray,
    even: np.ndarray | float = 1.0,
) -> np.ndarray:
    """The weights, which sum to 1, of the n x n similarities `matrix(0)`, `matrix(1)`, ..., from those in `start`.

    `signs` are tasks x n, `folds` number each row's fold, and `mass` is how many items each row stands for. Each row is
    scored by an R that was found without its fold: with its own label in R, noise would look as useful as anything.
    `even` holds further weights of the rows, under which a batch tells nothing of the signs.
    """
    mass = mass * even
    is_held = np.unique(folds)[:, None] == folds
    fitted_signs, is_fitted = signs.repeat(len(is_held), axis=0), np.tile(~is_held, (len(signs), 1))
    taus = np.repeat([default_tau(task) for task in signs], len(is_held))
    row_weights = even * np.array([balancing_weights(task > 0) for task in signs]) / len(signs)
    weights = start
    for _ in range(_ROUNDS):
        mix = np.zeros((len(folds), len(folds)))
        for used in np.flatnonzero(weights).tolist():
            mix += weights[used] * matrix(used)
        votes = fitted_signs * RepresentativeFinder(mix, mass, _GAMMA_IN_SPREADS).find(fitted_signs, is_fitted, taus)
        by_fold = ((votes @ matrix(one).T).reshape(len(signs), *is_held.shape) for one in range(len(start)))
        scores = np.array([_own_fold(each, is_held, mass) for each in by_fold])
        weights, last = _best_weights(scores, signs, row_weights), weights
        if np.abs(weights - last).sum() < _SETTLED:
            break
    return weights


def _own_fold(scores: np.ndarray, is_held: np.ndarray, mass: np.ndarray) -> np.ndarray:
    """Tasks x n, from tasks x folds x n. Each fold's R has an offset of its own, which is taken away."""
    return ((scores - np.average(scores, axis=2, weights=mass, keepdims=True)) * is_held).sum(axis=1)


def _best_weights(scores: np.ndarray, signs: np.ndarray, row_weights: np.ndarray) -> np.ndarray:
    """Each similarity pays what the best of as many useless ones would gain, so that those get no weight."""
    noise = np.sqrt(((row_weights * scores) ** 2).sum(axis=(1, 2)))
    varies = noise > 1e-6 * noise.max()
    if not varies.any():
        return np.full(len(scores), 1 / len(scores))
    unit = scores[varies] / noise[varies, None, None]
    slopes = minimise_mixed_hinge(unit, signs, row_weights, float(np.sqrt(2 * np.log(2 * len(scores)))))
    if not slopes.any():  # nothing stands out, and the likeliest is as good a guess as any
        slopes[(unit * signs * row_weights).sum(axis=(1, 2)).argmax()] = 1.0
    weights = np.zeros(len(scores))
    weights[varies] = slopes / noise[varies]
    return weights / weights.sum()


def minimise_mixed_hinge(scores: np.ndarray, signs: np.ndarray, row_weights: np.ndarray, penalty: float) -> np.ndarray:
    """The a >= 0 that, with an offset b for each task, minimises

        sum over tasks t and rows i of  s_ti max(0, 1 - y_ti (b_t + sum_v a_v g_vti))  +  penalty sum_v a_v

    a / sum(a) is a mix, and 1 / sum(a) its margin. The dual is solved, since it has only a row for each v and t.
    """
    from scipy import sparse
    from scipy.optimize import linprog

    # In units of the mean row weight, so that the solver's tolerances mean the same at any size.
    size = row_weights.size
    dual = linprog(
        -np.ones(size),
        A_ub=(scores * signs).reshape(len(scores), size),
        b_ub=np.full(len(scores), size * penalty),
        A_eq=sparse.block_diag(signs[:, None], format="csr"),
        b_eq=np.zeros(len(signs)),
        bounds=np.column_stack([np.zeros(size), size * row_weights.ravel()]),
        method="highs-ds",
        options={"presolve": False},
    )
    return np.maximum(-dual.ineqlin.marginals, 0.0)


def stack_mix(
    matrix: Callable[[int], np.ndarray],
    even: np.ndarray,
    values: np.ndarray,
    groups: np.ndarray | None,
    strata: np.ndarray | None = None,
) -> np.ndarray:
    """The same for a number: each counts for what its predictions add to the others'. `even` gives all one spread.

    Each row is predicted without itself and its group: with its own value, noise would look as useful as anything.
    """
    units = np.zeros(len(values)) if strata is None else strata
    y = centred_within(values, units)[:, None]
    landmarks = np.unique(np.linspace(0, len(values) - 1, _STACKED_LANDMARKS).astype(int))

    def left_out(position: int) -> np.ndarray:
        path = Ridge(centred_within(matrix(position)[:, landmarks], units), y).leave_out(
            _STACKED_PENALTIES, groups, strata
        )
        return min((found for found, _ in path), key=lambda found: float(((y - found) ** 2).sum()))

    predictions = np.hstack([left_out(position) for position in range(len(even))])
    shares = even * nnls(predictions, y[:, 0])[0] * predictions.std(axis=0)
    return shares / shares.sum() if shares.any() else even
