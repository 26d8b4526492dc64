import numpy as np
import pandas as pd
import pytest

from simlearn.errors import ChoiceNeeded, InputError
from simlearn.io import Graph, Matrix, Table, read_matrix
from simlearn.io.cells import grid
from tests.io.uploads import DISTANCES, FRAME, IDS, assert_matrix, read, upload

NAN = np.nan


@pytest.mark.parametrize("ids", [[0, 1, 2, 3], [1, 2, 3, 4], [907, 12, 455, 31]])
@pytest.mark.parametrize("scale", [1, 4])
@pytest.mark.parametrize(
    "options",
    [{}, {"index": False}, {"header": False}, {"index_label": "id"}, {"index_label": "taxon"}, {"index_label": False}],
    ids=str,
)
def test_ids_that_are_numbers_are_not_taken_for_values(ids, scale, options):
    text = pd.DataFrame(DISTANCES * scale, ids, ids).to_csv(**options)
    assert_matrix(read(upload(text)), DISTANCES * scale, list(map(str, ids)))


def test_values_that_count_up_are_not_taken_for_ids():
    steps = np.abs(np.subtract.outer(range(6), range(6)))
    assert_matrix(read(upload(pd.DataFrame(steps).to_csv(header=False, index=False))), steps, None)


def test_an_empty_diagonal_is_no_empty_corner():
    matrix = read(upload(",3,5,7\n3,,2,4\n5,2,,6\n7,4,6,\n"))
    assert matrix.values.shape == (4, 4)
    assert matrix.kind is None


def test_ids_stay_as_they_are_written():
    ids = ["007", "NA", "1.10", "None"]
    assert_matrix(read(upload(pd.DataFrame(DISTANCES, ids, ids).to_csv())), ids=ids)


def test_columns_are_put_in_the_order_of_the_rows():
    assert_matrix(read(upload(FRAME[IDS[::-1]].to_csv())))


@pytest.mark.parametrize(
    "text",
    [
        FRAME.assign(name=IDS).to_csv(index=False),
        FRAME.reset_index().to_csv(),
        FRAME.to_csv() + "Total,1.5,3,4.5,4.5\n",
    ],
)
def test_ids_in_another_column_and_a_row_of_totals(text):
    assert_matrix(read(upload(text)))


def test_a_matrix_of_long_lines_in_several_batches(monkeypatch):
    monkeypatch.setattr(grid, "_BATCH_CHARACTERS", 300_000)
    values = np.random.default_rng(0).normal(size=(300, 300))
    ids = [f"é{number}" for number in range(300)]
    assert_matrix(read(upload(pd.DataFrame(values, ids, ids).to_csv(sep=";", decimal=","))), values, ids)


@pytest.mark.parametrize("columns", [["X1a", "b.2", "c", "X4"], ["V1", "V2", "V3", "V4"]])
def test_column_ids_that_r_made_up_give_way_to_the_row_ids(columns):
    ids = ["1a", "b-2", "c", "4"]
    assert_matrix(read(upload(pd.DataFrame(DISTANCES, ids, columns).to_csv())), ids=ids)


def test_asymmetry_gaps_and_infinities_are_kept():
    matrix = read(upload(",a,b,c\na,0,1,inf\nb,2,0,NA\nc,,3,0\n"))
    assert_matrix(matrix, [[0, 1, np.inf], [2, 0, NAN], [NAN, 3, 0]], ["a", "b", "c"])


@pytest.mark.parametrize(
    "text",
    [
        "     ant  bee cat\nbee 0.25\ncat 0.5 1.5\ndog 0.75 1.25 2.5\n",
        ",bee,cat,dog\nant,0.25,0.5,0.75\nbee,,1.5,1.25\ncat,,,2.5\n",
        ",ant,bee,cat,dog\nant,-\nbee,0.25,-\ncat,0.5,1.5,-\ndog,0.75,1.25,2.5,-\n",
        ",ant,bee,cat,dog\nant,*,,,\nbee,0.25,*,,\ncat,0.5,1.5,*,\ndog,0.75,1.25,2.5,*\n",
        "Distances\n\nant\nbee,0.25\ncat,0.5,1.5\ndog,0.75,1.25,2.5\n",
        "Distances\n,ant,bee,cat,dog\nant,0\nbee,0.25,0\ncat,0.5,1.5,0\ndog,0.75,1.25,2.5,0\n",
        pd.DataFrame(np.triu(DISTANCES), IDS, IDS).to_csv(),
        FRAME.to_string(),
    ],
)
def test_triangles_as_people_print_them(text):
    assert_matrix(read(upload(text), kind="distance"))


def test_a_bare_triangle_without_its_diagonal_gains_a_row():
    assert_matrix(read_matrix(upload("0.25\n0.5,1.5\n0.75,1.25,2.5\n"), kind="distance"), ids=None)


@pytest.mark.parametrize(
    ("frame", "options"),
    [(FRAME[:3], {}), (FRAME[IDS[:2]], {}), (FRAME[:3], {"index": False}), (FRAME[IDS[:3]], {"header": False})],
)
def test_a_matrix_that_lost_rows_or_columns_is_no_table(frame, options):
    matrix = read(upload(frame.to_csv(**options)))
    assert isinstance(matrix, Matrix)
    np.testing.assert_array_equal(matrix.values, frame)


def test_new_items_against_landmarks_are_a_rectangle():
    matrix = read_matrix(upload(",a,b,c\nnew1,1,2,3\nnew2,4,5,6\n"))
    assert (matrix.row_ids, matrix.column_ids, matrix.kind) == (["new1", "new2"], ["a", "b", "c"], None)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (FRAME.to_csv().replace("bee,0.25", "bee,oops"), r"Line 3, column 2 \('ant'\) holds 'oops'"),
        (FRAME.to_csv(header=False, index=False).replace("2.5", "#DIV/0!", 1), "Line 3, column 4 holds '#DIV/0!'"),
        (FRAME.to_csv(header=False, index=False).replace("0.0", "oops", 1), "Line 1, column 1 holds 'oops'"),
        (FRAME.to_csv(header=False, index=False).replace("0.5", "oops", 1), "Line 1, column 3 holds 'oops'"),
        (FRAME.to_csv().replace("bee,0.25,", "bee,"), "Line 3 has 4 cells where 5"),
        (FRAME.to_csv().replace("bee,0.25,", "bee,0,25,"), "Line 3 has 6 cells where 5"),
        (FRAME.to_csv().replace("bee", "ant"), "'ant' is a duplicate"),
        (FRAME.to_csv().replace("\nbee", '\n"bee'), "Line 3 opens a quote"),
        ("ant,0\nbee,1,0\ncat,2,0\ndog,3,4,5,0\n", "Line . has"),
    ],
)
def test_a_fault_is_named_with_its_place(text, message):
    with pytest.raises(InputError, match=message):
        read(upload(text))


def test_a_column_of_labels_beside_a_matrix_is_a_variable():
    matrix = read(upload(FRAME.assign(site=list("xxyy"), batch=[1, 2, 1, 2]).to_csv()), text_columns=["batch"])
    assert_matrix(matrix)
    assert {name: "".join(cells) for name, cells in matrix.variables.items()} == {"site": "xxyy", "batch": "1212"}


def test_a_condensed_vector_asks_for_its_order():
    with pytest.raises(ChoiceNeeded) as asked:
        read(upload("1 2 3 4 5 6\n"))
    assert (asked.value.option, asked.value.choices) == ("order", ("upper", "lower"))
    assert read(upload("1 2 3 4 5 6\n"), order="upper").values[0, 3] == 3
    assert read(upload("1 2 3 4 5 6\n"), order="lower").values[0, 3] == 4


def test_as_items_an_adjacency_matrix_is_a_graph_and_another_matrix_a_table():
    graph = read(upload((FRAME > 1).astype(int).to_csv()), kind="items")
    assert isinstance(graph, Graph)
    assert (graph.ids, graph.adjacency.nnz) == (IDS, 6)
    assert read(upload(",a,b,c\na,0,1,0\nb,0,0,1\nc,1,0,0\n"), kind="items").adjacency.nnz == 3
    assert isinstance(read(upload(FRAME.to_csv()), kind="items"), Table)


@pytest.mark.parametrize("options", [{}, {"index": False}, {"header": False}, {"index_label": "x"}])
@pytest.mark.parametrize("ids", [["007", "07", "7", "70"], ["7", "70", "8", "007"], ["0", "00", "1", "2"]])
def test_ids_that_are_equal_as_numbers(ids, options):
    assert_matrix(read(upload(FRAME.set_axis(ids).set_axis(ids, axis=1).to_csv(**options))), ids=ids)


@pytest.mark.parametrize("ids", [["007", "07", "7", "70"], ["1.1", "1.10", "1.2", "1.20"]])
def test_such_ids_in_another_order_than_the_rows(ids):
    assert_matrix(read(upload(FRAME.set_axis(ids).set_axis(ids, axis=1).iloc[:, ::-1].to_csv())), ids=ids)
