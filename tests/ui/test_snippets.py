"""Each page's Python, run as a visitor would run it, beside their own files."""

from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from scipy.spatial.distance import cdist

from tests.problems import two_halves
from tests.ui.driving import (
    THROUGH_THE_LANDMARKS,
    answer,
    control,
    on_tab,
    open_page,
    run_snippet,
    snippet,
    space_of,
    upload,
    words,
)

(FIRST, SECOND), Y = two_halves(48)
IDS = [f"item{number}" for number in range(48)]
TABLE = pd.DataFrame(FIRST, columns=["u", "v"]).assign(
    id=IDS, side=np.where(FIRST[:, 1] > 0, "up", "down"), label=[None, *np.array(["it's", 'say "no"'])[Y[1:]]]
)


@pytest.fixture
def mine(app, tmp_path, monkeypatch):
    """The visitor's table, with some choices away from their defaults."""
    monkeypatch.chdir(tmp_path)
    TABLE.to_csv("mine.csv", index=False)
    upload(app, TABLE.to_csv(index=False))
    control(app.sidebar.selectbox, "Similarity").select("laplacian").run()
    control(open_page(app, "embedding").sidebar.select_slider, "Landmarks").set_value(5)
    control(app.sidebar.selectbox, "Sampler").select("random")
    control(app.sidebar.selectbox, "Transfer").select("sign")
    return app.run()


def test_a_comparison_of_methods_waits_for_its_button(mine):
    control(on_tab(mine, "landmarks", "Other methods").multiselect, "Samplers").set_value(["dselect"]).run()
    assert not mine.get("plotly_chart")
    control(mine.button, "Measure").click().run()
    assert "dselect" in snippet(mine)
    sweep = run_snippet(mine)["sweep"]
    assert (sweep.summary, sweep.baselines.empty) == (answer(mine), False)


def test_data_embedding_and_predict(mine):
    space_of(mine).choices["spectrum"] = True
    assert run_snippet(open_page(mine, "data"))["seen"].summary in map(words, mine.caption)
    assert run_snippet(open_page(mine, "embedding"))["found"].summary in map(words, mine.caption)
    space_of(mine).choices |= THROUGH_THE_LANDMARKS
    assert run_snippet(open_page(mine, "embedding"))["view"].summary == answer(mine)
    names = run_snippet(open_page(mine, "predict"))
    assert names["unlabelled"].iloc[0].tolist() == pytest.approx(mine.dataframe[0].value.iloc[0].tolist(), abs=1e-3)
    assert names["model"].summary in map(words, mine.caption)


def test_goodness_on_each_kind_of_tab(mine):
    control(on_tab(mine, "goodness", "Margins").select_slider, "τ").set_value(1.0).run()
    found = run_snippet(mine)["goodness"]
    assert (found.summary, found.tau) == (answer(mine), 1.0)
    assert f"({found.epsilon:.2f}, {found.gamma:g}, 1)" in " ".join(map(words, mine.markdown))

    assert run_snippet(mine)["diagnosis"].summary in map(words, mine.caption)
    pairs = run_snippet(on_tab(mine, "goodness", "Pairs (Kar and Jain)"))["goodness"].pair_goodness
    assert pairs.to_frame()["epsilon"].tolist() == mine.dataframe[0].value["epsilon"].tolist()
    per_class = run_snippet(on_tab(mine, "goodness", "Every class"))["goodness"].per_class
    assert per_class["hinge"].tolist() == mine.dataframe[0].value["hinge"].tolist()


def test_compare_and_then_its_mix(mine):
    content = pd.DataFrame(cdist(SECOND, SECOND), IDS, IDS).iloc[::-1, ::-1].to_csv()
    Path("other.csv").write_text(content)
    open_page(mine, "compare").file_uploader[0].upload("other.csv", content.encode()).run()
    assert run_snippet(open_page(mine, "compare"))["comparison"].summary == answer(mine)
    control(mine.button, "Use the mix").click().run()
    assert run_snippet(open_page(mine, "goodness"))["goodness"].summary == answer(mine)


def test_the_family_and_the_tasks(mine):
    assert run_snippet(on_tab(mine, "compare", "Tune a parameter"))["tuning"].summary == answer(mine)
    control(on_tab(mine, "compare", "Several tasks").multiselect, "Label columns").set_value(["side"])
    assert run_snippet(on_tab(mine, "compare", "Several tasks"))["shared"].summary == answer(mine)


def test_a_sample_needs_no_path(app):
    assert "sl.load(sl.sample_file('rings.csv'), similarity='rbf')" in snippet(app)
    assert len(run_snippet(app)["data"]) == 300
