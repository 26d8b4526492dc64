"""What a dataset's folds keep apart, beyond the groups that its user named."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import reduce
from operator import add
from typing import Any

import numpy as np
from scipy import sparse

NONE = "none"
"""As the group, strata, split or missing mark: the user's answer that there is none, so that none is sought."""


def says_none(value: Any) -> bool:
    return isinstance(value, str) and value == NONE


def rules_out_marks(missing: Any) -> bool:
    """Whether the user has said that no label means missing, beyond any others that they list."""
    return says_none(missing) or (isinstance(missing, list | tuple) and any(map(says_none, missing)))


@dataclass(frozen=True, eq=False)
class Separation:
    is_settled: bool = False
    """Whether the search for leaks is done, or unwanted."""
    kept_apart: tuple[str, ...] = ()
    """What is never on both sides of a fold, in words."""
    named_groups: np.ndarray | None = None
    """Where something is kept apart, the dataset's groups may be larger than these, the user's own."""
    blocks: np.ndarray | None = None
    """Stretches of consecutive rows, which take the groups' place when folds are drawn. No group spans two."""
    too_near: sparse.csr_array | None = None
    """Items x items: the pairs of which one may not be trained on while the other is held out."""

    def at(self, rows: np.ndarray) -> "Separation":
        named, blocks = (None if own is None else own[rows] for own in (self.named_groups, self.blocks))
        too_near = None if self.too_near is None else self.too_near[rows][:, rows]
        return replace(self, named_groups=named, blocks=blocks, too_near=too_near)

    @staticmethod
    def of_all(each: Sequence["Separation"]) -> "Separation":
        """What any of several similarities of the same items keeps apart."""
        pairs = [one.too_near for one in each if one.too_near is not None]
        return Separation(
            any(one.is_settled for one in each),
            tuple(dict.fromkeys(what for one in each for what in one.kept_apart)),
            next((one.named_groups for one in each if one.named_groups is not None), None),
            next((one.blocks for one in each if one.blocks is not None), None),
            reduce(add, pairs) if pairs else None,
        )

    def contents(self) -> list[Any]:
        pairs = () if self.too_near is None else self.too_near.nonzero()
        return [self.is_settled, self.kept_apart, self.blocks, *pairs]

    def far_from(self, test: np.ndarray, rows: np.ndarray) -> np.ndarray:
        """Those of `rows` that may be trained on while `test` is held out."""
        return rows if self.too_near is None else rows[~np.isin(rows, self.too_near[test].indices)]
