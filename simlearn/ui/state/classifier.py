"""The model that the sidebar describes. Every page and the report take it from here."""

from collections.abc import Iterable
from typing import Any

from simlearn.data import Dataset
from simlearn.learn.learners import COUNTERPARTS, LEARNERS_OF
from simlearn.learn.options import NEED_CLASSES, SAMPLER_CHOICES
from simlearn.learn.transfers import FAMILIES, TRANSFERS
from simlearn.registry import Named
from simlearn.ui.state.choices import chosen

DEFAULTS: dict[str, Any] = {
    "n_landmarks": "auto",
    "sampler": "auto",
    "transfer": "auto",
    "learner": "svm",
    "n_pairs": "all",
    "unlabelled": False,
}
"""By the keywords of `fit`, which are also the keys of their controls."""

AIMS = ("Overall accuracy", "Equal classes")
COUNT_IN_A_PICTURE = 30
"""What the embedding is drawn with while the count is "auto", which may take too many to draw."""


def recipe(data: Dataset) -> dict[str, Any]:
    """The keywords of `fit`. They hold on a page that does not draw their controls too."""
    found = {name: chosen(key_of(name, data), default) for name, default in defaults(data).items()}
    found["unlabelled"] &= bool((data.codes < 0).any())
    found["class_weight"] = "balanced" if chosen("aim") == AIMS[1] and data.classes else None
    return found | {"transfer": _with_its_setting(found["transfer"])}


def defaults(data: Dataset) -> dict[str, Any]:
    return DEFAULTS if data.classes else DEFAULTS | {"learner": COUNTERPARTS[DEFAULTS["learner"]]}


def key_of(name: str, data: Dataset) -> str:
    """A number has other menus, so its choices are kept apart from those for classes."""
    return name if data.classes or name in ("n_landmarks", "unlabelled") else f"{name} for a number"


def menu(name: str, data: Dataset) -> dict[str, str]:
    """The samplers, transfer functions or learners that suit the target, with their descriptions."""
    entries: Iterable[Named] = TRANSFERS if name == "transfer" else LEARNERS_OF[data.task]
    found = SAMPLER_CHOICES if name == "sampler" else {entry.name: entry.description for entry in entries}
    return {choice: about for choice, about in found.items() if data.classes or choice not in NEED_CLASSES}


def for_a_picture(recipe: dict[str, Any]) -> dict[str, Any]:
    """The keywords of `view_embedding`."""
    return recipe | {"n_landmarks": COUNT_IN_A_PICTURE} if recipe["n_landmarks"] == "auto" else recipe


def usual_slope(family: str) -> int:
    return int(TRANSFERS[family].default or 1)


def _with_its_setting(transfer: str) -> str:
    if transfer in FAMILIES:
        return f"{transfer}:{chosen(f'{transfer} slope', usual_slope(transfer))}"
    usual = TRANSFERS[transfer].default
    return transfer if usual is None or chosen("family", usual) == usual else f"{transfer}:{chosen('family')}"
