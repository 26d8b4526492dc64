import numpy as np
import pandas as pd

from simlearn.ui.views import tuning_tab
from tests.problems import xor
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
    assert "The width was chosen again inside each fold" in answer(open_page(app, "goodness"))
    assert "data = data.with_params(tuned.params)" in snippet(app)


def test_another_label_column_becomes_a_task(app):
    table = TABLE.assign(side=np.where(X[:, 0] > 0, "right", "left")).head(12)
    open_tab(upload(app, table.to_csv(index=False)), "Several tasks")
    assert "Pick another label column" in words(app.info[0])
    control(app.multiselect, "Label columns").set_value(["side"]).run()
    assert "landmarks for all tasks" in words(app.info[0])
    assert app.dataframe[0].value["task"].tolist() == ["label", "side"]
    assert any("as labels to learn: 'side'" in words(caption) for caption in app.caption)


def test_a_matrix_is_told_what_to_do(app):
    app.sidebar.selectbox[0].select_index(0).run()
    assert "A matrix is fixed" in words(open_tab(app, "Tune a parameter").info[0])
