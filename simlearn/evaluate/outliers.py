"""Items whose values lie far out. The check trains on none of them."""

import numpy as np

from simlearn.data import Dataset
from simlearn.data.sources.cells import batches
from simlearn.similarities.items import spread_sample

# An outlier's median value against a few items lies five times as far out as any pair in a sample of the others.
_AGAINST, _SAMPLE, _FAR_OUT = 11, 300, 5.0
# Among fewer items nothing is unusual, and a larger share of them is no slip.
_LEAST_ITEMS, _MOST_SHARE = 12, 0.03


def find_outliers(data: Dataset, rows: np.ndarray) -> dict[int, float]:
    """Position -> typical raw value, for each row that is mostly far out, as when -9999 stands for "missing"."""
    if len(rows) < _LEAST_ITEMS:
        return {}
    landmarks, is_limited = data._comparable(rows), data._is_comparable is not None
    against = landmarks[spread_sample(len(landmarks), _AGAINST)]

    def medians_of(band: np.ndarray) -> np.ndarray:
        forward = data.raw_block(band, against)
        return np.median([forward] if is_limited else [forward, data.raw_block(against, band).T], axis=2)

    medians = np.hstack([medians_of(rows[band]) for band in batches(len(rows), 10 * _AGAINST)])
    centre = np.median(medians)
    typical = np.take_along_axis(medians, np.abs(medians - centre).argmax(axis=0)[None], 0)[0]
    order = np.argsort(-np.abs(typical - centre), kind="stable")
    suspects, others = np.split(order, [1 + int(_MOST_SHARE * len(rows))])
    some = rows[np.sort(others)[spread_sample(len(others), _SAMPLE)]]
    columns = np.setdiff1d(landmarks, rows[suspects]) if is_limited else some
    reach = np.abs(data.raw_block(some, columns) - centre)[some[:, None] != columns].max(initial=0.0)
    far_out = [one for one in suspects if 0 < _FAR_OUT * reach < abs(typical[one] - centre)]
    return {int(rows[one]): float(typical[one]) for one in sorted(far_out)}
