"""How columns become model terms: learned from the training rows, and replayed on any others."""

import math
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import product

import numpy as np

from engine.base.arrays import Floats, Ints, Mask
from engine.base.errors import InputError
from engine.base.maths import quantiles
from engine.base.memory import require_memory
from engine.base.pool import in_parallel
from engine.base.words import quoted
from engine.data.dataset import Column
from engine.data.levels import matching_level
from engine.model.rows import Rows
from engine.model.spec import Spec

INTERCEPT = "(Intercept)"
BLANK_LEVEL = "(blank)"
MOST_PARAMETERS = 6_000


@dataclass(frozen=True)
class Number:
    name: str
    log: bool = False
    knots: tuple[float, ...] = ()
    """Those of a natural cubic spline, ends included."""
    fill: float | None = None

    @property
    def parts(self) -> tuple[str, ...]:
        """A spline's first part is the straight line, and each further one bends it."""
        if self.log:
            return (f"log({self.name})",)
        return tuple(self.name + "'" * bend for bend in range(max(len(self.knots) - 1, 1)))

    def values(self, column: Column) -> list[Floats]:
        values = column.values
        if self.fill is not None and column.missing:
            values = np.where(np.isnan(values), self.fill, values)
        if self.log:
            return [np.log(np.where(values > 0, values, np.nan))]
        return [values, *(self._bend(values, knot) for knot in self.knots[:-2])]

    def bend_weights(self, knot: float) -> list[tuple[float, float]]:
        """A bend is the sum of weight × max(x − knot, 0)³ over these pairs: linear past both ends."""
        first, before_last, last = self.knots[0], *self.knots[-2:]
        unit, gap = 1 / (last - first) ** 2, last - before_last
        return [(unit, knot), (-unit * (last - knot) / gap, before_last), (unit * (before_last - knot) / gap, last)]

    def _bend(self, values: Floats, knot: float) -> Floats:
        cubes = (weight * np.maximum(values - at, 0) ** 3 for weight, at in self.bend_weights(knot))
        return sum(cubes, np.zeros(len(values)))


@dataclass(frozen=True)
class Category:
    name: str
    levels: tuple[str, ...]
    """Those that the training rows hold, in level order."""
    reference: str
    fills: bool = False

    @property
    def parts(self) -> tuple[str, ...]:
        return tuple(f"{self.name}[{level}]" for level in self.others)

    @cached_property
    def others(self) -> tuple[str, ...]:
        return tuple(level for level in self.levels if level != self.reference)

    def lookup(self, column: Column) -> Ints:
        """For the column's blank, then each of its levels: its index in `others`, −1 if the reference, −2 if unseen."""
        position = {self.reference: -1} | {level: at for at, level in enumerate(self.others)}

        def find(label: str) -> int:
            return position[label] if label in position else position.get(matching_level(self.levels, label) or "", -2)

        return np.array([position.get(BLANK_LEVEL, -2) if self.fills else -2, *map(find, column.levels)])


Feature = Number | Category


@dataclass(frozen=True)
class Term:
    """The product of one part of each of its features. The intercept has none."""

    name: str
    features: tuple[str, ...] = ()
    parts: tuple[int, ...] = ()

    @property
    def effect(self) -> str:
        return " × ".join(self.features)


@dataclass(frozen=True)
class Coded:
    """Indicator terms, held as codes."""

    codes: Ints
    """From −1."""
    terms: Ints
    """For code + 1, the index of its term, or −1."""


@dataclass(frozen=True)
class Inputs:
    """The terms' values on some rows."""

    rows: int
    terms: int
    dense: dict[int, Floats]
    coded: list[Coded]
    extents: Floats
    """Each term's least and greatest value; infinite where finding them would take a pass."""
    unusable: Mask | None
    """Rows with a blank, an infinite value or a level never seen."""


@dataclass(frozen=True)
class Encoding:
    features: tuple[Feature, ...]
    terms: tuple[Term, ...]

    @cached_property
    def by_name(self) -> dict[str, Feature]:
        return {feature.name: feature for feature in self.features}

    @cached_property
    def effects(self) -> dict[tuple[str, ...], list[int]]:
        """The indices of the terms of each feature and each interaction."""
        effects: dict[tuple[str, ...], list[int]] = {}
        for at, term in enumerate(self.terms[1:], 1):
            effects.setdefault(term.features, []).append(at)
        return effects

    @cached_property
    def holding(self) -> dict[str, list[int]]:
        """The indices of the terms that hold each feature, its interactions among them."""
        holding: dict[str, list[int]] = {name: [] for name in self.by_name}
        for at, term in enumerate(self.terms):
            for name in term.features:
                holding[name].append(at)
        return holding

    def keeping(self, terms: Ints) -> "Encoding":
        return replace(self, terms=tuple(self.terms[at] for at in terms))

    def inputs(self, columns: Mapping[str, Column]) -> Inputs:
        rows = len(columns[self.features[0].name].values)
        numbers = {f.name: f.values(columns[f.name]) for f in self.features if isinstance(f, Number)}
        lookups = {f.name: f.lookup(columns[f.name]) for f in self.features if isinstance(f, Category)}
        dense: dict[int, Floats] = {}
        coded = []
        extents = np.tile([0.0, 1.0], (len(self.terms), 1))
        for names, indices in self.effects.items():
            if all(name in lookups for name in names):
                coded.append(self._coded([columns[name] for name in names], [lookups[name] for name in names], indices))
                continue
            require_memory(8 * rows * len(indices) * (len(names) - 1), " × ".join(names), "Merge some of its levels.")
            for at in indices:
                factors = [
                    numbers[name][part] if name in numbers else (lookups[name] == part)[columns[name].values + 1]
                    for name, part in zip(names, self.terms[at].parts, strict=True)
                ]
                dense[at] = factors[0] if len(factors) == 1 else factors[0] * factors[1]
                extents[at] = columns[names[0]].extent if dense[at] is columns[names[0]].values else (-np.inf, np.inf)
        unusable = None
        for _, mask in self.faults(columns):
            unusable = mask if unusable is None else unusable | mask
        return Inputs(rows, len(self.terms), dense, coded, extents, unusable)

    def faults(self, columns: Mapping[str, Column]) -> Iterator[tuple[str, Mask]]:
        """Each feature that some rows cannot be scored on, with those rows."""
        for feature in self.features:
            column = columns[feature.name]
            if isinstance(feature, Category):
                unseen = feature.lookup(column) == -2
                if unseen[1:].any() or (unseen[0] and column.missing):
                    yield feature.name, unseen[column.values + 1]
            elif (
                column.missing or not all(map(math.isfinite, column.extent)) or (feature.log and column.extent[0] <= 0)
            ):
                yield feature.name, ~np.isfinite(feature.values(column)[0])

    def _coded(self, columns: list[Column], lookups: list[Ints], indices: list[int]) -> Coded:
        term_of = {self.terms[at].parts: at for at in indices}
        terms = np.array([term_of.get(parts, -1) for parts in product(*(lookup.tolist() for lookup in lookups))])
        if len(columns) == 1:
            return Coded(columns[0].values, terms)
        return Coded((columns[0].values.astype(np.int32) + 1) * len(lookups[1]) + columns[1].values, terms)


def learn_encoding(rows: Rows, spec: Spec) -> tuple[Encoding, dict[str, Floats]]:
    """The encoding, and for each category its rows by level and class."""
    categories = [rows.columns[name] for name in spec.features if rows.columns[name].is_coded]
    tables = in_parallel(lambda column: rows.cross_table(column.values, len(column.levels)), categories)
    by_level = {column.name: table for column, table in zip(categories, tables, strict=True)}
    features = tuple(
        _category(rows.columns[name], by_level[name], spec) if name in by_level else _number(rows, name, spec)
        for name in spec.features
    )
    parts = {feature.name: feature.parts for feature in features}
    effects: list[tuple[str, ...]] = [(name,) for name in spec.features]
    effects += {frozenset(pair): pair for pair in spec.interactions}.values()
    _check_size(rows, {effect: math.prod(len(parts[name]) for name in effect) for effect in effects}, spec)
    terms = [Term(INTERCEPT)]
    for effect in effects:
        # As in R, the first feature of an interaction changes fastest.
        for backwards in product(*(range(len(parts[name])) for name in reversed(effect))):
            chosen = backwards[::-1]
            terms.append(
                Term(":".join(parts[name][at] for name, at in zip(effect, chosen, strict=True)), effect, chosen)
            )
    return Encoding(features, tuple(terms)), {name: table[table.any(axis=1)] for name, table in by_level.items()}


def _category(column: Column, table: Floats, spec: Spec) -> Category:
    levels = tuple(level for level, counts in zip((*column.levels, BLANK_LEVEL), table, strict=True) if counts.any())
    reference = dict(spec.references).get(column.name, "")
    return Category(column.name, levels, reference if reference in levels else levels[0], spec.missing == "fill")


def _number(rows: Rows, name: str, spec: Spec) -> Number:
    column = rows.columns[name]
    fill, knots = None, ()
    if spec.missing == "fill":
        weights = rows.weights_or_ones() * ~column.blanks()
        if not weights.any():
            raise InputError(f"{quoted(name)} is blank in every training row, so it has no median to fill with.")
        fill = float(quantiles(column.values, weights, [0.5])[0])
    if name in spec.splines:
        filled = Number(name, fill=fill).values(column)[0]
        knots = tuple(np.unique(quantiles(filled, rows.weights, [0, 1 / 3, 2 / 3, 1])).tolist())
        if len(knots) < 3:
            raise InputError(f"{quoted(name)} has too few different values for a spline. Use it as a category.")
    return Number(name, name in spec.logs, knots, fill)


def _check_size(rows: Rows, sizes: dict[tuple[str, ...], int], spec: Spec) -> None:
    terms = 1 + sum(sizes.values())
    parameters = terms * (1 if spec.ordered else len(rows.classes) - (spec.penalty is None or len(rows.classes) == 2))
    largest = max(sizes, key=sizes.__getitem__)
    cause = (
        f" {quoted(' × '.join(largest))} alone has {sizes[largest]:,} terms." if sizes[largest] > terms / 4 > 1 else ""
    )
    if parameters > MOST_PARAMETERS:
        raise InputError(
            f"The model would have {parameters:,} parameters, over the limit of {MOST_PARAMETERS:,}.{cause} "
            "Choose fewer features, or merge levels."
        )
    if terms > rows.total and not spec.penalty:
        raise InputError(
            f"The model has more terms ({terms:,}) than rows ({rows.total:,.0f}).{cause} "
            "Choose fewer features, or use a ridge or lasso penalty."
        )
    require_memory(80 * parameters**2, "This model", "Choose fewer features, or merge levels.")
