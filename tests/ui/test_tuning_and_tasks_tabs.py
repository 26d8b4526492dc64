import numpy as np
import pandas as pd
import pytest

import simlearn as sl
from simlearn.ui.views import tuning_tab
from tests.problems import blobs, xor
from tests.ui.driving import answer, control, loaded, open_page, snippet, upload, words

X, Y = xor(40)
TABLE = pd.DataFrame(X, columns=["u", "v"]).assign(label=Y)


def open_tab(app, name):
    app.session_state["compare_tab"] = name
    return open_page(app, "compare")


def test_the_tuned_value_becomes_the_sidebars(app, monkeypatch):
    monkeypatch.setattr(tuning_tab, "_QUICK_FITS", 100)
    upload(app, TABLE.to_csv(index=False))
    control(app.sidebar.number_input, "Width").set_value(0.001)
    open_tab(app.run(), "Tune a parameter")
    assert control(app.button, "Try 7 values")
    control(app.text_input, "Values").set_value("wide").run()
    assert "must be a number" in words(app.warning[0])
    control(app.text_input, "Values").set_value("1").run()
    assert words(app.success[0]).startswith("Tuning helps: use width = 1,")
    control(app.button, "Use width").click().run()
    assert loaded(app).measure.params["width"] == 1
    assert words(app.success[0]).startswith("Tuning helps: use width = 1,")
    assert control(app.button, "Use width").disabled
    assert any("chosen again inside each fold" in words(text) for text in open_page(app, "goodness").caption)
    assert "data = data.with_params(tuned.params)" in snippet(app)


def test_another_label_column_becomes_a_task(app):
    table = TABLE.assign(side=np.where(X[:, 0] > 0, "right", "left")).head(12)
    open_tab(upload(app, table.to_csv(index=False)), "Several tasks")
    assert "Pick another label column" in words(app.info[0])
    control(app.multiselect, "Label columns").set_value(["side"]).run()
    assert any("landmarks for all tasks" in words(text) for text in [*app.info, *app.caption])
    assert app.dataframe[0].value["task"].tolist() == ["label", "side"]
    assert any("as labels to learn: 'side'" in words(caption) for caption in app.caption)


def test_a_matrix_is_told_what_to_do(app):
    app.sidebar.selectbox[0].select_index(0).run()
    assert "a finished matrix" in words(open_tab(app, "Tune a parameter").info[0])
    assert control(control(app.button, "Try it on a sample").click().run().selectbox, "Parameter").value == "width"


def test_no_button_contradicts_the_advice_to_keep_a_value(app):
    X, y = blobs(60, spread=2.5, seed=1)
    upload(app, pd.DataFrame(X).add_prefix("f").assign(label=y).to_csv(index=False))
    open_tab(app, "Tune a parameter")
    assert control(app.button, "Use width").label.endswith("anyway")
    assert answer(app).startswith("Keep width")


def test_a_comma_that_may_be_a_decimal_point_is_asked_about(app):
    open_tab(upload(app, TABLE.to_csv(index=False)), "Tune a parameter")
    control(app.text_input, "Values").set_value("1,5 2,5").run()
    assert answer(app).startswith("'1,5' could be one number or two.")


@pytest.mark.parametrize("typed", ["1,5", "1,5; 2,5", "0,5, 1,5", "0.5, 1,000", "0,5,1,5", "0,05,1"])
def test_doubtful_commas_are_refused(typed):
    with pytest.raises(sl.InputError, match="comma"):
        tuning_tab._values_in(typed, is_whole=False)


@pytest.mark.parametrize(
    ("typed", "is_whole", "values"),
    [("1, 5", False, "1 5"), ("1,2,5", False, "1 2 5"), ("0.5,1;2", False, "0.5 1 2"), ("3,4", True, "3 4")],
)
def test_clear_commas_separate_values(typed, is_whole, values):
    assert tuning_tab._values_in(typed, is_whole) == values.split()
