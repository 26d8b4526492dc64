"""Labels from a second file."""

import io

import numpy as np
import pandas as pd
import pytest

from simlearn.data.loading import load
from simlearn.errors import ChoiceNeeded, InputError

DISTANCES = np.abs(np.subtract.outer([0, 1, 3, 7.5], [0, 1, 3, 7.5]))
NAMED, PANDAS, R = list("pqrs"), list("0123"), list("1234")


@pytest.fixture
def join(write, tmp_path):
    def load_both(ids, labels, **options):
        path = tmp_path / ("D.npy" if ids is None else "D.csv")
        if ids is None:
            np.save(path, DISTANCES)
        else:
            pd.DataFrame(DISTANCES, index=ids, columns=ids).to_csv(path)
        return load(path, labels=write(labels.replace(" / ", "\n") + "\n", "labels.csv"), **options)

    return load_both


@pytest.mark.parametrize(
    ("ids", "labels", "expected"),
    [
        (NAMED, "id,kind / s,b / p,a / r,b / q,a", "aabb"),
        (NAMED, "s,b / p,a / r,b / q,a", "aabb"),
        (NAMED, "kind,who / b,s / a,p / b,r / a,q", "aabb"),
        (NAMED, ",who,kind / 0,s,b / 1,p,a / 2,r,b / 3,q,a", "aabb"),
        (NAMED, "id,kind / s,b / p,a / zz,c / p,a / q,", "a--b"),
        (NAMED, "kind / a / b / b / a", "abba"),
        (NAMED, ",kind / 0,a / 1,b / 2,b / 3,a", "abba"),
        (["007", "07", "7", "x"], "id,kind / 7,b / x,b / 07,a / 007,a", "aabb"),
        (["3", "1", "0", "2"], ",kind / 0,a / 1,a / 2,b / 3,b", "baab"),
        (["3", "1", "9", "2"], ",kind / 0,a / 1,a / 2,b / 3,b", "aabb"),
        (PANDAS, "id,kind / 3,b / 0,a / 2,b / 1,a", "aabb"),
        (PANDAS, "id,kind / 1,a / 2,b / 3,b / 4,a", "abba"),
        (PANDAS, "id,kind / w,a / x,b / y,b / z,a", "abba"),
        (PANDAS, "id,kind / 2,b / 1,a", "-ab-"),
        (PANDAS, "y / 1 / 0 / 0 / 1", "1001"),
        (R, ",kind / 0,a / 1,b / 2,b / 3,a", "abba"),
        (R, "id,kind / 4,b / 1,a / 3,b / 2,a", "aabb"),
        (None, "id,kind / 4,b / 1,a / 3,b / 2,a", "aabb"),
        (None, "id,kind / 3,b / 0,a", "a--b"),
        (None, "id,kind / w,a / x,b / y,b / z,a", "abba"),
        (None, ",kind / 3,a / 0,b / 2,b / 1,a", "abba"),
        (None, "a / b / b / a", "abba"),
    ],
)
def test_each_item_gets_its_own_label(join, ids, labels, expected):
    assert "".join(label or "-" for label in join(ids, labels).labels) == expected


def test_items_without_ids_take_those_of_the_labels_file(join):
    assert join(None, "id,kind / w,a / x,b / y,b / z,a").ids.tolist() == list("wxyz")


@pytest.mark.parametrize(
    ("ids", "labels", "message"),
    [
        (NAMED, "id,kind / w,a / x,b / y,b / z,a", "No id in the labels file matches.*'p'.*'w'"),
        (NAMED, "id,kind / 1,a / 2,b / 3,b / 4,a", "No id in the labels file matches"),
        (NAMED, "who,kind / 11,a / 12,b / 13,b / 14,a", "No id in the labels file matches"),
        (NAMED, "kind,who / a,w / b,x / b,y / a,z", "No id in the labels file matches"),
        (NAMED, "id,kind / p,a / q,b / p,b", "disagree for the same id: 'p'"),
        (NAMED, "id,kind / p,a / q,a / zz,b", "only one class"),
        (NAMED, "label / a / b / b / a / a / b", "4 items and 6 rows"),
        (None, "id,kind / 1,a / 2,b", "count from 0 or from 1"),
    ],
)
def test_a_join_that_cannot_be_trusted_is_refused(join, ids, labels, message):
    with pytest.raises(InputError, match=message):
        join(ids, labels)


@pytest.mark.parametrize(
    ("spell", "rule"),
    [
        ("S{}-A", "case"),
        ("s00{}-a", "zeros"),
        ("s{}_a", "punctuation"),
        ("runs/s{}-a.fasta.gz", "paths"),
        ("s{}-a isolate", "first-word"),
    ],
)
def test_loose_matching_is_suggested_and_applied_only_on_request(join, spell, rule):
    ids, labels = [spell.format(n) for n in range(1, 5)], "id,kind / s4-a,b / s1-a,a / s3-a,b / s2-a,a"
    with pytest.raises(ChoiceNeeded, match="4 would match") as asked:
        join(ids, labels)
    assert (asked.value.option, asked.value.choices) == ("id_matching", (rule,))
    data = join(ids, labels, id_matching=rule)
    assert (data.labels.tolist(), data.ids.tolist()) == (list("aabb"), ids)


def test_a_partial_match_is_noted_with_its_rule(join):
    ids, labels = ["p", "q", "X1.a", "X2.a"], "id,kind / p,a / q,b / 1-a,a / 2-a,b"
    reading = join(ids, labels).reading
    assert all(part in reading.notes[0] for part in ("2 items", "'X1.a'", "'1-a'", "'r-names'"))
    assert [choice.options for choice in reading.choices if choice.option == "id_matching"] == [("r-names",)]
    assert join(ids, labels, id_matching="r-names").labels.tolist() == list("abab")


def test_a_rule_never_merges_two_ids(join):
    with pytest.raises(InputError, match="two different ids the same"):
        join(["p", "P", "q", "r"], "id,kind / p,a / q,b", id_matching="case")


def test_among_several_columns_the_user_chooses(join):
    labels = (
        "#SampleID,barcode,site,subject,part / p,AC,gut,1,train / q,AG,palm,1,train / "
        "r,AT,gut,2,test / s,CC,palm,2,test"
    )
    with pytest.raises(ChoiceNeeded) as asked:
        join(NAMED, labels)
    assert (asked.value.option, asked.value.choices) == ("label", ("site", "subject"))
    data = join(NAMED, labels, group="Subject", split="part")
    assert (data.classes, data.groups.tolist(), data.is_test.tolist()) == (("gut", "palm"), [0, 0, 1, 1], [0, 0, 1, 1])


def test_labels_stay_text(join):
    data = join(NAMED, "id,kind / p,None / q,NA / r,007 / s,7")
    assert data.labels.tolist() == ["None", None, "007", "7"]
    assert "NA" in join(NAMED, "id,kind / p,None / q,NA / r,007 / s,7", missing="none").classes
    assert join(NAMED, "id,kind / p,EU / q,NA / r,? / s,EU").labels.tolist() == ["EU", "NA", None, "EU"]


@pytest.mark.parametrize("header", ["patient", "nr"])
def test_a_tables_numeric_ids_are_found_through_the_labels_file(write, header):
    table = write(f"{header},x,z\n31,0.5,1\n17,0.1,2\n25,0.7,2\n12,0.2,1\n")
    data = load(table, labels=write("patient,kind\n12,a\n17,a\n25,b\n31,b\n", "labels.csv"))
    assert (data.labels.tolist(), data.items.shape) == (list("baba"), (4, 2))


def test_uploads_load_as_paths_do(write):
    paths = write(",p,q,r\np,0,1,2\nq,1,0,4\nr,2,4,0\n"), write("id,kind\nr,b\np,a\nq,a\n", "labels.csv")
    matrix, labels = uploads = [io.BytesIO(path.read_bytes()) for path in paths]
    for upload, path in zip(uploads, paths, strict=True):
        upload.name = path.name
    assert load(matrix, labels=labels).digest == load(paths[0], labels=paths[1]).digest


@pytest.mark.parametrize("seed", range(5))
def test_the_order_of_rows_and_columns_does_not_matter(write, tmp_path, seed):
    rng = np.random.default_rng(seed)
    ids = rng.choice(900, 12, replace=False).astype(str)
    values, labels = rng.random((12, 12)) + 2 * np.eye(12), rng.permutation(list("abc") * 4)
    pd.DataFrame(values, index=ids, columns=ids)[rng.permutation(ids)].to_csv(tmp_path / "K.csv")
    listed = pd.DataFrame({"id": ids, "label": labels}).sample(frac=1, random_state=seed)
    data = load(tmp_path / "K.csv", labels=write(listed))
    assert data.labels.tolist() == labels.tolist()
    np.testing.assert_allclose(data.raw_block(np.arange(12), np.arange(12)), values)
