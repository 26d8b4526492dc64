"""Drawing: sentences, figures and tables, with users' text kept as text."""

import re
from collections.abc import Iterable, Mapping
from typing import Any

import pandas as pd
import plotly.graph_objects as go
import streamlit as st

from simlearn.io.writing import to_csv

_PUNCTUATION = re.compile(r"[!-/:-@\[-`{-~]")
# Links, emoji codes and arrows are recognised after escapes are undone, so an invisible joiner breaks them up.
_RECOGNISED_ANYWAY = re.compile(r":(?=[^\s\d])|:(?=\w+:)|(?<=www)(?=\.)|@|[<>~-](?=[->=])")

_COLUMNS: dict[str, tuple[str, str | None]] = {
    "balanced_error": ("balanced error", "percent"),
    "low": ("95% from", "percent"),
    "high": ("95% to", "percent"),
    "error_class": ("error, class", "percent"),
    "error_rest": ("error, rest", "percent"),
    "pair_error": ("error against it", "percent"),
    "epsilon": ("ε", "%.3f"),
    "gamma": ("γ", "%.2g"),
    "gamma_over_B": ("γ / B", "%.2g"),
    "tau": ("τ", "%.2g"),
    "hinge": ("hinge ε", "%.3f"),
    "epsilon_class": ("ε, class", "%.3f"),
    "epsilon_rest": ("ε, rest", "%.3f"),
    "hinge_class": ("hinge ε, class", "%.3f"),
    "hinge_rest": ("hinge ε, rest", "%.3f"),
    "accuracy": ("accuracy", "percent"),
    "accuracy_se": ("± standard error", "percent"),
    "balanced_accuracy": ("balanced accuracy", "percent"),
    "balanced_accuracy_se": ("± standard error", "percent"),
    "n_landmarks": ("landmarks", None),
    "comparisons": ("comparisons per item", "%.0f"),
    "asks_for": ("asks for", "localized"),
    "delta": ("δ", "%.1g"),
}


def literal(text: str) -> str:
    """Markdown that shows `text` as it is."""
    broken_up = _RECOGNISED_ANYWAY.sub("\\g<0>\u2060", " ".join(text.split()))
    return _PUNCTUATION.sub(r"\\\g<0>", broken_up)


def answer(sentence: str, verdict: str | None = None) -> None:
    """A page's first line."""
    boxes = {"good": st.success, "weak": st.warning, "not good": st.error}
    boxes.get(verdict or "", st.info)(literal(sentence))


def notes(sentences: Iterable[str]) -> None:
    for sentence in sentences:
        st.caption(f":material/info: {literal(sentence)}")


def meanings(descriptions: Mapping[str, str]) -> str:
    """A tooltip that explains each entry of a menu."""
    return "\n".join(f"- **{name}**: {literal(description)}" for name, description in descriptions.items())


def figure(drawn: go.Figure) -> None:
    st.plotly_chart(drawn, config={"displaylogo": False})


def table(frame: pd.DataFrame, name: str, wrap: bool = False) -> None:
    """A table with its download. With `wrap`, long cells break over lines."""
    if wrap:
        st.table(frame.astype(str).map(literal).rename(columns=_title), hide_index=True, border="horizontal")
    else:
        st.dataframe(frame, hide_index=True, column_config={column: _column(column) for column in frame})
    st.download_button(
        "Download CSV",
        lambda: to_csv(frame),
        f"{name}.csv",
        "text/csv",
        key=f"download {name}",
        on_click="ignore",
        type="tertiary",
        icon=":material/download:",
    )


def _title(column: str) -> str:
    return _COLUMNS[column][0] if column in _COLUMNS else column.replace("_", " ")


def _column(column: str) -> Any:
    if column not in _COLUMNS:
        return _title(column)
    title, shape = _COLUMNS[column]
    return st.column_config.NumberColumn(title, format=shape, step=0.001 if shape == "percent" else None)
