"""Which of several similarities is best, and whether they do better together."""

from collections.abc import Callable, Mapping
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from simlearn.data import Combination, Dataset, side_by_side
from simlearn.data.combination import Aligned, align
from simlearn.data.splits import as_seed, reusable
from simlearn.errors import InputError
from simlearn.evaluate.change import Mistakes
from simlearn.evaluate.cross_fit import run_each
from simlearn.evaluate.held_out import hold_out
from simlearn.learn.options import Recipe, whole_number
from simlearn.progress import Progress, part, saying, silent
from simlearn.studies.compare.mixing import affordable, fitted_mix, handed_on
from simlearn.studies.compare.result import ALL, MIX, Comparison, ranked_by_check, summarise_comparison, with_drop_costs
from simlearn.studies.compare.scoring import Checked, Scorer, SimilarityScore

_MOST_DROPPED = 8


def compare_similarities(
    datasets: Mapping[str, Dataset] | Aligned,
    *,
    n_landmarks: int = 50,
    learner: str = "l1-margin",
    cv: Any = 5,
    random_state: Any = 0,
    drop_costs: bool = False,
    max_items: int | None = None,
    n_jobs: int | None = None,
    progress: Progress = silent,
) -> Comparison:
    """Score each similarity, all of them side by side (Theorem 4) and their convex mix, on the same folds.

    Parameters
    ----------
    datasets : dict of Dataset
        By name. They are matched by id, and only the items that all have are used.
    n_landmarks, learner
        Of every classifier. All have the same random landmarks and no transfer function, as in the theorem.
        For a number they are regressors, and "l1-margin" stands for "lasso".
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
    share = 0.6 if drop_costs else 1.0
    seed, first = as_seed(random_state), part(progress, 0.0, share)
    study = ComparisonStudy(datasets, n_landmarks, learner, cv, seed, max_items, n_jobs, part(first, 0.0, 0.1))
    result = study.report(part(first, 0.1, 1.0))
    return study.add_drop_costs(result, part(progress, share, 1.0)) if drop_costs else result


class ComparisonStudy:
    """The comparison, kept open so that the cost of dropping each similarity can follow the first answer."""

    def __init__(
        self,
        datasets: Mapping[str, Dataset] | Aligned,
        n_landmarks: int = 50,
        learner: str = "l1-margin",
        cv: Any = 5,
        seed: int = 0,
        max_items: int | None = None,
        n_jobs: int | None = None,
        progress: Progress = silent,
    ) -> None:
        self.aligned, self.n_jobs = align(datasets), n_jobs
        if len(self.aligned.members) < 2:
            raise InputError("There is only one similarity. Give at least two, or use check_goodness for one.")
        if taken := {ALL, MIX} & set(self.aligned.members):
            raise InputError(
                f"The name {min(taken)!r} is kept for a row of the result. Call that similarity otherwise."
            )
        self.whole = side_by_side(self.aligned)
        recipe = Recipe.of("random", None, learner, task=self.whole.task).at(whole_number("n_landmarks", n_landmarks))
        self.data = data = affordable(self.whole, cv, max_items, False, n_jobs, progress)
        cv = reusable(cv, data.codes, data.groups, seed)
        self.scorer = Scorer(hold_out(data, cv, seed, scorable_only=True), cv, recipe)

    def report(
        self,
        progress: Progress = silent,
        known: dict[str, SimilarityScore] | None = None,
        so_far: Callable[[pd.DataFrame], None] | None = None,
    ) -> Comparison:
        """`known` holds single similarities scored with the same options, by digest, and takes the new ones.

        The checks are quick and come first. After each, `so_far` gets the ranking of those that are done.
        """
        holdout, singles = self.scorer.holdout, self.data.members
        digests = {} if known is None else {name: data.digest for name, data in singles.items()}
        if known is None:
            known = {}
        found = {name: known[digest] for name, digest in digests.items() if digest in known}
        unknown, checked = [name for name in singles if name not in found], {}
        checks = run_each(_check, (self.scorer, self.data), unknown, self.n_jobs, part(progress, 0.0, 0.2))
        for name, check in zip(unknown, checks, strict=True):
            checked[name] = check
            if so_far is not None:
                so_far(ranked_by_check({name: one.evidence for name, one in (found | checked).items()}, self.data.task))

        progress(0.2, "Fitting the mix")
        mix, fold_weights = fitted_mix(self.data, holdout.seed), []
        for done, (train, _) in enumerate(holdout.training_splits(), start=1):
            progress(0.2 + 0.2 * done / (len(holdout.splits) + 1), "Fitting the mix without each fold")
            fold_weights.append(mix.weights_on(train))

        names, new = [*singles, ALL, MIX], [*unknown, ALL, MIX]
        scores = run_each(_score, (self.scorer, self.data, mix, checked), new, self.n_jobs, part(progress, 0.4, 1.0))
        for name, score in zip(new, scores, strict=True):
            found[name] = score
            if name in digests:
                known[digests[name]] = score
        in_order = {name: found[name] for name in names}
        mix = handed_on(mix, self.whole)
        return summarise_comparison(in_order, holdout, mix, np.array(fold_weights), self.aligned.overlap)

    def add_drop_costs(self, result: Comparison, progress: Progress = silent) -> Comparison:
        names = result.contributions.nlargest(_MOST_DROPPED, "share")["name"].tolist()
        without = run_each(_without, (self.scorer, self.data), names, self.n_jobs, progress)
        result = with_drop_costs(result, dict(zip(names, without, strict=True)))
        if len(names) < len(self.data.members):
            note = f"The cost of dropping a similarity was measured for the {len(names)} that contribute most."
            return replace(result, notes=(*result.notes, note))
        return result


def _check(shared: tuple[Scorer, Combination], name: str, progress: Progress) -> Checked:
    scorer, data = shared
    return scorer.check(data.members[name], saying(progress, f"Checking {name}"))


def _score(
    shared: tuple[Scorer, Combination, Combination, dict[str, Checked]], name: str, progress: Progress
) -> SimilarityScore:
    scorer, data, mix, checked = shared

    def report(share: float, doing: str) -> None:
        progress(share, f"{name}: {doing}")

    if name == ALL:
        return scorer.side_by_side(data, report)
    return scorer.one(mix if name == MIX else data.members[name], report, checked.get(name))


def _without(shared: tuple[Scorer, Combination], name: str, progress: Progress) -> Mistakes:
    scorer, data = shared
    return scorer.predict(data.without(name), saying(progress, f"Without {name}")).mistakes
