"""The tabs of the Goodness page that show where the similarity fails, and which other columns it tells."""

from __future__ import annotations

from collections.abc import Callable
from typing import TYPE_CHECKING

import streamlit as st

import simlearn as sl
from simlearn import plots
from simlearn.studies.goodness.verdict_text import about_nearness
from simlearn.studies.metadata import MAIN_COLUMNS, rankable_columns
from simlearn.ui.state import loading, studies, work
from simlearn.ui.widgets import item_list, show, snippets
from simlearn.ui.widgets.snippets import Code, TabCode

if TYPE_CHECKING:
    from simlearn.studies.goodness.result import Goodness

_FEW_CLASSES = 12

_QUICK_ITEMS_TIMES_COLUMNS = 5_000


def suspects(data: sl.Dataset, _: Goodness) -> TabCode:
    found = studies.review(data)
    st.markdown(show.literal(found.about_suspects))
    if len(found.suspects):
        # Their margins are those of R alone, and can be above 0 where the verdict's own method is wrong.
        st.fragment(item_list.draw)(data, found.suspects, "likely_mislabels", hidden=["margin"])
    return TabCode(["print(diagnosis.about_suspects)", "print(diagnosis.suspects)"], needs_diagnosis=True)


def confusion(data: sl.Dataset, result: Goodness) -> TabCode:
    found = studies.review(data)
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


def predictions(data: sl.Dataset, result: Goodness) -> TabCode:
    for_picture, for_words = st.columns([5, 2], gap="medium")
    with for_picture:
        item_list.points(data, plots.predicted_against_true(result), result.predictions.take, "selected_items", "true")
    with for_words:
        st.markdown(show.literal(studies.review(data).summary))
        st.caption("A point is an item. The nearer it is to the dashed line, the better it was predicted.")
        if data.strata is not None:
            st.caption("Each prediction starts from its stratum's mean. R² counts only what is added to that.")
    with st.expander("As a table"):
        show.table(result.predictions, "held_out_predictions", "Every item's held-out prediction")
    return TabCode(["figure = sl.plots.predicted_against_true(goodness)"])


def residuals(data: sl.Dataset, result: Goodness) -> TabCode:
    for_picture, for_words = st.columns([5, 2], gap="medium")
    with for_picture:
        item_list.points(data, plots.residuals(result), result.predictions.take, "selected_items", "residuals")
    with for_words:
        st.markdown("An even band around 0 means that the errors are alike for low and high predictions.")
        st.caption("If the band widens to the right, the target's logarithm may be easier to predict.")
    return TabCode(["figure = sl.plots.residuals(goodness)"])


def worst(data: sl.Dataset, _: Goodness) -> TabCode:
    found = studies.review(data)
    st.markdown(show.literal(found.about_suspects))
    if len(found.suspects):
        st.fragment(item_list.draw)(data, found.suspects, "worst_residuals")
    return TabCode(["print(diagnosis.about_suspects)", "print(diagnosis.suspects)"], needs_diagnosis=True)


def by_nearness(data: sl.Dataset, result: Goodness) -> TabCode:
    for_picture, for_words = st.columns([5, 2], gap="medium")
    with for_picture:
        show.figure(plots.score_by_nearness(result))
    with for_words:
        st.markdown(show.literal(about_nearness(result)))
        st.caption("Will it hold for items unlike yours? Held-out items are sorted by their nearest training item.")
        for choice in loading.current().data.reading.choices:
            if choice.option == "apart":
                loading.control(choice, loading.current().request, "nearness")
    with st.expander("As a table"):
        show.table(
            result.by_nearness, "by_nearness", f"Held-out items, by their {data.kind} to the nearest training item"
        )
    return TabCode(["print(goodness.by_nearness)", "figure = sl.plots.score_by_nearness(goodness)"])


def metadata_if_any(data: sl.Dataset) -> dict[str, Callable[[sl.Dataset, Goodness], TabCode]]:
    return {"Other columns": _metadata} if rankable_columns(data).shape[1] else {}


def _metadata(data: sl.Dataset, _: Goodness) -> TabCode:
    columns, top = rankable_columns(data).shape[1], st.empty()
    if not work.should_run(data, "metadata", len(data) * columns <= _QUICK_ITEMS_TIMES_COLUMNS, "Rank the columns"):
        top.markdown("Does the similarity tell the batch, site or sex better than the label? Each column is checked.")
        return TabCode([])
    try:
        ranking = work.result(data, "metadata", lambda: sl.rank_metadata(data))
    except sl.InputError as error:
        top.warning(show.literal(str(error)))
        return TabCode([])
    for_picture, for_words = st.columns([5, 2], gap="medium")
    with for_picture:
        show.figure(plots.metadata_ranking(ranking))
    with for_words:
        st.markdown(show.literal(ranking.summary))
        st.caption("Each column was checked as if it were the label. Grey ones are not shown to beat guessing.")
        for choice in loading.current().data.reading.choices:
            if choice.option == "strata":
                loading.control(choice, loading.current().request, "metadata")
    show.table(ranking.table, "metadata", "Each column, best first", shown=MAIN_COLUMNS)
    show.notes(note for note in ranking.notes if note not in data.reading.notes)
    most = studies.max_items(loading.current().data)
    call = snippets.call("ranking", sl.rank_metadata, Code("data"), max_items=most)
    return TabCode([call, "print(ranking.summary)", "figure = sl.plots.metadata_ranking(ranking)"])
