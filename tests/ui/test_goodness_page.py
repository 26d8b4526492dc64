import pytest
from streamlit.testing.v1 import AppTest

import simlearn as sl
from tests.ui.driving import control, loaded, on_tab, open_page, upload, words


def test_the_page_shows_the_librarys_figures_and_controls_leave_the_verdict(app):
    on_tab(app, "goodness", "Margins")
    gamma, tau = control(app.select_slider, "γ"), control(app.select_slider, "τ")
    gamma.set_value(float(gamma.options[-3]))
    tau.set_value(1.0).run()
    expected = sl.check_goodness(loaded(app), gamma=control(app.select_slider, "γ").value, tau=1.0)
    assert words(app.success[0]) == expected.summary
    assert any(f"({expected.epsilon:.2f}, {expected.gamma:g}, 1)" in words(text) for text in app.markdown)


@pytest.mark.parametrize(
    ("tab", "column"),
    [
        ("ε against γ", "labels"),
        ("Confusion", "looks_like"),
        ("The set R", "membership"),
        ("Every class", "nearest_class"),
        ("Pairs (Kar and Jain)", "weights"),
        ("As a kernel", "c"),
    ],
)
def test_each_tab_has_its_table(app, tab, column):
    on_tab(app, "goodness", tab)
    assert any(column in table.value for table in app.dataframe)
    assert len(app.get("download_button")) == len(app.dataframe)


def test_a_next_step_is_one_click(app):
    control(app.selectbox, "Similarity").select("cosine").run()
    open_page(app, "goodness")
    [step] = sl.diagnose(loaded(app)).steps
    assert step.sentence in [words(text) for text in app.markdown]
    control(app.button, f"Use {step.options['similarity']}").click().run()
    assert words(app.success[0]).startswith("Good")


def test_a_mislabel_is_listed_with_its_row_and_its_neighbours(app):
    rows = [f"n{i},{i % 2 * 9 + i / 100},{i % 2 * 9 - i / 70},{'ab'[i % 2 != (i == 7)]}\n" for i in range(40)]
    upload(app, "id,margin,v,label\n" + "".join(rows))
    app.session_state["goodness_tab"] = "Likely mislabels"
    listed, beside = (table.value for table in open_page(app, "goodness").dataframe)
    assert listed[["id", "label", "looks_like", "margin "]].to_numpy().tolist() == [["n7", "a", "b", 9.07]]
    assert beside["id"].tolist() == ["n7", *sl.diagnose(loaded(app)).neighbours("n7")["id"]]


def test_the_digits_are_listed_with_their_pictures():
    def page():
        import pandas as pd

        from simlearn.ui.state import loading
        from simlearn.ui.widgets import item_list

        loading.load_wanted()
        data = loading.current().data
        item_list.draw(data, pd.DataFrame({"id": data.ids[:2], "label": data.labels[:2]}), "some")

    listed, beside = (table.value for table in AppTest.from_function(page, default_timeout=60).run().dataframe)
    assert all(picture.startswith("data:image/") for picture in [*listed["item"], *beside["item"]])
    assert listed["item"].is_unique
