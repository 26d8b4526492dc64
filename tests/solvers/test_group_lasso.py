import numpy as np
import pytest
from sklearn.linear_model import MultiTaskLasso

from simlearn.solvers.elimination import elimination_order, exchanged
from simlearn.solvers.group_lasso import GroupLasso


def regression(rows, outputs, seed, features=15):
    rng = np.random.default_rng(seed)
    X = rng.normal(size=(rows, features)) + rng.normal(size=(rows, 1))
    return X, X[:, :4] @ rng.normal(size=(4, outputs)) + rng.normal(size=(rows, outputs))


def block(X, Y):
    return X.T @ X / len(X), X.T @ Y / len(X)


@pytest.mark.parametrize(("rows", "outputs"), [(60, 1), (60, 3), (10, 3)])
def test_the_path_is_scikit_learns(rows, outputs):
    X, Y = regression(rows, outputs, 0)
    solver = GroupLasso([block(X, Y)], tol=1e-7)
    assert not solver.solve(solver.largest_penalty).any()
    for penalty in solver.largest_penalty * np.array([0.9, 0.3, 0.05]):
        expected = MultiTaskLasso(penalty, fit_intercept=False, tol=1e-12, max_iter=100_000).fit(X, Y).coef_.T
        found = solver.solve(penalty)
        assert 0 < found.any(axis=1).sum() == expected.any(axis=1).sum() < X.shape[1]
        np.testing.assert_allclose(found, expected, atol=1e-5)


def test_tasks_with_rows_of_their_own_match_proximal_gradient():
    tasks, penalty = [regression(40, 2, 1), regression(25, 1, 2)], 0.4
    expected = np.zeros((15, 3))
    for _ in range(3000):
        parts = zip(tasks, np.hsplit(expected, [2]), strict=True)
        moved = expected - 0.03 * np.hstack([X.T @ (X @ W - Y) / len(X) for (X, Y), W in parts])
        expected = moved * np.maximum(0, 1 - 0.03 * penalty / np.linalg.norm(moved, axis=1, keepdims=True))
    found = GroupLasso([block(*task) for task in tasks], tol=1e-7).solve(penalty)
    assert 0 < found.any(axis=1).sum() < 15
    assert (found.any(axis=1) == found.all(axis=1)).all()
    np.testing.assert_allclose(found, expected, atol=1e-5)


def test_elimination_matches_refitting_without_each_feature():
    tasks, left = [regression(40, 2, 1), regression(25, 1, 2)], [0, 2, 3, 7, 9, 12]

    def error(kept):
        return sum(((Y - X[:, kept] @ np.linalg.lstsq(X[:, kept], Y)[0]) ** 2).sum() / len(X) for X, Y in tasks)

    for gone, cost in zip(*elimination_order([block(*task) for task in tasks], np.array(left)), strict=True):
        rises = {one: error([other for other in left if other != one]) - error(left) for one in left}
        assert gone == min(rises, key=rises.get)
        assert cost == pytest.approx(rises[gone], rel=1e-5)
        left.remove(gone)
    assert not left


def test_an_exchange_takes_the_best_replacement_and_spares_what_may_not_go():
    (X, Y), features = regression(40, 2, 1), np.arange(15)
    best = min(range(1, 14), key=lambda one: np.linalg.lstsq(X[:, [one, 14]], Y)[1].sum())
    is_kept = features >= 13
    found = exchanged([block(X, Y)], is_kept, may_go=features == 13, may_come=~is_kept & (features > 0))
    assert best != 13
    assert np.flatnonzero(found).tolist() == [best, 14]
