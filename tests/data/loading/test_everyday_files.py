"""Files as people make them, which once loaded with the wrong values or labels."""

import numpy as np
import pandas as pd
import pytest

from simlearn.data.loading import load
from simlearn.errors import InputError

ROWS = 24
RNG = np.random.default_rng(0)
X = RNG.normal(size=(ROWS, 3)).round(2)
DISTANCES = np.abs(X[:, None] - X).sum(axis=2).round(2)
CODES = RNG.permutation(ROWS) % 3
CLASSES = np.array(["ant", "bee", "cat"])[CODES]
ORDER = RNG.permutation(ROWS)
NUMBERINGS = {"from 0": np.arange(ROWS), "from 1": np.arange(ROWS) + 1, "shuffled": RNG.permutation(ROWS)}
EVERY = np.arange(ROWS)


def labels_of(data):
    return [data.classes[code] for code in data.codes]


def columns_used(data):
    return next(finding.value for finding in data.reading.findings if finding.topic == "Columns used")


@pytest.fixture(params=NUMBERINGS)
def matrix(request):
    return pd.DataFrame(DISTANCES, NUMBERINGS[request.param], NUMBERINGS[request.param])


@pytest.mark.parametrize("labels", [CLASSES, CODES])
def test_a_matrix_with_numeric_ids_and_a_column_of_labels(write, matrix, labels):
    data = load(write(matrix.assign(label=labels).to_csv()))
    assert labels_of(data) == list(map(str, labels))
    np.testing.assert_allclose(data.raw_block(EVERY, EVERY), DISTANCES)


@pytest.mark.parametrize("key", ["sample", "leaf"])
def test_numeric_ids_in_a_later_column_of_the_labels(write, matrix, key):
    labels = pd.DataFrame({"age": 30 + EVERY % 7, "label": CLASSES, key: matrix.index}).iloc[ORDER]
    assert labels_of(load(write(matrix.to_csv()), labels=write(labels, "labels.csv"))) == list(CLASSES)


def test_named_ids_go_before_the_old_row_numbers_of_a_sorted_table(write, matrix):
    labels = pd.DataFrame({"sample": matrix.index, "label": CLASSES}).iloc[ORDER]
    assert labels_of(load(write(matrix.to_csv()), labels=write(labels.to_csv(), "labels.csv"))) == list(CLASSES)


def test_a_melted_matrix_with_numeric_ids(write, matrix):
    pairs = matrix.stack().rename_axis(["a", "b"]).rename("distance")
    labels = pd.DataFrame({"id": matrix.index, "label": CLASSES}).iloc[ORDER]
    data = load(write(pairs.to_csv()), labels=write(labels, "labels.csv"))
    assert labels_of(data) == list(CLASSES)
    np.testing.assert_allclose(data.raw_block(EVERY, EVERY), DISTANCES)


@pytest.mark.parametrize(
    "save",
    [
        lambda frame, path: frame.to_csv(path, encoding="utf-16"),
        lambda frame, path: frame.to_csv(path, sep=" ", index_label=False),
        lambda frame, path: frame.to_excel(path),
        lambda frame, path: frame.to_parquet(path, index=True),
    ],
    ids=["utf-16", "write.table", "excel", "parquet"],
)
def test_unnamed_row_numbers_are_no_ids_however_they_were_saved(write, tmp_path, save):
    names = [f"s{row}" for row in EVERY]
    save(pd.DataFrame({"label": CLASSES}), tmp_path / "labels.xlsx")
    data = load(write(pd.DataFrame(DISTANCES, names, names).to_csv()), labels=tmp_path / "labels.xlsx")
    assert labels_of(data) == list(CLASSES)


@pytest.mark.parametrize("has_ids", [False, True])
def test_labels_without_a_header_displace_no_feature(write, has_ids):
    ids = [f"s{row}" for row in EVERY]
    table = write(pd.DataFrame(X, ids).to_csv(header=False, index=has_ids))
    labels = write(pd.Series(CLASSES, ids).to_csv(header=False, index=has_ids), "labels.csv")
    data = load(table, labels=labels)
    assert labels_of(data) == list(CLASSES)
    assert columns_used(data).startswith("3:")


@pytest.mark.parametrize(("header", "start"), [("patient,a,b,c,label\n", 100), ("", 842_302)])
def test_numbers_that_name_the_items_are_not_compared(write, header, start):
    rows = pd.DataFrame(X, start + 7 * ORDER).assign(label=CLASSES).to_csv(header=False)
    assert columns_used(load(write(header + rows))).startswith("3:")


@pytest.mark.parametrize("count", [1, 16, ROWS])
@pytest.mark.parametrize("form", ["({}.2)", "{}.2-", "６.{}", "${}.20", "{}.2%", "<{}.2", "{}.2 kg"])
def test_a_number_with_marks_is_named(write, form, count):
    cells = [form.format(row) if row < count else X[row, 0] for row in EVERY]
    with pytest.raises(InputError, match="Column 'a' holds numbers, but line 2 has the text"):
        load(write(pd.DataFrame({"a": cells, "b": X[:, 1], "label": CLASSES})))


def test_a_few_steps_with_a_unit_are_categories(write):
    table = pd.DataFrame({"dose": ["0.5 mg", "1.5 mg"] * (ROWS // 2), "b": X[:, 1], "label": CLASSES})
    assert load(write(table)).measure.name == "gower"


@pytest.mark.parametrize("labels", [CLASSES, CODES])
@pytest.mark.parametrize("place", [0, ROWS])
@pytest.mark.parametrize("header", [False, True])
def test_a_matrix_without_row_ids_beside_its_labels(write, header, place, labels):
    frame = pd.DataFrame(DISTANCES).add_prefix("s")
    frame.insert(place, "label", labels)
    data = load(write(frame.to_csv(index=False, header=header)))
    assert labels_of(data) == list(map(str, labels))
    np.testing.assert_allclose(data.raw_block(EVERY, EVERY), DISTANCES)


def test_a_matrix_under_pandas_numbers_beside_its_labels(write):
    data = load(write(pd.DataFrame(DISTANCES).assign(label=CLASSES)))
    np.testing.assert_allclose(data.raw_block(EVERY, EVERY), DISTANCES)


def test_a_matrix_with_classes_in_place_of_ids(write):
    data = load(write(pd.DataFrame(DISTANCES, CLASSES, CLASSES).to_csv()))
    assert labels_of(data) == list(CLASSES)
    np.testing.assert_allclose(data.raw_block(EVERY, EVERY), DISTANCES)


def test_a_comma_that_could_mark_thousands_is_not_cut_as_a_decimal(write):
    labels = pd.DataFrame({"site": CLASSES, "price": [f"{900 + 10 * row:,}" for row in EVERY]})
    with pytest.raises(InputError, match="'1,000', and no cell tells"):
        load(write(pd.DataFrame(DISTANCES)), labels=write(labels, "labels.csv"), label="price", threshold=950)
