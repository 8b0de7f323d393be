"""Numbers as people write them: either decimal mark, thousands marks, signs and units."""

from dataclasses import dataclass

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from engine.base.arrays import Arrow, Floats, Ints, Mask

CURRENCY = r"(?:[A-Z]{1,2}\$|\p{Sc}|USD|EUR|GBP|KRW|CHF|JPY)"
PARTS = (
    rf"^(?P<open>\()? ?(?P<sign>[+-])? ?(?P<prefix>{CURRENCY})? ?(?P<inner>[+(-])?"
    r"(?P<body>\d(?:[\d.,' ]*\d)?[.,]?|[.,]\d+)(?P<exponent>[eE][+-]?\d{1,3})?(?P<trailing>[)-])?"
    rf"(?P<suffix> ?(?:[%‰원]|°[CF]?|{CURRENCY}|kg|mg|cm|mm|km|ml|mL)| [A-Za-zÀ-ÿμА-я가-힣/]{{1,10}}[23]?)? ?\)?$"
)
GROUPED = r"^(?:[1-9]\d{{0,2}}(?:[{group}]\d{{3}})+|[1-9]\d?(?:[{group}]\d\d)+[{group}]\d{{3}}|\d*)(?:[{mark}]\d*)?$"
OTHER_MARK = {".": ",", ",": "."}
# Longer runs of digits do not survive as float64, so they are codes.
CODE = r"^(?:0\d+|\d{20,})$"


@dataclass(frozen=True)
class Numerals:
    """Distinct cells taken apart, so that the decimal mark can be settled for the whole column."""

    body: Arrow
    exponent: Arrow
    unit: Arrow
    negative: Mask
    infinite: Floats
    """±inf where the cell says so, else NaN."""
    valid: dict[str, Mask]
    """By decimal mark, the cells that are a number when read with it."""

    @staticmethod
    def of(cells: Arrow) -> "Numerals":
        if pc.all(pc.string_is_ascii(cells)).as_py() is False:
            cells = pc.replace_substring_regex(pc.utf8_normalize(cells, "NFKC"), "[−–—‒]", "-")
            cells = pc.replace_substring(cells, "’", "'")
        parts = pc.extract_regex(cells, PARTS)
        matched = mask_of(pc.is_valid(parts))
        part = {field.name: pc.fill_null(array, "") for field, array in zip(parts.type, parts.flatten(), strict=True)}
        signs = pc.binary_join_element_wise(part["open"], part["sign"], part["inner"], part["trailing"], "")
        matched &= mask_of(pc.ends_with(cells, ")")) <= mask_of(pc.match_substring(signs, "("))
        infinite = np.where(matches(cells, r"(?i)^[+-]?(?:inf|infinity|∞)$"), np.inf, np.nan)
        infinite[mask_of(pc.starts_with(cells, "-"))] *= -1
        valid = {
            mark: matched & matches(part["body"], GROUPED.format(mark=mark, group=other + " '"))
            for mark, other in OTHER_MARK.items()
        }
        unit = pc.utf8_trim_whitespace(pc.binary_join_element_wise(part["prefix"], part["suffix"], ""))
        return Numerals(part["body"], part["exponent"], unit, matches(signs, r"[(-]"), infinite, valid)

    @property
    def possible(self) -> Mask:
        return self.valid["."] | self.valid[","] | np.isinf(self.infinite)

    def evident_mark(self, counts: Ints) -> str | None:
        """The decimal mark that more cells can only be read with, such as `0,435` or `1,234.5`."""
        point = counts[self.valid["."] & ~self.valid[","]].sum()
        comma = counts[self.valid[","] & ~self.valid["."]].sum()
        return None if point == comma == 0 else "." if point >= comma else ","

    def ambiguous(self) -> Mask:
        """Cells such as `1,395`, which are a different number under each mark."""
        return self.valid["."] & self.valid[","] & matches(self.body, "[.,]")

    def values(self, mark: str) -> Floats:
        digits = pc.replace_substring_regex(self.body, f"[{OTHER_MARK[mark]} ']", "")
        digits = pc.binary_join_element_wise(pc.replace_substring(digits, mark, "."), self.exponent, "")
        values = floats_of(pc.if_else(pa.array(self.valid[mark]), digits, None))
        return np.where(np.isinf(self.infinite), self.infinite, np.where(self.negative, -values, values))


def numbers_in(cells: Arrow, usual_mark: str = ".") -> Floats:
    """NaN where a cell is no number. `usual_mark` is the decimal mark unless the cells show another."""
    numerals = Numerals.of(cells)
    return numerals.values(numerals.evident_mark(np.ones(len(cells), int)) or usual_mark)


def plain_numbers(cells: Arrow, mark: str | None) -> Floats | None:
    """The cells as numbers if all are bare numbers or null: the quick path for ordinary files.

    With no `mark` settled, only whole numbers pass.
    """
    offsets, characters = _buffers(cells)
    if mark != "." and np.any(characters[offsets[0] : offsets[-1]] == ord(".")):
        return None
    try:
        values = floats_of(pc.replace_substring(cells, ",", ".") if mark == "," else cells)
    except pa.ArrowInvalid:
        return None
    # A code has a digit after a leading zero, or is too long for a number.
    starts = offsets[:-1][first_bytes(cells) == ord("0")]
    has_zeros = len(starts) and np.any(characters.take(starts + 1, mode="clip") - np.uint8(ord("0")) < 10)
    if has_zeros or np.fmax.reduce(values, initial=0) >= 1e19:
        suspect = (first_bytes(cells) == ord("0")) & (np.diff(offsets) > 1) | (values >= 1e19)
        if matches(pc.unique(cells.filter(pa.array(suspect))), CODE).any():
            return None
    return values


def _buffers(cells: Arrow) -> tuple[Ints, np.ndarray]:
    """Where each cell of a string array starts and ends, and all their bytes."""
    offsets = np.frombuffer(cells.buffers()[1], np.int32)[cells.offset : cells.offset + len(cells) + 1]
    return offsets, np.frombuffer(cells.buffers()[2] or b"\0", np.uint8)


def first_bytes(cells: Arrow) -> np.ndarray:
    """Zero for an empty cell."""
    offsets, characters = _buffers(cells)
    first: np.ndarray = characters.take(offsets[:-1], mode="clip") * (offsets[1:] > offsets[:-1])
    return first


def floats_of(cells: Arrow) -> Floats:
    values: Floats = pc.cast(cells, pa.float64()).to_numpy(zero_copy_only=False)
    return values


def mask_of(flags: Arrow) -> Mask:
    mask: Mask = (pc.fill_null(flags, False) if flags.null_count else flags).to_numpy(zero_copy_only=False)
    return mask


def matches(cells: Arrow, pattern: str) -> Mask:
    return mask_of(pc.match_substring_regex(cells, pattern))


def among(cells: Arrow, words: tuple[str, ...]) -> Mask:
    return mask_of(pc.is_in(cells, pa.array(words, pa.string())))
