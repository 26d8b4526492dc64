"""Is this similarity good for my labels, and where does it fail?"""

from functools import partial

import streamlit as st

from simlearn.data import Dataset
from simlearn.studies.diagnosis.run import diagnose
from simlearn.studies.goodness.check import check_goodness
from simlearn.studies.goodness.result import Goodness
from simlearn.ui.shell import router
from simlearn.ui.state import loading, work
from simlearn.ui.views import diagnosing, goodness_tabs, headline, metadata_tab, number_tabs
from simlearn.ui.widgets import show, snippets
from simlearn.ui.widgets.snippets import Code, TabCode

_IN_PRACTICE = {
    "classification": {"Confusion": diagnosing.confusion, "Likely mislabels": diagnosing.suspects},
    "regression": {
        "Predicted against true": number_tabs.predictions,
        "Residuals": number_tabs.residuals,
        "Predicted worst": number_tabs.worst,
    },
}
_PAPERS_FOR_A_NUMBER = {"ε and B (Kar and Jain)": number_tabs.by_the_paper}
_PAPERS_FOR_CLASSES = {
    "Every class": goodness_tabs.classes,
    "Margins": goodness_tabs.margins,
    "ε against γ": goodness_tabs.curves,
    "The set R": goodness_tabs.representatives,
    "Pairs (Kar and Jain)": goodness_tabs.pairs,
    "As a kernel": goodness_tabs.kernel,
}
_PRINTED = {
    "classification": [
        "print(goodness.summary, goodness.auc, goodness.p_value)",
        "print(goodness.epsilon, goodness.gamma, goodness.tau, goodness.hinge)",
    ],
    "regression": ["print(goodness.summary, goodness.mae, goodness.guess_mae, goodness.spearman, goodness.p_value)"],
}


def draw(data: Dataset) -> None:
    result = work.goodness(data)
    headline.draw(data, result)
    for_steps = st.container()
    views = {
        **_IN_PRACTICE[data.task],
        **metadata_tab.if_any(data),
        **(_PAPERS_FOR_A_NUMBER if data.task == "regression" else _PAPERS_FOR_CLASSES),
    }
    code = show.tabs("goodness_tab", {name: partial(view, data, result) for name, view in views.items()})
    show_snippet(code, result, headline.was_shuffled(data))
    if result.verdict != "good":
        with for_steps:  # last, since it tries other settings and the rest of the page need not wait
            diagnosing.next_steps(data)


def show_snippet(tab: TabCode, result: Goodness, was_shuffled: bool) -> None:
    most = snippets.max_items(loading.current().data)
    options = tab.options | ({"permutations": headline.PERMUTATIONS} if was_shuffled else {})
    has_steps = result.verdict != "good"
    lines = [snippets.call("goodness", check_goodness, Code("data"), **options, max_items=most), *_PRINTED[result.task]]
    if tab.needs_diagnosis or has_steps:
        lines.append(snippets.call("diagnosis", diagnose, Code("data"), max_items=most))
    lines += tab.lines
    if has_steps:
        lines.append("print(*diagnosis.next_steps)")
    snippets.show(*lines)


router.page(draw)
