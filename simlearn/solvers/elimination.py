"""Backward elimination and exchange for least squares with several outputs, from Gram matrices."""

from collections.abc import Sequence

import numpy as np

from simlearn.solvers.group_lasso import Block

_RIDGE = 1e-8


def elimination_order(blocks: Sequence[Block], features: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """`features` as they go, each the one whose loss adds least to the squared error of all outputs; and what it adds.

    Dropping j adds |W_j|^2 / H_jj, for H the inverse of the Gram matrix, and changes H and W by rank one.
    """
    inverses = [np.linalg.inv(G[features][:, features] + _RIDGE * np.eye(len(features))) for G, _ in blocks]
    weights = [H @ C[features] for H, (_, C) in zip(inverses, blocks, strict=True)]
    left, order, costs = np.arange(len(features)), [], []
    while len(left):
        rises = np.sum([(W[left] ** 2).sum(axis=1) / H[left, left] for H, W in zip(inverses, weights, strict=True)], 0)
        gone, left = left[rises.argmin()], np.delete(left, rises.argmin())
        for H, W in zip(inverses, weights, strict=True):
            direction = H[:, gone] / H[gone, gone]
            W -= np.outer(direction, W[gone])
            H -= np.outer(direction, H[gone])
        order.append(gone)
        costs.append(rises.min())
    return features[np.array(order, dtype=int)], np.array(costs)


def exchanged(blocks: Sequence[Block], is_kept: np.ndarray, may_go: np.ndarray, may_come: np.ndarray) -> np.ndarray:
    """Which features are kept, after each in turn has given way to any other that lowers the squared error more.

    Elimination alone is short-sighted: it drops early a feature that would have been the best of a few.
    """
    kept, spare = np.flatnonzero(is_kept), np.flatnonzero(may_come)
    for place in np.flatnonzero(may_go[kept]):
        others, rivals = np.delete(kept, place), np.append(kept[place], spare)
        gains = np.zeros(len(rivals))
        for G, C in blocks:
            between = G[others][:, rivals]
            along = np.linalg.solve(G[others][:, others] + _RIDGE * np.eye(len(others)), between)
            unexplained = G[rivals, rivals] + _RIDGE - (along * between).sum(axis=0)
            gains += ((C[rivals] - along.T @ C[others]) ** 2).sum(axis=1) / np.maximum(unexplained, _RIDGE)
        if best := int(gains.argmax()):
            kept[place], spare[best - 1] = spare[best - 1], kept[place]
    return np.isin(np.arange(len(is_kept)), kept)
