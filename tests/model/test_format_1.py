"""Every later release must open these files and give these predictions. Never write them again: add others."""

import json
import zipfile
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from scipy import sparse

import simlearn as sl
from simlearn.similarities import SIMILARITIES

FOLDER = Path(__file__).with_name("format_1")
CASES = json.loads((FOLDER / "predictions.json").read_text(encoding="utf-8"))


def by_record(a, b, offsets):
    """Uses a value of each type that the file can hold."""
    parts = [a["size"] - b["size"], len(a["tags"] ^ b["tags"]), len(a["keys"] ^ b["keys"]), a["raw"][0] - b["raw"][0]]
    parts += [(a["day"] - b["day"]).days, a["pair"][1][0] - b["pair"][1][0], a["row"]["x"] - b["row"]["x"]]
    parts += [(a["vector"] - b["vector"]).sum(), (a["sparse"] - b["sparse"]).sum(), np.isinf(b["far"])]
    return float(np.abs(parts) @ offsets)


def record(n):
    plain = {"size": n / 3, "tags": {n % 2, "a"}, "keys": frozenset([n % 3]), "raw": bytes([n]), "far": np.inf}
    others = {"pair": (None, [n]), "day": pd.Timestamp(2024, 1, 1 + n), "row": pd.Series({"x": n, "y": "text"})}
    return plain | others | {"vector": np.full(2, n, "f4"), "sparse": sparse.csr_array([[0.0, n]])}


FUNCTIONS = {"functions": {"similarity": by_record, "transfer": np.cbrt}}


def new_items(case):
    return [[record(n) for n in (1, 6, 13)]] if case["new"] is None else [FOLDER / name for name in case["new"]]


@pytest.mark.parametrize("name", CASES)
def test_a_saved_model_predicts_as_it_did(name):
    case = CASES[name]
    predicted = sl.load_model(FOLDER / f"{name}.simlearn", **FUNCTIONS.get(name, {})).predict(*new_items(case))
    assert predicted["id"].tolist() == case["id"]
    assert list(map(repr, predicted["prediction"].tolist())) == list(map(repr, case["prediction"]))
    np.testing.assert_allclose(predicted["confidence"], case["confidence"], rtol=1e-7)


def test_every_named_similarity_has_a_saved_model():
    stored = set()
    for file in FOLDER.parent.glob("format_*/*.simlearn"):
        with zipfile.ZipFile(file) as archive:
            views = json.loads(archive.read("model.json"))["views"]
        stored |= {(view["similarity"] or {}).get("name") for view in views}
    assert stored >= set(SIMILARITIES.names)
