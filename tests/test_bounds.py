import numpy as np
import pytest

import simlearn as sl
from simlearn import bounds
from simlearn.learn.transfers import FAMILIES


def test_counts_worked_by_hand():
    # ln 20 = 2.9957, ln 10 = 2.3026, ln 200 = 5.2983, ln 800 = 6.6846, ln 32000 = 10.3735
    assert bounds.bbs_theorem_1(gamma=0.5, tau=0.5, delta=0.1) == 396
    assert bounds.bbs_theorem_2(gamma=0.5, tau=0.5, delta=0.01, epsilon_1=0.5) == 5447
    assert bounds.bbs_theorem_4(gamma=0.5, tau=0.5, delta=0.1) == 295
    assert bounds.kj_theorem_2(B=2, lipschitz=3, epsilon_1=0.1, delta=0.1) == 385_034
    assert bounds.kj_theorem_3(B=2, lipschitz=1, epsilon_1=0.1, delta=0.1, family=10) == 265_562


def test_theorem_3_trades_gamma_for_tau():
    near, far = (bounds.bbs_theorem_3(epsilon_0=0.1, gamma=0.2, epsilon_1=0.05, c=c) for c in (2, 8))
    assert (near.epsilon, near.gamma, near.tau) == pytest.approx((0.15, 0.04, 0.1))
    assert far.gamma * far.tau == pytest.approx(near.gamma * near.tau)


@pytest.mark.parametrize("family", list(FAMILIES))
def test_a_net_of_the_stated_size_covers_its_family_and_half_of_it_does_not(family):
    z = np.geomspace(1e-4, 2, 3000)

    def widest_gap(size):
        net = np.array([FAMILIES[family](1000 ** ((k + 0.5) / size))(z) for k in range(size)])
        return max(np.abs(net - FAMILIES[family](slope)(z)).max(axis=1).min() for slope in np.geomspace(1, 1000, 60))

    size = bounds.net_size(family, radius=0.1)
    assert widest_gap(size) <= 0.1 < widest_gap(size // 2)


@pytest.mark.parametrize(
    ("theorem", "arguments", "name"),
    [
        (bounds.bbs_theorem_1, {"gamma": 0, "tau": 0.5, "delta": 0.1}, "gamma"),
        (bounds.bbs_theorem_1, {"gamma": 0.1, "tau": 1.5, "delta": 0.1}, "tau"),
        (bounds.bbs_theorem_4, {"gamma": 0.1, "tau": 0.5, "delta": np.nan}, "delta"),
        (bounds.bbs_theorem_2, {"gamma": 0.1, "tau": 0.5, "delta": 0.1, "epsilon_1": 0.1}, "delta"),
        (bounds.bbs_theorem_3, {"epsilon_0": 0.1, "gamma": 0.1, "epsilon_1": 0.1, "c": 1}, "c"),
        (bounds.bbs_theorem_3, {"epsilon_0": -1, "gamma": 0.1, "epsilon_1": 0.1, "c": 2}, "epsilon_0"),
        (bounds.kj_theorem_2, {"B": 0, "lipschitz": 1, "epsilon_1": 0.1, "delta": 0.1}, "B"),
        (bounds.kj_theorem_3, {"B": 1, "lipschitz": 1, "epsilon_1": 0.1, "delta": 0.1, "family": 0}, "family"),
    ],
)
def test_a_parameter_out_of_range_is_refused_by_name(theorem, arguments, name):
    with pytest.raises(sl.InputError, match=f"^{name} must"):
        theorem(**arguments)


def test_theorem_1_keeps_its_promise_on_a_planted_problem():
    """Half the items are in R, where K is the product of the labels plus noise; elsewhere K says the opposite of a
    coin that each landmark flips. A twentieth of the items get it all backwards, so K is (0.05, 0.3, 0.5)-good."""
    epsilon, gamma, tau, delta = 0.05, 0.3, 0.5, 0.05
    rng = np.random.default_rng(0)

    def draw(n):
        labels = rng.choice([-1, 1], n)
        looks = np.where(rng.permutation(n) < epsilon * n, -labels, labels)
        return labels, looks, rng.permutation(n) < tau * n

    count = bounds.bbs_theorem_1(gamma=gamma, tau=tau, delta=delta)
    landmark_labels, _, in_R = draw(count)
    says = np.where(in_R, landmark_labels, rng.choice([-1, 1], count) * 0.2)

    def embedded(n):
        labels, looks, _ = draw(n)
        return gamma * np.outer(looks, says) + rng.uniform(-0.7, 0.7, (n, count)), labels

    (train, train_labels), (test, test_labels) = embedded(600), embedded(2000)
    proofs_separator = landmark_labels * in_R / in_R.sum()
    assert epsilon <= np.mean(test_labels * (test @ proofs_separator) < gamma / 2) <= epsilon + delta

    # The learner finds such a separator without being told R. The training items' own columns are blank, so that
    # the drawn landmarks alone carry weight.
    model = sl.LandmarkClassifier(
        "precomputed", n_landmarks=None, transfer=None, learner="l1-margin", C=1.3 / gamma, cv=2
    )
    model.fit(np.zeros((600, 600)), train_labels, unlabelled=train)
    margins = test_labels * model.decision_function(np.c_[np.zeros((2000, 600)), test]) * model.l1_margin_[0]
    assert epsilon <= np.mean(margins < gamma / 2) <= epsilon + delta
