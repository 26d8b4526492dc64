"""The dashboard with a number as the target, and with a batch that goes with the label."""

import json

import pandas as pd
import pytest

from simlearn.ui.state import studies
from simlearn.ui.state.requests import File, LoadRequest
from tests.problems import batches, wave
from tests.ui.driving import (
    THROUGH_THE_LANDMARKS,
    answer,
    control,
    loaded,
    on_tab,
    open_page,
    opened_on,
    run_snippet,
    snippet,
    upload,
    words,
)
from tests.ui.test_agreement import every_tab, with_results


def with_runs(numeric, effect, **options):
    X, y, run = batches(80, effect, numeric)
    ids = pd.Index([f"s{number}" for number in range(80)], name="id")
    tables = pd.DataFrame(X, ids).add_prefix("f"), pd.DataFrame({"label": y, "run": run}, ids)
    files = [File.uploaded(name, table.to_csv().encode()) for name, table in zip("ab", tables, strict=True)]
    # The first three were chosen for classes, and a number has none of them.
    choices = {"learner": "winnow", "aim": "Equal classes", "least confidence": 80}
    choices |= {"try the example": True, "class counts": True} | THROUGH_THE_LANDMARKS
    choices |= {"n_landmarks": 7, "sampler for a number": "greedy", "transfer for a number": "sign"}
    return opened_on(LoadRequest(*files, {"label": "label", **options}), choices).run()


@pytest.mark.slow
def test_every_tab_works_for_a_number_and_its_python_draws_the_same(monkeypatch):
    app, drawn = with_runs(True, 3.0, task="regression"), []
    for place, page in every_tab(app):
        assert "%" not in answer(page).replace("95% interval", ""), place
        if snippet(page) and "figure" in (names := run_snippet(page)):
            on_the_page = [json.loads(chart.proto.spec)["data"] for chart in page.get("plotly_chart")]
            assert json.loads(names["figure"].to_json())["data"] in on_the_page, place
            drawn.append(place)
    assert len(drawn) >= 7
    assert list(app.dataframe[0].value) == ["id", "prediction", "lower", "upper", "familiar", "nearness", "nearest"]

    reports, make = [], studies.report_html
    monkeypatch.setattr(studies, "report_html", lambda recipe: reports.append(make(recipe).decode()))
    said = [answer(with_results(open_page(app, page))) for page in ("goodness", "embedding")]
    control(app.button, "Make a report").click().run()
    assert all(sentence in reports[0] for sentence in [*said, "A regressor on", "kernel ridge"])


@pytest.fixture(autouse=True)
def files_of_the_snippets(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    uploaded = File.uploaded

    def also_on_disk(name, content):
        (tmp_path / name).write_bytes(content)
        return uploaded(name, content)

    monkeypatch.setattr(File, "uploaded", also_on_disk)


def test_two_buttons_settle_whether_a_column_is_a_batch():
    app = open_page(with_runs(False, 0.0), "goodness")
    assert answer(app).startswith("Undecided")
    other = open_page(with_runs(False, 0.0), "goodness")
    assert answer(control(other.button, "No: it is").click().run()).startswith(("Good", "Weak"))
    assert any("It tells 'run' best" in words(text) for text in on_tab(app, "goodness", "Will it hold?").markdown)
    control(app.button, "Yes: compare").click().run()
    assert not answer(app).startswith(("Good", "Weak"))
    assert "adjusted for 'run'" in words(app.error[0] if app.error else app.info[0])
    assert "No cause was found" not in " ".join(map(words, app.markdown))


def test_a_measured_label_offers_both_ways(app):
    X, y = wave(40)
    upload(open_page(app, "data"), pd.DataFrame(X).add_prefix("f").assign(label=y).to_csv(index=False))
    assert control(app.selectbox, "Cut it into two").options
    control(app.button, "Or predict the number").click().run()
    assert loaded(app).values == pytest.approx(y)
