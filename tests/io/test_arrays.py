import struct
import sys

import numpy as np
import pytest
import scipy.io
import scipy.sparse

from simlearn.errors import ChoiceNeeded, InputError
from simlearn.io import Graph, Table, read_matrix
from simlearn.io.forms import array_files
from tests.io.uploads import DISTANCES, IDS, assert_matrix, read, saved, upload
from tests.io.writers import FORMS

FEATURES = np.arange(12.0).reshape(4, 3) ** 2


def savez(**arrays):
    return saved(np.savez, **arrays)


def savemat(**arrays):
    return saved(scipy.io.savemat, arrays)


@pytest.mark.parametrize("dtype", [np.float64, np.float32, np.int16])
def test_a_large_npy_is_mapped_and_not_copied(tmp_path, monkeypatch, dtype):
    monkeypatch.setattr(array_files, "MAPPED_FROM_BYTES", 8)
    np.save(tmp_path / "d.npy", (4 * DISTANCES).astype(dtype))
    matrix = read(tmp_path / "d.npy")
    assert isinstance(matrix.values, np.memmap)
    assert_matrix(matrix, 4 * DISTANCES, None)
    assert matrix.kind == "distance"


@pytest.mark.parametrize("bundle", [savez, savemat])
def test_a_bundle_gives_ids_and_variables(bundle):
    matrix = read(bundle(D=DISTANCES, stimuli=["ant", "bee", "cat", "do"], y=[1, 1, 2, 2], seed=3, other=[1, 2]))
    assert_matrix(matrix, ids=["ant", "bee", "cat", "do"])
    assert {name: vector.tolist() for name, vector in matrix.variables.items()} == {"y": [1, 1, 2, 2]}


@pytest.mark.parametrize("bundle", [savez, savemat])
def test_one_of_several_matrices_is_asked_for(bundle):
    file = bundle(A=DISTANCES, B=2 * DISTANCES)
    for name in (None, "C"):
        with pytest.raises(ChoiceNeeded) as asked:
            read(file, name=name)
        assert (asked.value.option, asked.value.choices) == ("name", ("A", "B"))
    assert_matrix(read(file, name="B"), 2 * DISTANCES, None)


def test_a_stack_of_matrices_is_a_choice_of_layers():
    assert_matrix(read(savez(K=np.dstack([DISTANCES, 2 * DISTANCES])), name="K[1]"), 2 * DISTANCES, None)


def test_labels_are_no_condensed_vector():
    matrix = read(savez(rdm=np.arange(15.0), y=[1, 1, 1, 2, 2, 2]), order="upper")
    assert (matrix.values.shape, list(matrix.variables), matrix.order) == ((6, 6), ["y"], "upper")


def test_a_matlab_struct_and_sparse_matrix():
    matrix = read(savemat(study={"W": scipy.sparse.csc_array(DISTANCES), "y": np.array(list("aabb"), dtype=object)}))
    assert_matrix(matrix, ids=None)
    assert (matrix.name, matrix.variables["study.y"].tolist(), matrix.absent_is_zero) == ("study.W", list("aabb"), True)


def test_a_wrong_tag_in_a_matlab_file_does_not_reach_scipy():
    tag = struct.pack("<II", 9, DISTANCES.nbytes)
    with pytest.raises(InputError, match="unknown type 200"):
        read(upload(savemat(D=DISTANCES).getvalue().replace(tag, b"\xc8" + tag[1:])))


def test_matlab_73_names_the_package_that_it_needs(monkeypatch):
    file = upload(FORMS["mat 7.3"].write(DISTANCES, IDS))
    monkeypatch.setitem(sys.modules, "h5py", None)
    with pytest.raises(InputError, match="pip install h5py"):
        read(file)


def test_matlab_73_is_not_transposed():
    values = DISTANCES + np.triu(DISTANCES)
    assert_matrix(read(upload(FORMS["mat 7.3"].write(values, IDS))), values)


def test_rows_of_features_are_a_table():
    table = read(savez(X=FEATURES, ids=IDS, y=[0, 1, 0, 1]))
    assert isinstance(table, Table)
    assert (table.frame[table.id_column].tolist(), list(table.variables)) == (IDS, ["y"])
    np.testing.assert_array_equal(table.frame[["0", "1", "2"]], FEATURES)


def test_images_are_flattened():
    table = read(saved(np.save, np.arange(30, dtype=np.uint8).reshape(5, 2, 3)))
    assert (table.frame.shape, table.item_type, table.item_shape) == ((5, 6), "image", (2, 3))


def test_a_record_array_is_a_table():
    records = np.array([("a", 1.5), ("b", 2), ("a", 3)], dtype=[("class", "U1"), ("x", float)])
    assert read(saved(np.save, records)).frame.to_dict("list") == {"class": ["a", "b", "a"], "x": [1.5, 2, 3]}


def test_a_square_sparse_matrix_is_never_a_table_and_a_lone_triangle_is_mirrored():
    values = np.array([[1, 0.5, 2], [0, 0, 3], [0, 0, 0]])
    file = saved(scipy.sparse.save_npz, scipy.sparse.csr_array(values))
    assert_matrix(read(file), values + np.triu(values, 1).T, None)
    assert_matrix(read_matrix(file, triangle="both"), values, None)


def test_matrix_market_patterns_are_edges():
    file = upload("%%MatrixMarket matrix coordinate pattern symmetric\n% a path\n3 3 2\n2 1\n3 2\n")
    assert_matrix(read(file), [[0, 1, 0], [1, 0, 1], [0, 1, 0]], None)
    assert isinstance(read(file, kind="items"), Graph)


@pytest.mark.parametrize(
    ("file", "message"),
    [
        (upload("%%MatrixMarket matrix coordinate real general\n2 2 1\n1 2 0,5\n"), "Line 3 holds '1 2 0,5'"),
        (upload("%%MatrixMarket matrix coordinate real general\n2 2 2\n1 2 5\n"), "2 entries, but 1 follow"),
        (upload("%%MatrixMarket matrix coordinate real general\n2 2 1\n1 3 5\n"), "Line 3"),
        (savez(format="csr", shape=[2, 2], data=[1.0], indices=[7], indptr=[0, 1, 1]), "sparse matrix"),
        (saved(np.save, np.eye(3) * 1j), "complex"),
        (saved(np.save, np.arange(7.0)), "no matrix.* 7 "),
        (saved(np.save, np.zeros((0, 0))), "no matrix"),
    ],
)
def test_a_faulty_array_is_refused(file, message):
    with pytest.raises(InputError, match=message):
        read_matrix(file)
