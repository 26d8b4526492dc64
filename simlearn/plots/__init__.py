"""A function per figure, from a result to a Plotly figure. Nothing is computed here."""

from simlearn.plots.compare import contributions, ranking
from simlearn.plots.diagnosis import confusion
from simlearn.plots.embedding import classifier_margins, embedding, transfer_function, validation_curve
from simlearn.plots.family import family_curve
from simlearn.plots.goodness import epsilon_curves, kernel_curve, margins, pair_margins, trade_off
from simlearn.plots.lessons import lesson
from simlearn.plots.matrix import heatmap, spectrum
from simlearn.plots.sweep import landmark_curves
from simlearn.plots.tasks import shared_landmarks

__all__ = [
    "classifier_margins",
    "confusion",
    "contributions",
    "embedding",
    "epsilon_curves",
    "family_curve",
    "heatmap",
    "kernel_curve",
    "landmark_curves",
    "lesson",
    "margins",
    "pair_margins",
    "ranking",
    "shared_landmarks",
    "spectrum",
    "trade_off",
    "transfer_function",
    "validation_curve",
]
