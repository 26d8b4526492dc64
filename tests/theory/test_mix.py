import numpy as np
import pytest
from scipy.optimize import linprog

from simlearn.theory.mix import fit_mix, minimise_mixed_hinge
from tests.problems import gaussian, noise, two_halves


def primal_optimum(scores, signs, weights, penalty, fixed=None):
    count, tasks, n = scores.shape
    offsets = np.kron(np.eye(tasks), np.ones((n, 1)))
    margins = signs.reshape(-1, 1) * np.hstack([scores.reshape(count, -1).T, offsets])
    slopes = [(0, None)] * count if fixed is None else [(slope, slope) for slope in fixed]
    return linprog(
        np.concatenate([np.full(count, penalty), np.zeros(tasks), weights.ravel()]),
        A_ub=-np.hstack([margins, np.eye(tasks * n)]),
        b_ub=-np.ones(tasks * n),
        bounds=slopes + [(None, None)] * tasks + [(0, None)] * (tasks * n),
    ).fun


@pytest.mark.parametrize("penalty", [0.01, 0.1])
def test_the_mixing_step_solves_its_program(penalty):
    rng = np.random.default_rng(0)
    signs, weights = rng.choice([-1.0, 1.0], (3, 40)), rng.dirichlet(np.ones(120)).reshape(3, 40)
    scores = rng.normal(size=(4, 3, 40)) + np.array([1, 0.6, 0, -1])[:, None, None] * signs + [[2], [0], [-1]]
    found = minimise_mixed_hinge(scores, signs, weights, penalty)
    assert found[0] > 0 == found[3]
    best = primal_optimum(scores, signs, weights, penalty)
    assert primal_optimum(scores, signs, weights, penalty, found) == pytest.approx(best)


def weights_of(matrices, y):
    start, n = np.full(len(matrices), 1 / len(matrices)), len(y)
    return fit_mix(matrices.__getitem__, start, 2.0 * y[None] - 1, np.arange(n) % 4, np.ones(n))


def test_both_halves_are_kept_and_useless_similarities_are_not():
    views, y = two_halves(200, useless=5)
    weights = weights_of([*map(gaussian, views), noise(200), np.full((200, 200), 0.5), 0.01 * noise(200, 1)], y)
    assert weights.sum() == pytest.approx(1)
    assert weights[:2].min() > 0.3
    assert weights[2:].sum() < 0.1


def test_a_narrow_similarity_gets_the_weight_that_makes_up_for_it():
    views, y = two_halves(200)
    wide, narrow = weights_of([gaussian(views[0]), gaussian(views[1]) / 10], y)
    assert 6 < narrow / wide < 16


def test_constant_similarities_still_give_a_mix():
    assert weights_of([np.zeros((20, 20)), np.ones((20, 20))], np.arange(20) // 10).sum() == pytest.approx(1)
