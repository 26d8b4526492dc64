import re

import numpy as np
import pandas as pd
import pytest

import simlearn as sl
from simlearn.ui.state.requests import samples
from tests.ui.driving import answer, control, loaded, on_tab, open_page, space_of, upload, visit, want, words


def test_the_page_shows_the_librarys_figures_and_controls_leave_the_verdict(app):
    on_tab(app, "goodness", "Margins")
    gamma, tau = control(app.select_slider, "γ, the margin asked"), control(app.select_slider, "τ")
    gamma.set_value(float(gamma.options[-3]))
    tau.set_value(1.0).run()
    expected = sl.check_goodness(loaded(app), gamma=control(app.select_slider, "γ, the margin asked").value, tau=1.0)
    assert answer(app) == expected.summary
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
    on_tab(app, "goodness", tab)
    assert any(column in table.value for table in app.dataframe)
    assert len(app.get("download_button")) == len(app.dataframe)


def test_a_next_step_is_one_click(app):
    control(app.selectbox, "Similarity").select("cosine").run()
    open_page(app, "goodness")
    [step] = sl.diagnose(loaded(app)).steps
    assert f"What to do next: {step.sentence}" in [words(text) for text in app.markdown]
    control(app.button, f"Use {step.options['similarity']}").click().run()
    assert words(app.success[0]).startswith("Good")


def figures(app):
    return [words(text) for text in app.markdown if re.match("[εγτ] = |no τ", words(text))]


def test_the_app_opens_on_the_triple_and_gamma_moves_epsilon_without_a_study():
    app = visit(page=None).run()
    assert app.title[0].value == "Is this similarity good?"
    overall, known = sl.check_goodness(loaded(app)).overall, set(space_of(app).runs)
    assert figures(app) == [f"ε = {overall.epsilon:.2f}", f"γ = {overall.gamma:g}", f"τ = {overall.tau:.2g}"]
    control(app.select_slider, "γ").set_value(0.0).run()
    assert figures(app)[:2] == [f"ε = {np.mean(overall.margins < 0):.2f}", "γ = 0"]
    assert set(space_of(app).runs) == known


def test_the_close_pairs_margins_are_one_click_away_and_no_slider_is_idle(app):
    X = np.random.default_rng(0).uniform(-1, 1, (120, 2))
    upload(app, pd.DataFrame(X, columns=["u", "v"]).assign(label=X.prod(axis=1) > 0).to_csv(index=False))
    control(app.selectbox, "Similarity").select("linear").run()
    assert answer(on_tab(app, "goodness", "Margins")).startswith("Good for close pairs only")
    as_it_is = float(figures(app)[0][4:])
    space_of(app).choices["pairs"] = "Close pairs"
    assert float(figures(app.run())[0][4:]) < 0.15 < 0.3 < as_it_is
    assert len(app.select_slider) == 3
    assert len(control(app.toggle, "Sharpened").set_value(True).run().select_slider) == 1


def test_the_methods_are_short_and_give_no_advice(app):
    control(app.selectbox, "Similarity").select("manhattan").run()
    texts = list(map(words, on_tab(app, "goodness", "For a paper").markdown))
    [methods] = [text for text in texts if text.startswith("We used simlearn")]
    assert 3 <= len(re.findall(r"\.(?: [A-Z]|$)", methods)) <= 5 and " you" not in methods
    assert sl.check_goodness(loaded(app), permanova=True).permanova.sentence in texts


def test_left_of_zero_is_called_a_mistake_only_where_it_is_one(app):
    sample = next(one for one in samples() if "digits_emd" in one.file.name)
    want(app, sample)
    for _ in ("some folds go by close pairs", "two clear classes"):
        data, titles = loaded(open_page(app, "goodness")), " ".join(one.value for one in app.markdown)
        items = sl.diagnose(data).items
        is_the_same = np.array_equal(
            sl.check_goodness(data).overall.margins <= 0, items["looks_like"] != items["label"]
        )
        assert ("left of 0 is a mistake" in titles) == is_the_same == (len(data) == 40)
        rows = "".join(f"{row % 2 * 9 + row / 50},{row * 7 % 11 / 50},{'ab'[row % 2]}\n" for row in range(40))
        upload(open_page(app, "data"), f"u,v,label\n{rows}")
