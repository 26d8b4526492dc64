"""The frame around each page."""

from collections.abc import Callable
from pathlib import Path

import streamlit as st

from simlearn.data import Dataset
from simlearn.errors import InputError
from simlearn.ui.shell import address, head_start, hosting, menu, sidebar, your_work
from simlearn.ui.state import loading, work, workspace
from simlearn.ui.widgets import names, screen, show, uploads

_ROUTED = "routed"
_STYLE = f"<style>{Path(__file__).with_name('style.css').read_text(encoding='utf-8')}</style>"


def run() -> None:
    hosting.ask_nobody()
    hosting.hide_unguarded_downloads()
    workspace.keep(workspace.current())
    st.session_state[_ROUTED] = True
    page = menu.declare()
    st.html(_STYLE)
    if (name := page.title.lower()) not in menu.PAGES:
        page.run()
    if st.session_state.pop(uploads.CAME_WITH_A_MODEL, False):
        st.switch_page(menu.page("predict"))
    screen.watch()
    if menu.PAGES[name].uses == "nothing":
        page.run()
        return
    address.show_token(name)
    if your_work.announce_loss():
        return
    _frame(name)
    page.run()
    with st.sidebar:
        your_work.still_running()
    head_start.begin()


def _frame(name: str) -> None:
    if name == "predict" and (file := workspace.current().model) is not None:
        sidebar.without_data()
        menu.heading(name, f":green-badge[Saved model] {show.literal(file.name)}")
    else:
        loading.settle()
        sidebar.draw(has_classifier=menu.PAGES[name].uses == "classifier")
        menu.heading(name, names.subject(loading.current()))


def page(draw: Callable[[Dataset], None], is_study: bool = True) -> None:
    """Draw a page of the current data, made affordable for a study. Bad input ends in a message, never a traceback."""
    declare_menu()
    loading.show_trouble()
    try:
        loaded = loading.current().data
        if (data := work.affordable(loaded, sidebar.recipe()["unlabelled"]) if is_study else loaded) is not None:
            draw(data)
    except InputError as error:
        st.error(show.literal(str(error)))


def declare_menu() -> None:
    """Beside a folder named pages/, a cold link runs its page without app.py until the menu has been declared."""
    if _ROUTED not in st.session_state:
        st.session_state[_ROUTED] = True
        menu.declare()
        st.rerun()
