"""Compare's tab for several tasks: can they share their landmarks?"""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

import streamlit as st

import simlearn as sl
from simlearn import plots
from simlearn.data import Combination
from simlearn.data.loading.several import label_name, load_label_columns, options_of_tasks, other_label_columns
from simlearn.data.sources.base import digest_of
from simlearn.studies.tasks.run import DEFAULT_COUNTS
from simlearn.studies.tasks.sharing import METHODS
from simlearn.ui.state import loading, studies, work
from simlearn.ui.state.requests import LoadRequest
from simlearn.ui.state.workspace import kept
from simlearn.ui.widgets import show, snippets
from simlearn.ui.widgets.snippets import Code

if TYPE_CHECKING:
    from simlearn.studies.tasks.result import SharedLandmarks

_QUICK_ITEMS_TIMES_CLASSES = 3_000
_QUICK_CLASSES = 12
_HEIGHT = 270


def draw(data: sl.Dataset, top: Any) -> None:
    is_mix = isinstance(data, Combination)
    columns = [] if is_mix else other_label_columns(data)
    if not columns and len(data.classes) < 3:
        way_out = "Go back to a single similarity, and pick" if is_mix else "Load a file that has"
        top.info(
            "This tab asks whether one set of landmarks can serve several labels, and here there is only one. "
            f"{way_out} further label columns, or take a label with more classes, such as that of the digits sample."
        )
        return
    st.markdown(
        "**Can one set of landmarks serve several tasks?** This matters if you predict several label columns, such "
        "as species and habitat, and comparisons are slow. With one column, each class is a task, and you may skip "
        "this tab."
    )
    others, count = _choose(data, columns)
    if is_mix:
        st.caption("Under a mix, the classes are the tasks. For other label columns, go back to a single similarity.")
    if not others and len(data.classes) < 3:
        top.info("Two classes make one task. Pick another label column to learn beside it.")
        return
    try:
        result = _shared(data, others, count)
    except sl.InputError as error:
        top.warning(show.literal(str(error)))
        return
    if result is None:
        top.info("A new item pays for every landmark that any task uses. Do fewer suffice if they are chosen jointly?")
        return
    with top:
        show.answer(result.summary)
    for_curves, for_key = st.columns([5, 2], vertical_alignment="center")
    with for_curves:
        show.figure(plots.shared_landmarks(result).update_layout(height=_HEIGHT))
    meanings = "  \n".join(f"**{method.capitalize()}:** {meaning}." for method, meaning in METHODS.items())
    for_key.caption(f"{meanings}  \nBands are 95% intervals.")
    show.notes(result.notes)
    with st.expander("As tables"):
        title = f"Each task's held-out balanced accuracy, at {result.n_landmarks:,} landmarks in all"
        show.table(result.per_task.round(3), "tasks", title)
        show.table(result.to_frame(), "shared_landmarks", "Each method at each count")
    _snippet(data, others, count)


def _choose(data: sl.Dataset, columns: list[str]) -> tuple[list[str], int]:
    for_columns, for_count = st.columns([3, 2], gap="large")
    others = for_columns.multiselect(
        show.literal(f"Label columns to learn beside {label_name(data)!r}"),
        columns,
        placeholder="none: its classes are the tasks" if len(data.classes) > 2 else "choose at least one",
        disabled=not columns,
        help="A column of measurements is cut at its median. A table's items are then compared without these columns.",
        **kept(f"tasks {loading.current().request.title} {label_name(data)}"),
    )
    count = for_count.select_slider(
        "Landmarks in all",
        DEFAULT_COUNTS,
        10,
        help="The count that the answer describes. Set it by what you can afford, not by where the curves look best.",
        **kept("tasks count"),
    )
    return others, count


def _shared(data: sl.Dataset, others: list[str], count: int) -> SharedLandmarks | None:
    """None while a long run waits for its button."""
    with st.spinner("Reading the labels"):
        tasks = load_label_columns(data, others, _reload)
    what, plan = ("tasks", {name: digest_of([task.codes]) for name, task in tasks.items()}), studies.long_plan(data)
    classes, is_long = sum(len(task.classes) for task in tasks.values()), plan is not None
    is_quick = classes <= _QUICK_CLASSES and len(data) * classes <= _QUICK_ITEMS_TIMES_CLASSES and not is_long
    if not work.should_run(data, what, is_quick, "Measure the curves"):
        if plan is not None:
            st.caption(show.literal(" ".join([plan.estimate, *plan.notes])))
        return None

    return work.result(data, what, lambda: sl.share_landmarks(tasks, n_jobs=-1 if is_long else None)).at(count)


def _snippet(data: sl.Dataset, others: list[str], count: int) -> None:
    start = []
    if others:
        requests = map(_changed, options_of_tasks(data, others, _reload))
        start = snippets.datasets(dict(zip(load_label_columns(data, others, _reload), requests, strict=True)))
    tasks = Code("datasets" if others else "data")
    snippets.show(
        *start,
        snippets.call("shared", sl.share_landmarks, tasks, n_landmarks=count, max_items=studies.max_items(data)),
        "print(shared.summary)",
        "figure = sl.plots.shared_landmarks(shared)",
        loads=not others,
    )


def _changed(changes: dict[str, Any]) -> LoadRequest:
    request = loading.current().request
    for option, value in changes.items():
        request = request.with_option(option, value)
    return request


def _reload(changes: dict[str, Any]) -> sl.Dataset:
    return loading.dataset_of(_changed(changes))
