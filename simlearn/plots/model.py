"""The figures of a model: its margins, its transfer function, and how far it can be trusted."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd
import plotly.graph_objects as go

from simlearn.errors import InputError
from simlearn.model.model import Model
from simlearn.plots.histogram import margin_histogram
from simlearn.plots.style import (
    NEUTRAL,
    class_colours,
    colour,
    faint,
    frame,
    most_mistaken,
    needs_classes,
    short_names,
    text,
)
from simlearn.results.names import plain_name
from simlearn.studies.embedding import EmbeddingView

_MOST_CONFUSED = 6
_MOST_BARS = 12
_TRUST_HEIGHT = 300


def classifier_margins(view: EmbeddingView, classes: Sequence[Any]) -> go.Figure:
    """A histogram of the classifier's held-out margins. Left of 0 is a mistake.

    Parameters
    ----------
    view : EmbeddingView
        From `view_embedding`.
    classes : sequence
        The dataset's `classes`, which fix the colours.
    """
    needs_classes(view, "classifier_margins")
    return margin_histogram(view.margins["label"], view.margins["margin"], classes, "the classifier's held-out margin")


def transfer_function(view: EmbeddingView) -> go.Figure:
    """The chosen functions, over a histogram of the differences that they are applied to.

    Parameters
    ----------
    view : EmbeddingView
        From `view_embedding`.
    """
    figure = frame("difference of two similarities, z", "f(z)")
    counts, edges = np.histogram(view.differences, bins=60)
    shading = {"color": faint(NEUTRAL), "line_width": 0}
    figure.add_bar(x=(edges[1:] + edges[:-1]) / 2, y=counts / max(counts.max(), 1), name="differences", marker=shading)
    for position, (name, curve) in enumerate(view.transfer_curves.groupby("transfer", sort=False)):
        figure.add_scatter(
            x=curve["z"], y=curve["f"], name=text(plain_name(name)), mode="lines", line_color=colour(position)
        )
    return figure.update_layout(bargap=0, legend={"x": 1, "xanchor": "right", "y": 0.02})


def validation_curve(view: EmbeddingView, classes: Sequence[Any]) -> go.Figure:
    """FTUNE's validation accuracy over its family, with a star on each choice.

    Parameters
    ----------
    view : EmbeddingView
        From `view_embedding`.
    classes : sequence
        The dataset's `classes`, which fix the colours.
    """
    if view.task == "regression":
        line, marker = view.validation, _starred(view.validation["chosen"])
        figure = frame("transfer function", "validation R²")
        return figure.add_scatter(x=line["transfer"], y=line["r2"], line_color=colour(0), marker=marker, name="")
    figure = frame("transfer function", "validation accuracy")
    shortened = short_names(classes)
    colours = class_colours(classes, most_mistaken(view.margins["label"], view.margins["margin"])[:_MOST_CONFUSED])
    for label, line in view.validation.groupby("class", sort=False, dropna=False):
        is_overall = pd.isna(label)
        figure.add_scatter(
            x=line["transfer"],
            y=line["accuracy"],
            name="all classes" if is_overall else shortened[classes.index(label)],
            mode="lines+markers",
            line_color=colour(0) if is_overall else colours.get(label, faint(NEUTRAL)),
            showlegend=is_overall or label in colours,
            marker=_starred(line["chosen"]),
        )
    return figure.update_yaxes(tickformat=".1%")


def _starred(is_chosen: pd.Series) -> dict[str, np.ndarray]:
    return {"symbol": np.where(is_chosen, "star", "circle"), "size": np.where(is_chosen, 16, 6)}


def recall_per_class(model: Model) -> go.Figure:
    """A bar per class: the share of its held-out items that the model finds. Of many classes, the lowest are drawn.

    Parameters
    ----------
    model : Model
        From `fit` or `load_model`.
    """
    needs_classes(model, "recall_per_class")
    table = _kept(model.per_class).dropna(subset="recall")
    lowest = table.sort_values("recall", kind="stable")[:_MOST_BARS]
    of_many = f"<br>lowest {len(lowest)} of {len(table):,}" if len(lowest) < len(table) else ""
    figure = frame(f"held-out recall{of_many}", "", _TRUST_HEIGHT)
    figure.add_bar(
        x=lowest["recall"],
        y=short_names(lowest["class"].tolist()),
        orientation="h",
        marker_color=colour(0),
        customdata=lowest["items"],
        texttemplate="%{x:.0%}",
        textposition="outside",
        constraintext="none",
        cliponaxis=False,
        hovertemplate="%{y}: %{x:.1%} of %{customdata:,} items<extra></extra>",
    )
    figure.update_yaxes(type="category", autorange="reversed", dtick=1, automargin=True)
    return figure.update_xaxes(range=[0, 1.12], dtick=0.25, tickformat=".0%")


def accuracy_when_answering(model: Model, min_confidence: float | None = None) -> go.Figure:
    """Held-out accuracy against the share of items that is answered, as the least confident are left empty.

    Parameters
    ----------
    model : Model
        From `fit` or `load_model`.
    min_confidence : float, optional
        The value to mark with a ring.
    """
    needs_classes(model, "accuracy_when_answering")
    table = _kept(model.by_confidence)
    figure = frame("share of items answered", "held-out accuracy of the answers", _TRUST_HEIGHT)
    figure.add_scatter(
        x=table["answered"],
        y=table["accuracy"],
        customdata=table["min_confidence"],
        mode="lines" if table["answered"].nunique() > 1 else "markers",
        line_color=colour(0),
        hovertemplate="From a confidence of %{customdata:.0%}:<br>%{x:.0%} answered, %{y:.1%} right<extra></extra>",
    )
    if min_confidence is not None:
        point = table[table["min_confidence"] >= min_confidence][:1]
        ring = {"symbol": "circle-open", "size": 16, "color": NEUTRAL, "line_width": 2}
        figure.add_scatter(x=point["answered"], y=point["accuracy"], mode="markers", marker=ring, hoverinfo="skip")
    lowest = min(table["accuracy"].min(), 0.95)
    figure.update_yaxes(tickformat=".0%", range=[lowest - 0.1 * (1 - lowest), 1 + 0.05 * (1 - lowest)])
    figure.update_xaxes(tickformat=".0%", range=[min(table["answered"].min(), 0.9) - 0.03, 1.03])
    return figure.update_layout(showlegend=False)


def _kept(table: pd.DataFrame | None) -> pd.DataFrame:
    if table is None:
        raise InputError("This model keeps no held-out figures: no item could be held out, or its file is too old.")
    return table
