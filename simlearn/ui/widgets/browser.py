"""What only the browser knows or can do: the page's width, the glossary's tooltips, the address and a plot's zoom."""

from collections.abc import Mapping, Sequence
from functools import cache

import plotly.graph_objects as go
import streamlit as st

from simlearn.results import glossary
from simlearn.ui.state import workspace
from simlearn.ui.state.datasets import FIRST_SAMPLE

_SCREEN = "screen"
_WATCH_THE_WIDTH = """
    const watcher = new ResizeObserver(([{contentRect}]) => {
        const isNarrow = contentRect.width < 640;
        if (isNarrow !== data.is_narrow) setStateValue("is_narrow", data.is_narrow = isNarrow);
    });
    window.widthWatcher?.disconnect();
    (window.widthWatcher = watcher).observe(document.querySelector("[data-testid=stMain]"));
"""

# st.query_params would add a step to the history on every change of page, and Back would have to be pressed twice.
# The menu's links get the tab's dataset too, for a page that is opened in a new tab.
_SET_THE_ADDRESS = """export default function ({data}) {
    const address = new URL(location.href);
    address.search = new URLSearchParams(data.parameters);
    history.replaceState(history.state, "", address);
    document.onpointerdown = ({target}) => {
        const link = target.closest("a[data-testid$=NavLink]");
        if (link && !link.pathname.endsWith("/lessons")) link.search = new URLSearchParams(data.tab);
    };
}"""
_ADDRESS = "address"

# Streamlit draws a plot afresh when anything in it changes, and so would undo the zoom at each click.
_WATCH_THE_ZOOM = """export default function ({setStateValue}) {
    window.tellTheZoom = zoom => setStateValue("zoom", zoom);
    document.onpointerover = ({target}) => {
        const plot = target.closest(".js-plotly-plot");
        if (!plot?.layout?.meta?.view || plot.isWatched) return;
        plot.isWatched = true;
        plot.on("plotly_relayout", () => {
            const {meta, xaxis, yaxis} = plot.layout;
            window.tellTheZoom(xaxis.autorange ? {} : {[meta.view]: [xaxis.range, yaxis.range]});
        });
    };
}"""
_ZOOM = "zoom"


def watch() -> None:
    def remember() -> None:
        st.session_state["is narrow"] = bool(st.session_state[_SCREEN].is_narrow)

    script = st.components.v2.component(_SCREEN, js=_script())
    script(key=_SCREEN, data={"is_narrow": is_narrow()}, on_is_narrow_change=remember)


def is_narrow() -> bool:
    """Whether there is no room for two plots abreast, as on a phone."""
    return bool(st.session_state.get("is narrow"))


@cache
def _script() -> str:
    tooltips = glossary.tooltip_script("[data-testid=stMain], [data-testid=stSidebar] [data-testid=stCaptionContainer]")
    return f"export default function ({{data, setStateValue}}) {{{tooltips}{_WATCH_THE_WIDTH}}}"


def set_address(page: str, lesson: Mapping[str, str] | None = None) -> None:
    """It says which dataset this tab shows, so that a reload finds that. A lesson's holds its settings too."""
    tab = {name: value for name in workspace.IN_THE_ADDRESS if (value := getattr(workspace.tab(), name))}
    is_usual = lesson is not None and tab == {"data": FIRST_SAMPLE}  # which keeps a teacher's links short
    data = {"page": page, "parameters": dict(lesson or {}) | ({} if is_usual else tab), "tab": tab}
    st.components.v2.component(_ADDRESS, js=_SET_THE_ADDRESS)(key=_ADDRESS, data=data)


@st.fragment
def watch_the_zoom() -> None:
    """A fragment, so that zooming draws nothing again."""
    st.components.v2.component(_ZOOM, js=_WATCH_THE_ZOOM)(key=_ZOOM, on_zoom_change=lambda: None)


def as_zoomed(figure: go.Figure, view: str, in_sight: Sequence[float] = ()) -> go.Figure:
    """With the axes that the visitor last gave the `view`, unless they would hide the point `in_sight`."""
    ranges = (st.session_state.get(_ZOOM, {}).get("zoom") or {}).get(view)
    if ranges and all(low <= value <= high for value, (low, high) in zip(in_sight, ranges, strict=False)):
        figure.update_layout(xaxis_range=ranges[0], yaxis_range=ranges[1])
    return figure.update_layout(meta={"view": view})
