"""The score against the number of landmarks, for one task or for several that share them."""

import numpy as np
import pandas as pd
import plotly.graph_objects as go

from simlearn.plots.style import NEUTRAL, band, colour, frame, text
from simlearn.results.metrics import R2
from simlearn.results.names import method_name, title_of
from simlearn.studies.sweep.result import Sweep
from simlearn.studies.tasks.result import SharedLandmarks

_BASELINE_SYMBOLS = ("x", "square", "triangle-up", "triangle-down", "cross", "diamond")
_DASHES = ("solid", "dash", "dot", "dashdot", "longdash")
_LEAST_SPAN = 0.1

_TASK_DASHES = ("solid", "dash", "dashdot", "dot")


def landmark_curves(sweep: Sweep, metric: str | None = None, ring: bool = True) -> go.Figure:
    """A line per method, in a band of one standard error. A baseline is a point, at the comparisons that it needs.

    Parameters
    ----------
    sweep : Sweep
        From `sweep_landmarks`.
    metric : {"balanced_accuracy", "accuracy"}, optional
        The score on the vertical axis. By default it is the sweep's own, and for a number it is always R².
    ring : bool
        Ring the point that the sweep's answer is about.
    """
    is_number = sweep.metric == R2.column
    metric = sweep.metric if metric is None or is_number else metric
    hover = "%{y:.3f} with %{x:,.0f}" if is_number else "%{y:.1%} with %{x:,.0f}"
    figure = frame("landmarks (comparisons per new item)", f"held-out {title_of(metric)}", height=370)
    methods = list(sweep.curves.groupby("method", sort=False))
    for position, (method, line) in enumerate(methods):
        counts, mean, error = line["n_landmarks"], line[metric], line[f"{metric}_se"]
        band(
            figure,
            counts,
            (mean - error).clip(None if is_number else 0),
            (mean + error).clip(upper=1),
            colour(position),
            method,
        )
        # Methods often coincide, so each has its own dash.
        line_style = {"color": colour(position), "dash": _DASHES[position % len(_DASHES)]}
        style = {"mode": "lines+markers", "line": line_style, "hovertemplate": hover}
        figure.add_scatter(x=counts, y=mean, name=text(method_name(method, is_number)), legendgroup=method, **style)
    for position, row in enumerate(sweep.baselines.to_dict("records")):
        symbol = _BASELINE_SYMBOLS[position % len(_BASELINE_SYMBOLS)]
        marker = {"symbol": symbol, "size": 11, "color": colour(len(methods) + position), "opacity": 0.85}
        where = {"x": [row["comparisons"]], "y": [row[metric]]}
        figure.add_scatter(**where, name=row["method"], mode="markers", marker=marker, hovertemplate=hover)

    _mark_guessing(figure, sweep, metric)
    if ring:
        _ring_the_answer(figure, sweep, metric)
    figure.update_layout(legend={"tracegroupgap": 0}, hoverlabel_namelength=-1)
    ticks = [step * 10**power for power in range(7) for step in (1, 2, 5)]
    return figure.update_xaxes(type="log", tickvals=ticks).update_yaxes(tickformat=R2.ticks if is_number else ".0%")


def with_the_ring(sweep: Sweep) -> pd.DataFrame:
    """The curves, with the ring's name on the row that the answer is about."""
    is_ringed = (sweep.curves["method"] == sweep.method) & (sweep.curves["n_landmarks"] == sweep.n_landmarks)
    return sweep.curves.assign(ringed=np.where(is_ringed, "your model" if sweep.is_model else "the best choice", ""))


def _ring_the_answer(figure: go.Figure, sweep: Sweep, metric: str) -> None:
    [point] = with_the_ring(sweep).query("ringed != ''").to_dict("records")
    figure.add_scatter(
        x=[point["n_landmarks"]],
        y=[point[metric]],
        name=point["ringed"],
        mode="markers",
        marker={"symbol": "circle-open", "size": 20, "color": NEUTRAL, "line_width": 2},
        hoverinfo="skip",
    )


def _mark_guessing(figure: go.Figure, sweep: Sweep, metric: str) -> None:
    """The axis spans the scores. Guessing is a line if it lies near them, and else a note, or it would squash them."""
    guess = sweep.majority_rate if metric == "accuracy" else sweep.chance_rate
    scores = [*sweep.curves[metric], *sweep.baselines[metric]]
    low, high = min(scores), max(scores)
    if low - guess <= max(high - low, _LEAST_SPAN) / 4:
        figure.add_hline(guess, line={"color": NEUTRAL, "dash": "dot"}, annotation_text="guessing")
    else:
        corner = {"x": 1, "y": 0, "xref": "paper", "yref": "paper", "xanchor": "right", "yanchor": "bottom"}
        note = f"guessing ({f'{guess:.0%}' if guess else 0}) is below this chart"
        figure.add_annotation(**corner, text=note, showarrow=False)


def shared_landmarks(result: SharedLandmarks) -> go.Figure:
    """A line per method in its 95% interval, at the number of landmarks that it kept over all tasks.

    Parameters
    ----------
    result : SharedLandmarks
        From `share_landmarks`.
    """
    figure = frame("landmarks kept over all tasks (comparisons per new item)", "held-out balanced accuracy", height=460)
    for position, (method, line) in enumerate(result.curves.groupby("method", sort=False)):
        kept, shade = line["comparisons"], NEUTRAL if method == "random" else colour(position)
        band(figure, kept, line["low"], line["high"], shade, method)
        figure.add_scatter(
            x=kept,
            y=line["balanced_accuracy"],
            name=method,
            legendgroup=method,
            mode="lines+markers",
            line={"color": shade, "dash": _TASK_DASHES[position]},
            hovertemplate="%{y:.1%} with %{x:,.0f}",
        )
    guess = {"line": {"color": NEUTRAL, "dash": "dot", "width": 1}, "annotation_text": "guessing"}
    figure.add_hline(result.chance_rate, **guess)
    figure.add_vline(result.n_landmarks, line={"color": NEUTRAL, "dash": "dash", "width": 1})
    figure.update_layout(legend={"tracegroupgap": 0}, hoverlabel_namelength=-1)
    ticks = sorted(set(result.curves["n_landmarks"]))
    return figure.update_xaxes(type="log", tickvals=ticks).update_yaxes(tickformat=".0%")
