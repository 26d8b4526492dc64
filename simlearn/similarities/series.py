"""Dynamic time warping between time series of one channel or several."""

import math
from functools import partial
from typing import Any

import numpy as np
import pandas as pd
from scipy import sparse

from simlearn.errors import InputError, as_input_error
from simlearn.similarities.entry import Parameter, Params, Prepared, Similarity, State
from simlearn.similarities.items import Nodes, as_frame, as_numbers


def _shapes(items: Any) -> list[tuple[int, ...]]:
    """The sides of each item that is a table of channels and steps. A plain series has none."""
    if isinstance(items, pd.DataFrame):
        items = items.iloc[:, 0] if items.shape[1] == 1 else ()
    if sparse.issparse(items) or isinstance(items, Nodes) or getattr(items, "ndim", 1) == 2:
        return []
    with as_input_error("An item is not a series: "):
        shapes = [np.shape(item) for item in items]
    return [shape for shape in shapes if sum(side > 1 for side in shape) > 1]


def _fit_channels(items: Any, channels: int | None) -> State:
    """Unless their number is given, the channels are the side that all items share, or else the shorter one."""
    if not (shapes := _shapes(items)):
        return {} if channels in (None, 1) else {"channels": channels, "channels_last": False}
    firsts, lasts = ({shape[side] for shape in shapes} for side in (0, -1))
    sides = [(min(own), is_last) for own, is_last in ((firsts, False), (lasts, True)) if len(own) == 1]
    if len(shapes[0]) > 2 or not (sides := [side for side in sides if channels in (None, side[0])]):
        raise InputError(
            f"'dtw' compares series that all have {channels or 'the same'} channels, but the first item has the shape "
            f"{shapes[0]}. Give each item as channels x steps."
        )
    return dict(zip(("channels", "channels_last"), min(sides), strict=True))


def _by_channel(items: Any, channels: int, is_last: bool) -> np.ndarray:
    """Items x channels x steps, with gaps after a short series. A flat row holds its table's rows end to end."""
    if shapes := _shapes(items):
        is_last = is_last if all(shape[-1 if is_last else 0] == channels for shape in shapes) else not is_last
        if odd := [shape for shape in shapes if len(shape) > 2 or shape[-1 if is_last else 0] != channels]:
            raise InputError(f"An item has the shape {odd[0]}, but the training series had {channels} channel(s).")
    rows = as_numbers(as_frame(items, ragged=True))
    if channels == 1:
        return np.array(rows[:, None], order="C")
    cells = items.iloc[:, 0] if isinstance(items, pd.DataFrame) and items.shape[1] == 1 else items
    sizes = [rows.shape[1]] * len(rows) if getattr(cells, "ndim", 1) > 1 else list(map(np.size, cells))
    series = np.full((len(rows), channels, rows.shape[1] // channels), np.nan)
    for number, (row, size) in enumerate(zip(rows, sizes, strict=True)):
        if size % channels:
            raise InputError(f"Item {number + 1} has {size:,} values, which do not make {channels} equal channels.")
        table = row[:size].reshape(-1, channels).T if is_last else row[:size].reshape(channels, -1)
        series[number, :, : size // channels] = table
    return series


def _as_series(items: Any, state: State) -> np.ndarray:
    """A row per item, step by step. Gaps at the end of all channels shorten it; the others are interpolated."""
    series = _by_channel(items, state.get("channels", 1), state.get("channels_last", False))
    for row in np.flatnonzero(np.isnan(series).any(axis=(1, 2))):
        is_known = ~np.isnan(series[row])
        if not is_known.any(axis=1).all():
            where = " in one of its channels" if is_known.any() else ""
            raise InputError(f"Item {row + 1} has no values{where}, so 'dtw' cannot compare it. Remove that row.")
        steps = np.arange(np.flatnonzero(is_known.any(axis=0))[-1] + 1)
        for values, known in zip(series[row], is_known, strict=True):
            values[steps] = np.interp(steps, np.flatnonzero(known), values[known])
    return series.swapaxes(1, 2).reshape(len(series), series.shape[1] * series.shape[2])


def _count_steps(items: Any, state: State) -> int:
    return _as_series(items, state).shape[1] // state.get("channels", 1)


def _fit(items: Any, params: Params) -> tuple[Params, State]:
    state = _fit_channels(items, params["channels"])
    steps = _count_steps(items, state)
    window = max(1, round(steps / 10)) if params["window"] is None else params["window"]
    return {"window": window} | ({"channels": state["channels"]} if state else {}), state


def _windows(_current: int, items: Any) -> list[int]:
    steps = _count_steps(items, _fit_channels(items, None))
    return [math.ceil(round(share * steps, 6)) for share in (0, 0.025, 0.05, 0.1, 0.2, 0.4, 1)]


def _compare(a: np.ndarray, b: np.ndarray, params: Params, state: State) -> np.ndarray:
    from dtaidistance import dtw, dtw_ndim

    series, channels = [row[~np.isnan(row)] for rows in (a, b) for row in rows], state.get("channels", 1)
    distance_matrix = dtw.distance_matrix
    if channels > 1:
        series = [row.reshape(-1, channels) for row in series]
        distance_matrix = partial(dtw_ndim.distance_matrix, ndim=channels)
    distances = distance_matrix(
        series,
        block=((0, len(a)), (len(a), len(series))),
        window=min(params["window"], max(a.shape[1], b.shape[1])) + 1,  # the library counts the diagonal
        compact=True,
        use_c=True,
        parallel=False,
    )
    return np.array(distances).reshape(len(a), len(b))


_CHANNELS = Parameter(
    "channels",
    "the channels of a series, which are warped together; by default the shorter side of a 2-D item",
    int,
    bounds=(1, None),
    to_try=None,
    from_file=lambda hints: hints.channels,
)
_WINDOW = Parameter(
    "window", "the most steps that a point may shift; by default a tenth of them", int, None, (0, None), _windows
)
DTW = Similarity(
    name="dtw",
    description="dynamic time warping: the Euclidean distance between two series at their best alignment",
    kind="distance",
    takes="series",
    suits=("numbers", "counts", "embeddings"),
    gaps="those at the end shorten a series, and the others are interpolated",
    parameters=(_WINDOW, _CHANNELS),
    costly=True,
    fit=_fit,
    prepare=_as_series,
    compare=_compare,
    stores={"channels": "count", "channels_last": "flag"},
    optional=("channels", "channels_last"),
    prepared=lambda _: Prepared("numbers with gaps"),
    is_consistent=lambda params, state: params.get("channels") == state.get("channels"),
)
