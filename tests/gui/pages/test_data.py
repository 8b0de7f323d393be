import pytest
from PySide6.QtGui import QGuiApplication

from tests.gui import tables


def test_columns_show_their_summary_and_sort(user, clinic):
    user.open(clinic)
    page, frame = user.page("Data"), tables.clinic()
    assert page.rows.header.distributions["weight"].missing == frame.weight.isna().sum()
    cell = lambda row: page.rows.model().index(row, 4).data()  # noqa: E731
    user.click_header(page.rows, 4)
    assert (float(cell(0)), cell(599)) == (frame.weight.min(), "missing")
    user.click_header(page.rows, 4)
    assert (float(cell(0)), cell(599)) == (frame.weight.max(), "missing")


def test_a_filter_is_a_step_that_refits_and_can_be_removed(fitted):
    page = fitted.page("Data")
    fitted.click("Filter rows…")
    dialog, frame = fitted.dialog(), tables.clinic()
    fitted.pick(dialog.column, "age")
    fitted.type(dialog.value, "fifty", enters=False)
    assert not dialog.confirm.isEnabled()
    fitted.type(dialog.value, "50", enters=False)
    fitted.click(dialog.confirm)
    kept = frame[frame.age >= 50]
    assert page.rows.model().rowCount() == len(kept)
    assert fitted.document.result.figures.log_likelihood == pytest.approx(tables.oracle("age + dose + ward", kept).llf)
    fitted.click("Remove")
    assert fitted.document.fresh_result.rows.total == 600


def test_levels_merge(fitted):
    page = fitted.page("Data")
    fitted.click_cell(page.rows, 0, 3)
    fitted.click("Merge levels…")
    dialog = fitted.dialog()
    for row in (0, 1):
        fitted.click_cell(dialog.levels, row, 0, from_left=10)
    fitted.click(dialog.confirm)
    assert fitted.document.fresh_result.dataset["ward"].levels == ("East or North", "West")


def test_a_continuous_target_becomes_two_classes_without_its_source_as_a_feature(user, clinic):
    user.open(clinic, "dose")
    user.click(user.labelled("Make two classes…", user.window.workspace.failure))
    user.type(user.dialog().value, "1.5", enters=False)
    user.click(user.dialog().confirm)
    result = user.document.fresh_result
    assert (result.model.target, result.model.event) == ("dose ≥ 1.5", "Yes")
    assert "dose" not in result.spec.features


def test_what_reading_did_is_shown_and_can_be_undone(user):
    (path := user.folder / "typed.csv").write_text("Audit\n\nx,answer\n1,Yes\n2,yes\n3,No\n4,Yes\n5,No\nTotal,\n")
    user.open(path)
    assert user.document.work.table["answer"].levels == ("No", "Yes")
    assert all(words in user.banners() for words in ("above the table", "letter case", "Total"))
    user.click("Keep apart")
    assert user.document.work.table["answer"].levels == ("No", "Yes", "yes")
    user.keys("Ctrl+Z")
    assert user.document.work.table["answer"].levels == ("No", "Yes")


def test_the_import_panel_previews_and_applies(user):
    frame = tables.clinic()
    user.open(tables.write(frame.fillna({"weight": -200}), user.folder / "coded.csv", sep=";", decimal=","), "relapse")
    user.keys("Ctrl+I")
    dialog = user.dialog()
    user.pick(dialog.pickers["separator"], "Pipe")
    assert dialog.preview.model().columnCount() == 1
    user.pick(dialog.pickers["separator"], "Automatic")
    user.type(dialog.codes, "-200", enters=False)
    user.click(dialog.confirm)
    assert user.document.fresh_result.rows.total == frame.weight.notna().sum()


def test_a_table_is_pasted(user):
    QGuiApplication.clipboard().setText(tables.clinic().to_csv(sep="\t", index=False))
    user.keys("Ctrl+V")
    assert (user.document.work.table.rows, user.document.work.table["seen"].kind) == (600, "date")


def test_explore_ranks_the_columns_and_ticks_them(fitted):
    page = fitted.page("Explore")
    names = [row.key for row in page.ranking.table.rows]
    assert set(names[:2]) == {"age", "dose"}
    fitted.click_cell(page.ranking, names.index("visits"), 0, from_left=10)
    assert "visits" in fitted.document.fresh_result.spec.features
    for name in ("ward", "seen", "weight"):
        fitted.click_cell(page.ranking, names.index(name), 1)
        fitted.pick(page.up, name)
        assert page.plots["Rate"][1].chart.title == f"Rate by {name}"
        assert page.plots["Scatter"][1].chart.y.label == name
    fitted.pick(page.style_picker, "Box plot")
    assert [text for _, text in page.plots["By class"][1].chart.y.ticks] == ["No", "Yes"]
