"""Is this similarity good for my labels, and where does it fail?"""

from __future__ import annotations

from functools import partial
from typing import TYPE_CHECKING

import streamlit as st

import simlearn as sl
from simlearn.ui.shell import router
from simlearn.ui.state import loading, studies
from simlearn.ui.views import diagnosis_tabs, theory_tabs, verdict
from simlearn.ui.widgets import show, snippets
from simlearn.ui.widgets.snippets import Code, TabCode

if TYPE_CHECKING:
    from simlearn.studies.goodness.result import Goodness

_IN_PRACTICE = {
    "classification": {"Confusion": diagnosis_tabs.confusion, "Likely mislabels": diagnosis_tabs.suspects},
    "regression": {
        "Predicted against true": diagnosis_tabs.predictions,
        "Residuals": diagnosis_tabs.residuals,
        "Predicted worst": diagnosis_tabs.worst,
    },
}
_PAPERS_FOR_A_NUMBER = {"ε and B (Kar and Jain)": theory_tabs.for_a_number}
_PAPERS_FOR_CLASSES = {
    "Every class": theory_tabs.classes,
    "Margins": theory_tabs.margins,
    "ε against γ": theory_tabs.curves,
    "The set R": theory_tabs.representatives,
    "Pairs (Kar and Jain)": theory_tabs.pairs,
    "As a kernel": theory_tabs.kernel,
}
_PRINTED = {
    "classification": [
        "print(goodness.summary, goodness.auc, goodness.p_value)",
        "print(goodness.epsilon, goodness.gamma, goodness.tau, goodness.hinge)",
    ],
    "regression": ["print(goodness.summary, goodness.mae, goodness.guess_mae, goodness.spearman, goodness.p_value)"],
}


def draw(data: sl.Dataset) -> None:
    result = studies.goodness(data)
    verdict.draw(data, result)
    for_steps = st.container()
    views = {
        **_IN_PRACTICE[data.task],
        "By nearness": diagnosis_tabs.by_nearness,
        **diagnosis_tabs.metadata_if_any(data),
        **(_PAPERS_FOR_A_NUMBER if data.task == "regression" else _PAPERS_FOR_CLASSES),
    }
    code = show.tabs("goodness_tab", {name: partial(view, data, result) for name, view in views.items()})
    show_snippet(code, result, studies.was_shuffled(data))
    if result.verdict != "good" and result.confounder is None:
        with for_steps:  # last, since it tries other settings and the rest of the page need not wait
            verdict.next_steps(data)


def show_snippet(tab: TabCode, result: Goodness, was_shuffled: bool) -> None:
    most = studies.max_items(loading.current().data)
    options = tab.options | ({"permutations": studies.PERMUTATIONS} if was_shuffled else {})
    has_steps = result.verdict != "good"
    lines = [
        snippets.call("goodness", sl.check_goodness, Code("data"), **options, max_items=most),
        *_PRINTED[result.task],
    ]
    if tab.needs_diagnosis or has_steps:
        lines.append(snippets.call("diagnosis", sl.diagnose, Code("data"), max_items=most))
    lines += tab.lines
    if has_steps:
        lines.append("print(*diagnosis.next_steps)")
    snippets.show(*lines)


router.page(draw)
