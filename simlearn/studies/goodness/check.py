"""The goodness check: is this similarity (epsilon, gamma, tau)-good for these labels?"""

from dataclasses import replace
from numbers import Integral, Real
from typing import Any

import numpy as np

from simlearn.data import Dataset
from simlearn.data.item_info import refuse_for_numbers
from simlearn.data.splits import as_seed
from simlearn.data.target import TIE, Target
from simlearn.errors import InputError
from simlearn.evaluate.shuffling import shuffled_labels
from simlearn.parallel import run_each
from simlearn.progress import Progress, reporting_to, step
from simlearn.studies.goodness.cautions import Recheck
from simlearn.studies.goodness.kernel_check import check_kernel
from simlearn.studies.goodness.pair_check import check_pairs, single_transfer
from simlearn.studies.goodness.permanova import permanova as run_permanova
from simlearn.studies.goodness.result import Goodness
from simlearn.studies.goodness.study import GoodnessStudy


def check_goodness(
    data: Dataset,
    *,
    gamma: float | None = None,
    tau: float | None = None,
    transfer: Any = None,
    cv: Any = 5,
    random_state: Any = 0,
    focus: Any = None,
    loss: str = "hinge",
    curves: bool = False,
    kernel: bool = False,
    probe: str = "auto",
    permutations: int = 0,
    permanova: bool = False,
    max_items: int | None = None,
    n_jobs: int | None = None,
    progress: Progress | None = None,
) -> Goodness:
    """Say whether a similarity is good for the labels, from held-out items.

    For a number as the target, `gamma`, `tau`, `transfer`, `focus`, `loss`, `curves` and `kernel` are refused.

    Parameters
    ----------
    data : Dataset
        The items, their labels and the similarity.
    gamma, tau : float, optional
        The margin at which epsilon is reported, and the least share of items in R. Neither affects the verdict.
    transfer : str or callable, optional
        Add Kar and Jain's goodness under this transfer function.
    cv : int, splitter or list of (train, test) pairs
        The folds, over the labelled rows. A fixed split in the data takes their place.
    random_state : int
        The seed of the folds and samples.
    focus : optional
        The class whose triple is reported. By default, the one with the lowest recall.
    loss : str
        The loss of Kar and Jain's goodness.
    curves, kernel : bool
        Add epsilon against gamma; add Definition 2, if the similarity is a kernel.
    probe : {"auto", "r", "sharpened", "neighbours"}
        What predicts the labels for the verdict. By default, each fold takes the best on its training items.
    permutations : int
        Find the p-value by running the check on this many shuffles of the labels, not by formula.
    permanova : bool
        Add PERMANOVA's pseudo-F, R² and p. It needs a distance.
    max_items : int, optional
        How many items a slow similarity is computed on. By default, a few minutes' worth.
    n_jobs : int, optional
        The number of workers, or -1 for one per core.
    progress : callable, optional
        Called with the share done and what is being done.

    Returns
    -------
    Goodness

    Examples
    --------
    >>> from sklearn.datasets import make_circles
    >>> check_goodness(Dataset.from_items(*make_circles(200, noise=0.05, factor=0.4, random_state=0))).verdict
    'good'
    """
    options = {"gamma": gamma, "tau": tau, "transfer": transfer, "focus": focus, "loss": loss, "probe": probe}
    shared = {"cv": cv, "random_state": random_state, "max_items": max_items, "n_jobs": n_jobs}
    further: dict[str, Any] = {"curves": curves, "kernel": kernel, "permutations": permutations, "permanova": permanova}
    with reporting_to(progress):
        return open_check(data, **options, **shared, **further)[1]


def open_check(
    data: Dataset,
    *,
    gamma: float | None,
    tau: float | None,
    transfer: Any,
    cv: Any,
    random_state: Any,
    focus: Any,
    loss: str,
    kernel: bool,
    max_items: int | None,
    n_jobs: int | None,
    curves: bool = False,
    probe: str = "auto",
    permutations: int = 0,
    permanova: bool = False,
) -> tuple[GoodnessStudy, Goodness]:
    """`check_goodness`, with the study that it ran, for a caller who has more to ask."""
    for name, value, most in (("gamma", gamma, np.inf), ("tau", tau, 1.0)):
        if value is not None and not (isinstance(value, Real) and 0 < float(value) <= most and np.isfinite(value)):
            raise InputError(f"{name} must be above 0{' and at most 1' if most == 1 else ''}, but it is {value!r}.")
    function = single_transfer(transfer, loss)
    if isinstance(data, Dataset):
        refuse_for_numbers(data, gamma=gamma, tau=tau, transfer=transfer, focus=focus, kernel=kernel, curves=curves)
        refuse_for_numbers(data, loss=loss != "hinge")
    if isinstance(permutations, bool) or not isinstance(permutations, Integral) or permutations < 0:
        raise InputError(f"permutations must be a whole number from 0 up, but it is {permutations!r}.")
    share = 0.8 / (1 + permutations)
    with step(0.0, share / 3):
        study = GoodnessStudy(data, cv, as_seed(random_state), max_items, n_jobs, probe)
    with step(share / 3, share):
        result = study.report(gamma, tau, focus)
    if permutations:
        with step(share, 0.8):
            result = replace(result, p_value=permutation_p_value(study, int(permutations), n_jobs))
    if permanova:
        with step(0.8, 0.8):
            result = replace(result, permanova=run_permanova(study.held_out))
    if data.task == "regression":
        return study, result
    code = study.held_out.code_of(result.focus.label)
    with step(0.8, 0.9):
        pairs = None if function is None else check_pairs(study.r, code, function, loss)
        as_a_kernel = check_kernel(study.r, code) if kernel else None
    with step(0.9, 1.0):
        lines = study.curves(code) if curves else None
    return study, replace(result, pair_goodness=pairs, kernel_goodness=as_a_kernel, curves=lines)


def permutation_p_value(study: GoodnessStudy, count: int, n_jobs: int | None = None) -> float:
    """The true labels count as one of the shuffles, so it is never below 1 / (count + 1)."""
    shared = study.data, study.held_out.rows, study.held_out.seed, study.again
    by_chance = np.array(list(run_each(_shuffled_score, shared, range(count), n_jobs)))
    return (1 + int(np.count_nonzero(by_chance >= study.predictions.score - TIE))) / (1 + count)


def _shuffled_score(shared: tuple[Dataset, np.ndarray, int, Recheck], number: int) -> float:
    data, rows, seed, check = shared
    labels, rng = Target.of(data).labels.copy(), np.random.default_rng([seed, number])
    labels[rows] = shuffled_labels(data, rows, rng)
    info = replace(data._info, codes=labels) if data.classes else data._info.with_values(labels)
    with step(doing="Shuffling the labels"):
        return check(data._with_info(info)).score
