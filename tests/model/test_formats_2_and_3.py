"""Every later release must open these files and give these predictions. Never write them again: add others."""

import json
from pathlib import Path

import numpy as np
import pytest

import simlearn as sl


def cases(name):
    files = sorted(Path(__file__).parent.glob(f"format_[2-9]/{name}.json"))
    found = [(file.parent, json.loads(file.read_text(encoding="utf-8"))) for file in files]
    return [pytest.param(folder, name, case, id=name) for folder, own in found for name, case in own.items()]


def is_as_near(predicted, case):
    """A model that was saved without its nearness has none."""
    np.testing.assert_allclose(predicted["nearness"], case.get("nearness", np.nan))
    assert predicted["nearest"].dropna().tolist() == case.get("nearest", [])


@pytest.mark.parametrize(("folder", "name", "case"), cases("predictions"))
def test_a_saved_model_predicts_and_judges_as_it_did(folder, name, case):
    model = sl.load_model(folder / f"{name}.simlearn")
    predicted = model.predict(folder / case["new"])
    for column in ("id", "prediction", "familiar"):
        assert predicted[column].tolist() == case[column]
    np.testing.assert_allclose(predicted["confidence"], case["confidence"], rtol=1e-7)
    assert model.per_class["recall"].tolist() == case["recall"]
    is_as_near(predicted, case)


@pytest.mark.parametrize(("folder", "name", "case"), cases("numbers"))
def test_a_saved_regressor_predicts_as_it_did(folder, name, case):
    model = sl.load_model(folder / f"{name}.simlearn")
    predicted = model.predict(folder / case["new"])
    assert (predicted["id"].tolist(), predicted["familiar"].tolist()) == (case["id"], case["familiar"])
    for column in ("prediction", "lower", "upper"):
        np.testing.assert_allclose(predicted[column], case[column], rtol=1e-7)
    assert model.r2 == case["r2"]
    is_as_near(predicted, case)
