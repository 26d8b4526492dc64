"""Similarities against each other: several ranked, or one at several values of its parameter."""

import pandas as pd
import plotly.graph_objects as go
from plotly.subplots import make_subplots

from simlearn.data.numeric import Task
from simlearn.data.reading import counted
from simlearn.plots.style import NEUTRAL, band, colour, frame, mark, short_names, text
from simlearn.results.metrics import METRIC_OF
from simlearn.studies.compare.result import ALL, MIX, Comparison, named_as_for_classes
from simlearn.studies.tune.result import Tuning

_MOST_SIMILARITIES = 15

_TRIPLE = "(ε, γ, τ) = ({epsilon:.2f}, {gamma:.2g}, {tau:.2g})"
_PAIR = "(ε, B) = ({epsilon:.3g}, {B:.3g})"


def ranking(comparison: Comparison) -> go.Figure:
    """The check's and the model's score with their 95% intervals: the best similarities, then "all" and "mix".

    Parameters
    ----------
    comparison : Comparison
        From `compare_similarities`.
    """
    table, task = named_as_for_classes(comparison.ranking()), comparison.task
    rows = pd.concat([table.iloc[:-2].head(_MOST_SIMILARITIES), table.iloc[-2:]], ignore_index=True)
    titles = [f"the {whose}'s {METRIC_OF[task].name}" for whose in ("check", "model")]
    figure = _panels(rows, titles, len(table) - len(rows), task)
    is_joint = rows["name"].isin([ALL, MIX]).tolist()
    marker = {
        "size": 11,
        "color": [colour(1 if joint else 0) for joint in is_joint],
        "symbol": ["diamond" if joint else "circle" for joint in is_joint],
    }
    _dots(figure, 1, rows, ("check_accuracy", "check_low", "check_high"), marker, rows["verdict"])
    counts = [f"with {counted(count, 'landmark')}" for count in rows["n_landmarks"]]
    _dots(figure, 2, rows, ("balanced_accuracy", "accuracy_low", "accuracy_high"), marker, counts)
    figure.add_hline(len(rows) - 2.5, line={"color": NEUTRAL, "dash": "dot", "width": 1})
    return figure.update_xaxes(matches="x", col=2)


def early_ranking(checked: pd.DataFrame, task: Task) -> go.Figure:
    """The first panel of `ranking`, which is known before any model is fitted."""
    rows = named_as_for_classes(checked).head(_MOST_SIMILARITIES)
    figure = _panels(rows, [f"the check's {METRIC_OF[task].name}"], len(checked) - len(rows), task)
    marker = {"size": 11, "color": colour(0)}
    _dots(figure, 1, rows, ("check_accuracy", "check_low", "check_high"), marker, rows["verdict"])
    return figure


def contributions(comparison: Comparison) -> go.Figure:
    """Each similarity's share of the score of "all", what dropping it costs if measured, and its weight in the mix.

    Parameters
    ----------
    comparison : Comparison
        From `compare_similarities`.
    """
    table, task = named_as_for_classes(comparison.contributions), comparison.task
    rows = table.loc[(table["share"] + table["weight"]).nlargest(_MOST_SIMILARITIES).index].reset_index(drop=True)
    has_costs = "drop_cost" in rows
    titles = [
        "share of the score, side by side",
        *([f"{METRIC_OF[task].name} lost without it"] if has_costs else []),
        "weight in the mix",
    ]
    figure = _panels(rows, titles, len(table) - len(rows), "classification")
    for column, name in ((1, "share"), (len(titles), "weight")):
        figure.add_bar(
            x=rows[name],
            y=rows.index,
            orientation="h",
            width=0.6,
            marker_color=colour(0),
            text=rows[name].map("{:.0%}".format),
            hoverinfo="skip",
            row=1,
            col=column,
        )
    if has_costs:
        marker = {"size": 11, "color": colour(0)}
        _dots(figure, 2, rows, ("drop_cost", "drop_cost_low", "drop_cost_high"), marker, [""] * len(rows))
        figure.add_vline(0, line={"color": NEUTRAL, "width": 1}, col=2)
        figure.update_xaxes(tickformat=METRIC_OF[task].ticks, col=2)
    return figure


def _panels(rows: pd.DataFrame, titles: list[str], hidden: int, task: Task) -> go.Figure:
    figure = make_subplots(cols=len(titles), shared_yaxes=True, horizontal_spacing=0.05)
    for column, title in enumerate(titles, start=1):
        figure.update_xaxes(title=title, tickformat=METRIC_OF[task].ticks, showgrid=True, col=column)
    names = short_names(rows["name"].tolist())
    figure.update_yaxes(tickvals=list(rows.index), ticktext=names, range=[len(rows) - 0.5, -0.5], zeroline=False)
    if hidden:
        figure.update_layout(title={"text": f"{hidden:,} more are in the table", "font_size": 12})
    margin = {"l": 10, "r": 10, "t": 30 if hidden else 10, "b": 10}
    return figure.update_layout(height=90 + 32 * len(rows), margin=margin, showlegend=False)


def _dots(
    figure: go.Figure, column: int, rows: pd.DataFrame, names: tuple[str, str, str], marker: object, remarks: object
) -> None:
    middle, low, high = (rows[name] for name in names)
    figure.add_scatter(
        x=middle,
        y=rows.index,
        mode="markers",
        marker=marker,
        error_x={"array": high - middle, "arrayminus": middle - low, "color": NEUTRAL, "thickness": 1.5, "width": 0},
        text=rows["name"].map(text),
        customdata=remarks,
        hovertemplate="%{text}: %{x} %{customdata}<extra></extra>",
        row=1,
        col=column,
    )


def family_curve(tuning: Tuning) -> go.Figure:
    """The score at each value in its 95% interval, and as a level line that of tuning inside the folds.

    The values are evenly spaced, since a grid may hold zero, be geometric, or not be numbers at all.

    Parameters
    ----------
    tuning : Tuning
        From `tune_similarity`.
    """
    curve, places = tuning.curve, list(range(len(tuning.curve)))
    metric, ends = METRIC_OF[tuning.task], "r2" if tuning.task == "regression" else "accuracy"
    figure, low = frame(text(tuning.parameter), f"held-out {metric.name}", height=440), curve[f"{ends}_low"]
    band(figure, places, low, curve[f"{ends}_high"], colour(0))
    ticks = short_names(tuning.ticks)
    figure.add_scatter(
        x=places,
        y=curve[metric.column],
        name="at a fixed value",
        mode="lines+markers",
        line_color=colour(0),
        hovertext=[
            f"{tick}: {metric.text(row[metric.column])}, {row['verdict']}<br>"
            + (_PAIR if tuning.task == "regression" else _TRIPLE).format_map(row)
            for tick, row in zip(ticks, curve.to_dict("records"), strict=True)
        ],
        hoverinfo="text",
    )
    figure.add_scatter(
        x=[0, places[-1]],
        y=[tuning.score] * 2,
        name="tuned inside each fold",
        mode="lines",
        line={"color": colour(1), "dash": "dash"},
        hovertemplate=metric.text(tuning.score),
    )
    chosen = curve.reset_index(drop=True).query("folds_choosing > 0")
    figure.add_scatter(
        x=chosen.index,
        y=chosen[metric.column],
        name="chosen by this many folds",
        mode="markers+text",
        text=chosen["folds_choosing"].astype(str),
        textposition="top center",
        marker={"symbol": "circle-open", "size": 16, "color": colour(1), "line_width": 2},
        hoverinfo="skip",
    )
    mark(figure, curve["value"].tolist().index(tuning.current), "current", dash="dot")
    for level, name in (((1 + tuning.chance) / 2, "good above"), (tuning.chance, "guessing")):
        if level >= low.min():
            figure.add_hline(level, line={"color": NEUTRAL, "dash": "dot", "width": 1}, annotation_text=name)
    figure.update_xaxes(tickvals=places, ticktext=ticks, zeroline=False)
    return figure.update_yaxes(tickformat=metric.ticks)
