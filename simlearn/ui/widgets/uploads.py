"""A visitor's files and how to read them. They go straight to the workspace, since an uploader forgets them."""

from collections.abc import Callable
from dataclasses import replace
from typing import Any

import streamlit as st
from streamlit.runtime.scriptrunner import get_script_run_ctx

import simlearn as sl
from simlearn.ui.state import loading, workspace
from simlearn.ui.state.requests import File, LoadRequest
from simlearn.ui.state.workspace import Workspace
from simlearn.ui.widgets import show

CAME_WITH_A_MODEL = "came with a model"
"""Set in the session's state when a saved model was given in the place of data."""

_SIDES: dict[Any, str] = {None: "Tell by the labels' ids", False: "Rows", True: "Columns (transpose)"}
_ENCODINGS = ("cp1252", "cp1250", "cp1251", "shift_jis", "gbk", "big5", "euc_kr", "mac_roman")
_MOST_CLASSES_LISTED = 100


def uploader(title: str, name: str, take: Callable[[Workspace, File], None], **options: Any) -> None:
    """`take` puts each uploaded file in its place. The uploader is then empty again."""
    count = f"uploads of {name}"
    key = f"{name} {st.session_state.get(count, 0)}"

    def move() -> None:
        given, context = st.session_state[key], get_script_run_ctx()
        for upload in given if isinstance(given, list) else filter(None, [given]):
            if workspace.has_room_for(upload.size):
                take(workspace.for_uploads(), File.uploaded(upload.name, upload.getvalue()))
            else:
                workspace.tab().notice = f"There is no room for {upload.name}. Remove a dataset on the Data page first."
            if context is not None:  # Streamlit's copy would last as long as the tab, outside the bound on memory
                context.uploaded_file_mgr.remove_file(context.session_id, upload.file_id)  # type: ignore[attr-defined]
        st.session_state[count] = st.session_state.get(count, 0) + 1

    st.file_uploader(title, key=key, on_change=move, **options)


def in_use(file: File, place: str, remove: Callable[[], Any], remark: str = "") -> None:
    with st.container(horizontal=True, vertical_alignment="center"):
        st.caption(f":material/draft: {show.literal(file.name)}{remark}", width="content")
        st.button("Remove", key=f"remove {place}", type="tertiary", on_click=remove)


def data_and_labels() -> None:
    left, right = st.columns(2)
    with left:
        about = "CSV and other text, Excel, NumPy, MATLAB, Parquet, PHYLIP, BLAST, FASTA, edge lists and more."
        uploader("Your data: a table, a matrix or a graph", "data", _new_data, help=about)
    with right:
        about = "A column of ids and a column of classes, in any order of rows. It may have other columns too."
        uploader("Its labels, if they are in a second file", "labels", _new_labels, help=about)
        if (draft := loading.draft()) is not None and draft.request is None and draft.spare_labels is not None:
            in_use(draft.spare_labels, "waiting labels", loading.dismiss, " is waiting for its data.")
    request = workspace.current().datasets.in_use(workspace.tab())
    if request.sample is None or request.mixed:
        with left:
            title = replace(request.file, name=request.title)
            in_use(title, "dataset", lambda: workspace.current().datasets.remove(workspace.tab()))
    if request.sample is None and not request.mixed and request.labels is not None:
        with right:
            in_use(request.labels, "labels", lambda: loading.want(request.with_labels(None)))


def _new_data(space: Workspace, file: File) -> None:
    if file.name.endswith(".simlearn"):
        workspace.open_model(file)
        st.session_state[CAME_WITH_A_MODEL] = True
    else:
        space.datasets.upload_data(workspace.tab(), file)


def _new_labels(space: Workspace, file: File) -> None:
    space.datasets.upload_labels(workspace.tab(), file)


def reading_options(data: sl.Dataset) -> None:
    """What a file cannot say of itself. These are at hand for a file that was refused too."""
    refused = draft.request if (draft := loading.draft()) and draft.error else None
    request = refused or loading.current().request
    if request.sample is not None or request.mixed:
        return

    def bound(option: str) -> dict[str, Any]:
        return loading.sets(
            option, request, "reading", lambda value: value if isinstance(value, bool) else value or None
        )

    given = request.options
    with st.expander(f"Options for reading {show.literal(request.title)}", expanded=refused is not None):
        left, middle, right = st.columns(3)
        about = "Tables of abundances or gene expression often have a column for each sample."
        side = list(_SIDES).index(given.get("transpose"))
        left.selectbox("The items are in", list(_SIDES), side, _SIDES.__getitem__, help=about, **bound("transpose"))

        missing = list(given.get("missing", ()))
        classes = [] if refused else list(map(str, data.classes[:_MOST_CLASSES_LISTED]))
        middle.multiselect(
            "Labels that mean unlabelled",
            list(dict.fromkeys([*missing, *classes])),
            missing,
            help="Choose or type values such as unknown or -9. Those items stay in the data, without a label.",
            placeholder="none",
            accept_new_options=True,
            **bound("missing"),
        )

        encodings = list(dict.fromkeys(filter(None, [given.get("encoding"), *_ENCODINGS])))
        right.selectbox(
            "Text encoding",
            encodings,
            0 if "encoding" in given else None,
            help="Choose or type one if letters look wrong. It holds for any of the files that is not UTF-8.",
            placeholder="automatic",
            accept_new_options=True,
            **bound("encoding"),
        )

        left, right = st.columns(2)
        left.text_input(
            "Columns of a pair list without a header",
            given.get("columns", ""),
            help="Their names as the program was given them, such as BLAST's -outfmt or Foldseek's --format-output.",
            placeholder="6 qseqid sseqid bitscore",
            **bound("columns"),
        )
        with right:
            _ids(request)


def _ids(request: LoadRequest) -> None:
    def take(space: Workspace, file: File) -> None:
        loading.want(request.with_ids(file))

    about = "One id to a line, in the order of the items. PLINK's and GCTA's .id files work as they are."
    uploader("The items' ids, if they are in a file of their own", "ids", take, help=about)
    if request.ids is not None:
        in_use(request.ids, "ids", lambda: loading.want(request.with_ids(None)))
