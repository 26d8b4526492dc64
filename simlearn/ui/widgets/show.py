"""Drawing: sentences, figures and tables, with users' text kept as text."""

import re
import secrets
from collections.abc import Callable, Iterable, Mapping, Sequence
from pathlib import Path
from typing import Any, TypeVar

import pandas as pd
import plotly.graph_objects as go
import streamlit as st

from simlearn.io.writing import to_csv
from simlearn.plots.style import LOCAL_TOOLS, for_a_narrow_screen
from simlearn.results.names import meaning_of, shape_of, title_of
from simlearn.ui.state.workspace import kept
from simlearn.ui.widgets import browser

Drawn = TypeVar("Drawn")

_PUNCTUATION = re.compile(r"[!-/:-@\[-`{-~]")
# Links, emoji codes and arrows are recognised after escapes are undone, so an invisible joiner breaks them up.
_RECOGNISED_ANYWAY = re.compile(r":(?=[^\s\d])|:(?=\w+:)|(?<=www)(?=\.)|@|[<>~-](?=[->=])")

_TYPES = {".csv": "text/csv", ".html": "text/html"}

_FIRST_SENTENCE = re.compile(r".*?[a-zα-ω%')\d]\.(?= [A-Z\d']|$)", re.DOTALL)
# st.table would run each cell through Markdown, which takes a browser longer than all the rest of the page.
_PLAIN_TABLE: dict[str, Any] = {"index": False, "border": 0, "justify": "left", "classes": "wrapped"}


def literal(text: str) -> str:
    """Markdown that shows `text` as it is."""
    broken_up = _RECOGNISED_ANYWAY.sub("\\g<0>\u2060", " ".join(text.split()))
    return _PUNCTUATION.sub(r"\\\g<0>", broken_up)


def answer(sentence: str, verdict: str | None = None) -> None:
    """A page's first words, of which the first sentence stands out."""
    boxes = {"good": st.success, "weak": st.warning, "not good": st.error}
    end = first.end() if (first := _FIRST_SENTENCE.match(sentence)) else len(sentence)
    boxes.get(verdict or "", st.info)(f"**{literal(sentence[:end])}** {literal(sentence[end:])}".strip())


def notes(sentences: Iterable[str]) -> None:
    for sentence in sentences:
        st.caption(f":material/info: {literal(sentence)}")


def meanings(descriptions: Mapping[str, str]) -> str:
    """A tooltip that explains each entry of a menu."""
    return "\n".join(f"- **{name}**: {literal(description)}" for name, description in descriptions.items())


def tabs(key: str, views: Mapping[str, Callable[[], Drawn]]) -> Drawn:
    """Only the open tab is drawn. This gives what its view returns."""
    drawn = zip(st.tabs(list(views), **kept(key)), views.values(), strict=True)
    tab, view = next((tab, view) for tab, view in drawn if tab.open)
    with tab:
        return view()


def figure(drawn: go.Figure, toolbar: bool | str = "hover", **options: Any) -> Any:
    """Every chart is drawn here, so that none offers to upload itself. `options` are those of `st.plotly_chart`."""
    if browser.is_narrow():
        drawn = for_a_narrow_screen(drawn)
    return st.plotly_chart(drawn, config=LOCAL_TOOLS | {"displayModeBar": toolbar}, **options)


def table(
    frame: pd.DataFrame,
    name: str,
    title: str,
    wrap: bool = False,
    shown: Sequence[str] | None = None,
    headings: Mapping[str, str] | None = None,
) -> None:
    """`name` is that of its download, which has every column. With `wrap`, long cells break over lines.

    `headings` take the place of some columns' usual titles.
    """
    st.markdown(f"**{literal(title)}**")
    if wrap:
        st.html(frame.astype(str).rename(columns=title_of).to_html(**_PLAIN_TABLE))
    else:
        formats = {column: _column(column, (headings or {}).get(column, title_of(column))) for column in frame}
        st.dataframe(_rounded(frame), hide_index=True, column_order=shown, column_config=formats, placeholder="")
    download(frame, name)


def download(frame: pd.DataFrame, name: str) -> None:
    download_file("Download CSV", lambda: to_csv(frame), f"{name}.csv")


def download_file(title: str, content: Callable[[], bytes], name: str, look: Any = "tertiary", **options: Any) -> None:
    """The file is made when the button is clicked, and the page is not run again."""
    options |= {"key": f"download {name}", "on_click": "ignore", "type": look, "icon": ":material/download:"}
    # Streamlit knows a file by its name, its type and samples of its bytes, for all visitors together.
    kind = f"{_TYPES.get(Path(name).suffix, 'application/octet-stream')}; download={secrets.token_hex(16)}"
    st.download_button(title, content, name, kind, **options)


def _rounded(frame: pd.DataFrame) -> pd.DataFrame:
    """Streamlit cuts a percentage short, where the sentences round it."""
    percentages = [name for name in frame if shape_of(name) == "percent" and frame[name].dtype.kind == "f"]
    return frame.assign(
        **{name: frame[name].map(lambda share: round(100 * share, 1) / 100 + 1e-9) for name in percentages}
    )


def _column(column: str, title: str) -> Any:
    if (shape := shape_of(column)) is None:
        return st.column_config.Column(title, help=meaning_of(column))
    return st.column_config.NumberColumn(
        title, help=meaning_of(column), format=shape, step=0.001 if shape == "percent" else None
    )
