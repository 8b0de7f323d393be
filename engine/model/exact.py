"""Maximum likelihood, with proof that the maximum exists."""

import math
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from engine.base.arrays import Floats
from engine.model.likelihood import Likelihood, Point
from engine.model.linalg import Curvature
from engine.model.separation import Separation, complete_separation, find_separation
from engine.model.solvers import Iterate, newton, quasi_newton

# A step this small, on terms of about unit spread, changes no reported digit of a standard error.
SMALL_STEP = 1e-6
SMALL_STEP_WHEN_CHEAP = 1e-9
USUAL_REACH = 50
ROUGH_DECREMENT = 1e-6
MOST_GRADIENT_PASSES = 25, 100
MANY_PARAMETERS = 500
FLAT_DECREMENTS = (1e-9, 1e-14, 1e-20)


@dataclass(frozen=True)
class Solution:
    parameters: Floats
    loss: float
    """The rows' summed loss, without any penalty."""
    converged: bool
    curvature: Curvature | None = None
    separation: Separation | None = None


@dataclass(frozen=True)
class Start:
    parameters: Floats
    curvature: Curvature | None = None
    """If given, cheap passes for the gradient alone come before the first information matrix."""


def maximise(
    likelihood: Likelihood, start: Start | None, record: Callable[[Point], None], estimates_only: bool = False
) -> Solution:
    """With `estimates_only` the start must come from a fit to nearly the same rows, as for a fold."""
    parameters = likelihood.start() if start is None else start.parameters
    if start is not None and start.curvature is not None:
        near, arrived = _approach(likelihood, start, record, ROUGH_DECREMENT if estimates_only else 0.0)
        if arrived and estimates_only and near:
            return Solution(near.end, near.point.loss - near.decrement / 2, True)
        parameters = likelihood.start() if near is None else near.end if arrived else near.point.parameters
    small_step = SMALL_STEP if start and start.curvature else SMALL_STEP_WHEN_CHEAP
    flat = [limit * max(1.0, likelihood.total / 1e4) for limit in FLAT_DECREMENTS]
    is_cleared = False
    for iterate in newton(likelihood.information_at, likelihood.information_at(parameters)):
        point, longest = iterate.point, _length(likelihood, iterate.step)
        record(point)
        # A loss under log 2 leaves every row on the right side of every rival.
        if point.loss < math.log(2) / 2:
            return Solution(point.parameters, point.loss, False, separation=complete_separation(likelihood))
        is_flat = bool(flat) and iterate.decrement < flat[0]
        if (longest < small_step or iterate.decrement < 1e-16) and iterate.curvature.is_exact:
            if is_cleared or _proves_overlap(likelihood, iterate):
                return Solution(iterate.end, point.loss - iterate.decrement / 2, True, iterate.curvature)
            is_flat = bool(flat)
        if is_flat and not _proves_overlap(likelihood, iterate):
            if separation := find_separation(likelihood, point.parameters, iterate.decrement):
                return Solution(point.parameters, point.loss, False, separation=separation)
            flat.pop(0)
            is_cleared = not flat
    return Solution(point.parameters, point.loss, False, separation=find_separation(likelihood, point.parameters, 1e-9))


def _length(likelihood: Likelihood, step: Floats) -> float:
    """A term with far outliers counts for more, since a small step still moves those rows' weights."""
    reach = likelihood.design.reach
    stretch = 1.0 if reach is None else np.maximum(np.nan_to_num(reach, posinf=0) / USUAL_REACH, 1)
    return float(np.abs(likelihood.coefficients(step) * stretch).max())


def _approach(
    likelihood: Likelihood, start: Start, record: Callable[[Point], None], enough: float
) -> tuple[Iterate | None, bool]:
    """Gradient passes from a good start. Gives up on one that is worse than having no features."""
    point = likelihood.gradient_at(start.parameters)
    if not point.loss < 1.5 * likelihood.null_loss:
        return None, False
    previous = math.inf
    # The more parameters, the more passes an information matrix is worth.
    most_passes = int(np.clip(likelihood.size / 10, *MOST_GRADIENT_PASSES))
    margin = 2 if likelihood.size < MANY_PARAMETERS else 30
    for iterate in quasi_newton(likelihood.gradient_at, point, start.curvature, most_passes):
        record(iterate.point)
        longest = _length(likelihood, iterate.step)
        # Steps shrink by a steady factor, so the one after this can be foreseen.
        foreseen = longest * (longest / previous if previous < math.inf else 1.0)
        if foreseen < SMALL_STEP / margin or (iterate.decrement < enough and longest < 1e-3):
            return iterate, True
        previous = longest
    return iterate, False


def _proves_overlap(likelihood: Likelihood, iterate: Iterate) -> bool:
    """A Newton step that moves no margin by 1 or more proves that the maximum exists.

    The step solves Σ λᵢaᵢ = 0 over the contests aᵢ with λᵢ = pᵢ(1 + change in margin), and no separating
    direction can exist while every λᵢ is positive (Stiemke's lemma).
    """
    if not iterate.curvature.is_exact:
        return False
    steps, reach = likelihood.coefficients(iterate.step), likelihood.design.reach
    if reach is not None and (np.abs(steps) @ reach).max() < 0.05:
        return True
    changes = np.abs(likelihood.design.linear(steps)).max(axis=0)
    return bool((changes if likelihood.weights is None else changes[likelihood.weights != 0]).max() < 0.05)
