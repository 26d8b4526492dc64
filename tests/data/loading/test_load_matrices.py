"""Matrices, lists of pairs and graphs."""

import numpy as np
import pytest
from scipy import io

from simlearn.data.loading import load
from simlearn.errors import ChoiceNeeded, InputError

DISTANCES = np.abs(np.subtract.outer([0, 1, 3, 7.5], [0, 1, 3, 7.5]))
EVERY = np.arange(4)
EDGES = "source,target\np,q\nq,r\nr,s\n"


@pytest.fixture
def labels(write):
    return write("id,kind\np,a\nq,a\nr,b\ns,b\n", "labels.csv")


def hits(*scores):
    return "".join(f"{a}\t{b}\t90.5\t100\t9\t0\t1\t100\t1\t100\t1e-20\t{score}\n" for a, b, score in scores)


def options_of(data):
    return [choice.option for choice in data.reading.choices]


def test_variables_beside_a_matrix_give_ids_labels_and_groups(tmp_path):
    np.savez(tmp_path / "all.npz", D=DISTANCES, ids=list("pqrs"), y=[1.0, 1.0, 2.0, np.nan], site=[5, 6, 5, 6])
    data = load(tmp_path / "all.npz", group="site")
    assert (data.kind, data.ids.tolist(), data.labels.tolist()) == ("distance", list("pqrs"), ["1", "1", "2", None])
    assert data.groups.tolist() == [0, 1, 0, 1]


def test_a_matlab_file_needs_no_options_and_offers_few(tmp_path):
    io.savemat(tmp_path / "data.mat", {"A": np.exp(-DISTANCES), "C": [[1], [1], [2], [2]]})
    data = load(tmp_path / "data.mat")
    assert (data.kind, data.classes, options_of(data)) == ("similarity", ("1", "2"), ["kind", "apart", "scale"])
    np.testing.assert_array_equal(data.block(EVERY, EVERY), np.exp(-DISTANCES))


def test_a_kind_that_the_file_does_not_tell_is_asked_for(tmp_path):
    np.savez(tmp_path / "data.npz", M=DISTANCES + np.diag([0, 2, 9, 5]), y=[1, 1, 2, 2])
    with pytest.raises(ChoiceNeeded) as asked:
        load(tmp_path / "data.npz")
    assert asked.value.option == "kind"
    assert [load(tmp_path / "data.npz", kind=kind).kind for kind in asked.value.choices[:2]] == [
        "similarity",
        "distance",
    ]


@pytest.mark.parametrize(
    ("text", "options", "message"),
    [
        (",p,q,r\np,0,1,2\nq,1,0,4\nr,2,4,0\n", {}, "holds no labels"),
        (",p,q,r\np,0,1,2\nq,1,0,4\nr,2,4,0\ns,3,5,6\n", {}, "not square: it is 4 x 3.*no column for 's'"),
        ("1,2,3\n4,5,6\n", {"kind": "distance"}, "not square: it is 2 x 3"),
        (",p,q,r\np,0,1,2\nq,1,0,4\nr,2,4,0\n", {"similarity": "rbf"}, "a similarity already"),
        ("", {}, "empty"),
    ],
)
def test_bad_input_names_its_cause(write, text, options, message):
    with pytest.raises(InputError, match=message):
        load(write(text), **options)


def test_an_option_that_does_not_apply_is_noted(write, labels):
    path = write(",p,q,r\np,0,1,2\nq,1,0,4\nr,2,4,0\n")
    (note,) = load(path, labels=labels, kind="distance", similarity="rbf").reading.notes
    assert note == "Not used, since the file was read as a matrix: similarity."


def test_blast_scores_are_normalised_by_the_self_scores(write, labels):
    selves = [("p", "p", 100), ("q", "q", 400), ("r", "r", 25), ("s", "s", 100)]
    path = write(hits(*selves, ("p", "q", 80), ("q", "p", 60), ("r", "s", 10)), "hits.tsv")
    assert options_of(load(path, labels=labels)) == [
        "name",
        "kind",
        "apart",
        "gaps",
        "symmetrize",
        "normalize",
        "scale",
    ]
    expected = [[1, 0.4, 0, 0], [0.3, 1, 0, 0], [0, 0, 1, 0.2], [0, 0, 0.2, 1]]
    np.testing.assert_allclose(load(path, labels=labels, normalize=True).block(EVERY, EVERY), expected)


def test_a_missing_self_score_is_named(write, labels):
    path = write(hits(("p", "p", 100), ("q", "q", 90), ("p", "q", 80), ("r", "p", 10)), "hits.tsv")
    with pytest.raises(InputError, match="no positive one for 'r'"):
        load(path, labels=labels, normalize=True)


def test_an_unweighted_edge_list_is_a_graph_unless_the_kind_is_given(write, labels):
    path = write(EDGES)
    assert load(path, labels=labels).measure.name == "shared-neighbours"
    assert load(path, labels=labels, similarity="shortest-path").raw_block([0], EVERY).tolist() == [[0, 1, 2, 3]]
    assert load(path, labels=labels, kind="similarity").raw_block([1], EVERY).tolist() == [[1, 0, 1, 0]]


def test_a_label_called_target_does_not_hide_an_edge_list(write):
    labels = write("id,target\np,a\nq,a\nr,b\ns,b\n", "labels.csv")
    assert len(load(write(EDGES), labels=labels, label="target")) == 4
