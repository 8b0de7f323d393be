import pytest

from tests.engine.data.tables import BODY, CLEAN, HEADER, ROWS, cells, codes, notice, read

RATINGS = "rating,x\n" + "Good,1\nBad,2\nGood,6\n" * 5


@pytest.mark.parametrize(
    "below",
    [
        "Total,596.25,\n",
        ",596.25,Total\n",
        "합계,596.25,\n",
        "Source: the clinic\n",
        "* provisional,,\n",
        "\n(30 rows)\n",
        "\nGenerated on,2024-01-01,\n",
        "Mean,19.9,\nSD,12.1,\n",
        "\nN,30,\nSD,1.2,\n",
        "\n\nCode,Meaning\nE,First\nW,Second\n",
        f"{sum(row[0] for row in ROWS)},{sum(row[1] for row in ROWS):.2f},\n",
    ],
)
def test_totals_and_notes_are_left_out(below):
    table = read(HEADER + BODY + below)
    assert cells(table) == CLEAN
    assert "footer_rows" in codes(table)


@pytest.mark.parametrize(
    "last",
    [",,North", "unknown,,", "NA,NA,North", "44,,", "forty,1.5,East", "\n44,1.5,North", "\nforty,1.5,North", "44"],
)
def test_an_odd_last_row_is_still_data(last):
    table = read(f"{HEADER}{BODY}{last}\n")
    assert table.rows == 31
    assert "footer_rows" not in codes(table)


def test_average_is_a_rating_unless_it_is_the_average():
    assert read(RATINGS + "Average,5\n").rows == 16
    assert read(RATINGS + "Average,3\n").rows == 15


def test_a_gap_means_nothing_in_a_double_spaced_file():
    assert read((HEADER + BODY + ",,North\n").replace("\n", "\n\n")).rows == 31


def test_subtotals_are_kept_and_pointed_out():
    table = read("g,x\na,1\na,2\nTotal,3\nb,4\nb,5\nb,5\n")
    assert table.rows == 6
    assert "line 4" in notice(table, "total_rows").message
