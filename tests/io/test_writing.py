import csv
import io
import os

import pandas as pd
import pytest

from simlearn.errors import InputError
from simlearn.io.writing import to_csv, write_whole


def rows_of(frame):
    return list(csv.reader(io.StringIO(to_csv(frame).decode(), newline="")))


@pytest.mark.parametrize("dtype", [object, "str", "category"])
@pytest.mark.parametrize("text", ["=1+1", "+a", "-2+3", "@x", "\tx", "\rx", " =1", "\n=1"])
def test_no_cell_or_header_starts_a_formula(text, dtype):
    assert rows_of(pd.DataFrame({text: pd.Series([text], dtype=dtype)})) == [[f"'{text}"]] * 2


def test_numbers_stay_as_they_are():
    frame = pd.DataFrame({-1: pd.Series(["-1", -1, 1.5, None], dtype=object), "+1": [-1.5, 2, 3, 4]})
    assert rows_of(frame) == [["-1", "+1"], ["-1", "-1.5"], ["-1", "2.0"], ["1.5", "3.0"], ["", "4.0"]]


def test_a_carriage_return_starts_no_row():
    assert rows_of(pd.DataFrame({"a": ["x\r=1+1"]})) == [["a"], ["x\r=1+1"]]


def test_a_failed_write_loses_nothing(tmp_path, monkeypatch):
    write_whole(tmp_path / "kept.csv", b"old", "table")

    def fail(descriptor):
        raise OSError(28, "No space left on device")

    monkeypatch.setattr(os, "fsync", fail)
    with pytest.raises(InputError, match="No space left"):
        write_whole(tmp_path / "kept.csv", b"new", "table")
    assert {path.name: path.read_bytes() for path in tmp_path.iterdir()} == {"kept.csv": b"old"}


@pytest.mark.parametrize("place", ["absent/file", "."])
def test_a_place_that_cannot_be_written_is_named(tmp_path, place):
    with pytest.raises(InputError, match="cannot be written"):
        write_whole(tmp_path / place, b"", "table")
