"""Studying a costly similarity: a sample of the items where need be, and each of its pairs computed once."""

from dataclasses import dataclass
from numbers import Integral

import numpy as np

from simlearn.data import Dataset
from simlearn.errors import InputError
from simlearn.learn.options import whole_number
from simlearn.progress import step

# Coarse steps, so that the noise of a timing seldom changes the sample.
_SAMPLE_SIZES = (3_000, 2_000, 1_000, 500, 250, 100)
_SECONDS_ON_ONE_CORE = 180
_LEAST_PER_CLASS = 5
_SECONDS_WORTH_WORKERS = 10


@dataclass(frozen=True, eq=False)
class PairPlan:
    """The items that a study will use, and what their pairs will cost."""

    rows: np.ndarray
    pairs: int
    seconds: float
    notes: tuple[str, ...]

    @property
    def is_long(self) -> bool:
        return self.seconds > _SECONDS_WORTH_WORKERS

    @property
    def estimate(self) -> str:
        minutes = self.seconds / 60
        time = f"{minutes:,.0f} minutes" if minutes >= 1.5 else f"{max(self.seconds, 2):.0f} seconds"
        return f"Comparing {len(self.rows):,} items takes {self.pairs:,} pairs, about {time} on one core."


def plan_pairs(
    data: Dataset, max_items: int | None = None, unlabelled: bool = False, cv: object = 5
) -> PairPlan | None:
    """None where the similarity is cheap. The sample does not depend on a study's seed, so studies share its pairs."""
    if not isinstance(data, Dataset):
        raise InputError(f"Expected a Dataset, from load, from_matrix or from_items, but got a {type(data).__name__}.")
    if not data.costly:
        return None

    def pairs_of(count: int) -> int:
        return count * (count + 1) // 2 if data.is_symmetric else count**2

    wanted = np.random.default_rng(0).permutation(np.flatnonzero((data.codes >= 0) | unlabelled))
    sizes = (min(len(wanted), _SAMPLE_SIZES[0]), *_SAMPLE_SIZES)
    affordable = [size for size in sizes if pairs_of(size) * data.seconds_per_pair <= _SECONDS_ON_ONE_CORE]
    size = max(affordable, default=_SAMPLE_SIZES[-1]) if max_items is None else whole_number("max_items", max_items)
    size = size if can_split_a_sample(cv) else len(wanted)
    rows = np.sort(wanted[_priority(data.codes[wanted])[:size]])
    note = f"The similarity is slow, so this rests on a sample of {size:,} of the {len(wanted):,} items (max_items)."
    pairs = pairs_of(len(rows))
    return PairPlan(
        rows, pairs, pairs * data.seconds_per_pair, (note,) if size < len(wanted) else unsampled_note(cv, max_items)
    )


def can_split_a_sample(cv: object) -> bool:
    """A number of folds or a splitter can. Index pairs and a PredefinedSplit speak of every labelled row."""
    return isinstance(cv, Integral | None) or (hasattr(cv, "split") and not hasattr(cv, "test_fold"))


def unsampled_note(cv: object, max_items: int | None) -> tuple[str, ...]:
    if max_items is None or can_split_a_sample(cv):
        return ()
    return ("max_items was not applied, since the splits given as cv name every labelled item.",)


def _priority(codes: np.ndarray) -> np.ndarray:
    """A few of each class, then the other labelled items, then the unlabelled, each in the order given."""
    by_class = np.argsort(codes, kind="stable")
    rank = np.empty(len(codes), dtype=int)
    rank[by_class] = np.arange(len(codes)) - np.searchsorted(codes[by_class], codes[by_class])
    return np.argsort(np.where(codes < 0, _LEAST_PER_CLASS + 1, np.minimum(rank, _LEAST_PER_CLASS)), kind="stable")


def precompute_pairs(
    data: Dataset, cv: object = 5, max_items: int | None = None, unlabelled: bool = False, n_jobs: int | None = None
) -> tuple[Dataset, np.ndarray]:
    """A dataset that is cheap to study, and the positions in `data` of its items."""
    plan = plan_pairs(data, max_items, unlabelled, cv)
    if plan is None:
        return data, np.arange(len(data))
    with step(doing=plan.estimate):
        return data.computed(plan.rows, plan.notes, n_jobs), plan.rows
