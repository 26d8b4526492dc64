"""Ridge regression on landmark similarities, with each training row's left-out score for free."""

from collections.abc import Callable, Iterator

import numpy as np
import scipy.linalg

# As multiples of the mean eigenvalue. The strongest comes first, so that it wins a tie.
_PENALTIES = (1.0, 0.1, 0.01, 0.001)
WIDE_PENALTIES = (1e6, 100.0, 10.0, *_PENALTIES, 1e-4, 1e-5, 1e-6)
"""For a number, whose predictions must have the right size and not only the right order."""
_ROWS_PER_PAIR_OF_CLASSES = 5
_SHRINKAGE = 0.05

RowMap = Callable[[np.ndarray], np.ndarray]


def ridge_path(
    features: np.ndarray,
    targets: np.ndarray,
    weights: np.ndarray,
    blocks: np.ndarray | None,
    penalties: tuple[float, ...] = _PENALTIES,
    strata: np.ndarray | None = None,
) -> Iterator[tuple[np.ndarray, RowMap]]:
    """For each penalty: every row's prediction by the fit without it, or without its block, and the fit to all rows.

    `weights` sum to 1. The intercept has no penalty. With `strata`, each has an intercept of its own, and the features
    and targets must come centred within them.
    """
    roots, centre, mean = np.sqrt(weights)[:, None], weights @ features, weights @ targets
    rows, aims = roots * (features - centre), roots * (targets - mean)
    levels, directions = scipy.linalg.eigh(rows.T @ rows, driver="evd")
    # The last columns are the intercepts, whose level is 1.
    intercepts = roots if strata is None else _intercepts(strata, roots, blocks)
    rotated = np.hstack([rows @ directions, intercepts])
    loadings = rotated.T @ aims
    for penalty in penalties:
        shrink = np.ones(rotated.shape[1])
        shrink[: len(levels)] = 1 / (np.maximum(levels, 0) + max(penalty * levels.mean(), 1e-24))
        residuals = aims - rotated @ (shrink[:, None] * loadings)
        if blocks is None:
            residuals /= np.maximum(1 - rotated**2 @ shrink, 1e-12)[:, None]
        for block in () if blocks is None else np.unique(blocks):
            own = rotated[blocks == block]
            rest = (1 + 1e-12) * np.eye(len(own)) - (own * shrink) @ own.T
            residuals[blocks == block] = np.linalg.solve(rest, residuals[blocks == block])
        slopes = directions @ (shrink[:, None] * loadings)[: len(levels)]

        def predict(new: np.ndarray, slopes: np.ndarray = slopes) -> np.ndarray:
            return (new - centre) @ slopes + mean

        yield targets - residuals / roots, predict


def _intercepts(strata: np.ndarray, roots: np.ndarray, blocks: np.ndarray | None) -> np.ndarray:
    """A column of unit length per stratum. One that is left out as a whole needs none: its mean tells no other row."""
    cells = np.unique(np.column_stack([strata, np.arange(len(strata)) if blocks is None else blocks]), axis=0)
    each, spans = np.unique(cells[:, 0], return_counts=True)
    columns = roots * (strata[:, None] == each[spans > 1])
    return columns / np.linalg.norm(columns, axis=0)


def class_scores_path(
    features: np.ndarray, codes: np.ndarray, classes: int, blocks: np.ndarray | None, weights: np.ndarray
) -> Iterator[tuple[np.ndarray, RowMap]]:
    """`ridge_path` for classes. The scores are rows x classes."""
    is_member = codes[:, None] == np.arange(classes)
    can_unmask = classes > 2 and len(codes) >= _ROWS_PER_PAIR_OF_CLASSES * classes**2 and is_member.any(axis=0).all()
    for left_out, predict in ridge_path(features, 1.0 * is_member, weights, blocks):
        unmask = _discriminant(left_out, codes, weights) if can_unmask else np.asarray

        def score(new: np.ndarray, predict: RowMap = predict, unmask: RowMap = unmask) -> np.ndarray:
            return unmask(predict(new))

        yield unmask(left_out), score


def _discriminant(scores: np.ndarray, codes: np.ndarray, weights: np.ndarray) -> RowMap:
    """Least squares rarely names a class that lies between two others. Fisher's discriminant of its scores does."""
    means = np.array([scores[codes == code].mean(axis=0) for code in range(scores.shape[1])])
    within = (scores - means[codes]).T * weights @ (scores - means[codes])
    within += (_SHRINKAGE * within.diagonal().mean() + 1e-12) * np.eye(len(within))
    slopes = np.linalg.solve(within, means.T)
    return lambda new: new @ slopes - (means * slopes.T).sum(axis=1) / 2
