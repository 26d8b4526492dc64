"""A view in the file: how its new items are read, and its computed similarity with the landmarks under it."""

from collections.abc import Callable, Mapping
from dataclasses import replace
from typing import Any, get_args

import numpy as np
from scipy import sparse

from simlearn.errors import InputError
from simlearn.io import Kind
from simlearn.io.schema import TRIANGLES, Schema
from simlearn.model.file.heads import refuse_if_changed
from simlearn.model.new_items import Form, GraphForm, MatrixForm, TableForm
from simlearn.model.new_items.forms import ColumnType, Unlisted
from simlearn.similarities import SIMILARITIES, Measure, Nodes, fit_measure
from simlearn.similarities.entry import Prepared, State, Stored
from simlearn.stored.fields import Field, floats, integers, read_plain, sparse_rows, write_plain

_Keys = dict[str, tuple[str, Callable[[Field], Any]]]
"""For each key of the file that holds a plain value: the form's attribute, and how it is read."""

_MATRIX: _Keys = {
    "ids": ("ids", Field.texts),
    "untrained": ("untrained", Field.texts),
    "symmetric": ("is_symmetric", Field.flag),
    "reverse": ("uses_reverse", Field.flag),
    "symmetrize": ("symmetrize", Field.flag),
    "unlisted": ("unlisted", lambda field: field.one_of(get_args(Unlisted))),
    "self_value": ("self_value", Field.number),
    "value_column": ("value_name", Field.text_or_none),
}
_TABLE: _Keys = {
    "columns": ("columns", Field.texts),
    "types": ("types", lambda field: {name: own.one_of(get_args(ColumnType)) for name, own in field.mapping().items()}),
    "vector_lengths": ("vector_lengths", lambda field: {name: own.whole() for name, own in field.mapping().items()}),
    "named": ("has_names", Field.flag),
    "file_columns": ("file_columns", Field.texts),
    "id_column": ("id_column", Field.text_or_none),
    "role_columns": ("roles", lambda field: field.texts(may_repeat=True)),
    "any_length": ("any_length", Field.flag),
    "absent_is_zero": ("absent_is_zero", Field.flag),
    "letter_case": ("letter_case", lambda field: None if field.is_null else field.one_of(("upper", "lower"))),
}

_SCHEMA: dict[str, Callable[[Field], Any]] = {
    **dict.fromkeys(("encoding", "lines", "delimiter", "decimal", "columns", "id_column"), Field.text),
    **dict.fromkeys(("thousands", "header"), Field.flag),
    **dict.fromkeys(("ends", "ignore", "missing"), lambda field: field.texts(may_repeat=True)),
    "triangle": lambda field: field.one_of(TRIANGLES),
}

_LANDMARKS_IN_A_CHECK = 3


def write_form(form: Form) -> dict[str, Any]:
    return _write_form(form) | {"file": {key: getattr(form.schema, key) for key in (*_SCHEMA, "transpose")}}


def read_form(field: Field, landmarks: tuple[str, ...], listed: tuple[str, ...]) -> Form:
    form = _read_form(field, landmarks, listed)
    if isinstance(form, TableForm) and "shares" in field:
        form = replace(form, shares=field["shares"].floats(len(form.columns)))
    if "file" not in field:
        return form
    stored = {key: read(own) for key, read in _SCHEMA.items() if (own := field["file"].optional(key))}
    return replace(form, schema=Schema(**stored, transpose=field["file"]["transpose"].flag()))


def _write_form(form: Form) -> dict[str, Any]:
    if isinstance(form, TableForm):
        shares = {} if form.shares is None else {"shares": floats(form.shares)}
        return {"takes": "table", **_written(form, _TABLE), **shares}
    if isinstance(form, GraphForm):
        graph = {"edges": sparse_rows(form.adjacency), "landmarks": integers(form.landmarks)}
        return {"takes": "graph", "ids": form.ids, **graph, "value_column": form.value_name}
    scores = None if form.self_scores is None else floats(form.self_scores)
    probe = {"ids": form.probe_ids, "values": floats(form.probe)}
    numbers = {"self_value": float(form.self_value), "self_scores": scores, "probe": probe}
    return {"takes": "matrix", **_written(form, _MATRIX), **numbers}


def _read_form(field: Field, landmarks: tuple[str, ...], listed: tuple[str, ...]) -> Form:
    takes = field["takes"].one_of(("table", "matrix", "graph"))
    if takes == "table":
        form = TableForm(**_read(field, _TABLE))
        columns = set(form.columns)
        is_whole = columns >= {*form.types, *form.vector_lengths} and columns <= set(form.file_columns or form.columns)
        field.require(columns and is_whole and columns.isdisjoint(form.roles), "names columns that do not agree")
        return form
    ids = field["ids"].texts()
    field.require(set(ids).issuperset(landmarks), "lacks some landmarks")
    if takes == "graph":
        places = field["landmarks"].positions(len(landmarks), below=len(ids))
        field.require(tuple(ids[place] for place in places) == landmarks, "has other landmarks than the model")
        adjacency, value_name = field["edges"].sparse_rows(len(ids), len(ids)), field["value_column"].text_or_none()
        return GraphForm(ids=ids, adjacency=adjacency, landmarks=places, value_name=value_name)
    scores, probe_ids = field["self_scores"], field["probe"]["ids"].texts()
    self_scores = None if scores.is_null else scores.floats(len(landmarks))
    scores.require(self_scores is None or (self_scores > 0).all(), "are not all positive")
    probe = field["probe"]["values"].floats(len(probe_ids), len(probe_ids), finite=False)
    plain: dict[str, Any] = _read(field, _MATRIX) | {"landmarks": landmarks, "listed_landmarks": listed}
    return MatrixForm(**plain, self_scores=self_scores, probe_ids=probe_ids, probe=probe)


def _written(form: Form, keys: _Keys) -> dict[str, Any]:
    return {key: getattr(form, attribute) for key, (attribute, _) in keys.items()}


def _read(field: Field, keys: _Keys) -> dict[str, Any]:
    return {attribute: read(field[key]) for key, (attribute, read) in keys.items()}


def write_measure(measure: Measure, landmarks: Any, form: Form) -> dict[str, Any]:
    if measure.function is not None:
        some = landmarks[:_LANDMARKS_IN_A_CHECK]
        return {
            "function": measure.name,
            "params": write_plain(measure.params, "similarity_params"),
            "landmarks": write_plain(landmarks, "landmarks"),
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
    name, params, landmarks = field["function"].text(), *map(read_plain, (field["params"], field["landmarks"]))
    field.require(isinstance(params, dict) and getattr(landmarks, "shape", ())[:1] == (count,), "lacks its landmarks")
    measure, some = Measure(name, kind, params, {}, function), landmarks[:_LANDMARKS_IN_A_CHECK]
    check = field["check"].floats(some.shape[0], some.shape[0], finite=False)

    def compute() -> np.ndarray:
        try:
            return measure.compare(some, some)
        except Exception as error:
            raise InputError(f"The function given for {name!r} fails on the model's landmarks: {error!r}") from error

    refuse_if_changed(name, compute, check)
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
