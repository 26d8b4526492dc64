"""Datasets: items, their labels and the similarity between them, from arrays or from files."""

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
    "Choice",
    "Dataset",
    "Finding",
    "Reading",
    "Scale",
    "UnitMap",
    "inspect_file",
    "load",
]
