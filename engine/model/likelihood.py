"""The objective that every solver minimises: the weighted sum of the rows' losses.

Parameters are a flat vector: each equation's coefficients in turn. An ordered model's are its
thresholds, then the slopes that its equations share.
"""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from engine.base.arrays import Floats, Ints
from engine.model.block import Block
from engine.model.design import Design, Sums
from engine.model.linalg import Curvature
from engine.model.links import Cumulative, Link
from engine.model.rows import class_totals


@dataclass(frozen=True, slots=True)
class Point:
    parameters: Floats
    loss: float
    gradient: Floats
    information: Floats | None = None
    penalty: float = 0.0
    """The part of `loss` that does not come from the rows."""
    curvature: Curvature | None = None
    """The information, if the objective had to factorise it anyway."""


Objective = Callable[[Floats], Point]


@dataclass(frozen=True, eq=False)
class Likelihood:
    design: Design
    link: Link
    classes: Ints
    weights: Floats | None
    shares_slopes: bool = True
    """False frees an ordered model's slopes, to test its assumption."""
    precision: type = np.float64
    """Of the information's products. Single precision is twice as quick, and serves only to find a start."""

    @cached_property
    def total(self) -> float:
        return float(self.design.rows if self.weights is None else self.weights.sum())

    @cached_property
    def class_counts(self) -> Floats:
        return class_totals(self.classes, self.weights, self.link.classes)

    @cached_property
    def _sharing(self) -> Floats | None:
        """Maps an ordered model's parameters to the coefficients (θⱼ, −β) of each equation."""
        if not (isinstance(self.link, Cumulative) and self.shares_slopes):
            return None
        equations, slopes = self.link.equations, self.design.terms - 1
        sharing = np.zeros((equations, 1 + slopes, equations + slopes))
        sharing[:, 0, :equations] = np.eye(equations)
        sharing[:, 1:, equations:] = -np.eye(slopes)
        return sharing.reshape(-1, equations + slopes)

    @property
    def size(self) -> int:
        return self.link.equations * self.design.terms if self._sharing is None else self._sharing.shape[1]

    def start(self) -> Floats:
        """Zero, but for an ordered model's thresholds, which must differ."""
        start = np.zeros(self.size)
        if self._sharing is not None:
            below = np.cumsum(self.class_counts)[:-1]
            start[: len(below)] = np.log(below / (self.total - below))
        return start

    @property
    def null_loss(self) -> float:
        """The log loss of the best model with no features."""
        return float(-self.class_counts @ np.log(self.class_counts / self.total))

    def coefficients(self, parameters: Floats) -> Floats:
        """Equations by terms. Several parameter vectors, one a row, stack their equations."""
        shared = parameters if self._sharing is None else parameters @ self._sharing.T
        return shared.reshape(-1, self.design.terms)

    def to_parameters(self, by_coefficient: Floats) -> Floats:
        """The transpose of `coefficients`, on the last axis."""
        return by_coefficient if self._sharing is None else by_coefficient @ self._sharing

    def to_model(self, parameters: Floats) -> Floats:
        """Each row of parameters as a model's flat coefficients."""
        return self.design.to_model(self.coefficients(parameters)).reshape(len(parameters), -1)

    def gathered(self, rows: Ints, weights: Floats | None = None) -> "Likelihood":
        if weights is None and self.weights is not None and np.any(self.weights[rows] != 1):
            weights = self.weights[rows]
        return Likelihood(self.design.gathered(rows), self.link, self.classes[rows], weights)

    def compacted(self, used: Ints) -> "Likelihood":
        """On the used rows alone, where a copy is small or spares most of every pass."""
        is_small = self.design.is_worth_writing_out(len(used))
        return self.gathered(used) if is_small or 3 * len(used) < self.design.rows else self

    def on(self, design: Design) -> "Likelihood":
        return replace(self, design=design)

    def weighted(self, block: Block, by_row: Floats) -> Floats:
        return by_row if self.weights is None else by_row * self.weights[block.rows]

    def gradient_at(self, parameters: Floats) -> Point:
        return self._evaluate(parameters, False)

    def information_at(self, parameters: Floats) -> Point:
        return self._evaluate(parameters, True)

    def gradients_at(self, several: Floats) -> list[Point]:
        """At each row of `several`, in one pass: on a wide table, many cost little more than one."""
        columns, equations = self.design.to_columns(self.coefficients(several)), self.link.equations

        def work(block: Block) -> Sums:
            each = block.times(columns).reshape(len(several), equations, -1)
            losses, slopes = zip(*(self._assessed(block, linear) for linear in each), strict=True)
            return np.array(losses), block.summed(np.concatenate(slopes))

        losses, sums = self.design.total(work)
        gradients = self.to_parameters(self.design.to_terms(sums).reshape(len(several), -1))
        return [Point(*each) for each in zip(several, losses.tolist(), gradients, strict=True)]

    def _assessed(self, block: Block, linear: Floats) -> tuple[float, Floats]:
        """The block's loss, and each row's weighted slopes."""
        losses, slopes = self.link.assess(linear, self.classes[block.rows])
        loss = losses.sum() if self.weights is None else losses @ self.weights[block.rows]
        return float(loss), self.weighted(block, slopes)

    def _evaluate(self, parameters: Floats, with_information: bool) -> Point:
        columns = self.design.to_columns(self.coefficients(parameters))

        def work(block: Block) -> Sums:
            linear = block.times(columns)
            loss, slopes = self._assessed(block, linear)
            sums = loss, block.summed(slopes)
            if not with_information:
                return sums
            curvatures = self.link.curvatures(linear, self.classes[block.rows])
            return (*sums, *(block.gram(self.weighted(block, each), self.precision) for each in curvatures))

        loss, sums, *grams = self.design.total(work)
        gradient = self.to_parameters(self.design.to_terms(sums).ravel())
        return Point(parameters, float(loss), gradient, self.combined(grams) if with_information else None)

    def combined(self, grams: Iterable[Floats]) -> Floats:
        """Σ ddᵀ ⊗ G over the link's directions d and their packed matrices G."""
        equations, terms = self.link.equations, self.design.terms
        matrix = np.zeros((equations, terms, equations, terms))
        for direction, packed in zip(self.link.directions, grams, strict=True):
            gram = self.design.gram_of(packed)
            for first in np.flatnonzero(direction):
                for second in np.flatnonzero(direction):
                    matrix[first, :, second] += direction[first] * direction[second] * gram
        return self.to_parameters(self.to_parameters(matrix.reshape(equations * terms, -1)).T)

    def variances_along(self, directions: Floats, covariance: Floats) -> list[Floats]:
        """For each direction d, the matrix A on block columns for which xᵀAx is the variance of dᵀη."""
        equations, terms = self.link.equations, self.design.terms
        spread = self.coefficients(self.coefficients(covariance).reshape(self.size, -1).T)
        spread = spread.reshape(equations, terms, equations, terms)
        matrices = []
        for direction in directions:
            involved = np.flatnonzero(direction)
            parts = [direction[a] * direction[b] * spread[a, :, b] for a in involved for b in involved]
            matrices.append(self.design.to_columns(self.design.to_columns(np.sum(parts, axis=0)).T))
        return matrices
