import numpy as np
import pytest

from gui.plots.chart import Segments
from tests.gui import tables


@pytest.fixture
def descending(fitted):
    fitted.pick(fitted.option("training.optimizer"), "Gradient descent")
    return fitted


def last_step(user):
    live = user.document.trainer.live
    return (live.trace() if live else user.document.result.fit.trace).states[-1].step


def test_descent_waits_for_train_and_then_reaches_the_exact_answer(descending):
    assert descending.window.workspace.state.text() == "Out of date: press Train"
    descending.click(descending.named("trainButton"))
    expected = tables.oracle("age + dose + ward")
    assert descending.odds()["dose"]["Coefficient"].value == pytest.approx(expected.params["dose"], rel=1e-3)
    assert descending.odds()["dose"]["p"].text


def test_the_loss_grows_on_screen_and_stop_keeps_what_was_learned(descending):
    descending.type(descending.option("training.learning_rate"), "0.001")
    descending.document.trainer.speed = "steady"
    descending.click(descending.named("trainButton"), waits=False)
    plot = descending.named("lossPlot")
    for points in (2, 5):
        descending.until(lambda: "step " in descending.window.workspace.page("Model").loss.panel.subtitle.text())
        descending.until(lambda: len(plot.listDataItems()[-1].getData()[0]) >= points)  # noqa: B023
    descending.click(descending.named("stopButton"))
    dose = descending.odds()["dose"]
    assert dose["Coefficient"].value > 0
    assert not dose["p"].text
    assert "no p-values" in descending.banners()


def test_step_pause_resume_and_train_further(descending):
    descending.type(descending.option("training.epochs"), "6")
    controls = descending.page("Training").controls
    descending.click(controls.step)
    for expected in (1, 2):
        descending.click(controls.step)
        descending.until(lambda: last_step(descending) == expected)  # noqa: B023
    assert controls.run.text() == "Resume"
    descending.click(controls.run)
    assert last_step(descending) == 6
    descending.click(controls.further)
    carried_on = descending.document.fresh_result
    descending.type(descending.option("training.epochs"), "12")
    descending.click(controls.run)
    assert carried_on is not descending.document.result
    np.testing.assert_array_equal(carried_on.model.coefficients, descending.document.result.model.coefficients)


def test_every_view_follows_the_slider_and_the_boundary_follows_the_cutoff(descending):
    page = descending.page("Training")
    descending.click(page.controls.run)

    def boundary():
        return np.mean(next(mark for mark in page.plots["Boundary"].chart.marks if isinstance(mark, Segments)).x0)

    at_half = boundary()
    descending.document.move_cutoff(0.2)
    assert boundary() < at_half
    page.rewind.setFocus()
    descending.keys("Home")
    assert page.cards["Loss"].subtitle.text() == "0.69315"
    assert all(len(mark.x) == 1 for mark in page.plots["Weights"].chart.marks if mark.name)
    assert page.plots["Surface"].chart.marks


def test_a_sweep_overlays_rates_and_its_best_run_becomes_the_model(descending):
    page = descending.page("Training")
    descending.click(page.runs.sweep)
    outcomes = [row.cells[-1].text for row in page.runs.table.table.rows]
    assert {"too slow", "recommended", "unstable"} <= set(outcomes)
    assert sum("rate" in getattr(mark, "name", "") for mark in page.plots["Loss"].chart.marks) >= 3
    descending.click_cell(page.runs.table, outcomes.index("recommended"), 2)
    descending.click(page.runs.adopt)
    best = next(run for run in descending.document.trainer.runs if run.verdict == "recommended")
    assert descending.document.fresh_result is best.result


def test_a_bad_rate_is_shown_and_explained(descending):
    descending.click(descending.option("training.standardize"))
    descending.type(descending.option("training.learning_rate"), "1")
    descending.click(descending.named("trainButton"))
    assert "too high" in descending.banners()
    assert descending.named("lossPlot").listDataItems()[-1].getData()[1].max() > 0.7


def test_row_by_row_on_squared_error_is_not_overlaid_on_log_loss(descending):
    descending.pick(descending.option("training.loss"), "Squared error")
    descending.type(descending.option("training.batch_size"), "1")
    descending.type(descending.option("training.epochs"), "2")
    page = descending.page("Training")
    descending.click(page.controls.run)
    assert last_step(descending) == 1200
    assert "squared" in page.plots["Loss"].chart.y.label
    assert [run.result for run in page.runs.overlaid] == [descending.document.result]
