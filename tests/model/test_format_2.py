"""Every later release must open these files and give these predictions. Never write them again: add others."""

import json
from pathlib import Path

import numpy as np
import pytest

import simlearn as sl

FOLDER = Path(__file__).with_name("format_2")
CASES = json.loads((FOLDER / "predictions.json").read_text(encoding="utf-8"))
NUMBERS = json.loads((FOLDER / "numbers.json").read_text(encoding="utf-8"))


@pytest.mark.parametrize("name", CASES)
def test_a_saved_model_predicts_and_judges_as_it_did(name):
    case, model = CASES[name], sl.load_model(FOLDER / f"{name}.simlearn")
    predicted = model.predict(FOLDER / case["new"])
    for column in ("id", "prediction", "familiar"):
        assert predicted[column].tolist() == case[column]
    np.testing.assert_allclose(predicted["confidence"], case["confidence"], rtol=1e-7)
    assert model.per_class["recall"].tolist() == case["recall"]


@pytest.mark.parametrize("name", NUMBERS)
def test_a_saved_regressor_predicts_as_it_did(name):
    case, model = NUMBERS[name], sl.load_model(FOLDER / f"{name}.simlearn")
    predicted = model.predict(FOLDER / case["new"])
    assert (predicted["id"].tolist(), predicted["familiar"].tolist()) == (case["id"], case["familiar"])
    for column in ("prediction", "lower", "upper"):
        np.testing.assert_allclose(predicted[column], case[column], rtol=1e-7)
    assert model.r2 == case["r2"]
