"""Noticing near-duplicates on both sides of a split, which make any similarity look good."""

import numpy as np
from sklearn.metrics.pairwise import euclidean_distances

from simlearn.splits import Split

_SKETCH_WIDTH = 32
_CROWD = 10
# (how much nearer than its tenth neighbour a twin is, the share of items that must have one). Chance alone gives
# points in a plane a twin at the looser ratio about 9% of the time.
_ALARMS = ((0.01, 0.02), (0.1, 0.2))


def duplicates_note(K: np.ndarray, splits: list[Split], rng: np.random.Generator) -> tuple[str, ...]:
    """Twins are rows of K that nearly coincide, which needs neither a metric nor a meaningful diagonal."""
    if len(K) <= _CROWD:
        return ()
    directions = rng.normal(size=(len(K), _SKETCH_WIDTH))
    # An item is at least as like itself as like its twin.
    sketch = K @ directions + (K.max(axis=1) - K.diagonal())[:, None] * directions
    distances = euclidean_distances(sketch - sketch.mean(axis=0))
    crowd = np.partition(distances, _CROWD, axis=1)[:, _CROWD]
    crowd = np.maximum(crowd, 1e-4 * distances.mean())
    across = np.full(len(K), np.inf)
    for train, test in splits:
        across[test] = distances[test][:, train].min(axis=1, initial=np.inf)
    across[np.ptp(K, axis=1) < 1e-12] = np.inf  # items with no links at all are alike without being twins
    scored = max(sum(len(test) for _, test in splits), 1)
    for ratio, alarming_share in _ALARMS:
        if (share := np.count_nonzero(across <= ratio * crowd) / scored) >= alarming_share:
            return (
                f"{share:.0%} of the held-out items have a near-duplicate among the items fitted on. If those are "
                "replicates of one thing, the figures flatter: give a group column, so that they stay in one fold.",
            )
    return ()
