"""A precomputed matrix as a source of blocks."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd
from scipy import sparse

from simlearn.data.reading import Choice, Reading, Topic, counted, found, noted, offered
from simlearn.data.scale import GAPS, Filling, UnitMap, check_gap_rule, fit_filling, fit_scale
from simlearn.data.sources.base import MOST_LINKED, Links
from simlearn.data.sources.cells import Cells, batches
from simlearn.errors import InputError
from simlearn.results.notes import Note
from simlearn.similarities.items import spread_sample

_SAMPLE = 1000
_SAMPLE_FOR_LINKS = 300
# Differences between the two directions below this share of the range are rounding.
_ROUNDING = 1e-6


@dataclass(frozen=True, eq=False)
class MatrixSource:
    cells: Cells
    filling: Filling
    self_value: float
    """What stands in for a gap on the diagonal."""
    has_gaps: bool
    uses_reverse: bool
    symmetrize: bool

    def raw_block(self, rows: np.ndarray, columns: np.ndarray) -> np.ndarray:
        block = self._one_direction(self.cells.read, rows, columns)
        if self.symmetrize:
            block += self._one_direction(self.cells.read, columns, rows).T
            block /= 2
        return block

    def links(self) -> Links | None:
        items = np.arange(len(self.cells))
        if not self.cells.is_sparse:
            chosen = spread_sample(len(items), _SAMPLE_FOR_LINKS)
            sample = self.raw_block(chosen, chosen)
            if np.mean(sample != (far := float(np.median(sample)))) > MOST_LINKED:
                return None
            bands = (self.raw_block(items[band], items) - far for band in batches(len(items), len(items)))
            return Links(far, sparse.vstack([sparse.csr_array(band) for band in bands], format="csr"))

        rows, columns = self.cells.listed()
        listed = sparse.csr_array((np.ones(len(rows), dtype=bool), (rows, columns)), shape=(len(items),) * 2)
        rows, columns = (listed + listed.T + sparse.eye_array(len(items), dtype=bool)).nonzero()
        values = self._one_direction(self.cells.at, rows, columns)
        if self.symmetrize:
            values = (values + self._one_direction(self.cells.at, columns, rows)) / 2
        far = float(self.filling(np.array([self.cells.absent]))[0])
        if np.count_nonzero(values != far) > MOST_LINKED * len(items) ** 2:
            return None
        return Links(far, sparse.csr_array((values - far, (rows, columns)), shape=listed.shape))

    def contents(self) -> Iterator[Any]:
        yield from (self.cells.values, self.cells.column_of, self.cells.self_roots)
        yield repr((self.filling, self.self_value, self.uses_reverse, self.symmetrize, self.cells.absent))

    def _one_direction(self, read: Callable[..., np.ndarray], rows: np.ndarray, columns: np.ndarray) -> np.ndarray:
        """`read` gives a block, or single pairs."""
        values = read(rows, columns)
        if not self.has_gaps:
            return values
        if self.uses_reverse:
            np.copyto(values, read(columns, rows).T, where=np.isnan(values))
        values[np.isnan(values) & ((rows[:, None] if values.ndim == 2 else rows) == columns)] = self.self_value
        return self.filling(values)


def as_square(matrix: Any) -> Any:
    """A user's matrix as a square array of real numbers, dense or sparse, without a copy where it is one already."""
    try:
        values = sparse.csr_array(matrix) if sparse.issparse(matrix) else np.asarray(matrix)
    except ValueError:
        raise InputError("The matrix is not square: its rows differ in length. Give n rows of n values.") from None
    if values.ndim != 2 or values.shape[0] != values.shape[1]:
        size = " x ".join(f"{side:,}" for side in values.shape) or "a single value"
        raise InputError(
            f"The matrix is not square: it is {size}. It needs a row and a column for each item. "
            "If each row is an item's features, use Dataset.from_items."
        )
    if values.shape[0] == 0:
        raise InputError("The matrix is empty.")
    if values.dtype.kind == "c":
        raise InputError("The matrix holds complex numbers. Give their real parts or their absolute values.")
    return values if values.dtype.kind in "biuf" else _parse_cells(values)


def open_matrix(
    cells: Cells, kind: str, gaps: str, symmetrize: bool, scale: str
) -> tuple[MatrixSource, UnitMap, Reading]:
    """Fit the filling of gaps and the map into [-1, 1], and say what they do."""
    check_gap_rule(gaps)
    missing, infinite, extremes = _survey(cells)
    if missing and not extremes.size:
        raise InputError("The matrix has no value between any two different items: every such cell is a gap.")
    chosen = spread_sample(len(cells), _SAMPLE)
    between = ~np.eye(len(chosen), dtype=bool)
    sample = cells.read(chosen, chosen)
    # A sample of the items misses most links of a large sparse matrix, so some are added.
    beyond = extremes
    if cells.is_sparse and len(chosen) < len(cells):
        listed = cells.at(*cells.listed())
        beyond = np.append(listed[:: 1 + len(listed) // (10 * _SAMPLE)], extremes)
    filling = fit_filling(np.append(sample[between], beyond), kind, gaps)
    diagonal = cells.diagonal()
    greatest = float(diagonal.max(initial=filling.highest, where=np.isfinite(diagonal)))
    source = MatrixSource(
        cells,
        filling,
        self_value=min(0.0, filling.lowest) if kind == "distance" else greatest,
        has_gaps=bool(missing or infinite or not np.isfinite(diagonal).all()),
        uses_reverse=bool(missing) and gaps in ("auto", "reverse"),
        symmetrize=False,
    )
    reading = _describe_gaps(source, gaps, missing, infinite)
    if source.has_gaps:
        sample = source.raw_block(chosen, chosen)
    reading += _describe_asymmetry(sample, between, symmetrize, is_sampled=len(chosen) < len(cells))
    if symmetrize:
        source, sample = replace(source, symmetrize=True), (sample + sample.T) / 2
    values = sample[between] if len(chosen) == len(cells) else np.append(sample[between], beyond)
    return source, UnitMap(filling, fit_scale(values, kind, scale)), reading


def _parse_cells(values: np.ndarray) -> np.ndarray:
    flat = pd.Series(values.ravel(), dtype=object)
    numbers = pd.to_numeric(flat, errors="coerce")
    for place in np.flatnonzero(numbers.isna() & flat.notna()):
        if str(flat[place]).strip().lower() not in ("", "nan"):
            row, column = divmod(int(place), len(values))
            raise InputError(
                f"The matrix has the text {str(flat[place])!r} in row {row + 1}, column {column + 1}. "
                "Every cell must be a number, or NaN for a gap."
            )
    return numbers.to_numpy(dtype=np.float64, na_value=np.nan).reshape(values.shape)


def _survey(cells: Cells) -> tuple[int, int, np.ndarray]:
    """Off the diagonal: how many gaps, how many infinities, and the least and greatest number if there is any."""
    missing, infinite, extremes = 0, 0, []
    for values in cells.off_diagonal():
        if not (is_finite := np.isfinite(values)).all():
            missing += int(np.isnan(values).sum())
            infinite += int(np.isinf(values).sum())
            values = values[is_finite]
        if values.size:
            extremes += [float(values.min()), float(values.max())]
    if cells.is_sparse and np.isnan(cells.absent):
        missing += len(cells) * (len(cells) - 1) - len(cells.listed()[0])
    return missing, infinite, np.array([min(extremes), max(extremes)] if extremes else [])


def _count_reversible(cells: Cells) -> int:
    if cells.is_sparse:
        rows, columns = cells.listed()
        forward, backward = np.isnan(cells.at(rows, columns)), np.isnan(cells.at(columns, rows))
        return int((backward & ~forward).sum() if np.isnan(cells.absent) else (forward & ~backward).sum())
    items = np.arange(len(cells))
    return sum(
        int((np.isnan(cells.read(items[part], items)) & ~np.isnan(cells.read(items, items[part]).T)).sum())
        for part in batches(len(cells), len(cells))
    )


def _describe_gaps(source: MatrixSource, rule: str, missing: int, infinite: int) -> Reading:
    reading, filling = Reading(), source.filling
    if missing:
        reversible = _count_reversible(source.cells) if source.uses_reverse else 0
        meaning = "typical" if rule == "typical" else "far"
        parts = [f"{reversible:,} took the value of the reverse direction"] if reversible else []
        parts += [f"{missing - reversible:,} counted as {meaning} ({filling.gap:.4g})"] if missing > reversible else []
        share = missing / (len(source.cells) * (len(source.cells) - 1))
        amount, action = f"{counted(missing, 'cell')} ({100 * share:.3g}%)", " and ".join(parts)
        meanings = "; ".join(f"{name}: {meaning}" for name, meaning in GAPS.items())
        reading += found(Topic.GAPS, amount, f"{action}.")
        reading += noted(Note("gaps", f"The matrix has gaps in {amount}: {action}."))
        reading += offered(Choice("gaps", "What a gap means", f"{meanings}.", rule, tuple(GAPS)))
    else:
        reading += found(Topic.GAPS, "none")
    if infinite:
        action = f"+inf counts as {filling.highest:.4g}, and -inf as {filling.lowest:.4g}."
        reading += found(Topic.INFINITIES, counted(infinite, "cell"), action)
        reading += noted(f"The matrix is infinite in {counted(infinite, 'cell')}. {action}")
    return reading


def _describe_asymmetry(sample: np.ndarray, between: np.ndarray, symmetrize: bool, *, is_sampled: bool) -> Reading:
    differences = np.abs(sample - sample.T)
    unequal = int((differences > _ROUNDING * np.ptp(sample[between])).sum()) if between.any() else 0
    among = f" among a sample of {len(sample):,} items" if is_sampled else ""
    choice = Choice("symmetrize", "Symmetrise", "Give both directions of a pair their mean.", symmetrize, takes="flag")
    if not unequal:
        return found(Topic.ASYMMETRY, "none", f"The two directions of every pair agree{among}.") + (
            offered(choice) if symmetrize else Reading()
        )
    amount = f"{counted(unequal // 2, 'pair')} ({100 * unequal / between.sum():.3g}%){among}"
    action = "each pair now has their mean" if symmetrize else "both are kept, and a row is the item being scored"
    reading = found(Topic.ASYMMETRY, amount, f"The two directions differ by up to {differences.max():.4g}; {action}.")
    if symmetrize:
        reading += noted(f"The matrix was symmetrised, which changed {counted(unequal, 'cell')}{among}.")
    return reading + offered(choice)
