"""Filling in what the user left open, once, so that no filter or fold can change it later."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from weakref import WeakKeyDictionary

import numpy as np

from engine.base.arrays import Floats
from engine.base.errors import InputError
from engine.base.notice import Notice
from engine.base.words import listed, quoted
from engine.data.dataset import Column, Dataset
from engine.data.levels import YES_NO_PAIRS, as_category, level_named
from engine.data.profile import objection_to
from engine.model.spec import Spec

MOST_CLASSES = 50
MOST_NUMBERED_CLASSES = 25
TRIAL_CLASSES = ("0", "1")

_as_classes: WeakKeyDictionary[Column, Column] = WeakKeyDictionary()


@dataclass(frozen=True)
class Classes:
    """A target's classes in level order, with their rows."""

    labels: tuple[str, ...]
    counts: tuple[float, ...]

    @property
    def usual_event(self) -> str:
        folded = [label.casefold() for label in self.labels]
        for yes, no in YES_NO_PAIRS:
            if set(folded) == {yes, no}:
                return self.labels[folded.index(yes)]
        return self.labels[0] if self.counts[0] < self.counts[1] else self.labels[1]


_classes: WeakKeyDictionary[Dataset, dict[tuple[str, str | None, str | None], Classes]] = WeakKeyDictionary()


def target_problem(column: Column) -> str | None:
    """Why the column cannot hold classes, judged quickly from its first rows."""
    name = quoted(column.name)
    if column.kind in ("text", "date"):
        return f"{name} holds {'dates' if column.kind == 'date' else 'free text'}, not classes. Choose another target."
    if column.kind == "category":
        many = len(column.levels) > MOST_CLASSES
        return f"{name} has {len(column.levels):,} classes, and the limit is {MOST_CLASSES}." if many else None
    values = _glance(column)
    distinct = np.unique(values)
    most = MOST_NUMBERED_CLASSES if np.all(distinct == np.round(distinct)) else 10
    if len(distinct) > most or len(distinct) > max(5, len(values) / 2):
        return (
            f"{name} is a continuous number, and a target needs classes. "
            "Choose another target, or make two classes from it with a threshold."
        )
    return None


def _glance(column: Column) -> Floats:
    values: Floats = column.values[:: len(column.values) // 20_000 + 1]
    return values[~np.isnan(values)]


def likely_classes(column: Column) -> int:
    """Judged as quickly as `target_problem`. Zero for a column that cannot hold classes."""
    return 0 if target_problem(column) else len(column.levels or np.unique(_glance(column)))


def class_column(column: Column) -> Column:
    if problem := target_problem(column):
        raise InputError(problem)
    if column.kind == "category":
        return column
    if column not in _as_classes:
        classes = as_category(column)
        if problem := target_problem(classes):
            raise InputError(problem)
        _as_classes[column] = classes
    return _as_classes[column]


def classes_of(dataset: Dataset, spec: Spec) -> Classes:
    known, key = _classes.setdefault(dataset, {}), (spec.target, spec.weights, spec.trials)
    if key not in known:
        known[key] = _counted_classes(dataset, spec)
    return known[key]


def _counted_classes(dataset: Dataset, spec: Spec) -> Classes:
    if spec.trials:
        kept = slice(None) if dataset.kept is None else dataset.kept
        events, trials = (np.nansum(dataset[name].values[kept]) for name in (spec.target, spec.trials))
        return Classes(TRIAL_CLASSES, (float(trials - events), float(events)))
    column = class_column(dataset[spec.target])
    counts: np.ndarray = column.level_counts
    if dataset.kept is not None or spec.weights:
        weights = np.nan_to_num(dataset[spec.weights].values) if spec.weights else 1.0
        weights = np.abs(weights) * (np.ones(dataset.rows) if dataset.kept is None else dataset.kept)
        counts = np.bincount(column.values + 1, weights, len(column.levels) + 1)[1:]
    present = np.flatnonzero(counts)
    if len(present) < 2:
        what = f"only one class, {quoted(column.levels[present[0]])}" if len(present) else "no values"
        raise InputError(f"The target {quoted(column.name)} has {what}. A model needs at least two classes.")
    return Classes(tuple(column.levels[at] for at in present), tuple(float(counts[at]) for at in present))


def default_features(dataset: Dataset, spec: Spec, steps_sources: Iterable[str] = ()) -> tuple[str, ...]:
    """`steps_sources` are columns that the target was made from, which would give it away."""
    taken = {*spec.roles, *steps_sources}
    return tuple(column.name for column in dataset.columns if column.name not in taken and not objection_to(column))


def left_out_notices(dataset: Dataset, spec: Spec) -> list[Notice]:
    return [
        Notice(objection.code, (column.name,), f"Left out {quoted(column.name)}: it {objection.reason}.", serious=False)
        for column in dataset.columns
        if column.name not in (*spec.features, *spec.roles) and (objection := objection_to(column))
    ]


def resolved(dataset: Dataset, spec: Spec) -> Spec:
    """The spec with the file's own spelling of every name, and its event or baseline decided."""

    def named(names: Iterable[str]) -> tuple[str, ...]:
        return tuple(dict.fromkeys(dataset[name].name for name in names))

    def optional(name: str | None) -> str | None:
        return name and dataset[name].name

    interactions = tuple(dict.fromkeys((dataset[a].name, dataset[b].name) for a, b in spec.interactions))
    shaped = [*(name for pair in interactions for name in pair), *spec.splines, *spec.logs]
    spec = replace(
        spec,
        target=dataset[spec.target].name,
        features=named([*spec.features, *shaped]),
        references=tuple(sorted(_reference(dataset[name], level) for name, level in spec.references)),
        interactions=interactions,
        splines=named(spec.splines),
        logs=named(spec.logs),
        weights=optional(spec.weights),
        trials=optional(spec.trials),
        validation=replace(spec.validation, column=optional(spec.validation.column)),
    )
    for name in filter(None, (spec.weights, spec.trials, spec.trials and spec.target)):
        if dataset[name].kind != "number":
            raise InputError(f"{quoted(name)} must hold counts, but it is a {dataset[name].kind} column.")
    return _with_classes(spec, classes_of(dataset, spec))


def _reference(column: Column, level: str) -> tuple[str, str]:
    if column.kind != "category":
        raise InputError(f"{quoted(column.name)} has no reference level, since it is not used as a category.")
    return column.name, level_named(column.name, column.levels, level)


def _with_classes(spec: Spec, classes: Classes) -> Spec:
    labels = classes.labels
    event, baseline = (label and level_named(spec.target, labels, label) for label in (spec.event, spec.baseline))
    if event is not None and event == baseline:
        raise InputError(f"{quoted(event)} cannot be both the event and the baseline.")
    ordered = tuple(level_named(spec.target, labels, label) for label in spec.ordered)
    if ordered and sorted(ordered) != sorted(labels):
        raise InputError(f"The order must name each class of {quoted(spec.target)} once: {listed(labels, 12)}.")
    if len(labels) == 2:
        event = event or (labels[1 - labels.index(baseline)] if baseline else classes.usual_event)
        baseline = labels[1 - labels.index(event)]
    baseline = baseline or next(label for label in labels if label != event)
    return replace(spec, event=event, baseline=baseline, ordered=ordered)
