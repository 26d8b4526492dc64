"""How new items are read, in the file."""

from collections.abc import Callable
from dataclasses import replace
from typing import Any, get_args

from simlearn.io.request import FileOptions
from simlearn.model.file.fields import Field, floats, integers, sparse_rows
from simlearn.model.new_items import Form, GraphForm, MatrixForm, TableForm
from simlearn.model.new_items.forms import ColumnType, Unlisted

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


def write_form(form: Form) -> dict[str, Any]:
    file = {"encoding": form.file.encoding, "columns": form.file.columns, "transpose": form.file.transpose}
    return _write_form(form) | ({"file": file} if any(file.values()) else {})


def read_form(field: Field, landmarks: tuple[str, ...], listed: tuple[str, ...]) -> Form:
    form = _read_form(field, landmarks, listed)
    if "file" not in field:
        return form
    encoding, columns = (field["file"][key].text_or_none() for key in ("encoding", "columns"))
    return replace(form, file=FileOptions(encoding, columns, field["file"]["transpose"].flag()))


def _write_form(form: Form) -> dict[str, Any]:
    if isinstance(form, TableForm):
        return {"takes": "table", **_written(form, _TABLE)}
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
