"""The one rule for "clearly better", and the one way of choosing among methods that rests on it."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Protocol, TypeVar

import numpy as np

NEGLIGIBLE = 0.004
"""A difference in error that is worth neither more landmarks nor a less simple method: about half a point."""

_SMALL_ENOUGH = 0.005
# A wrong choice costs little, so it takes less proof than a claim does.
_STANDARD_ERRORS_TO_CHOOSE = 1.5


@dataclass(frozen=True)
class Difference:
    """How much lower one method's error is than another's, on the same items."""

    gain: float
    standard_error: float

    @classmethod
    def between(cls, errors: np.ndarray, others: np.ndarray, groups: np.ndarray | None = None) -> "Difference":
        """From each item's part of the two errors. The variance is taken about zero, as in McNemar's test."""
        gains = others - errors
        if groups is not None:  # the items of a group may all err together
            gains = np.bincount(np.unique(groups, return_inverse=True)[1], gains)
        return cls(float(gains.sum()), float(np.linalg.norm(gains)))

    def is_clear(self, standard_errors: float, least: float = 0.0) -> bool:
        return self.gain > max(least, standard_errors * self.standard_error)

    @property
    def is_negligible(self) -> bool:
        """It must be shown to be small: on few items, a large gain could hide in the noise.

        A gain below zero counts only if it is clear, or luck would decide on noisy data.
        """
        return max(self.gain, 0.0) + self.standard_error <= _SMALL_ENOUGH or self.gain < -2 * self.standard_error


class Tried(Protocol):
    @property
    def errors(self) -> np.ndarray:
        """Each item's part of a method's error, where the method was fitted without that item."""


Entrant = TypeVar("Entrant", bound=Tried)


def best(entrants: Iterable[Entrant]) -> Entrant:
    """For settings of which none is preferred. The first wins a tie."""
    return min(entrants, key=lambda entrant: round(float(entrant.errors.sum()), 12))


def choose(entrants: Sequence[Entrant], standard_errors: float = _STANDARD_ERRORS_TO_CHOOSE) -> Entrant:
    """The first that the best does not clearly beat, so the simpler and cheaper ones must come first."""
    if len(entrants) == 1:
        return entrants[0]  # its errors may take work to find
    lowest = best(entrants).errors
    return next(
        entrant
        for entrant in entrants
        if not Difference.between(lowest, entrant.errors).is_clear(standard_errors, NEGLIGIBLE)
    )
