"""The workspace's data, and its name on a page. A request that fails leaves the earlier data, and says why."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import streamlit as st

import simlearn as sl
from simlearn.assets import launch
from simlearn.data import Combination
from simlearn.data.loading.annotations import real_name
from simlearn.data.loading.as_read import other_guesses
from simlearn.data.reading import Choice
from simlearn.data.separation import NONE
from simlearn.errors import LabelsNeeded
from simlearn.ui import visitors
from simlearn.ui.state import work, workspace
from simlearn.ui.state.datasets import Draft
from simlearn.ui.state.edits import first_part
from simlearn.ui.state.requests import File, LoadRequest, from_command_line
from simlearn.ui.widgets import show

_QUESTIONS = {
    "threshold": "Cut it into two classes at",
    "task": "Predict the number (regression), or treat the values as classes?",
}


@dataclass(frozen=True)
class Loaded:
    request: LoadRequest
    data: sl.Dataset


def current() -> Loaded:
    request = workspace.current().datasets.in_use(workspace.tab())
    return Loaded(request, dataset_of(request))


def draft() -> Draft | None:
    return workspace.current().datasets.draft(workspace.tab())


def want(request: LoadRequest) -> None:
    """For a button's callback: load this at the start of the script."""
    workspace.current().datasets.want(workspace.tab(), request)


def use_labels(request: LoadRequest, labels: File | None) -> None:
    workspace.current().datasets.use_labels(workspace.tab(), request, labels)


def load_wanted() -> None:
    """Try what was asked for. The file of `simlearn app FILE` is asked for once, for a browser that may see it."""
    space, tab = workspace.current(), workspace.tab()
    if not space.has_the_launch_file and _may_see_the_launch_file() and (request := from_command_line()):
        space.has_the_launch_file = True
        want(request)
    space.datasets.settle(tab, _load)
    _load(space.datasets.in_use(tab))


def _may_see_the_launch_file() -> bool:
    given = launch()
    return given is not None and (
        given["key"] is None or visitors.is_the_launch_key(visitors.cookie(visitors.LAUNCHER))
    )


def _load(request: LoadRequest) -> sl.Dataset:
    with st.sidebar, work.progress_bar():
        return dataset_of(request)


def dataset_of(request: LoadRequest) -> sl.Dataset:
    return work.fetch(request.key, lambda: request.load(dataset_of))


def bound(name: str, act: Callable[[Any], None]) -> dict[str, Any]:
    """The keywords of a control that shows what is in force, and whose new value goes to `act`.

    It is made anew after every attempt to load. Streamlit can call an older one again, with a value that the visitor
    did not just give it, so that one is not heard.
    """
    version = workspace.tab().version
    key = f"{name} {version}"

    def on_change() -> None:
        if workspace.tab().version == version:
            act(st.session_state[key])

    return {"key": key, "on_change": on_change}


def sets(
    option: str, request: LoadRequest, place: str, read: Callable[[Any], Any] = lambda value: value
) -> dict[str, Any]:
    """The same for a control of one option of `load`. `read` turns its value into the option's."""
    return bound(
        f"{place} {option}",
        lambda value: workspace.current().datasets.change(workspace.tab(), request, option, read(value)),
    )


def control(choice: Choice, request: LoadRequest, place: str = "page") -> None:
    """The control for one option of `load`."""
    shared = {"help": show.literal(choice.help) or None, **sets(choice.option, request, place)}
    if choice.takes == "flag":
        st.toggle(choice.title, bool(choice.value), **shared)
    elif choice.takes == "number":
        value = None if choice.value is None else float(choice.value)
        st.number_input(choice.title, value=value, format="%g", placeholder="none", **shared)
    elif choice.takes == "several":
        st.multiselect(choice.title, choice.options, list(choice.value or ()), placeholder="none", **shared)
    else:
        options = [None, *choice.options] if choice.optional else list(choice.options)
        unset = "(automatic)" if NONE in choice.options else "(none)"
        index = options.index(choice.value) if choice.value in options else None
        st.selectbox(choice.title, options, index, lambda name: unset if name is None else str(name), **shared)


def show_refusal() -> None:
    """Why the last request failed; and the question to answer, where an answer would fix it."""
    if (notice := workspace.tab().notice) is not None:
        with st.container(horizontal=True, vertical_alignment="center"):
            st.warning(show.literal(notice), icon=":material/warning:", width="stretch")
            st.button("OK", type="tertiary", on_click=dismiss)
    if (refused := draft()) is None or (request := refused.request) is None or (error := refused.error) is None:
        return
    is_a_correction = request.files == current().request.files
    cause = error.problem if error.file == request.title else str(error)
    with st.container(border=True):
        message = f"**{show.literal(request.title)}:** {show.prose(cause)}"
        if isinstance(error, sl.ChoiceNeeded):
            st.warning(message, icon=":material/help:")
            if error.option == "missing":
                _whether_missing(request, error.choices)
            else:
                control(
                    Choice(
                        error.option,
                        _QUESTIONS.get(error.option, show.CONTROLS.get(error.option, error.option)),
                        "",
                        None,
                        error.choices,
                    ),
                    request,
                    "question",
                )
            if error.option == "threshold":
                regression = request.with_option("task", "regression")
                st.button("Or predict the number itself", type="primary", on_click=want, args=[regression])
        else:
            (st.warning if isinstance(error, LabelsNeeded) else st.error)(message, icon=":material/error:")
        if not is_a_correction:
            if isinstance(error, LabelsNeeded) or (getattr(error, "option", None) == "label" and not request.labels):
                st.button("Go on without labels", on_click=want, args=[request.with_option("label", NONE)])
            if not isinstance(error, sl.ChoiceNeeded):
                _other_readings(request)
        with st.container(horizontal=True, vertical_alignment="center"):
            st.caption(f"Still showing {show.literal(current().request.title)}.")
            if request.labels is not None and not is_a_correction:
                without = f"Try without {show.literal(request.labels.name)}"
                st.button(without, type="tertiary", on_click=use_labels, args=[request, None])
            elif (spare := refused.spare_labels) is not None:
                again = f"Try with {show.literal(spare.name)}"
                st.button(again, type="tertiary", on_click=use_labels, args=[request, spare])
            st.button("Undo this change" if is_a_correction else "Dismiss", type="tertiary", on_click=dismiss)


def _whether_missing(request: LoadRequest, choices: tuple[str, ...]) -> None:
    earlier = request.options.get("missing", [])
    earlier = [earlier] if isinstance(earlier, str) else earlier
    marks = [*earlier, *(mark for mark in choices if mark != NONE)]
    with st.container(horizontal=True):
        st.button("Leave those items unlabelled", on_click=want, args=[request.with_option("missing", marks)])
        if NONE in choices:
            st.button("They are real values", on_click=want, args=[request.with_option("missing", [*earlier, NONE])])


def dismiss() -> None:
    workspace.current().datasets.dismiss(workspace.tab())


def _other_readings(request: LoadRequest) -> None:
    """A file that was refused offers no choices of its own, so these are always at hand."""
    with st.expander("Read it another way"):
        kinds = ("similarity", "distance", "items")
        control(Choice("kind", "Read it as", "", request.options.get("kind"), kinds, optional=True), request, "retry")
        typed = sets("label", request, "typed", lambda text: text.strip() or None)
        st.text_input("Name of the label's column", request.options.get("label", ""), **typed)
        typed = sets("id_column", request, "typed", lambda text: text.strip() or None)
        st.text_input("Name of the column of ids", request.options.get("id_column", ""), **typed)


def subject(loaded: Loaded) -> str:
    """Markdown. A sample is marked as one, so that it never passes for the visitor's data."""
    request = loaded.request
    badge = ":green-badge[Your data]" if request.sample is None else ":orange-badge[Sample data]"
    titles = workspace.current().datasets.titles()
    title = (
        request.sample.name
        if request.sample
        else request.file.name
        if request.mixed
        else titles[str(workspace.tab().data)]
    )
    parts = [title, f"compared by {similarity_name(request, loaded.data)}"]
    if label := real_name(first_part(loaded.data).origin.label_column):
        parts.append(f"label {label!r}")
    if (group := loaded.data.origin.group_column or request.options.get("group")) is not None:
        parts.append("random folds" if group == NONE else f"grouped by {group!r}")
    if split := loaded.data.origin.split_column:
        parts.append(f"split by {split!r}")
    if strata := loaded.data._info.strata_column:
        parts.append(f"adjusted for {strata!r}")
    return f"{badge} {show.literal(' · '.join([*parts, *other_guesses(loaded.data)]))}"


def similarity_name(request: LoadRequest, data: sl.Dataset) -> str:
    if isinstance(data, Combination):
        shares = [f"{weight:.0%} {name!r}" for name, weight in zip(data.members, data.weights, strict=True) if weight]
        return f"a mix of {', '.join(shares)}" if len(shares) > 1 else data.compared_by
    return f"the {data.kind} in {request.file.name}" if data.measure is None else data.compared_by
