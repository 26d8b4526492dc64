"""A visitor's files and how to read them. They go straight to the workspace, since an uploader forgets them."""

from collections.abc import Callable
from dataclasses import replace
from typing import Any

import streamlit as st
from streamlit.runtime.scriptrunner import get_script_run_ctx
from streamlit.runtime.uploaded_file_manager import UploadedFile

from simlearn.ui.state import loading, workspace
from simlearn.ui.state.requests import File
from simlearn.ui.state.workspace import Workspace
from simlearn.ui.widgets import show

CAME_WITH_A_MODEL = "came with a model"
"""Set in the session's state when a saved model was given in the place of data."""


def uploader(title: str, name: str, take: Callable[[Workspace, File], None], **options: Any) -> None:
    """`take` puts each uploaded file in its place. The uploader is then empty again."""
    count = f"uploads of {name}"
    key = f"{name} {st.session_state.get(count, 0)}"

    def move() -> None:
        given, context = st.session_state[key], get_script_run_ctx()
        # A slow page can report a file again that has been taken, and so deleted.
        new = [one for one in (given if isinstance(given, list) else [given]) if isinstance(one, UploadedFile)]
        for upload in new:
            if workspace.has_room_for(upload.size):
                take(workspace.for_uploads(), File.uploaded(upload.name, upload.getvalue()))
            else:
                workspace.tab().notice = f"There is no room for {upload.name}. Remove a dataset on the Data page first."
            if context is not None:  # Streamlit's copy would last as long as the tab, outside the bound on memory
                context.uploaded_file_mgr.remove_file(context.session_id, upload.file_id)  # type: ignore[attr-defined]
        if new:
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
            in_use(request.labels, "labels", lambda: loading.use_labels(request, None))


def _new_data(space: Workspace, file: File) -> None:
    if file.name.endswith(".simlearn"):
        workspace.open_model(file)
        st.session_state[CAME_WITH_A_MODEL] = True
    else:
        space.datasets.upload_data(workspace.tab(), file)


def _new_labels(space: Workspace, file: File) -> None:
    space.datasets.upload_labels(workspace.tab(), file)
