"""Items with their labels, and one way to reach the similarity between them."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any, Self, cast

import numpy as np
import pandas as pd

from simlearn.data import editing
from simlearn.data.blend import Blend
from simlearn.data.cut_off import with_cut_off
from simlearn.data.item_info import ItemInfo, Labelled, gather_info, info_for
from simlearn.data.memory import Memory
from simlearn.data.origin import Origin
from simlearn.data.reading import Reading, Topic, counted, found
from simlearn.data.scale import Scale, UnitMap, describe_scale
from simlearn.data.sources.base import Links, Source, SubsetSource, digest_of
from simlearn.data.sources.cells import Cells
from simlearn.data.sources.item_source import ItemSource, describe_measure, open_items
from simlearn.data.sources.matrix_source import MatrixSource, as_square, open_matrix
from simlearn.data.sources.pair_memo import pairs_on
from simlearn.data.tuned import TunedParams, Tuning
from simlearn.errors import InputError
from simlearn.io.contents import Kind, absent_distance
from simlearn.io.patterns import kind_from_diagonal
from simlearn.results.plain import glance
from simlearn.similarities import Measure, Nodes, count_items, fit_measure
from simlearn.similarities.items import spread_sample

_CELLS_IN_CACHE = 100_000
_ITEMS_FOR_THE_KIND = 200


@dataclass(frozen=True, eq=False, repr=False)
class Dataset(Labelled):
    """Labelled items and a similarity between them. Make one with `load`, `from_matrix` or `from_items`.

    Attributes
    ----------
    ids, has_ids
        Each item's name, as text, and whether any were given. Without, they are "0", "1", ...
    labels, classes, codes
        Each item's label or None; the distinct labels in natural order (2 before 10); each item's position there or -1.
    task, values
        "classification" or "regression"; and a numeric target's values, or None. Its `labels` are those values, with
        NaN for none. It has no `classes`, and its `codes` number five ranges of equal size, from the lowest up.
    groups, strata, is_test : array or None
        The number of each item's group and stratum, and whether a fixed split holds it out.
    metadata, described : DataFrame
        The other columns that came with the labels, a row per item; and the same by id, with the group and the split.
    kind : {"similarity", "distance"}
        What the raw values are. `block` always gives similarities.
    to_unit, scale
        The way from raw values to [-1, 1], with the filling of gaps and without.
    reading : Reading
        What was read and why, with notes and the options that correct it.
    origin, files
        How the items came, so that new ones are read alike; and the paths of the data and its labels.
    compared_by : str
        The similarity, in a few words.
    measure, items, originals
        The fitted similarity, and the items as it prepared them and as they were given. None for a matrix.
    parts, blend
        The similarities in use, by name, and how `to_landmarks` joins them.
    is_symmetric, costly, seconds_per_pair
        Whether one direction of a pair is enough to compute, whether a pair is slow, and its time (0 for a matrix).
    costly_to_predict : bool
        Whether a new item's pairs are slow, even if those among these items have been computed.
    links
        The values of `block` as a sparse matrix, if nine pairs in ten are unlinked. Otherwise None.
    digest : str
        Changes with any cell, id, label or option, so it can key a cache.

    Examples
    --------
    >>> data = Dataset.from_matrix([[0, 1, 5], [1, 0, 3], [5, 3, 0]], ["a", "a", "b"], kind="distance")
    >>> data.block([0], [1, 2])
    array([[ 1., -1.]])
    """

    kind: Kind
    to_unit: UnitMap
    reading: Reading
    _info: ItemInfo
    _source: Source
    origin: Origin = field(default_factory=Origin, kw_only=True)
    _was_costly: bool = field(default=False, kw_only=True)
    _is_comparable: np.ndarray | None = field(default=None, kw_only=True)
    """Where all pairs would take too long: whether each item is one of the few that the check compares others with."""
    _tuning: Tuning | None = field(default=None, kw_only=True)

    @classmethod
    def from_matrix(
        cls,
        K: Any,
        y: Any,
        *,
        kind: str | None = None,
        ids: Any = None,
        groups: Any = None,
        split: Any = None,
        gaps: str = "auto",
        symmetrize: bool = False,
        scale: str = "auto",
        task: str | None = None,
        strata: Any = None,
        apart: float | None = None,
        missing: Any = None,
    ) -> "Dataset":
        """A dataset over a precomputed matrix.

        Parameters
        ----------
        K : array, DataFrame or sparse matrix of shape (n, n)
            An array is not copied, so do not change it afterwards. A DataFrame's text index gives the ids, and a Series
            with such an index is aligned.
        y : array of shape (n,) or None
            The labels. None, NaN or a blank leaves its item unlabelled, and `y=None` leaves them all so.
        kind : {"similarity", "distance"}, optional
            Whether larger values are more alike, or less. By default the diagonal tells, and otherwise a similarity.
        ids, groups : array of shape (n,), optional
            Each item's name, and its group. The items of one group stay in one fold. So do near-duplicates and
            adjacent rows, where they prove to flatter the score, unless `groups` is "none".
        split : array of shape (n,), optional
            "train" or "test" for each item, or True for a test item.
        gaps : {"auto", "far", "reverse", "typical"}
            What NaN means: far apart, the value of the reverse pair, or a typical value.
        symmetrize : bool
            Give both directions of a pair their mean.
        scale : {"auto", "linear", "soft"}
            The map into [-1, 1].
        task : {"classification", "regression"}, optional
            Whether `y` holds classes, as by default, or a number to predict.
        strata : array of shape (n,), optional
            Each item's batch, site or the like. Every fit and score then compares items of the same stratum.
        apart : float, optional
            A cut-off in the values' own unit. No held-out item is as near as this to one that was trained on.
        missing : value or list of values, optional
            Labels that mean unlabelled, such as -999. "none" says that there are none.
        """
        values, column_of = as_square(K), None
        if isinstance(K, pd.DataFrame) and K.columns.is_unique and set(K.index) == set(K.columns):
            column_of = None if K.index.equals(K.columns) else K.columns.get_indexer(K.index)
        info = info_for(K, values.shape[0], y, ids, groups, split, task, strata, missing)
        cells = Cells(values, column_of)
        kind, why = _kind_of(cells) if kind is None else (kind, "As given.")
        if cells.is_sparse and kind == "distance":
            cells = replace(cells, absent=absent_distance(values) if gaps == "auto" else np.nan)
        return with_cut_off(_with_index(matrix_dataset(cells, info, kind, gaps, symmetrize, scale, why), K), apart)

    @classmethod
    def from_items(
        cls,
        X: Any,
        y: Any,
        *,
        similarity: str | Callable[..., float] = "auto",
        similarity_params: Mapping[str, Any] | None = None,
        kind: str | None = None,
        ids: Any = None,
        groups: Any = None,
        split: Any = None,
        scale: str = "auto",
        task: str | None = None,
        strata: Any = None,
        apart: float | None = None,
        missing: Any = None,
    ) -> "Dataset":
        """A dataset whose similarities are computed on demand.

        Parameters
        ----------
        X : array, DataFrame, sparse matrix or list
            A row or a string per item; or anything, if `similarity` is a function.
        y, ids, groups, split, scale, task, strata, apart, missing
            As in `from_matrix`.
        similarity : str or callable
            A name such as "rbf", a function f(a, b) of two items, or "auto" for the usual one for these items.
        similarity_params : dict, optional
            Such as {"width": 2}. A function gets them as keywords.
        kind : {"similarity", "distance"}, optional
            What a function gives. By default an item's value against itself tells, and otherwise a similarity.

        Examples
        --------
        >>> Dataset.from_items(["kitten", "mitten", "sitting"], ["noun", "noun", "verb"])
        <Dataset of 3 items in 2 classes, under the edit distance>
        """
        info = info_for(X, count_items(X), y, ids, groups, split, task, strata, missing)
        data = item_dataset(X, fit_measure(similarity, X, similarity_params, kind=kind), info, scale)
        return with_cut_off(_with_index(data, X), apart)

    def __repr__(self) -> str:
        target = f"in {counted(len(self.classes), 'class')}" if self.values is None else "with a numeric target"
        return f"<Dataset of {counted(len(self), 'item')} {target}, under {self.compared_by}>"

    def _repr_html_(self) -> str:
        return glance(repr(self)[1:-1], self.reading.notes, self.reading.to_frame())

    @property
    def compared_by(self) -> str:
        return f"a {self.kind} matrix" if self.measure is None else f"the {self.measure.name} {self.kind}"

    @property
    def files(self) -> tuple[str, ...]:
        return self.origin.files

    @cached_property
    def described(self) -> pd.DataFrame:
        about, named = self.metadata.set_axis(self.ids), self.origin.group_and_split
        return about if named is None else about.join(named.drop(columns=about.columns, errors="ignore"))

    @property
    def scale(self) -> Scale:
        return self.to_unit.scale

    @property
    def measure(self) -> Measure | None:
        return self._source.measure if isinstance(self._source, ItemSource) else None

    @property
    def items(self) -> Any:
        return self._source.items if isinstance(self._source, ItemSource) else None

    @property
    def originals(self) -> Any:
        return self._source.originals if isinstance(self._source, ItemSource) else None

    @property
    def parts(self) -> dict[str, "Dataset"]:
        return {self.kind if self.measure is None else self.measure.name: self}

    @property
    def blend(self) -> Blend:
        return Blend()

    @property
    def is_symmetric(self) -> bool:
        return self.measure is not None and self.measure.symmetric

    @property
    def costly(self) -> bool:
        return self.measure is not None and self.measure.costly

    @property
    def costly_to_predict(self) -> bool:
        return self.costly or self._was_costly

    @property
    def seconds_per_pair(self) -> float:
        return self._source.seconds_per_pair if isinstance(self._source, ItemSource) else 0.0

    @property
    def _calls(self) -> int:
        """How many pairs of its costly similarities have been computed."""
        sources = [part._source for part in self.parts.values()]
        return sum(source.memo.calls for source in sources if isinstance(source, ItemSource) and source.memo)

    def _comparable(self, rows: np.ndarray) -> np.ndarray:
        return rows if self._is_comparable is None else rows[self._is_comparable[rows]]

    @cached_property
    def links(self) -> Links | None:
        links = self._source.links()
        links = links and links.mapped(self.scale)
        return links if links and np.mean(np.append(links.values.data, 1.0) > 0) >= 0.5 else None

    def subset(self, ids: Iterable[Any]) -> "Dataset":
        """A new dataset of some items, in their old order and under the same similarity.

        Leaving out items because they were predicted wrong flatters every score. Quote that of the whole dataset then.

        Parameters
        ----------
        ids : list
            The items to keep.

        Examples
        --------
        >>> data = Dataset.from_items([[0], [1], [8], [9]], [*"AABB"], ids=[*"wxyz"])
        >>> data.subset(["z", "w"]).ids.tolist()
        ['w', 'z']
        """
        return editing.subset(self.named_by_index(), ids)

    def relabel(self, changes: Mapping[Any, Any]) -> "Dataset":
        """A new dataset in which some items have other labels.

        Parameters
        ----------
        changes : dict
            The new labels by id. None leaves an item unlabelled.

        Examples
        --------
        >>> data = Dataset.from_items([[0], [1], [8], [9]], [*"AABB"], ids=[*"wxyz"])
        >>> data.relabel({"x": "B", "y": None}).labels.tolist()
        ['A', 'B', None, 'B']
        """
        return editing.relabel(self.named_by_index(), changes)

    def fitted_on(self, rows: np.ndarray) -> "Dataset":
        """The same items under a similarity that has seen only the labels of `rows`. Most have seen none.

        Parameters
        ----------
        rows : array of int
            Positions of the training items.
        """
        return self if self._tuning is None else self._tuning.fitted_on(self, rows)

    def take(self, rows: np.ndarray, info: ItemInfo | None = None) -> "Dataset":
        """The items at `rows`, under the same map.

        Parameters
        ----------
        rows : array of int
            Positions of items.
        info : ItemInfo, optional
            Their labels, ids, groups and split, in place of their own.
        """
        source = self._source
        if not np.array_equal(rows, np.arange(len(self))):
            source = source.take(rows) if isinstance(source, ItemSource) else SubsetSource(source, rows)
        is_comparable = None if self._is_comparable is None else self._is_comparable[rows]
        return replace(self, _info=info or self._info_at(rows), _source=source, _is_comparable=is_comparable)

    def _with_info(self, info: ItemInfo) -> Self:
        """The same items and similarity under other labels, ids, groups or split."""
        return cast(Self, self.take(np.arange(len(self)), info))

    def named_by_index(self) -> "Dataset":
        """With a DataFrame's index as the ids, if it has none: new items will come under such labels too."""
        if self.has_ids or self.origin.index is None:
            return self
        ids = gather_info(len(self), None, self.origin.index, None, None).ids
        return replace(self, _info=replace(self._info, ids=ids), origin=replace(self.origin, ids=ids))

    def with_params(self, params: Mapping[str, Any]) -> "Dataset":
        """The same items under the same similarity, with some parameters changed. Fitted ones are fitted again.

        Parameters
        ----------
        params : dict
            The new values by name. None stands for the default. Given a tuning's `params`, every study chooses the
            value again inside each fold.
        """
        if (measure := self.measure) is None:
            raise InputError(f"The data is compared by {self.compared_by}, which has no parameter to change.")
        similarity = measure.function or measure.name
        changed = fit_measure(similarity, self.originals, {**measure.given, **params}, kind=measure.kind)
        scale = next(choice.value for choice in self.reading.choices if choice.option == "scale")
        tuning = params.tuning if isinstance(params, TunedParams) else None
        if tuning is not None and not self._has_the_items_of(tuning.untuned):
            tuning = None  # these labels had no say in the value
        return replace(item_dataset(self.originals, changed, self._info, scale), origin=self.origin, _tuning=tuning)

    def _has_the_items_of(self, other: "Dataset") -> bool:
        mine, theirs = (digest_of([one.ids, *one._source.contents()]) for one in (self, other))
        return self.originals is other.originals or mine == theirs

    def computed(self, rows: np.ndarray, notes: tuple[str, ...], n_jobs: int | None) -> "Dataset":
        """The items at `rows` as a matrix under the same map, with further notes. The last one is kept.

        Parameters
        ----------
        rows : array of int
            Positions of items.
        notes : tuple of str
            To add to the reading.
        n_jobs : int or None
            The workers that compute the pairs.
        """
        key = rows.tobytes(), notes
        if (dataset := self._computed.get(key)) is None:
            dataset = replace(self._compute(rows, n_jobs), reading=self.reading + Reading(notes=notes))
            self._computed.clear()
            self._computed[key] = dataset
        return dataset

    def _compute(self, rows: np.ndarray, n_jobs: int | None) -> "Dataset":
        assert isinstance(self._source, ItemSource)
        with pairs_on(n_jobs):
            cells = Cells(self.raw_block(rows, rows))
        source = MatrixSource(cells, self._source.filling, 0.0, has_gaps=False, uses_reverse=False, symmetrize=False)
        return replace(self, _info=self._info_at(rows), _source=source, _was_costly=True, _is_comparable=None)

    @cached_property
    def _computed(self) -> dict[tuple[bytes, tuple[str, ...]], "Dataset"]:
        return {}

    @cached_property
    def _memory(self) -> Memory:
        """Its folds, fits and held-out predictions, which all studies share."""
        return Memory()

    @cached_property
    def digest(self) -> str:
        per_item = (self._info.ids, self.codes, self.values, self.groups, self.strata, self.is_test, self.metadata)
        settings = (self.reading, self._info.has_no_batch, *self._info.separation.contents())
        return digest_of([*settings, self._tuning and self._tuning.about, self.classes, *per_item, self._of_values])

    @cached_property
    def _of_values(self) -> str:
        """The digest of the ids and the similarity, without the labels."""
        return digest_of([self.ids, self.kind, self.to_unit, *self._source.contents()])

    def block(self, rows: Any, columns: Any) -> np.ndarray:
        """The similarities of `rows` to `columns`, in [-1, 1], as a fresh float64 array.

        Parameters
        ----------
        rows, columns : array of int
            Positions of items.
        """
        rows, columns = _positions(rows), _positions(columns)
        band = max(_CELLS_IN_CACHE // max(len(columns), 1), 64)
        is_dense = isinstance(self.items, np.ndarray) and self.items.ndim == 2 and self.items.shape[1] <= band
        if len(rows) <= band or self.costly or not is_dense:
            return self.scale(self.raw_block(rows, columns), overwrite=True)
        # A vector similarity takes several passes over its block, which are quicker on a band that stays in the cache.
        block = np.empty((len(rows), len(columns)))
        for start in range(0, len(rows), band):
            block[start : start + band] = self.block(rows[start : start + band], columns)
        return block

    def to_landmarks(self, rows: np.ndarray, landmarks: np.ndarray) -> np.ndarray:
        """What a classifier sees of `rows`: `blend.width` columns for each landmark.

        Parameters
        ----------
        rows, landmarks : array of int
            Positions of items.
        """
        return self.block(rows, landmarks)

    def raw_block(self, rows: Any, columns: Any) -> np.ndarray:
        """The same block with its gaps filled, before the map into [-1, 1].

        Parameters
        ----------
        rows, columns : array of int
            Positions of items.
        """
        return self._source.raw_block(_positions(rows), _positions(columns))

    def explained_by(self, reading: Reading) -> "Dataset":
        """The same data, with `reading` ahead of what it says about itself.

        Parameters
        ----------
        reading : Reading
            Further findings, notes and options.
        """
        return replace(self, reading=reading + self.reading)


def matrix_dataset(
    cells: Cells, info: ItemInfo, kind: str, gaps: str, symmetrize: bool, scale: str, why: str = "As given."
) -> Dataset:
    if kind not in ("similarity", "distance"):
        raise InputError(f"Unknown kind {kind!r} for a matrix. Choose one of: similarity, distance.")
    source, to_unit, about_cells = open_matrix(cells, kind, gaps, bool(symmetrize), scale)
    reading = found(Topic.SIZE, f"{len(cells):,} x {len(cells):,}") + found(Topic.KIND, kind, why)
    reading += info.reading + about_cells + describe_scale(to_unit.scale, scale)
    origin = Origin(ids=info.ids, matrix=source, gaps=gaps)
    return Dataset("distance" if kind == "distance" else "similarity", to_unit, reading, info, source, origin=origin)


def _kind_of(cells: Cells) -> tuple[str, str]:
    """Items without a value against themselves, such as an estimator's unlabelled ones, have no say."""
    known = np.flatnonzero(np.isfinite(cells.diagonal()))
    some = known[spread_sample(len(known), _ITEMS_FOR_THE_KIND)]
    kind, why = kind_from_diagonal(cells.read(some, some)) if len(some) else (None, "There is no diagonal.")
    return (kind, why) if kind else ("similarity", f"{why} If smaller values mean more alike, set kind to 'distance'.")


def item_dataset(items: Any, measure: Measure, info: ItemInfo, scale: str) -> Dataset:
    source, to_unit, about_pairs = open_items(measure, items, scale)
    measure = source.measure
    reading = found(Topic.SIZE, counted(len(info.codes), "item")) + info.reading + describe_measure(measure)
    reading += about_pairs + describe_scale(to_unit.scale, scale)
    nodes = (items if isinstance(items, Nodes) else Nodes.of(items)) if measure.takes == "nodes" else None
    return Dataset(measure.kind, to_unit, reading, info, source, origin=Origin(ids=info.ids, nodes=nodes))


def _with_index(data: Dataset, given: Any) -> Dataset:
    if data.has_ids or not isinstance(given, pd.DataFrame | pd.Series) or given.index.dtype.kind not in "iu":
        return data
    if not given.index.is_unique or given.index.equals(pd.RangeIndex(len(data))):
        return data
    return replace(data, origin=replace(data.origin, index=given.index.to_numpy()))


def _positions(index: Any) -> np.ndarray:
    positions = np.asarray(index)
    if positions.ndim != 1 or (positions.size and positions.dtype.kind not in "iu"):
        raise TypeError("A block's rows and columns are one-dimensional arrays of integer positions.")
    return positions.astype(np.intp, copy=False)
