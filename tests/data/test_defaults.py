"""Ordinary input gives the right result with no option."""

import io
from functools import partial

import numpy as np
import pandas as pd
import pytest
from scipy.spatial.distance import cdist, euclidean

import simlearn as sl
from tests.problems import blobs, gaussian, noise


def test_depth_of_sequencing_is_no_signal(tmp_path):
    rng, y = np.random.default_rng(0), np.arange(100) % 2
    composition = rng.dirichlet(np.full(300, 0.05))
    counts = pd.DataFrame(
        [rng.multinomial(15_000 if deep else 10_000, rng.dirichlet(500 * composition + 1e-6)) for deep in y]
    )
    counts = counts.rename(index="S{}".format, columns="OTU_{}".format)
    counts.T.rename_axis("#OTU ID").to_csv(tmp_path / "taxa.tsv", sep="\t")
    pd.DataFrame({"id": counts.index, "class": y}).to_csv(tmp_path / "labels.csv", index=False)
    load = partial(sl.load, tmp_path / "taxa.tsv", labels=tmp_path / "labels.csv")
    automatic, raw = (load(**how) for how in ({}, {"similarity_params": {"relative": False}}))
    assert (automatic.measure.name, automatic.measure.params) == ("bray-curtis", {"relative": True})
    assert sl.check_goodness(automatic).balanced_accuracy < 0.65 < 0.95 < sl.check_goodness(raw).balanced_accuracy


def test_a_distance_is_known_by_its_diagonal():
    X, y = blobs(60, spread=0.7)
    for data in (sl.Dataset.from_matrix(cdist(X, X), y), sl.Dataset.from_items(X, y, similarity=euclidean)):
        assert (data.kind, sl.check_goodness(data).verdict) == ("distance", "good")
    assert sl.Dataset.from_matrix(cdist(X, X), y, kind="similarity").kind == "similarity"
    assert sl.Dataset.from_items(X, y, similarity=euclidean, kind="similarity").kind == "similarity"
    assert sl.Dataset.from_matrix(1 - noise(60), y).kind == "distance"

    D = cdist(X, X)
    model = sl.LandmarkClassifier("precomputed", n_landmarks=5).fit(D[:20, :20], y[:20], unlabelled=D[:20, 20:])
    assert model._landmarks.views[0].kind == "distance"


@pytest.mark.parametrize("width", [0.5, 2, 20])
def test_a_similarity_stays_one_when_its_diagonal_is_zero(width):
    X, y = blobs(60, classes=3)
    assert sl.Dataset.from_matrix(gaussian(X, width=width) * (1 - np.eye(60)), y).kind == "similarity"
    assert sl.Dataset.from_matrix(-cdist(X, X), y).kind == "similarity"


def test_a_series_with_the_same_numbers_in_another_order_is_aligned():
    X, y = blobs(30)
    frame, labels = pd.DataFrame(X).sample(frac=1, random_state=0), pd.Series(y)
    data = sl.Dataset.from_items(frame, labels, groups=pd.Series(np.arange(30) // 3), ids=pd.Series(range(30)))
    assert data.labels.tolist() == y[frame.index].tolist()
    assert data.ids.tolist() == list(map(str, frame.index))
    assert pd.crosstab(data.groups, frame.index // 3).max().eq(3).all()
    assert sl.Dataset.from_items(frame[:10], labels).labels.tolist() == y[frame.index[:10]].tolist()
    assert sl.Dataset.from_items(frame.rename(lambda row: row + 100), labels).labels.tolist() == y.tolist()


def test_dna_is_the_same_on_either_strand():
    rng = np.random.default_rng(0)
    genes = ["".join(rng.choice(list("ACGT"), 400)) for _ in range(6)]
    others = [gene[::-1].translate(str.maketrans("ACGT", "ugca")) for gene in genes]
    both = sl.Dataset.from_items(genes + others, None)
    assert both.raw_block(range(6), range(6, 12)).diagonal().tolist() == [1] * 6

    def kmers(gene, k=both.measure.params["k"]):
        words = [gene[start : start + k] for start in range(len(gene) - k + 1)]
        return {min(word, word[::-1].translate(str.maketrans("ACGT", "TGCA"))) for word in words}

    first, second = map(kmers, genes[:2])
    assert both.raw_block([0], [1]) == pytest.approx(len(first & second) / len(first | second))
    one_way = sl.Dataset.from_items(genes + others, None, similarity_params={"canonical": False})
    assert one_way.raw_block([0], [6]) < 0.1
    proteins = ["".join(rng.choice(list("ACDEFGHIKLMNPQRSTVWY"), 400)) for _ in range(6)]
    assert "canonical" not in sl.Dataset.from_items(proteins, None).measure.params

    sl.fit(sl.Dataset.from_items(genes * 4, [0, 1, 1, 0, 1, 0] * 4), cv=2).save(file := io.BytesIO())
    assert sl.load_model(file).predict(others)["prediction"].tolist() == [0, 1, 1, 0, 1, 0]


def test_a_model_refuses_another_function_but_takes_a_noisy_one():
    (X, y), rng = blobs(40), np.random.default_rng(0)

    def sampled(a, b):
        return euclidean(a, b) + 0.01 * rng.normal()

    for function in (euclidean, sampled):
        sl.fit(sl.Dataset.from_items(X, y, similarity=function, kind="distance"), n_landmarks=4).save(
            file := io.BytesIO()
        )
        assert sl.load_model(file, similarity=function).predict(X)["prediction"].eq(y).mean() > 0.9
        with pytest.raises(sl.InputError, match="does not give the values"):
            sl.load_model(file, similarity=lambda a, b, function=function: 1.5 * function(a, b))
