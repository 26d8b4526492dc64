"""Choosing landmarks for several tasks, jointly or each alone, and a classifier on those chosen. Training rows only."""

from collections.abc import Iterator, Sequence

import numpy as np

from simlearn.data.splits import one_vs_rest
from simlearn.learn.learners import Problem, svm
from simlearn.solvers.ridge import Ridge

METHODS = {
    "joint": "each landmark is the one that helps all tasks most",
    "alone": "each task chooses and uses its own landmarks, and a new item is compared with them all",
    "alone, pooled": "each task chooses its own, and then every task may use them all",
    "random": "landmarks drawn without looking at any label",
}
_PENALTIES = np.geomspace(1e-7, 10, 17).tolist()
_DUPLICATES_FROM = 1 - 1e-10
_RIDGE, _ROUNDS_OF_EXCHANGE = 1e-8, 3

Choice = np.ndarray
"""[task, candidate]: whether the task uses it."""


class Column:
    """One label column's training rows. Its outputs are its classes, each against the rest; one, for two classes."""

    def __init__(self, features: np.ndarray, codes: np.ndarray, weights: np.ndarray) -> None:
        is_labelled = codes >= 0
        self.shares = shares = weights[is_labelled] / weights[is_labelled].sum()
        self.classes = np.unique(codes[is_labelled])
        self.signs = one_vs_rest(codes[is_labelled])
        self.mean = shares @ features[is_labelled]
        self.X = X = features[is_labelled] - self.mean
        # Every column's targets have the same total variance, so that many classes do not outvote two.
        targets = self.signs / np.sqrt((shares @ (self.signs - shares @ self.signs) ** 2).sum())
        self.moments = X.T * shares @ X, X.T * shares @ targets

    def scores(self, used: np.ndarray, outputs: slice, new: np.ndarray) -> np.ndarray:
        """Fit an SVM on the candidates `used` for each of `outputs`, and score the `new` rows."""
        X, signs = self.X[:, used], self.signs[:, outputs]
        # The best penalty of a ridge regression serves the SVM too, and is found without further fits.
        penalty = 1.0
        if used.any():
            path = Ridge(X, signs, self.shares).leave_out(_PENALTIES)
            errors = [np.sum(self.shares @ (signs - left_out) ** 2) for left_out, _ in path]
            penalty = _PENALTIES[np.argmin(errors)] * len(X)  # the features have unit variance
        fit = svm(Problem(X, signs, len(X) * self.shares, seed=0))
        return fit(1 / (2 * penalty))(new[:, used] - self.mean[used])

    def predict(self, scores: np.ndarray) -> np.ndarray:
        return self.classes[scores.argmax(axis=1) if scores.shape[1] > 1 else (scores[:, 0] > 0).astype(int)]


class Sharing:
    """The tasks are the label columns or, with only one, its classes. Candidates come in a random order."""

    def __init__(self, similarities: np.ndarray, codes: np.ndarray, weights: np.ndarray) -> None:
        spread = similarities.std(axis=0)
        self._unit = np.where(spread > 1e-12, spread, np.inf)
        features = (similarities - similarities.mean(axis=0)) / self._unit
        # A duplicate of an earlier candidate adds nothing, and must not use up a place.
        is_duplicate = np.triu(np.abs(features.T @ features) >= _DUPLICATES_FROM * len(features), 1).any(axis=0)
        self._unit[is_duplicate] = np.inf
        self.columns = [Column(similarities / self._unit, *own) for own in zip(codes, weights, strict=True)]
        self._is_by_class = len(codes) == 1

    def choices(self, counts: Sequence[int]) -> Iterator[tuple[str, int, Choice]]:
        """For each of `METHODS` and each count, from the least up: at most that many candidates over all tasks."""
        moments = [column.moments for column in self.columns]
        gram, cross = moments[0]
        apart = [(gram, own[:, None]) for own in cross.T] if self._is_by_class else moments
        usable = np.isfinite(self._unit)
        joint = select([moments], usable, counts)
        alone = select([[task] for task in apart], usable, counts)
        for count, together, own in zip(counts, joint, alone, strict=True):
            found = (together, own, own.any(axis=0), usable & (usable.cumsum() <= count))
            for method, choice in zip(METHODS, found, strict=True):
                yield method, count, np.broadcast_to(choice, own.shape)

    def predict(self, choice: Choice, similarities: np.ndarray) -> np.ndarray:
        """[label column, new row]: the class. Only the similarities to the chosen candidates are read."""
        new = similarities / self._unit
        if self._is_by_class and (choice != choice[0]).any():
            [column] = self.columns
            scores = [column.scores(used, slice(n, n + 1), new) for n, used in enumerate(choice)]
            return column.predict(np.hstack(scores))[None]
        pairs = zip(self.columns, choice[: len(self.columns)], strict=True)
        return np.array([column.predict(column.scores(used, slice(None), new)) for column, used in pairs])


Moments = tuple[np.ndarray, np.ndarray]
"""X'X and X'Y, for outputs that have the same rows."""


def select(tasks: Sequence[Sequence[Moments]], usable: np.ndarray, counts: Sequence[int]) -> Iterator[np.ndarray]:
    """For each count, from the least up: [task, feature], whether the task uses it. The union is within the count.

    The task that gains most takes its best feature, until the union is full. Then each task reconsiders its own.
    """
    is_used = np.zeros((len(tasks), len(usable)), dtype=bool)
    for count in counts:
        offers = np.array([gains(task, used) for task, used in zip(tasks, is_used, strict=True)])
        while is_used.any(axis=0).sum() < min(count, usable.sum()):
            number, feature = divmod(int(np.where(usable & ~is_used, offers, -1).argmax()), len(usable))
            is_used[number, feature] = True
            offers[number] = gains(tasks[number], is_used[number])
        for task, used in _ROUNDS_OF_EXCHANGE * list(zip(tasks, is_used, strict=True)):
            # An early choice may be poor beside the later ones. Trading only unshared features keeps the union's size.
            for feature in np.flatnonzero(used & (is_used.sum(axis=0) == 1)).tolist():
                used[feature] = False
                used[np.where(usable & ~is_used.any(axis=0), gains(task, used), -1).argmax()] = True
        yield is_used.copy()


def gains(task: Sequence[Moments], is_used: np.ndarray) -> np.ndarray:
    """By how much each feature, added to those in use, would lower the squared error of all the task's outputs."""
    used = np.flatnonzero(is_used)
    total = np.zeros(len(is_used))
    for gram, cross in task:
        along = np.linalg.solve(gram[np.ix_(used, used)] + _RIDGE * np.eye(len(used)), gram[used])
        unexplained = gram.diagonal() - (along * gram[used]).sum(axis=0)
        total += ((cross - along.T @ cross[used]) ** 2).sum(axis=1) / (np.maximum(unexplained, 0) + _RIDGE)
    return total
