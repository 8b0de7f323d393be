"""Dividing rows into those to learn from and those to test on. A split is the weights held out."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from engine.base.arrays import Floats, Ints
from engine.base.errors import InputError
from engine.base.words import label_of, quoted
from engine.data.dataset import Column, Dataset, date_text
from engine.data.levels import as_category
from engine.data.steps import Condition
from engine.model.rows import Rows
from engine.model.spec import Validation

MOST_FOLDS = 100


def held_out_weights(dataset: Dataset, rows: Rows, validation: Validation, seed: int) -> Floats:
    if validation.scheme == "holdout":
        return next(_random_parts(rows, np.array([validation.share, 1 - validation.share]), seed))
    if validation.column is None:
        raise InputError("Choose the column that says which rows to hold out.")
    condition = Condition(validation.column, "=" if validation.scheme == "holdout_where" else ">", (validation.value,))
    column = dataset[validation.column]
    if column.kind == "date" and ":" not in validation.value:
        # "After 31 March" leaves the whole of that day to learn from.
        dataset = replace(dataset, columns=(replace(column, values=column.values // 86_400 * 86_400),))
    held = rows.weights_or_ones() * condition.holds(dataset)[rows.in_table(np.arange(rows.size))]
    if not 0 < held.sum() < rows.total:
        raise InputError(f"{'Every' if held.any() else 'No'} row has {condition}, so there is no hold-out to make.")
    return held


def fold_weights(rows: Rows, validation: Validation, seed: int) -> tuple[int, Iterator[Floats]]:
    """How many folds there are, and the weights that each holds out."""
    if validation.scheme != "folds_from":
        return validation.folds, _random_parts(rows, np.full(validation.folds, 1 / validation.folds), seed)
    if validation.column is None:
        raise InputError("Choose the column whose values are the folds.")
    codes = as_category(rows.columns[validation.column]).values
    present = np.flatnonzero(np.bincount(codes[rows.used]))
    if not 2 <= len(present) <= MOST_FOLDS:
        raise InputError(
            f"{quoted(validation.column)} would make {len(present):,} folds, and there must be 2 to {MOST_FOLDS}."
        )
    return len(present), (rows.weights_or_ones() * (codes == code) for code in present)


def _random_parts(rows: Rows, shares: Floats, seed: int) -> Iterator[Floats]:
    """Each class is divided in the given shares. Counts are split, but a lot of trials stays whole."""
    random, weights = np.random.default_rng(seed), rows.weights_or_ones()
    if rows.lots is not None:
        lots = np.unique(rows.lots[rows.used])
        has_events = weights[1::2][lots] > 0
        parts = np.full(rows.size // 2, -1)
        parts[lots] = _dealt(has_events.astype(np.int8), shares, random)
        return (weights * (parts[rows.lots] == part) for part in range(len(shares)))
    if weights.max() > 1:
        return _split_counts(rows, shares, random)
    parts = np.full(rows.size, -1, np.int8)
    parts[rows.used] = _dealt(rows.labels[rows.used], shares, random)
    return (1.0 * (parts == part) for part in range(len(shares)))


def _quotas(counts: Ints, shares: Floats) -> Ints:
    """Strata by parts. What rounding leaves over goes to the parts that are furthest behind."""
    quotas: Ints = np.floor(np.outer(counts, shares)).astype(np.int64)
    for stratum, count in enumerate(counts):
        behind = shares * counts[: stratum + 1].sum() - quotas[: stratum + 1].sum(axis=0)
        quotas[stratum, np.argsort(-behind, kind="stable")[: count - quotas[stratum].sum()]] += 1
    return quotas


def _dealt(strata: Ints, shares: Floats, random: np.random.Generator) -> Ints:
    parts = np.empty(len(strata), np.int8)
    for stratum, quota in enumerate(_quotas(np.bincount(strata), shares)):
        parts[strata == stratum] = random.permutation(np.repeat(np.arange(len(shares)), quota))
    return parts


def _split_counts(rows: Rows, shares: Floats, random: np.random.Generator) -> Iterator[Floats]:
    left = rows.weights_or_ones().astype(np.int64)
    quotas = _quotas(rows.class_counts.astype(np.int64), shares)
    for part in range(len(shares)):
        taken = np.zeros(rows.size, np.int64)
        for label, quota in enumerate(quotas[:, part]):
            of_class = rows.labels == label
            counts = left[of_class]
            if counts.sum() < 10**9:
                taken[of_class] = random.multivariate_hypergeometric(counts, quota)
            else:  # past the exact sampler's range, where the two no longer differ
                taken[of_class] = random.binomial(counts, min(quota / counts.sum(), 1.0))
        left -= taken
        yield taken.astype(float)


def values_to_split_at(column: Column) -> tuple[str, ...]:
    """A column's values, judged from a sample, if it has few enough to be folds."""
    if column.is_coded:
        return column.levels
    sample = np.unique(column.values[:: len(column.values) // 5_000 + 1])
    write = date_text if column.kind == "date" else label_of
    return tuple(map(write, sample[~np.isnan(sample)])) if len(sample) <= MOST_FOLDS else ()


def late_value(column: Column) -> str:
    """A date or number that leaves about 30% of the rows after it."""
    sample = column.values[:: len(column.values) // 5_000 + 1]
    value = float(np.quantile(np.append(sample[~np.isnan(sample)], column.extent[0]), 0.7, method="lower"))
    return date_text(value)[:10] if column.kind == "date" else label_of(value)
