"""What do the sampler and the transfer function do to my data?"""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

import pandas as pd
import streamlit as st

import simlearn as sl
from simlearn import plots
from simlearn.plots.style import MOST_COLOURED
from simlearn.ui.shell import router, sidebar
from simlearn.ui.state import loading, studies, work
from simlearn.ui.state.workspace import kept
from simlearn.ui.widgets import item_list, show, snippets
from simlearn.ui.widgets.snippets import Code

if TYPE_CHECKING:
    from simlearn.studies.embedding import EmbeddingView

_QUICK_ITEMS_TIMES_CLASSES = 30_000
_ABOUT_CHOICES = "The number after a transfer function is its slope. A larger C fits the training items more closely."
_WITHOUT_PAIRS = {
    "none": "None is in use: each feature is the plain similarity to one landmark.",
    "sharpened": "Each feature is the sharpened similarity to one landmark.",
    "curved": "The curved map is in use: each feature says how near an item is to a training item, in landmark space.",
}


def draw(data: sl.Dataset) -> None:
    recipe = sidebar.recipe()
    is_quick = len(data) * (len(data.classes) or 1) <= _QUICK_ITEMS_TIMES_CLASSES
    top = st.empty()
    if not work.should_run(data, ("embedding", recipe), is_quick, "Fit the embedding"):
        top.info("On data of this size the fit takes a while. Set the model in the sidebar, and then start it.")
        return
    early = st.empty()

    def preview(view: EmbeddingView) -> None:
        top.info("Here is the first fold. The model's score follows when the other folds are done.")
        with early:
            show.figure(plots.embedding(view, data.classes), key="first fold")

    view = studies.embedding(data, recipe, preview)
    early.empty()
    with top:
        show.answer(view.summary)
    if data.task == "regression":
        held_out_tab = {"Held-out predictions": lambda: show_predictions(data, view, recipe)}
    else:
        held_out_tab = {"Held-out margins": lambda: show_margins(data, view, recipe)}
    drawing = show.tabs(
        "embedding_tab",
        {
            "The items": lambda: show_picture(data, view, recipe),
            **held_out_tab,
            "The transfer function": lambda: show_transfer(data, view),
            "As tables": lambda: show_tables(view),
        },
    )
    show.notes(view.notes)
    most = studies.max_items(loading.current().data, recipe["unlabelled"])
    call = snippets.call("view", sl.view_embedding, Code("data"), **recipe, max_items=most)
    snippets.show(call, "print(view.summary)", *drawing)


def show_margins(data: sl.Dataset, view: EmbeddingView, recipe: dict[str, Any]) -> list[str]:
    st.caption("The margin is half the lead of an item's own class over the best other. Left of 0 is a mistake.")
    item_list.bars(data, plots.classifier_margins(view, data.classes), held_out(view), "selected_margins", recipe)
    return ["figure = sl.plots.classifier_margins(view, data.classes)"]


def show_predictions(data: sl.Dataset, view: EmbeddingView, recipe: dict[str, Any]) -> list[str]:
    st.caption("A point is an item. The nearer it is to the dashed line, the better the regressor predicted it.")
    for column, plot in zip(st.columns(2), (plots.predicted_against_true, plots.residuals), strict=True):
        with column:
            item_list.points(data, plot(view), view.predictions.take, f"selected_{plot.__name__}", recipe)
    return ["figure = sl.plots.predicted_against_true(view)", "residuals = sl.plots.residuals(view)"]


def show_transfer(data: sl.Dataset, view: EmbeddingView) -> list[str]:
    if view.transfer_curves.empty:
        in_use = next((text for name, text in _WITHOUT_PAIRS.items() if f"transfer {name}" in view.choices), "")
        st.caption(f"{in_use} To see a function of two landmarks' difference, choose one such as ramp in the sidebar.")
        return ["print(view.choices)"]
    columns, lines = st.columns(2 if len(view.validation) else 1), ["figure = sl.plots.transfer_function(view)"]
    with columns[0]:
        st.caption("It turns the difference between an item's similarities to two landmarks into a feature.")
        show.figure(plots.transfer_function(view))
    if len(view.validation):
        with columns[1]:
            st.caption("The star is the one that was chosen. Its validation score is optimistic; the one above is not.")
            show.figure(plots.validation_curve(view, data.classes))
        lines.append("choice = sl.plots.validation_curve(view, data.classes)")
    return lines


def show_tables(view: EmbeddingView) -> list[str]:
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


def show_picture(data: sl.Dataset, view: EmbeddingView, recipe: dict[str, Any]) -> list[str]:
    for_picture, for_controls = st.columns([7, 2], gap="medium")
    with for_controls:
        hint = "Classes that overlap here may still differ" if data.classes else "A gradient of colour is a good sign"
        st.caption(f"Each dot is an item. Close dots look alike to the model. {hint}.")
        options = choose_picture(data, view)
        margin = f"; L1 margin {view.l1_margin:.2g}" if recipe["learner"] in ("l1-margin", "winnow") else ""
        st.caption("This is the first fold.", help=f"It used: {show.literal(view.choices)}{margin}. {_ABOUT_CHOICES}")
    figure = plots.embedding(view, data.classes, **options)
    with for_picture:
        if options["dimensions"] == 3:
            show.figure(figure)
            st.caption("Points can be selected in 2-D.")
        else:
            item_list.points(data, figure, lambda rows: describe(view, rows), "selected_points", (recipe, options))
    return [snippets.call("figure", plots.embedding, Code("view"), Code("data.classes"), **options)]


def choose_picture(data: sl.Dataset, view: EmbeddingView) -> dict[str, Any]:
    """The keywords of the plot."""
    dimensions = st.radio("Dimensions", [2, 3], 0, "{}-D".format, horizontal=True, **kept("dimensions"))
    about = "The widest spread shows the items along their principal components."
    options: dict[str, Any] = {"dimensions": dimensions}
    if data.task == "regression":
        return options
    if st.radio("Axes", ["Widest spread", "Score for a class"], help=about, **kept("axes")) != "Widest spread":
        start = int(len(view.classes) == 2)
        options["margin_of"] = st.selectbox("Class", view.classes, start, **kept(f"axis {data.digest}"))
    if len(data.classes) > MOST_COLOURED:
        chosen = st.multiselect(
            "Classes in colour",
            data.classes,
            max_selections=MOST_COLOURED,
            placeholder="most confused",
            **kept(f"coloured {data.digest}"),
        )
        options["highlight"] = chosen or None
    return options


def describe(view: EmbeddingView, rows: list[int]) -> pd.DataFrame:
    chosen = view.points.loc[sorted(rows), ["id", "label"]]
    if view.task == "regression":
        return chosen.merge(view.predictions.drop(columns="label"), "left", "id")
    described = chosen.merge(held_out(view).drop(columns="label").astype({"looks_like": object}), "left", "id")
    if described["margin"].isna().any():
        st.caption("An item that was never held out has no margin.")
    return described


def held_out(view: EmbeddingView) -> pd.DataFrame:
    return view.margins[["id", "label", "margin"]].assign(looks_like=view.margins["prediction"])


router.page(draw)
