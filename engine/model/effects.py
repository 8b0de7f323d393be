"""The model's effects as a reader wants them: by level against a reference, and within an interaction."""

import math
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from typing import Literal

import numpy as np

from engine.base.arrays import Floats
from engine.base.maths import critical_z
from engine.base.words import figure
from engine.data.dataset import Column
from engine.model.encoding import Category, Feature, Number, Term
from engine.model.inference import Comparison, as_vector, contrast_of
from engine.model.model import Model

Weights = tuple[tuple[int, float], ...]
Redundant = Mapping[Term, Mapping[Term, float]]
MOST_CONTEXTS = 12


@dataclass(frozen=True)
class Effect:
    kind: Literal["slope", "doubling", "curve", "level", "reference", "left out"]
    feature: str
    level: str | None = None
    weights: Weights = ()
    """The change in each term."""
    context: str = ""
    """Where the features that it interacts with are held, such as `student = Yes`."""


Setting = dict[str, float | str]


def readable_effects(model: Model, typical: dict[str, Floats], redundant: Redundant) -> list[Effect]:
    """`typical` has each number's quartiles, at which the effects that depend on it are given."""
    effects: list[Effect] = []
    redundant = {term: multiples for term, multiples in redundant.items() if len(term.features) == 2}
    for feature in model.encoding.features:
        for context, setting in _contexts(model, feature, typical, redundant):
            by_part = _part_weights(model, feature, setting)
            unknown = _unknown_parts(model, feature, setting, redundant)
            effects += _effects_of(feature, context, {at: by_part[at] for at in by_part.keys() - unknown})
    return effects


def _contexts(
    model: Model, feature: Feature, typical: dict[str, Floats], redundant: Iterable[Term] = ()
) -> Iterator[tuple[str, Setting]]:
    """Every partner at its usual value, then each partner's other values in turn."""

    def choices(partner: Feature) -> list[float | str]:
        if isinstance(partner, Category):
            return [partner.reference, *partner.others]
        low, middle, high = _rounded(typical[partner.name])
        return list(dict.fromkeys([middle, low, high]))

    own = (model.encoding.terms[at] for at in model.encoding.holding[feature.name])
    pairs = [term.features for term in (*own, *redundant) if len(term.features) == 2]
    others = dict.fromkeys(names[1 - names.index(feature.name)] for names in pairs if feature.name in names)
    partners = [model.encoding.by_name[name] for name in others]
    usual: Setting = {partner.name: choices(partner)[0] for partner in partners}
    settings = [usual] + [{**usual, partner.name: value} for partner in partners for value in choices(partner)[1:]]
    if len(partners) == 1 and isinstance(partners[0], Number):
        settings.sort(key=lambda setting: float(setting[partners[0].name]))
    for setting in settings:
        words = (
            f"{name} = {value if isinstance(value, str) else figure(value, 12)}" for name, value in setting.items()
        )
        yield ", ".join(words), setting


def _part_values(feature: Feature, value: float | str) -> list[float]:
    if isinstance(feature, Category):
        return [float(level == value) for level in feature.others]
    return [float(part[0]) for part in feature.values(Column(feature.name, "number", np.array([float(value)])))]


def _rounded(quartiles: Floats) -> list[float]:
    """To three digits, or as many more as it takes to keep them apart."""
    for digits in range(3, 13):
        rounded = [
            float(f"{value:.{digits}g}") if abs(value) < 10**digits else float(round(value)) for value in quartiles
        ]
        if np.abs(rounded - quartiles).max() <= 0.05 * np.ptp(quartiles):
            break
    return rounded


def _changes(model: Model, feature: Feature, setting: Setting, terms: Iterable[Term]) -> dict[Term, tuple[int, float]]:
    """For each of the terms that holds the feature: which part, and the term's change when that rises by one."""
    held = {name: _part_values(model.encoding.by_name[name], value) for name, value in setting.items()}
    changes = {}
    for term in terms:
        if feature.name in term.features:
            parts = dict(zip(term.features, term.parts, strict=True))
            own = parts.pop(feature.name)
            changes[term] = own, math.prod(held[name][part] for name, part in parts.items())
    return changes


def _part_weights(model: Model, feature: Feature, setting: Setting) -> dict[int, Weights]:
    """For each part of the feature, how the terms change when it rises by one."""
    indices = {model.encoding.terms[at]: at for at in model.encoding.holding[feature.name]}
    weights: dict[int, Weights] = {}
    for term, (part, change) in _changes(model, feature, setting, indices).items():
        if change:
            weights[part] = (*weights.get(part, ()), (indices[term], float(change)))
    return weights


def _unknown_parts(model: Model, feature: Feature, setting: Setting, redundant: Redundant) -> set[int]:
    """The parts whose effect here hangs on an interaction term that was left out, as with an empty cell."""
    unknown = set()
    for left_out, multiples in redundant.items():
        if feature.name in left_out.features:
            identity = {**multiples, left_out: -1.0}
            by_part = defaultdict(list)
            for term, (part, change) in _changes(model, feature, setting, identity).items():
                by_part[part].append(identity[term] * change)
            unknown |= {part for part, sides in by_part.items() if abs(sum(sides)) > 1e-6 * sum(map(abs, sides))}
    return unknown


def _effects_of(feature: Feature, context: str, by_part: dict[int, Weights]) -> Iterator[Effect]:
    if isinstance(feature, Category):
        part_of = {level: at for at, level in enumerate(feature.others)}
        for level in (feature.reference, *feature.others):
            weights = by_part.get(part_of.get(level, -1), ())
            kind: Literal["reference", "level", "left out"] = (
                "reference" if level == feature.reference else "level" if weights else "left out"
            )
            yield Effect(kind, feature.name, level, weights, context)
    elif not by_part.get(0):
        yield Effect("left out", feature.name, context=context)
    elif feature.knots:
        yield Effect("curve", feature.name, context=context)
    else:
        yield Effect("doubling" if feature.log else "slope", feature.name, None, by_part[0], context)


@dataclass(frozen=True)
class Curve:
    """Log odds ratios along a number, against its value `reference`."""

    context: str
    values: Floats
    reference: float
    estimate: Floats
    low: Floats | None
    high: Floats | None


def odds_curves(
    model: Model, name: str, comparison: Comparison, values: Floats, typical: dict[str, Floats], level: float
) -> list[Curve]:
    feature, reference = model.encoding.by_name[name], float(typical[name][1])
    assert isinstance(feature, Number)
    parts = np.array(feature.values(Column(name, "number", np.append(values, reference))))
    curves = []
    for context, setting in list(_contexts(model, feature, typical))[:MOST_CONTEXTS]:
        contrasts = np.zeros((len(values), model.coefficients.size))
        for part, weights in _part_weights(model, feature, setting).items():
            contrasts += np.outer(
                parts[part, :-1] - parts[part, -1], as_vector(model, contrast_of(model, comparison, weights))
            )
        estimate, low, high = contrasts @ model.coefficients.ravel(), None, None
        if model.covariance is not None:
            half = critical_z(level) * np.sqrt(np.maximum(((contrasts @ model.covariance) * contrasts).sum(axis=1), 0))
            low, high = estimate - half, estimate + half
        curves.append(Curve(context, values, reference, estimate, low, high))
    return curves
