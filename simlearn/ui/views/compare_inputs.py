"""Which similarities the Compare page holds against each other."""

from dataclasses import replace

import streamlit as st

from simlearn.data import Dataset
from simlearn.data.loading.several import titles
from simlearn.data.reading import Choice
from simlearn.errors import ChoiceNeeded, InputError
from simlearn.similarities import SIMILARITIES
from simlearn.ui.state import loading, workspace
from simlearn.ui.state.choices import kept
from simlearn.ui.state.requests import File, Request
from simlearn.ui.state.workspace import Workspace
from simlearn.ui.widgets import show, uploads

_OFFERED_AT_FIRST = 3
_KINDS = ("similarity", "distance", "items")


def on_offer(base: Request) -> tuple[dict[str, Request], list[str]]:
    """The similarities by name, and the names of those that are chosen at first. `base` is the data before any mix."""
    data = loading.dataset_of(base)
    added = workspace.current().added.get(base.file, {})
    files = [*base.others, *added]
    names = titles([file.name for file in (base.file, *files)])
    own = _own_similarities(base, data, names[0] if files or data.measure is None else None)
    others = {name: base.beside(file, added.get(file, {})) for name, file in zip(names[1:], files, strict=True)}
    cheap = [name for name, request in own.items() if request is base or not _is_costly(request)]
    return own | others, [cheap[0], *others] if others else cheap[:_OFFERED_AT_FIRST]


def choose(base: Request) -> dict[str, tuple[Request, Dataset]]:
    """The chosen similarities that could be read, by name."""
    data, added = loading.dataset_of(base), workspace.current().added.get(base.file, {})
    requests, offered = on_offer(base)
    menu, more = st.columns([5, 1], vertical_alignment="bottom")
    chosen = menu.multiselect(
        "Similarities",
        list(requests),
        offered,
        help="Other functions over your table, and any files that you add.",
        **kept(f"compared {base.file.version} {list(requests)}"),
    )
    with more.popover("Add files", icon=":material/add:", width="stretch"):
        _added_files(base.file, added, data)
    found = {}
    for name in chosen:
        try:
            found[name] = requests[name], loading.dataset_of(requests[name])
        except InputError as error:
            st.warning(f"**{show.literal(name)}** is left out. {show.literal(str(error))}", icon=":material/error:")
            if isinstance(error, ChoiceNeeded) and (file := requests[name].file) in added:
                _option(Choice(error.option, f"Choose the {error.option}", "", None, error.choices), file, added[file])
    return found


def _own_similarities(base: Request, data: Dataset, title: str | None) -> dict[str, Request]:
    """The one in use first. They carry the file's `title` where other files stand beside them."""
    if data.measure is None:
        return {str(title): base}
    suitable = next((choice.options for choice in data.reading.choices if choice.option == "similarity"), ())
    others = {name: base.with_option("similarity", name) for name in suitable if name != data.measure.name}
    if title is None:
        return {data.measure.name: base, **others}
    return {title: base, **{f"{title} {name}": request for name, request in others.items()}}


def _is_costly(request: Request) -> bool:
    return SIMILARITIES[request.options["similarity"]].costly


def _added_files(base: File, added: dict[File, dict[str, str]], data: Dataset) -> None:
    def take(space: Workspace, file: File) -> None:
        space.added.setdefault(base, {}).setdefault(file, {})

    def remove(file: File) -> None:
        added.pop(file, None)

    matched = "by id, in any order" if data.has_ids else "by position, since your data has no ids"
    about = f"More matrices or tables of the same items. They are matched {matched}, and need no labels."
    uploads.uploader(about, "more similarities", take, accept_multiple_files=True)
    for file, options in added.items():
        with st.container(horizontal=True, vertical_alignment="bottom"):
            _option(Choice("kind", f"{file.name} holds", "", None, _KINDS), file, options, "listed")
            st.button("Remove", key=f"remove {file}", on_click=remove, args=[file])


def _option(choice: Choice, file: File, options: dict[str, str], place: str = "asked") -> None:
    choice = replace(choice, value=options.get(choice.option))
    key = f"{place} {choice.option} {choice.value} {file}"

    def change() -> None:
        options.pop(choice.option, None)
        if (value := st.session_state[key]) is not None:
            options[choice.option] = value

    index = choice.options.index(choice.value) if choice.value in choice.options else None
    placeholder = "as the file says" if place == "listed" else None
    st.selectbox(show.literal(choice.title), choice.options, index, key=key, on_change=change, placeholder=placeholder)
