"""A user's own function of two items: calling it on many pairs, and `cached`, which remembers its answers."""

import math
import os
import tempfile
import time
import weakref
from collections.abc import Callable, Sequence
from functools import update_wrapper
from pathlib import Path
from typing import Any

import numpy as np

from simlearn.errors import InputError
from simlearn.similarities.entry import Params
from simlearn.similarities.pair_store import CHECKS, PairStore, key_of, packed, unpacked

_SECONDS_BETWEEN_WRITES = 1.0


def cached(function: Callable[..., float], path: str | os.PathLike[str] | None = None) -> "CachedFunction":
    """A similarity that remembers its pairs, so that clones, folds and studies call `function` once for each.

    An item is known by its contents, and keywords count as part of the pair.

    Parameters
    ----------
    function : callable
        A function f(a, b) of two items, which always gives the same number for the same two.
    path : str or path, optional
        An SQLite file that keeps the pairs across runs, and after an exception. A few of them are computed again
        when it is opened, and a file that another function made is refused. For that it holds up to ten items.

    Returns
    -------
    callable
        To use wherever `function` could be. Its `calls` counts those that this process has made of `function`.

    Examples
    --------
    >>> distance = cached(lambda a, b: abs(a - b))
    >>> distance(1, 4), distance(1, 4), distance.calls
    (3.0, 3.0, 1)
    """
    if not callable(function):
        raise InputError(f"cached takes a function f(a, b) of two items, but got {function!r:.80}.")
    remembering = CachedFunction(function, None if path is None else Path(path).expanduser().resolve())
    remembering._refuse_another_function()
    return remembering


class _AnotherFunction(InputError):
    """The file holds another function's values."""


class CachedFunction:
    """What `cached` returns.

    Parameters
    ----------
    function, path
        As in `cached`.
    keeps_checks : bool
        Whether the file may hold a few items, to tell later which function made it.
    """

    def __init__(self, function: Callable[..., float], path: Path | None, keeps_checks: bool = True) -> None:
        update_wrapper(self, function, updated=())
        self.function, self.__name__ = function, name_of(function)
        self.calls = 0
        self._store = PairStore(path, self.__name__)
        self._keeps_checks = keeps_checks and path is not None
        self._passed: set[float] = set()
        """The values of the file's checks that this function is known to give."""
        self._is_trusted = False
        self._hits_to_check = 0
        self._on_trial: set[tuple[bytes, bytes]] = set()
        """What was added to a file that may yet turn out to be another function's."""

    def __repr__(self) -> str:
        return f"cached({self.__name__})"

    def __call__(self, a: Any, b: Any, /, **params: Any) -> float:
        return float(self._on_pairs([a], [b], params)[0][0, 0])

    def __deepcopy__(self, memo: Any) -> "CachedFunction":
        """scikit-learn's clones share the pairs."""
        return self

    def __reduce__(self) -> tuple[Any, ...]:
        """Worker processes can only share pairs through a file, so those in memory move to a temporary one."""
        self._refuse_another_function()
        if self._store.path is None:
            handle, name = tempfile.mkstemp(prefix="simlearn-", suffix=".pairs")
            os.close(handle)
            self._store.copy_to(Path(name))
            self._store = PairStore(Path(name), self.__name__)
            self._is_trusted = True
            weakref.finalize(self._store, Path(name).unlink, missing_ok=True)
        return _in_a_worker, (self.function, self._store.path, self._keeps_checks)

    def _on_pairs(
        self, firsts: Sequence[Any], seconds: Sequence[Any], params: Params, symmetric: bool = False
    ) -> tuple[np.ndarray, int]:
        """The value of each first item with each second, and the number of calls that it took."""
        self._refuse_another_function()  # one may have written to the file since it was opened
        values, keys, calls = np.empty((len(firsts), len(seconds))), [key_of(one, params) for one in seconds], 0
        new: dict[tuple[bytes, bytes], float] = {}
        written = time.monotonic()

        def write() -> None:
            self._store.add([(*pair, value) for pair, value in new.items()])
            self._is_trusted |= bool(new)
            new.clear()

        try:
            for row, first in enumerate(firsts):
                key = key_of(first, params)
                for column, second in enumerate(seconds):
                    pair = key, keys[column]
                    value = new.get(pair, self._store.get(*pair))
                    if value is None and symmetric:
                        value = new.get(pair[::-1], self._store.get(*pair[::-1]))
                    if value is None:
                        value = new[pair] = self._call(first, second, params)
                        calls += 1
                        self._keep_as_a_check(value, [first, second, params])
                        if self._hits_to_check:
                            self._on_trial.add(pair)
                    elif self._hits_to_check and key != pair[1] and self._on_trial.isdisjoint([pair, pair[::-1]]):
                        self._check(value, [first, second, params])
                        self._hits_to_check -= 1
                    values[row, column] = value
                    if time.monotonic() - written > _SECONDS_BETWEEN_WRITES:
                        write()
                        written = time.monotonic()
        except _AnotherFunction:
            new.clear()
            self._store.remove(self._on_trial)
            raise
        finally:
            write()
        return values, calls

    def _call(self, first: Any, second: Any, params: Params) -> float:
        self.calls += 1
        return _as_number(self.function(first, second, **params))

    def _keep_as_a_check(self, value: float, arguments: list[Any]) -> None:
        """Only values that differ count, since two functions may well agree on zeros."""
        if self._keeps_checks and len(self._passed) < CHECKS and math.isfinite(value) and value not in self._passed:
            if (content := packed(arguments)) is None:
                self._keeps_checks = False
            else:
                self._passed.add(value)
                self._store.add_check(value, content)

    def _refuse_another_function(self) -> None:
        """Where the file could keep no items, the name must do, until the first stored pairs are asked for."""
        checks = self._store.checks()
        for value, content in checks:
            if value not in self._passed:
                self._check(value, unpacked(content))
                self._passed.add(value)
        if not (checks or self._is_trusted or self._store.is_empty):
            if self._store.name != self.__name__:
                raise self._refusal(f"that was called {self._store.name!r}")
            self._is_trusted, self._hits_to_check = True, CHECKS

    def _check(self, stored: float, arguments: list[Any]) -> None:
        try:
            value = self._call(*arguments)
        except Exception as error:
            raise self._refusal(f"on a stored pair, this one raises {error!r:.80}") from error
        if not np.isclose(value, stored, rtol=1e-6, atol=0.0, equal_nan=True):
            raise self._refusal(f"for a stored pair, this one gives {value:.8g} and not {stored:.8g}")

    def _refusal(self, evidence: str) -> InputError:
        return _AnotherFunction(
            f"The cache {self._store.path} was made by another function: {evidence}. "
            "It was left as it is. Give another path, or delete the file."
        )


def _in_a_worker(function: Callable[..., float], path: Path, keeps_checks: bool) -> CachedFunction:
    """A worker on another machine may not see the file. Whoever sent the function has checked it."""
    copy = CachedFunction(function, path if path.exists() else None, keeps_checks)
    copy._passed, copy._is_trusted = {value for value, _ in copy._store.checks()}, True
    return copy


def name_of(function: Callable[..., float]) -> str:
    return getattr(function, "__name__", type(function).__name__)


def call_on_pairs(
    function: Callable[..., float], firsts: Any, seconds: Any, params: Params, symmetric: bool
) -> tuple[np.ndarray, int]:
    """The value of each first item with each second, and the number of calls that it took."""
    firsts, seconds = list(firsts), list(seconds)
    if isinstance(function, CachedFunction):
        return function._on_pairs(firsts, seconds, params, symmetric)
    values = np.array([[_as_number(function(first, second, **params)) for second in seconds] for first in firsts])
    return values.reshape(len(firsts), len(seconds)), values.size


def _as_number(value: Any) -> float:
    try:
        return float(value.item() if isinstance(value, np.ndarray) else value)
    except (TypeError, ValueError):
        raise InputError(f"The similarity function must return one number, but gave {value!r:.80}.") from None
