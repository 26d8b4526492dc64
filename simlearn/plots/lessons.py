"""A figure for each lesson."""

import math
from functools import singledispatch

import numpy as np
import plotly.graph_objects as go

from simlearn.errors import InputError
from simlearn.lessons.diverse import Diverse
from simlearn.lessons.entry import Outcome
from simlearn.lessons.fooling import Fooling
from simlearn.lessons.good import Good
from simlearn.lessons.landmarks import Landmarks
from simlearn.lessons.local import Local
from simlearn.lessons.many import Many
from simlearn.lessons.playground import Playground
from simlearn.lessons.psd import Psd
from simlearn.lessons.shapes import CLASSES
from simlearn.lessons.transfer import Transfers
from simlearn.plots.panels import FIRST, LANDMARK, PERCENT, SECOND, WRONG, crossed, panels, strokes
from simlearn.plots.style import NEUTRAL, colour, faint

_LEAST_MEMBERSHIP = 0.05
_EIGENVALUES_AT_EACH_END = 12

_COUNT_AXIS = {"type": "log", "dtick": 1, "exponentformat": "SI"}

_FEW_PAIRS, _MOST_PAIRS_DRAWN = 10, 100
_SAMPLERS = {"dselect": "DSELECT", "random": "Random"}


def lesson(outcome: Outcome) -> go.Figure:
    """The picture of a lesson.

    Parameters
    ----------
    outcome : Outcome
        From `run_lesson`.
    """
    return _figure(outcome)


@singledispatch
def _figure(outcome: object) -> go.Figure:
    raise InputError(f"plots.lesson draws what run_lesson returns, but it was given a {type(outcome).__name__}.")


def good(outcome: Good) -> go.Figure:
    """A held-out item's `customdata` is its number."""
    titles = "Click a dot or a cross", f"Item {outcome.item} against R", "ε against τ"
    figure, (plane, votes, curve) = panels(*titles, widths=(2, 0.9, 1))
    items, candidates = outcome.items, outcome.candidates
    chosen = items.loc[[outcome.item]]
    ray = {"x": [0, *chosen["x"]], "y": [0, *chosen["y"]], "line": {"color": NEUTRAL, "width": 1}}
    plane.add("scatter", **ray, mode="lines+markers", marker={"size": [5, 0]}, hoverinfo="skip")
    plane.dots(
        items,
        marker=crossed(items["margin"] < outcome.gamma, 7),
        customdata=[[number] for number in items.index],
        hovertext=[f"item {number}: margin {margin:.2f}" for number, margin in items["margin"].items()],
        hoverinfo="text",
    )
    plane.dots(chosen, marker={"symbol": "circle-open", "size": 20, "color": WRONG, "line": {"width": 3}})
    is_member = candidates["membership"] >= _LEAST_MEMBERSHIP
    plane.dots(candidates[~is_member], marker={"symbol": "diamond-open", "color": NEUTRAL, "size": 5})
    sizes = 9 * np.sqrt(candidates["membership"][is_member])
    plane.dots(candidates[is_member], marker={"symbol": "diamond", "size": sizes, "line": {"width": 0}})
    for name, symbol in (
        ("reaches γ", "circle"),
        ("misses γ", "x"),
        ("in R (smaller: partly)", "diamond"),
        ("not in R", "diamond-open"),
    ):
        plane.key(name, symbol=symbol)
    plane.plane()

    shares, means = outcome.votes["share"], outcome.votes["similarity"]
    for code, middle in enumerate(shares.cumsum() - shares / 2):
        label = {"text": f"{means[code]:.2f}", "textposition": "outside", "constraintext": "none", "hoverinfo": "skip"}
        votes.add(
            "bar",
            CLASSES[code],
            x=[middle],
            y=[means[code]],
            width=shares[code],
            marker={"color": colour(code)},
            **label,
        )
    votes.axes("share of R", "average K", PERCENT | {"range": [0, 1], "dtick": 0.5}, {"range": [-1.2, 1.2]})
    votes.rule(y=0, dash="solid")

    taus = outcome.table["tau"]
    curve.line(taus, outcome.table["epsilon"], FIRST, chosen=taus.tolist().index(outcome.tau))
    curve.axes("τ", "held-out ε", None, PERCENT | {"rangemode": "tozero"})
    return figure


def psd(outcome: Psd) -> go.Figure:
    rows = outcome.table.to_dict("records")
    names = [row["similarity"].removeprefix("the ") for row in rows]
    figure, (spectra, *planes) = panels(
        "Eigenvalues", *(f"{name}: {row['verdict']}" for name, row in zip(names, rows, strict=True))
    )
    ends = np.r_[:_EIGENVALUES_AT_EACH_END, -_EIGENVALUES_AT_EACH_END:0]
    places = np.insert(np.arange(len(ends), dtype=float), _EIGENVALUES_AT_EACH_END, np.nan)
    for name, values, shade in zip(names, outcome.spectra, (FIRST, SECOND), strict=True):
        spectra.line(places, np.insert(values[ends], _EIGENVALUES_AT_EACH_END, np.nan), shade, name)
    halves = {
        "tickvals": [len(ends) / 4, 3 * len(ends) / 4],
        "ticktext": [f"{_EIGENVALUES_AT_EACH_END} {end}" for end in ("largest", "smallest")],
    }
    spectra.axes("", "eigenvalue / the largest", halves)
    spectra.rule(y=0, dash="solid")
    for plane, items in zip(planes, outcome.items, strict=True):
        plane.dots(items, marker=crossed(items["margin"] <= 0))
        plane.plane()
    planes[0].class_key()
    planes[1].key("held-out margin ≤ 0", symbol="x")
    return figure


def fooling(outcome: Fooling) -> go.Figure:
    figure, (wrong, right, errors) = panels(
        "Margins, the wrong way", "Margins, the right way", "Error", widths=(1.2, 1.2, 0.8)
    )
    for panel, way, how in ((wrong, "wrong", outcome.wrong_way), (right, "right", outcome.right_way)):
        panel.histogram(outcome.items[way], outcome.items["code"])
        panel.axes(how, "items", {"nticks": 5, "exponentformat": "none"})
    [row] = outcome.table.to_dict("records")
    honest = row["balanced_error"]
    interval = {"array": [row["high"] - honest], "arrayminus": [honest - row["low"]], "color": NEUTRAL}
    for way, error, style in (
        ("wrong", row["flattering_error"], {"marker": {"color": WRONG}, "textposition": "outside"}),
        ("right", honest, {"marker": {"color": FIRST}, "error_y": interval, "insidetextanchor": "start"}),
    ):
        errors.add("bar", x=[way], y=[error], text=f"{error:.0%}", hoverinfo="skip", **style)
    errors.axes("", "", None, PERCENT | {"range": [0, max(0.7, row["high"] + 0.03)]})
    errors.rule(y=0.5)
    errors.add("scatter", x=["wrong"], y=[0.5], mode="text", text="chance", textposition="top center", hoverinfo="skip")
    if outcome.least_error < 0.5:
        errors.rule(y=outcome.least_error, dash="dot")
        label = {"mode": "text", "text": "best possible", "textposition": "top center", "cliponaxis": False}
        errors.add("scatter", x=["wrong"], y=[outcome.least_error], hoverinfo="skip", **label)
    return figure


def local(outcome: Local) -> go.Figure:
    figure, (plane, members, near, curve) = panels(
        "Held-out items", "The set R", "An island's neighbours", "Error against τ", widths=(0.85, 0.85, 1.1, 1.1)
    )
    items, candidates = outcome.items, outcome.candidates
    plane.dots(items, marker=crossed(items["margin"] <= 0, 5))
    plane.key("mistake", symbol="x")
    is_member = candidates["membership"] >= _LEAST_MEMBERSHIP
    members.dots(candidates[~is_member], marker={"color": NEUTRAL, "size": 3, "opacity": 0.4})
    sizes = 7 * np.sqrt(candidates["membership"][is_member])
    members.dots(candidates[is_member], marker={"symbol": "diamond", "size": sizes, "line": {"width": 0}})
    members.key("in R", symbol="diamond")
    for panel in (plane, members):
        panel.plane()
    near.line(outcome.agreement["nearest"].astype(str), outcome.agreement["share"], SECOND)
    near.axes("the nearest", "share of its own class", {"type": "category"}, PERCENT | {"range": [0, 1.05]})
    taus = outcome.table["tau"]
    curve.line(taus, outcome.table["error"], FIRST, chosen=taus.tolist().index(outcome.tau))
    curve.axes("τ", "", None, PERCENT | {"range": [-0.01, max(0.25, outcome.table["error"].max() + 0.02)]})
    return figure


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


def playground(outcome: Playground) -> go.Figure:
    figure, (plane, embedded, margins) = panels(
        "Decision regions", "The embedding φ(x)", "Held-out margins", widths=(1.3, 1, 1)
    )
    items, landmarks = outcome.items, outcome.landmarks
    grid = {"x": outcome.axis, "y": outcome.axis, "z": outcome.regions.astype(np.float32), "hoverinfo": "skip"}
    for code, operation in enumerate((">", "<")):  # Plotly shades the side on which a constraint fails
        side = {
            "contours": {"type": "constraint", "operation": operation, "value": 0},
            "fillcolor": faint(colour(code)),
        }
        plane.add("contour", **grid, **side, line={"color": FIRST, "width": 3.5})
    if len(outcome.pairs):
        pairs = outcome.pairs[:: math.ceil(len(outcome.pairs) / _MOST_PAIRS_DRAWN)]
        x, y = (strokes(landmarks[axis].to_numpy()[pairs]) for axis in "xy")
        name = "pair" if len(pairs) == len(outcome.pairs) else "some pairs"
        thin = {"mode": "lines", "line": {"color": NEUTRAL, "width": 0.7}, "hoverinfo": "skip"}
        plane.add("scatter", name, x=x, y=y, opacity=0.6 if len(pairs) <= _FEW_PAIRS else 0.25, **thin)
    mistakes = crossed(items["margin"] <= 0, 5)
    plane.dots(items, marker=mistakes)
    plane.dots(landmarks, marker=LANDMARK)
    plane.key("landmark", symbol="diamond")
    plane.key("boundary", symbol="line-ew", line={"color": FIRST, "width": 3.5})
    plane.plane()

    embedded.dots(items, "score", "rest", marker=mistakes)
    embedded.key("held out")
    embedded.key("mistake", symbol="x")
    embedded.axes("along the separator α", "main direction left over", None, {"showticklabels": False})
    embedded.rule(x=0, dash="solid")
    margins.histogram(items["margin"], items["code"])
    margins.axes("margin: left of 0 is a mistake", "items")
    return figure


def transfers(outcome: Transfers) -> go.Figure:
    figure, (function, slopes, tuned) = panels(
        "The function f", "Held-out accuracy", "FTUNE on small samples", widths=(0.9, 1.35, 0.95)
    )
    counts, edges = np.histogram(outcome.differences, bins=51, range=(-1, 1))
    shading = {"marker": {"color": NEUTRAL, "opacity": 0.4, "line": {"width": 0}}, "hoverinfo": "skip"}
    function.add("bar", "how often z occurs", x=(edges[1:] + edges[:-1]) / 2, y=counts / counts.max(), **shading)
    shades = dict(zip(outcome.table.columns[1:], (FIRST, SECOND), strict=True))
    function.add(
        "scatter",
        x=outcome.curve["z"],
        y=outcome.curve["f"],
        mode="lines",
        line={"color": shades[outcome.case], "width": 3},
    )
    function.axes("difference z", "f(z)", {"dtick": 1}, {"range": [-1.1, 1.1]})

    names = outcome.table["slope"]
    for case, shade in shades.items():
        chosen = names.tolist().index(str(outcome.slope)) if case == outcome.case else None
        slopes.line(names, outcome.table[case], shade, case, chosen)
    slopes.axes("slope of the ramp", "", {"type": "category", "tickfont": {"size": 11}}, PERCENT)

    scores = outcome.tuned[["validation", "held_out"]]
    thin = {"mode": "lines", "line": {"color": NEUTRAL, "width": 1}, "hoverinfo": "skip"}
    tuned.add("scatter", "a sample", x=strokes([[0, 1]] * len(scores)), y=strokes(scores), **thin)
    tuned.line([0, 1], scores.mean(), WRONG, "mean")
    sides = {"tickvals": [0, 1], "ticktext": ["validation<br>(optimistic)", "held out"], "range": [-0.25, 1.25]}
    tuned.axes("", "accuracy of its pick", sides, PERCENT)
    return figure


def diverse(outcome: Diverse) -> go.Figure:
    figure, (*planes, curves) = panels(*_SAMPLERS.values(), "Held-out accuracy")
    for plane, (sampler, title), shade in zip(planes, _SAMPLERS.items(), (FIRST, SECOND), strict=True):
        picked = outcome.items.loc[outcome.picks[sampler]]
        plane.dots(outcome.items, marker={"size": 5, "opacity": 0.7})
        plane.add(
            "scatter",
            x=picked["x"],
            y=picked["y"],
            mode="markers+text",
            text=[str(step + 1) for step in range(len(picked))],
            marker={"size": 18, "color": shade, "line": {"color": "#222222", "width": 1}},
            textfont={"color": "#000000", "size": 12},
            hoverinfo="skip",
        )
        plane.key("landmarks in order, from one start", color=shade)
        plane.plane()
        curves.line(outcome.table["n_landmarks"], outcome.table[sampler], shade, title, outcome.d - 1)
    curves.axes("landmarks d", "", {"dtick": 2}, PERCENT)
    return figure


for _draw in (playground, good, psd, landmarks, transfers, diverse, many, fooling, local):
    _figure.register(_draw)  # by the type of outcome that it is annotated with
