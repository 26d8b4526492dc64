"""One file under several of its label columns, with one similarity that has seen none of them."""

from collections.abc import Callable, Sequence
from typing import Any

from simlearn.data.dataset import Dataset
from simlearn.data.item_info import gather_info
from simlearn.data.labelled import refuse_for_numbers
from simlearn.data.reading import Choice, noted
from simlearn.errors import ChoiceNeeded, InputError, name_some

Reload = Callable[[dict[str, Any]], Dataset]
"""Loads the same file with these options changed; None leaves an option to `load`."""


def label_name(data: Dataset) -> str:
    return data.origin.label_column or "label"


def other_label_columns(data: Dataset) -> list[str]:
    choice = _choice(data, "label")
    return [] if choice is None else [name for name in choice.options if name != choice.value]


def load_label_columns(data: Dataset, others: Sequence[str], reload: Reload) -> dict[str, Dataset]:
    """`data` under its own label and under each of `others`. A column of measurements is cut at its median."""
    refuse_for_numbers(data, share_landmarks=True)
    labelled: dict[str, Dataset] = {}
    for asked in others:
        other = _under(asked, reload)
        if (name := label_name(other)) in (label_name(data), *labelled):
            raise InputError(f"The label column {name!r} is given twice. Name each task once.")
        labelled[name] = other
    # A table compares its items by every column but the label, and would hand the other tasks their answers.
    ignoring = _choice(data, "ignore")
    if ignoring is not None and (compared := [name for name in labelled if name in ignoring.options]):
        data = reload({"ignore": list(dict.fromkeys([*ignoring.value, *compared]))})
        data = data.explained_by(noted(f"Not compared, as labels to learn: {name_some(compared, 10)}."))
    elif leaked := [name for name in labelled if name in getattr(data.originals, "columns", ())]:
        raise InputError(f"The items are compared by {name_some(leaked)} alone, so it cannot also be a task.")

    tasks = {label_name(data): data}
    for name, other in labelled.items():
        info = gather_info(len(data), other.labels, data.ids if data.has_ids else None, data.groups, data.is_test)
        cut = _choice(other, "threshold")
        title = name if cut is None or cut.value is None else f"{name} > {cut.value:g}"
        tasks[title] = data._with_info(info).explained_by(noted(*info.reading.notes))
    return tasks


def options_of_tasks(data: Dataset, others: Sequence[str], reload: Reload) -> list[dict[str, Any]]:
    """The changes to the options of `load` that give each of `load_label_columns` on its own, in the same order."""
    tasks = [data, *(_under(name, reload) for name in others)]
    columns, changes = [label_name(task) for task in tasks], []
    for task in tasks:
        cut, ignoring = _choice(task, "threshold"), _choice(task, "ignore")
        ignored = [] if ignoring is None else [name for name in ignoring.options if name in (*ignoring.value, *columns)]
        changes.append({"label": label_name(task), "threshold": cut and cut.value, "ignore": ignored or None})
    return changes


def _under(label: str, reload: Reload) -> Dataset:
    """Only its labels are wanted, so the similarity is left to suit whatever columns remain."""
    options = {"label": label, "threshold": None, "strata": None, "similarity": "auto", "similarity_params": None}
    try:
        return reload(options)
    except ChoiceNeeded as error:
        if error.option != "threshold":
            raise
        return reload(options | {"threshold": error.choices[0]})


def _choice(data: Dataset, option: str) -> Choice | None:
    return next((choice for choice in data.reading.choices if choice.option == option), None)
