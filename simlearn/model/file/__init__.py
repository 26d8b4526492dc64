"""A model's file. docs/developers/model-file.md describes the format; what a released format means may never change."""

from simlearn.model.file.loading import from_file
from simlearn.model.file.saving import to_bytes

__all__ = ["from_file", "to_bytes"]
