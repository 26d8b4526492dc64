"""What the registry knows about one named similarity."""

import math
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np

from simlearn.errors import InputError
from simlearn.io.contents import Kind
from simlearn.similarities.items import ItemType

Params = dict[str, Any]
State = dict[str, Any]
"""What was fitted on the training items: a flat mapping of plain arrays and values that JSON can hold."""

_TRUTH = {"true": True, "yes": True, "1": True, "false": False, "no": False, "0": False}


@dataclass(frozen=True)
class Parameter:
    """One setting of a similarity, with enough about it to draw a control."""

    name: str
    description: str
    type: type
    """`float`, `int` or `bool`."""
    default: float | int | bool | None = None
    """None where it is worked out from the data."""
    bounds: tuple[float | None, float | None] = (None, None)
    """The least and the greatest value allowed; None where there is no limit."""

    def parse(self, value: Any) -> float | int | bool:
        """Check a user's value, which is text if it comes from a command line."""
        if self.type is bool:
            if str(value).lower() not in _TRUTH:
                raise InputError(f"The parameter {self.name!r} must be true or false, not {value!r}.")
            return _TRUTH[str(value).lower()]
        try:
            number = float(value)
        except (TypeError, ValueError):
            number = math.nan
        low, high = self.bounds
        is_within = (low is None or number >= low) and (high is None or number <= high)
        if not (math.isfinite(number) and is_within and (self.type is float or number.is_integer())):
            wanted = "a number" if self.type is float else "a whole number"
            wanted += "" if low is None else f", at least {low:g}"
            wanted += "" if high is None else f", at most {high:g}"
            raise InputError(f"The parameter {self.name!r} must be {wanted}, not {value!r}.")
        return self.type(number)


@dataclass(frozen=True, kw_only=True)
class Similarity:
    """A named similarity or distance. Every one is symmetric."""

    name: str
    description: str
    kind: Kind
    suits: tuple[ItemType, ...]
    parameters: tuple[Parameter, ...] = ()
    costly: bool = False
    """Whether one pair can take long enough to be worth remembering."""
    fit: Callable[[Any, Params], tuple[Params, State]]
    """(items, params) -> the params with every None worked out, and the state. A "costly" key overrides `costly`."""
    prepare: Callable[[Any, State], Any]
    compare: Callable[[Any, Any, Params, State], np.ndarray]

    def resolve(self, given: Mapping[str, Any]) -> Params:
        """Every parameter's checked value or its default."""
        known = {parameter.name: parameter for parameter in self.parameters}
        for name in given:
            if name not in known:
                takes = f"It takes: {', '.join(known)}." if known else "It takes none."
                raise InputError(f"The similarity {self.name!r} has no parameter {name!r}. {takes}")
        return {
            name: parameter.default if given.get(name) is None else parameter.parse(given[name])
            for name, parameter in known.items()
        }
