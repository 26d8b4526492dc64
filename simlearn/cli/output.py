"""Printing results. Standard output holds only the result; progress goes to a terminal's standard error."""

import json
import math
import re
import sys
from collections.abc import Iterable
from contextlib import AbstractContextManager, nullcontext
from typing import TYPE_CHECKING, Any

from rich.console import Console
from rich.text import Text

from simlearn import progress

if TYPE_CHECKING:
    import pandas as pd

_CONTROL_CHARACTERS = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f]")
_WIDTH_IN_A_PIPE = 160


def print_json(plain: dict[str, Any]) -> None:
    print(json.dumps(plain, allow_nan=False))


def say(sentence: str, style: str = "") -> None:
    _console().print(_literal(sentence), style=style, soft_wrap=True)


def answer(sentence: str, data: Any) -> None:
    """The result, and under it what was guessed about the data. Several datasets come by their names."""
    from simlearn.data.loading.as_read import in_one_line

    say(sentence, "bold")
    named = data if isinstance(data, dict) else {"": data}
    for name, own in named.items():
        say(f"{name}: {in_one_line(own)}" if len(named) > 1 else in_one_line(own))


def warn(sentence: str) -> None:
    print(_literal(sentence), file=sys.stderr)


def print_notes(notes: Iterable[str]) -> None:
    for note in notes:
        say(f"Note: {note}", "yellow")


def print_table(frame: "pd.DataFrame") -> None:
    from rich import box
    from rich.table import Table

    from simlearn.results.names import IN_THE_TARGETS_UNIT, as_text

    table = Table(box=box.SIMPLE_HEAD, pad_edge=False)
    for name, dtype in frame.dtypes.items():
        heading = _literal(str(name).replace("_", " "))
        table.add_column(heading, justify="right" if dtype.kind in "if" else "left", overflow="fold")
    cells = [as_text(own) if name in IN_THE_TARGETS_UNIT else map(_short, own) for name, own in frame.items()]
    for row in zip(*cells, strict=True):
        table.add_row(*map(_literal, row))
    _console().print(table)


def progress_bar() -> AbstractContextManager[None]:
    """Shows the progress of whatever runs in the block, unless stderr goes to a file."""
    return progress.progress_bar() if Console(stderr=True).is_terminal else nullcontext()


def _console() -> Console:
    console = Console()
    return console if console.is_terminal else Console(width=_WIDTH_IN_A_PIPE)


def _short(value: Any) -> str:
    if not isinstance(value, float):
        return str(value)
    if math.isnan(value):
        return ""
    return f"{value:,.0f}" if abs(value) >= 100 else f"{value:.3g}"


def _literal(text: str) -> Text:
    """A label is neither Rich's markup nor a terminal's escape sequence."""
    return Text(_CONTROL_CHARACTERS.sub("\ufffd", text))
