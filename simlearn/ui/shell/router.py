"""The menu of pages, and the frame around each."""

from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

import streamlit as st
from streamlit.navigation.page import StreamlitPage

import simlearn as sl
from simlearn.assets import APP_FOLDER
from simlearn.data.separation import NONE
from simlearn.ui.shell import head_start, server, sidebar
from simlearn.ui.state import loading, studies, workspace
from simlearn.ui.views import editing
from simlearn.ui.widgets import browser, show, uploads

_WAYS_BACK = {"strata": "Stop adjusting for it", "apart": "Remove the cut-off"}
"""Options of `load` under which a study may have nothing to score."""
_ROUTED = "routed"
_STYLE = f"<style>{Path(__file__).with_name('style.css').read_text(encoding='utf-8')}</style>"


@dataclass(frozen=True)
class Entry:
    question: str
    icon: str
    uses: Literal["nothing", "data", "classifier"]
    leads_to: tuple[str, str] | None = None
    """The next page, and the words of the link to it."""


PAGES = {
    "data": Entry("Was your data read right?", "table_view", "data", ("goodness", "Next: get the verdict")),
    "goodness": Entry("Is this similarity good?", "verified", "data", ("embedding", "Next: explore the items")),
    "embedding": Entry(
        "What do your items look like?", "scatter_plot", "classifier", ("landmarks", "Next: how many landmarks?")
    ),
    "landmarks": Entry(
        "How many landmarks do you need?", "show_chart", "classifier", ("predict", "Next: predict new items")
    ),
    "compare": Entry(
        "Which similarity is best?", "compare_arrows", "classifier", ("predict", "Next: predict new items")
    ),
    "predict": Entry("What does the model predict?", "label", "classifier"),
    "lessons": Entry("Why does this work?", "school", "nothing"),
}
# The browser would fetch a Material icon for its tab from Google.
_ICON = (
    '<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 16 16"><path d="M3 12 8 4l5 8" stroke="#888" fill="none"/>'
    '<g fill="#0072B2"><circle cx="3" cy="12" r="3"/><circle cx="13" cy="12" r="3"/></g>'
    '<circle cx="8" cy="4" r="3" fill="#E69F00"/></svg>'
)


def run() -> None:
    server.hide_unguarded_downloads()
    workspace.keep(workspace.current())
    st.session_state[_ROUTED] = True
    page = _navigation()
    st.html(_STYLE)
    if (name := page.title.lower()) not in PAGES:
        page.run()
    if st.session_state.pop(uploads.CAME_WITH_A_MODEL, False):
        st.switch_page(_menu_page("predict"))
    browser.watch()
    if PAGES[name].uses == "nothing":
        page.run()
        return
    if _announce_loss():
        return
    _frame(name)
    page.run()
    with st.sidebar:
        sidebar.still_running()
    head_start.begin()


def _frame(name: str) -> None:
    if name == "predict" and (file := workspace.saved_model()) is not None:
        browser.set_address(name)
        sidebar.without_data()
        _heading(name, f":green-badge[Saved model] {show.literal(file.name)}")
    else:
        loading.load_wanted()
        browser.set_address(name)
        sidebar.draw(name, has_classifier=PAGES[name].uses == "classifier")
        _heading(name, loading.subject(loading.current()))


def page(draw: Callable[[sl.Dataset], None], is_study: bool = True, needs_labels: bool = True) -> None:
    """Draw a page of the current data, precomputed for a study. Bad input ends in a message, never a traceback."""
    declare_menu()
    loading.show_refusal()
    loaded, for_scores = loading.current().data, editing.summary()
    try:
        if needs_labels and (loaded.codes < 0).all():
            show.answer("This page needs labels, and your data has none. The map needs none.")
            st.page_link(_menu_page("embedding"), label="See the map", icon=":material/scatter_plot:")
            st.page_link(_menu_page("data"), label="Upload labels", icon=":material/upload:")
        elif (data := studies.precomputed(loaded, sidebar.recipe()["unlabelled"]) if is_study else loaded) is not None:
            draw(data)
    except sl.InputError as error:
        st.error(show.prose(str(error)))
        request = loading.current().request
        for option, title in _WAYS_BACK.items():
            if request.options.get(option) not in (None, NONE):
                st.button(title, on_click=loading.want, args=[request.with_option(option, None)])
    editing.scores(for_scores)


def declare_menu() -> None:
    """Beside a folder named pages/, a cold link runs its page without app.py until the menu has been declared."""
    if _ROUTED not in st.session_state:
        st.session_state[_ROUTED] = True
        _navigation()
        st.rerun()


def _announce_loss() -> bool:
    """Whether this browser's work is gone. Nothing else is drawn then: a sample could pass for it."""
    space = workspace.current()
    if not space.replaces_lost_work:
        return False
    st.title("This work has expired", anchor=False)
    st.warning(
        f"Your files and results are gone. They are kept for {workspace.IDLE_HOURS:g} hours after "
        "their last use, unless the app is restarted or needs the room. Upload your files again to go on."
    )
    uploads.data_and_labels()
    st.button("Start again with a sample", on_click=workspace.delete)
    return True


def _menu_page(name: str) -> StreamlitPage:
    return st.Page(APP_FOLDER / "pages" / f"{name}.py", title=name.title(), icon=f":material/{PAGES[name].icon}:")


def _navigation() -> StreamlitPage:
    """The page that is asked for."""
    st.set_page_config(page_title="simlearn", page_icon=_ICON, layout="wide")
    pages = [_menu_page(name) for name in PAGES]
    # The default page has no address of its own, so a hidden one leads to Goodness, which then keeps /goodness.
    start = st.Page(
        lambda: st.switch_page(pages[1]), title="Start", url_path="start", default=True, visibility="hidden"
    )
    return st.navigation([start, *pages], position="top")


def _heading(name: str, subject: str) -> None:
    """`subject` is Markdown that says what the page is about."""
    with st.container(key="heading", gap=None):
        with st.container(horizontal=True, vertical_alignment="center", horizontal_alignment="distribute"):
            st.title(PAGES[name].question, anchor=False, width="content")
            if (onward := PAGES[name].leads_to) is not None:
                target, words = onward
                st.page_link(_menu_page(target), label=words, icon=":material/arrow_forward:", icon_position="right")
        st.caption(subject)
