"""What a sampler and a transfer function do to the data: the embedded items, and the classifier's margins."""

from collections.abc import Callable
from dataclasses import KW_ONLY, dataclass, field
from typing import Any

import numpy as np
import pandas as pd

from simlearn.data import Dataset
from simlearn.data.numeric import Task, task_of
from simlearn.data.reading import counted
from simlearn.data.splits import as_seed, stratified_sample
from simlearn.errors import InputError
from simlearn.evaluate.costly import precompute_pairs
from simlearn.evaluate.cross_fit import cross_fit
from simlearn.evaluate.held_out import Fold, Holdout, hold_out
from simlearn.evaluate.tally import accuracies, r2_and_mae, tally
from simlearn.learn.landmark_method import Trainer
from simlearn.learn.learners import Linear
from simlearn.learn.options import Recipe, whole_number
from simlearn.learn.predictor import LandmarkPredictor, Predictor
from simlearn.learn.rule import Rule
from simlearn.learn.transfers import name_of
from simlearn.progress import Progress, silent
from simlearn.results.metrics import R2
from simlearn.results.plain import Result, for_classes, for_numbers
from simlearn.solvers.threads import one_blas_thread

# Few enough for plain SVG, which needs no graphics card to be quick.
_MOST_POINTS = 1_000


@dataclass(frozen=True, eq=False)
class EmbeddingView(Result):
    """The embedded items of the first fold, and the classifier's margins over the folds.

    Attributes
    ----------
    summary, notes
        The answer in plain words, and what to bear in mind.
    accuracy, choices, classes
        The held-out accuracy, as in a sweep; what the first fold chose in words, and its classes.
    points : DataFrame
        id, label, role ("fitted", "held out", "landmark"), and the principal components pc1 to pc3.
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
        score = self._scores[:, self.classes.index(label)]
        is_fitted = (self.points["role"] != "held out").to_numpy()
        centred = score - score[is_fitted].mean()
        slopes = centred[is_fitted] @ self._features[is_fitted] / max(centred[is_fitted] @ centred[is_fitted], 1e-300)
        rest = _components(self._features - np.outer(centred, slopes), is_fitted)
        return self.points[["id", "label", "role"]].assign(score=score, rest1=rest[:, 0], rest2=rest[:, 1])


def view_embedding(
    data: Dataset,
    *,
    n_landmarks: int = 30,
    sampler: str = "auto",
    transfer: Any = "auto",
    learner: str = "svm",
    C: Any = "auto",
    n_pairs: Any = "all",
    class_weight: Any = None,
    unlabelled: bool = False,
    cv: Any = 5,
    max_items: int | None = None,
    n_jobs: int | None = None,
    random_state: Any = 0,
    progress: Progress = silent,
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
        As in `check_goodness`.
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
    recipe = Recipe.of(sampler, transfer, learner, C, n_pairs, task=task_of(data))
    data, _ = precompute_pairs(data, cv, max_items, unlabelled, n_jobs, progress)
    study = EmbeddingStudy(data, n_landmarks, unlabelled, cv, as_seed(random_state), class_weight)
    return study.view(recipe, progress, so_far)


class EmbeddingStudy:
    """The folds at one landmark count, kept open so that another transfer function reuses their landmarks."""

    def __init__(
        self,
        data: Dataset,
        n_landmarks: int,
        unlabelled: bool = False,
        cv: Any = 5,
        seed: int = 0,
        class_weight: Any = None,
    ) -> None:
        self.count = whole_number("n_landmarks", n_landmarks)
        self.holdout = holdout = hold_out(data, cv, seed)
        holdout.training_splits()
        self._options = {"unlabelled": np.flatnonzero((data.codes < 0) & unlabelled), "class_weight": class_weight}
        self.trainers: dict[int, Trainer] = {}

    @one_blas_thread()
    def view(
        self, recipe: Recipe, progress: Progress = silent, so_far: Callable[[EmbeddingView], None] | None = None
    ) -> EmbeddingView:
        def score(fold: Fold, progress: Progress) -> _Scored:
            if fold.number not in self.trainers:
                trainer = Trainer(fold.data, fold.train, fold.seed, **self._options)
                self.trainers[fold.number] = trainer
            predictor = self.trainers[fold.number].fit(recipe.at(self.count), progress=progress)
            if fold.number:  # only the first fold is drawn, and a trainer holds its items' similarities
                del self.trainers[fold.number]
            scoring = _margins if fold.data.values is None else _residuals
            return _Scored(fold, predictor.rule, *scoring(fold.data, predictor, fold.test))

        done: list[_Scored] = []
        for scored in cross_fit(self.holdout, score, 1, progress):
            done.append(scored)
            if so_far is not None and len(done) == 1 < len(self.holdout.splits):
                so_far(_view(done, recipe, self.holdout))
        return _view(done, recipe, self.holdout)


@dataclass(frozen=True, eq=False)
class _Scored:
    fold: Fold
    rule: Rule
    items: pd.DataFrame
    tally: tuple[np.ndarray, np.ndarray] | None


def _view(done: list[_Scored], recipe: Recipe, holdout: Holdout) -> EmbeddingView:
    fold, rule, rng = done[0].fold, done[0].rule, np.random.default_rng(holdout.seed)
    data, notes = fold.data, holdout.notes
    everyone = np.union1d(fold.train, fold.test)
    rows = np.union1d(everyone[stratified_sample(data.codes[everyone], _MOST_POINTS, rng)], rule.landmarks)
    role = np.select([np.isin(rows, rule.landmarks), np.isin(rows, fold.test)], ["landmark", "held out"], "fitted")
    similarities = (data.block if rule.is_local else data.to_landmarks)(rows, rule.landmarks)
    features = rule.features(similarities).astype(np.float32)
    components = _components(features, role != "held out")
    points = pd.DataFrame({"id": data.ids[rows], "label": data.labels[rows], "role": role})
    differences = rule.heads[0].features.differences(similarities[:: 1 + len(rows) // 200]).ravel()

    linear = [head.scorer.l1_margins.min() for head in rule.heads if isinstance(head.scorer, Linear)]
    if len(rows) < len(everyone):
        notes += (f"The picture shows a sample of {len(rows):,} of the {len(everyone):,} items.",)
    return EmbeddingView(
        **(_for_classes(done, data) if data.values is None else _for_a_number(done, holdout)),
        task=data.task,
        choices=rule.choices,
        points=points.assign(pc1=components[:, 0], pc2=components[:, 1], pc3=components[:, 2]),
        transfer_curves=_transfer_curves(rule, differences),
        differences=differences,
        validation=_validation(data, rule, recipe),
        l1_margin=float(min(linear)) if linear else None,
        notes=notes,
        _features=features,
        _scores=LandmarkPredictor(rule, fold.train, []).scores(data, rows),
    )


def _for_classes(done: list[_Scored], data: Dataset) -> dict[str, Any]:
    right, sizes = np.stack([scored.tally for scored in done if scored.tally], axis=1)
    accuracy, balanced = (float(per_fold.mean()) for per_fold in accuracies(right, sizes))
    guess = float(np.mean(sizes[:, np.bincount(data.codes[data.codes >= 0]).argmax()] / sizes.sum(axis=1)))
    summary = (
        f"With {counted(len(done[0].rule.landmarks), 'landmark')}, the classifier gets {accuracy:.1%} of held-out "
        f"items right. Guessing the largest class gets {guess:.1%}."
    )
    return {
        "summary": summary + f" Its balanced accuracy is {balanced:.1%}." * (abs(balanced - accuracy) > 5e-4),
        "accuracy": accuracy,
        "classes": tuple(data.classes[code] for code in done[0].rule.classes),
        "margins": pd.concat([scored.items for scored in done], ignore_index=True),
    }


def _for_a_number(done: list[_Scored], holdout: Holdout) -> dict[str, Any]:
    r2, mae = np.mean([r2_and_mae(scored.items["residual"].to_numpy(), holdout.variance) for scored in done], axis=0)
    return {
        "summary": f"With {counted(len(done[0].rule.landmarks), 'landmark')}, the regressor gets an R² of "
        f"{R2.text(r2)} on held-out items. Its mean absolute error is {mae:.3g}.",
        "r2": float(r2),
        "mae": float(mae),
        "predictions": pd.concat([scored.items for scored in done], ignore_index=True),
    }


def _residuals(data: Dataset, predictor: Predictor, test: np.ndarray) -> tuple[pd.DataFrame, None]:
    table = pd.DataFrame({"id": data.ids[test], "label": data.labels[test]})
    table["prediction"] = predictor.scores(data, test)[:, 0]
    return table.assign(residual=table["label"] - table["prediction"]), None


def _margins(data: Dataset, predictor: Predictor, test: np.ndarray) -> tuple[pd.DataFrame, Any]:
    scores = predictor.scores(data, test)
    is_own = data.codes[test][:, None] == predictor.classes
    # A class that the training side never saw scores as a sure "no" would.
    own = np.where(is_own.any(axis=1), (scores * is_own).sum(axis=1), scores.min(axis=1) - 1)
    margin = (own - np.where(is_own, -np.inf, scores).max(axis=1)) / 2
    codes = predictor.classes[scores.argmax(axis=1)]
    prediction = np.fromiter(data.classes, dtype=object)[codes]
    table = pd.DataFrame({"id": data.ids[test], "label": data.labels[test], "prediction": prediction, "margin": margin})
    return table, tally(data.codes[test], codes, len(data.classes))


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


def _validation(data: Dataset, rule: Rule, recipe: Recipe) -> pd.DataFrame:
    per_class = recipe.transfer.per_class and len(rule.classes) > 2
    rows: list[tuple[Any, ...]] = []
    for trial in rule.trials:
        if per_class:
            rows += [
                (trial.transfer, data.classes[code], accuracy, chosen == trial.transfer)
                for code, accuracy, chosen in zip(rule.classes, trial.task_accuracies, rule.transfers, strict=True)
            ]
        else:
            rows.append((trial.transfer, None, trial.accuracy, rule.transfers[0] == trial.transfer))
    table = pd.DataFrame(rows, columns=["transfer", "class", "accuracy", "chosen"])
    return table if data.values is None else table.drop(columns="class").rename(columns={"accuracy": "r2"})
