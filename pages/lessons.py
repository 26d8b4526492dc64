"""Why does this work?"""

import streamlit as st

from simlearn.ui import lessons
from simlearn.ui.shell import router
from simlearn.ui.widgets.browser import is_narrow

router.declare_menu()
lesson, settings = lessons.read_link()
lessons.remember_link(lesson, settings)

with st.sidebar:
    lessons.menu(lesson)
lessons.heading(lesson, settings)
# A phone hides the sidebar, and would cover the picture with it.
with st.container() if is_narrow() else st.sidebar:
    lessons.claim(lesson)
    if is_narrow():
        lessons.what_to_try(lesson)
    with st.expander("Settings", icon=":material/tune:") if is_narrow() else st.container():
        lessons.controls(lesson, settings)
lessons.experiment(lesson, settings)
lessons.words(lesson)
