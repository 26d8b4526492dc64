"""The Goodness page's view of the metadata: which other columns does the similarity tell?"""

from collections.abc import Callable

import streamlit as st

from simlearn import plots
from simlearn.data import Dataset
from simlearn.errors import InputError
from simlearn.studies.goodness.result import Goodness
from simlearn.studies.metadata import MAIN_COLUMNS, rank_metadata, rankable_columns
from simlearn.ui.state import loading, work
from simlearn.ui.widgets import show, snippets
from simlearn.ui.widgets.snippets import Code, TabCode

_QUICK_ITEMS_TIMES_COLUMNS = 5_000


def if_any(data: Dataset) -> dict[str, Callable[[Dataset, Goodness], TabCode]]:
    return {"Other columns": draw} if rankable_columns(data).shape[1] else {}


def draw(data: Dataset, _: Goodness) -> TabCode:
    columns, top = rankable_columns(data).shape[1], st.empty()
    if not work.go_ahead(data, "metadata", len(data) * columns <= _QUICK_ITEMS_TIMES_COLUMNS, "Rank the columns"):
        top.markdown("Does the similarity tell the batch, site or sex better than the label? Each column is checked.")
        return TabCode([])
    try:
        ranking = work.result(data, "metadata", lambda: rank_metadata(data))
    except InputError as error:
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
    most = snippets.max_items(loading.current().data)
    call = snippets.call("ranking", rank_metadata, Code("data"), max_items=most)
    return TabCode([call, "print(ranking.summary)", "figure = sl.plots.metadata_ranking(ranking)"])
