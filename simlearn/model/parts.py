"""All that a model is, in memory and in its file."""

from dataclasses import dataclass
from typing import Any

from simlearn.learn.rule import Rule
from simlearn.learn.uncertainty import Confidence
from simlearn.model.accuracy import ClassScores, NumberScores, StatedScore
from simlearn.model.familiar import Familiarity
from simlearn.model.landmarks import Landmarks
from simlearn.model.nearness import Nearness
from simlearn.model.new_items import Form


@dataclass(frozen=True)
class FitSummary:
    """What to tell of the fit. No prediction depends on it."""

    items: int
    learner: str
    test_items: int = 0
    test_accuracy: float | None = None
    notes: tuple[str, ...] = ()
    test_majority: float | None = None
    """The largest class's share of the test items."""
    held_out: ClassScores | None = None
    errors: NumberScores | None = None
    """In place of `held_out`, for a number."""
    stated: StatedScore | None = None
    """Older files have only what those two give."""
    target: str | None = None
    offered: tuple[str, ...] = ()
    """Every similarity that it was given, also those that a mix dropped."""


@dataclass(frozen=True, eq=False)
class Parts:
    classes: tuple[Any, ...]
    """The label of each of the rule's scores. A number has none."""
    rule: Rule
    landmarks: Landmarks
    landmark_ids: tuple[str, ...]
    """In the order of the rule's columns."""
    forms: tuple[Form, ...]
    """How new items are read, for each of the landmarks' views."""
    inputs: tuple[int, ...]
    """A number per view. Views of one table or graph share theirs, and take their new items from one file."""
    training: FitSummary
    familiarity: Familiarity | None = None
    """Only in a model from an older file, which has neither of the two below."""
    nearness: Nearness | None = None
    confidence: Confidence | None = None
