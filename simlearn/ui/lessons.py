"""The parts of the Lessons page. Its address is all of its state: the controls show the link, and change only that.

Streamlit's `bind="query-params"` would write a control's wording, leave out whatever is at its default, and need the
sidebar's own keys. Here a link holds every setting by its lasting name, and only the lesson's settings judge it.
"""

from __future__ import annotations

from collections.abc import Mapping
from functools import lru_cache
from typing import TYPE_CHECKING, Any

import plotly.graph_objects as go
import streamlit as st

import simlearn as sl
from simlearn import plots
from simlearn.assets import LESSON_KEYS
from simlearn.lessons.catalog import LESSONS
from simlearn.results import glossary
from simlearn.ui.state import workspace
from simlearn.ui.state.workspace import choose, chosen
from simlearn.ui.widgets import browser, show, snippets

if TYPE_CHECKING:
    from simlearn.lessons.entry import Lesson, Outcome, Setting

_LESSON = "lesson"
_PLACE = "last lesson"
_PYTHON = "python of a lesson"
_ON_VIEW = "lesson on view"

_MOST_IN_ONE_COLUMN = 5
_MOST_RADIO_BUTTONS = 4
_LEAST_LETTERS = 10

_WIDTH_OF_A_PHONE = 640
_CLICKED = "item"
"""The setting that a click on the picture changes, in a lesson that has it."""
# The Python opens over the picture.
_STYLE = """<style>
.stMainBlockContainer h3 {padding: 0}
.st-key-lesson_python details {height: auto !important; overflow: visible !important}
.st-key-lesson_python [data-testid=stExpanderDetails] {
    position: absolute; right: 1rem; z-index: 100; width: min(40rem, 90%); padding: 0; border: 0;
    border-radius: 0.5rem; box-shadow: 0 0.25rem 1rem #0006}
.st-key-lesson_python details:not([open]) [data-testid=stExpanderDetails] {display: none}
.st-key-lesson_words p {font-size: clamp(0.95rem, 1.05vw, 1.3rem); line-height: 1.45}
</style>"""
# The picture takes the height that the words leave. They keep theirs, so that nothing jumps as a sentence changes.
_STYLE_OF_ONE_SCREEN = """<style>
.stMainBlockContainer {padding: 4rem 2rem 0.5rem !important}
.stMainBlockContainer > .stVerticalBlock {gap: 0.5rem !important}
[data-testid=stSidebarUserContent] {padding-bottom: 0.5rem !important}
.st-key-lesson_answer {min-height: 4.2rem; gap: 0.25rem}
.st-key-lesson_answer [data-testid=stAlertContainer] {padding: 0.5rem 1rem}
.st-key-lesson_picture, :has(> .st-key-lesson_picture) {
    height: clamp(280px, 100vh - 20rem, 42vw) !important; flex: none !important; overflow: visible}
@media (min-width: 1700px) {
    .st-key-lesson_answer [data-testid=stAlert] p {font-size: 1.3rem}
    .st-key-lesson_picture, :has(> .st-key-lesson_picture) {height: clamp(280px, 100vh - 22rem, 36vw) !important}}
</style>"""


def read_link() -> tuple[Lesson, dict[str, Any]]:
    """Whatever is missing or makes no sense is at its default. The menu's link is bare, and leads to the last place."""
    given = {name: value for name, value in st.query_params.items() if name not in workspace.IN_THE_ADDRESS}
    given = given or chosen(_PLACE, {})
    name = given.get(_LESSON)
    lesson = LESSONS[name if name in LESSONS else LESSONS.names[0]]
    return lesson, lesson.from_link(given)


def remember_link(lesson: Lesson, settings: Mapping[str, Any]) -> None:
    choose(_PLACE, _parameters(lesson, settings))
    browser.set_address("lessons", _parameters(lesson, settings))


def _write_link(lesson: Lesson, settings: Mapping[str, Any]) -> None:
    """For callbacks. If a plain run wrote too, the browser's Back button would never get past it."""
    st.query_params.from_dict(_parameters(lesson, settings))


def _parameters(lesson: Lesson, settings: Mapping[str, Any]) -> dict[str, str]:
    return {_LESSON: lesson.name, **{name: str(value) for name, value in settings.items()}}


def _open_lesson(name: str) -> None:
    _write_link(LESSONS[name], LESSONS[name].checked({}))


def _change_setting(name: str, value: Any) -> None:
    lesson, settings = read_link()
    _write_link(lesson, settings | {name: value})


def menu(lesson: Lesson) -> None:
    key = _showing("lesson", lesson.name)
    st.selectbox(
        "Lesson",
        LESSONS.names,
        format_func=lambda name: _numbered(LESSONS[name]),
        key=key,
        on_change=lambda: _open_lesson(st.session_state[key]),
        label_visibility="collapsed",
    )


def claim(lesson: Lesson) -> None:
    if lesson.name == LESSONS.names[0]:
        st.caption(f"{len(LESSONS.names)} lessons show how a computer learns from what is alike. The data are made up.")
    st.markdown(f"**The claim.** {show.literal(lesson.description)}")


def _steps(lesson: Lesson) -> None:
    at = LESSONS.names.index(lesson.name)
    for title, to, key in (("Back", at - 1, "← or Page Up"), ("Next", at + 1, "→ or Page Down")):
        exists = 0 <= to < len(LESSONS.names)
        st.button(
            title,
            key=f"lesson {title}",
            type="primary" if to > at else "secondary",
            disabled=not exists,
            on_click=_open_lesson,
            args=[LESSONS.names[to if exists else at]],
            help=f"Or press {key}.",
        )


def _numbered(lesson: Lesson) -> str:
    return f"{LESSONS.names.index(lesson.name) + 1}. {lesson.title}"


def controls(lesson: Lesson, values: Mapping[str, Any]) -> None:
    """Many controls stand two abreast, so that the sidebar need not scroll."""
    abreast = 1 if len(lesson.settings) <= _MOST_IN_ONE_COLUMN else 2
    for start in range(0, len(lesson.settings), abreast):
        row = lesson.settings[start : start + abreast]
        for column, setting in zip(st.columns([_letters(setting) for setting in row], gap="xsmall"), row, strict=True):
            with column:
                _control(setting, _showing(f"lesson {lesson.name} {setting.name}", values[setting.name]), abreast == 1)


def _letters(setting: Setting) -> int:
    """How much room a control needs."""
    return max(_LEAST_LETTERS, len(setting.title), *map(len, setting.meanings))


def _control(setting: Setting, key: str, is_wide: bool) -> None:
    shared: dict[str, Any] = {
        "key": key,
        "help": f"{show.literal(setting.description)}\n\n{show.meanings(setting.meanings)}".strip(),
        "on_change": lambda: _change_setting(setting.name, st.session_state[key]),
    }
    options = setting.options
    if isinstance(options, range):
        st.number_input(setting.title, options[0], options[-1], **shared)
    elif not all(isinstance(option, str) for option in options):
        st.select_slider(setting.title, options, **shared)
    elif is_wide and len(options) <= _MOST_RADIO_BUTTONS:
        st.radio(setting.title, options, **shared)
    else:
        st.selectbox(setting.title, options, **shared)


def _showing(key: str, value: Any) -> str:
    """Set a control only where it differs from the link, or a slider would jump back under the hand."""
    if st.session_state.get(key) != value:
        st.session_state[key] = value
    return key


def heading(lesson: Lesson, settings: Mapping[str, Any]) -> None:
    st.html(_STYLE if browser.is_narrow() else _STYLE + _STYLE_OF_ONE_SCREEN)
    st.html(LESSON_KEYS, unsafe_allow_javascript=True)  # behind a proxy's path, the first page is Streamlit's own
    width: Any = _WIDTH_OF_A_PHONE if browser.is_narrow() else "stretch"  # there, the buttons take the next line
    with st.container(horizontal=True, vertical_alignment="center"):
        notation = show.meanings(glossary.terms_in(f"{lesson.explanation} {lesson.to_try} {lesson.description}"))
        st.subheader(show.literal(_numbered(lesson)), anchor=False, help=notation, width=width)
        with st.container(key="lesson_python", width=170):
            _python(lesson, settings)
        _steps(lesson)


def experiment(lesson: Lesson, settings: Mapping[str, Any]) -> None:
    outcome, figure = _run(lesson.name, **settings)
    with st.container(key="lesson_answer"):
        show.answer(outcome.summary)
    with st.container(key="lesson_picture", height="content" if browser.is_narrow() else 360, border=False):
        _picture(figure, settings)


def what_to_try(lesson: Lesson) -> None:
    st.markdown(f"**Try this.** {show.literal(lesson.to_try)}")


def words(lesson: Lesson) -> None:
    with st.container(key="lesson_words"):
        if browser.is_narrow():  # there, what to try stands beside the settings
            st.markdown(show.literal(lesson.explanation))
            return
        left, right = st.columns([5, 2], gap="medium")
        left.markdown(show.literal(lesson.explanation))
        with right:
            what_to_try(lesson)


def _python(lesson: Lesson, settings: Mapping[str, Any]) -> None:
    if st.session_state.get(_ON_VIEW) != lesson.name:  # left open, it would cover the new picture
        st.session_state[_ON_VIEW] = lesson.name
        choose(_PYTHON, False)
    call = snippets.call("lesson", sl.run_lesson, lesson.name, **settings)
    snippets.show(call, "figure = sl.plots.lesson(lesson)", "print(lesson.summary)", loads=False, key=_PYTHON)


@lru_cache(128)
def _run(name: str, **settings: Any) -> tuple[Outcome, go.Figure]:
    outcome = sl.run_lesson(name, **settings)
    return outcome, plots.lesson(outcome)


def _picture(figure: go.Figure, settings: Mapping[str, Any]) -> None:
    height = "content" if browser.is_narrow() else "stretch"
    if _CLICKED not in settings:
        show.figure(figure, height=height)
        return
    # A chart remembers its selection, and would not report a second click on an item that has since been left.
    key = f"lesson picture {settings}"

    def click() -> None:
        if picked := [
            point["customdata"] for point in st.session_state[key].selection.points if point.get("customdata")
        ]:
            _change_setting(_CLICKED, picked[0][0])

    show.figure(figure, height=height, key=key, on_select=click, selection_mode="points")
