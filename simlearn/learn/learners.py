"""Learners: from features and one-vs-rest signs to a score per task, or from a number to its prediction."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from simlearn.learn.vote import Vote
from simlearn.progress import each, report
from simlearn.registry import Registry
from simlearn.solvers.l1_hinge import minimise_l1_hinge
from simlearn.solvers.l1_sketch import sketch_l1_hinge
from simlearn.solvers.lasso import Lasso
from simlearn.solvers.ridge import Linear, Ridge
from simlearn.solvers.squared_hinge import SquaredHinge
from simlearn.solvers.stumps import StumpBooster, Stumps
from simlearn.solvers.winnow import winnow

_BOOSTING_ROUNDS = 200
_ONLINE_EPOCHS = 20
_MOST_ONLINE_VISITS = 200_000


@dataclass(frozen=True, eq=False)
class Boosted:
    """A vote of stumps per task."""

    tasks: tuple[Stumps, ...]

    def __call__(self, features: np.ndarray) -> np.ndarray:
        return np.column_stack([stumps(features) for stumps in self.tasks])


Scorer = Linear | Boosted | Vote
Fit = Callable[[float], Scorer]
"""C -> the fitted scorer. Calls share their preparation, and may start from the last answer."""


@dataclass(frozen=True, eq=False)
class Problem:
    """Features (rows x d), y (rows x tasks: signs, or a number) and a positive weight per row."""

    features: np.ndarray
    y: np.ndarray
    row_weights: np.ndarray
    seed: int
    guess: np.ndarray | None = None
    """Rough scores, rows x tasks. They may save a learner time, and never change its answer."""

    def tasks(self) -> Iterator[np.ndarray]:
        """Each task's signs, as a step of the fit."""
        for signs in each(list(np.ascontiguousarray(self.y.T))):
            report(0.0, "Solving")
            yield signs

    def centred(self) -> tuple[np.ndarray, np.ndarray]:
        """The features less their mean, and the mean."""
        mean = self.row_weights @ self.features / self.row_weights.sum()
        return self.features - mean, mean

    def with_constant(self) -> np.ndarray:
        """One more feature, always 1, whose weight is the intercept and counts in the L1 norm."""
        return np.column_stack([self.features, np.ones(len(self.features))])


def svm(problem: Problem) -> Fit:
    solver = SquaredHinge(problem.features, problem.row_weights)
    guesses = np.zeros(problem.y.T.shape) if problem.guess is None else problem.guess.T.copy()

    def fit(C: float) -> Linear:
        weights = np.empty((solver.X.shape[1], len(guesses)))
        for task, y in enumerate(problem.tasks()):
            weights[:, task], guesses[task] = solver.solve(y, C, guesses[task])
        return Linear(weights[:-1], solver.intercept(weights))

    return fit


def l1_margin(problem: Problem) -> Fit:
    features, shares = problem.with_constant(), problem.row_weights / problem.row_weights.sum()

    def fit(C: float) -> Linear:
        found = [minimise_l1_hinge(features * y[:, None], shares, C) for y in problem.tasks()]
        weights = np.column_stack([solution.w for solution in found])
        return Linear(weights[:-1], weights[-1])

    return fit


def sketch_l1_margin(Cs: Sequence[float], problem: Problem) -> Fit:
    report(0.0, "Solving")
    signs, features = problem.y.T, problem.with_constant()
    dense = sketch_l1_hinge(features, problem.row_weights, np.tile(signs, (len(Cs), 1)), np.repeat(Cs, len(signs)))
    by_C = dict(zip(Cs, np.split(dense.T, len(Cs), axis=1), strict=True))
    return lambda C: Linear(by_C[C][:-1], by_C[C][-1])


def logistic(problem: Problem) -> Fit:
    from sklearn.linear_model import LogisticRegression

    centred, mean = problem.centred()
    models = [LogisticRegression(solver="newton-cholesky", warm_start=True) for _ in problem.y.T]

    def fit(C: float) -> Linear:
        for task, y in enumerate(problem.tasks()):
            models[task].set_params(C=C).fit(centred, y, sample_weight=problem.row_weights)
        weights = np.column_stack([model.coef_[0] for model in models])
        return Linear(weights, np.array([model.intercept_[0] for model in models]) - mean @ weights)

    return fit


def least_squares(problem: Problem) -> Fit:
    ridge = Ridge(problem.features, problem.y, problem.row_weights)
    return lambda C: ridge.solve(1 / (2 * C))


def lasso(problem: Problem) -> Fit:
    path = Lasso(problem.features, problem.y[:, 0], problem.row_weights)

    def fit(C: float) -> Linear:
        weights, intercept = path.solve(C)
        return Linear(weights[:, None], np.array([intercept]))

    return fit


def perceptron(problem: Problem) -> Fit:
    from sklearn.linear_model import SGDClassifier

    centred, mean = problem.centred()
    # At unit length, a mistake moves the intercept and the weights alike.
    length = float(np.linalg.norm(centred)) / len(centred) ** 0.5 or 1.0
    model = SGDClassifier(
        "perceptron", penalty=None, learning_rate="constant", eta0=1.0, average=True, tol=None,
        max_iter=_ONLINE_EPOCHS, random_state=problem.seed,
    )  # fmt: skip
    weights, intercepts = np.empty((len(mean), problem.y.shape[1])), np.empty(problem.y.shape[1])
    for task, y in enumerate(problem.tasks()):
        model.fit(centred / length, y, sample_weight=problem.row_weights)
        weights[:, task], intercepts[task] = model.coef_[0] / length, model.intercept_[0]
    return lambda C: Linear(weights, intercepts - mean @ weights)


def balanced_winnow(problem: Problem) -> Fit:
    centred, mean = problem.centred()
    # Winnow's rate is tied to the largest feature, so an offset or a narrow range would stall it.
    reach = float(np.abs(centred).max()) or 1.0
    features = np.column_stack([centred / reach, np.ones(len(centred))])
    rng = np.random.default_rng(problem.seed)
    epochs = int(np.clip(_MOST_ONLINE_VISITS // len(features), 1, _ONLINE_EPOCHS))
    visits = np.concatenate([rng.permutation(len(features)) for _ in range(epochs)])

    def fit(C: float) -> Linear:
        rates = problem.row_weights / problem.row_weights.mean()
        found = C * winnow(features, problem.y, rates, 1 / C, visits)
        weights = found[:-1] / reach
        return Linear(weights, found[-1] - mean @ weights)

    return fit


def dboost(problem: Problem) -> Fit:
    booster = StumpBooster(problem.features)
    votes = tuple(booster.boost(y, problem.row_weights, _BOOSTING_ROUNDS) for y in problem.tasks())
    return lambda C: Boosted(votes)


def _l2_grid(features: np.ndarray) -> np.ndarray:
    """C in units of the features' total variance, so that a similarity's range does not matter."""
    variance = float(np.linalg.norm(features - features.mean(axis=0))) ** 2 / len(features)
    return 10.0 ** np.arange(-1, 6) / max(variance, 1e-12)


def _wide_l2_grid(features: np.ndarray) -> np.ndarray:
    """A number's predictions must have the right size, and not only the right order."""
    return _l2_grid(features)[0] * 10.0 ** np.arange(-2, 9)


def _lasso_grid(features: np.ndarray) -> np.ndarray:
    return np.geomspace(0.1, 1e3, 13) / max(float(features.std(axis=0).max()), 1e-6)


def _l1_grid(features: np.ndarray) -> np.ndarray:
    return np.geomspace(1, 2e3, 8) / max(float(features.std(axis=0).max()), 1e-6)


def _winnow_grid(features: np.ndarray) -> np.ndarray:
    return np.geomspace(1, 64, 4)


@dataclass(frozen=True)
class Learner:
    name: str
    description: str
    prepare: Callable[[Problem], Fit]
    grid: Callable[[np.ndarray], np.ndarray] | None = None
    """From the features, the rising values of C that "auto" searches. A learner without a grid has no C."""
    C_per_ridge_C: float | None = None
    """Set where least squares can find C instead: the ratio of the two losses' curvatures at zero."""
    sketch: Callable[[Sequence[float], Problem], Fit] | None = None
    """Set where rough fits at all of a grid's values, made at once, can find C instead."""
    auto_transfer: str | None = None
    """Set where the learner leaves no transfer function to choose."""

    @property
    def is_fast(self) -> bool:
        """Whether it can take thousands of landmarks. A slow search for C rules that out."""
        return self.C_per_ridge_C is not None


LEARNERS = Registry(
    "learner",
    Learner("svm", "squared hinge loss with an L2 penalty", svm, _l2_grid, C_per_ridge_C=1.0),
    Learner(
        "l1-margin",
        "hinge loss with the weights' L1 norm at most C, so at L1 margin 1 / C",
        l1_margin,
        _l1_grid,
        sketch=sketch_l1_margin,
    ),
    Learner("logistic", "logistic regression with an L2 penalty", logistic, _l2_grid, C_per_ridge_C=8.0),
    Learner("least-squares", "ridge regression on the signs", least_squares, _l2_grid, C_per_ridge_C=1.0),
    Learner("perceptron", "the averaged perceptron", perceptron),
    Learner("winnow", "multiplicative updates that aim at margin 1 / C", balanced_winnow, _winnow_grid),
    Learner("dboost", "AdaBoost over thresholds on pair differences", dboost, auto_transfer="identity"),
)

NUMBER_LEARNERS = Registry(
    "learner for a number",
    Learner("least-squares", "ridge regression", least_squares, _wide_l2_grid, C_per_ridge_C=1.0),
    Learner("lasso", "least squares with the weights' L1 norm at most C", lasso, _lasso_grid),
)
LEARNERS_OF = {"classification": LEARNERS, "regression": NUMBER_LEARNERS}
COUNTERPARTS = {"svm": "least-squares", "l1-margin": "lasso"}
"""What the defaults for classes stand for, where the target is a number."""
