"""Why a verdict may mislead: confounders, leaks across given folds, items without links, and values far out."""

import math
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from simlearn.data import Dataset
from simlearn.data.reading import counted
from simlearn.data.regrouping import stratified
from simlearn.errors import InputError, name_some
from simlearn.evaluate.confounders import find_suspects, has_vanished, how_to_answer, strata_of
from simlearn.evaluate.predictions import NumberPredictions, Predictions
from simlearn.io.names import names_a_batch
from simlearn.results.metrics import R2
from simlearn.results.notes import Note
from simlearn.studies.goodness.probes import Probed

_MOST_CONFOUNDERS = 2
# Shares of the target's variance; a multiple of the mean item's share; and a change in R².
_TELLING_SHARE, _NEARLY_ALL, _TELLING_TIMES, _TELLING_CHANGE = 0.1, 0.75, 15, 0.05
_RARE = 0.2


@dataclass(frozen=True)
class Caution:
    """A warning that the verdict may mislead.

    Attributes
    ----------
    cause : str
        "replicates", "order", "gaps", "outlier" or "confounder".
    text : str
        What was found, the figure that remains without the cause, and how to remove it.
    score : float
        That figure: the balanced accuracy, or R² for a number. NaN if the cause cannot be removed.
    options : dict
        The keywords of `load` that remove the cause, where some do.
    """

    cause: str
    text: str
    score: float
    options: dict[str, Any] = field(default_factory=dict)


Recheck = Callable[[Dataset], Predictions]
"""Runs the check again, on the same items in other groups or strata."""


def find_cautions(probed: Probed, recheck: Recheck) -> tuple[Caution, ...]:
    """A confounder that the user is asked about comes first."""
    held_out = probed.held_out
    leaks = [Caution(leak.cause, leak.note, leak.after) for leak in held_out.leaks]
    confounders = sorted(_confounders(probed, recheck), key=lambda one: not one.options)[:1]
    return (*confounders, *leaks, *_outliers(probed), *_far_value(probed, recheck), *_gaps(probed))


def _confounders(probed: Probed, recheck: Recheck) -> Iterator[Caution]:
    data, found = probed.held_out.data, probed.predictions
    if data.metadata.empty or data._info.has_no_batch or not found.beats_chance():
        return
    suspects = find_suspects(probed.held_out)
    for suspect in [one for one in suspects if not one.decides][:_MOST_CONFOUNDERS]:
        strata = strata_of(data, suspect.column)
        if data.strata is not None:
            strata = np.unique(strata * len(data) + data.strata, return_inverse=True)[1]
        with suppress(InputError):  # its values leave too little to compare
            within = recheck(stratified(data, strata))
            score = found.metric.text(within.score, rough=True)
            text = f"Among items of the same {suspect.column!r}, the {found.metric.name} is {score}"
            text += f", where guessing gets {within.chance:.0%}." if found.metric.is_share else "."
            if has_vanished(found, within, suspect.is_told):
                yield _confounder(data, suspect.column, text, within.score)
            elif suspect.is_told and data.strata is None:
                text = f"The label differs by {suspect.column!r}, but a signal remains within each. {text}"
                yield Caution("confounder", Note("confounder", text), within.score)
    for column in (one.column for one in suspects if one.decides and names_a_batch(one.column)):
        yield _confounder(
            data, column, f"Column {column!r} decides the label, so the two cannot be told apart.", np.nan
        )


def _confounder(data: Dataset, column: str, evidence: str, score: float) -> Caution:
    if data.strata is not None:
        text = f"{evidence} If that is a batch too, join it with the strata in one column."
        return Caution("confounder", Note("confounder", text), score)
    return Caution("confounder", Note("confounder", f"{evidence} {how_to_answer(column)}"), score, {"strata": column})


def _outliers(probed: Probed) -> Iterator[Caution]:
    held_out, metric = probed.held_out, probed.predictions.metric
    if outliers := held_out.outliers:
        others = probed.predictions.score_among(np.isin(held_out.scored.rows, held_out.usable))
        names, value = name_some(held_out.data.ids[list(outliers)]), next(iter(outliers.values()))
        if len(outliers) == 1:
            opening = f"The values of item {names} lie far outside all others, at about {value:.6g}. It"
        else:
            opening = (
                f"The values of items {names} lie far outside all others, at about {value:.6g} for the first. Each"
            )
        text = (
            f"{opening} counts as a guess, and helps to place no other item. The others' {metric.name} is "
            f"{metric.text(others, rough=True)}. If that value means missing, leave it blank, or remove the item."
        )
        yield Caution("outlier", Note("outlier", text), others)


def _far_value(probed: Probed, recheck: Recheck) -> Iterator[Caution]:
    """One item in a heavy tail can decide R²."""
    found, data = probed.predictions, probed.held_out.data
    if not isinstance(found, NumberPredictions) or data.values is None:
        return
    squares = found.held_out_errors.squares
    value = found.values[squares.argmax()]
    has_it = found.values == value
    share, rate = float(squares[has_it].sum()), float(has_it.mean())
    if rate > _RARE or share < np.clip(_TELLING_TIMES * rate, _TELLING_SHARE, _NEARLY_ALL):
        return
    blanked = data._info.with_values(np.where(data.values == value, np.nan, data.values))
    try:
        others = recheck(data._with_info(blanked)).score
    except InputError:  # the others are too few, or all alike
        return
    if abs(others - found.score) >= _TELLING_CHANGE or share >= 0.5:
        names, is_one = name_some(data.ids[found.scored.rows[has_it]], 3), has_it.sum() == 1
        text = (
            f"One value weighs heavily on R²: {names} {'has' if is_one else 'have'} the value {value:.6g}, which makes "
            f"up {share:.0%} of the target's variance. Without it, R² is {R2.text(others, rough=True)}. "
            "If the target spans orders of magnitude, use its logarithm."
        )
        yield Caution("outlier", Note("outlier", text), others)


def _gaps(probed: Probed) -> Iterator[Caution]:
    held_out, metric = probed.held_out, probed.predictions.metric
    if count := int(np.count_nonzero(probed.is_unlinked & np.isin(held_out.scored.rows, held_out.usable))):
        linked = probed.predictions.score_among(~probed.is_unlinked)
        has, counts = ("has", "counts") if count == 1 else ("have", "count")
        text = (
            f"{counted(count, 'held-out item')} of {len(held_out.scored):,} {has} no link to any training item, "
            f"and {counts} as a guess."
        )
        if math.isfinite(linked):
            text += f" On the linked items, the {metric.name} is {metric.text(linked, rough=True)}."
        text += " Keep the weaker links too, or label more items."
        yield Caution("gaps", Note("unlinked", text), linked)
