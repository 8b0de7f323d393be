"""Rows that are not plain data, and surprises that come only after the first batches."""

import pytest

from engine.base.errors import InputError
from engine.data.formats import delimited
from engine.data.options import Source
from engine.data.reading import read_table
from tests.engine.data.tables import BODY, CLEAN, HEADER, cells, codes, notice, read

MANY = 9_000
LONG = "i,x,g\n" + "".join(f"{at},{at % 97},abcdefgh\n" for at in range(MANY))
NEXT = MANY + 2


@pytest.fixture(autouse=True)
def small_batches(monkeypatch):
    monkeypatch.setattr(delimited, "HEAD_BYTES", 1 << 15)


def last_row(table):
    return [column.cell(-1) for column in table.columns]


def test_empty_rows_and_columns_go():
    table = read((HEADER + ",,\n" + BODY + "\n \n").replace("\n", ",,\n"))
    assert cells(table) == CLEAN
    assert codes(table) == ["empty_rows", "empty_columns"]


def test_files_joined_end_to_end_lose_their_second_header():
    table = read(LONG + "\ufeff" + LONG)
    assert (table.rows, table["g"].levels) == (2 * MANY, ("abcdefgh",))
    assert f"line {NEXT}" in notice(table, "repeated_header").message


def test_a_late_word_is_named_with_its_line():
    table = read(LONG + "1,oops,a\n")
    assert (table["x"].kind, table["x"].missing) == ("number", 1)
    assert f"line {NEXT}" in notice(table, "stray_text").message


def test_a_late_decimal_comma_settles_the_column():
    assert last_row(read(LONG.replace(",", ";") + "1;2,5;a\n")) == ["1", "2.5", "a"]


def test_a_late_decimal_comma_changes_what_earlier_points_meant():
    table = read("x;y\n" + "1.500;a\n" * MANY + "2,5;a\n")
    assert (table["x"].cell(0), table["x"].cell(-1)) == ("1500", "2.5")


def test_a_late_leading_zero_makes_the_whole_column_codes():
    table = read(LONG + "1,007,a\n")
    assert (table["x"].kind, table["x"].cell(5), table["x"].cell(-1)) == ("category", "5", "007")


@pytest.mark.parametrize(("label", "encoding"), [("Zürich", "cp1252"), ("서울특별시", "cp949"), ("Zürich", "utf-8")])
def test_late_letters_decide_the_encoding(label, encoding):
    assert last_row(read(f"{LONG}1,2,{label}\n".encode(encoding)))[2] == label


def test_late_ragged_rows_and_line_breaks_keep_their_line_numbers():
    table = read(LONG + '1,2,3,4\n1,2\n1,2,"a\nb"\n5,5,e\nTotal,,\n')
    assert table.lines[-3:].tolist() == [NEXT + 1, NEXT + 2, NEXT + 4]
    assert last_row(table) == ["5", "5", "e"]
    for each, line in zip(table.notices, (NEXT, NEXT + 1, NEXT + 5), strict=True):
        assert f"line {line}" in each.message


def test_whole_batches_of_irregular_rows_stay_in_order():
    rows = [f"{at},{at},a{',' * (MANY < at < 2 * MANY)}\n" for at in range(3 * MANY)]
    table = read("i,x,g\n" + "".join(rows))
    assert table["i"].values.tolist() == (table.lines - 2).tolist() == list(range(3 * MANY))


@pytest.mark.parametrize("after", ["3,4,b\n", LONG], ids=["one row", "many batches"])
def test_a_late_unclosed_quote_is_refused_with_its_line(after):
    with pytest.raises(InputError, match=f"line {NEXT:,}.*quote"):
        read(LONG + '1,2,"a\n' + after)


def test_a_preview_stops_early():
    assert read_table(Source.pasted(LONG), most_rows=200).rows == 200
