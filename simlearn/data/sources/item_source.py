"""A function over items as a source of blocks. A costly one computes each pair once, whichever thread asks."""

import threading
import time
import uuid
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from simlearn.data.reading import Reading, Topic, found, noted
from simlearn.data.scale import Filling, UnitMap, fit_filling, fit_scale
from simlearn.errors import InputError
from simlearn.similarities import SIMILARITIES, Measure
from simlearn.similarities.items import spread_sample, take_items

MOST_REMEMBERED = 6000
"""The most items whose pairs are remembered: 9 bytes a pair, taken only as pages are written."""

Compute = Callable[[np.ndarray, np.ndarray], np.ndarray]
_UNKNOWN, _CLAIMED, _KNOWN = 0, 1, 2

_SAMPLE = 1000
_COSTLY_SAMPLE = 32


class PairMemo:
    def __init__(self, count: int, symmetric: bool) -> None:
        self._symmetric = symmetric
        self._values = np.zeros((count, count))
        self._status = np.zeros((count, count), dtype=np.uint8)
        self._changed = threading.Condition()

    def block(self, rows: np.ndarray, columns: np.ndarray, compute: Compute) -> np.ndarray:
        """The values of rows x columns, calling `compute` for the pairs that nobody has asked for yet."""
        distinct_rows, distinct_columns = np.unique(rows), np.unique(columns)
        wanted = np.ix_(distinct_rows, distinct_columns)
        while True:
            with self._changed:
                self._changed.wait_for(lambda: self._has_work_or_is_done(wanted))
                unknown = self._status[wanted] == _UNKNOWN
            if not unknown.any():
                return self._values[np.ix_(rows, columns)]
            # One line at a time, along the longer side: threads can share a block, and calls stay few.
            if len(distinct_rows) <= len(distinct_columns):
                for row in distinct_rows[unknown.any(axis=1)]:
                    self._fill(np.array([row]), distinct_columns, compute)
            else:
                for column in distinct_columns[unknown.any(axis=0)]:
                    self._fill(distinct_rows, np.array([column]), compute)

    def known(self, items: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Among `items`: the values, and which of them have been computed."""
        with self._changed:
            return self._values[np.ix_(items, items)], self._status[np.ix_(items, items)] == _KNOWN

    def store(self, row: int, columns: np.ndarray, values: np.ndarray) -> None:
        """Take values that were computed elsewhere."""
        with self._changed:
            self._write(self._values, np.array([row]), columns, values)
            self._write(self._status, np.array([row]), columns, _KNOWN)
            self._changed.notify_all()

    def __getstate__(self) -> tuple[Any, ...]:
        with self._changed:
            known = np.flatnonzero(self._status == _KNOWN)
            return len(self._values), self._symmetric, known, self._values.flat[known]

    def __setstate__(self, state: tuple[Any, ...]) -> None:
        count, symmetric, known, values = state
        PairMemo.__init__(self, count, symmetric)
        self._values.flat[known] = values
        self._status.flat[known] = _KNOWN

    def _has_work_or_is_done(self, wanted: tuple[np.ndarray, ...]) -> bool:
        status = self._status[wanted]
        return bool((status == _UNKNOWN).any() or (status == _KNOWN).all())

    def _fill(self, rows: np.ndarray, columns: np.ndarray, compute: Compute) -> None:
        """Claim what is still unknown of one row or one column, and compute it outside the lock."""
        with self._changed:
            unknown = self._status[np.ix_(rows, columns)] == _UNKNOWN
            rows, columns = rows[unknown.any(axis=1)], columns[unknown.any(axis=0)]
            self._write(self._status, rows, columns, _CLAIMED)
        outcome = _UNKNOWN
        try:
            self._write(self._values, rows, columns, compute(rows, columns))
            outcome = _KNOWN
        finally:
            with self._changed:
                self._write(self._status, rows, columns, outcome)
                self._changed.notify_all()

    def _write(self, table: np.ndarray, rows: np.ndarray, columns: np.ndarray, values: Any) -> None:
        table[np.ix_(rows, columns)] = values
        if self._symmetric:
            table.T[np.ix_(rows, columns)] = values


@dataclass(frozen=True, eq=False)
class Comparisons:
    """The measure's values between the prepared items, with their gaps."""

    measure: Measure
    items: Any
    memo: PairMemo | None
    all_values: np.ndarray | None = None
    """Kept for a few strings, which may be whole genomes that every block would read again."""

    def read(self, rows: np.ndarray, columns: np.ndarray) -> np.ndarray:
        if self.all_values is not None:
            return self.all_values[np.ix_(rows, columns)]
        return self._compute(rows, columns) if self.memo is None else self.memo.block(rows, columns, self._compute)

    def _compute(self, rows: np.ndarray, columns: np.ndarray) -> np.ndarray:
        return self.measure.compare(self.items[rows], self.items[columns])


@dataclass(frozen=True, eq=False)
class ItemSource:
    comparisons: Comparisons
    filling: Filling
    seconds_per_pair: float
    originals: Any
    """The items as they were given."""

    def raw_block(self, rows: np.ndarray, columns: np.ndarray) -> np.ndarray:
        return self.filling(self.comparisons.read(rows, columns))

    def links(self) -> None:
        return None

    def take(self, rows: np.ndarray) -> "ItemSource":
        comparisons = _comparisons(self.comparisons.measure, self.comparisons.items[rows])
        if self.comparisons.all_values is not None:
            comparisons = replace(comparisons, all_values=self.comparisons.read(rows, rows))
        return replace(self, comparisons=comparisons, originals=take_items(self.originals, rows))

    def contents(self) -> Iterator[Any]:
        measure = self.comparisons.measure
        if measure.function is not None:
            # What a function depends on cannot be seen, so its dataset shares a digest with no other.
            yield uuid.uuid4().hex
            return
        yield from (measure.name, repr(measure.params), *measure.state.values(), self.comparisons.items)


def _comparisons(measure: Measure, prepared: Any) -> Comparisons:
    count = prepared.shape[0]
    is_remembered = measure.costly and count <= MOST_REMEMBERED
    return Comparisons(measure, prepared, PairMemo(count, measure.symmetric) if is_remembered else None)


def open_items(measure: Measure, items: Any, scale: str) -> tuple[ItemSource, UnitMap, Reading]:
    """Prepare the items, and fit the filling of gaps and the map into [-1, 1] on a sample of their pairs."""
    comparisons = _comparisons(measure, measure.prepare(items))
    count, memo = comparisons.items.shape[0], comparisons.memo
    chosen = spread_sample(count, _COSTLY_SAMPLE if measure.costly else _SAMPLE)
    # The first row pays for imports, so the clock starts after it.
    first_row, started = comparisons.read(chosen[:1], chosen), time.perf_counter()
    sample = np.vstack([first_row, comparisons.read(chosen[1:], chosen)])
    timed_pairs = len(chosen) * (len(chosen) - 1) / (2 if memo is not None and measure.symmetric else 1)
    seconds_per_pair = (time.perf_counter() - started) / max(timed_pairs, 1)
    if np.isnan(sample).all():
        raise InputError(
            f"The similarity {measure.name!r} gave NaN for every pair that was tried. It must give numbers."
        )
    if measure.takes == "strings" and not measure.costly and len(chosen) == count:
        comparisons = replace(comparisons, all_values=sample)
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
    source = ItemSource(comparisons, filling, seconds_per_pair, items)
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
