import numpy as np
import pytest
from scipy.optimize import linprog

from simlearn.solvers.capped_hinge import largest_product, project


@pytest.mark.parametrize("scale", [1e-3, 1.0, 1e3])
def test_projection_is_feasible_and_no_member_is_nearer(scale):
    rng = np.random.default_rng(0)
    points, caps = scale * rng.normal(size=(5, 30)), rng.uniform(0, 0.3, (5, 30)) * (rng.random((5, 30)) < 0.8)
    found = project(points, caps, np.ones(5))
    assert np.allclose(found.sum(axis=1), 1, atol=1e-9)
    assert ((found >= 0) & (found <= caps)).all()
    # Optimality: no member lies further than the projection along the residual.
    residuals = points - found
    assert np.allclose(largest_product(residuals, caps), (residuals * found).sum(axis=1))


def test_largest_product_agrees_with_highs():
    rng = np.random.default_rng(1)
    gains, caps = rng.normal(size=(1, 20)), rng.uniform(0, 0.3, (1, 20))
    oracle = linprog(-gains[0], A_eq=np.ones((1, 20)), b_eq=[1], bounds=[(0, cap) for cap in caps[0]])
    assert largest_product(gains, caps)[0] == pytest.approx(-oracle.fun)
