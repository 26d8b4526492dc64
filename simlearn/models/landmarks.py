"""The landmarks of a fitted model, apart from its training data: all that it takes to place a new item."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from simlearn.data import Blend, Dataset, UnitMap
from simlearn.io.contents import Kind
from simlearn.parallel import is_serial, run_jobs
from simlearn.similarities import Measure

_ROWS_AT_ONCE = 20_000
_JOBS_IN_PARALLEL = 16


@dataclass(frozen=True, eq=False)
class View:
    """The landmarks under one similarity. A precomputed one has no `measure` and no `items`."""

    name: str
    kind: Kind
    to_unit: UnitMap
    measure: Measure | None
    items: Any
    """The landmarks, as `measure.prepare` gave them."""

    def compare(self, items: Any, n_jobs: int | None = None) -> Iterator[np.ndarray]:
        """Raw values, new items x landmarks, a bounded number of rows at a time."""
        assert self.measure is not None
        return self.compare_prepared(self.measure.prepare(items), n_jobs)

    def compare_prepared(self, prepared: Any, n_jobs: int | None = None) -> Iterator[np.ndarray]:
        count, least = prepared.shape[0], 1 if is_serial(n_jobs) else _JOBS_IN_PARALLEL
        chunks = np.array_split(np.arange(count), max(1 + count // _ROWS_AT_ONCE, min(least, count)))
        return run_jobs(_compare, self, ((prepared[rows],) for rows in chunks), n_jobs)


@dataclass(frozen=True, eq=False)
class Landmarks:
    views: tuple[View, ...]
    blend: Blend

    @classmethod
    def of(cls, data: Dataset, positions: np.ndarray) -> "Landmarks":
        views = (
            View(name, part.kind, part.to_unit, part.measure, None if part.measure is None else part.items[positions])
            for name, part in data.parts.items()
        )
        return cls(tuple(views), data.blend)

    def place(self, items: Any, n_jobs: int | None = None) -> Iterator[np.ndarray]:
        """`similarities` of new items that every view can compare, a bounded number of rows at a time."""
        return map(self.similarities, zip(*(view.compare(items, n_jobs) for view in self.views), strict=True))

    def similarities(self, raw: Sequence[np.ndarray]) -> np.ndarray:
        """What `Dataset.to_landmarks` gives, from each view's raw values, items x landmarks."""
        return self.blend(view.to_unit(values) for view, values in zip(self.views, raw, strict=True))


def _compare(view: View, items: Any) -> np.ndarray:
    assert view.measure is not None
    return view.measure.compare(items, view.items)
