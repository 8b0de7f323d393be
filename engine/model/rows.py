"""The rows that a model learns from. A row is left out by a weight of zero, so the table is never copied."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from engine.base.arrays import Floats, Ints, Mask
from engine.base.errors import InputError
from engine.base.notice import Fix, Notice
from engine.base.words import agree, counted, listed, percent, quoted
from engine.data.dataset import Column, Dataset
from engine.data.profile import objection_to
from engine.model.defaults import TRIAL_CLASSES, Classes, class_column, classes_of
from engine.model.spec import Spec

MANY_LOST = 0.1
MOST_LEVELS_TRACED = 20
LARGEST_VALUE = 1e100


@dataclass(frozen=True, eq=False)
class Rows:
    columns: dict[str, Column]
    classes: tuple[str, ...]
    """In level order, or in the user's order for an ordered target."""
    baseline: str
    labels: Ints
    """Each row's index in `classes`."""
    weights: Floats | None = None
    """How often each row counts. None means once."""
    lots: Ints | None = None
    """For events out of trials each row of the table appears twice, once for each class; this names it."""

    @property
    def size(self) -> int:
        return len(self.labels)

    @cached_property
    def class_counts(self) -> Floats:
        return class_totals(self.labels, self.weights, len(self.classes))

    @cached_property
    def used(self) -> Ints:
        return np.arange(self.size) if self.weights is None else np.flatnonzero(self.weights != 0)

    @property
    def total(self) -> float:
        return float(self.class_counts.sum())

    @property
    def table_rows(self) -> int:
        """How many rows of the table are in use."""
        return len(self.used) if self.lots is None else len(np.unique(self.lots[self.used]))

    def in_table(self, rows: Ints) -> Ints:
        return rows if self.lots is None else self.lots[rows]

    def weights_or_ones(self) -> Floats:
        return np.ones(self.size) if self.weights is None else self.weights

    def weighted(self, weights: Floats) -> "Rows":
        return replace(self, weights=weights)

    def cross_table(self, codes: Ints, levels: int) -> Floats:
        """Rows by code and class. The last row of the table counts the blanks."""
        cells = np.multiply(codes, len(self.classes), dtype=np.intp)
        cells += self.labels
        cells += len(self.classes)
        table = np.bincount(cells, self.weights, (levels + 1) * len(self.classes)).reshape(levels + 1, -1)
        return np.roll(table, -1, axis=0).astype(float)


def class_totals(labels: Ints, weights: Floats | None, classes: int) -> Floats:
    if classes > 2:
        return np.bincount(labels, weights, classes).astype(float)
    # Counting two classes one row at a time stalls the processor, and is ten times slower than this.
    total, second = (len(labels), np.count_nonzero(labels)) if weights is None else (weights.sum(), weights @ labels)
    return np.array([total - second, second], float)[:classes]


def select_rows(dataset: Dataset, spec: Spec) -> tuple[Rows, list[Notice]]:
    """The complete rows for the spec, and an account of the others."""
    _check_features(dataset, spec)
    target = dataset[spec.target] if spec.trials else class_column(dataset[spec.target])
    others = [dataset[name] for name in spec.roles if name != spec.target]
    features = [dataset[name] for name in spec.features]
    needed = [target, *others, *(features if spec.missing == "drop" else ())]
    kept = np.ones(dataset.rows, bool) if dataset.kept is None else dataset.kept
    blanks = {column.name: column.blanks() & kept for column in needed if column.missing}
    blanks = {name: blank for name, blank in blanks.items() if blank.any()}
    complete = kept.copy()
    for blank in blanks.values():
        complete &= ~blank
    if not complete.any():
        raise InputError(f"No row is complete: every one has a blank in {listed(blanks)}. Leave out such a column.")
    _check_values(dataset, spec, complete)

    columns = {column.name: column for column in (*features, *others)}
    if spec.trials:
        rows = _trial_rows(dataset, spec, columns, complete)
    else:
        weights = (
            _counts(dataset, spec.weights, complete)
            if spec.weights
            else None
            if complete.all()
            else complete.astype(float)
        )
        rows = Rows(columns, target.levels, "", np.maximum(target.values, 0), weights)
    rows = _with_present_classes(rows, spec, blanks)
    notices = _blank_notices(dataset, spec, blanks, int(np.count_nonzero(complete)))
    if lost := [label for label in classes_of(dataset, spec).labels if label not in rows.classes]:
        causes = _causes(blanks, [(target.values == target.levels.index(label)) & kept for label in lost])
        message = f"No row of {spec.target} = {listed(lost)} is left, because of blanks in {listed(causes)}."
        notices.append(Notice("class_lost", causes, message, removal(spec, causes)))
    return rows, notices + _lost_level_notices(spec, rows, kept, blanks)


def _causes(blanks: dict[str, Mask], lost: list[Mask]) -> tuple[str, ...]:
    """For each group of lost rows, the columns that are blank in all of them, or else those blank in any."""
    causes: list[str] = []
    for rows in lost:
        involved = [name for name, blank in blanks.items() if blank[rows].any()]
        causes += [name for name in involved if blanks[name][rows].all()] or involved
    return tuple(dict.fromkeys(causes))


def removal(spec: Spec, names: tuple[str, ...]) -> Fix | None:
    """The fix that unticks these features, if it leaves any."""
    names = tuple(name for name in names if name in spec.features)
    if not names or len(names) == len(spec.features):
        return None
    label = f"Remove {quoted(names[0], 20)}" if len(names) == 1 else f"Remove these {len(names)}"
    return Fix(label, "remove_features", names)


def _check_features(dataset: Dataset, spec: Spec) -> None:
    for name in spec.features:
        column = dataset[name]
        if name in spec.roles:
            raise InputError(f"{quoted(name)} cannot be a feature, since it has another job ({spec.roles[name]}).")
        if column.kind in ("text", "date"):
            objection = objection_to(column)
            what = objection.reason if objection else f"is {column.kind}"
            into = "category" if column.kind == "text" else "number"
            raise InputError(f"{quoted(name)} {what}. Leave it out, or change its kind to {into}.")
        if column.is_coded and name in (*spec.splines, *spec.logs):
            raise InputError(f"{quoted(name)} is a category, and only a number can have a curved effect.")


def _check_values(dataset: Dataset, spec: Spec, complete: Mask) -> None:
    for name in spec.features:
        column = dataset[name]
        low, high = column.extent
        if max(-low, high) > LARGEST_VALUE and len(
            bad := np.flatnonzero((abs(column.values) > LARGEST_VALUE) & complete)
        ):
            raise InputError(
                f"{quoted(name)} holds an infinite or impossibly large value ({dataset.places(bad)}). "
                f"Filter those rows out, list {column.cell(bad[0])} as a missing code, or leave the column out."
            )
        if name in spec.logs and low <= 0 and len(bad := np.flatnonzero((column.values <= 0) & complete)):
            raise InputError(f"{quoted(name)} has no logarithm where it is zero or less ({dataset.places(bad)}).")


def _counts(dataset: Dataset, name: str, complete: Mask) -> Floats:
    counts = np.where(complete, dataset[name].values, 0.0)
    if len(bad := np.flatnonzero((counts < 0) | ~(counts % 1 == 0))):
        raise InputError(
            f"{quoted(name)} must hold whole numbers, zero or more, but holds {dataset[name].cell(bad[0])} "
            f"({dataset.places(bad)})."
        )
    return counts


def _trial_rows(dataset: Dataset, spec: Spec, columns: dict[str, Column], complete: Mask) -> Rows:
    events, trials = (_counts(dataset, name, complete) for name in (spec.target, spec.trials or ""))
    if len(bad := np.flatnonzero(events > trials)):
        raise InputError(f"{quoted(spec.target)} is greater than {quoted(spec.trials or '')} ({dataset.places(bad)}).")
    lots = np.repeat(np.arange(dataset.rows), 2)
    doubled = {name: replace(column, values=column.values[lots]) for name, column in columns.items()}
    labels = np.tile(np.array([0, 1], np.int8), dataset.rows)
    return Rows(doubled, TRIAL_CLASSES, "", labels, np.column_stack([trials - events, events]).ravel(), lots)


def _with_present_classes(rows: Rows, spec: Spec, blanks: dict[str, Mask]) -> Rows:
    counts = dict(zip(rows.classes, rows.class_counts, strict=True))
    classes = tuple(label for label in spec.ordered or rows.classes if counts[label])
    if len(classes) < 2:
        cause = f"After dropping rows with blanks in {listed(blanks)}, the" if blanks else "The"
        raise InputError(f"{cause} target {quoted(spec.target)} has only one class. A model needs at least two.")
    if len(classes) > 2 and spec.event is not None:
        raise InputError(
            f"{quoted(spec.target)} has {len(classes)} classes, so it takes a baseline, not an event. "
            "To predict one class against the rest, make a two-class target from it."
        )
    if spec.ordered:
        baseline = classes[0]
    elif spec.event in classes:
        baseline = classes[1 - classes.index(spec.event)]
    elif spec.baseline in classes and spec.baseline:
        baseline = spec.baseline
    elif len(classes) == 2:
        baseline = classes[1 - classes.index(Classes(classes, tuple(counts[c] for c in classes)).usual_event)]
    else:
        baseline = classes[0]
    if classes == rows.classes:
        return replace(rows, baseline=baseline)
    recode = np.array([classes.index(label) if label in classes else 0 for label in rows.classes], np.int8)
    return replace(rows, classes=classes, baseline=baseline, labels=recode[rows.labels])


def _blank_notices(dataset: Dataset, spec: Spec, blanks: dict[str, Mask], complete: int) -> list[Notice]:
    if not blanks:
        return []
    counts = sorted(((int(np.count_nonzero(blank)), name) for name, blank in blanks.items()), key=lambda pair: -pair[0])
    dropped = dataset.kept_rows - complete
    by_column = listed((f"{count:,} in {name}" for count, name in counts), 8)
    message = f"{counted(dropped, 'row')} ({percent(dropped / dataset.kept_rows)}) dropped for blanks: {by_column}."
    most, worst = counts[0]
    is_many = most > MANY_LOST * dataset.kept_rows
    fix = removal(spec, (worst,)) if is_many else None
    return [Notice("rows_dropped", tuple(name for _, name in counts), message, fix, serious=is_many)]


def _lost_level_notices(spec: Spec, rows: Rows, kept: Mask, blanks: dict[str, Mask]) -> list[Notice]:
    notices = []
    for name in spec.features if blanks and rows.lots is None else ():
        column = rows.columns[name]
        if not column.is_coded:
            continue
        absent = np.bincount(column.values + 1, rows.weights, len(column.levels) + 1)[1:] == 0
        codes = np.unique(column.values[np.append(absent, False)[column.values] & kept]) if absent.any() else ()
        if causes := _causes(blanks, [(column.values == code) & kept for code in codes[:MOST_LEVELS_TRACED]]):
            lost = [column.levels[code] for code in codes]
            message = (
                f"{agree(len(lost), 'The level', 'The levels')} {listed(map(quoted, lost))} of {name} "
                f"{agree(len(lost), 'has', 'have')} no rows left, because of blanks in {listed(causes)}."
            )
            notices.append(Notice("level_lost", (name, *causes), message, removal(spec, causes)))
    return notices
