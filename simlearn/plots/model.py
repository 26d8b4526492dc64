"""The figures of a model: how it sees the items, and how far it can be trusted."""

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
    OTHER_CLASSES,
    class_colours,
    colour,
    faint,
    frame,
    mark,
    most_mistaken,
    needs_classes,
    short_names,
    text,
)
from simlearn.results.names import plain_name
from simlearn.studies.embedding import EmbeddingView

_MARKERS: dict[str, dict[str, Any]] = {
    "fitted": {"symbol": "circle-open", "size": 6, "opacity": 0.7},
    "held out": {"symbol": "circle", "size": 8},
    "landmark": {"symbol": "diamond", "size": 12, "line": {"color": "#444444", "width": 1.5}},
}
_SIZE_IN_3D = 0.6
_MOST_CONFUSED = 6
_UNLABELLED = "#B0B0B0"
_IN_THE_BACKGROUND = {"opacity": 0.35}
# Plasma without its ends, which vanish on black and on white.
_BY_VALUE = ["#5B3CC4", "#9C2FA6", "#CC4778", "#ED7953", "#F5B32B"]

_Kind = tuple[Any, str | None, pd.Series]
"""A name in the legend, a colour (None: by the number), and which points have them."""

_MOST_BARS = 12
_TRUST_HEIGHT = 300


def embedding(
    view: EmbeddingView,
    classes: Sequence[Any],
    dimensions: int = 2,
    margin_of: Any = None,
    highlight: Sequence[Any] | None = None,
) -> go.Figure:
    """The items along the principal components, coloured by their class or their number.

    A point's `customdata` is its row of `view.points`.

    Parameters
    ----------
    view : EmbeddingView
        From `view_embedding`.
    classes : sequence
        The dataset's `classes`, which fix the colours.
    dimensions : {2, 3}
        The number of axes.
    margin_of : class, optional
        Put this class's learned score on the first axis.
    highlight : sequence, optional
        Of more than ten classes, the ones to draw in colour. By default, the most confused. The rest are grey.
    """
    if margin_of is None:
        points, axes = (
            view.points,
            {f"pc{n}": f"principal component {n}" if dimensions == 2 else f"PC {n}" for n in (1, 2, 3)},
        )
    else:
        points = view.along_margin(margin_of)
        axes = {
            "score": f"learned score for {short_names([margin_of])[0]}",
            "rest1": "main direction left over",
            "rest2": "next",
        }
    columns, titles = list(axes)[:dimensions], list(axes.values())
    trace = go.Scatter3d if dimensions == 3 else go.Scatter
    nowhere = {axis: [None] for axis in "xyz"[:dimensions]}
    figure = frame(titles[0], titles[1], height=420)

    labels = points["label"]
    if view.task == "regression":
        kinds: list[_Kind] = [(None, _UNLABELLED, labels.isna()), (None, None, labels.notna())]
        figure.update_layout(coloraxis={"colorscale": _BY_VALUE, "colorbar": {"title": "target", "thickness": 14}})
    else:
        kinds = _by_class(view, labels, classes, margin_of, highlight)
    kinds = [kind for kind in kinds if kind[2].any()]
    for number, (_, shade, is_member) in enumerate(kinds):
        for role, marker in _MARKERS.items():
            members = points[is_member & (points["role"] == role)]
            sized = marker | {"size": marker["size"] * (_SIZE_IN_3D if dimensions == 3 else 1)}
            shading = {"color": shade} if shade else {"color": members["label"], "coloraxis": "coloraxis"}
            where = {axis: members[column] for axis, column in zip("xyz", columns, strict=False)}
            figure.add_trace(
                trace(
                    **where,
                    mode="markers",
                    marker=sized | shading | (_IN_THE_BACKGROUND if shade == NEUTRAL else {}),
                    customdata=[[row] for row in members.index],
                    hovertext=_hover(members),
                    hoverinfo="text",
                    legendgroup=f"class {number}",
                    showlegend=False,
                )
            )
    for number, name in enumerate(short_names([label for label, shade, _ in kinds if shade])):
        key = {"name": name, "legendgroup": f"class {number}"}
        figure.add_trace(trace(**nowhere, **key, mode="markers", marker={"color": kinds[number][1], "size": 9}))
    for role, marker in _MARKERS.items():
        figure.add_trace(
            trace(**nowhere, name=role, legend="legend2", mode="markers", marker=marker | {"color": NEUTRAL})
        )

    roles = {"orientation": "h", "x": 0, "y": 1, "yanchor": "bottom", "itemclick": False}
    figure.update_layout(legend={"title": "class", "tracegroupgap": 0} if len(classes) else {"y": 0}, legend2=roles)
    if dimensions == 3:
        figure.update_layout(scene={f"{axis}axis_title": title for axis, title in zip("xyz", titles, strict=True)})
    elif margin_of is not None:
        mark(figure, 0, "0", dash="solid")
    return figure


def _by_class(
    view: EmbeddingView, labels: pd.Series, classes: Sequence[Any], margin_of: Any, highlight: Sequence[Any] | None
) -> list[_Kind]:
    if highlight is None:
        highlight = most_mistaken(view.margins["label"], view.margins["margin"])
        highlight = sorted(highlight, key=lambda label: label != margin_of)[:_MOST_CONFUSED]
    colours = class_colours(classes, highlight)
    # Grey goes underneath.
    grey = [(OTHER_CLASSES, NEUTRAL, labels.notna() & ~labels.isin(list(colours))), (None, _UNLABELLED, labels.isna())]
    return [*grey, *((label, shade, labels.isin([label])) for label, shade in colours.items())]


def _hover(points: pd.DataFrame) -> list[str]:
    return [
        f"{text(name)}<br>{text(label)}, {role}" for name, label, role in points[["id", "label", "role"]].to_numpy()
    ]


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
