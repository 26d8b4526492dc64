"""What only the browser knows or can do: the page's width, the glossary's tooltips and the token in the address."""

from collections.abc import Mapping
from functools import cache

import streamlit as st

from simlearn.results import glossary
from simlearn.ui.state import workspace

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
# The tab remembers its token, so that a reload during a lesson does not lose the way back.
# The menu's links get it too, for a page that is opened in a new tab.
_SET_THE_ADDRESS = """export default function ({data, setTriggerValue}) {
    const address = new URL(location.href), remembered = sessionStorage.getItem(data.name);
    address.searchParams.delete(data.name);
    for (const [name, value] of Object.entries(data.parameters)) address.searchParams.set(name, value);
    history.replaceState(history.state, "", address);
    if (data.is_new && remembered && remembered !== data.token) setTriggerValue("token", remembered);
    else sessionStorage.setItem(data.name, data.token);
    document.onpointerdown = ({target}) => {
        const link = target.closest("a[data-testid$=NavLink]");
        if (link && !link.pathname.endsWith("/lessons")) link.search = `${data.name}=${data.token}`;
    };
}"""
_ADDRESS = "address"
_BEGAN_IN_A_LESSON = "began in a lesson"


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


def show_token(page: str) -> None:
    st.session_state.setdefault(_BEGAN_IN_A_LESSON, False)
    _set_address(page, {workspace.TOKEN: workspace.current().token})


def show_lesson(parameters: Mapping[str, str]) -> None:
    """A lesson's address has no token, since it is meant to be passed on."""
    st.session_state.setdefault(_BEGAN_IN_A_LESSON, True)
    _set_address("lessons", parameters)


def _set_address(page: str, parameters: Mapping[str, str]) -> None:
    def recall() -> None:
        if token := st.session_state[_ADDRESS].token:
            st.session_state[workspace.TOKEN], st.session_state[_BEGAN_IN_A_LESSON] = str(token), False

    is_new = st.session_state[_BEGAN_IN_A_LESSON] and not workspace.current().has_uploads
    data = {"page": page, "parameters": dict(parameters), "is_new": is_new}
    data |= {"name": workspace.TOKEN, "token": workspace.current().token}
    st.components.v2.component(_ADDRESS, js=_SET_THE_ADDRESS)(key=_ADDRESS, data=data, on_token_change=recall)
