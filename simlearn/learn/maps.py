"""The map from an item's similarities to the landmarks to its features."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from simlearn.learn.transfers import Shape, Sharpened, Transfer

# Every pair of 32 landmarks. More pairs cost time and add little, since each landmark is already in many.
MOST_PAIRS = 496
_ROWS_IN_CACHE = 128


@dataclass(frozen=True, eq=False)
class FeatureMap:
    """The plain similarities, if `plain`, and then f(K(x, a) - K(x, b)) for each row (a, b) of `pairs`.

    Pairs are columns of the similarities. Without a transfer there are only the similarities, plain or `sharpened`.
    """

    pairs: np.ndarray
    plain: bool
    transfer: Transfer | None = None
    sharpened: Sharpened | None = None

    def __call__(self, similarities: np.ndarray) -> np.ndarray:
        if self.transfer is None:
            return similarities if self.sharpened is None else self.sharpened(similarities)
        plain = similarities.shape[1] * self.plain
        features = np.empty((len(similarities), plain + len(self.pairs)))
        features[:, :plain] = similarities[:, :plain]
        for start in range(0, len(features), _ROWS_IN_CACHE):
            rows = slice(start, start + _ROWS_IN_CACHE)
            features[rows, plain:] = self.transfer(self.differences(similarities[rows]))
        return features

    def differences(self, similarities: np.ndarray) -> np.ndarray:
        return similarities.take(self.pairs[:, 0], axis=1) - similarities.take(self.pairs[:, 1], axis=1)

    def under(self, shape: Shape) -> "FeatureMap":
        if isinstance(shape, Sharpened):
            return replace(self, transfer=None, sharpened=shape)
        return replace(self, transfer=shape, sharpened=None)

    @property
    def shape(self) -> Shape:
        return self.sharpened or self.transfer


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
