"""What to do about a verdict short of "good": only the steps that the evidence supports."""

from dataclasses import dataclass, field
from typing import Any

from simlearn.data import Dataset
from simlearn.progress import Progress
from simlearn.studies.check import GoodnessStudy
from simlearn.studies.goodness_results import Goodness
from simlearn.studies.suspects import ItemReview


@dataclass(frozen=True)
class Step:
    cause: str
    sentence: str
    options: dict[str, Any] = field(default_factory=dict)


def next_steps(
    study: GoodnessStudy, goodness: Goodness, review: ItemReview, loaded: Dataset, progress: Progress
) -> tuple[Step, ...]:
    if goodness.verdict == "good":
        return ()
    if goodness.verdict == "undecided":
        return (Step("few labels", "There are too few independent labels to tell. Label more items."),)
    return (Step("none", "No cause was found."),)
