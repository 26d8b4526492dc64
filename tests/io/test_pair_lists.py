import networkx as nx
import numpy as np
import pandas as pd
import pytest

from simlearn.errors import ChoiceNeeded, InputError
from simlearn.io import Graph, Table, read_matrix
from tests.io.uploads import assert_matrix, read, saved, upload

NAN = np.nan
ABC = ["a", "b", "c"]


def hit(query, subject, bits):
    return f"{query}\t{subject}\t90.0\t100\t10\t0\t1\t100\t1\t100\t1e-20\t{bits}\n"


def test_one_direction_is_mirrored_and_an_absent_pair_is_a_gap():
    matrix = read(upload("from,to,distance\na,b,0.5\nb,c,2\n"))
    assert_matrix(matrix, [[0, 0.5, NAN], [0.5, 0, 2], [NAN, 2, 0]], ABC)
    assert matrix.is_edges
    assert not matrix.absent_is_zero


def test_both_directions_are_kept_apart():
    assert_matrix(read(upload("a b 1\nb a 2\nb c 3\n")), [[NAN, 1, NAN], [2, NAN, 3], [NAN, NAN, NAN]], ABC)


@pytest.mark.parametrize("header", ["", "# source target\n", "Source Target\n", "% sym unweighted\n"])
def test_an_absent_edge_is_zero(header):
    matrix = read(upload(header + "a b\nb c\n"))
    assert_matrix(matrix, [[0, 1, 0], [1, 0, 1], [0, 1, 0]], ABC)
    assert (matrix.kind, matrix.absent_is_zero) == ("similarity", True)


@pytest.mark.parametrize("write", [nx.write_edgelist, nx.write_weighted_edgelist])
def test_as_items_an_edge_list_is_a_graph(write):
    club = nx.karate_club_graph()
    graph = read(saved(lambda file: write(club, file)), kind="items")
    assert isinstance(graph, Graph)
    np.testing.assert_array_equal(graph.adjacency.toarray(), nx.to_numpy_array(club, list(map(int, graph.ids))))


@pytest.mark.parametrize(
    "header",
    [
        "",
        "# BLASTP 2.12.0+\n# Fields: query acc.ver, subject acc.ver, % identity, alignment length, mismatches, "
        "gap opens, q. start, q. end, s. start, s. end, evalue, bit score\n# 3 hits found\n",
        "qseqid sseqid pident length mismatch gapopen qstart qend sstart send evalue bitscore\n".replace(" ", "\t"),
    ],
)
@pytest.mark.parametrize("ids", [["a", "b"], ["101", "202"]])
def test_blast_keeps_the_best_bit_score_of_each_pair(header, ids):
    a, b = ids
    matrix = read(upload(header + hit(a, a, 200) + hit(a, b, 30) + hit(a, b, " 55.5") + hit(a, b, 20) + hit(b, a, 50)))
    assert_matrix(matrix, [[200, 55.5], [50, NAN]], ids)
    assert (matrix.kind, matrix.is_blast) == ("similarity", True)


def test_queries_against_other_references_are_a_rectangle():
    matrix = read(upload("q1.fa\tr1.fa\t99.5\t10\t12\nq1.fa\tr2.fa\t81\t5\t12\nq2.fa\tr2.fa\t90\t9\t11\n"))
    np.testing.assert_array_equal(matrix.values, [[99.5, 81], [NAN, 90]])
    assert (matrix.row_ids, matrix.column_ids, matrix.kind) == (["q1.fa", "q2.fa"], ["r1.fa", "r2.fa"], "similarity")


def test_one_of_several_value_columns_is_asked_for():
    file = upload("id1,id2,rater1,rater2\na,b,1,4\na,c,2,5\nb,c,3,6\n")
    with pytest.raises(ChoiceNeeded) as asked:
        read(file)
    assert (asked.value.option, asked.value.choices) == ("name", ("rater1", "rater2"))
    assert read(file, name="rater2").values[0, 1] == 4


@pytest.mark.parametrize(
    "save", [lambda frame: frame.to_csv(), lambda frame: frame.to_parquet()], ids=["index", "parquet"]
)
def test_a_melted_frame(save):
    pairs = pd.DataFrame({"Var1": list("aab"), "Var2": list("bcc"), "dist": [1.5, 2, 3]})
    assert_matrix(read(upload(save(pairs))), [[0, 1.5, 2], [1.5, 0, 3], [2, 3, 0]], ABC)


@pytest.mark.parametrize(
    "text",
    [
        "s1,gut,1.5\ns2,gut,2.5\ns3,skin,0.5\ns4,skin,1\n",
        "first,second,x\n" + "yes,no,1\nno,no,2\nyes,yes,3\n" * 3,
        "4,1,0\n2,3,1\n3,1,0\n1,3,1\n5,2,0\n2,4,1\n",
        "x1,x2,label\n1,2,0\n2,3,1\n3,1,0\n1,3,1\n",
        "source,target,x,y\nweb,0,1.5,2\nshop,1,2.5,3\nweb,1,0.5,1\nweb,0,1,1\nshop,0,2,2\n",
    ],
)
def test_a_narrow_table_is_no_pair_list(text):
    assert isinstance(read(upload(text)), Table)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("a,b,1\na,c,2\nb,c,3\na,b,4\n", "'a', 'b' has different values on line 1 and line 4"),
        ("a,b,1\na,c,far\nb,c,3\nb,d,3\n", "Line 2, column 3 holds 'far'"),
        ("a,b,1\na,c,2\nb,c,3\nb,d\n", "Line 4 has 2 cells"),
    ],
)
def test_a_fault_is_named_with_its_place(text, message):
    with pytest.raises(InputError, match=message):
        read_matrix(upload(text))


@pytest.mark.parametrize("kind", [None, "items"])
@pytest.mark.parametrize("header", ["u,v,label", "source,target,weight", "id1,id2,score"])
def test_fractions_are_never_nodes(header, kind):
    text = header + "".join(f"\n{row / 7},{row % 5 / 3},{row % 3}" for row in range(30))
    assert read(upload(text), kind=kind).frame.shape == (30, 3)


@pytest.mark.parametrize("is_sorted", [False, True])
@pytest.mark.parametrize(
    "header", ["", "u,v,label", "i,j,k", "x,y,label", "a,b,class", "source,target,class", "var1,var2,var3"]
)
def test_whole_numbers_with_a_class_are_a_table(header, is_sorted):
    cells = np.random.default_rng(0).permutation(144)[:30]
    rows = "".join(f"\n{cell // 12},{cell % 12},{cell % 2}" for cell in (sorted(cells) if is_sorted else cells))
    assert read(upload(header + rows)).frame.shape == (30, 3)


@pytest.mark.parametrize(
    "text",
    [
        "".join(f"{row * 7 % 31},{row * 11 % 29},{row * 5 % 23}\n" for row in range(25)),
        "source,target,age\n" + "".join(f"{row},{row % 2},{20 + row}\n" for row in range(25)),
        "source,target,age\n" + "".join(f"{'abc'[row % 3]},{'ab'[row % 2]},{20 + row}\n" for row in range(25)),
    ],
)
def test_columns_without_the_pattern_of_pairs_are_a_table(text):
    assert read(upload(text)).frame.shape == (25, 3)


@pytest.mark.parametrize("header", ["", "u,v,w\n", "i,j,weight\n", "source,target,count\n"])
def test_numbered_nodes_with_whole_weights_are_pairs(header):
    edges = nx.karate_club_graph().edges(data="weight")
    assert read(upload(header + "".join(f"{u},{v},{weight}\n" for u, v, weight in edges))).values.shape == (34, 34)
