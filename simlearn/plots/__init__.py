"""A function per figure, from a result to a Plotly figure. Nothing is computed here."""

from simlearn.plots.embedding import classifier_margins, embedding, transfer_function, validation_curve
from simlearn.plots.goodness import epsilon_curves, kernel_curve, margins, pair_margins, trade_off
from simlearn.plots.matrix import heatmap, spectrum
from simlearn.plots.sweep import landmark_curves

__all__ = [
    "classifier_margins",
    "embedding",
    "epsilon_curves",
    "heatmap",
    "kernel_curve",
    "landmark_curves",
    "margins",
    "pair_margins",
    "spectrum",
    "trade_off",
    "transfer_function",
    "validation_curve",
]
