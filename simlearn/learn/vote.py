"""A vote of the nearest linked items, in which each class counts equally."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from scipy import sparse

from simlearn.data.neighbours import VOTERS, Nearest

POWERS = (1.0, 4.0, 16.0)
"""From nearly one vote each, to little more than the nearest neighbour's."""


def vote_weights(near: Nearest, power: float) -> np.ndarray:
    """From 1 for the nearest to 0 for the last column, so a neighbour's weight is free of K's unit and offset.

    `near` therefore needs one column more than there are voters. Where all of a row tie, each has a whole vote.
    """
    lead = near.values - near.values[:, -1:]
    shares = np.divide(lead, lead[:, :1], out=np.ones_like(lead), where=lead[:, :1] > 0)
    return shares**power * (near.positions >= 0)


def vote(
    near: Nearest, codes: np.ndarray, class_weights: np.ndarray, power: float, weights: np.ndarray | None = None
) -> np.ndarray:
    """Rows x classes: each class's share of the vote, or all 0 without a link.

    `codes`, and any further `weights` of the voters, cover the whole dataset.
    """
    rows, classes = len(near.positions), len(class_weights)
    voters = np.maximum(codes[near.positions], 0)
    votes = vote_weights(near, power) * class_weights[voters] * (1.0 if weights is None else weights[near.positions])
    votes /= np.maximum(votes.sum(axis=1, keepdims=True), 1e-300)
    cells = voters + classes * np.arange(rows)[:, None]
    return np.bincount(cells.ravel(), votes.ravel(), rows * classes).reshape(rows, classes)


@dataclass(frozen=True, eq=False)
class Vote:
    """`codes` holds each landmark's class, and `class_weights` what a vote for each class is worth.

    `doubt` is added to every class's share. Shares shrink where the nearest voter's lead is below `typical_lead`, so
    that one faint link gives little confidence. Neither changes which class wins.
    """

    codes: np.ndarray
    class_weights: np.ndarray
    power: float
    doubt: float
    typical_lead: float

    def __call__(self, similarities: Any) -> np.ndarray:
        return self.scores(nearest_columns(similarities))

    def scores(self, near: Nearest) -> np.ndarray:
        """A logarithm per class; for two, half the second's lead. Without a link, the largest class wins."""
        sizes = np.bincount(self.codes, minlength=len(self.class_weights)) * self.class_weights
        scores = vote(near, self.codes, self.class_weights, self.power)
        scores *= np.minimum(leads(near) / self.typical_lead, 1.0)[:, None] ** 2
        scores = np.log(scores + self.doubt + 1e-12 * sizes / sizes.sum())
        return np.diff(scores) / 2 if scores.shape[1] == 2 else scores


@dataclass(frozen=True, eq=False)
class Mean:
    """The same for a number: the weighted mean of the nearest landmarks' `values`.

    The mean of all has the weight `doubt`, beside 1 for the nearest. It is the answer without a link.
    """

    values: np.ndarray
    power: float
    doubt: float

    def __call__(self, similarities: Any) -> np.ndarray:
        return self.scores(nearest_columns(similarities))

    def scores(self, near: Nearest) -> np.ndarray:
        weights, mean = vote_weights(near, self.power), self.values.mean()
        pulls = (weights * (self.values[near.positions] - mean)).sum(axis=1, keepdims=True)
        return mean + pulls / (weights.sum(axis=1, keepdims=True) + self.doubt)


def leads(near: Nearest) -> np.ndarray:
    """How far each row's nearest voter is ahead of the runner-up. Where all tie, it is as far as can be."""
    lead = near.values[:, 0] - near.values[:, -1]
    return np.where((lead == 0) & (near.positions[:, 0] >= 0), 2.0, lead)


def nearest_columns(similarities: Any) -> Nearest:
    """Each row's voters and the runner-up. Among equals the first column wins, and a row's least value is no link."""
    if sparse.issparse(similarities):
        links = similarities.tocoo()
        rows, columns, values = (part[links.data > 0] for part in (links.row, links.col, links.data))
        floor = np.zeros((similarities.shape[0], 1))
    else:
        rank = min(VOTERS + 1, similarities.shape[1])
        cut, floor = np.partition(similarities, -rank, axis=1)[:, [-rank]], similarities.min(axis=1, keepdims=True)
        rows, columns = np.nonzero((similarities >= cut) & (similarities > floor))
        values = similarities[rows, columns]
    order = np.lexsort((columns, -values, rows))
    ranks = np.arange(len(rows)) - np.searchsorted(rows[order], rows[order])
    order, ranks = order[ranks <= VOTERS], ranks[ranks <= VOTERS]
    near = Nearest(np.full((len(floor), VOTERS + 1), -1), np.repeat(floor, VOTERS + 1, axis=1))
    near.positions[rows[order], ranks], near.values[rows[order], ranks] = columns[order], values[order]
    return near
