"""The items that a visitor has selected, and the one whose card is open. All views of a dataset share them."""

from collections.abc import Iterable
from dataclasses import dataclass, replace

import pandas as pd

import simlearn as sl
from simlearn.ui.state import workspace


@dataclass(frozen=True)
class Selection:
    ids: tuple[str, ...] = ()
    item: str | None = None
    """It need not be among `ids`: a card leads on to its neighbours' cards."""
    title: str = ""


def current(data: sl.Dataset) -> Selection:
    """Without the items that have been left out since."""
    stored = workspace.chosen(_key(), Selection())
    ids = pd.Index(stored.ids, dtype=object)
    ids = tuple(ids[data.described.index.get_indexer(ids) >= 0])
    stored = Selection() if stored.ids and not ids else stored
    return replace(stored, ids=ids, item=stored.item if stored.item in data.described.index else next(iter(ids), None))


def select(ids: Iterable[str], title: str = "selected") -> None:
    workspace.choose(_key(), Selection(tuple(dict.fromkeys(ids)), None, title))


def look_at(item: str) -> None:
    workspace.choose(_key(), replace(workspace.chosen(_key(), Selection()), item=item))


def search(data: sl.Dataset, text: str) -> list[str]:
    """The item with this id, or else those whose id holds it, whatever the case."""
    ids, text = data.described.index, text.strip()
    return [text] if text in ids else ids[ids.str.contains(text, case=False, regex=False)].tolist()


def _key() -> str:
    return f"selection {workspace.tab().data}"
