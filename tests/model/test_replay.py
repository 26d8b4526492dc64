"""New items are read as the training items were, whatever other rows their file has."""

import io
import json

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import sparse
from scipy.spatial.distance import cdist

import simlearn as sl
from simlearn.studies.compare.mixing import mix_of
from tests.io.uploads import saved, upload

COUNT = 24
IDS = [f"s{number}" for number in range(COUNT)]
LABELS = ["a", "b"] * (COUNT // 2)


def labels():
    return upload(pd.DataFrame({"id": IDS, "label": LABELS}).to_csv(index=False), "labels.csv")


def reopened(data, **options):
    sl.fit(data, **{"n_landmarks": 5, "sampler": "random", "transfer": None, "C": 1} | options).save(
        file := io.BytesIO()
    )
    return sl.load_model(file)


def numbers(random):
    """Some rows alone leave in doubt what the mark in 1.500 or 1,500 is."""
    sizes = np.where(
        np.arange(COUNT) % 3, random.integers(1, 9, COUNT) * 1500, random.uniform(1e3, 9e3, COUNT).round(2)
    )
    return pd.DataFrame({"size": sizes, "dose": random.integers(1, 90, COUNT) + 100 * (np.arange(COUNT) % 2)}, IDS)


def mixed(random):
    frame = numbers(random).assign(zip=random.choice(["007", "7", "E1"], COUNT), wet=random.random(COUNT) < 0.5)
    return frame.assign(dose=frame["dose"].mask(np.arange(COUNT) % 7 == 3))


def graded(random):
    return numbers(random).assign(
        grade=pd.Categorical.from_codes(random.integers(0, 3, COUNT), ["lo", "mid", "hi"], True)
    )


def alleles(random):
    return pd.DataFrame(random.choice(["1", "2", "17", "INF-4", "LNF"], (COUNT, 6)), IDS).add_prefix("locus")


def distances(random):
    points = random.normal(size=(COUNT, 2)) + np.arange(COUNT)[:, None] % 2
    return pd.DataFrame(cdist(points, points).round(4), IDS, IDS)


def sequences(random):
    return pd.Series(["".join(random.choice(list("ACGT"), 30)) for _ in IDS], IDS)


def with_thousands(frame, marks, sep):
    def spell(number):
        return f"{number:,.2f}".removesuffix(".00").translate(str.maketrans(",.", marks))

    return frame.map(spell).to_csv(sep=sep, index_label="id")


def pairs(frame, header):
    listed = frame.stack().reset_index().assign(n=7, p=0.01).iloc[:, [3, 0, 4, 1, 2]]
    return listed.to_csv(index=False, header=header)


def arff(frame):
    return "@relation r\n@attribute size numeric\n@attribute dose numeric\n@data\n" + frame.to_csv(
        header=False, index=False
    )


# name -> the items, how some of them are saved, and the options of `load`
FORMS = {
    "CSV": (mixed, lambda rows: rows.to_csv(), {}),
    "no header": (numbers, lambda rows: rows.to_csv(header=False), {}),
    "decimal commas": (mixed, lambda rows: rows.to_csv(sep=";", decimal=",", na_rep="NA"), {}),
    "German thousands": (numbers, lambda rows: with_thousands(rows, ".,", ";"), {}),
    "English thousands": (numbers, lambda rows: with_thousands(rows, ",.", "\t"), {}),
    "a mark for gaps": (mixed, lambda rows: rows.to_csv(na_rep="-9"), {"missing": "-9"}),
    "codes": (alleles, lambda rows: rows.to_csv(sep="\t"), {"similarity": "hamming", "missing": "LNF"}),
    "numbers as names": (numbers, lambda rows: rows.to_csv(), {"categorical": "dose"}),
    "items in columns": (numbers, lambda rows: rows.T.to_csv(), {"transpose": True}),
    "Excel": (mixed, lambda rows: saved(rows.to_excel), {}),
    "Parquet, ordered": (graded, lambda rows: saved(rows.to_parquet), {}),
    "Parquet": (mixed, lambda rows: saved(rows.to_parquet), {}),
    "NumPy": (numbers, lambda rows: saved(np.save, rows.to_numpy()), {}),
    "ARFF": (numbers, arff, {}),
    "SVMlight": (numbers, lambda rows: "".join(f"0 1:{a} 2:{b}\n" for a, b in rows.to_numpy()), {}),
    "FASTA": (sequences, lambda rows: "".join(f">{name}\n{own}\n" for name, own in rows.items()), {}),
    "matrix": (distances, lambda rows: rows.to_csv(), {}),
    "matrix, decimal commas": (distances, lambda rows: rows.to_csv(sep=";", decimal=","), {}),
    "matrix, no header": (distances, lambda rows: rows.to_csv(header=False), {}),
    "matrix, bare": (distances, lambda rows: rows.to_csv(header=False, index=False), {}),
    "matrix, spare column": (distances, lambda rows: rows.assign(n=3.5).to_csv(), {"ignore": "n"}),
    "matrix, Excel": (distances, lambda rows: saved(rows.to_excel), {}),
    "matrix, Parquet": (distances, lambda rows: saved(rows.to_parquet), {}),
    "matrix, NumPy": (distances, lambda rows: saved(np.save, rows.to_numpy()), {}),
    "matrix, sparse": (
        distances,
        lambda rows: saved(sparse.save_npz, sparse.csr_array(9 - rows)),
        {"kind": "similarity"},
    ),
    "pairs": (
        distances,
        lambda rows: pairs(rows, ["n", "x", "p", "y", "distance"]),
        {"ends": ["x", "y"], "name": "distance"},
    ),
    "pairs, numbered ends": (distances, lambda rows: pairs(rows, False), {"ends": [2, 4], "name": "5"}),
    "pairs, named columns": (distances, lambda rows: pairs(rows, False), {"columns": "n query p target distance"}),
}


@pytest.mark.parametrize("form", FORMS)
@settings(max_examples=3, derandomize=True, database=None, deadline=None)
@given(seed=st.integers(0, 10_000), rows=st.lists(st.integers(0, COUNT - 1), min_size=3, max_size=6, unique=True))
def test_training_rows_saved_again_get_their_training_values(form, seed, rows):
    make, save, options = FORMS[form]
    items = make(np.random.default_rng(seed))

    def file(some):
        content = save(items.iloc[some])
        return upload(content) if isinstance(content, str) else content

    data = sl.load(file(slice(None)), labels=labels(), **options)
    model = reopened(data)
    # The loaded values, which pass through no reader.
    every = np.arange(COUNT)
    loaded = pd.DataFrame(data.raw_block(every, every), IDS, IDS) if data.measure is None else data
    expected = model.predict(loaded).filter(like="p_").to_numpy()
    assert len(np.unique(expected[:, 0])) > 5
    for some in (rows, *([row] for row in rows)):
        predicted = model.predict(file(some)).set_index("id").filter(like="p_")
        in_order = predicted.loc[items.index[some]] if form.startswith("pairs") else predicted
        np.testing.assert_allclose(in_order, expected[some], atol=1e-6)


def test_decimal_points_are_not_taken_for_thousands_that_training_never_had():
    frame = pd.DataFrame(np.random.default_rng(0).uniform(1, 9, (COUNT, 2)).round(2), IDS, ["x", "y"])
    model = reopened(sl.load(upload(frame.to_csv(sep="\t", decimal=",")), labels=labels()))
    pd.testing.assert_frame_equal(
        model.predict(upload(frame.to_csv(sep="\t", float_format="%.3f"))), model.predict(frame)
    )


def test_rows_without_a_header_may_have_numbers_for_ids():
    frame = distances(np.random.default_rng(0)).set_axis(range(100, 100 + 7 * COUNT, 7))
    model = reopened(sl.Dataset.from_matrix(frame.to_numpy(), LABELS, ids=frame.index))
    predicted = model.predict(upload(frame[:3].set_axis([7, 31, 12]).to_csv(header=False)))
    assert predicted["id"].tolist() == ["7", "31", "12"]
    np.testing.assert_allclose(predicted["p_a"], model.predict(frame[:3].to_numpy())["p_a"])


def test_a_category_in_another_case_is_the_same():
    frame = pd.DataFrame(
        {"wet": ["TRUE", "FALSE"] * 12, "soil": ["Heavy clay", "Sand", "Peat"] * 8, "x": range(COUNT)}, IDS
    )
    model = reopened(sl.load(upload(frame.to_csv()), labels=labels()))
    again = frame.assign(wet=frame["wet"].str.title(), soil=frame["soil"].str.lower().str.replace(" ", "\u00a0"))
    pd.testing.assert_frame_equal(model.predict(upload(again.to_csv())), model.predict(upload(frame.to_csv())))


def test_an_unreadable_molecule_gets_an_empty_row_and_its_reason():
    pytest.importorskip("rdkit")
    smiles = pd.DataFrame({"smiles": ["C" * (2 + at) + "ON"[at % 2] for at in range(COUNT)]}, IDS)
    model = reopened(sl.load(upload(smiles.to_csv()), labels=labels(), similarity="morgan"))
    predicted = model.predict(upload("id,smiles\nfine,CCCO\nbroken,C1CC(\n"))
    assert predicted["prediction"].isna().tolist() == predicted["confidence"].isna().tolist() == [False, True]
    assert any("'broken'" in note and "SMILES" in note for note in predicted.attrs["notes"])


def test_a_query_without_hits_is_predicted():
    def hits(query, targets):
        return "".join(f"{query}\t{target}\t90\t50\t0\t0\t1\t50\t1\t50\t1e-9\t{60 + at}\n" for at, target in targets)

    own = "".join(hits(name, list(enumerate(IDS))[at % 2 :: 2]) for at, name in enumerate(IDS))
    model = reopened(sl.load(upload(own), labels=labels()))
    new = "# BLASTP 2.14\n# Query: lone protein\n# 0 hits found\n# Query: q\n# 12 hits found\n"
    predicted = model.predict(upload(new + hits("q", list(enumerate(IDS))[::2])))
    assert dict(zip(predicted["id"], predicted["familiar"], strict=True))["lone"] is False
    with pytest.raises(sl.InputError, match="found nothing for 'lone'"):
        model.predict(upload(new))


def test_new_pairs_may_have_further_columns():
    frame = distances(np.random.default_rng(0))
    model = reopened(sl.load(upload(frame.to_csv()), labels=labels()))
    new = frame[:3].rename(index="new {}".format)
    listed = new.stack().reset_index().assign(p=0.2).to_csv(index=False, header=["a", "b", "distance", "pvalue"])
    pd.testing.assert_frame_equal(model.predict(upload(listed)), model.predict(new))


def test_a_mix_takes_the_files_of_a_similarity_that_it_dropped():
    random = np.random.default_rng(1)
    good = pd.DataFrame(np.equal.outer(LABELS, LABELS) + 0.01 * distances(random).to_numpy(), IDS, IDS)
    files = {"noise": 9 - distances(random), "good": good}
    members = {name: sl.load(upload(own.to_csv()), labels=labels(), kind="similarity") for name, own in files.items()}
    model = reopened(mix_of(members))
    assert list(model.needs) == ["good"]
    new = [upload(own[:4].to_csv(), f"{name}.csv") for name, own in files.items()]
    assert model.predict(*new)["prediction"].tolist() == LABELS[:4]


@pytest.mark.parametrize("make", [numbers, distances])
def test_the_lines_above_the_data_are_skipped_where_the_new_file_has_them_too(make):
    frame, above = make(np.random.default_rng(0)), "run,3,7,kit\nblank,0.1,0.2,0.3\nblank,0.2,0.1,0.3\n"
    model = reopened(sl.load(upload(above + frame.to_csv()), labels=labels(), lines="4:"))
    new = frame[:5].rename("new {}".format)
    for start in (above, ""):
        pd.testing.assert_frame_equal(model.predict(upload(start + new.to_csv())), model.predict(new))


def test_lines_leaves_a_footer_out(run, tmp_path):
    frame = numbers(np.random.default_rng(0))
    reopened(sl.load(upload(frame.to_csv()), labels=labels())).save(model := tmp_path / "m.simlearn")
    (new := tmp_path / "new.csv").write_text(frame[:3].to_csv() + "SD,1.5,2.5\n")
    run("predict", model, new, "--lines", ":4", "-o", tmp_path / "out.csv")
    assert pd.read_csv(tmp_path / "out.csv")["id"].tolist() == IDS[:3]


def hits(frame):
    found = frame.stack().reset_index().set_axis(["left", "right", "gap"], axis=1)
    return found.assign(llen=300, rlen=310, other=1.5)[["left", "llen", "right", "rlen", "gap", "other"]]


def test_a_list_may_gain_or_lose_its_header():
    frame = distances(np.random.default_rng(0))
    new, options = frame[:4].rename("new{}".format), {"labels": labels(), "name": "gap", "kind": "distance"}
    bare = hits(frame).to_csv(index=False, header=False)
    model = reopened(sl.load(upload(bare), columns=" ".join(hits(frame)), **options))
    for has_index in (False, True):
        pd.testing.assert_frame_equal(model.predict(upload(hits(new).to_csv(index=has_index))), model.predict(new))
    model = reopened(sl.load(upload(hits(frame).to_csv(index=False)), ends=[1, 3], **options))
    with pytest.raises(sl.InputError, match="has no header"):
        model.predict(upload(hits(new).to_csv(index=False, header=False)))


@pytest.mark.parametrize(("old", "new"), [(["T", "F"], ["TRUE", "FALSE"]), (["True", "False"], [1, 0])])
def test_a_flag_is_the_same_in_any_spelling(old, new):
    frame = numbers(np.random.default_rng(0))
    model = reopened(sl.load(upload(frame.assign(wet=old * 12).to_csv()), labels=labels()))
    pd.testing.assert_frame_equal(*(model.predict(upload(frame.assign(wet=own * 12).to_csv())) for own in (old, new)))


def test_a_biom_tables_new_samples_may_come_as_text():
    counts = pd.DataFrame(np.random.default_rng(0).integers(50, size=(8, COUNT)), columns=IDS).rename("otu{}".format)
    sides = {side: [{"id": name} for name in names] for side, names in (("rows", counts.index), ("columns", IDS))}
    biom = json.dumps({"matrix_type": "dense", **sides, "data": counts.to_numpy().tolist()})
    model = reopened(sl.load(upload(biom, "t.biom"), labels=labels()))
    text = counts.to_csv(sep="\t", index_label="#OTU ID")
    pd.testing.assert_frame_equal(model.predict(upload(text)), model.predict(counts.T))
