"""A family of similarities: which parameter varies, over which values, and what its pairs cost."""

import inspect
import math
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from numbers import Real
from typing import Any

import numpy as np
import pandas as pd

from simlearn.data import Dataset
from simlearn.data.combination import side_by_side
from simlearn.errors import InputError, name_some
from simlearn.evaluate.costly import PairPlan, plan_pairs
from simlearn.learn.options import whole_number
from simlearn.similarities import Measure
from simlearn.similarities.entry import multiples

_MOST_VALUES = 50


@dataclass(frozen=True, eq=False)
class Members:
    """`data` under each of `values`, among which is its own, `current`."""

    data: Dataset
    parameter: str
    values: tuple[Any, ...]
    current: Any
    _timed: dict[Any, Dataset] = field(default_factory=dict)
    _plans: dict[int | None, PairPlan] = field(default_factory=dict)

    def changes(self, value: Any) -> dict[str, Any]:
        """What to pass to `with_params`, or to add to `similarity_params`."""
        measure = _measure_of(self.data)
        known = measure.parameters.get(self.parameter)
        # A width that was given in one unit would make a trial in another unit unfair.
        stale = [name for name in known.rescales if name in measure.given] if known and value != self.current else []
        return {self.parameter: value, **dict.fromkeys(stale)}

    def at(self, value: Any) -> Dataset:
        """A member is handed over and not kept, since its pairs can take much memory."""
        if value == self.current:
            return self.data
        return self._timed.pop(value, None) or self.data.with_params(self.changes(value))

    def plan(self, max_items: int | None = None) -> PairPlan | None:
        """None where the similarity is cheap. Each value is timed, since a wider window takes longer."""
        if not self.data.costly:
            return None
        max_items = None if max_items is None else whole_number("max_items", max_items)
        if max_items not in self._plans:
            timed = {value: self.at(value) for value in self.values}
            plan = plan_pairs(side_by_side({repr(value): data for value, data in timed.items()}), max_items)
            assert plan is not None
            self._timed.update(timed)
            self._plans[max_items] = PairPlan(plan.rows, plan.pairs * len(timed), plan.seconds, plan.notes)
        return self._plans[max_items]


def members_of(data: Dataset, parameter: str | None = None, values: Any = None) -> Members:
    if parameter is None:
        parameter = tunable_parameters(data)[0]
    if (earlier := data._tuning) is not None and earlier.parameter == parameter:  # its value is no fair baseline
        data = earlier.untuned.take(pd.Index(earlier.untuned.ids).get_indexer(data.ids), data._info)
    measure = _measure_of(data)
    settings = _settings(measure)
    if not isinstance(parameter, str) or parameter not in settings:
        takes = f"It has: {name_some(settings, 10)}." if settings else "It has none."
        hint = "" if measure.function is None else " Give its present value in similarity_params."
        raise InputError(f"The similarity {measure.name!r} has no parameter {parameter!r}. {takes}{hint}")
    current = _plain(settings[parameter])
    if values is None:
        values = _default_values(data, parameter, current)
    elif isinstance(values, str) or not isinstance(values, Iterable):
        values = [values]
    distinct = list(dict.fromkeys([current, *(_checked(measure, parameter, value) for value in values)]))
    if not 2 <= len(distinct) <= _MOST_VALUES:
        raise InputError(
            f"Tuning {parameter!r} takes from 2 to {_MOST_VALUES} values, the present {current!r} among them, but "
            f"there {'is 1' if len(distinct) == 1 else f'are {len(distinct):,}'}. Give others as values."
        )
    is_ordered = all(isinstance(value, Real) for value in distinct)
    return Members(data, parameter, tuple(sorted(distinct) if is_ordered else distinct), current)


def tunable_parameters(data: Dataset) -> list[str]:
    """At least one; the first is the default."""
    measure = _measure_of(data)
    if measure.function is None:
        if names := [name for name, parameter in measure.parameters.items() if parameter.to_try]:
            return names
        raise InputError(
            f"The similarity {measure.name!r} has no parameter to tune. Choose one that has, such as rbf (its width), "
            "dtw (its window) or kmer (k)."
        )
    names = list(measure.params or _settings(measure))
    numeric = [name for name in names if _is_number(_settings(measure)[name])]
    if not names:
        raise InputError(
            f"The function {measure.name!r} has no parameter to tune. Write it as f(a, b, width), and give "
            "similarity_params={'width': 1.0}."
        )
    if len(numeric or names) > 1:
        raise InputError(f"Which parameter of {measure.name!r}? Set parameter to one of: {name_some(names, 10)}.")
    return numeric or names


def shown(value: Any, exact: bool = False) -> str:
    """A value as a sentence or an axis gives it."""
    if isinstance(value, bool):
        return str(value).lower()
    return f"{value:.4g}" if isinstance(value, float) and not exact else str(value)


def _measure_of(data: Dataset) -> Measure:
    if not isinstance(data, Dataset):
        raise InputError(f"Expected a Dataset, from load or from_items, but got a {type(data).__name__}.")
    if data.measure is None:
        raise InputError(
            f"The data is compared by {data.compared_by}, which has no parameter to tune. Load the items themselves "
            "under one similarity; or make a matrix for each value, and compare those."
        )
    return data.measure


def _settings(measure: Measure) -> dict[str, Any]:
    """Each parameter's present value."""
    return measure.params if measure.function is None else _defaults_of(measure.function) | measure.params


def _defaults_of(function: Callable[..., float]) -> dict[str, Any]:
    try:
        parameters = list(inspect.signature(function).parameters.values())[2:]
    except (TypeError, ValueError):  # a compiled function need not tell
        return {}
    return {parameter.name: parameter.default for parameter in parameters if parameter.default is not parameter.empty}


def _checked(measure: Measure, name: str, value: Any) -> Any:
    return measure.parameters[name].parse(value) if measure.function is None else _plain(value)


def _plain(value: Any) -> Any:
    value = value.item() if isinstance(value, np.generic) else value
    if not isinstance(value, Real | str | None) or value != value:
        raise InputError(f"A value to tune must be a number or a word, not {value!r:.60}.")
    return value


def _is_number(value: Any) -> bool:
    return isinstance(value, Real) and not isinstance(value, bool)


def _default_values(data: Dataset, parameter: str, current: Any) -> list[Any]:
    """The grids look at the items, never at the labels."""
    measure = _measure_of(data)
    if isinstance(current, bool):
        return [False, True]
    if measure.function is None:
        to_try = measure.parameters[parameter].to_try
    else:
        to_try = multiples if _is_number(current) and 0 < abs(current) < math.inf else None
    if to_try is None:
        raise InputError(f"There is no usual range for {parameter!r} around {current!r}. Give the values to try.")
    return list(to_try(current, data.originals))
