"""Datasets: items, their labels and the similarity between them, from arrays or from files."""

from simlearn.data.blend import Blend
from simlearn.data.combination import Combination, side_by_side
from simlearn.data.dataset import Dataset
from simlearn.data.gaps import GAPS, UnitMap
from simlearn.data.inspection import inspect_file
from simlearn.data.loading import load
from simlearn.data.mends import MENDS
from simlearn.data.reading import Choice, Finding, Reading
from simlearn.data.scale import SCALES, Scale

__all__ = [
    "GAPS",
    "MENDS",
    "SCALES",
    "Blend",
    "Choice",
    "Combination",
    "Dataset",
    "Finding",
    "Reading",
    "Scale",
    "UnitMap",
    "inspect_file",
    "load",
    "side_by_side",
]
