"""The controls that describe the model: in the sidebar, or above the landmark embedding."""

from collections.abc import Sequence
from typing import Any

import streamlit as st

import simlearn as sl
from simlearn.results import glossary
from simlearn.results.names import menu_name, plain_name
from simlearn.ui.state import menus
from simlearn.ui.state.workspace import kept
from simlearn.ui.widgets import show


def main(data: sl.Dataset, places: Sequence[Any]) -> None:
    """The count, the sampler and the transfer function, each in its place."""
    about = f"{glossary.MEANINGS['landmark']} **automatic** takes the fewest that do as well as any number."
    places[0].select_slider(
        "Landmarks",
        menus.COUNTS,
        menus.DEFAULTS["n_landmarks"],
        lambda count: plain_name(str(count)),
        help=f"{about} A number is a limit.",
        **kept("n_landmarks"),
    )
    with places[1]:
        _menu("sampler", "Sampler", data)
    with places[2]:
        transfer = _menu("transfer", "Transfer function", data)
        if transfer in menus.TRANSFER_FAMILIES:
            about, first = "A steeper function caps a difference sooner.", menus.usual_slope(transfer)
            st.select_slider("Slope", menus.SLOPES, first, help=about, **kept(f"{transfer} slope"))
        elif menus.has_setting(transfer):
            about = "The shape whose slope is tuned."
            st.radio("Family", menus.TRANSFER_FAMILIES, horizontal=True, help=about, **kept("family"))


def more(data: sl.Dataset) -> None:
    with st.expander("More about the model"):
        if data.classes:
            about = "With equal classes, as in the verdict, a rare class counts as much as a common one."
            st.radio("Aim for", menus.AIMS, help=about, **kept("aim"))
        _menu("learner", "Learner", data)
        about_pairs = (
            "With a transfer function, **all** uses the plain similarities and every pair of landmarks. A number is "
            "Kar and Jain's embedding alone: that many (positive, negative) pairs for each class."
        )
        if data.classes:
            st.selectbox("Pairs", ["all", 10, 30, 100, 300], help=about_pairs, **kept("n_pairs"))
        if (data.codes < 0).any():
            st.toggle("Unlabelled items may be landmarks", **kept("unlabelled"))


def _menu(keyword: str, title: str, data: sl.Dataset) -> str:
    descriptions = menus.menu(keyword, data)
    about = f"{glossary.MEANINGS[title.lower()]}\n\n{show.meanings(descriptions)}"
    first = list(descriptions).index(menus.defaults(data)[keyword])
    return st.selectbox(title, list(descriptions), first, menu_name, help=about, **kept(menus.key_of(keyword, data)))
