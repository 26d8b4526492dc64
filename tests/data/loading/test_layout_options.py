"""Every part of a file's layout can be overruled, and layouts that invite a wrong guess are read right."""

import json
from itertools import pairwise

import networkx as nx
import numpy as np
import pandas as pd
import pytest
import scipy.io
from scipy import sparse
from scipy.spatial.distance import cdist

import simlearn as sl
from tests.io.uploads import saved, upload, workbook

RANDOM = np.random.default_rng(3)
IDS = [f"Iso{number}" for number in range(12)]
SITES = ["soil", "lake"] * 6
POINTS = RANDOM.normal(size=(12, 3))
DISTANCES = pd.DataFrame(cdist(POINTS, POINTS).round(3), IDS, IDS)
PAIRS = DISTANCES.stack().rename_axis(["a", "b"]).rename("distance").reset_index()


def sites(ids=IDS):
    return upload(pd.DataFrame({"id": ids, "site": (SITES * 2)[: len(ids)]}).to_csv(index=False), "sites.csv")


def load(content, **options):
    return sl.load(upload(content) if isinstance(content, str | bytes) else content, **{"labels": sites()} | options)


def raw(data):
    return data.raw_block(np.arange(len(data)), np.arange(len(data)))


def assert_distances(data, expected=DISTANCES):
    assert (data.ids.tolist(), data.labels.tolist()) == (IDS, SITES)
    np.testing.assert_allclose(raw(data), expected, atol=1e-7)


TWO_MEASURES = DISTANCES.where(np.tri(12, dtype=bool), 100 - 10 * DISTANCES)


@pytest.mark.parametrize(
    ("content", "options"),
    [
        (DISTANCES.to_csv() + "\nTable 2. Distances between 12 isolates, from 300 sites.\n", {}),
        ("run,7\nseed,1\n" + DISTANCES.to_csv() + "time,12.5\n", {"lines": "3:15"}),
        (workbook(one=[["seed", 1], ["id", *IDS], *map(list, DISTANCES.itertuples()), [1, 2]]), {"lines": "2:14"}),
        (DISTANCES.rename(columns=str.upper).to_csv(), {}),
        (DISTANCES.rename(index="'{}'".format, columns="'{}'".format).to_csv(sep="\t"), {}),
        (DISTANCES.to_csv(sep="|", decimal=","), {"delimiter": "bar", "decimal": ","}),
        (DISTANCES.assign(case=range(12), type="PROX").to_csv(), {"ignore": ["case", "type"]}),
        (TWO_MEASURES.to_csv(), {"triangle": "lower"}),
        (TWO_MEASURES.T.to_csv(), {"triangle": "upper"}),
        (PAIRS.assign(x="f3", y="e1")[["a", "x", "b", "y", "distance"]].to_csv(index=False), {}),
        (PAIRS.assign(n=3).iloc[:, ::-1].to_csv(index=False, header=False), {"ends": [4, 3], "name": "2"}),
        (PAIRS.set_axis(["left one", "right one", "far"], axis=1).to_csv(index=False), {"ends": "left one,right one"}),
        (PAIRS.assign(ID1=np.arange(144) % 9, ID2=np.arange(144) % 7).to_csv(index=False), {"name": "distance"}),
        ("# by a program\n12\n" + DISTANCES.to_csv(sep=" ", header=False), {}),
        (saved(sparse.save_npz, sparse.csr_array(np.triu(DISTANCES))), {"ids": IDS, "kind": "distance"}),
    ],
)
def test_a_matrix_is_found_in_its_layout(content, options):
    assert_distances(load(content, **options))


def test_two_measures_in_one_square_are_a_question():
    with pytest.raises(sl.ChoiceNeeded) as asked:
        load(TWO_MEASURES.to_csv())
    assert asked.value.option == "triangle"
    np.testing.assert_allclose(raw(load(TWO_MEASURES.to_csv(), triangle="both", kind="distance")), TWO_MEASURES)


@pytest.mark.parametrize(
    "options",
    [
        {"lines": "0:3"},
        {"lines": "5:2"},
        {"lines": "99:"},
        {"ends": ["a"]},
        {"ends": ["a", "z"]},
        {"triangle": "left"},
        {"decimal": ";"},
        {"delimiter": "x"},
        {"header": "no"},
    ],
    ids=str,
)
def test_a_wrong_value_is_refused_by_its_name(options):
    with pytest.raises(sl.InputError, match=next(iter(options))):
        load(DISTANCES.to_csv(), **options)


def test_the_header_and_the_decimal_mark_can_be_stated():
    rows = "".join(f"{row * 7 % 5 + 1},500\t{row * 5 % 7}\t{site}\n" for row, site in enumerate(SITES, 1))
    assert load(rows, labels=None, decimal=".").originals.iloc[1, 0] == 5500
    assert load(rows, labels=None, decimal=",").originals.iloc[1, 0] == 5.5
    assert len(load(rows, labels=None, decimal=",", header=True)) == 11


ALLELES = pd.DataFrame(RANDOM.integers(1, 4, (12, 6)) * 50, IDS).add_prefix("locus").assign(locus6=range(1, 13))


@pytest.mark.parametrize("mark", [0, "LNF"])
def test_hamming_is_the_share_that_differs_among_the_columns_that_both_have(mark):
    is_gap = np.random.default_rng(0).random(ALLELES.shape) < 0.15
    data = load(ALLELES.astype(object).mask(is_gap, mark).to_csv(), similarity="hamming", missing=[mark])
    expected = [
        [np.mean([x != y for x, y, gap in zip(a, b, gaps | others, strict=True) if not gap]) for b, others in rows]
        for rows in [list(zip(ALLELES.to_numpy(), is_gap, strict=True))]
        for a, gaps in rows
    ]
    np.testing.assert_allclose(raw(data), expected, atol=1e-6)


def test_categorical_numbers_are_equal_or_not():
    data = load(ALLELES.to_csv(), categorical="all", similarity="gower")
    differing = cdist(ALLELES, ALLELES, "hamming")
    np.testing.assert_allclose(raw(data), differing if data.kind == "distance" else 1 - differing, atol=1e-6)
    with pytest.raises(sl.InputError, match="nowhere"):
        load(ALLELES.to_csv(), categorical="nowhere")


def test_missing_holds_in_a_matrix_too():
    marked = DISTANCES.copy()
    marked.iloc[0, 1] = marked.iloc[1, 0] = -1
    assert np.isnan(sl.read_matrix(upload(marked.to_csv()), missing="-1").values[0, 1])


def test_a_usual_mark_is_missing_in_the_label_and_the_group():
    frame = pd.DataFrame(POINTS).add_prefix("x").assign(cage=["NA"] * 3 + list("aaabbbccc"), site=[*SITES[:-1], "NA"])
    data = load(frame.to_csv(index=False), labels=None, label="site", group="cage")
    assert (data.labels[-1], len(set(data.groups[:3]))) == (None, 3)


def test_a_coded_copy_of_the_label_is_no_feature():
    frame = pd.DataFrame(POINTS).add_prefix("x").assign(code=[7, 3] * 6, site=SITES)
    assert list(load(frame.to_csv(index=False), labels=None, label="site").originals) == ["x0", "x1", "x2"]


def test_a_labelled_item_without_a_hit_stays():
    hits = PAIRS.query("distance < 1.6").assign(distance=lambda own: 9 - own["distance"])
    data = load(hits.set_axis(["query", "target", "score"], axis=1).to_csv(index=False), labels=sites([*IDS, "lone"]))
    assert data.ids.tolist()[-1] == "lone"


def test_each_matrix_of_a_struct_array_is_on_offer():
    structs = np.array([(DISTANCES.to_numpy(),), (2 * DISTANCES.to_numpy(),)], dtype=[("matrix", object)])
    assert_distances(load(saved(scipy.io.savemat, {"runs": structs}), name="runs[1].matrix", ids=IDS), 2 * DISTANCES)


def test_a_graphs_names_and_weights_are_used():
    graph = nx.relabel_nodes(nx.from_numpy_array(10 - DISTANCES.to_numpy()), "n{}".format)
    nx.set_node_attributes(graph, dict(zip(graph, IDS, strict=True)), "name")
    assert_distances(load(saved(lambda file: nx.write_graphml(graph, file))), 10 - DISTANCES)


def test_of_parallel_edges_the_shortest_counts_and_zero_is_a_length():
    chain = "".join(f"{a},{b},{at}\n{a},{b},50\n" for at, (a, b) in enumerate(pairwise(IDS)))
    data = load("source,target,length\n" + chain, similarity="shortest-path", similarity_params={"weighted": True})
    np.testing.assert_allclose(raw(data)[0], np.r_[0, np.cumsum(range(11))], atol=1e-9)


def test_a_biom_tables_metadata_give_the_label():
    table = {
        "rows": [{"id": f"otu{number}", "metadata": None} for number in range(6)],
        "columns": [{"id": name, "metadata": {"site": site}} for name, site in zip(IDS, SITES, strict=True)],
        "matrix_type": "dense",
        "data": ALLELES.T.to_numpy()[:6].tolist(),
    }
    data = load(json.dumps(table), labels=None)
    assert (data.labels.tolist(), data.originals.shape) == (SITES, (12, 6))


def test_plinks_raw_table_has_only_variants_as_features():
    rows = "".join(f"f {name} 0 0 1 {[1, 2, -9][at % 3]} {at % 3} {at % 2}\n" for at, name in enumerate(IDS))
    data = load("FID IID PAT MAT SEX PHENOTYPE rs1_A rs2_G\n" + rows, labels=None)
    assert (list(data.originals), data.codes.tolist()) == (["rs1_A", "rs2_G"], [0, 1, -1] * 4)


def test_hmmers_table_gives_the_score_of_the_full_sequence():
    rows = "".join(
        f"{b}  -  {a}  -  1e-5  {90 - far:.3f}  0.1  1e-4  3.5  a free text\n" for a, b, far in PAIRS.to_numpy()
    )
    header = "# target name  accession  query name  accession  E-value  score  bias  E-value  score "
    assert_distances(load(f"{header} description\n#---- ---\n{rows}#\n# [ok]\n"), 90 - DISTANCES)


@pytest.mark.parametrize(("encoding", "words"), [("gbk", ["健康", "患者"]), ("cp1251", ["да", "не"])])
def test_another_alphabet_is_asked_about(encoding, words):
    content = pd.DataFrame(POINTS).add_prefix("x").assign(label=words * 6).to_csv(index=False).encode(encoding)
    with pytest.raises(sl.ChoiceNeeded, match="encoding"):
        load(content, labels=None)
    assert load(content, labels=None, encoding=encoding).labels.tolist() == words * 6


@pytest.mark.parametrize(
    ("stated", "words"), [("iso2022_jp", ["健康", "がん"]), ("gbk", ["模型", "联通"]), (None, ["café", "niño"])]
)
def test_a_stated_encoding_wins_and_western_text_needs_none(stated, words):
    content = pd.DataFrame(POINTS).add_prefix("x").assign(label=words * 6).to_csv(index=False)
    assert load(content.encode(stated or "cp1252"), labels=None, encoding=stated).labels.tolist() == words * 6


def test_one_word_in_two_cases_is_one_class_but_genotypes_differ():
    def classes(labels, **options):
        text = pd.DataFrame(POINTS).add_prefix("x").assign(label=labels).to_csv(index=False)
        return sorted(load(text, labels=None, **options).classes)

    assert classes(["Case", "case", "case", "control"] * 3) == ["case", "control"]
    assert classes(["Case", "case", "case", "control"] * 3, categorical="label") == ["Case", "case", "control"]
    assert classes(["AA", "Aa", "aa"] * 4) == ["AA", "Aa", "aa"]


def test_an_unstored_distance_is_no_zero():
    points = RANDOM.normal(size=(40, 3))
    values = cdist(points, points)
    is_far = values > np.quantile(values, 0.97)
    file = saved(sparse.save_npz, sparse.csr_array(np.where(is_far, 0, values)))
    assert np.isnan(sl.read_matrix(file, kind="distance").values[is_far]).all()


def test_time_stamps_place_the_values():
    lines = "".join(f"(0,0),(1,{at}),(4,{4 * at}):{site}\n" for at, site in enumerate(SITES))
    data = load(f"@problemName p\n@timeStamps true\n@classLabel true soil lake\n@data\n{lines}", labels=None)
    np.testing.assert_allclose(np.ravel(data.originals.iloc[3, 0]), [0, 6, 12])


def test_gower_follows_the_order_of_a_factor():
    grades = pd.Categorical(["low", "mid", "high"] * 4, ["low", "mid", "high"], ordered=True)
    data = sl.Dataset.from_items(pd.DataFrame({"grade": grades, "same": 1.0}), SITES, similarity="gower")
    near, far = np.abs(raw(data)[0, 1:3] - raw(data)[0, 0])
    assert far == pytest.approx(2 * near) != 0


def test_a_formula_without_its_value_is_refused():
    rows = [["x", "y", "label"], *([at, at / 2, site] for at, site in enumerate(SITES))]
    rows[3][1] = "=A4/2"
    with pytest.raises(sl.InputError, match="B4 holds a formula"):
        load(workbook(one=rows), labels=None)


def test_the_bars_of_cxsmiles_are_no_part_of_the_id():
    text = "".join(f"C[C@H](O){'C' * at}N |&1:1| {name}\n" for at, name in enumerate(IDS))
    assert load(upload(text, "set.smi"), similarity="kmer").ids.tolist() == IDS


PATIENTS = pd.DataFrame({"id": range(1, 101), "age": RANDOM.integers(18, 90, 100), "score": RANDOM.random(100)})


@pytest.mark.parametrize(
    "frame",
    [
        PATIENTS,
        PATIENTS.rename(columns={"id": "animal"}),
        PATIENTS.assign(age=PATIENTS["id"] ^ 1, bmi=RANDOM.random(100)),
    ],
)
def test_a_table_whose_numbers_equal_some_ids_is_no_list_of_pairs(frame):
    labels = pd.DataFrame({"id": range(1, 96), "site": (SITES * 8)[:95]}).to_csv(index=False)
    assert load(frame.to_csv(index=False), labels=upload(labels)).compared_by == "the rbf similarity"


def test_a_rare_flag_is_no_copy_of_a_rare_class():
    rows = np.arange(1000)
    frame = pd.DataFrame(
        {"x": RANDOM.random(1000), "flag": 1 * (np.abs(rows - 13) < 7), "seldom": np.where(rows % 600, np.nan, rows)}
    )
    assert list(load(frame.assign(label=rows < 15).to_csv(index=False), labels=None).originals) == list(frame)


def test_items_that_were_never_searched_are_not_added():
    hits = PAIRS.query("distance < 1.6").assign(distance=lambda own: 9 - own["distance"])
    more = sites([*IDS, *(f"other{number}" for number in range(8))])
    assert len(load(hits.set_axis(["query", "target", "score"], axis=1).to_csv(index=False), labels=more)) == 12


def test_lengths_that_are_written_as_text_and_names_in_any_attribute_are_used():
    graph = nx.path_graph(12)
    nx.set_edge_attributes(graph, "2.5", "length")
    nx.set_node_attributes(graph, dict(enumerate(IDS)), "title")
    file = saved(lambda file: nx.write_graphml(graph, file))
    data = load(file, similarity="shortest-path", similarity_params={"weighted": True})
    assert_distances(data, 2.5 * np.abs(np.subtract.outer(range(12), range(12))))


def test_each_matrix_of_a_cell_array_is_on_offer():
    cells = np.empty(2, dtype=object)
    cells[:] = [DISTANCES.to_numpy(), 2 * DISTANCES.to_numpy()]
    assert_distances(load(saved(scipy.io.savemat, {"runs": cells}), name="runs[1]", ids=IDS), 2 * DISTANCES)


def test_two_identities_in_one_square_are_a_question():
    with pytest.raises(sl.ChoiceNeeded, match="triangle"):
        load((100 - 5 * DISTANCES).where(np.tri(12, dtype=bool), 100 - 15 * DISTANCES).to_csv())


@pytest.mark.parametrize(("codes", "classes"), [(["CD", "UC"], 2), (["EU", "AS"], 3)])
def test_na_is_a_class_only_among_continents(codes, classes):
    frame = pd.DataFrame(POINTS).add_prefix("x").assign(label=[*codes, "NA"] * 4)
    assert len(load(frame.to_csv(index=False), labels=None).classes) == classes


def test_short_rows_below_an_empty_line_are_items_and_no_caption():
    rows = "".join(f"{name},some words on {name},web,old,{site}\n" for name, site in zip(IDS, SITES, strict=True))
    assert len(load(f"id,text,source,age,label\n{rows}\nnew,a text without a label,,,\n", labels=None)) == 13


def test_a_first_item_of_words_alone_can_be_told_from_a_second_header():
    table = ALLELES.astype(str)
    table.iloc[0] = "INF-" + table.iloc[0]
    assert_distances(load(table.to_csv(), categorical="all", similarity="hamming"), cdist(ALLELES, ALLELES, "hamming"))


def test_the_question_for_the_label_offers_a_number_with_few_steps():
    about = pd.DataFrame({"id": IDS, "site": SITES, "sex": list("ffm") * 4, "pH": [4, 4.5, 5.3] * 4})
    with pytest.raises(sl.ChoiceNeeded) as asked:
        load(DISTANCES.to_csv(), labels=upload(about.to_csv(index=False)))
    assert "pH" in asked.value.choices


@pytest.mark.parametrize("seed", range(3))
def test_fst_beside_its_p_values_is_a_question(seed):
    random = np.random.default_rng(seed)
    fst = DISTANCES.to_numpy() / 40
    p = np.exp(-random.uniform(20, 120, fst.shape) * fst).round(2)
    with pytest.raises(sl.ChoiceNeeded, match="two different measures"):
        load(pd.DataFrame(np.tril(fst) + np.triu(p, 1), IDS, IDS).to_csv())


@pytest.mark.parametrize("count", [6, 12, 40])
def test_one_measure_that_differs_by_direction_is_no_question(count):
    for seed in range(40):
        values = np.random.default_rng(seed).random((count, count)) * (1 - np.eye(count))
        np.testing.assert_array_equal(sl.read_matrix(saved(np.save, values)).values, values)


@pytest.mark.parametrize("mark", [".", "<NA>", "n.a."])
def test_the_missing_marks_of_sas_and_pandas_are_no_class(mark):
    data = sl.load(upload(pd.DataFrame(POINTS).add_prefix("f").assign(label=[mark, *SITES[1:]]).to_csv()))
    assert (set(data.classes), data.codes[0]) == ({"soil", "lake"}, -1)


@pytest.mark.parametrize(
    ("name", "flags"), [("is_train", [1, 0]), ("isTrain", ["yes", "no"]), ("is_test", ["no", "yes"])]
)
@pytest.mark.parametrize("is_stated", [False, True])
def test_a_flag_means_the_side_that_its_name_says(name, flags, is_stated):
    table = pd.DataFrame(POINTS).add_prefix("f").assign(label=SITES, **{name: np.repeat(flags, [8, 4])})
    data = sl.load(upload(table.to_csv()), split=name if is_stated else None)
    assert (data.is_test.tolist(), list(data.originals)) == ([False] * 8 + [True] * 4, ["f0", "f1", "f2"])


def test_rough_series_are_known_by_their_scale_under_any_name():
    rows = RANDOM.normal(size=(12, 30))
    scaled = (rows - rows.mean(axis=1, keepdims=True)) / rows.std(axis=1, keepdims=True)
    files = (pd.DataFrame(own, [1, 2] * 6).to_csv(header=False) for own in (scaled, rows))
    assert [sl.load(upload(file, "beats_train.csv")).measure.name for file in files] == ["dtw", "rbf"]
