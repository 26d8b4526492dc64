"""From a file, and perhaps a file of labels, to a dataset."""

from simlearn.data.loading.inspection import inspect_file
from simlearn.data.loading.loader import load

__all__ = ["inspect_file", "load"]
