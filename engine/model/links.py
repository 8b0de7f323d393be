"""From linear predictors to probabilities and losses, for one block of rows.

Predictors are equations by rows, and classes are coded with the baseline as 0. Every link's
curvature is a sum over fixed `directions` d of w·ddᵀ with w ≥ 0, which needs no subtraction and
so keeps its digits when probabilities are extreme.
"""

from collections.abc import Iterator
from functools import cached_property
from itertools import combinations

import numpy as np

from engine.base.arrays import Floats, Ints
from engine.base.maths import expit

LARGEST_EXPONENT = 700.0


class Softmax:
    """The multinomial logit: one equation for each class against the baseline."""

    def __init__(self, classes: int) -> None:
        self.classes = classes
        self.equations = classes - 1
        self.pairs = list(combinations(range(classes), 2))

    @cached_property
    def directions(self) -> Floats:
        unit = np.eye(self.classes)[:, 1:]
        return np.array([unit[later] - unit[earlier] for earlier, later in self.pairs])

    def _scores(self, linear: Floats) -> Floats:
        return np.concatenate([np.zeros((1, linear.shape[1])), linear])

    def probabilities(self, linear: Floats) -> Floats:
        scores = self._scores(linear)
        np.exp(scores - scores.max(axis=0), out=scores)
        scores /= scores.sum(axis=0)
        return scores

    def assess(self, linear: Floats, classes: Ints) -> tuple[Floats, Floats]:
        """Each row's loss, and its derivative by each linear predictor."""
        scores = self._scores(linear)
        scores -= scores.max(axis=0)
        own = classes.astype(np.intp) * len(classes) + np.arange(len(classes))
        losses = -scores.ravel()[own]
        np.exp(scores, out=scores)
        total = scores.sum(axis=0)
        scores /= total
        scores.ravel()[own] -= 1
        return losses + np.log(total), scores[-self.equations :]

    def curvatures(self, linear: Floats, classes: Ints) -> Iterator[Floats]:
        chances = self.probabilities(linear)
        return (chances[first] * chances[second] for first, second in self.pairs)

    def rivals(self, linear: Floats, classes: Ints) -> Iterator[tuple[Floats, Floats]]:
        """By direction: the sign in which it favours each row's class (or 0), and the chance left to win."""
        chances = self.probabilities(linear)
        for first, second in self.pairs:
            signs = 1.0 * (classes == second) - (classes == first)
            yield signs, np.where(signs > 0, chances[first], chances[second])


class Logistic(Softmax):
    """The two-class case, with half the work."""

    def __init__(self) -> None:
        super().__init__(2)

    def probabilities(self, linear: Floats) -> Floats:
        return expit(np.concatenate([-linear, linear]))

    def assess(self, linear: Floats, classes: Ints) -> tuple[Floats, Floats]:
        signs = (1 - 2 * classes).astype(float)
        against = linear[0] * signs
        odds = np.exp(np.minimum(against, LARGEST_EXPONENT))
        signs *= odds
        signs /= odds + 1
        return np.maximum(np.log1p(odds, out=odds), against), signs[None]

    def curvatures(self, linear: Floats, classes: Ints) -> Iterator[Floats]:
        odds = np.exp(-np.abs(linear[0]))
        yield odds / np.square(1 + odds)


class SquaredError(Logistic):
    """½(t − p)². Its curvature is that of Gauss and Newton, which is never negative."""

    def assess(self, linear: Floats, classes: Ints) -> tuple[Floats, Floats]:
        chances = expit(linear[0])
        errors = chances - classes
        return errors * errors / 2, (errors * chances * (1 - chances))[None]

    def curvatures(self, linear: Floats, classes: Ints) -> Iterator[Floats]:
        yield np.square(next(super().curvatures(linear, classes)))


class FreeSoftmax(Softmax):
    """One equation for every class, so that a penalty treats all classes alike."""

    def __init__(self, classes: int) -> None:
        super().__init__(classes)
        self.equations = classes

    @cached_property
    def directions(self) -> Floats:
        unit = np.eye(self.classes)
        return np.array([unit[later] - unit[earlier] for earlier, later in self.pairs])

    def _scores(self, linear: Floats) -> Floats:
        return linear.copy()


class Cumulative:
    """Proportional odds: equation j is logit P(Y ≤ j).

    A row between predictors l and u has P = F(u)·(1 − F(l))·(1 − exp(l − u)), one factor a direction.
    """

    def __init__(self, classes: int) -> None:
        self.classes = classes
        self.equations = classes - 1
        unit = np.eye(self.equations)
        self.directions = np.concatenate([unit, unit[1:] - unit[:-1]])

    def probabilities(self, linear: Floats) -> Floats:
        edge = np.full((1, linear.shape[1]), np.inf)
        upper, lower = np.concatenate([linear, edge]), np.concatenate([-edge, linear])
        chances: Floats = expit(upper) * expit(-lower) * -np.expm1(lower - upper)
        return chances

    def _signs(self, classes: Ints) -> Floats:
        thresholds = np.arange(self.equations)[:, None]
        signs: Floats = 1.0 * (classes == thresholds) - (classes == thresholds + 1)
        return signs

    def _gaps(self, linear: Floats, classes: Ints) -> Floats:
        """u − l for the rows of each inner class, and infinity for the others."""
        return np.where(classes == np.arange(1, self.equations)[:, None], np.diff(linear, axis=0), np.inf)

    def assess(self, linear: Floats, classes: Ints) -> tuple[Floats, Floats]:
        signs, gaps = self._signs(classes), self._gaps(linear, classes)
        losses = (np.abs(signs) * np.logaddexp(0, -signs * linear)).sum(axis=0) - np.log(-np.expm1(-gaps)).sum(axis=0)
        slopes, pulls = -signs * expit(-signs * linear), 1 / np.expm1(gaps)
        slopes[1:] -= pulls
        slopes[:-1] += pulls
        return losses, slopes

    def curvatures(self, linear: Floats, classes: Ints) -> Iterator[Floats]:
        yield from np.abs(self._signs(classes)) * expit(linear) * expit(-linear)
        pulls = 1 / np.expm1(self._gaps(linear, classes))
        yield from pulls * (1 + pulls)

    def rivals(self, linear: Floats, classes: Ints) -> Iterator[tuple[Floats, Floats]]:
        for signs, predictor in zip(self._signs(classes), linear, strict=True):
            yield signs, expit(-signs * predictor)
        # The gap between two thresholds is the sum of a row's two margins, so it is no contest of its own.
        for _ in range(1, self.equations):
            yield np.zeros(len(classes)), np.ones(len(classes))


Link = Softmax | Cumulative


def link_for(classes: int, ordered: bool = False) -> Link:
    return Cumulative(classes) if ordered else Logistic() if classes == 2 else Softmax(classes)
