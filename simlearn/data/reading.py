"""What was read and why, and the choices by which a user can correct it."""

from dataclasses import asdict, dataclass
from enum import StrEnum
from typing import Any, Literal

import pandas as pd

from simlearn.results.plain import glance

_OPTIONS = (
    *("name", "kind", "order", "id_column", "id_matching", "label", "task", "threshold", "group", "strata", "split"),
    *("apart", "ignore", "similarity", "gaps", "symmetrize", "normalize", "scale"),
)

NUMBERED_FROM_0 = "The file has no ids, so its items are numbered from 0: item 0 is its first row below any header."


class Topic(StrEnum):
    """What a finding is about, in the order in which a user checks them. Each equals its heading."""

    FORM = "Form"
    PART = "Part read"
    SIZE = "Size"
    KIND = "Kind"
    IDS = "Ids"
    LABELS_FILE = "Labels file"
    LABELS_MATCHED = "Labels matched"
    LABEL = "Label"
    UNLABELLED = "Taken as unlabelled"
    THRESHOLD = "Threshold"
    CLASSES = "Classes"
    TARGET = "Target"
    EDITS = "Edits"
    BEFORE_EDITS = "Score before the edits"
    GROUP_COLUMN = "Group column"
    GROUPS = "Groups"
    APART = "Kept apart"
    STRATA_COLUMN = "Strata column"
    STRATA = "Strata"
    SPLIT_COLUMN = "Split column"
    SPLIT = "Split"
    COLUMNS_USED = "Columns used"
    COLUMNS_SET_ASIDE = "Columns set aside"
    SIMILARITY = "Similarity"
    GAPS = "Gaps"
    INFINITIES = "Infinities"
    ASYMMETRY = "Asymmetry"
    NORMALISED = "Normalised"
    SCALE = "Map into [-1, 1]"


# Programs may compare with a topic's value, so only people get the plainer headings.
_HEADINGS = {
    Topic.FORM: "File type",
    Topic.KIND: "Kind of values",
    Topic.LABEL: "Label column",
    Topic.GAPS: "Missing values",
    Topic.SCALE: "Rescaled",
}


def for_display(reading: "Reading") -> pd.DataFrame:
    return reading.to_frame().replace({"topic": _HEADINGS}).set_axis(["what", "as read", "why"], axis=1)


@dataclass(frozen=True)
class Finding:
    """One fact about the data, in plain text.

    Attributes
    ----------
    topic : Topic
        What it is about. It equals its heading, such as "Label".
    value : str
        What was found.
    reason : str
        Why, or what follows from it.
    """

    topic: Topic
    value: str
    reason: str = ""


@dataclass(frozen=True)
class Choice:
    """A keyword of `load` that this file leaves room for. Passing `value` back gives the same data.

    Attributes
    ----------
    option : str
        The keyword.
    title, help : str
        Its name and meaning, for a page.
    value : object
        The value in force; None where the keyword is unset.
    options : tuple
        The values on offer.
    takes : {"one", "several", "number", "flag"}
        One of `options`, a list of them, any number, or true or false.
    optional : bool
        Whether None is on offer too.
    """

    option: str
    title: str
    help: str
    value: Any
    options: tuple[Any, ...] = ()
    takes: Literal["one", "several", "number", "flag"] = "one"
    optional: bool = False


@dataclass(frozen=True)
class Reading:
    """How a dataset was read, and why.

    Attributes
    ----------
    findings : tuple of Finding
        The facts, which `to_frame` gives as a table.
    notes : tuple of str
        What a result based on this data should repeat.
    choices : tuple of Choice
        The keywords of `load` that would read the file in another way.
    """

    findings: tuple[Finding, ...] = ()
    notes: tuple[str, ...] = ()
    choices: tuple[Choice, ...] = ()

    def __add__(self, other: "Reading") -> "Reading":
        """Both readings. Where both speak of one topic or option, this one stands."""
        topics, options = {finding.topic for finding in self.findings}, {choice.option for choice in self.choices}
        return Reading(
            self.findings + tuple(finding for finding in other.findings if finding.topic not in topics),
            self.notes + other.notes,
            self.choices + tuple(choice for choice in other.choices if choice.option not in options),
        )

    def in_order(self) -> "Reading":
        """Findings and choices in the order in which a user checks them: the file, the labels, the similarity."""
        return Reading(
            tuple(sorted(self.findings, key=lambda finding: list(Topic).index(finding.topic))),
            self.notes,
            tuple(sorted(self.choices, key=lambda choice: _OPTIONS.index(choice.option))),
        )

    def _repr_html_(self) -> str:
        return glance("", self.notes, self.to_frame())

    def to_frame(self) -> pd.DataFrame:
        """A row per finding, with its reason."""
        return pd.DataFrame(self.to_dict()["findings"], columns=["topic", "value", "reason"])

    def to_dict(self) -> dict[str, Any]:
        """The reading as plain values, ready for `json.dumps`."""
        return {
            "findings": [asdict(finding) | {"topic": str(finding.topic)} for finding in self.findings],
            "notes": list(map(str, self.notes)),
            "choices": [asdict(choice) | {"options": list(choice.options)} for choice in self.choices],
        }


def found(topic: Topic, value: str, reason: str = "") -> Reading:
    return Reading(findings=(Finding(topic, value, reason),))


def noted(*notes: str) -> Reading:
    return Reading(notes=notes)


def offered(*choices: Choice) -> Reading:
    return Reading(choices=choices)


def counted(count: int, noun: str) -> str:
    """`1 cell`, `2,000 cells`."""
    return f"{count:,} {noun}" + ("" if count == 1 else "es" if noun.endswith("s") else "s")
