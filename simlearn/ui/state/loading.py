"""The workspace's data, and its name on a page. A request that fails leaves the earlier data, and says why."""

from dataclasses import dataclass

import streamlit as st

import simlearn as sl
from simlearn.data import Combination
from simlearn.data.loading.annotations import real_name
from simlearn.data.reading import Choice
from simlearn.data.separation import NONE
from simlearn.errors import LabelsNeeded
from simlearn.ui.state import work, workspace
from simlearn.ui.state.requests import LoadRequest, from_command_line, samples
from simlearn.ui.state.workspace import Refused, Workspace
from simlearn.ui.widgets import show


@dataclass(frozen=True)
class Loaded:
    request: LoadRequest
    data: sl.Dataset


def current() -> Loaded:
    request = workspace.current().request or samples()[0]
    return Loaded(request, dataset_of(request))


def want(request: LoadRequest) -> None:
    """For a control's callback: load this at the start of the script."""
    workspace.current().wanted = request


def load_wanted() -> None:
    """Try what was asked for. A new workspace starts from the command line's file, or else the first sample."""
    space = workspace.current()
    if (wanted := space.wanted or (from_command_line() if space.request is None else None)) is not None:
        _try(space, wanted)
        if space.wanted is wanted:
            space.wanted = None
    space.request = space.request or samples()[0]
    _load(space.request)


def _try(space: Workspace, request: LoadRequest) -> None:
    try:
        _load(request)
    except sl.InputError as error:
        space.refused = Refused(request, error.with_traceback(None))
    else:
        space.request, space.refused = request, None
        space.were_labels_used |= request.labels == space.labels
    is_a_failed_correction = space.refused and space.request and space.request.key[:2] == request.key[:2]
    is_own = request.sample is None and not request.mixed
    if is_own and not is_a_failed_correction:
        space.own = request
    if not is_own and not space.refused:
        space.samples[request.title] = request
    space.attempts += 1


def _load(request: LoadRequest) -> sl.Dataset:
    with st.sidebar, work.progress_bar():
        return dataset_of(request)


def dataset_of(request: LoadRequest) -> sl.Dataset:
    return work.fetch(request.key, lambda: request.load(dataset_of))


def widget_key(name: str) -> str:
    """A key that changes with every attempt to load, so that its control shows what is really in force."""
    space = workspace.current()
    return f"{name} {space.has_uploads} {space.attempts}"


def control(choice: Choice, request: LoadRequest, place: str = "page") -> None:
    """The control for one option of `load`."""
    key = widget_key(f"{place} {choice.option}")

    def change() -> None:
        want(request.with_option(choice.option, st.session_state[key]))

    shared = {"key": key, "help": show.literal(choice.help) or None, "on_change": change}
    if choice.takes == "flag":
        st.toggle(choice.title, bool(choice.value), **shared)  # type: ignore[arg-type]
    elif choice.takes == "number":
        value = None if choice.value is None else float(choice.value)
        st.number_input(choice.title, value=value, format="%g", placeholder="none", **shared)  # type: ignore
    elif choice.takes == "several":
        st.multiselect(choice.title, choice.options, list(choice.value or ()), placeholder="none", **shared)  # type: ignore
    else:
        options = [None, *choice.options] if choice.optional else list(choice.options)
        unset = "(automatic)" if NONE in choice.options else "(none)"
        index = options.index(choice.value) if choice.value in options else None
        st.selectbox(choice.title, options, index, lambda name: unset if name is None else str(name), **shared)  # type: ignore


def show_refusal() -> None:
    """Why the last request failed; and the question to answer, where an answer would fix it."""
    space = workspace.current()
    if (refused := space.refused) is None:
        return
    request, error = refused.request, refused.error
    cause = error.problem if error.file == request.title else str(error)
    with st.container(border=True):
        message = f"**{show.literal(request.title)}:** {show.literal(cause)}"
        if isinstance(error, sl.ChoiceNeeded):
            st.warning(message, icon=":material/help:")
            if error.option == "missing":
                _whether_missing(request, error.choices)
            else:
                control(
                    Choice(error.option, f"Choose the {error.option}", "", None, error.choices), request, "question"
                )
            if error.option == "threshold":
                regression = request.with_option("task", "regression")
                st.button("Or predict the number itself", type="primary", on_click=want, args=[regression])
        else:
            (st.warning if isinstance(error, LabelsNeeded) else st.error)(message, icon=":material/error:")
            if request.key[:2] != current().request.key[:2]:
                _other_readings(request)
        with st.container(horizontal=True, vertical_alignment="center"):
            st.caption(f"Still showing {show.literal(current().request.title)}.")
            if request.labels is not None and request.sample is None:
                without = f"Try without {show.literal(request.labels.name)}"
                st.button(without, type="tertiary", on_click=want, args=[request.with_labels(None)])
            elif space.labels is not None and request.labels is None and request.sample is None:
                again = f"Try with {show.literal(space.labels.name)}"
                st.button(again, type="tertiary", on_click=want, args=[request.with_labels(space.labels)])
            st.button("Dismiss", type="tertiary", on_click=_dismiss)


def _whether_missing(request: LoadRequest, choices: tuple[str, ...]) -> None:
    earlier = request.options.get("missing", [])
    marks = [*([earlier] if isinstance(earlier, str) else earlier), *(mark for mark in choices if mark != NONE)]
    with st.container(horizontal=True):
        st.button("Leave those items unlabelled", on_click=want, args=[request.with_option("missing", marks)])
        if NONE in choices:
            st.button("They are real values", on_click=want, args=[request.with_option("missing", NONE)])


def _dismiss() -> None:
    workspace.current().refused = None


def _other_readings(request: LoadRequest) -> None:
    """A file that was refused offers no choices of its own, so these two are always at hand."""
    key = widget_key("typed label")

    def change() -> None:
        want(request.with_option("label", st.session_state[key].strip() or None))

    with st.expander("Read it another way"):
        kinds = ("similarity", "distance", "items")
        control(Choice("kind", "Read it as", "", request.options.get("kind"), kinds, optional=True), request, "retry")
        st.text_input("Name of the label's column", request.options.get("label", ""), key=key, on_change=change)


def subject(loaded: Loaded) -> str:
    """Markdown. A sample is marked as one, so that it never passes for the visitor's data."""
    request = loaded.request
    badge = ":green-badge[Your data]" if request.sample is None else ":orange-badge[Sample data]"
    title = request.file.name if request.sample is None else request.sample.name
    parts = [title, f"compared by {similarity_name(request, loaded.data)}"]
    if label := real_name(loaded.data.origin.label_column):
        parts.append(f"label {label!r}")
    if strata := loaded.data._info.strata_column:
        parts.append(f"adjusted for {strata!r}")
    return f"{badge} {show.literal(' · '.join(parts))}"


def similarity_name(request: LoadRequest, data: sl.Dataset) -> str:
    if isinstance(data, Combination):
        shares = [f"{weight:.0%} {name!r}" for name, weight in zip(data.members, data.weights, strict=True) if weight]
        return f"a mix of {', '.join(shares)}" if len(shares) > 1 else data.compared_by
    return f"the {data.kind} in {request.file.name}" if data.measure is None else data.compared_by
