"""Lesson 7: Balcan, Blum and Srebro's Theorem 4, as useless similarities are added to a good one."""

from dataclasses import dataclass, field, replace
from functools import lru_cache
from itertools import islice

import numpy as np
import pandas as pd

from simlearn.data import Dataset, side_by_side
from simlearn.data.combination import Aligned, align
from simlearn.learn.landmark_method import LandmarkMethod
from simlearn.learn.method import TrainingSet
from simlearn.lessons import shapes
from simlearn.lessons.entry import SEED, Lesson, Outcome, Setting
from simlearn.lessons.shapes import accuracy
from simlearn.solvers.ridge import Linear

_HELD_OUT = 200
_LANDMARKS = 10
_USELESS = (0, 1, 3, 10, 30, 60)
_NOISE = 0.15
_GAUSSIAN = {"width": 0.6, "standardize": False}
# Theorem 4 keeps the margin whatever is added, so the L1 learner keeps its C. The L2 learner may choose one each time.
_LEARNERS = {"L1": ("l1-margin", 8.0), "L2": ("svm", "auto")}
_CLEAR_LEAD = 0.03


@dataclass(frozen=True, eq=False)
class Many(Outcome):
    """`table` has each learner's held-out accuracy for each number of useless similarities."""

    useless: int
    weights: pd.DataFrame = field(repr=False)
    """Each similarity's share of each learner's L1 norm. The good one is first."""


def compute(useless: int, labels: int, seed: int) -> Many:
    fits = _fits(labels, seed)
    scores = {name: [fits[count, name][0] for count in _USELESS] for name in _LEARNERS}
    (l1, l1_weights), (l2, l2_weights) = (fits[useless, name] for name in _LEARNERS)
    kind = "similarity" if useless == 1 else "similarities"
    company = f"{useless} useless {kind} beside the good one" if useless else "the good similarity alone"
    alone = f" With the good one alone, they get {scores['L1'][0]:.0%} and {scores['L2'][0]:.0%}." if useless else ""
    return Many(
        summary=(
            f"The L1 learner gets {l1:.0%} of held-out items right, and the L2 learner {l2:.0%}. That is with "
            f"{company}, and {labels} labels.{alone}"
        ),
        holds=min(l1 - l2, (scores["L2"][0] - l2) - (scores["L1"][0] - l1)) > _CLEAR_LEAD,
        table=pd.DataFrame({"useless": _USELESS, **scores}),
        useless=useless,
        weights=pd.DataFrame({"L1": l1_weights, "L2": l2_weights}),
    )


@lru_cache(16)  # so that moving along the curve costs nothing
def _fits(labels: int, seed: int) -> dict[tuple[int, str], tuple[float, np.ndarray]]:
    """By number of useless similarities and learner: the held-out accuracy, and each similarity's share of weight."""
    similarities, fits = _similarities(labels + _HELD_OUT, seed), {}
    fitted, held = np.split(np.arange(labels + _HELD_OUT), [labels])
    for count in _USELESS:
        data = side_by_side(replace(similarities, members=dict(islice(similarities.members.items(), count + 1))))
        training = TrainingSet.of(data, fitted, seed, cv=3)
        for name, (learner, C) in _LEARNERS.items():
            method = LandmarkMethod.of(n_landmarks=_LANDMARKS, sampler="random", transfer=None, learner=learner, C=C)
            predictor = method.uncalibrated().fit(training)
            scorer = predictor.rule.heads[0].scorer
            assert isinstance(scorer, Linear)
            sizes = np.abs(scorer.weights).reshape(_LANDMARKS, -1).sum(axis=0)
            fits[count, name] = accuracy(data, predictor, held), sizes / (sizes.sum() or 1.0)
    return fits


def _similarities(count: int, seed: int) -> Aligned:
    """A Gaussian on XOR, and then copies of it with the items shuffled: alike in every way, but useless."""
    rng = np.random.default_rng(seed)
    points, codes = shapes.shape("xor", count, _NOISE, 0.5, rng)
    order = np.column_stack(np.split(np.arange(count), 2)).ravel()  # the classes take turns
    good = Dataset.from_items(points[order], codes[order], similarity="rbf", similarity_params=_GAUSSIAN)
    alone = align({"good": good})
    useless = {f"useless {number}": good.take(rng.permutation(count), alone.info) for number in range(_USELESS[-1])}
    return replace(alone, members=alone.members | useless)


LESSON = Lesson(
    name="many",
    title="Many similarities",
    description="A learner that seeks an L1 margin is hardly hurt by useless similarities, and an L2 learner is.",
    explanation=(
        "Theorem 4: compare each of d landmarks under all n similarities, and put the n·d values side by side in φ(x). "
        "If a convex mix of the similarities is (ε, γ, τ)-good, a separator α with L1 margin γ/2 is still there, "
        "whatever n is. So the labels that an L1 learner needs grow only as log n, while an L2 learner spreads its "
        "weight over the noise."
    ),
    to_try="Slide the useless similarities from 0 to 30. Then raise the labels to 200: L2 nearly catches up.",
    settings=(
        Setting("useless", "Useless similarities", "How many know nothing of the labels: n − 1.", _USELESS, 30),
        Setting("labels", "Labels", "How many labelled items the learners are fitted to.", (20, 40, 60, 100, 200), 60),
        SEED,
    ),
    compute=compute,
)
