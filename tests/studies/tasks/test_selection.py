import numpy as np
import pytest

from simlearn.studies.tasks.sharing import gains, select

RNG = np.random.default_rng(0)


def moments(X, Y):
    return X.T @ X, X.T @ Y


def test_a_gain_is_the_fall_in_squared_error_on_refitting():
    task = [(RNG.normal(size=(rows, 6)), RNG.normal(size=(rows, outputs))) for rows, outputs in ((30, 2), (20, 1))]

    def error(features):
        return sum(np.linalg.lstsq(X[:, features], Y)[1].sum() for X, Y in task)

    found = gains([moments(*own) for own in task], np.isin(np.arange(6), [1, 4]))
    others = [0, 2, 3, 5]
    assert found[others] == pytest.approx([error([1, 4]) - error([1, 4, other]) for other in others])


def test_an_early_choice_gives_way_to_a_better_pair():
    """Feature 0 is the best alone, but 1 and 2 make up the target exactly."""
    a, b, noise = RNG.normal(size=(3, 200))
    X = np.column_stack([a + b + 0.5 * noise, a, b])
    one, two = select([[moments(X, (a + b)[:, None])]], np.ones(3, dtype=bool), [1, 2])
    assert (one.tolist(), two.tolist()) == ([[True, False, False]], [[False, True, True]])
