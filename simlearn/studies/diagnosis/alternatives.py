"""Trying a few other readings of the data against the present one: its kind, its width, its similarity."""

from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np

from simlearn.data import Dataset
from simlearn.data.splits import Split, stratified_sample
from simlearn.errors import InputError
from simlearn.evaluate.intervals import Verdict
from simlearn.evaluate.predictions import Judged
from simlearn.progress import Progress, part
from simlearn.similarities import SIMILARITIES, fit_measure, suitable_similarities
from simlearn.studies.diagnosis.neighbours import positions_of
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
class Candidate:
    cause: str
    options: dict[str, Any]
    make: Callable[[], Dataset]


@dataclass(frozen=True)
class Improvement:
    """A candidate that did clearly better, with both scores on the same held-out items."""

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


def try_alternatives(study: GoodnessStudy, loaded: Dataset, progress: Progress) -> Trials:
    """Screen the candidates on a few folds, then check the best for each cause on all of them."""
    chosen, splits = _sample(study)
    rows, seed = study.holdout.rows[chosen], study.holdout.seed
    present, is_whole = study.data.take(rows), len(rows) == len(study.holdout.rows)
    candidates = list(_candidates(present, loaded))
    held_before = np.cumsum([0, *(len(test) for _, test in splits)])[:-1]
    few_splits = splits[: np.count_nonzero(held_before < _SHARE_SCREENED * len(rows))]

    screened: dict[str, list[tuple[float, Candidate, Dataset]]] = {}
    for done, candidate in enumerate(candidates):
        progress(0.7 * done / len(candidates), "Looking for the cause")
        with suppress(InputError):  # a similarity may refuse these items
            data = candidate.make()
            is_alone = sum(other.cause == candidate.cause for other in candidates) == 1
            error = 0.0 if is_alone else GoodnessStudy(data, few_splits, seed).evidence().mistakes.estimate.error
            screened.setdefault(candidate.cause, []).append((error, candidate, data))

    better, tried = {}, {cause: len(entries) for cause, entries in screened.items()}
    try:
        before = (study if is_whole or not screened else GoodnessStudy(present, splits, seed)).evidence()
        for done, (cause, entries) in enumerate(screened.items()):
            part(progress, 0.7, 1.0)(done / len(screened), "Looking for the cause")
            _, candidate, data = min(entries, key=lambda entry: entry[0])
            after = GoodnessStudy(data, splits, seed).evidence()
            if is_clearly_better(before, after, sum(tried.values())):
                better[cause] = Improvement(candidate.options, before.score, after.score, after.verdict)
    except InputError:  # the sample leaves too little to score
        return Trials({}, {})
    return Trials(better, tried, None if is_whole else len(rows))


def is_clearly_better(before: Judged, after: Judged, tried: int) -> bool:
    """It must beat both `before` and chance, after correcting for all that were `tried`."""
    change = after.mistakes.gain_over(before.mistakes, tried)
    is_worth_it = change.gain >= max(LEAST_GAIN, _LEAST_SHARE_OF_THE_ERROR * (1 - before.score))
    return change.low > 0 and is_worth_it and after.beats_chance(tried)


def _sample(study: GoodnessStudy) -> tuple[np.ndarray, list[Split]]:
    """Some of the study's rows, and its own splits cut down to them, so that groups and a fixed split still hold."""
    holdout, rng = study.holdout, np.random.default_rng(study.holdout.seed)
    classes = rng.permutation(holdout.codes.max() + 1)[:_MOST_CLASSES]
    tasks = 1 if len(holdout.classes) <= 2 else len(classes)
    size = max(min(_ITEMS_TIMES_TASKS // tasks, _MOST_ITEMS), _LEAST_ITEMS, _ITEMS_PER_CLASS * len(classes))
    pool = np.flatnonzero(np.isin(holdout.codes, classes))
    chosen = pool[stratified_sample(2 * holdout.codes[pool] + np.isin(pool, study.holdout.scored), size, rng)]
    splits = [(np.flatnonzero(np.isin(chosen, a)), np.flatnonzero(np.isin(chosen, b))) for a, b in holdout.splits]
    return chosen, [(train, test) for train, test in splits if len(train) and len(test)]


def _candidates(present: Dataset, loaded: Dataset) -> Iterator[Candidate]:
    if (kind := other_kind(loaded)) is not None:
        yield Candidate("kind", {"kind": kind}, partial(_read_as, present, kind))
    if (measure := loaded.measure) is None or measure.function is not None:
        return
    items = loaded.take(positions_of(loaded, present.ids))
    if "width" in measure.params:
        usual = fit_measure(measure.name, items.originals, measure.given | {"width": None}).params["width"]
        for width in (float(f"{usual * factor:.2g}") for factor in _WIDTHS_IN_DEFAULTS):
            if not 1 / _FAR_OFF < width / measure.params["width"] < _FAR_OFF:
                options: dict[str, Any] = {"similarity_params": measure.given | {"width": width}}
                yield Candidate("width", options, partial(items.with_params, {"width": width}))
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
                    yield Candidate("similarity", options, partial(_under, items, name, fixed))


def _read_as(data: Dataset, kind: str) -> Dataset:
    everyone = np.arange(len(data))
    return Dataset.from_matrix(data.raw_block(everyone, everyone), None, kind=kind).take(everyone, data._info)


def _under(data: Dataset, name: str, params: dict[str, Any]) -> Dataset:
    other = Dataset.from_items(data.originals, None, similarity=name, similarity_params=params)
    return other.take(np.arange(len(data)), data._info)
