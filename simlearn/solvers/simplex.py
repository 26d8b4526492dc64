"""The capped simplex {w : 0 <= w <= cap, sum(w) = total}, one problem per row."""

import numpy as np


def project(points: np.ndarray, caps: np.ndarray, totals: np.ndarray) -> np.ndarray:
    """The nearest member to each row of `points`. It has the form clip(point - shift, 0, cap)."""
    points = points.astype(np.float64)
    low, high = (points - caps).min(axis=1), points.max(axis=1)
    shift = np.clip(0.0, low, high)
    # The sum is piecewise linear in the shift: bisection finds the right piece, and there Newton's step is exact.
    for _ in range(200):
        inside = np.clip(points - shift[:, None], 0.0, caps)
        excess = inside.sum(axis=1) - totals
        open_ = np.abs(excess) > 1e-12
        if not open_.any():
            break
        low, high = np.where(excess > 0, shift, low), np.where(excess < 0, shift, high)
        newton = shift + excess / np.maximum(np.count_nonzero((inside > 0) & (inside < caps), axis=1), 1e-100)
        shift = np.where(open_, np.where((low < newton) & (newton < high), newton, (low + high) / 2), shift)
    return inside


def largest_product(gains: np.ndarray, caps: np.ndarray) -> np.ndarray:
    """max of gains . w over members that sum to 1: fill the best coordinates first."""
    order = np.argsort(-gains, axis=-1)
    room = np.take_along_axis(np.broadcast_to(caps, gains.shape), order, axis=-1)
    filled = np.cumsum(room, axis=-1)
    used = slice(1 + int((filled < 1.0).sum(axis=-1).max()))
    taken = np.clip(1.0 - (filled[..., used] - room[..., used]), 0.0, room[..., used])
    return (taken * np.take_along_axis(gains, order[..., used], axis=-1)).sum(axis=-1)
