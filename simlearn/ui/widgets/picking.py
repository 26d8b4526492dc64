"""Figures and tables in which a click selects items."""

from collections.abc import Callable, Iterable
from typing import Any

import numpy as np
import pandas as pd
import plotly.graph_objects as go
import streamlit as st

import simlearn as sl
from simlearn.plots.histogram import in_bars
from simlearn.ui.state import selection, studies
from simlearn.ui.widgets import show

PICKED = "picked"
"""Set in the session's state by a click, so that a page without room for a card opens one."""

_FOR_POINTS = ("lasso2d", "select2d", "pan2d", "zoomIn2d", "zoomOut2d", "autoScale2d")
_PICKS = "picks"
_MOST_LISTED, _ROW_HEIGHT, _HEADER_HEIGHT = 200, 36, 38


def figure(
    drawn: go.Figure, name: str, ids_of: Callable[[list[Any]], Iterable[str]], tools: Iterable[str] = ()
) -> None:
    """`ids_of` takes the `customdata` of what was picked."""
    key = _key(name)

    def on_select() -> None:
        points = st.session_state[key].selection.points
        if picked := [point["customdata"] for point in points if point.get("customdata") is not None]:
            selection.select(ids_of(picked))
            st.session_state[PICKED] = True
            _count_the_pick()

    show.figure(drawn, list(tools), key=key, on_select=on_select)


def points(drawn: go.Figure, name: str, ids: pd.Series) -> None:
    """Each point's `customdata` is its row of `ids`, or begins with that."""
    figure(drawn, name, lambda picked: ids.iloc[[int(np.ravel(one)[0]) for one in picked]], _FOR_POINTS)


def bars(drawn: go.Figure, name: str, data: sl.Dataset, items: pd.DataFrame) -> None:
    """`drawn` is the histogram of the `margin` of `items`."""

    def ids_of(picked: list[Any]) -> Iterable[str]:
        chosen = items[in_bars(drawn, picked, items["label"], items["margin"], data.classes)]
        return chosen.sort_values("margin", kind="stable")["id"]

    figure(drawn, name, ids_of, ["select2d", "pan2d"])


def table(items: pd.DataFrame, name: str, on_pick: Callable[[str], None] | None = None, rows: int = 6) -> None:
    """`items` has their ids, and each gets its picture. By default a click selects its row's item."""
    key, previews, shown = _key(name), studies.previews(), items[:_MOST_LISTED].reset_index(drop=True)
    config: dict[str, Any] = show.in_the_targets_unit(shown) | {
        "margin": st.column_config.NumberColumn(
            format="%.2g", help="Held out. Below 0, an item is more like another class than its own."
        ),
        "looks_like": "looks like",
        **{kind: st.column_config.NumberColumn(format="%.4g") for kind in ("similarity", "distance")},
    }
    for column in ("label", "looks_like", "prediction"):
        if column in shown and shown[column].dtype.kind != "f":
            shown[column] = ["" if pd.isna(label) else str(label) for label in shown[column]]
    if previews is not None and previews.form != "row":
        shown.insert(len(shown.columns) if previews.form == "text" else 0, "item", previews.of(shown["id"])["item"])
        if previews.form == "series":
            config["item"] = st.column_config.LineChartColumn("", width="small", color="blue")
        elif previews.form != "text":
            config["item"] = st.column_config.ImageColumn("", width=44 if previews.form == "image" else 80)

    def on_select() -> None:
        if cells := st.session_state[key].selection.cells:
            (on_pick or _select_one)(shown["id"][cells[0][0]])
            _count_the_pick()

    height = _HEADER_HEIGHT + _ROW_HEIGHT * min(len(shown), rows)
    options: dict[str, Any] = {"row_height": _ROW_HEIGHT, "height": height, "placeholder": "", "hide_index": True}
    st.dataframe(shown, column_config=config, key=key, on_select=on_select, selection_mode="single-cell", **options)
    if len(shown) < len(items):
        st.caption(f"The first {len(shown):,} of {len(items):,} are listed.")


def _select_one(item: str) -> None:
    selection.select([item])
    st.session_state[PICKED] = True


def _key(name: str) -> str:
    """New after each pick, so that no old pick stays lit, and the same one can be made again."""
    return f"{name} {st.session_state.get(_PICKS, 0)}"


def _count_the_pick() -> None:
    st.session_state[_PICKS] = st.session_state.get(_PICKS, 0) + 1
