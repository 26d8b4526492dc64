"""The similarity's own map of the items. It looks at no label."""

from dataclasses import dataclass, field
from typing import Any

import numpy as np
import pandas as pd
import scipy.linalg
from scipy import sparse

from simlearn.data import Dataset
from simlearn.data.neighbours import as_points, nearest
from simlearn.data.sources.base import Links
from simlearn.data.sources.cells import batches
from simlearn.data.sources.pair_memo import pairs_on
from simlearn.data.splits import as_seed
from simlearn.errors import InputError
from simlearn.evaluate.costly import can_compare_all
from simlearn.progress import Progress, report, reporting_to, step
from simlearn.results.plain import Result
from simlearn.theory.scaling import as_products, centred, symmetric_products

METHODS = {"pcoa": "PCoA", "tsne": "t-SNE"}
NEIGHBOURS_JUDGED = 10

_MOST_EXACT, _LANDMARKS, _SLOW_LANDMARKS = 4_000, 1_000, 100
_AXES_OF_THE_LANDMARK_SPACE = 30
# scikit-learn's t-SNE takes about a minute for this many.
_MOST_FOR_TSNE = 12_000
_PERPLEXITY, _ITEMS_JUDGED = 15, 500


@dataclass(frozen=True, eq=False)
class ItemMap(Result):
    """Every item's place on a flat map.

    Attributes
    ----------
    summary, notes
        How true the map is, and what to bear in mind.
    method : str
        "pcoa" or "tsne".
    points : DataFrame
        id, x and y, in row order.
    explained : tuple of float or None
        For PCoA, each axis's share of the variance.
    neighbours_kept : float
        The share of an item's ten nearest that are its ten nearest on the map too.
    """

    summary: str
    method: str
    points: pd.DataFrame = field(repr=False)
    explained: tuple[float, float] | None
    neighbours_kept: float
    notes: tuple[str, ...]

    def to_frame(self) -> pd.DataFrame:
        return self.points.copy()


def map_items(
    data: Dataset,
    method: str = "pcoa",
    *,
    n_jobs: int | None = None,
    random_state: Any = 0,
    progress: Progress | None = None,
) -> ItemMap:
    """Place every item on a flat map, so that alike items lie close. It needs no labels.

    Parameters
    ----------
    data : Dataset
        The items and their similarity.
    method : {"pcoa", "tsne"}
        PCoA keeps the large distances. t-SNE keeps more of each item's neighbours, and is slower.
    n_jobs, random_state, progress
        As in `check_goodness`.

    Returns
    -------
    ItemMap

    Examples
    --------
    >>> data = Dataset.from_matrix([[0, 3, 4], [3, 0, 5], [4, 5, 0]], None, kind="distance")
    >>> x, y = map_items(data).to_frame()[["x", "y"]].to_numpy().T
    >>> round(float(np.hypot(x[1] - x[2], y[1] - y[2])), 6)
    5.0
    """
    if not isinstance(data, Dataset):
        raise InputError(f"Expected a Dataset, from load, from_matrix or from_items, but got a {type(data).__name__}.")
    if not isinstance(method, str) or method not in METHODS:
        raise InputError(f"Unknown method {method!r} for a map. Choose one of: {', '.join(METHODS)}.")
    if method == "tsne" and len(data) < 5:
        raise InputError(f"t-SNE needs at least 5 items, and there are {len(data)}. Use PCoA.")
    order = np.random.default_rng(as_seed(random_state)).permutation(len(data))
    ids, notes = data.named_by_index().ids, list[str]()
    with reporting_to(progress), pairs_on(n_jobs):
        is_too_slow = data.costly and not can_compare_all(data)
        landmarks = order[: _SLOW_LANDMARKS if is_too_slow else _LANDMARKS if len(data) > _MOST_EXACT else None]
        with step(0.0, 0.8 if method == "pcoa" else 0.1, "Placing the items"):
            if len(landmarks) < len(data) and data.links is not None:
                places, shares = _sparse_pcoa(data.links)
            else:
                places, shares = _pcoa(data, np.sort(landmarks), _AXES_OF_THE_LANDMARK_SPACE if is_too_slow else 2)
                if len(landmarks) < len(data) and (method == "pcoa" or is_too_slow):
                    notes.append(f"Each item was placed by its values to {len(landmarks):,} random items.")
        if is_too_slow:  # neighbours are then those of the landmark space
            data = as_points(data, places / (np.abs(places).max() or 1.0))
        places = places[:, :2]
        if method == "tsne":
            with step(0.1, 0.9, "Running t-SNE"):
                places = _tsne(data, places, order)
            if len(data) > _MOST_FOR_TSNE:
                notes.append(f"t-SNE ran on {_MOST_FOR_TSNE:,} random items. The others lie beside their neighbours.")
        kept = _neighbours_kept(data, places, order[:_ITEMS_JUDGED])
    explained = (float(shares[0]), float(shares[1])) if method == "pcoa" else None
    summary = f"The {METHODS[method]} map keeps {kept:.0%} of each item's nearest neighbours."
    summary += "" if explained is None else f" Its two axes hold {sum(explained):.0%} of the variance."
    points = pd.DataFrame({"id": ids, "x": places[:, 0], "y": places[:, 1]})
    return ItemMap(summary, method, points, explained, kept, tuple(notes))


def _pcoa(data: Dataset, landmarks: np.ndarray, axes: int) -> tuple[np.ndarray, np.ndarray]:
    """The places, and each axis's share of the variance. Items that are no landmarks are added by Gower's formula."""
    values = data.raw_block if data.kind == "distance" else data.block
    square = values(landmarks, landmarks)
    levels, directions = scipy.linalg.eigh(centred(square, data.kind), overwrite_a=True, driver="evd")
    levels = np.where(levels > 1e-12 * levels.max(), levels, 0.0)[::-1]
    shares, levels, directions = levels / (levels.sum() or 1.0), levels[:axes], directions[:, ::-1][:, :axes]
    places, others = np.empty((len(data), len(levels))), np.setdiff1d(np.arange(len(data)), landmarks)
    places[landmarks] = directions * np.sqrt(levels)
    means = symmetric_products(square, data.kind).mean(axis=0)
    weights = directions * np.where(levels > 0, levels, np.inf) ** -0.5
    for batch in batches(len(others), len(landmarks), data.costly):
        report(batch.start / len(others), "Placing the items")
        places[others[batch]] = (as_products(values(others[batch], landmarks), data.kind) - means) @ weights
    return _oriented(places), shares


def _sparse_pcoa(links: Links) -> tuple[np.ndarray, np.ndarray]:
    """Few items have a link to any landmark, so all links are used."""
    from scipy.sparse.linalg import LinearOperator, eigsh

    K, count = (links.values + links.values.T) / 2, links.values.shape[0]

    def centred_times(vector: np.ndarray) -> np.ndarray:
        product = K @ (vector - vector.mean())
        return product - product.mean()

    start = np.random.default_rng(0).normal(size=count)
    levels, directions = eigsh(LinearOperator(K.shape, centred_times, dtype=float), 2, which="LA", v0=start, tol=1e-6)
    levels, directions = np.maximum(levels[::-1], 0), directions[:, ::-1]
    # Without a diagonal, the trace says nothing of the variance.
    total = max(K.trace() - K.sum() / count, levels.sum(), K.max() * count * (K.trace() == 0))
    return _oriented(directions * np.sqrt(levels)), levels / (total or 1.0)


def _oriented(places: np.ndarray) -> np.ndarray:
    """Each axis points to its longer tail, so that leaving out a few items does not mirror the map."""
    return places * np.where((places**3).sum(axis=0) < 0, -1.0, 1.0)


def _tsne(data: Dataset, start: np.ndarray, order: np.ndarray) -> np.ndarray:
    from sklearn.manifold import TSNE

    rows, others = np.sort(order[:_MOST_FOR_TSNE]), order[_MOST_FOR_TSNE:]
    perplexity, rng = min(_PERPLEXITY, (len(rows) - 2) / 3), np.random.default_rng(order[0])
    start = start[rows] / (start[rows, 0].std() or 1.0) + rng.normal(0, 0.01, (len(rows), 2))  # ties would never part
    graph = _neighbour_graph(data, rows, int(3 * perplexity + 1), rng)
    report(0.1, "Running t-SNE")
    places = np.zeros((len(data), 2))
    places[rows] = TSNE(perplexity=perplexity, metric="precomputed", init=1e-4 * start).fit_transform(graph)
    if len(others):
        near = nearest(data, others, rows, 3).positions
        places[others] = np.median(places[np.where(near >= 0, near, near[:, :1])], axis=1)
        places[others] += rng.normal(0, 0.003 * places.std(), (len(others), 2))
    return places


def _neighbour_graph(data: Dataset, rows: np.ndarray, count: int, rng: np.random.Generator) -> sparse.csr_array:
    """Each row lists itself and then its nearest. Random items fill the place of links that are missing."""
    near, own = nearest(data, rows, rows, count), np.arange(len(rows))[:, None]
    strangers = (own + rng.integers(1, len(rows), near.positions.shape)) % len(rows)
    columns = np.hstack([own, np.where(near.positions >= 0, np.searchsorted(rows, near.positions), strangers)])
    gaps = np.maximum(max(float(near.values.max()), 1.0) - near.values, 0) + 1e-9
    distances = np.hstack([np.zeros(own.shape), gaps if data.kind == "distance" else np.sqrt(gaps)])
    starts = np.arange(len(rows) + 1) * (count + 1)
    return sparse.csr_array((distances.ravel(), columns.ravel(), starts), (len(rows), len(rows)))


def _neighbours_kept(data: Dataset, places: np.ndarray, rows: np.ndarray) -> float:
    from scipy.spatial import KDTree

    count = min(NEIGHBOURS_JUDGED, len(data) - 1)
    true = nearest(data, rows, np.arange(len(data)), count).positions
    drawn = KDTree(places).query(places[rows], count + 1)[1]
    return float((true[:, :, None] == drawn[:, None, :]).sum() / max(np.count_nonzero(true >= 0), 1))
