"""A path or an upload, gzipped or not, as bytes that can be read again and as lines of text."""

import gzip
import io
import os
import re
import unicodedata
import zipfile
from collections.abc import Collection, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import islice
from pathlib import Path
from traceback import walk_tb
from typing import IO, Any, TypeVar, cast

import numpy as np

from simlearn.errors import ChoiceNeeded, InputError
from simlearn.io import limits
from simlearn.io.schema import Schema, line_range
from simlearn.progress import report

PathOrFile = str | os.PathLike[str] | IO[bytes]

_HEAD_BYTES = 1 << 16
_BLOCK_BYTES = 1 << 24
_GZIP = b"\x1f\x8b"
# A few letters are too little to choose among all code pages: any other must be stated.
_ENCODINGS = ("utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32", "cp1252", "latin-1")
_OTHER_ALPHABET = re.compile(rb"[\x80-\xff]{3,20}|(?<![A-Za-z])[\xc0-\xff]{2}(?![A-Za-z])")
STATED_ENCODINGS = ("cp1252", "cp1250", "cp1251", "shift_jis", "gbk", "big5", "euc_kr", "mac_roman")

Line = TypeVar("Line")

TEXT_SHARE = 0.1
"""The part of a reader's progress that `read_text` reports."""

_TEXT_BLOCK_BYTES = 1 << 20
_LINES_BETWEEN_REPORTS = 1_000
_CONTROL = re.compile("[\x00-\x08\x0e-\x19\x1c-\x1f]")
_INVISIBLE = re.compile("[\n\x00\x1a\ufeff\u200b]")


@dataclass(frozen=True)
class InputFile:
    """Every `open` gives a stream of its own, so threads may share one upload."""

    name: str
    stored: Path | bytes
    is_gzipped: bool = False
    schema: Schema = Schema()

    @classmethod
    def of(cls, given: PathOrFile, schema: Schema = Schema()) -> "InputFile":
        _check_encoding(schema.encoding)
        if isinstance(given, str | os.PathLike):
            file = cls(Path(given).name, _existing(Path(given)), schema=schema)
        else:
            file = cls(str(getattr(given, "name", "the file")), _content(given), schema=schema)
        return replace(file, is_gzipped=True) if file.head.startswith(_GZIP) else file

    @contextmanager
    def open(self) -> Iterator[IO[bytes]]:
        with self.stored.open("rb") if isinstance(self.stored, Path) else io.BytesIO(self.stored) as stream:
            yield cast(IO[bytes], gzip.GzipFile(fileobj=stream)) if self.is_gzipped else stream

    def share_read(self, stream: IO[bytes]) -> float:
        """How far through the stored bytes a stream from `open` has come."""
        size = self.stored.stat().st_size if isinstance(self.stored, Path) else len(self.stored)
        return min(getattr(stream, "fileobj", stream).tell() / max(size, 1), 1.0)

    @cached_property
    def head(self) -> bytes:
        with self.open() as stream, reading_as("gzip" if self.is_gzipped else "a file"):
            return stream.read(_HEAD_BYTES)

    @cached_property
    def opening(self) -> str:
        """The start of the lines in use, as text: enough to recognise the form."""
        encoding, used = self.schema.encoding or detect_encoding(self.head), line_range(self.schema.lines)
        lines = io.TextIOWrapper(io.BytesIO(self.head), encoding, errors="replace")
        with suppress(UnicodeError):  # UTF-16 without its mark, which `read_text` reports
            return "".join(islice(lines, used.start, used.stop)).lstrip("\ufeff")
        return ""

    @property
    def suffix(self) -> str:
        return os.path.splitext(self.name.lower().removesuffix(".gz"))[1]  # noqa: PTH122 (an upload's name is no path)

    def unpacked(self) -> "InputFile":
        """For the forms whose readers jump about in the file."""
        if not self.is_gzipped:
            return self
        # Measured first, so that too much is refused without being held.
        with self.open() as stream, reading_as("gzip"):
            while stream.read(_BLOCK_BYTES):
                limits.check_bytes(stream.tell())
            stream.seek(0)
            return replace(self, stored=stream.read(), is_gzipped=False)

    @contextmanager
    def archive(self) -> Iterator[zipfile.ZipFile]:
        """The file as a ZIP archive. A member never yields more than its declared size, which is checked here."""
        with self.unpacked().open() as stream, reading_as("a ZIP archive"), zipfile.ZipFile(stream) as archive:
            limits.check_bytes(sum(member.file_size for member in archive.infolist()))
            yield archive

    @cached_property
    def members(self) -> list[str]:
        """The names in the archive; none if the file is no archive."""
        if not self.head.startswith((b"PK\x03\x04", b"PK\x05\x06")):
            return []
        with self.archive() as archive:
            return archive.namelist()


def detect_encoding(content: bytes) -> str:
    from chardet import detect

    telling = _HEAD_BYTES if content.isascii() else len(content)
    # It gives None for what looks like no text, such as ASCII with a stray control character.
    return detect(content, include_encodings=_ENCODINGS, max_bytes=telling)["encoding"] or "utf-8"


def _check_encoding(name: str | None) -> None:
    try:
        io.TextIOWrapper(io.BytesIO(), name)
    except (LookupError, TypeError, ValueError):
        raise InputError(f"Unknown encoding {name!r}. Give a name such as 'cp1251', 'shift_jis' or 'gbk'.") from None


def is_file(given: Any) -> bool:
    return isinstance(given, str | os.PathLike) or (hasattr(given, "read") and hasattr(given, "seekable"))


def file_name(given: Any) -> str:
    return Path(given if isinstance(given, str | os.PathLike) else str(getattr(given, "name", "Input"))).name


@contextmanager
def reading_as(form: str) -> Iterator[None]:
    """Turn what a library raises on damaged bytes into an `InputError`."""
    try:
        yield
    except BaseException as error:
        if not is_damage(error):
            raise
        raise InputError(
            f"The file cannot be read as {form} ({in_brief(error)}). It may be damaged or cut short: save or copy it "
            "again."
        ) from error


def is_damage(error: BaseException) -> bool:
    """Whether a file's bytes can be the cause. Parsers raise nearly any type over them, so the rest is ruled out."""
    if not isinstance(error, Exception):
        return type(error).__name__ == "PanicException"  # from Rust; the class cannot be imported
    if isinstance(error, InputError | Warning | MemoryError | ImportError):
        return False
    frames = [frame for frame, _ in walk_tb(error.__traceback__)]
    if any(frame.f_code is report.__code__ for frame in frames):  # the callback stopped the work
        return False
    # A wrong keyword or name is raised in the caller's frame; a parser that trips over the bytes raises in its own.
    is_ours = frames[-1].f_globals.get("__name__", "").startswith("simlearn.")
    return not (is_ours and isinstance(error, TypeError | AttributeError | NameError | AssertionError))


def in_brief(error: BaseException) -> str:
    return str(error).strip().partition("\n")[0][:200] or type(error).__name__


def _existing(path: Path) -> Path:
    try:
        path = path.expanduser()
        if path.is_dir():
            raise InputError("This is a folder. Name a file in it.")
        with path.open("rb") as stream:
            if not stream.seekable():
                raise InputError("This is a pipe, which can be read only once. Save its output to a file.")
    except InputError:
        raise
    except FileNotFoundError:
        raise InputError(f"There is no such file: {path}. Check the name and the folder.") from None
    except (OSError, ValueError, RuntimeError) as error:
        raise InputError(f"The file cannot be opened ({error}).") from error
    return path


def _content(upload: IO[bytes]) -> bytes:
    if not hasattr(upload, "read") or isinstance(upload, io.TextIOBase):
        raise InputError(f"Expected a path or a file opened in binary mode, not {type(upload).__name__}.")
    if hasattr(upload, "getvalue"):
        return bytes(upload.getvalue())
    if upload.seekable():
        upload.seek(0)
    content = io.BytesIO()
    while block := upload.read(_BLOCK_BYTES):
        content.write(block)
        limits.check_bytes(content.tell())
    return content.getvalue()


def is_text(file: InputFile) -> bool:
    return len(_CONTROL.findall(file.opening)) <= 2 + len(file.opening) // 50


def read_text(file: InputFile) -> tuple[list[str], tuple[str, ...]]:
    """The lines, of which those above the first in use are blank; and a note if the encoding is in doubt."""
    _check_limits(file)
    with file.open() as stream:
        content = stream.read()
    encoding, used = file.schema.encoding or detect_encoding(content), line_range(file.schema.lines)
    is_in_doubt = not (file.schema.encoding or content.isascii() or encoding.lower().startswith("utf"))
    if is_in_doubt and (word := _OTHER_ALPHABET.search(content)):
        raise ChoiceNeeded(
            f"The text is not UTF-8, and as Western text it would read {word[0].decode('cp1252', 'replace')!r}. Set "
            "encoding to the one that it was saved in, such as 'cp1251' or 'gbk'; or save it as UTF-8.",
            "encoding",
            STATED_ENCODINGS,
        )
    try:
        lines = [_tidy(line) for line in io.TextIOWrapper(io.BytesIO(content), encoding)]
    except UnicodeError:
        raise InputError(
            f"The text is not valid {encoding}. Set encoding to the one that it was saved in, or save it as UTF-8."
        ) from None
    if used.start >= max(len(lines), 1):
        raise InputError(f"lines starts at {used.start + 1:,}, but the file has only {len(lines):,} lines.")
    lines = [""] * used.start + lines[used] if file.schema.lines else lines
    return lines, (f"The text was read as {encoding}. If letters look wrong, set encoding.",) if is_in_doubt else ()


def reported(lines: Collection[Line], until: float = 1.0) -> Iterator[Line]:
    """The lines, for a reader that takes them one at a time, and whose progress then stands at `until`."""
    every = min(1 + len(lines) // 100, _LINES_BETWEEN_REPORTS)
    for done, line in enumerate(lines):
        if not done % every:
            report(TEXT_SHARE + (until - TEXT_SHARE) * done / len(lines), "Reading the rows")
        yield line


def _tidy(line: str) -> str:
    if line.isascii() and "\x00" not in line and "\x1a" not in line:
        return line.removesuffix("\n")
    # macOS stores an accent as a character of its own, which would make two ids of one.
    return unicodedata.normalize("NFC", _INVISIBLE.sub("", line))


def _check_limits(file: InputFile) -> None:
    """A stream is refused as it crosses a limit, since a small gzipped file may unpack to any size."""
    lines = line_length = cells = 0
    with file.open() as stream:
        while True:
            with reading_as("gzipped text" if file.is_gzipped else "text"):
                if not (block := stream.read(_TEXT_BLOCK_BYTES)):
                    return
            ends = int(np.count_nonzero(np.frombuffer(block, np.uint8) == ord("\n"))) or block.count(b"\r")
            limits.check_bytes(stream.tell())
            limits.check_count((lines := lines + ends) - 1, limits.MAX_ROWS, "lines")
            line_length = 0 if ends else line_length + len(block)
            limits.check_count(line_length, limits.MAX_LINE_LENGTH, "characters in one line")
            if file.is_gzipped:
                cells += max(map(block.count, b",;\t"))
                limits.check_count(cells - limits.MAX_SIDE, limits.MAX_CELLS, "cells")
            report(TEXT_SHARE * file.share_read(stream), "Reading the file")
