import re

import pytest
from streamlit.testing.v1 import AppTest

import simlearn as sl
from simlearn.assets import APP_FOLDER
from simlearn.lessons.catalog import LESSONS
from simlearn.results.glossary import terms_in
from tests.ui.driving import control, loaded, open_page, recipe, snippet, space_of, words


@pytest.fixture
def from_link():
    def from_link(**parameters):
        app = AppTest.from_file(str(APP_FOLDER / "app.py"), default_timeout=120).switch_page("pages/lessons.py")
        app.query_params.update(parameters)
        return app.run()

    return from_link


def summary_of(app):
    return " ".join(map(words, [app.info[0], *app.main.caption]))


def link_of(app):
    return {name: value if isinstance(value, str) else value[0] for name, value in app.query_params.items()}


def test_next_walks_through_the_lessons_without_data_and_the_python_says_the_same(from_link, capsys):
    app = from_link()
    assert control(app.button, "Back").disabled
    for number, lesson in enumerate(LESSONS, 1):
        assert not app.exception
        assert words(app.subheader[0]) == f"{number}. {lesson.title}"
        assert len(app.get("plotly_chart")) == 1
        exec(snippet(app, "python of a lesson"), {})
        assert capsys.readouterr().out.strip() == summary_of(app)
        if number < len(LESSONS.names):
            control(app.button, "Next").click().run()
    assert control(app.button, "Next").disabled
    assert link_of(app) == {"lesson": "local", "tau": "1", "reach": "1", "seed": "0"}
    assert not space_of(app).runs


def test_a_link_sets_the_controls_and_a_control_writes_the_whole_link(from_link):
    app = from_link(lesson="good", tau="0.5", gamma="-3", item="7", seed="1e99")
    assert summary_of(app) == sl.run_lesson("good", tau=0.5, item=7).summary
    assert [slider.value for slider in app.select_slider] == [0.5, 0.1]
    control(app.number_input, "Seed").set_value(3).run()
    assert link_of(app) == {"lesson": "good", "tau": "0.5", "gamma": "0.1", "item": "7", "seed": "3"}
    assert summary_of(app) == sl.run_lesson("good", tau=0.5, item=7, seed=3).summary
    assert words(from_link(lesson="nine").subheader[0]) == "1. Playground"


def test_the_sidebars_choices_outlast_a_visit(app):
    chosen = {"sampler": "kmedoids", "transfer": "sign", "learner": "logistic", "n_pairs": 30}
    open_page(app, "predict")
    for key, value in chosen.items():
        app.selectbox(key).set_value(value)
    app.select_slider("n_landmarks").set_value(5).run()
    before = recipe(app), loaded(app)
    assert before[0] == chosen | {"n_landmarks": 5, "unlabelled": False}

    open_page(app, "lessons")
    assert "Data" not in [menu.label for menu in app.selectbox]
    control(app.selectbox, "Sampler").select("dselect").run()
    assert "Sampler" not in [menu.label for menu in open_page(app, "data").selectbox]
    assert (recipe(open_page(app, "predict")), loaded(app)) == before


def test_every_symbol_has_a_tooltip():
    for lesson in LESSONS:
        text = f"{lesson.explanation} {lesson.to_try}"
        symbols = re.findall(r"[A-Z][A-Z\d]+|[Α-ωℓ]′?|(?<![\w'])[B-Zb-z](?![a-z])[′⁺⁻]?", text)
        assert symbols
        assert set(symbols) <= set(terms_in(text))
