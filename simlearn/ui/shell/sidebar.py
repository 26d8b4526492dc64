"""The sidebar: the choices that the pages share, the way to the report, and what becomes of a visitor's work."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

import streamlit as st

import simlearn as sl
from simlearn.assets import APP_FOLDER
from simlearn.results import glossary
from simlearn.ui.state import loading, menus, studies, workspace
from simlearn.ui.state.requests import LoadRequest
from simlearn.ui.views import model_controls
from simlearn.ui.widgets import show

if TYPE_CHECKING:
    from simlearn.similarities import Parameter

OPTIONS_OF_LOAD = ("label", "similarity")
"""The choices of a reading that stand here. The Data page has the others."""
_NAME = "**simlearn**: is this similarity good?"

_POLL_SECONDS, _SECONDS_BETWEEN_LOOKS = 1, 300


def draw(page: str, has_classifier: bool) -> None:
    loaded = loading.current()
    with st.sidebar:
        st.markdown(_NAME)
        _data_menu()
        if page != "data":
            st.page_link(APP_FOLDER / "pages" / "data.py", label="Upload your own data", icon=":material/upload:")
        for choice in loaded.data.reading.choices:
            if choice.option in OPTIONS_OF_LOAD and len(choice.options) > 1:
                loading.control(choice, loaded.request)
        if (measure := loaded.data.measure) is not None and (parameters := measure.parameters.values()):
            with st.expander(f"Settings of {measure.name}"):
                for parameter in parameters:
                    _parameter(parameter, measure.params[parameter.name], loaded.request)
        if has_classifier and (loaded.data.codes >= 0).any():
            if page != "embedding" or not menus.shows_the_embedding():  # which has them above it
                model_controls.main(loaded.data, [st.container() for _ in range(3)])
            model_controls.more(loaded.data)
        _report_button(recipe())
        _foot()


def without_data() -> None:
    with st.sidebar:
        st.markdown(_NAME)
        _foot()


def recipe() -> dict[str, Any]:
    """The keywords of `fit`."""
    return menus.recipe(loading.current().data)


def _foot() -> None:
    if st.button("Glossary", icon=":material/dictionary:", width="stretch"):
        _glossary()
    _about_keeping()


@st.dialog("Glossary", width="medium")
def _glossary() -> None:
    st.caption("On every page, point at an underlined word or tap it to see its meaning.")
    for title, terms in glossary.SECTIONS.items():
        st.markdown(f"#### {title}\n{show.meanings(terms)}")


def _data_menu() -> None:
    datasets, tab = workspace.current().datasets, workspace.tab()
    titles = datasets.titles()
    own = [key for key in titles if datasets.loaded[key].sample is None or datasets.loaded[key].mixed]
    titles = {key: titles[key] for key in (*reversed(own), *titles)}
    ids = {title: key for key, title in titles.items()}
    st.selectbox(
        "Data",
        list(ids),
        list(titles).index(str(tab.data)),
        help="A sample, or a file that you uploaded on the Data page.",
        **loading.bound(
            f"data {len(ids)}", lambda title: workspace.current().datasets.switch(workspace.tab(), ids[title])
        ),
    )


def _parameter(parameter: Parameter, value: Any, request: LoadRequest) -> None:
    given = request.options.get("similarity_params", {})
    shared = loading.sets("similarity_params", request, parameter.name, lambda new: given | {parameter.name: new})
    title, about = parameter.name.replace("_", " ").capitalize(), show.literal(parameter.description)
    if parameter.type is bool:
        st.toggle(title, bool(value), help=about, **shared)
    elif parameter.type is int:
        st.number_input(title, value=value, step=1, help=about, **shared)
    else:
        step = float(f"{abs(value or 1) / 5:.1g}")
        st.number_input(title, value=float(value), step=step, format="%.4g", help=about, **shared)


def _report_button(recipe: dict[str, Any]) -> None:
    if st.button("Make a report", icon=":material/description:", width="stretch"):
        _report_dialog(recipe)


@st.dialog("The report")
def _report_dialog(recipe: dict[str, Any]) -> None:
    st.write(
        "One HTML file that works offline: what was read, the verdict, the map, likely mislabels and the "
        "landmark curve. It ends with a paragraph for your paper's methods."
    )
    try:
        if (html := studies.report_html(recipe)) is not None:
            show.download_file("Download it", lambda: html, "report.html", "primary")
    except sl.InputError as error:
        st.error(show.literal(str(error)))


def _about_keeping() -> None:
    if not workspace.current().has_uploads:
        return
    about = (
        f"Only this browser can see your files. They stay in the app's memory for {workspace.IDLE_HOURS:g} hours after "
        "their last use, and are never written to disk. To share your results, make a report."
    )
    st.button("Delete my files", icon=":material/delete:", type="tertiary", help=about, on_click=workspace.delete)
    _leave_when_expired()


@st.fragment(run_every=min(_SECONDS_BETWEEN_LOOKS, workspace.IDLE_SECONDS))
def _leave_when_expired() -> None:
    """An open tab's controls and downloads hold its files too, until it is drawn again."""
    if not workspace.current().has_uploads:
        st.rerun()


def still_running() -> None:
    """The work that goes on although no page waits for it."""
    if workspace.current().running():
        _running()


@st.fragment(run_every=_POLL_SECONDS)
def _running() -> None:
    space = workspace.current()
    for key in space.running():
        if (run := space.runs.get(key)) is not None:
            st.progress(run.share, f"Still running: {show.literal(run.doing)}")
            st.button("Stop", key=f"stop {key}", type="tertiary", on_click=space.drop, args=[key])
