"""The top of the Goodness page: the verdict, its warnings, the figures that a paper quotes, and the next steps."""

from __future__ import annotations

from typing import TYPE_CHECKING

import streamlit as st

import simlearn as sl
from simlearn.data.regrouping import BLOCKS, REPLICATES
from simlearn.studies.goodness.verdict_text import about_the_figures
from simlearn.ui.state import loading, studies
from simlearn.ui.widgets import show

if TYPE_CHECKING:
    from simlearn.studies.diagnosis.next_steps import Step
    from simlearn.studies.goodness.cautions import Caution
    from simlearn.studies.goodness.result import Goodness

_REMEDIES = {"group": "Group by", "strata": "Adjust for"}
"""The options of `load` that a warning's button sets."""
_FOUND_GROUPS = {REPLICATES: "Keep near-duplicates together", BLOCKS: "Hold out blocks of rows"}


def draw(data: sl.Dataset, result: Goodness) -> None:
    show.answer(result.summary, result.verdict)
    for warning in result.warnings:
        _warn(warning)
    with st.container(horizontal=True, vertical_alignment="center"):
        line = st.empty()
        p_value = _by_shuffling(data)
    sentence = about_the_figures(result, p_value)
    sentence += "" if p_value is None else f" That is from {studies.PERMUTATIONS} shuffles of the labels."
    line.caption(f"**For a paper:** {show.literal(sentence)}", width="content")
    show.notes(result.other_notes())


def _warn(warning: Caution) -> None:
    st.warning(show.literal(warning.text), icon=":material/warning:")
    for option, column in warning.options.items():
        request = loading.current().request.with_option(option, column)
        title = _FOUND_GROUPS.get(column, f"{_REMEDIES[option]} {column}")
        st.button(show.literal(title), type="primary", on_click=loading.want, args=[request])


def _by_shuffling(data: sl.Dataset) -> float | None:
    slot = st.empty()
    about = f"Runs the whole check on {studies.PERMUTATIONS} shuffles of the labels, so it takes a while."
    if not studies.was_shuffled(data) and not slot.button("Find p by shuffling", type="tertiary", help=about):
        return None
    slot.empty()
    return studies.p_by_shuffling(data)


def next_steps(data: sl.Dataset) -> None:
    with st.container(border=True):
        st.markdown("**What to do next**")
        for step in studies.diagnosis(data).steps:
            with st.container(horizontal=True, vertical_alignment="center"):
                st.markdown(show.literal(step.sentence), width="stretch")
                if step.options.keys() - _REMEDIES.keys():  # those buttons are under their warnings
                    _offer(step)


def _offer(step: Step) -> None:
    request = loading.current().request
    for option, value in step.options.items():
        request = request.with_option(option, value)
    if step.cause == "width":
        title = f"Use width {step.options['similarity_params']['width']:g}"
    else:
        title = f"Read it as a {step.options['kind']}" if step.cause == "kind" else f"Use {step.options['similarity']}"
    caveat = (
        None if step.cause == "kind" else "It was picked on these labels, so its scores will be slightly optimistic."
    )
    st.button(show.literal(title), type="primary", help=caveat, on_click=loading.want, args=[request])
