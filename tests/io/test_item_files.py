import networkx as nx
import numpy as np
import pandas as pd
import pytest

from simlearn.errors import ChoiceNeeded, InputError
from simlearn.io import read_labels, read_matrix
from tests.io.uploads import DISTANCES, FRAME, IDS, assert_matrix, read, saved, upload, workbook

ARFF = """% A comment
@RELATION 'my data'
@attribute 'body mass'\tREAL
@attribute note string
@attribute grade{ 01, 2, 'very good'}
@data
 1.5, 'it\\'s, 5%', 01
?,"?",'very good' % a comment
2,?,2,{0.5}
{0 4, 1 'a b'}
"""


def columns(table):
    return table.frame.astype(object).where(table.frame.notna(), None).to_dict("list")


def test_arff():
    table = read(upload(ARFF))
    assert columns(table) == {
        "body mass": [1.5, None, 2, 4],
        "note": ["it's, 5%", "?", None, "a b"],
        "grade": ["01", "very good", "2", "01"],
    }
    assert (table.label_column, table.place(0)) == ("grade", "line 7")


def test_svmlight():
    table = read(upload("# made up\n+1 qid:1 1:0.5 3:2 # first\n-1 2:1e-1\n1\n"))
    assert columns(table) == {"label": ["+1", "-1", "+1"], "1": [0.5, 0, 0], "2": [0, 0.1, 0], "3": [2, 0, 0]}
    assert table.label_column == "label"


def test_a_feature_at_index_0_is_no_serial_number():
    assert columns(read(upload("1 0:0.5 1:2 2:1\n2 0:3 2:1\n")))["0"] == [0.5, 3]


def test_libsvm_precomputed_rows_follow_their_serial_numbers():
    matrix = read(upload("7 0:2 1:6 2:18\n15 0:1 1:4 2:6\n"))
    assert_matrix(matrix, [[4, 6], [6, 18]], None)
    assert (matrix.kind, matrix.variables["label"].tolist()) == ("similarity", ["15", "7"])


def test_fasta():
    table = read(upload(">sp|P1 first one\r\nACgt\r\nAC\r\n\r\n>007\r\nGG-T*\r\n"))
    assert columns(table) == {"id": ["sp|P1", "007"], "sequence": ["ACGTAC", "GG-T*"]}
    assert (table.id_column, table.item_type, table.variables["description"][0]) == ("id", "sequence", "first one")


@pytest.mark.parametrize("write", [nx.write_gml, nx.write_graphml])
def test_graph_files(write):
    club = nx.karate_club_graph()
    file = saved(lambda file: write(club, file))
    graph = read(file)
    np.testing.assert_array_equal(graph.adjacency.toarray(), nx.to_numpy_array(club))
    assert graph.ids == [str(node) for node in club]
    assert (
        graph.variables["club"].tolist()
        == read_labels(file).frame["club"].tolist()
        == [side for _, side in club.nodes("club")]
    )
    assert_matrix(read_matrix(file), nx.to_numpy_array(club), graph.ids)


def test_gml_may_repeat_an_edge_and_omit_labels():
    graph = read(
        upload('Creator "me"\ngraph\n[\nnode [ id 1 ]\nnode [ id 2 ]\n' + "edge [ source 1 target 2 ]\n" * 2 + "]")
    )
    assert (graph.ids, graph.adjacency.toarray().tolist()) == (["1", "2"], [[0, 1], [1, 0]])


def test_parquet_with_embeddings():
    frame = pd.DataFrame({"vector": DISTANCES.tolist(), "y": [1, 2, 1, 2], "n": [1, 2, 3, 4], "tags": [["a"]] * 4}, IDS)
    table = read(upload(frame.to_parquet()), text_columns=["y"])
    np.testing.assert_array_equal(np.stack(table.frame.pop("vector")), DISTANCES)
    assert columns(table) == {"id": IDS, "y": ["1", "2", "1", "2"], "n": [1, 2, 3, 4]}
    assert "'tags'" in table.notes[0]


def test_the_sheet_with_the_data_is_found():
    triangle = [[None, None, *IDS], *([None, name, *row[:index]] for index, (name, row) in enumerate(FRAME.iterrows()))]
    matrix = read(
        workbook(Caption=[["Table 1"], ["Four animals"]], Output=[["Table 1"], [], *triangle], Empty=[]),
        kind="distance",
    )
    assert_matrix(matrix)
    assert (matrix.name, matrix.names) == ("Output", ("Caption", "Output"))


def test_one_of_several_sheets_is_asked_for():
    file = workbook(first=[["x", "y"], [1, "a"], [2, "b"]], second=[[], ["x", "y"], [3.5, "007"], [4, 1]])
    with pytest.raises(ChoiceNeeded) as asked:
        read(file)
    assert (asked.value.option, asked.value.choices) == ("name", ("first", "second"))
    table = read(file, name="second")
    assert (columns(table), table.place(0)) == ({"x": [3.5, 4], "y": ["007", "1"]}, "row 3")


@pytest.mark.parametrize(
    ("file", "message"),
    [
        (upload(ARFF.replace("1.5", "big")), r"Line 7, column 1 \('body mass'\) holds 'big'"),
        (upload(ARFF + "1,2\n"), "Line 11 has 2 cells where 3"),
        (upload(ARFF + "{7 1}\n"), "Line 11 holds '7 1'"),
        (upload(ARFF.replace("string", "relational")), "Line 4.*'relational'"),
        (upload("1 1:2\n1 1:2\n1 1:2\n2 1:x\n"), "Line 4 holds '1:x'"),
        (upload("1,2 1:2\n"), "one label"),
        (upload(">a x\nAC\n>a y\nGT\n"), "'a' is a duplicate: it is on lines 1 and 3"),
        (upload(">a\nAC\n>b\n>c\nGT\n"), "'b' on line 3 is empty"),
        (upload("graph [ node [ id 1 ] edge [ source 1 target 2 ] ]"), "GML"),
        (upload(pd.DataFrame({"v": [[1.0, 2], [3.0]]}).to_parquet()), "'v' is ragged"),
        (workbook(D=[[None, "a", "b"], ["a", 0, "far"], ["b", 1, 0]]), "Row 2, column 3.* holds 'far'"),
    ],
)
def test_a_fault_is_named_with_its_place(file, message):
    with pytest.raises(InputError, match=message):
        read(file)


def test_items_are_no_matrix():
    with pytest.raises(InputError, match="holds items, not a matrix"):
        read_matrix(upload(ARFF))


def test_a_directed_edge_runs_from_its_row_to_its_column():
    graph = nx.DiGraph([("a", "b", {"weight": 2.5})])
    assert read(saved(lambda file: nx.write_gml(graph, file))).adjacency.toarray().tolist() == [[0, 2.5], [0, 0]]
