"""Many hinge-loss linear programs over one square matrix A, solved side by side.

    minimise  sum_i s_i max(0, 1 - y_i (A (y * w))_i / margin)   over  0 <= w <= cap,  sum(w) = 1

Write v = y * w and z = A v. Peaceman-Rachford splitting alternates between the separable part (a box for v, the
hinge for z) and the subspace {z = A v, y . v = 1}. Projecting onto the subspace is diagonal in A's singular vectors,
whatever the task and its step sizes, so an iteration for all tasks is four matrix products. Halpern's anchor, restarted
on a geometric schedule with step sizes rebalanced each time, gives the fast tail.
"""

from dataclasses import dataclass, fields, replace
from typing import Self

import numpy as np
import scipy.linalg

from simlearn.progress import Progress, silent
from simlearn.solvers import simplex
from simlearn.solvers.threads import blas_threads_for

_CHECK_EVERY = 10
_RESTART_GROWTH = 1.3
# float32 is twice as fast, and enough while the answer needs no finer share of A's entries than this.
_FLOAT32_RESOLUTION = 1e-6


class _PerTask:
    """A dataclass of arrays with one row per task."""

    def keep(self, rows: np.ndarray | slice) -> Self:
        return replace(self, **{f.name: getattr(self, f.name)[rows] for f in fields(self)})  # type: ignore


@dataclass(frozen=True)
class Tasks(_PerTask):
    """y, s and cap, each tasks x n, and a margin per task. A zero s_i leaves out a row, and a zero cap a column."""

    signs: np.ndarray
    row_weights: np.ndarray
    caps: np.ndarray
    margins: np.ndarray


@dataclass(frozen=True)
class Solutions:
    """A feasible w per task, its loss, and a proven bound on how far that loss is above the optimum."""

    weights: np.ndarray
    loss: np.ndarray
    gap: np.ndarray


@dataclass
class _State(_PerTask):
    """The unfinished tasks, in working precision. A point stacks v and z: tasks x 2 x n."""

    task: np.ndarray
    signs: np.ndarray
    slopes: np.ndarray
    caps: np.ndarray
    margins: np.ndarray
    signs_in_basis: np.ndarray
    steps: np.ndarray
    point: np.ndarray
    anchor: np.ndarray
    last_primal: np.ndarray
    last_dual: np.ndarray

    def prox(self) -> np.ndarray:
        """The proximal step of the box on v and of the hinge on z."""
        out = self.point * self.signs[:, None]
        np.clip(out[:, 0], 0, self.caps, out=out[:, 0])
        out[:, 1] += np.clip(self.margins - out[:, 1], 0, self.steps[:, 1] * self.slopes)
        out *= self.signs[:, None]
        return out

    def restart(self, rebalance: bool) -> None:
        """Anchor here, and move each step size towards the ratio of primal to dual travel since the last restart."""
        primal = self.prox()
        dual = (self.point - primal) / self.steps
        if rebalance:
            travel = np.linalg.norm(primal - self.last_primal, axis=2, keepdims=True)
            dual_travel = np.linalg.norm(dual - self.last_dual, axis=2, keepdims=True)
            self.steps = self.steps * np.sqrt(np.clip((travel + 1e-20) / (dual_travel * self.steps + 1e-20), 0.1, 10))
        self.point = primal + self.steps * dual
        self.anchor, self.last_primal, self.last_dual = self.point.copy(), primal, dual


class CappedHinge:
    """Factorises `matrix` once, to solve tasks whose margins are at least `least_margin`, to a gap of `tol`."""

    def __init__(self, matrix: np.ndarray, least_margin: float, tol: float) -> None:
        self.matrix, self.tol = matrix, tol
        is_coarse = least_margin * tol >= _FLOAT32_RESOLUTION * np.abs(matrix).max()
        self.dtype = np.float32 if is_coarse else np.float64
        working = matrix.astype(self.dtype)
        with blas_threads_for(len(matrix)):
            self.left, self.values, self.right = _factorise(working)
        # The size of a typical entry, leaving out the largest singular value, which is mostly an offset.
        self.spread = max(float(np.linalg.norm(np.sort(np.abs(self.values))[:-1])) / len(matrix), least_margin)

    def solve(self, tasks: Tasks, most_iterations: int, progress: Progress = silent) -> Solutions:
        with blas_threads_for(len(self.matrix)):
            return self._iterate(tasks, most_iterations, progress)

    def _iterate(self, tasks: Tasks, most_iterations: int, progress: Progress) -> Solutions:
        count, n = tasks.signs.shape
        weights, loss = np.zeros((count, n)), np.full(count, np.inf)
        bound = np.maximum(self._lower_bound(tasks.row_weights, tasks), 0.0)
        state = self._start(tasks)
        since_restart, next_restart = 0, 0.0
        for iteration in range(1, most_iterations + 1):
            inner = state.prox()
            reflected = 2 * inner - state.point
            outer = self._project(state, reflected)
            finished = np.zeros(len(state.task), dtype=bool)
            if iteration % _CHECK_EVERY == 0:
                at, live = state.task, tasks.keep(state.task)
                found = _feasible(outer[:, 0], live)
                found_loss = self._loss(found, live)
                better = found_loss < loss[at]
                weights[at[better]], loss[at[better]] = found[better], found_loss[better]
                for push in (inner[:, 1] - state.point[:, 1], reflected[:, 1] - outer[:, 1]):
                    multipliers = np.clip(live.signs * push * state.margins / state.steps[:, 1], 0, live.row_weights)
                    bound[at] = np.maximum(bound[at], self._lower_bound(multipliers, live))
                finished = loss[at] - bound[at] <= self.tol
                progress(float(np.mean(np.sqrt(self.tol / np.maximum(loss - bound, self.tol)))), "Solving")

            since_restart += 1
            state.point = (since_restart * (2 * outer - reflected) + state.anchor) / (since_restart + 1)
            if finished.all():
                break
            if finished.any():
                state = state.keep(~finished)
            if iteration % _CHECK_EVERY == 0 and iteration >= next_restart:
                state.restart(rebalance=next_restart > 0)
                since_restart, next_restart = 0, iteration * _RESTART_GROWTH
        return Solutions(weights, loss, np.maximum(loss - bound, 0.0))

    def _start(self, tasks: Tasks) -> _State:
        n = len(self.matrix)
        signs, caps = tasks.signs.astype(self.dtype), tasks.caps.astype(self.dtype)
        margins = tasks.margins[:, None].astype(self.dtype)
        v = tasks.signs * tasks.caps / tasks.caps.sum(axis=1, keepdims=True)
        point = np.stack([v, v @ self.matrix.T], axis=1).astype(self.dtype)
        # A step is the primal variable's size over its dual's; the restarts correct these guesses.
        steps = np.stack(
            [caps.max(axis=1, keepdims=True) * margins * n**0.5 / self.spread, 10 * n * margins**2], axis=1
        )
        slopes = (tasks.row_weights / tasks.margins[:, None]).astype(self.dtype)
        # The sign of a column that is left out must not steer the iterates: it may be a held-out label.
        signs_in_basis = (signs * (tasks.caps > 0)) @ self.right
        task = np.arange(len(signs))
        return _State(task, signs, slopes, caps, margins, signs_in_basis, steps, point, point, point, point)

    def _project(self, state: _State, point: np.ndarray) -> np.ndarray:
        """The nearest point with z = A v and y . v = 1, in the norm that the step sizes define."""
        ratio, y = state.steps[:, 0] / state.steps[:, 1], state.signs_in_basis
        shrink = 1 / (1 + ratio * self.values**2)
        v = (point[:, 0] @ self.right + ratio * self.values * (point[:, 1] @ self.left)) * shrink
        v += y * shrink * (1 - (v * y).sum(axis=1, keepdims=True)) / (y * y * shrink).sum(axis=1, keepdims=True)
        return np.stack([v @ self.right.T, (v * self.values) @ self.left.T], axis=1)

    def _loss(self, weights: np.ndarray, tasks: Tasks) -> np.ndarray:
        reached = tasks.signs * ((tasks.signs * weights) @ self.matrix.T) / tasks.margins[:, None]
        return (tasks.row_weights * np.maximum(0.0, 1.0 - reached)).sum(axis=1)

    def _lower_bound(self, multipliers: np.ndarray, tasks: Tasks) -> np.ndarray:
        """s max(0, t) >= u t for any u in [0, s], which leaves a linear function of w to minimise."""
        gains = tasks.signs * ((tasks.signs * multipliers) @ self.matrix) / tasks.margins[:, None]
        return multipliers.sum(axis=1) - simplex.largest_product(gains, tasks.caps)


def _factorise(A: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """U, s and V with A = U diag(s) V'. Overwrites A."""
    if np.array_equal(A, A.T):
        values, vectors = scipy.linalg.eigh(A, driver="evd", overwrite_a=True, check_finite=False)
        return vectors, values, vectors
    left, values, right_transposed = scipy.linalg.svd(A, overwrite_a=True, check_finite=False)
    return left, values, right_transposed.T


def _feasible(v: np.ndarray, tasks: Tasks) -> np.ndarray:
    """Weights near y * v. Each sign keeps its total, because an offset in A magnifies any change to sum(v)."""
    positive, negative = tasks.caps * (tasks.signs > 0), tasks.caps * (tasks.signs < 0)
    wanted = (1 + v.sum(axis=1, dtype=np.float64)) / 2
    share = np.clip(wanted, np.maximum(0, 1 - negative.sum(axis=1)), np.minimum(1, positive.sum(axis=1)))
    return simplex.project(v, positive, share) + simplex.project(-v, negative, 1 - share)
