"""Gradient descent, momentum and Adam, on all rows or in batches. Nothing here rescues a bad rate."""

import math
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from engine.base.arrays import Floats, Ints
from engine.base.progress import Stopped, report
from engine.model.likelihood import Likelihood, Point
from engine.model.linalg import Curvature
from engine.model.links import Logistic, SquaredError
from engine.model.solvers import quasi_newton, settled
from engine.model.spec import Training
from engine.model.trace import Optimum, Recorder, State, Tick

MOMENTUM = 0.9
ADAM_MEMORY = 0.9, 0.999
ADAM_FLOOR = 1e-8
# How near the optimum counts as there, in standard errors. Batches are noisy, and get less near.
ARRIVED, ARRIVED_IN_BATCHES = 1e-4, 5e-3
# Folds differ from each other by far more than this, and the last digits take most of a run's time.
ARRIVED_IN_A_FOLD = 0.05
CLOSE_ENOUGH_TO_REPORT = 1e-2
MOST_STEPS = 2_000_000
MOST_CELL_VISITS = 1e11
EPOCHS_WITH_NO_OPTIMUM = 2_000
STEPS_WITH_NO_OPTIMUM = 50_000
PATIENCE = 500
PATIENCE_IN_BATCHES = 30
WRITTEN_OUT_CELLS = 500_000


@dataclass(frozen=True, slots=True)
class Position:
    """All that it takes to carry a run on."""

    step: int
    parameters: Floats
    velocity: Floats
    squares: Floats


@dataclass(frozen=True)
class Plan:
    training: Training
    rate: float
    decay: float
    """The rate at step t is rate / (1 + decay·t)."""
    batch: int | None
    steps_an_epoch: int
    most_steps: int
    stops_early: bool
    seed: int
    arrived: float
    """How near the optimum a run that stops early must get."""


@dataclass(frozen=True)
class Checkpoint:
    """A run as it stood. Resuming restores it as it was, and then carries it on to step `until`."""

    states: tuple[State, ...]
    position: Position
    rate: float
    decay: float
    until: int


def plan_for(likelihood: Likelihood, training: Training, optimum: Optimum | None, seed: int) -> Plan:
    rows = likelihood.design.rows if likelihood.weights is None else int(np.count_nonzero(likelihood.weights))
    batch = training.batch_size if training.batch_size and training.batch_size < rows else None
    steps_an_epoch = math.ceil(rows / batch) if batch else 1
    rate, decay = training.learning_rate or _safe_rate(likelihood, training, batch), 0.0
    if training.learning_rate is None and batch and optimum:
        # The rate 2/(μt), for the least curvature μ, is the quickest decay that still arrives.
        information = optimum.information
        if isinstance(likelihood.link, SquaredError):
            # Halved, since Gauss and Newton's curvature can overstate the true one.
            information = np.asarray(likelihood.information_at(optimum.parameters).information) / 2
        least = max(float(np.linalg.eigvalsh(information)[0]), 0) / likelihood.total
        noise = math.sqrt(information.diagonal().mean() / likelihood.total / batch)
        boost = {"momentum": 1 / (1 - MOMENTUM), "adam": 1 / noise}.get(training.optimizer, 1.0)
        decay = rate * boost * least / 2
    most_epochs = min(MOST_STEPS // steps_an_epoch, int(MOST_CELL_VISITS / (rows * likelihood.size)))
    if optimum is None:
        most_epochs = min(most_epochs, EPOCHS_WITH_NO_OPTIMUM, STEPS_WITH_NO_OPTIMUM // steps_an_epoch)
    steps = training.most_steps or steps_an_epoch * (training.epochs or max(most_epochs, 3))
    stops_early = not (training.most_steps or training.epochs)
    arrived = ARRIVED_IN_BATCHES if batch else ARRIVED
    return Plan(training, rate, decay, batch, steps_an_epoch, steps, stops_early, seed, arrived)


def _safe_rate(likelihood: Likelihood, training: Training, batch: int | None) -> float:
    """A round rate under 2/L, where L bounds the curvature everywhere: plain full-batch descent then never rises."""
    spreads = np.linalg.eigvalsh(likelihood.design.gram(likelihood.weights)) / likelihood.total
    link = likelihood.link
    steepest = 0.08 if isinstance(link, SquaredError) else 0.25 if isinstance(link, Logistic) else 0.5
    bound = steepest * (spreads[-1] + (spreads.sum() / batch if batch else 0))
    rate = {
        "gradient": 0.5 / bound if batch else 1.9 / bound,
        "momentum": 0.05 / bound if batch else 1 / bound,
        "adam": (0.02 if batch else 0.15) / math.sqrt(spreads[-1]),
    }[training.optimizer]
    unit = 10.0 ** (math.floor(math.log10(rate)) - 1)
    return float(f"{math.floor(rate / unit) * unit:.2g}")


def least_squares_optimum(likelihood: Likelihood, near: Optimum) -> Optimum | None:
    """The minimum of squared error, found from the maximum-likelihood estimates. It need not exist."""
    start = likelihood.information_at(near.parameters)
    assert start.information is not None
    iterate, found = settled(quasi_newton(likelihood.gradient_at, start, Curvature.of(start.information), 500), 1e-15)
    found = found and np.abs(iterate.step).max() < 1e-4 * (1 + np.abs(near.parameters).max())
    if not found or np.abs(iterate.end).max() > 50 * (1 + np.abs(near.parameters).max()):
        return None
    return Optimum(iterate.point.loss / likelihood.total, iterate.end, near.information)


def descend(likelihood: Likelihood, plan: Plan, recorder: Recorder, resume: Position | None) -> Position:
    """Run to the plan's end, or with no epochs given, to the optimum. A watcher may stop it sooner."""
    zeros = np.zeros(likelihood.size)
    start = resume or Position(0, zeros, zeros, zeros)
    optimum = recorder.course.optimum
    patience = plan.steps_an_epoch * (PATIENCE_IN_BATCHES if plan.batch else PATIENCE)
    # On a large table the loss over all rows costs many batches, so it is taken less often.
    least_stride = 1 + likelihood.design.rows // (20_000 + 10 * plan.batch) if plan.batch else 1
    position, best_loss, best_step = start, math.inf, start.step
    try:
        for reached, point in _in_batches(likelihood, plan, start) if plan.batch else _in_full(likelihood, plan, start):
            if not math.isfinite(point.loss if point else float(reached.parameters @ reached.parameters)):
                break
            position, step = reached, reached.step
            ends_epoch = step % plan.steps_an_epoch == 0
            is_due = recorder.is_due(step, least_stride)
            if report(Tick(step)) or is_due:
                point = point or likelihood.gradient_at(position.parameters)
                recorder.record(point, step) if is_due else report(recorder.state(point, step))
            if step >= plan.most_steps:
                break
            if plan.stops_early and ends_epoch:
                if optimum and optimum.distance(position.parameters) < plan.arrived:
                    break
                point = point or likelihood.gradient_at(position.parameters)
                if point.loss < best_loss:
                    best_loss, best_step = point.loss, step
                elif step - best_step > patience and not plan.decay:
                    break
    except Stopped:
        if not recorder.states:
            raise
    return position


def _moved(position: Position, gradient: Floats, plan: Plan) -> Position:
    step, velocity, squares = position.step + 1, position.velocity, position.squares
    if plan.training.optimizer == "momentum":
        gradient = velocity = MOMENTUM * velocity + gradient
    elif plan.training.optimizer == "adam":
        first, second = ADAM_MEMORY
        velocity = first * velocity + (1 - first) * gradient
        squares = second * squares + (1 - second) * gradient * gradient
        gradient = velocity / (1 - first**step) / (np.sqrt(squares / (1 - second**step)) + ADAM_FLOOR)
    rate = plan.rate / (1 + plan.decay * position.step)
    return Position(step, position.parameters - rate * gradient, velocity, squares)


def _in_full(likelihood: Likelihood, plan: Plan, position: Position) -> Iterator[tuple[Position, Point | None]]:
    while True:
        point = likelihood.gradient_at(position.parameters)
        yield position, point
        position = _moved(position, point.gradient / likelihood.total, plan)


def _in_batches(likelihood: Likelihood, plan: Plan, position: Position) -> Iterator[tuple[Position, Point | None]]:
    assert plan.batch
    design, link, batch = likelihood.design, likelihood.link, plan.batch
    used: Ints = np.arange(design.rows) if likelihood.weights is None else np.flatnonzero(likelihood.weights)
    weights = None if likelihood.weights is None else likelihood.weights * (len(used) / likelihood.total)
    together = batch * max(WRITTEN_OUT_CELLS // (batch * design.shape.width), 1)
    yield position, None
    while True:
        epoch, done = divmod(position.step, plan.steps_an_epoch)
        # Seeded by the epoch, so that a run that is carried on takes the same steps as an unbroken one.
        order = np.random.default_rng([plan.seed, epoch]).permutation(used) if plan.training.shuffle else used
        for first in range(done * batch, len(order), together):
            rows = order[first : first + together]
            values, classes = design.written_out(rows), likelihood.classes[rows]
            weighted = values if weights is None else values * weights[rows, None]
            for at in range(0, len(rows), batch):
                some = slice(at, at + batch)
                linear = position.parameters.reshape(link.equations, -1) @ values[some].T
                slopes = link.assess(linear, classes[some])[1]
                position = _moved(position, (slopes @ weighted[some]).ravel() / linear.shape[1], plan)
                yield position, None


def swings(losses: Floats) -> bool:
    """Whether the later losses of a run go up and down, as they do when plain descent overshoots."""
    late = losses[len(losses) // 2 :]
    return bool(np.count_nonzero(np.diff(late) > 1e-9) > len(late) / 5)
