"""Rules that a format has of its own, which a reader of plain tables would get wrong."""

import json
import zipfile

import h5py
import numpy as np
import pandas as pd
import pytest
from openpyxl import Workbook
from scipy import sparse

from simlearn import InputError, load, read_matrix
from tests.io.uploads import DISTANCES, FRAME, IDS, assert_matrix, saved, upload

QIIME = """\
# made by hand
sample-id\tsite\tplate\tdepth
#q2:types\tcategorical\tcategorical\tnumeric
#q2:missing\tINSDC:missing\tblank\tblank
s1\tgut\t1\t1
#s2\tgut\t1\t9
s3\tnot collected\t2\t1
s4\tskin\t9\t1
s5\tskin\t1\t1
s6\tgut\t2\t2
"""


def labels_of(data):
    return dict(zip(data.ids, data.labels, strict=True))


def test_qiime_metadata_has_comments_types_and_missing_values():
    data = load(upload(QIIME), label="site")
    assert labels_of(data) == {"s1": "gut", "s3": None, "s4": "skin", "s5": "skin", "s6": "gut"}
    assert data.raw_block([0], [1, 2, 3]).tolist() == [[0.5, 0.5, 1.0]]  # plate 2 is no nearer to 1 than plate 9 is
    ids = ["s6", "s4", "s3", "s1"]
    matrix = upload(pd.DataFrame(DISTANCES, ids, ids).to_csv())
    assert load(matrix, labels=upload(QIIME), label="site").labels.tolist() == ["gut", "skin", None, "gut"]


@pytest.mark.parametrize(
    "header",
    [
        "size\tkind\tbatch\ttarget\ncontinuous\tdiscrete\tc\tc\n\tclass\tmeta\tignore\n",
        "size\tkind\tbatch\ttarget\nc\ta b\tstring\tc\n\tc\t\ti\n",
        "size\tcD#kind\tm#batch\tiC#target\n",
    ],
)
def test_an_orange_header_gives_the_roles(header):
    data = load(upload(header + "1.5\ta\t7\t1\n2.5\ta\t3\t2\n3.5\tb\t8\t1\n4.5\t?\t2\t2\n5\tb\t1\t1\n", "plants.tab"))
    assert (data.labels.tolist(), list(data.originals.columns)) == (["a", "a", "b", None, "b"], ["size"])


@pytest.mark.filterwarnings("error")
def test_a_merged_cell_labels_every_row_that_it_spans():
    sheet = (book := Workbook()).active
    for row in [
        ["Plants"],
        ["kind", "size", "age"],
        ["low", 1.5, 2],
        [None, 1.25, 3],
        ["tall", 4.5, 2],
        [None, 5.5, 7],
    ]:
        sheet.append(row)
    for cells in ("A1:C1", "A3:A4", "A5:A6"):
        sheet.merge_cells(cells)
    assert load(saved(book.save), label="kind").labels.tolist() == ["low", "low", "tall", "tall"]


def test_a_parquet_index_names_the_items_and_is_no_feature():
    frame = pd.DataFrame({"size": [1.5, 2.5, 4.5, 5.5], "label": [*"aabb"]}, pd.RangeIndex(11, 15))
    assert load(saved(frame.to_parquet)).ids.tolist() == ["11", "12", "13", "14"]
    frame.index = pd.MultiIndex.from_product([[1, 2], [5, 9]], names=["tray", "well"])
    assert list(load(saved(frame.to_parquet)).originals.columns) == ["size"]


def test_a_triangle_may_be_padded_with_infinities():
    padded = np.where(np.tri(4, dtype=bool), np.inf, DISTANCES)
    for file in (saved(np.save, padded), saved(np.savetxt, padded)):
        assert_matrix(read_matrix(file, kind="distance"), ids=None)


def test_phylip_names_may_end_in_a_number_and_minus_one_is_a_gap():
    matrix = read_matrix(upload("    3\nPond 12   \nCreek 7   0.25\nLake 31   -1.0 0.5\n"))
    assert matrix.row_ids == ["Pond 12", "Creek 7", "Lake 31"]
    np.testing.assert_array_equal(matrix.values[2, :2], [np.nan, 0.5])


def test_a_gml_exponent_needs_no_point():
    nodes = 'node [ id 0 label "1e5" ] node [ id 1 label "b" ]'
    matrix = read_matrix(upload(f"graph [\n{nodes} edge [ source 0 target 1 weight 3e-05 ] ]"))
    assert (matrix.row_ids, matrix.values[0, 1]) == (["1e5", "b"], 3e-05)


def test_arff_values_may_be_parted_by_tabs_and_hold_commas():
    rows = "1.5\t'a, b'\n2.5\t'a, b'\n3.5 'it\\'s'\n4.5,\"it's\"\n"
    data = load(upload(f"@relation r\n@attribute x real\n@attribute class {{'a, b', 'it\\'s'}}\n@data\n{rows}"))
    assert data.labels.tolist() == ["a, b", "a, b", "it's", "it's"]


COUNTS = np.array([[9, 7, 0, 1], [0, 1, 8, 9], [3, 0, 0, 4]])
SITES = "sample-id\tsite\nant\tgut\nbee\tgut\ncat\tskin\ndog\tskin\n"


def biom_2(file):
    stored = sparse.csr_array(COUNTS.T)
    with h5py.File(file, "w") as table:
        table["sample/ids"], table["observation/ids"] = IDS, ["o1", "o2", "o3"]
        for name in ("data", "indices", "indptr"):
            table[f"sample/matrix/{name}"] = getattr(stored, name)


def biom_1(file):
    sides = {"rows": [{"id": f"o{number}"} for number in (1, 2, 3)], "columns": [{"id": name} for name in IDS]}
    cells = [[int(row), int(column), int(COUNTS[row, column])] for row, column in np.argwhere(COUNTS)]
    about = {"format": "Biological Observation Matrix 1.0.0", "matrix_type": "sparse"}
    file.write(json.dumps(about | sides | {"data": cells}).encode())


def artifact(file):
    with zipfile.ZipFile(file, "w") as archive:
        archive.writestr("uuid/metadata.yaml", "type: FeatureTable[Frequency]\n")
        archive.writestr("uuid/data/feature-table.biom", saved(biom_2).getvalue())


@pytest.mark.parametrize("write", [biom_1, biom_2, artifact])
def test_the_samples_of_a_biom_table_are_its_items(write):
    data = load(saved(write, name="table.biom"), labels=upload(SITES))
    assert (data.ids.tolist(), data.measure.name) == (IDS, "bray-curtis")
    np.testing.assert_array_equal(data.originals, COUNTS.T)


AXES = np.array([[0.5, 0.001], [0.25, -0.002], [-0.25, 0.003], [-0.5, 0.0]])
ORDINATION = (
    "Eigvals\t2\n0.6\t0.1\n\nProportion explained\t2\n0.9\t0.1\n\nSpecies\t0\t0\n\nSite\t4\t2\n{}\nBiplot\t0\t0\n"
)


@pytest.mark.parametrize(
    "text",
    [
        ORDINATION.format(pd.DataFrame(AXES, IDS).to_csv(sep="\t", header=False)),
        pd.DataFrame(AXES, IDS, ["PC1", "PC2"]).to_csv(),
        pd.DataFrame(AXES, IDS, ["Axis.1 (90%)", "Axis.2 (10%)"]).to_csv(),
    ],
    ids=["scikit-bio", "pandas", "R"],
)
def test_the_axes_of_an_ordination_keep_their_scale(text):
    data = load(upload(text), labels=upload(SITES), similarity="manhattan")
    assert data.raw_block([0], [1])[0, 0] == pytest.approx(0.253)
    assert not load(upload(text), labels=upload(SITES)).measure.params["standardize"]


@pytest.mark.parametrize(
    ("names", "saved_as", "given"),
    [
        (["5 µg", "€3", "c", "d"], "utf-8", None),
        (["5 µg", "€3", "c", "d"], "utf-8-sig", "utf-8"),
        (["Zürich", "€3", "c", "d"], "cp1252", None),
        (["Омск", "Тула", "c", "d"], "utf-16", None),
        (["Омск", "Тула", "c", "d"], "cp1251", "cp1251"),
        (["表面", "ポンプ", "c", "d"], "shift_jis", "shift_jis"),
        (["北京", "上海", "c", "d"], "gbk", "gbk"),
        (["毛", "楼", "c", "d"], "gbk", "gbk"),  # These bytes are valid UTF-8 too,
        (["Рё", "Сё", "c", "d"], "cp1251", "cp1251"),  # and so are these;
        (["東京", "大阪", "c", "d"], "iso2022_jp", "iso2022_jp"),  # these are all ASCII.
    ],
)
def test_an_encoding_is_detected_unless_it_is_stated(names, saved_as, given):
    matrix = FRAME.set_axis(names).set_axis(names, axis=1).to_csv()
    assert_matrix(read_matrix(upload(matrix.encode(saved_as)), encoding=given), ids=names)
    labels = pd.DataFrame({"id": names, "label": names[:2] * 2}).to_csv(index=False).encode(saved_as)
    assert load(upload(matrix.encode(saved_as)), labels=upload(labels), encoding=given).labels.tolist() == names[:2] * 2


@pytest.mark.parametrize(("encoding", "complaint"), [("klingon", "Unknown encoding"), ("ascii", "Set encoding")])
def test_a_wrong_encoding_is_named(encoding, complaint):
    with pytest.raises(InputError, match=complaint):
        read_matrix(upload(FRAME.to_csv().replace("ant", "Zürich").encode("cp1252")), encoding=encoding)
