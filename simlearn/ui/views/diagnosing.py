"""Where the similarity fails, on a page: the next steps, the likely mislabels and the confusion matrix."""

import streamlit as st

from simlearn import plots
from simlearn.data import Dataset
from simlearn.studies.diagnosis.next_steps import Step
from simlearn.studies.diagnosis.run import Diagnosis, diagnose_study, review_study
from simlearn.studies.diagnosis.suspects import ItemReview
from simlearn.studies.goodness.result import Goodness
from simlearn.ui.state import loading, work
from simlearn.ui.views.headline import REMEDIES
from simlearn.ui.widgets import item_list, show
from simlearn.ui.widgets.snippets import TabCode

_FEW_CLASSES = 12


def review(data: Dataset) -> ItemReview:
    """The quick part of the diagnosis, without the next steps."""
    goodness = work.goodness(data)
    return work.result(data, "review", lambda: review_study(work.goodness_study(data), goodness))


def diagnosis(data: Dataset) -> Diagnosis:
    goodness, reviewed, loaded = work.goodness(data), review(data), loading.current().data

    def diagnose() -> Diagnosis:
        study = work.goodness_study(data)
        return diagnose_study(study, goodness, review=reviewed, loaded=loaded)

    return work.result(data, "diagnosis", diagnose)


def next_steps(data: Dataset) -> None:
    with st.container(border=True):
        st.markdown("**What to do next**")
        for step in diagnosis(data).steps:
            with st.container(horizontal=True, vertical_alignment="center"):
                st.markdown(show.literal(step.sentence), width="stretch")
                if step.options.keys() - REMEDIES.keys():  # those buttons are under their warnings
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


def suspects(data: Dataset, _: Goodness) -> TabCode:
    found = review(data)
    st.markdown(show.literal(found.about_suspects))
    if len(found.suspects):
        # Their margins are those of R alone, and can be above 0 where the verdict's own method is wrong.
        st.fragment(item_list.draw)(data, found.suspects, "likely_mislabels", hidden=["margin"])
    return TabCode(["print(diagnosis.about_suspects)", "print(diagnosis.suspects)"], needs_diagnosis=True)


def confusion(data: Dataset, result: Goodness) -> TabCode:
    found = review(data)
    for_picture, for_words = st.columns([5, 2] if len(found.confusion) > _FEW_CLASSES else [3, 2], gap="medium")
    with for_picture:
        show.figure(plots.confusion(found))
    with for_words:
        st.markdown(show.literal(found.summary))
        st.caption("A row is a class, and a column is what it was taken for. Right answers are on the diagonal.")
        st.caption(
            f"In the papers' terms, {show.literal(repr(str(result.focus.label)))} against the rest has (ε, γ, τ) = "
            f"({result.epsilon:.2f}, {result.gamma:g}, {result.tau:.2g}). The Margins tab explains it."
        )
    with st.expander("As a table"):
        counts = found.confusion.melt(var_name="looks_like", value_name="items", ignore_index=False).reset_index()
        counts = counts[counts["items"] > 0].fillna({"looks_like": ""}).astype({"label": str, "looks_like": str})
        counts = counts.sort_values("items", ascending=False, kind="stable")
        show.table(counts, "confusion", "Held-out items, by their label and the class that they look like")
    return TabCode(["print(diagnosis.summary)", "figure = sl.plots.confusion(diagnosis)"], needs_diagnosis=True)
