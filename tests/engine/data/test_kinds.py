import pytest

from tests.engine.data.tables import cells, codes, notice, read, read_column

MEASURED = [f"{at}.5" for at in range(30)]


@pytest.mark.parametrize(
    ("written", "values"),
    [
        (["0,435", "1,395"], [0.435, 1.395]),
        (["1,234.5", "1,395"], [1234.5, 1395]),
        (["1.234,5", "1.395"], [1234.5, 1395]),
        (["1 234,5", "1\u00a0395"], [1234.5, 1395]),
        (["1'234.5", "12,34,567"], [1234.5, 1234567]),
        (["$1,200.50", "-$3", "($4)"], [1200.5, -3, -4]),
        (["12,5 €", "3 €"], [12.5, 3]),
        (["5%", "7.5 %"], [5, 7.5]),
        (["−3", "+4", "5-"], [-3, 4, -5]),
        (["1e-3", "2.5E+2", ".5"], [0.001, 250, 0.5]),
        (["１２", " 3 "], [12, 3]),
    ],
)
def test_numbers_as_people_write_them(written, values):
    assert read_column(written)["x"].values.tolist() == values


def test_a_column_that_cannot_tell_follows_the_file():
    assert read("p;x\n1.500;1,5\n2.500;2,5\n")["p"].values.tolist() == [1500, 2500]


def test_doubtful_numbers_are_pointed_out():
    assert "ambiguous_number" in codes(read_column(["1,395", "2,500"]))
    assert "line 3" in notice(read_column(["5%", "0.07", "6%"]), "mixed_percent").message


@pytest.mark.parametrize(
    "written",
    [["007", "12"], ["36 months", "60 months"], ["0", "1", "2", "3+", "3+"], ["None", "unknown"], ["AA", "Aa", "aa"]],
)
def test_labels_stay_as_written(written):
    table = read_column(written)
    assert (table["x"].kind, cells(table)["x"]) == ("category", written)


def test_excel_s_way_of_keeping_zeros():
    assert read_column(['="007"', '="012"'])["x"].levels == ("007", "012")


@pytest.mark.parametrize("mark", ["", "?", "NA", "#N/A", "#DIV/0!", "NaN", "null", "-", "."])
def test_missing_marks_among_numbers(mark):
    table = read_column([*MEASURED, mark])
    assert (table["x"].kind, table["x"].missing) == ("number", 1)
    assert codes(table) == ["missing_marks"] * bool(mark)


def test_na_is_a_label_only_among_codes():
    assert read_column(["EU", "NA", "APAC"])["x"].levels == ("APAC", "EU", "NA")
    assert read_column(["YES", "NA", "NO"])["x"].levels == ("NO", "YES")
    assert read_column(["Europe", "NA", "Asia"])["x"].missing == 1


def test_a_value_in_another_unit_is_not_taken_at_face_value():
    table = read_column([f"{cell} kg" for cell in MEASURED] + ["150 lb"])
    assert table["x"].missing == 1
    assert "stray_text" in codes(table)


def test_missing_codes_apply_to_all_columns_or_to_one():
    text = "a;b\n999;999\n-99,9;1\n1,5;2\n"
    assert [column.missing for column in read(text, missing_codes=("999",)).columns] == [1, 1]
    assert [column.missing for column in read(text, missing_codes=("A=999.0", "-99.9")).columns] == [2, 0]


def test_words_merge_under_their_commonest_spelling():
    assert cells(read_column(["yes", "Yes", "YES ", "yes", "No"]))["x"] == ["yes"] * 4 + ["No"]


def test_many_different_labels_are_text():
    assert read_column([f"remark {at}x" for at in range(30)])["x"].kind == "text"


@pytest.mark.parametrize(
    "written",
    [
        "2024-03-19",
        "2024/3/19",
        "19.03.2024",
        "3/19/24",
        "19-Mar-24",
        "March 19th, 2024",
        "2024년 3월 19일",
        "20240319",
    ],
)
def test_dates_in_their_usual_spellings(written):
    column = read_column([written] * 2)["x"]
    assert (column.kind, column.cell(0)) == ("date", "2024-03-19")


@pytest.mark.parametrize("written", ["2024-03-19T14:05:00Z", "3/19/2024 2:05 PM", "2024-03-19 오후 2:05"])
def test_times_of_day(written):
    assert read_column([written] * 2)["x"].cell(0) == "2024-03-19 14:05:00"


def test_day_and_month_are_settled_by_the_column_then_the_file():
    assert cells(read_column(["01/02/2024", "01/13/2024"]))["x"] == ["2024-01-02", "2024-01-13"]
    assert cells(read("a,b\n01/02/2024,01/13/2024\n"))["a"] == ["2024-01-02"]
    assert codes(read_column(["01/02/2024"])) == ["ambiguous_date"]
