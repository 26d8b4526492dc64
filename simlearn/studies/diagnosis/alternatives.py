"""Trying a few other readings of the data against the present one: its kind, its width, its similarity."""

from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

import numpy as np

from simlearn.data import Dataset
from simlearn.data.scale import Scale
from simlearn.data.splits import Split, stratified_sample
from simlearn.errors import InputError
from simlearn.evaluate.intervals import Verdict
from simlearn.evaluate.predictions import Predictions
from simlearn.learn.sharpening import mapped
from simlearn.progress import each, step
from simlearn.similarities import SIMILARITIES, fit_measure, suitable_similarities
from simlearn.studies.goodness.study import GoodnessStudy
from simlearn.studies.goodness.verdict_text import other_kind

_MOST_CLASSES = 26
_ITEMS_TIMES_TASKS = 2_400
_LEAST_ITEMS, _MOST_ITEMS, _ITEMS_PER_CLASS = 300, 600, 15
_SHARE_SCREENED = 0.35
_WIDTHS_IN_DEFAULTS = (1 / 16, 1 / 8, 1 / 4, 1)
_FAR_OFF = 2.0
_MANY_COLUMNS = 2_000
# A gain must be worth the trouble as well as real.
LEAST_GAIN, _LEAST_SHARE_OF_THE_ERROR = 0.02, 0.15


@dataclass(frozen=True, eq=False)
class Alternative:
    cause: str
    options: dict[str, Any]
    make: Callable[[], Dataset]


@dataclass(frozen=True)
class Improvement:
    """An alternative that did clearly better, with both scores on the same held-out items."""

    options: dict[str, Any]
    before: float
    after: float
    verdict: Verdict


@dataclass(frozen=True)
class Trials:
    better: dict[str, Improvement]
    """By cause: "kind", "width" or "similarity"."""
    tried: dict[str, int]
    sample: int | None = None
    """How many items the trials used, if not all."""


def try_alternatives(study: GoodnessStudy, loaded: Dataset) -> Trials:
    """Screen the alternatives on a few folds, then check the best for each cause on all of them."""
    (rows, splits), seed = _sample(study), study.held_out.seed
    present, is_whole = (
        study.data.take(rows, replace(study.data._info_at(rows), split_was_found=False)),
        len(rows) == len(study.held_out.rows),
    )
    alternatives = list(_alternatives(present, loaded))
    held_before = np.cumsum([0, *(len(test) for _, test in splits)])[:-1]
    few_splits = splits[: np.count_nonzero(held_before < _SHARE_SCREENED * len(rows))]

    screened: dict[str, list[tuple[float, Alternative, Dataset]]] = {}
    with step(0.0, 0.7, "Looking for the cause"):
        for alternative in each(alternatives):
            with suppress(InputError):  # a similarity may refuse these items
                data = alternative.make()
                is_alone = sum(other.cause == alternative.cause for other in alternatives) == 1
                error = 0.0 if is_alone else GoodnessStudy(data, few_splits, seed).predictions.estimate.error
                screened.setdefault(alternative.cause, []).append((error, alternative, data))

    better, tried = {}, {cause: len(entries) for cause, entries in screened.items()}
    try:
        with step(0.7, 0.8, "Looking for the cause"):
            before = (study if is_whole or not screened else GoodnessStudy(present, splits, seed)).predictions
        with step(0.8, 1.0, "Looking for the cause"):
            for cause in each(list(screened)):
                _, alternative, data = min(screened[cause], key=lambda entry: entry[0])
                after = GoodnessStudy(data, splits, seed).predictions
                if _is_worth_advising(before, after, sum(tried.values())):
                    better[cause] = Improvement(alternative.options, before.score, after.score, after.verdict)
    except InputError:  # the sample leaves too little to score
        return Trials({}, {})
    return Trials(better, tried, None if is_whole else len(rows))


def _is_worth_advising(before: Predictions, after: Predictions, tried: int) -> bool:
    """It must beat both `before` and chance, after correcting for all that were `tried`."""
    change, least = after.gain_over(before, tried), max(LEAST_GAIN, _LEAST_SHARE_OF_THE_ERROR * (1 - before.score))
    return change.is_clear(change.quantile, least) and after.beats_chance(tried)


def _sample(study: GoodnessStudy) -> tuple[np.ndarray, list[Split]]:
    """Some of the study's rows, and its own splits cut down to them, so that groups and a fixed split still hold."""
    codes, rng = study.held_out.target.codes, np.random.default_rng(study.held_out.seed)
    classes = rng.permutation(codes.max() + 1)[:_MOST_CLASSES]
    tasks = 1 if len(study.classes) <= 2 else len(classes)
    size = max(min(_ITEMS_TIMES_TASKS // tasks, _MOST_ITEMS), _LEAST_ITEMS, _ITEMS_PER_CLASS * len(classes))
    pool = np.flatnonzero(np.isin(codes, classes))
    rows = pool[stratified_sample(2 * codes[pool] + np.isin(pool, study.scored.rows), size, rng)]
    splits = [(np.flatnonzero(np.isin(rows, a)), np.flatnonzero(np.isin(rows, b))) for a, b in study.held_out.splits]
    return rows, [(train, test) for train, test in splits if len(train) and len(test)]


def _alternatives(present: Dataset, loaded: Dataset) -> Iterator[Alternative]:
    if (kind := other_kind(loaded)) is not None:
        yield Alternative("kind", {"kind": kind}, partial(_read_as, present, kind))
    if (measure := loaded.measure) is None or measure.function is not None:
        return
    items = loaded.take(loaded.positions_of(present.ids), present._info)
    if "width" in measure.params:
        usual = fit_measure(measure.name, items.originals, measure.given | {"width": None}).params["width"]
        for width in (float(f"{usual * factor:.2g}") for factor in _WIDTHS_IN_DEFAULTS):
            if not 1 / _FAR_OFF < width / measure.params["width"] < _FAR_OFF:
                options: dict[str, Any] = {"similarity_params": measure.given | {"width": width}}
                yield Alternative("width", options, partial(items.with_params, {"width": width}))
    is_wide = np.prod(getattr(items.originals, "shape", ())[1:]) > _MANY_COLUMNS
    for name in suitable_similarities(loaded.originals):
        entry = SIMILARITIES[name]
        if name != measure.name and not entry.costly and (entry.quick_on_many_columns or not is_wide):
            with suppress(InputError):
                other = fit_measure(name, items.originals)
                if not other.costly:
                    # A file can change these defaults, so the step names the values that were tried.
                    fixed = {own.name: other.params[own.name] for own in other.parameters.values() if own.from_file}
                    options = {"similarity": name, "similarity_params": fixed}
                    yield Alternative("similarity", options, partial(_under, items, name, fixed))


def _read_as(data: Dataset, kind: str) -> Dataset:
    if data._is_comparable is not None:  # there is no matrix to read again
        return mapped(data, Scale("linear", 0.0, -1.0))
    everyone = np.arange(len(data))
    return Dataset.from_matrix(data.raw_block(everyone, everyone), None, kind=kind)._with_info(data._info)


def _under(data: Dataset, name: str, params: dict[str, Any]) -> Dataset:
    other = Dataset.from_items(data.originals, None, similarity=name, similarity_params=params)
    return other._with_info(data._info)
