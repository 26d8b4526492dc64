"""The SQLite file behind `cached`. docs/developers/model-file.md describes the format, which may never change."""

import hashlib
import io
import json
import sqlite3
import threading
from collections.abc import Iterable, Iterator, Sequence
from contextlib import closing, contextmanager
from pathlib import Path
from typing import Any

import joblib
import numpy as np
import pandas as pd
from scipy import sparse

from simlearn.errors import InputError
from simlearn.stored.archive import pack, unpack
from simlearn.stored.fields import Field, read_plain, write_plain

VERSION = 1
CHECKS = 5
"""How many stored pairs are computed again, to tell whether a function made the file."""
_APPLICATION_ID = int.from_bytes(b"SimP")
_SECONDS_TO_WAIT_FOR_A_WRITER = 120
_TABLES = (
    "CREATE TABLE pairs (first BLOB, second BLOB, value REAL, PRIMARY KEY (second, first)) WITHOUT ROWID",
    "CREATE TABLE checks (value REAL UNIQUE, arguments BLOB)",
    "CREATE TABLE function (name TEXT)",
)


class PairStore:
    """Values by the keys of two items. Threads and processes may share one. Without a path it is in memory."""

    def __init__(self, path: Path | None, name: str) -> None:
        """`name` is that of the function, and goes into a new file."""
        self.path, self._lock = path, threading.RLock()
        with self._explained():
            self._db = sqlite3.connect(path or ":memory:", _SECONDS_TO_WAIT_FOR_A_WRITER, check_same_thread=False)
        with self._transaction() as db:
            if self._is_new():
                db.execute("BEGIN IMMEDIATE")
                if self._is_new():  # another process may have been quicker
                    for statement in _TABLES:
                        db.execute(statement)
                    db.execute("INSERT INTO function VALUES (?)", (name,))
                    db.execute(f"PRAGMA application_id = {_APPLICATION_ID}")
                    db.execute(f"PRAGMA user_version = {VERSION}")
            if self._one("PRAGMA application_id") != _APPLICATION_ID:
                raise InputError(f"{path} is another program's database, and was left as it is. Give another path.")
            if (version := self._one("PRAGMA user_version")) > VERSION:
                raise InputError(
                    f"The cache {path} is in format {version}, from a newer release of simlearn; this one reads up to "
                    f"format {VERSION}. Upgrade simlearn."
                )

    def __del__(self) -> None:
        if hasattr(self, "_db"):
            self._db.close()

    @property
    def name(self) -> str:
        return self._one("SELECT name FROM function")

    @property
    def is_empty(self) -> bool:
        return not self._one("SELECT EXISTS (SELECT 1 FROM pairs)")

    def get(self, first: bytes, second: bytes) -> float | None:
        """None for a pair that is not there. SQLite keeps NaN as NULL."""
        with self._lock:
            found = self._db.execute(
                "SELECT value FROM pairs WHERE second = ? AND first = ?", (second, first)
            ).fetchall()
        return None if not found else np.nan if found[0][0] is None else found[0][0]

    def add(self, pairs: Sequence[tuple[bytes, bytes, float]]) -> None:
        if pairs:
            with self._transaction() as db:
                db.executemany("INSERT OR REPLACE INTO pairs VALUES (?, ?, ?)", pairs)

    def remove(self, pairs: Iterable[tuple[bytes, bytes]]) -> None:
        with self._transaction() as db:
            db.executemany("DELETE FROM pairs WHERE first = ? AND second = ?", pairs)

    def checks(self) -> list[tuple[float, bytes]]:
        """A few different values, each with the packed arguments that gave it."""
        with self._transaction() as db:
            return db.execute("SELECT value, arguments FROM checks").fetchall()

    def add_check(self, value: float, arguments: bytes) -> None:
        with self._transaction() as db:
            room = f"(SELECT count(*) FROM checks) < {CHECKS}"
            db.execute(f"INSERT OR IGNORE INTO checks SELECT ?, ? WHERE {room}", (value, arguments))

    def copy_to(self, path: Path) -> None:
        with self._transaction() as db, closing(sqlite3.connect(path)) as copy:
            db.backup(copy)

    def _is_new(self) -> bool:
        return not self._one("SELECT count(*) FROM sqlite_master")

    def _one(self, query: str) -> Any:
        with self._lock, self._explained():
            return self._db.execute(query).fetchall()[0][0]

    @contextmanager
    def _transaction(self) -> Iterator[sqlite3.Connection]:
        with self._lock, self._explained(), self._db:
            yield self._db

    @contextmanager
    def _explained(self) -> Iterator[None]:
        try:
            yield
        except sqlite3.Error as error:
            raise InputError(
                f"{self.path} cannot be used as a cache ({error}). Give a new file, in a folder that exists."
            ) from error


def packed(arguments: list[Any]) -> bytes | None:
    """None if they would not come back as they are. A pickle would, but it runs code when it is read."""
    dtypes = [own.dtype.str if isinstance(own, np.ndarray | np.generic) else None for own in arguments]
    try:
        content = pack({"arguments": write_plain(arguments, "items"), "dtypes": dtypes})
    except InputError:
        return None
    return content if _types(unpacked(content)) == _types(arguments) else None


def unpacked(content: bytes) -> list[Any]:
    archive = unpack(io.BytesIO(content))
    field = Field(archive.document, "check", archive)
    dtypes = [own.text_or_none() for own in field["dtypes"].entries()]
    arguments = zip(read_plain(field["arguments"]), dtypes, strict=True)
    return [own if dtype is None else np.asarray(own, dtype)[()] for own, dtype in arguments]


def _types(value: Any) -> tuple[Any, ...]:
    entries: Iterable[Any] = value.items() if isinstance(value, dict) else ()
    if isinstance(value, list | tuple | set | frozenset) or getattr(value, "dtype", None) == np.dtype(object):
        entries = value.ravel() if isinstance(value, np.ndarray) else value
    return type(value), str(getattr(value, "dtype", "")), frozenset(map(_types, entries))


def key_of(item: Any, params: dict[str, Any]) -> bytes:
    """It depends on the item's contents and the function's keywords, and on no library's version."""
    return hashlib.blake2b(json.dumps(_described([item, params])).encode(), digest_size=16).digest()


def _described(value: Any) -> Any:
    """As JSON, which tells apart any two values that a function could."""
    kind = type(value)
    if value is None or kind in (bool, int, float, str):
        return value
    if kind is bytes:
        return {"bytes": hashlib.blake2b(value).hexdigest()}
    if kind in (list, tuple):
        return {kind.__name__: [_described(entry) for entry in value]}
    if kind in (set, frozenset):
        return {kind.__name__: sorted(json.dumps(_described(entry)) for entry in value)}
    if kind is dict:
        return {"dict": sorted(json.dumps(_described(entry)) for entry in value.items())}
    if kind is pd.Series:
        return {"row": _described([value.name, value.index.tolist(), value.to_numpy()])}
    if sparse.issparse(value):
        cells = value.tocoo()
        return {"sparse": _described([list(cells.shape), np.array(cells.coords, dtype=np.int64), cells.data])}
    if kind in (np.ndarray, np.memmap) or isinstance(value, np.generic):
        if value.dtype.kind in "OUS":  # the width of a text's type comes from the other items
            return {"objects": _described([list(value.shape), value.ravel().tolist()])}
        if value.dtype.kind in "biufc":
            return {"array": _described([list(value.shape), value.dtype.str, value.tobytes()])}
    try:
        return {"pickle": joblib.hash(value)}
    except Exception as error:
        raise InputError(
            f"A cache knows an item by its contents, but a {kind.__name__} cannot be pickled ({error}). "
            "Give the function ids or file names instead, and let it look the items up."
        ) from error
