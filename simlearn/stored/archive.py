"""The container: a ZIP archive of one JSON document and the .npy arrays that it names."""

import io
import json
import zipfile
from dataclasses import dataclass
from math import prod
from pathlib import Path
from typing import Any

import numpy as np
from numpy.lib import format as npy

from simlearn.errors import InputError
from simlearn.io.input_file import InputFile, PathOrFile

FORMAT, VERSION = "simlearn model", 3

_DOCUMENT = "model.json"
# A model is written unpacked. One that was zipped again may grow this much, and no further.
_MOST_GROWTH, _SPARE_BYTES = 10, 16 * 2**20


class Damaged(Exception):
    """The message says what is wrong with the file, and where."""


def pack(document: dict[str, Any]) -> bytes:
    """Each array in the document becomes a member of its own. The same model always gives the same bytes."""
    members: dict[str, bytes] = {}

    def stored(array: np.ndarray) -> dict[str, str]:
        stream = io.BytesIO()
        npy.write_array(stream, array.astype(array.dtype.newbyteorder("<"), order="C"), (1, 0), allow_pickle=False)
        members[name := f"arrays/{len(members)}.npy"] = stream.getvalue()
        return {"array": name}

    text = json.dumps({"format": FORMAT, "version": VERSION, **document}, default=stored, allow_nan=False)
    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w") as archive:
        for name, content in {_DOCUMENT: text.encode(), **members}.items():
            archive.writestr(zipfile.ZipInfo(name), content)
    return packed.getvalue()


@dataclass(frozen=True)
class Archive:
    document: dict[str, Any]
    members: dict[str, bytes]

    def array(self, name: str) -> np.ndarray:
        """Each member is handed out once, so that a small file cannot stand for a great deal of memory."""
        if name not in self.members:
            raise Damaged(f"the array {name!r} is missing, or named twice")
        stream = io.BytesIO(content := self.members.pop(name))
        if npy.read_magic(stream) != (1, 0):
            raise Damaged(f"{name} is not in version 1.0 of the .npy format")
        shape, is_by_column, dtype = npy.read_array_header_1_0(stream)
        if dtype.kind not in "biuf" or min(shape, default=0) < 0:
            raise Damaged(f"{name} does not hold plain numbers")
        if prod(shape) * dtype.itemsize != len(content) - stream.tell():
            raise Damaged(f"{name} is not as long as its shape says")
        values = np.frombuffer(content, dtype, offset=stream.tell()).reshape(shape, order="F" if is_by_column else "C")
        return values.astype(dtype.newbyteorder("="), order="C")


def unpack(given: PathOrFile) -> Archive:
    file = InputFile.of(given)
    if file.is_gzipped:
        raise InputError("This file is gzipped. If it holds a model, unpack it first.")
    if not file.head.startswith(b"PK\x03\x04"):
        raise _not_a_model()
    size = file.stored.stat().st_size if isinstance(file.stored, Path) else len(file.stored)
    with file.open() as stream, zipfile.ZipFile(stream) as archive:
        members = {member.filename: member for member in archive.infolist()}
        if _DOCUMENT not in members:
            raise _not_a_model()
        if (unpacked := sum(member.file_size for member in members.values())) > _MOST_GROWTH * size + _SPARE_BYTES:
            raise InputError(f"Its {size:,} bytes would unpack to {unpacked:,}, as no model does. It was not opened.")
        document = json.loads(_content(archive, members.pop(_DOCUMENT)))
        _check_version(document)
        return Archive(document, {name: _content(archive, member) for name, member in members.items()})


def _content(archive: zipfile.ZipFile, member: zipfile.ZipInfo) -> bytes:
    if member.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
        raise Damaged(f"{member.filename} is packed in an unknown way")
    with archive.open(member) as stream:
        # Asked for everything, zipfile would first inflate far more than the declared size. The end checks the CRC.
        return stream.read(member.file_size + 1)


def _check_version(document: Any) -> None:
    if not isinstance(document, dict) or document.get("format") != FORMAT:
        raise _not_a_model()
    version = document.get("version")
    if type(version) is not int or version < 1:
        raise Damaged("it has no version")
    if version > VERSION:
        raise InputError(
            f"This model is in format {version}, from a newer release of simlearn; this one reads up to format "
            f"{VERSION}. Upgrade simlearn."
        )


def _not_a_model() -> InputError:
    return InputError("This is not a simlearn model. Give a file that `simlearn fit` or Model.save has written.")
