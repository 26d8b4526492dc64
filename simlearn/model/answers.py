"""What a model says of each item, from its similarities to the landmarks."""

from collections.abc import Iterable
from typing import Any

import numpy as np

from simlearn.learn.calibration import class_scores, probabilities
from simlearn.model.nearness import FAMILIAR_FROM
from simlearn.model.parts import Parts
from simlearn.progress import report

Columns = dict[str, Any]


def answer(parts: Parts, blocks: Iterable[Any], count: int, coverage: float, with_chances: bool) -> Columns:
    """For `count` items, whose `blocks` are what the rule takes. "chances" has a column per class."""
    found = []
    for block in blocks:
        found.append(_of_a_block(parts, block, coverage, with_chances))
        report(sum(len(one["prediction"]) for one in found) / count, "Comparing the items with the landmarks")
    if not found:
        names = ("confidence",) if parts.classes else ("lower", "upper")
        empty: Columns = dict.fromkeys(("prediction", *names, "nearness"), np.empty(0))
        return empty | {
            "chances": np.empty((0, len(parts.classes))),
            "familiar": np.empty(0, dtype=bool),
            "nearest": [],
        }
    return {name: np.concatenate([one[name] for one in found]) for name in found[0]}


def _of_a_block(parts: Parts, block: Any, coverage: float, with_chances: bool) -> Columns:
    rule, nearness, count = parts.rule, parts.nearness, block.shape[0]
    scores = rule.task_scores(block)
    if nearness is None:
        remoteness, trust = np.empty((count, 0)), np.ones(count)
        familiar = np.full(count, None) if parts.familiarity is None else parts.familiarity(block)
        about = {"familiar": familiar, "nearness": np.full(count, np.nan), "nearest": np.full(count, None)}
    else:
        placed = nearness.examples.place(block)
        remoteness, trust, share = placed.remoteness, nearness.trust(placed), nearness.of(placed)
        nearest = np.array([*nearness.ids, None], dtype=object)[np.where(placed.is_linked, placed.nearest, -1)]
        about = {"familiar": share >= FAMILIAR_FROM, "nearness": share, "nearest": nearest}
    if rule.spread is not None:
        values = rule.answers(scores)
        lower, upper = rule.spread.interval(np.column_stack([values, remoteness]), coverage, trust).T
        return {"prediction": values[:, 0], "lower": lower, "upper": upper, **about}
    if parts.confidence is None:
        chances = probabilities(scores, rule.temperature)
    else:
        chances = parts.confidence(class_scores(scores) / rule.temperature, remoteness, trust)
    best = class_scores(scores).argmax(axis=1)
    kept = chances if with_chances else chances[:, :0]
    return {"prediction": best, "confidence": chances[np.arange(count), best], **about, "chances": kept}
