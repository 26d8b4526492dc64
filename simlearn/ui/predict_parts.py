"""The parts of the Predict page: taking new items, showing predictions, and the downloads."""

from collections.abc import Callable
from typing import Literal

import pandas as pd
import streamlit as st

from simlearn.data import Dataset
from simlearn.io.writing import to_csv
from simlearn.models.model import Model
from simlearn.ui import show
from simlearn.ui.requests import File

EXAMPLE = "example_new_items.csv"

_MOST_ROWS_SHOWN = 5_000
_ROWS_WITHOUT_SCROLLING = 7
_HEIGHT = 280
_ABOUT_CONFIDENCE = (
    "The chance that the prediction is right, calibrated on held-out items. It holds for items like the labelled ones: "
    "something of none of the classes can still get a high one."
)


def new_items(data: Dataset, model: Model, example: bytes) -> File | None:
    """An upload or the example. The upload is kept as bytes, and forgotten when the data changes."""
    key = f"new items {data.digest}"
    upload = st.file_uploader(show.literal(f"Give {next(iter(model.needs.values()))}."), key=key)
    with st.container(horizontal=True, vertical_alignment="center"):
        is_tried = st.toggle("Try the example", key="try the example", disabled=upload is not None)
        _download("Example file", lambda: example, EXAMPLE, "tertiary")
    if upload is not None:
        return File.uploaded(upload.name, upload.getvalue())
    if is_tried:
        st.caption(
            "The example holds copies of a few loaded items. It shows the file's shape, not the model's accuracy."
        )
        st.code(_first_lines(example), language=None)
    return File.uploaded(EXAMPLE, example) if is_tried else None


def table(predicted: pd.DataFrame, name: str) -> None:
    confidence = st.column_config.ProgressColumn(
        "confidence", help=_ABOUT_CONFIDENCE, format="percent", min_value=0, max_value=1, step=0.001, color="blue"
    )
    shown = predicted.sort_values("confidence", kind="stable").iloc[:_MOST_ROWS_SHOWN]
    height: int | Literal["auto"] = "auto" if len(shown) <= _ROWS_WITHOUT_SCROLLING else _HEIGHT
    st.dataframe(shown, hide_index=True, height=height, column_config={"confidence": confidence})
    with st.container(horizontal=True, vertical_alignment="center"):
        _download("Predictions", lambda: to_csv(predicted), f"{name}.csv", "tertiary")
        if len(shown) < len(predicted):
            st.caption(f"The {len(shown):,} least confident are shown. The download has them all.")
        elif len(shown) > 1:
            st.caption("The least confident come first.")


def downloads(data: Dataset, model: Model, saved: Callable[[], bytes]) -> None:
    for_model, for_landmarks = st.columns(2)
    with for_model:
        _download("Model", saved, "model.simlearn", "secondary")
        st.caption(
            "One file, which holds the landmarks and no code. Use it with `simlearn predict model.simlearn NEW -o "
            "OUT.csv`, or `sl.load_model`. The Landmarks page measures its accuracy."
        )
    with for_landmarks:
        _download(
            "Landmark ids", lambda: to_csv(pd.DataFrame({"id": model.landmark_ids})), "landmarks.csv", "secondary"
        )
        who = "you need to" if data.measure is None else "the model needs to"
        st.caption(
            f"The only {len(model.landmark_ids):,} of the {len(data):,} items that {who} compare a new one with."
        )


def _download(title: str, content: Callable[[], bytes], name: str, look: Literal["secondary", "tertiary"]) -> None:
    form = "text/csv" if name.endswith(".csv") else "application/octet-stream"
    icon = ":material/download:"
    st.download_button(title, content, name, form, key=f"download {name}", on_click="ignore", type=look, icon=icon)


def _first_lines(content: bytes) -> str:
    lines = content.decode().split("\n", 4)[:4]
    return "\n".join(line if len(line) <= 90 else f"{line[:89]}…" for line in lines)
