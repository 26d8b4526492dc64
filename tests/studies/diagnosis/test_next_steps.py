"""Each cause is planted, and must be the only one named."""

import numpy as np
import pytest
from scipy.spatial.distance import cdist
from sklearn.datasets import make_circles

import simlearn as sl
from simlearn.studies.diagnosis import alternatives
from simlearn.studies.diagnosis.run import diagnose_study
from simlearn.studies.goodness.study import GoodnessStudy
from tests.problems import blobs, gaussian, noise, xor

matrix, items = sl.Dataset.from_matrix, sl.Dataset.from_items
X, Y = blobs(80)


def only_step(data, **options):
    found = sl.diagnose(data, **options)
    [step] = found.steps
    assert found.next_steps == (step.sentence,)
    return step


def links(within, across, n=200):
    y = np.arange(n) % 2
    upper = np.triu(np.random.default_rng(0).random((n, n)) < np.where(y[:, None] == y, within, across), 1)
    return matrix(1.0 * (upper + upper.T), y)


@pytest.mark.parametrize(
    ("data", "kind"),
    [
        (matrix(cdist(X, X), Y, kind="similarity"), "distance"),
        (matrix(gaussian(X), Y, kind="distance"), "similarity"),
        (items(X[:40], Y[:40], similarity=lambda a, b: abs(a - b).sum(), kind="similarity"), "distance"),
    ],
)
def test_the_wrong_kind(data, kind):
    step = only_step(data)
    assert (step.cause, step.options) == ("kind", {"kind": kind})
    assert step.sentence.endswith(f"set kind to {kind!r}.")
    assert sl.check_goodness(data).notes[0].endswith(f"set kind to {kind!r}.")


def test_a_width_too_large_needs_no_step_since_sharpening_undoes_it():
    found = sl.diagnose(items(*xor(100), similarity_params={"width": 3000}))
    assert (found.verdict, found.steps) == ("good", ())


def test_a_width_that_is_far_too_small():
    step = only_step(items(*xor(100), similarity_params={"width": 0.001}))
    assert (step.cause, "too small" in step.sentence) == ("width", True)
    assert sl.check_goodness(items(*xor(100), **step.options)).verdict == "good"


def test_a_better_similarity_is_found_on_a_sample_of_large_data(monkeypatch):
    monkeypatch.setattr(alternatives, "_LEAST_ITEMS", 60)
    monkeypatch.setattr(alternatives, "_MOST_ITEMS", 60)
    rings = make_circles(120, noise=0.05, factor=0.4, random_state=0)
    step = only_step(items(*rings, similarity="cosine", groups=np.arange(120) // 2))
    assert (step.cause, "sample of 60 items" in step.sentence) == ("similarity", True)
    assert sl.check_goodness(items(*rings, **step.options)).verdict == "good"


def test_a_gain_that_one_try_would_prove_is_not_enough_after_many():
    before = GoodnessStudy(matrix(noise(80), Y)).predictions
    after = GoodnessStudy(matrix(gaussian(blobs(80, spread=2.2)[0]), Y)).predictions
    assert alternatives._is_worth_advising(before, after, tried=1)
    assert not alternatives._is_worth_advising(before, after, tried=1000)


def test_classes_that_merge_are_named_and_their_items_are_not_accused():
    points, y = blobs(360, classes=3, spread=0.5)
    found = sl.diagnose(matrix(gaussian(points), np.where((y == 2) & (np.arange(360) % 2 == 0), 3, y)))
    assert [step.cause for step in found.steps] == ["merge"]
    assert "confuses '2' and '3'" in found.next_steps[0]
    assert found.suspects.empty


def test_too_few_labels_or_groups():
    points, y = blobs(80, spread=0.4)
    assert only_step(matrix(gaussian(points[:8]), y[:8])).cause == "few labels"
    step = only_step(matrix(gaussian(points), y, groups=np.arange(80) // 20))
    assert (step.cause, "4 groups" in step.sentence) == ("few groups", True)


def test_a_very_sparse_similarity():
    # Its few links make small islands of one class, which is just what replicates look like.
    assert [step.cause for step in sl.diagnose(links(0.008, 0)).steps] == ["sparse", "replicates"]


def test_wrong_labels_are_told_from_classes_that_overlap():
    points, y = blobs(240, spread=0.6)
    is_flipped = np.random.default_rng(0).permutation(240) < 60
    assert only_step(matrix(gaussian(points), y ^ is_flipped)).cause == "mislabels"
    overlapping = sl.diagnose(matrix(gaussian(blobs(240, spread=3.5)[0], width=5), y))
    assert (overlapping.verdict, [step.cause for step in overlapping.steps]) == ("weak", ["none"])


def test_noise_gets_no_advice():
    tables = [items(np.random.default_rng(seed).normal(size=(120, 3)), np.arange(120) % 2) for seed in (1, 2)]
    matrices = [matrix(noise(120, classes), np.arange(120) % classes) for classes in (2, 3, 4)]
    for data in (*tables, *matrices, links(0.008, 0.008)):
        step = only_step(data)
        assert (step.cause, step.options) == ("none", {})
        assert step.sentence.startswith("No cause was found")


def test_a_page_that_holds_only_the_matrix_of_a_costly_similarity_gets_the_same_step():
    data = items(X[:40], Y[:40], similarity=lambda a, b: abs(a - b).sum())
    study = GoodnessStudy(GoodnessStudy(data).data)
    assert diagnose_study(study, loaded=data).steps == sl.diagnose(data).steps


def test_progress_only_moves_forward():
    shares = []
    sl.diagnose(matrix(cdist(X, X), Y), progress=lambda share, _: shares.append(share))
    assert shares == sorted(shares)
    assert 0 <= shares[0] < shares[-1] <= 1


def test_a_weak_verdict_that_could_be_anything_asks_for_labels():
    points, y = blobs(60, spread=3.0)
    data = matrix(gaussian(points, width=5), y)
    result = sl.check_goodness(data)
    assert (result.verdict, result.balanced_error >= 0.25) == ("weak", True)
    assert only_step(data).cause == "few labels"
