"""The figures of the goodness check: margins, the confusion matrix, residuals and the other columns."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd
import plotly.graph_objects as go
from plotly.colors import sample_colorscale

from simlearn.errors import InputError
from simlearn.plots.histogram import bins_of, margin_histogram
from simlearn.plots.style import NEUTRAL, colour, faint, frame, mark, needs_classes, short_names, text
from simlearn.results.metrics import METRIC_OF
from simlearn.results.numbers import decimals_for
from simlearn.studies.diagnosis.suspects import ItemReview
from simlearn.studies.goodness.kernel_check import KernelGoodness
from simlearn.studies.goodness.pair_check import PairGoodness
from simlearn.studies.goodness.result import ClassGoodness, Goodness, OverallGoodness
from simlearn.studies.metadata import THE_LABEL, MetadataRanking, is_told

_MOST_CLASSES = 20
_TIE = "(a tie)"

_MOST_POINTS, _WORST_KEPT = 4_000, 200

_MOST_COLUMNS = 20
_LEFT_EDGE = -0.25


def margins(
    goodness: Goodness | ClassGoodness | OverallGoodness, classes: Sequence[Any], gamma: float | None = None
) -> go.Figure:
    """A histogram of held-out margins. The shaded part, left of gamma, is epsilon.

    Parameters
    ----------
    goodness : OverallGoodness, ClassGoodness or Goodness
        The `overall` of `check_goodness`, or one class's result. Of the check itself, its `focus` is drawn.
    classes : sequence
        The dataset's `classes`, which fix the colours.
    gamma : float, optional
        In place of the result's own.
    """
    if goodness is None:
        raise InputError("The figure margins needs classes, but the target is a number. Draw predicted_against_true.")
    needs_classes(goodness, "margins")
    task = goodness.focus if isinstance(goodness, Goodness) else goodness
    focus, own = (None, task.gamma) if isinstance(task, OverallGoodness) else (task.label, task.triple.gamma)
    figure = margin_histogram(task.items["label"], task.items["margin"], classes, "held-out margin", focus)
    gamma, lowest = own if gamma is None else gamma, float(task.items["margin"].min())
    mark(figure, gamma, f"γ = {gamma:g}")
    if lowest < gamma:
        left = lowest - bins_of(task.items["margin"])[1]
        figure.add_vrect(left, gamma, fillcolor=faint(NEUTRAL), line_width=0, layer="below")
    return figure


def epsilon_curves(curves: pd.DataFrame, gamma: float | None = None, form: str = "epsilon") -> go.Figure:
    """Epsilon against gamma: a line per tau, and one for shuffled labels.

    Parameters
    ----------
    curves : DataFrame
        The `curves` of `check_goodness(data, curves=True)`.
    gamma : float, optional
        A margin to mark.
    form : {"epsilon", "hinge"}
        The share of items below the margin, or the hinge loss.
    """
    figure = frame("γ", "held-out ε" if form == "epsilon" else "held-out ε in hinge loss")
    lines = list(curves.groupby(["labels", "tau"], sort=False))
    for ((labels, tau), line), shade in zip(lines, sample_colorscale("Viridis", len(lines), 0.2, 1.0), strict=True):
        is_shuffled = labels == "shuffled"
        name = f"τ = {tau:.2g}" + (", labels shuffled" if is_shuffled else "")
        style = {"color": NEUTRAL, "dash": "dot"} if is_shuffled else {"color": shade}
        figure.add_scatter(x=line["gamma"], y=line[form], name=name, mode="lines", line=style)
    if gamma is not None:
        mark(figure, gamma, f"γ = {gamma:g}")
    return figure.update_yaxes(range=[0, 1.02 if form == "epsilon" else 1.5]).update_layout(hovermode="x unified")


def pair_margins(goodness: PairGoodness, classes: Sequence[Any], fitted: bool = True) -> go.Figure:
    """Kar and Jain's G_f on held-out items.

    Parameters
    ----------
    goodness : PairGoodness
        The `pair_goodness` of `check_goodness(data, transfer=...)`.
    classes : sequence
        The dataset's `classes`, which fix the colours.
    fitted : bool
        Whether to use the fitted weights, or w = 1.
    """
    values, figures = (goodness.items["fitted"], goodness) if fitted else (goodness.items["uniform"], goodness.uniform)
    title = "held-out margin, " + ("fitted weights" if fitted else "equal weights")
    figure = margin_histogram(goodness.items["label"], values, classes, title)
    mark(figure, figures.gamma, f"γ / B = {figures.gamma:g}")
    return figure


def kernel_curve(goodness: KernelGoodness) -> go.Figure:
    """Definition 2: the held-out hinge loss of separators of norm at most 1 / gamma.

    Parameters
    ----------
    goodness : KernelGoodness
        The `kernel_goodness` of `check_goodness(data, kernel=True)`.
    """
    curve, figure = goodness.to_frame(), frame("γ, as a kernel", "held-out ε in hinge loss")
    figure.add_scatter(x=curve["gamma"], y=curve["epsilon"], mode="lines+markers", line_color=colour(0), name="")
    if goodness.gamma is not None:
        mark(figure, goodness.gamma, f"γ = {goodness.gamma:.2g}")
    return figure.update_yaxes(rangemode="tozero")


def trade_off(goodness: KernelGoodness) -> go.Figure:
    """Theorem 3's (gamma, tau) along c.

    Parameters
    ----------
    goodness : KernelGoodness
        The `kernel_goodness` of `check_goodness(data, kernel=True)`.
    """
    figure = frame("τ, as a similarity", "γ, as a similarity")
    if (rows := goodness.trade_off) is not None:
        hover = "c = %{customdata:.3g}<br>τ = %{x:.2g}<br>γ = %{y:.2g}<extra></extra>"
        figure.add_scatter(
            x=rows["tau"], y=rows["gamma"], customdata=rows["c"], hovertemplate=hover, line_color=colour(0)
        )
    return figure.update_xaxes(type="log", dtick="D2", tickformat=".1g").update_yaxes(
        type="log", dtick="D2", tickformat=".1g"
    )


def confusion(diagnosis: ItemReview) -> go.Figure:
    """Held-out counts, shaded by their share of the row. Of very many classes, those that are confused most.

    A cell's `customdata` is its row and column in `diagnosis.confusion`.

    Parameters
    ----------
    diagnosis : Diagnosis
        From `diagnose`.
    """
    needs_classes(diagnosis._data, "confusion")
    table = diagnosis.confusion
    counts, total = table.to_numpy(), len(table)
    shares = counts / np.maximum(counts.sum(axis=1, keepdims=True), 1)
    mistakes = counts[:, :total] * (1 - np.eye(total, dtype=int))
    rows = np.sort(np.argsort(-(mistakes + mistakes.T).max(axis=1), kind="stable")[:_MOST_CLASSES])
    columns = np.r_[rows, np.arange(total, counts.shape[1])]
    counts, shares = counts[np.ix_(rows, columns)], shares[np.ix_(rows, columns)]
    labels, looks = list(table.index[rows]), [_TIE if name is None else name for name in table.columns[columns]]

    title = "true class" if len(rows) == total else f"true class: the {len(rows)} most confused of {total:,}"
    longest = max(map(len, short_names(looks)))
    is_slanted = longest * len(looks) > 70
    figure = frame("taken for", title, max(260, 100 + 20 * len(rows)) + 5 * longest * is_slanted)
    figure.add_heatmap(
        z=np.where(counts > 0, np.sqrt(shares), np.nan),  # the root keeps a rare mistake visible
        zmin=0,
        zmax=1,
        colorscale=[[0, "#E3F0F8"], [1, "#4DA6DB"]],
        showscale=False,
        xgap=1,
        ygap=1,
        text=np.where(counts > 0, counts.astype(str), ""),
        texttemplate="%{text}",
        textfont={"size": 13 if len(rows) <= 12 else 10, "color": "black"},
        hoverinfo="skip",
    )
    down, across = np.nonzero(counts)
    figure.add_scatter(  # a heatmap's cells cannot be selected
        x=across,
        y=down,
        mode="markers",
        marker={"symbol": "square", "size": max(200 // len(rows), 12), "opacity": 0},
        selected={"marker": {"opacity": 0}},
        customdata=np.column_stack([rows[down], columns[across]]).tolist(),
        hovertext=[
            f"label: {text(labels[a])}<br>looks like: {text(looks[b])}<br>"
            f"{counts[a, b]:,} ({shares[a, b]:.1%} of the class)"
            for a, b in zip(down, across, strict=True)
        ],
        hoverinfo="text",
    )
    plain = {"showgrid": False, "zeroline": False, "automargin": True, "fixedrange": True}
    figure.update_xaxes(**plain, **_ticks(looks), range=[-0.5, len(looks) - 0.5], tickangle=-45 if is_slanted else 0)
    return figure.update_yaxes(**plain, **_ticks(labels), range=[len(rows) - 0.5, -0.5]).update_layout(margin_t=5)


def _ticks(names: list[object]) -> dict[str, object]:
    return {"tickvals": list(range(len(names))), "ticktext": short_names(names)}


def predicted_against_true(result: Any) -> go.Figure:
    """A point per held-out item. A perfect prediction lies on the dashed line.

    Of many items, it draws a sample and those that are predicted worst.

    Parameters
    ----------
    result : Goodness or EmbeddingView
        From `check_goodness` or `view_embedding`, for a number.
    """
    items = _drawn(result)
    figure = _points(frame("true value", "held-out prediction", 380), items, "label", "prediction")
    ends = [items[["label", "prediction"]].min(axis=None), items[["label", "prediction"]].max(axis=None)]
    line = {"color": NEUTRAL, "dash": "dash", "width": 1.5}
    return figure.add_shape(type="line", x0=ends[0], x1=ends[1], y0=ends[0], y1=ends[1], line=line)


def residuals(result: Any) -> go.Figure:
    """Each held-out item's true value less its prediction, against that prediction.

    Parameters
    ----------
    result : Goodness or EmbeddingView
        From `check_goodness` or `view_embedding`, for a number.
    """
    figure = frame("held-out prediction", "residual: true less predicted", 380)
    _points(figure, _drawn(result), "prediction", "residual")
    return figure.add_hline(0, line={"color": NEUTRAL, "dash": "dash", "width": 1.5})


def _drawn(result: Any) -> pd.DataFrame:
    """The index is each item's row in the result's `predictions`."""
    if result.task != "regression":
        raise InputError("This figure needs a number as the target, but the labels are classes. Draw their margins.")
    items = result.predictions.reset_index(drop=True)
    if len(items) <= _MOST_POINTS:
        return items
    sample = np.random.default_rng(0).choice(len(items), _MOST_POINTS - _WORST_KEPT, replace=False)
    return items.loc[np.union1d(sample, items["residual"].abs().nlargest(_WORST_KEPT).index)]


def _points(figure: go.Figure, items: pd.DataFrame, x: str, y: str) -> go.Figure:
    shape = f",.{decimals_for(items['label'])}f"
    values = f"true: %{{customdata[1]:{shape}}}<br>predicted: %{{customdata[2]:{shape}}}"
    return figure.add_scatter(
        x=items[x],
        y=items[y],
        mode="markers",
        marker={"color": colour(0), "size": 7 if len(items) < 1_000 else 4, "opacity": 0.6},
        text=items["id"].map(text),
        customdata=[list(point) for point in items[["label", "prediction"]].itertuples()],
        hovertemplate=f"%{{text}}<br>{values}<extra></extra>",
    )


def score_by_nearness(goodness: Goodness) -> go.Figure:
    """The held-out score with its 95% interval, for items ever nearer to their nearest training item.

    Parameters
    ----------
    goodness : Goodness
        From `check_goodness`.
    """
    bands, metric = goodness.by_nearness, METRIC_OF[goodness.task]
    figure = frame("value to the nearest training item, from far to near", f"held-out {metric.name}", height=340)
    names = [f"{one.low:.3g} to {one.high:.3g}<br>{one.items:,} items" for one in bands.itertuples()]
    places = list(range(len(bands)))
    reach = {"array": bands["score_high"] - bands["score"], "arrayminus": bands["score"] - bands["score_low"]}
    style = {
        "mode": "lines+markers",
        "line_color": colour(0),
        "marker_size": 9,
        "hovertemplate": f"%{{y:{metric.ticks}}}",
    }
    figure.add_scatter(x=places, y=bands["score"], error_y=reach, name=metric.name, **style)
    guessing = {"mode": "lines+markers", "line": {"color": NEUTRAL, "dash": "dot"}, "marker_size": 3}
    figure.add_scatter(x=places, y=bands["chance"], name="guessing", **guessing)
    figure.update_xaxes(tickvals=places, ticktext=names, range=[-0.5, len(bands) - 0.5], showgrid=False, zeroline=False)
    return figure.update_yaxes(tickformat=metric.ticks)


def metadata_ranking(ranking: MetadataRanking) -> go.Figure:
    """Each column's skill with its 95% interval, best first. Grey ones are not shown to beat guessing.

    Parameters
    ----------
    ranking : MetadataRanking
        From `rank_metadata`.
    """
    table = ranking.table
    rows = table[(table.index < _MOST_COLUMNS) | (table["column"] == THE_LABEL)].reset_index(drop=True)
    is_label = rows["column"] == THE_LABEL
    hidden = f" ({len(table) - len(rows):,} more columns are in the table)" if len(rows) < len(table) else ""
    figure = frame(f"held-out skill{hidden}", "", 110 + 32 * len(rows))
    low, skill = (rows[name].clip(lower=_LEFT_EDGE) for name in ("skill_low", "skill"))
    shades = [colour(int(own)) if told else NEUTRAL for own, told in zip(is_label, is_told(rows), strict=True)]
    figure.add_scatter(
        x=skill,
        y=rows.index,
        mode="markers",
        marker={"size": 11, "color": shades, "symbol": ["diamond" if own else "circle" for own in is_label]},
        error_x={"array": rows["skill_high"] - skill, "arrayminus": skill - low, "color": NEUTRAL, "width": 0},
        text=rows["column"].map(text),
        customdata=rows[["skill", "verdict"]].to_numpy(object),
        hovertemplate="%{text}: %{customdata[0]:.2f}, %{customdata[1]}<extra></extra>",
    )
    mark(figure, 0, "guessing", dash="dot")
    mark(figure, 1, "perfect", side="left", dash="dot")
    names = short_names(rows["column"].tolist())
    figure.update_yaxes(tickvals=list(rows.index), ticktext=names, range=[len(rows) - 0.5, -0.5], zeroline=False)
    return figure.update_xaxes(range=[min(low.min(), 0) - 0.03, 1.03], zeroline=False)
