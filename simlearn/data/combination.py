"""Several similarities as one dataset: side by side, as in Theorem 4, or as a convex mix."""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any

import numpy as np

from simlearn.data.aligning import Aligned, align
from simlearn.data.blend import Blend
from simlearn.data.dataset import Dataset
from simlearn.data.gaps import Filling, UnitMap
from simlearn.data.item_info import ItemInfo
from simlearn.data.reading import Reading, Topic, counted, found
from simlearn.data.scale import Scale
from simlearn.data.sources.links import Links
from simlearn.progress import Progress, part
from simlearn.similarities.items import spread_sample

Weigh = Callable[["Combination", np.ndarray], np.ndarray]
"""(the similarities, the rows whose labels may be used) -> each similarity's weight in a mix."""

_AS_IT_IS = UnitMap(Filling(-1.0, -1.0, 1.0), Scale(reason="Each similarity has its own map."))
_ITEMS_FOR_A_SPREAD = 300
_COSTLY_ITEMS_FOR_A_SPREAD = 32
_FITS_KEPT = 32


@dataclass(frozen=True, eq=False)
class WeightedSum:
    members: tuple[Dataset, ...]
    weights: np.ndarray

    def raw_block(self, rows: np.ndarray, columns: np.ndarray) -> np.ndarray:
        total = np.zeros((len(rows), len(columns)))
        for member, weight in zip(self.members, self.weights, strict=True):
            if weight:
                total += weight * member.block(rows, columns)
        return total

    def links(self) -> Links | None:
        used = [(weight, member.links) for member, weight in zip(self.members, self.weights, strict=True) if weight]
        if len(parts := [(weight, links) for weight, links in used if links is not None]) < len(used):
            return None
        return Links(sum(share * one.far for share, one in parts), sum(share * one.values for share, one in parts))

    def contents(self) -> Iterator[Any]:
        yield from (self.weights, *(member.digest for member in self.members))


@dataclass(frozen=True, eq=False, repr=False)
class Combination(Dataset):
    """`block` is the members' weighted sum. With `side_by_side`, a classifier gets every member's values instead."""

    members: dict[str, Dataset]
    weights: np.ndarray
    """Not negative, and summing to 1."""
    even_weights: np.ndarray
    """Those under which every member varies alike. They need no labels."""
    side_by_side: bool
    weigh: Weigh | None = None
    """How the weights were fitted to the labels, so that a study can fit them again without its held-out rows."""
    _fits: dict[bytes, np.ndarray] = field(default_factory=dict)

    @property
    def compared_by(self) -> str:
        if len(self.parts) == 1:
            return f"{next(iter(self.parts))!r} alone, which has all the weight"
        names = f"{len(self.parts):,} similarities"
        return f"{names} side by side" if self.side_by_side else f"a mix of {names}"

    @cached_property
    def parts(self) -> dict[str, Dataset]:
        return {name: data for (name, data), weight in zip(self.members.items(), self.weights, strict=True) if weight}

    @cached_property
    def blend(self) -> Blend:
        used = self.weights[self.weights > 0]
        return Blend(tuple((used / used.max() if self.side_by_side else used).tolist()), self.side_by_side)

    @property
    def files(self) -> tuple[str, ...]:
        return tuple(path for member in self.members.values() for path in member.files)

    @property
    def costly(self) -> bool:
        return any(member.costly for member in self.members.values())

    @property
    def is_symmetric(self) -> bool:
        return all(member.is_symmetric for member in self.members.values() if member.costly)

    @property
    def seconds_per_pair(self) -> float:
        return sum(member.seconds_per_pair for member in self.members.values() if member.costly)

    def to_landmarks(self, rows: np.ndarray, landmarks: np.ndarray) -> np.ndarray:
        return self.blend(member.block(rows, landmarks) for member in self.parts.values())

    def mixed(self, weights: np.ndarray, weigh: Weigh | None = None) -> "Combination":
        reading = _describe(self.members, weights, is_fitted=weigh is not None) + self.reading
        return replace(self._with(self.members, weights), side_by_side=False, weigh=weigh, reading=reading.in_order())

    def without(self, name: str) -> "Combination":
        kept = np.where([other == name for other in self.members], 0.0, self.weights)
        return self._with(self.members, kept / kept.sum())

    def fitted_on(self, rows: np.ndarray) -> Dataset:
        return self if self.weigh is None else self.mixed(self.weights_on(rows))

    def weights_on(self, rows: np.ndarray) -> np.ndarray:
        assert self.weigh is not None
        key = np.sort(rows).tobytes()
        if (weights := self._fits.get(key)) is None:
            if len(self._fits) >= _FITS_KEPT:
                self._fits.clear()
            weights = self._fits[key] = self.weigh(self, np.sort(rows))
        return weights

    def take(self, rows: np.ndarray, info: ItemInfo | None = None) -> "Combination":
        info = info or self._info_at(rows)
        members = {name: member.take(rows, info) for name, member in self.members.items()}
        return replace(self._with(members, self.weights), _info=info)

    def _compute(self, rows: np.ndarray, n_jobs: int | None, progress: Progress) -> Dataset:
        costly = [name for name, member in self.members.items() if member.costly]
        members = {name: member.take(rows) for name, member in self.members.items() if name not in costly}
        for done, name in enumerate(costly):
            report = part(progress, done / len(costly), (done + 1) / len(costly))
            members[name] = self.members[name].computed(rows, (), n_jobs, report)
        in_order = {name: members[name] for name in self.members}
        return replace(self._with(in_order, self.weights), _info=self._info_at(rows))

    def _with(self, members: dict[str, Dataset], weights: np.ndarray) -> "Combination":
        source = WeightedSum(tuple(members.values()), weights)
        return replace(self, members=members, weights=weights, _source=source, _fits={})


def side_by_side(datasets: Mapping[str, Dataset] | Aligned) -> Combination:
    """The datasets, matched by id. Each is weighted by 1 / its spread, or a narrow one would count for little."""
    aligned = align(datasets)
    members = aligned.members
    spreads = np.array([_spread(member) for member in members.values()])
    # A constant similarity says nothing, and must not be blown up.
    weights = 1 / np.where(spreads > 1e-9, spreads, max(spreads.max(), 1e-9))
    weights /= weights.sum()
    reading = found(Topic.SIZE, counted(len(aligned.info.codes), "item")) + aligned.reading
    reading += found(Topic.SIMILARITY, ", ".join(members), "Side by side, each scaled to the same spread.")
    source = WeightedSum(tuple(members.values()), weights)
    return Combination("similarity", _AS_IT_IS, reading, aligned.info, source, members, weights, weights, True)


def _spread(data: Dataset) -> float:
    """The standard deviation of an item's similarity to one landmark."""
    chosen = spread_sample(len(data), _COSTLY_ITEMS_FOR_A_SPREAD if data.costly else _ITEMS_FOR_A_SPREAD)
    if len(chosen) < 3:
        return 1.0
    between = data.block(chosen, chosen).T[~np.eye(len(chosen), dtype=bool)].reshape(len(chosen), -1)
    return float(np.sqrt(between.var(axis=1).mean()))


def _describe(members: dict[str, Dataset], weights: np.ndarray, is_fitted: bool) -> Reading:
    terms = " + ".join(f"{weight:.3g} {name}" for name, weight in zip(members, weights, strict=True) if weight)
    why = "A mix of the similarities, each after its own map into [-1, 1]."
    if is_fitted:
        why += " These weights are fitted to all labels; held-out figures fit them again without each fold."
    return found(Topic.SIMILARITY, terms, why)
