"""The two views of the Embedding page. Each draws its answer and its picture, and gives its Python."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

import pandas as pd
import plotly.graph_objects as go
import streamlit as st

import simlearn as sl
from simlearn import plots
from simlearn.data.reading import counted
from simlearn.plots.items import places_in
from simlearn.plots.style import MOST_COLOURED
from simlearn.results.names import plain_name
from simlearn.studies.item_map import METHODS
from simlearn.ui.state import menus, studies, work
from simlearn.ui.state.workspace import chosen, kept
from simlearn.ui.views import model_controls
from simlearn.ui.widgets import picking, show, snippets
from simlearn.ui.widgets.snippets import Code

if TYPE_CHECKING:
    from simlearn.studies.embedding import EmbeddingView

DrawDots = Callable[[go.Figure, pd.DataFrame, str], None]
"""Draws a figure with the selection on it. The frame has its points' two coordinates, by id."""

_QUICK_ITEMS_TIMES_CLASSES = 30_000
_HEIGHT = 370
_WITHOUT_PAIRS = {
    "none": "None is in use: each feature is the plain similarity to one landmark.",
    "sharpened": "Each feature is the sharpened similarity to one landmark.",
    "curved": "The curved map is in use: each feature says how near an item is to a training item, in landmark space.",
}


@dataclass(frozen=True)
class Colours:
    values: pd.Series
    argument: Any
    """What `item_map` takes for them, after `lines` of Python. None for the label."""
    lines: Sequence[str] = ()


@dataclass(frozen=True)
class Places:
    answer: Any
    controls: Any
    picture: Any


def own_map(data: sl.Dataset, colours: Colours, places: Places, draw_dots: DrawDots) -> list[str]:
    recipe, method = menus.recipe(data), chosen("map", "pcoa")
    with places.answer:
        show.answer(f"Each dot is one of the {counted(len(data), 'item')}, and alike items lie close together.")
    with places.picture:
        picture, (switch, below) = st.empty(), st.columns([2, 5], vertical_alignment="center")
        options: dict[str, Any] = {"default": "pcoa", "required": True, "label_visibility": "collapsed"}
        switch.segmented_control("Map", list(METHODS), format_func=METHODS.__getitem__, **options, **kept("map"))
        if not studies.should_map(data, method, "Draw the map"):
            picture.info("On this data the map takes a while. Start it when you are ready.")
            return []
        found = studies.item_map(data, method)
        below.caption(" ".join([found.summary, *found.notes]))

        def draw(landmarks: list[str]) -> None:
            figure = plots.item_map(found, data, colours.values, landmarks).update_layout(height=_HEIGHT)
            with picture:
                draw_dots(figure, found.points.set_index("id"), f"map {len(landmarks)}")

        studied, marked = studies.at_hand(data), list[str]()
        if studied is None or not work.is_done(studied, ("landmarks", recipe)):
            draw([])  # the map does not wait for the model
        if studied is not None and work.should_run(
            studied, ("landmarks", recipe), _is_quick(data), "Mark the landmarks"
        ):
            with suppress(sl.InputError):  # labels that make no model still have a map
                draw(marked := studies.landmarks(studied, recipe))
    keywords = {"colour_by": colours.argument, "landmarks": Code("model.landmark_ids") if marked else ()}
    return [
        snippets.call("found", sl.map_items, Code("data"), method=method),
        *([snippets.call("model", sl.fit, Code("data"), **recipe)] if marked else []),
        snippets.call("figure", plots.item_map, Code("found"), Code("data"), **keywords),
    ]


def _is_quick(data: sl.Dataset) -> bool:
    return len(data) * (len(data.classes) or 1) <= _QUICK_ITEMS_TIMES_CLASSES


def landmarks(loaded: sl.Dataset, colours: Colours, places: Places, draw_dots: DrawDots) -> list[str]:
    with places.controls:
        model_controls.main(loaded, controls := [column.container(gap=None) for column in st.columns(3)])
    recipe = menus.recipe(loaded)
    with places.picture:
        data = studies.precomputed(loaded, recipe["unlabelled"])
        if data is None or not work.should_run(data, ("embedding", recipe), _is_quick(data), "Fit the embedding"):
            places.answer.info("On this data the fit takes a while. Set the model below, and then start it.")
            return []
        picture = st.empty()

        def preview(view: EmbeddingView) -> None:
            places.answer.info("Here is the first fold. The model's score follows when the other folds are done.")
            with picture:
                show.figure(plots.embedding(view, data.classes, colours=colours.values), key="first fold")

        view = studies.embedding(data, recipe, preview)
        options = _choose_picture(data, view)
        is_own = colours.argument is None and len(data.classes) > MOST_COLOURED
        figure = plots.embedding(view, data.classes, **options, colours=None if is_own else colours.values)
        points, axes = places_in(view, options.get("margin_of"))
        with picture:
            if options["dimensions"] == 3:
                show.figure(figure)
            else:
                draw_dots(figure.update_layout(height=_HEIGHT - 50), points.set_index("id")[axes[:2]], "embedding")
    with places.answer:
        show.answer(view.summary)
    found = {
        "n_landmarks": view.n_landmarks,
        "sampler": plain_name(view.sampler),
        "transfer": plain_name(view.transfer),
    }
    for place, (name, value) in zip(controls, found.items(), strict=True):
        if recipe[name] == "auto":
            place.caption(f"automatic chose: **{value}**")
    held_out = _predictions if data.task == "regression" else _margins
    drawing = show.tabs(
        "embedding_tab",
        {
            "The model's margins" if data.classes else "The model's predictions": lambda: held_out(data, view),
            "The transfer function": lambda: _transfer(data, view),
            "As tables": lambda: _tables(view),
        },
    )
    show.notes(view.notes)
    most = studies.max_items(loaded, recipe["unlabelled"])
    shading = colours.argument
    shading = shading if shading is None or isinstance(shading, Code) else Code(f"data.described[{shading!r}]")
    return [
        snippets.call("view", sl.view_embedding, Code("data"), **recipe, max_items=most),
        "print(view.summary)",
        snippets.call("figure", plots.embedding, Code("view"), Code("data.classes"), **options, colours=shading),
        *drawing,
    ]


def _choose_picture(data: sl.Dataset, view: EmbeddingView) -> dict[str, Any]:
    """The keywords of the plot."""
    with st.container(horizontal=True, vertical_alignment="center"):
        more = st.popover("Axes")
        st.caption("Colours that lie apart are easy for the model. This is the first fold.", width="stretch")
    options: dict[str, Any] = {
        "dimensions": more.radio("Dimensions", [2, 3], 0, "{}-D".format, horizontal=True, **kept("dimensions"))
    }
    if data.task == "regression":
        return options
    about = "The widest spread shows the items along their principal components."
    if more.radio("Axes", ["Widest spread", "Score for a class"], help=about, **kept("axes")) != "Widest spread":
        start = int(len(view.classes) == 2)
        options["margin_of"] = more.selectbox("Class", view.classes, start, **kept(f"axis {data.digest}"))
    if len(data.classes) > MOST_COLOURED:
        limits: dict[str, Any] = {"max_selections": MOST_COLOURED, "placeholder": "most confused"}
        coloured = more.multiselect("Classes in colour", data.classes, **limits, **kept(f"coloured {data.digest}"))
        options["highlight"] = coloured or None
    return options


def _margins(data: sl.Dataset, view: EmbeddingView) -> list[str]:
    st.caption("Left of 0 is a mistake. Click a bar to select its items above.")
    picking.bars(plots.classifier_margins(view, data.classes), "model margins", data, view.margins)
    return ["margins = sl.plots.classifier_margins(view, data.classes)"]


def _predictions(_: sl.Dataset, view: EmbeddingView) -> list[str]:
    st.caption("The nearer a point is to the dashed line, the better. Click one to select its item above.")
    for column, plot in zip(st.columns(2), (plots.predicted_against_true, plots.residuals), strict=True):
        with column:
            picking.points(plot(view), f"model {plot.__name__}", view.predictions["id"])
    return ["predictions = sl.plots.predicted_against_true(view)", "residuals = sl.plots.residuals(view)"]


def _transfer(data: sl.Dataset, view: EmbeddingView) -> list[str]:
    if view.transfer_curves.empty:
        in_use = _WITHOUT_PAIRS.get(view.transfer, "")
        st.caption(f"{in_use} To see a function of two landmarks' difference, choose one such as ramp above.")
        return ["print(view.choices)"]
    columns, lines = st.columns(2 if len(view.validation) else 1), ["transfer = sl.plots.transfer_function(view)"]
    with columns[0]:
        st.caption("It turns the difference between an item's similarities to two landmarks into a feature.")
        show.figure(plots.transfer_function(view))
    if len(view.validation):
        with columns[1]:
            st.caption("The star is the one that was chosen. Its validation score is optimistic; the one above is not.")
            show.figure(plots.validation_curve(view, data.classes))
        lines.append("choice = sl.plots.validation_curve(view, data.classes)")
    return lines


def _tables(view: EmbeddingView) -> list[str]:
    margin = "" if view.l1_margin is None else f"; L1 margin {view.l1_margin:.2g}"
    st.caption(show.literal(f"The first fold used: {view.choices}{margin}."))
    show.table(view.points, "embedding", "Each item's place in the picture")
    if view.task == "regression":
        show.table(view.predictions, "regressor_predictions", "Held-out predictions")
    else:
        show.table(view.margins.sort_values("margin"), "classifier_margins", "Held-out margins, lowest first")
    lines = ["print(view.points)", "print(view.predictions)" if view.task == "regression" else "print(view.margins)"]
    if len(view.validation):
        show.table(view.validation, "ftune_validation", "The transfer functions that were tried")
        lines.append("print(view.validation)")
    return lines
