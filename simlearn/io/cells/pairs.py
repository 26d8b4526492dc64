"""Recognising a grid as a list of pairs: edges, pairs with a value, or the output of BLAST, Mash or fastANI."""

import re
from dataclasses import dataclass

import numpy as np
import pyarrow.compute as pc

from simlearn.errors import InputError
from simlearn.io.cells.grid import Grid
from simlearn.io.cells.header import are_whole, numeric_columns
from simlearn.io.cells.numbers import BLANK, NUMBER, TEXT
from simlearn.io.ids import unique_names
from simlearn.io.kinds import Verdict, kind_from_name
from simlearn.io.matrices import has_matrix_pattern
from simlearn.io.request import Request

_SAMPLE_ROWS = 5_000
WIDEST_PAIR_LIST = 30
_END_NAMES = re.compile(
    r"(source|src|from|query|qseqid|qaccver|ref|row|subject)\w* (target|dst|dest|to|ref|subject|sseqid|saccver|query|col)\w*"
    r"|i j|u v"
    r"|(id|node|item|sample|seq|sequence|gene|protein|genome|name|var|author|word|user|taxon|vertex)_?[1ax] \3_?[2by]"
)


@dataclass(frozen=True, kw_only=True)
class PairLayout:
    """The first two columns name the items."""

    description: str
    first_row: int = 0
    value_column: int | None = None
    """None for an unweighted edge list."""
    value_names: tuple[str, ...] = ()
    called: str = ""
    told: Verdict | None = None
    self_value: float | None = None
    is_blast: bool = False


def find_pair_layout(grid: Grid, request: Request) -> PairLayout | None:
    if (
        not 2 <= grid.width <= WIDEST_PAIR_LIST
        or (grid.states[:, :2] == BLANK).mean() > 0.1
        or BLANK in grid.states[0, :2]
    ):
        return None
    sample = grid.keep(slice(_SAMPLE_ROWS))
    if sample.width != grid.width:
        return None
    names = grid.row(0)
    ends = " ".join(re.sub(r"[\s.-]", "_", name.lstrip("# ").lower()) for name in names[:2])
    names_ends = _END_NAMES.fullmatch(ends) is not None
    is_numeric = numeric_columns(sample.states[1:] if grid.height > 1 else sample.states)
    top = int(names_ends or grid.has_header or (grid.states[0, is_numeric] == TEXT).any())
    if grid.height == top or any(
        name in request.text_columns for name in (names if top else map(str, range(grid.width)))
    ):
        return None
    if not top and (layout := _tool_output(sample, is_numeric)):
        return layout
    value_columns = [index for index in range(2, grid.width) if is_numeric[index]]
    if (grid.width > 2 and not (value_columns or names_ends)) or (grid.width > 3 and not top):
        return None
    if not (names_ends and request.wants == "matrix") and not _are_pairs(sample, top, is_numeric, names_ends, request):
        return None
    if not value_columns:
        return PairLayout(
            description="an edge list", first_row=top, told=("similarity", "An edge joins items that are alike.")
        )
    if not top:
        return PairLayout(description="a pair list", value_column=2)
    return _named_values(unique_names(names), value_columns, request)


def _named_values(names: list[str], value_columns: list[int], request: Request) -> PairLayout:
    choices = [names[index] for index in value_columns]
    scores = [name for name in choices if re.fullmatch(r"bit[ _]?score|bits", name, re.I)]
    name = request.choose("value column", choices, scores or [name for name in choices if kind_from_name(name)[0]])
    return PairLayout(
        description="BLAST hits" if name in scores else "a pair list",
        first_row=1,
        value_column=names.index(name),
        value_names=tuple(choices) if len(choices) > 1 else (),
        called=name,
        told=("similarity", "The values are BLAST bit scores.") if name in scores else None,
        is_blast=name in scores,
    )


def _tool_output(sample: Grid, is_numeric: np.ndarray) -> PairLayout | None:
    values = sample.numbers[:, 2:]
    if sample.width == 5 and is_numeric[2:4].all() and re.fullmatch(r"\d+/\d+", sample.row(0)[4]):
        return PairLayout(description="Mash distances", value_column=2, told=("distance", "Mash writes distances."))
    if sample.width < 5 or not is_numeric[2:12].all() or (values[:, 0] > 100).any() or (values < 0).any():
        return None
    are_named = not is_numeric[:2].any()
    if (
        sample.width == 5
        and are_named
        and are_whole(values[:, 1:])
        and (values[:, 0] >= 60).all()
        and (values[:, 1] <= values[:, 2]).all()
    ):
        told: Verdict = ("similarity", "fastANI writes the average nucleotide identity, in percent.")
        return PairLayout(description="fastANI identities", value_column=2, told=told, self_value=100)
    # After the identity: length, mismatches, gaps, four positions, the e-value and the bit score.
    if (
        sample.width >= 12
        and are_whole(values[:, 1:8])
        and not (values[:, 2] > values[:, 1]).any()
        and (are_named or _is_identity(values))
        and not (values[:, 4:8] < 1).any()
    ):
        told = ("similarity", "The values are BLAST bit scores.")
        return PairLayout(description="BLAST hits", value_column=11, told=told, is_blast=True)
    if (
        are_named
        and len(set(sample.column(0)) & set(sample.column(1))) > 2
        and len(set(zip(sample.column(0), sample.column(1), strict=True))) > 0.9 * sample.height
    ):
        raise InputError(
            f"This looks like a list of pairs with {sample.width - 2} columns of values and no header. Add a header "
            "that names them, or keep one."
        )
    return None


def _is_identity(values: np.ndarray) -> bool:
    """Whether the first value is the percentage of matches that BLAST's next two imply, gaps aside."""
    identity, length, mismatches = values[:, :3].clip(0, 1e12).T
    return bool((length > 0).all() and np.median(np.abs(identity - 100 * (1 - mismatches / length))) < 5)


def _are_pairs(sample: Grid, top: int, is_numeric: np.ndarray, names_ends: bool, request: Request) -> bool:
    """Whether the first two columns draw on one set of items and seldom repeat a pair, unlike two features."""
    if is_numeric[:2].any() and not names_ends:
        ends = sample.numbers[top:, :2]
        is_matrix = (
            has_matrix_pattern(sample.numbers[top:])
            or has_matrix_pattern(sample.numbers[top:, 1:])
            or has_matrix_pattern(sample.numbers[1:])
        )
        if (
            top
            or is_matrix
            or not is_numeric[:2].all()
            or not are_whole(ends)
            or (ends < 0).any()
            or sample.height <= sample.width
        ):
            return False
    first, second = sample.columns([0, 1], top)
    pairs = len(set(zip(first.to_pylist(), second.to_pylist(), strict=True)))
    if request.wants == "matrix" and sample.width == 3 and not (sample.states[top:, :2] >= NUMBER).any():
        return True
    sources, targets = pc.unique(first), pc.unique(second)
    shared = pc.sum(pc.is_in(sources, targets)).as_py()
    if names_ends:
        return bool(shared or sample.width > 2)
    return pairs >= 0.8 * len(first) and shared >= 0.3 * min(len(sources), len(targets))
