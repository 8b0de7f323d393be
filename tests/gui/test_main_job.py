import numpy as np
import pyqtgraph as pg
import pytest
import statsmodels.api as sm
from PySide6.QtCore import QMimeData, QPointF, Qt, QUrl
from PySide6.QtGui import QDragEnterEvent, QDropEvent, QGuiApplication
from PySide6.QtWidgets import QApplication, QComboBox, QDoubleSpinBox, QTableView

from gui.samples import SAMPLES
from tests.gui import tables


def test_from_a_file_to_odds_ratios(fitted):
    expected, odds = tables.oracle("age + dose + ward"), fitted.odds()
    assert fitted.window.workspace.current == "Model"
    assert odds["age"]["Per"].text == "+10"
    assert odds["age"]["Odds ratio"].value == pytest.approx(np.exp(10 * expected.params["age"]))
    assert odds["ward: West"]["Std. error"].value == pytest.approx(expected.bse["ward[T.West]"])
    assert odds["ward: East"]["Odds ratio"].text == "reference"
    losses = fitted.named("lossPlot").listDataItems()[-1].getData()[1]
    assert losses[0] == pytest.approx(np.log(2))
    assert losses[-1] == pytest.approx(-expected.llf / 600)
    assert "no warnings" in fitted.window.status.summary.text()


def test_the_named_widgets_have_their_documented_types(fitted):
    kinds = {"targetPicker": QComboBox, "lossPlot": pg.PlotWidget, "cutoffPlot": pg.PlotWidget}
    for name, kind in (kinds | {"cutoffValue": QDoubleSpinBox, "coefficientTable": QTableView}).items():
        assert isinstance(fitted.named(name), kind)
    [line] = [item for item in fitted.named("cutoffPlot").getPlotItem().items if isinstance(item, pg.InfiniteLine)]
    assert line.movable
    plot = fitted.named("cutoffPlot")
    drawn_at = plot.mapFromScene(plot.getViewBox().mapViewToScene(QPointF(line.value(), 0)))
    assert drawn_at.x() == pytest.approx(plot.place_of(line.value(), 0).x(), abs=2)


def test_unfit_columns_start_unticked_with_the_reason(user, clinic):
    user.open(clinic, "relapse")
    assert user.document.work.spec.features == ("age", "dose", "ward", "weight", "visits", "grade")
    assert [user.feature(name).text(1) for name in ("patient id", "seen")] == ["identifier", "date"]
    blanks = tables.clinic().weight.isna().sum()
    assert f"{blanks} in weight" in user.banners()
    user.click("Remove “weight”")
    assert user.document.result.rows.total == 600


def test_the_counts_follow_a_drag_and_it_undoes_as_one_step(fitted):
    fitted.pick(fitted.sidebar.validation.scheme, "None")
    panel, seen = fitted.page("Model").cutoff, []
    assert panel.panel.subtitle.text() == "training rows"
    fitted.drag(
        panel.plot, [(0.51, 0), (0.4, 0), (0.3, 0), (0.21, 0)], lambda: seen.append(int(panel.matrix.item(0, 1).text()))
    )
    cutoff, expected = fitted.named("cutoffValue").value(), tables.oracle("age + dose + ward")
    assert cutoff == pytest.approx(0.2, abs=0.006)
    assert seen == sorted(set(seen))
    assert seen[-1] == ((expected.predict() >= cutoff) & (expected.model.endog == 1)).sum()
    fitted.keys("Ctrl+Z")
    assert fitted.named("cutoffValue").value() == 0.5
    fitted.keys("Ctrl+Y")
    assert fitted.named("cutoffValue").value() == cutoff


def test_the_cutoff_moves_by_keys_and_by_typing(fitted):
    fitted.named("cutoffPlot").setFocus()
    fitted.keys("Left")
    assert fitted.document.cutoff == 0.49
    fitted.type(fitted.named("cutoffValue"), "0.000001")
    assert fitted.document.cutoff == 1e-6
    assert fitted.page("Model").cutoff.figures["Sensitivity"][1].text() == "100.0%"


def test_event_reference_and_kind_refit_by_themselves(fitted):
    slope = fitted.odds()["age"]["Coefficient"].value
    fitted.pick(fitted.sidebar.classes, "No")
    assert fitted.odds()["age"]["Coefficient"].value == pytest.approx(-slope)
    fitted.use("ward", "Reference level", "West")
    assert fitted.odds()["ward: West"]["Odds ratio"].text == "reference"
    fitted.tick("visits")
    fitted.use("visits", "Category")
    assert "visits: 4" in fitted.odds()
    for _ in range(4):
        fitted.keys("Ctrl+Z")
    assert fitted.odds()["age"]["Coefficient"].value == pytest.approx(slope)
    assert "visits" not in fitted.odds()


def test_search_narrows_what_all_ticks(fitted):
    fitted.type(fitted.sidebar.features.search, "VIS", enters=False)
    fitted.click(fitted.sidebar.features.all)
    assert fitted.document.result.spec.features == ("age", "dose", "ward", "visits")


def test_the_table_takes_a_unit_explains_sorts_and_copies(fitted):
    table = fitted.named("coefficientTable")
    fitted.focus()
    fitted.click_cell(table, 0, 1)
    fitted.type(QApplication.focusWidget(), "5")
    age = fitted.odds()["age"]
    assert age["Odds ratio"].value == pytest.approx(np.exp(5 * age["Coefficient"].value))
    assert (
        f"Each extra 5 of age goes with {age['Odds ratio'].text} times" in fitted.page("Model").odds.panel.footer.text()
    )
    fitted.click_header(table, 2)
    ratios = [row["Odds ratio"].value for row in fitted.odds().values() if row["Odds ratio"].value]
    assert ratios == sorted(ratios)
    table.setFocus()
    fitted.keys("Ctrl+C")
    copied = QGuiApplication.clipboard().mimeData()
    assert copied.text().startswith("Feature\tPer\tOdds ratio\t")
    assert copied.html().count("<tr") == 7


def test_multinomial_equations_stand_side_by_side_and_the_baseline_switches(fitted):
    fitted.pick(fitted.named("targetPicker"), "grade")
    fitted.pick(fitted.sidebar.classes, "mild")
    frame = tables.clinic()
    terms = sm.add_constant(np.column_stack([frame.age, frame.dose, frame.ward == "North", frame.ward == "West"]))
    expected = sm.MNLogit(frame.grade.map({"mild": 0, "grave": 1, "moderate": 2}).to_numpy(), terms).fit(disp=False)
    age = fitted.odds()["age"]
    assert [age[f"{label} vs mild: p"].value for label in ("grave", "moderate")] == pytest.approx(
        expected.pvalues[1], rel=1e-5
    )
    page = fitted.page("Model")
    assert sum(int(page.confusion.matrix.item(down, across).text()) for down in range(3) for across in range(3)) == 600
    fitted.pick(page.cutoff.focus, "moderate")
    assert f"of {(frame.grade == 'moderate').sum()} moderate" in page.cutoff.words.text()
    fitted.click(page.odds.every_pair)
    assert "moderate vs grave: p" in fitted.odds()["age"]


@pytest.mark.parametrize("sample", SAMPLES, ids=lambda sample: sample.title)
def test_a_sample_opens_ready_to_read(user, sample):
    user.click(user.window.welcome.tiles[sample.title])
    assert user.window.workspace.current == "Model"
    assert len(user.odds()) >= 3
    assert not user.document.has_unsaved_work
    assert [notice.code for notice in user.document.notices] == (["separation"] if sample.descent else [])


def test_a_file_opens_by_dropping_and_then_from_the_recent_list(user, clinic):
    contents = QMimeData()
    contents.setUrls([QUrl.fromLocalFile(str(clinic))])
    for kind in (QDragEnterEvent, QDropEvent):
        QApplication.sendEvent(
            user.window,
            kind(
                QPointF(50, 50),
                Qt.DropAction.CopyAction,
                contents,
                Qt.MouseButton.LeftButton,
                Qt.KeyboardModifier.NoModifier,
            ),
        )
    user.settle()
    assert user.document.work.table.rows == 600
    user.leave()
    user.arrive()
    user.click("clinic.csv")
    assert user.page("Data").rows.model().rowCount() == 600


@pytest.mark.parametrize(
    ("content", "cause"), [(b"", "is empty"), (bytes(range(256)) * 9, "binary"), (b"x,y\n", "no rows")]
)
def test_a_bad_file_is_explained_and_the_work_stays(fitted, content, cause):
    (path := fitted.folder / "bad.csv").write_bytes(content)
    fitted.open(path)
    assert "bad.csv" in fitted.banners()
    assert cause in fitted.banners()
    assert fitted.document.fresh_result.dataset.name == "clinic.csv"


def test_an_impossible_choice_is_explained_and_the_last_result_is_dimmed(fitted):
    fitted.pick(fitted.named("targetPicker"), "weight")
    assert "continuous" in fitted.banners()
    assert fitted.page("Model").odds.panel.is_dimmed
    assert "Out of date" in fitted.window.workspace.state.text()
    fitted.keys("Ctrl+Z")
    assert not fitted.page("Model").odds.panel.is_dimmed
    fitted.click(fitted.sidebar.features.none)
    assert "no features" in fitted.banners()


def test_an_unexpected_error_is_logged_and_shown_and_the_window_lives(fitted, monkeypatch, caplog):
    fitted.expects_an_error = True
    with monkeypatch.context() as patch:
        patch.setattr("engine.analysis.train", lambda *_: 1 / 0)
        fitted.click(fitted.named("trainButton"))
    assert "ZeroDivisionError" in fitted.banners()
    assert caplog.records[0].exc_info
    fitted.click(fitted.named("trainButton"))
    assert not fitted.banners()
    assert fitted.document.fresh_result


def test_names_that_look_like_markup_stay_text(user):
    frame = tables.clinic().rename(columns={"age": "age<b>30", "dose": "R&D"})
    user.open(tables.write(frame, user.folder / "<i>.csv"), "relapse")
    assert {"age<b>30", "R&D"} <= set(user.odds())
    footer = user.page("Model").odds.panel.footer
    assert "age<b>30" in footer.text()
    assert footer.textFormat() == Qt.TextFormat.PlainText
    assert "age&lt;b&gt;30" in user.feature("age<b>30").toolTip(0)
