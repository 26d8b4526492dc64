"""Drawing: sentences, figures and tables, with users' text kept as text."""

import re
from collections.abc import Callable, Iterable, Mapping, Sequence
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
    "accuracy_se": ("± standard error", "percent"),
    "balanced_accuracy": ("balanced accuracy", "percent"),
    "balanced_accuracy_se": ("± standard error", "percent"),
    "n_landmarks": ("landmarks", None),
    "comparisons": ("comparisons per item", "%.0f"),
    "error_standing": ("against the best", None),
    "accuracy_standing": ("against the most accurate", None),
    **{
        f"{figure}{end}": (f"{title}{of}", "percent")
        for figure, title in (
            ("error_gain", "gain in error"),
            ("accuracy_gain", "gain in accuracy"),
            ("accuracy", "accuracy"),
            ("drop_cost", "cost of dropping it"),
            ("weight", "weight in the mix"),
        )
        for end, of in (("", ""), ("_low", ", from"), ("_high", ", to"))
    },
    "share": ("share", "percent"),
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


def tabs(key: str, views: Mapping[str, Callable[[], None]]) -> None:
    """Only the open tab is drawn. Tabs forget their choice on a page switch, so it is kept beside them."""
    if key not in st.session_state:
        st.session_state[key] = st.session_state.get(f"last_{key}", next(iter(views)))
    st.session_state[f"last_{key}"] = st.session_state[key]
    for tab, view in zip(st.tabs(list(views), key=key, on_change="rerun"), views.values(), strict=True):
        if tab.open:
            with tab:
                view()


def figure(drawn: go.Figure) -> None:
    st.plotly_chart(drawn, config={"displaylogo": False})


def table(frame: pd.DataFrame, name: str, wrap: bool = False, shown: Sequence[str] | None = None) -> None:
    """A table with its download. With `wrap`, long cells break over lines. The download has every column."""
    if wrap:
        st.table(frame.astype(str).map(literal).rename(columns=_title), hide_index=True, border="horizontal")
    else:
        formats = {column: _column(column) for column in frame}
        st.dataframe(frame, hide_index=True, column_order=shown, column_config=formats)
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
    if shape is None:
        return title
    return st.column_config.NumberColumn(title, format=shape, step=0.001 if shape == "percent" else None)
