from types import SimpleNamespace

import numpy as np
import pytest

from simlearn.learn.choosing import Difference, best, choose


def wrong_on(rows, size=100):
    return SimpleNamespace(errors=np.isin(np.arange(size), rows) / size)


def test_the_standard_error_is_mcnemars():
    found = Difference.between(wrong_on(range(10)).errors, wrong_on(range(6, 30)).errors)
    only_first, only_second = 6, 20
    assert found.gain == pytest.approx(0.14)
    assert (found.gain / found.standard_error) ** 2 == pytest.approx((only_second - only_first) ** 2 / 26)


def test_a_gain_in_one_group_is_one_observation():
    errors, others = wrong_on([]).errors, wrong_on(range(10)).errors
    assert Difference.between(errors, others).is_clear(2)
    assert not Difference.between(errors, others, np.arange(100) // 10).is_clear(2)


def test_the_first_stands_unless_it_is_clearly_beaten():
    simple, lucky, better = wrong_on(range(20)), wrong_on(range(20, 37)), wrong_on(range(8))
    assert best([simple, lucky]) is lucky
    assert choose([simple, lucky]) is simple
    assert choose([simple, lucky, better], 2.0) is lucky
    assert choose([simple, better]) is better


def test_a_gain_that_is_real_but_tiny_does_not_count():
    simple, better = wrong_on(range(30), 10_000), wrong_on([], 10_000)
    assert Difference.between(better.errors, simple.errors).is_clear(5)
    assert choose([simple, better]) is simple


def test_a_loss_is_negligible_only_if_it_is_shown_to_be():
    assert Difference(0.002, 0.003).is_negligible
    assert not Difference(0.0, 0.02).is_negligible
    assert not Difference(0.006, 0.0).is_negligible
