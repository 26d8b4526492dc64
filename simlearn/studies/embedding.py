"""What a sampler and a transfer function do to the data: the embedded items, and the classifier's margins."""

from collections.abc import Callable
from dataclasses import KW_ONLY, dataclass, field, replace
from typing import Any

import numpy as np
import pandas as pd

from simlearn.data import Dataset
from simlearn.data.numeric import Task, task_of
from simlearn.data.reading import counted
from simlearn.data.sources.pair_memo import pairs_on
from simlearn.data.splits import as_seed, stratified_sample
from simlearn.errors import InputError, name_some
from simlearn.evaluate.confounders import batch_effect
from simlearn.evaluate.costly import sample_for_models
from simlearn.evaluate.held_out import Fold, HeldOut, hold_out
from simlearn.evaluate.predictions import ClassPredictions, NumberPredictions, Predictions
from simlearn.learn.curved import CurvedMap
from simlearn.learn.landmark_method import LandmarkMethod
from simlearn.learn.maps import name_of
from simlearn.learn.rule import LandmarkPredictor, Rule
from simlearn.progress import Progress, reporting_to, step
from simlearn.results.plain import Result, for_classes, for_numbers
from simlearn.solvers.linear_algebra import one_blas_thread
from simlearn.solvers.ridge import Linear

_MOST_POINTS, _MOST_LANDMARKS_DRAWN = 5_000, 1_000
_ROWS_FOR_DIFFERENCES = 200
_FITTED = ("fitted", "landmark")
# The curved map's centres come in random order, so the first give the same picture as all.
_CENTRES_DRAWN = 500


@dataclass(frozen=True, eq=False)
class EmbeddingView(Result):
    """The embedded items of the first fold, and the model's held-out margins.

    Attributes
    ----------
    summary, notes
        The answer in plain words, and what to bear in mind.
    n_landmarks, score
        The model's count, and its held-out balanced accuracy or R², as `fit` states them.
    accuracy, balanced_accuracy : float
        The share of held-out items that it gets right, and the same with every class counting equally.
    choices, sampler, transfer, classes
        What the first fold chose, in words and by name, and its classes.
    points : DataFrame
        id, label, role ("fitted", "held out", "landmark", "unlabelled"), and the principal components pc1 to pc3.
    margins : DataFrame
        id, label, prediction and margin of each held-out item: half its class's lead over the best other.
    transfer_curves, differences
        f(z) for each chosen transfer function, and the differences z that occur.
    validation : DataFrame
        FTUNE's validation accuracy over its family: overall (class None) and for each class against the rest.
    l1_margin : float or None
        The least 1 / |w|_1 over the tasks, for a linear learner.
    task, r2, mae, predictions
        As in `Goodness`. For a number they take the place of `accuracy` and `margins`, and `validation` holds R².
    """

    summary: str
    accuracy: float = for_classes()
    choices: str = ""
    classes: tuple[Any, ...] = for_classes(tuple)
    points: pd.DataFrame = field(default_factory=pd.DataFrame)
    margins: pd.DataFrame = for_classes(pd.DataFrame)
    _: KW_ONLY
    task: Task
    n_landmarks: int
    sampler: str
    transfer: str
    score: float
    balanced_accuracy: float = for_classes()
    r2: float = for_numbers()
    mae: float = for_numbers()
    predictions: pd.DataFrame = for_numbers(pd.DataFrame)
    transfer_curves: pd.DataFrame
    differences: np.ndarray = field(repr=False)
    validation: pd.DataFrame
    l1_margin: float | None
    notes: tuple[str, ...]
    _features: np.ndarray = field(repr=False)
    _scores: np.ndarray = field(repr=False)

    def to_frame(self) -> pd.DataFrame:
        return self.points.copy()

    def along_margin(self, label: Any) -> pd.DataFrame:
        """The points by the learned `score` of one class, and the main directions left over, rest1 and rest2.

        Parameters
        ----------
        label
            The class.
        """
        if self.task == "regression":
            raise InputError("A class's score needs classes, but the target is a number. Leave margin_of out.")
        if label not in self.classes:
            raise InputError(f"There is no class {label!r}. The classes are {name_some(self.classes, 10)}.")
        score = self._scores[:, self.classes.index(label)]
        is_fitted = self.points["role"].isin(_FITTED).to_numpy()
        centred = score - score[is_fitted].mean()
        slopes = centred[is_fitted] @ self._features[is_fitted] / max(centred[is_fitted] @ centred[is_fitted], 1e-300)
        rest = _components(self._features - np.outer(centred, slopes), is_fitted)
        return self.points[["id", "label", "role"]].assign(score=score, rest1=rest[:, 0], rest2=rest[:, 1])


def view_embedding(
    data: Dataset,
    *,
    n_landmarks: int | str | None = "auto",
    sampler: str = "auto",
    transfer: Any = "auto",
    learner: str = "svm",
    C: Any = "auto",
    n_pairs: Any = "all",
    class_weight: Any = "auto",
    unlabelled: bool = False,
    cv: Any = 5,
    max_items: int | None = None,
    n_jobs: int | None = None,
    random_state: Any = 0,
    progress: Progress | None = None,
    so_far: Callable[[EmbeddingView], None] | None = None,
) -> EmbeddingView:
    """Fit the model without each fold in turn, and see how it places and scores the items.

    Parameters
    ----------
    data : Dataset
        The items, their labels and the similarity.
    n_landmarks, sampler, transfer, learner, C, n_pairs, class_weight, unlabelled
        As in `fit`.
    cv, random_state, max_items, n_jobs, progress
        As in `sweep_landmarks`.
    so_far : callable, optional
        If there are several folds, called with the view of the first as soon as it is done.

    Returns
    -------
    EmbeddingView

    Examples
    --------
    >>> from sklearn.datasets import load_iris
    >>> data = Dataset.from_items(*load_iris(return_X_y=True))
    >>> view = view_embedding(data, n_landmarks=5, sampler="random", transfer=None)
    >>> int((view.points["role"] == "landmark").sum())
    5
    """
    choices = {"n_landmarks": n_landmarks, "sampler": sampler, "transfer": transfer, "learner": learner, "C": C}
    method = LandmarkMethod.of(
        task_of(data), **choices, n_pairs=n_pairs, class_weight=class_weight, unlabelled=unlabelled
    )
    data = sample_for_models(data, cv, max_items, unlabelled)
    with reporting_to(progress), pairs_on(n_jobs):
        held_out = hold_out(data, cv, as_seed(random_state), method).for_models()
        first = held_out.fold(0)
        with step(0.0, 0.15):
            count = held_out.fitted(method).comparisons
        with step(0.15, 0.3):
            # Under "auto" a fold may take another count than the model does, and the picture shows the model's.
            is_auto = method.n_landmarks == "auto" and not held_out.is_fixed
            drawn = held_out.fitted(method.at(count) if is_auto else method, first)
            picture = _picture(held_out, first, drawn, method)
        if so_far is not None and len(held_out.splits) > 1:
            of_the_first = replace(held_out, splits=held_out.splits[:1]).pool([(first, drawn)])
            so_far(EmbeddingView(**picture, **_scores(data, count, of_the_first)))
        with step(0.3, 1.0):
            return EmbeddingView(**picture, **_scores(data, count, held_out.model(method, n_jobs).predictions))


def landmarks_of(data: Dataset, **choices: Any) -> list[str]:
    """The ids of the landmarks that `fit` takes under these keywords. It needs one fit, where a score needs six."""
    method = LandmarkMethod.of(data.task, **choices)
    return data.ids[hold_out(data, method=method).for_models().fitted(method).rule.landmarks].tolist()


def _scores(data: Dataset, count: int, found: Predictions) -> dict[str, Any]:
    """The fields that come from the held-out predictions."""
    placing = f"The model sees each item by its similarity to {counted(count, 'landmark')}."
    summary = " ".join([placing, found.sentence, *batch_effect(data, found)])
    fields = {"summary": summary, "n_landmarks": count, "score": found.score, **found.figures}
    if isinstance(found, NumberPredictions):
        return fields | {"predictions": found.to_frame(data.ids)}
    assert isinstance(found, ClassPredictions)
    rows, predicted = found.scored.rows, np.fromiter(found.classes, dtype=object)[found.predicted]
    margins = {"id": data.ids[rows], "label": data.labels[rows], "prediction": predicted, "margin": found.lead}
    return fields | {"margins": pd.DataFrame(margins)}


@one_blas_thread()
def _picture(held_out: HeldOut, fold: Fold, predictor: LandmarkPredictor, method: LandmarkMethod) -> dict[str, Any]:
    """The fields that come from one fold's model."""
    data, rule, rng, notes = fold.data, predictor.rule, np.random.default_rng(held_out.seed), held_out.notes
    unlabelled = np.flatnonzero((data.codes < 0) & (not data.costly))  # a slow similarity's would cost more calls
    everyone, drawn_landmarks = np.r_[fold.train, fold.test, unlabelled], rule.landmarks[:_MOST_LANDMARKS_DRAWN]
    rows = np.union1d(everyone[stratified_sample(data.codes[everyone] + 1, _MOST_POINTS, rng)], drawn_landmarks)
    if len(rows) < len(everyone):
        notes += (f"The picture shows a sample of {len(rows):,} of the {len(everyone):,} items.",)
    roles = {"landmark": rule.landmarks, "held out": fold.test, "unlabelled": unlabelled}
    role = np.select([np.isin(rows, own) for own in roles.values()], list(roles), "fitted")
    similarities = data.block(rows, drawn_landmarks) if rule.is_local else data.to_landmarks(rows, rule.landmarks)
    is_curved = isinstance(rule.heads[0].features.kind, CurvedMap)
    features = rule.features(similarities)[:, : _CENTRES_DRAWN if is_curved else None].astype(np.float32)
    components = _components(features, np.isin(role, _FITTED))
    points = pd.DataFrame({"id": data.ids[rows], "label": data.labels[rows], "role": role})
    differences = rule.heads[0].features.differences(similarities[:: 1 + len(rows) // _ROWS_FOR_DIFFERENCES]).ravel()
    linear = [head.scorer.l1_margins.min() for head in rule.heads if isinstance(head.scorer, Linear)]
    classes = tuple(held_out.target.classes[code] for code in rule.classes if held_out.target.classes)
    return {
        "task": data.task,
        "choices": rule.choices,
        "sampler": rule.sampler,
        "transfer": rule.transfers[0],
        "classes": classes,
        "points": points.assign(pc1=components[:, 0], pc2=components[:, 1], pc3=components[:, 2]),
        "transfer_curves": _transfer_curves(rule, differences),
        "differences": differences,
        "validation": _validation(classes, rule, method.transfer.per_class),
        "l1_margin": float(min(linear)) if linear else None,
        "notes": notes,
        "_features": features,
        "_scores": predictor.scores(data, rows),
    }


def _components(features: np.ndarray, is_fitted: np.ndarray) -> np.ndarray:
    """Every row along the fitted rows' three main directions; zeros where there are fewer."""
    from sklearn.utils.extmath import randomized_svd

    centred = features - features[is_fitted].mean(axis=0)
    directions = randomized_svd(centred[is_fitted], 3, n_iter=4, random_state=0)[2]
    return np.pad(centred @ directions.T, [(0, 0), (0, 3 - len(directions))])


def _transfer_curves(rule: Rule, differences: np.ndarray) -> pd.DataFrame:
    z = np.linspace(-1, 1, 401) * (np.abs(differences).max(initial=0.0) or 1.0)
    transfers = {head.features.transfer for head in rule.heads}
    rows = [(f.name, *point) for f in sorted(transfers, key=name_of) if f for point in zip(z, f(z), strict=True)]
    return pd.DataFrame(rows, columns=["transfer", "z", "f"])


def _validation(classes: tuple[Any, ...], rule: Rule, per_class: bool) -> pd.DataFrame:
    rows: list[tuple[Any, ...]] = []
    for trial in rule.trials:
        if per_class and len(classes) > 2:
            rows += [
                (trial.transfer, label, accuracy, chosen == trial.transfer)
                for label, accuracy, chosen in zip(classes, trial.by_task, rule.transfers, strict=True)
            ]
        else:
            rows.append((trial.transfer, None, trial.score, rule.transfers[0] == trial.transfer))
    table = pd.DataFrame(rows, columns=["transfer", "class", "accuracy", "chosen"])
    return table if classes else table.drop(columns="class").rename(columns={"accuracy": "r2"})
