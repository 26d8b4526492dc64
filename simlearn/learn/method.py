"""What every way of learning has in common. A `Method` is fitted to a `TrainingSet`, and gives a `Predictor`."""

from collections.abc import Callable, Hashable
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any, Protocol, TypeVar

import numpy as np

from simlearn.data import Dataset
from simlearn.data.target import Average, Target

Work = TypeVar("Work")


@dataclass(frozen=True, eq=False)
class TrainingSet:
    """The `rows` of `data` that a method may learn from. Its `target` knows the label of no other row."""

    data: Dataset
    target: Target
    rows: np.ndarray
    seed: int
    unlabelled: np.ndarray
    """Further items, which a method may take as landmarks."""
    cv: Any
    """How a method splits the rows to validate its choices."""
    parent: "TrainingSet | None" = None
    """The training set that this is a fold of, where the two should share the calls of a slow similarity."""
    blocks: dict[Hashable, Any] = field(default_factory=dict)
    """Similarities that methods keep for each other. Clearing it only frees memory."""
    _shared: dict[Hashable, Any] = field(default_factory=dict, init=False)

    @classmethod
    def of(
        cls,
        data: Dataset,
        rows: np.ndarray,
        seed: int = 0,
        *,
        target: Target | None = None,
        unlabelled: np.ndarray | None = None,
        cv: Any = 5,
    ) -> "TrainingSet":
        """By default the target is the data's own."""
        known = (target or Target.of(data)).known(rows)
        return cls(data, known, rows, seed, rows[:0] if unlabelled is None else unlabelled, cv)

    @cached_property
    def fitted_data(self) -> Dataset:
        """`data`, with the weights of a mix fitted to these rows."""
        return self.data.fitted_on(self.rows)

    def shared(self, key: Hashable, make: Callable[["TrainingSet"], Work]) -> Work:
        """Work that several methods need, such as the landmarks for every count of a curve, is done once."""
        if key not in self._shared:
            self._shared[key] = make(replace(self))  # a copy: work that held its holder would be freed late
        return self._shared[key]


class Predictor(Protocol):
    @property
    def classes(self) -> np.ndarray:
        """The target's column for each of its own. A class that it never saw has none."""

    @property
    def comparisons(self) -> int:
        """How many training items a new item is compared with."""

    @property
    def choices(self) -> str:
        """What was chosen, in words."""

    @property
    def unit(self) -> float:
        """The usual size of its scores for items that it has not seen. Divided by it, those of two fits compare."""

    def scores(self, data: Dataset, rows: np.ndarray, /) -> np.ndarray:
        """Rows x `classes`, of which the greatest is the answer. A number has one column: the prediction."""


class Method(Hashable, Protocol):
    """Equal methods share their held-out predictions, so a method is a frozen value."""

    def fit(self, training: TrainingSet, /) -> Predictor: ...


@dataclass(frozen=True, eq=False)
class ScoreFunction:
    """A predictor that is never saved, and so may be any function."""

    scores: Callable[[Dataset, np.ndarray], np.ndarray]
    classes: np.ndarray
    comparisons: int
    choices: str = ""
    unit: float = 1.0


@dataclass(frozen=True)
class Guess:
    """The method that ignores the similarity. Every class ties, and a number is the `average` of those known."""

    average: Average = np.mean

    def fit(self, training: TrainingSet) -> ScoreFunction:
        scores = training.target.guess(self.average)
        return ScoreFunction(lambda _, rows: np.tile(scores, (len(rows), 1)), np.arange(len(scores)), comparisons=0)
