"""The oracle is the dataset itself: its unlabelled rows, given again as new items, must get the same predictions."""

import io

import numpy as np
import pandas as pd
import pytest

import simlearn as sl
from simlearn.io.writing import to_csv
from simlearn.model.answers import answer
from simlearn.model.examples import example_of
from tests.model.test_new_comparisons import saved, upload

QUICK = {"n_landmarks": 8, "sampler": "random", "transfer": None, "C": 10, "cv": 2}
OLD, NEW = 30, 4
RNG = np.random.default_rng(0)
CODES = np.arange(OLD + NEW) % 2
LABELS = [f"c{code}" for code in CODES[:OLD]] + [None] * NEW
TABLE = pd.DataFrame(
    {
        "sample": [f"{n}.10" for n in range(OLD + NEW)],
        "length (cm)": (RNG.normal(size=OLD + NEW) + 2 * CODES).round(3),
        "count": RNG.integers(0, 9, OLD + NEW),
        "doors": ["02", "+4", "more", "NA"] * 7 + ["more", "more", "02", "+4", "NA", "02"],
        "label": LABELS,
    }
)


def fitted(content, name="old.csv", **options):
    data = sl.load(upload(content, name), **options)
    model = sl.fit(data, **QUICK)
    assert len(model.predict(upload(to_csv(example_of(data, model.landmark_ids))))) == 5
    return model


def assert_as_inside(model, given, count=NEW, with_ids=True):
    predicted, inside = model.predict_proba(upload(given) if isinstance(given, str) else given), model.predict_proba()
    np.testing.assert_allclose(predicted, inside[:count], atol=1e-9)
    assert not with_ids or predicted.index.tolist() == inside.index[:count].tolist()
    return predicted.attrs["notes"]


@pytest.fixture(scope="module")
def model():
    return fitted(TABLE.to_csv(index=False), id_column="sample")


@pytest.mark.parametrize(
    "write",
    [
        lambda new: new.to_csv(index=False),
        lambda new: new.iloc[:, ::-1].assign(remark="seen twice", weight=1.5).to_csv(),
        lambda new: new.drop(columns="label").to_csv(index=False, sep=";", decimal=","),
        lambda new: new.assign(count=new["count"].map("{:03}".format)).to_csv(index=False),
        lambda new: new.rename(columns={"length (cm)": "length..cm.", "doors": "Doors"}).to_csv(index=False),
        lambda new: saved(lambda file: new.to_excel(file, index=False), "new.xlsx"),
        lambda new: saved(new.to_parquet, "new.parquet"),
        lambda new: new.iloc[:, ::-1],
        lambda new: new.set_index("sample").astype(str),
        lambda new: new.to_dict("records"),
    ],
)
def test_a_table_is_read_as_in_training_however_few_its_rows(model, write):
    for count in (1, NEW):
        assert_as_inside(model, write(TABLE[OLD : OLD + count]), count)


def test_an_id_with_a_point_does_not_turn_a_decimal_comma_into_thousands(model):
    with_comma, with_point = (f"sample;length (cm);count;doors\n30.10;{length};3;02\n" for length in ("2,345", "2.345"))
    pd.testing.assert_frame_equal(model.predict_proba(upload(with_comma)), model.predict_proba(upload(with_point)))


def test_one_row_may_come_alone(model):
    assert_as_inside(model, TABLE.iloc[OLD], 1)


@pytest.mark.parametrize(
    ("spoil", "complaint"),
    [
        (lambda new: new.drop(columns=["count", "doors"]).to_csv(), "2 columns that the items lack: 'count', 'doors'"),
        (lambda new: new.drop(columns="count"), "lack: 'count'"),
        (lambda new: new.to_csv(index=False, header=False), "add a header"),
        (lambda new: new.assign(count=[1, "many", 2, 3]).to_csv(index=False), "'count' has 'many' on line 3"),
        (lambda new: new.assign(count=[1, "many", 2, 3]), "'count' has 'many' on row 2"),
        (lambda new: new.assign(sample="a").to_csv(index=False), "Duplicate ids"),
        (lambda new: new.assign(sample=["a", None, "b", "c"]).to_csv(index=False), "line 3 has no id"),
        (lambda new: pd.concat([new, new["count"]], axis=1).to_csv(), "More than one column is called 'count'"),
        (lambda new: new.to_csv(index=False) + "x,1\n", "Line 6 has 2 cells"),
        (lambda new: new[:0].to_csv(), "no rows"),
        (lambda new: new[:0], "no new items"),
        (lambda new: ">a\nACGT\n", "holds sequences"),
        (lambda new: np.ones((2, 2)), "2 columns"),
        (lambda new: {"count": [1]}, "pass a DataFrame"),
    ],
)
def test_what_cannot_be_read_is_named(model, spoil, complaint):
    given = spoil(TABLE[OLD:])
    with pytest.raises(sl.InputError, match=complaint):
        model.predict(upload(given) if isinstance(given, str) else given)


def test_a_new_category_is_noted(model):
    assert "'five' in 'doors'" in model.predict(TABLE[OLD:].assign(doors="five")).attrs["notes"][-1]


def test_rows_without_a_header_may_have_or_lack_their_label():
    rows = pd.DataFrame(RNG.normal(size=(OLD + NEW, 3)).round(2) + CODES[:, None]).assign(label=LABELS)
    model = fitted(rows.to_csv(index=False, header=False))
    new = rows[OLD:].assign(label="c0")
    bare = new.drop(columns="label")
    for count in (1, NEW):
        forms = [frame[:count].to_csv(index=False, header=False) for frame in (new, bare, rows[OLD:])]
        forms += [bare[:count].to_numpy(), saved(lambda file: np.save(file, bare[:count].to_numpy()), "new.npy")]  # noqa: B023
        for given in (*forms, new[:count].add_prefix("x").rename(columns={"xlabel": "label"}).to_csv()):
            assert_as_inside(model, given, count, with_ids=False)
    assert_as_inside(model, bare.iloc[0].tolist(), 1, with_ids=False)
    with pytest.raises(sl.InputError, match="2 columns, but the model compares 3"):
        model.predict(upload("1.5,2.5\n"))
    with pytest.raises(sl.InputError, match="a gap or a margin"):
        model.predict(upload(",1.5,2.5,3.5\n"))


def test_names_that_are_numbers_are_a_header():
    rows = pd.DataFrame(RNG.normal(size=(OLD + NEW, 3)) + CODES[:, None], columns=["400", "410.5", "420"])
    model = sl.fit(sl.Dataset.from_items(rows, LABELS), **QUICK)
    assert_as_inside(model, rows.iloc[OLD : OLD + 1, ::-1].to_csv(index=False), 1, with_ids=False)


def test_a_label_may_share_its_name_with_a_column():
    rows = pd.DataFrame(np.column_stack([RNG.normal(size=(OLD + NEW, 5)).round(2), LABELS]), columns=[0, 1, 2, 3, 4, 0])
    assert_as_inside(fitted(rows.to_csv(index=False)), rows[OLD:].to_csv(index=False), with_ids=False)


def test_booleans_times_and_vectors_survive_a_csv_file():
    frame = pd.DataFrame({"flag": CODES > 0, "day": pd.date_range("2024-01-01", periods=OLD + NEW, freq="7h")})
    frame["embedding"] = list(RNG.normal(size=(OLD + NEW, 3)).round(3))
    model = sl.fit(sl.Dataset.from_items(frame, LABELS), **QUICK)
    assert_as_inside(model, frame[OLD:].to_csv())
    with pytest.raises(sl.InputError, match="list of 3 numbers"):
        model.predict(frame[OLD:].assign(embedding=[np.ones(4)] * NEW))
    with pytest.raises(sl.InputError, match="'01/02/2024'"):
        model.predict(frame[OLD:].assign(day="01/02/2024"))


@pytest.mark.parametrize("similarity", ["edit", "kmer"])
def test_sequences_come_as_fasta_a_table_or_a_list(similarity):
    sequences = ["".join(RNG.choice(list("ACGT" if code else "ACCC"), 20)) for code in CODES]
    records = [f">{n:03} isolate\n{sequence}\n" for n, sequence in enumerate(sequences)]
    labels = "id,label\n" + "".join(f"{n:03},{label}\n" for n, label in enumerate(LABELS[:OLD]))
    model = fitted("".join(records), "old.fasta", labels=upload(labels), similarity=similarity)
    assert_as_inside(model, upload("".join(records[OLD:]).lower(), "new.fa"))
    assert_as_inside(model, f"name,seq\n030,{sequences[OLD].lower()}\n", 1)
    for given in (sequences[OLD:], "\n".join(sequences[OLD:]), "\n".join(["sequence", *sequences[OLD:]])):
        assert_as_inside(model, given, with_ids=False)


def test_a_text_of_few_words_is_not_cut_into_columns():
    texts = [f"{'good fine' if code else 'poor bad'} film {n}" for n, code in enumerate(CODES[:OLD])] + [
        "good film"
    ] * NEW
    model = fitted(pd.DataFrame({"review": texts, "label": LABELS}).to_csv(index=False), similarity="tfidf")
    assert_as_inside(model, upload("review\ngood film\n", "new.txt"), 1, with_ids=False)


def test_series_may_have_a_label_first_and_another_length():
    series = np.sin(np.linspace(0, 3, 16) * (1 + CODES[:, None])) + RNG.normal(0.3, 0.05, (OLD + NEW, 16))
    rows = pd.DataFrame(np.column_stack([CODES, series])).astype({0: int})
    model = fitted(rows[:OLD].to_csv(index=False, header=False, sep="\t"), "old.tsv", similarity="dtw")
    for length in (16, 12):
        expected = model.predict_proba([row[:length] for row in series[OLD:]]).to_numpy()
        for count, first in [(1, 0), (1, 1), (NEW, 0), (NEW, 1)]:
            given = rows.iloc[OLD : OLD + count, first : length + 1].to_csv(index=False, header=False, sep="\t")
            np.testing.assert_allclose(model.predict_proba(upload(given)), expected[:count])
    assert model.predict(series[OLD])["prediction"].tolist() == ["0"]


def test_a_function_gets_items_of_the_shape_that_it_was_fitted_to():
    images = RNG.random((OLD + NEW, 2, 2))
    model = sl.fit(sl.Dataset.from_items(images, LABELS, similarity=lambda a, b: -np.abs(a - b).sum()), **QUICK)
    for given in (images[OLD:].tolist(), saved(lambda file: np.save(file, images[OLD:]), "new.npy")):
        assert_as_inside(model, given, with_ids=False)
    with pytest.raises(sl.InputError, match="lone item"):
        model.predict(images[0])


def test_svmlight_rows_may_stop_before_the_last_feature():
    model = fitted(
        "".join(f"{code} 1:{code + n / 40} 2:{n % 3} 5:{n % 4}.5\n" for n, code in enumerate(CODES)), "old.svm"
    )
    expected = model.predict_proba(pd.DataFrame([{"1": 0.5, "2": 0, "3": 0, "4": 0, "5": 0}]))
    pd.testing.assert_frame_equal(model.predict_proba(upload("0 1:0.5\n", "new.svm")), expected)


@pytest.mark.parametrize(("similarity", "name"), [("shared-neighbours", "n{}".format), ("shortest-path", str)])
def test_new_nodes_are_compared_in_the_joined_graph(similarity, name):
    rng = np.random.default_rng(1)
    edges = [(b, a) for b in range(OLD + NEW) for a in range(b) if rng.random() < (0.5 if (a - b) % 2 == 0 else 0.05)]
    old, new = ("".join(f"{name(a)},{name(b)}\n" for a, b in edges if (a >= OLD) == side) for side in (False, True))
    labels = "id,label\n" + "".join(f"{name(n)},{label}\n" for n, label in enumerate(LABELS[:OLD]))
    model = fitted(f"source,target\n{old}", labels=upload(labels), similarity=similarity)
    whole = sl.load(upload(f"source,target\n{old}{new}"), labels=upload(labels), similarity=similarity)
    ids, parts = [name(n) for n in range(OLD, OLD + NEW)], model._parts
    raw = whole.raw_block(*(pd.Index(whole.ids).get_indexer(list(own)) for own in (ids, parts.landmark_ids)))
    expected = answer(parts, [parts.landmarks.similarities([raw])], NEW, 0.9, with_chances=True)["chances"]
    pairs = [line.split(",") for line in new.split()]
    for given in (upload(new), upload(f"source,target\n{old}{new}"), pairs, whole):
        chances = model.predict_proba(given)
        assert sorted(chances.index) == ids
        np.testing.assert_allclose(chances.loc[ids], expected)
    assert model.predict(upload(f"{name(99)},{name(0)}\n"))["id"].tolist() == [name(99)]
    assert model.predict([name(3), name(2)])["id"].tolist() == [name(3), name(2)]
    with pytest.raises(sl.InputError, match="no node 'other'"):
        model.predict(["other"])
    with pytest.raises(sl.InputError, match="No edge reaches"):
        model.predict(io.BytesIO(b"source,target\nx,y\n"))
