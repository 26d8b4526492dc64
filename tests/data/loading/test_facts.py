"""What code needs to know of a reading travels in fields, so that any sentence can be reworded."""

import json
import pickle

import numpy as np
import pytest

import simlearn as sl
from simlearn.results.notes import has_note

TABLE = "u,v,site,patient\n1.5,2,gut,p\n3.5,,gut,q\n5.5,7,palm,p\n6.5,1,palm,q\n"


@pytest.fixture
def path(tmp_path):
    (tmp_path / "table.csv").write_text(TABLE)
    return tmp_path / "table.csv"


def test_the_origin_names_the_columns_that_have_a_role(path):
    data = sl.load(path, label="SITE", group="patient")
    assert (data.origin.label_column, data.origin.group_column, data.origin.split_column) == ("site", "patient", None)
    assert not data.origin.has_borrowed_labels
    assert sl.load(path, labels=data).origin.has_borrowed_labels


def test_notes_and_topics_are_text_that_keeps_its_code_in_a_pickle(path):
    table = sl.load(path, label="site")
    matrix = sl.Dataset.from_matrix([[1, np.nan, 0], [np.nan, 1, 0.5], [0, 0.5, 1]], list("aab"))
    for data in (table, matrix):
        reading = pickle.loads(pickle.dumps(data.reading))
        assert reading == data.reading
        assert has_note(reading.notes, "gaps")
        assert not has_note(json.loads(json.dumps(reading.notes)), "gaps")
        assert "Gaps" in {finding.topic for finding in reading.findings}


def test_an_error_knows_which_file_it_is_about(path, tmp_path):
    (tmp_path / "labels.csv").write_text("")
    with pytest.raises(sl.InputError) as raised:
        sl.load(path, labels=tmp_path / "labels.csv")
    error = pickle.loads(pickle.dumps(raised.value))
    assert error.file == "labels.csv"
    assert error.problem.startswith("The file is empty")
    assert str(error) == f"labels.csv: {error.problem}"
