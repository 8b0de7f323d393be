"""What a column is like, and whether it is fit to be a feature."""

import re
from dataclasses import dataclass
from typing import Literal
from weakref import WeakKeyDictionary

import numpy as np

from engine.base.words import percent
from engine.data.dataset import Column

ID_NAME = re.compile(r"(?i:(^|[\W_])(id|no|nr|key|index|uid|uuid|serial|row\.?names?)\.?$|^id[\W_]|번호$)|[a-z]I[dD]$")
FEWEST_IDENTIFIED_ROWS = 20
GLANCE = 2_000


@dataclass(frozen=True)
class Objection:
    """Why a column does not start as a feature."""

    code: Literal["identifier", "free_text", "constant", "mostly_blank", "date"]
    brief: str
    reason: str


_objections: WeakKeyDictionary[Column, Objection | None] = WeakKeyDictionary()


def objection_to(column: Column) -> Objection | None:
    if column not in _objections:
        _objections[column] = _objection(column)
    return _objections[column]


def _objection(column: Column) -> Objection | None:
    rows = len(column.values)
    if column.missing == rows:
        return Objection("mostly_blank", "empty", "is empty")
    if 2 * column.missing > rows:
        share = percent(column.missing / rows)
        return Objection("mostly_blank", "mostly blank", f"is {share} blank, and would take those rows with it")
    if column.kind == "date":
        return Objection("date", "date", "holds dates, which filter and split rows but are not features")
    if _is_constant(column):
        return Objection("constant", "constant", "has the same value in every row")
    if _is_identifier(column, rows - column.missing):
        return Objection("identifier", "identifier", "looks like an identifier, with a new value in nearly every row")
    if column.kind == "text":
        return Objection("free_text", "free text", f"is free text, with {len(column.texts):,} different values")
    return None


def _is_constant(column: Column) -> bool:
    low, high = column.extent
    return len(column.level_counts) < 2 if column.is_coded else low == high


def _is_identifier(column: Column, present: int) -> bool:
    if column.is_coded:
        return present >= 8 and len(column.level_counts) >= 0.95 * present
    named = bool(ID_NAME.search(column.name))
    low, high = column.extent
    # Whole numbers with no repeats are an identifier if they are named as one, or simply count the rows.
    if not (named and present >= 8) and not (present >= FEWEST_IDENTIFIED_ROWS and high - low < 1.2 * present):
        return False
    for values in (column.values[:GLANCE], column.values):
        values = np.sort(values[~np.isnan(values)])
        repeats = np.count_nonzero(values[1:] == values[:-1])
        if np.any(values % 1 != 0) or repeats > (0.05 * len(values) if named else 0):
            return False
    return True


def round_step(values: np.ndarray) -> float:
    """A power of ten near the column's spread: a change in it that a reader can picture."""
    sample = values[:: len(values) // 10_000 + 1]
    sample = sample[np.isfinite(sample)]
    if len(sample) < 2 or sample.min() == sample.max():
        return 1.0
    low, high = np.quantile(sample, [0.25, 0.75])
    spread = min(sample.std(), high - low) or sample.std()
    step = float(f"1e{int(np.floor(np.log10(1.2 * spread)))}")
    return max(step, 1.0) if np.all(sample % 1 == 0) else step
