"""The choices that the pages share. A page shows only those that it uses."""

from typing import Any

import streamlit as st

from simlearn.data import Dataset
from simlearn.learn.transfers import FAMILIES, TRANSFERS
from simlearn.results import glossary
from simlearn.results.names import menu_name, plain_name
from simlearn.similarities import Parameter
from simlearn.ui.shell import your_work
from simlearn.ui.state import classifier, loading, workspace
from simlearn.ui.state.choices import kept
from simlearn.ui.state.requests import Request, samples
from simlearn.ui.views import report_dialog
from simlearn.ui.widgets import show

OPTIONS_OF_LOAD = ("label", "similarity")
"""The choices of a reading that stand here. The Data page has the others."""
COUNTS = ("auto", 1, 2, 3, 5, 10, 20, 30, 50, 100, 200, 300, 500, 1000, 2000)
_NAME = "**simlearn**: is this similarity good?"
_SLOPES = (0.5, 1, 2, 5, 10, 20, 50, 100, 1000)


def draw(has_classifier: bool) -> None:
    loaded = loading.current()
    with st.sidebar:
        st.markdown(_NAME)
        _data_menu(loaded.request)
        for choice in loaded.data.reading.choices:
            if choice.option in OPTIONS_OF_LOAD and len(choice.options) > 1:
                loading.control(choice, loaded.request)
        if (measure := loaded.data.measure) is not None and (parameters := measure.parameters.values()):
            with st.expander(f"Settings of {measure.name}"):
                for parameter in parameters:
                    _parameter(parameter, measure.params[parameter.name], loaded.request)
        if has_classifier:
            _classifier(loaded.data)
        report_dialog.button(recipe())
        _foot()


def without_data() -> None:
    with st.sidebar:
        st.markdown(_NAME)
        _foot()


def recipe() -> dict[str, Any]:
    """The keywords of `fit`."""
    return classifier.recipe(loading.current().data)


def _foot() -> None:
    if st.button("Glossary", icon=":material/dictionary:", width="stretch"):
        _glossary()
    your_work.about_keeping()


@st.dialog("Glossary", width="medium")
def _glossary() -> None:
    st.caption("On every page, point at an underlined word or tap it to see its meaning.")
    for title, terms in glossary.SECTIONS.items():
        st.markdown(f"#### {title}\n{show.meanings(terms)}")


def _data_menu(in_use: Request) -> None:
    space = workspace.current()
    requests = {
        request.title: request for request in (*samples(), *space.samples.values(), *filter(None, [space.own]), in_use)
    }
    key = loading.widget_key("data")
    st.selectbox(
        "Data",
        list(requests),
        list(requests).index(in_use.title),
        key=key,
        on_change=lambda: loading.want(requests[st.session_state[key]]),
        help="A sample, or the file that you uploaded on the Data page.",
    )


def _parameter(parameter: Parameter, value: Any, request: Request) -> None:
    key = loading.widget_key(f"parameter {parameter.name}")

    def change() -> None:
        given = {**request.options.get("similarity_params", {}), parameter.name: st.session_state[key]}
        loading.want(request.with_option("similarity_params", given))

    title, about = parameter.name.replace("_", " ").capitalize(), show.literal(parameter.description)
    if parameter.type is bool:
        st.toggle(title, bool(value), key=key, help=about, on_change=change)
    elif parameter.type is int:
        st.number_input(title, value=value, step=1, key=key, help=about, on_change=change)
    else:
        step = float(f"{abs(value or 1) / 5:.1g}")
        st.number_input(title, value=float(value), step=step, format="%.4g", key=key, help=about, on_change=change)


def _classifier(data: Dataset) -> None:
    usual, meanings = classifier.DEFAULTS, glossary.MEANINGS
    about = f"{meanings['landmark']} **automatic** takes the fewest that do as well as any number. A number is a limit."
    st.select_slider(
        "Landmarks",
        COUNTS,
        usual["n_landmarks"],
        lambda count: plain_name(str(count)),
        help=about,
        **kept("n_landmarks"),
    )
    about = "Overall accuracy can miss a rare class. With equal classes, a rare class counts as much as a common one."
    if data.classes:
        st.radio("Aim for", classifier.AIMS, help=about, **kept("aim"))
    _menu("sampler", "Sampler", data)
    transfer = _menu("transfer", "Transfer function", data)
    if transfer in FAMILIES:
        about = "A steeper function caps a difference sooner."
        st.select_slider("Slope", _SLOPES, classifier.usual_slope(transfer), help=about, **kept(f"{transfer} slope"))
    elif TRANSFERS[transfer].default is not None:
        st.radio("Family", list(FAMILIES), horizontal=True, help="The shape whose slope is tuned.", **kept("family"))

    with st.expander("More"):
        _menu("learner", "Learner", data)
        about_pairs = (
            "With a transfer function, **all** uses the plain similarities and every pair of landmarks. A number is "
            "Kar and Jain's embedding alone: that many (positive, negative) pairs for each class."
        )
        if data.classes:
            st.selectbox("Pairs", ["all", 10, 30, 100, 300], help=about_pairs, **kept("n_pairs"))
        if (data.codes < 0).any():
            st.toggle("Unlabelled items may be landmarks", **kept("unlabelled"))


def _menu(keyword: str, title: str, data: Dataset) -> str:
    descriptions = classifier.menu(keyword, data)
    about = f"{glossary.MEANINGS[title.lower()]}\n\n{show.meanings(descriptions)}"
    first = list(descriptions).index(classifier.defaults(data)[keyword])
    return st.selectbox(
        title, list(descriptions), first, menu_name, help=about, **kept(classifier.key_of(keyword, data))
    )
