"""A quick start for large tables: solve a small sample that stands for all the rows."""

from dataclasses import replace

import numpy as np

from engine.base.arrays import Floats, Ints
from engine.model.likelihood import Likelihood, Point
from engine.model.linalg import Curvature
from engine.model.rows import Rows
from engine.model.solvers import newton, settled

FEWEST_ROWS = 5_000
ROWS_A_TERM = 25
SHARE_OF_ROWS = 1 / 25
ROWS_A_LEVEL = 60
# A weak prior gives the sample an optimum even where it happens to be separated.
PRIOR_PRECISION = 0.01


def sample_of(likelihood: Likelihood, rows: Rows, by_level: dict[str, Floats]) -> Likelihood | None:
    """Random rows weighted to stand for all, with rare classes and rare levels well covered."""
    design, used = likelihood.design, len(rows.used)
    size = max(FEWEST_ROWS, ROWS_A_TERM * design.terms, used * SHARE_OF_ROWS)
    if 3 * size > used or design.rows != rows.size:
        return None
    per_row = rows.total / used
    by_class = np.minimum(size * per_row / len(rows.classes) / np.maximum(rows.class_counts, 1), 1)
    chances = by_class.astype(np.float32)[rows.labels]
    for name, table in by_level.items():
        if (table @ by_class).min() < ROWS_A_LEVEL * per_row / 2:
            codes = rows.columns[name].values + 1
            by_code = np.minimum(ROWS_A_LEVEL * per_row / np.maximum(np.bincount(codes, rows.weights), 1), 1)
            np.maximum(chances, by_code.astype(np.float32)[codes], out=chances)
    chosen: Ints = np.flatnonzero(np.random.default_rng(0).random(rows.size, np.float32) < chances)
    weights = 1 / chances[chosen].astype(float)
    if rows.weights is not None:
        weights *= rows.weights[chosen]
    return likelihood.gathered(chosen[weights > 0], weights[weights > 0])


def rough_optimum(sample: Likelihood) -> tuple[Floats, Curvature]:
    def with_prior(parameters: Floats) -> Point:
        point = sample.information_at(parameters)
        assert point.information is not None
        return replace(
            point,
            loss=point.loss + PRIOR_PRECISION * float(parameters @ parameters) / 2,
            gradient=point.gradient + PRIOR_PRECISION * parameters,
            information=point.information + PRIOR_PRECISION * np.eye(len(parameters)),
        )

    # The sample's own error is about this large, so solving it further gains nothing.
    sampling_error = sample.size * sample.total / sample.design.rows
    iterate, _ = settled(newton(with_prior, with_prior(sample.start())), sampling_error / 4)
    return iterate.end, iterate.curvature
