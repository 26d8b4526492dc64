"""Which similarity is best, and is a mix better?"""

import streamlit as st

import simlearn as sl
from simlearn.ui.shell import router
from simlearn.ui.views import compare_tab, tasks_tab, tuning_tab
from simlearn.ui.widgets import show


def draw(data: sl.Dataset) -> None:
    top = st.empty()
    show.tabs(
        "compare_tab",
        {
            "Rank and combine": lambda: compare_tab.draw(top),
            "Tune a parameter": lambda: tuning_tab.draw(data, top),
            **({"Several tasks": lambda: tasks_tab.draw(data, top)} if data.classes else {}),
        },
    )


router.page(draw, is_study=False)
