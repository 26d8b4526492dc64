"""The label's column as classes, as numbers or as numbers cut in two, and the features that leak it."""

import math
from typing import Any

import numpy as np
import pandas as pd

from simlearn.data.loading.roles import Roles, as_texts, is_measurement, parse_numbers, sample_of, worth_asking
from simlearn.data.numeric import TASKS, ask_about_marks, look_measured, which_task
from simlearn.data.reading import Choice, Reading, Topic, counted, found, noted, offered
from simlearn.data.separation import NONE, rules_out_marks
from simlearn.errors import ChoiceNeeded, InputError, LabelsNeeded, name_some
from simlearn.io.cells.parsing import EITHER_WAY, MISSING_MARKS
from simlearn.io.names import plain_name
from simlearn.similarities.items import holds_vectors, is_numeric, spread_sample

_SAMPLE = 2000
_FEWEST_ROWS = 12
_MOST_COLUMNS = 2000
# A column gives the label away if it leaves this share of the mistakes that knowing nothing makes.
_MISTAKES_LEFT = 0.03
_FEW_WORDS, _FEW_STEPS = 10, 5
_CLASS_NAMES = ("class", "classes", "classlabel", "category", "cluster")


def read_label(column: pd.Series, roles: Roles) -> tuple[pd.Series, Reading]:
    """Numbers for regression. Otherwise text, cut in two if there is a threshold."""
    texts, numbers = as_texts(column), pd.Series(parse_numbers(column))
    cut = None if roles.threshold is None else _as_threshold(roles.threshold)
    hint = "Classification names a class. Regression predicts the number."
    task = offered(Choice("task", "Task", hint, roles.task or "classification", tuple(TASKS)))
    if not rules_out_marks(roles.missing) and (roles.task == "regression" or cut is not None):
        ask_about_marks(numbers.to_numpy())
    if roles.task == "regression":
        _check_numbers(column, texts, numbers, "Regression", "task")
        return numbers, task
    hint = "For a label that is a number. Values above this are one class."
    choices = task + offered(Choice("threshold", "Make two classes, cut at", hint, cut, (), "number", optional=True))
    if cut is None:
        if roles.task is None and not rules_out_marks(roles.missing):
            _ask_about_words(texts, numbers)
        _check_classes(texts, numbers, is_stated=roles.task is not None)
        is_scale = numbers.count() == texts.count() and numbers.nunique() > 2
        return texts, choices if is_scale else Reading()
    _check_numbers(column, texts, numbers, "A threshold", "the threshold")
    if not numbers.min() <= cut < numbers.max():
        raise InputError(
            f"The threshold {cut:g} leaves one class: {column.name!r} runs from {numbers.min():g} to "
            f"{numbers.max():g}. Choose a value in between."
        )
    sides = pd.Series(np.where(numbers > cut, f"> {cut:.10g}", f"<= {cut:.10g}"), dtype=object)
    return sides.where(numbers.notna().to_numpy(), None), found(Topic.THRESHOLD, f"{cut:.10g}", "As given.") + choices


def _as_threshold(value: Any) -> float:
    try:
        cut = float(value)
    except (TypeError, ValueError):
        cut = math.nan
    if not math.isfinite(cut):
        raise InputError(f"The threshold must be a number, not {value!r}.")
    return cut


def _check_numbers(column: pd.Series, texts: pd.Series, numbers: pd.Series, purpose: str, option: str) -> None:
    strays = texts[numbers.isna() & ~texts.str.lower().isin(MISSING_MARKS)].dropna()
    if len(strays):
        place = f"{strays.iloc[0]!r} for item {strays.index[0] + 1:,}"
        problem = f"{purpose} needs numbers, but the label {column.name!r} has {place}."
        if strays.nunique() <= _FEW_WORDS and numbers.count():
            words = name_some(strays.unique(), _FEW_WORDS)
            way_out = f"Correct that cell, or set missing to {words} to leave such items unlabelled."
            raise ChoiceNeeded(f"{problem} {way_out}", "missing", strays.unique())
        raise InputError(f"{problem} Correct that cell, or leave {option} out.")
    # Read as 1.234, the number 1,234 would be a thousand times too small.
    cells = [] if is_numeric(column) else [text for text in texts.dropna() if "," in text]
    if cells and all(map(EITHER_WAY.fullmatch, cells)):
        raise InputError(
            f"The label {column.name!r} holds {cells[0]!r}, and no cell tells whether that comma marks decimals or "
            "thousands. Save the numbers with decimal points and no thousands marks."
        )


def _ask_about_words(texts: pd.Series, numbers: pd.Series) -> None:
    """Measurements, of which some are written as "<0.5" or "ND"."""
    words = texts[numbers.isna()].dropna()
    is_scale = is_measurement(numbers.dropna()) or look_measured(numbers.dropna().to_numpy(), are_codes_usual=True)
    if is_scale and 0 < words.nunique() <= numbers.nunique() and not words.str.lower().isin(MISSING_MARKS).all():
        listed = name_some(words.unique(), _FEW_WORDS)
        raise ChoiceNeeded(
            f"The label {texts.name!r} holds numbers, but {listed} in {counted(len(words), 'cell')}. Put numbers "
            "there, or set missing to those words to leave their items unlabelled. If all are classes, set task to "
            "'classification'.",
            "missing",
            [*words.unique(), NONE],
        )


def _is_a_score(name: str, numbers: pd.Series) -> bool:
    if "score" in plain_name(name):
        return numbers.nunique() > _FEW_STEPS
    return (numbers.min(), numbers.max()) == (0, 10) and numbers.nunique() > _FEW_STEPS


def _check_classes(texts: pd.Series, numbers: pd.Series, is_stated: bool) -> None:
    is_unique = sample_of(texts).dropna().is_unique and texts.nunique() == texts.count() > 4
    if is_measurement(texts) and (is_unique or not is_stated):
        cuts = dict.fromkeys(f"{cut:.10g}" for cut in numbers.quantile([0.5, 0.25, 0.75], interpolation="lower"))
        way_out = "" if is_unique else " If they are classes after all, set task to 'classification'."
        raise ChoiceNeeded(
            f"The label {texts.name!r} holds {numbers.nunique():,} different numbers, not classes. Set task to "
            f"'regression' to predict the number, or set threshold to cut it in two (its median is {next(iter(cuts))})."
            + way_out,
            "threshold",
            cuts,
        )
    if is_unique:
        are_numbers = numbers.count() == texts.count()
        way_out = ", or set task to 'regression' if it is a number to predict" if are_numbers else ""
        raise LabelsNeeded(
            f"Every item has its own value of {texts.name!r}, so it holds ids, not classes. "
            f"Choose another label{way_out}."
        )
    if not is_stated and numbers.count() == texts.count():
        name = str(texts.name)
        names_classes = name.isdigit() or plain_name(name) in _CLASS_NAMES
        if look_measured(numbers.dropna().to_numpy(), names_classes) or (
            not names_classes and _is_a_score(name, numbers)
        ):
            raise which_task(f"The label {name!r}", numbers.nunique())


def warn_of_leaks(features: pd.DataFrame, codes: np.ndarray) -> Reading:
    labelled = np.flatnonzero(codes >= 0)
    rows = labelled[spread_sample(len(labelled), _SAMPLE)]
    if len(rows) < _FEWEST_ROWS or features.shape[1] < 2:
        return Reading()
    # Files are often sorted by class, and ties must not inherit that order.
    rows = np.random.default_rng(0).permutation(rows)
    if features.shape[1] > _MOST_COLUMNS:
        features = features[worth_asking(features)]
    sample, codes = features.iloc[rows], codes[rows]
    names = [name for name, column in sample.items() if not holds_vectors(column) and _tells(column, codes)]
    if not names:
        return Reading()
    subject = f"Column {names[0]!r}" if len(names) == 1 else f"Each of the columns {name_some(names)}"
    return noted(f"{subject} gives the label away on its own. If it would not be known for a new item, ignore it.")


def _tells(column: pd.Series, codes: np.ndarray) -> bool:
    """Sort the rows by the column: if it tells the label, the label then changes hardly more often than it must."""
    values = column.to_numpy(dtype=float, na_value=np.nan) if is_numeric(column) else pd.factorize(column)[0]
    order = np.argsort(values, kind="stable")
    changes = np.diff(codes[order]) != 0
    shares = np.bincount(codes) / len(codes)
    steps = np.diff(np.nan_to_num(values[order], nan=np.finfo(float).max / 4, posinf=0, neginf=0))
    if np.count_nonzero(steps) < len(codes) / 4:
        changes, needed = changes[steps == 0], 0
    else:
        needed = int(np.count_nonzero(shares)) - 1
    by_chance = len(changes) * (1 - shares @ shares)
    return bool(by_chance >= needed + 4 and changes.sum() - needed <= _MISTAKES_LEFT * by_chance)
