"""Where a list keeps the two items of each pair, and its value."""

from dataclasses import dataclass

from simlearn.io.contents import Kind
from simlearn.io.kinds import KindGuess, kind_from_name


@dataclass(frozen=True, kw_only=True)
class PairLayout:
    description: str
    first_row: int = 0
    ends: tuple[int, int] = (0, 1)
    value_column: int | None = None
    """None for an unweighted edge list."""
    value_names: tuple[str, ...] = ()
    called: str = ""
    told: KindGuess | None = None
    self_value: float | None = None
    is_blast: bool = False
    best_by: tuple[int, Kind] | None = None
    """In the output of a search, a pair may have several hits: the column that tells the best, and what it holds."""
    counts_from: int | None = None
    """Set where the ends are line numbers of a file of ids."""

    @property
    def kind(self) -> KindGuess:
        return self.told or kind_from_name(self.called)
