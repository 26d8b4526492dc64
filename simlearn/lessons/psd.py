"""Lesson 3: being good and being a kernel are different things."""

from dataclasses import dataclass, field

import numpy as np
import pandas as pd
from scipy.spatial.distance import cdist

from simlearn.data import Dataset
from simlearn.lessons import shapes
from simlearn.lessons.entry import SEED, Lesson, Outcome, Setting
from simlearn.similarities import SIMILARITIES
from simlearn.studies.goodness.check import check_goodness
from simlearn.theory.kernel import KERNEL_NEGATIVE_SHARE, negative_share, spectrum

_ITEMS = 160
_NOISE = 0.08
_KERNELS = {name: SIMILARITIES[name].description for name in ("linear", "cosine", "polynomial", "rbf")}
_VERDICTS = {"good": "good", "weak": "only weakly good", "not good": "not good", "undecided": "undecided"}


@dataclass(frozen=True, eq=False)
class Psd(Outcome):
    """`table` has a row for the threshold similarity and one for the kernel, and the tuples are in that order."""

    spectra: tuple[np.ndarray, ...] = field(repr=False)
    """The eigenvalues, largest first, over the largest."""
    items: tuple[pd.DataFrame, ...] = field(repr=False)
    """Every item, with its held-out margin."""


def compute(shape: str, kernel: str, reach: float, seed: int) -> Psd:
    points, codes = shapes.shape(shape, _ITEMS, _NOISE, 0.5, np.random.default_rng(seed))
    datasets = {
        f"“closer than {reach:g}”": Dataset.from_matrix((cdist(points, points) < reach).astype(float), codes),
        f"the {kernel} kernel": Dataset.from_items(points, codes, similarity=kernel),
    }
    everything = np.arange(_ITEMS)
    spectra = [spectrum(data.raw_block(everything, everything)) for data in datasets.values()]
    checks = [check_goodness(data, random_state=seed) for data in datasets.values()]
    table = pd.DataFrame(
        {
            "similarity": list(datasets),
            "negative_share": [negative_share(values) for values in spectra],
            "verdict": [check.verdict for check in checks],
            "balanced_error": [check.balanced_error for check in checks],
        }
    )
    is_psd = (table["negative_share"] <= KERNEL_NEGATIVE_SHARE).tolist()
    first, second = (
        f"{name} is {'PSD' if psd else 'not PSD'} and, for these labels, {_VERDICTS[check.verdict]} "
        f"({check.balanced_error:.0%} held-out error)"
        for name, psd, check in zip(datasets, is_psd, checks, strict=True)
    )
    return Psd(
        summary=f"The similarity {first}. {second[0].upper()}{second[1:]}.",
        holds=is_psd == [False, True] and table["verdict"].tolist() == ["good", "not good"],
        table=table,
        spectra=tuple(values / values[0] for values in spectra),
        items=tuple(shapes.placed(points, codes, margin=check.margins) for check in checks),
    )


LESSON = Lesson(
    name="psd",
    title="Good is not the same as PSD",
    description="An indefinite similarity can be good, and a kernel can be useless.",
    explanation=(
        "A kernel is PSD: no eigenvalue of its matrix is below 0. That is a fact about K alone, whereas (ε, γ, τ)-"
        "goodness is about K and the labels ℓ together. “1 if close, else 0” is no kernel, and Definition 1 does not "
        "mind. Theorem 3 gives the link: a kernel that separates the labels by a large margin is also a good "
        "similarity, at some loss in γ and τ."
    ),
    to_try="Switch to blobs. The kernel is as PSD as before, and now it is good.",
    settings=(
        Setting("shape", "Shape", "How the two classes lie in the plane.", tuple(shapes.SHAPES), "rings"),
        Setting("kernel", "Kernel", "A similarity that is always PSD.", tuple(_KERNELS), "linear", _KERNELS),
        Setting(
            "reach",
            "Closer than",
            "The other similarity is 1 for two items within this distance, and 0 otherwise.",
            (0.05, 0.1, 0.2, 0.3, 0.5, 0.8, 1.2, 2),
            0.5,
        ),
        SEED,
    ),
    compute=compute,
)
