"""The first screen of the Goodness page: (ε, γ, τ), the margins and the mistakes. Each part gives its Python."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import replace
from typing import TYPE_CHECKING, Any

import numpy as np
import streamlit as st

import simlearn as sl
from simlearn import plots
from simlearn.results.numbers import number_text
from simlearn.theory.margins import epsilon, reported_gamma
from simlearn.ui.state import studies
from simlearn.ui.state.workspace import chosen, kept
from simlearn.ui.widgets import picking, show

if TYPE_CHECKING:
    from simlearn.studies.diagnosis.suspects import ItemReview
    from simlearn.studies.goodness.result import Goodness

_HEIGHT, _STEPS_OF_GAMMA = 290, 30
_PAIRS = ("All pairs", "Close pairs")
_ABOUT_PAIRS = (
    "With all pairs, the similarity is used as it is, as in the papers. The verdict did better by letting far pairs "
    "fade. Its margins have another unit."
)
_OTHER_MISTAKES = (
    "These margins count all pairs. The verdict counts only close pairs in the folds where that does better, so its "
    "mistakes are not quite the same items."
)


def of_classes(data: sl.Dataset, result: Goodness) -> list[str]:
    review, task = studies.review(data), result.overall
    if is_close := result.probe != "r" and chosen("pairs") == _PAIRS[1]:
        margins = review.items["lead"].to_numpy()
        task = replace(
            task, gamma=reported_gamma(margins, 1.0), margins=margins, items=task.items.assign(margin=margins)
        )
    gamma = chosen(key := f"gamma {data.digest} {is_close}", task.gamma)
    missing = epsilon(task.margins, gamma)
    about_tau = "The share of the items that serve as typical examples, the set R."
    _figures(
        (f"ε = {missing:.2f}", f"{missing:.0%} of the items fall short of γ: the shaded part. Less is better."),
        (f"γ = {gamma:g}", "The margin: how clearly an item must side with its own class. Slide it below."),
        ("no τ", "Close pairs need no set R: each item's nearest decide.")
        if is_close
        else (f"τ = {task.tau:.2g}", about_tau),
    )
    for_margins, for_mistakes = st.columns([3, 2], gap="medium")
    with for_margins, st.container(gap=None):
        with st.container(horizontal=True, vertical_alignment="center"):
            is_wrong = (review.items["looks_like"] != review.items["label"]).to_numpy()
            if np.array_equal(task.margins <= 0, is_wrong):
                st.markdown("**Margins:** left of 0 is a mistake", width="stretch")
            else:
                st.markdown("**Margins:** left of 0 sides with another class", width="stretch", help=_OTHER_MISTAKES)
            if result.probe != "r":
                options: dict[str, Any] = {"required": True, "label_visibility": "collapsed", "help": _ABOUT_PAIRS}
                st.segmented_control("Pairs that count", _PAIRS, default=_PAIRS[0], **options, **kept("pairs"))
        figure = plots.margins(task, data.classes, gamma).update_layout(height=_HEIGHT, margin_b=0)
        picking.bars(figure.update_layout(legend={"font_size": 10, "title": ""}), "margins", data, task.items)
        steps = _steps(task.margins, task.gamma)
        st.select_slider(
            "γ, the margin", steps, task.gamma, "γ = {:g}".format, label_visibility="collapsed", **kept(key)
        )
    with for_mistakes, st.container(gap="xsmall"):
        st.markdown(f"**Mistakes{'' if result.probe == 'r' else ' by close pairs'}:** click a cell")
        figure = plots.confusion(review).update_layout(margin_t=28)
        figure.update_layout(height=max(figure.layout.height, _HEIGHT + 20))
        picking.figure(figure, "confusion", lambda picked: _in_cells(review, picked))
        st.caption(show.literal(review.summary))
    drawing = "figure = sl.plots.margins(goodness.overall, data.classes"
    return [
        "print(goodness.overall.epsilon, goodness.overall.gamma, goodness.overall.tau)",
        "margins = diagnosis.items['lead']" if is_close else f"{drawing}, gamma={gamma!r})",
        "mistakes = sl.plots.confusion(diagnosis)",
    ]


def _steps(margins: np.ndarray, usual: float) -> list[float]:
    top = max(float(np.quantile(margins, 0.95)), 2 * usual)
    return sorted({usual, *(float(f"{step:.2g}") for step in np.linspace(0, top, _STEPS_OF_GAMMA))})


def _in_cells(review: ItemReview, cells: list[Any]) -> Iterable[str]:
    items, table = review.items.sort_values("lead", kind="stable"), review.confusion
    rows, columns = table.index.get_indexer(items["label"]), table.index.get_indexer(items["looks_like"])
    own = rows * (len(table) + 1) + columns % (len(table) + 1)  # a tie has the last column
    return items["id"][np.isin(own, [row * (len(table) + 1) + column for row, column in cells])]


def of_a_number(data: sl.Dataset, result: Goodness) -> list[str]:
    guess = f"Guessing is off by {number_text(result.guess_mae)}."
    _figures(
        (f"Error = {number_text(result.mae)}", f"How far off a prediction is, on average. {guess}"),
        (
            f"ε = {number_text(result.epsilon)}",
            "The same, if a prediction is just a weighted mean of similar items' values.",
        ),
        (f"B = {number_text(result.B)}", "The most that one item weighs in that mean. Less needs fewer comparisons."),
    )
    titles = ("**Predictions:** click a point to see its item", "**Residuals:** an even band is best")
    for column, title, plot in zip(st.columns(2), titles, (plots.predicted_against_true, plots.residuals), strict=True):
        with column, st.container(gap=None):
            st.markdown(title)
            picking.points(plot(result).update_layout(height=_HEIGHT + 30), plot.__name__, result.predictions["id"])
    within = " Each prediction starts from its stratum's mean." if data.strata is not None else ""
    st.caption(studies.review(data).summary + within)
    return [
        "print(goodness.mae, goodness.epsilon, goodness.B)",
        "figure = sl.plots.predicted_against_true(goodness)",
        "residuals = sl.plots.residuals(goodness)",
    ]


def _figures(*each: tuple[str, str]) -> None:
    with st.container(key="triple"):
        for column, (figure, caption) in zip(st.columns(len(each)), each, strict=True):
            column.markdown(figure)
            column.caption(caption)
