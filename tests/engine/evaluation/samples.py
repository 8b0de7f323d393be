"""Seeded probabilities with their outcomes."""

import numpy as np

from engine.evaluation.thresholds import Thresholds


def scored(seed, rows=200):
    """Odd seeds have ties, and every second pair of seeds has counts."""
    random = np.random.default_rng(seed)
    chances = random.beta(1.5, 2.5, rows)
    chances = chances.round(1).clip(0.05, 0.95) if seed % 2 else chances
    return chances, random.random(rows) < chances, 1.0 * random.integers(1, 5, rows) if seed % 4 > 1 else None


def table_of(seed, rows=200):
    return Thresholds.of(*scored(seed, rows))


def repeated(seed):
    chances, events, weights = scored(seed)
    repeats = 1 if weights is None else weights.astype(int)
    return chances.repeat(repeats), events.repeat(repeats)
