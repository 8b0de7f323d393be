import csv
import html
import io
import math
import zipfile

import pytest

from engine import analysis
from engine.evaluation.goals import Decision
from engine.output.comparison import Pin, fit_comparison, nested_test, odds_comparison
from engine.output.odds import OddsView, for_print, odds_table
from engine.output.spreadsheet import write_rows, write_table
from engine.output.table import Cell, Table, as_aligned_text, as_html, as_spreadsheet_text, as_tab_separated, text_width
from tests.engine.output.making import AWKWARD, fitted, loans, read_csv, read_workbook

TABLE = Table.of("Names", ["=name", "Value"], [[label, Cell("−0.33", -1 / 3)] for label in AWKWARD])
GUARDED = [f"'{label}" if label[0] in "=-" else label for label in AWKWARD]


@pytest.mark.parametrize("text", ["=1+1", "+A1", "-2+3", "@SUM(A1)", " =1", "\tx", "-x"])
def test_what_a_spreadsheet_would_run_gets_an_apostrophe(text):
    assert as_spreadsheet_text(text) == f"'{text}"


@pytest.mark.parametrize("text", ["-5", "+1.5e3", "-1,234.50", "-3%", "-", "a=b", "O'Neil", ""])
def test_other_cells_are_left_alone(text):
    assert as_spreadsheet_text(text) == text


def test_csv_has_a_byte_order_mark_guarded_text_and_whole_numbers(tmp_path):
    write_table(TABLE, tmp_path / "table.csv")
    assert (tmp_path / "table.csv").read_bytes().startswith(b"\xef\xbb\xbf")
    assert read_csv(tmp_path / "table.csv") == [{"'=name": label, "Value": repr(-1 / 3)} for label in GUARDED]


def test_a_workbook_has_real_numbers_and_no_formulas(tmp_path):
    write_table(TABLE, tmp_path / "table.xlsx")
    rows = read_workbook(tmp_path / "table.xlsx")
    assert rows[: 1 + len(AWKWARD)] == [["=name", "Value"], *([label, -1 / 3] for label in AWKWARD)]
    with zipfile.ZipFile(tmp_path / "table.xlsx") as archive:
        assert b"<f>" not in archive.read("xl/worksheets/sheet1.xml")


def test_the_clipboard_keeps_text_as_text():
    pasted = list(csv.reader(io.StringIO(as_tab_separated(TABLE)), delimiter="\t"))
    assert pasted[1:] == [[label, "-0.33"] for label in GUARDED]
    assert "<b>" not in as_html(TABLE)
    assert all(f">{html.escape(label)}<" in as_html(TABLE) for label in GUARDED)


def test_the_terminal_aligns_korean_and_keeps_a_row_on_one_line():
    _, *lines = as_aligned_text(TABLE).splitlines()
    assert len(lines) == 1 + len(AWKWARD)
    assert len(set(map(text_width, lines))) == 1


def test_exported_rows_read_as_they_were(tmp_path):
    write_rows(fitted("binary").work.dataset, None, tmp_path / "rows.csv", [])
    for row, record in zip(read_csv(tmp_path / "rows.csv"), loans(), strict=True):
        assert all(row[name] == record[name] for name in ("id", "opened", "age", "job", "score"))
        assert row['O\'Neil "<b>"'] == GUARDED[AWKWARD.index(record['O\'Neil "<b>"'])]


def odds(name, **view):
    result = fitted(name).result
    return odds_table(result, analysis.infer(result), OddsView(**view))


def test_an_odds_ratio_is_per_the_chosen_amount_and_its_coefficient_per_one():
    header, age, *_ = odds("binary", units={"age": 5}).values()
    row = dict(zip(header, age, strict=True))
    assert row["Per"] == 5
    assert row["Odds ratio"] == pytest.approx(math.exp(5 * row["Coefficient"]))
    assert row["95% interval from"] < row["Odds ratio"] < row["95% interval to"]


def test_print_gives_each_comparison_a_table_and_drops_empty_columns():
    assert [table.title for table in for_print(odds("multinomial"))] == [
        "Odds ratios: high vs mid",
        "Odds ratios: low vs mid",
    ]
    (penalised,) = for_print(odds("lasso"))
    assert [heading.name for heading in penalised.headings] == ["Feature", "Per", "Odds ratio", "Coefficient"]


def test_a_feature_in_an_interaction_keeps_its_crude_odds_ratio():
    header, age, *_ = odds("interactions", crude=analysis.crude(fitted("interactions").result)).values()
    row = dict(zip(header, age, strict=True))
    assert row["Crude: Odds ratio"] == pytest.approx(odds("--target default --features age").values()[1][2])
    assert row["Adjusted: Odds ratio"] == "see below"


def pin(name, options):
    result = fitted(options).result
    return Pin(name, (), result, analysis.infer(result), analysis.validate(result))


def test_nested_models_are_tested_and_models_of_other_rows_are_not_compared():
    small, large = pin("Small", "--target default --features age"), pin("Large", "binary")
    gain = large.result.figures.log_likelihood - small.result.figures.log_likelihood
    assert (nested_test(small, large).statistic, nested_test(small, large).df) == (pytest.approx(2 * gain), 4)
    assert odds_comparison([small, large], {}).groups == [("", 2), ("Small", 2), ("Large", 2)]
    gaps = pin("Gaps", "--target default --features age debt")
    assert nested_test(small, gaps) is None
    assert "other rows" in fit_comparison([gaps, small], Decision()).notes[0]
