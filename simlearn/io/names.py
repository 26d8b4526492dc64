"""Ids and column names: making, checking and matching them, and what a name suggests that its column holds.

Every reader, `load` and `predict` share this one vocabulary.
"""

import re
from collections.abc import Callable, Collection, Iterable, Sequence

from simlearn.errors import InputError
from simlearn.io.writing import defused

Ids = list[str] | None

SURE_LABEL_NAMES = ("label", "labels", "class", "classes", "classlabel", "target", "targets")
LABEL_NAMES = (*SURE_LABEL_NAMES, "category", "outcome", "diagnosis", "y")
"""The most telling come first. Features have the later names too."""
CONTENT_NAMES = ("text", "sequence", "seq", "smiles", "sentence", "string", "word")
ABUNDANCE_CORNERS = ("otuid", "otu", "asvid", "asv", "taxon", "taxa", "taxonomy", "cladename")
"""What heads the first column of a table of counts, whose other columns are samples."""
EDIT_COLUMN, BY_HAND = "simlearn_edit", " by hand, which raised the score"
"""In the dashboard's file of edited labels."""
FITTED_MIX = "mix fitted to the labels"
"""The corner of a mix that was saved as a matrix."""
SPLIT_FLAGS = {"istest": ("test", "train"), "istrain": ("train", "test"), "istraining": ("train", "test")}
"""The sides that yes and no stand for."""
SPLIT_NAMES = ("split", "test", "holdout", *SPLIT_FLAGS)

# A cell "y" is more often a yes than a header.
_ANNOTATION_NAMES = {*LABEL_NAMES, "species", "type", "cluster", "group", "groups", "split", "text"} - {"y"}
_DECLARED_ID = re.compile(r"#?(sample|feature|otu|item|row|node|seq)?[ _.-]?id|sample_name|unnamed: 0|#query", re.I)
_ID = re.compile(r"(?i:(^|[\W_])ids?$|^\W*(sample|row|item|feature)id$|^(uuid|guid|identifier)$)|[a-z]I[Dd]$")
_ITEM = re.compile(
    r"(sample|item|patient|subject|participant|specimen)(name|no|nr|num|number|code)?|samples|query"
    r"|(sample|item|row|node|otu|seq|sequence)?(ids?|names?)"
)
_SUBJECT = re.compile(r"patient|subject|participant|donor|speaker|writer|individual|person|animal|mouse|host|user")
_BATCH = re.compile(
    r"batch|(^|[^a-z])(run|plate|lane|lab|cent(er|re)|cohort|study|date|chip)s?($|[^a-z])|^site$"
    r"|flow.?cell|scanner|instrument|machine|operator|hospital"
)
_SURELY_A_BATCH = re.compile(
    r"(\w*batch|run|plate|lane|flowcell|site|cent(er|re)|lab|cohort|scanner)(id|no|num|number)?"
)
_INDEX = re.compile(r"|unnamed: \d+|column 1|x|\.\.\.1|index|idx|row|rownames|__index_level_0__", re.I)
_AXIS = re.compile(r"(pc|pco|pcoa|axis|n?mds)\d+")
_ABOUT_FEATURES = re.compile(r"chr|start|end|strand|length|(ncbi)?tax(onomy)?id|entrez(gene)?id")
_ENDS = re.compile(
    r"i j|u v|(?:source|src|from|query|qseqid|qacc|ref|row|subject)\w* "
    r"(?:(?:target|dst|dest|ref|subject|sseqid|sacc|query|col)\w*|to(?:_?node\w*|_id)?)"
    r"|(id|node|item|sample|seq|sequence|gene|protein|genome|name|var|author|word|user|taxon|level)_?[01ax] \1_?[12by]"
)


def names_a_subject(name: str) -> bool:
    return bool(_SUBJECT.search(name.lower()))


def is_batch_name(name: str) -> bool:
    """Stricter than `names_a_batch`, for a column that is compared: "study_hours" is a feature."""
    return bool(_SURELY_A_BATCH.fullmatch(plain_name(name)))


def names_a_batch(name: str) -> bool:
    return bool(_BATCH.search(re.sub(r"(?<=[a-z])(?=[A-Z])", " ", name).lower()))


def positions(count: int) -> list[str]:
    return [str(position) for position in range(count)]


def are_positions(ids: Sequence[str]) -> bool:
    """Whether these are what pandas or R write for want of names: 0, 1, ... or V1, V2, ..."""
    return len(ids) > 0 and any(
        all(name == f"{prefix}{number}" for number, name in enumerate(ids, first))
        for prefix in ("", "V", "X")
        for first in (0, 1)
    )


def as_r_name(name: str) -> str:
    """What R's make.names turns a column name into."""
    return re.sub(r"[^\w.]", ".", name if re.match(r"[^\W\d_]|\.(?!\d)", name) else f"X{name}")


def respelling(names: Collection[str]) -> Callable[[Iterable[str]], list[str]]:
    """Gives `names` back where R, or the apostrophe that guards a downloaded CSV file, has changed them.

    Case is forgiven only in texts of which none is spelled as a name is, and most are but for their case.
    """
    own = set(names)
    changed: dict[str, str | None] = {}
    for name in own:
        for spelling in {as_r_name(name), defused(name), name.strip()} - own:
            changed[spelling] = None if spelling in changed else name

    def respell(texts: Iterable[str]) -> list[str]:
        texts = [changed.get(text) or text for text in texts]
        if own.isdisjoint(texts) and len(folded := {name.casefold(): name for name in own}) == len(own):
            others = [folded.get(text.casefold(), text) for text in texts]
            return others if 2 * len(own.intersection(others)) > len(texts) else texts
        return texts

    return respell


def name_same_items(row_ids: Sequence[str], column_ids: Sequence[str]) -> bool:
    """Whether at least half of the shorter side is named on the other side too."""
    rows, columns = set(row_ids), set(column_ids)
    if len(rows) < 0.6 * len(row_ids):
        return False
    enough = max(2, min(len(rows), len(columns)) / 2)
    if len(rows & columns) >= enough:
        return True
    return len(rows) <= 10 * len(columns) and len(rows.intersection(respelling(rows)(columns))) >= enough


def check_ids(ids: Sequence[str], side: str) -> None:
    seen: dict[str, int] = {}
    for number, name in enumerate(ids, 1):
        if not name:
            raise InputError(f"{side.capitalize()} {number} of the matrix has no id. Give it one, or delete it.")
        if seen.setdefault(name, number) != number:
            raise InputError(
                f"The id {name!r} is a duplicate: it names {side}s {seen[name]} and {number} of the matrix. "
                "Give each item its own id."
            )


def column_names(header: Iterable[str]) -> list[str]:
    """A name of its own for each cell of a header, blank or repeated."""
    return unique_names(name or ("id" if place == 0 else f"column {place + 1}") for place, name in enumerate(header))


def unique_names(names: Iterable[str]) -> list[str]:
    """Later copies of a name become `name.1`, `name.2`, as in pandas."""
    names = list(names)
    taken = set(names)
    copies: dict[str, int] = {}
    unique = []
    for name in names:
        candidate = name
        while name in copies and candidate in taken:
            copies[name] += 1
            candidate = f"{name}.{copies[name]}"
        copies.setdefault(name, 0)
        taken.add(candidate)
        unique.append(candidate)
    return unique


def plain_name(name: str) -> str:
    return re.sub(r"[\W_]", "", name).lower()


def is_annotation_name(name: str) -> bool:
    """Whether the column says something about an item, such as its label or group, and holds no measurement."""
    return plain_name(name) in _ANNOTATION_NAMES


def is_smiles_name(name: object) -> bool:
    return "smiles" in str(name).lower()


def is_axis_name(name: object) -> bool:
    """Whether the column is an axis of an ordination: `PC1`, `PCoA2`, `Axis.3`, `NMDS1`."""
    return bool(_AXIS.fullmatch(plain_name(re.sub(r"[(\[].*", "", str(name)))))


def starts_with_family(header: Sequence[str]) -> bool:
    """Whether these are the columns of a PLINK table, whose FID and IID name one person together."""
    return [name.lstrip("#") for name in header[:2]] == ["FID", "IID"]


def describes_features(name: str) -> bool:
    """Whether this is no sample in a table of counts, but what featureCounts or MetaPhlAn say of each feature."""
    return bool(_ABOUT_FEATURES.fullmatch(plain_name(name)))


def declares_ids(name: str) -> bool:
    """Whether QIIME, Mash or pandas would head a first column of ids so."""
    return bool(_DECLARED_ID.fullmatch(name))


def is_id_name(name: str) -> bool:
    """Whether the column holds ids of some sort, even if they repeat: `id`, `patient_id`, `sampleID`."""
    return bool(_ID.search(name.strip()))


def is_index_name(name: str) -> bool:
    """Whether this is what pandas or R call the row numbers that they write unasked."""
    return bool(_INDEX.fullmatch(name.strip()))


def is_item_name(name: str) -> bool:
    """Whether the column names the items, provided that its values all differ: `sample`, `name`, `id`."""
    return is_id_name(name) or (bool(_ITEM.fullmatch(plain_name(name))) and not is_index_name(name))


def names_rows(name: str) -> bool:
    """Whether the column names or numbers the items. No feature is called so, as one may be called `x` or `row`."""
    return is_item_name(name) or plain_name(name) in ("index", "unnamed0", "rownames")


def are_end_names(first: str, second: str) -> bool:
    """Whether two columns are named as the two items of a pair: `source` and `target`, `id1` and `id2`."""
    return bool(
        _ENDS.fullmatch(" ".join(re.sub(r"[\s.-]", "_", name.lstrip("# ").lower()) for name in (first, second)))
    )
