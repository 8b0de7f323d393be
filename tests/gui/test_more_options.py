"""Each of the folded-away models, chosen in the sidebar, held against an oracle, and then shown on every page."""

import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm
import statsmodels.formula.api as smf
from sklearn.linear_model import LogisticRegression
from statsmodels.miscmodels.ordinal_model import OrderedModel

from gui.pages import PAGES
from tests.gui import tables


def visit_every_page_and_save(user):
    for name in PAGES:
        page = user.page(name)
        for at in range(page.tabs.count()) if name == "Evaluate" else ():
            user.tab(page.tabs, at)
            page.grab()
        page.grab()
    assert user.window.workspace.page("Predict").chance.text().endswith("%")
    before = user.document.fresh_result.model.estimates
    user.command("Save project", path := user.folder / "saved.logitlab")
    user.open(path)
    np.testing.assert_allclose(user.document.fresh_result.model.estimates, before, rtol=1e-9)


def test_an_interaction_is_read_within_each_level(fitted):
    fitted.click(fitted.more().add_interaction)
    fitted.pick(fitted.dialog().second, "ward")
    fitted.click(fitted.dialog().confirm)
    expected = tables.oracle("age * ward + dose").params
    [in_west] = [row for name, row in fitted.odds().items() if name.startswith("age") and "ward = West" in name]
    assert in_west["Coefficient"].value == pytest.approx(expected["age"] + expected["age:ward[T.West]"])
    visit_every_page_and_save(fitted)


def test_a_spline_and_a_log(fitted):
    fitted.use("age", "Curve")
    fitted.use("dose", "Logarithm")
    low, first, second, high = np.quantile(tables.clinic().age, [0, 1 / 3, 2 / 3, 1])
    expected = tables.oracle(
        f"cr(age, knots=({first}, {second}), lower_bound={low}, upper_bound={high}, "
        "constraints='center') + np.log(dose) + ward"
    )
    assert fitted.document.result.figures.log_likelihood == pytest.approx(expected.llf)
    assert fitted.odds()["dose"]["Odds ratio"].value == pytest.approx(2 ** expected.params["np.log(dose)"])
    visit_every_page_and_save(fitted)


def test_counts_equal_the_expanded_table(fitted):
    fitted.pick(fitted.more().weights, "visits")
    frame = tables.clinic()
    expected = tables.oracle("age + dose + ward", frame.loc[frame.index.repeat(frame.visits)].reset_index())
    assert fitted.odds()["dose"]["Std. error"].value == pytest.approx(expected.bse["dose"])
    assert not fitted.more().trials.isEnabled()
    visit_every_page_and_save(fitted)


def test_events_out_of_trials(user):
    random = np.random.default_rng(2)
    lots = pd.DataFrame({"heat": random.uniform(150, 200, 60).round(), "made": random.integers(300, 900, 60)})
    lots["defects"] = random.binomial(lots.made, 1 / (1 + np.exp(10 - 0.045 * lots.heat)))
    user.open(tables.write(lots, user.folder / "lots.csv"), "defects")
    user.click("It counts events…")
    user.choose_in_menu("out of made")
    assert user.more().trials.value == "made"
    expected = smf.glm("defects + I(made - defects) ~ heat", lots, family=sm.families.Binomial()).fit()
    assert user.odds()["heat"]["Std. error"].value == pytest.approx(expected.bse["heat"], rel=1e-5)
    visit_every_page_and_save(user)


def test_an_ordered_target(fitted):
    fitted.pick(fitted.named("targetPicker"), "grade")
    fitted.click(fitted.more().ordered)
    for _ in range(2):
        fitted.click("Move down")
    fitted.click(fitted.dialog().confirm)
    frame = tables.clinic()
    terms = np.column_stack([frame.age, frame.dose, frame.ward == "North", frame.ward == "West"])
    expected = OrderedModel(frame.grade.map({"mild": 0, "moderate": 1, "grave": 2}), terms, distr="logit").fit(
        method="newton", disp=False
    )
    assert fitted.odds()["age"]["Coefficient"].value == pytest.approx(expected.params.iloc[0], rel=1e-4)
    assert "Proportional odds" in fitted.page("Diagnose").cards["tests"].footer.text()
    lasso = fitted.option("penalty").model().item(2)
    assert not lasso.isEnabled()
    assert "ordered" in lasso.toolTip()
    visit_every_page_and_save(fitted)


def test_the_strength_of_a_penalty_is_dragged(fitted):
    fitted.pick(fitted.option("penalty"), "Ridge")
    steps = len(fitted.document.history.done)
    fitted.drag(fitted.page("Model").loss.path_plot, [(0, 0), (-0.5, 0), (-1, 0)])
    strength, frame = fitted.document.fresh_result.spec.strength, tables.clinic()
    assert strength == pytest.approx(0.1, rel=0.1)
    assert len(fitted.document.history.done) == steps + 1
    terms = np.column_stack([frame.age, frame.dose, frame.ward == "North", frame.ward == "West"])
    expected = LogisticRegression(C=1 / (600 * strength), tol=1e-10).fit(
        (terms - terms.mean(0)) / terms.std(0), frame.relapse
    )
    assert fitted.odds()["dose"]["Coefficient"].value == pytest.approx(
        expected.coef_[0, 1] / frame.dose.std(ddof=0), rel=1e-4
    )
    assert not fitted.odds()["dose"]["p"].text
    fitted.pick(fitted.option("penalty"), "Lasso")
    visit_every_page_and_save(fitted)


def test_filled_blanks_keep_every_row_and_are_marked_approximate(fitted):
    fitted.tick("weight")
    fitted.pick(fitted.option("missing"), "Fill in")
    frame = tables.clinic()
    expected = tables.oracle("age + dose + ward + weight", frame.fillna({"weight": frame.weight.median()}))
    assert fitted.odds()["weight"]["Coefficient"].value == pytest.approx(expected.params["weight"])
    assert "approximate" in fitted.page("Model").odds.panel.subtitle.text()
    visit_every_page_and_save(fitted)
