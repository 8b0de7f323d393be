from datetime import date, datetime

import pytest

from engine.base.errors import InputError
from tests.engine.data.tables import CLEAN, NAMES, ROWS, cells, codes, notice, ods, read, xlsx

TABLE = [NAMES, *ROWS]


@pytest.mark.parametrize("content", [xlsx({"Data": TABLE}, 3, 2), ods(TABLE, 3, 2)], ids=["xlsx", "ods"])
def test_a_table_away_from_a1_keeps_the_sheet_s_row_numbers(content):
    table = read(content)
    assert cells(table) == CLEAN
    assert (table.found.header_line, table.lines[0], table.lines[-1]) == (4, 5, 34)


def test_it_starts_on_the_sheet_with_the_table():
    content = xlsx({"Empty": [], "Notes": [["About"], ["These data"]], "Data": TABLE})
    table = read(content)
    assert (cells(table), codes(table)) == (CLEAN, ["sheet"])
    assert list(read(content, sheet="Notes").by_name) == ["About"]
    with pytest.raises(InputError, match="is empty"):
        read(content, sheet="Empty")
    with pytest.raises(InputError, match="Notes and Data"):
        read(content, sheet="Other")


def test_dates_truth_values_errors_and_codes():
    rows = [
        ["day", "flag", "x", "code"],
        [date(2024, 1, 2), True, 0.1, "007"],
        [datetime(2024, 1, 2, 14, 30), False, "#DIV/0!", "012"],
    ]
    table = read(xlsx({"Data": rows}))
    assert cells(table) == {
        "day": ["2024-01-02", "2024-01-02 14:30:00"],
        "flag": ["TRUE", "FALSE"],
        "x": ["0.1", ""],
        "code": ["007", "012"],
    }
    assert "row 3" in notice(table, "missing_marks").message


def test_a_decimal_comma_applies_only_to_numbers_typed_as_text():
    assert cells(read(xlsx({"Data": [["x"], [1.234], ["2,5"]]}), decimal=","))["x"] == ["1.234", "2.5"]
