"""Dates in their usual spellings, as seconds since 1970. A time is taken as written, whatever its zone."""

from dataclasses import dataclass

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from engine.base.arrays import Arrow, Floats, Mask
from engine.data.dataset import SECONDS_A_DAY
from engine.data.numbers import floats_of, mask_of, matches
from engine.data.options import DateOrder

MONTHS = ("jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec")
MONTH = rf"(?P<month>{'|'.join(MONTHS)})[a-z]{{0,6}}\.?"
TIME = (
    r"(?:(?:t|,? +)(?P<before>오전|오후)? ?(?P<hour>\d\d?)[:.](?P<minute>\d\d)(?:[:.](?P<second>\d\d)(?:[.,]\d+)?)?"
    r" ?(?P<after>am|pm)? ?(?:z|utc|[+-]\d\d(?::?\d\d)?)?)?$"
)
WEEKDAY = r"^(?:(?:mon|tue|wed|thu|fri|sat|sun)[a-z]*,? )?"
UNAMBIGUOUS = (
    r"(?P<year>\d{4})(?:[-/.]|년) ?(?P<month>\d\d?)(?:[-/.]|월) ?(?P<day>\d\d?)(?:\.|일)?",
    rf"(?P<day>\d\d?)(?:st|nd|rd|th|\.)?[ /-]?{MONTH},?[ /-]?(?P<year>\d{{4}}|\d\d)",
    rf"{MONTH}[ -](?P<day>\d\d?)(?:st|nd|rd|th)?,?[ -](?P<year>\d{{4}}|\d\d)",
)
DAY_AND_MONTH = r"(?P<day>\d\d?)[-/.](?P<month>\d\d?)[-/.](?P<year>\d{4}|\d\d)"
# The full patterns are slow to compile, and most cells fail this one.
LIKE_A_DATE = rf"\d\D+\d+\D+\d|(?:{'|'.join(MONTHS)}).*\d\d"
# As in Excel: 29 is 2029, and 30 is 1930.
LAST_TWO_DIGIT_YEAR = 29


@dataclass(frozen=True)
class Dates:
    """Distinct cells read both ways, so that the order can be settled for the whole column."""

    seconds: dict[DateOrder, Floats]

    @staticmethod
    def of(cells: Arrow) -> "Dates":
        cells = pc.utf8_lower(cells)
        seconds = np.full(len(cells), np.nan)
        unread = matches(cells, LIKE_A_DATE).copy()
        for pattern in UNAMBIGUOUS:
            if unread.any():
                seconds[unread] = _seconds(**_fields(cells.filter(pa.array(unread)), pattern))
                unread &= np.isnan(seconds)
        if not unread.any():
            return Dates({"dmy": seconds, "mdy": seconds})
        fields = _fields(cells.filter(pa.array(unread)), DAY_AND_MONTH)
        day_first, month_first = seconds, seconds.copy()
        day_first[unread] = _seconds(**fields)
        month_first[unread] = _seconds(**{**fields, "day": fields["month"], "month": fields["day"]})
        return Dates({"dmy": day_first, "mdy": month_first})

    @property
    def possible(self) -> Mask:
        possible: Mask = ~(np.isnan(self.seconds["dmy"]) & np.isnan(self.seconds["mdy"]))
        return possible

    def evident_order(self) -> DateOrder | None:
        day_first, month_first = (np.count_nonzero(~np.isnan(self.seconds[order])) for order in ("dmy", "mdy"))
        return None if day_first == month_first else "dmy" if day_first > month_first else "mdy"

    def ambiguous(self) -> Mask:
        ambiguous: Mask = self.possible & (self.seconds["dmy"] != self.seconds["mdy"])
        return ambiguous


def compact_dates(values: Floats) -> Floats | None:
    """Numbers such as 20150801 as dates, if every one of them is one."""
    day, month, year = values % 100, values // 100 % 100, values // 10_000
    seconds = _seconds(year, month, day, np.zeros_like(values))
    return seconds if np.array_equal(np.isnan(seconds), np.isnan(values)) and np.nanmax(values % 1) == 0 else None


def _fields(cells: Arrow, pattern: str) -> dict[str, Floats]:
    parts = pc.extract_regex(cells, WEEKDAY + pattern + TIME)
    part = {field.name: array for field, array in zip(parts.type, parts.flatten(), strict=True)}

    def number(name: str) -> Floats:
        return floats_of(pc.if_else(pc.equal(part[name], ""), "0", part[name]))

    named = MONTH in pattern
    month = floats_of(pc.index_in(part["month"], pa.array(MONTHS))) + 1 if named else number("month")
    year = number("year")
    short = mask_of(pc.equal(pc.binary_length(part["year"]), 2))
    year = np.where(short, year + np.where(year <= LAST_TWO_DIGIT_YEAR, 2000, 1900), year)
    half = pc.binary_join_element_wise(part["before"], part["after"], "")
    hour = number("hour")
    hour = np.where(matches(half, "."), hour % 12 + 12 * matches(half, "pm|오후"), hour)
    time = hour * 3600 + number("minute") * 60 + number("second")
    return {"year": year, "month": month, "day": number("day"), "time": time}


def _seconds(year: Floats, month: Floats, day: Floats, time: Floats) -> Floats:
    valid = (year >= 1000) & (year <= 9999) & (month >= 1) & (month <= 12) & (day >= 1) & (time <= SECONDS_A_DAY)
    months = np.where(valid, (year - 1970) * 12 + month - 1, 0).astype(np.int64).astype("datetime64[M]")
    first, following = (start.astype("datetime64[D]").astype(np.int64) for start in (months, months + 1))
    return np.where(valid & (day <= following - first), (first + day - 1) * SECONDS_A_DAY + time, np.nan)
