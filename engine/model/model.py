"""A fitted model: all that scoring and inference need, and no rows."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import Literal

import numpy as np

from engine.base.arrays import Floats, Ints
from engine.data.dataset import Column
from engine.model.design import Design
from engine.model.encoding import Encoding
from engine.model.links import Link, link_for

Estimator = Literal["ml", "firth", "penalized", "least_squares"]


@dataclass(frozen=True, eq=False)
class Model:
    target: str
    classes: tuple[str, ...]
    baseline: str
    is_ordered: bool
    encoding: Encoding
    centres: Floats
    coefficients: Floats
    """Equations by terms, in the file's units. The intercept is the linear predictor at `centres`."""
    method: Estimator = "ml"
    converged: bool = False
    covariance: Floats | None = None
    """Of the flattened coefficients. None wherever standard errors would not be valid."""
    unbounded: Floats | None = None
    """Under separation, rows that span the directions in which the coefficients grow for ever."""

    @property
    def kind(self) -> Literal["binary", "multinomial", "ordinal"]:
        return "ordinal" if self.is_ordered else "binary" if len(self.classes) == 2 else "multinomial"

    @cached_property
    def link(self) -> Link:
        return link_for(len(self.classes), self.is_ordered)

    @property
    def outcomes(self) -> tuple[str, ...]:
        """The classes that are compared with the baseline, one an equation."""
        return tuple(label for label in self.classes if label != self.baseline)

    @property
    def event(self) -> str:
        return self.outcomes[-1]

    @property
    def parameters(self) -> int:
        equations, terms = len(self.coefficients), len(self.centres)
        return equations + terms - 1 if self.is_ordered else equations * terms

    @cached_property
    def solver_order(self) -> Ints:
        """For each class, its place with the baseline first."""
        order = (self.baseline, *self.outcomes)
        return np.array([order.index(label) for label in self.classes], np.int8)

    @property
    def estimates(self) -> Floats:
        """The coefficients with the usual intercept: the linear predictor where every term is zero."""
        estimates = self.coefficients.copy()
        estimates[:, 0] -= estimates @ self.centres
        return estimates

    def linear(self, columns: Mapping[str, Column]) -> Floats:
        """Equations by rows, with NaN for a row that cannot be scored."""
        inputs = self.encoding.inputs(columns)
        linear = Design.of(inputs, self.centres).linear(self.coefficients, reproducible=True)
        if inputs.unusable is not None:
            linear[:, inputs.unusable] = np.nan
        return linear

    def chances(self, linear: Floats) -> Floats:
        """Classes by rows."""
        return self.link.probabilities(linear)[self.solver_order]

    def term_values(self, columns: Mapping[str, Column]) -> Floats:
        """The centred terms of a few rows, rows by terms."""
        return Design.of(self.encoding.inputs(columns), self.centres).written_out(slice(None))
