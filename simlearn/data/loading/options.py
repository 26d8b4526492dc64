"""The keywords of `load`, as one value that its steps share."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, fields
from typing import Any

from simlearn.data.dataset import Dataset
from simlearn.io import PathOrFile
from simlearn.io.options import FileOptions
from simlearn.io.reading import GivenIds, file_options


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
    id_column: str | None
    ignore: str | Sequence[str] | None
    normalize: bool
    id_matching: str | None
    columns: str | None
    ids: GivenIds
    transpose: bool | None
    missing: str | Sequence[str] | None
    encoding: str | None
    task: str | None
    strata: str | None
    apart: float | None

    @classmethod
    def of(cls, arguments: Mapping[str, Any]) -> "Options":
        """From all the arguments of a call of `load`."""
        return cls(**{field.name: arguments[field.name] for field in fields(cls)})

    @property
    def label_is_numeric(self) -> bool:
        return self.threshold is not None or self.task == "regression"

    @property
    def file(self) -> FileOptions:
        return file_options(self.encoding, self.columns, self.transpose)

    @property
    def ignored(self) -> list[str]:
        return [self.ignore] if isinstance(self.ignore, str) else list(map(str, self.ignore or ()))

    @property
    def file_kind(self) -> str | None:
        """Beside a function, "similarity" and "distance" say what the function is, and the file holds items."""
        return "items" if callable(self.similarity) and self.kind in ("similarity", "distance") else self.kind
