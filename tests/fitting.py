"""Short ways into the core, for tests of what lies under the public calls."""

import numpy as np

from simlearn.learn.landmark_method import LandmarkMethod
from simlearn.learn.method import ScoreFunction, TrainingSet


def fitted(data, rows, **options):
    return LandmarkMethod.of(data.task, **options).fit(TrainingSet.of(data, rows))


def predicted(predictor, data, rows):
    return predictor.classes[predictor.scores(data, rows).argmax(axis=1)]


def predictions_from(held_out, scores):
    """`scores` has a row for each item of the dataset."""
    predictor = ScoreFunction(lambda _, rows: scores[rows], np.arange(scores.shape[1]), comparisons=1)
    return held_out.pool([(fold, predictor) for fold in held_out.folds()])
