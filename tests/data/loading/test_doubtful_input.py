"""Files and keywords that could be taken in more than one way."""

import numpy as np
import pandas as pd
import pytest
from scipy.spatial.distance import cdist

import simlearn as sl
from simlearn.data.loading import inspect_file
from simlearn.errors import ChoiceNeeded
from simlearn.ui.state.requests import File, LoadRequest

RNG = np.random.default_rng(0)
CODES = np.arange(90) % 3
POINTS = RNG.normal(size=(90, 2)) + 4 * np.eye(3)[CODES, :2]
SPECIES = np.array([*"abc"])[CODES]
IDS = [f"n{number}" for number in range(90)]


def written(tmp_path, frame, name="data.csv", **options):
    frame.to_csv(tmp_path / name, **{"index": False, **options})
    return tmp_path / name


@pytest.mark.parametrize(
    ("name", "values"),
    [
        ("y", np.arange(90) % 30),
        ("y", np.arange(90) % 5),
        ("diagnosis", np.arange(90) % 30),
        ("diagnosis", POINTS[:, 1]),
        ("outcome", np.arange(90) % 15),
    ],
)
def test_a_feature_with_a_labels_name_is_not_taken_for_the_label(tmp_path, name, values):
    path = written(tmp_path, pd.DataFrame({"x": POINTS[:, 0], name: values, "species": SPECIES}))
    with pytest.raises(ChoiceNeeded) as asked:
        sl.load(path)
    assert (asked.value.option, asked.value.choices) == ("label", ("species", name))


@pytest.mark.parametrize(
    ("columns", "label"),
    [
        ({"diagnosis": CODES, "species": SPECIES}, "diagnosis"),
        ({"label": np.arange(90) % 30, "species": SPECIES}, "label"),
        ({"y": np.arange(90) % 30}, "y"),
        ({"y": POINTS[:, 1], "species": SPECIES}, "species"),
    ],
)
def test_a_label_that_is_plain_to_see_needs_no_question(tmp_path, columns, label):
    assert sl.load(written(tmp_path, pd.DataFrame({"x": POINTS[:, 0], **columns}))).origin.label_column == label


@pytest.mark.parametrize("ids", [IDS[:12], [str(100 + number) for number in range(12)]], ids=["text", "numbers"])
@pytest.mark.parametrize("columns", [["score", "source", "target"], ["source", "score", "target"]], ids=" ".join)
@pytest.mark.parametrize("saved", ["csv", "indexed", "xlsx", "parquet"])
def test_the_values_of_a_pair_list_may_stand_in_any_column(tmp_path, ids, columns, saved):
    matrix = pd.DataFrame(RNG.random((12, 12)).round(3), ids, ids)
    pairs = matrix.stack().rename_axis(["source", "target"]).reset_index(name="score")[columns]
    path = tmp_path / f"pairs.{saved}"
    if saved == "xlsx":
        pairs.to_excel(path, index=False)
    elif saved == "parquet":
        pairs.to_parquet(path)
    else:
        pairs.to_csv(path, index=saved == "indexed")
    labels = written(tmp_path, pd.DataFrame({"id": ids, "label": CODES[:12]}), "labels.csv")
    data = sl.load(path, labels=labels)
    assert data.ids.tolist() == ids
    np.testing.assert_array_equal(data.raw_block(np.arange(12), np.arange(12)), matrix)


def test_a_bad_value_in_a_pair_list_is_placed_in_its_own_column(tmp_path):
    (tmp_path / "pairs.csv").write_text("score,source,target\n1,a,b\n2,a,c\n3,b,d\nhigh,b,c\n")
    with pytest.raises(sl.InputError, match="Line 5, column 1"):
        sl.read_matrix(tmp_path / "pairs.csv")


@pytest.mark.parametrize(
    ("labels", "cause"), [(["a"] * 6, "only one class"), ([""] * 6, "No item has a label"), ([*"abcdef"], "holds ids")]
)
def test_a_file_can_be_inspected_whatever_its_labels(tmp_path, labels, cause):
    path = written(tmp_path, pd.DataFrame({"u": POINTS[:6, 0], "v": POINTS[:6, 1], "label": labels}))
    reading = inspect_file(path, label="label")
    assert "Size" in {finding.topic for finding in reading.findings}
    assert cause in reading.notes[0]


def assert_the_step_can_be_taken(path, **options):
    step = sl.diagnose(sl.load(path, **options)).steps[0]
    assert step.options == {"kind": "distance"}
    data = sl.load(path, **options | step.options)
    assert (data.kind, sl.check_goodness(data).verdict) == ("distance", "good")
    return data


def test_a_function_can_be_called_a_distance(tmp_path):
    path = written(tmp_path, pd.DataFrame(POINTS[:45], columns=["f1", "f2"]).assign(label=SPECIES[:45]))
    data = assert_the_step_can_be_taken(
        path, kind="similarity", similarity=lambda a, b: np.abs(a.to_numpy() - b.to_numpy()).sum()
    )
    np.testing.assert_allclose(data.raw_block([0], [1, 2]), cdist(POINTS[:1], POINTS[1:3], "cityblock"))
    assert [choice.value for choice in data.reading.choices if choice.option == "kind"] == ["distance"]


def test_a_normalised_matrix_can_be_called_a_distance(tmp_path):
    distances = 1 + cdist(POINTS, POINTS)
    lengths = RNG.uniform(1, 3, 90)
    frame = pd.DataFrame(distances * np.outer(lengths, lengths), IDS, IDS).assign(label=SPECIES)
    data = assert_the_step_can_be_taken(written(tmp_path, frame, index=True), kind="similarity", normalize=True)
    np.testing.assert_allclose(data.raw_block([0], [1, 2]), distances[:1, 1:3])


def test_the_page_keeps_the_normalising_when_a_similarity_becomes_a_distance():
    request = LoadRequest(File.uploaded("scores.csv", b""), options={"normalize": True})
    assert request.with_option("kind", "distance").options == {"normalize": True, "kind": "distance"}
    assert request.with_option("kind", "items").options == {"kind": "items"}
