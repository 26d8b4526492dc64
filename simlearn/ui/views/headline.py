"""The top of the Goodness page: the verdict, its warnings, and the figures that a paper quotes."""

import streamlit as st

from simlearn.data import Dataset
from simlearn.data.regrouping import BLOCKS, REPLICATES
from simlearn.progress import report
from simlearn.studies.goodness.cautions import Caution
from simlearn.studies.goodness.permutation import permutation_p_value
from simlearn.studies.goodness.result import Goodness
from simlearn.studies.goodness.verdict_text import about_the_figures
from simlearn.ui.state import loading, work
from simlearn.ui.widgets import show

PERMUTATIONS = 99
REMEDIES = {"group": "Group by", "strata": "Adjust for"}
"""The options of `load` that a warning's button sets."""
_FOUND_GROUPS = {REPLICATES: "Keep near-duplicates together", BLOCKS: "Hold out blocks of rows"}


def draw(data: Dataset, result: Goodness) -> None:
    show.answer(result.summary, result.verdict)
    for warning in result.warnings:
        _warn(warning)
    with st.container(horizontal=True, vertical_alignment="center"):
        line = st.empty()
        p_value = _by_shuffling(data, result)
    sentence = about_the_figures(result, p_value)
    sentence += "" if p_value is None else f" That is from {PERMUTATIONS} shuffles of the labels."
    line.caption(f"**For a paper:** {show.literal(sentence)}", width="content")
    show.notes(result.other_notes())


def was_shuffled(data: Dataset) -> bool:
    return work.is_known(data, "permutations")


def _warn(warning: Caution) -> None:
    st.warning(show.literal(warning.text), icon=":material/warning:")
    for option, column in warning.options.items():
        request = loading.current().request.with_option(option, column)
        title = _FOUND_GROUPS.get(column, f"{REMEDIES[option]} {column}")
        st.button(show.literal(title), type="primary", on_click=loading.want, args=[request])


def _by_shuffling(data: Dataset, result: Goodness) -> float | None:
    def shuffle() -> float:
        study = work.goodness_study(data)
        return permutation_p_value(study.holdout, result.score, study.again, PERMUTATIONS, None, report)

    slot, about = st.empty(), f"Runs the whole check on {PERMUTATIONS} shuffles of the labels, so it takes a while."
    if not was_shuffled(data) and not slot.button("Find p by shuffling", type="tertiary", help=about):
        return None
    slot.empty()
    return work.result(data, "permutations", shuffle)
