"""What a model says about made-up cases: their chances with intervals, and what moves them."""

import math
from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from engine.base.arrays import Floats
from engine.base.maths import critical_z, expit, quantiles
from engine.data.dataset import Column
from engine.data.distribution import thinned
from engine.model.encoding import BLANK_LEVEL, Category, Feature
from engine.model.model import Model
from engine.model.problem import Problem

Case = Mapping[str, float | str]
CURVE_POINTS = 80
MOST_CURVE_LEVELS = 40


@dataclass(frozen=True)
class Ground:
    """What the training rows cover."""

    typical: dict[str, float | str]
    """Each number's median and each category's commonest level."""
    ranges: dict[str, tuple[float, float]]
    whole: frozenset[str]
    """The numbers that are always whole."""

    def value_at(self, name: str, share: float) -> float:
        """A round value that far along the number's range."""
        low, high = self.ranges[name]
        decimals = 0 if name in self.whole or high == low else 2 - math.floor(math.log10(high - low))
        return min(max(round(low + share * (high - low), decimals), low), high)

    def completed(self, model: Model, own: Case) -> dict[str, float | str]:
        """The typical case, with those of the user's own values that this model can take."""

        def fits(feature: Feature, value: float | str | None) -> bool:
            if isinstance(feature, Category):
                return value in feature.levels
            return isinstance(value, float | int) and (value > 0 or not feature.log)

        return self.typical | {f.name: own[f.name] for f in model.encoding.features if fits(f, own.get(f.name))}


def ground_of(problem: Problem) -> Ground:
    rows = problem.rows
    some = thinned(rows.used)
    weights = rows.weights_or_ones()[some]
    typical: dict[str, float | str] = {}
    ranges, whole = {}, set()
    for feature in problem.encoding.features:
        name, column = feature.name, rows.columns[feature.name]
        if isinstance(feature, Category):
            typical[name] = feature.levels[int(problem.by_level[name].sum(axis=1).argmax())]
            continue
        used = column if rows.weights is None else Column(name, "number", column.values[rows.used])
        ranges[name], sample = used.extent, column.values[some]
        present = ~np.isnan(sample)
        typical[name] = float(quantiles(sample, weights * present, [0.5])[0]) if present.any() else ranges[name][0]
        if np.all(sample[present] % 1 == 0):
            whole.add(name)
            typical[name] = float(round(float(typical[name])))
    return Ground(typical, ranges, frozenset(whole))


def case_in_row(model: Model, columns: Mapping[str, Column], row: int) -> dict[str, float | str | None]:
    """None where the row has a blank or a level that the model does not know."""
    case: dict[str, float | str | None] = {}
    for feature in model.encoding.features:
        column = columns[feature.name]
        if isinstance(feature, Category):
            level = column.cell(row) or BLANK_LEVEL
            case[feature.name] = level if level in feature.levels else None
        else:
            value = float(column.values[row])
            case[feature.name] = value if np.isfinite(value) else feature.fill
    return case


def cases_around(model: Model, case: Case, varied: Mapping[str, Floats], count: int) -> dict[str, Column]:
    """`count` copies of the case, with other values for the varied features. A level is given by its index."""

    def column(feature: Feature) -> Column:
        name = feature.name
        if isinstance(feature, Category):
            codes = (
                varied[name].round().astype(np.int16)
                if name in varied
                else np.full(count, feature.levels.index(str(case[name])), np.int16)
            )
            return Column(name, "category", codes, feature.levels)
        return Column(name, "number", varied[name] if name in varied else np.full(count, float(case[name])))

    return {feature.name: column(feature) for feature in model.encoding.features}


@dataclass(frozen=True)
class Chances:
    """Classes by cases. The limits are None where the model has no valid standard errors."""

    value: Floats
    low: Floats | None
    high: Floats | None


@dataclass(frozen=True)
class Oracle:
    model: Model
    level: float = 0.95
    shift: float = 0.0
    """For a two-class model, the change in log-odds to the real event rate."""

    def chances(self, columns: Mapping[str, Column], with_limits: bool = True) -> Chances:
        """The interval is the delta method's on each class's log-odds against the rest."""
        model = self.model
        linear = model.linear(columns) + self.shift
        value = model.chances(linear)
        if model.covariance is None or not with_limits:
            return Chances(value, None, None)
        nudges = 1e-5 * np.eye(len(linear))[:, :, None]
        slopes = (
            np.array(
                [
                    log_odds_against_the_rest(model.chances(linear + d))
                    - log_odds_against_the_rest(model.chances(linear - d))
                    for d in nudges
                ]
            )
            / 2e-5
        )
        terms = model.term_values(columns)
        blocks = model.covariance.reshape(len(linear), terms.shape[1], len(linear), -1)
        spread = np.einsum("makt,mt->mak", np.tensordot(terms, blocks, (1, 1)), terms)
        half = critical_z(self.level) * np.sqrt(np.maximum(np.einsum("acm,mak,kcm->cm", slopes, spread, slopes), 0))
        return Chances(
            value, expit(log_odds_against_the_rest(value) - half), expit(log_odds_against_the_rest(value) + half)
        )

    def of(self, case: Case) -> Chances:
        return self.chances(cases_around(self.model, case, {}, 1))

    def pushes(self, case: Case, typical: Case, label: str) -> dict[str, float]:
        """How much each feature adds to the class's log-odds, compared with having its typical value."""
        unusual = [name for name in case if case[name] != typical[name]]
        own, usual = (cases_around(self.model, each, {}, len(unusual) + 1) for each in (case, typical))
        for at, name in enumerate(unusual, 1):
            own[name].values[at] = usual[name].values[at]
        log_odds = log_odds_against_the_rest(self.chances(own, False).value)[self.model.classes.index(label)]
        return dict.fromkeys(case, 0.0) | {
            name: float(log_odds[0] - other) for name, other in zip(unusual, log_odds[1:], strict=True)
        }

    def curve(self, case: Case, name: str, ground: Ground) -> tuple[Floats, Chances]:
        feature = self.model.encoding.by_name[name]
        if isinstance(feature, Category):
            values = np.arange(min(len(feature.levels), MOST_CURVE_LEVELS), dtype=float)
        else:
            ends = [*ground.ranges[name], float(case[name])]
            values = np.linspace(min(ends), max(ends), CURVE_POINTS)
        return values, self.chances(cases_around(self.model, case, {name: values}, len(values)))


def log_odds_against_the_rest(chances: Floats) -> Floats:
    """Against the sum of the other classes, which keeps its digits where 1 − p would not."""
    others = (1 - np.eye(len(chances))) @ chances
    log_odds: Floats = np.log(np.maximum(chances, 1e-300)) - np.log(np.maximum(others, 1e-300))
    return log_odds
