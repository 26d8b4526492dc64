"""AdaBoost over threshold stumps. The columns are sorted once, where scikit-learn's trees sort them in every round."""

from dataclasses import dataclass

import numpy as np

from simlearn.progress import report


@dataclass(frozen=True)
class Stumps:
    """score(x) = sum over rounds of vote * sign(x[column] > threshold)."""

    columns: np.ndarray
    thresholds: np.ndarray
    votes: np.ndarray

    def __call__(self, X: np.ndarray) -> np.ndarray:
        return np.where(X[:, self.columns] > self.thresholds, 1.0, -1.0) @ self.votes


class StumpBooster:
    """Boosts for any labels over one X."""

    def __init__(self, X: np.ndarray) -> None:
        self.X = X
        self.order = np.argsort(X.T, axis=1)
        ranked = np.take_along_axis(X.T, self.order, axis=1)
        # A cut after the last row is the constant stump.
        self.thresholds = (ranked + np.column_stack([ranked[:, 1:], np.full(len(ranked), np.inf)])) / 2
        self.is_cut = self.thresholds > ranked

    def boost(self, y: np.ndarray, row_weights: np.ndarray, rounds: int) -> Stumps:
        weights = row_weights / row_weights.sum()
        columns, thresholds, votes = [], [], []
        for done in range(rounds):
            report(done / rounds, "Boosting")
            signed = weights * y
            # edge = sum_i weight_i y_i stump(x_i) = (everything) - 2 (what lies at or below the cut)
            edges = np.cumsum((-2 * signed)[self.order], axis=1)
            edges += signed.sum()
            edges *= self.is_cut
            column, cut = np.unravel_index(np.abs(edges).argmax(), edges.shape)
            edge = float(np.clip(edges[column, cut], -1 + 1e-10, 1 - 1e-10))
            columns.append(column)
            thresholds.append(self.thresholds[column, cut])
            votes.append(np.arctanh(edge))
            if not 1e-9 < abs(edge) < 1 - 1e-9:  # nothing left to learn, or nothing left wrong
                break
            weights = weights * np.exp(-votes[-1] * y * np.where(self.X[:, column] > thresholds[-1], 1.0, -1.0))
            weights /= weights.sum()
        return Stumps(np.array(columns), np.array(thresholds), np.array(votes))
