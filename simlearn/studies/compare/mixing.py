"""Fitting the weights of a mix to some rows of several similarities."""

from collections.abc import Mapping
from functools import lru_cache, partial
from typing import Any

import numpy as np

from simlearn.data import Combination, Dataset, side_by_side
from simlearn.data.splits import assign_folds, one_vs_rest, population_weights, stratified_sample
from simlearn.data.target import Target
from simlearn.evaluate.costly import precompute_pairs
from simlearn.evaluate.leaks import without_leaks
from simlearn.solvers.linear_algebra import one_blas_thread
from simlearn.theory.mix import fit_mix, stack_mix

_MOST_ROWS = 800
_FOLDS = 4
_CELLS_KEPT = 60_000_000


def mix_of(datasets: Mapping[str, Dataset], seed: int = 0) -> Combination:
    """The mix that a comparison of these datasets hands on."""
    whole = side_by_side(datasets)
    return on_all_items(fitted_mix(affordable(whole, 5, seed), seed), whole)


def affordable(
    several: Combination, cv: Any, seed: int, max_items: int | None = None, n_jobs: int | None = None
) -> Combination:
    """With the pairs of slow similarities computed, and with the folds that all the similarities share."""
    data = without_leaks(precompute_pairs(several, cv, max_items, False, n_jobs)[0], cv, seed)
    assert isinstance(data, Combination)
    return data


def on_all_items(mix: Combination, whole: Combination) -> Combination:
    """A mix of a costly similarity's sampled values, as one of all items under the real similarities."""
    return whole.mixed(mix.weights, mix.weigh) if whole.costly else mix


def fitted_mix(several: Combination, seed: int) -> Combination:
    """The mix fitted to every label outside a fixed test split. It knows how to fit itself again to fewer."""
    weigh = partial(_weigh, seed=seed)
    is_known = several.codes >= 0 if several.is_test is None else (several.codes >= 0) & ~several.is_test
    return several.mixed(weigh(several, np.flatnonzero(is_known)), weigh)


@one_blas_thread()
def _weigh(several: Combination, rows: np.ndarray, seed: int) -> np.ndarray:
    rng, members = np.random.default_rng(seed), list(several.members.values())
    sample = stratified_sample(several.codes[rows], _MOST_ROWS, rng)
    mass, rows = population_weights(several.codes[rows], sample), rows[sample]
    codes, groups = several.codes[rows], None if several.groups is None else several.groups[rows]
    if len(np.unique(codes)) < 2 or (groups is not None and len(np.unique(groups)) < 2):
        return several.even_weights  # nothing can be held out

    @lru_cache(_CELLS_KEPT // len(rows) ** 2)
    def matrix(position: int) -> np.ndarray:
        return members[position].block(rows, rows)

    if several.values is not None:
        strata = None if several.strata is None else several.strata[rows]
        return stack_mix(matrix, several.even_weights, several.values[rows], groups, strata)
    folds, even = assign_folds(codes, groups, _FOLDS, rng), Target.of(several).even_weights(rows)
    return fit_mix(matrix, several.even_weights, one_vs_rest(codes).T, folds, mass, even)
