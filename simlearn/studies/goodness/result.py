"""What the goodness check returns."""

import math
from dataclasses import KW_ONLY, dataclass, field
from typing import Any

import numpy as np
import pandas as pd

from simlearn.data.numeric import Task
from simlearn.evaluate.intervals import Verdict
from simlearn.results.plain import Result, for_classes, for_numbers, no_interval
from simlearn.studies.goodness.cautions import Caution
from simlearn.studies.goodness.held_out_r import Triple
from simlearn.studies.goodness.kernel_check import KernelGoodness
from simlearn.studies.goodness.pair_check import PairGoodness
from simlearn.studies.goodness.permanova import Permanova


@dataclass(frozen=True, eq=False)
class ClassGoodness(Result):
    """One class against the rest, item by item.

    Attributes
    ----------
    label, triple
        The class and its (epsilon, gamma, tau).
    items : DataFrame
        Each held-out item's id, label and margin in this task.
    representatives : DataFrame
        The R that was found on all rows: each member's id, label and membership, from 0 to 1.
    """

    label: Any
    triple: Triple
    items: pd.DataFrame = field(repr=False)
    representatives: pd.DataFrame = field(repr=False)

    def to_frame(self) -> pd.DataFrame:
        return self.items.copy()


@dataclass(frozen=True, eq=False)
class SharpenedGoodness(ClassGoodness):
    """The same class under the sharpened similarity, which is a similarity in the sense of Definition 1 too.

    Attributes
    ----------
    formula : str
        The sharpened similarity S, from the similarity K in [-1, 1].
    epsilon, gamma, tau, hinge : float
        Its triple.
    margins : ndarray
        One per labelled row, in row order, in the task of this class against the rest.
    """

    formula: str
    epsilon: float
    gamma: float
    tau: float
    hinge: float
    margins: np.ndarray


@dataclass(frozen=True, eq=False)
class OverallGoodness(Result):
    """All classes together, under R on the similarity as it is.

    An item's margin is half of what its own class's g lies above the highest other. For two classes that is the margin
    of Balcan, Blum and Srebro.

    Attributes
    ----------
    epsilon, gamma : float
        The share of the margins that lie under gamma.
    tau : float
        The least of the classes' taus.
    margins : ndarray
        One per held-out item, in row order. Those under 0 are R's mistakes.
    items : DataFrame
        The same with each item's id and label.
    """

    epsilon: float
    gamma: float
    tau: float
    margins: np.ndarray = field(repr=False)
    items: pd.DataFrame = field(repr=False)

    def to_frame(self) -> pd.DataFrame:
        return self.items.copy()

    def _sentences(self) -> list[str]:
        return [f"(ε, γ, τ) = ({self.epsilon:.2f}, {self.gamma:g}, {self.tau:.2g})"]


@dataclass(frozen=True, eq=False)
class Goodness(Result):
    """Whether a similarity is good for the labels. Every figure is from held-out items.

    A field that has no meaning for the task is NaN, empty or None, and `to_dict` leaves it out.

    Attributes
    ----------
    verdict, summary : str
        "good", "weak", "not good" or "undecided", and the same in plain words.
    task : str
        "classification" or "regression".
    score, score_interval
        What the verdict rests on: the balanced accuracy, or R² for a number, and its 95% interval.
    unadjusted : float or None
        With strata, the same score without them.
    confounder : str or None
        A column within whose values the signal vanishes. The verdict is "undecided" until `strata` is that or "none".
    kept_apart, on_random_folds
        What the folds kept apart beyond your own groups, in words; and the score without that, or None.
    by_nearness : DataFrame
        The held-out items in bands, by their value to the nearest training item, farthest first. A row has the band's
        `low` and `high` value, its `items`, its `score` with `score_low` and `score_high`, and `chance`.
    r2, r2_interval, spearman
        For a number: the share of its variance that the predictions explain, the 95% interval of that, and the rank
        correlation of the predicted and true values.
    mae, guess_mae : float
        For a number: the mean absolute error, and that of guessing the median (with strata, the stratum's mean).
    B, predictions
        For a number: the bound on the weights that bring its mean absolute error to `epsilon`, in Kar and Jain's sense;
        and each held-out item's id, label, prediction and residual (true less predicted).
    balanced_accuracy, accuracy_interval, chance
        The share of items whose class is named right, with every class counting equally; its 95% interval; and what
        guessing gets. The verdict rests on these.
    p_value : float
        The chance of such a score if the labels had nothing to do with the similarity.
    auc : float
        The area under the ROC curve of each class against the rest, averaged over the classes.
    probe : str
        What predicts the labels in most folds: "r", "sharpened" or "neighbours".
    warnings : tuple of Caution
        Why the verdict may mislead. Each has a `cause` and a `text`, which is among the `notes` too.
    sharpened : SharpenedGoodness or None
        The triple and margins of the sharpened similarity, unless the probe is "r".
    balanced_error, interval
        Of R on the similarity as it is: the mean of the two sides' error at margin 0, over the one-vs-rest tasks, and
        its 95% interval.
    overall : OverallGoodness
        The (epsilon, gamma, tau) and the margins of all classes together.
    focus, epsilon, gamma, tau, hinge
        The class that was asked for, or else the one with the lowest recall, and its triple.
    per_class, merged : DataFrame
        A row per class, with its recall and precision; and the pairs of classes that are confused, worst first.
    margins : ndarray
        One per labelled row, in row order, in its own class's task. NaN for a row that was never held out.
    notes : tuple of str
        What to bear in mind.
    pair_goodness, kernel_goodness, curves, permanova
        What `transfer`, `kernel`, `curves` and `permanova` ask for; otherwise None.
    """

    verdict: Verdict
    summary: str
    balanced_error: float = for_classes()
    interval: tuple[float, float] = for_classes(no_interval)
    epsilon: float = math.nan
    gamma: float = for_classes()
    tau: float = for_classes()
    hinge: float = for_classes()
    focus: ClassGoodness = for_classes(lambda: None)
    per_class: pd.DataFrame = for_classes(pd.DataFrame)
    merged: pd.DataFrame = for_classes(pd.DataFrame)
    margins: np.ndarray = for_classes(lambda: np.empty(0))
    notes: tuple[str, ...] = ()
    pair_goodness: PairGoodness | None = for_classes(lambda: None)
    kernel_goodness: KernelGoodness | None = for_classes(lambda: None)
    curves: pd.DataFrame | None = for_classes(lambda: None)
    _: KW_ONLY
    task: Task
    balanced_accuracy: float = for_classes()
    accuracy_interval: tuple[float, float] = for_classes(no_interval)
    r2: float = for_numbers()
    r2_interval: tuple[float, float] = for_numbers(no_interval)
    chance: float
    p_value: float
    auc: float = for_classes()
    mae: float = for_numbers()
    guess_mae: float = for_numbers()
    spearman: float = for_numbers()
    B: float = for_numbers()
    probe: str
    warnings: tuple[Caution, ...]
    unadjusted: float | None
    confounder: str | None
    kept_apart: tuple[str, ...]
    on_random_folds: float | None
    by_nearness: pd.DataFrame = field(repr=False)
    sharpened: SharpenedGoodness | None = for_classes(lambda: None)
    overall: OverallGoodness = for_classes(lambda: None)
    permanova: Permanova | None = None
    predictions: pd.DataFrame = for_numbers(pd.DataFrame)

    @property
    def score(self) -> float:
        return self.r2 if self.task == "regression" else self.balanced_accuracy

    @property
    def score_interval(self) -> tuple[float, float]:
        return self.r2_interval if self.task == "regression" else self.accuracy_interval

    def to_frame(self) -> pd.DataFrame:
        """A row per class; for a number, a row per held-out item."""
        return (self.predictions if self.task == "regression" else self.per_class).copy()

    def other_notes(self) -> tuple[str, ...]:
        """The notes that are neither warnings nor in the summary."""
        return tuple(note for note in self.notes[len(self.warnings) :] if note not in self.summary)


def hardest_first(per_class: pd.DataFrame) -> pd.DataFrame:
    return per_class.sort_values(["recall", "balanced_error"], ascending=[True, False], kind="stable")
