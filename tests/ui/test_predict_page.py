import json

import numpy as np
import pandas as pd

import simlearn as sl
from simlearn.model.summary import describe_predictions
from tests.ui.driving import answer, control, loaded, open_page, recipe, snippet, space_of, upload, words

LABELS = ["**a**", "=1+1"] * 18 + [""] * 4
TABLE = "u,v,label\n" + "".join(f"{i % 2 + i / 50},{i % 7 / 3},{label}\n" for i, label in enumerate(LABELS))


def as_shown(predicted):
    return predicted.assign(confidence=predicted["confidence"].clip(upper=0.999))


def test_it_predicts_unlabelled_rows_the_example_and_an_upload(app):
    open_page(upload(app, TABLE), "predict")
    model = sl.fit(loaded(app), **recipe(app))
    assert answer(app) == describe_predictions(model.predict(), "unlabelled item")
    assert app.dataframe[0].value.sort_index().equals(as_shown(model.predict()))

    control(app.toggle, "Try the example").set_value(True).run()
    assert "of 5 example items" in words(app.info[0])
    app.file_uploader[0].upload("new.csv", b"id,v,u\n007,1,1.4\n").run()
    assert app.dataframe[0].value.equals(as_shown(model.predict([{"id": "007", "u": 1.4, "v": 1}])))
    app.file_uploader[0].upload("new.csv", b"id,v\n007,1\n").run()
    assert "lack: 'u'" in words(app.error[0])

    control(app.sidebar.selectbox, "Learner").select("winnow").run()
    assert control(app.button, "Fit the model")
    assert not app.dataframe


def test_an_upload_outlives_a_visit_to_another_page_and_another_similarity(app):
    open_page(upload(app, TABLE), "predict").file_uploader[0].upload("new.csv", b"id,v,u\n007,1,1.4\n").run()
    control(open_page(app, "data").selectbox, "Similarity").select("laplacian").run()
    open_page(app, "predict")
    assert app.dataframe[0].value["id"].tolist() == ["007"]
    assert "new item" not in words(control(app.button, "Remove").click().run().info[0])


def test_it_warns_of_a_missed_class_and_of_unfamiliar_items_and_can_leave_predictions_empty(app):
    is_rare = np.arange(200) % 10 == 0
    table = pd.DataFrame(np.random.default_rng(0).normal(size=(200, 2)) + is_rare[:, None], columns=["u", "v"])
    text = table.assign(label=np.where(is_rare, "rare", "common")).to_csv(index=False)
    assert not open_page(upload(app, text), "predict").warning
    control(app.sidebar.radio, "Aim for").set_value("Overall accuracy").run()
    assert "mostly misses 'rare'" in words(app.warning[0])
    assert not control(app.sidebar.radio, "Aim for").set_value("Equal classes").run().warning

    new = b"id,u,v\nclear,-0.7,-0.7\nbetween,0.5,0.5\nfar,900,-700\n"
    app.file_uploader[0].upload("new.csv", new).run()
    assert "1 of 3 items is unfamiliar" in words(app.warning[0])
    shown = control(app.slider, "Leave a prediction empty").set_value(70).run().dataframe[0].value.set_index("id")
    assert shown["familiar"].to_dict() == {"far": False, "between": True, "clear": True}
    assert shown.index[0] == "far"
    assert list(shown)[-4:] == ["nearness", "nearest", "p_common", "p_rare"]
    assert shown["prediction"]["clear"] == "common" and pd.isna(shown["prediction"]["between"])
    assert "class_weight" not in snippet(app) and "'new.csv', min_confidence=0.7" in snippet(app)


def test_a_prediction_has_its_reasons_and_its_star_and_items_are_suggested(app):
    open_page(upload(app, TABLE), "predict")
    predicted, reasons = (table.value for table in app.dataframe[:2])
    expected = sl.fit(loaded(app)).explain().query(f"id == '{predicted['id'].iloc[0]}'")
    assert reasons[["id", "label"]].to_numpy().tolist() == expected[["neighbour", "label"]].to_numpy().tolist()
    [stars] = [
        one for one in json.loads(app.get("plotly_chart")[0].proto.spec)["data"] if one.get("name") == "predicted"
    ]
    assert sorted(stars["hovertext"]) == sorted(predicted["id"])

    space_of(app).choices |= {"label next": True, "how many to label": 2}
    assert app.run().dataframe[2].value["id"].tolist() == sl.suggest_items(loaded(app), 2).to_frame()["id"].tolist()
