"""Runs of training that are kept for comparison, and the sweep over learning rates."""

import math
import time
from dataclasses import dataclass, replace

import numpy as np

from engine.analysis import Result, train
from engine.base.progress import Progress, quietly, report
from engine.data.dataset import Dataset
from engine.model.descent import swings
from engine.model.spec import Spec, Training

SWEEP_STEPS = 200
MOST_RAISES = 7


@dataclass(frozen=True, eq=False)
class Run:
    number: int
    result: Result
    seconds: float
    """Of computing, without pauses or pacing."""
    verdict: str = ""
    is_automatic: bool = False
    """A refit that the user did not ask for, which the next one replaces."""

    @property
    def distance(self) -> float | None:
        """From the exact answer, in standard errors. None where there is no exact answer."""
        fit = self.result.fit
        if optimum := fit.trace.course.optimum:
            return optimum.distance(fit.solution.parameters)
        return 0.0 if fit.plan is None and fit.model.converged else None


def share_a_loss(first: Spec, second: Spec) -> bool:
    """Whether two runs on one table minimise the same loss on the same rows, so that their curves can overlay."""

    def essence(spec: Spec) -> object:
        split = (spec.validation, spec.seed) if spec.validation.holds_out else spec.validation.split_column
        terms = spec.features, spec.interactions, spec.splines, spec.logs, spec.missing
        return spec.target, spec.weights, spec.trials, spec.ordered, terms, split, spec.training.loss

    return essence(first) == essence(second)


def sweep(dataset: Dataset, spec: Spec) -> list[Run]:
    """Short runs from a rate that is too slow up to one that is unstable. One is marked as recommended."""
    training = spec.training if spec.training.descends else Training("gradient")
    batches = math.ceil(dataset.kept_rows / (training.batch_size or dataset.kept_rows))
    training = replace(training, epochs=math.ceil(SWEEP_STEPS / batches), most_steps=None)
    runs: list[Run] = []

    def attempt(rate: float | None) -> Run:
        report(Progress("Trying learning rates", min(len(runs) / 6, 0.9)))
        started = time.perf_counter()
        with quietly():
            result = train(dataset, replace(spec, training=replace(training, learning_rate=rate)))
        return Run(0, result, time.perf_counter() - started)

    safe = attempt(None).result.fit.trace.course.learning_rate or 1.0
    power = math.floor(2 * math.log10(safe))
    for step in (-6, -4, -2, *range(MOST_RAISES + 1)):
        decade, is_between = divmod(power + step, 2)
        runs.append(attempt(float(f"{3 if is_between else 1}e{decade}")))
        if _is_unstable(runs[-1]):
            break
    stable = [run for run in runs if not _is_unstable(run)] or runs
    start, least = runs[0].result.fit.trace.states[0].loss, min(run.result.fit.final_loss for run in stable)
    # Of rates that do about equally well, the one that got there soonest.
    good = [run for run in stable if run.result.fit.final_loss - least <= 0.01 * (start - least)]
    best = min(good, key=lambda run: np.mean([state.loss for state in run.result.fit.trace.states]))

    at = runs.index(best)

    def verdict(each: int) -> str:
        if runs[each] in good:
            return "recommended" if each == at else "fine"
        return "too slow" if each < at else "unstable"

    # Enough to tell the story: a rate that is too slow, one in between, the best, and the fastest.
    slow = max((each for each in range(at - 2) if runs[each] not in good), default=0)
    shown = sorted({slow, (slow + at + 1) // 2, at, len(runs) - 1})
    return [replace(runs[each], verdict=verdict(each)) for each in shown]


def _is_unstable(run: Run) -> bool:
    fit = run.result.fit
    losses = np.array([state.loss for state in fit.trace.states])
    is_plain = run.result.spec.training.optimizer == "gradient" and not (fit.plan and fit.plan.batch)
    return not losses[1:].max(initial=0) <= 1.05 * losses[0] or (is_plain and swings(losses))
