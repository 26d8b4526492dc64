"""The first rows of the visitor's file, and every option that says how to read it. A refused file has them too."""

from collections.abc import Mapping, Sequence
from typing import Any

import pandas as pd
import streamlit as st

import simlearn as sl
from simlearn.data.loading.as_read import column_roles
from simlearn.io.input_file import STATED_ENCODINGS
from simlearn.io.preview import first_rows
from simlearn.io.schema import ALL, DELIMITERS, TRIANGLES, Schema
from simlearn.ui.state import loading, work
from simlearn.ui.state.requests import File, LoadRequest
from simlearn.ui.state.workspace import Workspace
from simlearn.ui.widgets import show, uploads

_MOST_CLASSES_LISTED = 100
_ROW_HEIGHT = 26


def draw(data: sl.Dataset) -> None:
    refused = draft.request if (draft := loading.draft()) and draft.error else None
    request = refused or loading.current().request
    if request.sample is not None or request.mixed:
        return
    read = None if refused else data
    names = _show_rows(request, read)
    with st.expander(f"Options for reading {show.literal(request.title)}", expanded=refused is not None):
        _about_the_text(request)
        _about_the_cells(request, read, names)
        _about_pairs(request)
        _ids(request)


def _show_rows(request: LoadRequest, data: sl.Dataset | None) -> list[str]:
    """Gives the cells that could be the columns' names."""
    layout = {name: request.options.get(name) for name in ("lines", "delimiter", "encoding", "name")}

    def rows_of_the_file() -> pd.DataFrame | None:
        return first_rows(request.file.open(), Schema.of(layout), layout["name"])

    try:
        rows = work.fetch(("first rows", request.file, *layout.values()), rows_of_the_file)
    except sl.InputError:  # the refusal above names the option that is wrong
        return []
    if rows is None:
        return []
    roles = [""] * rows.shape[1] if data is None else column_roles(data, rows)
    titles = [f"{number}: {role}" if role else str(number) for number, role in zip(rows, roles, strict=True)]
    st.markdown(f"**The start of {show.literal(request.title)}**" + (", with each column's role" if data else ""))
    shown = rows.set_axis(titles, axis=1).rename_axis("line")
    st.dataframe(shown, row_height=_ROW_HEIGHT, height=min(len(rows), 6) * _ROW_HEIGHT + 38)
    filled = rows.ne("").sum(axis=1)
    return list(filter(None, rows[2 * filled > filled.max()].iloc[0]))


def _about_the_text(request: LoadRequest) -> None:
    lines, delimiter, decimal, header, encoding = st.columns(5)
    with lines:
        _typed(request, "lines", "FIRST:LAST. Type 3: to skip two lines, or :24 to stop after line 24.", "all")
    with delimiter:
        _one_of(request, "delimiter", {name: name for name in DELIMITERS.values()}, "What parts the cells of a row.")
    with decimal:
        _one_of(request, "decimal", {".": "point, as in 1,234.5", ",": "comma, as in 1.234,5"})
    with header:
        _one_of(request, "header", {True: "names the columns", False: "holds data"})
    with encoding:
        names = filter(None, [request.options.get("encoding"), *STATED_ENCODINGS])
        about = "Choose or type one if letters look wrong. It holds for the labels file too."
        _one_of(request, "encoding", {name: name for name in names}, about, accept_new_options=True)


def _about_the_cells(request: LoadRequest, data: sl.Dataset | None, names: list[str]) -> None:
    side, missing, categorical, ignore = st.columns(4)
    with side:
        about = "Tables of abundances or gene expression often have a column for each sample."
        _one_of(request, "transpose", {False: "Rows", True: "Columns (transpose)"}, about)
    with missing:
        about = "Choose or type values such as unknown or -9. In a label they mean unlabelled, and elsewhere a gap."
        _several(request, "missing", [] if data is None else list(map(str, data.classes[:_MOST_CLASSES_LISTED])), about)
    with categorical:
        _several(request, "categorical", [ALL, *names], "Columns of codes, such as alleles: equal or not, never near.")
    if data is None or all(choice.option != "ignore" for choice in data.reading.choices):
        with ignore:
            _several(request, "ignore", names, "Columns that hold neither features nor values.")


def _about_pairs(request: LoadRequest) -> None:
    triangle, ends, columns = st.columns([1, 1, 2])
    with triangle:
        about = "In a square matrix: the half to mirror, or both halves as they are."
        _one_of(request, "triangle", {name: name for name in TRIANGLES}, about)
    with ends:
        _typed(request, "ends", "In a list of pairs: their names or numbers, such as 1,3.", "automatic")
    with columns:
        about = "For a list of pairs without a header: as in BLAST's -outfmt or Foldseek's --format-output."
        _typed(request, "columns", about, "such as 6 qseqid sseqid bitscore")


def _bound(request: LoadRequest, option: str, about: str | None) -> dict[str, Any]:
    sets = loading.sets(option, request, "reading", lambda value: value if isinstance(value, bool) else value or None)
    return {"label": show.CONTROLS[option], "help": about, **sets}


def _typed(request: LoadRequest, option: str, about: str, unset: str) -> None:
    st.text_input(value=request.options.get(option, ""), placeholder=unset, **_bound(request, option, about))


def _one_of(
    request: LoadRequest, option: str, titles: Mapping[Any, str], about: str | None = None, **more: Any
) -> None:
    shown, given = {None: "automatic", **titles}, request.options.get(option)
    values = list(dict.fromkeys([*shown, given]))
    more |= _bound(request, option, about)
    st.selectbox(options=values, index=values.index(given), format_func=lambda own: shown.get(own, own), **more)


def _several(request: LoadRequest, option: str, offered: Sequence[str], about: str) -> None:
    given = list(request.options.get(option, ()))
    st.multiselect(
        options=list(dict.fromkeys([*given, *offered])),
        default=given,
        placeholder="none",
        accept_new_options=True,
        **_bound(request, option, about),
    )


def _ids(request: LoadRequest) -> None:
    def take(space: Workspace, file: File) -> None:
        loading.want(request.with_ids(file))

    about = "One id to a line, in the order of the items. PLINK's and GCTA's .id files work as they are."
    uploads.uploader("The items' ids, if they are in a file of their own", "ids", take, help=about)
    if request.ids is not None:
        uploads.in_use(request.ids, "ids", lambda: loading.want(request.with_ids(None)))
