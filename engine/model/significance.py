"""Summaries of the whole fit, and tests of its features."""

import math
from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np

from engine.base.errors import InputError
from engine.base.maths import chi2_p
from engine.base.progress import Progress, quietly, report
from engine.model.fitting import Fit, fit
from engine.model.inference import effect_indices
from engine.model.links import Logistic
from engine.model.model import Model
from engine.model.profile import Profiler
from engine.model.spec import Spec, Training


@dataclass(frozen=True)
class ChiSquare:
    statistic: float
    df: int

    @property
    def p(self) -> float:
        return chi2_p(self.statistic, self.df)


@dataclass(frozen=True)
class FitFigures:
    log_likelihood: float
    null_log_likelihood: float
    parameters: int
    rows: float
    has_inference: bool

    @property
    def aic(self) -> float | None:
        return 2 * self.parameters - 2 * self.log_likelihood if self.has_inference else None

    @property
    def bic(self) -> float | None:
        return self.parameters * math.log(self.rows) - 2 * self.log_likelihood if self.has_inference else None

    @property
    def mcfadden(self) -> float:
        return 1 - self.log_likelihood / self.null_log_likelihood

    @property
    def nagelkerke(self) -> float:
        gain = min(2 * (self.null_log_likelihood - self.log_likelihood) / self.rows, 700)
        return math.expm1(gain) / math.expm1(2 * self.null_log_likelihood / self.rows)


def fit_figures(fitted: Fit) -> FitFigures:
    likelihood, loss = fitted.likelihood, fitted.solution.loss
    if fitted.model.method == "least_squares":
        loss = replace(likelihood, link=Logistic()).gradient_at(fitted.solution.parameters).loss
    has_inference = fitted.model.covariance is not None
    return FitFigures(-loss, -likelihood.null_loss, fitted.model.parameters, likelihood.total, has_inference)


@dataclass(frozen=True)
class FeatureTests:
    model: ChiSquare
    effects: dict[tuple[str, ...], ChiSquare]
    """A feature is tested together with its interactions."""
    bends: dict[str, ChiSquare]
    """For each curved feature, a spline against a straight line. A log has no such test of its own."""


def feature_tests(fitted: Fit, spec: Spec) -> FeatureTests:
    model, profiler = fitted.model, Profiler(fitted)
    terms = model.encoding.terms

    def holding(effect: tuple[str, ...]) -> list[int]:
        return [at for at in model.encoding.holding[effect[0]] if set(effect) <= set(terms[at].features)]

    # Without such a feature, a term that was left out as its duplicate comes back.
    duplicated = {
        term.features
        for left, kept in fitted.problem.redundant.items()
        for term in kept
        if term.features != left.features and len(term.features) == 1 and model.method == "ml"
    }
    tested = _tests(profiler, [holding(effect) for effect in model.encoding.effects if effect not in duplicated])
    effects: dict[tuple[str, ...], ChiSquare] = {}
    for done, effect in enumerate(model.encoding.effects):
        report(Progress("Testing each feature", done / len(model.encoding.effects)))
        effects[effect] = _against(fitted, spec.without(*effect)) if effect in duplicated else next(tested)
    bends = {name: _without(profiler, bent) for name in spec.splines if (bent := _bent_terms(model, name))}
    bends |= {name: bend for name in spec.logs if (bend := bend_test(fitted, spec, name))}
    slopes = list(range(1, len(terms)))
    if model.method == "firth":
        return FeatureTests(_without(profiler, slopes), effects, bends)
    whole = ChiSquare(2 * (fitted.likelihood.null_loss - fitted.solution.loss), len(effect_indices(model, slopes)))
    return FeatureTests(whole, effects, bends)


def _exact_refit(fitted: Fit, spec: Spec) -> Fit:
    with quietly():
        return fit(fitted.problem.rows, replace(spec, training=Training(), penalty=None, strength=None))


def _against(fitted: Fit, smaller: Spec) -> ChiSquare:
    other = _exact_refit(fitted, smaller)
    return ChiSquare(
        max(2 * (other.solution.loss - fitted.solution.loss), 0), fitted.model.parameters - other.model.parameters
    )


def bend_test(fitted: Fit, spec: Spec, name: str) -> ChiSquare | None:
    """A spline in the feature against a straight line, with the other features as they are."""
    try:
        other = _exact_refit(fitted, spec.with_shape(name, is_spline=True))
    except InputError:
        return None
    bent = _bent_terms(other.model, name)
    return _without(Profiler(other), bent) if bent and other.model.covariance is not None else None


def _bent_terms(model: Model, name: str) -> list[int]:
    terms = model.encoding.terms
    return [at for at in model.encoding.holding.get(name, ()) if terms[at].parts[terms[at].features.index(name)]]


def _tests(profiler: Profiler, left_out: list[list[int]]) -> Iterator[ChiSquare]:
    tests = [[((at, 1.0),) for at in effect_indices(profiler.fit.model, terms)] for terms in left_out]
    return map(ChiSquare, profiler.deviances_without(tests), map(len, tests))


def _without(profiler: Profiler, terms: list[int]) -> ChiSquare:
    return next(_tests(profiler, [terms]))


def crude_fit(fitted: Fit, spec: Spec, name: str) -> Fit | None:
    """The feature alone, on the same rows."""
    try:
        return _exact_refit(fitted, spec.with_features((name,)))
    except InputError:
        return None


def proportional_odds_test(fitted: Fit) -> ChiSquare | None:
    """The score test for separate slopes at each threshold, with the observed information."""
    model = fitted.model
    if not model.is_ordered or model.covariance is None:
        return None
    coefficients = fitted.likelihood.coefficients(fitted.solution.parameters)
    point = replace(fitted.likelihood, shares_slopes=False).information_at(coefficients.ravel())
    assert point.information is not None
    statistic = point.gradient @ np.linalg.lstsq(point.information, point.gradient)[0]
    return ChiSquare(float(statistic), model.coefficients.size - model.parameters)
