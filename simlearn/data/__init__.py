"""Datasets: items, their labels and the similarity between them, from arrays or from files."""

from simlearn.data.dataset import Dataset
from simlearn.data.gaps import GAPS, UnitMap
from simlearn.data.reading import Choice, Finding, Reading
from simlearn.data.scale import SCALES, Scale

__all__ = ["GAPS", "SCALES", "Choice", "Dataset", "Finding", "Reading", "Scale", "UnitMap"]
