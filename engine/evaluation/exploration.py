"""What each column says about the target on its own, before any model."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial

import numpy as np

from engine.base.arrays import Floats, Ints
from engine.base.maths import quantiles
from engine.base.pool import in_parallel
from engine.base.words import figure
from engine.data.dataset import Column, Dataset, date_text
from engine.data.distribution import bin_edges, thinned
from engine.data.profile import objection_to
from engine.model.defaults import resolved
from engine.model.encoding import BLANK_LEVEL
from engine.model.rows import Rows, select_rows
from engine.model.spec import Spec, Validation

RATE_BINS = 8
MOST_GROUPS = 30
MOST_POINTS = 5_000
DENSITY_CELLS = 70
MOST_CORRELATED = 25
CORRELATED_ROWS = 200_000


@dataclass(frozen=True, eq=False)
class Survey:
    dataset: Dataset
    rows: Rows
    strengths: dict[str, float]
    """Each column's association with the target, strongest first."""

    def column(self, name: str) -> Column:
        column = self.dataset[name]
        return column if self.rows.lots is None else replace(column, values=column.values[self.rows.lots])


def bare(spec: Spec) -> Spec:
    """Only what defines the classes."""
    return Spec(
        spec.target,
        (),
        spec.event,
        spec.baseline,
        weights=spec.weights,
        trials=spec.trials,
        validation=Validation("none"),
    )


def survey(dataset: Dataset, spec: Spec) -> Survey:
    found = Survey(dataset, select_rows(dataset, resolved(dataset, bare(spec)))[0], {})
    names = [
        column.name
        for column in dataset.columns
        if column.name not in bare(spec).roles and column.kind != "text" and column.missing < dataset.rows
        if not (column.is_coded and (objection := objection_to(column)) and objection.code == "identifier")
    ]
    strengths = in_parallel(lambda name: _cramers_v(grouped(found, name, None)[1]), names)
    return replace(found, strengths=dict(sorted(zip(names, strengths, strict=True), key=lambda pair: -pair[1])))


def grouped(of: Survey, name: str, most: int | None = MOST_GROUPS) -> tuple[list[str], Floats]:
    """Rows by group and class. A group is a level, a value, a range between quantiles, or the blanks."""
    column, rows = of.column(name), of.rows
    if column.is_coded:
        codes, labels = column.values, list(column.levels)
    else:
        codes, labels = _ranges(column, rows)
    table = rows.cross_table(codes, len(labels))
    names, filled = np.array([*labels, BLANK_LEVEL], object), np.flatnonzero(table.any(axis=1))
    if most is None or len(filled) <= most:
        return list(names[filled]), table[filled]
    largest = np.sort(np.argsort(-table.sum(axis=1), kind="stable")[: most - 1])
    rest = table.sum(axis=0) - table[largest].sum(axis=0)
    return [*names[largest], f"({len(filled) - len(largest):,} others)"], np.vstack([table[largest], rest])


def _ranges(column: Column, rows: Rows) -> tuple[Ints, list[str]]:
    some = thinned(rows.used)
    some = some[np.isfinite(column.values[some])]
    sample, weights = column.values[some], np.ones(len(some)) if rows.weights is None else rows.weights[some]
    tops = np.unique(sample)
    if len(tops) > RATE_BINS:
        shares = np.arange(1, RATE_BINS + 1) / RATE_BINS
        cuts = np.quantile(sample, shares, method="inverted_cdf", weights=weights)
        tops, counts = np.unique(cuts, return_counts=True)
        if len(tops) < RATE_BINS / 2:  # one value fills most rows, so the others get ranges of their own
            others = sample[sample != tops[counts.argmax()]]
            tops = np.union1d(tops, np.quantile(others, [0.25, 0.5, 0.75], method="inverted_cdf"))
    codes = np.searchsorted(tops[:-1], column.values).astype(np.int8)
    codes[column.blanks()] = -1
    bottoms = [sample[sample > below].min() for below in (-np.inf, *tops[:-1])] if len(tops) else []
    write = _writer(column, tops)
    labels = [
        write(top) if top == bottom else f"{write(bottom)} to {write(top)}"
        for bottom, top in zip(bottoms, tops, strict=True)
    ]
    return codes, labels or [""]


def _writer(column: Column, values: Floats) -> Callable[[float], str]:
    """The shortest way to write the column's values that tells these apart."""
    writers: list[Callable[[float], str]] = [partial(figure, digits=digits) for digits in range(4, 16)]
    if column.kind == "date":
        writers = [lambda seconds: date_text(seconds)[:10], date_text]
    return next((write for write in writers if len(set(map(write, values))) == len(values)), writers[-1])


def _cramers_v(table: Floats) -> float:
    """With Bergsma's (2013) correction, so that many levels do not win by chance."""
    total, (groups, classes) = table.sum(), table.shape
    if groups < 2 or total <= groups:
        return 0.0
    expected = np.outer(table.sum(axis=1), table.sum(axis=0)) / total
    excess = (np.square(table - expected) / expected).sum() / total - (groups - 1) * (classes - 1) / (total - 1)
    size = min(count - (count - 1) ** 2 / (total - 1) for count in (groups, classes)) - 1
    return float(np.sqrt(min(max(excess, 0) / size, 1))) if size > 0 else 0.0


@dataclass(frozen=True)
class Spread:
    """A number column by class."""

    edges: Floats
    counts: Floats
    """Classes by bins."""
    boxes: Floats
    """For each class: the least value, Tukey's lower whisker, the three quartiles, the upper whisker, the greatest."""


def spread_by_class(of: Survey, name: str) -> Spread:
    values, rows = of.column(name).values, of.rows
    present = rows.used[np.isfinite(values[rows.used])]
    edges = bin_edges(values[present], 30)
    counts, boxes = np.zeros((len(rows.classes), len(edges) - 1)), np.full((len(rows.classes), 7), np.nan)
    for label in range(len(rows.classes)):
        some = present[rows.labels[present] == label]
        if len(some):
            own, weights = values[some], rows.weights_or_ones()[some]
            counts[label] = np.histogram(own, len(edges) - 1, (edges[0], edges[-1]), weights=weights)[0]
            low, middle, high = quantiles(own, weights, [0.25, 0.5, 0.75])
            inside = own[(own >= low - 1.5 * (high - low)) & (own <= high + 1.5 * (high - low))]
            boxes[label] = own.min(), inside.min(initial=low), low, middle, high, inside.max(initial=high), own.max()
    return Spread(edges, counts, boxes)


@dataclass(frozen=True)
class Scatter:
    x: Floats
    y: Floats
    labels: Ints
    """The points, or with `density` only the corners of their range."""
    density: Floats | None = None
    """Classes by x cells by y cells."""


def positions(column: Column, rows: Ints, seed: int) -> Floats:
    """Where rows stand along an axis. Levels stand at 0, 1, 2, and are jittered."""
    values = column.values[rows]
    if column.is_coded:
        return np.where(values < 0, np.nan, values + np.random.default_rng(seed).uniform(-0.3, 0.3, len(rows)))
    return np.where(np.isfinite(values), values, np.nan)


def scatter(of: Survey, across: str, up: str) -> Scatter:
    rows = of.rows
    x, y = positions(of.column(across), rows.used, 1), positions(of.column(up), rows.used, 2)
    present = ~np.isnan(x + y)
    x, y, labels = x[present], y[present], rows.labels[rows.used][present]
    if len(x) <= MOST_POINTS:
        return Scatter(x, y, labels)
    corners = [np.array([values.min(), max(values.max(), np.nextafter(values.min(), np.inf))]) for values in (x, y)]
    cells = labels.astype(np.intp)
    for values, (low, high) in zip((x, y), corners, strict=True):
        cells = cells * DENSITY_CELLS + np.minimum(
            (values - low) / (high - low) * DENSITY_CELLS, DENSITY_CELLS - 1
        ).astype(int)
    density = np.bincount(cells, rows.weights_or_ones()[rows.used][present], len(rows.classes) * DENSITY_CELLS**2)
    return Scatter(corners[0], corners[1], labels[:0], density.reshape(-1, DENSITY_CELLS, DENSITY_CELLS).astype(float))


def correlations(of: Survey) -> tuple[list[str], Floats, int]:
    """Pearson's, on the rows where both are present, among the numbers most associated with the target."""
    numbers = [name for name in of.strengths if of.dataset[name].kind == "number"][:MOST_CORRELATED]
    names = [name for name in of.dataset.by_name if name in numbers]
    some = thinned(of.rows.used, CORRELATED_ROWS)
    values = np.array([of.dataset[name].values[of.rows.in_table(some)] for name in names]).reshape(
        len(names), len(some)
    )
    count = min(len(some), of.rows.table_rows)
    present = 1.0 * np.isfinite(values)
    values = np.where(present, values, 0)
    values = present * (values - values.sum(axis=1, keepdims=True) / np.maximum(present.sum(axis=1, keepdims=True), 1))
    weights = of.rows.weights_or_ones()[some]
    counts, sums = (present * weights) @ present.T, (values * weights) @ present.T
    squares = (values * values * weights) @ present.T - sums**2 / counts
    return names, ((values * weights) @ values.T - sums * sums.T / counts) / np.sqrt(squares * squares.T), count
