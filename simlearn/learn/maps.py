"""From an item's similarities to the landmarks to its features: plain, sharpened, curved, or differences of pairs."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from simlearn.data import Dataset
from simlearn.learn.curved import Curved, CurvedMap
from simlearn.learn.sharpening import Sharpening, fit_sharpening
from simlearn.learn.transfers import Transfer

# Every pair of 32 landmarks. More pairs cost time and add little, since each landmark is already in many.
MOST_PAIRS = 496
_ROWS_IN_CACHE = 128


@dataclass(frozen=True)
class Sharpened:
    """Each similarity, sharpened. Where several stand side by side, each has its own way."""

    views: tuple[Sharpening, ...]
    name = "sharpened"

    @classmethod
    def of(cls, data: Dataset, rows: np.ndarray, seed: int, landmarks: np.ndarray | None) -> "Sharpened":
        if data.blend.width == 1:
            return cls((fit_sharpening(data, rows, seed, landmarks),))
        found = zip(
            (fit_sharpening(part, rows, seed, landmarks) for part in data.parts.values()),
            data.blend.weights,
            strict=True,
        )
        return cls(tuple(Sharpening(weight * one.top, weight * one.width) for one, weight in found))

    def steeper(self, times: float) -> "Sharpened":
        return Sharpened(tuple(view.steeper(times) for view in self.views))

    def __call__(self, similarities: np.ndarray) -> np.ndarray:
        if (width := len(self.views)) == 1:
            return self.views[0](similarities)
        each = [sharpening(similarities[:, view::width]) for view, sharpening in enumerate(self.views)]
        return np.stack(each, axis=2).reshape(similarities.shape)


MapKind = Transfer | Sharpened | Curved | None
"""A transfer function of pairs, a sharpening, the curved map, or None for the plain similarities."""
FittedKind = Transfer | Sharpened | CurvedMap | None


def name_of(kind: MapKind | FittedKind) -> str:
    return "none" if kind is None else kind.name


@dataclass(frozen=True, eq=False)
class FeatureMap:
    """Under a transfer f: the plain similarities, if `plain`, then f(K(x, a) - K(x, b)) for each (a, b) in `pairs`.

    Pairs are columns of the similarities. The curved map has a feature per centre, and the others one per column.
    """

    pairs: np.ndarray
    plain: bool
    kind: FittedKind = None

    @property
    def transfer(self) -> Transfer | None:
        return self.kind if isinstance(self.kind, Transfer) else None

    def under(self, kind: FittedKind) -> "FeatureMap":
        return replace(self, kind=kind)

    def fitted(self, kind: MapKind, similarities: np.ndarray, centres: int, seed: int) -> "FeatureMap":
        """Only the curved map learns from the training rows' `similarities`. It takes at most so many `centres`."""
        return self.under(kind.fit(similarities, centres, seed) if isinstance(kind, Curved) else kind)

    def __call__(self, similarities: np.ndarray) -> np.ndarray:
        if not isinstance(self.kind, Transfer):
            return similarities if self.kind is None else self.kind(similarities)
        plain = similarities.shape[1] if self.plain else 0
        features = np.empty((len(similarities), plain + len(self.pairs)))
        features[:, :plain] = similarities[:, :plain]
        for start in range(0, len(features), _ROWS_IN_CACHE):
            rows = slice(start, start + _ROWS_IN_CACHE)
            features[rows, plain:] = self.kind(self.differences(similarities[rows]))
        return features

    def differences(self, similarities: np.ndarray) -> np.ndarray:
        return similarities.take(self.pairs[:, 0], axis=1) - similarities.take(self.pairs[:, 1], axis=1)


PLAIN = FeatureMap(np.empty((0, 2), dtype=int), plain=True)


def side_by_side(maps: Sequence[FeatureMap], similarities: np.ndarray) -> np.ndarray:
    """The features of several maps over the same landmarks, with the plain similarities only once."""
    later = [replace(features, plain=False) for features in maps[1:]]
    return np.hstack([features(similarities) for features in (maps[0], *later)])


def all_pairs(count: int, rng: np.random.Generator, width: int = 1) -> np.ndarray:
    """Every pair of `count` landmarks within each of `width` similarities, or a sample of them past `MOST_PAIRS`."""
    total = width * count * (count - 1) // 2
    numbers = np.arange(total) if total <= MOST_PAIRS else np.sort(rng.choice(total, MOST_PAIRS, replace=False))
    numbers, similarity = np.divmod(numbers, width)
    second = ((1 + np.sqrt(1 + 8 * numbers)) // 2).astype(int)
    return width * np.column_stack([numbers - second * (second - 1) // 2, second]) + similarity[:, None]


def under_each(pairs: np.ndarray, width: int) -> np.ndarray:
    """Pairs of landmarks as pairs of columns, once for each of `width` similarities."""
    return (width * pairs[:, None, :] + np.arange(width)[:, None]).reshape(-1, 2)


def opposed_pairs(is_positive: np.ndarray, count: int, rng: np.random.Generator) -> np.ndarray:
    """`count` (positive, negative) pairs, drawn with replacement."""
    return np.column_stack([rng.choice(np.flatnonzero(side), count) for side in (is_positive, ~is_positive)])
