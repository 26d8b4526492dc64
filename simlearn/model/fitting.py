"""Fitting a model to a dataset."""

from collections.abc import Mapping
from dataclasses import replace
from numbers import Integral
from typing import Any

import numpy as np
import pandas as pd

from simlearn.data import Dataset, side_by_side
from simlearn.data.item_info import NOT_ADJUSTED
from simlearn.data.reading import counted
from simlearn.data.splits import as_seed, fixed_split
from simlearn.errors import InputError, name_some
from simlearn.evaluate.leaks import notes_for_a_fit
from simlearn.learn.landmark_method import NO_VALIDATION, train
from simlearn.learn.options import Recipe
from simlearn.learn.predictor import LandmarkPredictor
from simlearn.learn.validation import ENOUGH_VALIDATION_ROWS
from simlearn.model.accuracy import Errors, HeldOut, missed_classes, nested, on_test_rows, on_validation_rows
from simlearn.model.estimators.inputs import dataset_under
from simlearn.model.familiar import fit_familiarity
from simlearn.model.landmarks import Landmarks
from simlearn.model.model import Model
from simlearn.model.new_items import form_of
from simlearn.model.parts import Parts, Training
from simlearn.progress import Progress, part, saying, silent

_FEW_ROWS_TO_CALIBRATE = 50


def fit(
    data: Dataset | Mapping[str, Dataset],
    *,
    n_landmarks: int | str | None = "auto",
    sampler: str = "auto",
    transfer: Any = "auto",
    n_pairs: int | str = "all",
    learner: str = "svm",
    C: Any = "auto",
    class_weight: Any = None,
    similarity: Any = None,
    similarity_params: Any = None,
    kind: Any = None,
    cv: Any = 5,
    refit: bool = True,
    unlabelled: bool = False,
    n_jobs: int | None = None,
    random_state: Any = 0,
    progress: Progress = silent,
) -> Model:
    """Fit a model that predicts the data's unlabelled items and new ones, and that can be saved.

    For a number as the target it is a regressor. "svm" then stands for "least-squares", and "l1-margin" for "lasso".

    Parameters
    ----------
    data : Dataset or dict of Datasets
        One similarity, a mix, or several by name, which then stand side by side. Groups stay whole in the validation
        folds. The test side of a fixed split is never fitted to, and gives the model's `test_accuracy`.
    n_landmarks : "auto", int or None
        The most items that a new item is compared with. "auto" takes the fewest that do as well as any number. If a
        number costs much accuracy, a note says how much. None lets any training item be one.
    sampler, transfer, n_pairs, learner, C
        How the landmarks are chosen, turned into features and weighted, as in `LandmarkClassifier`.
    class_weight : None, "balanced" or dict
        None aims at overall accuracy, which can miss a rare class. "balanced" lets every class count equally. A dict
        gives the weight of a class's items by label.
    similarity, similarity_params, kind : optional
        Compare the data's items in another way than it does itself, as in `LandmarkClassifier`.
    cv : int, splitter or list of index pairs
        The validation folds, for every choice and for calibration.
    refit : bool
        If False, keep the classifier of the first split's training side.
    unlabelled : bool
        Let unlabelled items be landmarks.
    n_jobs : int or None
        Workers that compare new items with the landmarks.
    random_state : int, generator or None
        Seeds the folds and the choice of landmarks.
    progress : callable
        Called with the share done and what is being done.

    Returns
    -------
    Model

    Examples
    --------
    >>> data = Dataset.from_items(["aaaa", "aaab", "abaa", "zzzz", "zzyz", "yzzz", "zyzz"], [*"AAAZZZ", None])
    >>> model = fit(data, n_landmarks=2)
    >>> model.predict()["prediction"].tolist(), model.predict(["baaa", "zzzy"])["prediction"].tolist()
    (['Z'], ['A', 'Z'])
    """
    if not isinstance(data, Dataset | Mapping):
        raise InputError(f"Expected a Dataset, from load, from_matrix or from_items, but got a {type(data).__name__}.")
    whole = _compared_by(_as_one(data), similarity, similarity_params, kind)
    recipe = Recipe.of(sampler, transfer, learner, C, n_pairs, n_landmarks, whole.task)
    rows, test, spare = _sides(whole)
    seed = as_seed(random_state)
    options = {"class_weight": class_weight, "unlabelled": spare if unlabelled else None, "refit": refit}
    # Few validation rows are too kind to the settings that they chose.
    is_nested = not len(test) and recipe.has_choices and len(rows) < ENOUGH_VALIDATION_ROWS
    first = part(progress, 0.0, 0.25 if is_nested else 0.95)
    predictor = train(whole, rows, recipe, seed, calibrate=True, explain=True, progress=first, cv=cv, **options)

    def train_on(some: np.ndarray, progress: Progress) -> LandmarkPredictor:
        inner = cv if isinstance(cv, Integral) else 5
        return train(whole, some, recipe, seed, calibrate=True, progress=progress, cv=inner, **options)

    held = None
    if len(test):
        held = on_test_rows(whole, predictor, test)
    elif predictor.validation and is_nested:
        held = nested(whole, predictor, train_on, saying(part(progress, 0.25, 0.95), "Measuring the accuracy"))
    elif predictor.validation:
        held = on_validation_rows(whole, predictor)
    rule = predictor.rule
    whole = whole.fitted_on(predictor.rows)  # a mix, with the weights that the rule was fitted under
    classes = tuple(whole.classes[code] for code in rule.classes if whole.classes)

    splits = [(rows, test)] if len(test) else predictor.validation
    notes = missed_classes(held, classes, class_weight is not None) if isinstance(held, HeldOut) else ()
    notes += predictor.notes + _notes(whole, predictor, class_weight)
    notes += notes_for_a_fit(whole, splits, seed, rule.landmarks) if splits else ()
    training = _with_scores(Training(len(predictor.rows), rule.learner, len(test), notes=notes), held)
    members = list(whole.parts.values())
    parts = Parts(
        classes=classes,
        rule=replace(rule, classes=np.arange(len(rule.classes))),
        landmarks=Landmarks.of(whole, rule.landmarks),
        landmark_ids=tuple(whole.ids[rule.landmarks]),
        forms=tuple(form_of(member, rule.landmarks, rows) for member in members),
        inputs=_inputs(members),
        training=training,
        familiarity=fit_familiarity(whole, predictor.rows, rule, seed),
    )
    return Model(parts, whole if (whole.codes < 0).any() else None, n_jobs, _files=whole.files)


def _with_scores(training: Training, held: HeldOut | Errors | None) -> Training:
    if isinstance(held, Errors):
        return replace(training, errors=held)
    if training.test_items and held is not None:
        training = replace(training, test_accuracy=held.accuracy, test_majority=held.majority)
    return replace(training, held_out=held)


def _as_one(data: Dataset | Mapping[str, Dataset]) -> Dataset:
    return data.named_by_index() if isinstance(data, Dataset) else side_by_side(data)


def _compared_by(data: Dataset, similarity: Any, params: Any, kind: Any) -> Dataset:
    if similarity in (None, "precomputed") and params is None and kind in (None, data.kind):
        return data
    if similarity is None and params is not None:
        data = data.with_params(params)
    if similarity is None and kind is None:
        return data
    if data.measure is None:
        raise InputError(f"The data is compared by {data.compared_by}. Set similarity and kind when it is loaded.")
    if similarity is None:  # only the kind is new
        similarity, params = data.measure.function or data.measure.name, data.measure.given
    about: dict[str, Any] = {"ids": data.ids if data.has_ids else None, "groups": data.groups, "split": data.is_test}
    about |= {"task": data.task, "strata": data.strata}
    return dataset_under(similarity, params, kind, data.originals, data.labels, data.origin, **about)


def _sides(data: Dataset) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """The rows to fit to, those of a fixed split to score, and the unlabelled ones that may be landmarks."""
    if (data.codes < 0).all():
        raise InputError("No item has a label, so there is nothing to fit.")
    is_test = np.zeros(len(data), dtype=bool) if data.is_test is None else data.is_test
    rows, test, spare = fixed_split(data.codes, is_test, data.groups)
    if len(np.unique(data.codes[rows] if data.values is None else data.values[rows])) < 2:
        way_out = "Change the split." if data.groups is None else "Use the split or the groups, not both."
        raise InputError(
            f"Fewer than two {'classes' if data.classes else 'values'} are left to fit to, without the test items and "
            f"any groups of theirs. {way_out}"
        )
    return rows, test, spare


def _notes(data: Dataset, predictor: LandmarkPredictor, class_weight: Any) -> tuple[str, ...]:
    notes = list(data.reading.notes)
    held_out = sum(len(scored) for _, scored in predictor.validation)
    if not held_out:
        notes.append(NO_VALIDATION[data.task])
    elif held_out < _FEW_ROWS_TO_CALIBRATE:
        what = "confidences" if data.classes else "prediction intervals"
        notes.append(f"The {what} were calibrated on only {counted(held_out, 'item')}, so they are rough.")
    if data.strata is not None:
        notes.append(NOT_ADJUSTED)
    if class_weight is not None:
        notes.append("The confidences hold where the classes are as common as their weights make them.")
    if unseen := [data.classes[code] for code in np.setdiff1d(np.arange(len(data.classes)), predictor.classes)]:
        notes.append(f"Never predicted, as the training side has no item of them: {name_some(unseen, 10)}.")
    return tuple(notes)


def _inputs(members: list[Dataset]) -> tuple[int, ...]:
    firsts = [
        next((earlier for earlier in range(place) if _have_the_same_items(members[earlier], member)), place)
        for place, member in enumerate(members)
    ]
    return tuple(pd.factorize(np.array(firsts))[0].tolist())


def _have_the_same_items(first: Dataset, second: Dataset) -> bool:
    """Two tables can have one header and hold different things, so the values decide."""
    a, b = first.originals, second.originals
    if a is None or b is None or first.origin.columns != second.origin.columns:
        return False
    if first.origin.nodes is not None and second.origin.nodes is not None:
        a, b = first.origin.nodes.adjacency, second.origin.nodes.adjacency
    if a is b:
        return True
    if type(a) is not type(b):
        return False
    if isinstance(a, pd.DataFrame):
        shared = a.columns.intersection(b.columns)
        return bool(len(shared) or first.origin.columns) and a[shared].equals(b[shared])
    if hasattr(a, "nnz"):
        return a.shape == b.shape and not (a != b).nnz
    if isinstance(a, np.ndarray) and a.dtype.kind in "biuf":
        return np.array_equal(a, b, equal_nan=True)
    return all(x is y or (isinstance(x, str) and x == y) for x, y in zip(a, b, strict=True))
