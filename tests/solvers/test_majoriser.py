import numpy as np
import pytest

from simlearn.solvers.majoriser import Majoriser
from tests.problems import digit_similarities, noise


@pytest.mark.parametrize(
    "A", [digit_similarities(300)[0], noise(300), np.triu(noise(300))], ids=["smooth", "flat", "lopsided"]
)
def test_it_bounds_the_gram_matrix_and_inverts(A):
    found = Majoriser.of(A)
    V = found.directions.T
    M = V * found.levels @ V.T + found.rest * (np.eye(300) - V @ V.T)
    # Above 1 the solver may diverge. The lift triples the lowest level, so a third is as loose as it should get.
    assert 1 / 3 < np.linalg.eigvals(np.linalg.solve(M, A.T @ A)).real.max() <= 1
    rows = np.random.default_rng(0).normal(size=(1, 300))
    assert np.allclose(found.solve_shifted(rows, np.array([[0.3]])) @ (np.eye(300) + 0.3 * M), rows)
