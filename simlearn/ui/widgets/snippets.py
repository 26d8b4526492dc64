"""The few lines of Python that reproduce a page."""

import inspect
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

import streamlit as st

import simlearn as sl
from simlearn.assets import SAMPLE_FOLDER
from simlearn.ui.state import loading
from simlearn.ui.state.edits import Edit, in_force
from simlearn.ui.state.requests import File, LoadRequest
from simlearn.ui.state.workspace import chosen, kept

_LONGEST_LINE = 100


class Code(str):
    """An argument that is written as it is, not quoted."""

    def __repr__(self) -> str:
        return str(self)


@dataclass(frozen=True)
class TabCode:
    """What the tab on view adds to its page's Python: keywords of the page's call, and lines after it."""

    lines: Sequence[str]
    options: dict[str, Any] = field(default_factory=dict)


def show(*lines: str, loads: bool = True, key: str = "python") -> None:
    """`lines` follow those that make `data` of the data in use, if it `loads`."""
    place = st.expander("This in Python", chosen(key, False), icon=":material/code:", **kept(key))
    if place.open:  # a browser is slow to load the colouring of code
        start = _of_the_data_in_use() if loads else []
        imports = ["import pandas as pd"] if any("pd." in line for line in (*start, *lines)) else []
        place.code("\n".join([*imports, "import simlearn as sl", "", *start, *lines]), "python", wrap_lines=True)


def _of_the_data_in_use() -> list[str]:
    request = loading.current().request
    lender = request.first if not request.mixed and _borrows_labels(request) else None
    return [*(assigned("first", lender) if lender else []), *assigned("data", request)]


def call(name: str, function: Callable[..., Any], *arguments: Any, **keywords: Any) -> str:
    """`name = sl.function(...)`, without the keywords that are at their defaults."""
    defaults = {name: parameter.default for name, parameter in inspect.signature(function).parameters.items()}
    changed = {name: value for name, value in keywords.items() if name not in defaults or value != defaults[name]}
    home = "sl.plots" if function.__module__.startswith("simlearn.plots") else "sl"
    return _wrapped(f"{name} = {home}.{function.__name__}(", _arguments(*arguments, **changed), ")")


def assigned(name: str, request: LoadRequest) -> list[str]:
    if request.mixed:
        mixing = f"{name} = sl.compare_similarities(datasets).mix"
        return [*datasets(dict(request.mixed)), mixing, *_edits(name, request)]
    lines = [_wrapped(f"{name} = sl.load(", _load_arguments(request), ")"), *_edits(name, request)]
    if request.tuned is not None:
        parameter, values = request.tuned
        lines.append(call("tuned", sl.tune_similarity, Code(name), parameter, list(values)))
        lines.append(f"{name} = {name}.with_params(tuned.params)")
    return lines


def _edits(name: str, request: LoadRequest) -> list[str]:
    lines, whole = [], loading.dataset_of(replace(request, edits=(), tuned=None)) if request.edits else None
    gone: set[str] = set()
    for edit, ids in in_force(whole, request.edits) if whole is not None else ():
        if edit.relabels:
            change = f"relabel(dict.fromkeys({ids!r}, {edit.label!r}))"
        elif edit.condition is not None and whole is not None and _left_out_by(edit, whole) - gone == set(ids):
            change = f"subset({name}.ids[{'' if edit.keeps else '~'}{edit.condition.code(name)}])"
        else:
            change = f"subset(set({name}.ids) - set({ids!r}))"
        lines.append(f"{name} = {name}.{change}" + ("" if edit.condition else "  # picked by hand"))
        gone.update(() if edit.relabels else ids)
    return lines


def _left_out_by(edit: Edit, whole: sl.Dataset) -> set[str]:
    """By its condition on the metadata as it was loaded. That column may have been the label, and edited."""
    if edit.condition is None or edit.condition.column not in whole.metadata:
        return set()
    return set(whole.ids[edit.condition.holds(whole.metadata[edit.condition.column]) != edit.keeps])


def datasets(requests: dict[str, LoadRequest]) -> list[str]:
    lines, entries = [], []
    if first := next((request.first for request in requests.values() if _borrows_labels(request)), None):
        lines += assigned("first", first)
    for number, (name, request) in enumerate(requests.items(), start=1):
        own = assigned(variable := f"data{number}", request)
        lines += own if len(own) > 1 else []
        load = variable if len(own) > 1 else f"sl.load({', '.join(_load_arguments(request))})"
        entries.append(f"    {name!r}: {load},")
    return [*lines, "datasets = {", *entries, "}"]


def _load_arguments(request: LoadRequest) -> list[str]:
    if _borrows_labels(request):
        return _arguments(_path(request.file), labels=Code("first"), **request.with_labels(None).options)
    if request.first is not None:  # it may lack the first file's group or split
        origin = loading.dataset_of(request).origin
        for option, column in (("group", origin.group_column), ("split", origin.split_column)):
            if column is None:
                request = request.with_option(option, None)
    files = {name: _path(file) for name, file in (("labels", request.labels), ("ids", request.ids)) if file is not None}
    return _arguments(_path(request.file), **files, **request.options)


def _borrows_labels(request: LoadRequest) -> bool:
    return request.first is not None and loading.dataset_of(request).origin.has_borrowed_labels


def _path(file: File) -> str:
    """Only a file's name: its place on the server is no visitor's business."""
    is_sample = file.stored == SAMPLE_FOLDER / file.name
    return Code(f"sl.sample_file({file.name!r})") if is_sample else file.name


def _arguments(*arguments: Any, **keywords: Any) -> list[str]:
    return [*map(repr, arguments), *(f"{name}={value!r}" for name, value in keywords.items())]


def _wrapped(opening: str, arguments: list[str], closing: str) -> str:
    line = opening + ", ".join(arguments) + closing
    return (
        line if len(line) <= _LONGEST_LINE else "\n".join([opening, *(f"    {each}," for each in arguments), closing])
    )
