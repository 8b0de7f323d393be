"""The one function that learns. The main fit, every fold and every refit go through `fit`."""

from dataclasses import dataclass, replace
from functools import partial

import numpy as np

from engine.base.arrays import Floats
from engine.base.pool import single_blas_thread
from engine.base.progress import Progress, quietly, report, watching
from engine.model import descent
from engine.model.descent import Checkpoint, Plan, Position
from engine.model.exact import Solution, Start, maximise
from engine.model.firth import fit_firth
from engine.model.likelihood import Likelihood, Point
from engine.model.linalg import Curvature
from engine.model.links import SquaredError
from engine.model.model import Estimator, Model
from engine.model.penalty import PenaltyPath, fit_penalised
from engine.model.problem import Problem, pose
from engine.model.rows import Rows
from engine.model.separation import Separation
from engine.model.spec import Spec
from engine.model.subsample import ROWS_A_TERM, Sample, featureless_start, rough_optimum, sample_of
from engine.model.trace import Course, Optimum, Recorder, Trace

# Rows × parameters².
LARGE_MODEL = 1e8


@dataclass(frozen=True, eq=False)
class Fit:
    model: Model
    problem: Problem
    likelihood: Likelihood
    """What the solver minimised, in the parameters that `solution` and `trace` use."""
    solution: Solution
    trace: Trace
    is_separated: bool = False
    separation: Separation | None = None
    """Its directions, in the model's coefficients. None if a level of one class was proof enough."""
    plan: Plan | None = None
    position: Position | None = None
    path: PenaltyPath | None = None

    @property
    def final_loss(self) -> float:
        return self.solution.loss / self.likelihood.total

    @property
    def checkpoint(self) -> Checkpoint | None:
        if self.plan is None or self.position is None:
            return None
        return Checkpoint(self.trace.states, self.position, self.plan.rate, self.plan.decay, self.position.step)


def fit(
    rows: Rows,
    spec: Spec,
    *,
    parent: Fit | None = None,
    held_out: Floats | None = None,
    resume: Checkpoint | None = None,
) -> Fit:
    """`parent` is the fit to all rows when this is a fold. It gives a start, and a limit to descent's epochs.

    `held_out` weights other rows, whose loss is recorded beside the training loss.
    """
    with np.errstate(all="ignore"), single_blas_thread():
        report(Progress("Preparing the rows"))
        problem = pose(rows, spec, parent.problem if parent else None)
        likelihood = problem.likelihood
        monitor = None if held_out is None else partial(problem.on_other_rows, held_out)
        recorder = Recorder(Course(problem, likelihood), monitor)
        if spec.training.descends:
            return _descend(problem, spec, recorder, parent, resume)
        if spec.penalty:
            likelihood, solution, path = fit_penalised(problem, spec, recorder)
            return replace(_finished(problem, likelihood, solution, "penalized", recorder), path=path)
        return _exact(problem, spec, recorder, parent)


def _exact(problem: Problem, spec: Spec, recorder: Recorder, parent: Fit | None) -> Fit:
    likelihood = problem.likelihood
    may_use_firth = spec.method != "ml" and not problem.blank_model.is_ordered
    # In a large model, a level of one class is proof enough, and watching estimates run away is slow.
    is_separated = _is_large(problem) and may_use_firth and _has_level_of_one_class(problem)
    # Where a fit ends can depend on its start, unless the optimum is unique. Only then may the parent's be kept.
    if parent and (start := _parent_start(problem, parent)):
        solution = maximise(likelihood, start, recorder.record, estimates_only=True)
        if solution.converged:
            return _finished(problem, likelihood, solution, "ml", recorder)
    start, separation = _sample_start(problem, is_fold=parent is not None), None
    if not is_separated:
        solution = _maximised(problem, start, recorder, keeps_any_end=not may_use_firth)
        separation, is_separated = solution.separation, solution.separation is not None
        if not (may_use_firth and (is_separated or spec.method == "firth")):
            return _finished(problem, likelihood, solution, "ml", recorder)
        start = Start(solution.parameters) if solution.converged else start
    if start is None and _is_large(problem):  # plain steps cost half as much as Firth's, and go most of the way
        start = Start(*rough_optimum(Sample.of(likelihood)))
    recorder.begin(replace(recorder.course, is_separated=is_separated))
    estimates_only = parent is not None and _is_large(problem)
    solution = fit_firth(likelihood, start.parameters if start else None, recorder.record, estimates_only)
    fitted = _finished(problem, likelihood, solution, "firth", recorder)
    return replace(fitted, is_separated=is_separated, separation=_in_model_terms(likelihood, separation))


def _maximised(problem: Problem, start: Start | None, recorder: Recorder, keeps_any_end: bool) -> Solution:
    def run(first: Start | None) -> Solution:
        recorder.begin(recorder.course)
        if first:
            _record_origin(problem.likelihood, recorder)
        return maximise(problem.likelihood, first, recorder.record)

    quick = start or _featureless_start(problem)
    solution = run(quick)
    # With no optimum, gradient passes end further out than Newton's steps, at needlessly extreme probabilities.
    return run(None) if keeps_any_end and not solution.converged and quick is not start else solution


def _is_large(problem: Problem) -> bool:
    likelihood = problem.likelihood
    return problem.sample is not None or likelihood.design.rows * likelihood.size**2 > LARGE_MODEL


def _parent_start(problem: Problem, parent: Fit) -> Start | None:
    design, theirs, curvature = problem.likelihood.design, parent.likelihood.design, parent.solution.curvature
    if curvature is None or parent.model.method != "ml" or parent.plan or not _is_large(problem):
        return None
    same_terms = design.centres is theirs.centres and design.mixing is theirs.mixing
    if not same_terms or problem.blank_model.classes != parent.model.classes or _has_level_of_one_class(problem):
        return None
    root = curvature.root * np.sqrt(parent.likelihood.total / problem.likelihood.total)
    return Start(parent.solution.parameters, Curvature(root, True))


def _sample_start(problem: Problem, is_fold: bool = False) -> Start | None:
    """A fold's own sample may be just large enough to prove its terms independent."""
    sample = problem.sample
    if sample and is_fold and sample.likelihood.design.rows < ROWS_A_TERM * problem.likelihood.design.terms:
        sample = sample_of(problem.likelihood, problem.rows, problem.by_level) or sample
    return Start(*rough_optimum(sample)) if sample else None


def _featureless_start(problem: Problem) -> Start | None:
    if problem.gram is None or problem.blank_model.is_ordered or not _is_large(problem):
        return None
    return Start(*featureless_start(problem.likelihood, problem.gram))


def _has_level_of_one_class(problem: Problem) -> bool:
    present = problem.rows.class_counts > 0
    return any(not table[:, present].all() for table in problem.by_level.values())


def _record_origin(likelihood: Likelihood, recorder: Recorder) -> None:
    """The loss with every coefficient at its start is known without a pass; its gradient is not needed."""
    is_ordered = likelihood.start().any()
    loss = likelihood.null_loss if is_ordered else likelihood.total * np.log(likelihood.link.classes)
    recorder.record(Point(likelihood.start(), loss, np.full(likelihood.size, np.nan)))


def _descend(problem: Problem, spec: Spec, recorder: Recorder, parent: Fit | None, resume: Checkpoint | None) -> Fit:
    training, design = spec.training, problem.likelihood.design
    is_likelihood = training.loss == "log"
    design = design.standardised(problem.likelihood.weights) if training.standardize else design.in_raw_units()
    likelihood = problem.likelihood.on(design)
    with quietly():
        optimum, separation = _optimum(problem, likelihood)
        if not is_likelihood:
            likelihood = replace(likelihood, link=SquaredError())
            optimum = optimum and descent.least_squares_optimum(likelihood, optimum)
    plan = descent.plan_for(likelihood, training, optimum, spec.seed)
    if resume:
        plan = replace(plan, rate=resume.rate, decay=resume.decay, most_steps=resume.until, stops_early=False)
    elif parent and parent.position and parent.plan:
        plan = replace(plan, arrived=descent.ARRIVED_IN_A_FOLD)
        if not parent.model.converged:
            # A run that stopped short is validated as it stands: no fold goes more epochs.
            steps = round(parent.position.step / parent.plan.steps_an_epoch * plan.steps_an_epoch)
            plan = replace(plan, most_steps=steps)
    planned = None if plan.stops_early and optimum else plan.most_steps
    recorder.begin(Course(problem, likelihood, optimum, plan.rate, plan.steps_an_epoch, planned, bool(separation)))
    recorder.restore(resume.states if resume else ())
    position = descent.descend(likelihood, plan, recorder, resume.position if resume else None)
    converged = optimum is not None and optimum.distance(position.parameters) < descent.CLOSE_ENOUGH_TO_REPORT
    with watching(None):  # a run that was stopped still gets its last loss
        point = (likelihood.information_at if converged and is_likelihood else likelihood.gradient_at)(
            position.parameters
        )
        if recorder.states[-1].step != position.step:
            recorder.record(point, position.step)
        curvature = None if point.information is None else Curvature.of(point.information)
    solution = Solution(position.parameters, point.loss, converged, curvature)
    fitted = _finished(problem, likelihood, solution, "ml" if is_likelihood else "least_squares", recorder)
    return replace(fitted, is_separated=bool(separation), separation=separation, plan=plan, position=position)


def _optimum(problem: Problem, likelihood: Likelihood) -> tuple[Optimum | None, Separation | None]:
    """The exact answer in descent's own parameters. It times the decay and the stop, and no step moves towards it."""
    exact = problem.likelihood
    solution = maximise(exact, _sample_start(problem) or _featureless_start(problem), lambda _point: None)
    if not solution.converged:
        return None, _in_model_terms(exact, solution.separation)
    design = likelihood.design
    slopes = exact.design.to_model(exact.coefficients(solution.parameters))
    assert design.offsets is not None
    slopes[:, 0] += slopes @ design.offsets
    point = likelihood.information_at((slopes * design.scales).ravel())
    assert point.information is not None
    return Optimum(point.loss / likelihood.total, point.parameters, point.information), None


def _in_model_terms(likelihood: Likelihood, separation: Separation | None) -> Separation | None:
    return separation and replace(separation, unbounded=likelihood.to_model(separation.unbounded))


def _finished(
    problem: Problem, likelihood: Likelihood, solution: Solution, method: Estimator, recorder: Recorder
) -> Fit:
    covariance = None
    if solution.converged and solution.curvature is not None:
        root = likelihood.to_model(solution.curvature.root)
        covariance = root.T @ root
    separation = _in_model_terms(likelihood, solution.separation)
    model = replace(
        problem.model_at(likelihood, solution.parameters),
        method=method,
        converged=solution.converged,
        covariance=covariance,
        unbounded=separation.unbounded if separation else None,
    )
    return Fit(model, problem, likelihood, solution, recorder.trace, separation is not None, separation)
