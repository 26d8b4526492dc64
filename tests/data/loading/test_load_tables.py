"""Tables: the label, the ids, the columns and the default similarity."""

import json

import numpy as np
import pandas as pd
import pytest

from simlearn.data.loading import load
from simlearn.errors import ChoiceNeeded, InputError

ROWS = 40
RNG = np.random.default_rng(0)
X, Z = RNG.normal(size=(2, ROWS)).round(3)
CLASSES = RNG.permutation(["cat", "dog"] * (ROWS // 2))
CODES = (CLASSES == "dog").astype(int)
NAMES = [f"item{number}" for number in RNG.permutation(ROWS)]
PATHS = [f"/archive/photographs/of/animals/{name}.jpeg" for name in NAMES]
COLOURS = RNG.choice(["red", "green", "blue"], ROWS)
SENTENCES = [f"a rather long remark about the animal called {name}" for name in NAMES]


def table(**columns):
    return pd.DataFrame(columns)


def finding(data, topic):
    return {finding.topic: finding.value for finding in data.reading.findings}.get(topic)


@pytest.mark.parametrize(
    ("frame", "label"),
    [
        (table(Class=CLASSES, x=X, colour=COLOURS), "Class"),
        (table(x=X, y=Z, pet=CLASSES), "pet"),
        (table(y=CODES, x=X, colour=COLOURS), "y"),
        (table(colour=COLOURS, x=X, sick=CODES), "sick"),
        (table(x=X, pet=CLASSES, z=Z), "pet"),
        (table(x=X, pet=CLASSES, part=["train", "test"] * 20), "pet"),
    ],
)
def test_the_label_is_guessed(write, frame, label):
    data = load(write(frame))
    assert finding(data, "Label") == label
    assert data.codes.tolist() == CODES.tolist()


def test_a_doubtful_label_is_asked_for(write):
    with pytest.raises(ChoiceNeeded) as asked:
        load(write(table(pet=CLASSES, colour=COLOURS, x=X)))
    assert (asked.value.option, asked.value.choices) == ("label", ("pet", "colour", "x"))


@pytest.mark.parametrize("classes", [("1.1", "1.10"), ("-1", "+1"), ("1", "None"), ("007", "7"), ("NA", "null")])
def test_a_guessed_label_keeps_its_exact_text(write, classes):
    assert load(write(table(x=X, z=Z, label=list(classes) * 20)), missing="none").classes == classes


def test_scattered_whole_numbers_are_a_target_and_dense_ones_are_classes(write):
    rng = np.random.default_rng(0)
    assert len(load(write(table(x=rng.random(300), target=np.arange(300) % 100))).classes) == 100
    with pytest.raises(ChoiceNeeded, match="not classes"):
        load(write(table(x=rng.random(300), target=rng.normal(150, 30, 300).round())))


def test_a_numeric_target_needs_a_threshold(write):
    path = write(table(x=X, target=np.append(Z[:-1], np.nan)))
    with pytest.raises(ChoiceNeeded, match="not classes") as asked:
        load(path)
    assert np.bincount(load(path, threshold=asked.value.choices[0]).codes + 1).tolist() == [1, 20, 19]
    assert load(path, threshold=0).labels.tolist() == ["> 0" if z > 0 else "<= 0" for z in Z[:-1]] + [None]


@pytest.mark.parametrize(
    ("extra", "ids"),
    [
        (table(name=NAMES), NAMES),
        (table(file=PATHS), PATHS),
        (table(patient_id=np.arange(ROWS) * 3 + 100), [str(number * 3 + 100) for number in range(ROWS)]),
        (table(n=np.arange(ROWS) + 1), [str(number + 1) for number in range(ROWS)]),
        (pd.DataFrame({"": range(ROWS), "name": NAMES}), NAMES),
        (table(name=[*NAMES[:-1], NAMES[0]]), [str(number) for number in range(ROWS)]),
        (table(siteID=np.arange(ROWS) % 7, empty=None), [str(number) for number in range(ROWS)]),
    ],
)
def test_what_looks_like_ids_is_not_compared(write, extra, ids):
    data = load(write(extra.assign(x=X, z=Z, label=CLASSES)))
    assert (finding(data, "Columns used"), data.ids.tolist()) == ("2: 'x', 'z'", ids)


def test_distinct_whole_numbers_are_features(write):
    assert (
        finding(load(write(table(price=RNG.permutation(900)[:ROWS], x=X, label=CLASSES))), "Columns set aside") is None
    )


@pytest.mark.parametrize("column", [X, np.arange(ROWS) % 3, np.arange(ROWS) * 7])
def test_a_stray_text_cell_is_named(write, column):
    cells = column.astype(object)
    cells[4] = "1.2x"
    path = write(table(size=cells, z=Z, label=CLASSES))
    with pytest.raises(InputError, match=r"'size'.*line 6.*'1\.2x'"):
        load(path)
    assert finding(load(path, ignore="size"), "Columns used") == "1: 'z'"


def test_categories_may_look_like_numbers(write):
    assert load(write(table(doors=["2", "3", "4", "more"] * 10, x=X, label=CLASSES))).measure.name == "gower"


@pytest.mark.parametrize("leak", [np.where(CODES, "D", COLOURS), CODES + X / 100])
def test_a_column_that_gives_the_label_away_is_pointed_out(write, leak):
    frame = table(x=X, leak=leak, colour=COLOURS, flat=1, label=CLASSES).sort_values("label")
    (note,) = load(write(frame)).reading.notes
    assert note.startswith("Column 'leak' gives the label away")


def test_gaps_in_a_table_are_counted(write):
    data = load(write(table(x=np.where(np.arange(ROWS) < 3, np.nan, X), z=Z, label=CLASSES)))
    assert "gaps in 3 cells" in data.reading.notes[0]


@pytest.mark.parametrize(
    ("frame", "similarity", "used"),
    [
        (table(x=X, z=Z), "rbf", "2: 'x', 'z'"),
        (table(x=X, colour=COLOURS), "gower", "2: 'x', 'colour'"),
        (table(colour=COLOURS), "gower", "1: 'colour'"),
        (table(surname=NAMES), "edit", "1: 'surname'"),
        (table(id=NAMES, peptide=[name[::-1] for name in NAMES]), "edit", "1: 'peptide'"),
        (table(who=NAMES, remark=SENTENCES, colour=COLOURS), "tfidf", "1: 'remark'"),
        (table(vector=np.column_stack([X, Z]).tolist(), x=X), "cosine", "1: 'vector'"),
    ],
)
def test_the_default_similarity_suits_the_table(write, frame, similarity, used):
    data = load(write(frame.assign(label=CLASSES)))
    assert (data.measure.name, finding(data, "Columns used")) == (similarity, used)


def test_the_similarity_decides_between_a_text_column_and_the_others(write):
    path = write(table(remark=SENTENCES, x=X, z=Z, label=CLASSES))
    assert finding(load(path, similarity="kmer"), "Columns used") == "1: 'remark'"
    assert finding(load(path, similarity="rbf"), "Columns used") == "2: 'x', 'z'"


def test_series_get_dtw_and_unrelated_features_do_not(tmp_path):
    steps = np.random.default_rng(0).normal(size=(ROWS, 30))
    for rows, similarity in ((steps.cumsum(axis=1), "dtw"), (steps, "rbf")):
        np.savetxt(tmp_path / "TRAIN.tsv", np.column_stack([CODES, rows]), delimiter="\t", fmt="%g")
        data = load(tmp_path / "TRAIN.tsv")
        assert (data.measure.name, data.codes.tolist()) == (similarity, CODES.tolist())


@pytest.mark.parametrize(("width", "similarity"), [(2, "rbf"), (64, "cosine")])
def test_a_wide_signed_array_is_taken_for_embeddings(tmp_path, width, similarity):
    np.savez(tmp_path / "data.npz", X=np.random.default_rng(0).normal(size=(ROWS, width)), y=CODES)
    assert load(tmp_path / "data.npz").measure.name == similarity


def test_images_keep_their_width(tmp_path):
    np.savez(tmp_path / "data.npz", X=np.random.default_rng(0).random((6, 2, 3)), y=CODES[:6])
    assert load(tmp_path / "data.npz", similarity="emd").measure.params == {"image_width": 3}


def test_the_choices_in_force_give_the_same_data_and_each_option_is_usable(write):
    parts = ["train", "test"] * 20
    path = write(table(name=NAMES, x=X, colour=COLOURS, cage=np.arange(ROWS) // 4, part=parts, label=CLASSES))
    data, every = load(path), np.arange(ROWS)
    choices = {choice["option"]: choice for choice in json.loads(json.dumps(data.reading.to_dict()))["choices"]}
    assert list(choices) == ["label", "group", "strata", "split", "apart", "ignore", "similarity", "scale"]
    again = load(path, **{option: choice["value"] for option, choice in choices.items()})
    np.testing.assert_array_equal(again.block(every, every), data.block(every, every))
    for option in ("group", "strata", "split", "ignore", "similarity"):
        digests = {load(path, **{option: value}).digest for value in choices[option]["options"]}
        assert len(digests - {data.digest}) == len(choices[option]["options"])


@pytest.mark.parametrize(
    ("frame", "options", "message"),
    [
        (table(x=X, label="cat"), {}, "only one class"),
        (table(x=X, pet="cat"), {}, "only one class"),
        (table(label=CLASSES), {"label": "label"}, "No column is left"),
        (table(x=X, z=Z), {}, "not square: it is 40 x 2"),
        (table(x=X, label=CLASSES), {"label": "pet"}, "no column or variable 'pet'.*'x', 'label'"),
        (table(x=X, label=CLASSES), {"ignore": ["z"]}, "no column or variable 'z'"),
        (table(x=X, label=CLASSES), {"label": "label", "group": "label"}, "both the label and the group"),
        (table(x=X, name=NAMES), {"label": "name"}, "ids, not classes"),
        (table(x=X, label=CLASSES), {"threshold": 1}, "threshold needs numbers"),
        (table(x=X, label=Z), {"threshold": 99}, "leaves one class"),
        (table(x=X, label=Z), {"threshold": "high"}, "must be a number"),
        (table(x=X, colour=COLOURS, label=CLASSES), {"id_column": "colour"}, "Duplicate ids"),
        (table(x=X, label=CLASSES), {"similarity": "edit"}, "one string per item"),
        (table(x=X, label=CLASSES), {"similarity": "gauss"}, "Unknown similarity"),
    ],
)
def test_bad_input_names_its_cause(write, frame, options, message):
    with pytest.raises(InputError, match=message):
        load(write(frame), **options)


@pytest.mark.parametrize("seed", range(30))
def test_any_table_loads_or_is_refused_in_words(write, seed):
    rng = np.random.default_rng(seed)
    pools = [X, CLASSES, CODES, NAMES, SENTENCES, ["", "NA", "1"], ["inf", "2"], [""], ["train", "test"]]
    headers = rng.choice(["id", "label", "y", "a", "b", "text", "split"], rng.integers(1, 6), replace=False)
    rows = rng.integers(1, 30)
    frame = pd.DataFrame({name: rng.choice(pools[rng.integers(len(pools))], rows) for name in headers})
    try:
        data = load(write(frame))
    except InputError as error:
        assert str(error).endswith(".")
    else:
        assert np.abs(data.block(np.arange(len(data)), [0])).max() <= 1


def test_a_string_similarity_that_falls_on_a_column_of_names_says_so(tmp_path):
    path, genes = tmp_path / "sites.csv", [f"{'XY'[row % 2]}-{row % 38}" for row in range(ROWS)]
    letters = pd.DataFrame(np.random.default_rng(0).choice(list("ACGT"), (ROWS, 8))).add_prefix("site")
    letters.assign(gene=genes, label=["x", "y"] * (ROWS // 2)).to_csv(path, index=False)
    assert "column 'gene' alone, which may hold names" in load(path, similarity="kmer").reading.notes[0]
    assert not any("may hold names" in note for note in load(path).reading.notes)
