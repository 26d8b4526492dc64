"""The model has one count of landmarks and one score: on every page, in the report and on the command line."""

import html
import json
import re
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from simlearn.learn.landmark_method import LandmarkMethod
from simlearn.results.metrics import METRIC_OF
from simlearn.ui.state import menus, studies
from simlearn.ui.state.requests import File, LoadRequest
from tests.marks import slow
from tests.ui.driving import THROUGH_THE_LANDMARKS, answer, control, loaded, open_page, opened_on, words

# Noisy and uneven, so that another count, fold or metric gives another score.
X = np.random.default_rng(0).normal(size=(45, 3))
TARGET = X[:, 0] + np.random.default_rng(1).normal(0, 0.5, 45)
LABELS = {"classification": np.where(TARGET > 0.4, "rare", "common"), "regression": TARGET}


def stated(text):
    count, score = re.search(
        r"(\d+) landmarks[., ].*?(?:held-out items is|accuracy of|R² of) (-?\d+\.\d+%?)", text
    ).groups()
    return int(count), score


def in_the_report(page, written):
    text = html.unescape(re.sub(r"<script.*?</script>", "", page, flags=re.DOTALL))
    figures = [json.loads(one) for one in re.findall(r'<script type="application/json">(.*?)</script>', page)]
    row = re.findall(r">([^<]+)</td>", re.search(r"<tr>.*>your model</td>", text)[0])
    return [
        *(stated(sentence) for sentence in re.findall(r"The model (?:takes|sees).*", text)),
        stated(text.partition("<h2>Methods</h2>")[2].rpartition("similarities to")[2]),
        (int(row[0]), row[1]),
        ringed(figures, written),
    ]


def ringed(figures, written):
    [ring] = [trace for figure in figures for trace in figure["data"] if trace.get("name") == "your model"]
    return ring["x"][0], written(ring["y"][0])


@pytest.mark.parametrize(
    ("task", "count", "is_plain"),
    [slow("classification", 3, True), ("classification", 3, False), ("regression", "auto", False)],
)
def test_every_place_states_the_same_count_and_score(task, count, is_plain, run, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    pd.DataFrame(X).add_prefix("f").assign(label=LABELS[task]).to_csv("mine.csv", index=False)
    file = File.uploaded("mine.csv", Path("mine.csv").read_bytes())
    choices = {"n_landmarks": count, "baselines": False, "aim": menus.AIMS[is_plain]} | THROUGH_THE_LANDMARKS
    app, metric, found = opened_on(LoadRequest(file, options={"task": task}), choices).run(), METRIC_OF[task], {}

    def in_the_table(rows):
        [row] = [row for row in rows if row["name"] == "rbf"]
        return row["n_landmarks"], metric.text(row[metric.column])

    fits, fit = [], LandmarkMethod.fit
    monkeypatch.setattr(LandmarkMethod, "fit", lambda self, training: fits.append(training) or fit(self, training))
    for page in ("embedding", "predict", "landmarks"):
        found[page] = stated(answer(open_page(app, page)))
    found["ring"] = ringed([json.loads(chart.proto.spec) for chart in app.get("plotly_chart")], metric.text)
    fits.clear()
    found["compare"] = in_the_table(open_page(app, "compare").dataframe[0].value.to_dict("records"))
    assert not [training for training in fits if training.data.digest == loaded(app).digest]
    assert not any("default model" in words(caption) for caption in app.caption)

    reports, make = [], studies.report_html
    monkeypatch.setattr(studies, "report_html", lambda recipe: reports.append(make(recipe)))
    control(app.button, "Make a report").click().run()
    found |= enumerate(in_the_report(reports[0].decode(), metric.text))

    flags = ["mine.csv", f"--task={task}"]
    flags += [] if count == "auto" else [f"--n-landmarks={count}"]
    flags += ["--class-weight=none"] if is_plain else []
    found["simlearn fit"] = stated(run("fit", *flags, "-o", "model.simlearn")[1])
    found["simlearn sweep"] = stated(run("sweep", *flags, "--counts=2", f"--n-landmarks={count}")[1])
    found["simlearn report"] = stated(run("report", *flags, "--counts=2", "--no-baselines")[1])
    compared = json.loads(run("compare", *flags, "--similarity=rbf,linear", "--json")[1])
    found["simlearn compare"] = in_the_table(compared["table"])
    assert found == dict.fromkeys(found, found["predict"])
    assert count in ("auto", found["predict"][0])
