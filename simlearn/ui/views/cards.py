"""The selected items, and one item's card: what it is, what the check made of it, and its neighbours."""

from collections.abc import Iterable
from html import escape
from typing import Any

import pandas as pd
import streamlit as st

import simlearn as sl
from simlearn.assets import APP_FOLDER
from simlearn.data.reading import NUMBERED_FROM_0, counted
from simlearn.results.numbers import decimals_for, number_text
from simlearn.ui.state import loading, selection, studies
from simlearn.ui.views import editing
from simlearn.ui.widgets import picking, show

_EXTREME, _LEAST_VALUES = 0.05, 20
_FACTS_IN_VIEW, _LONGEST_NAME = 6, 36


def open_if_picked() -> None:
    """For the end of a page that has no place of its own for them."""
    if st.session_state.pop(picking.PICKED, False):
        _dialog()


@st.dialog("Selected items", width="large")
def _dialog() -> None:
    data = loading.current().data
    chosen = selection.current(data)
    for_list, for_card = st.columns(2, gap="medium")
    with for_list:
        listing(data, chosen, rows=8)
        st.page_link(APP_FOLDER / "pages" / "embedding.py", label="See on the map", icon=":material/scatter_plot:")
    if chosen.item is not None:
        with for_card:
            card(data, chosen.item)


def described(data: sl.Dataset, ids: Iterable[str]) -> pd.DataFrame:
    """Their ids and labels, and what the check made of them."""
    rows = data.positions_of(ids)
    items = pd.DataFrame({"id": data.ids[rows], "label": data.labels[rows]})
    return items.join(studies.outcomes(data).drop(columns="error"), on="id")


def listing(data: sl.Dataset, chosen: selection.Selection, rows: int) -> None:
    st.markdown(f"**{counted(len(chosen.ids), 'item')} {show.literal(chosen.title)}**")
    picking.table(items := described(data, chosen.ids), "selected", selection.look_at, rows)
    if len(chosen.ids) > 1:
        with st.container(horizontal=True, gap="xsmall"):
            editing.actions(data, chosen.ids, "selection")
            show.download_file("CSV", lambda: editing.with_metadata(data, items), "selected_items.csv")


def card(data: sl.Dataset, item: str) -> None:
    about = described(data, [item]).iloc[0]
    neighbours = studies.neighbours(data, item)
    with st.container(border=True, gap="xsmall", key="card"):
        with st.container(horizontal=True, vertical_alignment="center", gap="xsmall"):
            st.markdown(f"**{show.literal(item)}**", width="stretch", help=None if data.has_ids else NUMBERED_FROM_0)
            editing.actions(data, [item], "card")
        st.markdown(show.literal(_outcome(data, about, neighbours)))
        _the_item_itself(item)
        _facts(data, item)
        if neighbours.empty:
            st.caption("It is equally far from every other item.")
        else:
            st.caption("Its nearest items. Click one for its card.")
            picking.table(neighbours, "neighbours", selection.look_at)


def _outcome(data: sl.Dataset, about: pd.Series, neighbours: pd.DataFrame) -> str:
    label = about["label"]
    if pd.isna(label):
        return "It has no label."
    if data.values is not None:
        places = decimals_for(data.values)
        held_out = (
            "" if pd.isna(guess := about.get("prediction")) else f" Held out, it gets {number_text(guess, places)}."
        )
        return f"Its value is {number_text(label, places)}.{held_out}"
    if pd.isna(margin := about.get("margin")):
        return f"It is labelled {str(label)!r}, and was never held out."
    look, agreeing = about["looks_like"], int((neighbours["label"] == label).sum())
    verdict = "predicted right" if look == label else "a tie" if pd.isna(look) else f"taken for {str(look)!r}"
    sentences = f"Labelled {str(label)!r}, and {verdict}. Its margin is {margin:.2g}."
    if (look == label) != (margin > 0):
        sentences += " The margin counts all pairs, and the prediction only close ones."
    if look != label or margin < 0:
        sentences += (
            f" Of its {len(neighbours)} nearest items, {agreeing} {'has' if agreeing == 1 else 'have'} its label."
        )
    return sentences


def _the_item_itself(item: str) -> None:
    previews = studies.previews()
    if previews is None or previews.form == "row":
        return
    shown = previews.of([item])["item"][0]
    if previews.form == "text":
        st.text(shown)
    elif previews.form == "series":
        st.line_chart(shown, height=110)
    else:
        st.markdown(f"![{'Its structure' if previews.form == 'molecule' else 'Its picture'}]({shown})")


def _facts(data: sl.Dataset, item: str) -> None:
    """Its metadata, with extreme values first: those may be why it is predicted wrong. Then its row of a table."""
    facts = [(name, own[item], _how_extreme(own, item)) for name, own in data.described.items()]
    facts.sort(key=lambda fact: not fact[2])
    if (previews := studies.previews()) is not None and previews.form == "row":
        facts += [(name, own[0], "") for name, own in previews.of([item]).items() if name not in data.described]
    cells = [(escape(_ending(str(name))), escape(_text(value)), remark) for name, value, remark in facts]
    rows = "".join(f"<tr><td>{a}</td><td>{b}{remark and f' <mark>{remark}</mark>'}</td></tr>" for a, b, remark in cells)
    if facts:
        with st.container(height=170 if len(facts) > _FACTS_IN_VIEW else "content", border=False):
            st.html(f'<table class="facts">{rows}</table>')


def _how_extreme(column: pd.Series, item: str) -> str:
    numbers = pd.to_numeric(column, errors="coerce").dropna()
    if item not in numbers.index or numbers.nunique() < _LEAST_VALUES:
        return ""
    for side, share in (("lowest", (numbers <= numbers[item]).mean()), ("highest", (numbers >= numbers[item]).mean())):
        if share <= _EXTREME:
            return f"among the {side} {max(share, 0.01):.0%}"
    return ""


def _ending(name: str) -> str:
    """A taxon's lineage ends in its own name."""
    return name if len(name) <= _LONGEST_NAME else f"…{name[-_LONGEST_NAME:]}"


def _text(value: Any) -> str:
    return "" if pd.isna(value) else f"{value:,.10g}" if isinstance(value, float) else str(value)
