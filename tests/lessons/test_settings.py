import json
import re

import pytest

import simlearn as sl
from simlearn.assets import APP_FOLDER
from simlearn.lessons.catalog import LESSONS

SHAPES = "blobs moons rings xor spirals"
# Links that are out in the world hold these. A star marks the default. Add to them, and never change one.
PROMISED = {
    "playground": {
        "shape": SHAPES.replace("moons", "*moons"),
        "similarity": "*rbf laplacian linear cosine polynomial tanh manhattan gower",
        "sampler": "auto *random dselect kmedoids representative greedy",
        "transfer": "auto none identity sign *ramp sigmoid ftune-s",
        "d": "2 3 5 *10 20 50",
        "pairs": "1 3 *10 30 100 all",
        "noise": "0 0.05 *0.1 0.15 0.2 0.3",
        "share": "0.05 0.1 0.2 0.3 *0.5",
    },
    "good": {"tau": "0.1 0.2 0.3 0.4 0.5 0.6 0.7 0.8 0.9 *1", "gamma": "0.02 0.05 *0.1 0.15 0.2", "item": "*0 79"},
    "psd": {
        "shape": SHAPES.replace("rings", "*rings"),
        "kernel": "*linear cosine polynomial rbf",
        "reach": "0.05 0.1 0.2 0.3 *0.5 0.8 1.2 2",
    },
    "landmarks": {
        "d": "2 5 10 *20 50 100 200 500 1000 2000 5000",
        "tau": "0.05 0.1 0.25 *0.5",
        "delta": "0.01 *0.05 0.1 0.2",
    },
    "transfer": {"case": "*spikes hubs", "slope": "identity 1 *5 10 50 100 1000 sign", "labels": "16 *24 48 96 200"},
    "diverse": {"d": "1 2 3 4 5 6 7 *8 9 10 11 12", "outliers": "*0 2 4 8 12 20"},
    "many": {"useless": "0 1 3 10 *30 60", "labels": "20 40 *60 100 200"},
    "fooling": {"trap": "*diagonal fitted imbalance replicates", "signal": "*0 1 2 4 6", "items": "80 120 *200 320"},
    "local": {"tau": "0.05 0.1 0.2 0.3 0.5 0.7 *1", "reach": "0.1 0.25 0.5 *1 2"},
}
DOCS = (APP_FOLDER / "docs" / "lessons.md").read_text(encoding="utf-8")


@pytest.mark.parametrize("name", PROMISED)
def test_promised_links_still_mean_the_same(name):
    lesson, promised = LESSONS[name], PROMISED[name] | {"seed": "*0 9999"}
    assert [setting.name for setting in lesson.settings] == list(promised)
    for parameter, values in promised.items():
        assert f"*{lesson.from_link({})[parameter]}" in values.split()
        for value in values.replace("*", "").split():
            assert str(lesson.from_link({parameter: value})[parameter]) == value


def test_the_docs_list_every_parameter_and_their_example_runs(capsys):
    assert list(PROMISED) == LESSONS.names
    for lesson in LESSONS:
        settings = []
        for setting in lesson.settings[:-1]:
            listed = [f"**{value}**" if value == setting.default else str(value) for value in setting.options]
            values = f"{listed[0]} to {listed[-1]}" if isinstance(setting.options, range) else ", ".join(listed)
            settings.append(f"`{setting.name}`: {values}")
        assert f"| `{lesson.name}` | {'; '.join(settings)} |" in DOCS
    exec("".join(re.findall(r"```python\n(.*?)```", DOCS, re.DOTALL)), {})
    assert capsys.readouterr().out.startswith("With 50% of the examples")


@pytest.mark.parametrize("text", ["", "nan", "inf", "-1", "1e9", "0.123", "1e999", "True", "<b>", "9" * 5000, "1,2"])
def test_nonsense_in_a_link_is_the_default(text):
    for lesson in LESSONS:
        assert lesson.from_link({setting.name: text for setting in lesson.settings}) == lesson.checked({})


def test_a_number_may_be_written_another_way():
    found = LESSONS["good"].from_link({"tau": ".50", "item": "7.0", "other": "1"})
    assert list(map(str, found.values())) == ["0.5", "0.1", "7", "0"]


@pytest.mark.parametrize(
    ("name", "settings", "message"),
    [
        ("nine", {}, "Unknown lesson 'nine'. Choose one of: playground, good"),
        ("good", {"d": 3}, "no setting 'd'. It takes: tau, gamma, item, seed"),
        ("good", {"tau": 0.55}, "tau must be one of 0.1, 0.2"),
        ("good", {"tau": [1]}, "tau must be one of"),
        ("good", {"item": True}, "item must be a whole number from 0 to 79"),
    ],
)
def test_python_is_told_what_is_wrong(name, settings, message):
    with pytest.raises(sl.InputError, match=message):
        sl.run_lesson(name, **settings)


def test_only_a_lessons_result_is_drawn():
    with pytest.raises(sl.InputError, match="what run_lesson returns"):
        sl.plots.lesson("good")


@pytest.mark.parametrize(
    ("name", "settings"),
    [
        ("playground", {"d": 2, "pairs": 1, "share": 0.05, "noise": 0, "similarity": "manhattan", "transfer": "sign"}),
        ("playground", {"d": 50, "pairs": "all", "noise": 0.3, "similarity": "tanh"}),
        ("good", {"tau": 0.1, "gamma": 0.2, "item": 79}),
        ("psd", {"reach": 0.05, "kernel": "cosine"}),
        ("landmarks", {"d": 2, "tau": 0.05, "delta": 0.01}),
        ("transfer", {"slope": "sign"}),
        ("diverse", {"d": 1}),
        ("many", {"useless": 0}),
        ("fooling", {"trap": "imbalance", "items": 80, "signal": 6}),
        ("local", {"tau": 0.05, "reach": 2}),
    ],
)
@pytest.mark.filterwarnings("error")
def test_the_ends_of_the_controls_give_a_sentence_and_a_figure(name, settings):
    found = sl.run_lesson(name, **settings)
    assert "nan" not in found.summary
    assert json.loads(json.dumps(found.to_dict(), allow_nan=False))["summary"] == found.summary
    assert len(sl.plots.lesson(found).data) > 3
