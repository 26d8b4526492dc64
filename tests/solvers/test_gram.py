import numpy as np
import pytest

from simlearn.solvers import squared_hinge
from simlearn.solvers.linear_algebra import add_gram, gram_of, solve_shifted

ROWS = np.random.default_rng(0).normal(size=(9, 4))


@pytest.mark.parametrize("rows", [ROWS, np.asfortranarray(ROWS), ROWS[:, :3], ROWS[:1], ROWS[:, :1]])
def test_rows_of_any_layout_are_added_and_taken_away(rows):
    gram = gram_of(rows)
    add_gram(gram, rows[1:3] if len(rows) > 1 else rows / 2, -1.0)
    kept = np.delete(rows, [1, 2], axis=0) if len(rows) > 1 else rows * 0.75**0.5
    assert np.allclose(np.tril(gram), np.tril(kept.T @ kept))


@pytest.mark.parametrize(("rows", "shift"), [(ROWS, 0.3), (np.ones((2, 4)), 0.0)])
def test_a_system_is_solved_from_the_lower_triangle_even_if_singular(rows, shift):
    whole = rows.T @ rows + shift * np.eye(4)
    assert np.allclose(whole @ solve_shifted(gram_of(rows), shift, whole[0]), whole[0])


@pytest.mark.parametrize("C", [0.1, 100.0])
def test_on_many_rows_with_an_offset_the_squared_hinge_ends_where_its_gradient_is_zero(C):
    rng = np.random.default_rng(1)
    features, weights = 5 + rng.normal(size=(5_000, 40)) / 10, rng.uniform(0.5, 2, 5_000)
    y = np.sign(features[:, 0] - 5.05 + rng.normal(size=5_000) / 50)
    X = squared_hinge.SquaredHinge(features, weights)
    w, scores = X.solve(y, C, np.zeros(len(y)))
    built = np.c_[features - X.mean, np.full(len(y), X.constant)]
    assert np.allclose(scores, built @ w)
    assert np.allclose(w, 2 * C * (weights * y * np.maximum(0, 1 - y * scores)) @ built, atol=1e-4)
