"""Where a similarity fails, and what to do about it."""

from dataclasses import dataclass
from typing import Any

from simlearn.data import Dataset
from simlearn.data.splits import as_seed
from simlearn.progress import Progress, reporting_to, step
from simlearn.studies.diagnosis.next_steps import Step, next_steps
from simlearn.studies.diagnosis.suspects import ItemReview, review_items, review_residuals
from simlearn.studies.goodness.result import Goodness
from simlearn.studies.goodness.study import GoodnessStudy


@dataclass(frozen=True, eq=False)
class Diagnosis(ItemReview):
    """The items that a similarity gets wrong, and what to do next. It extends `ItemReview`.

    Attributes
    ----------
    next_steps : tuple of str
        Empty for a "good" verdict without a leak; otherwise at least one, if only to say that no cause was found.
    steps : tuple of Step
        The same, each with its cause and the options of `load` that take it.
    """

    next_steps: tuple[str, ...]
    steps: tuple[Step, ...]

    def _sentences(self) -> list[str]:
        return [self.summary, self.about_suspects, *self.next_steps, *self.notes]


def diagnose(
    data: Dataset,
    *,
    cv: Any = 5,
    random_state: Any = 0,
    max_items: int | None = None,
    n_jobs: int | None = None,
    progress: Progress | None = None,
) -> Diagnosis:
    """Run the goodness check, and say where it fails: likely mislabels, confused classes, and what to try next.

    For a number, it lists the worst residuals with their neighbours.

    Parameters
    ----------
    data : Dataset
        The items, their labels and the similarity.
    cv, random_state, max_items, n_jobs, progress
        As in `check_goodness`.

    Returns
    -------
    Diagnosis

    Examples
    --------
    >>> from sklearn.datasets import make_blobs
    >>> X, y = make_blobs(60, centers=[[0, 0], [9, 9]], random_state=0)
    >>> y[7] = 1 - y[7]
    >>> diagnose(Dataset.from_items(X, y)).suspects["id"].tolist()
    ['7']
    """
    with reporting_to(progress):
        with step(0.0, 0.3):
            study = GoodnessStudy(data, cv, as_seed(random_state), max_items, n_jobs)
        with step(0.3, 1.0):
            return diagnose_study(study)


def review_study(study: GoodnessStudy, goodness: Goodness) -> ItemReview:
    return (review_residuals if goodness.task == "regression" else review_items)(study, goodness)


def diagnose_study(
    study: GoodnessStudy,
    goodness: Goodness | None = None,
    *,
    review: ItemReview | None = None,
    loaded: Dataset | None = None,
) -> Diagnosis:
    """The diagnosis of an open study, with whatever has been made of it already.

    `loaded` is the data as it was read, where the study was given only the matrix of a costly similarity.
    """
    with step(0.0, 0.5):
        goodness = goodness or study.report()
    review = review or review_study(study, goodness)
    with step(0.5, 1.0):
        steps = next_steps(study, goodness, review, study.given if loaded is None else loaded)
    return Diagnosis(**vars(review), next_steps=tuple(one.sentence for one in steps), steps=steps)
