import sqlite3
import zipfile

import pandas as pd
import pytest
from PySide6.QtGui import QGuiApplication, QImage

from tests.gui import tables


def test_a_case_gives_its_chance_and_interval_and_flags_strange_values(fitted):
    page = fitted.page("Predict")
    fitted.type(page.editor.numbers["age"][0], "70")
    fitted.type(page.editor.numbers["dose"][0], "4")
    fitted.pick(page.editor.pickers["ward"], "West")
    case = pd.DataFrame({"age": [70], "dose": [4], "ward": ["West"]})
    expected = tables.oracle("age + dose + ward").get_prediction(case).summary_frame().iloc[0]
    assert page.chance.text() == f"{expected.predicted:.1%}"
    assert f"{expected.ci_lower:.1%} to {expected.ci_upper:.1%}" in page.detail.text()
    assert page.verdict.text().startswith("Called Yes")
    assert "Outside the training range" in page.editor.numbers["dose"][2].text()
    page.editor.numbers["age"][1].setFocus()
    fitted.keys("Home")
    assert page.editor.numbers["age"][0].value == 25


def test_a_case_starts_from_any_row(fitted):
    page = fitted.page("Predict")
    fitted.type(page.line, "12")
    assert page.chance.text() == f"{tables.oracle('age + dose + ward').predict()[10]:.1%}"


def test_a_file_is_scored_and_saved_but_never_over_itself(fitted):
    new = tables.clinic(200, seed=5).assign(age=lambda frame: frame.age + 30)
    new.loc[3, "ward"] = "South"
    fitted.command("Score a file…", source := tables.write(new, fitted.folder / "new.csv"))
    panel = fitted.page("Predict").scoring
    assert "Scored 199 of 200" in panel.account.text()
    assert "age has drifted" in panel.account.text()
    fitted.click(panel.save)
    assert "never overwritten" in fitted.banners()
    fitted.next_path = fitted.folder / "scored.csv"
    fitted.click(panel.save)
    scored = pd.read_csv(fitted.next_path)
    expected = tables.oracle("age + dose + ward").predict(pd.read_csv(source).drop(index=3))
    assert scored.probability_Yes.drop(index=3).to_numpy() == pytest.approx(expected.to_numpy())


def test_formula_report_table_and_plot_are_exported(fitted):
    fitted.command("Formula in SQL…", query := fitted.folder / "formula.sql")
    with sqlite3.connect(":memory:") as database:
        tables.clinic().to_sql("input_table", database)
        assert pd.read_sql(query.read_text(), database).probability_Yes.to_numpy() == pytest.approx(
            tables.oracle("age + dose + ward").predict()
        )
    for ending, start in ((".docx", b"PK"), (".pdf", b"%PDF"), (".html", b"<!DOCTYPE")):
        fitted.command("Report…", report := fitted.folder / f"report{ending}")
        assert report.read_bytes().startswith(start)
    assert any(name.endswith(".png") for name in zipfile.ZipFile(fitted.folder / "report.docx").namelist())
    odds = fitted.page("Model").odds
    fitted.next_path = fitted.folder / "odds.csv"
    fitted.click(fitted.labelled("Export…", odds))
    assert pd.read_csv(fitted.next_path).Coefficient[0] == fitted.odds()["age"]["Coefficient"].value
    fitted.pick(odds.kind, "Forest plot")
    fitted.next_path = fitted.folder / "forest.png"
    fitted.click(fitted.labelled("Export…", odds))
    fitted.click(fitted.labelled("Copy", odds))
    assert QImage(str(fitted.next_path)).width() == QGuiApplication.clipboard().image().width() > 1800


def test_an_out_of_date_result_cannot_be_exported(fitted):
    fitted.pick(fitted.option("training.optimizer"), "Adam")
    fitted.command("Report…", report := fitted.folder / "report.html")
    fitted.click(fitted.labelled("Export…", fitted.page("Model").odds))
    assert "out of date" in fitted.banners()
    assert not list(fitted.folder.glob(f"{report.stem}*"))
