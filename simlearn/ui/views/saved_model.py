"""The Predict page for a model that was saved earlier. It needs no data."""

import streamlit as st

from simlearn.errors import InputError
from simlearn.model.model import inputs_of, load_model
from simlearn.ui.state import work, workspace
from simlearn.ui.state.requests import File
from simlearn.ui.state.workspace import Workspace
from simlearn.ui.views import predict_parts, trust
from simlearn.ui.widgets import show, snippets, uploads


def offer() -> None:
    def take(space: Workspace, file: File) -> None:
        space.model = file

    about = "A .simlearn file, from this page or from `simlearn fit`. It holds no code, and nothing in it is run."
    uploads.uploader("Have a saved model? Open it here. It needs no data.", "model", take, help=about)


def draw(file: File) -> None:
    top = st.container()
    try:
        model = work.result(file, "saved model", lambda: load_model(file.open()))
    except InputError as error:
        top.error(show.literal(str(error)), icon=":material/error:")
    else:
        places = {name: (file, name) for name in inputs_of(model)}
        results = st.container()
        new = predict_parts.uploaded(model, places, {name: repr(name) for name in places})
        sentence = None
        if new is not None:
            with results:
                sentence = predict_parts.predictions(file, model, None, new)
        with top:
            show.answer(sentence or f"This model is ready for new items: upload them below. {model.summary}")
        if sentence:
            st.caption(show.literal(model.summary))
        drawing = trust.draw(model)
        show.notes(model.notes)
        opening = f"model = sl.load_model({file.name!r})"
        snippets.show(opening, "print(model.summary)", *predict_parts.python_for(model, new), *drawing, loads=False)
    offer()
    st.button("Close this model", icon=":material/close:", on_click=_close, help="The page goes back to your data.")


def _close() -> None:
    workspace.current().model = None
