import json

import pandas as pd
import pytest

import simlearn as sl
from tests.problems import xor


@pytest.fixture
def table(tmp_path):
    X, y = xor(40)
    pd.DataFrame({"u": X[:, 0], "v": X[:, 1], "side": (X[:, 0] > 0) * 1, "label": y}).to_csv(
        tmp_path / "t.csv", index=False
    )
    return tmp_path / "t.csv"


def test_tune_prints_the_librarys_result(run, table):
    words = "tune", table, "--similarity-params", "width=0.01", "--values", "1", "--cv", 3
    expected = sl.tune_similarity(sl.load(table, similarity_params={"width": 0.01}), values=[1], cv=3)
    assert json.loads(run(*words, "--json")[1]) == expected.to_dict()
    assert "--similarity-params width=1.0" in run(*words)[1]
    status, _, err = run("tune", table, "--similarity", "gower")
    assert (status, "no parameter to tune" in err) == (2, True)


def test_tasks_prints_the_librarys_result(run, table):
    words = "tasks", table, "--also", "side", "--counts", 2, "--n-landmarks", 3, "--n-candidates", 8, "--cv", 2
    columns = {name: sl.load(table, label=name, ignore=["label", "side"]) for name in ("label", "side")}
    expected = sl.share_landmarks(columns, [2], n_landmarks=3, n_candidates=8, cv=2)
    assert json.loads(run(*words, "--json")[1])["curves"] == expected.to_dict()["curves"]
    assert expected.summary in run(*words)[1]
    assert run("tasks", table)[0] == 2
