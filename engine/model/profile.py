"""Refits under a constraint: profile-likelihood intervals and likelihood-ratio tests.

A Firth fit keeps the full model's penalty throughout (Heinze and Schemper 2002).
"""

import math
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import cached_property

import numpy as np

from engine.base.arrays import Floats
from engine.base.maths import critical_z, normal_p
from engine.base.progress import Progress, report
from engine.model.firth import penalised
from engine.model.fitting import Fit
from engine.model.inference import Contrast, Estimate, Inference
from engine.model.likelihood import Point
from engine.model.solvers import Iterate, constrained_step, quasi_newton
from engine.model.subsample import MANY_COLUMNS

MOST_ROOT_STEPS = 60
MOST_STEPS = 500
EQUATIONS_AT_ONCE = 128
# The last correction is added to the limit, which leaves an error near the square of this.
LAST_CORRECTION = 2e-3
# The decrement is subtracted from the deviance, which leaves an error well under this.
SETTLED_DECREMENT = 3e-5
# Profiling by default stops at about this many arithmetic steps: some five seconds' worth.
AFFORDABLE_WORK = 4e9
# With a standard error under this, profile and Wald limits of a log odds ratio differ by under 0.06.
THIN_STANDARD_ERROR = 0.3


class Profiler:
    def __init__(self, fitted: Fit) -> None:
        assert fitted.solution.curvature is not None
        self.fit, self.curvature = fitted, fitted.solution.curvature
        likelihood = fitted.likelihood
        self.objective = penalised(likelihood) if fitted.model.method == "firth" else likelihood.gradient_at
        self.best = self.objective(fitted.solution.parameters)

    @cached_property
    def _to_model(self) -> Floats:
        return self.fit.likelihood.to_model(np.eye(self.fit.likelihood.size))

    def combination(self, contrast: Contrast) -> Floats:
        """The contrast on the solver's parameters."""
        combination: Floats = self._to_model[:, [at for at, _ in contrast]] @ np.array(
            [weight for _, weight in contrast]
        )
        return combination

    def deviances_without(self, tests: Sequence[Sequence[Contrast]]) -> Iterator[float]:
        """For each test, twice the rise in loss when every one of its contrasts is held at zero."""
        likelihood = self.fit.likelihood
        is_wide = likelihood.design.shape.dense >= MANY_COLUMNS and self.fit.model.method != "firth"
        together = max(EQUATIONS_AT_ONCE // likelihood.link.equations, 1) if is_wide else 1
        for first in range(0, len(tests), together):
            held = [np.array([self.combination(each) for each in test]) for test in tests[first : first + together]]
            starts = np.array([self._at_zero(fixed, self.best.parameters) for fixed in held])
            points = self._stepped_together(held, starts) if len(held) > 1 else map(self.objective, starts)
            yield from map(self._least_deviance, held, points)

    def _at_zero(self, fixed: Floats, parameters: Floats) -> Floats:
        return parameters + constrained_step(self.curvature, fixed, -fixed @ parameters)

    def _stepped_together(self, held: list[Floats], starts: Floats) -> list[Point]:
        """One step for each test in a shared pass, which leaves most of them nothing to do alone."""
        points = self.fit.likelihood.gradients_at(starts)
        ends = starts - np.array([point.gradient for point in points]) @ self.curvature.inverse
        stepped = self.fit.likelihood.gradients_at(np.array(list(map(self._at_zero, held, ends))))
        return [new if new.loss < old.loss else old for old, new in zip(points, stepped, strict=True)]

    def _least_deviance(self, fixed: Floats, point: Point) -> float:
        if not point.loss - self.best.penalty < self.fit.likelihood.null_loss:
            origin = self.objective(self._at_zero(fixed, self.fit.likelihood.start()))
            point = min(origin, point, key=lambda each: np.nan_to_num(each.loss, nan=np.inf))
        for iterate in quasi_newton(self.objective, point, self.curvature, MOST_STEPS, fixed):
            deviance = self._deviance(iterate)
            if iterate.decrement < SETTLED_DECREMENT * max(min(deviance, 1), 1e-4):
                break
        return deviance

    def _deviance(self, iterate: Iterate) -> float:
        return max(2 * (iterate.point.loss - self.best.loss) - iterate.decrement, 0.0)

    def estimate(self, contrast: Contrast, wald: Estimate, level: float) -> Estimate:
        assert wald.value is not None
        assert wald.se is not None
        unit = self.combination(contrast)[None] / wald.se
        low, high = (wald.value + side * wald.se * self._reach(side * unit, critical_z(level)) for side in (-1, 1))
        return replace(
            wald,
            low=low,
            high=high,
            p=normal_p(math.sqrt(next(self.deviances_without([[contrast]])))),
            is_profiled=True,
        )

    def _reach(self, unit: Floats, z: float) -> float:
        """How many standard errors along `unit` the root of the deviance reaches z: Newton's method in a bracket."""
        inside, outside, reached, distance = 0.0, math.inf, 0.0, z
        parameters, response = self.best.parameters, constrained_step(self.curvature, unit, np.ones(1))
        for _ in range(MOST_ROOT_STEPS):
            point = self.objective(parameters + (distance - reached) * response)
            if not point.loss - self.best.loss < 50 * z * z:
                distance = (distance + reached) / 2
                continue
            for iterate in quasi_newton(self.objective, point, self.curvature, MOST_STEPS, unit):
                root = math.sqrt(self._deviance(iterate))
                if iterate.decrement < max(SETTLED_DECREMENT, 1e-2 * min((root - z) ** 2, 1)):
                    break
            parameters, reached = iterate.end, distance
            response = constrained_step(iterate.curvature, unit, np.ones(1))
            slope = float(iterate.point.gradient @ response)
            correction = (z - root) * root / slope if slope > 0 else math.inf
            if abs(correction) < LAST_CORRECTION:
                return distance + correction
            inside, outside = (distance, outside) if root < z else (inside, distance)
            distance = min(distance + correction, 3 * distance)
            if not inside < distance < outside:
                distance = (inside + min(outside, 3 * reached)) / 2
        return reached if outside < math.inf else math.inf


def profile_estimates(
    fitted: Fit, contrasts: Sequence[Contrast], level: float, every_one: bool
) -> dict[Contrast, Estimate]:
    """Unless `every_one` is asked for, a large model profiles only its thinnest estimates, where Wald's fail."""
    profiler, inference = Profiler(fitted), Inference(fitted.model, level)
    chosen = {contrast: inference.wald(contrast) for contrast in contrasts}
    design, size = fitted.likelihood.design, fitted.likelihood.size
    work = design.rows * (
        60 + design.shape.dense**2 / 25 + 8 * len(design.codes) * (design.shape.dense + len(design.codes)) / 3
    )
    affordable = max(int(AFFORDABLE_WORK / (work + size**3 / 10) / 2), 2)
    if not every_one and len(chosen) > affordable:
        scales = np.tile(design.scales, len(fitted.model.coefficients))
        spreads = {c: (wald.se or 0) * scales[c[0][0]] for c, wald in chosen.items() if c[0][0] % design.terms}
        thin = sorted((c for c in spreads if spreads[c] > THIN_STANDARD_ERROR), key=lambda c: -spreads[c])
        chosen = {contrast: chosen[contrast] for contrast in thin[:affordable]}
    profiles = {}
    for done, (contrast, wald) in enumerate(chosen.items()):
        report(Progress("Profiling the intervals", done / len(chosen)))
        profiles[contrast] = profiler.estimate(contrast, wald, level)
    return profiles
