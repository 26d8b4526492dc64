"""A model's score in each fold. Every study counts it this way, so that they agree to the last digit."""

import numpy as np


def tally(truth: np.ndarray, predicted: np.ndarray, classes: int) -> tuple[np.ndarray, np.ndarray]:
    """For each class: how many of its held-out items are right, and how many there are."""
    return np.bincount(truth[predicted == truth], minlength=classes), np.bincount(truth, minlength=classes)


def accuracies(right: np.ndarray, sizes: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Plain and balanced, from tallies whose first axis is the fold and whose last is the class.

    A class that a fold lacks counts with its recall over the other folds: such classes are the rare, hard ones.
    """
    overall = right.sum(axis=0) / np.maximum(sizes.sum(axis=0), 1)
    is_scored = sizes.reshape(-1, sizes.shape[-1]).any(axis=0)
    recalls = np.where(sizes > 0, right / np.maximum(sizes, 1), overall)[..., is_scored]
    return right.sum(axis=-1) / sizes.sum(axis=-1), recalls.mean(axis=-1)


def r2_and_mae(residuals: np.ndarray, variance: float) -> tuple[float, float]:
    """For a number. `variance` is that of all scored items' values, since one fold's own would be noisy."""
    return 1 - float(np.mean(residuals**2)) / (variance or 1.0), float(np.abs(residuals).mean())
