"""A table, a matrix and a labels file give the same result however they were saved."""

import gzip
import re
import unicodedata

import numpy as np
import pandas as pd
import pytest

from simlearn.errors import InputError
from simlearn.io import read_labels
from tests.io.uploads import read, upload

MATRIX = ",zoé,bee,cat\nzoé,0,0.25,1200.5\nbee,0.25,0,1.5\ncat,1200.5,1.5,0\n"
TABLE = "id,size,count,class\nzoé,0.25,3,left palm\nbee,-1.5,4,gut\ncat,1200.5,5,gut\ndog,2.5,3,left palm\n"
LABELS = "animal,site\nzoé,left palm\nbee,gut\ncat,gut\n"


def each_cell(text, change):
    return "".join(",".join(map(change, line.split(","))) + "\n" for line in text.splitlines())


def european(text):
    return text.replace(",", ";").replace(".", ",")


def blank_row(text):
    return "," * text.partition("\n")[0].count(",")


SAVINGS = {
    "semicolons": lambda text: text.replace(",", ";"),
    "tabs": lambda text: text.replace(",", "\t"),
    "decimal commas": european,
    "decimal commas and tabs": lambda text: european(text).replace(";", "\t"),
    "quoted decimal commas": lambda text: each_cell(text, lambda cell: f'"{cell.replace(".", ",")}"'),
    "thousands commas": lambda text: text.replace("1200.5", '"1,200.5"'),
    "thousands points": lambda text: european(text).replace("1200", "1.200"),
    "thousands spaces": lambda text: european(text).replace("1200", "1\u00a0200"),
    "typographic minus": lambda text: text.replace("-", "−"),
    "BOM": lambda text: text.encode("utf-8-sig"),
    "UTF-16": lambda text: text.replace(",", "\t").encode("utf-16"),
    "UTF-16 without a mark": lambda text: text.encode("utf-16-be"),
    "UTF-32": lambda text: text.encode("utf-32"),
    "Windows-1252": lambda text: text.encode("cp1252"),
    "decomposed accents": lambda text: unicodedata.normalize("NFD", text),
    "CRLF": lambda text: text.replace("\n", "\r\n"),
    "CR": lambda text: text.replace("\n", "\r"),
    "doubled line ends": lambda text: text.replace("\n", "\r\r\n"),
    "no last line end": str.rstrip,
    "title": lambda text: "Results of the study\n" + text,
    "title with a comma": lambda text: "Results, second run\n\n" + text,
    "title from a sheet": lambda text: f"Results{blank_row(text)}\n{blank_row(text)}\n{text}",
    "export details": lambda text: "Exported:,2020-01-31\nAuthor:,Ann\n\n" + text,
    "comments": lambda text: "# made by hand, twice\n" + text + "# the end\n",
    "sep line": lambda text: "sep=;\n" + text.replace(",", ";"),
    "code fence": lambda text: f"```csv\n{text}```\n",
    "empty rows": lambda text: "\n" + text.replace("\nbee", f"\n \n{blank_row(text)}\nbee") + blank_row(text) + "\n\n",
    "trailing columns": lambda text: text.replace("\n", ",,\n"),
    "trailing separator below the header": lambda text: text.replace("\n", ",\n").replace(",\n", "\n", 1),
    "leading column": lambda text: re.sub(r"(?m)^(?=.)", ",", text),
    "padded cells": lambda text: each_cell(text, lambda cell: f" {cell:12}"),
    "all quoted": lambda text: each_cell(text, lambda cell: f' "{cell}"'),
    "gzip": lambda text: gzip.compress(text.encode()),
}


@pytest.mark.parametrize("saving", SAVINGS)
def test_a_matrix(saving):
    matrix = read(upload(SAVINGS[saving](MATRIX)))
    np.testing.assert_array_equal(matrix.values, [[0, 0.25, 1200.5], [0.25, 0, 1.5], [1200.5, 1.5, 0]])
    assert matrix.row_ids == matrix.column_ids == ["zoé", "bee", "cat"]
    assert matrix.kind == "distance"


@pytest.mark.parametrize("saving", SAVINGS)
def test_a_table(saving):
    table = read(upload(SAVINGS[saving](TABLE)))
    pd.testing.assert_frame_equal(table.frame, pd.read_csv(upload(TABLE), dtype={"count": float}))
    assert table.id_column == "id"


@pytest.mark.parametrize("saving", SAVINGS)
def test_a_labels_file(saving):
    pd.testing.assert_frame_equal(read_labels(upload(SAVINGS[saving](LABELS))).frame, pd.read_csv(upload(LABELS)))


def test_a_comma_that_could_mark_decimals_or_thousands_is_not_guessed():
    with pytest.raises(InputError, match=r"Line 3, column 2 \('mass'\) holds '1,234'.*decimals or thousands"):
        read(upload("class\tmass\na\t17\nb\t1,234\na\t2,500\n"))


def test_a_second_header_row_is_named():
    with pytest.raises(InputError, match=r"Line 2 .* units.*'cm'"):
        read(upload(TABLE.replace("class\n", "class\n,cm,pieces,\n")))


def test_a_row_of_totals_is_no_item():
    table = read(upload(TABLE + "Total,1201.75,15,\n"))
    assert len(table.frame) == 4
    assert "Line 6 was skipped as a row of totals." in table.notes


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "cp1252", "utf-16", "utf-16-le"])
@pytest.mark.parametrize("plain_rows", [0, 30_000])
def test_a_few_letters_beyond_ascii_are_enough_wherever_they_stand(encoding, plain_rows):
    text = "id,dose\n" + "a,none\n" * plain_rows + "b,5 µg / €3\n"
    assert read_labels(upload(text.encode(encoding))).frame["dose"].iloc[-1] == "5 µg / €3"


@pytest.mark.parametrize("encoding", ["utf-8", "cp1252"])
def test_one_accent_far_down_is_read(encoding):
    text = "id,place\n" + "a,somewhere else\n" * 100_000 + "b,Orléans\n"
    assert read_labels(upload(text.encode(encoding))).frame["place"].iloc[-1] == "Orléans"
