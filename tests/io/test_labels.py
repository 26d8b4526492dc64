import numpy as np
import pandas as pd
import pytest
import scipy.io

from simlearn.errors import ChoiceNeeded, InputError
from simlearn.io import read_labels
from tests.io.uploads import saved, upload, workbook


def rows(table):
    return table.frame.fillna("").to_numpy().tolist()


def test_everything_is_exact_text():
    table = read_labels(upload("id,y\n007,None\n1.0,NA\n1.00,1e3\n8,\n9\n"))
    assert rows(table) == [["007", "None"], ["1.0", "NA"], ["1.00", "1e3"], ["8", ""], ["9", ""]]
    assert table.frame["y"].isna().tolist() == [False, False, False, True, True]


@pytest.mark.parametrize("corner", ["#SampleID", "sample-id"])
def test_qiime_metadata(corner):
    table = read_labels(
        upload(f"{corner}\tsite\tday\n#q2:types\tcategorical\tnumeric\n#a note\ns1\tgut\t1\ns2\tleft palm\t2\n")
    )
    assert table.id_column == corner
    assert rows(table) == [["s1", "gut", "1"], ["s2", "left palm", "2"]]


@pytest.mark.parametrize(
    ("text", "hints", "first", "count"),
    [
        ("a,x\nb,y\nc,y\n", {"known_ids": ["c", "b", "a"]}, ["a", "x"], 3),
        ("who,what\nb,y\nc,z\n", {"known_ids": ["c", "b", "a"], "expected_rows": 3}, ["b", "y"], 2),
        ("other,y\nb,y\nc,z\n", {"known_ids": ["c", "b"]}, ["other", "y"], 3),
        ("x,a\ny,b\ny,c\n", {"known_ids": ["c", "b", "a"]}, ["x", "a"], 3),
        ("0,1\n0,x\n1,y\n2,y\n", {"known_ids": ["0", "1", "2"], "expected_rows": 3}, ["0", "x"], 3),
        ("0,1\n1,0\n2,1\n", {"known_ids": ["0", "1", "2"], "expected_rows": 3}, ["0", "1"], 3),
        ("a left\nb right\nc left\n", {"known_ids": ["c", "b", "a"]}, ["a", "left"], 3),
        ("rare\ngut\ngut\n", {"expected_rows": 3}, ["rare"], 3),
        ("site\ngut\ngut\n", {"expected_rows": 2}, ["gut"], 2),
        ("label\ngut\nskin\n", {"expected_rows": 3}, ["gut"], 2),
        ("gut\nskin\ngut\n", {"expected_rows": 2}, ["gut"], 3),
        ("left palm\nright palm\nleft palm\n", {}, ["left palm"], 3),
        ("class 1\nclass 2\nclass 1\n", {}, ["class 1"], 3),
        (">50K\n<=50K\n>50K\n", {}, [">50K"], 3),
        ("3\n1\n2\n", {}, ["3"], 3),
        ("0\n1\n0\n1\n", {"expected_rows": 3}, ["1"], 3),
        ("1 1 2 2\n", {"expected_rows": 4}, ["1"], 4),
        ("gut\n\nskin\ngut\n", {"expected_rows": 4}, ["gut"], 4),
        ('y\n1\n""\n2\n""\n', {"expected_rows": 4}, ["1"], 4),
        ('"x"\n"1" "gut"\n"2" "skin"\n"3" "gut"\n', {}, ["1", "gut"], 3),
        (",0\n0,gut\n1,skin\n", {}, ["0", "gut"], 2),
    ],
)
def test_the_first_row_is_a_header_or_a_label(text, hints, first, count):
    table = read_labels(upload(text), **hints)
    assert (rows(table)[0], len(table.frame)) == (first, count)


@pytest.mark.parametrize(
    "file",
    [
        workbook(about=[["Collected in 2020"]], labels=[["id", "y"], ["007", 1], ["b", 2.5]]),
        upload(pd.DataFrame({"y": [1, 2.5]}, index=["007", "b"]).to_parquet()),
        saved(np.savez, ids=["007", "b"], y=[1, 2.5]),
        saved(scipy.io.savemat, {"names": ["007", "b"], "y": [1, 2.5], "K": np.eye(2)}),
    ],
    ids=["xlsx", "parquet", "npz", "mat"],
)
def test_binary_forms(file):
    table = read_labels(file)
    assert rows(table) == [["007", "1"], ["b", "2.5"]]
    assert table.id_column == table.frame.columns[0]


def test_a_vector_alone():
    assert rows(read_labels(saved(np.save, np.array([[1.0], [np.nan], [-1]])))) == [["1"], [""], ["-1"]]


def test_vectors_of_different_lengths_need_a_hint_or_a_name():
    file = saved(np.savez, train=[1, 2, 1], test=[2, 2])
    with pytest.raises(ChoiceNeeded, match="'train', 'test'"):
        read_labels(file)
    assert list(read_labels(file, expected_rows=3).frame) == ["train"]
    assert list(read_labels(file, name="test").frame) == ["test"]


def test_a_matrix_is_no_labels_file():
    with pytest.raises(InputError, match="no vector of labels"):
        read_labels(saved(np.save, np.eye(3)))
