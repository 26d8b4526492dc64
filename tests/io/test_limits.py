"""Too much is refused before the memory is taken."""

import gzip
import io
import struct
import tracemalloc
import zipfile

import numpy as np
import pandas as pd
import pytest
import scipy.io
from openpyxl import Workbook

from simlearn.errors import InputError
from simlearn.io import limits, read_matrix
from tests.io.uploads import read, saved, upload

BILLION = 10**9


def npy_claiming(shape):
    header = {"descr": "<f8", "fortran_order": False, "shape": shape}
    return saved(np.lib.format.write_array_header_1_0, header).getvalue() + bytes(64)


def zipped(name, content):
    file = io.BytesIO()
    with zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr(name, content)
    return file.getvalue()


def mat_claiming(rows):
    content = saved(scipy.io.savemat, {"K": np.ones((3, 7))}).getvalue()
    return content.replace(struct.pack("<ii", 3, 7), struct.pack("<ii", rows, 7))


def far_corners():
    book = Workbook()
    book.active["A1"] = book.active["XFD1048576"] = 1
    return saved(book.save).getvalue()


CLAIMS = {
    "PHYLIP": f"{BILLION}\na 0 1\nb 1 0\n",
    "Matrix Market": f"%%MatrixMarket matrix coordinate real general\n{BILLION} {BILLION} 1\n1 1 1\n",
    "Matrix Market entries": f"%%MatrixMarket matrix coordinate real general\n9 9 {BILLION}\n1 1 1\n",
    "Matrix Market array": "%%MatrixMarket matrix array real general\n100000 100000\n1\n",
    "svmlight": f"1 {BILLION}:1\n",
    "npy": npy_claiming((BILLION, 3)),
    "npy vector": npy_claiming((BILLION,)),
    "npz": zipped("K.npy", npy_claiming((10**5, 10**5))),
    "sparse npz": saved(np.savez, format="coo", shape=[BILLION] * 2, data=[1], row=[0], col=[0]).getvalue(),
    "mat": mat_claiming(BILLION),
    "xlsx": far_corners(),
}


@pytest.mark.parametrize("claim", CLAIMS)
def test_a_declared_size_is_refused_without_taking_memory(claim):
    with pytest.raises(InputError, match=r"too many .* the limit is"):
        read_matrix(upload(CLAIMS[claim]))
    # Measured on a second reading, when the libraries have been imported.
    tracemalloc.start()
    try:
        with pytest.raises(InputError):
            read_matrix(upload(CLAIMS[claim]))
        assert tracemalloc.get_traced_memory()[1] < 20e6
    finally:
        tracemalloc.stop()


@pytest.mark.parametrize(
    ("limit", "content"),
    [("MAX_BYTES", b"1,2\n"), ("MAX_ROWS", b"1,2\n"), ("MAX_CELLS", b"1,2\n"), ("MAX_LINE_LENGTH", b"1234")],
)
def test_a_stream_is_refused_as_it_crosses_a_limit(monkeypatch, limit, content):
    monkeypatch.setattr(limits, limit, 1000)
    # The end is broken, so reading on to it would raise another error.
    with pytest.raises(InputError, match="the limit is 1,000"):
        read(upload(gzip.compress(content * 10**6, compresslevel=1)[:-20]))


@pytest.mark.parametrize(
    ("limit", "content"),
    [
        ("MAX_BYTES", zipped("K.npy", bytes(2000))),
        ("MAX_BYTES", gzip.compress(saved(scipy.io.savemat, {"K": np.eye(20)}).getvalue())),
        ("MAX_ROWS", pd.DataFrame({"x": np.zeros(2000)}).to_parquet()),
        ("MAX_CELLS", pd.DataFrame({"x": [np.zeros(2000)]}).to_parquet()),
    ],
    ids=["zip", "gzip", "parquet", "parquet list"],
)
def test_an_archive_is_refused_by_its_unpacked_size(monkeypatch, limit, content):
    monkeypatch.setattr(limits, limit, 1000)
    with pytest.raises(InputError, match="the limit is 1,000"):
        read(upload(content))


def test_a_pair_list_is_refused_only_as_a_dense_array():
    matrix = read_matrix(upload("".join(f"n{node} n{node + 1} 0.5\n" for node in range(limits.MAX_SIDE + 1))))
    assert matrix.cells.nnz == 2 * (limits.MAX_SIDE + 1)
    with pytest.raises(InputError, match="too many cells"):
        _ = matrix.values


def test_the_limits_lie_above_real_use():
    assert limits.MAX_SIDE >= 20_000
    assert limits.MAX_ROWS >= 1_000_000
    assert 20_000**2 * len("0.12345678901234567,") <= limits.MAX_BYTES
