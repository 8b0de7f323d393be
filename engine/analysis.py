"""The stages of an analysis, for the window and the command line alike.

`train` gives the coefficient table. The other stages take its result and can follow at leisure.
"""

import time
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from functools import cached_property

import numpy as np

from engine.base.arrays import Floats
from engine.base.errors import InputError
from engine.base.maths import quantiles
from engine.base.notice import Notice
from engine.base.pool import single_blas_thread
from engine.base.progress import Progress, quietly, report, watching
from engine.base.words import quoted
from engine.data.dataset import Dataset
from engine.evaluation.cautions import validation_notices
from engine.evaluation.curves import Summary, summarise
from engine.evaluation.goals import Decision, best_cutoff, cutoff_band
from engine.evaluation.performance import Origin, Performance, Scores, score
from engine.evaluation.thresholds import Thresholds, rate_shift
from engine.model.checks import notices_of
from engine.model.compatibility import conflict
from engine.model.defaults import resolved
from engine.model.descent import Checkpoint
from engine.model.effects import Effect, readable_effects
from engine.model.encoding import Number
from engine.model.fitting import Fit, fit
from engine.model.inference import (
    Contrast,
    Estimate,
    Inference,
    Inflation,
    coefficients_of,
    comparisons,
    contrast_of,
    interval_method,
    variance_inflation,
)
from engine.model.model import Model
from engine.model.profile import profile_estimates
from engine.model.rows import Rows, select_rows
from engine.model.significance import (
    ChiSquare,
    FeatureTests,
    FitFigures,
    crude_fit,
    feature_tests,
    fit_figures,
    proportional_odds_test,
)
from engine.model.spec import Intervals, Spec, Validation
from engine.model.splits import fold_weights, held_out_weights

TYPICAL_ROWS = 50_000


@dataclass(frozen=True, eq=False)
class Result:
    dataset: Dataset
    spec: Spec
    held_out: Rows | None
    fit: Fit
    figures: FitFigures
    notices: tuple[Notice, ...]
    seconds: float

    @property
    def model(self) -> Model:
        return self.fit.model

    @property
    def rows(self) -> Rows:
        """The training rows."""
        return self.fit.problem.rows

    @property
    def event(self) -> str:
        """With two classes, the event; with more, the last that is not the baseline."""
        return next(label for label in reversed(self.rows.classes) if label != self.rows.baseline)

    @property
    def event_rate(self) -> float:
        return float(self.rows.class_counts[self.rows.classes.index(self.event)]) / self.rows.total

    def shift_to(self, event_rate: float | None) -> float:
        """The change in log-odds that a real event rate brings."""
        return rate_shift(event_rate, self.event_rate) if self.model.kind == "binary" else 0.0

    @property
    def is_at_least_loss(self) -> bool:
        """Whether the fit ended at the optimum of the plain loss, as a penalised one never does."""
        return self.model.converged and self.model.method in ("ml", "least_squares")

    @property
    def strength(self) -> float | None:
        """The penalty's, whether it was given or chosen by validation."""
        return self.fit.path.best if self.fit.path else self.spec.strength

    @property
    def intervals(self) -> Intervals:
        return interval_method(self.model, self.spec)

    @cached_property
    def quartiles(self) -> dict[str, Floats]:
        """Of each number that has a curve or an interaction, which is read at these values."""
        shaped = {*self.spec.splines, *self.spec.logs, *(name for pair in self.spec.interactions for name in pair)}
        features = self.model.encoding.features
        return {
            f.name: self.quantiles(f.name, [0.25, 0.5, 0.75])
            for f in features
            if isinstance(f, Number) and f.name in shaped
        }

    def quantiles(self, name: str, shares: list[float]) -> Floats:
        some = self.rows.used[:: len(self.rows.used) // TYPICAL_ROWS + 1]
        values = self.rows.columns[name].values[some]
        weights = 1.0 * ~np.isnan(values) * (1 if self.rows.weights is None else self.rows.weights[some])
        return quantiles(values, weights, shares) if weights.any() else np.full(len(shares), np.nan)

    @cached_property
    def effects(self) -> list[Effect]:
        return readable_effects(self.model, self.quartiles, self.fit.problem.redundant)

    @cached_property
    def first_inference(self) -> Inference:
        """What can be said before `infer` has run."""
        return Inference(self.model, self.spec.level, None if self.intervals == "profile" else {})


@contextmanager
def _computing() -> Iterator[None]:
    with np.errstate(all="ignore"), single_blas_thread():
        yield


@_computing()
def train(dataset: Dataset, spec: Spec, resume: Checkpoint | None = None) -> Result:
    started = time.perf_counter()
    spec = resolved(dataset, spec)
    if not spec.features:
        raise InputError(f"There are no features to predict {quoted(spec.target)} from. Choose at least one.")
    rows, notices = select_rows(dataset, spec)
    if reason := conflict(spec, len(rows.classes)):
        raise InputError(reason)
    held_out = None
    if spec.validation.holds_out:
        held = held_out_weights(dataset, rows, spec.validation, spec.seed)
        rows, held_out = rows.weighted(rows.weights_or_ones() - held), rows.weighted(held)
    elif spec.validation.scheme == "folds_from":
        fold_weights(rows, spec.validation, spec.seed)  # refuses an unusable column now, not after the fit
    fitted = fit(rows, spec, held_out=None if held_out is None else held_out.weights, resume=resume)
    with watching(None):  # a run that was stopped is still described
        notices = [*notices_of(fitted, spec), *notices]
        result = Result(
            dataset, spec, held_out, fitted, fit_figures(fitted), tuple(notices), time.perf_counter() - started
        )
        _ = result.effects
    return result


@dataclass(frozen=True, eq=False)
class Evaluation:
    training: Performance
    validated: Performance | None = None
    tuning: Performance | None = None
    """With a hold-out, the training rows' out-of-fold probabilities, on which the cut-off is chosen."""
    notices: tuple[Notice, ...] = ()

    @property
    def shown(self) -> Performance:
        return self.validated or self.training


@_computing()
def assess(result: Result) -> Evaluation:
    """On the training rows alone."""
    return Evaluation(_performance(result, "training", score(result.model, result.rows)))


@_computing()
def validate(result: Result, assessed: Evaluation | None = None) -> Evaluation:
    evaluation, validation = assessed or assess(result), result.spec.validation
    if validation.scheme == "none":
        return evaluation
    origin: Origin = "holdout" if result.held_out else "cross-validation"
    scores = score(result.model, result.held_out) if result.held_out else _out_of_fold(result, validation)
    if len(scores.rows):
        evaluation = replace(evaluation, validated=_performance(result, origin, scores))
    if result.held_out and len((inner := _out_of_fold(result, Validation())).rows):
        evaluation = replace(evaluation, tuning=_performance(result, "cross-validation", inner))
    return replace(evaluation, notices=tuple(validation_notices(scores, result.rows, result.held_out, result.spec)))


def _performance(result: Result, origin: Origin, scores: Scores) -> Performance:
    return Performance.of(origin, result.rows.classes, result.event, scores, result.spec.level)


def _out_of_fold(result: Result, validation: Validation) -> Scores:
    rows, parts = result.rows, []
    count, folds = fold_weights(rows, validation, result.spec.seed)
    everything = rows.weights_or_ones()
    for done, held in enumerate(folds):
        report(Progress("Validating", done / count))
        try:
            with quietly():
                model = fit(rows.weighted(everything - held), result.spec, parent=result.fit).model
            parts.append(score(model, rows.weighted(held)))
        except InputError:
            nothing = np.empty(0, np.intp)
            parts.append(Scores(nothing, nothing, np.empty((len(rows.classes), 0)), None, float(held.sum())))
    return Scores.joined(parts)


@dataclass(frozen=True)
class Reading:
    """An evaluation seen through a decision: one class's tables at the real event rate, and the goal's cut-off."""

    evaluation: Evaluation
    focus: str
    table: Thresholds
    summary: Summary
    training_table: Thresholds
    training_summary: Summary
    goal_cutoff: float | None = None
    band: tuple[float, float] | None = None

    def cutoff_for(self, decision: Decision) -> float:
        return decision.cutoff if self.goal_cutoff is None else self.goal_cutoff


@_computing()
def read_off(result: Result, evaluation: Evaluation, decision: Decision, with_band: bool = False) -> Reading:
    is_binary = len(result.rows.classes) == 2
    focus = decision.focus if not is_binary and decision.focus in result.rows.classes and decision.focus else None
    focus = focus or next(label for label in result.rows.classes if label != result.rows.baseline)
    rate = decision.event_rate if is_binary else None

    def seen(performance: Performance) -> tuple[Thresholds, Summary]:
        table = performance.tables[focus].at_event_rate(rate, result.event_rate)
        return table, performance.summaries[focus] if rate is None else summarise(table, result.spec.level)

    reading = Reading(evaluation, focus, *seen(evaluation.shown), *seen(evaluation.training))
    if decision.goal is None:
        return reading
    chooser = seen(evaluation.tuning or evaluation.training)[0] if result.held_out else reading.table
    band = cutoff_band(chooser, decision.goal) if with_band else None
    return replace(reading, goal_cutoff=best_cutoff(chooser, decision.goal), band=band)


@_computing()
def infer(result: Result) -> Inference:
    """With the profile intervals, where they apply."""
    return _inference(result.fit, result.spec, result.effects)


def _inference(fitted: Fit, spec: Spec, effects: list[Effect]) -> Inference:
    model = fitted.model
    profiles: dict[Contrast, Estimate] = {}
    if interval_method(model, spec) == "profile":
        contrasts = [coefficient.contrast for coefficient in coefficients_of(model)]
        contrasts += [contrast_of(model, pair, e.weights) for pair in comparisons(model) for e in effects if e.weights]
        profiles = profile_estimates(fitted, contrasts, spec.level, every_one=spec.intervals == "profile")
    return Inference(model, spec.level, profiles)


@dataclass(frozen=True, eq=False)
class Details:
    tests: FeatureTests | None = None
    proportional_odds: ChiSquare | None = None
    inflation: Inflation = field(default_factory=dict)


@_computing()
def details(result: Result) -> Details:
    if result.model.covariance is None:
        return Details()
    return Details(
        feature_tests(result.fit, result.spec), proportional_odds_test(result.fit), variance_inflation(result.model)
    )


Crude = dict[str, tuple[Inference, list[Effect]]]


@_computing()
def crude(result: Result) -> Crude:
    """Each feature in a model of its own, on the same rows."""
    found: Crude = {}
    for done, name in enumerate(result.spec.features):
        report(Progress("Fitting each feature alone", done / len(result.spec.features)))
        if alone := crude_fit(result.fit, result.spec, name):
            effects = readable_effects(alone.model, result.quartiles, alone.problem.redundant)
            with quietly():
                found[name] = _inference(alone, result.spec, effects), effects
    return found
