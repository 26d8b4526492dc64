"""Lesson 9: why a similarity that is right only about close pairs needs a small tau."""

from dataclasses import dataclass, field

import numpy as np
import pandas as pd
from scipy.spatial.distance import cdist

from simlearn.lessons import shapes
from simlearn.lessons.entry import SEED, Lesson, Outcome, Setting
from simlearn.theory.margins import errors
from simlearn.theory.representatives import fit_representatives

_FITTED = _HELD_OUT = 300
_ONE_IN = 5
_ISLANDS = 3
_TAUS = (0.05, 0.1, 0.2, 0.3, 0.5, 0.7, 1)
_RANKS = (1, 3, 10, 30, 100, 300)
_GAMMA, _GAP = 0.01, 1e-2
_RESCUE = 0.1
"""How far the error must fall from its value at tau = 1."""


@dataclass(frozen=True, eq=False)
class Local(Outcome):
    """`table` has the held-out error at each tau."""

    tau: float
    agreement: pd.DataFrame
    """For an island's items: the `share` of their `nearest` items that are of their own class."""
    items: pd.DataFrame = field(repr=False)
    """The held-out items, with their margins."""
    candidates: pd.DataFrame = field(repr=False)
    """The items that R was sought among, with their membership from 0 to 1."""


def compute(tau: float, reach: float, seed: int) -> Local:
    points, codes, is_islander = _crowds_and_islands(np.random.default_rng(seed))
    held, fitted = slice(_HELD_OUT), slice(_HELD_OUT, None)
    K, signs = np.exp(-cdist(points, points[fitted]) / reach), shapes.signs_of(codes)
    weights = fit_representatives(K[fitted], codes[fitted], gammas=[_GAMMA], taus=_TAUS, tol=_GAP).weights[:, 0]
    margins = signs[held] * ((weights * signs[fitted]) @ K[held].T)
    wrong, at = [float(errors(at_tau).mean()) for at_tau in margins], _TAUS.index(tau)

    agrees = codes[fitted][np.argsort(-K[held], axis=1)] == codes[held, None]
    shares = [agrees[is_islander[held], :count].mean() for count in _RANKS]
    beside = f"The best smaller τ gets {min(wrong[:-1]):.0%}." if tau == 1 else f"At τ = 1 it gets {wrong[-1]:.0%}."
    return Local(
        summary=(
            f"At τ = {tau:g}, R gets {wrong[at]:.0%} of the held-out items wrong. {beside} "
            f"The nearest neighbour alone gets {1 - agrees[:, 0].mean():.0%} wrong."
        ),
        holds=(min(wrong) if tau == 1 else wrong[at]) <= wrong[-1] - _RESCUE,
        table=pd.DataFrame({"tau": _TAUS, "error": wrong}),
        tau=tau,
        agreement=pd.DataFrame({"nearest": _RANKS, "share": shares}),
        items=shapes.placed(points[held], codes[held], margin=margins[at]),
        candidates=shapes.placed(points[fitted], codes[fitted], membership=np.minimum(weights[at] * tau * _FITTED, 1)),
    )


def _crowds_and_islands(rng: np.random.Generator) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """A crowd of each class. Around each lie a few small islands of the other class."""
    order = np.arange(_HELD_OUT + _FITTED)
    crowd, is_islander = order % 2, order % _ONE_IN == 0
    around = 0.75 * np.exp(2j * np.pi * (order % _ISLANDS) / _ISLANDS)
    centres = shapes.signs_of(crowd) * (1.1j + 1j * is_islander * around)
    spread = np.where(is_islander, 0.06, 0.14)[:, None]
    return (
        shapes.scattered(centres, 0, rng) + spread * rng.normal(size=(len(order), 2)),
        crowd ^ is_islander,
        is_islander,
    )


LESSON = Lesson(
    name="local",
    title="Only close pairs",
    description="A similarity that is right only about close pairs needs a small τ, unless it is sharpened.",
    explanation=(
        "Here K fades with distance. An island's few close neighbours are of its own class, but the crowd beside it is "
        "not, and many weak votes outweigh a few strong ones. So R must leave most of the crowd out, which makes τ "
        "small. That has a price: Theorem 1's count of landmarks grows as 1/τ. Sharpening K is the other way out."
    ),
    to_try="Shrink τ until the islands are right. Then go back to 1, and cut the reach to 0.1.",
    settings=(
        Setting("tau", "Share of R, τ", "The least share of the items that the set R must hold.", _TAUS, 1),
        Setting("reach", "Reach of K", "The distance over which K fades. Less is sharper.", (0.1, 0.25, 0.5, 1, 2), 1),
        SEED,
    ),
    compute=compute,
)
