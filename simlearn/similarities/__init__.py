"""Named similarity functions, and the `Measure` that one becomes once it is fitted to some items."""

from simlearn.similarities.catalog import SIMILARITIES, default_similarity, suitable_similarities
from simlearn.similarities.entry import Parameter, Similarity
from simlearn.similarities.items import Nodes, count_items
from simlearn.similarities.measure import Measure, fit_measure

__all__ = [
    "SIMILARITIES",
    "Measure",
    "Nodes",
    "Parameter",
    "Similarity",
    "count_items",
    "default_similarity",
    "fit_measure",
    "suitable_similarities",
]
