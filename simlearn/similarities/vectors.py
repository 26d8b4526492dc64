"""Similarities between rows taken as vectors, and Gower's for rows that mix numbers, categories and gaps."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np
import pandas as pd
from scipy import sparse

from simlearn.similarities.entry import Parameter, Params, Prepared, Similarity, State, multiples
from simlearn.similarities.items import as_frame, as_text, item_type, spread_sample
from simlearn.similarities.rows import (
    LAYOUT,
    VECTORS,
    cosines,
    fit_layout,
    fit_vectors,
    inner_products,
    manhattan_distances,
    overlaps,
    prepared_vectors,
    split_columns,
    squared_distances,
    squared_lengths,
    to_vectors,
)

_SAMPLE = 2000
_BAND = 100
_STANDARDIZE = Parameter(
    "standardize",
    "give every numeric column mean 0 and standard deviation 1 first",
    bool,
    True,
    # The axes of an ordination share one unit, and the later ones are rightly short.
    from_file=lambda hints: False if hints.is_ordination else None,
    rescales=("width", "gain"),
)
_UNLESS_EMBEDDED = replace(
    _STANDARDIZE,
    description=f"{_STANDARDIZE.description}; by default not for embeddings or sparse rows",
    default=None,
    from_file=lambda hints: False if hints.is_embedding or hints.is_ordination else None,
)
_WIDTH = Parameter(
    "width",
    "how far similarity reaches; by default the mean distance",
    float,
    bounds=(1e-12, None),
    to_try=partial(multiples, factors=(1 / 16, 1 / 8, 1 / 4, 1 / 2, 2, 4)),
)
_GAIN = Parameter("gain", "multiplies a.b; by default 1 / the mean of a.a", float, None, (1e-12, None))

_on_vectors = partial(
    Similarity,
    kind="similarity",
    takes="numbers",
    suits=("numbers", "counts", "mixed", "embeddings", "fingerprints"),
    gaps="a number takes its column's mean, and a category matches none",
    prepare=to_vectors,
    stores=VECTORS,
    prepared=prepared_vectors,
)

_MOST_INDICATORS = 32
_CELLS_IN_CACHE = 16_000


def _sample(items: Any, state: State) -> Any:
    vectors = to_vectors(items, state)
    return vectors[spread_sample(vectors.shape[0], _SAMPLE)]


def _fit_differences(items: Any, params: Params) -> tuple[Params, State]:
    # Differences do not see the centre, and a.a + b.b - 2 a.b keeps more digits near it.
    return params, fit_vectors(items, standardize=params["standardize"], centre=True)


def _fit_width(distances: Callable[[Any, Any], np.ndarray], items: Any, params: Params) -> tuple[Params, State]:
    params, state = _fit_differences(items, params)
    if params["width"] is None:
        sample = _sample(items, state)
        count, total = sample.shape[0], 0.0
        for start in range(0, count, _BAND):  # each pair once, in bands that stay in the cache
            between = distances(sample[start : start + _BAND], sample[start:])
            total += np.triu(between[:, :_BAND], 1).sum() + between[:, _BAND:].sum()
        mean = 2 * total / max(count * (count - 1), 1)
        params = params | {"width": float(mean) if mean >= 1e-12 else 1.0}
    return params, state


def _fit_products(items: Any, params: Params) -> tuple[Params, State]:
    if params["standardize"] is None:
        params = params | {
            "standardize": not sparse.issparse(items) and item_type(items) not in ("embeddings", "fingerprints")
        }
    state = fit_vectors(items, standardize=params["standardize"])
    if "gain" in params and params["gain"] is None:
        params = params | {"gain": 1 / (float(squared_lengths(_sample(items, state)).mean()) or 1.0)}
    return params, state


def _gaussian(a: Any, b: Any, params: Params, _: State) -> np.ndarray:
    exponents = squared_distances(a, b)
    exponents *= -0.5 / params["width"] ** 2
    return np.exp(exponents, out=exponents)


def _affine_products(a: Any, b: Any, params: Params) -> np.ndarray:
    return params["gain"] * inner_products(a, b) + params["offset"]


RBF = _on_vectors(
    name="rbf",
    description="the Gaussian exp(-d² / (2 width²)), for the Euclidean distance d",
    parameters=(_WIDTH, _STANDARDIZE),
    quick_on_many_columns=True,
    fit=partial(_fit_width, lambda a, b: np.sqrt(squared_distances(a, b))),
    compare=_gaussian,
)
LAPLACIAN = _on_vectors(
    name="laplacian",
    description="exp(-d / width), for the Manhattan distance d",
    parameters=(_WIDTH, _STANDARDIZE),
    fit=partial(_fit_width, manhattan_distances),
    compare=lambda a, b, params, _: np.exp(manhattan_distances(a, b) / -params["width"]),
)
LINEAR = _on_vectors(
    name="linear",
    description="the inner product a.b",
    parameters=(_UNLESS_EMBEDDED,),
    quick_on_many_columns=True,
    fit=_fit_products,
    compare=lambda a, b, *_: inner_products(a, b),
)
COSINE = _on_vectors(
    name="cosine",
    description="the cosine of the angle between two rows; the usual choice for embeddings",
    parameters=(replace(_STANDARDIZE, default=False, from_file=None),),
    quick_on_many_columns=True,
    fit=_fit_products,
    compare=lambda a, b, *_: cosines(a, b),
)
POLYNOMIAL = _on_vectors(
    name="polynomial",
    description="(gain a.b + offset) to the power of degree",
    parameters=(
        Parameter("degree", "the power", int, 3, (1, 10), to_try=lambda *_: (1, 2, 3, 4, 5, 7)),
        _GAIN,
        Parameter("offset", "added before the power is taken", float, 1.0, to_try=lambda *_: (0, 0.25, 0.5, 1, 2, 4)),
        _UNLESS_EMBEDDED,
    ),
    fit=_fit_products,
    compare=lambda a, b, params, _: _affine_products(a, b, params) ** params["degree"],
)
TANH = _on_vectors(
    name="tanh",
    description="tanh(gain a.b + offset), which is not a kernel",
    parameters=(
        _GAIN,
        Parameter("offset", "added inside the tanh", float, 0.0, to_try=lambda *_: (-2, -1, -0.5, 0, 0.5, 1, 2)),
        _UNLESS_EMBEDDED,
    ),
    fit=_fit_products,
    compare=lambda a, b, params, _: np.tanh(_affine_products(a, b, params)),
)
MANHATTAN = _on_vectors(
    name="manhattan",
    description="the sum of the absolute differences",
    kind="distance",
    parameters=(_STANDARDIZE,),
    fit=_fit_differences,
    compare=lambda a, b, *_: manhattan_distances(a, b),
)
TANIMOTO = _on_vectors(
    name="tanimoto",
    description="a.b / (a.a + b.b - a.b): on fingerprints, the share of set bits that both have",
    suits=("counts", "mixed", "fingerprints"),
    quick_on_many_columns=True,
    fit=lambda items, params: (params, fit_vectors(items, standardize=False)),
    compare=lambda a, b, *_: overlaps(a, b),
)


def _fit_gower(items: Any, params: Params) -> tuple[Params, State]:
    state = fit_layout(items)
    numbers, _ = split_columns(items, state)
    ranges = np.fmax.reduce(numbers, axis=0) - np.fmin.reduce(numbers, axis=0)
    for place, dtype in enumerate(as_frame(items).dtypes if isinstance(items, pd.DataFrame) else ()):
        if getattr(dtype, "ordered", False):
            state["categories"][place] = list(map(as_text, dtype.categories))
            state.setdefault("ordered", []).append(str(place))
    return params, state | {"ranges": np.where(ranges > 0, ranges, 1.0)}


def _prepare_gower(items: Any, state: State) -> np.ndarray:
    numbers, codes = split_columns(items, state)
    for column, size in enumerate(_sizes(state)):
        if size < 0:  # ranks, from 0 to 1
            codes[:, column] = np.where(codes[:, column] < 0, np.nan, codes[:, column] / max(-size - 1, 1))
    return np.hstack([numbers / state["ranges"], codes])


def _sizes(state: State) -> list[int]:
    """The number of categories in each column that has some, negated where they have an order."""
    own = ((str(place), values) for place, values in enumerate(state["categories"]) if values is not None)
    return [-len(values) if place in state.get("ordered", ()) else len(values) for place, values in own]


def _gower(a: np.ndarray, b: np.ndarray, _: Params, state: State) -> np.ndarray:
    sizes = [0] * len(state["ranges"]) + _sizes(state)
    few = {column: size for column, size in enumerate(sizes) if 0 < size <= _MOST_INDICATORS}
    others = [column for column in range(len(sizes)) if column not in few]
    agreement = (_indicators(a, few) @ _indicators(b, few).T).astype(np.float64)
    columns_of_b, step = b.T[others], max(1, _CELLS_IN_CACHE // len(b))
    for start in range(0, len(a), step):
        for values_a, values_b in zip(a[start : start + step, others].T, columns_of_b, strict=True):
            # Two category codes differ by 0 or by at least 1, so this serves them too. fmax turns a gap into 0.
            agreement[start : start + step] += np.fmax(1 - np.abs(values_a[:, None] - values_b), 0)
    if not (np.isnan(a).any() or np.isnan(b).any()):
        return agreement / len(sizes)
    compared = np.isfinite(a).astype(np.float32) @ np.isfinite(b).T.astype(np.float32)
    return np.divide(agreement, compared, out=agreement, where=compared > 0)


def _indicators(rows: np.ndarray, sizes: dict[int, int]) -> np.ndarray:
    """A 0/1 column per category, so that one matrix product counts the matches."""
    columns = [rows[:, [column]] == np.arange(size) for column, size in sizes.items()]
    return np.hstack([np.empty((len(rows), 0)), *columns], dtype=np.float32)


GOWER = Similarity(
    name="gower",
    description="the mean agreement over the columns that both rows have, for numbers and categories alike",
    kind="similarity",
    takes="table",
    suits=("numbers", "counts", "mixed"),
    gaps="a pair is compared on the columns that both have",
    fit=_fit_gower,
    prepare=_prepare_gower,
    compare=_gower,
    stores={**LAYOUT, "ranges": "divisor per number", "ordered": "words"},
    optional=("ordered",),
    prepared=lambda state: Prepared("numbers with gaps", len(state["categories"])),
)


def _hamming(a: np.ndarray, b: np.ndarray, *_: Any) -> np.ndarray:
    from scipy.spatial.distance import cdist

    equal = np.rint(a.shape[1] * (1 - cdist(a, b, "hamming")))  # a gap equals nothing
    compared = np.isfinite(a).astype(np.float32) @ np.isfinite(b).T.astype(np.float32)
    return 1 - np.divide(equal, compared, out=equal, where=compared > 0)


HAMMING = Similarity(
    name="hamming",
    description="the share of the columns that differ, among those that both rows have; for alleles and other codes",
    kind="distance",
    takes="table",
    suits=("counts", "mixed"),
    gaps="a pair is compared on the columns that both have",
    fit=lambda items, params: (params, fit_layout(items)),
    prepare=lambda items, state: np.hstack(split_columns(items, state)),
    compare=_hamming,
    stores=LAYOUT,
    prepared=lambda state: Prepared("numbers with gaps", len(state["categories"])),
)
