"""The lessons on Balcan, Blum and Srebro's Theorems 1 and 4."""

import numpy as np
import plotly.graph_objects as go

from simlearn.lessons.landmarks import Landmarks
from simlearn.lessons.many import Many
from simlearn.plots.lessons.panels import FIRST, PERCENT, SECOND, crossed, panels, strokes
from simlearn.plots.style import NEUTRAL

_COUNT_AXIS = {"type": "log", "dtick": 1, "exponentformat": "SI"}


def landmarks(outcome: Landmarks) -> go.Figure:
    titles = f"One draw of {outcome.d:,}", "One item, many draws", "Draws in which α fails"
    figure, (draw, paths, broken) = panels(*titles)
    items, counts = outcome.items.assign(true=outcome.true_margins), outcome.table["n_landmarks"]
    draw.dots(items, "true", "margin", marker=crossed(items["margin"] < outcome.gamma / 2, 5))
    ends = [items["true"].min(), items["true"].max()]
    draw.add("scatter", "equal", x=ends, y=ends, mode="lines", line={"color": NEUTRAL, "width": 1}, hoverinfo="skip")
    draw.key("misses γ/2", symbol="x")
    draw.axes("true margin", "margin from the landmarks")
    draw.rule(y=outcome.gamma / 2, name="γ/2")

    x, y = strokes([counts] * len(outcome.paths)), strokes(outcome.paths)
    paths.add("scatter", x=x, y=y, mode="lines", line={"color": FIRST, "width": 1}, opacity=0.6, hoverinfo="skip")
    paths.axes("landmarks d", "its margin", _COUNT_AXIS, {"range": [outcome.gamma - 0.5, outcome.gamma + 0.5]})
    paths.rule(y=outcome.gamma, name="γ", dash="solid")
    paths.rule(y=outcome.gamma / 2)
    paths.rule(x=outcome.d, name="d", dash="dot")

    broken.line(counts, outcome.table["broken"], SECOND, chosen=counts.tolist().index(outcome.d))
    broken.axes("landmarks d", "", _COUNT_AXIS, PERCENT | {"range": [-0.05, 1.05]})
    broken.rule(y=outcome.delta, name="δ")
    broken.rule(x=outcome.bound, name=f"Theorem 1:<br>{outcome.bound:,}", dash="solid")
    return figure


def many(outcome: Many) -> go.Figure:
    figure, (curves, *spreads) = panels("Held-out accuracy", "Where L1 puts its weight", "Where L2 puts its weight")
    counts = outcome.table["useless"]
    for name, shade, spread in zip(("L1", "L2"), (FIRST, SECOND), spreads, strict=True):
        curves.line(
            counts.astype(str), outcome.table[name], shade, f"{name} learner", counts.tolist().index(outcome.useless)
        )
        good, *useless = outcome.weights[name]
        label = {"text": f"{good:.0%}", "textposition": "outside", "constraintext": "none"}
        spread.add("bar", "the good one", x=[1], y=[good], marker={"color": shade}, **label)
        spread.add("bar", "useless", x=np.arange(len(useless)) + 2, y=useless, marker={"color": NEUTRAL})
        last = len(useless) + 1
        along = {"range": [0.4 - last / 20, last + 0.6], "tickvals": sorted({1, last})}
        spread.axes("similarity", "share of the weight", along, PERCENT | {"range": [0, 1.1]})
    curves.axes("useless similarities", "", {"type": "category"}, PERCENT | {"range": [0.4, 1.03]})
    curves.rule(y=0.5, name="chance")
    return figure
