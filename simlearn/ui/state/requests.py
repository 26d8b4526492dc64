"""What to load: files and options, as a value that can key a cache."""

import hashlib
import io
import json
import tomllib
from collections.abc import Callable
from dataclasses import dataclass, field, replace
from functools import cache
from pathlib import Path
from typing import Any

import simlearn as sl
from simlearn.assets import SAMPLE_FOLDER, launch
from simlearn.data.loading.several import ABOUT_LABELS, load_beside
from simlearn.data.separation import NONE
from simlearn.ui.state.edits import Edit, edited

_FOR_ITEMS = ("similarity", "similarity_params", "id_column", "ignore")
_FOR_MATRICES = ("gaps", "symmetrize", "normalize")
# Changing an option on the left makes those on the right meaningless.
_DEPENDENTS = {
    "name": ("kind", "order", "label", "task", "threshold", "group", "strata", "split", *_FOR_ITEMS),
    "columns": ("name", "kind", *_FOR_ITEMS),
    "ends": ("name", "kind", *_FOR_ITEMS),
    "transpose": _FOR_ITEMS,
    "kind": (*_FOR_ITEMS, "apart"),
    "similarity": ("similarity_params", "apart"),
    "label": ("threshold", "task"),
    "task": ("threshold",),
}


@dataclass(frozen=True)
class File:
    """An upload's bytes, or a path that came from the command line or the samples, never from a visitor."""

    name: str
    version: str
    stored: Path | bytes = field(compare=False, repr=False)

    @classmethod
    def uploaded(cls, name: str, content: bytes) -> "File":
        return cls(name, hashlib.sha256(content).hexdigest(), content)

    @classmethod
    def at(cls, path: Path) -> "File":
        return cls(path.name, f"{path} {path.stat().st_mtime_ns if path.exists() else 'missing'}", path)

    @property
    def digest(self) -> str:
        return self.version

    def open(self) -> Path | io.BytesIO:
        if isinstance(self.stored, Path):
            return self.stored
        stream = io.BytesIO(self.stored)
        stream.name = self.name
        return stream


@dataclass(frozen=True)
class LoadRequest:
    file: File
    labels: File | None = None
    options: dict[str, Any] = field(default_factory=dict)
    sample: "Sample | None" = None
    others: tuple[File, ...] = ()
    """A sample's further views of the same items."""
    first: "LoadRequest | None" = None
    """The data whose labels this file takes, if it has none."""
    mixed: tuple[tuple[str, "LoadRequest"], ...] = ()
    """If any, the data is the mix of these, by name; the other fields say where the comparison began."""
    ids: File | None = None
    tuned: tuple[str, tuple[Any, ...]] | None = None
    """A parameter, and the values among which tuning sets it."""
    edits: tuple[Edit, ...] = ()
    """They hold for the whole. `first` and the parts of a mix have none of their own."""

    @property
    def title(self) -> str:
        if self.mixed:
            return f"Mix of {', '.join(name for name, _ in self.mixed)}"
        return self.file.name if self.sample is None else self.sample.name

    @property
    def files(self) -> tuple[Any, ...]:
        """What makes it one dataset of a workspace, whatever its options."""
        mix = (*dict(self.mixed), self.options.get("label")) if self.mixed else ()
        return self.sample and self.sample.name, self.file, self.labels, mix

    @property
    def key(self) -> tuple[Any, ...]:
        parts = tuple((name, request.key) for name, request in self.mixed)
        options = json.dumps(self.options, sort_keys=True)
        return self.file, self.labels, options, self.first and self.first.key, parts, self.ids, self.tuned, self.edits

    @property
    def unedited(self) -> "LoadRequest":
        return replace(self, edits=())

    def beside(self, file: File, options: dict[str, Any]) -> "LoadRequest":
        """Another file of the same items, with the same labels."""
        about_labels = {name: held for name, held in self.options.items() if name in ABOUT_LABELS}
        encoding = {"encoding": self.options["encoding"]} if "encoding" in self.options else {}
        return LoadRequest(file, self.labels, about_labels | encoding | options, first=self.unedited, edits=self.edits)

    def mixing(self, parts: dict[str, "LoadRequest"]) -> "LoadRequest":
        return replace(self, mixed=tuple((name, part.unedited) for name, part in parts.items()))

    def with_option(self, option: str, value: Any) -> "LoadRequest":
        """None leaves the option to `load`."""
        dropped = (option, *_DEPENDENTS.get(option, ()))
        if option == "kind" and value not in ("similarity", "distance"):
            dropped += _FOR_MATRICES
        kept = {name: held for name, held in self.options.items() if name not in dropped}
        if option == "label" and NONE in kept.get("missing", ()):  # that was said of the old label's values
            kept["missing"] = [mark for mark in kept["missing"] if mark != NONE]
        tuned = None if "similarity_params" in dropped else self.tuned
        mixed = tuple((name, part.with_option(option, value)) for name, part in self.mixed)
        return replace(self, options=kept if value is None else {**kept, option: value}, tuned=tuned, mixed=mixed)

    def with_labels(self, labels: File | None) -> "LoadRequest":
        kept = {name: held for name, held in self.options.items() if name == "missing" or name not in ABOUT_LABELS}
        return replace(self, labels=labels, options=kept)

    def with_ids(self, ids: File | None) -> "LoadRequest":
        return replace(self, ids=ids)

    def load(self, dataset_of: Callable[["LoadRequest"], sl.Dataset] | None = None) -> sl.Dataset:
        """`dataset_of` gives the data of the requests that this one rests on, so that a cache can."""
        dataset_of = dataset_of or LoadRequest.load
        if self.edits and (self.tuned is None or self.mixed):
            return edited(dataset_of(self.unedited), self.edits)
        if self.mixed:
            from simlearn.studies.compare.mixing import mix_of

            return mix_of({name: dataset_of(request) for name, request in self.mixed})
        if self.tuned is not None:
            untuned = dataset_of(replace(self, tuned=None))
            return untuned.with_params(sl.tune_similarity(untuned, *self.tuned).params)
        labels, ids = (None if file is None else file.open() for file in (self.labels, self.ids))
        if self.first is None:
            return sl.load(self.file.open(), labels=labels, ids=ids, **self.options)
        return load_beside(self.file.open, dataset_of(self.first), labels=labels, **self.options)


@dataclass(frozen=True)
class Sample:
    name: str
    shows: str
    credit: str
    pictures: Path | None = None
    """A table of ids and pixels, to show the items by."""


@cache
def samples() -> tuple[LoadRequest, ...]:
    entries = tomllib.loads((SAMPLE_FOLDER / "samples.toml").read_text(encoding="utf-8"))["sample"]
    return tuple(
        LoadRequest(
            File.at(SAMPLE_FOLDER / entry["file"]),
            File.at(SAMPLE_FOLDER / entry["labels"]) if "labels" in entry else None,
            entry.get("options", {}),
            Sample(
                entry["name"],
                entry["shows"],
                entry["credit"],
                SAMPLE_FOLDER / entry["pictures"] if "pictures" in entry else None,
            ),
            tuple(File.at(SAMPLE_FOLDER / name) for name in entry.get("others", ())),
        )
        for entry in entries
    )


def from_command_line() -> LoadRequest | None:
    if (given := launch()) is None:
        return None
    options = given["load"]
    labels, ids = (File.at(Path(options.pop(name))) if name in options else None for name in ("labels", "ids"))
    return LoadRequest(File.at(Path(options.pop("path"))), labels, options, ids=ids)
