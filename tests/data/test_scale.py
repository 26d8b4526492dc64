import numpy as np
import pytest

from simlearn.data.scale import fit_scale
from simlearn.errors import InputError

VALUES = np.random.default_rng(0).uniform(10, 20, 500)


def test_a_similarity_inside_the_range_is_left_alone():
    values = np.array([-0.2, 0.5, 1 + 1e-9])
    assert fit_scale(values, "similarity")(values).tolist() == [-0.2, 0.5, 1]


@pytest.mark.parametrize(("kind", "ends"), [("similarity", [-1, 1]), ("distance", [1, -1])])
def test_the_range_is_stretched_with_near_as_similar(kind, ends):
    np.testing.assert_allclose(fit_scale(VALUES, kind)(np.array([VALUES.min(), VALUES.max()])), ends)


@pytest.mark.parametrize("kind", ["similarity", "distance"])
@pytest.mark.parametrize("outlier", [1e3, 1e300])
def test_one_outlier_flattens_nothing(kind, outlier):
    scale = fit_scale(np.append(VALUES, outlier), kind)
    assert scale.shape == "soft"
    assert np.ptp(scale(VALUES)) > 1
    assert abs(scale(np.array([outlier]))[0]) == pytest.approx(1, abs=1e-3)


@pytest.mark.parametrize("values", [VALUES - 12, np.append(VALUES, np.zeros(100))])
def test_a_signed_or_sparse_similarity_keeps_its_zero(values):
    assert fit_scale(values, "similarity")(np.zeros(1)) == 0


@pytest.mark.parametrize("choice", ["auto", "linear", "soft"])
@pytest.mark.parametrize("kind", ["similarity", "distance"])
@pytest.mark.parametrize("seed", range(5))
def test_any_map_keeps_the_order_and_the_range(choice, kind, seed):
    rng = np.random.default_rng(seed)
    values = np.sort(rng.standard_t(1 + seed, 300) * 10.0 ** rng.integers(-3, 9) + rng.normal(0, 100))
    mapped = fit_scale(values, kind, choice)(values)
    assert np.abs(mapped).max() <= 1
    assert (np.diff(mapped) * (-1 if kind == "distance" else 1) > 0).all()


@pytest.mark.parametrize("values", [[], [0.0, 0.0], [7.0, 7.0]])
@pytest.mark.parametrize("choice", ["auto", "linear", "soft"])
def test_constant_or_no_values_give_a_usable_map(values, choice):
    assert np.isfinite(fit_scale(np.array(values), "distance", choice)(np.array([0, 7, 9]))).all()


def test_the_formula_shows_the_map():
    assert fit_scale(np.array([2.0, 4.0, 6.0]), "distance").formula == "K = (4 - distance) / 2"


def test_an_unknown_choice_is_refused():
    with pytest.raises(InputError, match="Unknown scale 'log'"):
        fit_scale(VALUES, "distance", "log")
