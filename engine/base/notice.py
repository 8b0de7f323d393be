"""Trouble that is reported beside a result instead of stopping it."""

from dataclasses import dataclass
from typing import Literal

Remedy = Literal[
    # changes to how the file is read
    "keep_case",
    "merge_case",
    "keep_marks",
    "drop_marks",
    "as_labels",
    "keep_footer",
    "keep_overlong",
    "keep_empty",
    "header_line",
    "data_line",
    "decimal",
    "date_order",
    "missing_codes",
    # changes to the model
    "remove_features",
    "merge_levels",
    "exact_fit",
    "profile_intervals",
    "automatic_rate",
]


@dataclass(frozen=True)
class Fix:
    """One click's worth of change. `Work.fixed` carries it out."""

    label: str
    remedy: Remedy
    values: tuple[str, ...] = ()


@dataclass(frozen=True)
class Notice:
    code: str
    columns: tuple[str, ...]
    message: str
    fix: Fix | None = None
    serious: bool = True
    """False for a plain account of what was done, which needs no second look."""
