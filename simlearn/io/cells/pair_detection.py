"""Recognising a grid as a list of pairs, whose two ends may look like the first two features of a table."""

import re
from collections.abc import Callable
from dataclasses import replace
from difflib import SequenceMatcher
from itertools import combinations

import numpy as np

from simlearn.errors import InputError, name_some
from simlearn.io.cells.grid import Grid
from simlearn.io.cells.pair_layout import (
    BLAST_COLUMNS,
    NO_HIT,
    PairLayout,
    check_bit_scores,
    find_ends,
    has_fractions,
    headerless_layout,
    is_bit_score,
    is_programs_value,
    is_search,
    kind_of_value,
    named_columns,
    starts_as_blast,
    unnamed_columns,
)
from simlearn.io.cells.parsing import BLANK, SEPARATOR, TEXT
from simlearn.io.contents import Kind
from simlearn.io.names import are_end_names, is_annotation_name, names_rows, positions, starts_with_family, unique_names
from simlearn.io.options import ReadOptions
from simlearn.io.patterns import are_classes, are_whole, has_matrix_pattern, kind_from_name

WIDEST_PAIR_LIST = 60

SAMPLE_PAIRS = 5_000

Ends = tuple[int, int]

_MOST_CLASSES = 10
_MOST_TRIED_AS_ENDS, _FEWEST_PAIRS = 6, 6
_FEW_CLASSES, _SCATTERED = 3, 20
_GEPHI_NAMES = ("Type", "Label")
# Unlike "u" or "var1", no feature is called so.
_NODE_NAME = re.compile(r"\W*(source|src|from|query|qseqid|qacc|id|node)", re.I)


def find_pair_layout(grid: Grid, options: ReadOptions) -> PairLayout | None:
    """None if the grid is no list of pairs."""
    sample = grid.keep(slice(SAMPLE_PAIRS))
    if options.schema.columns is not None:
        return _with_names(sample, named_columns(options.schema.columns), options)
    if options.schema.ends:
        return _between(sample, _places_of(options.schema.ends, sample), options)
    if not 2 <= grid.width <= WIDEST_PAIR_LIST or sample.width != grid.width:
        return None
    if options.wants != "matrix" and _has_a_row_per_id(sample, options):
        return None
    ends = _shared_ends(grid, sample, options)
    layout = _by_names_and_values(grid, sample, options, ends)
    return layout if layout is not None or ends is None else _between(sample, ends, options)


def _has_a_row_per_id(sample: Grid, options: ReadOptions) -> bool:
    """Then a second column of ids, such as a matched control's, is only something known about the item."""
    names = sample.row(0)
    is_named = names_rows(names[0]) and not are_end_names(*names[:2]) and find_ends(sample) is None
    return options.schema.id_column in names or (
        is_named and len(set(sample.column(0))) == sample.height > _FEWEST_PAIRS
    )


def _by_names_and_values(grid: Grid, sample: Grid, options: ReadOptions, ends: Ends | None) -> PairLayout | None:
    """`ends` are the columns that hold the items, where their ids show that."""
    if not _has_header(sample):
        is_numeric = sample.numeric_columns()
        hits = sample.keep(np.flatnonzero(np.array(sample.column(1)) != NO_HIT))
        if hits.height and starts_as_blast(hits, is_numeric):
            check_bit_scores(hits)
            return _with_names(sample.with_columns(range(12)), BLAST_COLUMNS.split(), options)
        if layout := headerless_layout(sample, is_numeric):
            return layout
    order = _ends_first(sample)
    if ends is not None and set(ends) != set(order[:2]):
        return None
    ordered = sample if order == list(range(grid.width)) else sample.with_columns(order)
    layout = _layout_of(ordered, options, lambda: grid.columns(order[:1])[0].unique().to_pylist())
    return layout and _placed(layout, order)


def _shared_ends(grid: Grid, sample: Grid, options: ReadOptions) -> Ends | None:
    """The first two columns that draw on one set of ids: those of the labels file, or any if a matrix is wanted."""
    top, is_numeric = int(_has_header(sample)), sample.numeric_columns(first_row=int(sample.height > 1))
    places = [place for place in range(sample.width) if not has_fractions(sample, place)][:_MOST_TRIED_AS_ENDS]
    if top and (by_name := find_ends(sample)):  # numbers called ID1 and ID2 give way to two columns of names
        places = [place for place in places if is_numeric[by_name[0]] and not is_numeric[place]]
    if sample.height < _FEWEST_PAIRS:
        return None
    cells = {place: sample.column(place, top) for place in places}
    for first, second in combinations(places, 2):
        sources, targets = set(cells[first]), set(cells[second])
        is_shared = 2 * len(sources & targets) >= min(len(sources), len(targets)) > _FEW_CLASSES
        if not is_shared or len(set(zip(cells[first], cells[second], strict=True))) < 0.8 * len(cells[first]):
            continue
        named = sources | targets
        if options.wants == "matrix" and not is_numeric[first] and len(named) < len(cells[first]):
            return first, second
        # A table's small whole numbers, such as ages, may equal ids by chance.
        are_small = is_numeric[first] and np.nanmax(sample.numbers[top:, first]) < _SCATTERED * len(named)
        if top and are_small and not _are_named_alike(sample.row(0)[first], sample.row(0)[second]):
            continue
        for ids in options.labelled_ids():
            is_keyed = any(len(set(own)) == len(own) < 2 * len(ids.intersection(own)) for own in cells.values())
            if not is_keyed and 2 * len(named & ids) > max(len(named), len(ids) * (sample.height == grid.height)):
                return first, second
    return None


def _are_named_alike(first: str, second: str) -> bool:
    """As scan1 and scan2 are, or query_node and hit_node, or i and j."""
    shared = SequenceMatcher(None, first, second).find_longest_match().size
    return shared >= min(3, max(len(first), len(second)) - 1)


def _places_of(ends: tuple[str, ...], sample: Grid) -> Ends:
    names = [name.lstrip("# ").casefold() for name in sample.row(0)] if _has_header(sample) else []
    numbers = {str(place + 1): place for place in range(sample.width)}
    places = numbers | {name: names.index(name) for name in names}
    found = [places.get(end.lstrip("# ").casefold(), -1) for end in ends]
    if min(found) < 0 or found[0] == found[1]:
        known = name_some(sample.row(0), 20) if names else f"1 to {sample.width}"
        raise InputError(f"ends names {name_some(ends)}, but those are not two of the columns: {known}.")
    return found[0], found[1]


def _between(sample: Grid, ends: Ends, options: ReadOptions) -> PairLayout:
    """Without a header, the columns are called 1, 2, ... The program is unknown, so no column's name is trusted."""
    names = sample.row(0) if _has_header(sample) else [str(place + 1) for place in range(sample.width)]
    layout = _with_names(sample, names, options, ends)
    return replace(layout, end_names=tuple(names[end] or str(end + 1) for end in ends))


def _has_header(sample: Grid) -> bool:
    if sample.lacks_header:
        return False
    is_numeric = sample.numeric_columns(first_row=int(sample.height > 1))
    return sample.has_header or bool((sample.states[0, is_numeric] == TEXT).any())


def _with_names(sample: Grid, names: list[str], options: ReadOptions, ends: Ends | None = None) -> PairLayout:
    """A list whose columns are named from outside, in place of any header."""
    if len(names) < 2 or not sample.width <= len(names) <= sample.lengths.max():
        raise InputError(
            f"columns gives {len(names):,} names, but the file has {sample.width:,} columns. Name each column of the "
            "list of pairs, or leave columns out."
        )
    top = int(_has_header(sample) or sample.row(0) == names)
    headed = sample.with_records([SEPARATOR.join(names), *sample.records[top:]], np.r_[0, sample.lines[top:]])
    is_known = ends is None
    if ends is None and options.schema.ends:
        ends = _places_of(options.schema.ends, replace(headed, has_header=True, lacks_header=False))
    order = _ends_first(headed, is_list=True) if ends is None else list(dict.fromkeys([*ends, *range(headed.width)]))
    layout = _under_header(headed.with_columns(order), options, has_hits=True, trusts_names=is_known)
    return _placed(replace(layout, first_row=top), order)


def _placed(layout: PairLayout, order: list[int]) -> PairLayout:
    """The layout among the file's own columns, of which `order` was taken."""
    value_column = None if layout.value_column is None else order[layout.value_column]
    best_by = layout.best_by and (order[layout.best_by[0]], layout.best_by[1])
    return replace(layout, ends=(order[0], order[1]), value_column=value_column, best_by=best_by)


def _ends_first(sample: Grid, is_list: bool = False) -> list[int]:
    """The columns, led by the two that could name the items, and without the row numbers of pandas or R."""
    names, is_numeric = sample.row(0), sample.numeric_columns(first_row=int(sample.height > 1))
    columns = list(range(sample.width))
    if sample.width > 2 and not names[0] and is_numeric[0] and (sample.width <= 5 or are_end_names(*names[1:3])):
        del columns[0]
    others = [place for place in columns if not (is_numeric[place] and kind_from_name(names[place])[0])]
    texts = [place for place in columns if not is_numeric[place]]
    has_values = any(is_numeric[place] and kind_of_value(names[place])[0] for place in columns)
    if (has_values or is_list) and (named := find_ends(sample)):
        ends = list(named)
    elif len(others) > 1 and are_end_names(names[others[0]], names[others[1]]):
        ends = others[:2]
    elif len(texts) > 1 and (is_list or (len(texts) == 2 and _are_ends(sample, texts, columns))):
        ends = texts[:2]
    else:
        return columns
    return ends + [place for place in columns if place not in ends]


def _are_ends(sample: Grid, texts: list[int], columns: list[int]) -> bool:
    """Whether the only two columns of text could be the ends: beside one value, or where an item meets itself."""
    names = sample.row(0)
    if len(columns) == 3:
        return not any(names_rows(names[place]) for place in columns if place not in texts)
    if _has_header(sample):
        return are_end_names(*(names[place] for place in texts)) and any(kind_from_name(name)[0] for name in names)
    first, second = map(sample.column, texts)
    return {one for one, other in zip(first, second, strict=True) if one == other} == set(first)


def _layout_of(sample: Grid, options: ReadOptions, all_sources: Callable[[], list[str]]) -> PairLayout | None:
    if sample.width < 2 or BLANK in sample.states[0, :2] or (sample.states[:, :2] == BLANK).mean() > 0.1:
        return None
    if starts_with_family(names := sample.row(0)):
        return None
    is_programs = find_ends(sample) == (0, 1) and any(map(is_programs_value, names[2:]))
    names_ends = is_programs or are_end_names(*names[:2])
    is_numeric = sample.numeric_columns(first_row=int(sample.height > 1))
    top = int(names_ends or _has_header(sample))
    written = names if top else positions(sample.width)
    if sample.height == top or any(name in options.text_columns for name in written):
        return None
    if not are_whole(sample.numbers[top:, :2][:, is_numeric[:2]]):
        return None
    has_values = is_numeric[2:].any()
    if sample.width > 2 and not has_values and not names_ends:
        return None
    is_stated = is_programs or (names_ends and (options.wants == "matrix" or any(map(is_bit_score, names))))
    if not is_stated and not _are_pairs(sample, top, is_numeric, names_ends, options, all_sources):
        return None
    if top:
        return _under_header(sample, options, has_hits=is_search(names[:2]))
    if not has_values:
        return _edge_list(top)
    if np.flatnonzero(is_numeric[2:]).tolist() != [0]:
        raise unnamed_columns(f"This looks like a list of pairs with {sample.width - 2} further columns and no header.")
    shortest: tuple[int, Kind] | None = (2, "distance") if options.weights_are_lengths else None
    return PairLayout(description="a pair list", value_column=2, best_by=shortest)


def _edge_list(first_row: int) -> PairLayout:
    return PairLayout(description="an edge list", first_row=first_row, told=("similarity", "An edge joins like items."))


def _under_header(sample: Grid, options: ReadOptions, *, has_hits: bool, trusts_names: bool = True) -> PairLayout:
    """The ends are the first two columns. With `has_hits`, or with bit scores, a pair may be listed more than once."""
    names = unique_names(sample.row(0))
    is_numeric = sample.numeric_columns(first_row=1)
    choices = [name for name, holds_numbers in zip(names[2:], is_numeric[2:], strict=True) if holds_numbers]
    choices = [name for name in choices if name and name not in options.schema.ignore]
    if not choices:
        return _edge_list(1)
    scores = list(filter(is_bit_score, choices))
    name = options.choose(
        "value column", choices, scores or [n for n in choices if trusts_names and kind_of_value(n)[0]]
    )
    told = kind_of_value(name)
    best_by: tuple[int, Kind] | None = None
    if scores:
        best_by = (names.index(scores[0]), "similarity")
    elif options.weights_are_lengths:  # of parallel edges, a path takes the shortest
        best_by = (names.index(name), "distance")
    elif has_hits and (kind := options.kind or told[0]):
        best_by = (names.index(name), kind)
    return PairLayout(
        description="BLAST hits" if scores else "a pair list",
        first_row=1,
        value_column=names.index(name),
        value_names=tuple(choices) if len(choices) > 1 else (),
        called=name,
        told=told if is_programs_value(name) else None,
        is_blast=name in scores,
        best_by=best_by,
    )


def _are_pairs(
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
    if (
        options.known_ids
        and (sample.width <= 3 or not are_numbers)
        and _meets_known_items(sample, top, are_numbers, options)
    ):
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
