import numpy as np
import pandas as pd
import pytest

from simlearn.errors import InputError
from simlearn.io import Table, read_matrix
from tests.io.uploads import read, saved, upload

FEATURES = np.random.default_rng(0).normal(size=(12, 10)).round(3)


def cells(table, column):
    return table.frame[column].fillna("<missing>").tolist()


def test_text_columns_keep_their_exact_text():
    table = read(upload("x,y\n1.5,007\n2.5,1.0\n3.5,1.00\n4.5,None\n5.5,NA\n6.5,\n"), text_columns=["y", "absent"])
    assert cells(table, "y") == ["007", "1.0", "1.00", "None", "NA", "<missing>"]


def test_a_column_is_numbers_only_if_nothing_is_lost():
    table = read(upload("gaps,zip,long,stray\n1,02134,9007199254740993,1\nNA,10001,12,n.d\n?,10002,13,3.0\n"))
    np.testing.assert_array_equal(table.frame["gaps"], [1, np.nan, np.nan])
    assert cells(table, "zip") == ["02134", "10001", "10002"]
    assert cells(table, "long")[0] == "9007199254740993"
    assert cells(table, "stray") == ["1", "n.d", "3.0"]


def test_a_row_knows_its_line():
    table = read(upload('My title\n\nx,note,y\n1,"two\nlines, ""quoted""",a\n\n2,5" nail,b\n3,,a\n'))
    assert cells(table, "note") == ['two\nlines, "quoted"', '5" nail', "<missing>"]
    assert [table.place(row) for row in range(3)] == ["line 4", "line 7", "line 8"]


@pytest.mark.parametrize(
    ("text", "names"),
    [
        ("1.5,2,a\n2.5,3,b\n0.5,1,a\n1,1,b\n", None),
        ("1.5,oops,7,a\n2.5,3,7,b\n0.5,1,7,a\n1,1,7,b\n2,2,2,b\n", None),
        ("red,big,yes\nred,small,no\nblue,big,no\nblue,small,yes\n", None),
        ("1,2,3\n7,1,1\n2,2,9\n2,2,9\n4,4,4\n", None),
        ("colour,size,buy\nred,small,no\nblue,big,no\nblue,small,yes\n", ["colour", "size", "buy"]),
        ("0,1,2,3,4,5,0\n" + "9,8,1,1,2,2,0\n" * 9, ["0", "1", "2", "3", "4", "5", "0.1"]),
        ("0,1,diagnosis\n0.5,1.5,a\n2.5,1.5,b\n1.5,0.5,a\n3.5,0.5,a\n", ["0", "1", "diagnosis"]),
        ("land,1990,1995,2000,2005,2010\nA,5,3,4,1,2\nB,1,5,3,3,3\n", ["land", "1990", "1995", "2000", "2005", "2010"]),
        (
            "crop,401.2,403.9,407.1\nrye,0.5,0.3,0.4\noat,0.1,0.5,0.3\nrye,0.2,0.2,0.1\noat,0.3,0.1,0.1\nrye,0.1,0.1,0.2\n",
            ["crop", "401.2", "403.9", "407.1"],
        ),
        ("# x y\n0.5 1.5\n2.5 1.5\n1.5 0.5\n", ["x", "y"]),
        ("% cover,height\n0.5,1.5\n2.5,1.5\n1.5,0.5\n", ["% cover", "height"]),
        ("colour,x\n#ff0000,1\n#00ff00,2\n#00ff00,3\n", ["colour", "x"]),
    ],
)
def test_the_header_is_told_from_the_first_row(text, names):
    table = read(upload(text))
    assert table.has_header == bool(names)
    assert list(table.frame) == (names or [str(index) for index in range(table.frame.shape[1])])
    assert len(table.frame) == text.count("\n") - table.has_header


@pytest.mark.parametrize("options", [{}, {"index_label": False, "sep": " "}, {"index_label": "#SampleID", "sep": "\t"}])
def test_an_index_is_the_id_column_and_no_matrix_margin(options):
    table = read(upload(pd.DataFrame(FEATURES).to_csv(**options)))
    assert cells(table, table.id_column) == [str(row) for row in range(12)]
    np.testing.assert_array_equal(table.frame.drop(columns=table.id_column), FEATURES)


def test_a_bare_grid_that_is_not_square_is_a_table():
    table = read(upload(pd.DataFrame(FEATURES).to_csv(header=False, index=False)))
    np.testing.assert_array_equal(table.frame, FEATURES)
    assert (table.id_column, table.label_column) == (None, None)


def test_named_features_that_happen_to_be_square_are_a_table():
    assert isinstance(read(upload(pd.DataFrame(FEATURES[:10]).add_prefix("gene").to_csv(index=False))), Table)


def test_a_lone_quote_in_tab_separated_text_takes_no_rows_with_it():
    table = read(upload('ham\t"Call me\nspam\tWin a 50"\nham\t"two\nlines"\n'))
    assert cells(table, "1") == ['"Call me', 'Win a 50"', "two\nlines"]


def test_one_item_alone():
    for file in (upload("1.5,2,3,4\n"), saved(np.save, [[1.5, 2, 3, 4]])):
        assert (
            read(file, kind="items").frame.to_numpy().tolist() == read_matrix(file).values.tolist() == [[1.5, 2, 3, 4]]
        )


@pytest.mark.parametrize("rows", [12, 11, 10])
def test_a_ucr_table_has_its_label_first(rows):
    frame = pd.DataFrame(FEATURES.cumsum(axis=1), index=[1, -1] * 6)[:rows]
    table = read(upload(frame.to_csv(header=False, sep="\t")))
    assert (table.label_column, table.item_type) == ("0", "series")
    assert cells(table, "0")[:2] == ["1", "-1"]


def test_embeddings_written_as_lists_are_vectors():
    table = read(upload(pd.DataFrame({"vector": FEATURES.tolist(), "y": ["a", "b"] * 6}).to_csv(index=False)))
    np.testing.assert_array_equal(np.stack(table.frame["vector"]), FEATURES)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("x,y,class\n1,2,a\n3,b\n5,6,a\n7,8,b\n", "Line 3 has 2 cells where 3"),
        ("x,y,class\n1,2,a\n3,4,b, or c\n5,6,a\n7,8,b\n", "Line 3 has 4 cells where 3"),
        ("x,y,class\n", "no rows"),
        (",,\n \n", "empty"),
    ],
)
def test_a_broken_table_is_refused(text, message):
    with pytest.raises(InputError, match=message):
        read(upload(text))
