"""Cleaning cells, and the marks that stand for a missing value."""

import re
import unicodedata

import pyarrow.compute as pc

from engine.base.arrays import Arrow

SPREADSHEET_ERRORS = (
    *("#N/A", "#DIV/0!", "#VALUE!", "#REF!", "#NAME?", "#NUM!", "#NULL!", "#SPILL!", "#CALC!", "#ERROR!"),
    *("#NV", "#WERT!", "#BEZUG!", "#ZAHL!"),
)
MARKS = ("?", "NA", *SPREADSHEET_ERRORS)
# Among labels these could be meant; among numbers or dates they cannot.
MARKS_AMONG_VALUES = (
    *MARKS,
    *("na", "N/A", "n/a", "N.A.", "n.a.", "NaN", "nan", "NAN", "NaT", "<NA>", "NULL", "null", "Null", "\\N"),
    *(".", "..", "...", "-", "--", "–", "—"),
)
PADDING = " \t\r\n\0\x1a\u00a0\u202f\u3000\u200b\ufeff"


def tidied(cells: Arrow) -> Arrow:
    """Trimmed and in one Unicode form, without the quotes that a padded cell or Excel's ="007" keeps."""
    if pc.any(pc.match_substring(cells, '"')).as_py():
        cells = pc.replace_substring_regex(cells, r'^(?: +|=)"([^"]*)" *$', r"\1")
    if pc.all(pc.string_is_ascii(cells)).as_py() is False:
        cells = pc.replace_substring(pc.utf8_normalize(cells, "NFC"), "\u00a0", " ")
    return pc.utf8_trim(cells, PADDING)


def tidied_name(cell: str) -> str:
    return re.sub(r"\s*[\r\n\t\u00a0]\s*", " ", unicodedata.normalize("NFC", cell).strip(PADDING))
