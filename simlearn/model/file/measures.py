"""A computed similarity in the file: its parameters, its fitted column handling and the landmarks under it."""

from collections.abc import Callable, Mapping
from typing import Any

import numpy as np
from scipy import sparse

from simlearn.errors import InputError
from simlearn.io import Kind
from simlearn.model.file import plain_values
from simlearn.model.file.fields import Field, floats, sparse_rows
from simlearn.model.file.heads import warn_if_changed
from simlearn.model.new_items import Form, GraphForm
from simlearn.similarities import SIMILARITIES, Measure, Nodes, fit_measure
from simlearn.similarities.entry import Prepared, State, Stored

_LANDMARKS_IN_A_CHECK = 3


def write_measure(measure: Measure, landmarks: Any, form: Form) -> dict[str, Any]:
    if measure.function is not None:
        some = landmarks[:_LANDMARKS_IN_A_CHECK]
        return {
            "function": measure.name,
            "params": plain_values.written(measure.params, "similarity_params"),
            "landmarks": plain_values.written(landmarks, "landmarks"),
            "check": measure.compare(some, some),
        }
    written: dict[str, Any] = {"name": measure.name, "params": measure.params}
    if isinstance(form, GraphForm):
        return written
    state = {key: measure.state[key] for key in SIMILARITIES[measure.name].stores if key in measure.state}
    written["state"] = {key: floats(held) if isinstance(held, np.ndarray) else held for key, held in state.items()}
    landmarks = SIMILARITIES[measure.name].as_stored(landmarks, measure.state)
    if SIMILARITIES[measure.name].prepared(measure.state).form == "strings":
        return written | {"landmarks": landmarks.tolist()}
    return written | {"landmarks": sparse_rows(landmarks) if sparse.issparse(landmarks) else floats(landmarks)}


def read_measure(field: Field, kind: Kind, count: int, form: Form) -> tuple[Measure, Any]:
    """A named similarity, and its `count` landmarks."""
    entry = SIMILARITIES[field["name"].one_of(SIMILARITIES.names)]
    field.require(entry.kind == kind, f"is a {entry.kind}, not a {kind}")
    field.require((entry.takes == "nodes") == isinstance(form, GraphForm), "does not suit its input")
    given = {name: own.value for name, own in field["params"].mapping().items()}
    try:
        params = entry.resolve(given)
    except InputError as error:
        field["params"].require(False, f"are wrong: {str(error).rstrip('.')}")
    params = {name: value for name, value in params.items() if name in given or name not in entry.optional}
    field["params"].require(None not in params.values(), "lack a value")
    if isinstance(form, GraphForm):
        nodes = Nodes(form.adjacency, form.landmarks)
        measure = fit_measure(entry.name, nodes, params)
        return measure, measure.prepare(nodes)
    stores = {key: held for key, held in entry.stores.items() if key in field["state"] or key not in entry.optional}
    state = _read_state(field["state"], stores)
    field.require(entry.is_consistent(params, state), "has parameters that do not fit its state")
    landmarks = _read_landmarks(field["landmarks"], entry.prepared(state), count)
    if entry.takes == "series":
        field.require(landmarks.shape[1] and np.isfinite(landmarks[:, 0]).all(), "has an empty series")
        lengths = [landmarks.shape[1], *np.isfinite(landmarks).sum(axis=1)]
        field.require(not np.any(np.mod(lengths, state.get("channels", 1))), "has a series that lacks a channel")
    return Measure(entry.name, kind, params, state), landmarks


def read_function(field: Field, kind: Kind, count: int, function: Callable[..., float]) -> tuple[Measure, Any]:
    name, params, landmarks = field["function"].text(), *map(plain_values.read, (field["params"], field["landmarks"]))
    field.require(isinstance(params, dict) and getattr(landmarks, "shape", ())[:1] == (count,), "lacks its landmarks")
    measure, some = Measure(name, kind, params, {}, function), landmarks[:_LANDMARKS_IN_A_CHECK]
    check = field["check"].floats(some.shape[0], some.shape[0], finite=False)
    try:
        values = measure.compare(some, some)
    except Exception as error:
        raise InputError(f"The function given for {name!r} fails on the model's landmarks: {error!r}") from error
    warn_if_changed(name, values, check)
    return measure, landmarks


def _read_state(field: Field, stores: Mapping[str, Stored]) -> State:
    state: State = {}
    for key, stored in stores.items():
        own = field[key]
        match stored:
            case "flag":
                state[key] = own.flag()
            case "count":
                state[key] = own.whole(1)
            case "number":
                state[key] = own.number()
            case "categories":
                state[key] = [None if column.is_null else list(column.texts()) for column in own.entries()]
            case "names":
                state[key] = None if own.is_null else list(own.texts(len(state["categories"])))
            case "per number" | "divisor per number":
                state[key] = own.floats(state["categories"].count(None))
                own.require(stored == "per number" or (state[key] > 0).all(), "divides by 0")
            case "words":
                state[key] = list(own.texts())
            case "per word":
                state[key] = own.floats(len(state["words"]))
    return state


def _read_landmarks(field: Field, prepared: Prepared, count: int) -> Any:
    if prepared.form == "strings":
        return np.array(field.texts(count, may_repeat=True), dtype=object)
    if prepared.form == "sparse":
        return field.sparse_rows(count, prepared.width)
    return field.floats(count, prepared.width, finite=prepared.form == "numbers")
