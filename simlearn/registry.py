"""A table of named choices, from which menus, help texts and error messages are made."""

from collections.abc import Iterator
from typing import Generic, Protocol, TypeVar

from simlearn.errors import InputError


class Named(Protocol):
    @property
    def name(self) -> str: ...
    @property
    def description(self) -> str: ...


Entry = TypeVar("Entry", bound=Named)


class Registry(Generic[Entry]):
    """The entries of one choice, in menu order. `what` is the choice's name in messages, such as "sampler"."""

    def __init__(self, what: str, *entries: Entry) -> None:
        self.what = what
        self._entries = {entry.name: entry for entry in entries}

    @property
    def names(self) -> list[str]:
        return list(self._entries)

    def __getitem__(self, name: object) -> Entry:
        if not isinstance(name, str) or name not in self._entries:
            raise InputError(f"Unknown {self.what} {name!r}. Choose one of: {', '.join(self._entries)}.")
        return self._entries[name]

    def __contains__(self, name: object) -> bool:
        return isinstance(name, str) and name in self._entries

    def __iter__(self) -> Iterator[Entry]:
        return iter(self._entries.values())
