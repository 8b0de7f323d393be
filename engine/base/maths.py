"""The few special functions and summaries that the engine needs, without SciPy's import time."""

import math
from statistics import NormalDist
from typing import Any, TypeVar

import numpy as np

from engine.base.arrays import Floats

Real = TypeVar("Real", float, Floats)


def expit(log_odds: Real) -> Real:
    with np.errstate(over="ignore"):
        chance: Real = 1 / (1 + np.exp(-log_odds))
    return chance


def logit(chance: Real) -> Real:
    with np.errstate(divide="ignore"):
        log_odds: Real = np.log(chance) - np.log1p(-chance)
    return log_odds


def exp(value: float) -> float:
    return math.inf if value > 709 else math.exp(value)


def critical_z(level: float) -> float:
    return NormalDist().inv_cdf(0.5 + level / 2)


def normal_p(z: float) -> float:
    return math.erfc(abs(z) / math.sqrt(2))


def chi2_p(statistic: float, df: int) -> float:
    from scipy.special import chdtrc

    return float(chdtrc(df, max(statistic, 0.0))) if df > 0 else math.nan


def wilson(successes: Real, trials: Real, level: float = 0.95) -> tuple[Real, Real]:
    z = critical_z(level)
    with np.errstate(all="ignore"):
        half = z * np.sqrt(np.divide(successes * (trials - successes), trials) + z * z / 4)
    centre, total = successes + z * z / 2, trials + z * z
    limits: Any = (centre - half) / total, (centre + half) / total
    return limits[0], limits[1]


def quantiles(values: Floats, weights: Floats | None, shares: Floats | list[float]) -> Floats:
    """Linearly interpolated quantiles, as if each value were repeated as often as its weight."""
    if weights is not None and np.all((weights == 0) | (weights == 1)):
        values, weights = values[weights > 0], None
    if weights is None:
        return np.quantile(values, shares)
    order = np.argsort(values[weights > 0])
    values, ends = values[weights > 0][order], np.cumsum(weights[weights > 0][order])
    position = np.asarray(shares) * (ends[-1] - 1)
    below, above = (values[np.searchsorted(ends, at, "right")] for at in (np.floor(position), np.ceil(position)))
    interpolated: Floats = below + (above - below) * (position % 1)
    return interpolated
