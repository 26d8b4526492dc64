import re

import numpy as np
import pandas as pd
import pytest
from scipy.spatial.distance import cdist

from simlearn.data import Combination
from simlearn.ui.state.requests import File, LoadRequest
from tests.problems import batches, blobs, two_halves
from tests.ui.driving import answer, control, loaded, open_page, opened_on, space_of, upload, words

VIEWS, Y = two_halves(90)
IDS = [f"item{number}" for number in range(90)]


def add(app, name, frame):
    return app.file_uploader[0].upload(name, frame.to_csv().encode()).run()


def test_an_added_matrix_is_aligned_and_the_mix_becomes_the_data(app):
    upload(
        app,
        pd.DataFrame(cdist(VIEWS[0], VIEWS[0]), IDS, IDS).to_csv(),
        pd.DataFrame({"id": IDS, "y": Y}).to_csv(index=False),
    )
    assert "add a second similarity" in open_page(app, "compare").info[0].value

    second = pd.DataFrame(cdist(VIEWS[1], VIEWS[1]), IDS, IDS)
    add(app, "stranger.csv", second.rename(index=lambda name: name[::-1], columns=lambda name: name[::-1]))
    assert "No id in the labels file matches" in words(app.warning[0])
    add(app, "reversed.csv", second.iloc[::-1, ::-1])
    assert answer(app).startswith("Use their mix")
    assert app.dataframe[0].value["check_standing"].iloc[-2] == "not comparable"
    accuracy = app.dataframe[0].value["check_accuracy"].iloc[-1]

    control(app.button, "Use the mix").click().run()
    assert isinstance(loaded(app), Combination)
    assert answer(app).startswith("Use their mix")
    assert f"held-out items is {accuracy:.1%}" in words(open_page(app, "goodness").success[0])
    assert len(open_page(app, "predict").file_uploader) == 3  # one for each file, and one for a saved model
    assert "5 example items" in words(control(app.toggle, "Try the example").set_value(True).run().info[0])
    assert re.search(r"a mix of \d+% 'mine', \d+% 'reversed'", words(open_page(app, "data").caption[0]))
    assert loaded(app.sidebar.selectbox[0].select("mine.csv").run()).kind == "distance"


def test_compare_says_so_when_the_sidebars_model_is_not_the_default(app):
    upload(app, pd.DataFrame(VIEWS[0][::3]).add_prefix("f").assign(label=Y[::3]).to_csv(index=False))
    space_of(app).choices |= {"sampler": "random", "n_landmarks": 3}
    assert any("Compare uses the default model" in words(caption) for caption in open_page(app, "compare").caption)
    assert app.dataframe[0].value["n_landmarks"].max() == 3


def test_the_advised_similarity_is_one_click_away(app):
    X, y = blobs(90)
    noise = np.random.default_rng(0).normal(size=X.shape)
    labels = pd.DataFrame({"id": IDS, "y": y}).to_csv(index=False)
    open_page(upload(app, pd.DataFrame(cdist(noise, noise), IDS, IDS).to_csv(), labels), "compare")
    add(app, "better.csv", pd.DataFrame(cdist(X, X), IDS, IDS))
    control(app.button, "Use it on every page").click().run()
    assert answer(open_page(app, "goodness")).startswith("Good")


@pytest.mark.parametrize("tab", ["Rank and combine", "Tune a parameter"])
def test_a_possible_batch_is_explained_without_an_options_name(tab):
    X, y, run = batches(80, 0.0, False)
    ids = pd.Index(IDS[:80], name="id")
    tables = pd.DataFrame(X, ids).add_prefix("f"), pd.DataFrame({"label": y, "run": run}, ids)
    files = [File.uploaded(name, table.to_csv().encode()) for name, table in zip("ab", tables, strict=True)]
    request = LoadRequest(*files, {"label": "label"})
    app = open_page(opened_on(request, {"n_landmarks": 3, "compare_tab": tab}).run(), "compare")
    assert answer(app).startswith("Undecided")
    assert not [text for text in map(words, [*app.info, *app.caption]) if "strata" in text]
