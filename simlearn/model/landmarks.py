"""The landmarks of a fitted model, apart from its training data: all that it takes to place a new item."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from scipy import sparse

from simlearn.data import Blend, Dataset, UnitMap
from simlearn.data.sources.cells import batches
from simlearn.io.contents import Kind, as_dense
from simlearn.learn.rule import Rule, as_links
from simlearn.parallel import is_serial, run_jobs
from simlearn.similarities import Measure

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
    absent: float = 0.0
    """What a cell is that new items' sparse values do not store: 0, or NaN for a gap."""

    def raw_values(self, new: Any, n_jobs: int | None) -> np.ndarray:
        """New items x landmarks. They come as `measure.prepare` gives them, or else as these values already."""
        if self.measure is None:
            return as_dense(new, self.absent)
        jobs = np.array_split(np.arange(new.shape[0]), 1 if is_serial(n_jobs) else min(_JOBS_IN_PARALLEL, new.shape[0]))
        return np.vstack(list(run_jobs(_compare, self, ((new[rows],) for rows in jobs), n_jobs)))

    @property
    def far(self) -> float:
        """The similarity of a pair that sparse values do not store."""
        return float(self.to_unit(np.array([self.absent]))[0])

    def links(self, new: Any) -> sparse.csr_array:
        """Sparse raw values as their similarities less `far`."""
        links = sparse.csr_array(new, dtype=float, copy=True)
        links.data = self.to_unit(links.data) - self.far
        return links


@dataclass(frozen=True, eq=False)
class Landmarks:
    views: tuple[View, ...]
    blend: Blend

    @classmethod
    def of(cls, data: Dataset, positions: np.ndarray) -> "Landmarks":
        views = []
        for name, part in data.parts.items():
            items = None if part.measure is None else part.items[positions]
            cells = part.origin.matrix and part.origin.matrix.cells
            absent = cells.absent if cells and cells.is_sparse else 0.0
            views.append(View(name, part.kind, part.to_unit, part.measure, items, absent))
        return cls(tuple(views), data.blend)

    def as_precomputed(self) -> "Landmarks":
        """For new items that come as their raw values against the landmarks."""
        return replace(self, views=tuple(replace(view, measure=None, items=None) for view in self.views))

    def place(self, new: Sequence[Any], n_jobs: int | None = None, rule: Rule | None = None) -> Iterator[Any]:
        """What `rule` takes, a batch at a time; without one, what `Dataset.to_landmarks` gives.

        `new` holds the same new items for each view.
        """
        if rule is not None and rule.is_local and self.blend.side_by_side:
            yield from replace(self, blend=self.blend.summed).place(new, n_jobs, rule)
            return
        height, first = new[0].shape[0], self.views[0]
        classes = 1 if rule is None else len(rule.classes)
        if rule is not None and self._stays_sparse(new, rule):
            weighted = zip(self.blend.weights, self.views, new, strict=True)
            links: Any = sum(weight * view.links(own) for weight, view, own in weighted)
            yield from (links[batch] for batch in batches(height, classes))
            return
        count = new[0].shape[1] if first.items is None else first.items.shape[0]
        is_costly = any(view.measure is not None and view.measure.costly for view in self.views)
        for batch in batches(height, max(count * len(self.views), classes), is_costly):
            block = self.similarities(
                [view.raw_values(own[batch], n_jobs) for view, own in zip(self.views, new, strict=True)]
            )
            yield block if rule is None or rule.far is None else as_links(block, rule.far)

    def _stays_sparse(self, new: Sequence[Any], rule: Rule) -> bool:
        if rule.far is None or not all(map(sparse.issparse, new)) or any(view.measure for view in self.views):
            return False
        return bool(np.isclose(np.dot(self.blend.weights, [view.far for view in self.views]), rule.far, atol=1e-12))

    def similarities(self, raw: Sequence[np.ndarray]) -> np.ndarray:
        """The same from each view's raw values, items x landmarks."""
        return self.blend(view.to_unit(values) for view, values in zip(self.views, raw, strict=True))


def _compare(view: View, items: Any) -> np.ndarray:
    assert view.measure is not None
    return view.measure.compare(items, view.items)
