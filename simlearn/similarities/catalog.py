"""The registry of similarities, and which of them suit which items."""

from typing import Any

import numpy as np

from simlearn.registry import Registry
from simlearn.similarities import graphs, histograms, series, strings, vectors
from simlearn.similarities.items import as_strings, item_type, spread_sample

SIMILARITIES = Registry(
    "similarity",
    vectors.RBF,
    vectors.LAPLACIAN,
    vectors.LINEAR,
    vectors.COSINE,
    vectors.POLYNOMIAL,
    vectors.TANH,
    vectors.MANHATTAN,
    vectors.GOWER,
    vectors.HAMMING,
    vectors.TANIMOTO,
    strings.MORGAN,
    strings.EDIT,
    strings.KMER,
    strings.TFIDF,
    series.DTW,
    histograms.EMD,
    histograms.INTERSECTION,
    histograms.BRAY_CURTIS,
    histograms.JACCARD,
    histograms.AITCHISON,
    graphs.SHARED_NEIGHBOURS,
    graphs.SHORTEST_PATH,
)

DEFAULTS = {
    "numbers": ("rbf", "The items are rows of numbers."),
    "counts": ("rbf", "The items are rows of numbers."),
    "mixed": ("gower", "The rows hold categories."),
    "embeddings": ("cosine", "Each item is one vector, as embeddings are."),
    "fingerprints": ("tanimoto", "Each item is a vector of 0s and 1s, as fingerprints are."),
    "smiles": ("morgan", "The items are molecules, written as SMILES."),
    "nodes": ("shared-neighbours", "The items are nodes of a graph."),
    "series": ("dtw", "The rows are time series."),
    "abundances": ("bray-curtis", "The table counts features in samples."),
    "embedding array": ("cosine", "The array looks like embeddings: many signed columns on one scale."),
}
"""What "auto" stands for, and why. Only a file can tell the last three from other numbers."""
_WORDS_IN_A_TEXT = 3


def default_similarity(items: Any) -> tuple[str, str]:
    """The name that "auto" stands for with these items, and the reason."""
    held = item_type(items)
    if held == "smiles" and not strings.has_rdkit():
        return "edit", f"The SMILES are compared as text. {strings.NEEDS_RDKIT}"
    if held != "strings":
        return DEFAULTS[held]
    texts = as_strings(items)
    if np.mean([len(text.split()) for text in texts[spread_sample(len(texts), 2000)]]) >= _WORDS_IN_A_TEXT:
        return "tfidf", "The items are texts of several words."
    if strings.mean_length(texts) >= strings.LONG_STRING:
        return "kmer", "The items are long sequences."
    return "edit", "The items are short strings."


def takes_strings(similarity: Any) -> bool:
    return similarity in SIMILARITIES and SIMILARITIES[similarity].takes == "strings"


def suitable_similarities(items: Any) -> list[str]:
    held = item_type(items)
    return [similarity.name for similarity in SIMILARITIES if held in similarity.suits]
