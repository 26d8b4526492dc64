"""The vote of an item's nearest neighbours. For a number, it is their weighted mean."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from simlearn.data.neighbours import Nearest, nearest_columns
from simlearn.data.target import Target

POWERS = (1.0, 3.0, 8.0, 24.0)
"""From nearly one vote each, to little more than the nearest neighbour's."""
USUAL_POWER = POWERS[1]


@dataclass(frozen=True, eq=False)
class Vote:
    """`voters` holds the labels of the items that may be neighbours, and `weights` what the vote of each is worth."""

    voters: Target
    weights: np.ndarray
    power: float = USUAL_POWER
    smoothing: float = 0.0
    """Draws a model's answers towards guessing."""
    typical_lead: float = 1.0
    """A model is less sure of a class where the nearest voter leads by less, so one faint link proves little."""

    @classmethod
    def among(cls, target: Target, rows: np.ndarray, power: float = USUAL_POWER) -> "Vote":
        """The items at `rows` vote, each by its weight in the score, so that the classes count equally."""
        weights = np.zeros(len(target.codes))
        weights[rows] = target.weights(rows)
        return cls(target.known(rows), weights, power)

    def scores(self, near: Nearest, smoothing: float = 0.0) -> np.ndarray:
        """Each class's share of the vote, or the mean of the numbers. Without a link, it is the target's guess.

        A neighbour's weight falls from 1 for the nearest to 0 for the last column, so it is free of K's unit and
        offset. Where all of a row tie, each has a whole vote.
        """
        lead = near.values - near.values[:, -1:]
        closeness = np.divide(lead, lead[:, :1], out=np.ones_like(lead), where=lead[:, :1] > 0)
        weights = closeness**self.power * (near.positions >= 0) * self.weights[near.positions]
        return self.voters.average(near.positions, weights, smoothing)

    def task_scores(self, near: Nearest) -> np.ndarray:
        """As a model's scores. Those of classes are logarithms, which a temperature turns into probabilities."""
        if not self.voters.classes:
            return self.scores(near, self.smoothing)
        shares = self.scores(near) * np.minimum(leads(near) / self.typical_lead, 1.0)[:, None] ** 2
        sizes = np.bincount(self.voters.codes, self.weights, self.voters.outputs)
        scores = np.log(shares + self.smoothing + 1e-12 * sizes / sizes.sum())  # without a link, the largest wins
        return np.diff(scores) / 2 if scores.shape[1] == 2 else scores

    def __call__(self, similarities: Any) -> np.ndarray:
        """The same from the similarities to all the voters."""
        return self.task_scores(nearest_columns(similarities))


def leads(near: Nearest) -> np.ndarray:
    """How far each row's nearest voter is ahead of the last column. Where all tie, it is as far as can be."""
    lead = near.values[:, 0] - near.values[:, -1]
    return np.where((lead == 0) & (near.positions[:, 0] >= 0), 2.0, lead)
