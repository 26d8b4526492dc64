"""The keywords of `load`, as one value that its steps share."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, fields
from typing import Any

from simlearn.data.dataset import Dataset
from simlearn.io import PathOrFile
from simlearn.io.reading import GivenIds
from simlearn.io.schema import ALL, Schema


@dataclass(frozen=True, kw_only=True)
class Options:
    path: PathOrFile
    labels: PathOrFile | Dataset | None
    label: str | None
    group: str | None
    split: str | None
    kind: str | None
    similarity: str | Callable[..., float]
    similarity_params: Mapping[str, Any] | None
    name: str | None
    order: str | None
    gaps: str
    symmetrize: bool
    threshold: float | str | None
    scale: str
    normalize: bool
    id_matching: str | None
    ids: GivenIds
    transpose: bool | None
    missing: str | Sequence[str] | None
    task: str | None
    strata: str | None
    apart: float | None
    schema: Schema

    @classmethod
    def of(cls, arguments: Mapping[str, Any]) -> "Options":
        """From all the arguments of a call of `load`."""
        arguments = {**arguments, "schema": Schema.of(arguments)}
        return cls(**{field.name: arguments[field.name] for field in fields(cls)})

    @property
    def label_is_numeric(self) -> bool:
        return self.threshold is not None or self.task == "regression"

    def is_categorical(self, name: str) -> bool:
        return name.casefold() in map(str.casefold, self.schema.categorical)

    @property
    def is_all_categorical(self) -> bool:
        return self.schema.categorical == (ALL,) or self.similarity == "hamming"

    @property
    def file_kind(self) -> str | None:
        """Beside a function, "similarity" and "distance" say what the function is, and the file holds items."""
        return "items" if callable(self.similarity) and self.kind in ("similarity", "distance") else self.kind
