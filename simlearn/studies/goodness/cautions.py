"""Why a verdict may mislead: leaks between folds, confounders, items without links, and values that lie far out."""

import math
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from simlearn.data import Dataset
from simlearn.data.reading import counted
from simlearn.data.regrouping import regrouped, stratified
from simlearn.errors import InputError, name_some
from simlearn.evaluate.leaks import LEAST_FALL
from simlearn.evaluate.predictions import NumberPredictions, Predictions
from simlearn.results.metrics import R2
from simlearn.results.notes import Note
from simlearn.studies.goodness.confounders import EXPLAINED_BELOW, find_suspects, strata_of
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


def find_cautions(probed: Probed, regroup: Recheck, adjust: Recheck) -> tuple[Caution, ...]:
    leaks, far = list(_leaks(probed, regroup)), [*_outliers(probed), *_far_value(probed, regroup)]
    return (*leaks, *_confounders(probed, adjust, leaks), *far, *_gaps(probed))


def lowers_the_score(caution: Caution, found: Predictions) -> bool:
    """Whether the score is clearly lower without the cause."""
    return caution.cause in ("replicates", "order", "confounder") and found.score - caution.score >= LEAST_FALL / 2


def _leaks(probed: Probed, recheck: Recheck) -> Iterator[Caution]:
    held_out, before = probed.held_out, probed.predictions.score
    for leak in held_out.leaks:
        try:
            after = recheck(regrouped(held_out.data, leak.groups)).score
        except InputError:  # the groups leave too little for a whole check
            after = leak.after
        caution = Caution(leak.cause, leak.note("the", before, after), after, leak.options)
        # Another probe than the neighbours may do without the leak.
        if lowers_the_score(caution, probed.predictions):
            yield caution


def _confounders(probed: Probed, recheck: Recheck, leaks: list[Caution]) -> Iterator[Caution]:
    data, found = probed.held_out.data, probed.predictions
    if data.metadata.empty or not found.beats_chance():
        return
    subjects = {leak.options.get("group") for leak in leaks}
    suspects = [one for one in find_suspects(probed.held_out) if one.column not in subjects]
    for suspect in [one for one in suspects if not one.decides][:_MOST_CONFOUNDERS]:
        strata = strata_of(data, suspect.column)
        if data.strata is not None:
            strata = np.unique(strata * len(data) + data.strata, return_inverse=True)[1]
        with suppress(InputError):  # its values leave too little to compare
            adjusted = recheck(stratified(data, strata))
            is_worse = adjusted.verdict != found.verdict and adjusted.verdict != "good"
            is_explained = is_worse and (suspect.is_told or adjusted.skill <= EXPLAINED_BELOW * found.skill)
            if is_explained or (suspect.is_told and data.strata is None):
                yield _confounder(suspect.column, found, adjusted, data.strata is not None)
    if deciding := [one.column for one in suspects if one.decides]:
        text = (
            f"Column {deciding[0]!r} decides the label entirely. If it is a batch, site or the like, its effect and "
            "the label's cannot be told apart. If it only names the classes in another way, there is nothing to do."
        )
        yield Caution("confounder", Note("confounder", text), np.nan)


def _confounder(column: str, found: Predictions, adjusted: Predictions, has_strata: bool) -> Caution:
    metric = found.metric
    step = "join it with the strata in one column" if has_strata else f"strata={column!r}"
    text = (
        f"Possible batch effect: the label differs by {column!r}, which may also shape the similarity. Among items of "
        f"the same {column!r}, the {metric.name} is {metric.text(adjusted.score, rough=True)} ({adjusted.verdict})"
        + (f", where guessing gets {adjusted.chance:.0%}" if metric.is_share else "")
        + f". If that column is a batch or a site, adjust for it before you quote the score ({step})."
    )
    return Caution("confounder", Note("confounder", text), adjusted.score, {} if has_strata else {"strata": column})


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
    """One value can decide R²: an item in a heavy tail, or a code for missing such as -999."""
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
            "If that value is an error or means missing, leave it blank. "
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
