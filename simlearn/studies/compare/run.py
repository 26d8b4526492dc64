"""Which of several similarities is best, and whether they do better together."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd

from simlearn.data import Combination, Dataset, side_by_side
from simlearn.data.combination import Aligned, align
from simlearn.data.splits import as_seed
from simlearn.errors import InputError
from simlearn.evaluate.folds import reusable
from simlearn.evaluate.held_out import HeldOut, hold_out
from simlearn.evaluate.predictions import ClassPredictions, Predictions
from simlearn.learn.landmark_method import LandmarkMethod
from simlearn.learn.rule import Rule
from simlearn.parallel import run_each
from simlearn.progress import Progress, each, reporting_to, step
from simlearn.solvers.linear_algebra import one_blas_thread
from simlearn.studies.compare.mixing import affordable, fitted_mix, on_all_items
from simlearn.studies.compare.result import (
    ALL,
    MIX,
    Checked,
    Comparison,
    Entry,
    ranked_by_check,
    summarise_comparison,
    with_drop_costs,
)
from simlearn.studies.goodness.study import GoodnessStudy

_COUNT_SIDE_BY_SIDE = 50
_MOST_DROPPED = 8
_ROWS_FOR_SHARES = 200


def compare_similarities(
    datasets: Mapping[str, Dataset] | Aligned,
    *,
    n_landmarks: int | str = "auto",
    learner: str = "l1-margin",
    class_weight: Any = "auto",
    cv: Any = 5,
    random_state: Any = 0,
    drop_costs: bool = False,
    max_items: int | None = None,
    n_jobs: int | None = None,
    progress: Progress | None = None,
) -> Comparison:
    """Score each similarity, all of them side by side (Theorem 4) and their convex mix, on the same folds.

    Each similarity and the mix get the check, and the model that `fit` makes.

    Parameters
    ----------
    datasets : dict of Dataset
        By name. They are matched by id, and only the items that all have are used.
    n_landmarks, class_weight
        As in `fit`. Under "auto", the row "all" has 50 landmarks.
    learner : str
        That of the row "all", which has random landmarks and no transfer function, as in the theorem. Its classes
        count equally. For a number, "l1-margin" stands for "lasso".
    drop_costs : bool
        Fit "all" again without each similarity.
    cv, random_state, max_items, n_jobs, progress
        As in `check_goodness`.

    Returns
    -------
    Comparison

    Examples
    --------
    >>> from sklearn.datasets import make_circles
    >>> X, y = make_circles(100, noise=0.05, factor=0.4, random_state=0)
    >>> datasets = {name: Dataset.from_items(X, y, similarity=name) for name in ("cosine", "rbf")}
    >>> compare_similarities(datasets, n_landmarks=10, cv=2).best
    'rbf'
    """
    share, seed = 0.7 if drop_costs else 1.0, as_seed(random_state)
    with reporting_to(progress):
        with step(0.0, 0.1):
            study = ComparisonStudy(datasets, n_landmarks, learner, class_weight, cv, seed, max_items, n_jobs)
        with step(0.1, share):
            result = study.report()
        with step(share, 1.0):
            return study.add_drop_costs(result) if drop_costs else result


@dataclass(frozen=True, eq=False)
class _Rows:
    """How each row of the table is scored. All get the same folds, since they have the same labels."""

    datasets: dict[str, Dataset]
    """By the row's name."""
    cv: Any
    seed: int
    default: LandmarkMethod
    theorem_4: LandmarkMethod

    def held_out(self, data: Dataset) -> HeldOut:
        return hold_out(data, self.cv, self.seed)

    def check(self, name: str, early: Callable[[Checked], None] | None = None) -> Checked:
        """`early` gets the score before the report, whose imports take a new process longer than the check does."""
        with step(doing=f"Checking {name}"):
            if name == ALL:
                return self._check_side_by_side()
            study = GoodnessStudy(self.datasets[name], self.cv, self.seed)
            if early is not None:
                with step(0.0, 0.0), one_blas_thread():
                    early(Checked(study.predictions, None, None))
            goodness = study.report()
            return Checked(
                study.predictions, study.r.predictions().one_vs_rest if study.data.classes else None, goodness
            )

    def entry(self, job: tuple[str, Checked]) -> Entry:
        name, checked = job
        held_out = self.held_out(data := self.datasets[name]).for_models()
        with step(doing=f"Fitting the model of {name}"):
            if name != ALL:
                model = held_out.model(self.default)
                return Entry(checked, model.predictions, model.count, model.count * len(data.parts))
            rule, found = held_out.fitted(self.theorem_4).rule, checked.predictions
            if not np.array_equal(found.scored.rows, held_out.scored.rows):
                [found] = held_out.predictions([self.theorem_4])
            count = len(rule.landmarks)
            return Entry(checked, found, count, count * len(data.parts), _shares(data, rule, held_out.rows))

    def without(self, name: str) -> Predictions:
        several = self.datasets[ALL]
        assert isinstance(several, Combination)
        with step(doing=f"Without {name}"):
            return self.held_out(several.without(name)).for_models().predictions([self.theorem_4])[0]

    def _check_side_by_side(self) -> Checked:
        """Theorem 4 has no R, so the verdict is that of its classifier."""
        found = self.held_out(self.datasets[ALL]).for_check().cross_validate(self.theorem_4)
        if not isinstance(found, ClassPredictions):
            return Checked(found, None, None)
        found = found.on_one_scale(np.ones(len(found.scored), dtype=bool))  # only the chosen class scores above 0
        return Checked(found, found.one_vs_rest, None)


class ComparisonStudy:
    """The comparison, kept open so that the cost of dropping each similarity can follow the first answer."""

    def __init__(
        self,
        datasets: Mapping[str, Dataset] | Aligned,
        n_landmarks: int | str = "auto",
        learner: str = "l1-margin",
        class_weight: Any = "auto",
        cv: Any = 5,
        seed: int = 0,
        max_items: int | None = None,
        n_jobs: int | None = None,
    ) -> None:
        self.aligned, self.n_jobs = align(datasets), n_jobs
        if len(self.aligned.members) < 2:
            raise InputError("There is only one similarity. Give at least two, or use check_goodness for one.")
        if taken := {ALL, MIX} & set(self.aligned.members):
            raise InputError(
                f"The name {min(taken)!r} is kept for a row of the result. Call that similarity otherwise."
            )
        self.whole = side_by_side(self.aligned)
        default = LandmarkMethod.of(self.whole.task, n_landmarks=n_landmarks, class_weight=class_weight)
        theorem_4 = LandmarkMethod.of(
            self.whole.task,
            n_landmarks=default.budget or _COUNT_SIDE_BY_SIDE,
            sampler="random",
            transfer=None,
            learner=learner,
        )
        self.data = data = affordable(self.whole, cv, seed, max_items, n_jobs)
        given = {} if isinstance(datasets, Aligned) else datasets
        singles = {name: _as_given(member, given.get(name)) for name, member in data.members.items()}
        cv = reusable(cv, data, seed)
        self._rows = _Rows({**singles, ALL: data}, cv, seed, default, theorem_4.uncalibrated())

    def report(
        self, known: dict[str, Entry] | None = None, so_far: Callable[[pd.DataFrame], None] | None = None
    ) -> Comparison:
        """`known` holds single similarities scored with the same options, by digest, and takes the new ones.

        The checks are quick and come first. After each, `so_far` gets the ranking of those that are done.
        """
        singles, held_out = self.data.members, self._rows.held_out(self.data)
        digests = {} if known is None else {name: data.digest for name, data in singles.items()}
        known = {} if known is None else known
        entries = {name: known[digest] for name, digest in digests.items() if digest in known}
        checked = {name: entry.checked for name, entry in entries.items()}
        new = [name for name in singles if name not in entries]

        def publish(done: dict[str, Checked]) -> None:
            if so_far is not None:
                so_far(ranked_by_check(done, self.data.task))

        first = new[:1] if so_far is not None and self.n_jobs is None else []
        with step(0.0, 0.03):
            for name in first:
                checked[name] = self._rows.check(name, lambda early: publish(checked | {first[0]: early}))
        with step(0.03, 0.15):
            rest = new[len(first) :]
            for name, check in zip(rest, run_each(_Rows.check, self._rows, rest, self.n_jobs), strict=True):
                checked[name] = check
                publish(checked)

        with step(0.15, 0.3, "Fitting the mix"):
            mix = fitted_mix(self.data, held_out.seed)
            fold_weights = np.array([mix.weights_on(train) for train, _ in each(held_out.splits)])
        rows = replace(self._rows, datasets=self._rows.datasets | {MIX: mix})
        with step(0.3, 0.5):
            checked |= zip((ALL, MIX), run_each(_Rows.check, rows, (ALL, MIX), self.n_jobs), strict=True)
        with step(0.5, 1.0):
            jobs = [(name, checked[name]) for name in (*new, ALL, MIX)]
            for (name, _), entry in zip(jobs, run_each(_Rows.entry, rows, jobs, self.n_jobs), strict=True):
                entries[name] = entry
                if name in digests:
                    known[digests[name]] = entry

        in_order = {name: entries[name] for name in (*singles, ALL, MIX)}
        notes = tuple(dict.fromkeys(held_out.for_check().data_notes + held_out.for_models().data_notes))
        return summarise_comparison(in_order, on_all_items(mix, self.whole), fold_weights, self.aligned.overlap, notes)

    def add_drop_costs(self, result: Comparison) -> Comparison:
        names = result.contributions.nlargest(_MOST_DROPPED, "share")["name"].tolist()
        without = run_each(_Rows.without, self._rows, names, self.n_jobs)
        result = with_drop_costs(result, dict(zip(names, without, strict=True)))
        if len(names) < len(self.data.members):
            note = f"The cost of dropping a similarity was measured for the {len(names)} that contribute most."
            return replace(result, notes=(*result.notes, note))
        return result


def _as_given(matched: Dataset, given: Dataset | None) -> Dataset:
    """The dataset itself, where matching it with the others changed nothing: it may know its model already."""
    if given is None or given.costly or not given.metadata.equals(matched.metadata):
        return matched
    own, shared = given._info, matched._info
    if shared.separation.kept_apart or (own.has_no_batch, own.separation.is_settled) != (
        shared.has_no_batch,
        shared.separation.is_settled,
    ):
        return matched
    facts = ("ids", "codes", "groups", "strata", "is_test")
    return given if all(np.array_equal(getattr(given, one), getattr(matched, one)) for one in facts) else matched


def _shares(data: Dataset, rule: Rule, rows: np.ndarray) -> np.ndarray:
    """The variance of the scores when one similarity varies and the others are held at their means, as shares."""
    values, width = data.to_landmarks(rows[:: 1 + len(rows) // _ROWS_FOR_SHARES], rule.landmarks), data.blend.width
    means = values.mean(axis=0)
    held, variances = np.tile(means, (len(values), 1)), np.empty(width)
    for one in range(width):
        held[:, one::width] = values[:, one::width]
        variances[one] = rule.task_scores(held).var(axis=0).sum()
        held[:, one::width] = means[one::width]
    return variances / variances.sum() if variances.sum() > 1e-20 else np.full(width, 1 / width)
