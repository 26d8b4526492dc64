"""From a file to a model, checking that every part fits the others."""

from collections.abc import Callable, Mapping
from typing import Any

import numpy as np
from pandas.api.types import is_hashable

from simlearn.data import Blend, Scale, UnitMap
from simlearn.data.scale import Filling
from simlearn.errors import InputError, name_some
from simlearn.io import PathOrFile
from simlearn.io.input_file import in_brief, is_damage
from simlearn.learn.rule import Rule
from simlearn.learn.transfers import plan_transfer
from simlearn.model.file.heads import read_heads
from simlearn.model.file.quality import (
    read_confidence,
    read_errors,
    read_familiarity,
    read_held_out,
    read_nearness,
    read_spread,
    read_stated,
)
from simlearn.model.file.views import read_form, read_function, read_measure
from simlearn.model.landmarks import Landmarks, View
from simlearn.model.new_items import Form, MatrixForm, TableForm, file_name, naming
from simlearn.model.parts import FitSummary, Parts
from simlearn.stored.archive import unpack
from simlearn.stored.fields import Field, read_plain

Function = Callable[..., Any]


def from_file(
    file: PathOrFile, similarity: Function | Mapping[str, Function] | None, transfer: Function | None
) -> Parts:
    if callable(transfer):
        plan_transfer(transfer)  # so that the file is not blamed if the function fails
    try:
        with naming(file):
            archive = unpack(file)
            return _read_parts(Field(archive.document, "model", archive), similarity, transfer)
    except Exception as error:
        if not is_damage(error):
            raise
        cause = "its end is missing" if "not a zip file" in str(error) else in_brief(error)
        raise InputError(
            f"{file_name(file)}: The model is damaged or cut short ({cause}). Copy it again, or fit it again."
        ) from error


def _read_parts(model: Field, similarity: Function | Mapping[str, Function] | None, transfer: Function | None) -> Parts:
    classes = tuple(map(read_plain, model["classes"].entries()))
    spread = read_spread(model["number"], bool(model.optional("nearness"))) if model.optional("number") else None
    are_labels = is_hashable(classes) and len(set(classes) - {None}) == len(classes) > 1
    model["classes"].require(are_labels or spread, "are not two or more different labels")
    model["classes"].require(not (classes and spread), "do not suit a number")
    ids = model["landmarks"]["ids"].texts()
    model["landmarks"].require(ids, "are none")
    positions = model["landmarks"]["positions"].positions(len(ids), below=2**62)
    listed = tuple(ids[place] for place in np.argsort(positions))

    entries = model["views"].entries()
    names = [entry["name"].text() for entry in entries]
    inputs = tuple(entry["input_number"].whole() for entry in entries)
    is_numbered = sorted(set(inputs)) == list(range(len(set(inputs))))
    model["views"].require(entries and len(set(names)) == len(names) and is_numbered, "are not named and numbered")
    blend = Blend(tuple(entry["weight"].number(above=0) for entry in entries), model["side_by_side"].flag())
    far = model.number_or_none("far")
    heads = read_heads(model["heads"], len(classes), len(ids), blend.width, far is not None, transfer)
    forms = tuple(read_form(entry["input"], ids, listed) for entry in entries)
    functions = _functions([entry for entry in entries if "function" in entry["similarity"]], similarity)
    views = tuple(_read_view(entry, form, len(ids), functions) for entry, form in zip(entries, forms, strict=True))

    about = model["training"]
    temperature = model["temperature"].number(above=0)
    codes, sampler, learner = np.arange(len(classes) or 1), about["sampler"].text(), about["learner"].text()
    rule = Rule(positions, codes, heads, sampler, learner, far=far, temperature=temperature, spread=spread)
    accuracy, majority = about.number_or_none("test_accuracy"), about.number_or_none("test_majority")
    items, tested, notes = about["items"].whole(), about["test_items"].whole(), about["notes"].texts(may_repeat=True)
    held = read_held_out(about["held_out"], len(classes)) if about.optional("held_out") else None
    errors = read_errors(about["errors"]) if about.optional("errors") else None
    stated = read_stated(about["stated"]) if about.optional("stated") else None
    target = about["target"].text() if about.optional("target") else None
    offered = about["offered"].texts() if about.optional("offered") else ()
    about.require(not offered or set(names) <= set(offered), "lacks some similarities")
    training = FitSummary(items, rule.learner, tested, accuracy, notes, majority, held, errors, stated, target, offered)
    dense_columns = 0 if far is not None else len(ids) * (1 if rule.is_local else blend.width)
    familiarity = read_familiarity(model["familiar"], dense_columns) if model.optional("familiar") else None
    stored = model.optional("nearness")
    nearness = None if stored is None else read_nearness(stored, len(ids), dense_columns, len(classes))
    confidence = read_confidence(model["confidence"], len(classes)) if nearness and classes else None
    return Parts(
        classes, rule, Landmarks(views, blend), ids, forms, inputs, training, familiarity, nearness, confidence
    )


def _functions(views: list[Field], given: Function | Mapping[str, Function] | None) -> Mapping[str, Function]:
    names = [view["name"].text() for view in views]
    if not names and given is not None:
        raise InputError("This model was fitted without a similarity function of your own. Leave similarity out.")
    functions = given if isinstance(given, Mapping) else dict.fromkeys(names[: len(names) == 1], given)
    if lacking := [name for name in names if not callable(functions.get(name))]:
        example = "..." if len(names) == 1 else "{" + ", ".join(f"{name!r}: ..." for name in names) + "}"
        raise InputError(
            f"This model was fitted with your own similarity function for {name_some(lacking)}, which is not stored. "
            f"Pass it again, in Python: load_model(path, similarity={example})."
        )
    return {name: function for name, function in functions.items() if function is not None}


def _read_view(field: Field, form: Form, count: int, functions: Mapping[str, Function]) -> View:
    name, kind = field["name"].text(), field["kind"].one_of(("similarity", "distance"))
    filling = Filling(*(field["fill"][key].number() for key in ("gap", "lowest", "highest")))
    shape = field["map"]["shape"].one_of(("unchanged", "linear", "soft"))
    scale = Scale(shape, field["map"]["centre"].number(), field["map"]["unit"].number(), "As the model was saved.")
    field["map"].require(scale.unit < 0 if kind == "distance" else scale.unit > 0, f"does not suit a {kind}")
    similarity = field["similarity"]
    field.require(similarity.is_null == isinstance(form, MatrixForm), "has a similarity that does not suit its input")
    measure, landmarks = None, None
    if "function" in similarity:
        field.require(isinstance(form, TableForm), "has a function that does not suit its input")
        measure, landmarks = read_function(similarity, kind, count, functions[name])
    elif not similarity.is_null:
        measure, landmarks = read_measure(similarity, kind, count, form)
        if isinstance(form, TableForm) and "categories" in measure.state:
            width = sum(form.vector_lengths.get(column, 1) for column in form.columns)
            field.require(width == len(measure.state["categories"]), "has other columns than its similarity")
    return View(name, kind, UnitMap(filling, scale), measure, landmarks)
