"""Help, looks and access."""

import re

import numpy as np
import pandas as pd
import pytest
from PySide6.QtCore import QPoint, Qt
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QAbstractButton, QApplication, QComboBox, QHeaderView, QMenu, QScrollArea, QWidget

from gui import preferences, theme
from gui.glossary import meaning
from gui.lessons import LESSONS
from gui.manual import CHAPTERS
from gui.pages import PAGES
from gui.samples import WINE
from gui.widgets.enlarging import toggle_enlarged
from resources import MANUAL
from tests.gui import tables
from tests.gui.user import LEFT, breathe


def test_f1_opens_the_manual_at_the_current_page(fitted):
    for page, heading in (("Data", "Reading"), ("Evaluate", "Evaluate"), ("Training", "Training")):
        fitted.page(page)
        fitted.keys("F1")
        assert heading in fitted.window.manual.text.toPlainText().partition("\n")[0]
        assert fitted.window.manual.text.verticalScrollBar().value() == 0
        fitted.window.manual.close()


def test_every_link_in_the_manual_leads_somewhere():
    for path in [*MANUAL.glob("*.md"), MANUAL.parent / "README.md"]:
        for link in re.findall(r"\]\(([^)#]+)", path.read_text(encoding="utf-8")):
            assert (path.parent / link).exists(), f"{path.name}: {link}"
    assert all((MANUAL / f"{name}.md").exists() for name in CHAPTERS)


@pytest.mark.parametrize("lesson", LESSONS, ids=lambda lesson: lesson.title)
def test_each_step_of_a_lesson_points_at_something(user, lesson):
    user.click(lesson.title)
    guide = user.window.guide
    for hint in lesson.hints:
        user.until(guide.pointer.isVisible)
        assert hint.words in user.banners()
        user.click(guide.forward)


def test_every_control_has_a_name_and_takes_the_keyboard(fitted):
    fitted.more()
    for name in PAGES:
        fitted.page(name)
        for widget in fitted.window.findChildren(QWidget):
            takes_tab = widget.focusPolicy() & Qt.FocusPolicy.TabFocus
            if widget.isVisible() and takes_tab and not widget.focusProxy() and not isinstance(widget, QHeaderView):
                assert widget.accessibleName() or (isinstance(widget, QAbstractButton) and widget.text()), (
                    name,
                    widget,
                )
            if widget.isVisible() and isinstance(widget, QComboBox):
                assert takes_tab


def test_the_main_job_by_keyboard_alone(user, clinic):
    user.open(clinic)
    assert QApplication.focusWidget() is user.named("targetPicker")
    user.keys("End")
    while QApplication.focusWidget() is not user.named("featureList"):
        user.keys("Tab")
    for key in ("Home", "Down", "Space"):
        user.keys(key)
    assert "age" not in user.odds()
    for _ in range(40):
        if QApplication.focusWidget() is not user.named("cutoffPlot"):
            user.keys("Tab")
    user.keys("Right")
    assert user.document.cutoff == 0.51


def test_every_statistic_has_a_tooltip(fitted):
    names = [heading.name or heading.kind for heading in fitted.named("coefficientTable").table.headings[1:]]
    names += [row.key for row in fitted.page("Evaluate").metrics.table.rows]
    page = fitted.page("Diagnose")
    names += [row.key for row in page.fit.table.rows] + [heading.name for heading in page.tests.table.headings[1:]]
    assert [name for name in names if not meaning(name)] == []


def test_plots_are_explained_and_a_column_is_not_taken_for_a_statistic(user):
    frame = tables.clinic().rename(columns={"age": "Distance"})
    user.open(tables.write(frame, user.folder / "named.csv"), "relapse")
    cells = user.named("coefficientTable").model()
    assert cells.index(0, 0).data(Qt.ItemDataRole.ToolTipRole) == "<p>Distance</p>"
    assert "Cook" in user.page("Diagnose").cards["influence"].title.toolTip()


def test_theme_text_size_and_layout_are_remembered(fitted):
    fitted.command("Dark theme")
    fitted.command("Larger text")
    handle = fitted.window.workspace.split.handle(1)
    QTest.mousePress(handle, LEFT, pos=QPoint(0, 50))
    QTest.mouseMove(handle, QPoint(90, 50))
    QTest.mouseRelease(handle, LEFT, pos=QPoint(0, 50))
    width = fitted.sidebar.width()
    plot = fitted.named("cutoffPlot").grab().toImage()
    assert plot.pixelColor(1, 1).name() == theme.DARK.surface
    fitted.leave()
    theme.apply(theme.LIGHT)
    preferences.apply_look()
    fitted.arrive()
    assert (theme.current(), theme.zoom()) == (theme.DARK, 1.1)
    fitted.command(WINE.title)
    assert fitted.sidebar.width() == width > 330


def test_a_card_fills_its_page_and_escape_puts_it_back(fitted):
    page = fitted.page("Model")
    usual = page.cutoff.panel.size()
    fitted.focus()
    toggle_enlarged(page.cutoff.panel)
    fitted.settle()
    assert page.cutoff.panel.size() == page.parent().size()
    fitted.keys("Escape")
    assert page.cutoff.panel.size() == usual


def test_a_dialog_opened_from_an_enlarged_card_can_be_used(fitted):
    panel = fitted.page("Model").cutoff
    toggle_enlarged(panel.panel)
    fitted.click_cell(panel.matrix, 0, 0)
    assert fitted.labelled("Close", fitted.dialog()).isEnabled()


def test_an_empty_plot_is_not_copied(user, clinic):
    user.open(clinic)
    card = user.page("Training").cards["Weights"]
    card.findChild(QMenu).actions()[1].trigger()
    assert "nothing to copy" in user.banners()


def test_long_names_and_many_classes_never_widen_a_page(user):
    random = np.random.default_rng(0)
    frame = pd.DataFrame(
        random.normal(size=(900, 4)).round(2), columns=[f"아주 긴 이름 {at} " + "and so on " * 12 for at in range(4)]
    )
    frame["kind"] = random.choice([f"a class with a very long name, number {at}" for at in range(12)], 900)
    user.open(tables.write(frame, user.folder / f"{'long ' * 30}.csv"), "kind")
    user.window.resize(1366, 740)
    for name in PAGES:
        area = user.page(name).parent().parent()
        assert isinstance(area, QScrollArea)
        assert area.horizontalScrollBar().maximum() == 0, name
    assert user.window.width() == 1366


def test_large_text_wraps_the_cards_instead_of_cutting_them_off(fitted):
    fitted.window.resize(1366, 740)
    for _ in range(4):
        fitted.command("Larger text")
    for name in PAGES:
        area = fitted.page(name).parent().parent()
        fitted.until(lambda area=area: area.horizontalScrollBar().maximum() == 0)
    assert fitted.window.width() == 1366


def test_f6_reaches_the_table_and_f2_edits_its_unit(fitted):
    fitted.named("targetPicker").setFocus()
    for _ in range(4):
        fitted.keys("F6")
    assert QApplication.focusWidget() is fitted.named("coefficientTable")
    fitted.keys("F2")
    fitted.type(QApplication.focusWidget(), "5")
    assert fitted.odds()["age"]["Per"].text == "+5"


def test_browsing_the_targets_loses_no_feature_and_no_goal(fitted):
    fitted.pick(fitted.named("targetPicker"), "relapse")
    fitted.pick(fitted.page("Model").cutoff.goal, "Least cost")
    before = fitted.document.work
    for name in ("ward", "dose", "relapse"):
        fitted.pick(fitted.named("targetPicker"), name)
    assert (fitted.document.work.spec, fitted.document.work.decision) == (before.spec, before.decision)


def test_a_goals_cutoff_as_printed_makes_the_same_calls(fitted):
    panel = fitted.page("Model").cutoff
    fitted.pick(panel.goal, "Catch at least 90%")
    calls, printed = panel.words.text(), panel.value.text()
    fitted.keys("Ctrl+P")
    page = fitted.page("Evaluate")
    assert page.metrics.table.caption.split(" · ")[0].endswith(printed.rstrip("0"))
    fitted.tab(page.tabs, 5)
    compared = {row.key: row.cells[-1] for row in page.panels["Compare models"].fits.table.rows}
    assert compared["Cut-off"].text == printed.rstrip("0") and compared["Sensitivity"].value >= 0.9
    fitted.page("Model")
    fitted.type(panel.value, "0.5")
    fitted.type(panel.value, printed)
    assert panel.words.text() == calls


def test_nothing_of_the_last_file_stays_on_a_hidden_page(fitted):
    pickers = fitted.page("Explore").across, *fitted.page("Training").pickers.values()
    page = fitted.page("Evaluate")
    fitted.command(WINE.title)
    assert not any(picker.count() for picker in pickers)
    assert not page.metrics.table.rows and not page.cutoff.matrix.rowCount()


def test_a_notice_that_just_fits_its_line_hides_no_other(user):
    frame = tables.clinic(40).assign(years=lambda f: f.age + f.index % 2)
    user.open(tables.write(frame, user.folder / "few.csv"), "relapse")
    notices = user.window.workspace.notices
    assert len(notices.shown) == 2
    label = notices.shown[0].label
    spare = label.width() - label.fontMetrics().horizontalAdvance(label.text())
    user.window.resize(user.window.width() - spare + 4, 768)
    user.page("Explore")
    user.page("Model")
    breathe(50)
    assert notices.visibleRegion().boundingRect().height() == notices.height()


def test_compared_models_keep_their_headings_whole_and_leave_no_room_taken(user):
    frame = tables.clinic().assign(ward=lambda f: f.ward + " wing")
    user.open(tables.write(frame, user.folder / "wards.csv"), "ward")
    user.keys("Ctrl+P")
    page = user.page("Evaluate")
    width = page.metrics.width()
    user.tab(page.tabs, 5)
    odds = page.panels["Compare models"].odds
    for at in range(2, len(odds.table.headings), 2):
        needed = odds.horizontalHeader().group_width(odds.table.headings[at].group)
        assert odds.columnWidth(at) + odds.columnWidth(at + 1) >= needed > 200
    user.tab(page.tabs, 0)
    user.until(lambda: page.metrics.width() == width)
