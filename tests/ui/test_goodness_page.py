import pytest

import simlearn as sl
from tests.ui.driving import control, loaded, open_page, words


def test_the_page_shows_the_librarys_figures_and_controls_leave_the_verdict(app):
    open_page(app, "goodness")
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
        ("The set R", "membership"),
        ("Every class", "nearest_class"),
        ("Pairs (Kar and Jain)", "weights"),
        ("As a kernel", "c"),
    ],
)
def test_each_tab_has_its_table(app, tab, column):
    app.session_state["goodness_tab"] = tab
    open_page(app, "goodness")
    assert any(column in table.value for table in app.dataframe)
    assert len(app.get("download_button")) == len(app.dataframe)
