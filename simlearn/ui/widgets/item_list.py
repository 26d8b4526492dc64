"""Items with their pictures and neighbours, and figures whose selection lists them without a rerun of the page."""

from __future__ import annotations

import hashlib
from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd
import plotly.graph_objects as go
import streamlit as st

import simlearn as sl
from simlearn.data.reading import NUMBERED_FROM_0, counted
from simlearn.plots.histogram import in_bars
from simlearn.ui.state import studies
from simlearn.ui.widgets import show

if TYPE_CHECKING:
    from simlearn.studies.diagnosis.previews import Previews

# Each listed item is compared with every other, so larger data lists fewer.
_PAIRS, _LEAST_LISTED, _MOST_LISTED = 1_000_000, 5, 100
_ROW_HEIGHT, _HEADER_HEIGHT, _ROWS_IN_VIEW = 44, 38, 6
_NUMBERS = ("similarity", "distance", "prediction", "residual")

_ROOM_FOR_TOOLS = 52


def draw(data: sl.Dataset, items: pd.DataFrame, name: str, abreast: bool = True, hidden: Sequence[str] = ()) -> None:
    """`items` has id and label, in order of interest, and figures about each. The download has all of them."""
    listed = items.iloc[: min(max(_PAIRS // len(data), _LEAST_LISTED), _MOST_LISTED)].reset_index(drop=True)
    # Rows are picked by number, so a pick must not outlive its list.
    key = f"{name} {data.digest} {hashlib.sha256(repr(listed['id'].tolist()).encode()).hexdigest()}"
    around = studies.neighbours(data, listed["id"])
    nearest = [", ".join(_texts(found["label"], "?")) for found in around]
    previews = studies.previews()
    is_narrow = previews is None or previews.form == "image"
    left, right = st.columns([5, 3]) if is_narrow and abreast else (st.container(), st.container())
    with left:
        more = f"The first {len(listed):,} of {len(items):,}. " if len(listed) < len(items) else ""
        st.caption(f"{more}Click a row to see that item beside its neighbours.")
        options = {"key": key, "on_select": "rerun", "selection_mode": "single-cell"}
        cells = _table(listed.drop(columns=list(hidden)).assign(nearest=nearest), previews, **options).selection.cells
        show.download(items, name)
    with right:
        row = cells[0][0] if cells else 0
        if around[row].empty:
            st.caption(f"Item {show.literal(listed['id'][row])} is equally far from every other item.")
            return
        st.caption(f"Item {show.literal(listed['id'][row])}, then its nearest neighbours.")
        _table(pd.concat([listed.loc[[row], ["id", "label"]], around[row]], ignore_index=True), previews)


def _table(frame: pd.DataFrame, previews: Previews | None, **options: Any) -> Any:
    config: dict[str, Any] = {
        "margin": st.column_config.NumberColumn("margin", format="%.3g", help="On held-out items. Below 0 is wrong."),
        "looks_like": "looks like",
        "lead": None,
        "neighbours_median": None,
        "neighbours": None,
        "neighbours_agreeing": None,
        "nearest": st.column_config.TextColumn("neighbours", help="The labels of its nearest neighbours, in order."),
        **{kind: st.column_config.NumberColumn(format="%.4g") for kind in _NUMBERS},
    }
    frame = frame.assign(**{name: _texts(frame[name], "") for name in ("label", "looks_like") if name in frame})
    if previews is not None:
        shown = previews.of(frame["id"])
        if previews.form == "row":
            # A user's column may share a name with one of ours.
            shown = shown.rename(columns=lambda name: f"{name} " if name in config or name in frame else name)
            shown = shown.loc[:, ~shown.columns.duplicated()]
        elif previews.form == "image":
            config["item"] = st.column_config.ImageColumn(width=54)
        elif previews.form == "series":
            config["item"] = st.column_config.LineChartColumn(width="medium", color="blue")
        frame = pd.concat([shown, frame] if previews.form in ("image", "series") else [frame, shown], axis=1)
    height = _HEADER_HEIGHT + _ROW_HEIGHT * min(len(frame), _ROWS_IN_VIEW)
    options |= {"row_height": _ROW_HEIGHT, "height": height, "placeholder": ""}
    return st.dataframe(frame, hide_index=True, column_config=config, **options)


def _texts(labels: pd.Series, missing: str) -> list[str]:
    is_number = labels.dtype.kind == "f"
    return [missing if pd.isna(label) else f"{label:.6g}" if is_number else str(label) for label in labels]


@st.fragment
def bars(data: sl.Dataset, figure: go.Figure, items: pd.DataFrame, name: str, about: Any) -> None:
    """`figure` is the histogram of the `margin` of `items`. A selection ends when the data or `about` changes."""
    if picked := _select(figure, f"{name} {data.digest} {about!r}", "bar"):
        _list(data, items[in_bars(figure, picked, items["label"], items["margin"], data.classes)], name)


@st.fragment
def points(
    data: sl.Dataset, figure: go.Figure, describe: Callable[[list[int]], pd.DataFrame], name: str, about: Any
) -> None:
    """Each point's `customdata` is a row number, and `describe` gives the items of some rows."""
    if picked := _select(figure, f"{name} {data.digest} {about!r}", "point"):
        _list(data, describe([point[0] for point in picked]), name)


def _select(figure: go.Figure, key: str, part: str) -> list[Any]:
    figure.update_layout(margin_t=_ROOM_FOR_TOOLS)
    event = show.figure(figure, toolbar=True, key=key, on_select="rerun")
    picked = [point["customdata"] for point in event.selection.points if point.get("customdata")]
    if not picked:
        st.caption(f":material/ads_click: Click a {part}, or draw a box or lasso with the tools above, to list items.")
    return picked


def _list(data: sl.Dataset, items: pd.DataFrame, name: str) -> None:
    is_number = data.task == "regression"
    order = "largest residual" if is_number else "lowest margin"
    st.markdown(f"**{counted(len(items), 'item')} selected**, {order} first.")
    show.notes([] if data.has_ids else [NUMBERED_FROM_0])
    if len(items):
        badness = -items["residual"].abs() if is_number else items["margin"]
        draw(data, items.iloc[np.argsort(badness.to_numpy(), kind="stable")], name, abreast=False)
