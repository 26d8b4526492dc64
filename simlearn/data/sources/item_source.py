"""A similarity of items as a source of blocks."""

import time
import uuid
from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from simlearn.data.reading import Reading, Topic, found, noted
from simlearn.data.scale import Filling, UnitMap, fit_filling, fit_scale
from simlearn.data.sources.pair_memo import PairMemo, pairs_on
from simlearn.errors import InputError
from simlearn.io.patterns import kind_from_diagonal
from simlearn.progress import step
from simlearn.similarities import SIMILARITIES, Measure
from simlearn.similarities.items import spread_sample, take_items

_SAMPLE = 1000
_COSTLY_SAMPLE = 32
# A function that is lopsided in one pair of ten would pass with a chance under 1%.
_PAIRS_IN_BOTH_DIRECTIONS, _LEAST_TELLING_PAIRS = 48, 8


@dataclass(frozen=True, eq=False)
class ItemSource:
    measure: Measure
    items: Any
    """As the measure prepared them."""
    originals: Any
    """The items as they were given."""
    filling: Filling
    seconds_per_pair: float
    memo: PairMemo | None
    """For a costly measure. Any subset of the items shares it."""
    places: np.ndarray
    """Each item's position in `memo` or in `all_values`."""
    all_values: np.ndarray | None
    """Kept for a few strings, which may be whole genomes that every block would read again."""

    def raw_block(self, rows: np.ndarray, columns: np.ndarray) -> np.ndarray:
        if self.all_values is not None:
            return self.filling(self.all_values[np.ix_(self.places[rows], self.places[columns])])
        if self.memo is not None:
            return self.filling(self.memo.block(self.places[rows], self.places[columns]))
        return self.filling(self.measure.compare(self.items[rows], self.items[columns]))

    def links(self) -> None:
        return None

    def take(self, rows: np.ndarray) -> "ItemSource":
        return replace(
            self, items=self.items[rows], originals=take_items(self.originals, rows), places=self.places[rows]
        )

    def contents(self) -> Iterator[Any]:
        if self.measure.function is not None:
            # What a function depends on cannot be seen, so its dataset shares a digest with no other.
            yield uuid.uuid4().hex
            return
        yield from (self.measure.name, repr(self.measure.params), *self.measure.state.values(), self.items)


def _cheap_sample(measure: Measure, items: Any) -> tuple[np.ndarray, float]:
    """Every pair of `items`, and the seconds for one. The first row pays for imports, so the clock starts after it."""
    first_row, started = measure.compare(items[:1], items), time.perf_counter()
    others = measure.compare(items[1:], items)
    return np.vstack([first_row, others]), (time.perf_counter() - started) / max(others.size, 1)


def _costly_sample(memo: PairMemo, chosen: np.ndarray) -> tuple[np.ndarray, float]:
    """The same in as few calls as may be. It also finds out whether a function is symmetric."""
    is_upper = ~np.tri(len(chosen), k=-1, dtype=bool)
    memo.block(chosen[:1], chosen[:1])
    started = time.perf_counter()
    upper = memo.block(chosen, chosen, is_upper)
    memo.seconds_per_pair = (time.perf_counter() - started) / is_upper.sum()
    if not memo.measure.symmetric and _is_symmetric(memo, chosen, upper):
        memo.take_as_symmetric()
    return memo.block(chosen, chosen), memo.seconds_per_pair


def _is_symmetric(memo: PairMemo, chosen: np.ndarray, upper: np.ndarray) -> bool:
    """Pairs at the commonest value, such as 0 for no hit, prove little. The others are tried over their whole range."""
    rows, columns = np.triu_indices(len(chosen), k=1)
    values = upper[rows, columns]
    distinct, counts = np.unique(values, return_counts=True)
    telling = np.flatnonzero(np.isfinite(values) & (values != distinct[counts.argmax()])) if len(values) else rows
    if len(telling) < _LEAST_TELLING_PAIRS:
        return False
    ranks = np.linspace(0, len(telling) - 1, _PAIRS_IN_BOTH_DIRECTIONS).astype(int)
    tried = telling[np.argsort(values[telling])[ranks]]
    is_tried = np.zeros(upper.shape, dtype=bool)
    is_tried[columns[tried], rows[tried]] = True
    return np.allclose(memo.block(chosen, chosen, is_tried)[is_tried], upper.T[is_tried], rtol=1e-9, atol=0.0)


def open_items(measure: Measure, items: Any, scale: str) -> tuple[ItemSource, UnitMap, Reading]:
    """Prepare the items, and fit the filling of gaps and the map into [-1, 1] on a sample of their pairs."""
    prepared = measure.prepare(items)
    count, memo = prepared.shape[0], PairMemo(measure, prepared) if measure.costly else None
    chosen = spread_sample(count, _SAMPLE if memo is None else _COSTLY_SAMPLE)
    if memo is None:
        sample, seconds_per_pair = _cheap_sample(measure, prepared[chosen])
    else:
        with pairs_on(1), step(0.0, 0.0):
            sample, seconds_per_pair = _costly_sample(memo, chosen)
        measure = memo.measure
    if np.isnan(sample).all():
        raise InputError(
            f"The similarity {measure.name!r} gave NaN for every pair that was tried. It must give numbers."
        )
    if measure.kind_is_open:
        measure = replace(measure, kind=kind_from_diagonal(sample)[0] or "similarity", kind_is_open=False)
    all_values = sample if measure.takes == "strings" and memo is None and len(chosen) == count else None
    values = sample[~np.eye(len(chosen), dtype=bool)]
    reading = Reading()
    if unknown := int((~np.isfinite(values)).sum()):
        reading = noted(
            f"{measure.name!r} has no finite value for {100 * unknown / len(values):.3g}% of the pairs tried. "
            "NaN and an infinite distance count as far."
        )
    if len(chosen) < count:
        # A sample misses the closest pairs, which matter most: leave room up to an item's likeness to itself.
        values = np.append(values, np.median(sample.diagonal()))
    filling = fit_filling(values, measure.kind, "far")
    source = ItemSource(measure, prepared, items, filling, seconds_per_pair, memo, np.arange(count), all_values)
    return source, UnitMap(filling, fit_scale(filling(values), measure.kind, scale)), reading


def describe_measure(measure: Measure, why: str = "") -> Reading:
    if measure.function is not None:
        return found(Topic.SIMILARITY, measure.name, f"Your own function, taken as a {measure.kind}.")
    settings = ", ".join(
        f"{name} = {value:.4g}" if isinstance(value, float) else f"{name} = {str(value).lower()}"
        for name, value in measure.params.items()
    )
    reason = f"{why} The {measure.kind} is {SIMILARITIES[measure.name].description}.".strip()
    return found(Topic.SIMILARITY, f"{measure.name} ({settings})" if settings else measure.name, reason)
