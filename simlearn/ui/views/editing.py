"""The controls that leave items out or relabel them, and the line that says what was done."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from typing import Any, Literal

import pandas as pd
import streamlit as st

import simlearn as sl
from simlearn.data.item_info import natural_key
from simlearn.data.loading.annotations import real_name
from simlearn.data.reading import Topic, counted
from simlearn.io.writing import to_csv
from simlearn.results.metrics import METRIC_OF
from simlearn.results.notes import has_note
from simlearn.ui.state import loading, studies
from simlearn.ui.state.edits import Condition, Edit, labels_as_text, labels_file, target_of
from simlearn.ui.widgets import show

_NO_LABEL = "(no label)"
_MOST_VALUES_LISTED = 500
_SIDES: tuple[Literal["under", "over"], ...] = ("under", "over")


def actions(data: sl.Dataset, ids: Sequence[str], name: str) -> None:
    """Buttons for items that were picked by hand."""
    if st.button("Leave out" if len(ids) == 1 else f"Leave out these {len(ids):,}", key=f"leave out {name}"):
        _by_hand(data, ids)
    if name == "selection" and st.button("Keep only these"):
        _by_hand(data, sorted(set(data.ids) - set(ids)))
    if (data.codes >= 0).any() and name != "suspects":  # each of those looks like a class of its own
        with st.popover("Relabel", key=f"relabel {name} {data.digest}"):
            label = _new_label(data, name)
            if st.button("Give this label", key=f"give {name}", type="primary"):
                whole = loading.dataset_of(loading.current().request.unedited)
                _by_hand(data, ids, relabels=True, label=label, loaded_as=labels_as_text(whole, ids))


def _new_label(data: sl.Dataset, name: str) -> Any:
    if data.values is not None:
        return st.number_input("New value", value=None, format="%g", placeholder="no label", key=f"value {name}")
    texts = {str(label): label for label in data.classes}
    given = st.selectbox("New label", [*texts, _NO_LABEL], accept_new_options=True, key=f"label {name}")
    return None if given == _NO_LABEL else texts.get(given, given)


def _by_hand(data: sl.Dataset, ids: Sequence[str], **how: Any) -> None:
    _add(Edit(tuple(ids), target_of(data), **how))


def _add(edit: Edit) -> None:
    request = loading.current().request
    if edit.ids:
        loading.want(replace(request, edits=(*request.edits, edit)))
    st.rerun()


def by_a_rule(data: sl.Dataset) -> None:
    if not (columns := _to_filter_by(data)).shape[1]:
        return
    with st.popover("Filter", icon=":material/filter_alt:", key=f"filter {data.digest}"):
        column = st.selectbox("Items whose column", list(columns), key="filter column")
        condition = _condition(columns[column])
        meets = columns.index.isin([]) if condition is None else condition.holds(columns[column])
        with st.container(horizontal=True):
            for title, keeps in ((f"Leave out {counted(int(meets.sum()), 'item')}", False), ("Keep only them", True)):
                if st.button(title, disabled=not meets.any(), type="secondary" if keeps else "primary"):
                    assert condition is not None
                    # The score without the edits by hand has their items again, and the filter must judge those too.
                    whole = _to_filter_by(loading.dataset_of(loading.current().request.unedited))[column]
                    every = pd.concat([columns[column], whole.drop(data.ids)])
                    ids = tuple(every.index[condition.holds(every) != keeps])
                    _add(Edit(ids, target_of(data), condition=condition, keeps=keeps))


def _to_filter_by(data: sl.Dataset) -> pd.DataFrame:
    label = real_name(data.origin.label_column) or "label"
    return data.described.assign(**{label: data.labels}) if (data.codes >= 0).any() else data.described


def _condition(values: pd.Series) -> Condition | None:
    name, numbers = str(values.name), pd.to_numeric(values, errors="coerce")
    if numbers.nunique() > 10 and 2 * numbers.count() > values.count():
        side = st.radio("is", _SIDES, horizontal=True, key="filter side")
        reach = f"{numbers.min():,.6g} to {numbers.max():,.6g}"
        cut = st.number_input("the value", value=None, format="%.10g", placeholder=reach, key=f"filter cut {name}")
        return None if cut is None else Condition(name, side, cut)
    listed = sorted(values.dropna().astype(str).value_counts().index[:_MOST_VALUES_LISTED], key=natural_key)
    chosen = st.multiselect("is one of", listed, key=f"filter values {name}")
    return Condition(name, "is", tuple(chosen)) if chosen else None


def with_metadata(data: sl.Dataset, items: pd.DataFrame) -> bytes:
    return to_csv(beside(items, data.described))


def beside(items: pd.DataFrame, about: pd.DataFrame) -> pd.DataFrame:
    """`about` is by id. A user's column may share a name with one of ours."""
    return items.join(about.rename(columns=lambda name: f"{name} (metadata)" if name in items else name), on="id")


def summary() -> Any:
    """Draws the edits with their undo. It gives the place for `scores`, which the page need not wait for."""
    request, data = loading.current().request, loading.current().data
    if not request.edits:
        return None
    done = next((one.value for one in data.reading.findings if one.topic == Topic.EDITS), "none for this label")
    with st.container(border=True, horizontal=True, vertical_alignment="center", gap="xsmall", key="edits"):
        place = st.container(width="stretch", gap=None)
        place.markdown(f"**Edits:** {show.literal(done)}.")
        undone = replace(request, edits=request.edits[:-1])
        st.button("Undo", icon=":material/undo:", type="tertiary", on_click=loading.want, args=[undone])
        whole = loading.dataset_of(request.unedited)
        show.download_file(
            "Edited labels", lambda: to_csv(labels_file(whole, data, request.edits)), "edited_labels.csv"
        )
    return place


def scores(place: Any) -> None:
    request, data = loading.current().request, loading.current().data
    if place is None:
        return
    with place, suppress(sl.InputError):  # the page says why there is no score
        after, before = studies.at_hand(data), studies.at_hand(loading.dataset_of(request.unedited))
        if before is not None and after is not None:
            metric = METRIC_OF[data.task]
            old, new = (metric.text(studies.goodness(one).score) for one in (before, after))
            line = f"The check's {metric.name} was {old}, and is now {new}."
            st.caption(line)
            if has_note(data.reading.notes, "flattered"):
                fair = next(one.value for one in data.reading.findings if one.topic == Topic.BEFORE_EDITS)
                st.markdown(f":orange-background[**Quote {fair}.** Your edits by hand flatter every score below.]")
