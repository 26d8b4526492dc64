"""What a sweep returns, and the reading of its curves."""

from dataclasses import dataclass, field
from typing import Any

import numpy as np
import pandas as pd

from simlearn.data.reading import counted
from simlearn.evaluate.confounders import batch_effect
from simlearn.evaluate.held_out import HeldOut
from simlearn.evaluate.intervals import Direction
from simlearn.evaluate.predictions import ClassPredictions, Predictions
from simlearn.learn.choosing import best, choose
from simlearn.learn.landmark_method import STANDARD_ERRORS_TO_GROW
from simlearn.learn.options import ModelOptions
from simlearn.results.names import method_name
from simlearn.results.plain import Result


@dataclass(frozen=True, eq=False)
class Point:
    """A method at one count, or a baseline."""

    name: str
    count: int
    predictions: Predictions
    options: ModelOptions | None = None
    """None for a baseline."""
    is_model: bool = False
    """Whether it is the model that `n_landmarks` asks for."""
    is_capped: bool = False
    """Whether "auto" stopped there to limit memory and time."""

    @property
    def errors(self) -> np.ndarray:
        return self.predictions.errors


@dataclass(frozen=True, eq=False)
class Sweep(Result):
    """Held-out balanced accuracy, or R² for a number, for each method and landmark count.

    Attributes
    ----------
    summary, notes
        The answer in plain words, and what to bear in mind.
    method, n_landmarks, score
        The point that the answer is about, which the plot rings. For a model, they are what `fit` states.
    is_model : bool
        Whether that point is the one model that was asked for, and not a pick among counts or methods.
    metric : str
        The score's column in the tables: "balanced_accuracy" or "r2".
    sufficient_count, sufficient_method
        The count that "auto" takes; or without it, the smallest that no other clearly beats. None if that is not shown
        to beat guessing.
    is_rising : bool
        Whether that count is the largest that was tried, by "auto" or from the list, while there are more items. More
        landmarks may do better.
    majority_rate, chance_rate : float
        The accuracy of always guessing the largest class, and the balanced accuracy of any guess; 0 for a number.
    curves, baselines : DataFrame
        A row per method and count, and per baseline: the figures of the pooled predictions, with standard errors.
        For a number they hold `r2` and the mean absolute error, `mae`.
    splits, held_out
        A row per method, count and split, and the folds themselves.
    """

    summary: str
    method: str
    n_landmarks: int
    score: float
    is_model: bool
    metric: str
    sufficient_count: int | None
    sufficient_method: str | None
    is_rising: bool
    majority_rate: float
    chance_rate: float
    curves: pd.DataFrame
    baselines: pd.DataFrame
    splits: pd.DataFrame
    notes: tuple[str, ...]
    held_out: HeldOut = field(repr=False)

    def to_frame(self) -> pd.DataFrame:
        """A row per method, count and split. For a baseline, n_landmarks is the comparisons that it needs."""
        return self.splits.copy()

    def _main_table(self) -> pd.DataFrame:
        return self.curves


def summarise_sweep(
    points: list[Point], baselines: list[Point], held_out: HeldOut, notes: tuple[str, ...], available: int
) -> Sweep:
    """`available` is the number of items that may be landmarks in every fold."""
    models = [point for point in points if point.is_model]
    is_auto = any(point.options and point.options.n_landmarks == "auto" for point in models)
    entrants = models if is_auto else points
    enough = _fewest_as_good(entrants)
    learns = best(entrants).predictions.beats_chance(tries=len(entrants))
    is_at_the_top = enough.is_capped if is_auto else enough.count == max(point.count for point in points) < available
    is_rising = learns and is_at_the_top
    answer = _fewest_as_good(models) if models else enough
    found = answer.predictions

    sentences = [_about_the_count(answer, enough, points, is_rising), found.sentence]
    sentences += batch_effect(held_out.data, found)
    if not learns:
        sentences.append("No count tried is shown to beat guessing.")
    if baselines:
        sentences.append(_against_baselines(found, baselines))
    curves = pd.DataFrame([{"method": one.name, "n_landmarks": one.count, **_figures(one)} for one in points])
    return Sweep(
        summary=" ".join(sentences),
        method=answer.name,
        n_landmarks=answer.count,
        score=found.score,
        is_model=len(models) == 1,
        metric=found.metric.column,
        sufficient_count=enough.count if learns else None,
        sufficient_method=enough.name if learns else None,
        is_rising=is_rising,
        majority_rate=found.majority if isinstance(found, ClassPredictions) else 0.0,
        chance_rate=found.chance,
        curves=curves,
        baselines=pd.DataFrame(
            [{"method": one.name, **_figures(one)} for one in baselines], columns=curves.columns.drop("n_landmarks")
        ),
        splits=pd.concat([_by_split(some) for some in (points, baselines) if some], ignore_index=True),
        notes=tuple(dict.fromkeys(notes)),
        held_out=held_out,
    )


def _fewest_as_good(points: list[Point]) -> Point:
    return choose(sorted(points, key=lambda point: (point.count, -point.predictions.score)), STANDARD_ERRORS_TO_GROW)


def _about_the_count(answer: Point, enough: Point, points: list[Point], is_rising: bool) -> str:
    subject, landmarks = "The model", counted(answer.count, "landmark")
    if len({point.name for point in points}) > 1:
        subject = "The best choice"
        landmarks += f" ({method_name(answer.name, not answer.predictions.metric.is_share)})"
    if answer.is_model or len({point.count for point in points}) == 1:
        is_exact = answer.is_model or max(answer.predictions.comparisons) == answer.count
        taken = f"{subject} takes {'' if is_exact else 'at most '}{landmarks}"
        if enough.count > answer.count:
            return f"{taken}, and more would do better."
        return f"{taken}, and more may do better." if is_rising and answer.is_model and len(points) > 1 else f"{taken}."
    if answer.count < max(point.count for point in points):
        return f"A model of {landmarks} does as well as any larger one that was tried."
    if is_rising:
        return f"The curve is still rising at {landmarks}, the most that were tried."
    return f"The model needs every training item, which makes {landmarks}."


def _against_baselines(found: Predictions, baselines: list[Point]) -> str:
    rival = best(baselines)
    direction = rival.predictions.gain_over(found).direction
    if direction == Direction.BETTER:
        return f"A baseline does better ({rival.name}, {found.metric.text(rival.predictions.score)})."
    return "It beats every baseline." if direction == Direction.WORSE else "No baseline does clearly better."


def _figures(point: Point) -> dict[str, Any]:
    found = point.predictions
    figures = {"comparisons": float(np.mean(found.comparisons)), **found.figures}
    if isinstance(found, ClassPredictions):
        figures["accuracy_se"] = found.plain_errors.estimate.standard_error
    return figures | {f"{found.metric.column}_se": found.estimate.standard_error}


def _by_split(points: list[Point]) -> pd.DataFrame:
    def rows_of(point: Point) -> dict[str, Any]:
        found, options = point.predictions, point.options
        about: dict[str, Any] = {"method": point.name, "is_baseline": options is None}
        if options is None:
            about["n_landmarks"] = found.comparisons
        else:
            about |= {
                "sampler": options.sampler_name,
                "transfer": options.transfer.name,
                "learner": options.learner.name,
            }
            about |= {"n_landmarks": point.count, "chosen": found.choices}
        about |= {"comparisons": found.comparisons, "split": range(len(found.comparisons))}
        about |= found.figures_by_fold().to_dict("list")
        return {name: own if np.ndim(own) else [own] * len(found.comparisons) for name, own in about.items()}

    each = [rows_of(point) for point in points]
    table = pd.DataFrame({name: [value for own in each for value in own[name]] for name in each[0]})
    return table.sort_values("split", kind="stable")
