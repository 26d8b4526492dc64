"""A row of panels, each with its title above and its key below, and the marks that the lessons share."""

from typing import Any

import numpy as np
import pandas as pd
import plotly.graph_objects as go

from simlearn.lessons.shapes import CLASSES
from simlearn.plots.histogram import bins_of
from simlearn.plots.style import NEUTRAL, PANEL_TITLE, colour

# The first two colours are the classes', so whatever else is compared has these.
FIRST, SECOND, WRONG = colour(2), colour(3), colour(5)
PERCENT = {"tickformat": ".0%"}
LANDMARK = {"symbol": "diamond", "size": 13, "line": {"color": "#555555", "width": 1.5}}
_GAP = 0.08
_BINS = 30


class Panel:
    """One of a figure's side-by-side plots."""

    def __init__(self, figure: go.Figure, number: int, title: str, left: float, right: float) -> None:
        suffix = str(number) if number > 1 else ""
        self.figure, self.x, self.y, self._legend = figure, f"x{suffix}", f"y{suffix}", f"legend{suffix}"
        self._x_axis, self._y_axis = f"xaxis{suffix}", f"yaxis{suffix}"
        shared = {"zeroline": False, "automargin": False, "tickfont": {"size": 12}, "fixedrange": True}
        shared["title"] = {"standoff": 6, "font": {"size": 13}}
        figure.layout[self._x_axis] = shared | {"domain": [left, right], "anchor": self.y, "tickangle": 0}
        figure.layout[self._y_axis] = shared | {"anchor": self.x}
        key = {"orientation": "h", "x": (left + right) / 2, "xanchor": "center", "y": 0, "yref": "container"}
        figure.layout[self._legend] = key | {"yanchor": "bottom", "font": {"size": 12}, "bgcolor": "rgba(0,0,0,0)"}
        above = {"x": (left + right) / 2, "y": 1, "xref": "paper", "yref": "paper", "yanchor": "bottom", "yshift": 4}
        figure.add_annotation(
            **above, xanchor="center", text=f"<b>{title}</b>", showarrow=False, font_size=14, name=PANEL_TITLE
        )

    def axes(self, x: str, y: str, x_style: Any = None, y_style: Any = None) -> None:
        self.figure.layout[self._x_axis].update(x_style, title_text=x)
        self.figure.layout[self._y_axis].update(y_style, title_text=y)

    def plane(self) -> None:
        """Distances are true, and coordinates mean nothing."""
        bare = {"showticklabels": False, "showgrid": False, "ticks": ""}
        self.axes("", "", bare, bare | {"scaleanchor": self.x})

    def add(self, kind: str, name: str | None = None, /, **trace: Any) -> None:
        """A trace with a name is listed in the key."""
        where = {"xaxis": self.x, "yaxis": self.y, "legend": self._legend}
        self.figure.add_trace({"type": kind, "name": name or "", "showlegend": bool(name), **where, **trace})

    def line(self, x: Any, y: Any, shade: str, name: str | None = None, chosen: int | None = None) -> None:
        """With a large dot on the `chosen` point."""
        marker = {"size": np.where(np.arange(len(x)) == chosen, 15, 6), "opacity": 1, "line": {"width": 0}}
        self.add("scatter", name, x=x, y=y, mode="lines+markers", line={"color": shade, "width": 2.5}, marker=marker)

    def dots(self, items: pd.DataFrame, x: str = "x", y: str = "y", name: str | None = None, **trace: Any) -> None:
        """Items in their classes' colours."""
        marker = {"color": [colour(code) for code in items["code"]], "size": 6} | trace.pop("marker", {})
        trace["unselected"] = {"marker": {"opacity": 1}}  # a click would dim the rest
        self.add(
            "scatter", name, x=items[x], y=items[y], mode="markers", marker=marker, **{"hoverinfo": "skip"} | trace
        )

    def key(self, name: str, **marker: Any) -> None:
        self.add("scatter", name, x=[None], y=[None], mode="markers", marker={"color": NEUTRAL, "size": 9} | marker)

    def class_key(self) -> None:
        for code, name in enumerate(CLASSES):
            self.key(name, color=colour(code))

    def histogram(self, values: pd.Series, codes: pd.Series) -> None:
        """Stacked by class. Zero is a bin's edge, and is marked."""
        every, width = bins_of(values, _BINS)
        for code, name in enumerate(CLASSES):
            bins, counts = np.unique(every[codes == code], return_counts=True)
            style = {"color": colour(code), "line": {"width": 0}}
            self.add("bar", name, x=(bins + 0.5) * width, y=counts, width=width, marker=style, hoverinfo="y")
        self.rule(x=0, dash="solid")

    def rule(self, x: float | None = None, y: float | None = None, name: str = "", dash: str = "dash") -> None:
        """A line across the panel at `x` or at `y`, named at its far end."""
        style = {"color": NEUTRAL, "dash": dash, "width": 1.5}
        refs = {
            "xref": f"{self.x} domain" if x is None else self.x,
            "yref": f"{self.y} domain" if y is None else self.y,
        }
        (x0, x1), (y0, y1) = ((0, 1) if at is None else (at, at) for at in (x, y))
        self.figure.add_shape(type="line", x0=x0, x1=x1, y0=y0, y1=y1, line=style, **refs)
        if name:
            # On a logarithmic axis Plotly places a note, unlike a line, by its logarithm.
            is_log = x is not None and self.figure.layout[self._x_axis].type == "log"
            anchors = {"xanchor": "right", "yanchor": "top" if y is None else "bottom"}
            self.figure.add_annotation(
                x=np.log10(x1) if is_log else x1, y=y1, text=name, showarrow=False, **anchors, **refs
            )


def panels(*titles: str, widths: tuple[float, ...] | None = None) -> tuple[go.Figure, list[Panel]]:
    margin = {"l": 50, "r": 12, "t": 28, "b": 72, "autoexpand": False}
    figure = go.Figure(layout={"margin": margin, "barmode": "relative", "dragmode": False})
    shares = np.array(widths or [1.0] * len(titles))
    edges = np.append(0, shares.cumsum()) / shares.sum() * (1 + _GAP)
    spans = zip(titles, edges, np.minimum(edges[1:] - _GAP, 1), strict=False)
    return figure, [Panel(figure, number, *span) for number, span in enumerate(spans, 1)]


def crossed(is_missed: pd.Series, size: int = 6) -> dict[str, Any]:
    """A marker that is a cross where an item misses."""
    return {
        "symbol": np.where(is_missed, "x", "circle"),
        "size": np.where(is_missed, size + 3, size),
        "opacity": 1,
        "line": {"width": 0},
    }


def strokes(rows: Any) -> np.ndarray:
    """The rows end to end with gaps between them, since one trace is far lighter than a trace for each."""
    return np.pad(np.asarray(rows, dtype=float), [(0, 0), (0, 1)], constant_values=np.nan).ravel()
