"""The check's figures for a number as the target."""

from typing import Any

import numpy as np
import pandas as pd

from simlearn.data.sources.cells import batches
from simlearn.evaluate.cross_fit import cross_fit
from simlearn.evaluate.held_out import Fold, Holdout
from simlearn.evaluate.predictions import Residuals, guessed
from simlearn.progress import Progress
from simlearn.theory.regression import fit_weighted_mean

_LANDMARKS, _ROWS = 300, 3_000


def regression_figures(holdout: Holdout, found: Residuals, progress: Progress) -> dict[str, Any]:
    """The fields of `Goodness` that only a number has."""
    by_fold, bounds = zip(*cross_fit(holdout, _by_the_paper, 1, progress), strict=True)
    table = {"label": found.values, "prediction": found.values - found.residuals, "residual": found.residuals}
    return {
        "r2": found.score,
        "r2_interval": found.interval,
        "mae": found.mae,
        "guess_mae": guessed(holdout, np.median).mae,
        "spearman": found.spearman,
        "epsilon": float(np.abs(found.values - holdout.pool(by_fold)).mean()),
        "B": max(bounds),
        "predictions": pd.DataFrame({"id": holdout.data.ids[found.truth.rows], **table}),
    }


def _by_the_paper(fold: Fold, progress: Progress) -> tuple[np.ndarray, float]:
    progress(0.0, "Finding ε and B")
    data, rows = fold.data, np.random.default_rng(fold.seed).permutation(fold.train)[:_ROWS]
    assert data.values is not None
    landmarks = rows[:_LANDMARKS]
    f = fit_weighted_mean(data.block(rows, landmarks), data.values[rows], data.values[landmarks])
    bands = batches(len(fold.test), len(landmarks))
    return np.concatenate([f(data.block(fold.test[band], landmarks)) for band in bands]), f.B
