"""The similarities of ecology, chemistry and sensor data, against the libraries of those fields."""

import numpy as np
import pytest
from dtaidistance import dtw_ndim
from rdkit import Chem, DataStructs
from rdkit.Chem import rdFingerprintGenerator
from scipy.spatial.distance import cdist
from scipy.stats import gmean

from simlearn.errors import InputError
from simlearn.similarities import fit_measure, strings

RNG = np.random.default_rng(0)
COUNTS = RNG.poisson(RNG.exponential(2, (9, 30)))
SHARES = COUNTS / COUNTS.sum(axis=1, keepdims=True)
SMILES = ["CCO", "OCC", "CC(=O)Oc1ccccc1C(=O)O", "Cn1cnc2c1c(=O)n(C)c(=O)n2C", "c1ccccc1O", "[Na+].[Cl-]"]


def values(name, items, **params):
    measure = fit_measure(name, items, params)
    return measure.compare(measure.prepare(items), measure.prepare(items))


def log_ratios(rows):
    return np.log(rows / gmean(rows, axis=1, keepdims=True))


@pytest.mark.parametrize(
    ("name", "items", "params", "rows", "metric"),
    [
        ("bray-curtis", COUNTS, {}, COUNTS, "braycurtis"),
        ("bray-curtis", COUNTS, {"relative": True}, SHARES, "braycurtis"),
        ("jaccard", COUNTS, {}, COUNTS > 0, "jaccard"),
        ("aitchison", COUNTS, {}, log_ratios(COUNTS + 1), "euclidean"),
        ("aitchison", COUNTS, {"pseudocount": 0.5}, log_ratios(COUNTS + 0.5), "euclidean"),
        ("aitchison", COUNTS + 3, {}, log_ratios(COUNTS + 3), "euclidean"),
        ("aitchison", SHARES, {}, log_ratios(SHARES + SHARES[SHARES > 0].min() / 2), "euclidean"),
    ],
)
def test_the_distances_between_samples_are_scipys(name, items, params, rows, metric):
    np.testing.assert_allclose(values(name, items, **params), cdist(rows, rows, metric), atol=1e-6)


@pytest.mark.parametrize("name", ["bray-curtis", "jaccard"])
def test_an_empty_sample_is_like_only_another(name):
    assert values(name, np.array([[0, 0], [0, 0], [1, 2]]))[0].tolist() == [0, 0, 1]


def test_a_zero_needs_a_pseudocount():
    with pytest.raises(InputError, match="pseudocount above 0"):
        fit_measure("aitchison", COUNTS + 1).prepare(COUNTS)


@pytest.mark.parametrize(("radius", "bits"), [(2, 2048), (1, 64)])
def test_morgan_and_tanimoto_are_rdkits(radius, bits):
    generator = rdFingerprintGenerator.GetMorganGenerator(radius=radius, fpSize=bits)
    prints = [generator.GetFingerprint(Chem.MolFromSmiles(text)) for text in SMILES]
    expected = [DataStructs.BulkTanimotoSimilarity(own, prints) for own in prints]
    np.testing.assert_allclose(values("morgan", SMILES, radius=radius, bits=bits), expected)
    np.testing.assert_allclose(values("tanimoto", np.array([own.ToList() for own in prints])), expected)


def test_morgan_names_what_it_cannot_read_and_what_it_needs(monkeypatch):
    with pytest.raises(InputError, match=r"Item 2 has 'C1CC'.*items 4\)"):
        values("morgan", ["CCO", "C1CC", "CC", "aspirin"])
    monkeypatch.setattr(strings, "find_spec", lambda _: None)
    with pytest.raises(InputError, match="pip install rdkit"):
        values("morgan", SMILES)


@pytest.mark.parametrize("is_last", [False, True])
def test_dtw_warps_channels_of_any_length_together(is_last):
    series = [RNG.normal(size=(steps, 3)) for steps in (2, 9, 12, 7)]
    expected = [[dtw_ndim.distance(a, b) for b in series] for a in series]
    np.testing.assert_allclose(values("dtw", [own if is_last else own.T for own in series], window=20), expected)


def test_channels_overrules_the_shorter_side_and_cuts_a_flat_row():
    series = RNG.normal(size=(4, 6, 3))
    expected = [[dtw_ndim.distance(a.T, b.T) for b in series] for a in series]
    for items in (series, series.reshape(4, 18)):
        np.testing.assert_allclose(values("dtw", items, window=9, channels=6), expected)
