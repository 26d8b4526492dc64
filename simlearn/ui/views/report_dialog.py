"""The sidebar's way to the report. It is made of the pages' own results, so what they have shown costs nothing."""

from typing import Any

import streamlit as st

from simlearn.errors import InputError
from simlearn.ui.state import classifier, loading, results, work
from simlearn.ui.state.choices import chosen
from simlearn.ui.widgets import show


def button(recipe: dict[str, Any]) -> None:
    if st.button("Make a report", icon=":material/description:", width="stretch"):
        _dialog(recipe)


@st.dialog("The report")
def _dialog(recipe: dict[str, Any]) -> None:
    st.write(
        "One HTML file that works offline: what was read, the verdict, likely mislabels, the embedding and the "
        "landmark curve. It ends with a paragraph for your paper's methods."
    )
    try:
        if (html := _made(recipe)) is not None:
            st.download_button("Download it", html, "report.html", "text/html", type="primary", on_click="ignore")
    except InputError as error:
        st.error(show.literal(str(error)))


def _made(recipe: dict[str, Any]) -> bytes | None:
    """None while a costly similarity waits for its button."""
    from simlearn.report.page import render
    from simlearn.report.result import gather
    from simlearn.studies.overview import overview
    from simlearn.ui.views import diagnosing

    loaded = loading.current()
    if (data := work.affordable(loaded.data, recipe["unlabelled"])) is None:
        return None
    options = results.sweep_options(recipe)
    seen = work.result(data, "overview", lambda: overview(data))
    goodness, diagnosis = work.goodness(data), diagnosing.diagnosis(data)
    sweep, has_baselines = results.sweep(data, options), chosen("baselines", True)
    if has_baselines:
        sweep = results.with_baselines(data, sweep, recipe["class_weight"])
    settings = classifier.for_a_picture(recipe) | options | {"baselines": has_baselines, "cv": 5, "random_state": 0}
    report = gather(loaded.data, seen, goodness, diagnosis, sweep, results.embedding(data, recipe), settings)
    return render(report, loaded.request.title)
