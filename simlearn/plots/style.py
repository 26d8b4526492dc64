"""What all figures share: colours, the frame, users' text kept as text, and the layout for a phone."""

import html
import re
from collections import Counter
from collections.abc import Sequence
from itertools import takewhile
from typing import Any

import pandas as pd
import plotly.graph_objects as go

from simlearn.data.numeric import task_of
from simlearn.errors import InputError

# From the colour-blind-safe schemes of Okabe and Ito and of Paul Tol, without those that vanish on white or on black.
_COLOURS = (
    *("#0072B2", "#E69F00", "#009E73", "#CC79A7", "#56B4E9", "#D55E00"),
    *("#999933", "#AA4499", "#44DDBB", "#9988EE", "#AA7755", "#DDCC77"),
)
MOST_COLOURED = 10
"""More classes than this cannot be told apart by colour."""
OTHER_CLASSES = "(other classes)"
NEUTRAL = "#888888"
_LONGEST_NAME = 28

LOCAL_TOOLS = {"displaylogo": False, "showSendToCloud": False, "toImageButtonOptions": {"format": "svg"}}
"""Plotly's configuration without the buttons that lead to its website or upload a chart to it. Its camera saves SVG."""

PANEL_TITLE = "panel title"
"""The name of the annotations that head a figure's panels, in their order."""
_PANEL_HEIGHT, _BETWEEN_PANELS = 230, 125
_KEY_BELOW_AXIS = 48
_MOST_CELLS_ACROSS = 12


def colour(position: int) -> str:
    return _COLOURS[position % len(_COLOURS)]


def class_colours(classes: Sequence[Any], featured: Sequence[Any] = ()) -> dict[Any, str]:
    """`classes` are the dataset's. A few keep their colours in every figure; of many, only the `featured` get one."""
    coloured = classes if len(classes) <= MOST_COLOURED else featured[:MOST_COLOURED]
    return {label: colour(position) for position, label in enumerate(coloured)}


def needs_classes(result: Any, name: str) -> None:
    if task_of(result) == "regression":
        raise InputError(f"The figure {name} needs classes, but the target is a number. Draw predicted_against_true.")


def most_mistaken(labels: pd.Series, margins: pd.Series) -> list[Any]:
    """The classes, by the share of their items that is wrong."""
    shares = (margins <= 0).groupby(labels.astype(object).to_numpy(), sort=False).mean()
    return shares.sort_values(ascending=False, kind="stable").index.tolist()


def faint(hex_colour: str) -> str:
    red, green, blue = bytes.fromhex(hex_colour[1:])
    return f"rgba({red},{green},{blue},0.15)"


def text(value: Any) -> str:
    """Plotly reads a subset of HTML in every label."""
    return "unlabelled" if pd.isna(value) else html.escape(str(value), quote=False)


def short_names(values: Sequence[Any]) -> list[str]:
    """Names that fit beside a plot and still differ. Long ones lose the words that all share, then their middle."""
    names = ["unlabelled" if pd.isna(value) else str(value) for value in values]
    long = [re.split(r"(?<=[\W_])", name) for name in names if len(name) > _LONGEST_NAME]
    are_most = 2 * len(long) > len(names)  # among other names, the shared words are what tells these apart
    head = _shared_words(long) if are_most else 0
    tail = _shared_words([words[head:][::-1] for words in long]) if are_most else 0
    before, after = "…" if head else "", "…" if tail else ""
    kept = (before + "".join(words[head : len(words) - tail]).rstrip() + after for words in long)
    short = [_without_middle(next(kept)) if len(name) > _LONGEST_NAME else name for name in names]
    counts = Counter(short)
    return [text(name if counts[name] == 1 else f"{name} ({place + 1})") for place, name in enumerate(short)]


def _shared_words(names: list[list[str]]) -> int:
    """How many words all the names begin with."""
    return len(list(takewhile(lambda words: len(set(words)) == 1 < len(words), zip(*names, strict=False))))


def _without_middle(name: str) -> str:
    half = _LONGEST_NAME // 2
    return name if len(name) <= _LONGEST_NAME else f"{name[:half]}…{name[1 - half :]}"


def frame(x: str, y: str, height: int = 400) -> go.Figure:
    return go.Figure(
        layout={"xaxis_title": x, "yaxis_title": y, "height": height, "margin": {"l": 10, "r": 10, "t": 30, "b": 10}}
    )


def band(figure: go.Figure, x: Any, low: Any, high: Any, shade: str, legendgroup: str | None = None) -> None:
    """The interval around a line. It is hidden with the other traces of its `legendgroup`."""
    outline = {"x": [*x, *x[::-1]], "y": [*high, *low[::-1]], "mode": "none", "fill": "toself"}
    figure.add_scatter(**outline, fillcolor=faint(shade), hoverinfo="skip", legendgroup=legendgroup, showlegend=False)


def mark(figure: go.Figure, x: float, name: str, side: str = "right", dash: str = "dash") -> None:
    """A vertical line, named above the plot on one side of it."""
    figure.add_shape(
        type="line", x0=x, x1=x, y0=0, y1=1, yref="paper", line={"color": NEUTRAL, "dash": dash, "width": 1.5}
    )
    anchor = "left" if side == "right" else "right"
    figure.add_annotation(x=x, y=1, yref="paper", text=name, showarrow=False, xanchor=anchor, yanchor="bottom")


def for_a_narrow_screen(figure: go.Figure) -> go.Figure:
    """A copy with its panels one above the other, or else with its key below the plot."""
    figure = go.Figure(figure)
    if len(list(figure.select_xaxes())) > 1:
        return _stacked(figure)
    for cells in figure.select_traces({"type": "heatmap"}):
        if cells.texttemplate and len(cells.z[0]) > _MOST_CELLS_ACROSS:  # their text would overprint
            cells.texttemplate = None
            figure.update_xaxes(showticklabels=False, title_text=f"{figure.layout.xaxis.title.text}, in that order")
    keyed = sum(trace.showlegend is not False for trace in figure.data)
    if figure.layout.showlegend is not False and keyed > 1 and figure.layout.legend.x is None:
        below = {"orientation": "h", "x": 0, "xref": "container", "y": 0, "yref": "container", "yanchor": "bottom"}
        figure.update_layout(
            legend=below | {"maxheight": 0.4}, height=(figure.layout.height or 400) + 10 * min(keyed, 10)
        )
    return figure.update_xaxes(title_font_size=12).update_yaxes(title_font_size=12)


def _stacked(figure: go.Figure) -> go.Figure:
    panels = list(zip(figure.select_xaxes(), figure.select_yaxes(), strict=True))
    titles = list(figure.select_annotations({"name": PANEL_TITLE}))
    between = _BETWEEN_PANELS if titles else _BETWEEN_PANELS // 2
    each = _PANEL_HEIGHT if figure.layout.height is None else figure.layout.height - 60
    height = len(panels) * (each + between) - between
    for number, (x_axis, y_axis) in enumerate(panels):
        top = 1 - number * (each + between) / height
        bottom = max(top - each / height, 0)
        x_axis.domain, y_axis.domain = (0, 1), (bottom, top)
        if titles:
            titles[number].update(x=0.5, y=top)
            key = {"x": 0.5, "yref": "paper", "y": bottom - _KEY_BELOW_AXIS / height, "yanchor": "top"}
            figure.layout[f"legend{number + 1 if number else ''}"].update(key)
        else:
            y_axis.showticklabels = True
    return figure.update_layout(height=height + between + 10, margin={"b": between - 25} if titles else {})
