"""Lesson 8: four ways to a score that is too optimistic, each beside the correct one."""

import math
from collections.abc import Callable
from dataclasses import dataclass, field

import numpy as np
import pandas as pd

from simlearn.data import Dataset
from simlearn.data.separation import NONE
from simlearn.lessons import shapes
from simlearn.lessons.entry import SEED, Lesson, Outcome, Setting
from simlearn.studies.goodness.check import check_goodness
from simlearn.studies.goodness.result import Goodness
from simlearn.studies.goodness.study import GoodnessStudy
from simlearn.theory.margins import errors
from simlearn.theory.representatives import RepresentativeFinder, default_tau

_DIMENSIONS = 100
_GAUSSIAN = {"width": 6.0, "standardize": False}
_COPIES = 4
_RARE_ONE_IN = 10
_CLEAR_OPTIMISM = 0.15


@dataclass(frozen=True, eq=False)
class Fooling(Outcome):
    """`table` has the optimistic error, and the correct one with its interval."""

    wrong_way: str
    right_way: str
    least_error: float
    """What the best of all rules would get, at this signal."""
    items: pd.DataFrame = field(repr=False)
    """Each item's code, and its margin found the `wrong` way and the `right` way."""


@dataclass(frozen=True)
class _Cloud:
    """Random points, whose classes lie `signal` standard deviations apart."""

    count: int
    signal: float
    seed: int

    def data(self, rare_one_in: int = 2, copies: int = 1, grouped: bool = False) -> Dataset:
        rng, things = np.random.default_rng(self.seed), np.arange(self.count) // copies
        codes = (things % rare_one_in > 0).astype(int)
        points = rng.normal(size=(self.count, _DIMENSIONS))[things] + rng.normal(0, 0.1, (self.count, _DIMENSIONS))
        points[:, 0] += self.signal / 2 * shapes.signs_of(codes)
        groups = things if grouped else NONE
        return Dataset.from_items(points, codes, similarity="rbf", similarity_params=_GAUSSIAN, groups=groups)

    def check(self, data: Dataset) -> Goodness:
        return check_goodness(data, random_state=self.seed)


_Sprung = tuple[Dataset, np.ndarray, Goodness]
"""The data, its margins found the wrong way, and the honest check."""


def _diagonal(cloud: _Cloud) -> _Sprung:
    data = cloud.data()
    K, signs = _matrix(data)
    return data, signs * (K @ signs) / len(K), cloud.check(data)


def _fitted(cloud: _Cloud) -> _Sprung:
    data = cloud.data()
    K, signs = _matrix(data)
    finder = RepresentativeFinder(K, np.ones(len(K)))
    [weights] = finder.find(signs[None], np.ones((1, len(K))), np.array([default_tau(signs)]))
    return data, signs * (finder.K @ (weights * signs)), cloud.check(data)


def _imbalance(cloud: _Cloud) -> _Sprung:
    data = cloud.data(rare_one_in=_RARE_ONE_IN)
    study = GoodnessStudy(data, seed=cloud.seed)
    # With R everything, the large class outvotes the small one.
    return data, study.report(tau=1).margins, study.report()


def _replicates(cloud: _Cloud) -> _Sprung:
    data = cloud.data(copies=_COPIES)
    return data, cloud.check(data).margins, cloud.check(cloud.data(copies=_COPIES, grouped=True))


def _matrix(data: Dataset) -> tuple[np.ndarray, np.ndarray]:
    return data.block(np.arange(len(data)), np.arange(len(data))), shapes.signs_of(data.codes)


@dataclass(frozen=True)
class _Trap:
    wrong_way: str
    right_way: str
    spring: Callable[[_Cloud], _Sprung]


_TRAPS = {
    "diagonal": _Trap("letting each item vote for itself", "holding each item out", _diagonal),
    "fitted": _Trap("scoring the rows that R was fitted to", "scoring held-out rows", _fitted),
    "imbalance": _Trap("counting items when 90% are positive", "weighing the classes equally", _imbalance),
    "replicates": _Trap("splitting replicates between folds", "keeping replicates in one fold", _replicates),
}


def compute(trap: str, signal: float, items: int, seed: int) -> Fooling:
    chosen = _TRAPS[trap]
    data, margins, honest = chosen.spring(_Cloud(items, signal, seed))
    wrong, (low, high) = float(errors(margins).mean()), honest.interval
    truth = "On labels that are pure noise" if signal == 0 else "On classes that really differ"
    least = math.erfc(signal / 2 / math.sqrt(2)) / 2  # the share of a class that lies beyond the midpoint
    return Fooling(
        summary=(
            f"{truth}, the wrong way gives {wrong:.0%} error, and the right way {honest.balanced_error:.0%}. "
            f"{_about_the_signal(signal, least, high)} The mistake is {chosen.wrong_way}."
        ),
        holds=wrong < honest.balanced_error - _CLEAR_OPTIMISM,
        table=pd.DataFrame(
            [{"flattering_error": wrong, "balanced_error": honest.balanced_error, "low": low, "high": high}]
        ),
        wrong_way=chosen.wrong_way,
        right_way=chosen.right_way,
        least_error=least,
        items=pd.DataFrame({"code": data.codes, "wrong": margins, "right": honest.margins}),
    )


def _about_the_signal(signal: float, least_error: float, highest_error: float) -> str:
    """A faint signal moves the bars so little that it must be put into words."""
    if signal == 0:
        return "Guessing gives 50%."
    finding = "The right way finds the signal" if highest_error < 0.5 else "The signal is too faint to find here"
    return f"{finding}: guessing gives 50%, and the best possible rule {least_error:.0%}."


LESSON = Lesson(
    name="fooling",
    title="How to fool yourself",
    description="Four everyday mistakes each make pure noise look like a good similarity.",
    explanation=(
        "Definition 1 is about a new item x. A small ε means nothing if x had a hand in its own margin: through the "
        "diagonal K(x, x), through an R that was fitted to its label ℓ, or through a replicate on the other side of "
        "the split. And when 90% of items are positive, saying “positive” every time has ε = 0.1."
    ),
    to_try="Go through the four mistakes. Then raise Signal to 4, and see the right way find it.",
    settings=(
        Setting(
            "trap",
            "Mistake",
            "The wrong way to measure.",
            tuple(_TRAPS),
            "diagonal",
            {name: trap.wrong_way for name, trap in _TRAPS.items()},
        ),
        Setting(
            "signal", "Signal", "How far apart the classes really are, in standard deviations.", (0, 1, 2, 4, 6), 0
        ),
        Setting("items", "Items", "How many items there are.", (80, 120, 200, 320), 200),
        SEED,
    ),
    compute=compute,
)
