"""What all results share: values that JSON can hold, and a readable face in a terminal or a notebook."""

import math
from collections.abc import Callable, Iterable
from dataclasses import field, fields, is_dataclass
from html import escape
from typing import Any

import numpy as np
import pandas as pd

from simlearn.results.names import as_text, title_of

ROWS_SHOWN = 15


def to_plain(value: Any) -> Any:
    """Dataclasses become dicts, frames lists of rows, arrays lists, and NaN None. Fields with repr=False are bulk."""
    if isinstance(value, Result):
        return value.to_dict()
    if is_dataclass(value):
        return _plain_fields(value)
    if isinstance(value, pd.DataFrame):
        return to_plain(value.to_dict("records"))
    if isinstance(value, dict):
        return {str(key): to_plain(item) for key, item in value.items()}
    if isinstance(value, np.ndarray | np.generic):
        return to_plain(value.tolist())
    if isinstance(value, list | tuple):
        return [to_plain(item) for item in value]
    if isinstance(value, float):
        return value if math.isfinite(value) else None
    return value if isinstance(value, int | None) else str(value)


def _plain_fields(value: Any) -> dict[str, Any]:
    task = getattr(value, "task", None)
    shown = (one.name for one in fields(value) if one.repr and one.metadata.get("task", task) == task)
    return {name: to_plain(getattr(value, name)) for name in shown}


def for_classes(otherwise: Callable[[], Any] = lambda: math.nan) -> Any:
    """A field that only classification fills. `to_dict` leaves it out for a number."""
    return field(default_factory=otherwise, metadata={"task": "classification"})


def for_numbers(otherwise: Callable[[], Any] = lambda: math.nan) -> Any:
    """The reverse."""
    return field(default_factory=otherwise, metadata={"task": "regression"})


def no_interval() -> tuple[float, float]:
    return math.nan, math.nan


class Result:
    def __init_subclass__(cls) -> None:
        # A dataclass would write a repr of its own, which prints whole tables, unless its class body has one.
        cls.__repr__ = cls.__repr__  # type: ignore[method-assign]

    def __repr__(self) -> str:
        return "\n".join(self._sentences()) or f"{type(self).__name__}\n{self._main_table().head(ROWS_SHOWN)}"

    def _repr_html_(self) -> str:
        summary, *remarks = self._sentences() or [""]
        table = self._main_table()
        head = table.head(ROWS_SHOWN)
        written = pd.DataFrame([as_text(column) for _, column in head.items()], [*map(title_of, head)]).T
        return glance(summary, remarks, written, len(table))

    def _sentences(self) -> list[str]:
        return [*filter(None, [getattr(self, "summary", "")]), *getattr(self, "notes", ())]

    def _main_table(self) -> pd.DataFrame:
        return self.to_frame()

    def to_frame(self) -> pd.DataFrame:
        """The main table of the result."""
        raise NotImplementedError

    def to_dict(self) -> dict[str, Any]:
        """The result as plain values, ready for `json.dumps`."""
        return _plain_fields(self)


def glance(sentence: str, remarks: Iterable[str] = (), table: pd.DataFrame | None = None, rows: int = 0) -> str:
    """`rows` is the length of the whole table, where `table` is only its head."""
    parts = [f"<p><b>{escape(sentence)}</b></p>"] if sentence else []
    parts += [f"<p>{escape(remark)}</p>" for remark in remarks]
    if table is not None and len(table):
        parts.append(table.to_html(index=False, border=0, justify="left"))
        if rows > len(table):
            parts.append(f"<p>{rows - len(table):,} more rows are in to_frame().</p>")
    # Jupyter would read a label between dollar signs as mathematics.
    return f'<div class="mathjax_ignore tex2jax_ignore">{"".join(parts)}</div>'
