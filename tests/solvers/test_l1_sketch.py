import numpy as np
import pytest

from simlearn.solvers.l1_hinge import finish_l1_hinge, minimise_l1_hinge
from simlearn.solvers.l1_sketch import L1Sketcher


def problem(rows, columns):
    rng = np.random.default_rng(0)
    X = np.column_stack([np.tanh(rng.normal(size=(rows, columns)) + rng.normal(size=(rows, 1))), np.ones(rows)])
    signs = np.sign(X[:, :2].T - X[:, 2] + 0.3 * rng.normal(size=(2, rows)))
    return X, signs, rng.dirichlet(np.full(rows, 5.0))


@pytest.mark.parametrize("shape", [(200, 20), (60, 300)])
def test_a_sketch_is_near_the_optimum_at_every_radius(shape):
    X, signs, shares = problem(*shape)
    radii, each = np.repeat([1.0, 4.0, 30.0], 2), np.tile(signs, (3, 1))
    dense, _ = L1Sketcher(X, shares).solve(each, radii)
    exact = [minimise_l1_hinge(X * y[:, None], shares, radius).loss for y, radius in zip(each, radii, strict=True)]
    assert np.ptp(exact) > 0.3
    assert np.maximum(0, 1 - each * (dense @ X.T)) @ shares == pytest.approx(exact, abs=0.02)
    assert (np.abs(dense).sum(axis=1) < 1.1 * radii).all()


@pytest.mark.parametrize("shape", [(200, 20), (60, 300)])
@pytest.mark.parametrize("start", ["sketched", "wrong", "empty"])
def test_finishing_reaches_the_optimum_from_any_start(shape, start):
    X, signs, shares = problem(*shape)
    Z = X * signs[0][:, None]
    [dense], [sparse] = L1Sketcher(X, shares).solve(signs[:1], np.array([4.0]))
    margins, support = {
        "sketched": (Z @ dense, sparse != 0),
        "wrong": (2 - Z @ dense, np.arange(X.shape[1]) == 9),
        "empty": (np.full(len(Z), 9.0), np.zeros(X.shape[1], dtype=bool)),
    }[start]
    found = finish_l1_hinge(Z, shares, 4.0, margins, support)
    assert np.abs(found.w).sum() <= 4 + 1e-9
    assert shares @ np.maximum(0, 1 - Z @ found.w) == pytest.approx(minimise_l1_hinge(Z, shares, 4.0).loss, abs=1e-3)
