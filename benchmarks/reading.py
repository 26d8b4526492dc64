"""How long a CSV matrix takes to read, as a ratio to pandas.read_csv on the same file in the same run.

Usage: python benchmarks/reading.py [--side 3000] [--repeats 3]
"""

import argparse
import csv
import tempfile
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from scipy.spatial.distance import pdist, squareform

from simlearn.io import read, read_matrix

# The decimals that are kept, and the options that write the file.
SAVINGS: dict[str, tuple[int, dict[str, Any]]] = {
    "pandas, 16 decimals": (16, {}),
    "pandas, 4 decimals": (4, {}),
    "pandas, whole numbers": (0, {}),
    "R's write.csv": (6, {"quoting": csv.QUOTE_NONNUMERIC}),
    "R's write.csv2": (6, {"sep": ";", "decimal": ","}),
}


def seconds(work: Callable[[], object]) -> tuple[float, float]:
    """On the clock, and on the processor: summed over threads, and less moved by other processes."""
    clock, processor = time.perf_counter(), time.process_time()
    work()
    return time.perf_counter() - clock, time.process_time() - processor


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--side", type=int, default=3000)
    parser.add_argument("--repeats", type=int, default=3)
    arguments = parser.parse_args()
    distances = squareform(pdist(np.random.default_rng(0).normal(size=(arguments.side, 8))))
    ids = [f"item{number}" for number in range(arguments.side)]
    print(f"{'saved as':24}{'MB':>6}{'pandas s':>10}{'simlearn s':>12}{'ratio':>7}{'processor ratio':>17}")
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder) / "matrix.csv"
        for name, (decimals, options) in SAVINGS.items():
            values = distances.round(decimals) if decimals else distances.round().astype(int)
            pd.DataFrame(values, ids, ids).to_csv(path, **options)
            readers = (partial(pd.read_csv, path, index_col=0, **options), partial(read, path))
            np.testing.assert_array_equal(read_matrix(path).values, values)
            theirs, ours = np.min([list(map(seconds, readers)) for _ in range(arguments.repeats)], axis=0)
            megabytes, ratios = path.stat().st_size / 1e6, ours / theirs
            print(f"{name:24}{megabytes:6.0f}{theirs[0]:10.2f}{ours[0]:12.2f}{ratios[0]:7.2f}{ratios[1]:17.2f}")


if __name__ == "__main__":
    main()
