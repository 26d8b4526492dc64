"""Computing the pairs of a costly measure: each once, whichever thread asks, on as many workers as there are."""

import threading
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import replace
from typing import Any

import numpy as np

from simlearn.parallel import is_serial, run_jobs
from simlearn.progress import report
from simlearn.similarities import Measure

# 9 bytes each. Further columns are computed whenever they are asked for.
_MOST_REMEMBERED = 100_000_000
_SECONDS_PER_JOB, _LEAST_JOBS = 0.5, 16

_WORKERS: ContextVar[int | None] = ContextVar("workers", default=1)

_Line = tuple[np.ndarray, np.ndarray]
"""Some rows and one column, or one row and some columns."""


@contextmanager
def pairs_on(n_jobs: int | None) -> Iterator[None]:
    """Within the block, a costly similarity's pairs go to so many workers."""
    is_serial(n_jobs)  # refuses a wrong value
    token = _WORKERS.set(n_jobs)
    try:
        yield
    finally:
        _WORKERS.reset(token)


class PairMemo:
    """It keeps whole columns, so n items and m landmarks take n x m cells."""

    def __init__(self, measure: Measure, items: Any) -> None:
        self.measure, self.items = measure, items
        self.seconds_per_pair = 0.0
        self.calls = 0
        """How many pairs have been computed."""
        count = items.shape[0]
        self._slots, self._used = np.full(count, -1), 0
        self._values, self._is_known = np.empty((0, count)), np.empty((0, count), dtype=bool)
        self._table, self._computing = threading.Lock(), threading.Lock()

    def block(self, rows: np.ndarray, columns: np.ndarray, wanted: np.ndarray | None = None) -> np.ndarray:
        """The values of rows x columns. With the mask `wanted`, the two must be sorted, and other cells may be NaN."""
        (rows, of_row), (columns, of_column) = (np.unique(side, return_inverse=True) for side in (rows, columns))
        values, is_known = self._look_up(rows, columns)
        if not is_known.all():
            with self._computing:
                values = self._completed(rows, columns, wanted)
        return values[np.ix_(of_row, of_column)]

    def take_as_symmetric(self) -> None:
        self.measure = replace(self.measure, tested_symmetric=True)

    def __getstate__(self) -> dict[str, Any]:
        with self._table:
            state = vars(self) | {"_values": self._values[: self._used], "_is_known": self._is_known[: self._used]}
        return {name: value for name, value in state.items() if name not in ("_table", "_computing")}

    def __setstate__(self, state: dict[str, Any]) -> None:
        # joblib hands a worker its large arrays read-only.
        tables = {name: np.array(state[name]) for name in ("_slots", "_values", "_is_known")}
        vars(self).update(state | tables, _table=threading.Lock(), _computing=threading.Lock())

    def _look_up(self, rows: np.ndarray, columns: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        values, is_known = np.full((len(rows), len(columns)), np.nan), np.zeros((len(rows), len(columns)), dtype=bool)
        sides = [(values.T, is_known.T, columns, rows)]
        if self.measure.symmetric:
            sides.append((values, is_known, rows, columns))
        with self._table:
            for found, is_found, lines, others in sides:
                has_slot = self._slots[lines] >= 0
                cells = np.ix_(self._slots[lines[has_slot]], others)
                found[has_slot] = np.where(is_here := self._is_known[cells], self._values[cells], found[has_slot])
                is_found[has_slot] |= is_here
        return values, is_known

    def _completed(self, rows: np.ndarray, columns: np.ndarray, wanted: np.ndarray | None) -> np.ndarray:
        values, is_known = self._look_up(rows, columns)  # another thread may have been at work
        is_needed = ~is_known if wanted is None else wanted & ~is_known
        square = np.ix_(*np.intersect1d(rows, columns, assume_unique=True, return_indices=True)[1:])
        if self.measure.symmetric:
            is_needed[square] = np.triu(is_needed[square])
        jobs = self._jobs(is_needed)
        used = np.union1d(rows, columns)
        in_used = np.searchsorted(used, rows), np.searchsorted(used, columns)
        sent = (([(in_used[0][down], in_used[1][across]) for down, across in job],) for job in jobs)
        report(0.0, "Comparing the items")
        answers = run_jobs(_compare, (self.measure, self.items[used]), sent, _WORKERS.get()) if jobs else iter(())
        for done, lines in enumerate(answers):
            for (down, across), (line, calls) in zip(jobs[done], lines, strict=True):
                values[np.ix_(down, across)] = line
                self._keep(rows[down], columns[across], line)
                self.calls += calls
            report((done + 1) / len(jobs), "Comparing the items")
        if self.measure.symmetric:
            values[square] = np.where(is_needed[square].T, values[square].T, values[square])
        return values

    def _jobs(self, is_needed: np.ndarray) -> list[list[_Line]]:
        """Lines run along the longer side, so that requests stay few. A job is short, so that it can be stopped."""
        size = int(max(1, min(_SECONDS_PER_JOB / max(self.seconds_per_pair, 1e-9), is_needed.sum() / _LEAST_JOBS)))
        is_wide = is_needed.shape[0] < is_needed.shape[1]
        jobs: list[list[_Line]] = []
        filled = size
        for number, cells in enumerate(is_needed if is_wide else is_needed.T):
            others = np.flatnonzero(cells)
            for start in range(0, len(others), size):
                one, some = np.array([number]), others[start : start + size]
                if filled + len(some) > size:
                    jobs.append([])
                    filled = 0
                jobs[-1].append((one, some) if is_wide else (some, one))
                filled += len(some)
        return jobs

    def _keep(self, rows: np.ndarray, columns: np.ndarray, values: np.ndarray) -> None:
        if self.measure.symmetric and len(rows) < len(columns):
            rows, columns, values = columns, rows, values.T
        with self._table:
            most = min(len(self._slots), _MOST_REMEMBERED // len(self._slots))
            new = columns[self._slots[columns] < 0][: most - self._used]
            self._slots[new] = self._used + np.arange(len(new))
            self._used += len(new)
            if self._used > len(self._values):
                more = ((0, min(2 * self._used, most) - len(self._values)), (0, 0))
                self._values, self._is_known = np.pad(self._values, more), np.pad(self._is_known, more)
            has_slot = self._slots[columns] >= 0
            cells = np.ix_(self._slots[columns[has_slot]], rows)
            self._values[cells], self._is_known[cells] = values.T[has_slot], True


def _compare(shared: tuple[Measure, Any], lines: list[_Line]) -> list[tuple[np.ndarray, int]]:
    measure, items = shared
    return [measure.compare_and_count(items[rows], items[columns]) for rows, columns in lines]
