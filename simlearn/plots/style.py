"""What all figures share: colours, the frame, and users' text kept as text."""

import html
from collections.abc import Sequence
from typing import Any

import pandas as pd
import plotly.graph_objects as go

# From the colour-blind-safe schemes of Okabe and Ito and of Paul Tol, without those that vanish on white or on black.
_COLOURS = (
    *("#0072B2", "#E69F00", "#009E73", "#CC79A7", "#56B4E9", "#D55E00"),
    *("#999933", "#AA4499", "#44DDBB", "#9988EE", "#AA7755", "#DDCC77"),
)
DISTINCT_COLOURS = len(_COLOURS)
NEUTRAL = "#888888"
_LONGEST_NAME = 28


def colour(position: int) -> str:
    return _COLOURS[position % len(_COLOURS)]


def class_colour(label: Any, classes: Sequence[Any]) -> str:
    """`classes` are the dataset's, so that a class keeps its colour in every figure."""
    return colour(classes.index(label)) if label in classes else NEUTRAL


def faint(hex_colour: str) -> str:
    red, green, blue = bytes.fromhex(hex_colour[1:])
    return f"rgba({red},{green},{blue},0.15)"


def text(value: Any) -> str:
    """Plotly reads a subset of HTML in every label."""
    return "unlabelled" if pd.isna(value) else html.escape(str(value), quote=False)


def short_text(value: Any) -> str:
    """A long name loses its middle, since names that are alike tend to differ at one end."""
    name, half = str(value), _LONGEST_NAME // 2
    return text(value if len(name) <= _LONGEST_NAME else f"{name[:half]}…{name[1 - half :]}")


def frame(x: str, y: str, height: int = 400) -> go.Figure:
    return go.Figure(
        layout={"xaxis_title": x, "yaxis_title": y, "height": height, "margin": {"l": 10, "r": 10, "t": 30, "b": 10}}
    )


def mark(figure: go.Figure, x: float, name: str, side: str = "right", dash: str = "dash") -> None:
    """A vertical line, named above the plot on one side of it."""
    figure.add_shape(
        type="line", x0=x, x1=x, y0=0, y1=1, yref="paper", line={"color": NEUTRAL, "dash": dash, "width": 1.5}
    )
    anchor = "left" if side == "right" else "right"
    figure.add_annotation(x=x, y=1, yref="paper", text=name, showarrow=False, xanchor=anchor, yanchor="bottom")
