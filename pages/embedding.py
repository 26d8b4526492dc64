"""What do my items look like: to the similarity, and through the landmarks and the transfer function?"""

from typing import Any

import pandas as pd
import plotly.graph_objects as go
import streamlit as st

import simlearn as sl
from simlearn.data.loading.annotations import real_name
from simlearn.data.sources.base import digest_of
from simlearn.plots import items as dots
from simlearn.ui.shell import router
from simlearn.ui.state import menus, selection, studies
from simlearn.ui.state.workspace import kept
from simlearn.ui.views import cards, editing, embedding_views
from simlearn.ui.views.embedding_views import Colours
from simlearn.ui.widgets import browser, picking, show, snippets

_RIGHT_OR_WRONG = "right or wrong"
_SEARCH = "search"


def draw(data: sl.Dataset) -> None:
    st.session_state.pop(picking.PICKED, None)  # this page has its own place for a card
    top, has_labels = st.empty(), bool((data.codes >= 0).any())
    with st.container(horizontal=True, vertical_alignment="bottom", gap="small"):
        if has_labels:
            st.segmented_control("View", menus.VIEWS, default=menus.VIEWS[0], required=True, **kept("view"))
        colours = choose_colours(data, has_labels)
        st.text_input("Find an item", placeholder="its id", key=_SEARCH, on_change=lambda: find(data), width=170)
        editing.by_a_rule(data)
    view = embedding_views.landmarks if has_labels and menus.shows_the_embedding() else embedding_views.own_map
    for_controls, (for_picture, for_items) = st.container(), st.columns([3, 2], gap="small")
    chosen = selection.current(data)

    def draw_dots(figure: go.Figure, places: pd.DataFrame, name: str) -> None:
        if len(chosen.ids) > 1:
            dots.ring(figure, places, chosen.ids)
        point = places.loc[chosen.item].tolist() if chosen.item in places.index else []
        if chosen.item is not None and point:
            near = studies.neighbours(data, chosen.item)["id"]
            dots.join_to_neighbours(figure, places, point, near)
            dots.ring(figure, places, [chosen.item], size=20)
        picking.points(browser.as_zoomed(figure, digest_of([places]), point), name, places.index.to_series())

    with for_items:
        show_selection(data, chosen)
    lines = view(data, colours, embedding_views.Places(top, for_controls, for_picture), draw_dots)
    snippets.show(*colours.lines, *lines)
    browser.watch_the_zoom()


def choose_colours(data: sl.Dataset, has_labels: bool) -> Colours:
    label = (real_name(data.origin.label_column) or "label") if has_labels else "nothing"
    of_the_check = [dots.MARGIN, _RIGHT_OR_WRONG] if data.classes else [dots.RESIDUAL] if has_labels else []
    columns = {f"{name} " if name in (label, *of_the_check) else str(name): name for name in data.described}
    options = [label, *of_the_check, *columns]
    name = st.selectbox("Colour by", options, width=190, **kept(f"colour {options}"))
    if name == label:
        return Colours(dots.colours_of(data), None)
    if name in columns:
        return Colours(dots.colours_of(data, columns[name]), columns[name])
    outcomes, lines = studies.outcomes(data), ['items = sl.diagnose(data).items.set_index("id")']
    if name == _RIGHT_OR_WRONG:
        values = pd.Series(
            pd.Categorical.from_codes(outcomes["error"].astype(int), [dots.RIGHT, dots.WRONG]), outcomes.index
        )
        lines.append('colours = (items["looks_like"] == items["label"]).map({True: "right", False: "wrong"})')
    elif name == dots.MARGIN:
        values = outcomes.get("margin", outcomes["error"])
        lines = ['colours = sl.check_goodness(data).overall.items.set_index("id")["margin"]']
    else:
        values = outcomes.get("residual", outcomes["error"])
        lines.append('colours = items["residual"]')
    return Colours(values.rename(name), snippets.Code("colours"), lines)


def find(data: sl.Dataset) -> None:
    text, st.session_state[_SEARCH] = st.session_state[_SEARCH], ""
    if text.strip():
        selection.select(selection.search(data, text), f"with {text.strip()!r} in the id")


def show_selection(data: sl.Dataset, chosen: selection.Selection) -> None:
    if chosen.item is None:
        if chosen.title:
            st.warning(f"There is no item {show.literal(chosen.title)}.")
        return how_to_begin(data)
    if len(chosen.ids) > 1:
        cards.listing(data, chosen, rows=3)
    cards.card(data, chosen.item)
    st.button("Clear the selection", type="tertiary", icon=":material/close:", on_click=selection.select, args=[(), ""])
    return None


def how_to_begin(data: sl.Dataset) -> None:
    with st.container(border=True):
        st.markdown(
            "**Click a dot** to see that item and its neighbours.\n\n"
            "**Draw round several** with the lasso above the picture, to leave them out"
            + (" or relabel them." if (data.codes >= 0).any() else ".")
        )
        if data.classes:
            st.button("Show the items that are predicted wrong", on_click=select_the_wrong, args=[data])


def select_the_wrong(data: sl.Dataset) -> None:
    outcomes: Any = studies.outcomes(data)
    wrong = outcomes[outcomes["error"] > 0]
    selection.select(wrong.sort_values("margin").index if len(wrong) else (), "predicted wrong")


router.page(draw, is_study=False, needs_labels=False)
