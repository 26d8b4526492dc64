from simlearn.studies.embedding import view_embedding
from tests.ui.driving import control, loaded, open_page, upload, words


def test_the_sidebars_choices_survive_a_page_switch_and_are_used(app):
    control(open_page(app, "predict").selectbox, "Sampler").select("dselect")
    control(app.selectbox, "Transfer").select("ftune-s")
    control(app.select_slider, "Landmarks").set_value(5).run()
    app.session_state["embedding_tab"] = "The transfer function"
    open_page(app, "embedding")
    expected = view_embedding(loaded(app), n_landmarks=5, sampler="dselect", transfer="ftune-s")
    assert words(app.info[0]) == expected.summary
    assert len(app.get("plotly_chart")) == 2


def test_a_choice_that_the_data_cannot_take_is_a_message(app):
    upload(app, "u,v,label\n" + "".join(f"{i / 7},{i % 5 / 3},c{i % 3}\n" for i in range(30)))
    control(open_page(app, "predict").selectbox, "Pairs").select(10)
    control(app.select_slider, "Landmarks").set_value(2).run()
    assert "each of the 3 classes" in words(open_page(app, "embedding").error[0])
