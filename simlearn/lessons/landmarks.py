"""Lesson 4: Balcan, Blum and Srebro's Theorem 1, by drawing its landmarks many times."""

from dataclasses import dataclass, field

import numpy as np
import pandas as pd

from simlearn.bounds import bbs_theorem_1
from simlearn.data import Dataset
from simlearn.lessons import shapes
from simlearn.lessons.entry import SEED, Lesson, Outcome, Setting
from simlearn.theory.margins import epsilon, reported_gamma

_POPULATION = _HELD_OUT = 200
_DRAWS = 200
_DRAWS_SHOWN = 25
_COUNTS = (2, 5, 10, 20, 50, 100, 200, 500, 1000, 2000, 5000)
_FURTHER_COUNTS = (10_000, 20_000, 50_000)
"""Tried on the way to a large bound, or the bound would seem to be the least count that is enough."""
# By clump. As in lesson 2, R leaves out the far positives, and holds as many negatives as positives: tau = 1/2.
_MEMBERSHIP = np.array([1.0, 0.0, 0.5])


@dataclass(frozen=True, eq=False)
class Landmarks(Outcome):
    """`table` has, for each count of landmarks, the share of draws in which alpha breaks the promise."""

    d: int
    gamma: float
    epsilon: float
    delta: float
    bound: int
    paths: np.ndarray = field(repr=False)
    """[draw, count]: the margin of an item whose true margin is about gamma, as each draw grows."""
    true_margins: np.ndarray = field(repr=False)
    items: pd.DataFrame = field(repr=False)
    """The held-out items, with their margins under the first draw of `d` landmarks."""


def compute(d: int, tau: float, delta: float, seed: int) -> Landmarks:
    rng = np.random.default_rng(seed)
    points, codes, clumps = shapes.three_clumps(_HELD_OUT + _POPULATION, rng)
    data, signs = Dataset.from_items(points, codes, similarity="cosine"), shapes.signs_of(codes)
    held, population = np.split(np.arange(len(data)), [_HELD_OUT])
    votes = data.block(held, population) * np.outer(signs[held], signs[population])
    membership = _MEMBERSHIP[clumps[population]] * 2 * tau
    true_margins = votes @ membership / membership.sum()
    gamma = reported_gamma(true_margins, fallback=1.0)
    missing, bound = epsilon(true_margins, gamma), bbs_theorem_1(gamma=gamma, tau=tau, delta=delta)

    counts = sorted({*_COUNTS, *(count for count in _FURTHER_COUNTS if count < bound), bound})
    margins = _separators(counts, membership, rng) @ votes.T
    broken = np.array([np.mean([epsilon(draw, gamma / 2) > missing + delta for draw in draws]) for draws in margins])
    table = pd.DataFrame({"n_landmarks": counts, "broken": broken})
    kept_from = np.logical_and.accumulate(broken[::-1] <= delta)[::-1]
    enough = f"{counts[kept_from.argmax()]:,} were enough here" if kept_from.any() else "no count was enough here"
    return Landmarks(
        summary=(
            f"With {d:,} random landmarks, Theorem 1's promise holds in {1 - broken[counts.index(d)]:.0%} of the "
            f"draws. The promise is an error of at most {missing + delta:.1%} at margin γ/2. The theorem asks for "
            f"{bound:,} landmarks, and {enough}."
        ),
        holds=bool(kept_from[counts.index(bound)] and broken[0] > delta),
        table=table,
        d=d,
        gamma=gamma,
        epsilon=missing,
        delta=delta,
        bound=bound,
        paths=margins[:, :_DRAWS_SHOWN, np.abs(true_margins - gamma).argmin()].T,
        true_margins=true_margins,
        items=shapes.placed(points[held], codes[held], margin=margins[counts.index(d), 0]),
    )


def _separators(counts: list[int], membership: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """[count, draw, item]: the size of the proof's alpha, which is 1 / d_1 on each landmark that falls in R.

    Only how often each item is drawn into R matters, so a draw of thousands costs no more than one of ten.
    """
    chances = np.append(membership / len(membership), 1 - membership.mean())
    added = [rng.multinomial(step, chances, _DRAWS)[:, :-1] for step in np.diff(counts, prepend=0)]
    in_r = np.cumsum(added, axis=0)
    return in_r / np.maximum(in_r.sum(axis=2, keepdims=True), 1)


LESSON = Lesson(
    name="landmarks",
    title="Why landmarks work",
    description="Random landmarks estimate every item's margin, and far fewer are needed than Theorem 1 asks for.",
    explanation=(
        "A margin is an average over R, and a sample estimates an average. Give each landmark that falls in R the "
        "weight α = ±1 by its label, scaled to L1 norm 1. Theorem 1: with d = (2/τ)(1 + 8/γ²) log(2/δ) landmarks, all "
        "but a share δ of draws have error at most ε + δ at margin γ/2. These are lesson 2's clumps with R known, so "
        "nothing is fitted."
    ),
    to_try="Raise d until the items lie on the diagonal. Then cut τ to 0.1: most landmarks now miss R.",
    settings=(
        Setting("d", "Landmarks d", "How many landmarks each draw takes.", _COUNTS, 20),
        Setting("tau", "Share of R, τ", "The chance that a random landmark falls in R.", (0.05, 0.1, 0.25, 0.5), 0.5),
        Setting("delta", "Risk δ", "The share of draws that may fail.", (0.01, 0.05, 0.1, 0.2), 0.05),
        SEED,
    ),
    compute=compute,
)
