import io

import numpy as np
import pandas as pd
import pytest
from scipy.spatial.distance import cdist

import simlearn as sl

X = np.random.default_rng(0).normal(size=(60, 2)) + 2 * (np.arange(60) % 3)[:, None]
IDS, Y = np.array([f"s{n}" for n in range(60)], dtype=object), np.array([*"abc"] * 20, dtype=object)
D = pd.DataFrame(cdist(X, X), IDS, IDS)


@pytest.fixture
def data():
    labels = pd.DataFrame({"id": IDS, "label": Y, "reads": np.arange(60), "subject": np.arange(60) // 2})
    files = (io.BytesIO(text.encode()) for text in (D.to_csv(), labels.to_csv(index=False)))
    return sl.load(next(files), labels=next(files), group="subject")


def test_a_subset_keeps_each_items_values_label_and_metadata(data):
    kept = data.subset(IDS[Y != "a"][::-1])
    rows = np.flatnonzero(Y != "a")
    assert (kept.ids.tolist(), kept.labels.tolist(), kept.classes) == (list(IDS[rows]), list(Y[rows]), ("b", "c"))
    np.testing.assert_array_equal(kept.block(range(40), range(40)), data.block(rows, rows))
    assert kept.described.astype(int).to_numpy().tolist() == [[row, row // 2] for row in rows]
    read = kept.reading.to_frame().set_index("topic")["value"]
    assert (read["Size"], read["Classes"], read["Edits"]) == ("40 items", "2: b (20), c (20)", "20 items left out")
    assert len(data) == 60 and data.digest != kept.digest


def test_a_model_of_a_subset_reads_the_whole_matrix_by_id(data):
    model = sl.fit(data.subset(IDS[10:]), n_landmarks=8)
    predicted = model.predict(D.iloc[:10, ::-1])
    assert predicted["id"].tolist() == list(IDS[:10]) and (predicted["prediction"] == Y[:10]).mean() >= 0.7
    assert predicted.equals(model.predict(D.iloc[:10][list(model.landmark_ids)]))


def test_relabelling_is_as_if_the_file_had_those_labels(data):
    changed = data.relabel({"s0": "new", "s1": None, "s2": "c"}).relabel({"s3": "b"})
    labels = ["new", None, "c", "b", *Y[4:]]
    assert changed.labels.tolist() == labels and data.labels.tolist() == list(Y)
    assert "3 labels changed" in changed.reading.to_frame()["value"].tolist()
    direct = sl.Dataset.from_matrix(D, labels, groups=np.arange(60) // 2)
    assert sl.check_goodness(changed).score == sl.check_goodness(direct).score


def test_a_class_is_known_by_its_text_and_a_number_stays_one():
    assert sl.Dataset.from_items(X, ["1", "2"] * 30).relabel({0: 2}).classes == ("1", "2")
    number = sl.Dataset.from_items(X, X[:, 0], task="regression").relabel({"0": 7, "1": None})
    np.testing.assert_array_equal(number.values[:3], [7, np.nan, X[2, 0]])


@pytest.mark.parametrize(
    ("edit", "cause"),
    [
        (lambda data: data.subset(["s1", "nobody"]), "'nobody'"),
        (lambda data: data.subset(Y == "a"), "not a mask"),
        (lambda data: data.subset(IDS[Y == "a"]), "only one class"),
        (lambda data: data.subset([]), "leaves 0 items"),
        (lambda data: data.relabel({"nobody": "a"}), "'nobody'"),
        (lambda data: data.relabel(["a"]), "a dict"),
    ],
)
def test_a_bad_edit_names_its_cause(data, edit, cause):
    with pytest.raises(sl.InputError, match=cause):
        edit(data)


def test_a_mix_can_be_edited(data):
    mix = sl.compare_similarities({"d": data, "x": sl.Dataset.from_items(X, Y, ids=IDS)}, n_landmarks=5).mix
    edited = mix.subset(IDS[6:]).relabel({"s6": None})
    assert sl.fit(edited, n_landmarks=5).predict()["id"].tolist() == ["s6"]
