"""Lesson 6: Kar and Jain's DSELECT, step by step, against random landmarks."""

from dataclasses import dataclass, field
from functools import lru_cache

import numpy as np
import pandas as pd

from simlearn.data import Dataset
from simlearn.data.reading import counted
from simlearn.learn.landmark_method import LandmarkMethod
from simlearn.learn.method import TrainingSet
from simlearn.lessons import shapes
from simlearn.lessons.entry import SEED, Lesson, Outcome, Setting
from simlearn.lessons.shapes import accuracy

_FITTED = _HELD_OUT = 160
_CLUMPS = 8
_STEPS = tuple(range(1, 13))
_STARTS = 10
_SAMPLERS = ("dselect", "random")
_GAUSSIAN = {"width": 0.35, "standardize": False}
_C = 1.0
_CLEAR_LEAD = 0.03


@dataclass(frozen=True, eq=False)
class Diverse(Outcome):
    """`table` has each sampler's held-out accuracy at each count, as the mean of several starts."""

    d: int
    items: pd.DataFrame = field(repr=False)
    """The items that landmarks are chosen from."""
    picks: dict[str, np.ndarray] = field(repr=False)
    """By sampler, the first start's landmarks in order of choice, as positions in `items`."""


def compute(d: int, outliers: int, seed: int) -> Diverse:
    points, codes = _points(outliers, seed)
    runs = {sampler: _runs(sampler, outliers, seed) for sampler in _SAMPLERS}
    table = pd.DataFrame({"n_landmarks": _STEPS, **{name: scores.mean(axis=0) for name, (scores, _) in runs.items()}})
    diverse, random = table.loc[d - 1, list(_SAMPLERS)]
    wasted = {name: (picks[:, :d] < outliers).sum(axis=1).mean() for name, (_, picks) in runs.items()}
    on_outliers = f" DSELECT spends {wasted['dselect']:.1f} of them on outliers, and random {wasted['random']:.1f}."
    return Diverse(
        summary=(
            f"DSELECT gets {diverse:.0%} of held-out items right, and random choice {random:.0%}. That is with "
            f"{counted(d, 'landmark')}, on average over {_STARTS} starts.{on_outliers if outliers else ''}"
        ),
        holds=bool((random - diverse if outliers else diverse - random) > _CLEAR_LEAD),
        table=table,
        d=d,
        items=shapes.placed(points[:_FITTED], codes[:_FITTED]),
        picks={name: picks[0, :d].copy() for name, (_, picks) in runs.items()},
    )


def _points(outliers: int, seed: int) -> tuple[np.ndarray, np.ndarray]:
    """Clumps of alternating class round a circle. The first few items of each half are strewn far outside it."""
    rng, order = np.random.default_rng(seed), np.arange(_FITTED + _HELD_OUT)
    far = rng.uniform(1.9, 2.4, len(order)) * np.exp(2j * np.pi * rng.random(len(order)))
    centres = np.where(order % _FITTED < outliers, far, np.exp(2j * np.pi * order / _CLUMPS))
    return shapes.scattered(centres, 0.1, rng), order % 2


@lru_cache(32)  # so that stepping through the landmarks costs nothing
def _runs(sampler: str, outliers: int, seed: int) -> tuple[np.ndarray, np.ndarray]:
    """[start, step]: the held-out accuracy, and the landmark that was added."""
    data = Dataset.from_items(*_points(outliers, seed), similarity="rbf", similarity_params=_GAUSSIAN)
    fitted, held = np.split(np.arange(len(data)), [_FITTED])
    method = LandmarkMethod.of(sampler=sampler, transfer=None, learner="least-squares", C=_C).uncalibrated()
    scores, picks = [], []
    for start in range(_STARTS):
        training = TrainingSet.of(data, fitted, seed * _STARTS + start, cv=2)
        predictors = [method.at(count).fit(training) for count in _STEPS]
        scores.append([accuracy(data, predictor, held) for predictor in predictors])
        picks.append(predictors[-1].rule.landmarks)
    return np.array(scores), np.array(picks)


LESSON = Lesson(
    name="diverse",
    title="Diverse landmarks",
    description="DSELECT covers the data with fewer landmarks than random choice, unless outliers mislead it.",
    explanation=(
        "Two landmarks in one clump give nearly the same feature, and a clump without one is invisible. DSELECT starts "
        "at a random item, and keeps adding the item x with the least Σ K(x, x′) over the landmarks x′ chosen so far. "
        "It seeks the unusual, and nothing is more unusual than an outlier."
    ),
    to_try="Step d from 1 to 8, and watch DSELECT visit each clump. Then add 20 outliers.",
    settings=(
        Setting("d", "Landmarks d", "How many steps each sampler has taken.", _STEPS, 8),
        Setting(
            "outliers", "Outliers", f"How many of the {_FITTED} items lie far from all clumps.", (0, 2, 4, 8, 12, 20), 0
        ),
        SEED,
    ),
    compute=compute,
)
