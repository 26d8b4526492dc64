import io
import json
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import simlearn as sl
from simlearn.io.writing import to_csv
from simlearn.studies.embedding import view_embedding
from simlearn.ui.state.edits import Edit, edited, labels_file, target_of
from simlearn.ui.state.requests import File, LoadRequest
from simlearn.ui.widgets import show
from tests.ui.driving import (
    THROUGH_THE_LANDMARKS,
    answer,
    control,
    draft_of,
    loaded,
    open_page,
    opened_on,
    request_of,
    run_snippet,
    space_of,
    upload,
    want,
    words,
)


def test_the_sidebars_choices_survive_a_page_switch_and_are_used(app):
    control(open_page(app, "predict").selectbox, "Sampler").select("dselect")
    control(app.selectbox, "Transfer").select("ftune-s")
    control(app.select_slider, "Landmarks").set_value(5).run()
    space_of(app).choices |= THROUGH_THE_LANDMARKS | {"embedding_tab": "The transfer function"}
    open_page(app, "embedding")
    expected = view_embedding(loaded(app), n_landmarks=5, sampler="dselect", transfer="ftune-s")
    assert answer(app) == expected.summary
    assert len(app.get("plotly_chart")) == 3


def test_a_choice_that_the_data_cannot_take_is_a_message(app):
    upload(app, "u,v,label\n" + "".join(f"{i / 7},{i % 5 / 3},c{i % 3}\n" for i in range(30)))
    control(open_page(app, "predict").selectbox, "Pairs").select(10)
    control(app.select_slider, "Landmarks").set_value(2).run()
    space_of(app).choices |= THROUGH_THE_LANDMARKS
    assert "each of the 3 classes" in words(open_page(app, "embedding").error[0])


def test_automatic_says_what_it_chose(app):
    space_of(app).choices |= THROUGH_THE_LANDMARKS
    said = [text for text in map(words, open_page(app, "embedding").caption) if text.startswith("automatic chose")]
    assert len(said) == 3 and said[0] == f"automatic chose: {sl.fit(loaded(app)).n_landmarks}"


# Every sixth swab has few reads, and lies with the other class.
IS_SHALLOW, IDS = np.arange(60) % 12 < 2, [f"s{number:02}" for number in range(60)]
X = np.random.default_rng(0).normal(size=(60, 2)) + 6 * ((np.arange(60) % 2 == 0) != IS_SHALLOW)[:, None]
ABOUT = pd.DataFrame(
    {
        "id": IDS,
        "site": ["gut", "skin"] * 30,
        "sex": [*"ffmm"] * 15,
        "reads": np.where(IS_SHALLOW, 100, 5000) + np.arange(60),
    }
)


@pytest.fixture
def swabs(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    pd.DataFrame(X, pd.Index(IDS, name="id"), ["u", "v"]).to_csv("mine.csv")
    ABOUT.to_csv("about.csv", index=False)
    files = [File.uploaded(name, Path(name).read_bytes()) for name in ("mine.csv", "about.csv")]
    app = opened_on(LoadRequest(*files, {"label": "site", "strata": "none"}), {"n_landmarks": 5}, "embedding")
    yield app.run()
    assert not app.exception


def find(app, text):
    return control(app.text_input, "Find").set_value(text).run()


def said(app):
    return " ".join(map(words, [*app.markdown, *app.caption]))


def test_a_search_opens_a_card_with_the_metadata_and_the_neighbours(swabs):
    assert "Labelled 'gut', and taken for 'skin'" in said(find(swabs, "s00"))
    assert any("100 <mark>among the lowest 2%</mark>" in one.proto.body for one in swabs.get("html"))
    assert swabs.dataframe[0].value["id"].tolist() == sl.diagnose(loaded(swabs)).neighbours("s00")["id"].tolist()
    known = set(space_of(swabs).runs)
    assert find(swabs, "S1").dataframe[0].value["id"].tolist() == IDS[10:20]
    assert "no item with 'nobody'" in words(find(swabs, "nobody").warning[0])
    for colour in ("reads", "sex", "held-out margin", "right or wrong"):
        control(swabs.selectbox, "Colour by").select(colour).run()
    assert set(space_of(swabs).runs) == known


@pytest.mark.parametrize("colour", ["site", "reads", "sex", "held-out margin", "right or wrong"])
@pytest.mark.parametrize("view", [{}, THROUGH_THE_LANDMARKS])
def test_both_views_take_each_colour_and_their_python_draws_it(swabs, colour, view):
    space_of(swabs).choices |= view
    control(swabs.selectbox, "Colour by").select(colour).run()
    drawn = json.loads(run_snippet(swabs)["figure"].to_json())
    on_the_page = json.loads(swabs.get("plotly_chart")[0].proto.spec)
    assert drawn["data"] == on_the_page["data"]
    assert ("coloraxis" in on_the_page["layout"]) == (colour in ("reads", "held-out margin"))


def test_a_filter_is_followed_by_every_page_its_python_and_the_methods_and_can_be_undone(swabs):
    whole = sl.check_goodness(loaded(swabs))
    control(swabs.selectbox, "Items whose").select("reads").run()
    control(swabs.number_input, "the value").set_value(1300.0).run()
    control(swabs.button, "Leave out 10 items").click().run()
    assert loaded(swabs).ids.tolist() == ABOUT["id"][~IS_SHALLOW].tolist()
    assert f"was {whole.score:.1%}, and is now 100.0%" in said(swabs) and "Quote" not in said(swabs)
    space_of(swabs).choices["goodness_tab"] = "For a paper"
    assert answer(open_page(swabs, "goodness")) == run_snippet(swabs)["goodness"].summary
    assert "with 10 items left out for having 'reads' under 1,300" in said(swabs)
    assert "Fitted to 50 labelled" in answer(open_page(swabs, "predict"))
    assert len(loaded(control(swabs.button, "Undo").click().run())) == 60


def test_dropping_the_mistakes_leaves_the_old_score_as_the_answer(swabs):
    whole = sl.check_goodness(loaded(swabs))
    open_page(swabs, "goodness")
    control(swabs.button, "Leave out these").click().run()
    assert len(loaded(swabs)) < 60 and sl.check_goodness(loaded(swabs)).score > whole.score
    assert words(swabs.info[0]).startswith("The score to quote") and f"{whole.score:.1%}" in words(swabs.info[0])
    space_of(swabs).choices["goodness_tab"] = "For a paper"
    assert f"was {whole.score:.1%} before the edits" in said(swabs.run())
    assert f"Quote {whole.score:.1%}" in said(open_page(swabs, "landmarks"))


def test_a_new_label_is_kept_downloaded_compared_and_waits_under_another_column(swabs, monkeypatch):
    control(find(swabs, "s00").selectbox, "New label").select("skin")
    control(swabs.button, "Give this label").click().run()
    find(swabs, "s02").button("leave out card").click().run()
    assert (loaded(swabs).labels[0], len(loaded(swabs))) == ("skin", 59)

    pd.DataFrame(X[:, :1], pd.Index(IDS, name="id"), ["w"]).to_csv("other.csv")
    open_page(swabs, "compare").file_uploader[0].upload("other.csv", Path("other.csv").read_bytes()).run()
    summary = run_snippet(open_page(swabs, "compare"))["comparison"].summary
    assert answer(swabs).startswith(summary)

    downloads = {}
    monkeypatch.setattr(show, "download_file", lambda _, content, name, *__, **___: downloads.update({name: content}))
    open_page(swabs, "data")
    Path("edited.csv").write_bytes(downloads["edited_labels.csv"]())
    assert sl.load("mine.csv", labels="edited.csv", label="site").labels[:4].tolist() == ["skin", "skin", None, "skin"]

    control(swabs.selectbox, "Label").select("sex").run()
    assert (loaded(swabs).classes, len(loaded(swabs))) == (("f", "m"), 59)
    assert loaded(control(swabs.selectbox, "Label").select("site").run()).labels[0] == "skin"


def by_hand(app, ids, **how):
    edits = (*request_of(app).edits, Edit(tuple(ids), target_of(loaded(app)), **how))
    want(app, replace(request_of(app), edits=edits))
    return app.run()


def noise(app, labels):
    points = np.random.default_rng(1).normal(size=(len(labels), 2))
    upload(app, pd.DataFrame(points, columns=["u", "v"]).assign(label=labels).to_csv(index=False))
    return np.array(list(map(str, range(len(labels))))), points[:, 0] > 0, sl.check_goodness(loaded(app)).score


@pytest.mark.parametrize("labels", [["a", "b"] * 40, ["a", "b", None, None] * 20], ids=["anew", "the unlabelled"])
def test_labelling_the_halves_of_the_map_never_changes_the_score_to_quote(app, labels):
    ids, is_right, fair = noise(app, labels)
    is_open = pd.isna(labels) | (None not in labels)
    for half, label in ((is_right, "a"), (~is_right, "b")):
        by_hand(app, ids[half & is_open], relabels=True, label=label)
    assert sl.check_goodness(loaded(app)).score > fair + 0.1
    assert f"Quote {fair:.1%}" in said(app)


def test_a_filter_after_an_edit_by_hand_judges_every_item(swabs):
    whole = loaded(swabs)
    wrong = sl.diagnose(whole).items.query("looks_like != label")["id"][:3]
    by_hand(swabs, wrong)
    control(swabs.selectbox, "Items whose").select("reads").run()
    control(swabs.number_input, "the value").set_value(1300.0).run()
    control(swabs.button, "Leave out").click().run()
    assert set(request_of(swabs).edits[-1].ids) == set(ABOUT["id"][IS_SHALLOW]) and "Quote" not in said(swabs)


def test_edits_outlast_a_new_labels_file(swabs):
    by_hand(swabs, ["s00"], relabels=True, label="skin")
    swabs = open_page(swabs, "data")
    swabs.file_uploader[1].upload("more.csv", ABOUT.assign(extra=1).to_csv(index=False).encode()).run()
    assert request_of(swabs).labels.name == "more.csv" and loaded(swabs).labels[0] == "skin"


def test_the_python_of_a_filter_on_an_edited_label_gives_the_pages_items(swabs):
    by_hand(swabs, ["s00"], relabels=True, label="other")
    control(swabs.selectbox, "Items whose").select("site").run()
    control(swabs.multiselect, "is one of").set_value(["other"]).run()
    control(swabs.button, "Leave out 1 item").click().run()
    control(swabs.selectbox, "Label").select("sex").run()
    assert len(run_snippet(swabs)["data"]) == len(loaded(swabs)) == 59


def test_the_file_of_edited_labels_gives_them_back_and_remembers_that_they_flatter():
    ids, genotypes = [f"-s{number}" for number in range(60)], np.array(["+/+", "-/-"])[np.arange(60) % 2]
    table = pd.DataFrame({"u": np.random.default_rng(0).normal(size=60) + np.arange(60) % 2}, ids).to_csv()
    about = pd.DataFrame({"id": ids, "edit": genotypes, "sex": "f"}).to_csv(index=False)

    def load(labels, **options):
        return sl.load(io.BytesIO(table.encode()), labels=io.BytesIO(labels), **options)

    whole = load(about.encode(), label="edit")
    wrong = sl.diagnose(whole).items.query("looks_like != label")["id"]
    edits = [Edit(("-s1",), ("sex", "classification", None), True, "m"), Edit(tuple(wrong), target_of(whole))]
    again = load(to_csv(labels_file(whole, edited(whole, edits), edits)))
    assert again.labels.tolist() == np.where(np.isin(ids, wrong), None, genotypes).tolist()
    assert again.metadata["sex"][:3].tolist() == ["f", "m", "f"]
    assert any("edited by hand" in note for note in sl.check_goodness(again).notes)


def test_an_edit_that_leaves_one_class_is_refused_and_changes_nothing(swabs):
    control(swabs.selectbox, "Items whose").select("site").run()
    control(swabs.multiselect, "is one of").set_value(["gut"]).run()
    control(swabs.button, "Keep only them").click().run()
    assert "only one class" in str(draft_of(swabs).error) and not request_of(swabs).edits


def test_a_file_without_labels_has_its_map(app):
    upload(app, ",a,b,c\na,0,1,2\nb,1,0,2\nc,2,2,0")
    control(app.button, "Go on without labels").click().run()
    assert answer(app).startswith("mine.csv: 3 items without labels")
    assert "needs labels" in answer(open_page(app, "goodness"))
    assert open_page(app, "embedding").get("plotly_chart")
    assert "It has no label" in said(find(app, "b"))


@pytest.mark.parametrize(
    ("table", "shown"),
    [("smiles\nCCO\nCCN\nc1ccccc1\nc1ccncc1", "image/svg"), ("text\nab\n*b*\nxy\nxz", "*b*")],
)
def test_a_card_shows_the_item_itself(app, table, shown):
    upload(app, "\n".join(map(",".join, zip(table.split("\n"), ["label", *"aabb"], strict=True))))
    find(open_page(app, "embedding"), "1")
    assert shown in " ".join(element.value for element in (*app.markdown, *app.text))
