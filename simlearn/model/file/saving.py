"""A model as the bytes of its file. Every key is spelled out, so that no renaming in Python changes the format."""

from typing import Any

from simlearn.data import UnitMap
from simlearn.model.file.heads import write_head
from simlearn.model.file.quality import (
    write_confidence,
    write_errors,
    write_familiarity,
    write_held_out,
    write_nearness,
    write_spread,
    write_stated,
)
from simlearn.model.file.views import write_form, write_measure
from simlearn.model.parts import Parts
from simlearn.stored.archive import pack
from simlearn.stored.fields import integers, write_plain


def to_bytes(parts: Parts) -> bytes:
    rule, blend, training = parts.rule, parts.landmarks.blend, parts.training
    views = [
        {
            "name": view.name,
            "kind": view.kind,
            "weight": float(weight),
            "input_number": number,
            "input": write_form(form),
            "similarity": None if view.measure is None else write_measure(view.measure, view.items, form),
            **_write_map(view.to_unit),
        }
        for view, weight, number, form in zip(
            parts.landmarks.views, blend.weights, parts.inputs, parts.forms, strict=True
        )
    ]
    return pack(
        {
            "classes": [write_plain(label, "labels") for label in parts.classes],
            "number": rule.spread and write_spread(rule.spread),
            "landmarks": {"ids": parts.landmark_ids, "positions": integers(rule.landmarks)},
            "views": views,
            "side_by_side": blend.side_by_side,
            "heads": [write_head(head) for head in rule.heads],
            "temperature": float(rule.temperature),
            "far": rule.far,
            "familiar": parts.familiarity and write_familiarity(parts.familiarity),
            "nearness": parts.nearness and write_nearness(parts.nearness),
            "confidence": parts.confidence and write_confidence(parts.confidence),
            "training": {
                "items": training.items,
                "sampler": rule.sampler,
                "learner": training.learner,
                "test_items": training.test_items,
                "test_accuracy": training.test_accuracy,
                "test_majority": training.test_majority,
                "held_out": training.held_out and write_held_out(training.held_out),
                "errors": training.errors and write_errors(training.errors),
                "stated": training.stated and write_stated(training.stated),
                "notes": training.notes,
                "target": training.target,
                "offered": training.offered,
            },
        }
    )


def _write_map(to_unit: UnitMap) -> dict[str, Any]:
    filling, scale = to_unit.filling, to_unit.scale
    return {
        "fill": {"gap": float(filling.gap), "lowest": float(filling.lowest), "highest": float(filling.highest)},
        "map": {"shape": scale.shape, "centre": float(scale.centre), "unit": float(scale.unit)},
    }
