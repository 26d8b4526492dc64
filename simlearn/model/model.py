"""A fitted model that reads new items as its training data was read, and that can be saved."""

import os
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from numbers import Real
from typing import IO, Any

import numpy as np
import pandas as pd

from simlearn.data import Dataset
from simlearn.data.numeric import Task
from simlearn.data.reading import counted
from simlearn.errors import InputError
from simlearn.io import PathOrFile
from simlearn.io.names import unique_names
from simlearn.io.writing import write_whole
from simlearn.learn.options import whole_number
from simlearn.learn.uncertainty import USUAL_COVERAGE
from simlearn.model import file
from simlearn.model.answers import Columns, answer
from simlearn.model.inputs import read_batch
from simlearn.model.parts import Parts
from simlearn.model.summary import CANNOT_JUDGE, describe_model, unfamiliar_note
from simlearn.progress import Progress, report, reporting_to
from simlearn.results.plain import glance, to_plain
from simlearn.similarities.items import blank_rows

_MOST_CHANCES = 10
_FOR_CLASSES = (
    "score",
    "score_interval",
    "accuracy",
    "balanced_accuracy",
    "per_class",
    "by_confidence",
    "test_accuracy",
)
_FOR_A_NUMBER = ("score", "score_interval", "r2", "mae", "guess_mae")


@dataclass(frozen=True, eq=False, repr=False)
class Model:
    """A landmark classifier or regressor with its ids, column handling and map. Make one with `fit` or `load_model`.

    Attributes
    ----------
    task, classes
        "classification" or "regression", and the classes that it can predict. What the task lacks below is None.
    target : str or None
        The name of the column that it predicts, if that had one.
    landmark_ids, n_landmarks
        The only training items that a new item is compared with, in the order of the training data, and their number.
    needs : dict
        Each similarity's name, and what new items must come as, in words.
    score : float or None
        Its balanced accuracy, or R² for a number, on the folds of the check. Every study of the same model states it.
    score_interval : tuple or None
        Its 95% interval. A file of an earlier release has none.
    accuracy, balanced_accuracy : float or None
        On held-out items: the share that it gets right, and the mean of the classes' recalls. None if no item could be
        held out.
    per_class : DataFrame or None
        Each `class` with its held-out `items`, its `recall` and its `precision`.
    by_confidence : DataFrame or None
        For each `min_confidence`, the share of held-out items that is `answered`, and the `accuracy` among those.
    test_accuracy : float or None
        On the test side of a fixed split, which the fit never saw. None without a split.
    r2, mae, guess_mae : float or None
        For a number, on held-out items: R², the mean absolute error, and that of guessing the median.
    summary : str
        The model and its accuracy, in words.
    notes : tuple of str
        What to bear in mind about the data and the fit.
    """

    _parts: Parts
    _data: Dataset | None = None
    """The training data, while it has unlabelled items to predict. It is never saved."""
    _n_jobs: int | None = None
    _is_loaded: bool = False
    _files: tuple[str, ...] = ()
    """Those of the training data, which `save` must not overwrite."""

    @property
    def task(self) -> Task:
        return "classification" if self._parts.rule.spread is None else "regression"

    @property
    def classes(self) -> tuple[Any, ...]:
        return self._parts.classes

    @property
    def target(self) -> str | None:
        return self._parts.training.target

    @property
    def landmark_ids(self) -> tuple[str, ...]:
        return tuple(self._parts.landmark_ids[place] for place in np.argsort(self._parts.rule.landmarks))

    @property
    def n_landmarks(self) -> int:
        return len(self._parts.landmark_ids)

    @property
    def needs(self) -> dict[str, str]:
        views = self._parts.landmarks.views
        return {view.name: form.wanted for view, form in zip(views, self._parts.forms, strict=True)}

    @property
    def score(self) -> float | None:
        return self.balanced_accuracy if self.classes else self.r2

    @property
    def score_interval(self) -> tuple[float, float] | None:
        return getattr(self._parts.training.stated, "interval", None)

    @property
    def accuracy(self) -> float | None:
        held = self._parts.training.held_out
        return self.test_accuracy if held is None else held.accuracy

    @property
    def balanced_accuracy(self) -> float | None:
        held, stated = self._parts.training.held_out, self._parts.training.stated
        return None if held is None else held.balanced_accuracy if stated is None else stated.score

    @property
    def per_class(self) -> pd.DataFrame | None:
        held = self._parts.training.held_out
        return None if held is None else held.per_class(_typed(self.classes))

    @property
    def by_confidence(self) -> pd.DataFrame | None:
        held = self._parts.training.held_out
        return None if held is None else held.by_confidence()

    @property
    def test_accuracy(self) -> float | None:
        return self._parts.training.test_accuracy

    @property
    def r2(self) -> float | None:
        return getattr(self._parts.training.errors, "r2", None)

    @property
    def mae(self) -> float | None:
        return getattr(self._parts.training.errors, "mae", None)

    @property
    def guess_mae(self) -> float | None:
        return getattr(self._parts.training.errors, "guess_mae", None)

    @property
    def notes(self) -> tuple[str, ...]:
        return self._parts.training.notes

    @property
    def summary(self) -> str:
        return describe_model(self._parts)

    def __repr__(self) -> str:
        target = f"{len(self.classes):,} classes" if self.classes else "a number"
        return f"<Model of {target}, with {counted(self.n_landmarks, 'landmark')}>"

    def _repr_html_(self) -> str:
        return glance(self.summary, self.notes, pd.DataFrame(self.needs.items(), columns=["for", "new items need"]))

    def to_dict(self) -> dict[str, Any]:
        """The attributes and what "auto" chose, ready for JSON."""
        scores = _FOR_CLASSES if self.classes else _FOR_A_NUMBER
        return {
            "summary": self.summary,
            "task": self.task,
            "classes": [label if isinstance(label, int | str) else _as_json(label) for label in self.classes],
            "landmark_ids": list(self.landmark_ids),
            "needs": self.needs,
            "chosen": f"{self._parts.rule.choices}; learner {self._parts.training.learner}",
            **{name: to_plain(getattr(self, name)) for name in scores},
            "notes": list(self.notes),
        }

    def predict(
        self,
        *new: Any,
        name: str | None = None,
        lines: str | None = None,
        min_confidence: float | None = None,
        coverage: float | None = None,
        n_jobs: int | None = None,
        progress: Progress | None = None,
    ) -> pd.DataFrame:
        """Predict new items; or, without any, the unlabelled items of the data that the model was fitted to.

        Parameters
        ----------
        *new : path, binary file, DataFrame, array, list or Dataset
            What `needs` describes. With several similarities, one for each in turn, or a dict by their names; those
            of one table take that one table.
        name : str, optional
            The sheet, the variable, or the value column of a pair list.
        lines : str, optional
            "FIRST:LAST": only those lines of the file, as in `load`.
        min_confidence : float, optional
            From 0 to 1. Below it the prediction is left empty. `by_confidence` tells what each value gives.
        coverage : float, optional
            For a number: the share of items whose true value should lie in their interval. By default, 0.9.
        n_jobs : int, optional
            Workers that compare the items with the landmarks.
        progress : callable, optional
            Called with the share done and what is being done.

        Returns
        -------
        DataFrame
            A row per item: `id`, `prediction`, `confidence`, `familiar`, `nearness` and `nearest`. The confidence is
            the chance that the prediction is right, where the classes are as common as in training. `nearest` is the
            id of the nearest training item, and `nearness` the share of held-out items that lay farther from theirs.
            Under 0.01 an item is not familiar. Up to ten classes each add their probability, as `p_` and the class.
            For a number, `lower` and `upper` take the place of `confidence`: the ends of the prediction interval.
            `attrs["notes"]` says what to bear in mind, such as gaps that were filled.
        """
        about_interval: tuple[str, ...] = ()
        if (spread := self._parts.rule.spread) is not None:
            _refuse("min_confidence", min_confidence)
            about_interval = spread.notes(USUAL_COVERAGE if coverage is None else coverage)
        elif coverage is not None:
            raise InputError("coverage is for a number, but this model predicts classes. Use min_confidence instead.")
        _check_confidence(min_confidence)
        has_chances = 0 < len(self.classes) <= _MOST_CHANCES
        with reporting_to(progress):
            ids, columns, notes = self._apply(new, name, n_jobs, coverage or USUAL_COVERAGE, has_chances, lines)
        chances = columns.pop("chances", None)
        if self.classes:
            codes = pd.Series(columns["prediction"])
            columns["prediction"] = _emptied(
                pd.Series(_typed(self.classes).take(codes.fillna(0).astype(int))), codes.isna()
            )
        if has_chances:
            columns |= zip(unique_names(f"p_{label}" for label in self.classes), chances.T, strict=True)
        frame = pd.DataFrame({"id": pd.array(ids, dtype="str"), **columns})
        frame.attrs["notes"] = notes + about_interval
        return left_empty_below(min_confidence, frame)

    def predict_proba(
        self, *new: Any, name: str | None = None, n_jobs: int | None = None, progress: Progress | None = None
    ) -> pd.DataFrame:
        """The chance of every class: a row per id, and a column per class.

        They hold where the classes are as common as in training. So a rare class can be the prediction, under equal
        classes, without being the likeliest.

        Parameters
        ----------
        *new, name, n_jobs, progress
            As in `predict`.
        """
        _refuse("predict_proba", self._parts.rule.spread)
        with reporting_to(progress):
            ids, columns, notes = self._apply(new, name, n_jobs, USUAL_COVERAGE, with_chances=True)
        frame = pd.DataFrame(columns["chances"], pd.Index(ids, dtype="str", name="id"), _typed(self.classes))
        frame.attrs["notes"] = notes
        return frame

    def explain(
        self, new: Any = None, count: int = 5, *, name: str | None = None, n_jobs: int | None = None
    ) -> pd.DataFrame:
        """Each item's nearest training items, as the landmarks see them, with their labels.

        Parameters
        ----------
        new : optional
            As in `predict`. With several similarities, a dict by their names.
        count : int
            How many to list for each.
        name, n_jobs
            As in `predict`.

        Returns
        -------
        DataFrame
            A row per item and neighbour: `id`, `rank` from 1, the `neighbour`'s id and its `label`. An item without
            a link to any landmark has no row.

        Examples
        --------
        >>> import simlearn as sl
        >>> data = Dataset.from_items([[0], [1], [3], [7], [8], [9]], [*"AAABBB"], ids=[*"uvwxyz"])
        >>> sl.fit(data).explain([[7.1]], count=1)[["neighbour", "label"]].to_numpy().tolist()
        [['x', 'B']]
        """
        count, nearness = whole_number("count", count), self._parts.nearness
        if nearness is None or nearness.labels is None:
            raise InputError("This model's file, from an earlier release, holds no training labels. Fit it again.")
        ids, blocks, is_blank, _, _ = self._read(() if new is None else (new,), name, n_jobs)
        ranked = [nearness.examples.ranked(block, count) for block in blocks]
        found = np.where(is_blank[:, None], -1, np.vstack(ranked) if ranked else np.empty((0, 0), dtype=int))
        rows, ranks = np.nonzero(found >= 0)
        neighbours, labels = (
            np.array(nearness.ids, dtype=object)[found[rows, ranks]],
            nearness.labels[found[rows, ranks]],
        )
        if self.classes:
            labels = np.fromiter((*self.classes, None), dtype=object)[np.nan_to_num(labels, nan=-1).astype(int)]
        names = pd.array(ids, dtype="str")[rows]
        return pd.DataFrame({"id": names, "rank": ranks + 1, "neighbour": neighbours, "label": labels})

    def save(self, path: str | os.PathLike[str] | IO[bytes]) -> None:
        """Write one file, which every later release opens. If that fails, what was at `path` is still there.

        Parameters
        ----------
        path : path or binary file
            Where to write. It replaces only another model, and none that is read-only.
        """
        content = file.to_bytes(self._parts)
        if isinstance(path, str | os.PathLike):
            write_whole(path, content, "model", self._files)
        else:
            path.write(content)

    def _apply(
        self,
        new: tuple[Any, ...],
        name: str | None,
        n_jobs: int | None,
        coverage: float,
        with_chances: bool,
        lines: str | None = None,
    ) -> tuple[list[str], Columns, tuple[str, ...]]:
        """The ids, the model's answers, and the notes."""
        ids, blocks, is_blank, is_unread, notes = self._read(new, name, n_jobs, lines)
        columns = answer(self._parts, blocks, len(ids), coverage, with_chances)
        for own in {"prediction", "confidence", "lower", "upper", "chances"} & set(columns) if is_unread.any() else ():
            columns[own] = columns[own].astype(float)
            columns[own][is_unread] = np.nan
        columns["nearest"] = pd.Series(columns["nearest"], dtype="str").mask(is_blank).array
        if self._parts.nearness is None and self._parts.familiarity is None:
            return ids, columns | {"familiar": pd.array(columns["familiar"], dtype="boolean")}, (*notes, CANNOT_JUDGE)
        columns |= {"familiar": columns["familiar"] & ~is_blank, "nearness": columns["nearness"] * ~is_blank}
        return ids, columns, unfamiliar_note(ids, columns["familiar"]) + notes

    def _read(
        self, new: tuple[Any, ...], name: str | None, n_jobs: int | None, lines: str | None = None
    ) -> tuple[list[str], Iterable[Any], np.ndarray, np.ndarray, tuple[str, ...]]:
        """The ids, what the rule takes of the items, which of them are blank and which unreadable, and the notes."""
        rule = self._parts.rule
        report(0.0, "Reading the items")
        ids: list[str] = []
        blocks: Iterable[Any] = ()
        notes: tuple[str, ...] = ()
        blank_ids, unread_ids = set[str](), set[str]()
        if new:
            batch = read_batch(self._parts, new, name, lines)
            ids, notes, unread_ids = batch.ids, batch.notes, batch.unread_ids
            blank_ids = batch.blank_ids | unread_ids
            blocks = batch.landmarks.place(batch.values, self._n_jobs if n_jobs is None else n_jobs, rule)
        elif self._is_loaded:
            raise InputError("A model's file does not hold the training data. Give predict the items to predict.")
        elif (data := self._data) is not None:
            rows = np.flatnonzero(data.codes < 0)
            ids = data.ids[rows].tolist()
            blank_ids = set.intersection(*(set(one.ids[blank_rows(one.originals)]) for one in data.parts.values()))
            blocks = rule.blocks(data, rows)
        is_blank, is_unread = (pd.Index(ids, dtype=object).isin(own) for own in (blank_ids, unread_ids))
        return ids, blocks, is_blank, is_unread, notes


def load_model(
    path: PathOrFile,
    *,
    similarity: Callable[..., float] | Mapping[str, Callable[..., float]] | None = None,
    transfer: Callable[[Any], Any] | None = None,
) -> Model:
    """Open a saved model. Nothing in the file is ever run.

    Parameters
    ----------
    path : path or binary file
        What `Model.save` wrote. A file that is damaged, foreign or from a newer release raises `InputError`.
    similarity : callable or dict of callables, optional
        Your own function again, if the model was fitted with one: it is not stored. With several, a dict by name.
    transfer : callable, optional
        The same for your own transfer function.

    Returns
    -------
    Model

    Examples
    --------
    >>> import io
    >>> import simlearn as sl
    >>> data = sl.Dataset.from_items(["aaaa", "aaab", "abaa", "zzzz", "zzyz", "yzzz"], [*"AAAZZZ"])
    >>> sl.fit(data, n_landmarks=2).save(file := io.BytesIO())
    >>> sl.load_model(file).predict(["zzzy"])["prediction"].tolist()
    ['Z']
    """
    return Model(file.from_file(path, similarity, transfer), _is_loaded=True)


def left_empty_below(min_confidence: float | None, predicted: pd.DataFrame) -> pd.DataFrame:
    if min_confidence is None:
        return predicted
    labels = _can_be_empty(predicted["prediction"])
    return predicted.assign(prediction=labels.mask(predicted["confidence"] < min_confidence))


def _emptied(labels: pd.Series, is_empty: pd.Series) -> pd.Series:
    return _can_be_empty(labels).mask(is_empty) if is_empty.any() else labels


def _can_be_empty(labels: pd.Series) -> pd.Series:
    """Whole numbers and booleans would otherwise turn into floats."""
    return labels.convert_dtypes() if labels.dtype.kind in "bi" else labels


def _refuse(name: str, given: Any) -> None:
    if given is not None:
        raise InputError(
            f"{name} needs classes, but this model predicts a number. Use its prediction interval instead."
        )


def _check_confidence(value: Any) -> None:
    if value is not None and (isinstance(value, bool) or not isinstance(value, Real) or not 0 <= float(value) <= 1):
        raise InputError(f"min_confidence must be a number from 0 to 1, such as 0.8, but it is {value!r}.")


def _typed(classes: tuple[Any, ...]) -> pd.Index:
    """Labels of one plain type get its dtype. A mixture stays objects, or 1 would become 1.0 beside 1.5."""
    is_plain = len(set(map(type, classes))) == 1 and type(classes[0]) in (bool, int, float, str)
    return pd.Index(list(classes), dtype=None if is_plain else object, tupleize_cols=False)


def inputs_of(model: Model) -> list[str]:
    """For each file of new items that the model takes, the name of a similarity that reads it."""
    names, inputs = list(model.needs), model._parts.inputs
    return [names[inputs.index(number)] for number in range(max(inputs) + 1)]


def _as_json(label: Any) -> Any:
    return label if isinstance(label, float) and np.isfinite(label) else str(label)
