"""Why the model answers as it does, and which items to label next."""

from collections.abc import Callable
from typing import Any

import pandas as pd
import streamlit as st

import simlearn as sl
from simlearn import plots
from simlearn.io.writing import to_csv
from simlearn.plots import items as dots
from simlearn.studies.suggest import ENDS
from simlearn.ui.state import studies, work
from simlearn.ui.state.requests import File
from simlearn.ui.state.workspace import kept
from simlearn.ui.widgets import picking, show, snippets
from simlearn.ui.widgets.snippets import Code

_TO_LEARN = "teach the model most"


def of_an_item(source: sl.Dataset | File, item: str, what: Any, explain: Callable[[], pd.DataFrame], name: str) -> None:
    """`explain` gives the reasons of all the predicted items, and `what` names them. A saved model has no map."""
    try:
        every = work.result(source, ("reasons", what), explain)
    except sl.InputError as error:
        st.caption(show.literal(str(error)))
        return
    own = every[every["id"] == item].drop(columns=["id", "rank"]).rename(columns={"neighbour": "id"})
    for_reasons, for_map = st.columns([2, 3], gap="medium")
    with for_reasons:
        st.markdown(f"**Why {show.literal(item)}?** Click a row above for another.")
        if own.empty:
            st.caption("It is like no landmark, so its prediction is a guess.")
        elif isinstance(source, File):
            show.table(own, f"{name}_reasons", "Its nearest training items")
        else:
            st.caption("These are its nearest training items. Click one for its card.")
            picking.table(own, f"{name} reasons")
        show.download_file("Every item's reasons", lambda: to_csv(every), f"{name}_all_reasons.csv")
    if isinstance(source, sl.Dataset):
        with for_map:
            _on_the_map(source, every, item, own["id"], name)


def _on_the_map(data: sl.Dataset, reasons: pd.DataFrame, item: str, near: pd.Series, name: str) -> None:
    if not studies.should_map(data, "pcoa", f"Show the {name.replace('_', ' ')} on the map"):
        return
    found = studies.item_map(data)
    figure, places = plots.item_map(found, data).update_layout(height=340), found.points.set_index("id")
    new = dots.add_new_items(figure, places, reasons, are_on_the_map=name == "predictions")
    if item in new.index:
        dots.join_to_neighbours(figure, places, new.loc[item].tolist(), near)
        dots.ring(figure, new, [item], size=22)
    show.figure(figure, key=f"{name} map")


def to_label_next(data: sl.Dataset) -> list[str]:
    """It gives its Python."""
    place = st.expander("What should I label next?", icon=":material/checklist:", **kept("label next"))
    if not place.open:
        return []
    with place:
        if not (data.codes < 0).any():
            st.caption("Every item has a label. Add items with an empty label to your files, and some are picked here.")
            return []
        with st.container(horizontal=True):
            count = st.number_input("How many", 1, 500, 10, width=140, **kept("how many to label"))
            aims = {_TO_LEARN: None} | {f"find {own}": own for own in data.classes or ENDS}
            find = aims[st.selectbox("Pick them to", list(aims), width=300, **kept(f"pick to {list(aims)}"))]
        found = work.result(data, ("suggestions", count, find), lambda: sl.suggest_items(data, count, find))
        st.markdown(f"{show.literal(found.summary)} Click a row for its card, where you can give the label.")
        picking.table(found.items, "suggestions")
        show.download(found.items, "label_next")
    return [snippets.call("to_label", sl.suggest_items, Code("data"), count=count, find=find)]
