"""Each similarity against an independent computation."""

import itertools
import tracemalloc

import networkx as nx
import numpy as np
import pandas as pd
import pytest
from scipy import sparse, stats
from scipy.optimize import linprog
from scipy.spatial.distance import cdist, pdist
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.metrics import pairwise
from sklearn.preprocessing import StandardScaler

from simlearn.errors import InputError
from simlearn.similarities import Nodes, fit_measure, strings


def matrix(name, items, new=None, **params):
    measure = fit_measure(name, items, params)
    return measure.compare(measure.prepare(items if new is None else new), measure.prepare(items))


def by_loop(function, items, new=None):
    return np.array([[function(a, b) for b in items] for a in (items if new is None else new)])


@pytest.fixture
def rng():
    return np.random.default_rng(0)


@pytest.mark.parametrize("width", [3, 40])
@pytest.mark.parametrize(
    ("name", "oracle"),
    [
        ("rbf", lambda a, b: pairwise.rbf_kernel(a, b, gamma=0.5 / pdist(b).mean() ** 2)),
        ("laplacian", lambda a, b: pairwise.laplacian_kernel(a, b, gamma=1 / pdist(b, "cityblock").mean())),
        ("linear", pairwise.linear_kernel),
        ("polynomial", pairwise.polynomial_kernel),
        ("tanh", lambda a, b: pairwise.sigmoid_kernel(a, b, coef0=0)),
        ("manhattan", pairwise.manhattan_distances),
    ],
)
def test_defaults_work_on_columns_standardised_by_the_training_rows(name, oracle, width, rng):
    train, new = rng.normal(50, rng.uniform(0.1, 100, width), (2, 25, width))
    scaler = StandardScaler().fit(train)
    expected = oracle(scaler.transform(new), scaler.transform(train))
    np.testing.assert_allclose(matrix(name, train, new), expected, atol=1e-10)


def test_cosine_takes_the_rows_as_they_are(rng):
    rows = rng.normal(1, 1, (9, 5))
    rows[3] = 0
    np.testing.assert_allclose(matrix("cosine", rows), pairwise.cosine_similarity(rows), atol=1e-12)


def test_embeddings_are_not_standardised(rng):
    rows = rng.normal(1, 1, (9, 5))
    np.testing.assert_allclose(matrix("linear", pd.DataFrame({"vector": list(rows)})), rows @ rows.T)


def test_rbf_keeps_its_digits_far_from_the_origin(rng):
    rows = rng.normal(size=(9, 30))
    expected = pairwise.rbf_kernel(rows, gamma=0.5 / 25)
    np.testing.assert_allclose(matrix("rbf", rows + 1e8, width=5, standardize=False), expected, atol=1e-7)


@pytest.mark.parametrize("name", ["rbf", "laplacian", "manhattan", "cosine", "tanimoto", "gower", "intersection"])
def test_sparse_rows_give_what_dense_ones_do(name):
    rows = sparse.random_array((12, 30), density=0.3, rng=0)
    expected = matrix(name, rows.toarray())
    np.testing.assert_allclose(matrix(name, rows), expected, atol=1e-7)
    np.testing.assert_allclose(matrix(name, rows, new=rows.toarray()), expected, atol=1e-7)


def test_tanimoto_is_jaccard_on_bits(rng):
    bits = rng.random((10, 40)) < 0.3
    np.testing.assert_allclose(matrix("tanimoto", bits), 1 - cdist(bits, bits, "jaccard"))


def test_gower_matches_many_categories_as_it_does_few():
    table = pd.DataFrame({"many": [f"c{n % 50}" for n in range(200)], "few": [f"c{n % 3}" for n in range(200)]})
    expected = by_loop(lambda a, b: ((a - b) % 50 == 0) / 2 + ((a - b) % 3 == 0) / 2, range(200))
    np.testing.assert_array_equal(matrix("gower", table), expected)


def test_gower_averages_over_the_columns_that_both_rows_have(rng):
    table = pd.DataFrame({"x": rng.normal(size=15), "c": rng.choice(list("abc"), 15), "z": rng.integers(0, 90, 15)})
    table = table.mask(rng.random(table.shape) < 0.3)

    def gower(a, b):
        shared = [name for name in table if pd.notna(a[name]) and pd.notna(b[name])]
        scores = [a[n] == b[n] if n == "c" else 1 - abs(a[n] - b[n]) / np.ptp(table[n].dropna()) for n in shared]
        return np.mean(scores) if scores else 0

    np.testing.assert_allclose(matrix("gower", table), by_loop(gower, table.to_dict("records")), atol=1e-12)


def levenshtein(a, b):
    above = list(range(len(b) + 1))
    for i, x in enumerate(a, 1):
        line = [i]
        for j, y in enumerate(b, 1):
            line.append(min(above[j] + 1, line[-1] + 1, above[j - 1] + (x != y)))
        above = line
    return above[-1]


def test_edit_distance(rng):
    words = ["".join(rng.choice(list("abé"), size)) for size in range(9)]
    np.testing.assert_array_equal(matrix("edit", words), by_loop(levenshtein, words))
    relative = by_loop(lambda a, b: levenshtein(a, b) / max(len(a), len(b), 1), words)
    np.testing.assert_allclose(matrix("edit", words, relative=True), relative)


@pytest.mark.parametrize("k", [1, 3, 6])
@pytest.mark.parametrize("per_batch", [10**6, 50], ids=["one pass", "several"])
def test_kmer_overlap_counts_the_unseen_kmers_of_new_strings(k, per_batch, rng, monkeypatch):
    monkeypatch.setattr(strings, "_KMERS_PER_BATCH", per_batch)
    train = ["".join(rng.choice(list("ACGT"), size)) for size in range(20, 28)]
    new = [train[0][:15].lower() + "NNXY" * 2, "", train[1][3:]]

    def jaccard(*strings):
        a, b = ({string.upper()[i : i + k] for i in range(len(string) - k + 1)} for string in strings)
        return len(a & b) / len(a | b)

    np.testing.assert_allclose(matrix("kmer", train, new, k=k, canonical=False), by_loop(jaccard, train, new))
    as_in_a_file = strings.kmer_sets(np.array(train, dtype=object), k)
    np.testing.assert_allclose(strings.kmer_overlaps(np.array(new), as_in_a_file, k), by_loop(jaccard, train, new))


def test_kmers_of_long_strings_are_never_all_in_memory(rng, monkeypatch):
    monkeypatch.setattr(strings, "_KMERS_PER_BATCH", 10_000)
    sequences = ["".join(rng.choice(list("ACGT"), 5_000)) for _ in range(40)]
    tracemalloc.start()
    matrix("kmer", sequences, k=15)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 24 * 40 * 5_000  # the sets of both sides would take 32 bytes a letter


def test_kmers_are_longer_for_a_smaller_alphabet(rng):
    dna, protein = (["".join(rng.choice(list(x), 300)) for _ in range(5)] for x in ("ACGT", "ACDEFGHIKLMNPQRSTVWY"))
    assert (fit_measure("kmer", dna).params, fit_measure("kmer", protein).params) == (
        {"k": 6, "canonical": True},
        {"k": 3},
    )


def test_tfidf():
    texts, new = ["the cat sat", "The dog sat down", "my cat, my rules", ""], ["cat and dog", "nothing known"]
    weighting = TfidfVectorizer().fit(texts)
    expected = pairwise.cosine_similarity(weighting.transform(new), weighting.transform(texts))
    np.testing.assert_allclose(matrix("tfidf", texts, new), expected)


def warping_distance(a, b, window):
    cost = np.full((len(a) + 1, len(b) + 1), np.inf)
    cost[0, 0] = 0
    for i, j in itertools.product(range(len(a)), range(len(b))):
        if -window - max(0, len(a) - len(b)) <= j - i <= window + max(0, len(b) - len(a)):
            cost[i + 1, j + 1] = (a[i] - b[j]) ** 2 + min(cost[i, j], cost[i, j + 1], cost[i + 1, j])
    return np.sqrt(cost[-1, -1])


@pytest.mark.parametrize("window", [0, 1, 3, 10**12])
@pytest.mark.parametrize("lengths", [[12] * 5, [12, 7, 9, 1, 12]])
def test_dtw(window, lengths, rng):
    series = [rng.normal(size=length) for length in lengths]
    expected = by_loop(lambda a, b: warping_distance(a, b, window), series)
    np.testing.assert_allclose(matrix("dtw", series, window=window), expected)


def test_dtw_interpolates_inner_gaps_and_drops_trailing_ones():
    assert matrix("dtw", [[0, np.nan, 2, np.nan], [0, 1, 2, 2], [0, 1, 2, 5]], window=0)[0].tolist() == [0, 0, 3]


def test_emd_between_histograms(rng):
    counts, bins = rng.integers(0, 9, (6, 11)), np.arange(11)
    expected = by_loop(lambda a, b: stats.wasserstein_distance(bins, bins, a, b), counts)
    np.testing.assert_allclose(matrix("emd", counts), expected, atol=1e-12)


def test_emd_between_images_solves_the_transport_problem(rng):
    images = rng.integers(0, 5, (4, 3, 4))
    pixels = list(itertools.product(range(3), range(4)))
    margins = np.vstack([np.kron(np.eye(12), np.ones(12)), np.kron(np.ones(12), np.eye(12))])

    def cost(a, b):
        masses = np.append(a / a.sum(), b / b.sum())
        return linprog(cdist(pixels, pixels).ravel(), A_eq=margins, b_eq=masses).fun

    np.testing.assert_allclose(matrix("emd", images), by_loop(cost, images), atol=1e-8)
    np.testing.assert_allclose(matrix("emd", images.reshape(4, 12), image_width=4), matrix("emd", images))


def test_emd_tells_flattened_images_from_histograms(rng):
    centres = rng.uniform(1, 7, (30, 2, 1))
    blobs = np.exp(-((np.indices((8, 8)).reshape(2, 64) - centres) ** 2).sum(axis=1) / 4)
    bumps = np.exp(-((np.arange(64) - 8 * centres[:, 0]) ** 2) / 50)
    for rows, width in ((blobs, 8), (bumps, 1)):
        measure = fit_measure("emd", rows)
        assert (measure.params, measure.costly) == ({"image_width": width}, width == 8)


def test_histogram_intersection(rng):
    counts = rng.integers(0, 9, (6, 11))
    expected = by_loop(lambda a, b: np.minimum(a / a.sum(), b / b.sum()).sum(), counts)
    np.testing.assert_allclose(matrix("intersection", counts), expected)


def test_a_negative_bin_is_refused():
    with pytest.raises(InputError, match="Item 2 has -1 in column 1"):
        matrix("emd", [[1, 2], [-1, 3]])


@pytest.fixture
def graph(rng):
    graph = nx.gnp_random_graph(14, 0.15, seed=1)
    nx.set_edge_attributes(graph, {edge: rng.uniform(1, 3) for edge in graph.edges}, "weight")
    return graph


def test_shared_neighbours_ignore_direction_and_weight(graph):
    circles = [{node, *graph[node]} for node in graph]
    expected = by_loop(lambda a, b: len(a & b) / np.sqrt(len(a) * len(b)), circles)
    np.testing.assert_allclose(matrix("shared-neighbours", sparse.triu(nx.to_scipy_sparse_array(graph))), expected)


@pytest.mark.parametrize("weighted", [False, True])
def test_shortest_paths_run_through_nodes_outside_the_subset(graph, weighted):
    nodes = Nodes.of(nx.to_scipy_sparse_array(graph))
    expected = nx.floyd_warshall_numpy(graph, weight="weight" if weighted else None)
    assert np.isinf(expected).any()
    np.testing.assert_allclose(matrix("shortest-path", nodes[:4], nodes[4:], weighted=weighted), expected[4:, :4])
