"""Computing every pair of some items under a costly measure, once, on as many workers as there are."""

from typing import Any

import numpy as np

from simlearn.data.sources.item_source import ItemSource
from simlearn.parallel import run_jobs
from simlearn.progress import report
from simlearn.similarities import Measure

_SECONDS_PER_JOB = 0.5
_LEAST_JOBS = 16

_Line = tuple[int, np.ndarray]
"""A row, and the columns that it still lacks."""


def all_pairs(source: ItemSource, items: np.ndarray, n_jobs: int | None) -> np.ndarray:
    """The raw values among `items`, gaps filled. The memo, if any, gives what it has and keeps each row as it comes."""
    measure, memo = source.comparisons.measure, source.comparisons.memo
    shape = (len(items), len(items))
    values, is_known = (np.zeros(shape), np.zeros(shape, dtype=bool)) if memo is None else memo.known(items)
    is_needed = np.triu(~is_known) if measure.symmetric else ~is_known

    counts = is_needed.sum(axis=1)
    per_job = max(1.0, min(_SECONDS_PER_JOB / max(source.seconds_per_pair, 1e-9), counts.sum() / _LEAST_JOBS))
    rows = np.flatnonzero(counts)
    batches = np.split(rows, np.flatnonzero(np.diff(counts[rows].cumsum() // per_job)) + 1) if len(rows) else []
    jobs = (([(int(row), np.flatnonzero(is_needed[row])) for row in batch],) for batch in batches)
    for done, lines in enumerate(run_jobs(_compare, (measure, source.comparisons.items[items]), jobs, n_jobs)):
        for row, line in zip(batches[done], lines, strict=True):
            values[row, is_needed[row]] = line
            if measure.symmetric:
                values[is_needed[row], row] = line
            if memo is not None:
                memo.store(items[row], items[is_needed[row]], line)
        report((done + 1) / len(batches), "Comparing the items")
    return source.filling(values)


def _compare(shared: tuple[Measure, Any], lines: list[_Line]) -> list[np.ndarray]:
    measure, items = shared
    return [measure.compare(items[np.array([row])], items[columns])[0] for row, columns in lines]
