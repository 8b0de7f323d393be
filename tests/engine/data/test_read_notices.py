import pytest

from engine.work import Work
from tests.engine.data.tables import BODY, HEADER, cells, codes, notice, read, read_column

CLEAN_FILE = HEADER + BODY


def undone(table, code):
    again = Work.on(table).fixed(notice(table, code).fix).table
    assert notice(table, code) not in again.notices
    return again


def test_a_clean_file_has_no_notices():
    assert codes(read(CLEAN_FILE)) == []


@pytest.mark.parametrize(
    ("code", "text", "rows", "width"),
    [
        ("title_rows", "Report\n" + CLEAN_FILE, 31, 3),
        ("no_header", BODY, 29, 3),
        ("numbered_names", "0,1,2\n5,1,3\n2,4,5\n", 3, 3),
        ("unit_rows", HEADER + "years,mg,\n" + BODY, 31, 3),
        ("malformed_rows", CLEAN_FILE + "1,2,East,4\n", 31, 3),
        ("empty_rows", CLEAN_FILE + "\n" + BODY, 61, 3),
        ("empty_columns", CLEAN_FILE.replace("\n", ",\n"), 30, 4),
        ("footer_rows", CLEAN_FILE + "Total,596.25,\n", 31, 3),
        ("repeated_header", CLEAN_FILE * 2, 61, 3),
    ],
    ids=lambda value: str(value)[:16],
)
def test_what_was_left_out_can_be_brought_back(code, text, rows, width):
    table = undone(read(text), code)
    assert (table.rows, len(table.columns)) == (rows, width)


@pytest.mark.parametrize(
    ("code", "written", "after"),
    [
        ("missing_marks", ["a", "?", "NA"], None),
        ("missing_marks", ["1.50", "NA"], None),
        ("stray_text", ["1", "2", "3", "4", "five"], None),
        ("case_merged", ["Yes", "yes"], None),
        ("case_kept", ["Aa", "Aa", "aa"], ["Aa"] * 3),
        ("na_label", ["EU", "NA"], ["EU", ""]),
        ("ambiguous_number", ["1.395", "2.500"], ["1395", "2500"]),
        ("ambiguous_number", ["1,395", "2,500"], ["1.395", "2.5"]),
        ("ambiguous_date", ["01/02/2024"], ["2024-01-02"]),
    ],
)
def test_what_was_decided_about_cells_can_be_undone(code, written, after):
    assert cells(undone(read_column(written), code))["x"] == (after or written)


def test_missing_codes_can_be_undone():
    assert undone(read_column(["1", "999"], missing_codes=("999",)), "missing_codes")["x"].missing == 0


def test_one_notice_covers_many_columns():
    table = read("a,b,c,d,e\n1,2,3,4,5\n?,?,?,?,?\n1,2,3,4,5\n")
    assert [each.columns for each in table.notices] == [tuple("abcde")]


@pytest.mark.parametrize("text", ["a b c\n1 2 3\n4 5 6\n", '"a,b"\n"1,x"\n"4,y"\n'])
def test_rows_that_were_not_split_are_pointed_out(text):
    assert codes(read(text)) == ["one_column"]


def test_a_guessed_code_page_is_named():
    content = (CLEAN_FILE + "44,1.5,Zürich\n").encode("cp1252")
    assert "CP1252" in notice(read(content), "encoding").message
    assert codes(read(content, encoding="cp1252")) == []
