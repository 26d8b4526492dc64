"""Writing: CSV that no spreadsheet runs, and files that appear whole and replace no input or other type of file."""

import io
import os
import re
import shutil
import stat
import uuid
from collections.abc import Iterable
from pathlib import Path
from typing import Any, Literal

import pandas as pd

from simlearn.errors import InputError

_Place = str | os.PathLike[str] | None

FileType = Literal["model", "report", "table"]

_FORMULA = re.compile(r"[\t\r]|\s*[=+\-@＝＋－＠]")
_NUMBER = re.compile(r"[+-]?([0-9]+\.?[0-9]*|\.[0-9]+)([eE][+-]?[0-9]+)?")


def defused(cell: Any) -> Any:
    """Text that a spreadsheet would run as a formula gets an apostrophe; a label such as -1 stays a number.

    >>> defused("=1+1"), defused("-1")
    ("'=1+1", '-1')
    """
    is_formula = isinstance(cell, str) and _FORMULA.match(cell) and not _NUMBER.fullmatch(cell)
    return f"'{cell}" if is_formula else cell


def undefused(cell: Any) -> Any:
    return cell[1:] if isinstance(cell, str) and cell[:1] == "'" and defused(cell[1:]) == cell else cell


def to_csv(frame: pd.DataFrame) -> bytes:
    """The table without its index, with every cell and header `defused`."""
    safe = frame.rename(columns=defused)
    for position, dtype in enumerate(frame.dtypes):
        if dtype.kind not in "biufmM":
            safe.isetitem(position, pd.Series(map(defused, frame.iloc[:, position]), frame.index, object))
    return safe.to_csv(index=False, lineterminator="\r\n" if _holds_returns(safe) else "\n").encode(errors="replace")


def _holds_returns(frame: pd.DataFrame) -> bool:
    """Python quotes a carriage return only if lines end with one. Left bare, it would start a row of its own."""
    texts = [frame.columns, *(column for _, column in frame.items() if column.dtype == object)]
    return any("\r" in cell for cells in texts for cell in cells if isinstance(cell, str))


def write_whole(path: str | os.PathLike[str], content: bytes, holds: FileType, inputs: Iterable[str] = ()) -> None:
    """Write beside `path` and then rename, so that a failure leaves what was there. `inputs` are never replaced."""
    check_outputs([(path, holds)], inputs)
    given = Path(path).expanduser()
    draft = None
    try:
        if given.exists() and not given.is_file():  # a pipe or a device, which a rename would destroy
            given.write_bytes(content)
            return
        target = given.resolve()
        draft = target.with_name(f".simlearn-{uuid.uuid4().hex}.tmp")
        with draft.open("xb") as stream:
            stream.write(content)
            stream.flush()
            os.fsync(stream.fileno())
        if target.exists():
            shutil.copymode(target, draft)
        draft.replace(target)
    except OSError as error:
        raise InputError(f"{path} cannot be written ({error.strerror or error}). Choose another place.") from error
    finally:
        if draft is not None and draft.exists():
            draft.unlink()


def check_outputs(outputs: Iterable[tuple[_Place, FileType]], inputs: Iterable[_Place] = ()) -> None:
    """Call it before the work too, so that a slip costs neither the wait nor a file."""
    taken = [_real(path) for path in inputs if path is not None]
    for path, holds in outputs:
        if path is None:
            continue
        place = _real(path)
        try:
            if any(_is_same(place, other) for other in taken):
                raise InputError(f"Writing to {path} would overwrite a file that this work uses. Choose another name.")
            if place.is_dir() or not place.parent.is_dir():
                raise InputError(f"{path} cannot be written: name a file in a folder that exists.")
            # The mode itself is asked, since a rename would replace the file anyway, and root may write anything.
            if place.is_file() and not (place.stat().st_mode & stat.S_IWUSR and os.access(place, os.W_OK)):
                raise InputError(f"{path} cannot be written: it is read-only. Choose another name.")
            if place.is_file() and place.stat().st_size and _type_of(place) != holds:
                raise InputError(f"{path} is not a {holds}, so it was not replaced. Choose another name, or delete it.")
        except OSError as error:
            raise InputError(f"{path} cannot be written ({error.strerror or error}). Choose another place.") from error
        taken.append(place)


def _type_of(place: Path) -> FileType | None:
    with place.open("rb") as stream:
        head = stream.read(200)
    if head.startswith(b"PK"):
        return "model" if b"model.json" in head else None
    if head.lstrip().lower().startswith(b"<!doctype html"):
        return "report"
    return "table" if place.suffix.lower() in (".csv", ".tsv") or head.startswith((b"id,", b"id\n", b",")) else None


def paths_of(*files: object) -> tuple[str, ...]:
    """Where those of `files` lie that are paths, or that were opened from one. An upload has no path."""
    names = (
        file.name if isinstance(file, io.BufferedReader | io.BufferedRandom | io.FileIO) else file for file in files
    )
    return tuple(str(_real(name)) for name in names if isinstance(name, str | os.PathLike))


def _real(path: str | os.PathLike[str]) -> Path:
    return Path(os.path.realpath(Path(path).expanduser()))


def _is_same(place: Path, other: Path) -> bool:
    """Hard links, and names that differ only in a case that the disk ignores, are one file too."""
    return place == other or (place.is_file() and os.access(other, os.F_OK) and place.samefile(other))
