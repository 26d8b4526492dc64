"""The items as dots: on the similarity's own map, and in the landmark embedding."""

from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np
import pandas as pd
import plotly.graph_objects as go

from simlearn.data import Dataset
from simlearn.data.item_info import natural_key
from simlearn.data.loading.annotations import real_name
from simlearn.data.numeric import as_scale
from simlearn.errors import InputError, name_some
from simlearn.plots.style import (
    MOST_COLOURED,
    NEUTRAL,
    OTHER_CLASSES,
    class_colours,
    colour,
    frame,
    mark,
    most_mistaken,
    short_names,
    text,
)
from simlearn.studies.embedding import EmbeddingView
from simlearn.studies.item_map import ItemMap

RIGHT, WRONG, MARGIN, RESIDUAL = "right", "wrong", "held-out margin", "residual"

_MARKERS: dict[str, dict[str, Any]] = {
    "item": {"symbol": "circle", "size": 7, "opacity": 0.85},
    "fitted": {"symbol": "circle-open", "size": 6, "opacity": 0.7},
    "held out": {"symbol": "circle", "size": 8},
    "landmark": {"symbol": "diamond", "size": 8, "line": {"color": "#444444", "width": 1}},
}
_MOST_CONFUSED, _FEW_NUMBERS, _SMALL, _TINY = 6, 4, 0.55, 0.3
# Past this many, a browser needs its graphics card to stay smooth.
_MOST_WITHOUT_WEBGL, _MOST_LARGE_DOTS, _MOST_SMALL_DOTS = 5_000, 1_500, 15_000
_UNLABELLED, _MARKED = "#B0B0B0", "#00A3A3"
# Plasma without its ends, which vanish on black and on white.
_BY_VALUE = ["#5B3CC4", "#9C2FA6", "#CC4778", "#ED7953", "#F5B32B"]
_AROUND_ZERO = ["#D55E00", "#C9C9C9", "#0072B2"]
_ROOM_FOR_A_NAME, _LONGEST_ON_THE_MAP = 0.09, 14

_Kind = tuple[str | None, str | None, np.ndarray]
"""A name in the legend, a colour (None: by the number), and which points have them."""


def item_map(found: ItemMap, data: Dataset, colour_by: Any = None, landmarks: Iterable[Any] = ()) -> go.Figure:
    """Every item on the similarity's own map. A point's `customdata` is its row.

    Parameters
    ----------
    found : ItemMap
        From `map_items`.
    data : Dataset
        The one that was mapped.
    colour_by : str or Series, optional
        A column of the metadata, or values by id. By default, the label.
    landmarks : list of ids
        Items to mark with a diamond, such as a model's `landmark_ids`.
    """
    titles = ["t-SNE 1", "t-SNE 2"]
    if found.explained is not None:
        titles = [f"PCo{number} ({share:.1%})" for number, share in enumerate(found.explained, start=1)]
    points = found.points.assign(role=np.where(found.points["id"].isin(list(landmarks)), "landmark", "item"))
    figure = _dots(points, ["x", "y"], titles, colours_of(data, colour_by))
    return figure.update_yaxes(scaleanchor="x")


def colours_of(data: Dataset, colour_by: Any = None) -> pd.Series:
    """By id: numbers, or categories in their order. Its name heads the legend."""
    ids = data.named_by_index().ids
    if colour_by is None:
        name = real_name(data.origin.label_column) or ("class" if data.values is None else "target")
        return _labels(pd.Series(data.labels, ids, name=name), data.classes if data.values is None else None)
    if not isinstance(colour_by, pd.Series):
        if colour_by not in (about := data.described).columns:
            raise InputError(
                f"There is no column {colour_by!r} to colour by. There are: {name_some(about.columns, 20)}."
            )
        colour_by = about[colour_by].set_axis(ids)
    return _numbers_or_categories(colour_by)


def _numbers_or_categories(colour_by: pd.Series) -> pd.Series:
    if isinstance(colour_by.dtype, pd.CategoricalDtype) or colour_by.name in (MARGIN, RESIDUAL):
        return colour_by
    distinct = colour_by.dropna().unique()
    numbers = as_scale(colour_by) if len(distinct) > _FEW_NUMBERS else None
    if numbers is not None and (len(distinct) > MOST_COLOURED or (numbers % 1 > 0).any()):  # few whole ones are codes
        return pd.Series(numbers, colour_by.index, name=colour_by.name)
    return _labels(colour_by, sorted(distinct, key=natural_key))


def _labels(values: pd.Series, order: Sequence[Any] | None) -> pd.Series:
    if order is None:
        return values.astype(float)
    return values.astype(object).astype(pd.CategoricalDtype(pd.Index(list(order), dtype=object, tupleize_cols=False)))


def embedding(
    view: EmbeddingView,
    classes: Sequence[Any],
    dimensions: int = 2,
    margin_of: Any = None,
    highlight: Sequence[Any] | None = None,
    colours: pd.Series | None = None,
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
    colours : Series, optional
        Numbers or categories by id, in place of the labels.
    """
    points, columns = places_in(view, margin_of)
    if margin_of is None:
        titles = [f"principal component {n}" if dimensions == 2 else f"PC {n}" for n in (1, 2, 3)]
    else:
        titles = [f"learned score for {short_names([margin_of])[0]}", "main direction left over", "next"]
    if colours is None:
        is_number = view.task == "regression"
        labels = points.set_index("id")["label"].rename("target" if is_number else "class")
        colours = _labels(labels, None if is_number else classes)
        if highlight is None and not is_number:
            highlight = most_mistaken(view.margins["label"], view.margins["margin"])
            highlight = sorted(highlight, key=lambda label: label != margin_of)[:_MOST_CONFUSED]
    else:
        colours = _numbers_or_categories(colours)
    points = points.assign(role=points["role"].replace("unlabelled", "held out"))
    figure = _dots(points, columns[:dimensions], titles, colours, highlight)
    if dimensions == 3:
        figure.update_layout(scene={f"{axis}axis_title": title for axis, title in zip("xyz", titles, strict=True)})
    elif margin_of is not None:
        mark(figure, 0, "0", dash="solid")
    return figure


def places_in(view: EmbeddingView, margin_of: Any) -> tuple[pd.DataFrame, list[str]]:
    """The points, and the columns of their three axes."""
    if margin_of is None:
        return view.points, ["pc1", "pc2", "pc3"]
    return view.along_margin(margin_of), ["score", "rest1", "rest2"]


def _dots(
    points: pd.DataFrame, axes: list[str], titles: list[str], colours: pd.Series, highlight: Sequence[Any] | None = None
) -> go.Figure:
    """`points` has an id and a role for each row."""
    figure, values = frame(titles[0], titles[1], height=440), colours.reindex(points["id"])
    trace = go.Scatter3d if len(axes) == 3 else _flat_trace(len(points))
    zoom = _SMALL if len(axes) == 3 or len(points) > _MOST_LARGE_DOTS else 1
    zoom = _TINY if len(points) > _MOST_SMALL_DOTS else zoom  # or the last class would cover the others
    places, roles = points[axes].to_numpy(np.float32), points["role"].to_numpy()
    kinds = [kind for kind in _kinds(figure, values, highlight) if kind[2].any()]
    ids, nowhere = points["id"].map(text).to_numpy(object), {axis: [None] for axis in "xyz"[: len(axes)]}
    for role, marker in _MARKERS.items():
        for number, (name, shade, is_member) in enumerate(kinds):
            if not len(rows := np.flatnonzero(is_member & (roles == role))):
                continue
            look = (
                marker
                | {"size": marker["size"] * (max(zoom, _SMALL) if role == "landmark" else zoom)}
                | ({"opacity": 0.35} if shade == NEUTRAL else {})
            )
            look |= {"color": shade} if shade else {"color": values.to_numpy(float)[rows], "coloraxis": "coloraxis"}
            about = "%{meta[0]}" if shade else "%{marker.color:,.6~g}"
            figure.add_trace(
                trace(
                    **dict(zip("xyz", places[rows].T, strict=False)),
                    mode="markers",
                    marker=look,
                    customdata=rows.astype(np.int32),
                    hovertext=ids[rows],
                    meta=[name],
                    hovertemplate=f"%{{hovertext}}<br>{about}<extra>{'' if role == 'item' else role}</extra>",
                    legendgroup=f"class {number}",
                    showlegend=False,
                )
            )
    for number, (name, shade, _) in enumerate(kinds):
        if shade:
            key = {"name": name, "legendgroup": f"class {number}", "legend": "legend" if kinds[-1][1] else "legend2"}
            figure.add_trace(trace(**nowhere, **key, mode="markers", marker={"color": shade, "size": 9}))
    for role in (role for role in _MARKERS if role != "item" and role in roles):
        look = _MARKERS[role] | {"color": NEUTRAL}
        figure.add_trace(trace(**nowhere, name=role, legend="legend2", mode="markers", marker=look))
    if len(axes) == 2:
        _name_the_clusters(figure, places, kinds)
    above = {"orientation": "h", "x": 0, "y": 1, "yanchor": "bottom", "itemclick": False}
    legend = {"title": short_names([colours.name or ""])[0], "tracegroupgap": 0}
    figure.update_xaxes(zeroline=False, showgrid=False).update_yaxes(zeroline=False, showgrid=False)
    return figure.update_layout(legend=legend, legend2=above, showlegend=True)


def _flat_trace(count: int) -> Any:
    return go.Scattergl if count > _MOST_WITHOUT_WEBGL else go.Scatter


def _kinds(figure: go.Figure, values: pd.Series, highlight: Sequence[Any] | None) -> list[_Kind]:
    """Grey comes first, and so lies underneath."""
    is_known = values.notna().to_numpy()
    unknown: _Kind = ("(none)", _UNLABELLED, ~is_known)
    if not isinstance(values.dtype, pd.CategoricalDtype):
        low, high = values.quantile([0.02, 0.98])  # a few extreme values would leave one colour for all the rest
        scale = {"colorscale": _BY_VALUE, "cmin": low, "cmax": high}
        if values.name in (MARGIN, RESIDUAL):
            scale = {"colorscale": _AROUND_ZERO, "cmin": -max(-low, high), "cmax": max(-low, high)}
        title = {"text": short_names([values.name or ""])[0], "side": "right"}
        figure.update_layout(coloraxis=scale | {"colorbar": {"title": title, "thickness": 12}})
        return [unknown, (None, None, is_known)]
    classes = list(values.cat.categories)
    colours = class_colours(classes, values.value_counts().index.tolist() if highlight is None else highlight)
    if classes == [RIGHT, WRONG]:
        colours = {RIGHT: colour(4), WRONG: colour(5)}
    members = [values.isin([label]).to_numpy() for label in colours]
    others: _Kind = (OTHER_CLASSES, NEUTRAL, is_known & ~values.isin(list(colours)).to_numpy())
    return [others, unknown, *zip(short_names(list(colours)), colours.values(), members, strict=True)]


def _name_the_clusters(figure: go.Figure, places: np.ndarray, kinds: list[_Kind]) -> None:
    """Many colours are hard to match with a legend. So a class that keeps together is named where it lies."""
    scaled, taken = places / np.maximum(np.ptp(places, axis=0), 1e-30), list[np.ndarray]()
    for name, shade, is_member in kinds if len(kinds) > 3 else ():
        if name is None or shade in (NEUTRAL, _UNLABELLED) or len(name) > _LONGEST_ON_THE_MAP:
            continue
        middle = np.median(scaled[is_member], axis=0)
        is_near = np.abs(scaled - middle).max(axis=1) < _ROOM_FOR_A_NAME
        is_its_place = is_near[is_member].mean() >= 0.2 and is_member[is_near].mean() >= 0.3
        if is_its_place and all(np.abs(middle - one).max() > _ROOM_FOR_A_NAME / 2 for one in taken):
            x, y = np.median(places[is_member], axis=0).tolist()
            look = {
                "bgcolor": "rgba(255,255,255,0.8)",
                "bordercolor": shade,
                "font": {"color": "#222222", "weight": 700},
            }
            figure.add_annotation(x=x, y=y, text=name, showarrow=False, **look)
            taken.append(middle)


def ring(figure: go.Figure, places: pd.DataFrame, ids: Iterable[str], size: int = 12) -> None:
    """`places` has two columns, by id. The rings take no clicks."""
    x, y = places[places.index.isin(list(ids))].to_numpy(np.float32).T
    look = {"symbol": "circle-open", "size": size, "color": _MARKED, "line_width": 2}
    # Among many dots, a lone ring would not be found.
    halo = [look | {"color": "#FFFFFF", "line_width": 8}] if len(x) == 1 and len(places) > _MOST_LARGE_DOTS else []
    for marker in (*halo, look):
        figure.add_trace(
            _flat_trace(len(places))(x=x, y=y, mode="markers", marker=marker, hoverinfo="skip", showlegend=False)
        )


def join_to_neighbours(figure: go.Figure, places: pd.DataFrame, centre: Sequence[float], ids: Iterable[str]) -> None:
    for x, y in places[places.index.isin(list(ids))].to_numpy().tolist():
        figure.add_shape(type="line", x0=centre[0], y0=centre[1], x1=x, y1=y, line={"color": _MARKED, "width": 2})


def add_new_items(figure: go.Figure, places: pd.DataFrame, reasons: pd.DataFrame, are_on_the_map: bool) -> pd.DataFrame:
    """A star for each: at its own place, or else amid its nearest training items. It gives their places, by id."""
    nearest = reasons[reasons["rank"] <= 3].join(places, on="neighbour", how="inner")
    new = nearest.groupby("id", sort=False)[list(places.columns)].mean()
    new = places[places.index.isin(new.index)] if are_on_the_map else new
    look = {"symbol": "star", "size": 12, "color": "#FFFFFF", "line": {"color": "#222222", "width": 1.2}}
    hover = {"hovertext": new.index.map(text), "hoverinfo": "text", "name": "predicted", "legend": "legend2"}
    x, y = new.to_numpy(np.float32).T
    figure.add_trace(_flat_trace(len(places) + len(new))(x=x, y=y, mode="markers", marker=look, **hover))
    return new
