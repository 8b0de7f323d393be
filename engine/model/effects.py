"""The model's effects as a reader wants them: by level against a reference, and within an interaction."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Literal

import numpy as np

from engine.base.arrays import Floats
from engine.base.maths import critical_z
from engine.base.words import figure
from engine.data.dataset import Column
from engine.model.encoding import Category, Feature, Number
from engine.model.inference import Comparison, as_vector, contrast_of
from engine.model.model import Model

Weights = tuple[tuple[int, float], ...]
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


def readable_effects(model: Model, typical: dict[str, Floats]) -> list[Effect]:
    """`typical` has each number's quartiles, at which the effects that depend on it are given."""
    effects: list[Effect] = []
    for feature in model.encoding.features:
        for context, setting in _contexts(model, feature, typical):
            effects += _effects_of(model, feature, context, setting)
    return effects


def _partners(model: Model, feature: Feature) -> list[Feature]:
    pairs = [names for names in model.encoding.effects if len(names) == 2 and feature.name in names]
    return [model.encoding.by_name[names[1 - names.index(feature.name)]] for names in pairs]


def _contexts(model: Model, feature: Feature, typical: dict[str, Floats]) -> Iterator[tuple[str, Setting]]:
    """Every partner at its usual value, then each partner's other values in turn."""

    def choices(partner: Feature) -> list[float | str]:
        if isinstance(partner, Category):
            return [partner.reference, *partner.others]
        low, middle, high = (
            float(f"{value:.3g}") if abs(value) < 1e3 else float(round(value)) for value in typical[partner.name]
        )
        return list(dict.fromkeys([middle, low, high]))

    partners = _partners(model, feature)
    usual: Setting = {partner.name: choices(partner)[0] for partner in partners}
    settings = [usual] + [{**usual, partner.name: value} for partner in partners for value in choices(partner)[1:]]
    if len(partners) == 1 and isinstance(partners[0], Number):
        settings.sort(key=lambda setting: float(setting[partners[0].name]))
    for setting in settings:
        words = (f"{name} = {value if isinstance(value, str) else figure(value)}" for name, value in setting.items())
        yield ", ".join(words), setting


def _part_values(feature: Feature, value: float | str) -> list[float]:
    if isinstance(feature, Category):
        return [float(level == value) for level in feature.others]
    return [float(part[0]) for part in feature.values(Column(feature.name, "number", np.array([float(value)])))]


def part_weights(model: Model, feature: Feature, setting: Setting) -> dict[int, Weights]:
    """For each part of the feature, how the terms change when it rises by one."""
    encoding = model.encoding
    held = {name: _part_values(encoding.by_name[name], value) for name, value in setting.items()}
    weights: dict[int, list[tuple[int, float]]] = {}
    for names, indices in encoding.effects.items():
        for at in indices if feature.name in names else ():
            parts = dict(zip(names, encoding.terms[at].parts, strict=True))
            own = parts.pop(feature.name)
            weights.setdefault(own, []).append((at, float(np.prod([held[name][part] for name, part in parts.items()]))))
    return {part: tuple(pair for pair in pairs if pair[1]) for part, pairs in weights.items()}


def _effects_of(model: Model, feature: Feature, context: str, setting: Setting) -> Iterator[Effect]:
    by_part = part_weights(model, feature, setting)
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
        for part, weights in part_weights(model, feature, setting).items():
            contrasts += np.outer(
                parts[part, :-1] - parts[part, -1], as_vector(model, contrast_of(model, comparison, weights))
            )
        estimate, low, high = contrasts @ model.coefficients.ravel(), None, None
        if model.covariance is not None:
            half = critical_z(level) * np.sqrt(np.maximum(((contrasts @ model.covariance) * contrasts).sum(axis=1), 0))
            low, high = estimate - half, estimate + half
        curves.append(Curve(context, values, reference, estimate, low, high))
    return curves
