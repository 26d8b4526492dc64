"""Neither a tab that is out of date, nor coming back to the same files, loses or swaps a visitor's work."""

import numpy as np
import pandas as pd
import pytest

from tests.ui.driving import answer, control, loaded, open_page, request_of, run_snippet, space_of, visit, words

RANDOM, SIDE = np.random.default_rng(0), np.arange(40) % 2
IDS = pd.Index([f"s{number}" for number in range(40)], name="id")
ITEMS, VIEW = (pd.DataFrame(RANDOM.normal(gap * SIDE[:, None], size=(40, 2)), IDS, [*"uv"]) for gap in (1.2, 4))
SHEET = pd.DataFrame({"label": np.array(["ill", "well"])[SIDE], "sex": [*"ffmm"] * 10}, IDS)
MINE = ITEMS.join(SHEET["label"])


def give(app, uploader, name, frame):
    return control(app.file_uploader, uploader).upload(name, frame.to_csv().encode()).run()


def start(frame=MINE, name="mine.csv", sheet=None):
    app = give(visit().run(), "Your data", name, frame)
    space_of(app).choices["n_landmarks"] = 3
    return app if sheet is None else give(app, "Its labels", "sheet.csv", sheet)


def another_tab(app, page="data"):
    return visit(space_of(app).token, page).run()


def press(app, button):
    return next(one for one in app.button if one.label.startswith(button) and not one.disabled).click().run()


def at(app, item):
    return control(open_page(app, "embedding").text_input, "Find an item").set_value(item).run()


def leave_out(app, item):
    return press(at(app, item), "Leave out")


def own_titles(app):
    datasets = space_of(app).datasets
    return [title for key, title in datasets.titles().items() if datasets.loaded[key].sample is None]


def heading(app):
    return next(words(caption) for caption in app.caption if "compared by" in caption.value)


def with_a_second_view(app):
    return give(open_page(app, "compare"), "More matrices", "view.csv", VIEW)


def test_removing_a_dataset_in_two_tabs_removes_no_other():
    first = give(start(name="keep.csv"), "Your data", "junk.csv", MINE[:30])
    second, third = another_tab(first), another_tab(first)
    press(first, "Remove"), press(second, "Remove"), give(third, "Its labels", "sheet.csv", SHEET)
    assert own_titles(first) == ["keep.csv"]
    assert all("another tab" in words(app.warning[0]) for app in (second, third))


def test_deleted_files_do_not_come_back_through_an_open_tab():
    second = another_tab(first := start())
    press(first, "Delete my files")
    control(second.selectbox, "Similarity").select("linear").run()
    assert own_titles(first) == []


def test_an_old_undo_leaves_the_later_work():
    second = another_tab(first := leave_out(start(), "s10"))
    leave_out(leave_out(first, "s11"), "s12")
    assert len(loaded(press(second, "Undo"))) == 37
    assert any("Edits: 3 items left out by hand." in words(one) for one in second.markdown)
    assert len(loaded(press(second, "Undo"))) == 38


def test_the_same_two_files_again_lead_to_their_dataset_as_it_was():
    app = leave_out(control(start(ITEMS, sheet=SHEET).selectbox, "Label").select("sex").run(), "s10")
    before = request_of(app)
    give(give(open_page(app, "data"), "Your data", "mine.csv", ITEMS), "Its labels", "sheet.csv", SHEET)
    assert (request_of(app), own_titles(app)) == (before, ["mine.csv"])


def test_removing_a_labels_file_does_not_overwrite_the_table_alone():
    app = start(sheet=SHEET[["sex"]])
    alone = request_of(leave_out(control(app.selectbox, "Data").select("mine.csv").run(), "s10"))
    leave_out(control(app.selectbox, "Data").select("mine.csv with sheet.csv").run(), "s11")
    open_page(app, "data").button(key="remove labels").click().run()
    assert alone in space_of(app).datasets.loaded.values()
    assert (request_of(app).labels, "s11" in loaded(app).ids) == (None, False)


def test_an_added_file_keeps_the_edits_and_follows_the_label():
    app = press(with_a_second_view(leave_out(start(ITEMS, sheet=SHEET), "s10")), "Use it on every page")
    control(open_page(app, "data").selectbox, "Label").select("sex").run()
    assert (request_of(app).file.name, loaded(app).classes, len(loaded(app))) == ("view.csv", ("f", "m"), 39)
    assert len(loaded(press(app, "Undo"))) == 40


@pytest.mark.parametrize("options", [{"sheet": SHEET, "frame": ITEMS}, {}], ids=["a labels file", "borrowed labels"])
def test_a_mix_keeps_the_edits_that_came_before_it(options, monkeypatch, tmp_path):
    app = at(leave_out(start(**options), "s10"), "s12")
    control(app.selectbox, "New label").select("well")
    score = with_a_second_view(press(app, "Give this label")).dataframe[0].value["check_accuracy"].iloc[-1]
    assert f"{score:.1%}" in answer(open_page(press(app, "Use the mix"), "goodness"))
    assert "label 'label'" in heading(app)
    monkeypatch.chdir(tmp_path)
    for name, frame in {"mine.csv": options.get("frame", MINE), "sheet.csv": SHEET, "view.csv": VIEW}.items():
        frame.to_csv(name)
    assert run_snippet(app)["data"].labels.tolist() == loaded(app).labels.tolist()
    assert any("1 item left out by hand and 1 item labelled 'well'" in words(one) for one in app.markdown)
    assert loaded(press(press(app, "Undo"), "Undo")).labels.tolist() == SHEET["label"].tolist()


def test_a_mix_under_another_label_is_another_dataset():
    app = press(with_a_second_view(start(ITEMS, sheet=SHEET)), "Use the mix")
    control(control(app.selectbox, "Data").select("mine.csv").run().selectbox, "Label").select("sex").run()
    assert "label 'sex'" in heading(press(app, "Use the mix"))
    assert len(own_titles(app)) == 3


def test_an_answer_about_the_labels_reaches_the_parts_of_a_mix():
    app = press(with_a_second_view(start(ITEMS, sheet=SHEET)), "Use the mix")
    assert request_of(app).with_option("strata", "sex").load().strata is not None


def test_a_new_labels_file_has_the_last_word_on_an_item_that_it_changes():
    app = at(start(ITEMS, sheet=SHEET), "s12")
    control(app.selectbox, "New label").select("well")
    open_page(press(app, "Give this label"), "data")
    assert loaded(give(app, "Its labels", "same.csv", SHEET.assign(age=1))).labels[12] == "well"
    other = SHEET.replace({"ill": "case", "well": "control"})
    assert loaded(give(app, "Its labels", "other.csv", other)).labels.tolist() == other["label"].tolist()


def test_a_table_of_numbers_alone_may_go_on_without_labels():
    assert "Each dot" in answer(open_page(press(start(ITEMS), "Go on without labels"), "embedding"))


def test_a_corrected_sheet_keeps_the_least_confidence():
    app = open_page(start(ITEMS, sheet=SHEET), "predict")
    control(app.slider, "Leave a prediction empty").set_value(80).run()
    give(open_page(app, "data"), "Its labels", "corrected.csv", SHEET.assign(age=1))
    assert control(open_page(app, "predict").slider, "Leave a prediction empty").value == 80
