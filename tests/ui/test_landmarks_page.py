import simlearn as sl
from tests.ui.driving import control, loaded, open_page, upload, words

TABLE = "u,v,label\n" + "".join(f"{i % 2 + i / 50},{i % 7 / 3},c{i % 2}\n" for i in range(40))


def test_a_changed_comparison_waits_for_its_button(app):
    open_page(upload(app, TABLE), "landmarks")
    assert any("Theorem 1 asks for" in text.value for text in app.markdown)
    control(app.multiselect, "Samplers").set_value(["dselect"]).run()
    assert not app.get("plotly_chart")
    control(app.button, "Measure").click().run()
    expected = sl.sweep_landmarks(loaded(app), sampler="dselect", transfer=[None, "auto"], baselines=True)
    assert words(app.info[0]) == expected.summary
