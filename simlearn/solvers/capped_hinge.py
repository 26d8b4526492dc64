"""Many hinge-loss linear programs over one square matrix A, solved side by side.

    minimise  sum_i s_i max(0, 1 - y_i (A (y * w))_i / margin)   over  0 <= w <= cap,  sum(w) = 1

Write v = y * w and z = A v. Peaceman-Rachford splitting alternates between the separable part (a box for v, the
hinge for z) and the subspace {z = A v, y . v = 1}. The projection onto the subspace has a proximal term that puts a
low-rank majoriser in the place of A'A, so A is never factorised, and an iteration for all tasks is two products.
Halpern's anchor, restarted on a geometric schedule with step sizes rebalanced each time, gives the fast tail.
"""

from dataclasses import dataclass, fields, replace
from typing import Self

import numpy as np

from simlearn.progress import report
from simlearn.solvers.linear_algebra import one_blas_thread
from simlearn.solvers.majoriser import Majoriser

_CHECK_EVERY = 10
_RESTART_GROWTH = 1.3
# float32 is twice as fast, and enough while the answer needs no finer share of A's entries than this.
_FLOAT32_RESOLUTION = 1e-6
# The gap is proven in float64 at the end, so leave room for the rounding of the iterations.
_AIM = 0.97
# BLAS takes eight rows in two thirds of the time of five, and up to three quicker one at a time.
_BLAS_WIDTH, _FEW_ROWS = 8, 3


def _times(A: np.ndarray, rows: np.ndarray) -> np.ndarray:
    """A times each row, in A's precision and in the layout that BLAS is quickest at."""
    count = rows.size // len(A)
    if count <= _FEW_ROWS:
        return np.array([A @ row for row in rows.reshape(count, -1).astype(A.dtype)]).reshape(rows.shape)
    padded = np.zeros((count + -count % _BLAS_WIDTH, len(A)), dtype=A.dtype)
    padded[:count] = rows.reshape(count, -1)
    return np.ascontiguousarray((A @ padded.T).T[:count]).reshape(rows.shape)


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

    def loss(self, A: np.ndarray, weights: np.ndarray) -> np.ndarray:
        reached = self.signs * _times(A, self.signs * weights) / self.margins[:, None]
        return (self.row_weights * np.maximum(0.0, 1.0 - reached)).sum(axis=1)

    def lower_bound(self, A: np.ndarray, multipliers: np.ndarray) -> np.ndarray:
        """s max(0, t) >= u t for any u in [0, s], which leaves a linear function of w to minimise."""
        gains = self.signs * _times(A.T, self.signs * multipliers) / self.margins[:, None]
        return multipliers.sum(axis=-1) - largest_product(gains, self.caps)

    def feasible(self, v: np.ndarray) -> np.ndarray:
        """Weights near y * v. Each sign keeps its total, because an offset in A magnifies any change to sum(v)."""
        positive, negative = self.caps * (self.signs > 0), self.caps * (self.signs < 0)
        wanted = (1 + v.sum(axis=1, dtype=np.float64)) / 2
        share = np.clip(wanted, np.maximum(0, 1 - negative.sum(axis=1)), np.minimum(1, positive.sum(axis=1)))
        return project(v, positive, share) + project(-v, negative, 1 - share)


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
    normal: np.ndarray
    """y where the cap is positive. A column that is left out must not steer: its sign may be a held-out label."""
    onto_plane: np.ndarray
    """The cheapest move of v that raises normal . v by 1. It depends on the steps."""
    steps: np.ndarray
    point: np.ndarray
    centre: np.ndarray
    """Of the proximal term. It lies in the subspace."""
    point_anchor: np.ndarray
    centre_anchor: np.ndarray
    last_primal: np.ndarray
    last_dual: np.ndarray

    def prox(self) -> np.ndarray:
        """The proximal step of the box on v and of the hinge on z."""
        out = self.point * self.signs[:, None]
        v, z = out[:, 0], out[:, 1]
        np.minimum(np.maximum(v, 0, out=v), self.caps, out=v)
        np.maximum(z, np.minimum(z + self.steps[:, 1] * self.slopes, self.margins), out=z)
        out *= self.signs[:, None]
        return out

    def advance(self, reflected: np.ndarray, projected: np.ndarray, since_restart: int) -> None:
        """Reflect through the subspace, and pull towards the anchor by a share that shrinks."""
        pull = 1 / (since_restart + 1)
        self.point = _pulled_reflection(reflected, projected, self.point_anchor, pull)
        self.centre = _pulled_reflection(self.centre, projected, self.centre_anchor, pull)

    def restart(self, centre: np.ndarray, rebalance: bool) -> None:
        """Anchor here, and move each step size towards the ratio of primal to dual travel since the last restart."""
        primal = self.prox()
        dual = (self.point - primal) / self.steps
        if rebalance:
            travel = np.linalg.norm(primal - self.last_primal, axis=2, keepdims=True)
            dual_travel = np.linalg.norm(dual - self.last_dual, axis=2, keepdims=True)
            self.steps = self.steps * np.sqrt(np.clip((travel + 1e-20) / (dual_travel * self.steps + 1e-20), 0.1, 10))
        self.point = self.point_anchor = primal + self.steps * dual
        self.centre = self.centre_anchor = centre
        self.last_primal, self.last_dual = primal, dual


def _pulled_reflection(point: np.ndarray, mirror: np.ndarray, anchor: np.ndarray, pull: float) -> np.ndarray:
    """(1 - pull) (2 mirror - point) + pull anchor, without temporaries, which would push it out of the cache."""
    out = mirror - point
    out += mirror
    out -= anchor
    out *= 1 - pull
    out += anchor
    return out


class _Best:
    """Per task, the best weights and the best multipliers seen so far."""

    def __init__(self, tasks: Tasks, A: np.ndarray) -> None:
        self.tasks, self.A = tasks, A
        self.weights, self.loss = np.zeros(tasks.signs.shape), np.full(len(tasks.signs), np.inf)
        self.multipliers = tasks.row_weights.copy()
        self.bound = tasks.lower_bound(A, self.multipliers)

    @property
    def gap(self) -> np.ndarray:
        return self.loss - np.maximum(self.bound, 0.0)

    def offer(self, state: _State, v: np.ndarray, pushes: list[np.ndarray]) -> None:
        """`pushes` are moves of z, each of which estimates the multipliers."""
        at, live = state.task, self.tasks.keep(state.task)
        weights = live.feasible(v)
        loss = live.loss(self.A, weights)
        better = loss < self.loss[at]
        self.weights[at[better]], self.loss[at[better]] = weights[better], loss[better]
        estimates = np.clip(state.signs * np.array(pushes) * state.margins / state.steps[:, 1], 0, live.row_weights)
        for multipliers, bound in zip(estimates, live.lower_bound(self.A, estimates), strict=True):
            better = bound > self.bound[at]
            self.multipliers[at[better]], self.bound[at[better]] = multipliers[better], bound[better]


class CappedHinge:
    """Prepares `matrix` once, to solve tasks whose margins are at least `least_margin`, to a gap of `tol`."""

    def __init__(self, matrix: np.ndarray, least_margin: float, tol: float) -> None:
        self.matrix, self.tol = matrix, tol
        is_coarse = least_margin * tol >= _FLOAT32_RESOLUTION * max(matrix.max(), -matrix.min())
        self.dtype = np.float32 if is_coarse else np.float64
        self.A = np.ascontiguousarray(matrix, dtype=self.dtype)
        with one_blas_thread():
            self.majoriser = Majoriser.of(self.A)
        self.spread = max(float(matrix[:: 1 + len(matrix) // 200].std()), least_margin)

    def weights(self, tasks: Tasks, most_iterations: int) -> np.ndarray:
        """Those of `solve`, without the cost of its proof."""
        with one_blas_thread():
            return self._iterate(tasks, most_iterations).weights

    def solve(self, tasks: Tasks, most_iterations: int) -> Solutions:
        with one_blas_thread():
            best = self._iterate(tasks, most_iterations)
            exact = np.asarray(self.matrix, dtype=np.float64)
            loss, bound = tasks.loss(exact, best.weights), tasks.lower_bound(exact, best.multipliers)
        return Solutions(best.weights, loss, np.clip(loss - bound, 0.0, loss))

    def _iterate(self, tasks: Tasks, most_iterations: int) -> _Best:
        best, state = _Best(tasks, self.A), self._start(tasks)
        since_restart, next_restart = 0, 0.0
        for iteration in range(1, most_iterations + 1):
            before, inner = state.point, state.prox()
            reflected = 2 * inner - before
            projected = self._project(state, reflected)
            since_restart += 1
            state.advance(reflected, projected, since_restart)
            if iteration % _CHECK_EVERY:
                continue

            best.offer(state, projected[:, 0], [inner[:, 1] - before[:, 1], reflected[:, 1] - projected[:, 1]])
            report(float(np.mean(np.sqrt(self.tol / np.maximum(best.gap, self.tol)))), "Solving")
            if iteration >= next_restart:
                state.restart(projected, rebalance=next_restart > 0)
                state.onto_plane = self._onto_plane(state.normal, state.steps)
                since_restart, next_restart = 0, iteration * _RESTART_GROWTH
            state = state.keep(best.gap[state.task] > _AIM * self.tol)
            if not len(state.task):
                break
        return best

    def _start(self, tasks: Tasks) -> _State:
        n, margins = len(self.matrix), tasks.margins[:, None]
        v = tasks.signs * tasks.caps / tasks.caps.sum(axis=1, keepdims=True)
        normal = tasks.signs * (tasks.caps > 0)
        # A step is the primal variable's size over its dual's; the restarts correct these guesses.
        steps = np.stack(
            [tasks.caps.max(axis=1, keepdims=True) * margins * n**0.5 / self.spread, 10 * n * margins**2], axis=1
        )
        point = np.stack([v, _times(self.A, v)], axis=1)
        constants = (
            tasks.signs,
            tasks.row_weights / margins,
            tasks.caps,
            margins,
            normal,
            self._onto_plane(normal, steps),
        )
        return _State(np.arange(len(v)), *(array.astype(self.dtype) for array in (*constants, steps, *[point] * 6)))

    def _onto_plane(self, normal: np.ndarray, steps: np.ndarray) -> np.ndarray:
        move = self.majoriser.solve_shifted(normal, steps[:, 0] / steps[:, 1])
        return move / np.vecdot(move, normal)[:, None]

    def _project(self, state: _State, point: np.ndarray) -> np.ndarray:
        """One majorised step from the centre towards the point of the subspace that is nearest to `point`."""
        ratios, offset = state.steps[:, 0] / state.steps[:, 1], point - state.centre
        v = state.centre[:, 0] + self.majoriser.solve_shifted(
            offset[:, 0] + ratios * _times(self.A.T, offset[:, 1]), ratios
        )
        v += state.onto_plane * (1 - np.vecdot(v, state.normal))[:, None]
        return np.stack([v, _times(self.A, v)], axis=1)


def project(points: np.ndarray, caps: np.ndarray, totals: np.ndarray) -> np.ndarray:
    """The nearest w to each row with 0 <= w <= cap and sum(w) = total. It has the form clip(point - shift, 0, cap)."""
    points = points.astype(np.float64)
    low, high = (points - caps).min(axis=1), points.max(axis=1)
    shift = np.clip(0.0, low, high)
    # The sum is piecewise linear in the shift: bisection finds the right piece, and there Newton's step is exact.
    for _ in range(200):
        inside = np.clip(points - shift[:, None], 0.0, caps)
        excess = inside.sum(axis=1) - totals
        open_ = np.abs(excess) > 1e-12
        if not open_.any():
            break
        low, high = np.where(excess > 0, shift, low), np.where(excess < 0, shift, high)
        newton = shift + excess / np.maximum(np.count_nonzero((inside > 0) & (inside < caps), axis=1), 1e-100)
        shift = np.where(open_, np.where((low < newton) & (newton < high), newton, (low + high) / 2), shift)
    return inside


def largest_product(gains: np.ndarray, caps: np.ndarray) -> np.ndarray:
    """max of gains . w over such w that sum to 1: fill the best coordinates first."""
    order = np.argsort(-gains, axis=-1)
    room = np.take_along_axis(np.broadcast_to(caps, gains.shape), order, axis=-1)
    filled = np.cumsum(room, axis=-1)
    used = slice(1 + int((filled < 1.0).sum(axis=-1).max()))
    taken = np.clip(1.0 - (filled[..., used] - room[..., used]), 0.0, room[..., used])
    return (taken * np.take_along_axis(gains, order[..., used], axis=-1)).sum(axis=-1)
