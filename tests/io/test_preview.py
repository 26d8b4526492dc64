"""The first rows of a file, and the role that each column is shown with."""

import gzip

import numpy as np
import pandas as pd
import pytest

import simlearn as sl
from simlearn.data.loading.as_read import column_roles, in_one_line
from simlearn.io.preview import first_rows
from simlearn.io.schema import Schema
from tests.io.uploads import FRAME, IDS, saved, upload, workbook

SITES = "id,site\nant,x\nbee,x\ncat,y\ndog,y\n"
TABLE = pd.DataFrame({"mass": [1.5, 2.5, 7.25, 8], "legs": [6, 6, 4, 3], "site": list("xxyy")}, IDS)


@pytest.mark.parametrize("pack", [str.encode, lambda text: gzip.compress(text.encode("utf-16"))])
def test_rows_keep_the_numbers_of_their_lines(pack):
    file = upload(pack("# made today\n\nid;mass\nant;1,5\nbee;2\n"))
    rows = first_rows(file, Schema())
    assert rows.T.to_dict("list") == {1: ["# made today", ""], 3: ["id", "mass"], 4: ["ant", "1,5"], 5: ["bee", "2"]}
    assert first_rows(file, Schema(lines="4:")).index.tolist() == [4, 5]


def test_a_sheet_has_rows_and_an_array_has_none():
    assert first_rows(workbook(one=[[], ["id", "x"], ["ant", 2]]), Schema()).loc[3].tolist() == ["ant", "2"]
    assert first_rows(saved(np.save, FRAME.to_numpy()), Schema()) is None


def test_text_that_cannot_be_split_is_shown_whole():
    assert first_rows(upload('a,b\n1,"open\n2,3\n'), Schema()).loc[2].tolist()[0].startswith("1")


@pytest.mark.parametrize(
    ("text", "options", "roles"),
    [
        (TABLE.to_csv(), {"ignore": "legs"}, ["id", "feature", "set aside", "label"]),
        (TABLE.to_csv(index_label=False), {"group": "legs"}, ["id", "feature", "group", "label"]),
        (FRAME.assign(site=list("xxyy")).to_csv(), {}, ["id", *["value"] * 4, "label"]),
        (
            FRAME.stack().reset_index().assign(n=7).iloc[:, [3, 0, 1, 2]].to_csv(index=False, header=False),
            {"labels": upload(SITES), "ends": [2, 3], "name": "4"},
            ["set aside", "first id", "second id", "value"],
        ),
    ],
)
def test_each_column_has_its_role(text, options, roles):
    assert column_roles(sl.load(upload(text), **options), first_rows(upload(text), Schema())) == roles


def test_one_line_names_the_label_the_similarity_and_what_was_set_aside():
    data = sl.load(upload(TABLE.assign(empty=None).iloc[:, [0, 1, 3, 2]].to_csv()))
    assert in_one_line(data) == "Read with the label 'site'; the rbf similarity; 'empty' set aside."
    file = saved(np.savez, first=FRAME.to_numpy(), second=2 * FRAME.to_numpy(), y=[1, 1, 2, 2])
    assert (
        in_one_line(sl.load(file, name="second")) == "Read with the label 'y'; a distance matrix; values from 'second'."
    )
