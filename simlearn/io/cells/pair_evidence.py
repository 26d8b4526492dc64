"""Telling the two ends of a list of pairs from the first two features of a table."""

import re
from collections.abc import Callable

import numpy as np

from simlearn.io.cells.grid import Grid
from simlearn.io.kinds import kind_from_name
from simlearn.io.names import is_annotation_name
from simlearn.io.patterns import are_classes, are_whole, has_matrix_pattern
from simlearn.io.request import ReadOptions

SAMPLE_PAIRS = 5_000

_MOST_CLASSES = 10
_FEW_CLASSES = 3
_GEPHI_NAMES = ("Type", "Label")
# Unlike "u" or "var1", no feature is called so.
_NODE_NAME = re.compile(r"\W*(source|src|from|query|qseqid|qacc|id|node)", re.I)


def are_pairs(
    sample: Grid,
    top: int,
    is_numeric: np.ndarray,
    names_ends: bool,
    options: ReadOptions,
    all_sources: Callable[[], list[str]],
) -> bool:
    """Whether the first two columns draw on one set of items and seldom repeat a pair."""
    are_numbers, is_asked = bool(is_numeric[:2].any()), options.wants == "matrix"
    if is_asked and sample.width == 3 and not are_numbers:
        return True
    if options.known_ids and sample.width <= 3 and _meets_known_items(sample, top, are_numbers, options):
        return True
    if are_numbers and top and _lists_all_pairs(sample):
        return True
    if are_numbers and not (_are_named_nodes(sample) if names_ends else not top and _are_nodes(sample, is_asked)):
        return False
    first, second = sample.column(0, top), sample.column(1, top)
    sources, targets = set(first), set(second)
    distinct = len(set(zip(first, second, strict=True))) / len(first)
    is_shared = len(sources & targets) >= 0.3 * min(len(sources), len(targets))
    if not is_shared and sample.height == SAMPLE_PAIRS:  # In a long sparse list, most targets are sources further down.
        is_shared = len(targets.intersection(all_sources())) >= 0.3 * len(targets) > _MOST_CLASSES
    is_grid = distinct == 1 and len(first) >= 2 * len(sources)
    if not (is_asked or is_grid) and len(targets) <= _MOST_CLASSES and len(sources) > 3 * len(targets):
        return False  # The second column holds classes.
    if not names_ends:
        return is_shared and distinct >= (0.8 if not are_numbers else 0.95 if sample.width == 2 else 1)
    if is_shared:  # A log of contacts repeats its pairs, but among more items than two categories have.
        return distinct >= 0.7 or len(sources | targets) > _MOST_CLASSES
    return is_grid or (distinct == 1 and len(sources) < len(first) and is_numeric[0] == is_numeric[1])


def _meets_known_items(sample: Grid, top: int, are_numbers: bool, options: ReadOptions) -> bool:
    """Small whole values pass for ids, so among numbers an item must also be in more than one pair."""
    first, second = sample.column(0, top), sample.column(1, top)
    repeats = len(set(first)) < len(first) or len(set(second)) == 1
    return any(name in options.known_ids for name in (*first, *second)) and (
        not are_numbers or (repeats and sample.width == 3)
    )


def _lists_all_pairs(sample: Grid) -> bool:
    """Whether this is a melted matrix or triangle of numbered items, whatever its two ends are called."""
    if sample.width != 3 or not kind_from_name(sample.row(0)[2])[0]:
        return False
    ends = sample.numbers[1:, :2]
    count = len(np.unique(ends))
    if count < 4 or len(np.unique(ends, axis=0)) < len(ends):
        return False
    # The sample may stop early, but by then the first item has met all the others.
    if sample.height == SAMPLE_PAIRS:
        return any((ends[: count - 1, side] == ends[0, side]).all() for side in (0, 1))
    return 2 * len(ends) in (2 * count**2, 2 * count * (count - 1), count * (count - 1), count * (count + 1))


def _are_named_nodes(sample: Grid) -> bool:
    """Whether whole numbers under names such as `u, v` stand for items."""
    first, _, *others = sample.row(0)
    numbers = sample.numbers[1:]
    if (numbers[:, :2] < 0).any() or any(
        is_annotation_name(name) or name == "y" for name in others if name not in _GEPHI_NAMES
    ):
        return False
    if _NODE_NAME.match(first) or any(kind_from_name(name)[0] for name in others):
        return True
    stem = first.rstrip("01")
    if stem != first and any(re.fullmatch(rf"{re.escape(stem)}\d+", name) for name in others):
        return False
    return not others or (len(others) == 1 and _has_pair_values(numbers))


def _are_nodes(sample: Grid, is_asked: bool) -> bool:
    """Whether two columns of whole numbers without a header stand for items."""
    numbers = sample.numbers
    if sample.width > 3 or sample.height <= sample.width or not sample.numeric_columns()[:2].all():
        return False
    if (numbers[:, :2] < 0).any() or has_matrix_pattern(numbers[1:]):
        return False
    return is_asked or sample.width == 2 or _has_pair_values(numbers)


def _has_pair_values(numbers: np.ndarray) -> bool:
    """Whether the third column holds the values of pairs. Points with a class look the same, but for their order."""
    first, second, values = numbers.T
    if not are_whole(values):
        return True
    if np.isnan(values).all():
        return False
    is_one_way = bool((first <= second).all() or (first >= second).all())
    if are_classes(values) and len(np.unique(values)) <= _FEW_CLASSES:
        return is_one_way and bool((np.diff(first) >= 0).all())
    is_grouped = any(np.count_nonzero(np.diff(end)) < len(np.unique(end)) < 0.75 * len(end) for end in (first, second))
    return is_one_way or is_grouped or bool(np.ptp(values) == 0)
