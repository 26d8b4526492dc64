"""The lessons' two classes of points in the plane, and their scores. Class 1 is the papers' label +1."""

from collections.abc import Callable
from typing import Any

import numpy as np
import pandas as pd

from simlearn.data import Dataset
from simlearn.data.target import balancing_weights
from simlearn.evaluate.intervals import Estimate, estimate
from simlearn.learn.method import Predictor
from simlearn.theory.margins import errors

CLASSES = ("negative", "positive")

Outline = Callable[[np.ndarray, np.ndarray], np.ndarray]
"""(each item's sign, its place from 0 to 1 along its class) -> its point before noise, as a complex number."""

SHAPES: dict[str, Outline] = {
    "blobs": lambda sign, t: sign * (0.45 + 0.3j) + 0.4 * np.sqrt(t) * np.exp(200j * t),
    "moons": lambda sign, t: sign * (0.7 * np.exp(1j * np.pi * t) - 0.35 - 0.15j),
    "rings": lambda sign, t: (0.7 - 0.3 * sign) * np.exp(2j * np.pi * t),
    "xor": lambda sign, t: (
        np.where(t < 0.5, 0.55, -0.55) * (1 + 1j * sign) + 0.3 * np.sqrt(2 * t % 1) * np.exp(200j * t)
    ),
    "spirals": lambda sign, t: sign * (0.15 + 0.95 * t) * np.exp(2.5j * np.pi * t),
}


def shape(name: str, count: int, noise: float, share: float, rng: np.random.Generator) -> tuple[np.ndarray, np.ndarray]:
    """Points and their classes. `share` of them are positive."""
    codes = (np.arange(count) < round(share * count)).astype(int)
    return scattered(SHAPES[name](signs_of(codes), rng.random(count)), noise, rng), codes


def three_clumps(count: int, rng: np.random.Generator) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Unit vectors, classes and clumps. Positives lie at 30° (clump 0) and 150° (1), and the negatives at -30° (2).

    Under the cosine, clump 0 is on average more like the negatives (1/2) than like its own class (1/4).
    """
    clumps = np.minimum(np.arange(count) % 4, 2)
    angles = np.radians(np.array([30, 150, -30])[clumps] + rng.normal(0, 7, count))
    return np.column_stack([np.cos(angles), np.sin(angles)]), (clumps < 2).astype(int), clumps


def scattered(centres: np.ndarray, noise: float, rng: np.random.Generator) -> np.ndarray:
    return np.column_stack([centres.real, centres.imag]) + rng.normal(0, noise, (len(centres), 2))


def signs_of(codes: np.ndarray) -> np.ndarray:
    return 2.0 * codes - 1


def placed(points: np.ndarray, codes: np.ndarray, **columns: Any) -> pd.DataFrame:
    """Items as the figures take them: x, y and code."""
    return pd.DataFrame({"x": points[:, 0], "y": points[:, 1], "code": codes, **columns})


def accuracy(data: Dataset, predictor: Predictor, rows: np.ndarray) -> float:
    scores = predictor.scores(data, rows)[:, 1]
    return 1 - float(errors(signs_of(data.codes[rows]) * scores).mean())


def balanced_error(margins: np.ndarray, codes: np.ndarray) -> Estimate:
    weights = balancing_weights(codes == 1)
    return estimate(float(weights @ errors(margins)), weights, None)
