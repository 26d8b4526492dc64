"""Values and the labels' ids show what a file's columns are, whatever those are called."""

import io

import numpy as np
import pandas as pd
import pytest
from scipy.spatial.distance import cdist

import simlearn as sl
from tests.io.uploads import upload

COUNT = 18
RANDOM = np.random.default_rng(5)
IDS = [f"Iso{number}" for number in range(COUNT)]
SITES = ["soil", "lake", "leaf"] * 6
POINTS = RANDOM.normal(size=(COUNT, 3))
DISTANCES = cdist(POINTS, POINTS).round(4)
FEATURES = pd.DataFrame(POINTS.round(3)).add_prefix("f")
NUMBERS = [str(number) for number in RANDOM.choice(np.arange(1_000, 9_000), COUNT, replace=False)]
SMILES = [f"{'C' * (1 + number // 3)}{end}" for number, end in enumerate(["c1ccccc1", "C(=O)O", "N1CCOCC1"] * 6)]


def load(text, name="data.csv", ids=IDS, **options):
    """With a labels file in another order, so that a join by position is wrong."""
    labels = pd.DataFrame({"id": ids, "site": SITES})[::-1].to_csv(index=False)
    data = sl.load(upload(text, name), labels=upload(labels, "sites.csv"), **options)
    assert (data.ids.tolist(), data.labels.tolist()) == (ids, SITES)
    return data


def holds(data, values):
    np.testing.assert_allclose(data.origin.matrix.cells.read(*[np.arange(COUNT)] * 2), values)


@pytest.mark.parametrize(
    ("before", "header"),
    [
        ({"No": range(1, COUNT + 1), "Taxon": IDS}, range(1, COUNT + 1)),
        ({"id": IDS, "age": RANDOM.integers(20, 60, COUNT)}, IDS),
        (
            {"ROWTYPE_": "PROX", "name": IDS, "VARNAME_": [f"VAR{n}" for n in range(COUNT)]},
            [f"VAR{n}" for n in range(COUNT)],
        ),
    ],
)
def test_a_matrix_among_other_columns_has_the_labels_ids(before, header):
    holds(load(pd.DataFrame(before).join(pd.DataFrame(DISTANCES, columns=header)).to_csv(index=False)), DISTANCES)


def test_so_has_one_that_is_not_symmetric():
    values = (DISTANCES * RANDOM.uniform(0.9, 1.1, DISTANCES.shape)).round(4)
    frame = pd.DataFrame(values, *[range(1, COUNT + 1)] * 2)
    frame.insert(0, "Taxon", IDS)
    holds(load(frame.to_csv(index_label="No")), values)


def test_a_triangles_ids_may_be_any_whole_numbers():
    rows = (",".join([name, *map(str, DISTANCES[row, :row])]) for row, name in enumerate(NUMBERS))
    holds(load("\n".join(rows), ids=NUMBERS, kind="distance"), DISTANCES)


def test_correlations_beside_their_p_values_are_a_question():
    r = np.corrcoef(RANDOM.normal(size=(COUNT, 30)))
    with pytest.raises(sl.ChoiceNeeded, match="two different measures"):
        load(pd.DataFrame(np.tril(r) + np.triu(np.exp(-15 * r**2), 1), IDS, IDS).to_csv())


def pairs(ids):
    return pd.DataFrame(DISTANCES, ids, ids).stack().reset_index().set_axis(["origin", "dest", "minutes"], axis=1)


def test_numbered_ends_are_found_beside_row_numbers_and_as_floats():
    holds(load(pairs(NUMBERS).to_csv(), ids=NUMBERS), DISTANCES)
    np.savetxt(text := io.StringIO(), pairs(NUMBERS).to_numpy(float))
    holds(load(text.getvalue(), "pairs.txt", NUMBERS), DISTANCES)


@pytest.mark.parametrize("delimiter", [", ", " "])
def test_single_quotes_may_follow_a_space_and_hold_one(delimiter):
    ids = [f"rep {name}" for name in IDS]
    rows = (delimiter.join(map(repr, row)) for row in pairs(ids).to_numpy().tolist())
    holds(load("\n".join(rows), "pairs.txt", ids), DISTANCES)


def test_ids_may_hold_semicolons():
    ids = [f"{name};size=3;" for name in IDS]
    text = pd.DataFrame(DISTANCES).to_csv(index=False, header=False)
    labels = upload(pd.DataFrame({"id": ids, "site": SITES}).to_csv(index=False))
    assert sl.load(upload(text), ids=upload("\n".join(ids), "names.txt"), labels=labels).ids.tolist() == ids


def test_hmmers_tables_may_be_joined_end_to_end():
    header = "# target name  accession  query name  accession  E-value  score  bias description\n"
    rows = [f"{a} - {b} - 1e-9 {100 - value:.1f} 0.0 some words\n" for a, b, value in pairs(IDS).to_numpy()]
    holds(load("".join([header, *rows[:90], header, *rows[90:]]), "hits.tbl"), (100 - DISTANCES).round(1))


def test_a_first_row_with_a_labelled_id_is_no_header_and_smiles_need_no_name():
    assert load("\n".join(map("\t".join, zip(SMILES, IDS, strict=True))), "m.txt").measure.name == "morgan"
    assert load(pd.DataFrame({"id": IDS, "Structure": SMILES, "MW": POINTS[:, 0]}).to_csv()).measure.name == "morgan"


@pytest.mark.parametrize("start", ["C", "CC(", "SCN1", "ACGTTGCAC"])
def test_codes_and_sequences_are_no_smiles(start):
    assert sl.Dataset.from_items([f"{start}{n:03}" for n in range(COUNT)], SITES).measure.name != "morgan"


def test_plinks_table_may_have_gained_row_numbers():
    people = pd.DataFrame({"FID": "f", "IID": IDS, "PAT": 0, "MAT": 0, "SEX": 1, "PHENOTYPE": [-9, *[1, 2] * 8, 1]})
    data = sl.load(upload(people.join(pd.DataFrame(RANDOM.integers(3, size=(COUNT, 3))).add_prefix("rs")).to_csv()))
    assert (data.classes, data.codes[0], list(data.originals)) == (("1", "2"), -1, ["rs0", "rs1", "rs2"])


@pytest.mark.parametrize("copies", [lambda y: pd.get_dummies(y, dtype=int), lambda y: y.cat.codes.rename("code")])
def test_a_copy_of_the_label_is_no_feature_also_beside_unlabelled_rows(copies):
    y = pd.Series([None, None, *SITES[2:]], dtype="category")
    assert list(sl.load(upload(FEATURES.join(copies(y)).assign(label=y).to_csv())).originals) == list(FEATURES)


def test_a_flag_for_one_class_of_three_is_a_feature():
    table = FEATURES.assign(wet=np.equal(SITES, "lake").astype(int), label=SITES)
    assert "wet" in sl.load(upload(table.to_csv())).originals


def test_hamming_asks_what_the_words_among_its_numbers_mean():
    alleles = pd.DataFrame(RANDOM.choice(["1", "2", "3", "INF-4", "LNF"], (COUNT, 6)), IDS).add_prefix("locus")
    with pytest.raises(sl.ChoiceNeeded) as asked:
        load(alleles.to_csv(), similarity="hamming")
    assert (asked.value.option, asked.value.choices) == ("missing", ("LNF", "none"))
    gaps = [load(alleles.to_csv(), similarity="hamming", missing=one).originals.isna() for one in asked.value.choices]
    assert [own.to_numpy().sum() for own in gaps] == [(alleles == "LNF").to_numpy().sum(), 0]
