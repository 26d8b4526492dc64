"""Kar and Jain's goodness under one transfer function, on held-out items."""

from dataclasses import dataclass, field
from typing import Any

import numpy as np
import pandas as pd

from simlearn.data.target import balancing_weights
from simlearn.errors import InputError
from simlearn.evaluate.held_out import Fold
from simlearn.evaluate.intervals import estimate
from simlearn.learn.maps import FeatureMap, opposed_pairs
from simlearn.learn.transfers import Transfer, plan_transfer
from simlearn.progress import report
from simlearn.results.plain import Result
from simlearn.solvers.linear_algebra import one_blas_thread
from simlearn.studies.goodness.held_out_r import HeldOutR
from simlearn.theory.margins import epsilon, errors, reported_gamma
from simlearn.theory.pairs import LOSSES, fit_pair_weights

_FITTED_PAIRS = 300
_PAIRS_FOR_A_MEAN = 4_000
_FITTING_GAMMA_IN_SPREADS = 0.1


@dataclass(frozen=True)
class PairFigures:
    """What one weight function gives.

    Attributes
    ----------
    epsilon, gamma : float
        The share of items that miss the margin, and that margin. With weights in [-B, B], it is gamma / B.
    balanced_error, interval
        The error at margin 0, and its 95% interval.
    """

    epsilon: float
    gamma: float
    balanced_error: float
    interval: tuple[float, float]


@dataclass(frozen=True, eq=False)
class PairGoodness(PairFigures, Result):
    """Kar and Jain's goodness of one class against the rest, with fitted weights. It extends `PairFigures`.

    Attributes
    ----------
    label, transfer, loss
        The class, and the names of the transfer function and the loss.
    uniform : PairFigures
        The same figures with w = 1.
    mean_loss, loss_gamma : float
        The held-out mean of the loss, at the margin that the weights were fitted for.
    items : DataFrame
        Each held-out item's id, label, and G_f with `uniform` and with `fitted` weights.
    """

    label: Any
    transfer: str
    uniform: PairFigures
    loss: str
    mean_loss: float
    loss_gamma: float
    items: pd.DataFrame = field(repr=False)

    def to_frame(self) -> pd.DataFrame:
        rows = [
            (weights, found.epsilon, found.gamma, found.balanced_error, *found.interval)
            for weights, found in (("w = 1", self.uniform), ("fitted", self))
        ]
        return pd.DataFrame(rows, columns=["weights", "epsilon", "gamma_over_B", "balanced_error", "low", "high"])


def single_transfer(choice: Any, loss: str) -> Transfer | None:
    """Check the options before any long work."""
    LOSSES[loss]
    plan = plan_transfer(choice, for_goodness=True)
    if len(plan.candidates) != 1 or not isinstance(plan.candidates[0], Transfer | None):
        raise InputError(f"Goodness is measured under one transfer function, such as 'ramp:5', but got {plan.name!r}.")
    return plan.candidates[0]


@one_blas_thread()
def check_pairs(r: HeldOutR, code: int, transfer: Transfer, loss: str) -> PairGoodness:
    """Pairs and their weights come from the other folds, among the same items as R."""
    K, mass, rng = r.finder.K, r.finder.mass, np.random.default_rng(r.held_out.seed)
    signs = np.where(r.target.codes[r.candidates] == code, 1.0, -1.0)
    anyhow = FeatureMap(rng.integers(len(K), size=(_FITTED_PAIRS, 2)), False, transfer)(K)
    fitting_gamma = float(f"{max(_FITTING_GAMMA_IN_SPREADS * anyhow.std(axis=0).mean(), 1e-9):.2g}")

    def score(fold: Fold) -> np.ndarray:
        """G_f for the test rows: with w = 1, and with fitted weights."""
        report(0.0, "Fitting pair weights")
        K, train, test = r.finder_of(fold).K, r.among_candidates(fold.train), r.among_candidates(fold.test)
        is_positive = signs[train] > 0
        if is_positive.all() or not is_positive.any() or not len(test):
            return np.zeros((2, len(test)))  # no pair can be drawn, so this fold's items are ties
        if transfer.pair_mean is not None:
            uniform = transfer.pair_mean(K[test][:, train[is_positive]], K[test][:, train[~is_positive]])
        else:
            many = FeatureMap(train[opposed_pairs(is_positive, _PAIRS_FOR_A_MEAN, rng)], False, transfer)
            uniform = many(K[test]).mean(axis=1)
        features = FeatureMap(train[opposed_pairs(is_positive, _FITTED_PAIRS, rng)], False, transfer)(K)
        weights = fit_pair_weights(
            features[train], signs[train], balancing_weights(is_positive), fitting_gamma, LOSSES[loss]
        )
        return np.array([uniform, features[test] @ weights / _FITTED_PAIRS])

    tested = np.concatenate([np.flatnonzero(np.isin(r.candidates, test)) for _, test in r.held_out.splits])
    held, mass = np.sort(tested), mass[np.sort(tested)]
    uniform, fitted = signs[held] * np.hstack(list(r.held_out.run(score)))[:, np.argsort(tested)]
    sides, groups = balancing_weights(signs[held] > 0), r.held_out.groups_of(r.candidates[held])
    # The sample favours small classes, so means over items repeat each as often as it stands for.
    as_population = (
        np.repeat(np.arange(len(held)), np.round(10 * mass / mass.min()).astype(int)) if np.ptp(mass) else slice(None)
    )

    def figures(margins: np.ndarray) -> PairFigures:
        gamma = reported_gamma(margins[as_population], fitting_gamma)
        found = estimate(float(sides @ errors(margins)), sides, groups)
        return PairFigures(epsilon(margins[as_population], gamma), gamma, found.error, (found.low, found.high))

    rows = r.candidates[held]
    return PairGoodness(
        **vars(figures(fitted)),
        label=r.target.classes[code],
        transfer=transfer.name,
        uniform=figures(uniform),
        loss=loss,
        mean_loss=LOSSES[loss].mean(fitted[as_population], fitting_gamma),
        loss_gamma=fitting_gamma,
        items=pd.DataFrame(
            {
                "id": r.held_out.data.ids[rows],
                "label": r.held_out.data.labels[rows],
                "uniform": uniform,
                "fitted": fitted,
            }
        ),
    )
