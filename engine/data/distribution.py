"""A column's distribution and summary figures, on the rows that pass the filters."""

import math
from dataclasses import dataclass

import numpy as np

from engine.base.arrays import Floats, Ints
from engine.base.words import figure, percent
from engine.data.dataset import Column, Dataset, date_text

SAMPLED_ROWS = 100_000
BARS = 20
LISTED_LEVELS = 12


@dataclass(frozen=True)
class Distribution:
    missing: int
    bars: Floats
    facts: tuple[tuple[str, str], ...]
    brief: str


def thinned(rows: Ints, most: int = SAMPLED_ROWS) -> Ints:
    """A seeded sample, in order. Every n-th row would miss whatever repeats with that period."""
    return rows if len(rows) <= most else rows[np.sort(np.random.default_rng(0).choice(len(rows), most, replace=False))]


def bin_edges(values: Floats, most: int) -> Floats:
    """Even bins. Whole numbers get bins of a whole width, or some would hold more values than others."""
    low, high = (float(values.min()), float(values.max())) if len(values) else (0.0, 0.0)
    if np.all(values[:2_000] % 1 == 0) and max(-low, high) < 1e12:
        width = math.ceil((high - low + 1) / most)
        return low - 0.5 + width * np.arange(math.ceil((high - low + 1) / width) + 1, dtype=np.float64)
    margin = max(abs(low) * 1e-9, 1e-200) * most if high - low <= abs(low) * 1e-12 else 0
    return np.linspace(low - margin, high + margin, most + 1)


def distribution_of(dataset: Dataset, column: Column) -> Distribution:
    values = column.values if dataset.kept is None else column.values[dataset.kept]
    if column.is_coded:
        counts = np.bincount(values + 1, minlength=len(column.level_counts) + 1)
        missing, counts = int(counts[0]), counts[1:]
        commonest = np.argsort(-counts, kind="stable")[: min(BARS, np.count_nonzero(counts))]
        name = column.levels.__getitem__ if column.kind == "category" else lambda code: column.texts[code].as_py()
        facts = tuple(
            (name(code), f"{counts[code]:,} ({percent(counts[code] / counts.sum())})")
            for code in commonest[:LISTED_LEVELS]
        )
        brief = (
            f"{np.count_nonzero(counts):,} "
            f"{'level' if column.kind == 'category' else 'value'}{'' if len(commonest) == 1 else 's'}"
        )
        return Distribution(missing, counts[np.sort(commonest)].astype(float), facts, brief)
    missing, values = int(np.count_nonzero(np.isnan(values))), values[np.isfinite(values)]
    if not len(values):
        return Distribution(missing, np.zeros(0), (), "empty")
    edges = bin_edges(values, BARS)
    bars = np.histogram(values, len(edges) - 1, (edges[0], edges[-1]))[0].astype(float)
    write = date_text if column.kind == "date" else lambda value: figure(value, 5)
    names = ("Least", "Lower quartile", "Median", "Upper quartile", "Greatest")
    figures = dict(zip(names, map(write, np.quantile(values, np.linspace(0, 1, 5))), strict=True))
    if column.kind == "number":
        figures |= {
            "Mean": write(values.mean()),
            "Standard deviation": write(values.std(ddof=1)) if len(values) > 1 else "–",
        }
    return Distribution(missing, bars, tuple(figures.items()), f"{figures['Least'][:10]} to {figures['Greatest'][:10]}")


def row_order(dataset: Dataset, name: str | None, is_falling: bool) -> Ints | None:
    """The kept rows sorted by a column, blanks last either way. None is every row as it stands."""
    rows = None if dataset.kept is None else np.flatnonzero(dataset.kept)
    if name is None:
        return rows
    column = dataset[name]
    values = column.values if rows is None else column.values[rows]
    keys = -values if is_falling else values
    if column.is_coded:
        keys = np.where(values < 0, np.iinfo(values.dtype).max, keys)
    order = np.argsort(keys, kind="stable")
    return order if rows is None else rows[order]
