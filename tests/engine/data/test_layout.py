import pytest

from engine.base.errors import InputError
from engine.data.layout import unique_names
from tests.engine.data.tables import BODY, CLEAN, HEADER, cells, codes, notice, read


@pytest.mark.parametrize(
    "above",
    [
        "Clinic report\n",
        "Clinic report,,\n,,\n",
        "Clinic report\n\nPrinted by Kim, ward 4\n\n",
        "Study,Relapse\nExported,2026-03-01\nRows,30\n",
        "Patient,Patient,Place\n",
        "2024\n",
        "".join(f"# remark {at}\n" for at in range(120)),
    ],
    ids=lambda above: above[:20],
)
def test_what_stands_above_the_names_is_left_out(above):
    table = read(above + HEADER + BODY)
    assert cells(table) == CLEAN
    assert codes(table) == ["title_rows"]
    assert table.lines[0] == above.count("\n") + 2


@pytest.mark.parametrize(
    "units", ["years,mg,\n", "(years),[mg/dL],-\n", "---,---,---\n", "Age?,Dose?,Where?\nQ1,Q2,Q3\n"]
)
def test_units_under_the_names_are_left_out(units):
    table = read(HEADER + units + BODY)
    assert cells(table) == CLEAN
    assert codes(table) == ["unit_rows"]


@pytest.mark.parametrize(
    "first", ["unknown,,", "unknown,pending,North", "forty,1.5,North", ",,North", "NA,NA,East", "44,,"]
)
def test_an_odd_first_row_is_still_data(first):
    table = read(f"{HEADER}{first}\n{BODY}")
    assert (list(table.by_name), table.rows) == (list(CLEAN), 31)


@pytest.mark.parametrize(
    "text",
    [
        BODY,
        "1,2,3\n4,5,6\n7,8,1\n",
        "1,,,,,\n" + "1,2,3,4,5,6\n" * 5,
        "red,yes\nblue,no\nred,no\nblue,yes\n",
        "Ann,2001,3\nBob,2002,4\nCy,1999,5\n",
        "1.5\n2.5\n",
    ],
    ids=lambda text: text[:12],
)
def test_without_a_header_no_row_is_lost(text):
    table = read(text)
    assert (table.rows, table.columns[0].name) == (text.count("\n"), "column_1")
    assert codes(table) == ["no_header"]


@pytest.mark.parametrize(
    ("text", "names"),
    [
        ("name,city\nAnn,Paris\nBob,Rome\n", ["name", "city"]),
        ("smoker,male,age\nsmoker,male,1\nnon,female,2\nsmoker,female,3\n", ["smoker", "male", "age"]),
        ("country,2019,2020\nPeru,1,2\nChad,3,4\n", ["country", "2019", "2020"]),
        ("name,2024-01-01,2024-02-01\na,1,2\nb,2,3\nc,4,5\n", ["name", "2024-01-01", "2024-02-01"]),
        ("id,1,2,3\n1,4,5,6\n2,7,8,3\n", ["id", "1", "2", "3"]),
        ("0,1,2\n0.5,0.1,3\n0.2,0.4,5\n", ["0", "1", "2"]),
        (",a\n0,1.5\n1,2.5\n2,3\n", ["column_1", "a"]),
        ("a,,,,,y\n" + "1,2,3,4,5,6\n" * 3, ["a", "column_2", "column_3", "column_4", "column_5", "y"]),
        ('"dose\n(mg)", age \n1,2\n', ["dose (mg)", "age"]),
    ],
)
def test_unusual_names_are_names(text, names):
    assert list(read(text).by_name) == names


def test_names_that_could_be_data_are_pointed_out():
    assert "numbered_names" in codes(read("0,1,2\n5,1,3\n2,4,5\n"))


@pytest.mark.parametrize("firsts", [("1", "2", "3"), ("4", "17", "9"), ("Fiat", "Saab", "Kia")])
def test_row_names_as_r_writes_them_do_not_shift_the_names(firsts):
    table = read("x,y\n" + "".join(f"{first},{at}.5,yes\n" for at, first in enumerate(firsts)))
    assert cells(table)["x"] == ["0.5", "1.5", "2.5"]
    assert "row_names" in codes(table)


def test_stray_separators_in_most_rows_do_not_widen_the_table():
    table = read("id,x,y\n1,1,500,yes\n2,2,500,no\n3,3,250,no\n4,900,yes\n")
    assert cells(table) == {"id": ["4"], "x": ["900"], "y": ["yes"]}
    assert "lines 2 to 4" in notice(table, "malformed_rows").message


def test_the_user_can_place_the_header_and_the_data():
    assert cells(read("a,b\nc,d\nskip,me\n1,2\n", header_line=2, data_line=4)) == {"c": ["1"], "d": ["2"]}
    assert read(HEADER + BODY, header_line=0).rows == 31
    with pytest.raises(InputError, match="from 1 to 31"):
        read(HEADER + BODY, header_line=99)


def test_a_new_name_is_never_one_that_the_file_uses():
    assert unique_names(["a", "a", "a.1", "", "column_4"]) == ["a", "a.2", "a.1", "column_4.1", "column_4"]
