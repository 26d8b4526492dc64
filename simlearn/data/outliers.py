"""Items whose values lie far outside those of all the others, as when -9999 stands for "missing"."""

import numpy as np

from simlearn.data.dataset import Dataset
from simlearn.data.sources.cells import batches
from simlearn.similarities.items import spread_sample

_PROBES, _SAMPLE = 11, 300
_LEAST_ITEMS = 12
_MOST_SHARE = 0.03
_FAR_OUT = 5.0


def find_outliers(data: Dataset, rows: np.ndarray) -> dict[int, float]:
    """Position -> typical raw value, for each of `rows` whose row or column is mostly far out."""
    if len(rows) < _LEAST_ITEMS:
        return {}
    probes = rows[spread_sample(len(rows), _PROBES)]
    bands = [rows[band] for band in batches(len(rows), 10 * _PROBES)]
    medians = np.hstack(
        [np.median([data.raw_block(band, probes), data.raw_block(probes, band).T], axis=2) for band in bands]
    )
    centre = np.median(medians)
    typical = np.take_along_axis(medians, np.abs(medians - centre).argmax(axis=0)[None], 0)[0]
    order = np.argsort(-np.abs(typical - centre), kind="stable")
    suspects, others = np.split(order, [1 + int(_MOST_SHARE * len(rows))])
    some = rows[np.sort(others)[spread_sample(len(others), _SAMPLE)]]
    reach = np.abs(data.raw_block(some, some) - centre)[~np.eye(len(some), dtype=bool)].max()
    far_out = [one for one in suspects if 0 < _FAR_OUT * reach < abs(typical[one] - centre)]
    return {int(rows[one]): float(typical[one]) for one in sorted(far_out)}
