import numpy as np
import pytest

from tests.gui import tables


def test_tests_and_influence_agree_with_statsmodels_and_a_row_can_be_left_out(fitted):
    page, full = fitted.page("Diagnose"), tables.oracle("age + dose + ward")
    tests = {row.key: row.cells[1].value for row in page.tests.table.rows}
    assert tests["ward"] == pytest.approx(2 * (full.llf - tables.oracle("age + dose").llf))
    assert "[ward = West]" in page.equation.toPlainText()
    assert all(page.cards[name].footer.text() for name in ("tests", "residuals", "linearity", "influence"))
    influence = full.get_influence()
    row = int(np.argsort(influence.cooks_distance[0])[-2])
    fitted.drag(page.influence, [(influence.hat_matrix_diag[row], influence.cooks_distance[0][row])])
    fitted.click(page.drop)
    without = tables.oracle("age + dose + ward", tables.clinic().drop(index=row))
    assert fitted.document.fresh_result.figures.log_likelihood == pytest.approx(without.llf)


def test_a_bent_feature_is_offered_a_curve(user):
    frame = tables.clinic()[["age"]]
    frame["relapse"] = np.where(
        np.random.default_rng(1).logistic(size=600) < ((frame.age - 55) / 14) ** 2 - 2, "Yes", "No"
    )
    user.open(tables.write(frame, user.folder / "bent.csv"), "relapse")
    user.click(user.page("Diagnose").curve)
    odds = user.page("Model").odds
    user.pick(odds.kind, "Curve: age")
    assert "the effect is curved" in odds.panel.footer.text()


def test_a_leak_is_named_and_one_click_removes_it(user):
    frame = tables.clinic()[["age", "dose", "relapse"]]
    frame["readmitted"] = 1 * ((frame.relapse == "Yes") & (frame.index % 2 == 0))
    user.open(tables.write(frame, user.folder / "leak.csv"), "relapse")
    assert "readmitted gives the answer away" in user.banners()
    assert "Firth" in user.page("Model").odds.panel.subtitle.text()
    assert " to " in user.odds()["readmitted"]["95% interval"].text
    user.pick(user.option("method"), "Maximum likelihood")
    assert user.odds()["readmitted"]["Odds ratio"].text == "not estimable"
    user.click("Remove “readmitted”")
    assert not user.banners()


def test_the_table_for_a_paper_has_counts_and_crude_ratios(fitted):
    fitted.pick(fitted.page("Model").odds.kind, "Crude and adjusted")
    west, frame = fitted.odds()["ward: West"], tables.clinic()
    assert west["Rows"].value == (frame.ward == "West").sum()
    assert west["Crude: Odds ratio"].value == pytest.approx(np.exp(tables.oracle("ward").params["ward[T.West]"]))
