"""How far a model can be trusted, from the held-out figures that it keeps."""

import pandas as pd
import plotly.graph_objects as go

from simlearn.errors import InputError
from simlearn.model.model import Model
from simlearn.plots.style import NEUTRAL, colour, frame, needs_classes, short_names

_MOST_BARS = 12
_HEIGHT = 300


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
    figure = frame(f"held-out recall{of_many}", "", _HEIGHT)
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
    figure = frame("share of items answered", "held-out accuracy of the answers", _HEIGHT)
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
