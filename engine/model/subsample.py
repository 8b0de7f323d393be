"""A quick start for large tables: solve a small sample that stands for all the rows."""

from dataclasses import dataclass, replace

import numpy as np

from engine.base.arrays import Floats, Ints
from engine.model.likelihood import Likelihood, Point
from engine.model.linalg import Curvature, is_clearly_independent
from engine.model.rows import Rows
from engine.model.solvers import newton, quasi_newton, settled

FEWEST_ROWS = 5_000
ROWS_A_TERM = 25
# Enough to show that the terms are independent, where the start comes from elsewhere.
ROWS_TO_PROVE_RANK = 3
SHARE_OF_ROWS = 1 / 25
ROWS_A_LEVEL = 60
CHEAP_STEPS = 8
# A weak prior gives the sample an optimum even where it happens to be separated.
PRIOR_PRECISION = 0.01
MANY_COLUMNS = 100
SINGLE_PRECISION_DECADES = 10
# The least eigenvalue is at least the inverse of this, and so some thirty times what single precision could err by.
MOST_INFLATION = 30_000


@dataclass(frozen=True, eq=False)
class Sample:
    likelihood: Likelihood
    origin: Point
    """Where every coefficient is at its start."""
    has_independent_terms: bool
    """If so, the terms are independent on all the rows too."""

    @staticmethod
    def of(likelihood: Likelihood) -> "Sample":
        design = likelihood.design
        if design.shape.dense >= MANY_COLUMNS and np.abs(np.log10(design.scales)).max() < SINGLE_PRECISION_DECADES:
            rough = replace(likelihood, precision=np.float32)
            origin = rough.information_at(rough.start())
            assert origin.information is not None
            curvature = Curvature.of(origin.information)
            if (
                np.isfinite(origin.information).all()
                and curvature.is_exact
                and curvature.inflation.sum() < MOST_INFLATION
            ):
                return Sample(rough, replace(origin, curvature=curvature), True)
        origin = likelihood.information_at(likelihood.start())
        assert origin.information is not None
        return Sample(likelihood, origin, is_clearly_independent(origin.information))


def sample_of(
    likelihood: Likelihood, rows: Rows, by_level: dict[str, Floats], rows_a_term: int = ROWS_A_TERM
) -> Sample | None:
    """Random rows weighted to stand for all, with rare classes and rare levels well covered."""
    design, used = likelihood.design, len(rows.used)
    size = max(FEWEST_ROWS, rows_a_term * design.terms, used * SHARE_OF_ROWS)
    if 3 * size > used or design.rows != rows.size:
        return None
    per_row = rows.total / used
    by_class = np.minimum(size * per_row / len(rows.classes) / np.maximum(rows.class_counts, 1), 1)
    chances = by_class.astype(np.float32).take(rows.labels)
    for name, table in by_level.items():
        if (table @ by_class).min() < ROWS_A_LEVEL * per_row / 2:
            codes = rows.columns[name].values + 1
            by_code = np.minimum(ROWS_A_LEVEL * per_row / np.maximum(np.bincount(codes, rows.weights), 1), 1)
            np.maximum(chances, by_code.astype(np.float32)[codes], out=chances)
    chosen: Ints = np.flatnonzero(np.random.default_rng(0).random(rows.size, np.float32) < chances)
    weights = 1 / chances[chosen].astype(float)
    if rows.weights is not None:
        weights *= rows.weights[chosen]
    return Sample.of(likelihood.gathered(chosen[weights > 0], weights[weights > 0]))


def rough_optimum(sample: Sample) -> tuple[Floats, Curvature]:
    likelihood = sample.likelihood

    def with_prior(point: Point) -> Point:
        parameters, information = point.parameters, point.information
        return Point(
            parameters,
            point.loss + PRIOR_PRECISION * float(parameters @ parameters) / 2,
            point.gradient + PRIOR_PRECISION * parameters,
            None if information is None else information + PRIOR_PRECISION * np.eye(len(parameters)),
        )

    # The sample's own error is about this large, so solving it further gains nothing.
    enough = likelihood.size * likelihood.total / likelihood.design.rows / 4
    origin = sample.origin if sample.origin.curvature else with_prior(sample.origin)
    cheap_steps = quasi_newton(lambda at: with_prior(likelihood.gradient_at(at)), origin, None, CHEAP_STEPS)

    def exactly(parameters: Floats) -> Point:
        return with_prior(likelihood.information_at(parameters))

    iterate, _ = settled(newton(exactly, exactly(settled(cheap_steps, enough / 4)[0].end)), enough)
    return iterate.end, iterate.curvature


def featureless_start(likelihood: Likelihood, gram: Floats) -> tuple[Floats, Curvature]:
    """The best model with no features. Every row weighs the same there, so XᵀX gives its curvature."""
    shares = likelihood.class_counts / likelihood.total
    start = np.zeros((len(shares) - 1, len(gram)))
    start[:, 0] = np.log(shares[1:] / shares[0])
    of_classes = Curvature.of(np.diag(shares[1:]) - np.outer(shares[1:], shares[1:]))
    return start.ravel(), Curvature(np.kron(of_classes.root, Curvature.of(gram).root).astype(float, copy=False), False)
