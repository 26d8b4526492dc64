"""Which unlabelled items to label next."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from scipy.spatial.distance import cdist

from simlearn.data import Dataset
from simlearn.data.sources.pair_memo import pairs_on
from simlearn.data.splits import as_seed
from simlearn.errors import InputError, name_some
from simlearn.evaluate.folds import all_labels
from simlearn.learn.calibration import probabilities
from simlearn.learn.curved import Curved
from simlearn.learn.landmark_method import LandmarkMethod
from simlearn.learn.options import whole_number
from simlearn.learn.rule import LandmarkPredictor
from simlearn.progress import Progress, reporting_to, step
from simlearn.results.plain import Result

ENDS = ("high", "low")

_CANDIDATES_PER_PICK, _MOST_SUGGESTED = 5, 500
_LANDMARKS, _MOST_KNOWN, _CANDIDATES_WITHOUT_A_LEAD = 100, 1_500, 1_000
# A label's noise, as a share of an item's variance. It keeps near-duplicates from making the kernel singular.
_NOISE = 0.1


@dataclass(frozen=True, eq=False)
class Suggestions(Result):
    """Unlabelled items, best first.

    Attributes
    ----------
    summary : str
        What they were picked for.
    items : DataFrame
        Each one's id, and what the labels so far predict for it.
    """

    summary: str
    items: pd.DataFrame

    def to_frame(self) -> pd.DataFrame:
        return self.items.copy()


def suggest_items(
    data: Dataset,
    count: int = 10,
    find: Any = None,
    *,
    n_jobs: int | None = None,
    random_state: Any = 0,
    progress: Progress | None = None,
) -> Suggestions:
    """Pick the unlabelled items to label next. The picks are spread out, so that no two teach the same.

    They are no random sample: a score on them is no estimate for other items.

    Parameters
    ----------
    data : Dataset
        With some unlabelled items. Without any label, the picks cover the items.
    count : int
        How many to pick, up to 500.
    find : optional
        A class to find more of; for a number, "high" or "low". By default, the picks are those that teach the most.
    n_jobs, random_state, progress
        As in `check_goodness`.

    Returns
    -------
    Suggestions

    Examples
    --------
    >>> data = Dataset.from_items([[0], [1], [2], [5], [8], [9], [10]], ["a", "a", None, None, None, "b", "b"])
    >>> suggest_items(data, 1).to_frame()["id"].tolist(), suggest_items(data, 1, find="b").to_frame()["id"].tolist()
    (['3'], ['4'])
    """
    if not isinstance(data, Dataset):
        raise InputError(f"Expected a Dataset, from load, from_matrix or from_items, but got a {type(data).__name__}.")
    if whole_number("count", count) > _MOST_SUGGESTED:
        raise InputError(f"At most {_MOST_SUGGESTED} items are suggested at once, but count is {count:,}.")
    data, seed, wanted = data.named_by_index(), as_seed(random_state), _wanted(data, find)
    rng, known = np.random.default_rng(seed), np.flatnonzero(data.codes >= 0)
    if not len(pool := rng.permutation(np.flatnonzero(data.codes < 0))):
        raise InputError("Every item has a label, so there is none to suggest. Add items with an empty label.")
    count, worth, predicted = min(int(count), len(pool)), None, None
    candidates = np.arange(min(len(pool), max(_CANDIDATES_WITHOUT_A_LEAD, count)))
    with reporting_to(progress), pairs_on(n_jobs):
        if len(known):
            with step(0.0, 0.8):
                method = LandmarkMethod.of(data.task, n_landmarks=_LANDMARKS)
                predictor = method.fit(all_labels(data, 5, seed))
                scores = predictor.scores(data, pool)
            classes = np.fromiter(data.classes, dtype=object)
            predicted = classes[predictor.classes[scores.argmax(axis=1)]] if data.classes else scores[:, 0]
            if wanted is not None:
                worth = _worth(predictor, scores, wanted)
                candidates = np.argsort(-worth, kind="stable")[: _CANDIDATES_PER_PICK * count]
                worth = worth[candidates]
            elif data.classes:
                second, first = np.partition(scores, -2, axis=1)[:, -2:].T
                candidates = np.argsort(first - second, kind="stable")[: _CANDIDATES_PER_PICK * count]
        with step(0.8, 1.0, "Spreading the picks"):
            covariance = _covariance(data, pool[candidates], known if worth is None else known[:0], rng)
            picks = candidates[_pick(covariance, count, worth)]
    items = pd.DataFrame({"id": data.ids[pool[picks]]})
    return Suggestions(
        _summary(data, count, find), items if predicted is None else items.assign(prediction=predicted[picks])
    )


def _wanted(data: Dataset, find: Any) -> int | None:
    """The code of a class; or for a number, the sign of the end that is sought."""
    if find is None:
        return None
    options = ENDS if data.task == "regression" else data.classes
    if (place := next((n for n, own in enumerate(options) if str(own) == str(find) or own == find), None)) is None:
        choices = f"Choose one of: {name_some(options, 10)}." if options else "No item has a label yet."
        raise InputError(f"Cannot find {find!r}. {choices}")
    return 1 - 2 * place if data.task == "regression" else place


def _worth(predictor: LandmarkPredictor, scores: np.ndarray, wanted: int) -> np.ndarray:
    """From 0 to 1: the chance of the class, or how near the number lies to the wanted end."""
    if predictor.rule.spread is not None:
        values = wanted * scores[:, 0]
        return (values - values.min()) / (np.ptp(values) or 1.0) + 1e-9
    if wanted not in predictor.classes:
        raise InputError("No training item has that class, so more of it cannot be sought.")
    return probabilities(scores, predictor.unit)[:, list(predictor.classes).index(wanted)] + 1e-300


def _covariance(data: Dataset, candidates: np.ndarray, known: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """Among the candidates once the `known` are labelled, for a Gaussian process in the landmark space."""
    rows = np.append(candidates, rng.permutation(known)[:_MOST_KNOWN])
    if data.links is not None:  # few items have a link to a landmark, so an item is placed by all its links
        from sklearn.metrics.pairwise import cosine_similarity

        kernel = cosine_similarity(data.links.values[rows])
        np.fill_diagonal(kernel, 1.0)
    else:
        everyone = rng.permutation(len(data))
        sample, landmarks = everyone[:_CANDIDATES_WITHOUT_A_LEAD], everyone[:_LANDMARKS]
        places = Curved(width=0.5).fit(data.block(sample, landmarks), 0, 0).place(data.block(rows, landmarks))
        kernel = np.exp(-cdist(places, places, "sqeuclidean"))
    count = len(candidates)
    among_known, across = kernel[count:, count:] + _NOISE * np.eye(len(rows) - count), kernel[count:, :count]
    return kernel[:count, :count] - across.T @ np.linalg.solve(among_known, across)


def _pick(covariance: np.ndarray, count: int, worth: np.ndarray | None) -> list[int]:
    """Each pick lowers the others' variance most; or it has the most `worth`, times the variance that it has left."""
    picks: list[int] = []
    for _ in range(count):
        variances = np.maximum(covariance.diagonal(), 0) + _NOISE
        gains = (covariance**2).sum(axis=0) / variances if worth is None else worth * np.sqrt(variances)
        gains[picks] = -np.inf
        picks.append(best := int(gains.argmax()))
        covariance -= np.outer(covariance[best], covariance[best]) / variances[best]
    return picks


def _summary(data: Dataset, count: int, find: Any) -> str:
    advice = "Label this item next" if count == 1 else f"Label these {count} items next"
    if find is not None:
        return f"{advice}, to find " + (f"{find} values." if data.task == "regression" else f"more of {str(find)!r}.")
    return f"{advice}, to " + ("teach the model the most." if (data.codes >= 0).any() else "cover the data.")
