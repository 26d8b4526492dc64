"""Columns of the metadata that could explain a score: they go with the label, and shape the similarity."""

from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from simlearn.data import Dataset
from simlearn.data.item_info import encode_strata
from simlearn.data.loading.roles import as_texts
from simlearn.data.numeric import as_scale, whole_ranges
from simlearn.data.target import Classes, Target
from simlearn.evaluate.held_out import HeldOut
from simlearn.evaluate.intervals import estimate, skill_of
from simlearn.evaluate.predictions import Predictions
from simlearn.io.names import is_batch_name, names_a_batch
from simlearn.learn.vote import Vote
from simlearn.results.notes import Note

EXPLAINED_BELOW = 0.5
"""A column may explain the score if less than this share of its lead over guessing remains."""
# With less left, it does so even if the rest beats guessing.
_NEXT_TO_NOTHING = 0.2

_LEAST_ASSOCIATION, _SIGNIFICANCE = 0.2, 0.005
_MOST_COLUMNS, _MOST_TRIED, _MOST_ASKED = 500, 12, 3_000
_MOST_VALUES, _LEAST_ITEMS_PER_VALUE = 100, 5
# With more values, a column that decides the label is a finer label, or names a subject.
_MOST_DECIDING, _LEAST_ITEMS_PER_DECIDING = 30, 10
_LEAST_SKILL = 0.2
_MOST_RANGES, _ITEMS_PER_RANGE = 20, 10


@dataclass(frozen=True)
class Suspect:
    column: str
    decides: bool
    """Whether each of its values has only one label."""
    is_told: bool
    """Whether the similarity is shown to tell it among items of one label."""
    remains: float
    """The share of the lead over guessing that is left among items of the same value."""


def find_suspects(held_out: HeldOut) -> list[Suspect]:
    """The strongest first, by the neighbours' vote. A mere consequence of the label is none."""
    data, suspects = held_out.data, []
    rows = np.intersect1d(held_out.rows, held_out.graph.pool) if data._is_comparable is None else held_out.usable
    if not (associated := sorted(_associated(data, rows), key=lambda found: -found[2])[:_MOST_TRIED]):
        return []
    labels = label_codes(data, min(_MOST_RANGES, len(rows) // _ITEMS_PER_RANGE + 2))
    asked = np.sort(np.random.default_rng(held_out.seed).permutation(rows)[:_MOST_ASKED])
    near, groups = held_out.graph.voters(asked, rows), None if data.groups is None else data.groups[asked]

    def error(target: Target) -> float:
        return float(target.errors(Vote.among(target, rows).scores(near), asked).sum())

    def skill(strata: np.ndarray | None) -> float:
        target = held_out.target.within(strata)
        return skill_of(1 - error(target), target.chance(asked))

    def is_told(codes: np.ndarray, strata: np.ndarray | None) -> bool:
        target = Classes(codes=codes, classes=tuple(range(codes.max() + 1)), strata=strata)
        found = estimate(min(error(target), 1.0), target.weights(asked), groups, 1 - target.chance(asked))
        is_clear = found.chance > 1e-6 and found.error <= (1 - _LEAST_SKILL) * found.chance
        return is_clear and found.beats_chance(len(associated))

    plain = max(skill(None), 1e-6)
    for name, codes, _ in associated:
        if _are_cut_from(data, name, rows):
            continue
        if _decides(data, codes, rows):
            suspects += [Suspect(name, True, False, 0.0)] if _is_few(codes[rows]) else []
            continue
        suspect = Suspect(
            name, False, is_told(codes, None) and is_told(codes, labels), skill(strata_of(data, name)) / plain
        )
        if suspect.is_told or suspect.remains <= EXPLAINED_BELOW:
            suspects.append(suspect)
    return sorted(suspects, key=lambda one: (not one.is_told, one.remains))


def has_vanished(found: Predictions, within: Predictions, is_told: bool = False) -> bool:
    """Whether nothing of a score is shown to remain among items of the same value."""
    if within.beats_chance():
        return within.skill <= _NEXT_TO_NOTHING * found.skill
    return is_told or within.skill <= EXPLAINED_BELOW * found.skill


def batch_effect(data: Dataset, found: Predictions) -> tuple[str, ...]:
    """A sentence, if a model's held-out predictions tell nothing among items that share some column's value."""
    if data.strata is not None or data._info.has_no_batch or data.metadata.empty or not found.beats_chance():
        return ()
    rows, metric = found.scored.rows, found.metric
    for name, codes, _ in sorted(_associated(data, rows), key=lambda one: -one[2])[:_MOST_TRIED]:
        if _are_cut_from(data, name, rows):
            continue
        if _decides(data, codes, rows):
            if not (names_a_batch(name) and _is_few(codes[rows])):
                continue
            evidence = "that column decides the label"
        elif has_vanished(found, within := _rescored(found, strata_of(data, name))):
            evidence = f"among items that share it, the score is {metric.text(within.score, rough=True)}"
        else:
            continue
        return (Note("confounder", f"That may be only an effect of {name!r}: {evidence}. {how_to_answer(name)}"),)
    return ()


def how_to_answer(column: str) -> str:
    return f"If it is a batch, set strata to {column!r}. If it is not, set strata to 'none'."


def _rescored(found: Predictions, strata: np.ndarray) -> Predictions:
    return replace(found, scored=replace(found.scored, target=found.scored.target.within(strata)))


def _decides(data: Dataset, codes: np.ndarray, rows: np.ndarray) -> bool:
    return bool(pd.Series(data.labels[rows]).groupby(codes[rows]).nunique().max() == 1)


def _is_few(codes: np.ndarray) -> bool:
    return len(np.unique(codes)) <= min(_MOST_DECIDING, len(codes) / _LEAST_ITEMS_PER_DECIDING)


def _are_cut_from(data: Dataset, column: str, rows: np.ndarray) -> bool:
    """Whether the classes are ranges of the column, as active and inactive are of a potency."""
    if names_a_batch(column) or (numbers := as_scale(data.metadata[column])) is None:
        return False
    spans = pd.Series(numbers[rows]).groupby(data.codes[rows]).agg(["min", "max"]).sort_values("min").to_numpy()
    return bool((spans[1:, 0] > spans[:-1, 1]).all())


def strata_of(data: Dataset, column: str) -> np.ndarray:
    return encode_strata(as_texts(data.metadata[column]).to_numpy())[0]


def association(column: pd.Series, labels: np.ndarray, rows: np.ndarray) -> tuple[np.ndarray, float, float]:
    """The column's codes, Cramér's V and its p-value. Numbers may be measured or only names, so both are tried.

    Blank is a value, the last.
    """
    by_value, numbers = pd.factorize(as_texts(column))[0], as_scale(column)
    is_few = len(np.unique(by_value[rows])) <= min(_MOST_VALUES, len(rows) / _LEAST_ITEMS_PER_VALUE)
    codings = ([by_value] if is_few else []) + ([] if numbers is None else [whole_ranges(numbers)])
    found = [(codes % (codes.max() + 2), *cramers_v(codes[rows], labels[rows])) for codes in codings]
    return min(found, key=lambda one: one[2], default=(by_value, np.nan, 1.0))


def label_codes(data: Dataset, ranges: int = 5) -> np.ndarray:
    return data.codes if data.values is None else whole_ranges(data.values, ranges)


def cramers_v(first: np.ndarray, second: np.ndarray) -> tuple[float, float]:
    """From 0 for unrelated codes to 1, with Bergsma's correction for chance; and the chi-squared test's p-value."""
    from scipy.special import chdtrc

    a, b = (np.unique(codes, return_inverse=True)[1] for codes in (first, second))
    shape, n = np.array([a.max() + 1, b.max() + 1]), len(a)
    if shape.min() < 2 or shape.max() >= n:
        return 0.0, 1.0
    cells, counts = np.unique(a * shape[1] + b, return_counts=True)
    chi2 = n * ((counts**2 / (np.bincount(a)[cells // shape[1]] * np.bincount(b)[cells % shape[1]])).sum() - 1)
    freedom, room = (shape - 1).prod(), (shape - 1 - (shape - 1) ** 2 / (n - 1)).min()
    return float(np.sqrt(np.clip((chi2 / n - freedom / (n - 1)) / room, 0, 1))), float(chdtrc(freedom, max(chi2, 0.0)))


def _is_within_groups(data: Dataset, column: str, rows: np.ndarray) -> bool:
    """Whether each value stays in one fold, as a patient's does. A held-out item's value then helps no one."""
    if data.groups is None:
        return False
    return bool(pd.Series(data.groups[rows]).groupby(data.metadata[column].to_numpy()[rows]).nunique().max() == 1)


def _associated(data: Dataset, rows: np.ndarray) -> Iterator[tuple[str, np.ndarray, float]]:
    taken = {*(name for name in data._info.compared if not is_batch_name(name)), data._info.strata_column}
    others = [name for name in data.metadata if name not in taken and not _is_within_groups(data, name, rows)]
    labels = label_codes(data)
    for name in others[:_MOST_COLUMNS]:
        codes, strength, p_value = association(data.metadata[name], labels, rows)
        if strength >= _LEAST_ASSOCIATION and p_value < _SIGNIFICANCE:
            yield str(name), codes, strength
