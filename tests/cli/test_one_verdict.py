"""Every way to a verdict gives the same one, with the same warnings."""

import json

import numpy as np
import pandas as pd
import pytest

import simlearn as sl
from tests.marks import slow
from tests.problems import blobs

PARAMS = {"width": 1.0, "standardize": False}
QUICK = {"sampler": "random", "transfer": None}


def small_beside_large():
    y = np.repeat([0, 1, 2], [20, 150, 150])
    return np.array([[1.3, 0], [1, 0], [-1, 0]])[y] + 0.05 * np.random.default_rng(0).normal(size=(320, 2)), y


def merging():
    X, y = blobs(120, 3, spread=0.3)
    return X, np.where((y == 0) & (np.arange(120) % 2 == 0), 3, y)


def noise_four_times():
    return 0.3 * np.random.default_rng(0).normal(size=(30, 30)).repeat(4, axis=0), np.arange(120) // 4 % 2


@pytest.mark.parametrize(
    ("problem", "verdict", "has_replicates"),
    [(small_beside_large, "good", False), slow(merging, "weak", False), (noise_four_times, "not good", True)],
)
def test_every_study_agrees(problem, verdict, has_replicates, write, run, tmp_path):
    X, y = problem()
    path = write(pd.DataFrame(X).add_prefix("f").assign(label=y))
    data = sl.load(path, similarity_params=PARAMS)
    check = sl.check_goodness(data)
    tuning = sl.tune_similarity(data, values=[2.0])
    comparison = sl.compare_similarities({"a": data, "b": data}, n_landmarks=3, learner="least-squares")
    diagnosis = sl.diagnose(data)
    report = sl.write_report(data, tmp_path / "report.html", counts=[3], baselines=False, **QUICK)
    options = [path, "--similarity-params", "width=1", "--similarity-params", "standardize=false"]
    printed = json.loads(run("check", *options, "--json")[1])

    verdicts = [check.verdict, tuning.curve["verdict"][0], comparison.table["verdict"][0], diagnosis.verdict]
    assert {*verdicts, report.goodness.verdict, printed["verdict"]} == {verdict}
    for notes in (tuning.notes, comparison.notes, diagnosis.notes, report.notes, printed["notes"]):
        assert set(check.notes) <= set(notes)

    assert check.kept_apart == ("near-duplicates",) * has_replicates
    if has_replicates:
        printout = run("report", *options, "--counts", 3, "--no-baselines", "-o", tmp_path / "cli.html")[1]
        view = sl.view_embedding(data, n_landmarks=3, **QUICK)
        assert "keeping near-duplicates on one side" in report.methods
        for said in (report.sweep.summary, view.summary, printout, tuning.summary, comparison.summary):
            assert "Near-duplicates were kept on one side" in " ".join(said.split())
