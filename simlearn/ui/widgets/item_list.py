"""A list of items with their pictures, and the nearest neighbours of the one that is picked."""

import hashlib
from collections.abc import Sequence
from functools import cache
from pathlib import Path
from typing import Any

import pandas as pd
import streamlit as st

from simlearn.data import Dataset
from simlearn.studies.diagnosis.neighbours import neighbours_of
from simlearn.studies.diagnosis.previews import Previews, previews_of
from simlearn.studies.diagnosis.suspects import NEIGHBOURS
from simlearn.ui.state import loading, work
from simlearn.ui.widgets import show

# Each listed item is compared with every other, so larger data lists fewer.
_PAIRS, _LEAST_LISTED, _MOST_LISTED = 1_000_000, 5, 100
_ROW_HEIGHT, _HEADER_HEIGHT, _ROWS_IN_VIEW = 44, 38, 6
_NUMBERS = ("similarity", "distance", "prediction", "residual")


def draw(data: Dataset, items: pd.DataFrame, name: str, abreast: bool = True, hidden: Sequence[str] = ()) -> None:
    """`items` has id and label, in order of interest, and figures about each. The download has all of them."""
    listed = items.iloc[: min(max(_PAIRS // len(data), _LEAST_LISTED), _MOST_LISTED)].reset_index(drop=True)
    # Rows are picked by number, so a pick must not outlive its list.
    key = f"{name} {data.digest} {hashlib.sha256(repr(listed['id'].tolist()).encode()).hexdigest()}"
    around = work.fetch((data.digest, "neighbours", key), lambda: neighbours_of(data, listed["id"], NEIGHBOURS))
    nearest = [", ".join(_texts(found["label"], "?")) for found in around]
    previews = _previews()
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


def _previews() -> Previews | None:
    """From the data as loaded, since a page may have been handed only a costly similarity's matrix."""
    request, data = loading.current().request, loading.current().data
    if request.sample is not None and request.sample.pictures is not None:
        pictures = _pictures(request.sample.pictures)
        if pictures is not None and pd.Index(data.ids).isin(pictures.data.ids).all():
            return pictures
    return work.fetch((data.digest, "previews"), lambda: previews_of(data, data.origin.item_shape))


@cache
def _pictures(path: Path) -> Previews | None:
    return previews_of(Dataset.from_items(pd.read_csv(path, index_col=0), None))
