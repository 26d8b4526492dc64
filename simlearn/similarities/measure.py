"""A similarity fitted to some items: the one object through which items are compared."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import Any

import numpy as np
import pandas as pd
from scipy import sparse

from simlearn.errors import ChoiceNeeded, InputError
from simlearn.io.contents import Kind
from simlearn.similarities.catalog import SIMILARITIES, default_similarity, suitable_similarities
from simlearn.similarities.entry import Parameter, Params, State, Takes
from simlearn.similarities.functions import call_on_pairs, name_of
from simlearn.similarities.items import count_items, is_free_text


@dataclass(frozen=True, eq=False)
class Measure:
    """A named similarity with its parameters and fitted column handling, or a user's function.

    A named one is rebuilt from its first four fields, which hold only plain arrays and what JSON can.
    """

    name: str
    kind: Kind
    params: Params
    state: State = field(default_factory=dict, repr=False)
    function: Callable[..., float] | None = None
    fitted: tuple[str, ...] = ()
    """The parameters that were fitted to the items. They go stale when another parameter changes."""
    kind_is_open: bool = False
    """Whether nobody has said what a function gives, so that its values must tell."""
    tested_symmetric: bool = False
    """Whether a function gave the same value in both directions, on a sample of the items."""

    @property
    def given(self) -> Params:
        """The parameters to pass on to another fit: all but the fitted ones."""
        return {name: value for name, value in self.params.items() if name not in self.fitted}

    @property
    def parameters(self) -> dict[str, Parameter]:
        """What a named similarity says of each parameter. A function says nothing."""
        known = () if self.function is not None else SIMILARITIES[self.name].parameters
        return {own.name: own for own in known if own.name in self.params}

    @property
    def takes(self) -> Takes | None:
        return None if self.function is not None else SIMILARITIES[self.name].takes

    @property
    def costly(self) -> bool:
        return self.function is not None or bool(self.state.get("costly", SIMILARITIES[self.name].costly))

    @property
    def symmetric(self) -> bool:
        """Whether f(a, b) is known to equal f(b, a)."""
        return self.function is None or self.tested_symmetric

    def prepare(self, items: Any) -> Any:
        """Training or new items in the form that `compare` takes: an array, dense or sparse, with a row per item."""
        count_items(items)
        if self.function is not None:
            return _untouched(items)
        return SIMILARITIES[self.name].prepare(items, self.state)

    def compare(self, a: Any, b: Any) -> np.ndarray:
        """The raw value between each prepared item of `a` and each of `b`, as a fresh float64 array."""
        return self.compare_and_count(a, b)[0]

    def compare_and_count(self, a: Any, b: Any) -> tuple[np.ndarray, int]:
        """The same, and how many of the pairs had to be computed."""
        if a.shape[0] == 0 or b.shape[0] == 0:
            return np.empty((a.shape[0], b.shape[0])), 0
        if self.function is not None:
            return call_on_pairs(self.function, a, b, self.params, self.symmetric)
        values = SIMILARITIES[self.name].compare(a, b, self.params, self.state)
        return np.ascontiguousarray(values, dtype=np.float64), values.size


def fit_measure(
    similarity: str | Callable[..., float],
    items: Any,
    params: Mapping[str, Any] | None = None,
    *,
    kind: str | None = None,
) -> Measure:
    """Fit "auto", a name from `SIMILARITIES` or a function f(a, b, **params) to the training items.

    `kind` says whether a function is a "similarity" or a "distance". A name knows its own.

    >>> measure = fit_measure("edit", ["kitten", "sitting"])
    >>> measure.compare(measure.prepare(["kitten"]), measure.prepare(["sitting", "mitten"]))
    array([[3., 1.]])
    """
    if not isinstance(params, Mapping | None):
        raise InputError(f"The similarity's parameters must be a dict, such as {{'width': 2}}, not {params!r}.")
    if kind not in (None, "similarity", "distance"):
        raise InputError(f"Unknown kind {kind!r}. Choose one of: similarity, distance.")
    if count_items(items) == 0:
        raise InputError("There are no items to compare.")
    if callable(similarity):
        name = name_of(similarity)
        told: Kind = "distance" if kind == "distance" else "similarity"
        return Measure(name, told, dict(params or {}), {}, similarity, kind_is_open=kind is None)
    is_auto = isinstance(similarity, str) and similarity == "auto"
    entry = SIMILARITIES[default_similarity(items)[0] if is_auto else similarity]
    resolved = entry.resolve(params or {})
    try:
        if entry.takes != "strings" and is_free_text(items):
            raise InputError("Each item is a text of its own, not a row of numbers.")
        params, state = entry.fit(items, resolved)
    except InputError as error:
        raise _unsuited(entry.name, items, error) or error from None
    fitted = tuple(name for name in params if resolved[name] is None)
    return Measure(entry.name, entry.kind, params, state, fitted=fitted)


def _unsuited(name: str, items: Any, error: InputError) -> InputError | None:
    """The error with the similarities that do suit the items, if this one does not."""
    try:
        suitable = suitable_similarities(items)
        SIMILARITIES[suitable[0]].fit(items, SIMILARITIES[suitable[0]].resolve({}))
    except InputError:  # The fault is in the items.
        return None
    if name in suitable:
        return None
    message = f"{name!r} does not suit these items. {error} These do: {', '.join(suitable)}."
    if name == "tanimoto" and "edit" in suitable:
        message += " For molecules, give a column of fingerprints, or compare their SMILES with 'morgan'."
    return ChoiceNeeded(message, "similarity", suitable)


def _untouched(items: Any) -> Any:
    if sparse.issparse(items):
        return items.tocsr()
    if isinstance(items, np.ndarray):
        return items
    each = (row for _, row in items.iterrows()) if isinstance(items, pd.DataFrame) else iter(items)
    return np.fromiter(each, dtype=object, count=len(items))
