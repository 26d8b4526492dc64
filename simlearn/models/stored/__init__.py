"""A model's file. docs/models.md describes the format; what format 1 means may never change."""

from simlearn.models.stored.loading import from_file
from simlearn.models.stored.saving import to_bytes

__all__ = ["from_file", "to_bytes"]
