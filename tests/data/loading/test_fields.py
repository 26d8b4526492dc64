"""Items as each field keeps them, from a file to their similarity, and on to a saved model's new items."""

import io

import numpy as np
import pandas as pd
import pytest
from dtaidistance import dtw_ndim
from scipy.spatial.distance import cdist

import simlearn as sl
from tests.io.uploads import saved, upload

RNG = np.random.default_rng(0)
IDS, LABELS = [f"s{number}" for number in range(12)], ["gut", "skin"] * 6
SHIFT = np.arange(12)[:, None] % 2
VECTORS = (RNG.normal(size=(12, 10)) + 2 * SHIFT).round(3)
BITS = RNG.random((12, 24)) < 0.2 + 0.5 * SHIFT
COUNTS = pd.DataFrame(RNG.poisson(1 + 9 * (np.arange(7) % 2 == SHIFT)), IDS, [f"taxon {name}" for name in "abcdefg"])
SERIES = (RNG.normal(size=(12, 2, 9)) + 2 * SHIFT[:, None]).round(2)
SMILES = ["CCO", "c1ccccc1", "CCCO", "Cc1ccccc1", "CC(C)O", "CCc1ccccc1"]


def sites(rows=slice(None, None, -1)):
    return upload(pd.DataFrame({"id": IDS, "site": LABELS}).iloc[rows].to_csv(index=False), "sites.csv")


def table(**columns):
    return upload(pd.DataFrame({"id": IDS, **columns, "label": LABELS}).to_csv(index=False))


def raw(data):
    return data.raw_block(np.arange(len(data)), np.arange(len(data)))


def reopened(data):
    sl.fit(data, n_landmarks=4, sampler="random", transfer=None, C=1).save(file := io.BytesIO())
    return sl.load_model(file)


def assert_same_predictions(model, new, expected):
    pd.testing.assert_frame_equal(model.predict(new), model.predict(expected))


@pytest.mark.parametrize(
    "spell",
    [
        lambda row: str(row.tolist()),
        lambda row: str(list(row)),
        lambda row: np.array2string(row, max_line_width=40),
        lambda row: repr(row.astype(np.float32)),
        lambda row: f"tensor({row.tolist()}, device='cuda:0', grad_fn=<SelectBackward0>)",
        lambda row: ",".join(map(str, row)),
        lambda row: " ".join(map(str, row)),
        lambda row: "{" + ",".join(map(str, row)) + "}",
        lambda row: "c(" + ", ".join(map(str, row)) + ")",
    ],
    ids=["list", "scalars", "print", "repr", "tensor", "commas", "spaces", "SQL", "R"],
)
def test_a_vector_may_be_text_in_a_cell(spell):
    file = table(embedding=list(map(spell, VECTORS)))
    data = sl.load(file)
    np.testing.assert_allclose(raw(data), 1 - cdist(VECTORS, VECTORS, "cosine"), atol=1e-6)
    assert_same_predictions(reopened(data), file, data)


@pytest.mark.parametrize(
    ("cells", "complaint"),
    [
        ([np.array2string(row, threshold=5) for row in VECTORS], "cut short.*line 2"),
        ([*map(str, VECTORS[:11].tolist()), "failed"], "line 13 has 'failed'"),
        ([*map(str, VECTORS[:11].tolist()), "[1, 2]"], "item 12 has 2 values"),
        ([*map(str, VECTORS[:11].tolist()), None], "item 12 has 0 values"),
    ],
)
def test_a_broken_vector_is_refused_unless_its_column_is_ignored(cells, complaint):
    with pytest.raises(sl.InputError, match=complaint):
        sl.load(table(embedding=cells, size=VECTORS[:, 0]))
    assert sl.load(table(embedding=cells, size=VECTORS[:, 0]), ignore="embedding").measure.name == "rbf"


@pytest.mark.parametrize("cells", [["555 123 4567", "555 987 6543"], ["[1, 2]", "[3]"], ["(a)", "(b)"]])
def test_a_few_whole_numbers_in_a_cell_are_no_vector(cells):
    assert sl.load(table(other=np.repeat(cells, 6), size=VECTORS[:, 0])).measure.name == "gower"


@pytest.mark.parametrize("first_bit", [False, True], ids=["leading zeros", "like one large number"])
def test_a_string_of_bits_is_a_fingerprint(first_bit):
    bits = BITS | (first_bit & (np.arange(24) == 0))
    file = table(smiles=SMILES * 2, weight=VECTORS[:, 0], bits=["".join(map(str, row)) for row in bits.astype(int)])
    data = sl.load(file)
    assert data.measure.name == "tanimoto"
    np.testing.assert_allclose(raw(data), 1 - cdist(bits, bits, "jaccard"))
    assert_same_predictions(reopened(data), file, data)


@pytest.mark.parametrize("others", [{}, {"weight": np.abs(VECTORS[:, 0])}])
@pytest.mark.parametrize("similarity", ["tanimoto", "jaccard"])
def test_smiles_are_no_fingerprints(others, similarity):
    file = table(canonical_smiles=["C" * length + "O" for length in range(1, 13)], **others)
    with pytest.raises(sl.ChoiceNeeded, match="does not suit") as refusal:
        sl.load(file, similarity=similarity)
    assert refusal.value.choices == ("morgan", "edit", "kmer", "tfidf")
    data = sl.load(file)
    assert data.measure.name == "morgan"
    assert_same_predictions(reopened(data), file, data)


def test_smiles_that_repeat_are_no_categories():
    with pytest.raises(sl.ChoiceNeeded, match="does not suit"):
        sl.load(table(smiles=SMILES * 2), similarity="tanimoto")


def test_a_smi_file_has_no_header():
    file = upload("".join(f"{smiles} {own}\n" for smiles, own in zip(SMILES * 2, IDS, strict=True)), "library.smi")
    data = sl.load(file, labels=sites())
    assert (data.measure.name, data.ids.tolist(), data.originals["smiles"].tolist()) == ("morgan", IDS, SMILES * 2)
    assert_same_predictions(reopened(data), file, data)


def test_an_fps_file_holds_bits_in_hexadecimal():
    rows = (
        f"{np.packbits(row, bitorder='little').tobytes().hex()}\t{own}\n" for row, own in zip(BITS, IDS, strict=True)
    )
    file = upload("#FPS1\n#num_bits=24\n" + "".join(rows))
    data = sl.load(file, labels=sites())
    assert (data.measure.name, data.ids.tolist()) == ("tanimoto", IDS)
    np.testing.assert_array_equal(data.items, BITS)
    assert_same_predictions(reopened(data), file, data)


def test_a_fingerprint_may_be_saved_as_truths_but_not_as_its_address():
    np.testing.assert_array_equal(sl.load(table(bits=list(map(str, BITS)))).items, BITS)
    with pytest.raises(sl.InputError, match="addresses of Python objects"):
        sl.load(table(bits=[f"<rdkit.DataStructs.ExplicitBitVect object at 0x7f{row}>" for row in range(12)]))


@pytest.mark.parametrize(
    "written",
    [
        COUNTS.T.assign(Chr=1, Start=range(100, 107), End=range(200, 207), Strand="+", Length=101).to_csv(sep="\t"),
        COUNTS.T.assign(NCBI_tax_id=range(7), Genus=["Vibrio", *[None] * 6]).to_csv(),
        COUNTS.rename_axis("Group")
        .reset_index()
        .assign(label=0.03, numOtus=7)[["label", "Group", "numOtus", *COUNTS]]
        .to_csv(sep="\t", index=False),
    ],
    ids=["featureCounts", "MetaPhlAn", "mothur"],
)
def test_what_a_program_writes_beside_its_counts_is_not_compared(written):
    data = sl.load(upload(written), labels=sites(), similarity="bray-curtis")
    assert data.ids.tolist() == IDS
    np.testing.assert_allclose(raw(data), cdist(COUNTS, COUNTS, "braycurtis"))


def test_a_part_of_a_few_strings_has_their_values():
    data = sl.Dataset.from_items([*SMILES, *(smiles + "N" for smiles in SMILES)], LABELS, similarity="edit")
    np.testing.assert_array_equal(raw(data.take(np.array([8, 0, 3, 2])))[0], [0, 2, 8, 1])


@pytest.mark.parametrize("similarity", ["bray-curtis", "edit", "shortest-path"])
def test_a_similarity_for_other_items_is_refused_with_those_that_suit(similarity):
    with pytest.raises(sl.InputError, match=r"does not suit.*rbf, laplacian"):
        sl.Dataset.from_items(VECTORS, LABELS, similarity=similarity)


def by_sample(counts=COUNTS, corner="#OTU ID", **more):
    return upload(counts.T.assign(**more).to_csv(sep="\t", index_label=corner))


@pytest.mark.parametrize(
    "file",
    [by_sample(), by_sample(corner=""), by_sample(taxonomy="k__Bacteria; p__"), saved(COUNTS.T.to_parquet)],
    ids=["QIIME", "R", "taxonomy", "Parquet"],
)
@pytest.mark.parametrize("transpose", [None, True])
def test_the_labels_tell_that_samples_are_columns(file, transpose):
    data = sl.load(file, labels=sites(), similarity="bray-curtis", transpose=transpose)
    assert (data.ids.tolist(), data.labels.tolist()) == (IDS, LABELS)
    assert any("transposed" in note for note in data.reading.notes) == (transpose is None)
    np.testing.assert_allclose(raw(data), cdist(COUNTS, COUNTS, "braycurtis"))
    model = reopened(data)
    assert_same_predictions(model, file, COUNTS)
    assert_same_predictions(model, by_sample(COUNTS[:1]), COUNTS[:1])
    assert_same_predictions(model, upload(COUNTS.to_csv()), COUNTS)


@pytest.mark.parametrize("taxon", ["", COUNTS.columns[0]], ids=["unnamed", "named twice"])
def test_a_taxon_needs_no_name_of_its_own(taxon):
    written = COUNTS.rename(columns={COUNTS.columns[3]: taxon}).T.rename_axis("#OTU ID").to_csv(sep="\t")
    data = sl.load(upload(written), labels=sites(), similarity="bray-curtis")
    np.testing.assert_allclose(raw(data), cdist(COUNTS, COUNTS, "braycurtis"))
    assert sl.fit(data, n_landmarks=3).predict(upload(written))["id"].tolist() == IDS


def test_transpose_can_be_refused():
    with pytest.raises(sl.InputError, match="No id in the labels file matches"):
        sl.load(by_sample(), labels=sites(), transpose=False)


def test_a_rare_taxon_that_a_new_table_lacks_counts_0():
    counts = COUNTS.assign(**{"taxon a": COUNTS["taxon a"] // 4})
    model = reopened(sl.load(by_sample(counts), labels=sites()))
    assert_same_predictions(model, by_sample(counts.iloc[:, :0:-1]), counts.assign(**{"taxon a": 0}))


def test_uneven_totals_are_noted_for_bray_curtis():
    deep = by_sample(COUNTS * (1 + 9 * SHIFT))
    for relative in (False, True):
        notes = sl.load(deep, labels=sites(), similarity_params={"relative": relative}).reading.notes
        assert any("totals are uneven" in note for note in notes) != relative


def ts_file(series):
    rows = (":".join(",".join(map(str, channel)) for channel in item) for item in series)
    lines = (f"{row}:{label}\n" for row, label in zip(rows, LABELS, strict=False))
    return upload("#a comment\n@problemName x\n@classLabel true gut skin\n@data\n" + "".join(lines))


@pytest.mark.parametrize(
    "write",
    [ts_file, lambda series: saved(np.save, series), lambda series: saved(np.save, series.swapaxes(1, 2))],
    ids=[".ts", "channels first", "channels last"],
)
def test_channels_are_warped_together(write):
    labels = None if write is ts_file else upload("\n".join(LABELS))
    data = sl.load(write(SERIES), labels=labels, similarity="dtw", similarity_params={"window": 2})
    expected = [[dtw_ndim.distance(a.T, b.T, window=3) for b in SERIES[:3]] for a in SERIES]
    np.testing.assert_allclose(raw(data)[:, :3], expected)
    model = reopened(data)
    assert_same_predictions(model, write(SERIES[:3, :, :6]), SERIES[:3, :, :6])
    with pytest.raises(sl.InputError, match="had 2 channel"):
        model.predict(write(np.tile(SERIES, (1, 2, 1))))


def test_a_ts_file_may_have_more_channels_than_steps_and_any_length():
    series = [item.T[:, : 1 + number % 2] if number else item.T for number, item in enumerate(SERIES)]
    data = sl.load(ts_file(series), similarity_params={"window": 9})
    assert raw(data)[1, 2] == pytest.approx(dtw_ndim.distance(series[1].T, series[2].T))


PLANTS = pd.DataFrame(VECTORS[:, :2], columns=["height", "width"])
NAMED = pd.DataFrame({"name": IDS, "label": LABELS})
ORDER = RNG.permutation(12)
LEVELS = pd.MultiIndex.from_product([["north", "south", "east"], [2021, 2022, 2023, 2024]], names=["field", "year"])


@pytest.mark.parametrize("index", [pd.RangeIndex(12), pd.RangeIndex(1, 13), pd.Index(3 * ORDER), LEVELS], ids=repr)
@pytest.mark.parametrize("form", ["to_csv", "to_parquet"])
@pytest.mark.parametrize("shuffled", ["data", "labels"])
def test_files_that_share_a_pandas_index_are_joined_by_it(index, form, shuffled):
    plants, named = PLANTS.set_axis(index), NAMED.set_axis(index)
    plants, named = (plants.iloc[ORDER], named) if shuffled == "data" else (plants, named.iloc[ORDER])
    data = sl.load(saved(getattr(plants, form)), labels=saved(getattr(named, form)))
    assert data.labels.tolist() == named["label"][plants.index].tolist()
    assert list(data.originals.columns) == ["height", "width"]


@pytest.mark.parametrize(
    ("written", "missing", "more"),
    [("unknown", "unknown", {}), ("-9.0", ["-9", "0"], {}), ("-9", [-9], {"threshold": 1.5})],
)
def test_missing_names_the_labels_that_are_none(written, missing, more):
    file = upload(PLANTS.assign(status=["1", "2", written] * 4).to_csv(index=False))
    data = sl.load(file, label="status", missing=missing, **more)
    assert data.codes.tolist() == [0, 1, -1] * 4
    assert any("changed nothing" in note for note in sl.load(file, label="status", missing="n/k").reading.notes)


def test_ids_name_the_rows_of_an_array():
    data = sl.load(saved(np.save, VECTORS), ids=upload("\n".join(IDS)), labels=sites())
    assert (data.ids.tolist(), data.labels.tolist()) == (IDS, LABELS)


SCORES = pd.DataFrame(100 / (1 + cdist(VECTORS, VECTORS)) + np.triu(np.ones((12, 12))), IDS, IDS)
NEW = SCORES.iloc[:3].set_axis(["Омск", "Тула", "Уфа"])


def test_a_model_remembers_columns_and_encoding():
    def listed(scores):
        pairs = scores.stack().reset_index().assign(length=7).iloc[:, [3, 1, 2, 0]]
        return upload(pairs.to_csv(header=False, index=False).encode("cp1251"))

    model = reopened(sl.load(listed(SCORES), labels=sites(), columns="qlen sseqid bitscore qseqid", encoding="cp1251"))
    assert_same_predictions(model, listed(NEW), NEW)
    assert_same_predictions(model, upload(NEW.to_csv()), NEW)


def test_a_model_remembers_that_its_matrix_was_transposed():
    data = sl.load(upload(SCORES.T.to_csv()), labels=sites(), transpose=True)
    np.testing.assert_allclose(raw(data), SCORES)
    model = reopened(data)
    assert_same_predictions(model, upload(NEW.T.to_csv()), NEW)
    with pytest.raises(sl.InputError, match="was transposed"):
        model.predict(upload(NEW.to_csv()))


@pytest.mark.parametrize("write", [pd.DataFrame.to_csv, lambda frame: frame.stack().to_csv(header=False)])
def test_new_items_among_themselves_are_refused(write):
    model, new = reopened(sl.load(upload(SCORES.to_csv()), labels=sites())), ["n1", "n2", "n3", "n4"]
    with pytest.raises(sl.InputError, match=r"new x new"):
        model.predict(upload(write(pd.DataFrame(SCORES.to_numpy()[:4, :4], new, new))))
