"""Minimising a likelihood plus a ridge or lasso penalty, one strength after another.

Each step minimises a quadratic model of the loss plus the exact penalty (Lee, Sun and Saunders 2014).
The model's curvature is carried from strength to strength, corrected by BFGS, and computed afresh
only when the steps stop shrinking quickly.
"""

from collections.abc import Callable

import numpy as np

from engine.base.arrays import Floats, Mask
from engine.base.progress import report
from engine.model.block import Shape
from engine.model.design import Design
from engine.model.likelihood import Likelihood, Point
from engine.model.spec import Penalty

MOST_STEPS = 300
MOST_SIGN_CHANGES = 5_000
SLOW_SHRINKING = 0.1
# Keeps the model strictly convex where terms repeat each other, or all intercepts can shift together.
DAMPING = 1e-9


class PathSolver:
    def __init__(self, likelihood: Likelihood, penalty: Penalty) -> None:
        self.likelihood, self.penalty = likelihood, penalty
        self._basis: Floats | None = None
        if penalty == "ridge" and likelihood.design.rows < likelihood.design.terms / 1.5:
            self._basis, likelihood = _in_the_span_of_the_rows(likelihood)
        self._likelihood = likelihood
        self._is_slope: Mask = np.arange(likelihood.size) % likelihood.design.terms != 0
        logs = np.log(likelihood.class_counts)
        start = np.zeros(likelihood.size)
        start[~self._is_slope] = (logs - logs[0])[-likelihood.link.equations :]
        self._refresh(start)

    @property
    def point(self) -> Point:
        if self._basis is None:
            return self._point
        parameters, gradient = (
            (self._likelihood.coefficients(each) @ self._basis.T).ravel()
            for each in (self._point.parameters, self._point.gradient)
        )
        return Point(parameters, self._point.loss, gradient)

    def restart(self, coefficients: Floats) -> None:
        self._refresh((coefficients if self._basis is None else coefficients @ self._basis).ravel())

    def _refresh(self, parameters: Floats) -> None:
        self._point = self._likelihood.information_at(parameters)
        assert self._point.information is not None
        self._curvature = self._point.information + DAMPING * self._likelihood.total * np.eye(len(parameters))

    def solve(self, strength: float, tolerance: float, record: Callable[[Point], None] | None = None) -> bool:
        weights = np.where(self._is_slope, strength * self._likelihood.total, 0.0)
        previous, slow_steps = np.inf, 0
        for _ in range(MOST_STEPS):
            point = self._point
            if record:
                record(self.point)
            target = self._lasso_target(weights) if self.penalty == "lasso" else self._ridge_target(weights)
            step = target - point.parameters
            decrement = float(step @ self._curvature @ step + (self.penalty == "ridge") * (weights * step) @ step)
            if decrement < tolerance:
                return True
            slow_steps += decrement > SLOW_SHRINKING * previous
            previous = decrement
            if slow_steps >= 2 or not self._move(step, weights, decrement):
                if point.information is not None and slow_steps < 2:
                    return decrement < 1e-6
                self._refresh(point.parameters)
                previous, slow_steps = np.inf, 0
        return False

    def _cost(self, point: Point, weights: Floats) -> float:
        sizes = np.abs(point.parameters) if self.penalty == "lasso" else point.parameters**2 / 2
        return float(point.loss + weights @ sizes)

    def _move(self, step: Floats, weights: Floats, decrement: float) -> bool:
        point, cost = self._point, self._cost(self._point, weights)
        for length in 0.5 ** np.arange(20):
            trial = self._likelihood.gradient_at(point.parameters + length * step)
            if self._cost(trial, weights) <= cost - 1e-4 * length * decrement + 1e-13 * cost:
                break
        else:
            return False
        moved, turned = trial.parameters - point.parameters, trial.gradient - point.gradient
        expected = self._curvature @ moved
        if moved @ turned > 1e-3 * (moved @ expected) > 1e-12:
            pair = np.array([turned, expected])
            self._curvature += (pair.T / [moved @ turned, -(moved @ expected)]) @ pair
        self._point = trial
        return True

    def _ridge_target(self, weights: Floats) -> Floats:
        parameters = self._point.parameters
        target: Floats = parameters - np.linalg.solve(
            self._curvature + np.diag(weights), self._point.gradient + weights * parameters
        )
        return target

    def _lasso_target(self, weights: Floats) -> Floats:
        """An active-set method: guess the signs, solve for them, and walk until one of them changes."""
        curvature, current = self._curvature, self._point.parameters.copy()
        linear = self._point.gradient - curvature @ current
        signs = np.sign(current) * self._is_slope
        active = (current != 0) | ~self._is_slope
        for _ in range(MOST_SIGN_CHANGES):
            report()
            chosen = np.flatnonzero(active)
            goal = np.linalg.solve(curvature[np.ix_(chosen, chosen)], -(linear + weights * signs)[chosen])
            crossing = np.flatnonzero(goal * signs[chosen] < 0)
            if len(crossing):
                here = current[chosen]
                shares = here[crossing] / (here[crossing] - goal[crossing])
                current[chosen] = here + shares.min() * (goal - here)
                leaving = chosen[crossing[shares <= shares.min()]]
                current[leaving], signs[leaving], active[leaving] = 0, 0, False
                continue
            current[chosen] = goal
            pulls = linear + curvature[:, chosen] @ goal
            excess = np.where(active, 0, np.abs(pulls) - weights * (1 + 1e-9))
            if excess.max() <= 0:
                break
            joining = np.argsort(-excess)[: min(np.count_nonzero(excess > 0), 10 + len(chosen) // 4)]
            signs[joining], active[joining] = -np.sign(pulls[joining]), True
        return current


def _in_the_span_of_the_rows(likelihood: Likelihood) -> tuple[Floats, Likelihood]:
    """Ridge slopes are a combination of the rows, so a wide table needs only one term for each row.

    Hastie, Tibshirani and Friedman 2009, section 18.3.5. The basis is terms by new terms.
    """
    values = likelihood.design.written_out(slice(None))
    rows, size = len(values), len(values) + 1
    basis = np.zeros((likelihood.design.terms, size))
    basis[0, 0], basis[1:, 1:] = 1, np.linalg.qr(values[:, 1:].T)[0]
    design = Design(
        rows, (basis.T @ values.T,), None, (), Shape(size, ()), np.arange(size), np.zeros(size), np.ones(size)
    )
    return basis, likelihood.on(design)
