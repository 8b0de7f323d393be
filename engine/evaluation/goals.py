"""Choosing the cut-off that best meets a goal."""

import math
from dataclasses import dataclass
from typing import Literal, get_args

import numpy as np

from engine.base.arrays import Floats
from engine.base.errors import InputError
from engine.base.words import figure, percent, quoted
from engine.evaluation.curves import drawn_points
from engine.evaluation.thresholds import Thresholds

GoalKind = Literal["accuracy", "youden", "f1", "sensitivity", "specificity", "flagged", "rows", "cost"]
RESAMPLES = 200
RESAMPLED_CUTOFFS = 2_000
ROUNDING = 1e-12


@dataclass(frozen=True)
class Goal:
    kind: GoalKind
    amount: float = 0.0
    """The share or the number of rows to keep to, or the cost of a false alarm."""
    miss_cost: float = 0.0

    def __str__(self) -> str:
        return {
            "accuracy": "best accuracy",
            "youden": "best Youden index",
            "f1": "best F1",
            "sensitivity": f"sensitivity at least {percent(self.amount)}",
            "specificity": f"specificity at least {percent(self.amount)}",
            "flagged": f"at most {percent(self.amount)} of rows flagged",
            "rows": f"at most {self.amount:,.0f} rows flagged",
            "cost": f"least cost (false alarm {figure(self.amount)}, miss {figure(self.miss_cost)})",
        }[self.kind]

    @property
    def rule(self) -> str:
        """As `--cutoff` takes it."""
        if self.kind == "cost":
            return f"cost={self.amount:.12g}:{self.miss_cost:.12g}"
        return (
            f"{self.kind}={self.amount:.12g}"
            if self.kind in ("sensitivity", "specificity", "flagged", "rows")
            else self.kind
        )


@dataclass(frozen=True)
class Decision:
    """How probabilities become calls. It is no part of the fit."""

    cutoff: float = 0.5
    goal: Goal | None = None
    """If set, it chooses the cut-off afresh after each fit."""
    focus: str | None = None
    """With more than two classes, the one that is set against the rest."""
    event_rate: float | None = None


def parse_cutoff(rule: str) -> Decision:
    kind, _, amounts = rule.strip().lower().partition("=")
    try:
        if kind not in get_args(GoalKind):
            if 0 <= float(rule) <= 1:
                return Decision(float(rule))
            raise ValueError
        numbers = [float(amount) for amount in amounts.split(":") if amount]
    except ValueError:
        numbers, kind = [], ""
    most = math.inf if kind in ("cost", "rows") else 1
    wanted = {"": -1, "accuracy": 0, "youden": 0, "f1": 0, "cost": 2}.get(kind, 1)
    if len(numbers) != wanted or not all(0 <= number <= most and math.isfinite(number) for number in numbers):
        raise InputError(
            f"{quoted(rule)} is not a cut-off. Give a number from 0 to 1, accuracy, youden, f1, sensitivity=0.9, "
            "specificity=0.9, flagged=0.05, rows=100 or cost=1:10."
        )
    return Decision(goal=Goal(next(known for known in get_args(GoalKind) if known == kind), *numbers))


def best_cutoff(table: Thresholds, goal: Goal) -> float:
    return table.cutoff(_best_index(table.tp, table.fp, table.event_weight, goal))


def _best_index(tp: Floats, fp: Floats, event_weight: float, goal: Goal) -> int:
    """Of equally good cut-offs, the highest."""
    events, others = tp[-1], fp[-1]
    if goal.kind == "sensitivity":
        return int(np.searchsorted(tp, goal.amount * events * (1 - ROUNDING)))
    if goal.kind == "specificity":
        allowed = np.searchsorted(fp, (1 - goal.amount + ROUNDING) * others, "right") - 1
        return int(np.searchsorted(tp, tp[allowed]))
    caught, total = tp * event_weight, events * event_weight + others
    if goal.kind in ("flagged", "rows"):
        share = goal.amount if goal.kind == "flagged" else goal.amount / (events + others)
        return int(np.searchsorted(caught + fp, (share + ROUNDING) * total, "right")) - 1
    if goal.kind == "f1":
        merit = 2 * caught / np.maximum(caught + fp + events * event_weight, 1e-300)
    elif goal.kind == "youden":
        merit = tp / (events or 1) - fp / (others or 1)
    else:
        alarm, miss = (goal.amount, goal.miss_cost) if goal.kind == "cost" else (1.0, 1.0)
        merit = (miss * caught - alarm * fp) / (total * (alarm + miss) or 1)
    best = int(np.argmax(merit[1:] >= merit[1:].max() - ROUNDING)) + 1
    return 0 if merit[0] > merit[best] + ROUNDING else best


def cutoff_band(table: Thresholds, goal: Goal) -> tuple[float, float]:
    """The middle 90% of the best cut-offs over resamples of the rows."""
    best = _best_index(table.tp, table.fp, table.event_weight, goal)
    nearby = np.clip(best + np.arange(-200, 201) * (len(table.scores) // 20_000 + 1), 0, len(table.scores))
    points = np.union1d(drawn_points(table, RESAMPLED_CUTOFFS), nearby)
    random = np.random.default_rng(0)
    draws = [
        np.pad(
            random.multinomial(int(counts[-1]), np.diff(counts[points]) / (counts[-1] or 1), RESAMPLES),
            ((0, 0), (1, 0)),
        )
        for counts in (table.tp, table.fp)
    ]
    cutoffs = [
        table.cutoff(
            points[_best_index(np.cumsum(tp, dtype=float), np.cumsum(fp, dtype=float), table.event_weight, goal)]
        )
        for tp, fp in zip(*draws, strict=True)
    ]
    low, high = np.quantile(cutoffs, [0.05, 0.95])
    return float(low), float(high)
