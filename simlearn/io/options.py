"""What the caller wants from a file."""

from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass
from typing import Literal

from simlearn.errors import ChoiceNeeded, name_some
from simlearn.io.contents import Kind, Order
from simlearn.io.schema import Schema


@dataclass(frozen=True, kw_only=True)
class ReadOptions:
    wants: Literal["anything", "matrix", "items", "strings", "labels"] = "anything"
    kind: Kind | None = None
    name: str | None = None
    order: Order | None = None
    schema: Schema = Schema()
    trained: Schema = Schema()
    """For new items: the training file's layout, which settles whatever their own file leaves in doubt."""
    weights_are_lengths: bool = False
    labelled_ids: Callable[[], list[set[str]]] = list
    """The values of each column of the labels file that could hold its ids. It is read only when asked."""
    ids: Sequence[str] = ()
    """The items' ids in their order, from another file."""
    text_columns: Collection[str] = ()
    known_ids: Collection[str] = ()
    """Ids that the file is expected to name: the items' for labels, the landmarks' for new items."""
    expected_rows: int | None = None

    def choose(self, what: str, names: Sequence[str], likely: Sequence[str] = ()) -> str:
        """The sheet, variable or column that was asked for, or else the only likely one."""
        listed = name_some(names, most=20)
        if self.name is not None:
            if self.name not in names:
                raise ChoiceNeeded(
                    f"There is no {what} {self.name!r} to read. Set name to one of {listed}.", "name", names
                )
            return self.name
        candidates = likely or names
        if len(candidates) > 1:
            raise ChoiceNeeded(f"More than one {what} could be meant. Set name to one of {listed}.", "name", names)
        return candidates[0]
