import numpy as np
import pandas as pd
import pytest

from simlearn.io import read_matrix
from tests.io.uploads import DISTANCES, FRAME, saved, upload

POINTS = np.array([[1, 0], [3, 1], [9, 2], [-2, 5.0]])


@pytest.mark.parametrize(
    ("values", "kind"),
    [
        (DISTANCES, "distance"),
        (DISTANCES + 1e-9 * np.eye(4), "distance"),
        (np.exp(-DISTANCES), "similarity"),
        (100 - DISTANCES, "similarity"),
        (-DISTANCES, "similarity"),
        (POINTS @ POINTS.T, "similarity"),
        (np.ones((4, 4)), "similarity"),
        (DISTANCES > 1, None),
        (DISTANCES + np.diag([9, 9, 0, 0]), None),
        (1 - np.outer([1, 1, 0, 0], [1, 1, 0, 0]), None),
        (DISTANCES + np.diag([np.nan] * 4), None),
    ],
)
def test_the_diagonal_and_the_values_tell_the_kind_or_nothing(values, kind):
    matrix = read_matrix(saved(np.save, values))
    assert matrix.kind == kind
    assert "diagonal" in matrix.kind_reason


@pytest.mark.parametrize(
    ("called", "kind"), [("bray_curtis_dissimilarity", "distance"), ("simScore", "similarity"), ("district", None)]
)
def test_without_a_diagonal_the_header_tells(called, kind):
    assert read_matrix(upload(f"source,target,{called}\na,b,0.5\na,c,0.2\nb,c,0.1\n")).kind == kind


def test_a_header_against_the_diagonal_is_left_to_the_user():
    assert read_matrix(upload(FRAME.to_csv(index_label="similarity"))).kind is None


def test_a_given_kind_wins_and_the_doubt_is_noted():
    matrix = read_matrix(upload(pd.DataFrame(DISTANCES).to_csv()), kind="similarity")
    assert matrix.kind == "similarity"
    assert any("looks like a distance" in note for note in matrix.notes)
