"""Curves and summaries over all cut-offs. Figures use every distinct score; only drawing is thinned."""

import math
from dataclasses import dataclass

import numpy as np

from engine.base.arrays import Floats, Ints
from engine.base.maths import critical_z, expit, logit, wilson
from engine.evaluation.thresholds import Thresholds
from engine.model.likelihood import Point
from engine.model.solvers import newton, settled

DRAWN_POINTS = 600
CALIBRATION_GROUPS = 10
SUREST = 1e-15


@dataclass(frozen=True)
class Summary:
    """NaN throughout if the rows hold only one class."""

    auc: float
    auc_low: float
    auc_high: float
    ks: float
    average_precision: float
    brier: float
    log_loss: float


def summarise(table: Thresholds, level: float = 0.95) -> Summary:
    events, others = np.diff(table.tp), np.diff(table.fp)
    scores, weighted = table.adjusted(table.scores), events * table.event_weight
    total = table.events * table.event_weight + table.others
    brier = float(weighted @ np.square(1 - scores) + others @ np.square(scores)) / total
    log_loss = (
        -float(weighted @ np.log(np.maximum(scores, SUREST)) + others @ np.log(np.maximum(1 - scores, SUREST))) / total
    )
    if not table.events or not table.others:
        return Summary(math.nan, math.nan, math.nan, math.nan, math.nan, brier, log_loss)
    # DeLong, DeLong and Clarke-Pearson 1988: each row's share of the other class that it outranks.
    below, above = 1 - (table.fp[1:] - others / 2) / table.others, (table.tp[1:] - events / 2) / table.events
    auc = float(events @ below) / table.events
    variance = sum(
        counts @ np.square(shares - auc) / (size * (size - 1)) if size > 1 else math.nan
        for counts, shares, size in ((events, below, table.events), (others, above, table.others))
    )
    half = critical_z(level) * math.sqrt(variance)
    caught = table.tp[1:] * table.event_weight
    return Summary(
        auc,
        max(auc - half, 0),
        min(auc + half, 1),
        float(np.abs(table.tp / table.events - table.fp / table.others).max()),
        float(events @ (caught / (caught + table.fp[1:]))) / table.events,
        brier,
        log_loss,
    )


def drawn_points(table: Thresholds, most: int = DRAWN_POINTS) -> Ints:
    """Indices that are even along both axes of the ROC curve, and close together at its ends."""
    size = len(table.scores)
    if size <= most:
        return np.arange(size + 1)
    shares = np.linspace(0, 1, most // 3)
    ends = np.geomspace(1, size, most // 6).astype(int)
    even = [np.searchsorted(counts, shares * counts[-1]) for counts in (table.tp, table.fp)]
    return np.unique(np.concatenate([[0, size], ends, size - ends, *even]))


@dataclass(frozen=True)
class Curves:
    """At each drawn point, the highest cut-off that gives it, and shares of all rows."""

    cutoffs: Floats
    caught: Floats
    alarms: Floats
    event_rate: float

    @staticmethod
    def of(table: Thresholds) -> "Curves":
        points = drawn_points(table)
        return Curves._from(table, points, np.append(table.cutoff(0), table.adjusted(table.scores[points[1:] - 1])))

    @staticmethod
    def at(table: Thresholds, cutoffs: Floats) -> "Curves":
        return Curves._from(table, table.indices(cutoffs), cutoffs)

    @staticmethod
    def _from(table: Thresholds, points: Ints, cutoffs: Floats) -> "Curves":
        total = table.events * table.event_weight + table.others
        weight = table.event_weight / total
        return Curves(cutoffs, table.tp[points] * weight, table.fp[points] / total, table.events * weight)

    def measure(self, name: str, costs: tuple[float, float] = (1, 1)) -> Floats:
        """`costs` are those of a false alarm and of a miss."""
        caught, alarms, rate = self.caught, self.alarms, np.float64(self.event_rate)
        with np.errstate(all="ignore"):
            measures: dict[str, Floats] = {
                "cutoff": self.cutoffs,
                "sensitivity": caught / rate,
                "false_alarm_rate": alarms / (1 - rate),
                "specificity": 1 - alarms / (1 - rate),
                "precision": caught / (caught + alarms),
                "accuracy": caught + 1 - rate - alarms,
                "f1": 2 * caught / (caught + alarms + rate),
                "flagged": caught + alarms,
                "lift": caught / (caught + alarms) / rate,
                "cost": costs[0] * alarms + costs[1] * (rate - caught),
                # Vickers and Elkin 2006.
                "net_benefit": caught - alarms * self.cutoffs / (1 - self.cutoffs),
                "net_benefit_of_all": rate - (1 - rate) * self.cutoffs / (1 - self.cutoffs),
            }
        return measures[name]


@dataclass(frozen=True)
class Calibration:
    predicted: Floats
    observed: Floats
    low: Floats
    high: Floats
    slope: float
    intercept: float
    """With the slope held at 1: calibration in the large."""


def calibration_of(table: Thresholds) -> Calibration:
    scores, events, others = table.adjusted(table.scores), np.diff(table.tp), np.diff(table.fp)
    weighted = events * table.event_weight
    # Half the edges share out the rows and half the events, so that a rare event's range is drawn too.
    reach = (table.tp + table.fp) / (table.events + table.others) + table.tp / (table.events or 1)
    starts = np.unique(np.searchsorted(reach, np.linspace(0, reach[-1], CALIBRATION_GROUPS + 1)[:-1]))
    starts = starts[starts < len(scores)]
    hits, rest = np.add.reduceat(events, starts), np.add.reduceat(others, starts)
    predicted = np.add.reduceat(scores * (weighted + others), starts) / (hits * table.event_weight + rest)
    shares = np.clip([hits / (hits + rest), *wilson(hits, hits + rest)], 0, 1)
    observed, low, high = expit(logit(shares) + math.log(table.event_weight))
    log_odds = logit(np.clip(scores, SUREST, 1 - SUREST))
    ones = np.ones_like(log_odds)
    slope = _recalibrated(np.array([ones, log_odds]), log_odds, weighted, others)[1] + 1
    return Calibration(predicted, observed, low, high, slope, _recalibrated(ones[None], log_odds, weighted, others)[0])


def _recalibrated(terms: Floats, offset: Floats, events: Floats, others: Floats) -> Floats:
    def objective(parameters: Floats) -> Point:
        linear = offset + parameters @ terms
        chances = expit(linear)
        loss = (events + others) @ np.logaddexp(0, linear) - events @ linear
        curvature = (events + others) * chances * (1 - chances)
        return Point(
            parameters, float(loss), terms @ ((events + others) * chances - events), (terms * curvature) @ terms.T
        )

    iterate, _ = settled(newton(objective, objective(np.zeros(len(terms)))), 1e-9)
    # No slope exists where the scores never vary, or separate the classes so that the steps never shrink.
    exists = len(offset) >= len(terms) and np.abs(iterate.step).max() < 1e-3
    return iterate.end if exists else np.full(len(terms), np.nan)
