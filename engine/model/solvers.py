"""Minimisers for smooth objectives. Each yields every point that it accepts, with the step that would follow."""

from collections import deque
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from engine.base.arrays import Floats
from engine.model.likelihood import Objective, Point
from engine.model.linalg import Curvature

MOST_NEWTON_STEPS = 200
MOST_HALVINGS = 40
# Times the largest parameter. Where the curvature has vanished, a full step is too long for halving to mend.
LONGEST_STEP = 100
REMEMBERED_STEPS = 20
SUFFICIENT_DECREASE = 1e-4
LOSS_ROUNDING = 1e-13


@dataclass(frozen=True, slots=True)
class Iterate:
    point: Point
    step: Floats
    curvature: Curvature

    @property
    def decrement(self) -> float:
        """The squared distance left to go, in standard errors: twice the loss left to lose."""
        return float(-self.point.gradient @ self.step)

    @property
    def end(self) -> Floats:
        return self.point.parameters + self.step


def newton(objective: Objective, point: Point) -> Iterator[Iterate]:
    """Nocedal and Wright, Numerical Optimization, section 3.3. Points must carry their information."""
    for _ in range(MOST_NEWTON_STEPS):
        assert point.information is not None
        curvature = Curvature.of(point.information)
        iterate = Iterate(point, -curvature.solve(point.gradient), curvature)
        yield iterate
        if (better := _line_search(objective, iterate)) is None:
            return
        point = better


def quasi_newton(
    objective: Objective, point: Point, curvature: Curvature | None, most_steps: int, fixed: Floats | None = None
) -> Iterator[Iterate]:
    """L-BFGS (section 7.2) on top of a given curvature, or of each point's own information if it has one.

    The rows of `fixed` are combinations of the parameters that keep their starting values.
    """
    memory: deque[tuple[Floats, Floats, float]] = deque(maxlen=REMEMBERED_STEPS)
    for _ in range(most_steps):
        curvature = point.curvature or (curvature if point.information is None else Curvature.of(point.information))
        assert curvature is not None
        direction, shares = -point.gradient, []
        for moved, turned, bend in reversed(memory):
            shares.append(moved @ direction / bend)
            direction = direction - shares[-1] * turned
        direction = curvature.solve(direction)
        if fixed is not None:
            direction = direction + constrained_step(curvature, fixed, -fixed @ direction)
        for moved, turned, bend in memory:
            direction = direction + (shares.pop() - turned @ direction / bend) * moved
        iterate = Iterate(point, direction, curvature)
        yield iterate
        if (better := _line_search(objective, iterate)) is None:
            if not memory:
                return
            memory.clear()
            continue
        moved, turned = better.parameters - point.parameters, better.gradient - point.gradient
        if moved @ turned > 0:
            memory.append((moved, turned, float(moved @ turned)))
        else:
            memory.clear()
        point = better


def constrained_step(curvature: Curvature, combinations: Floats, change: Floats) -> Floats:
    """The step that changes the combinations by `change` at the least cost in loss."""
    involved = np.flatnonzero(combinations.any(axis=0))
    responses: Floats = curvature.inverse[involved].T @ combinations[:, involved].T
    return responses @ Curvature.of(combinations @ responses).solve(change)


def settled(iterates: Iterator[Iterate], tolerance: float) -> tuple[Iterate, bool]:
    """The first iterate whose decrement is within `tolerance`, or else the last, and which it is."""
    for iterate in iterates:
        if iterate.decrement < tolerance:
            return iterate, True
    return iterate, False


def _line_search(objective: Objective, iterate: Iterate) -> Point | None:
    start, decrement = iterate.point, iterate.decrement
    if not 0 < decrement < np.inf:
        return None
    length = min(1.0, LONGEST_STEP * float((1 + np.abs(start.parameters).max()) / np.abs(iterate.step).max()))
    rounding = LOSS_ROUNDING * (abs(start.loss) + abs(start.penalty))
    for _ in range(MOST_HALVINGS):
        trial = objective(start.parameters + length * iterate.step)
        if trial.loss <= start.loss - SUFFICIENT_DECREASE * length * decrement + rounding:
            return trial
        # The minimum of the parabola through what is known, kept within safe bounds.
        rise = trial.loss - start.loss + length * decrement
        length *= float(np.clip(np.nan_to_num(length * decrement / (2 * rise)), 0.1, 0.5))
    return None
