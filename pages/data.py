"""What did I load, and was it read right?"""

import numpy as np
import pandas as pd
import streamlit as st

import simlearn as sl
from simlearn import plots
from simlearn.data.item_info import classes_or_ranges
from simlearn.data.reading import counted, for_display
from simlearn.ui.shell import router, sidebar
from simlearn.ui.state import loading, studies
from simlearn.ui.state.requests import LoadRequest
from simlearn.ui.state.workspace import choose, chosen, kept
from simlearn.ui.views import file_layout
from simlearn.ui.widgets import show, snippets, uploads

_CONTROLS_ACROSS = 4
_BAND = "band along the diagonal means that items of close values are alike"


def draw(data: sl.Dataset) -> None:
    request = loading.current().request
    target = f" in {counted(len(data.classes), 'class')}" if data.classes else " with a numeric label"
    has_labels = (data.codes >= 0).any()
    size = counted(len(data), "item") + (target if has_labels else " without labels")
    if request.sample is None:
        onward = "Check the table below, and then get the verdict."
        onward = onward if has_labels else "Upload labels below, or see its map on the Embedding page."
    else:
        onward = "This is example data: upload your own file below, or get this one's verdict."
    show.answer(f"{request.title}: {size}. {onward}")
    show.notes(data.reading.notes)
    if has_labels:
        ask_about_sources(data, request)
    uploads.data_and_labels()
    file_layout.draw(data)

    part = "class" if data.classes else "range of the target"
    for_table, for_picture = st.columns([3, 2], gap="medium")
    with for_table:
        show.table(for_display(data.reading), "reading", "What was read, and why", wrap=True)
    show_choices(data, request)
    if request.sample is not None:
        st.caption(show.literal(f"{request.sample.shows} {request.sample.credit} Other samples are in the sidebar."))
    counts = st.expander(f"Items in each {part}", **kept("class counts"))
    spectrum = st.expander("Is it a kernel?", **kept("spectrum"))
    snippets.show("print(data)", "print(data.reading.to_frame())", "seen = sl.overview(data)", "print(seen.summary)")

    if counts.open and has_labels:
        with counts:
            codes, names = classes_or_ranges(data)
            sizes = pd.DataFrame({part: names, "items": np.bincount(codes[codes >= 0])})
            show.table(sizes, "classes", f"Labelled items, by {part}")
    with for_picture:
        seen = studies.overview(data)
        st.markdown("**Every item against every other**")
        bright = "square on the diagonal is a class of alike items" if data.classes else _BAND
        st.caption(f"Yellow is similar. A bright {bright}. {seen.pooling}")
        show.figure(plots.heatmap(seen).update_layout(height=330, margin_t=0).update_traces(showscale=False))
    if spectrum.open:
        with spectrum:
            st.caption(seen.summary)
            show.figure(plots.spectrum(seen))


def ask_about_sources(data: sl.Dataset, request: LoadRequest) -> None:
    """Samples of one subject can be as unlike as those of two, and then no search finds them. Only the user knows."""
    key = f"sources {request.file.digest}"
    if request.sample is not None or request.mixed or "group" in request.options or chosen(key):
        return
    with st.container(border=True):
        st.markdown("**Do several items come from one source, such as a patient, an animal or a site?**")
        st.caption(
            "If so, choose its column under Groups, or add one to the labels file. Otherwise the score can be too kind."
        )
        with st.container(horizontal=True, vertical_alignment="bottom"):
            for choice in data.reading.choices:
                if choice.option == "group":
                    loading.control(choice, request, "sources")
            st.button("No, each is its own", on_click=choose, args=[key, True])


def show_choices(data: sl.Dataset, request: LoadRequest) -> None:
    choices = [choice for choice in data.reading.choices if choice.option not in sidebar.OPTIONS_OF_LOAD]
    if choices:
        st.subheader("Not right? Correct it", anchor=False)
    for start in range(0, len(choices), _CONTROLS_ACROSS):
        columns = st.columns(_CONTROLS_ACROSS, vertical_alignment="bottom")
        for column, choice in zip(columns, choices[start:], strict=False):
            with column:
                loading.control(choice, request)


router.page(draw, is_study=False, needs_labels=False)
