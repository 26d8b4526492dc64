import numpy as np
import pytest

from simlearn.errors import InputError
from tests.io.uploads import DISTANCES, IDS, assert_matrix, read, upload

NAN = np.nan
VALUES = [[0, 0.1, 0.2], [0.1, 0, 0.3], [0.2, 0.3, 0]]


@pytest.mark.parametrize(
    ("text", "ids"),
    [
        ("3\nabcdefghi10.0 0.1 0.2\nE. coli 2 0.1 0.0 0.3\nc         0.2 0.3 0.0\n", ["abcdefghi1", "E. coli 2", "c"]),
        ("3\nStrain 1  \nStrain 2  0.1\nStrain 3  0.2 0.3\n", ["Strain 1", "Strain 2", "Strain 3"]),
        (
            "3\nHomo sapiens neanderthalensis\nPan paniscus\t0.1\nMus\t0.2\t0.3\n",
            ["Homo sapiens neanderthalensis", "Pan paniscus", "Mus"],
        ),
        (" 3\n11 0 0.1\n 0.2\n12 0.1 0\n 0.3\n13 0.2 0.3\n 0\n", ["11", "12", "13"]),
        ("3\na 0 0.1\n0.2\nb 0.1 0\n0.3\nc 0.2 0.3\n0\n", ["a", "b", "c"]),
        ("3\n0 0.1 0.2\n0.1 0 0.3\n0.2 0.3 0\n", None),
    ],
)
def test_names_are_cut_off_in_the_way_that_fits(text, ids):
    assert_matrix(read(upload(text), kind="distance"), VALUES, ids)


def test_a_bare_triangle_does_not_tell_its_kind():
    matrix = read(upload("3\na\nb 0.1\nc 0.2 0.3\n"))
    assert matrix.kind is None
    assert np.isnan(matrix.values.diagonal()).all()


def test_fastani_is_a_similarity_with_100_on_the_diagonal():
    matrix = read(upload("3\na.fna\nb.fna\tNA\nc.fna\t99.5\t81.25\n"))
    assert_matrix(matrix, [[100, NAN, 99.5], [NAN, 100, 81.25], [99.5, 81.25, 100]], ["a.fna", "b.fna", "c.fna"])
    assert matrix.kind == "similarity"


def test_minus_one_is_a_distance_that_could_not_be_computed():
    assert np.isnan(read(upload("3\na 0 -1 2\nb -1 0 3\nc 2 3 0\n")).values[0, 1])


def test_clustal_percent_identities():
    matrix = read(upload("#\n#  Percent Identity  Matrix\n#\n\n   1: a  100.00  -nan\n   2: b  22.5  100.00\n"))
    assert_matrix(matrix, [[100, 22.5], [22.5, 100]], ["a", "b"])
    assert matrix.kind == "similarity"


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("4\na 0 1 2 3\nb 1 0 2 3\n", "4 items, but 2 rows"),
        ("3\na 0 1 2\nb 1 0\nc 2 3 0\n", r"Line 3 \('b'\) has 2 values"),
        ("3\na 0 1 2\nb 1 x 3\nc 2 3 0\n", "Line 3, column 3 holds 'x'"),
        ("2\na 0 1\nb 1 0\n" * 2, "second PHYLIP matrix starts on line 4"),
    ],
)
def test_a_fault_is_named_with_its_place(text, message):
    with pytest.raises(InputError, match=message):
        read(upload(text))


def test_an_upper_triangle_with_its_diagonal():
    rows = [f"{name} {' '.join(map(str, DISTANCES[row, row:]))}\n" for row, name in enumerate(IDS)]
    assert_matrix(read(upload("4\n" + "".join(rows))))
