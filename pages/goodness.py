"""Is this similarity good for my labels, and where does it fail?"""

from __future__ import annotations

from functools import partial
from typing import TYPE_CHECKING

import streamlit as st

import simlearn as sl
from simlearn.ui.shell import router
from simlearn.ui.state import loading, studies
from simlearn.ui.views import cards, diagnosis_tabs, paper_tab, theory_tabs, triple, verdict
from simlearn.ui.widgets import show, snippets
from simlearn.ui.widgets.snippets import Code, TabCode

if TYPE_CHECKING:
    from simlearn.studies.goodness.result import Goodness


def draw(data: sl.Dataset) -> None:
    result = studies.goodness(data)
    verdict.draw(result)
    for_steps = st.container()
    opening = (triple.of_classes if data.classes else triple.of_a_number)(data, result)
    show.notes(result.other_notes())
    views = {
        "Likely mislabels" if data.classes else "Predicted worst": diagnosis_tabs.suspects,
        "Will it hold?": diagnosis_tabs.will_it_hold,
        **({"Class by class": theory_tabs.class_by_class} if data.classes else {}),
        "For a paper": paper_tab.draw,
    }
    code = show.tabs("goodness_tab", {name: partial(view, data, result) for name, view in views.items()})
    show_snippet(opening, code, result, studies.was_shuffled(data))
    cards.open_if_picked()
    if result.verdict != "good" and result.confounder is None:
        with for_steps:  # last, since it tries other settings and the rest of the page need not wait
            verdict.next_steps(data)


def show_snippet(opening: list[str], tab: TabCode, result: Goodness, was_shuffled: bool) -> None:
    most = studies.max_items(loading.current().data)
    options = tab.options | ({"permutations": studies.PERMUTATIONS} if was_shuffled else {})
    snippets.show(
        snippets.call("goodness", sl.check_goodness, Code("data"), **options, max_items=most),
        snippets.call("diagnosis", sl.diagnose, Code("data"), max_items=most),
        "print(goodness.summary)",
        *opening,
        *tab.lines,
        *([] if result.verdict == "good" else ["print(*diagnosis.next_steps)"]),
    )


router.page(draw)
