import pytest
from sklearn.metrics import roc_auc_score

from tests.gui import tables


def figures(page):
    return {row.key: row.cells for row in page.metrics.table.rows}


def test_a_goal_is_kept_across_refits_until_the_line_is_dragged(fitted):
    page = fitted.page("Evaluate")
    fitted.pick(page.cutoff.goal, "Catch at least 90%")
    assert 0.9 <= figures(page)["Sensitivity"][1].value < 0.91
    assert "same rows" in page.cutoff.panel.footer.text()
    low, high = fitted.document.reading.band
    assert low <= fitted.document.cutoff <= high
    fitted.tick("dose")
    fitted.type(page.cutoff.amount, "80")
    assert 0.8 <= figures(page)["Sensitivity"][1].value < 0.82
    fitted.drag(page.cutoff.plot, [(0.7, 0), (0.6, 0)])
    assert fitted.document.work.decision.goal is None


def test_training_figures_stand_beside_validated_ones(fitted):
    expected = tables.oracle("age + dose + ward")
    _, validated, _, training = figures(fitted.page("Evaluate"))["AUC"]
    assert training.value == pytest.approx(roc_auc_score(expected.model.endog, expected.predict()))
    assert validated.value < training.value


def test_dragging_a_curve_moves_the_one_cutoff(fitted):
    page = fitted.page("Evaluate")
    fitted.drag(page.panels["ROC, precision"].plots["roc"], [(0.3, 0.7), (0.7, 0.97)])
    assert figures(page)["Sensitivity"][1].value > 0.9
    fitted.tab(page.tabs, 2)
    fitted.drag(page.panels["Metrics, cost"].plots["cost"], [(0.5, 0), (0.7, 0)])
    assert page.cutoff.value.value() == pytest.approx(0.7, abs=0.01)


def test_a_cell_of_the_matrix_lists_its_rows(fitted):
    matrix = fitted.page("Model").cutoff.matrix
    fitted.click_cell(matrix, 0, 0)
    rows = fitted.dialog().view.model()
    assert rows.rowCount() == int(matrix.item(0, 0).text())
    assert float(rows.index(0, 0).data()) < 0.5
    assert rows.index(0, rows.columnCount() - 1).data() == "Yes"


def test_the_real_event_rate_changes_precision_and_not_odds_ratios(fitted):
    before, page = fitted.odds()["dose"]["Odds ratio"], fitted.page("Evaluate")
    fitted.type(page.cutoff.value, "0.05")
    fitted.type(page.event_rate, "2")
    found = figures(page)
    caught, alarms = 0.02 * found["Sensitivity"][1].value, 0.98 * (1 - found["Specificity"][1].value)
    assert found["Precision"][1].value == pytest.approx(caught / (caught + alarms))
    fitted.page("Model")
    assert fitted.odds()["dose"]["Odds ratio"] == before


def test_a_holdout_after_a_date_draws_its_loss_and_chooses_the_cutoff_fairly(fitted):
    choice, frame = fitted.sidebar.validation, tables.clinic()
    fitted.pick(choice.scheme, "Hold out after")
    fitted.type(choice.after, "2024-07-31")
    expected = tables.oracle("age + dose + ward", frame[frame.seen <= "2024-07-31"])
    assert fitted.odds()["dose"]["Coefficient"].value == pytest.approx(expected.params["dose"])
    assert len(fitted.named("lossPlot").listDataItems()) == 2
    panel = fitted.page("Model").cutoff
    fitted.pick(panel.goal, "Best F1")
    assert "out-of-fold" in panel.panel.footer.text()


def test_a_column_that_makes_the_folds_is_no_feature_until_it_is_freed(fitted):
    choice = fitted.sidebar.validation
    fitted.pick(choice.scheme, "Folds from")
    fitted.pick(choice.column, "ward")
    assert "ward: West" not in fitted.odds()
    fitted.pick(choice.scheme, "5-fold")
    assert fitted.document.fresh_result.spec.features == ("age", "dose", "ward")


def test_pinned_models_are_compared_only_on_the_same_rows(fitted):
    page = fitted.page("Evaluate")
    fitted.tab(page.tabs, 5)
    compare = page.panels["Compare models"]
    fitted.click(compare.pin)
    fitted.tick("dose")
    gain = 2 * (tables.oracle("age + dose + ward").llf - tables.oracle("age + ward").llf)
    assert f"χ² = {gain:.2f} on 1 df" in " ".join(compare.fits.table.notes)
    assert [mark.name for mark in compare.plot.chart.marks if mark.name] == ["Model A", "Current"]
    fitted.tick("weight")
    assert "other rows" in " ".join(compare.fits.table.notes)


def test_more_classes_get_figures_for_each(fitted):
    fitted.pick(fitted.named("targetPicker"), "grade")
    page = fitted.page("Evaluate")
    fitted.tab(page.tabs, 4)
    rows = page.panels["Classes"].table.table.rows
    assert {row.key: row.cells[1].value for row in rows[:3]} == tables.clinic().grade.value_counts().to_dict()


def test_the_real_event_rate_follows_a_change_of_event(fitted):
    page = fitted.page("Evaluate")
    fitted.type(page.event_rate, "2")
    fitted.pick(fitted.sidebar.classes, "No")
    assert page.event_rate.value == 98
