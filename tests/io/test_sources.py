"""Paths, uploads, and the forms that are refused."""

import bz2
import gzip
import pickle
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
import pytest

from simlearn.errors import InputError
from simlearn.io import READERS, read_labels, read_matrix
from tests.io.uploads import DISTANCES, FRAME, assert_matrix, read, saved, upload


def test_a_path_an_open_file_and_a_misleading_name(tmp_path):
    path = tmp_path / "matrix.XLSX"
    path.write_text(FRAME.to_csv())
    with path.open("rb") as file:
        for source in (path, str(path), file, file):
            assert_matrix(read(source))


def test_the_name_of_an_upload_is_never_opened(tmp_path):
    np.save(tmp_path / "d.npy", np.eye(4))
    assert_matrix(read(saved(np.save, DISTANCES, name=str(tmp_path / "d.npy"))), ids=None)


def test_threads_may_share_an_upload():
    file = upload(gzip.compress(FRAME.to_csv().encode()))
    with ThreadPoolExecutor(4) as pool:
        for matrix in pool.map(read, [file] * 16):
            assert_matrix(matrix)


def test_a_missing_file_and_a_folder(tmp_path):
    with pytest.raises(InputError, match="no such file"):
        read(tmp_path / "absent.csv")
    with pytest.raises(InputError, match="folder"):
        read(tmp_path)


@pytest.mark.parametrize("options", [{"kind": "items"}, {"order": "left"}])
def test_an_unknown_option_lists_the_choices(options):
    with pytest.raises(InputError, match="Choose one of"):
        read_matrix(upload(FRAME.to_csv()), **options)


@pytest.mark.parametrize(
    ("content", "name"),
    [
        (b"", "empty"),
        (pickle.dumps(DISTANCES), "pickle"),
        (pickle.dumps(DISTANCES, protocol=0), "pickle"),
        (gzip.compress(b"X\n\x00\x00\x00\x03\x00\x04"), "R data file"),
        (b"%PDF-1.7\n", "PDF"),
        (b"\x89PNG\r\n\x1a\n", "image"),
        (b"\x89HDF\r\n\x1a\n", "HDF5"),
        (bz2.compress(b"1,2\n"), "bzip2"),
        (b"<!DOCTYPE html>\n<html>", "web page"),
        (b'{"a": [1, 2]}', "JSON"),
        (b"#NEXUS\nbegin distances;", "NEXUS"),
        (b"((a:1,b:2):1,c:3);\n", "Newick"),
        (b"@read1\nACGT\n+\nIIII\n", "FASTQ"),
        (b"version https://git-lfs.github.com/spec/v1\n", "Git LFS"),
        (bytes(range(256)), "These are read: " + ", ".join(READERS.names)),
    ],
    ids=lambda value: value[:12] if isinstance(value, str) else "",
)
def test_another_form_is_refused_by_name(content, name):
    with pytest.raises(InputError, match=f"^my file: .*{name}"):
        read(upload(content, "my file"))


class Trap:
    def __init__(self, path):
        self.path = path

    def __reduce__(self):
        return Path.touch, (self.path,)


def test_nothing_is_unpickled(tmp_path):
    trap = np.array([Trap(tmp_path / "sprung")] * 4)
    for file in (upload(pickle.dumps(trap)), saved(np.save, trap), saved(np.savez, y=trap)):
        for reader in (read, read_labels):
            with pytest.raises(InputError, match="pickle"):
                reader(file)
    matrix = read(saved(np.savez, D=DISTANCES, y=trap))
    assert "Skipped 'y'" in matrix.notes[-1]
    assert not (tmp_path / "sprung").exists()
