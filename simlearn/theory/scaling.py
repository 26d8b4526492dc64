"""Classical scaling (Gower 1966): a similarity or a distance as the inner products of points."""

import numpy as np


def as_products(values: np.ndarray, kind: str) -> np.ndarray:
    """Inner products, but for terms that centring removes."""
    return -(values**2) / 2 if kind == "distance" else values


def symmetric_products(square: np.ndarray, kind: str) -> np.ndarray:
    """Both directions of a pair count as their mean, and an item is at no distance from itself."""
    square = (square + square.T) / 2
    if kind == "distance":
        np.fill_diagonal(square, 0.0)
    return as_products(square, kind)


def centred(square: np.ndarray, kind: str) -> np.ndarray:
    products = symmetric_products(square, kind)
    means = products.mean(axis=0)
    return products - means - means[:, None] + means.mean()
