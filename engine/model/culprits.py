"""Which single columns separate the classes, and which do it so well that they must know the answer."""

import math
from contextlib import suppress
from dataclasses import dataclass, replace

import numpy as np

from engine.base.arrays import Floats
from engine.base.errors import InputError
from engine.base.progress import report
from engine.base.words import counted, figure, listed, quoted
from engine.model.encoding import Category
from engine.model.fitting import Fit, fit
from engine.model.problem import Problem
from engine.model.spec import Spec, Training

FEWEST_LEAKED_ROWS = 10
# The log of the odds against that many rows all falling in one class by chance.
BEYOND_CHANCE = 25
NEARLY_ALL = 0.98
# Refits × rows × parameters²: about a quarter of a second's worth.
AFFORDABLE_REFITS = 5e6


@dataclass(frozen=True)
class Culprit:
    column: str
    evidence: str
    separates: bool = True
    decides_all: bool = False
    leaks: bool = False


def find_culprits(problem: Problem) -> list[Culprit]:
    found = []
    in_model = {name for names in problem.encoding.effects for name in names}
    for feature in problem.encoding.features:
        report()
        if feature.name in in_model:
            culprit = _by_level(problem, feature) if isinstance(feature, Category) else _by_value(problem, feature.name)
            found += [culprit] if culprit else []
    return found


def separating_together(fitted: Fit, spec: Spec) -> list[str]:
    """The features that separate the classes between them, less any that complete separation can do without."""
    model, separation, rows = fitted.model, fitted.separation, fitted.problem.rows
    if separation is None:
        return []
    moves = separation.unbounded.reshape(-1, len(model.centres)).any(axis=0)
    names = list(dict.fromkeys(name for at in np.flatnonzero(moves) for name in model.encoding.terms[at].features))
    if not separation.is_complete or len(names) * len(rows.used) * model.parameters**2 > AFFORDABLE_REFITS:
        return names
    # The range over all classes, which is the same whatever the baseline.
    sizes = np.ptp(np.pad(model.coefficients, ((1, 0), (0, 0))), axis=0) * fitted.problem.likelihood.design.scales
    pulls = {name: sizes[model.encoding.effects.get((name,), [])].max(initial=0) for name in names}
    plain = replace(spec, method="ml", training=Training())
    for weakest in sorted(names, key=pulls.__getitem__):
        if others := [name for name in names if name != weakest]:
            with suppress(InputError):
                left = fit(rows, plain.with_features(tuple(others))).separation
                names = others if left and left.is_complete else names
    return names


def _is_beyond_chance(rows: float, label: int, totals: Floats) -> bool:
    """A level with none of a rare event is ordinary; one with nothing else is not."""
    is_commonest = totals[label] > totals.sum() / 2
    return (
        not is_commonest
        and rows >= FEWEST_LEAKED_ROWS
        and -rows * math.log(totals[label] / totals.sum()) > BEYOND_CHANCE
    )


def _by_level(problem: Problem, feature: Category) -> Culprit | None:
    rows, model = problem.rows, problem.blank_model
    present = np.flatnonzero(rows.class_counts)
    table, totals = problem.by_level[feature.name][:, present], rows.class_counts[present]
    errors = totals.sum() - table.max(axis=1).sum()
    is_large = totals.sum() - totals.max() >= 2 * FEWEST_LEAKED_ROWS and len(table) < totals.sum() / 10
    nearly_decides = is_large and errors <= (1 - NEARLY_ALL) * (totals.sum() - totals.max())
    is_pure = np.count_nonzero(table, axis=1) == 1
    lacks = is_pure & (table[:, [0, -1]].any(axis=1)) if model.is_ordered else ~table.all(axis=1)
    if not lacks.any():
        evidence = f"{feature.name} alone gives the class of all but {counted(errors, 'row')}"
        return Culprit(feature.name, evidence, separates=False, leaks=True) if nearly_decides else None
    levels = sorted(np.flatnonzero(lacks), key=lambda at: (not is_pure[at], -table[at].sum()))
    facts = [
        f"{quoted(feature.levels[at])} ({counted(table[at].sum(), 'row')}) is "
        + (
            f"always {model.classes[table[at].argmax()]}"
            if is_pure[at]
            else f"never {model.classes[table[at].argmin()]}"
        )
        for at in levels[:3]
    ]
    surprising = any(_is_beyond_chance(table[at].sum(), table[at].argmax(), totals) for at in np.flatnonzero(is_pure))
    leaks = bool(nearly_decides or (surprising and len(totals) == 2))
    return Culprit(feature.name, f"in {feature.name}, {listed(facts, 3, len(levels))}", True, errors == 0, leaks)


def _by_value(problem: Problem, name: str) -> Culprit | None:
    rows, model = problem.rows, problem.blank_model
    values, labels = rows.columns[name].values[rows.used], rows.labels[rows.used]
    weights = rows.weights_or_ones()[rows.used]
    present = np.flatnonzero(rows.class_counts)
    totals = rows.class_counts[present]
    if len(totals) == 2 and (nearly := _nearly_deciding(problem, name, totals)):
        return nearly
    # Overlap among a few rows rules most columns out without a pass.
    for stride in (len(values) // 2_000 + 1, 1):
        by_class = [values[::stride][labels[::stride] == label] for label in present]
        lows = np.array([np.fmin.reduce(some, initial=np.inf) for some in by_class])
        highs = np.array([np.fmax.reduce(some, initial=-np.inf) for some in by_class])
        sides = [
            (at, sign, edge)
            for at in range(len(present))
            for sign, own, edge in (
                (1, lows[at], np.delete(highs, at).max()),
                (-1, highs[at], np.delete(lows, at).min()),
            )
            if sign * own >= sign * edge
        ]
        if not sides:
            return None
    order = np.argsort(lows)
    if len(present) > 2 and np.all(highs[order[:-1]] < lows[order[1:]]):
        is_in_order = not model.is_ordered or len(set(np.diff(order))) == 1
        evidence = f"each class has its own range of {name}"
        return Culprit(name, evidence, is_in_order, is_in_order, bool(totals.min() >= 3 * FEWEST_LEAKED_ROWS))
    if model.is_ordered:
        return None
    beyond = [weights[sign * values > sign * edge].sum() for _, sign, edge in sides]
    at, sign, edge = sides[int(np.argmax([count / totals[side[0]] for count, side in zip(beyond, sides, strict=True)]))]
    count = weights[sign * values > sign * edge].sum()
    decides_all = len(present) == 2 and count == totals[at]
    leaks = (len(present) == 2 and _is_beyond_chance(count, at, totals)) or (
        decides_all and totals.min() >= 3 * FEWEST_LEAKED_ROWS
    )
    where = f"{'above' if sign > 0 else 'below'} {figure(edge, 6)}"
    evidence = f"every row with {name} {where} ({counted(count, 'row')}) has {model.target} = {model.classes[at]}"
    return Culprit(name, evidence, True, bool(decides_all), bool(leaks)) if count else None


def _nearly_deciding(problem: Problem, name: str, totals: Floats) -> Culprit | None:
    """A flag of two values that agrees with the target in all but a few rows, on both sides."""
    rows = problem.rows
    column = rows.columns[name]
    low, high = column.extent
    if not np.isin(column.values[rows.used[:1_000]], (low, high)).all():
        return None
    table = rows.cross_table((column.values == high).astype(np.int8), 2)[:2, rows.class_counts > 0]
    errors = totals.sum() - table.max(axis=1).sum()
    if not table.all() or errors > (1 - NEARLY_ALL) * totals.min():
        return None
    return Culprit(
        name, f"{name} alone gives the class of all but {counted(errors, 'row')}", separates=False, leaks=True
    )
