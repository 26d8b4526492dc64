import json
import pickle
import tracemalloc

import numpy as np
import pandas as pd
import pytest
from scipy import sparse
from scipy.spatial.distance import cdist

from simlearn.data import Dataset
from simlearn.errors import InputError

POINTS = np.random.default_rng(0).normal(size=(8, 3))
DISTANCES = cdist(POINTS, POINTS, "cityblock")
LABELS = list("abababab")
EVERY = np.arange(8)


def test_a_matrix_and_its_items_give_the_same_blocks():
    matrix = Dataset.from_matrix(DISTANCES, LABELS, kind="distance")
    items = Dataset.from_items(POINTS, LABELS, similarity="manhattan", similarity_params={"standardize": False})
    for data in (matrix, items, pickle.loads(pickle.dumps(items))):
        np.testing.assert_allclose(data.raw_block([5, 1, 5], [2]), DISTANCES[[5, 1, 5]][:, [2]])
        np.testing.assert_allclose(data.block(EVERY, EVERY), matrix.to_unit(DISTANCES), atol=1e-12)
        assert data.block([], EVERY).shape == (0, 8)
    assert np.corrcoef(matrix.block(EVERY, EVERY).ravel(), DISTANCES.ravel())[0, 1] < -0.9


@pytest.mark.parametrize("store", [np.array, np.asfortranarray, sparse.coo_matrix, pd.DataFrame, np.ndarray.tolist])
def test_any_container_gives_fresh_blocks(store):
    values = np.arange(64.0).reshape(8, 8)
    data = Dataset.from_matrix(store(values), LABELS)
    data.block(EVERY, EVERY)[:] = 0
    data.raw_block(EVERY, EVERY)[:] = 0
    np.testing.assert_array_equal(data.raw_block(EVERY, EVERY), values)
    assert data.raw_block([3, 0], [7]).tolist() == [[31], [7]]


def test_a_frames_columns_are_aligned_with_its_rows():
    frame = pd.DataFrame(DISTANCES, index=list("stuvwxyz"), columns=list("stuvwxyz"))
    data = Dataset.from_matrix(frame[list("zstuvwxy")], LABELS, kind="distance")
    assert data.ids.tolist() == list("stuvwxyz")
    np.testing.assert_array_equal(data.raw_block(EVERY, EVERY), DISTANCES)


def test_a_series_is_aligned_by_text_ids():
    frame = pd.DataFrame(POINTS[:4], index=list("pqrs"))
    data = Dataset.from_items(frame, pd.Series({"s": 2, "p": 1, "other": 3, "q": 1}))
    assert (data.ids.tolist(), data.labels.tolist()) == (list("pqrs"), [1, 1, None, 2])


def test_the_map_ignores_the_diagonal_and_the_labels():
    plain = Dataset.from_matrix(DISTANCES, LABELS, kind="similarity")
    assert Dataset.from_matrix(DISTANCES + 1e9 * np.eye(8), None).scale == plain.scale


def test_a_mapped_matrix_is_never_copied(tmp_path):
    count = 4000
    values = np.lib.format.open_memmap(tmp_path / "K.npy", "w+", np.float64, (count, count))
    values[7, 9], values[9, 8] = 50, np.nan
    tracemalloc.start()
    data = Dataset.from_matrix(values, np.arange(count) % 2, symmetrize=True, gaps="far")
    block, digest = data.raw_block(np.arange(count), [7, 9]), data.digest
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < values.nbytes * 0.6
    assert (block[9, 0], len(digest)) == (25, 64)
    assert data.scale.shape != "unchanged", "the one large value lies outside the sample, and must still be seen"
    assert len(pickle.dumps(data.to_unit)) < 1000


def test_many_rows_need_no_square():
    rows = np.random.default_rng(0).normal(size=(200_000, 2))
    data = Dataset.from_items(rows, rows[:, 0] > 0)
    assert data.block([199_999], [199_999]) == 1


def test_the_digest_changes_with_anything_and_only_then():
    edited = DISTANCES.copy()
    edited[3, 3] = 1e-9
    variants = [
        Dataset.from_matrix(DISTANCES, LABELS),
        Dataset.from_matrix(edited, LABELS),
        Dataset.from_matrix(DISTANCES, LABELS[::-1]),
        *(
            Dataset.from_matrix(DISTANCES, LABELS, **{option: value})
            for option, value in [
                ("kind", "distance"),
                ("scale", "soft"),
                ("ids", list("stuvwxyz")),
                ("ids", list("tsuvwxyz")),
                ("groups", EVERY // 2),
                ("groups", EVERY % 4),
                ("split", EVERY > 5),
                ("split", EVERY < 2),
            ]
        ),
        Dataset.from_items(POINTS, LABELS),
        Dataset.from_items(POINTS[::-1], LABELS),
        Dataset.from_items(POINTS, LABELS, similarity_params={"width": 1}),
        Dataset.from_items(POINTS, LABELS, similarity=lambda a, b: 0.0),
        Dataset.from_items(POINTS, LABELS, similarity=lambda a, b: 0.5),
    ]
    assert len({data.digest for data in variants}) == len(variants)
    assert Dataset.from_matrix(np.asfortranarray(DISTANCES), LABELS).digest == variants[0].digest
    assert Dataset.from_items(POINTS.copy(), LABELS).digest == variants[11].digest


def test_labels_are_kept_as_they_are_and_blanks_are_unlabelled():
    data = Dataset.from_matrix(DISTANCES, [10, 2, None, -1, np.nan, " ", pd.NA, "None"])
    assert data.classes == (-1, 2, 10, "None")
    assert data.labels.tolist() == [10, 2, None, -1, None, None, None, "None"]
    assert data.codes.tolist() == [2, 1, -1, 0, -1, -1, -1, 3]


def test_classes_come_in_natural_order():
    labels = ["c10", "10", "c2", "+1", "2", "-1", "B", "a"]
    assert Dataset.from_matrix(DISTANCES, labels).classes == ("-1", "+1", "2", "10", "a", "B", "c2", "c10")


def test_without_labels_every_item_is_unlabelled():
    data = Dataset.from_items(POINTS[:1], None)
    assert (len(data), data.classes, data.labels.tolist(), data.ids.tolist()) == (1, (), [None], ["0"])


def test_labels_that_differ_in_case_or_spaces_are_pointed_out():
    data = Dataset.from_matrix(DISTANCES, ["Left palm", "left  palm", "gut", "tongue"] * 2)
    assert len(data.classes) == 4
    assert "'left  palm', 'Left palm'" in data.reading.notes[0]


def test_an_item_without_a_group_is_alone():
    groups = ["p", "p", None, "q", "", "q", "p", None]
    assert Dataset.from_matrix(DISTANCES, LABELS, groups=groups).groups.tolist() == [0, 0, 2, 1, 3, 1, 0, 4]


def test_a_split_is_read_from_words_and_groups_across_it_are_noted():
    split = ["Train", "train", "valid", "train", "train", "TEST", "test", "test"]
    data = Dataset.from_matrix(DISTANCES, LABELS, split=split, groups=EVERY // 2)
    assert data.is_test.tolist() == (EVERY > 4).tolist()
    assert "1 group on both sides" in data.reading.notes[0]


def test_the_reading_is_a_table_and_plain_json():
    reading = Dataset.from_items(POINTS, LABELS).reading
    assert reading.to_frame().set_index("topic").loc["Classes", "value"] == "2: a (4), b (4)"
    assert json.loads(json.dumps(reading.to_dict(), allow_nan=False)) == reading.to_dict()


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"K": POINTS}, "not square: it is 8 x 3"),
        ({"K": [[1, 2], [3]]}, "rows differ in length"),
        ({"K": np.empty((0, 0))}, "empty"),
        ({"K": [[1, "x"], [3, 4]]}, "'x' in row 1, column 2"),
        ({"K": np.where(np.eye(8), 1, np.nan)}, "no value between"),
        ({"y": LABELS[:7]}, "8 items but 7 labels"),
        ({"y": np.ones((8, 2))}, "one value per item"),
        ({"y": [[1, 2]] * 8}, "one plain value per item"),
        ({"y": ["a"] * 7 + [None]}, "only one class.*'a'"),
        ({"y": [None] * 8}, "No item has a label"),
        ({"ids": list("stuvwxys")}, "Duplicate ids: 's' .items 1 and 8"),
        ({"groups": [1]}, "8 items but 1 groups"),
        ({"split": ["fold1", "test"] * 4}, "'fold1'"),
        ({"split": ["train"] * 8}, "no labelled item 'test'"),
        ({"split": [None] + ["train", "test"] * 3 + ["test"]}, "Item 1 has a label but no side"),
        ({"split": ["train", "test"] * 4}, "training side.*one class"),
        ({"kind": "kernel"}, "Unknown kind"),
        ({"gaps": "zero"}, "Unknown rule for gaps"),
    ],
)
def test_bad_input_names_its_cause(arguments, message):
    with pytest.raises(InputError, match=message):
        Dataset.from_matrix(**{"K": DISTANCES, "y": LABELS} | arguments)


def test_the_limit_is_a_thousand_classes():
    rows = np.arange(1001.0)
    assert len(Dataset.from_items(rows, rows % 1000).classes) == 1000
    with pytest.raises(InputError, match=r"1,001 different values.*threshold"):
        Dataset.from_items(rows, rows)


def test_a_mask_is_not_mistaken_for_positions():
    with pytest.raises(TypeError, match="integer positions"):
        Dataset.from_matrix(DISTANCES, LABELS).block(EVERY > 3, EVERY)


@pytest.mark.parametrize(("similarity", "fitted"), [("rbf", "width"), ("tanh", "gain")])
def test_a_fitted_parameter_is_fitted_again_and_a_given_one_is_kept(similarity, fitted):
    X, y = 1000 * np.random.default_rng(0).normal(size=(30, 3)), np.arange(30) % 2
    raw = {"standardize": False}
    data = Dataset.from_items(X, y, similarity=similarity)
    fresh = Dataset.from_items(X, y, similarity=similarity, similarity_params=raw)
    assert data.with_params(raw).measure.params == fresh.measure.params
    assert fresh.with_params({"standardize": True}).measure.params == data.measure.params
    assert data.with_params({fitted: 2}).with_params(raw).measure.params[fitted] == 2
