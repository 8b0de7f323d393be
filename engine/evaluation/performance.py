"""How a model's probabilities fare on some rows."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import Literal

import numpy as np

from engine.base.arrays import Floats, Ints
from engine.base.pool import in_parallel
from engine.evaluation.curves import SUREST, Summary, summarise
from engine.evaluation.thresholds import Counts, Thresholds
from engine.model.encoding import BLANK_LEVEL
from engine.model.model import Model
from engine.model.rows import Rows

Origin = Literal["training", "cross-validation", "holdout", "new rows"]
ORIGIN_WORDS: dict[Origin, str] = {
    "training": "training rows",
    "cross-validation": "cross-validated rows",
    "holdout": "held-out rows",
    "new rows": "scored rows",
}


@dataclass(frozen=True, eq=False)
class Scores:
    rows: Ints
    """In the table. A row appears more than once if its counts fall in several folds or classes."""
    labels: Ints
    chances: Floats
    """Classes by rows."""
    weights: Floats | None
    unscored: float = 0
    unseen: frozenset[tuple[str, str]] = frozenset()
    """The features and levels that left rows unscored."""

    @staticmethod
    def joined(parts: Iterable["Scores"]) -> "Scores":
        parts = list(parts)
        weights = None
        if any(part.weights is not None for part in parts):
            weights = np.concatenate([np.ones(len(p.rows)) if p.weights is None else p.weights for p in parts])
        return Scores(
            np.concatenate([part.rows for part in parts]),
            np.concatenate([part.labels for part in parts]),
            np.concatenate([part.chances for part in parts], axis=1),
            weights,
            sum(part.unscored for part in parts),
            frozenset().union(*(part.unseen for part in parts)),
        )


def score(model: Model, rows: Rows) -> Scores:
    """A class that the model never saw gets probability zero."""
    linear = model.linear(rows.columns)
    used = rows.used
    if len(used) < rows.size:
        linear = linear[:, used]
    is_scored = ~np.isnan(linear[0])
    unscored, unseen = 0.0, frozenset[tuple[str, str]]()
    if not is_scored.all():
        unscored = float(rows.weights_or_ones()[used[~is_scored]].sum())
        unseen = frozenset(_unseen_levels(model, rows, used[~is_scored]))
        used, linear = used[is_scored], linear[:, is_scored]
    chances = model.chances(linear)
    if model.classes != rows.classes:
        known, chances = chances, np.zeros((len(rows.classes), len(used)))
        chances[[rows.classes.index(label) for label in model.classes]] = known
    weights = None if rows.weights is None else rows.weights[used]
    weights = None if weights is None or np.all(weights == 1) else weights
    return Scores(rows.in_table(used), rows.labels[used], chances, weights, unscored, unseen)


def _unseen_levels(model: Model, rows: Rows, unscored: Ints) -> Iterator[tuple[str, str]]:
    for name, is_fault in model.encoding.faults(rows.columns):
        column = rows.columns[name]
        for code in np.unique(column.values[unscored[is_fault[unscored]]]) if column.is_coded else ():
            yield name, column.levels[code] if code >= 0 else BLANK_LEVEL


@dataclass(frozen=True, eq=False)
class Performance:
    origin: Origin
    classes: tuple[str, ...]
    scores: Scores
    tables: dict[str, Thresholds]
    """Each class against the rest; with two classes, the event alone."""
    summaries: dict[str, Summary]
    confusion: Floats
    """True classes by most probable classes."""
    log_loss: float

    @staticmethod
    def of(origin: Origin, classes: tuple[str, ...], event: str, scores: Scores, level: float = 0.95) -> "Performance":
        def against_the_rest(label: str) -> tuple[Thresholds, Summary]:
            at = classes.index(label)
            table = Thresholds.of(scores.chances[at], scores.labels == at, scores.weights)
            return table, summarise(table, level)

        count = len(classes)
        labels = (event,) if count == 2 else classes
        outcomes = dict(zip(labels, in_parallel(against_the_rest, labels), strict=True))
        if count == 2:
            calls, log_loss = outcomes[event][0].at(0.5), outcomes[event][1].log_loss
            confusion = np.array([[calls.tn, calls.fp], [calls.fn, calls.tp]])
            confusion = confusion if classes[1] == event else confusion[::-1, ::-1]
        else:
            cells = scores.labels.astype(np.intp) * count + scores.chances.argmax(axis=0)
            confusion = np.bincount(cells, scores.weights, count * count).reshape(count, count).astype(float)
            own = scores.chances[scores.labels, np.arange(len(scores.labels))]
            log_loss = -float(np.average(np.log(np.maximum(own, SUREST)), weights=scores.weights))
        tables = {label: table for label, (table, _) in outcomes.items()}
        summaries = {label: summary for label, (_, summary) in outcomes.items()}
        return Performance(origin, classes, scores, tables, summaries, confusion, log_loss)

    @property
    def total(self) -> float:
        return float(self.confusion.sum())

    @property
    def accuracy(self) -> float:
        return float(self.confusion.trace()) / self.total

    @property
    def words(self) -> str:
        return ORIGIN_WORDS[self.origin]

    def most_probable(self, label: str) -> Counts:
        """The class against the rest, when each row is called its most probable class."""
        at = self.classes.index(label)
        tp, called, actual = self.confusion[at, at], self.confusion[:, at].sum(), self.confusion[at].sum()
        return Counts(tp, called - tp, self.total - called - actual + tp, actual - tp)
