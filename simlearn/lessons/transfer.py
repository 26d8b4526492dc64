"""Lesson 5: Kar and Jain's transfer functions, and choosing one on too few labels."""

from dataclasses import dataclass, field
from functools import lru_cache
from typing import Any

import numpy as np
import pandas as pd

from simlearn.data import Dataset
from simlearn.learn.landmark_method import LandmarkMethod
from simlearn.learn.method import TrainingSet
from simlearn.learn.transfers import FTUNE_SLOPES, Transfer, plan_transfer
from simlearn.lessons import shapes
from simlearn.lessons.entry import SEED, Lesson, Outcome, Setting
from simlearn.lessons.shapes import accuracy

_FITTED, _HELD_OUT = 200, 300
_LANDMARKS = _PAIRS = 30
_REPEATS = 12
_DIMENSIONS = 10
_SEPARATION = 1.5
_UNIT = 0.003
_WILD_SHARE = 0.15
_CASES = {
    "spikes": "some values are wildly wrong",
    "hubs": "some items are similar to everything, and others to nothing",
}
_SLOPES: tuple[int | str, ...] = ("identity", *FTUNE_SLOPES, "sign")
_FUNCTIONS = {slope: slope if isinstance(slope, str) else f"ramp:{slope}" for slope in _SLOPES}
_CLEAR_LEAD = 0.03


@dataclass(frozen=True, eq=False)
class Transfers(Outcome):
    """`table` has the held-out accuracy of each slope in each case."""

    case: str
    slope: int | str
    tuned: pd.DataFrame
    """For each small sample: the function that FTUNE chose, its `validation` accuracy and its `held_out` accuracy."""
    curve: pd.DataFrame = field(repr=False)
    """The chosen f against z."""
    differences: np.ndarray = field(repr=False)


def compute(case: str, slope: int | str, labels: int, seed: int) -> Transfers:
    scores = {name: _accuracies(name, seed) for name in _CASES}
    tuned = pd.DataFrame(_tuned(case, labels, seed), columns=["transfer", "validation", "held_out"])
    claimed, real = tuned["validation"].mean(), tuned["held_out"].mean()
    own, at = scores[case], _SLOPES.index(slope)
    ramp = "" if isinstance(slope, str) else f" This ramp gets {own[at]:.0%}."
    z = np.linspace(-1, 1, 2001)
    [function] = plan_transfer(_FUNCTIONS[slope]).candidates
    assert isinstance(function, Transfer)
    data = _dataset(case, seed)
    to_landmarks = data.block(np.arange(_FITTED, len(data)), np.arange(_LANDMARKS))
    leads = {name: found[-1] - found[0] for name, found in scores.items()}
    return Transfers(
        summary=(
            f"With {case}, the identity gets {own[0]:.0%} of held-out items right, and the sign {own[-1]:.0%}.{ramp} "
            f"FTUNE's pick averages {claimed:.0%} on the items that chose it, and {real:.0%} on held-out ones."
        ),
        holds=bool(leads["spikes"] > _CLEAR_LEAD and leads["hubs"] < -_CLEAR_LEAD and claimed > real + _CLEAR_LEAD),
        table=pd.DataFrame({"slope": list(map(str, _SLOPES)), **scores}),
        case=case,
        slope=slope,
        tuned=tuned,
        curve=pd.DataFrame({"z": z, "f": function(z)}),
        differences=np.diff(to_landmarks, axis=1).ravel(),
    )


def _dataset(case: str, seed: int) -> Dataset:
    """Inner products of two overlapping clouds, which are small beside the fault that each case adds."""
    rng, count = np.random.default_rng(seed), _FITTED + _HELD_OUT
    codes = np.arange(count) % 2
    points = rng.normal(size=(count, _DIMENSIONS))
    points[:, 0] += _SEPARATION * shapes.signs_of(codes)
    K = _UNIT * points @ points.T
    if case == "spikes":
        spikes = np.triu(rng.uniform(-0.4, 0.4, K.shape) * (rng.random(K.shape) < _WILD_SHARE), 1)
        return Dataset.from_matrix(K + spikes + spikes.T, codes, kind="similarity")
    popularity = rng.uniform(-0.4, 0.4, count)
    return Dataset.from_matrix(K + popularity + popularity[:, None], codes, kind="similarity")


# The two experiments are remembered apart, since most settings change only one of them or neither.
@lru_cache(32)
def _accuracies(case: str, seed: int) -> tuple[float, ...]:
    data = _dataset(case, seed)
    fitted, held = np.split(np.arange(len(data)), [_FITTED])
    training = TrainingSet.of(data, fitted, seed, cv=_last_quarter(_FITTED))
    return tuple(accuracy(data, _method(name).fit(training), held) for name in _FUNCTIONS.values())


@lru_cache(32)
def _tuned(case: str, labels: int, seed: int) -> tuple[tuple[str, float, float], ...]:
    """Kar and Jain's protocol on several small samples: fit on some rows, choose on the rest, and keep that fit."""
    data, rng, found = _dataset(case, seed), np.random.default_rng(seed), []
    for repeat in range(_REPEATS):
        # Neighbours are of opposite classes, so both sides of the split are balanced.
        rows = (2 * rng.permutation(_FITTED // 2)[: labels // 2, None] + [0, 1]).ravel()
        training = TrainingSet.of(data, rows, seed + repeat, cv=_last_quarter(labels))
        predictor = _method("ftune-s", C=1, refit=False).fit(training)
        rule = predictor.rule
        validation = next(trial.score for trial in rule.trials if trial.transfer == rule.transfers[0])
        found.append((rule.transfers[0], validation, accuracy(data, predictor, np.arange(_FITTED, len(data)))))
    return tuple(found)


def _method(transfer: str, **options: Any) -> LandmarkMethod:
    return LandmarkMethod.of(
        n_landmarks=_LANDMARKS, sampler="random", transfer=transfer, n_pairs=_PAIRS, learner="least-squares", **options
    ).uncalibrated()


def _last_quarter(count: int) -> list[tuple[np.ndarray, ...]]:
    return [tuple(np.split(np.arange(count), [count - count // 4]))]


LESSON = Lesson(
    name="transfer",
    title="Transfer functions",
    description="No transfer function is best everywhere, and choosing one on few labels overfits.",
    explanation=(
        "Kar and Jain's feature for a pair is f(z), with z = K(x, x⁺) − K(x, x⁻). The identity keeps the size of z, "
        "and the sign only its direction; ramps lie between. The sign caps a spike, a wildly wrong value. But a hub, "
        "which is similar to everything, wins its pair for every x, and the sign then says nothing. FTUNE keeps the "
        "ramp that validates best."
    ),
    to_try="Switch from spikes to hubs, and the winner flips. Then give FTUNE 200 labels.",
    settings=(
        Setting("case", "Fault", "What is wrong with the similarity.", tuple(_CASES), "spikes", _CASES),
        Setting("slope", "Slope of f", "How steep f is, from the identity to the sign.", _SLOPES, 5),
        Setting(
            "labels",
            "Labels for FTUNE",
            "The size of each sample. Three quarters fit each ramp, and a quarter chooses among them.",
            (16, 24, 48, 96, 200),
            24,
        ),
        SEED,
    ),
    compute=compute,
)
