import re

import pandas as pd
from scipy.spatial.distance import cdist

from simlearn.data import Combination
from tests.problems import two_halves
from tests.ui.driving import control, loaded, open_page, space_of, upload, words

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
    assert "which is significantly better" in words(app.info[0])
    assert app.dataframe[0].value["check_standing"].iloc[-2] == "not comparable"
    accuracy = app.dataframe[0].value["check_accuracy"].iloc[-1]

    control(app.button, "Use the mix").click().run()
    assert isinstance(loaded(app), Combination)
    assert "which is significantly better" in words(app.info[0])
    assert f"held-out items is {accuracy:.1%}" in words(open_page(app, "goodness").success[0])
    assert len(open_page(app, "predict").file_uploader) == 3  # one for each file, and one for a saved model
    assert words(control(app.toggle, "Try the example").set_value(True).run().info[0]).startswith("Of 5 example items")
    assert re.search(r"a mix of \d+% 'mine', \d+% 'reversed'", words(open_page(app, "data").caption[0]))
    assert loaded(app.sidebar.selectbox[0].select("mine.csv").run()).kind == "distance"


def test_compare_says_so_when_the_sidebars_model_is_not_the_default(app):
    upload(app, pd.DataFrame(VIEWS[0][::3]).add_prefix("f").assign(label=Y[::3]).to_csv(index=False))
    space_of(app).choices |= {"sampler": "random", "n_landmarks": 3}
    assert any("Compare uses the default model" in words(caption) for caption in open_page(app, "compare").caption)
    assert app.dataframe[0].value["n_landmarks"].max() == 3
