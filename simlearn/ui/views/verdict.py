"""The top of the Goodness page: the verdict, its warnings, and the next steps."""

from __future__ import annotations

from typing import TYPE_CHECKING

import streamlit as st

import simlearn as sl
from simlearn.data.separation import NONE
from simlearn.evaluate.confounders import how_to_answer
from simlearn.results.notes import has_note
from simlearn.ui.state import loading, studies
from simlearn.ui.widgets import show

if TYPE_CHECKING:
    from simlearn.studies.diagnosis.next_steps import Step
    from simlearn.studies.goodness.cautions import Caution
    from simlearn.studies.goodness.result import Goodness


def draw(result: Goodness) -> None:
    show.answer(result.summary, None if has_note(result.notes, "flattered") else result.verdict)
    for warning in result.warnings:
        if "strata" in warning.options:
            _ask_if_a_batch(warning)
        elif warning.cause == "confounder":
            st.caption(show.prose(warning.text))
        else:
            st.warning(show.prose(warning.text), icon=":material/warning:")
    if (
        result.kept_apart
        and "group" not in (request := loading.current().request).options
        and "apart" not in request.options
    ):
        st.button(
            "My new items will have near-duplicates: use random folds",
            type="tertiary",
            on_click=loading.want,
            args=[request.with_option("group", NONE)],
        )


def _ask_if_a_batch(warning: Caution) -> None:
    column, request = warning.options["strata"], loading.current().request
    with st.container(border=True):
        evidence = warning.text.removesuffix(how_to_answer(column))
        st.markdown(f"**Is {show.literal(repr(column))} a batch, such as a run or a site?** {show.literal(evidence)}")
        answers = {"Yes: compare only within it": column, "No: it is a cause, or comes from the data": NONE}
        for place, (title, strata) in zip(st.columns(2), answers.items(), strict=True):
            place.button(title, width="stretch", on_click=loading.want, args=[request.with_option("strata", strata)])


def next_steps(data: sl.Dataset) -> None:
    with st.container(border=True, gap="xsmall", key="steps"):
        for number, step in enumerate(studies.diagnosis(data, loading.current().data).steps):
            with st.container(horizontal=True, vertical_alignment="center"):
                st.markdown("**What to do next:** " * (number == 0) + show.prose(step.sentence), width="stretch")
                if step.options:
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
