"""Similarities between rows taken as distributions of mass: histograms, small images and counts of species."""

import math
from functools import partial
from typing import Any

import numpy as np

from simlearn.errors import InputError
from simlearn.similarities.entry import Parameter, Params, Prepared, Similarity, State
from simlearn.similarities.items import as_frame, as_numbers, spread_sample
from simlearn.similarities.rows import (
    LAYOUT,
    fit_layout,
    manhattan_distances,
    overlaps,
    split_columns,
    squared_distances,
)

# The transport problem has a cell for each pair of pixels.
_MOST_PIXELS = 64 * 64


def _fit_bins(items: Any, params: Params) -> tuple[Params, State]:
    state = fit_layout(items)
    state["categories"] = [None] * len(state["categories"])
    _as_masses(items, state)  # refuses text and negative numbers
    return params, state


def _as_masses(items: Any, state: State) -> np.ndarray:
    """A gap holds no mass."""
    masses = np.nan_to_num(split_columns(items, state)[0])
    if (masses < 0).any():
        row, position = np.argwhere(masses < 0)[0]
        raise InputError(
            f"Item {row + 1} has {masses[row, position]:g} in column {position + 1}, but a count cannot be negative."
        )
    return masses


def _as_shares(items: Any, state: State) -> np.ndarray:
    """Rows that sum to 1. A row without any mass is spread evenly."""
    masses = _as_masses(items, state)
    masses[masses.sum(axis=1) == 0] = 1
    return np.ascontiguousarray(masses / masses.sum(axis=1, keepdims=True))


def _guess_image_width(items: Any, bins: int) -> int:
    if getattr(items, "ndim", 2) == 3:
        return items.shape[2]
    side = math.isqrt(bins)
    if side < 4 or side**2 != bins:
        return 1
    rows = np.nan_to_num(as_numbers(as_frame(items)))
    rows = rows[spread_sample(len(rows), 500)]
    # In an image, the value one line further on is a neighbour; in a histogram it is further than half a line on.
    line_on, half_a_line_on = (np.abs(rows[:, lag:] - rows[:, :-lag]).mean() for lag in (side, side // 2))
    return side if line_on < 0.9 * half_a_line_on else 1


def _fit_ground(items: Any, params: Params) -> tuple[Params, State]:
    _, state = _fit_bins(items, params)
    bins = len(state["categories"])
    width = params["image_width"] or _guess_image_width(items, bins)
    if bins % width:
        raise InputError(f"{bins:,} columns do not make an image {width} wide. Give an image_width that divides them.")
    is_image = 1 < width < bins
    if is_image and bins > _MOST_PIXELS:
        raise InputError(f"'emd' takes images of up to {_MOST_PIXELS:,} pixels, and these have {bins:,}. Shrink them.")
    return {"image_width": width}, state | {"costly": is_image}


def image_width_of(items: Any, params: Params) -> int:
    """The pixels per line that a similarity's `params` give, or else a guess. It is 1 for rows that are no images."""
    if "image_width" in params:
        return params["image_width"]
    values = as_numbers(as_frame(items))
    could_be_image = values.shape[1] <= _MOST_PIXELS
    return _guess_image_width(values, values.shape[1]) if could_be_image else 1


def _earth_movers(a: np.ndarray, b: np.ndarray, params: Params, _: State) -> np.ndarray:
    width, bins = params["image_width"], a.shape[1]
    if width in (1, bins):
        return manhattan_distances(a.cumsum(axis=1), b.cumsum(axis=1))
    line, column = np.divmod(np.arange(bins), width)
    pixels = column + 1j * line
    return np.array([[_transport_cost(source - target, pixels) for target in b] for source in a])


def _transport_cost(surplus: np.ndarray, pixels: np.ndarray) -> float:
    """Under a metric, mass that both images have in a pixel stays there: only the difference moves."""
    from ot import emd

    gives, takes = surplus > 0, surplus < 0
    if not (gives.any() and takes.any()):
        return 0.0
    moved = surplus[gives].sum()
    lengths = np.abs(pixels[gives, None] - pixels[takes])
    plan = emd(
        surplus[gives] / moved,
        surplus[takes] / surplus[takes].sum(),
        lengths,
        numItermax=10_000_000,
        center_dual=False,
        check_marginals=False,
    )
    return float(moved * np.vdot(plan, lengths))


on_histograms = partial(
    Similarity,
    takes="numbers",
    suits=("counts",),
    gaps="they hold no mass",
    prepare=_as_shares,
    stores=LAYOUT,
    prepared=lambda state: Prepared("numbers", len(state["categories"])),
)
_IMAGE_WIDTH = Parameter(
    "image_width",
    "pixels per line, or 1 for a histogram; by default guessed",
    int,
    bounds=(1, None),
    to_try=None,
    from_file=lambda hints: hints.image_width,
)

EMD = on_histograms(
    name="emd",
    description="earth mover's distance: the least work that turns one histogram or small image into the other",
    kind="distance",
    parameters=(_IMAGE_WIDTH,),
    costly=True,
    fit=_fit_ground,
    compare=_earth_movers,
    stores={**LAYOUT, "costly": "flag"},
    is_consistent=lambda params, state: len(state["categories"]) % params["image_width"] == 0,
)
INTERSECTION = on_histograms(
    name="intersection",
    description="histogram intersection: the share of their mass that two rows have in the same bins",
    kind="similarity",
    fit=_fit_bins,
    # min(a, b) = (a + b - |a - b|) / 2, and each row sums to 1.
    compare=lambda a, b, *_: np.maximum(1 - manhattan_distances(a, b) / 2, 0),
)


def _bray_curtis(a: np.ndarray, b: np.ndarray, *_: Any) -> np.ndarray:
    """Two empty samples are alike."""
    totals = np.add.outer(a.sum(axis=1), b.sum(axis=1))
    return manhattan_distances(a, b) / np.where(totals > 0, totals, 1)


def _jaccard(a: np.ndarray, b: np.ndarray, *_: Any) -> np.ndarray:
    return np.where(np.logical_or.outer(a.any(axis=1), b.any(axis=1)), 1 - overlaps(a, b), 0.0)


def _fit_pseudocount(items: Any, params: Params) -> tuple[Params, State]:
    _, state = _fit_bins(items, params)
    if (pseudocount := params["pseudocount"]) is None:
        masses = _as_masses(items, state)
        are_counts = (masses == np.floor(masses)).all()
        pseudocount = 0.0 if masses.all() else 1.0 if are_counts else float(masses[masses > 0].min() / 2)
    return {"pseudocount": pseudocount}, state | {"pseudocount": pseudocount}


def _centred_log_ratios(items: Any, state: State) -> np.ndarray:
    masses = _as_masses(items, state) + state["pseudocount"]
    if not masses.all():
        raise InputError(
            f"Item {masses.all(axis=1).argmin() + 1} has a 0, which has no logarithm. Use 'aitchison' with a "
            "pseudocount above 0."
        )
    logarithms = np.log(masses)
    return np.ascontiguousarray(logarithms - logarithms.mean(axis=1, keepdims=True))


BRAY_CURTIS = on_histograms(
    name="bray-curtis",
    description="the Bray-Curtis dissimilarity: the share of two samples' counts that they do not have in common",
    kind="distance",
    parameters=(Parameter("relative", "divide each sample by its total first", bool, False),),
    fit=lambda items, params: (params, _fit_bins(items, params)[1] | params),
    prepare=lambda items, state: np.ascontiguousarray((_as_shares if state["relative"] else _as_masses)(items, state)),
    compare=_bray_curtis,
    stores={**LAYOUT, "relative": "flag"},
    is_consistent=lambda params, state: params["relative"] == state["relative"],
)
JACCARD = on_histograms(
    name="jaccard",
    description="Jaccard's distance: of the columns that are above 0 in either row, the share that are so in only one",
    kind="distance",
    suits=("counts", "fingerprints"),
    quick_on_many_columns=True,
    fit=_fit_bins,
    prepare=lambda items, state: np.ascontiguousarray(_as_masses(items, state) > 0, dtype=np.float64),
    compare=_jaccard,
)
AITCHISON = on_histograms(
    name="aitchison",
    description="Aitchison's distance: the Euclidean distance between centred log-ratios",
    kind="distance",
    parameters=(
        Parameter(
            "pseudocount",
            "added to every value; by default 1 for counts, half the least proportion, or 0 if no value is 0",
            float,
            bounds=(0, None),
        ),
    ),
    quick_on_many_columns=True,
    fit=_fit_pseudocount,
    prepare=_centred_log_ratios,
    compare=lambda a, b, *_: np.sqrt(squared_distances(a, b)),
    stores={**LAYOUT, "pseudocount": "number"},
    is_consistent=lambda params, state: params["pseudocount"] == state["pseudocount"],
)
