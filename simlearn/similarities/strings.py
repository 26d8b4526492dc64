"""Similarities between strings: sequences, names, short texts, and molecules written as SMILES.

The k-mers that strings share are counted in little memory, however long the strings are.
"""

import math
from collections import Counter
from functools import partial
from importlib.util import find_spec
from itertools import pairwise
from typing import Any

import numpy as np
import pandas as pd
from scipy import sparse

from simlearn.errors import InputError
from simlearn.similarities.entry import Parameter, Params, Prepared, Similarity, State
from simlearn.similarities.items import as_strings, count_items, spread_sample, take_items
from simlearn.similarities.rows import cosines, overlaps

HASH_BITS = 62
_HASH_MULTIPLIER = np.uint64(0x9E3779B97F4A7C15)
_KMERS_PER_BATCH = 1 << 22
_MOST_BATCHES = 16  # Each hashes every string again.

LONG_STRING = 250
"""From this mean length on, an edit distance takes longer than looking one up."""

_COMPLEMENTS = str.maketrans("ACGTRYKMBVDH", "TGCAYRMKVBHD")
# Of the letters. Ambiguity codes are rare in nucleotides, while these make up about a third of a protein.
_NUCLEOTIDES, _SHARE_OF_NUCLEOTIDES = "ACGTUN-", 0.95

_WORD = r"\w+"
_LETTERS_SAMPLED = 10_000

NEEDS_RDKIT = "'morgan' compares SMILES as molecules, and needs RDKit: run `pip install rdkit`."
_MOST_NAMED = 20


def kmer_sets(items: Any, k: int, canonical: bool = False) -> sparse.csr_array:
    """A row per string, with a 1 at the hash of each k-mer. A model's file holds its landmarks so."""
    hashes, starts = _sets_within(items, k, canonical, 0, 2**HASH_BITS)
    return sparse.csr_array((np.ones(len(hashes)), hashes, starts), shape=(items.shape[0], 2**HASH_BITS))


def kmer_overlaps(a: Any, b: Any, k: int, canonical: bool = False) -> np.ndarray:
    """Jaccard's index between the sets of k-mers. Each side is an array of strings, or their `kmer_sets`."""
    letters = sum(side.nnz if sparse.issparse(side) else sum(map(len, side)) for side in (a, b))
    batches = min(math.ceil((letters + 1) / _KMERS_PER_BATCH), _MOST_BATCHES)
    shared = np.zeros((a.shape[0], b.shape[0]))
    sizes_a, sizes_b = np.zeros(a.shape[0]), np.zeros(b.shape[0])
    for low, high in pairwise(2**HASH_BITS * step // batches for step in range(batches + 1)):
        (hashes_a, starts_a), (hashes_b, starts_b) = (_sets_within(side, k, canonical, low, high) for side in (a, b))
        codes, distinct = pd.factorize(np.concatenate([hashes_a, hashes_b]))
        sets_a = _ones(codes[: len(hashes_a)], starts_a, len(distinct))
        sets_b = _ones(codes[len(hashes_a) :], starts_b, len(distinct))
        shared += (sets_a @ sets_b.T).toarray()
        sizes_a += np.diff(starts_a)
        sizes_b += np.diff(starts_b)
    shared /= np.maximum(np.add.outer(sizes_a, sizes_b) - shared, 1)
    return shared


def _hashes(string: str, k: int) -> np.ndarray:
    """Hashes stand in for a vocabulary, which would hold the training items and miss the k-mers of new ones."""
    letters = np.frombuffer(string.upper().encode("utf-32-le", "surrogatepass"), dtype="<u4").astype(np.uint64)
    k = max(min(k, len(letters)), 1)
    hashes = np.zeros(len(letters) - k + 1, dtype=np.uint64)
    for offset in range(k):
        hashes += letters[offset : offset + len(hashes)]
        hashes *= _HASH_MULTIPLIER
    hashes >>= np.uint64(64 - HASH_BITS)
    return hashes.view(np.int64)


def _canonical_hashes(string: str, k: int) -> np.ndarray:
    """A k-mer and its reverse complement are one, as in Mash, so that either strand gives the same set."""
    forward = string.upper().replace("U", "T")
    return np.minimum(_hashes(forward, k), _hashes(forward.translate(_COMPLEMENTS)[::-1], k)[::-1])


def _sets_within(items: Any, k: int, canonical: bool, low: int, high: int) -> tuple[np.ndarray, np.ndarray]:
    """Each item's distinct hashes from `low` up to `high`, end to end, and where each item's start."""
    if sparse.issparse(items):
        kept = np.flatnonzero((items.indices >= low) & (items.indices < high))
        return items.indices[kept], np.searchsorted(kept, items.indptr)
    sets = []
    for string in items:
        hashes = (_canonical_hashes if canonical else _hashes)(string, k)
        hashes = np.sort(hashes.compress((hashes >= low) & (hashes < high)))
        sets.append(hashes.compress(np.concatenate([[True], hashes[1:] != hashes[:-1]])[: len(hashes)]))
    return np.concatenate([np.empty(0, dtype=np.int64), *sets]), np.cumsum([0, *map(len, sets)])


def _ones(codes: np.ndarray, starts: np.ndarray, width: int) -> sparse.csr_array:
    places = codes.astype(np.int32), starts.astype(np.int32)
    return sparse.csr_array((np.ones(len(codes), np.int32), *places), shape=(len(starts) - 1, width))


def mean_length(strings: np.ndarray) -> float:
    return float(np.mean([len(string) for string in strings[spread_sample(len(strings), 2000)]]))


def _edit_distances(a: np.ndarray, b: np.ndarray, params: Params, _: State) -> np.ndarray:
    from rapidfuzz.distance import Levenshtein
    from rapidfuzz.process import cdist

    scorer = Levenshtein.normalized_distance if params["relative"] else Levenshtein.distance
    return cdist(a.tolist(), b.tolist(), scorer=scorer, dtype=np.float64)


def _fit_kmers(items: Any, params: Params) -> tuple[Params, State]:
    strings = as_strings(items)
    k, canonical, sample = params["k"], params["canonical"], strings[spread_sample(len(strings), 200)]
    counts = Counter("".join(string[:: len(string) // _LETTERS_SAMPLED + 1] for string in sample).upper())
    if k is None:
        # The shortest k at which a k-mer is unlikely (1 in 10) to turn up in a string by chance.
        shares = np.array(list(counts.values())) / max(counts.total(), 1)
        letters, length = max(1 / max(np.sum(shares**2), 1e-9), 2), max(mean_length(strings), 1)
        k = int(np.clip(np.ceil(np.log(10 * length) / np.log(letters)), 1, max(length // 2, 1)))
    if canonical is None and sum(counts[letter] for letter in _NUCLEOTIDES) > _SHARE_OF_NUCLEOTIDES * counts.total():
        canonical = True
    fitted = {"k": k} if canonical is None else {"k": k, "canonical": canonical}
    return fitted, dict(fitted)


def _ks(current: int, items: Any) -> list[int]:
    """From single letters to twice the length at which chance matches stop."""
    length = mean_length(as_strings(take_items(items, spread_sample(count_items(items), 200))))
    return [k for k in (1, 2, 3, 4, 5, 6, 8, 10, 12, 16, 21, 31) if k <= min(max(2 * current, 8), max(length, 2))]


def _fit_words(items: Any, params: Params) -> tuple[Params, State]:
    from sklearn.feature_extraction.text import TfidfVectorizer

    strings = as_strings(items)
    try:
        weighting = TfidfVectorizer(token_pattern=_WORD).fit(strings)
    except ValueError:
        raise InputError("The texts hold no words for 'tfidf' to weigh. Try 'edit' or 'kmer'.") from None
    return params, {"words": weighting.get_feature_names_out().tolist(), "weights": weighting.idf_}


def _weighted_words(items: Any, state: State) -> sparse.csr_array:
    from sklearn.feature_extraction.text import CountVectorizer

    counter = CountVectorizer(token_pattern=_WORD, vocabulary=state["words"], dtype=np.float64)
    counts = sparse.csr_array(counter.transform(as_strings(items)))
    counts.data *= state["weights"][counts.indices]
    return counts


_on_strings = partial(Similarity, takes="strings", suits=("strings", "smiles"), gaps="each is an empty string")
_K = Parameter("k", "the substrings' length; by default too long to match by chance", int, None, (1, 64), _ks)
_CANONICAL = Parameter(
    "canonical", "count a k-mer and its reverse complement as one; by default for DNA and RNA", bool, to_try=None
)

EDIT = _on_strings(
    name="edit",
    description="Levenshtein's distance: the fewest insertions, deletions and substitutions",
    kind="distance",
    parameters=(Parameter("relative", "divide by the length of the longer string", bool, False),),
    costly=True,
    fit=lambda items, params: (params, {"costly": mean_length(as_strings(items)) >= LONG_STRING}),
    prepare=lambda items, _: as_strings(items),
    compare=_edit_distances,
    stores={"costly": "flag"},
    prepared=lambda _: Prepared("strings"),
)
KMER = _on_strings(
    name="kmer",
    description="the share of their substrings of length k that two strings have in common, whatever the case",
    kind="similarity",
    parameters=(_K, _CANONICAL),
    fit=_fit_kmers,
    prepare=lambda items, _: as_strings(items),
    compare=lambda a, b, _, state: kmer_overlaps(a, b, **state),
    as_stored=lambda items, state: kmer_sets(items, **state),
    stores={"k": "count", "canonical": "flag"},
    optional=("canonical",),
    prepared=lambda _: Prepared("sparse", 2**HASH_BITS),
    is_consistent=lambda params, state: params == state,
)
TFIDF = _on_strings(
    name="tfidf",
    description="the cosine between word counts, with rare words weighted up",
    kind="similarity",
    fit=_fit_words,
    prepare=_weighted_words,
    compare=lambda a, b, *_: cosines(a, b),
    stores={"words": "words", "weights": "per word"},
    prepared=lambda state: Prepared("sparse", len(state["words"])),
)


def has_rdkit() -> bool:
    return find_spec("rdkit") is not None


def unreadable_smiles(items: Any) -> np.ndarray:
    from rdkit import Chem, rdBase

    with rdBase.BlockLogs():
        return np.array([not text.strip() or Chem.MolFromSmiles(text) is None for text in as_strings(items)])


def _fingerprints(items: Any, state: State) -> sparse.csr_array:
    if not has_rdkit():
        raise InputError(NEEDS_RDKIT)
    from rdkit import Chem, rdBase
    from rdkit.Chem.rdFingerprintGenerator import GetMorganGenerator

    generator, texts = GetMorganGenerator(radius=state["radius"], fpSize=state["bits"]), as_strings(items)
    with rdBase.BlockLogs():
        molecules = (Chem.MolFromSmiles(text) for text in texts)
        bits = [[] if own is None else list(generator.GetFingerprint(own).GetOnBits()) for own in molecules]
    if unread := [row for row, own in enumerate(bits) if not own]:
        others = ", ".join(str(row + 1) for row in unread[1:_MOST_NAMED])
        if len(unread) > _MOST_NAMED:
            others += ", ..."
        raise InputError(
            f"Item {unread[0] + 1} has {texts[unread[0]][:60]!r}, which RDKit cannot read as SMILES"
            f"{others and f' (nor those of items {others})'}. Correct or delete it, or compare the text with 'edit'."
        )
    starts, columns = np.cumsum([0, *map(len, bits)]), np.concatenate([np.empty(0, np.int64), *bits])
    return sparse.csr_array((np.ones(len(columns)), columns, starts), shape=(len(bits), state["bits"]))


MORGAN = Similarity(
    name="morgan",
    description="Tanimoto's, between the Morgan fingerprints of molecules written as SMILES (it needs RDKit)",
    kind="similarity",
    takes="strings",
    suits=("smiles",),
    gaps="each is refused",
    parameters=(
        Parameter("radius", "the bonds around each atom; 2 gives ECFP4", int, 2, (1, 10), lambda *_: (1, 2, 3, 4)),
        Parameter("bits", "the length of a fingerprint", int, 2048, (16, 2**20), lambda *_: (512, 1024, 2048, 4096)),
    ),
    fit=lambda items, params: (params, dict(params)),
    prepare=_fingerprints,
    compare=lambda a, b, *_: overlaps(a, b),
    stores={"radius": "count", "bits": "count"},
    prepared=lambda state: Prepared("sparse", state["bits"]),
    is_consistent=lambda params, state: params == state,
)
