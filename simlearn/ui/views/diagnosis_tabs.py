"""The tabs of the Goodness page that list the doubtful labels, and ask whether the score will hold."""

from __future__ import annotations

from typing import TYPE_CHECKING

import streamlit as st

import simlearn as sl
from simlearn import plots
from simlearn.assets import APP_FOLDER
from simlearn.studies.goodness.verdict_text import about_nearness
from simlearn.studies.metadata import MAIN_COLUMNS, rankable_columns
from simlearn.ui.state import loading, selection, studies, work
from simlearn.ui.views import editing
from simlearn.ui.widgets import picking, show, snippets
from simlearn.ui.widgets.snippets import Code, TabCode

if TYPE_CHECKING:
    from simlearn.studies.goodness.result import Goodness

_QUICK_ITEMS_TIMES_COLUMNS = 5_000
_SHOWN = ["id", "label", "looks_like", "prediction", "residual"]
_MOST_COLUMNS = 8


def suspects(data: sl.Dataset, _: Goodness) -> TabCode:
    found, loaded = studies.review(data), loading.current().data
    st.markdown(show.literal(found.about_suspects))
    if len(items := found.suspects):
        st.caption("Click a row for that item's card.")
        shown = items[items.columns.intersection(_SHOWN)]
        picking.table(editing.beside(shown, loaded.described.iloc[:, :_MOST_COLUMNS]), "suspects")
        with st.container(horizontal=True, vertical_alignment="center"):
            editing.actions(loaded, items["id"].tolist(), "suspects")
            if st.button("See them on the map"):
                selection.select(items["id"], "in doubt")
                st.switch_page(APP_FOLDER / "pages" / "embedding.py")
            name = "likely_mislabels.csv" if data.classes else "worst_residuals.csv"
            show.download_file("Download CSV", lambda: editing.with_metadata(loaded, items), name)
    return TabCode(["print(diagnosis.about_suspects)", "print(diagnosis.suspects)"])


def will_it_hold(data: sl.Dataset, result: Goodness) -> TabCode:
    st.markdown("**For items unlike yours**")
    lines = [*_by_nearness(data, result).lines]
    if rankable_columns(data).shape[1]:
        st.markdown("**Against the other columns**")
        lines += _metadata(data).lines
    return TabCode(lines)


def _by_nearness(data: sl.Dataset, result: Goodness) -> TabCode:
    for_picture, for_words = st.columns([5, 2], gap="medium")
    with for_picture:
        show.figure(plots.score_by_nearness(result))
    with for_words:
        st.markdown(show.literal(about_nearness(result)))
        st.caption("Held-out items are sorted by their nearest training item.")
        for choice in loading.current().data.reading.choices:
            if choice.option == "apart":
                loading.control(choice, loading.current().request, "nearness")
    with st.expander("As a table"):
        show.table(
            result.by_nearness, "by_nearness", f"Held-out items, by their {data.kind} to the nearest training item"
        )
    return TabCode(["print(goodness.by_nearness)", "figure = sl.plots.score_by_nearness(goodness)"])


def _metadata(data: sl.Dataset) -> TabCode:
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
