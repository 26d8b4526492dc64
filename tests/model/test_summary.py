import pandas as pd

from simlearn.model.summary import describe_predictions


def test_classes_and_doubtful_items_are_counted():
    predicted = pd.DataFrame({"prediction": [*"aaab"], "confidence": [0.9, 0.95, 0.8, 0.6], "familiar": True})
    sentence = describe_predictions(predicted, "item")
    assert "3 as 'a' and 1 as 'b'" in sentence
    assert sentence.startswith("The model is confident about 3 of 4 items.")


def test_unanswered_and_unfamiliar_items_are_counted():
    predicted = pd.DataFrame({"prediction": ["a", "a", None], "confidence": 0.97, "familiar": [False, False, True]})
    assert describe_predictions(predicted, "item").endswith(
        "classifies 2 as 'a'. It leaves 1 unanswered, for lack of confidence. 2 are unlike the training items."
    )
    assert "97%" not in describe_predictions(predicted[:1], "item")
