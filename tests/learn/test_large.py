import numpy as np
import pytest

import simlearn as sl
from simlearn.learn import final_fit
from simlearn.learn.validation import ValidationFold
from tests.problems import blobs


@pytest.mark.parametrize("spread", [0.9, 3.0])
def test_past_the_memory_limit_the_fit_is_nearly_that_of_all_rows(monkeypatch, spread):
    X, y = blobs(22_000, classes=3, spread=spread)
    model = sl.LandmarkClassifier(n_landmarks=8, sampler="random", transfer=None, C=1)
    exact = model.fit(X[:20_000], y[:20_000]).decision_function(X[20_000:])

    sizes, embed_rows = [], ValidationFold.embed_rows
    monkeypatch.setattr(final_fit, "_MOST_CELLS", 8 * 6_000)
    monkeypatch.setattr(final_fit, "_LEAST_SAMPLE", 0)
    monkeypatch.setattr("simlearn.data.sources.cells._ROWS_PER_BATCH", 1_000)
    monkeypatch.setattr(ValidationFold, "embed_rows", lambda *given: sizes.append(len(given[2])) or embed_rows(*given))
    thinned = model.fit(X[:20_000], y[:20_000]).decision_function(X[20_000:])
    assert 5_500 < max(sizes) < 6_500
    assert np.corrcoef(exact.ravel(), thinned.ravel())[0, 1] > 0.995
    assert np.mean(exact.argmax(axis=1) == thinned.argmax(axis=1)) > 0.97
