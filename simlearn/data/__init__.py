"""Datasets: items, their labels and the similarity between them."""

from simlearn.data.blend import Blend
from simlearn.data.combination import Combination, side_by_side
from simlearn.data.dataset import Dataset
from simlearn.data.reading import Choice, Finding, Reading
from simlearn.data.scale import GAPS, SCALES, Scale, UnitMap

__all__ = [
    "GAPS",
    "SCALES",
    "Blend",
    "Choice",
    "Combination",
    "Dataset",
    "Finding",
    "Reading",
    "Scale",
    "UnitMap",
    "side_by_side",
]
