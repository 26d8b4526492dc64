"""Several similarities as one dataset, matched by id: side by side, as in Theorem 4, or as a convex mix."""

import re
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd
from scipy import sparse

from simlearn.data.blend import Blend
from simlearn.data.dataset import Dataset
from simlearn.data.item_info import ItemInfo, gather_info
from simlearn.data.reading import Reading, Topic, counted, found, noted
from simlearn.data.scale import Filling, Scale, UnitMap
from simlearn.data.separation import Separation
from simlearn.data.sources.base import Links
from simlearn.errors import InputError, name_some
from simlearn.progress import each
from simlearn.similarities.items import as_text, spread_sample

Weigh = Callable[["Combination", np.ndarray], np.ndarray]
"""(the similarities, the rows whose labels may be used) -> each similarity's weight in a mix."""

_AS_IT_IS = UnitMap(Filling(-1.0, -1.0, 1.0), Scale(reason="Each similarity has its own map."))
_ITEMS_FOR_A_SPREAD = 300
_COSTLY_ITEMS_FOR_A_SPREAD = 32
_FITS_KEPT = 32


@dataclass(frozen=True, eq=False)
class Aligned:
    """Datasets with the same items in the same order, and the same labels, groups and split."""

    members: dict[str, Dataset]
    info: ItemInfo
    overlap: pd.DataFrame
    """A row per dataset: its name, its items, and how many are shared and left out."""
    reading: Reading


def align(datasets: Mapping[str, Dataset] | Aligned) -> Aligned:
    """The shared items, in the first dataset's order. A label, group or split that any of them gives holds for all."""
    if isinstance(datasets, Aligned):
        return datasets
    named = _checked(datasets)
    rows = _shared_rows(named)
    first = next(iter(named))
    count = len(rows[first])
    ids = named[first].ids[rows[first]]
    labelled = {name: data for name, data in named.items() if (data.codes >= 0).any()}
    task = _one_task(labelled)
    given = {name: data.labels[rows[name]] for name, data in labelled.items()}
    labels = _agreed_numbers(given, ids) if task == "regression" else _agreed("label", given, ids)
    layered = {name: data.strata[rows[name]] for name, data in named.items() if data.strata is not None}
    strata = np.unique(np.column_stack(list(layered.values())), axis=0, return_inverse=True)[1] if layered else None
    sides = {name: data.is_test[rows[name]] for name, data in named.items() if data.is_test is not None}
    split = _agreed("side of the split", {name: np.where(side, "test", "train") for name, side in sides.items()}, ids)
    groups = _joined([data.groups[rows[name]] for name, data in named.items() if data.groups is not None])
    has_ids = named[first].has_ids
    try:
        info = gather_info(count, labels, ids if has_ids else None, groups, split, task, strata)
    except InputError as error:
        raise InputError(f"Among the {count:,} items that the similarities share: {error}") from error
    metadata = pd.concat(
        [data.metadata.iloc[rows[name]].reset_index(drop=True) for name, data in named.items()], axis=1
    )
    info = replace(
        info,
        metadata=metadata.loc[:, ~metadata.columns.duplicated()],
        compared=frozenset().union(*(data._info.compared for data in named.values())),
        strata_column=next((named[name]._info.strata_column for name in layered), None),
        split_was_found=bool(sides) and all(named[name]._info.split_was_found for name in sides),
        has_no_batch=any(data._info.has_no_batch for data in named.values()),
        separation=Separation.of_all([data._info.separation.at(rows[name]) for name, data in named.items()]),
    )

    sizes = np.array([len(data) for data in named.values()])
    overlap = pd.DataFrame({"name": list(named), "items": sizes, "shared": count, "left_out": sizes - count})
    reading = found(Topic.IDS, f"{count:,} shared", "Matched by id." if has_ids else "Matched by position.")
    if (sizes > count).any():
        losses = [f"{size - count:,} of {name!r}" for name, size in zip(named, sizes, strict=True) if size > count]
        more = f" and those of {len(losses) - 5} more" if len(losses) > 5 else ""
        reading += noted(
            f"Only the {count:,} items that every similarity has are used. Left out: {', '.join(losses[:5])}{more}."
        )
    members = {name: data.take(rows[name], info) for name, data in named.items()}
    return Aligned(members, info, overlap, reading + info.reading + _notes_of(named, info.reading.notes))


def _checked(datasets: Any) -> dict[str, Dataset]:
    if not isinstance(datasets, Mapping) or not datasets:
        raise InputError('Give the similarities as a dict of datasets, such as {"edit": data, "kmer": other_data}.')
    for name, data in datasets.items():
        if not isinstance(data, Dataset):
            raise InputError(
                f"{name!r} is a {type(data).__name__}. Make it a Dataset, with load, from_matrix or from_items."
            )
    named = {str(name): data.named_by_index() for name, data in datasets.items()}
    if len(named) < len(datasets):
        raise InputError("Two of the similarities have names that read the same. Give each a name of its own.")
    return named


def _shared_rows(named: dict[str, Dataset]) -> dict[str, np.ndarray]:
    (first_name, first), *others = named.items()
    shared = pd.Index(first.ids)
    for name, data in others:
        if not (first.has_ids and data.has_ids) and not np.array_equal(first.ids, data.ids):
            raise InputError(_why_not_by_position(first_name, first, name, data))
        if not (is_kept := shared.isin(data.ids)).any():
            before = repr(first_name) if len(shared) == len(first) else "the similarities before it"
            raise InputError(
                f"{name!r} has no id in common with {before}: its ids are {name_some(data.ids, 3)}, against "
                f"{name_some(shared, 3)}. Similarities are matched by id, so name the items alike in each."
            )
        shared = shared[is_kept]
    return {name: pd.Index(data.ids).get_indexer(shared) for name, data in named.items()}


def _why_not_by_position(first_name: str, first: Dataset, name: str, data: Dataset) -> str:
    if first.has_ids or data.has_ids:
        has, lacks = (first_name, name) if first.has_ids else (name, first_name)
        return (
            f"{has!r} names its items and {lacks!r} does not, so they cannot be matched. Give {lacks!r} the same ids: "
            "in its own file, or in a labels file that lists them in its order."
        )
    return (
        f"{first_name!r} has {len(first):,} items and {name!r} has {len(data):,}, and neither has ids to match them "
        "by. Give both ids, or the same items in the same order."
    )


def _one_task(labelled: dict[str, Dataset]) -> str:
    by_task = {data.task: name for name, data in labelled.items()}
    if len(by_task) > 1:
        raise InputError(
            f"The target is a number in {by_task['regression']!r}, but classes in {by_task['classification']!r}. "
            "Give both the same task."
        )
    return next(iter(by_task), "classification")


def _agreed_numbers(given: dict[str, np.ndarray], ids: np.ndarray) -> np.ndarray | None:
    """Two files may round the same number differently."""
    first = pd.DataFrame(given).bfill(axis=1).iloc[:, 0].to_numpy()
    rounding = 1e-4 * np.nanstd(first) if np.isfinite(first).any() else 0.0
    alike = {name: np.where(np.abs(own - first) <= rounding, first, own) for name, own in given.items()}
    return _agreed("label", alike, ids)


def _agreed(what: str, given: dict[str, np.ndarray], ids: np.ndarray) -> np.ndarray | None:
    """Each item's value from the first dataset that has one. What is 1 in one may be "1" or "1.0" in another."""
    if not given:
        return None
    values, texts, sources = (np.full(len(ids), None, dtype=object) for _ in range(3))
    spelling: dict[str, Any] = {}
    for name, own in given.items():
        codes, distinct = pd.factorize(own.astype(object))
        words = [as_text(value) for value in distinct]
        whole = [re.sub(r"^(-?\d+)\.0$", r"\1", word) for word in words]
        words = whole if len(set(whole)) == len(words) else words
        own_texts = np.array([*words, None], dtype=object)[codes]
        was_known = pd.notna(texts)
        if len(clashes := np.flatnonzero((codes >= 0) & was_known & (own_texts != texts))):
            row = clashes[0]
            raise InputError(
                f"The {what} of item {ids[row]!r} is {texts[row]!r} in {sources[row]!r} but {own_texts[row]!r} in "
                f"{name!r} ({len(clashes):,} of {len(ids):,} items differ). Check that both have the same items, in "
                "the same order if they have no ids, and the same label column."
            )
        is_new = (codes >= 0) & ~was_known
        respelled = np.fromiter(map(spelling.setdefault, words, distinct), dtype=object, count=len(words))
        values[is_new], texts[is_new], sources[is_new] = respelled[codes[is_new]], own_texts[is_new], name
    return values


def _joined(groupings: list[np.ndarray]) -> np.ndarray | None:
    """Items that share a group in any dataset stay together."""
    if all(np.array_equal(groups, groupings[0]) for groups in groupings):
        return groupings[0] if groupings else None
    from scipy.sparse.csgraph import connected_components

    count = len(groupings[0])
    numbered = [np.unique(groups, return_index=True, return_inverse=True)[1:] for groups in groupings]
    leaders = np.concatenate([firsts[group] for firsts, group in numbered])
    links = sparse.coo_array(
        (np.ones(len(leaders)), (np.tile(np.arange(count), len(groupings)), leaders)), (count,) * 2
    )
    return connected_components(links, directed=False)[1]


def _notes_of(named: dict[str, Dataset], said: tuple[str, ...]) -> Reading:
    new = {name: [note for note in data.reading.notes if note not in said] for name, data in named.items()}
    return noted(*notes_by_name(new))


def notes_by_name(named: Mapping[str, list[str]]) -> list[str]:
    """Each note once: as it is if all have it, and otherwise under the names of those that do."""
    holders: dict[str, list[str]] = {}
    for name, notes in named.items():
        for note in notes:
            holders.setdefault(note, []).append(name)
    return [note if len(of) == len(named) else f"{name_some(of)}: {note}" for note, of in holders.items()]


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
    def costly_to_predict(self) -> bool:
        return any(member.costly_to_predict for member in self.members.values())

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

    def _compute(self, rows: np.ndarray, n_jobs: int | None) -> Dataset:
        costly = [name for name, member in self.members.items() if member.costly]
        members = {name: member.take(rows) for name, member in self.members.items() if name not in costly}
        for name in each(costly):
            members[name] = self.members[name].computed(rows, (), n_jobs)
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
