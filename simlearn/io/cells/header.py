"""What surrounds the data in a grid: a header, the declarations of QIIME 2 and Orange, a title and empty margins."""

import re
from collections import Counter
from dataclasses import replace

import numpy as np
import pyarrow.compute as pc

from simlearn.errors import InputError
from simlearn.io.cells.grid import SAMPLE_ROWS, Grid, Role
from simlearn.io.cells.parsing import BLANK, NUMBER, SEPARATOR, TEXT
from simlearn.io.names import is_annotation_name, names_rows, positions
from simlearn.io.options import ReadOptions
from simlearn.io.patterns import are_whole, counts_up

_MOST_COLUMNS_COMPARED = 100

_MOST_TITLE_ROWS = 30
_TOTAL = re.compile(r"(grand )?totals?:?|sum:?", re.I)

_QIIME_ID = re.compile(r"(?i:(sample|feature)[ -]?id|id)|#(Sample|OTU) ?ID|sample_name")
_INSDC_MISSING = ("not applicable", "missing", "not collected", "not provided", "restricted access")
_ORANGE_TYPE = re.compile(r"c(ontinuous)?|numeric|n|d(iscrete)?|categorical|s(tring)?|text|t(ime)?")
_ORANGE_FLAG = re.compile(r"c(lass)?|m(eta)?|i(gnore)?|w(eight)?|\S+=\S*")
_ORANGE_PREFIX = re.compile(r"(?=[^#])([cmiw]?)([CNDTS]?)#(.+)")


def has_header(grid: Grid, options: ReadOptions) -> bool:
    names, is_numeric = grid.row(0), grid.numeric_columns(first_row=int(grid.height > 1))
    if grid.lacks_header or (names[0] in options.known_ids and not is_numeric[0] and not grid.has_header):
        return False
    if shows_header(grid) or (options.expected_rows == grid.height - 1 and names == positions(grid.width)):
        return True
    if (grid.states[0, is_numeric] >= NUMBER).any() or is_numeric.all() or not all(names[1:]):
        return False
    if any(name in options.known_ids for name in names) or _recurs(grid, np.flatnonzero(~is_numeric).tolist()):
        return False
    if any(set(ends) <= ids for ids in options.labelled_ids() for ends in zip(names, grid.row(-1), strict=True)):
        return False
    # Where the rows below have known ids, the number of rows says nothing.
    is_joined_by_id = grid.height > 1 and any(name in options.known_ids for name in grid.row(1))
    return is_joined_by_id or options.expected_rows != grid.height


def shows_header(grid: Grid) -> bool:
    """Whether the first row is a header beyond reasonable doubt."""
    first, names = grid.states[0], grid.row(0)
    if grid.has_header or grid.lacks_header or grid.height == 1:
        return grid.has_header or bool((first == TEXT).all() and not grid.lacks_header)
    is_numeric = grid.numeric_columns(first_row=1)
    if is_numeric.any() and (first[is_numeric] == TEXT).mean() >= 0.5:
        return True
    if names[0].startswith("#") and not grid.row(1)[0].startswith("#"):
        return True
    if names in (["", "0"], ["", "x"]):  # A series from pandas, a vector from R.
        return True
    # In a list of words with their features, the first word may happen to be "class".
    is_word_list = bool(is_numeric[1:].all() and grid.width > 1)
    usual = [
        i for i, name in enumerate(names) if names_rows(name) or (is_annotation_name(name) and (i or not is_word_list))
    ]
    return (bool(usual) and not _recurs(grid, usual)) or _are_numbered(grid, is_numeric)


def suggests_header(grid: Grid) -> bool:
    """Whether the first row is text that does not turn up below it, although values do repeat there."""
    if grid.height < 3 or (grid.states[0] != TEXT).any() or _recurs(grid, list(range(grid.width))):
        return False
    columns = grid.columns(range(min(grid.width, _MOST_COLUMNS_COMPARED)), first_row=1)
    return any(len(pc.unique(column)) < len(column) for column in columns)


def _recurs(grid: Grid, indexes: list[int]) -> bool:
    """Whether the first row's cells turn up again below, as values do and names do not."""
    names, indexes = grid.row(0), indexes[:_MOST_COLUMNS_COMPARED]
    columns = grid.columns(indexes, first_row=1)
    found = [pc.index(column, names[index]).as_py() >= 0 for index, column in zip(indexes, columns, strict=True)]
    return sum(found) > len(found) / 4


def _are_numbered(grid: Grid, is_numeric: np.ndarray) -> bool:
    """Whether the names are numbers: 0, 1, 2 as pandas gives for want of names, or years, or wavelengths."""
    is_number = (grid.states[0] >= NUMBER) & is_numeric
    names, below = grid.numbers[0, is_number], grid.numbers[1:SAMPLE_ROWS, is_number]
    if len(names) > 3 and names[-1] == 0:  # A column of labels that was joined on is numbered from 0 again.
        names, below = names[:-1], below[:, :-1]
    if len(names) < 2 or not np.isfinite(names).all() or counts_up(below[0]):
        return False
    if counts_up(names):
        are_plain = all(name.isdigit() for name in np.array(grid.row(0))[is_number])
        stand_out = are_plain and not are_whole(below) and (len(names) > 2 or names[0] == 0)
        return bool(len(names) >= 5 or grid.states[0, 0] == BLANK or stand_out)
    steps = np.diff(names.clip(-1e150, 1e150))
    if len(names) < 3 or ((steps <= 0).any() and (steps >= 0).any()):
        return False
    is_even = len(names) >= 5 and np.allclose(steps, steps[0]) and not (below[0, 1:] > below[0, :-1]).all()
    are_far_off = len(below) > 3 and not (np.abs(below) > np.abs(names).min() / 10).any()
    return bool((is_even and not is_number[0]) or are_far_off)


def trim(grid: Grid) -> Grid:
    filled = np.flatnonzero(grid.extents)
    if not filled.size:
        raise InputError("The file is empty: all its cells are blank.")
    grid = grid.keep(slice(filled[0], filled[-1] + 1) if np.ptp(filled) < len(filled) else filled)
    grid = _without_caption(_as_declared(grid))
    if count := _count_title_rows(grid):
        title = " ".join(grid.row(0)).strip()[:60]
        grid = grid.keep(
            slice(count, None), f"What stands above {grid.place(count)} was skipped as a title: {title!r}."
        )
        grid = _as_declared(grid)
    if not grid.states[:, 0].any():
        grid = grid.without_first_columns(int(grid.states.any(axis=0).argmax()))
    if _ends_with_totals(grid):
        grid = grid.keep(slice(-1), f"{grid.place(-1).capitalize()} was skipped as a row of totals.")
    return _add_corner(grid) if _lacks_corner(grid) else grid


def _without_caption(grid: Grid) -> Grid:
    """A few sentences below an empty row, which fill far fewer cells than the data does."""
    filled = np.count_nonzero(grid.states[-_MOST_TITLE_ROWS:], axis=1)
    below_a_gap = grid.height - len(filled) + 1 + np.flatnonzero(np.diff(grid.lines[-_MOST_TITLE_ROWS:]) > 1)
    for start in below_a_gap.tolist():
        is_short = 2 * filled[start - grid.height :].max() < grid.width and not (grid.states[start:] >= NUMBER).any()
        if is_short and start > grid.height / 2 and re.search(r"\S[ :]", next(filter(None, grid.row(start)), "")):
            return grid.keep(slice(start), f"What stands from {grid.place(start)} on was skipped as a caption.")
    return grid


def _count_title_rows(grid: Grid) -> int:
    if grid.has_header or grid.lacks_header or grid.height < 3:
        return 0
    if (start := _start_of_lower_triangle(grid.extents)) is not None:
        count = start - int(start > 0 and grid.extents[start - 1] >= max(3, grid.extents[-1] - 1))
        return count if (grid.states[:count] == TEXT).any(axis=1).all() else 0
    widths = Counter(grid.extents[:SAMPLE_ROWS].tolist())
    width = max(widths, key=lambda extent: (widths[extent], extent))
    most = 0
    while most < min(_MOST_TITLE_ROWS, grid.height - 2) and _could_be_title(grid, most, width):
        most += 1
    return next((count for count in range(most, 0, -1) if _data_starts_at(grid, count, width)), 0)


def _start_of_lower_triangle(extents: np.ndarray) -> int | None:
    """A triangle's first rows are as short as a title, so it is traced from the bottom."""
    breaks = np.flatnonzero(np.diff(extents) != 1)
    start = int(breaks[-1]) + 1 if breaks.size else 0
    return start if extents[start] <= 2 and len(extents) - start >= 3 and start <= _MOST_TITLE_ROWS else None


def _could_be_title(grid: Grid, row: int, width: int) -> bool:
    """A title or an export's details fill a cell or two; the names of groups of columns leave blanks between."""
    states = grid.states[row]
    if not (states == TEXT).any():
        return False
    if np.count_nonzero(states) <= 2:
        return True
    return bool(
        np.count_nonzero(states) < width - 1 and not (states >= NUMBER).any() and grid.states[row + 1, 1:].all()
    )


def _data_starts_at(grid: Grid, row: int, width: int) -> bool:
    if all(grid.row(above)[0].endswith(":") for above in range(row)) and not grid.row(row)[0].endswith(":"):
        return True
    below = grid.keep(slice(row, row + SAMPLE_ROWS))
    steps = np.diff(grid.lines[row - 1 : row + 2])
    follows_empty_row = bool(steps[0] > 1 and steps[1] == 1)
    widest = int(np.count_nonzero(grid.states[:row], axis=1).max())
    if widest >= width:
        # As wide as the data, so it could be the data: only an empty row with a header below it says otherwise.
        if not follows_empty_row or grid.row(0) == grid.row(row):
            return False
        return shows_header(below) or (row == 1 and width > 1 and not shows_header(grid) and suggests_header(below))
    if shows_header(below) or (follows_empty_row and widest < max(2, width - 1)):
        return True
    if (grid.extents[:row] > 1).any():
        return False
    if width == 2:  # One cell above two columns is also how R heads a vector, with a name that has no spaces.
        return bool(grid.lengths[0] == 1 and (" " in grid.row(0)[0] or suggests_header(below)))
    return bool((grid.lengths[:row] == 1).all() or below.numeric_columns()[0] or suggests_header(below))


def _ends_with_totals(grid: Grid) -> bool:
    words = [grid.row(-1)[index] for index in np.flatnonzero(grid.states[-1] == TEXT)[:2]]
    if grid.height < 4 or len(words) != 1 or not _TOTAL.fullmatch(words[0]) or words[0] in grid.row(0):
        return False
    numbers = grid.numbers.clip(-1e150, 1e150)
    sums = np.array([np.nansum(numbers[first:-1], axis=0) for first in (0, 1)])
    return bool((np.isclose(sums, numbers[-1], rtol=1e-3) & (sums != 0)).any())


def _lacks_corner(grid: Grid) -> bool:
    """Whether the header is one cell short, as R's write.table leaves it above row names."""
    if grid.height < 2 or grid.extents[0] != grid.width - 1 or grid.lengths[0] >= grid.lengths[1:].min():
        return False
    names, ids = grid.row(0)[:-1], grid.column(0, first_row=1)
    if not all(names) or len(set(ids)) < len(ids):
        return False
    is_named = (grid.states[0] == TEXT).any() and not (grid.states[0] >= NUMBER).any()
    return bool(is_named or counts_up(grid.numbers[0, :-1]) or set(names) <= set(ids))


def _add_corner(grid: Grid) -> Grid:
    # In place, since a copy of a large matrix would double the memory.
    grid.numbers[0], grid.states[0] = np.roll(grid.numbers[0], 1), np.roll(grid.states[0], 1)
    grid.lengths[0] += 1
    notes = (*grid.notes, "The header is one cell short, so the first column was read as row names.")
    return replace(grid, records=[SEPARATOR + grid.records[0], *grid.records[1:]], has_header=True, notes=notes)


def _as_declared(grid: Grid) -> Grid:
    """The grid with a plain header, and with the `roles` that the file gives its columns."""
    return _qiime(grid) or _orange_rows(grid) or _orange_prefixes(grid) or grid


def _qiime(grid: Grid) -> Grid | None:
    """Below the header, a row that starts with # is a comment or a directive."""
    if grid.height < 2 or not (marked := [row for row, text in enumerate(grid.records) if text.startswith("#")]):
        return None
    top = next(row for row in range(grid.height) if not _is_qiime_comment(grid, row) or row == grid.height - 1)
    header = grid.row(top)
    directives = {cells[0]: cells for cells in map(grid.row, marked[: top + 4]) if cells[0].startswith("#q2:")}
    skipped = [row for row in marked if row != top]
    if not directives:  # Elsewhere an id may start with #, as a matrix's header or most of the rows would show.
        is_metadata = grid.delimiter in ("\t", "") and _QIIME_ID.fullmatch(header[0])
        if not is_metadata or not 0 < len(skipped) < grid.height / 2 or grid.row(skipped[-1])[0] in header:
            return None
    note = f"Rows that start with # were skipped, as QIIME 2 does: {len(skipped):,}."
    grid = grid.keep(np.delete(np.arange(grid.height), skipped), note)
    schemes, types = (directives.get(f"#q2:{name}", []) for name in ("missing", "types"))
    grid = _emptied(grid, [place for place, name in enumerate(schemes) if name == "INSDC:missing"], _INSDC_MISSING)
    roles: dict[str, Role] = {header[at]: "category" for at, name in enumerate(types) if name.lower() == "categorical"}
    return replace(grid, roles=roles, has_header=True)


def _is_qiime_comment(grid: Grid, row: int) -> bool:
    return grid.records[row].startswith("#") and not _QIIME_ID.fullmatch(grid.row(row)[0])


def _orange_rows(grid: Grid) -> Grid | None:
    """Names, then types, then flags. A third row without any flag is blank, and so has gone already."""
    if grid.height < 3 or not any(map(_ORANGE_TYPE.fullmatch, types := grid.row(1))):
        return None
    flags = [cell.split() for cell in grid.row(2)]
    has_flags = grid.lines[2] == grid.lines[1] + 1
    if has_flags and not all(_ORANGE_FLAG.fullmatch(flag) for cell in flags for flag in cell):
        return None
    if not all(not cell or " " in cell or _ORANGE_TYPE.fullmatch(cell) for cell in types):
        return None
    top = 2 + int(has_flags)
    # Rows of single letters could be data.
    heads_numbers = any(grid.numeric_columns(top) & (np.array(types) != ""))
    if not heads_numbers and not {"discrete", "continuous"}.intersection(types) and "class" not in grid.row(2):
        return None
    letters = ["d" if " " in cell or cell == "categorical" else cell[:1] for cell in types]
    marks = ["".join(flag[0] for flag in cell if "=" not in flag and has_flags) for cell in flags]
    return _orange(grid, grid.row(0), letters, marks, top)


def _orange_prefixes(grid: Grid) -> Grid | None:
    """One row of names such as cD#species."""
    header = grid.row(0) if "#" in grid.records[0] else []
    found = [_ORANGE_PREFIX.fullmatch(name) for name in header]
    if not any(match and match[1] for match in found) and not (len(found) > 1 and all(found)):
        return None
    parts = [match.groups() if match else ("", "", name) for match, name in zip(found, header, strict=True)]
    marks, letters, names = map(list, zip(*parts, strict=True))
    return _orange(grid, names, [letter.lower() for letter in letters], marks, 1)


def _orange(grid: Grid, names: list[str], types: list[str], marks: list[str], top: int) -> Grid:
    roles: dict[str, Role] = {}
    for name, letter, mark in zip(names, types, marks, strict=True):
        if "c" in mark and "label" not in roles.values():
            roles[name] = "label"
        elif mark or letter == "s":
            roles[name] = "aside"
        elif letter == "d":
            roles[name] = "category"
    grid = grid.with_records([SEPARATOR.join(names), *grid.records[top:]], np.r_[grid.lines[0], grid.lines[top:]])
    grid = _emptied(grid, [place for place, name in enumerate(names) if name in roles], ("?", "~"))
    return replace(grid, roles=roles, has_header=True, notes=(*grid.notes, "The header is that of an Orange table."))


def _emptied(grid: Grid, columns: list[int], marks: tuple[str, ...]) -> Grid:
    """Without the marks that stand for a missing value in these columns."""
    if not columns:
        return grid
    rows = [grid.row(row) for row in range(grid.height)]
    for cells in rows[1:]:
        for place in columns:
            if place < len(cells) and cells[place] in marks:
                cells[place] = ""
    return grid.with_records(list(map(SEPARATOR.join, rows)), grid.lines)
