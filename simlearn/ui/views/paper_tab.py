"""The tab of the Goodness page with what a paper quotes."""

from __future__ import annotations

from dataclasses import replace
from typing import TYPE_CHECKING

import streamlit as st

import simlearn as sl
from simlearn.studies.goodness.verdict_text import about_the_figures
from simlearn.ui.state import loading, studies, work
from simlearn.ui.widgets import show
from simlearn.ui.widgets.snippets import TabCode

if TYPE_CHECKING:
    from simlearn.studies.goodness.result import Goodness

_QUICK_ITEMS = 1_000


def draw(data: sl.Dataset, result: Goodness) -> TabCode:
    from simlearn.report.methods_text import describe_methods

    st.markdown("**Methods**")
    for_methods = st.container()
    st.markdown("**Further figures**")
    line, p_value = st.empty(), _by_shuffling(data)
    shuffles = "" if p_value is None else f" That is from {studies.PERMUTATIONS} shuffles of the labels."
    line.markdown(show.literal(about_the_figures(result, p_value) + shuffles))
    result = result if p_value is None else replace(result, p_value=p_value)
    methods = describe_methods(loading.current().data, studies.goodness_study(data).held_out, result)
    with for_methods:
        st.markdown(show.literal(methods))
        show.download_file("Methods", methods.encode, "methods.txt")
    code = TabCode(["print(goodness.p_value)"])
    if data.kind == "distance" and work.should_run(data, "permanova", len(data) <= _QUICK_ITEMS, "Run PERMANOVA"):
        st.markdown(show.literal(studies.permanova_of(data).sentence))
        code = TabCode([*code.lines, "print(goodness.permanova)"], {"permanova": True})
    st.caption(
        ":material/photo_camera: The camera above any figure saves it as SVG. The report, in the sidebar, has them all."
    )
    return code


def _by_shuffling(data: sl.Dataset) -> float | None:
    slot = st.empty()
    about = f"Runs the whole check on {studies.PERMUTATIONS} shuffles of the labels, so it takes a while."
    if not studies.was_shuffled(data) and not slot.button("Find p by shuffling", help=about):
        return None
    slot.empty()
    return studies.p_by_shuffling(data)
