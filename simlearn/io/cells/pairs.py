"""Recognising a grid as a list of pairs: edges, pairs with a value, or a program's output."""

from collections.abc import Callable
from dataclasses import replace

import numpy as np

from simlearn.errors import InputError
from simlearn.io.cells import programs
from simlearn.io.cells.grid import Grid
from simlearn.io.cells.numbers import BLANK, TEXT
from simlearn.io.cells.pair_evidence import SAMPLE_PAIRS, are_pairs
from simlearn.io.cells.pair_layout import PairLayout
from simlearn.io.cells.records import SEPARATOR
from simlearn.io.contents import Kind
from simlearn.io.ids import positions, unique_names
from simlearn.io.kinds import kind_from_name
from simlearn.io.names import are_end_names, names_rows, starts_with_family
from simlearn.io.patterns import are_whole
from simlearn.io.request import ReadOptions

WIDEST_PAIR_LIST = 60


def find_pair_layout(grid: Grid, options: ReadOptions) -> PairLayout | None:
    """None if the grid is no list of pairs."""
    sample = grid.keep(slice(SAMPLE_PAIRS))
    if options.file.columns is not None:
        return _with_names(sample, programs.named_columns(options.file.columns), options)
    if not 2 <= grid.width <= WIDEST_PAIR_LIST or sample.width != grid.width:
        return None
    if not _has_header(sample):
        is_numeric = sample.numeric_columns()
        hits = sample.keep(np.flatnonzero(np.array(sample.column(1)) != programs.NO_HIT))
        if hits.height and programs.starts_as_blast(hits, is_numeric):
            programs.check_bit_scores(hits)
            return _with_names(sample.with_columns(range(12)), programs.BLAST_COLUMNS.split(), options)
        if layout := programs.headerless_layout(sample, is_numeric):
            return layout
    order = _ends_first(sample)
    ordered = sample if order == list(range(grid.width)) else sample.with_columns(order)
    layout = _layout_of(ordered, options, lambda: grid.columns(order[:1])[0].unique().to_pylist())
    return layout and _placed(layout, order)


def _has_header(sample: Grid) -> bool:
    is_numeric = sample.numeric_columns(first_row=int(sample.height > 1))
    return sample.has_header or bool((sample.states[0, is_numeric] == TEXT).any())


def _with_names(sample: Grid, names: list[str], options: ReadOptions) -> PairLayout:
    """A list whose columns are named from outside, in place of any header."""
    if len(names) < 2 or not sample.width <= len(names) <= sample.lengths.max():
        raise InputError(
            f"columns gives {len(names):,} names, but the file has {sample.width:,} columns. Name each column of the "
            "list of pairs, or leave columns out."
        )
    top = int(_has_header(sample) or sample.row(0) == names)
    headed = sample.with_records([SEPARATOR.join(names), *sample.records[top:]], np.r_[0, sample.lines[top:]])
    order = _ends_first(headed, is_list=True)
    return _placed(replace(_under_header(headed.with_columns(order), options, has_hits=True), first_row=top), order)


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
    has_values = any(is_numeric[place] and programs.kind_of_value(names[place])[0] for place in columns)
    if (has_values or is_list) and (named := programs.find_ends(sample)):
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
    is_programs = programs.find_ends(sample) == (0, 1) and any(map(programs.is_programs_value, names[2:]))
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
    is_stated = is_programs or (names_ends and (options.wants == "matrix" or any(map(programs.is_bit_score, names))))
    if not is_stated and not are_pairs(sample, top, is_numeric, names_ends, options, all_sources):
        return None
    if top:
        return _under_header(sample, options, has_hits=programs.is_search(names[:2]))
    if not has_values:
        return _edge_list(top)
    if np.flatnonzero(is_numeric[2:]).tolist() != [0]:
        raise programs.unnamed_columns(
            f"This looks like a list of pairs with {sample.width - 2} further columns and no header."
        )
    return PairLayout(description="a pair list", value_column=2)


def _edge_list(first_row: int) -> PairLayout:
    return PairLayout(description="an edge list", first_row=first_row, told=("similarity", "An edge joins like items."))


def _under_header(sample: Grid, options: ReadOptions, *, has_hits: bool) -> PairLayout:
    """The ends are the first two columns. With `has_hits`, or with bit scores, a pair may be listed more than once."""
    names = unique_names(sample.row(0))
    is_numeric = sample.numeric_columns(first_row=1)
    choices = [name for name, holds_numbers in zip(names[2:], is_numeric[2:], strict=True) if holds_numbers]
    if not choices:
        return _edge_list(1)
    scores = list(filter(programs.is_bit_score, choices))
    name = options.choose("value column", choices, scores or [n for n in choices if programs.kind_of_value(n)[0]])
    told = programs.kind_of_value(name)
    best_by: tuple[int, Kind] | None = None
    if scores:
        best_by = (names.index(scores[0]), "similarity")
    elif has_hits and (kind := options.kind or told[0]):
        best_by = (names.index(name), kind)
    return PairLayout(
        description="BLAST hits" if scores else "a pair list",
        first_row=1,
        value_column=names.index(name),
        value_names=tuple(choices) if len(choices) > 1 else (),
        called=name,
        told=told if programs.is_programs_value(name) else None,
        is_blast=name in scores,
        best_by=best_by,
    )
