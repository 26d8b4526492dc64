"""Telling visitors what becomes of their work: that it is kept, that it is still running, or that it is gone."""

import streamlit as st

from simlearn.ui.state import workspace
from simlearn.ui.widgets import show, uploads

_SECONDS_BETWEEN_LOOKS = 1


def announce_loss() -> bool:
    """Whether the work that the address names is gone. Nothing else is drawn then: a sample could pass for it."""
    space = workspace.current()
    if not space.replaces_lost_work:
        return False
    st.title("This work has expired", anchor=False)
    st.warning(
        f"The files and results at this address are gone. They are kept for {workspace.IDLE_HOURS} hours after "
        "their last use, unless the app is restarted or needs the room. Upload your files again to go on."
    )
    uploads.data_and_labels()
    st.button("Start again with a sample", on_click=workspace.delete)
    return True


def about_keeping() -> None:
    if not workspace.current().has_uploads:
        return
    about = (
        f"Your files and results stay in the app's memory for {workspace.IDLE_HOURS} hours after their last use. "
        "A reload or a second tab finds them by this page's address. Nothing is written to disk."
    )
    st.caption("Anyone with this page's address can see your data.", help=about)
    st.button("Delete my files", icon=":material/delete:", type="tertiary", on_click=workspace.delete)


def still_running() -> None:
    """The work that goes on although no page waits for it."""
    if workspace.current().running():
        _running()


@st.fragment(run_every=_SECONDS_BETWEEN_LOOKS)
def _running() -> None:
    space = workspace.current()
    for key in space.running():
        if (run := space.runs.get(key)) is not None:
            st.progress(run.share, f"Still running: {show.literal(run.doing)}")
            st.button("Stop", key=f"stop {key}", type="tertiary", on_click=space.drop, args=[key])
