"""One class against the rest at every cut-off. Sorted once, so that moving the cut-off is a binary search."""

import bisect
import math
from dataclasses import dataclass, replace
from typing import TypeVar

import numpy as np

from engine.base.arrays import Floats, Mask
from engine.base.maths import expit, logit, wilson

Real = TypeVar("Real", float, Floats)
LOWEST_CUTOFF = 1e-6


@dataclass(frozen=True)
class Counts:
    tp: float
    fp: float
    tn: float
    fn: float
    event_weight: float = 1.0
    """How much more an event counts than in the sample, when the real event rate is given."""

    def proportions(self) -> dict[str, tuple[float, float]]:
        """Each as a part and a whole."""
        tp, fn = self.tp * self.event_weight, self.fn * self.event_weight
        return {
            "sensitivity": (self.tp, self.tp + self.fn),
            "specificity": (self.tn, self.tn + self.fp),
            "precision": (tp, tp + self.fp),
            "npv": (self.tn, self.tn + fn),
            "accuracy": (tp + self.tn, tp + fn + self.tn + self.fp),
            "flagged": (tp + self.fp, tp + fn + self.tn + self.fp),
        }

    def figures(self) -> dict[str, float]:
        """NaN where a figure is undefined, such as precision when no row is flagged."""
        shares = {name: _divided(*pair) for name, pair in self.proportions().items()}
        tp, fp, tn, fn = self.tp * self.event_weight, self.fp, self.tn, self.fn * self.event_weight
        return shares | {
            "f1": _divided(2 * tp, 2 * tp + fp + fn),
            "balanced_accuracy": (shares["sensitivity"] + shares["specificity"]) / 2,
            "mcc": _divided(tp * tn - fp * fn, math.sqrt((tp + fp) * (tp + fn) * (tn + fp) * (tn + fn))),
            "commonest": _divided(max(tp + fn, tn + fp), tp + fn + tn + fp),
        }

    def costs(self, false_alarm: float, miss: float) -> tuple[float, float, float]:
        """For each row: the cost of these calls, of flagging none, and of flagging all."""
        events, others = (self.tp + self.fn) * self.event_weight, self.tn + self.fp
        totals = false_alarm * self.fp + miss * self.fn * self.event_weight, miss * events, false_alarm * others
        own, of_none, of_all = (total / (events + others) for total in totals)
        return own, of_none, of_all

    def interval(self, name: str, level: float = 0.95) -> tuple[float, float] | None:
        """Wilson's. A reweighted proportion has none."""
        part, whole = self.proportions().get(name, (0, 0))
        if not whole or (self.event_weight != 1 and name not in ("sensitivity", "specificity")):
            return None
        return wilson(part, whole, level)


def _divided(part: float, whole: float) -> float:
    return part / whole if whole else math.nan


@dataclass(frozen=True, eq=False)
class Thresholds:
    scores: Floats
    """The distinct probabilities, falling."""
    tp: Floats
    """At index i, the events among the rows with the i highest scores."""
    fp: Floats
    shift: float = 0.0
    """Added to every log-odds, when the real event rate is given."""
    event_weight: float = 1.0

    @staticmethod
    def of(chances: Floats, is_event: Mask, weights: Floats | None) -> "Thresholds":
        if weights is None:
            # A probability's sign bit is free to carry its class through a plain sort.
            keys = np.abs(chances).view(np.uint64) << np.uint64(1)
            keys |= is_event
            keys.sort()
            keys = keys[::-1]
            scores, events = (keys >> np.uint64(1)).view(np.float64), (keys & np.uint64(1)).astype(float)
            others = 1 - events
        else:
            order = np.argsort(-chances)
            scores, events, others = chances[order], (weights * is_event)[order], (weights * ~is_event)[order]
        is_last = np.append(scores[1:] != scores[:-1], True)
        tp, fp = (np.append(0.0, np.cumsum(counts)[is_last]) for counts in (events, others))
        return Thresholds(scores[is_last], tp, fp)

    @property
    def events(self) -> float:
        return float(self.tp[-1])

    @property
    def others(self) -> float:
        return float(self.fp[-1])

    def at_event_rate(self, rate: float | None, trained_rate: float) -> "Thresholds":
        if rate is None or not self.events or not self.others:
            return self
        weight = rate / (1 - rate) * self.others / self.events
        return replace(self, shift=rate_shift(rate, trained_rate), event_weight=weight)

    def adjusted(self, scores: Real) -> Real:
        return expit(logit(scores) + self.shift) if self.shift else scores

    def index(self, cutoff: float) -> int:
        """How many distinct scores are at or above the cut-off."""
        return bisect.bisect_right(self.scores, -cutoff, key=lambda score: -self.adjusted(score))

    def indices(self, cutoffs: Floats) -> np.ndarray:
        return np.array([self.index(cutoff) for cutoff in cutoffs])

    def cutoff(self, index: int) -> float:
        """The highest cut-off that flags the rows with that many scores."""
        highest = float(self.adjusted(self.scores[max(index - 1, 0)]))
        return highest if index else math.nextafter(highest, 2)

    def at(self, cutoff: float) -> Counts:
        index = self.index(cutoff)
        tp, fp = float(self.tp[index]), float(self.fp[index])
        return Counts(tp, fp, self.others - fp, self.events - tp, self.event_weight)

    def histogram(self, edges: Floats) -> tuple[Floats, Floats]:
        """Events and others between rising edges. The outer bins take all that lies beyond them."""
        bounds = np.array([len(self.scores), *self.indices(edges[1:-1]), 0], int)
        return -np.diff(self.tp[bounds]), -np.diff(self.fp[bounds])


def rate_shift(rate: float | None, trained_rate: float) -> float:
    """The change in log-odds from the training rows' event rate to the real one (King and Zeng 2001)."""
    return 0.0 if rate is None else float(logit(rate) - logit(trained_rate))
