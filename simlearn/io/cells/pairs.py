"""Recognising a grid as a list of pairs: edges, pairs with a value, or the output of BLAST, Mash or fastANI."""

import re
from dataclasses import dataclass

import numpy as np

from simlearn.errors import InputError
from simlearn.io.cells.grid import Grid
from simlearn.io.cells.numbers import BLANK, TEXT
from simlearn.io.cells.pair_evidence import SAMPLE_PAIRS, are_pairs
from simlearn.io.ids import positions, unique_names
from simlearn.io.kinds import Verdict, kind_from_name
from simlearn.io.patterns import are_whole
from simlearn.io.request import Request

WIDEST_PAIR_LIST = 30

_END_NAMES = re.compile(
    r"i j|u v|(?:source|src|from|query|qseqid|qacc|ref|row|subject)\w* "
    r"(?:(?:target|dst|dest|ref|subject|sseqid|sacc|query|col)\w*|to(?:_?node\w*|_id)?)"
    r"|(id|node|item|sample|seq|sequence|gene|protein|genome|name|var|author|word|user|taxon|level)_?[01ax] \1_?[12by]"
)
_BIT_SCORE = re.compile(r"bit[ _]?score|bits", re.I)
_BLAST: Verdict = ("similarity", "The values are BLAST bit scores.")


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
    if not 2 <= grid.width <= WIDEST_PAIR_LIST or BLANK in grid.states[0, :2]:
        return None
    sample = grid.keep(slice(SAMPLE_PAIRS))
    if sample.width != grid.width or (sample.states[:, :2] == BLANK).mean() > 0.1:
        return None
    names = grid.row(0)
    ends = " ".join(re.sub(r"[\s.-]", "_", name.lstrip("# ").lower()) for name in names[:2])
    names_ends = _END_NAMES.fullmatch(ends) is not None
    is_numeric = sample.numeric_columns(first_row=int(grid.height > 1))
    top = int(names_ends or grid.has_header or (grid.states[0, is_numeric] == TEXT).any())
    if grid.height == top or any(name in request.text_columns for name in (names if top else positions(grid.width))):
        return None
    if not top and (layout := _tool_output(sample, is_numeric)):
        return layout
    if not are_whole(sample.numbers[top:, :2][:, is_numeric[:2]]):
        return None
    value_columns = [index for index in range(2, grid.width) if is_numeric[index]]
    if grid.width > 2 and not value_columns and not names_ends:
        return None
    is_stated = names_ends and (request.wants == "matrix" or any(map(_BIT_SCORE.fullmatch, names)))
    if not is_stated and not are_pairs(sample, top, is_numeric, names_ends, request):
        return None
    if not value_columns:
        return PairLayout(description="an edge list", first_row=top, told=("similarity", "An edge joins like items."))
    if top:
        return _named_values(unique_names(names), value_columns, request)
    if value_columns != [2]:
        raise InputError(
            f"This looks like a list of pairs with {grid.width - 2} further columns and no header. Add a header that "
            "names them, or keep only the column of values."
        )
    return PairLayout(description="a pair list", value_column=2)


def _named_values(names: list[str], value_columns: list[int], request: Request) -> PairLayout:
    choices = [names[index] for index in value_columns]
    scores = list(filter(_BIT_SCORE.fullmatch, choices))
    name = request.choose("value column", choices, scores or [name for name in choices if kind_from_name(name)[0]])
    return PairLayout(
        description="BLAST hits" if name in scores else "a pair list",
        first_row=1,
        value_column=names.index(name),
        value_names=tuple(choices) if len(choices) > 1 else (),
        called=name,
        told=_BLAST if name in scores else None,
        is_blast=name in scores,
    )


def _tool_output(sample: Grid, is_numeric: np.ndarray) -> PairLayout | None:
    if sample.width == 5 and is_numeric[2:4].all() and re.fullmatch(r"\d+/\d+", sample.row(0)[4]):
        return PairLayout(description="Mash distances", value_column=2, told=("distance", "Mash writes distances."))
    values = sample.numbers[:, 2:12]
    if sample.width < 5 or not is_numeric[2:12].all() or (values[:, 0] > 100).any() or (values < 0).any():
        return None
    are_named = not is_numeric[:2].any()
    if sample.width == 5 and are_named and _is_fastani(*values.T):
        told: Verdict = ("similarity", "fastANI writes the average nucleotide identity, in percent.")
        return PairLayout(description="fastANI identities", value_column=2, told=told, self_value=100)
    if sample.width >= 12 and _is_blast(values):
        return PairLayout(description="BLAST hits", value_column=11, told=_BLAST, is_blast=True)
    return None


def _is_fastani(identity: np.ndarray, mapped: np.ndarray, fragments: np.ndarray) -> bool:
    return are_whole(mapped) and are_whole(fragments) and not ((identity < 60) | (mapped > fragments)).any()


def _is_blast(values: np.ndarray) -> bool:
    """The columns are identity, length, mismatches, gap openings, four positions, the e-value and the bit score."""
    identity, length, mismatches = values[:, :3].clip(0, 1e12).T
    if not are_whole(values[:, 1:8]) or (values[:, 4:8] < 1).any() or (length < 1).any() or (mismatches > length).any():
        return False
    # Gaps lower the identity further than the mismatches do.
    shortfall = 100 * (1 - mismatches / length) - identity
    return bool(((shortfall > -1) & (shortfall < 30)).mean() > 0.8)
