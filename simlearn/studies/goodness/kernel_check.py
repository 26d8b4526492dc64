"""Kernel goodness on held-out items, and the trade-off that Theorem 3 makes of it."""

from dataclasses import asdict, dataclass
from typing import Any

import numpy as np
import pandas as pd

from simlearn.bounds import bbs_theorem_3
from simlearn.data.splits import population_weights, stratified_sample
from simlearn.data.target import balancing_weights
from simlearn.evaluate.held_out import Fold
from simlearn.progress import report
from simlearn.results.plain import Result
from simlearn.solvers.linear_algebra import one_blas_thread
from simlearn.studies.goodness.held_out_r import HeldOutR
from simlearn.theory.kernel import KERNEL_NEGATIVE_SHARE, negative_share, separators, spectrum
from simlearn.theory.margins import errors

_MOST_ITEMS = 800
_CS = np.geomspace(1e-2, 1e2, 9).tolist()
_EPSILON_ALLOWANCE = 0.05
_EPSILON_1 = 0.05


@dataclass(frozen=True, eq=False)
class KernelGoodness(Result):
    """Definition 2 for one class against the rest, on the unmapped kernel divided by its largest diagonal entry.

    Attributes
    ----------
    label, summary
        The class, and the answer in plain words. If the similarity is no kernel, the other fields are None.
    epsilon, gamma, balanced_error : float
        The held-out hinge loss at the margin gamma, and the error at margin 0.
    curve : DataFrame
        Those three figures for separators of each norm.
    trade_off : DataFrame
        Theorem 3's (epsilon, gamma, tau) along c. It promises one of these rows, without saying which.
    """

    label: Any
    summary: str
    epsilon: float | None = None
    gamma: float | None = None
    balanced_error: float | None = None
    curve: pd.DataFrame | None = None
    trade_off: pd.DataFrame | None = None

    def to_frame(self) -> pd.DataFrame:
        return pd.DataFrame(columns=["gamma", "epsilon", "balanced_error"]) if self.curve is None else self.curve.copy()


@one_blas_thread()
def check_kernel(r: HeldOutR, code: int) -> KernelGoodness:
    held_out = r.held_out
    data, label, codes = held_out.data, r.target.classes[code], r.target.codes[held_out.rows]
    items = r.candidates[
        stratified_sample(r.target.codes[r.candidates], _MOST_ITEMS, np.random.default_rng(held_out.seed))
    ]
    sample = np.searchsorted(held_out.rows, items)
    K = data.raw_block(items, items)
    if why_not := _why_not_a_kernel(K, data.kind):
        return KernelGoodness(label, f"This is not a kernel: {why_not}. Neither the verdict nor landmarks need one.")
    signs, mass = np.where(codes[sample] == code, 1.0, -1.0), population_weights(codes, sample)

    margins, norms = np.full((len(_CS), len(K)), np.nan), np.full(len(_CS), 1e-12)

    def score(fold: Fold) -> None:
        report(0.0, "Fitting separators")
        own = K if fold.data is data else fold.data.raw_block(items, items)
        own = own / (np.abs(own.diagonal()).max() or 1.0)
        train, test = np.isin(items, fold.train), np.isin(items, fold.test)
        fits = separators(own[train][:, train], signs[train], mass[train] / mass.mean(), _CS)
        for place, (beta, norm) in enumerate(fits):
            margins[place, test] = signs[test] * (own[test][:, train] @ beta)
            norms[place] = max(norms[place], norm)

    list(held_out.run(score))
    held = ~np.isnan(margins[0])
    curve = pd.DataFrame(
        {
            "gamma": np.minimum(1 / norms, 1.0),  # a smaller gamma only allows a longer beta
            "epsilon": np.average(np.maximum(0.0, 1 - margins[:, held]), axis=1, weights=mass[held]),
            "balanced_error": errors(margins[:, held]) @ balancing_weights(signs[held] > 0),
        }
    )
    near_best = curve[curve["epsilon"] <= curve["epsilon"].min() + _EPSILON_ALLOWANCE]
    gamma, epsilon, error = map(float, near_best.loc[near_best["gamma"].idxmax()])
    summary = (
        f"As a kernel it is ({epsilon:.2f}, {gamma:.2g})-good in hinge loss for {str(label)!r}, "
        f"with a balanced error of {error:.1%} on held-out items."
    )
    if len(sample) < len(codes):
        summary += f" This rests on a sample of {len(sample):,} items."
    return KernelGoodness(label, summary, epsilon, gamma, error, curve, _trade_off(epsilon, gamma))


def _why_not_a_kernel(K: np.ndarray, kind: str) -> str | None:
    if kind == "distance":
        return "it is a distance"
    if not np.allclose(K, K.T, atol=1e-6 * np.abs(K).max()):
        return "it is not symmetric"
    if (share := negative_share(spectrum(K))) > KERNEL_NEGATIVE_SHARE:
        return f"{share:.1%} of its spectrum is negative"
    return None if K.diagonal().max() > 0 else "it is zero everywhere"


def _trade_off(epsilon: float, gamma: float) -> pd.DataFrame:
    """From the least c that keeps tau at most 1 to the greatest that keeps gamma so."""
    least = 1.01 * max(1.0, 2 * _EPSILON_1 + epsilon)
    greatest = max((1 + epsilon / (2 * _EPSILON_1)) / gamma**2, least)
    rows = [
        {"c": c, **asdict(bbs_theorem_3(epsilon_0=epsilon, gamma=gamma, epsilon_1=_EPSILON_1, c=c))}
        for c in np.geomspace(least, greatest, 25).tolist()
    ]
    return pd.DataFrame(rows)
