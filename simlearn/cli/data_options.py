"""The options that say how to load a file, declared once for every command that takes one."""

import inspect
from collections.abc import Callable
from functools import wraps
from pathlib import Path
from typing import Annotated, Any

import typer

from simlearn.errors import InputError

# name -> (type, help). Each is the keyword of `load` of that name.
_OPTIONS: dict[str, tuple[Any, str]] = {
    "labels": (Path | None, "A second file with the labels, joined by id."),
    "label": (str | None, "The column or variable that holds the classes or the number."),
    "task": (str | None, "classification, or regression to predict a number."),
    "group": (str | None, "A column whose equal values stay in one fold."),
    "strata": (str | None, "A column such as the batch. The verdict then compares items that share its value."),
    "split": (str | None, "A column that marks each item train or test."),
    "kind": (str | None, "similarity or distance for a matrix; items for a table or a graph."),
    "similarity": (str | None, "How items are compared. `simlearn choices` lists the names."),
    "similarity_params": (list[str] | None, "A parameter of the similarity, as NAME=VALUE. May be repeated."),
    "name": (str | None, "The sheet or variable to read."),
    "order": (str | None, "upper or lower, for a condensed vector."),
    "gaps": (str | None, "What a gap in a matrix means: auto, far, reverse or typical."),
    "symmetrize": (bool, "Give both directions of a pair their mean."),
    "normalize": (bool, "Divide scores by the self scores, as is usual for BLAST."),
    "threshold": (float | None, "Cut a numeric label in two at this value."),
    "scale": (str | None, "The map into [-1, 1]: auto, linear or soft."),
    "id_column": (str | None, "The column that names the items."),
    "ignore": (list[str] | None, "A column to leave out. May be repeated."),
    "id_matching": (str | None, "Match ids loosely, in the way that an error or a note suggests."),
    "columns": (str | None, "The names of the columns of a pair list without a header, such as BLAST's -outfmt."),
    "ids": (Path | None, "A file with the items' ids, in their order."),
    "transpose": (bool | None, "Whether the columns are the items. By default, if the labels' ids name them."),
    "missing": (list[str] | None, "A value of the label that means unlabelled, such as unknown. May be repeated."),
    "encoding": (str | None, "That of text which is not UTF-8, such as cp1251 or shift_jis."),
}


Command = Callable[..., None]


def with_data_options(command: Command) -> Command:
    """Give a command every option above. It receives those that were set as one dict, `loading`."""
    return with_group(command, "loading", [_parameter(name, *about) for name, about in _OPTIONS.items()], _loading)


def with_group(command: Command, name: str, group: list[inspect.Parameter], gather: Callable[..., Any]) -> Command:
    """Show Typer the options of `group` in place of the command's argument `name`, which `gather` makes of them."""

    @wraps(command)
    def run(**arguments: Any) -> None:
        given = {option.name: arguments.pop(option.name) for option in group}
        command(**arguments, **{name: gather(**given)})

    own = [parameter for parameter in inspect.signature(command).parameters.values() if parameter.name != name]
    run.__signature__ = inspect.Signature(own + group)  # type: ignore[attr-defined]
    run.__annotations__ = {parameter.name: parameter.annotation for parameter in own + group}
    return run


def _loading(**given: Any) -> dict[str, Any]:
    loading = {name: value for name, value in given.items() if value is not _unset(_OPTIONS[name][0])}
    if "similarity_params" in loading:
        loading["similarity_params"] = dict(map(_name_and_value, loading["similarity_params"]))
    return loading


def _parameter(name: str, kind: Any, about: str) -> inspect.Parameter:
    word = name.replace("_", "-")
    flag = f"--{word}/--no-{word}" if kind == bool | None else f"--{word}"
    annotation = Annotated[kind, typer.Option(flag, help=about)]
    return inspect.Parameter(name, inspect.Parameter.KEYWORD_ONLY, default=_unset(kind), annotation=annotation)


def _unset(kind: Any) -> bool | None:
    return False if kind is bool else None


def _name_and_value(text: str) -> tuple[str, str]:
    name, equals, value = text.partition("=")
    if not equals:
        raise InputError(f"--similarity-params takes NAME=VALUE, such as width=2, but got {text!r}.")
    return name.strip(), value.strip()
