"""What a model knows of its own limits, in the file: its score, how sure it is, and which items are near."""

from typing import Any, get_args

import numpy as np

from simlearn.learn.uncertainty import Confidence, Curve, Spread
from simlearn.model.accuracy import CONFIDENCES, ClassScores, NumberScores, ScoredOn, StatedScore
from simlearn.model.familiar import Familiarity, Patterns
from simlearn.model.file.heads import read_curved, write_curved
from simlearn.model.nearness import Examples, Nearness
from simlearn.stored.fields import Field, floats, integers


def write_held_out(held: ClassScores) -> dict[str, Any]:
    return {
        "source": held.source,
        "items": integers(held.items),
        "recall": floats(held.recall),
        "precision": floats(held.precision),
        "answered": floats(held.answered),
        "right": floats(held.right),
        "majority": held.majority,
        "unseen_classes": held.unseen_classes,
    }


def read_held_out(field: Field, classes: int) -> ClassScores:
    items, recall = field["items"].positions(classes, below=2**62), field["recall"].floats(classes, finite=False)
    field.require(np.isfinite(recall[items > 0]).all(), "lacks the recall of a class")
    return ClassScores(
        field["source"].one_of(get_args(ScoredOn)),
        items,
        recall,
        field["precision"].floats(classes, finite=False),
        field["answered"].floats(len(CONFIDENCES)),
        field["right"].floats(len(CONFIDENCES)),
        field["majority"].number(),
        field["unseen_classes"].whole() if "unseen_classes" in field else 0,
    )


def write_errors(errors: NumberScores) -> dict[str, Any]:
    r2 = errors.r2 if np.isfinite(errors.r2) else None
    return {"source": errors.source, "items": errors.items, "r2": r2, "mae": errors.mae, "guess_mae": errors.guess_mae}


def read_errors(field: Field) -> NumberScores:
    r2 = np.nan if field["r2"].is_null else field["r2"].number()
    source, items = field["source"].one_of(get_args(ScoredOn)), field["items"].whole()
    return NumberScores(source, items, r2, field["mae"].number(), field["guess_mae"].number())


def write_spread(spread: Spread) -> dict[str, Any]:
    size = spread.size and _write_curve(spread.size)
    return {"low": spread.low, "high": spread.high, "residuals": floats(spread.residuals), "size": size}


def read_spread(field: Field, has_nearness: bool) -> Spread:
    size = _read_curve(field["size"], (1, 3) if has_nearness else (1,)) if field.optional("size") else None
    spread = Spread(field["low"].number(), field["high"].number(), field["residuals"].floats(None), size)
    field.require(spread.low <= spread.high and (np.diff(spread.residuals) >= 0).all(), "is not in order")
    return spread


def write_stated(stated: StatedScore) -> dict[str, Any]:
    return {"score": stated.score, "chance": stated.chance, "interval": stated.interval, "remarks": stated.remarks}


def read_stated(field: Field) -> StatedScore:
    low, high = (end.number() for end in field["interval"].entries(2))
    return StatedScore(field["score"].number(), field["chance"].number(), (low, high), field["remarks"].texts())


def write_confidence(confidence: Confidence) -> dict[str, Any]:
    by_class = {"shares": floats(confidence.shares), "offsets": floats(confidence.offsets)}
    return by_class | {"doubt": _write_curve(confidence.doubt)}


def read_confidence(field: Field, classes: int) -> Confidence:
    shares = field["shares"].floats(classes)
    field.require((shares > 0).all(), "has a share that is not positive")
    return Confidence(shares, field["offsets"].floats(classes), _read_curve(field["doubt"], (2,)))


def _write_curve(curve: Curve) -> list[dict[str, Any]]:
    lines = zip(curve.knots, curve.values, strict=True)
    return [{"knots": floats(knots), "values": floats(values)} for knots, values in lines]


def _read_curve(field: Field, counts: tuple[int, ...]) -> Curve:
    knots = tuple(line["knots"].floats(None) for line in field.entries())
    field.require(len(knots) in counts and all(map(len, knots)), "does not have a line for each measure")
    return Curve(
        knots, tuple(line["values"].floats(len(own)) for line, own in zip(field.entries(), knots, strict=True))
    )


def write_nearness(nearness: Nearness) -> dict[str, Any]:
    space, floor = nearness.examples.space, nearness.examples.floor
    held_out = {"distances": floats(nearness.distances), "faintest": nearness.faintest}
    examples = {"ids": nearness.ids, "labels": None if nearness.labels is None else floats(nearness.labels)}
    return {"space": space and write_curved(space), "floor": floor, **examples, **held_out}


def read_nearness(field: Field, landmarks: int, dense_columns: int, classes: int) -> Nearness:
    space, ids = None, field["ids"].texts()
    if stored := field.optional("space"):
        space = read_curved(stored, None)
        stored.require(
            0 < len(space.mean) <= dense_columns and len(ids) == len(space.centres) > 0, "does not fit the landmarks"
        )
    field.require(space or len(ids) == max(landmarks, dense_columns), "does not name each landmark")
    examples = Examples(space, field["floor"].number())
    labels = field["labels"].floats(len(ids), finite=False) if field.optional("labels") else None
    if labels is not None and classes:
        field["labels"].require(np.isin(labels[~np.isnan(labels)], np.arange(classes)).all(), "names no class")
    return Nearness(examples, ids, field["distances"].floats(None), field["faintest"].number(), labels)


def write_familiarity(familiarity: Familiarity) -> dict[str, Any]:
    patterns = familiarity.patterns
    return {
        "nearest": familiarity.nearest,
        "mean": familiarity.mean,
        "patterns": patterns
        and {
            "whitening": floats(patterns.whitening),
            "examples": floats(patterns.examples),
            "farthest": patterns.farthest,
        },
    }


def read_familiarity(field: Field, dense_columns: int) -> Familiarity:
    low, high = (bound.number() for bound in field["mean"].entries(2))
    patterns = None
    if not (stored := field["patterns"]).is_null:
        whitening = stored["whitening"].floats(None, None)
        examples = stored["examples"].floats(None, whitening.shape[1])
        stored.require(1 < len(whitening) <= dense_columns and examples.size, "do not fit the landmarks")
        patterns = Patterns(whitening, examples, stored["farthest"].number(above=0))
    return Familiarity(field["nearest"].number(), (low, high), patterns)
