"""From a file, and perhaps a file of labels, to a dataset."""

from simlearn.data.loading.loader import inspect_file, load

__all__ = ["inspect_file", "load"]
