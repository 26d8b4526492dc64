"""How a file is laid out. A user states any part, reading settles the rest, and a model keeps it for new items."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, fields
from typing import Any

from simlearn.errors import InputError

TRIANGLES = ("upper", "lower", "both")
DELIMITERS = {"\t": "tab", ";": "semicolon", ",": "comma", "|": "bar", " ": "space"}
ALL = "all"


@dataclass(frozen=True)
class Schema:
    """None, or nothing, leaves a part to be guessed."""

    encoding: str | None = None
    lines: str | None = None
    delimiter: str | None = None
    decimal: str | None = None
    thousands: bool | None = None
    """Beside decimal commas: whether points were seen between thousands. Nobody states this."""
    header: bool | None = None
    transpose: bool = False
    columns: str | None = None
    ends: tuple[str, ...] = ()
    """A pair list's two columns of ids: their names, or their numbers from 1."""
    triangle: str | None = None
    id_column: str | None = None
    ignore: tuple[str, ...] = ()
    missing: tuple[str, ...] = ()
    categorical: tuple[str, ...] = ()

    @classmethod
    def of(cls, keywords: Mapping[str, Any]) -> "Schema":
        """From those of `load` or `read_matrix`, checked."""
        given: dict[str, Any] = {one.name: keywords.get(one.name) for one in fields(cls)}
        for name in ("header", "transpose"):
            if given[name] not in (None, True, False):
                raise InputError(f"{name} must be true or false, not {given[name]!r}.")
        if isinstance(columns := given["columns"], list | tuple):
            columns = ",".join(re.sub(r"[\s,]+", "_", str(name)) for name in columns)
        ends = given["ends"].split(",") if isinstance(given["ends"], str) else given["ends"]
        if len(ends := _texts(ends)) not in (0, 2) or len(set(ends)) == 1:
            raise InputError(f"ends names the two columns of ids, such as ['query', 'target'] or [1, 3], not {ends}.")
        by_name = {name: mark for mark, name in DELIMITERS.items()} | {"\\t": "\t"}
        delimiter = by_name.get(given["delimiter"], given["delimiter"])
        check_choice("delimiter", DELIMITERS.get(delimiter, delimiter), tuple(DELIMITERS.values()))
        check_choice("decimal", given["decimal"], (".", ","))
        check_choice("triangle", given["triangle"], TRIANGLES)
        given |= {name: _texts(given[name]) for name in ("ignore", "missing", "categorical")}
        given |= {
            "encoding": given["encoding"] or None,
            "delimiter": delimiter,
            "transpose": bool(given["transpose"]),
            "columns": str(columns) if columns else None,
            "ends": ends,
            "id_column": None if given["id_column"] is None else str(given["id_column"]),
            "missing": tuple(mark for mark in given["missing"] if mark != "none"),
        }
        line_range(given["lines"])
        return cls(**given)


def _texts(given: Any) -> tuple[str, ...]:
    listed = () if given is None else [given] if isinstance(given, str | int | float) else given
    return tuple(str(one).strip() for one in listed)


def line_range(lines: str | None) -> slice:
    """As positions from 0."""
    if lines is None:
        return slice(0, None)
    found = re.fullmatch(r" *([1-9]\d{0,11})? *: *([1-9]\d{0,11})? *", str(lines))
    if not found or int(found[1] or 1) > int(found[2] or found[1] or 1):
        raise InputError(f"lines must be FIRST:LAST, counted from 1, such as '3:' or '1:24', but it is {lines!r}.")
    return slice(int(found[1] or 1) - 1, int(found[2]) if found[2] else None)


def check_choice(option: str, value: str | None, choices: tuple[str, ...]) -> None:
    if value is not None and value not in choices:
        raise InputError(f"Unknown {option} {value!r}. Choose one of: {', '.join(choices)}.")
