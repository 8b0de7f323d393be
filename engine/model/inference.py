"""Estimates with their uncertainty. Each is a contrast: a weighted sum of the model's coefficients."""

import math
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field

import numpy as np

from engine.base.arrays import Floats
from engine.base.maths import critical_z, exp, normal_p
from engine.model.encoding import Term
from engine.model.linalg import Curvature, unit_diagonal
from engine.model.model import Model
from engine.model.spec import Intervals, Spec

Contrast = tuple[tuple[int, float], ...]
"""Pairs of an index into the flattened coefficients and its weight."""
Inflation = dict[tuple[str, ...], tuple[float, int]]
"""Each effect's generalised VIF (Fox and Monette 1992), with its degrees of freedom."""


@dataclass(frozen=True)
class Estimate:
    """On the log-odds scale. What is not valid is None."""

    value: float | None = None
    se: float | None = None
    low: float | None = None
    high: float | None = None
    p: float | None = None
    is_profiled: bool = False

    def per(self, unit: float) -> "Estimate":
        value, se, low, high = (None if x is None else x * unit for x in (self.value, self.se, self.low, self.high))
        low, high = (low, high) if unit > 0 else (high, low)
        return Estimate(value, se and abs(se), low, high, self.p, self.is_profiled)

    @property
    def odds_ratio(self) -> float | None:
        return None if self.value is None else exp(self.value)

    @property
    def odds_interval(self) -> tuple[float, float] | None:
        return None if self.low is None or self.high is None else (exp(self.low), exp(self.high))

    @property
    def is_significant(self) -> bool:
        return self.low is not None and self.high is not None and (self.low > 0 or self.high < 0)


@dataclass(frozen=True)
class Comparison:
    """The odds of one class against another. An ordered model has one: of higher against lower."""

    outcome: str | None
    against: str | None


@dataclass(frozen=True)
class Coefficient:
    outcome: str | None
    name: str
    term: Term
    contrast: Contrast


def comparisons(model: Model, every_pair: bool = False) -> list[Comparison]:
    if model.is_ordered:
        return [Comparison(None, None)]
    order = (model.baseline, *model.outcomes)
    return [
        Comparison(outcome, against)
        for at, against in enumerate(order if every_pair else order[:1])
        for outcome in order[at + 1 :]
    ]


def contrast_of(model: Model, comparison: Comparison, weights: Iterable[tuple[int, float]]) -> Contrast:
    """`weights` pairs terms with their values."""
    weights, terms = [(at, float(weight)) for at, weight in weights if weight], len(model.centres)
    if model.is_ordered:
        return tuple((at, -weight) for at, weight in weights)
    return tuple(
        (model.outcomes.index(label) * terms + at, sign * weight)
        for label, sign in ((comparison.outcome, 1), (comparison.against, -1))
        if label in model.outcomes and label is not None
        for at, weight in weights
    )


def intercept_weights(model: Model) -> list[tuple[int, float]]:
    return [(0, 1.0), *((int(at), -float(model.centres[at])) for at in np.flatnonzero(model.centres))]


def coefficients_of(model: Model) -> list[Coefficient]:
    terms = model.encoding.terms
    listing = []
    if model.is_ordered:
        for at, pair in enumerate(zip(model.classes, model.classes[1:], strict=False)):
            threshold = tuple((at * len(terms) + term, weight) for term, weight in intercept_weights(model))
            listing.append(Coefficient(None, "|".join(pair), terms[0], threshold))
    for comparison in comparisons(model):
        for at, term in enumerate(terms):
            if at or not model.is_ordered:
                contrast = contrast_of(model, comparison, [(at, 1.0)] if at else intercept_weights(model))
                listing.append(Coefficient(comparison.outcome, term.name, term, contrast))
    return listing


@dataclass(frozen=True)
class Inference:
    model: Model
    level: float = 0.95
    profiles: Mapping[Contrast, Estimate] | None = field(default_factory=dict)
    """None while they are being computed: Wald figures would mislead meanwhile."""

    def of(self, contrast: Contrast) -> Estimate:
        if self.profiles and contrast in self.profiles:
            return self.profiles[contrast]
        wald = self.wald(contrast)
        return Estimate(wald.value, wald.se) if self.profiles is None else wald

    def wald(self, contrast: Contrast) -> Estimate:
        model = self.model
        indices, weights = [at for at, _ in contrast], np.array([weight for _, weight in contrast])
        if model.unbounded is not None:
            parts = model.unbounded[:, indices] * weights
            if np.any(np.abs(parts.sum(axis=1)) > 1e-6 * np.abs(parts).sum(axis=1)):
                return Estimate()
        value = float(model.coefficients.ravel()[indices] @ weights)
        if model.covariance is None:
            return Estimate(value)
        se = math.sqrt(max(weights @ model.covariance[np.ix_(indices, indices)] @ weights, 0))
        half = critical_z(self.level) * se
        return Estimate(value, se, value - half, value + half, normal_p(value / se) if se else None)


def interval_method(model: Model, spec: Spec) -> Intervals:
    if model.covariance is None:
        return "wald"
    return spec.intervals or ("profile" if model.method == "firth" and model.kind == "binary" else "wald")


def effect_indices(model: Model, terms: Iterable[int]) -> list[int]:
    """The free coefficients of some terms, in every equation."""
    equations = 1 if model.is_ordered else len(model.coefficients)
    terms = list(terms)
    return [equation * len(model.centres) + term for equation in range(equations) for term in terms]


def variance_inflation(model: Model) -> Inflation:
    if model.covariance is None:
        return {}
    slopes = effect_indices(model, range(1, len(model.centres)))
    correlation = unit_diagonal(model.covariance[np.ix_(slopes, slopes)])[0]
    curvature = Curvature.of(correlation)
    place = {index: at for at, index in enumerate(slopes)}
    singles = curvature.inflation.tolist()
    inflation = {}
    for effect, terms in model.encoding.effects.items():
        own = [place[index] for index in effect_indices(model, terms)]
        if len(own) == 1:
            vif = singles[own[0]]
        else:
            parts = correlation[np.ix_(own, own)], (columns := curvature.root[:, own]).T @ columns
            vif = exp(float(sum(np.linalg.slogdet(part)[1] for part in parts)))
        inflation[effect] = max(vif, 1.0), len(own)
    return inflation


def as_vector(model: Model, contrast: Contrast) -> Floats:
    vector = np.zeros(model.coefficients.size)
    for at, weight in contrast:
        vector[at] += weight
    return vector
