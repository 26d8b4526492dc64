"""Lesson 2: Balcan, Blum and Srebro's Definition 1, item by item."""

from dataclasses import dataclass, field

import numpy as np
import pandas as pd

from simlearn.data import Dataset
from simlearn.lessons import shapes
from simlearn.lessons.entry import SEED, Lesson, Outcome, Setting
from simlearn.theory.margins import epsilon
from simlearn.theory.representatives import fit_representatives

_FITTED, _HELD_OUT = 120, 80
_TAUS = (0.1, 0.2, 0.3, 0.4, 0.5, 0.6, 0.7, 0.8, 0.9, 1)
_GAP = 1e-2
_RESCUE = 0.1
"""How far epsilon must fall from its value at tau = 1."""


@dataclass(frozen=True, eq=False)
class Good(Outcome):
    """`table` has the held-out epsilon at each tau."""

    tau: float
    gamma: float
    item: int
    votes: pd.DataFrame
    """For each class: its `share` of R, and the chosen item's mean `similarity` to its members of R."""
    items: pd.DataFrame = field(repr=False)
    """The held-out items, with their margins."""
    candidates: pd.DataFrame = field(repr=False)
    """The items that R was sought among, with their membership from 0 to 1."""


def compute(tau: float, gamma: float, item: int, seed: int) -> Good:
    rng = np.random.default_rng(seed)
    points, codes, _ = shapes.three_clumps(_HELD_OUT + _FITTED, rng)
    # The cosine sees no lengths, so they can keep the two kinds of item apart in the picture.
    points *= np.append(rng.uniform(0.25, 0.8, _HELD_OUT), rng.uniform(0.95, 1.2, _FITTED))[:, None]
    data, signs = Dataset.from_items(points, codes, similarity="cosine"), shapes.signs_of(codes)
    held, fitted = np.split(np.arange(len(data)), [_HELD_OUT])
    found = fit_representatives(data.block(fitted, fitted), codes[fitted], gammas=[gamma], taus=_TAUS, tol=_GAP)
    K = data.block(held, fitted)
    margins = signs[held] * ((found.weights[:, 0] * signs[fitted]) @ K.T)
    epsilons, at = [epsilon(at_tau, gamma) for at_tau in margins], _TAUS.index(tau)

    weights = found.weights[at, 0]
    shares, sums = (np.bincount(codes[fitted], values) for values in (weights, weights * K[item]))
    means = np.divide(sums, shares, out=np.full(2, np.nan), where=shares > 0)
    beside = "" if tau == 1 else f" It is {epsilons[-1]:.0%} at τ = 1."
    return Good(
        summary=(
            f"With {tau:.0%} of the examples as representatives, {epsilons[at]:.0%} of the held-out items are not "
            f"clearly more like their own class. That share is ε.{beside} "
            f"Item {item} has a margin of {margins[at, item]:.2f}. {_about_item(codes[item], means)}."
        ),
        holds=min(epsilons) <= epsilons[-1] - _RESCUE if tau == 1 else epsilons[at] <= epsilons[-1] - _RESCUE,
        table=pd.DataFrame({"tau": _TAUS, "epsilon": epsilons}),
        tau=tau,
        gamma=gamma,
        item=item,
        votes=pd.DataFrame({"code": [0, 1], "share": shares, "similarity": means}),
        items=shapes.placed(points[held], codes[held], margin=margins[at]),
        candidates=shapes.placed(points[fitted], codes[fitted], membership=np.minimum(weights * tau * _FITTED, 1)),
    )


def _about_item(code: int, means: np.ndarray) -> str:
    sides = (("its own class", means[code]), ("the other class", means[1 - code]))
    present = [f"{mean:.2f} to {side}" for side, mean in sides if not np.isnan(mean)]
    return f"Its average similarity is {' and '.join(present)}"


LESSON = Lesson(
    name="good",
    title="What “good” means",
    description="A similarity that fails on average over all items can be good over a set R of representatives.",
    explanation=(
        "A similarity K is good if most items are clearly more like the representatives R of their own class than like "
        "the others. In Definition 1, R holds a share τ of the items, and all but a share ε have a margin "
        "E[ℓ ℓ′ K(x, x′) | x′ in R] ≥ γ. Here K is the cosine, and R is picked among the diamonds. At τ = 1, R has "
        "the top-left clump, which is unlike the other orange items and drags their margins down."
    ),
    to_try="Lower τ to 0.5, which keeps the best half as R, and watch the crosses go. Click an item for its margin.",
    settings=(
        Setting("tau", "Share of R, τ", "The least share of the items that the set R must hold.", _TAUS, 1),
        Setting("gamma", "Margin γ", "The lead that an item's own class must have.", (0.02, 0.05, 0.1, 0.15, 0.2), 0.1),
        Setting("item", "Item", "The held-out item to look at. Click it, or type its number.", range(_HELD_OUT), 0),
        SEED,
    ),
    compute=compute,
)
