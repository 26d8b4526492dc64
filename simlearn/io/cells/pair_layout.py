"""Where a list keeps the two items of each pair and its value, and the layouts that programs write.

Those are BLAST, DIAMOND, MMseqs2, Foldseek, Mash, skani, vclust, PLINK and others.
"""

import re
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from simlearn.errors import InputError
from simlearn.io.cells.grid import Grid
from simlearn.io.contents import Kind
from simlearn.io.names import plain_name
from simlearn.io.patterns import KindGuess, are_whole, kind_from_name

BLAST_COLUMNS = "qseqid sseqid pident length mismatch gapopen qstart qend sstart send evalue bitscore"

NO_HIT = "*"
"""The target that DIAMOND gives a query without a hit."""

_ENOUGH_HITS = 20
_LEAST_E_VALUE = 1e-180  # Below this, BLAST writes 0.

# These are matched against names without case and punctuation.
_QUERY = "q(seqid|acc|accver|gi|name|header)|query(id|acc|accver|gi|name)?"
_SUBJECT = "s(seqid|acc|accver|gi)|t(name|header)|(subject|target|ref|reference)(id|acc|accver|gi|name)?"
_ENDS = (("reffile", "queryfile"), (_QUERY, _SUBJECT), ("iid1", "iid2"), ("id1", "id2"))
_VALUES: dict[Kind, str] = {
    "similarity": "bits(core)?|[pfn]ident|ppos|prob|(q|t|aln)?tmscore|lddt|[tg]?ani|pihat|dst|kinship|propibd",
    "distance": "evalue|expect|rmsd",
}


@dataclass(frozen=True, kw_only=True)
class PairLayout:
    description: str
    first_row: int = 0
    ends: tuple[int, int] = (0, 1)
    end_names: tuple[str, ...] = ()
    """Where they were given, or found by their ids: as `Schema.ends`."""
    value_column: int | None = None
    """None for an unweighted edge list."""
    value_names: tuple[str, ...] = ()
    called: str = ""
    told: KindGuess | None = None
    self_value: float | None = None
    is_blast: bool = False
    best_by: tuple[int, Kind] | None = None
    """In the output of a search, a pair may have several hits: the column that tells the best, and what it holds."""
    counts_from: int | None = None
    """Set where the ends are line numbers of a file of ids."""

    @property
    def kind(self) -> KindGuess:
        return self.told or kind_from_name(self.called)


def named_columns(columns: str) -> list[str]:
    """The names in a user's `columns`, which may be all that BLAST's -outfmt was given."""
    names = re.split(r"[\s,]+", re.sub(r"\bstd\b", BLAST_COLUMNS, re.sub(r"\bdelim=\S+", "", columns)).strip(" ,'\""))
    if names[0] in ("6", "7", "10"):
        return names[1:] or BLAST_COLUMNS.split()
    return names


def find_ends(sample: Grid) -> tuple[int, int] | None:
    """The two columns that a program's header names as the items of each pair."""
    names = list(map(plain_name, sample.row(0)))
    for patterns in _ENDS:
        first, second = (_place(pattern, names) for pattern in patterns)
        if first is None or second is None or has_fractions(sample, first):
            continue
        if not (names[first] == "reffile" and _compares_records(sample, names)):
            return first, second
    return None


def has_fractions(sample: Grid, place: int) -> bool:
    """Such a column holds no ids."""
    return bool(sample.numeric_columns(int(sample.height > 1))[place]) and not are_whole(sample.numbers[:, place])


def is_search(ends: Sequence[str]) -> bool:
    return all(map(re.fullmatch, (_QUERY, _SUBJECT), map(plain_name, ends)))


def is_bit_score(name: str) -> bool:
    return plain_name(name) in ("bits", "bitscore")


def is_programs_value(name: str) -> bool:
    return any(re.fullmatch(pattern, plain_name(name)) for pattern in _VALUES.values())


def kind_of_value(name: str) -> KindGuess:
    if is_bit_score(name):
        return "similarity", "The values are BLAST bit scores."
    kinds = [kind for kind, pattern in _VALUES.items() if re.fullmatch(pattern, plain_name(name))]
    return (kinds[0], f"The file calls its values {name!r}.") if kinds else kind_from_name(name)


def _place(pattern: str, names: list[str]) -> int | None:
    return next((place for place, name in enumerate(names) if re.fullmatch(pattern, name)), None)


def _compares_records(sample: Grid, names: list[str]) -> bool:
    """Whether skani took each record of a file for an item, as it does with -i."""
    if not {"refname", "queryname"} <= set(names):
        return False
    files, records = (
        [cell for side in ("ref", "query") for cell in sample.column(names.index(side + what), 1)]
        for what in ("file", "name")
    )
    return len(set(zip(files, records, strict=True))) > len(set(files))


def headerless_layout(sample: Grid, is_numeric: np.ndarray) -> PairLayout | None:
    """The output of Mash, fastANI or GCTA, which is known by its values."""
    if sample.width == 4 and is_numeric.all() and sample.numbers[:3, :2].tolist() == [[1, 1], [2, 1], [2, 2]]:
        told: KindGuess = ("similarity", "GCTA and PLINK write genetic relationships so.")
        return PairLayout(description="a relationship matrix", value_column=3, told=told, counts_from=1)
    if sample.width != 5 or not is_numeric[2:4].all():
        return None
    if re.fullmatch(r"\d+/\d+", sample.row(0)[4]):
        return PairLayout(description="Mash distances", value_column=2, told=("distance", "Mash writes distances."))
    if is_numeric[4] and not is_numeric[:2].any() and _is_fastani(*sample.numbers[:, 2:].T):
        told = ("similarity", "fastANI writes the average nucleotide identity, in percent.")
        return PairLayout(description="fastANI identities", value_column=2, told=told, self_value=100)
    return None


def _is_fastani(identity: np.ndarray, mapped: np.ndarray, fragments: np.ndarray) -> bool:
    is_odd = (identity < 60) | (identity > 100) | (mapped < 0) | (mapped > fragments)
    return are_whole(mapped) and are_whole(fragments) and not is_odd.any()


def starts_as_blast(sample: Grid, is_numeric: np.ndarray) -> bool:
    """Whether the ids are followed by identity, length, mismatches, gap openings and four positions."""
    values = sample.numbers[:, 2:10]
    if sample.width < 12 or not is_numeric[2:10].all() or (values < 0).any() or (values[:, 0] > 100).any():
        return False
    identity, length, mismatches = values[:, :3].clip(0, 1e12).T
    if not are_whole(values[:, 1:]) or (values[:, 4:] < 1).any() or (length < 1).any() or (mismatches > length).any():
        return False
    percent = identity if (identity > 1).any() else 100 * identity  # MMseqs2 and Foldseek write a fraction.
    # Gaps lower the identity further than the mismatches do.
    shortfall = 100 * (1 - mismatches / length) - percent
    return bool(((shortfall > -1) & (shortfall < 60)).mean() > 0.8)


def check_bit_scores(sample: Grid) -> None:
    """Users choose their own last columns. A bit score is known by its E-value, which halves with each bit."""
    expected, scores = sample.numbers[:, 10:12].T
    if len(expected) > 1 and expected.min() == expected.max() > 0:  # One E-value for all says nothing of the scores.
        return
    queries = np.array(sample.column(0))
    with np.errstate(all="ignore"):
        halvings = -np.log2(np.where(expected == 0, _LEAST_E_VALUE, expected))
        steps = np.diff(halvings)
        # An E-value also depends on the query, so two queries' hits must differ by more.
        is_telling = (np.abs(steps) > np.where(queries[1:] == queries[:-1], 10, 40)) & (
            np.minimum(expected[1:], expected[:-1]) > 0
        )
        bits_per_halving = (np.diff(scores) / steps)[is_telling]
    # Beside further columns, a score that rises much faster is a raw one, and the bit score comes later.
    agrees = (bits_per_halving > 0) & (bits_per_halving < (2 if sample.width > 12 else np.inf))
    is_large_enough = scores >= np.maximum(halvings / 2, 1)
    slope = np.median(bits_per_halving) if len(agrees) >= _ENOUGH_HITS else 1
    # A count of residues rises slower, and BLAST's raw score 2.6 times as fast. Foldseek's own score may too.
    is_other = slope < 0.75 or (2.3 < slope < 2.9 and sample.numbers[:, 2].max() > 1) or _is_of_one_item(sample)
    if is_other or agrees.sum() < 0.9 * len(agrees) or is_large_enough.mean() < 0.9:
        raise unnamed_columns("These look like BLAST hits, but columns 11 and 12 are not the E-value and bit score.")


def _is_of_one_item(sample: Grid) -> bool:
    """Whether column 12 is the same for all of an item's hits, as its length is. E-values of 0 cannot show that."""
    hits = pd.DataFrame(sample.numbers[:, [2, 11]], columns=["identity", "score"])
    for end in (0, 1):
        distinct = hits.groupby(sample.column(end)).nunique().query("identity > 1")
        if distinct["identity"].sum() > 3 and (distinct["score"] == 1).all():
            return True
    return False


def unnamed_columns(cause: str) -> InputError:
    return InputError(
        f"{cause} Set columns to their names, as the program was given them (such as '6 qseqid sseqid bitscore'), "
        "or add a header."
    )
