"""Whether the fitted probabilities match the training rows, group by group."""

from dataclasses import dataclass

import numpy as np

from engine.base.arrays import Floats, Mask
from engine.base.maths import quantiles
from engine.base.pool import in_parallel
from engine.data.distribution import thinned
from engine.evaluation.thresholds import Thresholds
from engine.model.rows import Rows
from engine.model.significance import ChiSquare

MOST_BINS = 40
LOGIT_BINS = 10
BEND_ROWS = 20_000


@dataclass(frozen=True)
class Groups:
    rows: Floats
    observed: Floats
    expected: Floats

    @staticmethod
    def of(table: Thresholds, count: int) -> "Groups":
        """Cut at linearly interpolated quantiles of the probabilities, closed on the right."""
        scores, events = table.scores[::-1], np.diff(table.tp)[::-1]
        rows = events + np.diff(table.fp)[::-1]
        edges = quantiles(scores, rows, np.arange(1, count) / count)
        group = np.searchsorted(np.unique(edges), scores)
        sums = np.array([np.bincount(group, weights) for weights in (rows, events, rows * scores)])
        return Groups(*sums[:, sums[0] > 0])

    @property
    def mean_probability(self) -> Floats:
        return self.expected / self.rows

    @property
    def residuals(self) -> Floats:
        return (self.observed - self.expected) / self.rows

    @property
    def bounds(self) -> Floats:
        """Two standard errors of a group's mean residual, if the model is right."""
        bounds: Floats = 2 * np.sqrt(self.mean_probability * (1 - self.mean_probability) / self.rows)
        return bounds

    @property
    def hosmer_lemeshow(self) -> ChiSquare:
        with np.errstate(all="ignore"):
            parts = np.where(self.residuals == 0, 0, np.square(2 * self.residuals / self.bounds))
        return ChiSquare(float(parts.sum()), len(self.rows) - 2)


def residual_bins(table: Thresholds) -> Groups:
    """Gelman and Hill 2007, section 5.6."""
    return Groups.of(table, int(np.clip(np.sqrt(table.events + table.others), 2, MOST_BINS)))


def tjur(table: Thresholds) -> float:
    return float(np.diff(table.tp) @ table.scores / table.events - np.diff(table.fp) @ table.scores / table.others)


@dataclass(frozen=True)
class EmpiricalLogits:
    values: Floats
    logits: Floats
    standard_errors: Floats
    line: Floats
    """The weighted straight line through them, at `values`."""

    @property
    def misfit(self) -> float:
        """How much further the points lie from the line than chance would put them."""
        return float(np.square((self.logits - self.line) / self.standard_errors).sum()) - len(self.values)


def empirical_logits(values: Floats, is_event: Mask, weights: Floats) -> EmpiricalLogits:
    present = (weights > 0) & ~np.isnan(values)
    values, is_event, weights = values[present], is_event[present], weights[present]
    edges = np.unique(quantiles(values, weights, np.arange(1, LOGIT_BINS) / LOGIT_BINS))
    group = np.searchsorted(edges, values)
    sums = np.array([np.bincount(group, weights * by) for by in (1, is_event, values)])
    rows, events, totals = sums[:, sums[0] > 0]
    means = totals / rows
    # Half a row each way keeps a bin with no events finite.
    logits = np.log((events + 0.5) / (rows - events + 0.5))
    precision = 1 / (1 / (events + 0.5) + 1 / (rows - events + 0.5))
    centred = means - np.average(means, weights=precision)
    slope = (precision * centred) @ logits / ((precision * centred) @ centred or 1.0)
    return EmpiricalLogits(means, logits, precision**-0.5, np.average(logits, weights=precision) + slope * centred)


def by_bend(rows: Rows, names: list[str], label: str) -> list[str]:
    """The numbers, from the one whose log-odds stray furthest from a straight line, judged on a sample."""
    some = thinned(rows.used, BEND_ROWS)
    is_event, weights = rows.labels[some] == rows.classes.index(label), rows.weights_or_ones()[some]

    def misfit(name: str) -> float:
        values = rows.columns[name].values[some]
        return 0.0 if np.isnan(values).all() else empirical_logits(values, is_event, weights).misfit

    misfits = dict(zip(names, in_parallel(misfit, names), strict=True))
    return sorted(names, key=lambda name: -misfits[name])
