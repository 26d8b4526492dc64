"""A first look at the similarity itself: the matrix ordered by class, and its spectrum."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from simlearn.data import Dataset
from simlearn.data.item_info import classes_or_ranges
from simlearn.data.splits import stratified_sample
from simlearn.progress import Progress, report, reporting_to
from simlearn.results.plain import Result
from simlearn.theory.kernel import KERNEL_NEGATIVE_SHARE, negative_share, spectrum

_MOST_ITEMS = 1_000
_COSTLY_ITEMS = (30, 200)
_SECONDS_IF_COSTLY = 4
_MOST_CELLS_ACROSS = 300
_BANDS, _COSTLY_BANDS = 10, 30


@dataclass(frozen=True, eq=False)
class Overview(Result):
    """The matrix ordered by class, and its spectrum.

    Attributes
    ----------
    summary, pooling : str
        Whether it is a kernel; and how the picture departs from one cell per pair, if it does.
    cells, cell_names
        K in [-1, 1], and each row's name. Past a few hundred items, a cell is a mean over a few of one class.
    class_sizes : dict
        The cells across of each class, or range of a number, in order; None is the unlabelled.
    eigenvalues, negative_share
        The spectrum, and the share of it that is negative.
    """

    summary: str
    cells: np.ndarray
    cell_names: list[str]
    class_sizes: dict[Any, int]
    pooling: str
    eigenvalues: np.ndarray
    negative_share: float

    def to_frame(self) -> pd.DataFrame:
        return pd.DataFrame({"rank": np.arange(1, len(self.eigenvalues) + 1), "eigenvalue": self.eigenvalues})


def overview(data: Dataset, *, random_state: int = 0, progress: Progress | None = None) -> Overview:
    """A first look at a similarity as it was given, or at a distance turned round and double-centred.

    Parameters
    ----------
    data : Dataset
        The items, their labels and the similarity.
    random_state, progress
        As in `check_goodness`.

    Returns
    -------
    Overview

    Examples
    --------
    >>> from sklearn.datasets import load_iris
    >>> data = Dataset.from_items(*load_iris(return_X_y=True))
    >>> overview(data).cells.shape
    (150, 150)
    """
    codes, classes = classes_or_ranges(data)
    codes = np.where(codes < 0, len(classes), codes)
    most = _MOST_ITEMS
    if data.costly:
        most = int(np.clip((_SECONDS_IF_COSTLY / max(data.seconds_per_pair, 1e-9)) ** 0.5, *_COSTLY_ITEMS)) // 10 * 10
    rows = stratified_sample(codes, most, np.random.default_rng(random_state))
    rows = rows[np.argsort(codes[rows], kind="stable")]
    raw = np.empty((len(rows), len(rows)))
    band = 1 + len(rows) // (_COSTLY_BANDS if data.costly else _BANDS)
    with reporting_to(progress):
        for start in range(0, len(rows), band):
            report(0.8 * start / len(rows), "Comparing the items")
            raw[start : start + band] = data.raw_block(rows[start : start + band], rows)
        report(0.8, "Finding the spectrum")

    centred = raw.mean(axis=0) + raw.mean(axis=1)[:, None] - raw.mean() - raw
    eigenvalues = spectrum(centred if data.kind == "distance" else raw)
    share = negative_share(eigenvalues)
    subject = "The similarity behind this distance" if data.kind == "distance" else "This similarity"
    if share > KERNEL_NEGATIVE_SHARE:
        summary = f"{subject} is not a kernel: {share:.1%} of its spectrum is negative. Landmarks do not need one."
    else:
        summary = f"{subject} has no negative spectrum to speak of ({share:.2%})."

    present, firsts, sizes = np.unique(codes[rows], return_index=True, return_counts=True)
    per_cell = -(-len(rows) // _MOST_CELLS_ACROSS)
    runs = [np.arange(first, first + size, per_cell) for first, size in zip(firsts, sizes, strict=True)]
    starts = np.concatenate(runs)
    widths = np.diff(starts, append=len(rows))
    cells = np.add.reduceat(np.add.reduceat(data.scale(raw), starts), starts, axis=1) / np.outer(widths, widths)
    names = [
        f"{name} and {width - 1} more" if width > 1 else name
        for name, width in zip(data.ids[rows[starts]], widths, strict=True)
    ]
    pooling = f"A sample of {len(rows):,} of the {len(data):,} items. " if len(rows) < len(data) else ""
    pooling += f"Each cell is the mean over up to {per_cell} x {per_cell} pairs." if per_cell > 1 else ""
    class_sizes = {(*classes, None)[code]: len(run) for code, run in zip(present, runs, strict=True)}
    return Overview(summary, cells, names, class_sizes, pooling.strip(), eigenvalues, share)
