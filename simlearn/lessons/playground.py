"""Lesson 1: the whole method, on points in the plane."""

from dataclasses import dataclass, field
from typing import Any

import numpy as np
import pandas as pd

from simlearn.data import Dataset
from simlearn.evaluate.held_out import hold_out
from simlearn.learn.landmark_method import LandmarkMethod
from simlearn.learn.options import SAMPLER_CHOICES
from simlearn.learn.rule import Rule
from simlearn.learn.transfers import TRANSFERS
from simlearn.lessons import shapes
from simlearn.lessons.entry import SEED, Lesson, Outcome, Setting
from simlearn.lessons.shapes import balanced_error
from simlearn.similarities import SIMILARITIES
from simlearn.studies.embedding import view_embedding

_ITEMS = 400
_GRID = 60
_SIMILARITIES = {
    entry.name: entry.description for entry in SIMILARITIES if "numbers" in entry.suits and not entry.costly
}
# With two classes, a slope for each class is one slope.
_TRANSFERS = {option.name: option.description for option in TRANSFERS if option.name != "ftune-m"}


@dataclass(frozen=True, eq=False)
class Playground(Outcome):
    items: pd.DataFrame = field(repr=False)
    """Each held-out item: x, y, code, margin, and its place in the embedding, `score` and `rest`."""
    landmarks: pd.DataFrame = field(repr=False)
    pairs: np.ndarray = field(repr=False)
    """Rows of two positions in `landmarks`."""
    axis: np.ndarray = field(repr=False)
    regions: np.ndarray = field(repr=False)
    """[y, x]: the classifier's score on the grid of `axis` x `axis`."""


def compute(
    shape: str, noise: float, share: float, similarity: str, sampler: str, transfer: str, d: int, pairs: Any, seed: int
) -> Playground:
    points, codes = shapes.shape(shape, _ITEMS, noise, share, np.random.default_rng(seed))
    is_test = np.arange(_ITEMS) % 2 == 1
    data = Dataset.from_items(points, codes, similarity=similarity, split=is_test)
    options: dict[str, Any] = {"n_landmarks": d, "sampler": sampler, "transfer": transfer, "n_pairs": pairs}
    view = view_embedding(data, **options, random_state=seed)
    rule = hold_out(data, seed=seed).for_models().fitted(LandmarkMethod.of(**options)).rule  # the view's own fit

    embedded = view.along_margin(1).query("role == 'held out'")
    margins = view.margins["margin"].to_numpy()
    items = shapes.placed(points[is_test], codes[is_test], margin=margins)
    items[["score", "rest"]] = embedded[["score", "rest1"]].to_numpy()
    features = rule.heads[0].features
    used = features.pairs[: 0 if features.transfer is None else None]
    error = balanced_error(margins, codes[is_test])
    axis = np.linspace(-1.05, 1.05, _GRID) * np.abs(points).max()
    in_pairs = f" Each grey line joins a pair, and the pairs use {len(rule.landmarks)} of the {d} landmarks."
    return Playground(
        summary=(
            f"From their similarity to a few landmarks, the classifier names {view.accuracy:.0%} of the held-out "
            f"items right.{in_pairs if len(used) else ''} Its balanced accuracy is {1 - error.error:.0%}, where "
            "guessing gets 50%."
        ),
        holds=error.verdict == "good",
        table=pd.DataFrame([{"accuracy": view.accuracy, "balanced_accuracy": 1 - error.error}]),
        items=items,
        landmarks=shapes.placed(points[rule.landmarks], codes[rule.landmarks]),
        pairs=used,
        axis=axis,
        regions=_regions(data, rule, axis),
    )


def _regions(data: Dataset, rule: Rule, axis: np.ndarray) -> np.ndarray:
    """The grid's points are new items, so they have no part in the similarity's width or its map into [-1, 1]."""
    measure = data.measure
    assert measure is not None
    grid = np.stack(np.meshgrid(axis, axis), axis=-1).reshape(-1, 2)
    values = measure.compare(measure.prepare(grid), measure.prepare(data.originals[rule.landmarks]))
    return rule.task_scores(data.scale(values)).reshape(len(axis), -1)


LESSON = Lesson(
    name="playground",
    title="Playground",
    description="Similarities to a few landmarks turn a curved boundary into a straight one.",
    explanation=(
        "Each dot is an item, coloured by its class, and the diamonds are the landmarks. The second picture places "
        "the same items by their similarity to the landmarks: the embedding φ(x). A straight line parts the classes "
        "there. It is the green curve of the first picture, and the third shows each item's margin from it."
    ),
    to_try="Set Shape to spirals and Pairs to 100. Raise Landmarks until the curve follows them.",
    settings=(
        Setting("shape", "Shape", "How the two classes lie in the plane.", tuple(shapes.SHAPES), "moons"),
        Setting("similarity", "Similarity K", "How alike two items are.", tuple(_SIMILARITIES), "rbf", _SIMILARITIES),
        Setting("sampler", "Sampler", "How landmarks are picked.", tuple(SAMPLER_CHOICES), "random", SAMPLER_CHOICES),
        Setting("transfer", "Transfer f", "What a pair's difference becomes.", tuple(_TRANSFERS), "ramp", _TRANSFERS),
        Setting("d", "Landmarks d", "The most items that a new item is compared with.", (2, 3, 5, 10, 20, 50), 10),
        Setting(
            "pairs",
            "Pairs",
            "With a transfer function: how many (positive, negative) pairs are drawn from the landmarks. "
            "All is every pair, beside the plain similarities.",
            (1, 3, 10, 30, 100, "all"),
            10,
        ),
        Setting("noise", "Noise", "How far items stray from their shape.", (0, 0.05, 0.1, 0.15, 0.2, 0.3), 0.1),
        Setting("share", "Positives", "The positive class's share of the items.", (0.05, 0.1, 0.2, 0.3, 0.5), 0.5),
        SEED,
    ),
    compute=compute,
)
