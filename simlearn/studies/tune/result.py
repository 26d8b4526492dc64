"""What tuning returns, and how the trials of the values become one answer."""

from dataclasses import KW_ONLY, dataclass, field
from typing import Any

import numpy as np
import pandas as pd

from simlearn.data.numeric import Task
from simlearn.data.tuned import TunedParams
from simlearn.evaluate.confounders import how_to_answer
from simlearn.evaluate.intervals import Change, Direction, Verdict
from simlearn.evaluate.predictions import ClassPredictions, Predictions, row_by_row
from simlearn.results.plain import Result, for_classes, for_numbers, no_interval
from simlearn.studies.goodness.result import Goodness
from simlearn.studies.tune.adopted import Adopted
from simlearn.studies.tune.grid import Members, shown

# While the interval reaches this far, the data has not shown that the present value will do.
_GAIN_WORTH_HAVING = 0.02
_NAMES = {
    "classification": ("balanced_accuracy", "accuracy_interval", "current_accuracy", "accuracy_gain_interval"),
    "regression": ("r2", "r2_interval", "current_r2", "r2_gain_interval"),
}


@dataclass(frozen=True, eq=False)
class Tuning(Result):
    """A similarity at each value of a parameter. The headline is that of a value chosen without the scored items.

    Attributes
    ----------
    summary, notes
        The answer in plain words, and what to bear in mind.
    parameter, current, value
        The parameter, its present value, and the one to use: the best on the curve, or a single split's choice.
    params : dict
        What to pass to `Dataset.with_params` to get that value. The studies of that dataset choose it again inside
        each fold, so its check states this result's score.
    task, verdict, score, balanced_accuracy, accuracy_interval, r2, r2_interval, chance, balanced_error, interval
        As in `Goodness`, with each fold under the value that it chose.
    current_accuracy, accuracy_gain_interval
        The balanced accuracy at the present value, and the 95% interval of what tuning adds to it.
    current_r2, r2_gain_interval
        The same for a number.
    current_error, gain, gain_interval
        The balanced error of R at the present value, how much tuning lowers it, and the 95% interval of that.
    change : str
        In the score: "better", "worse" or "no real difference".
    confounder : str or None
        A column that may explain the score, and so leaves the verdict undecided.
    fold_values : tuple
        The value that each fold chose from its training rows.
    curve, ticks
        A row per value with its goodness, and the values as text. The best row is slightly optimistic.
    """

    summary: str
    parameter: str
    value: Any
    params: dict[str, Any]
    current: Any
    verdict: Verdict
    balanced_error: float = for_classes()
    interval: tuple[float, float] = for_classes(no_interval)
    current_error: float = for_classes()
    change: Direction = Direction.SAME
    gain: float = for_classes()
    gain_interval: tuple[float, float] = for_classes(no_interval)
    fold_values: tuple[Any, ...] = ()
    curve: pd.DataFrame = field(default_factory=pd.DataFrame)
    notes: tuple[str, ...] = ()
    ticks: tuple[str, ...] = field(default=(), repr=False)
    _: KW_ONLY
    task: Task
    chance: float
    confounder: str | None = None
    balanced_accuracy: float = for_classes()
    accuracy_interval: tuple[float, float] = for_classes(no_interval)
    current_accuracy: float = for_classes()
    accuracy_gain_interval: tuple[float, float] = for_classes(no_interval)
    r2: float = for_numbers()
    r2_interval: tuple[float, float] = for_numbers(no_interval)
    current_r2: float = for_numbers()
    r2_gain_interval: tuple[float, float] = for_numbers(no_interval)

    @property
    def score(self) -> float:
        return self.r2 if self.task == "regression" else self.balanced_accuracy

    def to_frame(self) -> pd.DataFrame:
        return self.curve.copy()


@dataclass(frozen=True, eq=False)
class CheckedValue:
    """The check under one value."""

    goodness: Goodness
    predictions: Predictions
    of_r: ClassPredictions | None
    inner: list[float]
    """For each fold, the score that is found on its training rows alone."""
    folds: list[str]
    """What those rows are known by."""


def summarise_tuning(members: Members, trials: list[CheckedValue], notes: tuple[str, ...]) -> Tuning:
    values = members.values
    at = values.index(members.current)
    chosen = [_best(by_value, at) for by_value in np.array([trial.inner for trial in trials]).T]
    present = trials[at]
    by_row = np.array(chosen)[present.predictions.scored.folds]
    tuned = row_by_row([trial.predictions for trial in trials], by_row)

    curve = pd.DataFrame([_row(trial.goodness) for trial in trials])
    curve.insert(0, "value", pd.Series(values, dtype=object if None in values else None))
    curve.insert(
        curve.columns.get_loc(tuned.metric.column), "folds_choosing", np.bincount(chosen, minlength=len(values))
    )
    best = chosen[0] if len(chosen) == 1 else _best(curve[tuned.metric.column].to_numpy(), at)
    change = tuned.gain_over(present.predictions)
    scores = (tuned.score, tuned.interval, present.predictions.score, (change.low, change.high))
    figures: dict[str, Any] = dict(zip(_NAMES[present.goodness.task], scores, strict=True))
    params = TunedParams(members.changes(values[best]))
    picks = {fold: values[choice] for fold, choice in zip(present.folds, chosen, strict=True)}
    params.tuning = Adopted(members, values[best], picks, tuned)
    return Tuning(
        summary=_summary(members, values[best], tuned, present, change),
        parameter=members.parameter,
        value=values[best],
        params=params,
        current=members.current,
        verdict=tuned.verdict if present.goodness.confounder is None else "undecided",
        change=change.direction,
        fold_values=tuple(values[choice] for choice in chosen),
        curve=curve,
        notes=notes + present.goodness.notes + _edge_note(members, best, change),
        ticks=tuple(map(shown, values)),
        task=present.goodness.task,
        chance=present.goodness.chance,
        confounder=present.goodness.confounder,
        **figures | _of_r(trials, present, by_row),
    )


def _of_r(trials: list[CheckedValue], present: CheckedValue, by_row: np.ndarray) -> dict[str, Any]:
    if present.of_r is None:
        return {}
    tuned = row_by_row([trial.of_r for trial in trials if trial.of_r], by_row, rescale=False).one_vs_rest
    change = tuned.gain_over(present.of_r.one_vs_rest)
    return {
        "balanced_error": tuned.estimate.error,
        "interval": tuned.estimate.interval,
        "current_error": present.goodness.balanced_error,
        "gain": change.gain,
        "gain_interval": (change.low, change.high),
    }


def _row(found: Goodness) -> dict[str, Any]:
    low, high = found.score_interval
    if found.task == "regression":
        figures = {"epsilon": found.epsilon, "B": found.B, "r2": found.r2, "r2_low": low, "r2_high": high}
        return {"verdict": found.verdict, **figures, "mae": found.mae, "probe": found.probe}
    of_r = {"balanced_error": found.balanced_error, "low": found.interval[0], "high": found.interval[1]}
    triple = {"class": found.focus.label, "epsilon": found.epsilon, "gamma": found.gamma, "tau": found.tau}
    headline = {"balanced_accuracy": found.balanced_accuracy, "accuracy_low": low, "accuracy_high": high}
    return {"verdict": found.verdict, **of_r, **triple, **headline, "probe": found.probe}


def _best(by_value: np.ndarray, present: int) -> int:
    """A tie goes to the value nearest the present one."""
    tied = np.flatnonzero(by_value >= by_value.max() - 1e-12)
    return int(tied[np.abs(tied - present).argmin()])


def _summary(members: Members, best: Any, tuned: Predictions, untuned: CheckedValue, change: Change) -> str:
    present, column = untuned.predictions, untuned.goodness.confounder
    if column is not None:
        return f"Undecided: the similarity may tell only the {column!r}, so tuning may too. {how_to_answer(column)}"
    setting, metric = f"{members.parameter} = {shown(members.current)}", tuned.metric
    if change.direction == Direction.WORSE:
        opening = f"Keep {setting}: tuning did worse."
    elif change.direction == Direction.BETTER and best == members.current:
        opening = f"Keep {setting}: the folds gained by tuning, but no one value beats it."
    elif change.direction == Direction.BETTER:
        opening = f"Tuning helps: use {members.parameter} = {shown(best)}, not {shown(members.current)}."
    elif tuned.verdict != "good" or change.high > _GAIN_WORTH_HAVING:
        opening = f"Keep {setting}: tuning is not shown to improve on it."
    else:
        opening = f"Keep {setting}: tuning makes no significant difference."
    return (
        f"{opening} With the value chosen inside each training fold, the {metric.name} on held-out items is "
        f"{metric.text(tuned.score)} ({tuned.verdict}), against {metric.text(present.score)} ({present.verdict}) "
        f"untuned. {' '.join(tuned.scored.conditions)}"
    ).rstrip()


def _edge_note(members: Members, best: int, change: Change) -> tuple[str, ...]:
    value = members.values[best]
    is_scale = isinstance(value, int | float) and not isinstance(value, bool)
    is_floor = best == 0 and isinstance(value, int) and value <= 1
    if change.direction == Direction.BETTER and is_scale and not is_floor and best in (0, len(members.values) - 1):
        return (f"The best value, {shown(value)}, is at the end of those tried. One further out may be better still.",)
    return ()
