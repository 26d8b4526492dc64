"""The rule in the file: for each group of tasks, its pairs, its transfer function and its scorer."""

from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np

from simlearn.data.target import Classes, Numbers
from simlearn.errors import InputError
from simlearn.learn.curved import CurvedMap
from simlearn.learn.learners import Boosted, Scorer
from simlearn.learn.maps import FeatureMap, Sharpened
from simlearn.learn.rule import Head
from simlearn.learn.sharpening import Sharpening
from simlearn.learn.transfers import FAMILIES, IDENTITY, SIGN, Transfer, plan_transfer
from simlearn.learn.vote import Vote
from simlearn.solvers.ridge import Linear
from simlearn.solvers.stumps import Stumps
from simlearn.stored.fields import Field, floats, integers

_FIXED = {"identity": IDENTITY, "sign": SIGN}
_TIMES_ITS_NOISE = 5
_DIFFERENCES = np.array([[0.001, 0.01, 0.03, 0.1, 0.3, 1.0, 2.0]])


def write_head(head: Head) -> dict[str, Any]:
    features, scorer = head.features, head.scorer
    written: dict[str, Any] = {
        "tasks": integers(head.tasks),
        "transfer": None if features.transfer is None else _write_transfer(features.transfer),
        "plain": bool(features.plain),
        "pairs": integers(features.pairs[: 0 if features.transfer is None else None]).reshape(-1, 2),
        "C": None if np.isnan(head.C) else float(head.C),
    }
    if isinstance(features.kind, Sharpened):
        written["sharpened"] = [{"top": float(own.top), "width": float(own.width)} for own in features.kind.views]
    if isinstance(curved := features.kind, CurvedMap):
        written["curved"] = write_curved(curved)
    if isinstance(scorer, Vote):
        return written | {"vote": _write_vote(scorer)}
    if isinstance(scorer, Linear):
        return written | {"weights": floats(scorer.weights), "intercepts": floats(scorer.intercepts)}
    stumps = [
        {"features": integers(own.columns), "thresholds": floats(own.thresholds), "votes": floats(own.votes)}
        for own in scorer.tasks
    ]
    return written | {"stumps": stumps}


def read_heads(
    field: Field, classes: int, landmarks: int, views: int, is_sparse: bool, function: Callable[[Any], Any] | None
) -> tuple[Head, ...]:
    """`views` is the number of similarities that stand side by side. A number has 0 `classes`."""
    tasks, entries = 1 if classes <= 2 else classes, field.entries()
    is_local = is_sparse or any("vote" in entry for entry in entries)
    heads = tuple(_read_head(entry, classes, landmarks, 1 if is_local else views, function) for entry in entries)
    is_plain = len(heads) == 1 and heads[0].features.kind is None and not isinstance(heads[0].scorer, Boosted)
    field.require(is_plain or not is_local, "do not suit a vote or a sparse model")
    field.require(sorted(task for head in heads for task in head.tasks) == list(range(tasks)), "do not fit the classes")
    if function is not None and not any("function" in entry["transfer"] for entry in field.entries()):
        raise InputError("This model was fitted without a transfer function of your own. Leave transfer out.")
    return heads


def _read_head(field: Field, classes: int, landmarks: int, views: int, function: Callable[[Any], Any] | None) -> Head:
    own, columns = field["tasks"].positions(None, below=1 if classes <= 2 else classes), landmarks * views
    transfer = None if field["transfer"].is_null else _read_transfer(field["transfer"], function)
    features = FeatureMap(field["pairs"].positions(None, 2, below=columns), field["plain"].flag(), transfer)
    if stored := field.optional("sharpened"):
        each = (Sharpening(view["top"].number(), view["width"].number(above=0)) for view in stored.entries(views))
        features = features.under(Sharpened(tuple(each)))
    width = columns if features.transfer is None else (columns if features.plain else 0) + len(features.pairs)
    if stored := field.optional("curved"):
        field.require(features.kind is None, "has two maps")
        features = features.under(curved := read_curved(stored, columns))
        width = len(curved.centres)
    scorer: Scorer
    if "vote" in field:
        scorer = _read_vote(field["vote"], classes, landmarks)
    elif "stumps" in field:
        scorer = Boosted(tuple(_read_stumps(entry, width) for entry in field["stumps"].entries(len(own))))
    else:
        scorer = Linear(field["weights"].floats(width, len(own)), field["intercepts"].floats(len(own)))
    return Head(own, features, scorer, np.nan if field["C"].is_null else field["C"].number())


def write_curved(curved: CurvedMap) -> dict[str, Any]:
    about_columns = {"ceilings": floats(curved.ceilings), "mean": floats(curved.mean)}
    return about_columns | {"axes": floats(curved.axes), "centres": floats(curved.centres)}


def read_curved(field: Field, columns: int | None) -> CurvedMap:
    axes = field["axes"].floats(columns, None)
    ceilings, mean = field["ceilings"].floats(len(axes)), field["mean"].floats(len(axes))
    return CurvedMap(ceilings, mean, axes, field["centres"].floats(None, axes.shape[1]))


def _write_vote(vote: Vote) -> dict[str, Any]:
    voters, written = vote.voters, {"power": vote.power, "doubt": vote.smoothing}
    if not voters.classes:
        return written | {"values": floats(voters.labels)}
    class_weights = np.ones(voters.outputs)
    class_weights[voters.codes] = vote.weights
    return written | {
        "classes": integers(voters.codes),
        "class_weights": floats(class_weights),
        "lead": vote.typical_lead,
        "weights": None if np.array_equal(class_weights[voters.codes], vote.weights) else floats(vote.weights),
    }


def _read_vote(field: Field, classes: int, landmarks: int) -> Vote:
    power, smoothing = field["power"].number(above=0), field["doubt"].number(above=0)
    if not classes:
        return Vote(Numbers.of_values(field["values"].floats(landmarks)), np.ones(landmarks), power, smoothing)
    weights, codes = field["class_weights"].floats(classes), field["classes"].positions(landmarks, below=classes)
    weights = field["weights"].floats(landmarks) if field.optional("weights") else weights[codes]
    field.require((weights > 0).all(), "has a weight that is not positive")
    voters = Classes(codes=codes, classes=tuple(range(classes)))
    return Vote(voters, weights, power, smoothing, field["lead"].number(above=0))


def _read_stumps(field: Field, width: int) -> Stumps:
    features = field["features"].positions(None, below=width)
    thresholds = field["thresholds"].floats(len(features), finite=False)
    field.require(not np.isnan(thresholds).any(), "has a threshold that is no number")
    return Stumps(features, thresholds, field["votes"].floats(len(features)))


def _write_transfer(transfer: Transfer) -> dict[str, Any]:
    """A name such as "ramp:0.333333" is rounded, so the slope is taken from the function."""
    function = transfer.function
    for name, fixed in _FIXED.items():
        if function is fixed.function:
            return {"name": name}
    for name, family in FAMILIES.items():
        if isinstance(function, partial) and function.func is getattr(family(1.0).function, "func", None):
            return {"name": name, "slope": float(function.keywords["slope"])}
    return {"function": transfer.name, "check": floats(transfer(_DIFFERENCES.copy()))}


def _read_transfer(field: Field, function: Callable[[Any], Any] | None) -> Transfer:
    if "function" not in field:
        name = field["name"].one_of([*_FIXED, *FAMILIES])
        return _FIXED[name] if name in _FIXED else FAMILIES[name](field["slope"].number(above=0))
    name, check = field["function"].text(), field["check"].floats(*_DIFFERENCES.shape, finite=False)
    if not callable(function):
        raise InputError(
            f"This model was fitted with your own transfer function, {name!r}, which is not stored. "
            "Pass it again: load_model(path, transfer=...)."
        )
    transfer = plan_transfer(function).candidates[0]
    assert isinstance(transfer, Transfer)
    refuse_if_changed(name, lambda: transfer(_DIFFERENCES.copy()), check)
    return transfer


def refuse_if_changed(name: str, compute: Callable[[], np.ndarray], check: np.ndarray) -> None:
    """A random function, such as one that samples, may differ by several times what it differs from itself."""
    values = compute()
    if np.allclose(values, check, rtol=1e-5, atol=1e-9, equal_nan=True):
        return
    noise = np.abs(np.nan_to_num(compute()) - np.nan_to_num(values)).max()
    if not np.allclose(values, check, rtol=1e-5, atol=_TIMES_ITS_NOISE * noise, equal_nan=True):
        raise InputError(
            f"The function given for {name!r} does not give the values that it gave when the model was saved, so the "
            "predictions would be wrong. Pass the function that it was fitted with, or fit it again."
        )
