"""What a model knows of its own limits, in the file: its held-out accuracy, and which items are familiar."""

from typing import Any, get_args

import numpy as np

from simlearn.learn.calibration import Spread
from simlearn.model.accuracy import CONFIDENCES, ClassScores, NumberScores, ScoredOn
from simlearn.model.familiar import Familiarity, Patterns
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
    return {"low": spread.low, "high": spread.high, "residuals": floats(spread.residuals)}


def read_spread(field: Field) -> Spread:
    spread = Spread(field["low"].number(), field["high"].number(), field["residuals"].floats(None))
    field.require(spread.low <= spread.high and (np.diff(spread.residuals) >= 0).all(), "is not in order")
    return spread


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
