"""Firth's bias-reduced fit: the loss less half the log determinant of the information.

Firth 1993 for two classes; Kosmidis and Firth 2011 for more. Its estimates are always finite.
"""

from collections.abc import Callable

import numpy as np

from engine.base.arrays import Floats
from engine.model.block import Block
from engine.model.design import Sums
from engine.model.exact import ROUGH_DECREMENT, Solution
from engine.model.likelihood import Likelihood, Objective, Point
from engine.model.linalg import Curvature
from engine.model.links import Softmax
from engine.model.solvers import quasi_newton

MOST_STEPS = 2_000
PATIENCE = 20
SETTLED_DECREMENT = 1e-16
SETTLED_WHEN_COSTLY = 1e-11
COSTLY_ROWS = 100_000


def penalised(likelihood: Likelihood) -> Objective:
    link, design = likelihood.link, likelihood.design
    assert isinstance(link, Softmax)

    def objective(parameters: Floats) -> Point:
        plain = likelihood.information_at(parameters)
        assert plain.information is not None
        curvature = Curvature.of(plain.information)
        penalty = -curvature.log_determinant / 2
        if not np.isfinite(penalty):
            return Point(parameters, np.inf, plain.gradient, plain.information, np.inf)
        columns = design.to_columns(likelihood.coefficients(parameters))
        variances = likelihood.variances_along(link.directions, curvature.inverse)

        def work(block: Block) -> Sums:
            # Each pair of classes gets half its leverage as an extra row of each of the two.
            chances = link.probabilities(block.times(columns))
            extra = np.zeros_like(chances)
            for (first, second), variance in zip(link.pairs, variances, strict=True):
                half_leverage = chances[first] * chances[second] * block.quadratic(variance) / 2
                extra[first] += half_leverage
                extra[second] += half_leverage
            return (block.summed(likelihood.weighted(block, (chances * extra.sum(axis=0) - extra)[1:])),)

        gradient = plain.gradient + design.to_terms(design.total(work)[0]).ravel()
        return Point(parameters, plain.loss + penalty, gradient, plain.information, penalty, curvature)

    return objective


def fit_firth(
    likelihood: Likelihood, start: Floats | None, record: Callable[[Point], None], estimates_only: bool
) -> Solution:
    objective = penalised(likelihood)
    point = objective(likelihood.start() if start is None else start)
    if not np.isfinite(point.loss):
        point = objective(likelihood.start())
    enough = SETTLED_WHEN_COSTLY if likelihood.design.rows > COSTLY_ROWS else SETTLED_DECREMENT
    losses = []
    for iterate in quasi_newton(objective, point, None, MOST_STEPS):
        record(iterate.point)
        if estimates_only and iterate.decrement < ROUGH_DECREMENT:
            return Solution(iterate.end, iterate.point.loss - iterate.point.penalty, True)
        losses.append(iterate.point.loss)
        # With nearly singular information, rounding can keep the decrement up for ever.
        is_stuck = len(losses) > PATIENCE and losses[-PATIENCE] - losses[-1] < 1e-9
        if iterate.decrement < enough or is_stuck:
            break
    loss = iterate.point.loss - iterate.point.penalty
    return Solution(iterate.point.parameters, loss, iterate.decrement < 1e-9, iterate.curvature)
