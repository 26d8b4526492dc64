"""Scoring a lesson's two classes."""

import numpy as np

from simlearn.data import Dataset
from simlearn.evaluate.intervals import Estimate, balancing_weights, estimate
from simlearn.learn.predictor import Predictor
from simlearn.lessons.shapes import signs_of
from simlearn.theory.margins import errors


def accuracy(data: Dataset, predictor: Predictor, rows: np.ndarray) -> float:
    scores = predictor.scores(data, rows)[:, 1]
    return 1 - float(errors(signs_of(data.codes[rows]) * scores).mean())


def balanced_error(margins: np.ndarray, codes: np.ndarray) -> Estimate:
    weights = balancing_weights(codes == 1)
    return estimate(float(weights @ errors(margins)), weights, None)
