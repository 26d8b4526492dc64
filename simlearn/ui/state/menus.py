"""What the menus offer, and the model that the sidebar describes. Every page and the report take it from here."""

from __future__ import annotations

from collections.abc import Iterable
from typing import TYPE_CHECKING, Any

import simlearn as sl
from simlearn.learn.baselines import BASELINES_OF
from simlearn.learn.learners import COUNTERPARTS, LEARNERS_OF
from simlearn.learn.options import NEED_CLASSES, SAMPLER_CHOICES
from simlearn.learn.transfers import FAMILIES, FTUNE_SLOPES, TRANSFERS
from simlearn.similarities import SIMILARITIES
from simlearn.theory.pairs import LOSSES
from simlearn.ui.state.workspace import chosen

if TYPE_CHECKING:
    from simlearn.registry import Named

DEFAULTS: dict[str, Any] = {
    "n_landmarks": "auto",
    "sampler": "auto",
    "transfer": "auto",
    "learner": "svm",
    "n_pairs": "all",
    "unlabelled": False,
}
"""By the keywords of `fit`, which are also the keys of their controls."""

COUNTS = ("auto", 1, 2, 3, 5, 10, 20, 30, 50, 100, 200, 300, 500, 1000, 2000)
SLOPES = (0.5, 1, 2, 5, 10, 20, 50, 100, 1000)
TRANSFER_FAMILIES = tuple(FAMILIES)
PAIR_TRANSFERS = ("identity", *(f"ramp:{slope}" for slope in FTUNE_SLOPES), "sign", "sigmoid:2", "sigmoid:10")
"""Those under which Kar and Jain's goodness can be shown."""
AIMS = ("Equal classes", "Overall accuracy")
VIEWS = ("The similarity's map", "Through the landmarks")


def shows_the_embedding() -> bool:
    return chosen("view") == VIEWS[1]


def recipe(data: sl.Dataset) -> dict[str, Any]:
    """The keywords of `fit`. They hold on a page that does not draw their controls too."""
    found = {name: chosen(key_of(name, data), default) for name, default in defaults(data).items()}
    found["unlabelled"] &= bool((data.codes < 0).any())
    found["class_weight"] = None if chosen("aim") == AIMS[1] and data.classes else "auto"
    return found | {"transfer": _with_its_setting(found["transfer"])}


def defaults(data: sl.Dataset) -> dict[str, Any]:
    return DEFAULTS if data.classes else DEFAULTS | {"learner": COUNTERPARTS[DEFAULTS["learner"]]}


def key_of(name: str, data: sl.Dataset) -> str:
    """A number has other menus, so its choices are kept apart from those for classes."""
    return name if data.classes or name in ("n_landmarks", "unlabelled") else f"{name} for a number"


def menu(name: str, data: sl.Dataset) -> dict[str, str]:
    """The samplers, transfer functions or learners that suit the target, with their descriptions."""
    entries: Iterable[Named] = TRANSFERS if name == "transfer" else LEARNERS_OF[data.task]
    found = SAMPLER_CHOICES if name == "sampler" else _described(entries)
    return {choice: about for choice, about in found.items() if data.classes or choice not in NEED_CLASSES}


def baselines(data: sl.Dataset) -> dict[str, str]:
    return _described(BASELINES_OF[data.task])


def losses() -> dict[str, str]:
    return _described(LOSSES)


def is_costly(similarity: str) -> bool:
    return SIMILARITIES[similarity].costly


def has_setting(transfer: str) -> bool:
    return TRANSFERS[transfer].default is not None


def _described(entries: Iterable[Named]) -> dict[str, str]:
    return {entry.name: entry.description for entry in entries}


def usual_slope(family: str) -> int:
    return int(TRANSFERS[family].default or 1)


def _with_its_setting(transfer: str) -> str:
    if transfer in FAMILIES:
        return f"{transfer}:{chosen(f'{transfer} slope', usual_slope(transfer))}"
    usual = TRANSFERS[transfer].default
    return transfer if usual is None or chosen("family", usual) == usual else f"{transfer}:{chosen('family')}"
