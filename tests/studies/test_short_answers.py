"""The first sentence of a comparison, a tuning or a sharing is the whole answer."""

import re

import numpy as np
import pytest

import simlearn as sl
from tests.problems import blobs, two_halves, xor


def sentences(result):
    """Each has at most two numbers, and at most two follow the answer."""
    found = re.split(r"(?<=\.) (?=[A-Z])", result.summary)
    assert len(found) <= 3
    for sentence in found:
        assert len(re.findall(r"\d[\d.,]*", re.sub(r"'\w+'", "", sentence))) <= 2, sentence
    return found


def compared(views, y):
    datasets = {name: sl.Dataset.from_items(view, y) for name, view in zip("ab", views, strict=True)}
    return sl.compare_similarities(datasets, n_landmarks=5, cv=3)


def test_the_best_similarity_and_the_mix_are_in_one_sentence():
    X, y = blobs(60)
    first = sentences(compared([X, np.random.default_rng(0).normal(size=X.shape)], y))[0]
    assert first.startswith("Use 'a'")
    assert first.endswith("their mix is not significantly better.")


def test_a_winning_mix_is_stated_beside_the_best_single_one():
    result = compared(*two_halves(200))
    first = sentences(result)[0]
    assert first.startswith("Use their mix")
    assert f"{result.goodness['mix'].score:.1%}" in first
    assert repr(result.best) in first


def test_noise_is_answered_for_the_mix_too():
    result = compared(np.random.default_rng(0).normal(size=(2, 60, 2)), np.arange(60) % 2)
    assert sentences(result)[0] == "None of the 2 similarities is shown to beat chance, nor is their mix."


@pytest.mark.parametrize(("width", "answer"), [(0.001, "Tuning helps: use width = 0.7,"), (0.6, "Keep width = 0.6:")])
def test_tuning_says_which_value_to_use(width, answer):
    data = sl.Dataset.from_items(*xor(80), similarity_params={"width": width, "standardize": False})
    assert sentences(sl.tune_similarity(data, values=[0.7]))[0].startswith(answer)


def test_sharing_gives_its_score_with_its_finding():
    result = sl.share_landmarks(sl.Dataset.from_items(*blobs(60, classes=3)), counts=[3], n_landmarks=3, cv=2)
    assert f"{result.balanced_accuracy['joint']:.1%}" in sentences(result)[0]
