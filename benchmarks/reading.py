"""How long a CSV matrix takes to read, as a ratio to pandas.read_csv on the same file in the same run."""

import csv
import tempfile
import timeit
from collections.abc import Iterator
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from scipy.spatial.distance import pdist, squareform

from simlearn.io import read, read_matrix
from simlearn.io.options import ReadOptions

SIDE = 3000

# The decimals that are kept, and the options that write the file.
SAVINGS: dict[str, tuple[int, dict[str, Any]]] = {
    "pandas, 16 decimals": (16, {}),
    "pandas, 4 decimals": (4, {}),
    "pandas, whole numbers": (0, {}),
    "R's write.csv": (6, {"quoting": csv.QUOTE_NONNUMERIC}),
    "R's write.csv2": (6, {"sep": ";", "decimal": ","}),
}


def reading() -> Iterator[str]:
    distances = squareform(pdist(np.random.default_rng(0).normal(size=(SIDE, 8))))
    ids = [f"item{number}" for number in range(SIDE)]
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder) / "matrix.csv"
        for name, (decimals, options) in SAVINGS.items():
            values = distances.round(decimals) if decimals else distances.round().astype(int)
            pd.DataFrame(values, ids, ids).to_csv(path, **options)
            np.testing.assert_array_equal(read_matrix(path).values, values)
            readers = (partial(pd.read_csv, path, index_col=0, **options), partial(read, path, ReadOptions()))
            theirs, ours = (min(timeit.repeat(reader, number=1, repeat=3)) for reader in readers)
            yield f"reading, {name}: {ours:.2f} s; pandas: {theirs:.2f} s; {ours / theirs:.2f} times as long"
