"""Fitting a model to a dataset."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from simlearn.data import Dataset, side_by_side
from simlearn.data.loading.annotations import real_name
from simlearn.data.reading import counted
from simlearn.data.sources.pair_memo import pairs_on
from simlearn.data.splits import as_seed
from simlearn.errors import InputError, name_some
from simlearn.evaluate.folds import TooFewApart, all_labels
from simlearn.evaluate.held_out import HeldOut, hold_out
from simlearn.evaluate.leaks import landmarks_for_leaks, without_leaks
from simlearn.evaluate.scored_rows import DecidedByStrata
from simlearn.learn.landmark_method import NO_VALIDATION, LandmarkMethod
from simlearn.learn.method import TrainingSet
from simlearn.learn.rule import LandmarkPredictor
from simlearn.model.accuracy import ClassScores, NumberScores, StatedScore, missed_classes, scores_of
from simlearn.model.calibrating import calibrate
from simlearn.model.landmarks import Landmarks
from simlearn.model.model import Model
from simlearn.model.new_items import form_of
from simlearn.model.parts import FitSummary, Parts
from simlearn.progress import Progress, reporting_to, step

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
    class_weight: Any = "auto",
    similarity: Any = None,
    similarity_params: Any = None,
    kind: Any = None,
    cv: Any = 5,
    refit: bool = True,
    unlabelled: bool = False,
    n_jobs: int | None = None,
    random_state: Any = 0,
    progress: Progress | None = None,
) -> Model:
    """Fit a model that predicts the data's unlabelled items and new ones, and that can be saved.

    For a number as the target it is a regressor. "svm" then stands for "least-squares", and "l1-margin" for "lasso".

    Parameters
    ----------
    data : Dataset or dict of Datasets
        One similarity, a mix, or several by name, which then stand side by side. Groups stay whole in the
        folds. The test side of a fixed split is never fitted to, and gives the model's `test_accuracy`.
    n_landmarks : "auto", int or None
        The most items that a new item is compared with. "auto" takes the fewest that do as well as any number. If a
        number costs much accuracy, a note says how much. None lets any training item be one.
    sampler, transfer, n_pairs, learner, C
        How the landmarks are chosen, turned into features and weighted, as in `LandmarkClassifier`.
    class_weight : "auto", "balanced", None or dict
        By default every class counts equally, as in the verdict. None aims at overall accuracy, which can miss a rare
        class. A dict gives the weight of a class's items by label.
    similarity, similarity_params, kind : optional
        Compare the data's items in another way than it does itself, as in `LandmarkClassifier`.
    cv : int, splitter or list of index pairs
        The folds that give the model's score, as in `check_goodness`. They also validate its choices; each scored fold
        validates its own on five inner folds. With a fixed split they only validate, within its training side.
    refit : bool
        If False, keep the classifier of the first validation fold's training side.
    unlabelled : bool
        Let unlabelled items be landmarks.
    n_jobs : int or None
        Workers that take the folds, or the pairs of a slow similarity. They also compare new items with the landmarks.
    random_state : int, generator or None
        Seeds the folds and the choice of landmarks.
    progress : callable, optional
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
    choices = {"n_landmarks": n_landmarks, "sampler": sampler, "transfer": transfer, "learner": learner, "C": C}
    choices |= {"n_pairs": n_pairs, "class_weight": class_weight, "unlabelled": unlabelled, "refit": refit}
    method, seed = LandmarkMethod.of(whole.task, **choices), as_seed(random_state)
    with reporting_to(progress), pairs_on(n_jobs):
        training = _training_set(without_leaks(whole, cv, seed, landmarks_for_leaks(whole, method)), cv, seed)
        held_out, data_notes = _folds(training, method)
        share = 0.5 if training.data.is_test is not None or training.data._info.separation.kept_apart else 0.8
        with step(0.0, share):
            scored = held_out.model(method, n_jobs) if held_out else None
            predictor = scored.predictor if scored else method.fit(training)
        with step(share, 0.85, "Calibrating"):
            calibrated = calibrate(method, training, predictor, held_out, n_jobs)
        with step(0.85, 1.0):
            on_the_count = method.notes_on_the_count(training, predictor.comparisons)

    rule, whole = predictor.rule, whole.fitted_on(predictor.rows)  # a mix, with the weights of the rule's own fit
    classes = tuple(training.target.classes[code] for code in rule.classes if whole.classes)
    scores = scores_of(scored, held_out, calibrated) if scored and held_out else None
    notes = missed_classes(scores, classes) if isinstance(scores, ClassScores) else ()
    notes += on_the_count + (data_notes if held_out or predictor.calibrated_on else whole.reading.notes)
    summary = _summary(predictor, scores, training.data, notes + _notes(whole, predictor, classes))
    stated = StatedScore.of(scored.predictions, training.data, calibrated.on_random_folds) if scored else None
    members = list(whole.parts.values())
    target = real_name(members[0].origin.label_column) or None
    parts = Parts(
        classes=classes,
        rule=replace(
            rule,
            classes=np.arange(len(rule.classes)),
            spread=calibrated.spread,
            temperature=predictor.unit / calibrated.sharpness,
        ),
        landmarks=Landmarks.of(whole, rule.landmarks),
        landmark_ids=tuple(whole.ids[rule.landmarks]),
        forms=tuple(form_of(member, rule.landmarks, training.rows) for member in members),
        inputs=_inputs(members),
        training=replace(summary, stated=stated, target=target, offered=tuple(getattr(whole, "members", ()))),
        nearness=calibrated.nearness,
        confidence=calibrated.confidence,
    )
    return Model(parts, whole if (whole.codes < 0).any() else None, n_jobs, _files=whole.files)


def _training_set(data: Dataset, cv: Any, seed: int) -> TrainingSet:
    if (data.codes < 0).all():
        raise InputError("No item has a label, so there is nothing to fit.")
    training = all_labels(data, cv, seed)
    if len(np.unique(training.target.labels[training.rows])) < 2:
        way_out = "Change the split." if data.groups is None else "Use the split or the groups, not both."
        raise InputError(
            f"Fewer than two {'classes' if data.classes else 'values'} are left to fit to, without the test items and "
            f"any groups of theirs. {way_out}"
        )
    return training


def _folds(training: TrainingSet, method: LandmarkMethod) -> tuple[HeldOut | None, tuple[str, ...]]:
    """With the notes on the data and its folds."""
    try:
        held_out = hold_out(training.data, training.cv, training.seed, method).for_fit()
    except (TooFewApart, DecidedByStrata):
        raise
    except InputError as error:  # the labels are too few for folds, but may still make a model
        return None, (*training.data.reading.notes, f"The model has no held-out score. {error}")
    return held_out, held_out.notes


def _summary(
    predictor: LandmarkPredictor, scores: ClassScores | NumberScores | None, data: Dataset, notes: tuple[str, ...]
) -> FitSummary:
    tested = 0 if data.is_test is None else int(np.count_nonzero(data.is_test & (data.codes >= 0)))
    summary = FitSummary(len(predictor.rows), predictor.rule.learner, tested, notes=notes)
    if isinstance(scores, NumberScores):
        return replace(summary, errors=scores)
    if tested and scores is not None:
        summary = replace(summary, test_accuracy=scores.accuracy, test_majority=scores.majority)
    return replace(summary, held_out=scores)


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
    from simlearn.model.estimators.inputs import dataset_under  # it imports scikit-learn

    changed = dataset_under(similarity, params, kind, data.originals, None, data.origin)
    return changed._with_info(data._info)


def _notes(data: Dataset, predictor: LandmarkPredictor, classes: tuple[Any, ...]) -> tuple[str, ...]:
    notes = []
    if not predictor.calibrated_on:
        notes.append(NO_VALIDATION[data.task])
    elif predictor.calibrated_on < _FEW_ROWS_TO_CALIBRATE:
        what = "confidences" if data.classes else "prediction intervals"
        notes.append(
            f"The {what} were calibrated on only {counted(predictor.calibrated_on, 'item')}, so they are rough."
        )
    if unseen := [label for label in data.classes if label not in classes]:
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
