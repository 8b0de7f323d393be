"""Ridge and lasso: mean log loss + λ·½‖β‖² or λ‖β‖₁ on standardised terms, with free intercepts.

The objective is glmnet's (Friedman, Hastie and Tibshirani 2010).
"""

from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np

from engine.base.arrays import Floats
from engine.base.errors import InputError
from engine.base.progress import Progress, quietly, report
from engine.model.exact import Solution
from engine.model.likelihood import Likelihood
from engine.model.links import FreeSoftmax
from engine.model.problem import Problem, pose
from engine.model.proximal import PathSolver
from engine.model.spec import Penalty, Spec, Validation
from engine.model.splits import fold_weights
from engine.model.trace import Course, Recorder

STRENGTHS = 40
STRENGTHS_PAST_THE_BEST = 6
# Squared distances from the optimum, in standard errors.
ALONG_THE_PATH, AT_THE_END = 1e-3, 1e-13


@dataclass(frozen=True)
class PenaltyPath:
    strengths: Floats
    """Falling."""
    coefficients: Floats
    """Strengths by equations by terms, for standardised terms."""
    validated_loss: Floats
    standard_errors: Floats

    @property
    def best(self) -> float:
        return float(self.strengths[np.argmin(self.validated_loss)])


def fit_penalised(problem: Problem, spec: Spec, recorder: Recorder) -> tuple[Likelihood, Solution, PenaltyPath | None]:
    assert spec.penalty
    likelihood = _standardised(problem)
    solver = PathSolver(likelihood, spec.penalty)
    path = trace_path(problem, spec) if spec.strength is None else None
    strength = path.best if path else spec.strength
    assert strength is not None
    if path:
        solver.restart(path.coefficients[int(np.argmin(path.validated_loss))])
    else:
        strengths = _strengths(solver, spec.penalty)
        for stronger in strengths[strengths > strength][::3]:
            solver.solve(stronger, 1.0)
    recorder.begin(Course(problem, likelihood))
    recorder.record(likelihood.gradient_at(likelihood.start()))
    converged = solver.solve(strength, AT_THE_END, recorder.record)
    return likelihood, Solution(solver.point.parameters, solver.point.loss, converged), path


def trace_path(problem: Problem, spec: Spec) -> PenaltyPath:
    """The coefficients and the cross-validated loss at each strength, down to some way past the best."""
    assert spec.penalty
    solver = PathSolver(_standardised(problem), spec.penalty)
    strengths = _strengths(solver, spec.penalty)
    with quietly():
        folds = list(_folds(problem, spec))
    if not folds:
        raise InputError("There are too few rows of each class to choose the penalty's strength. Give a strength.")
    sizes = np.array([held_out.total for _, held_out in folds])
    coefficients, losses = [], []
    for done, strength in enumerate(strengths):
        report(Progress("Choosing the strength", done / len(strengths)))
        for each in (solver, *(fold for fold, _ in folds)):
            each.solve(strength, ALONG_THE_PATH)
        coefficients.append(solver.likelihood.coefficients(solver.point.parameters))
        losses.append([held_out.gradient_at(fold.point.parameters).loss for fold, held_out in folds])
        totals = np.sum(losses, axis=1)
        # The loss only climbs from here, and the weakest penalties are by far the slowest to fit.
        if done - np.argmin(totals) >= STRENGTHS_PAST_THE_BEST and totals[-1] > 1.02 * totals.min():
            break
    errors = np.std(np.array(losses) / sizes, axis=1) / np.sqrt(max(len(folds) - 1, 1))
    return PenaltyPath(strengths[: len(losses)], np.array(coefficients), totals / sizes.sum(), errors)


def _standardised(problem: Problem) -> Likelihood:
    likelihood = problem.likelihood
    likelihood = likelihood.on(likelihood.design.standardised(likelihood.weights))
    return (
        likelihood if likelihood.link.classes == 2 else replace(likelihood, link=FreeSoftmax(likelihood.link.classes))
    )


def _strengths(solver: PathSolver, penalty: Penalty) -> Floats:
    """From where every slope is zero, or nearly so for ridge, down by equal ratios."""
    likelihood = solver.likelihood
    top = max(float(np.abs(likelihood.coefficients(solver.point.gradient)[:, 1:]).max()) / likelihood.total, 1e-8)
    bottom = top * (1e-2 if likelihood.total < likelihood.design.terms else 1e-3)
    return (
        np.geomspace(top * 1.0001, bottom, STRENGTHS)
        if penalty == "lasso"
        else np.geomspace(300 * top, bottom / 3, STRENGTHS)
    )


def _folds(problem: Problem, spec: Spec) -> Iterator[tuple[PathSolver, Likelihood]]:
    """For each inner fold, a solver on the other rows, and the loss on its own."""
    assert spec.penalty
    rows = problem.rows
    by_group = spec.validation.scheme == "folds_from" and spec.validation.column is not None
    if by_group and len(np.unique(rows.columns[spec.validation.column or ""].values[rows.used])) < 2:
        by_group = False
    for held in fold_weights(rows, spec.validation if by_group else Validation(), spec.seed)[1]:
        training = rows.weighted(rows.weights_or_ones() - held)
        if not np.array_equal(training.class_counts > 0, rows.class_counts > 0):
            continue
        fold = pose(training, spec, problem)
        likelihood = _standardised(fold)
        if (held_out := fold.on_other_rows(held, likelihood)) is not None:
            yield PathSolver(likelihood, spec.penalty), held_out
