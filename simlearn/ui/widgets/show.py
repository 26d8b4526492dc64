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
from simlearn.results.names import IN_THE_TARGETS_UNIT, meaning_of, shape_of, title_of
from simlearn.results.numbers import decimals_for
from simlearn.ui.state.workspace import kept
from simlearn.ui.widgets import browser

Drawn = TypeVar("Drawn")

_PUNCTUATION = re.compile(r"[!-/:-@\[-`{-~]")
# Links, emoji codes and arrows are recognised after escapes are undone, so an invisible joiner breaks them up.
_RECOGNISED_ANYWAY = re.compile(r":(?=[^\s\d])|:(?=\w+:)|(?<=www)(?=\.)|@|[<>~-](?=[->=])")

CONTROLS = {
    "strata": "Adjust for",
    "group": "Groups",
    "split": "Fixed split",
    "kind": "The file holds",
    "task": "Task",
    "label": "Label",
    "gaps": "What a gap means",
    "missing": "Values that mean missing",
    "id_matching": "Match ids loosely",
    "id_column": "Ids",
    "order": "Order of the vector",
    "name": "Part to read",
    "transpose": "The items are in",
    "lines": "Lines to read",
    "delimiter": "Delimiter",
    "decimal": "Decimal mark",
    "header": "First row",
    "encoding": "Text encoding",
    "ends": "The two columns of ids",
    "columns": "Names of the columns",
    "triangle": "Triangle to use",
    "ignore": "Ignore columns",
    "categorical": "Numbers that are names",
}
"""By the keywords of `load`."""
_SETS_AN_OPTION = re.compile(rf"\b([Ss]et) ({'|'.join(CONTROLS)}) to\b")

_TYPES = {".csv": "text/csv", ".html": "text/html", ".txt": "text/plain"}

_FIRST_SENTENCE = re.compile(r".*?[a-zα-ω%')\d]\.(?= [A-Z\d']|$)", re.DOTALL)
# st.table would run each cell through Markdown, which takes a browser longer than all the rest of the page.
_PLAIN_TABLE: dict[str, Any] = {"index": False, "border": 0, "justify": "left", "classes": "wrapped"}


def literal(text: str) -> str:
    """Markdown that shows `text` as it is."""
    broken_up = _RECOGNISED_ANYWAY.sub("\\g<0>\u2060", " ".join(text.split()))
    return _PUNCTUATION.sub(r"\\\g<0>", broken_up)


def prose(text: str) -> str:
    """The same for the library's sentences, which name an option as Python does. Here it gets its control's title."""
    return literal(_SETS_AN_OPTION.sub(lambda found: f"{found[1]} “{CONTROLS[found[2]]}” to", text))


def answer(sentence: str, verdict: str | None = None) -> None:
    """A page's answer is the first sentence. The others follow in small print."""
    boxes = {"good": st.success, "weak": st.warning, "not good": st.error}
    end = first.end() if (first := _FIRST_SENTENCE.match(sentence)) else len(sentence)
    with st.container(gap="xsmall"):
        boxes.get(verdict or "", st.info)(f"**{literal(sentence[:end])}**")
        if sentence[end:].strip():
            st.caption(prose(sentence[end:]))


def notes(sentences: Iterable[str]) -> None:
    for sentence in sentences:
        st.caption(f":material/info: {prose(sentence)}")


def meanings(descriptions: Mapping[str, str]) -> str:
    """A tooltip that explains each entry of a menu."""
    return "\n".join(f"- **{name}**: {literal(description)}" for name, description in descriptions.items())


def tabs(key: str, views: Mapping[str, Callable[[], Drawn]]) -> Drawn:
    """Only the open tab is drawn. This gives what its view returns."""
    drawn = zip(st.tabs(list(views), **kept(key)), views.values(), strict=True)
    tab, view = next((tab, view) for tab, view in drawn if tab.open)
    with tab:
        return view()


def figure(drawn: go.Figure, tools: Sequence[str] = (), **options: Any) -> Any:
    """Every chart is drawn here, so that each can be saved and none offers to upload itself.

    `tools` are Plotly's further buttons, and `options` those of `st.plotly_chart`.
    """
    if browser.is_narrow():
        drawn = for_a_narrow_screen(drawn)
    toolbar = {"displayModeBar": True, "modeBarButtons": [[*tools, "toImage"]]}
    return st.plotly_chart(drawn, config=LOCAL_TOOLS | toolbar, **options)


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
        formats |= in_the_targets_unit(frame)
        st.dataframe(_rounded(frame), hide_index=True, column_order=shown, column_config=formats, placeholder="")
    download(frame, name)


def in_the_targets_unit(frame: pd.DataFrame) -> dict[str, Any]:
    """The formats of such columns."""
    names = [name for name in IN_THE_TARGETS_UNIT if name in frame and frame[name].dtype.kind == "f"]
    places = max((decimals_for(frame[name]) for name in names), default=0)
    if len(frame) == 1 and {"lower", "upper"} <= set(names):
        places = decimals_for(frame[["lower", "upper"]])
    return {name: st.column_config.NumberColumn(title_of(name), format=f"%,.{places}f") for name in names}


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
