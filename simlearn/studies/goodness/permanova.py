"""PERMANOVA (Anderson 2001): how much of a distance's variance the labels explain. Nothing is held out."""

from dataclasses import dataclass

import numpy as np
from scipy import sparse

from simlearn.data.splits import stratified_sample
from simlearn.data.target import Target
from simlearn.errors import InputError
from simlearn.evaluate.held_out import HeldOut
from simlearn.evaluate.shuffling import shuffled_labels
from simlearn.progress import each, step
from simlearn.theory.scaling import centred

PERMUTATIONS = 999
_MOST_ITEMS, _MOST_SLOW_ITEMS = 2_000, 200


@dataclass(frozen=True)
class Permanova:
    """The figures of vegan's adonis2 and of scikit-bio's permanova.

    Attributes
    ----------
    pseudo_f, r2 : float
        The ratio of the mean squares between and within the classes, and the share of the squares that lies between.
    p_value : float
        From 999 shuffles of the labels. They keep each group whole, and stay within each stratum.
    items : int
        How many it rests on. Of very many, it takes a sample.
    """

    pseudo_f: float
    r2: float
    p_value: float
    items: int

    @property
    def sentence(self) -> str:
        return (
            f"PERMANOVA on {self.items:,} items gave pseudo-F = {self.pseudo_f:.1f}, R² = {self.r2:.3f} and "
            f"p = {self.p_value:.3g} ({PERMUTATIONS} permutations)."
        )


def permanova(held_out: HeldOut) -> Permanova:
    data, rng = held_out.data, np.random.default_rng(held_out.seed)
    if data.kind != "distance":
        raise InputError("PERMANOVA needs a distance, but this is a similarity.")
    rows = np.flatnonzero(data.codes >= 0)
    rows = np.sort(rows[stratified_sample(data.codes[rows], _MOST_SLOW_ITEMS if data.costly else _MOST_ITEMS, rng)])
    products = centred(data.raw_block(rows, rows), data.kind)
    labels, total = Target.of(data).labels[rows], np.trace(products)

    def explained(labels: np.ndarray) -> float:
        if data.values is not None:
            x = labels - labels.mean()
            return float(x @ products @ x / (x @ x))
        codes, each_item = np.unique(labels, return_inverse=True)[1], np.arange(len(rows))
        sums = sparse.csr_array((1 / np.bincount(codes)[codes], (codes, each_item))) @ products
        return float(sums[codes, each_item].sum())

    between, freedom = explained(labels), 1 if data.values is not None else len(np.unique(labels)) - 1
    with step(doing="Shuffling the labels for PERMANOVA"):
        by_chance = np.array([explained(shuffled_labels(data, rows, rng)) for _ in each(range(PERMUTATIONS))])
    with np.errstate(divide="ignore", invalid="ignore"):
        pseudo_f, r2 = between / freedom / (total - between) * (len(rows) - freedom - 1), between / total
    p_value = (1 + np.count_nonzero(by_chance >= between - 1e-9 * total)) / (1 + PERMUTATIONS)
    return Permanova(float(pseudo_f), float(r2), float(p_value), len(rows))
