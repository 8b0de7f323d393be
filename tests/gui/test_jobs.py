"""Superseding, cancelling and closing, gated by events and not by sleeps."""

import threading

import pytest

from engine import analysis
from engine.base.progress import report
from gui.samples import WINE


@pytest.fixture
def gate(monkeypatch):
    """Holds the next call of an engine function until it is opened.

    A cancelled job leaves by itself if it `listens`.
    """

    def hold(name, listens=False):
        entered, opened, original = threading.Event(), threading.Event(), getattr(analysis, name)

        def held(*arguments):
            if entered.is_set():
                return original(*arguments)
            outcome = original(*arguments)
            entered.set()
            while not opened.wait(0.002):
                if listens:
                    report()
            return outcome

        monkeypatch.setattr(analysis, name, held)
        return entered, opened

    return hold


def test_a_superseded_result_is_dropped_even_if_it_arrives_last(fitted, gate):
    entered, opened = gate("train")
    fitted.pick(fitted.sidebar.classes, "No", waits=False)
    fitted.until(entered.is_set)
    assert fitted.window.workspace.page("Model").odds.panel.is_dimmed
    fitted.pick(fitted.named("targetPicker"), "grade", waits=False)
    fitted.until(lambda: fitted.document.fresh_result)
    opened.set()
    fitted.settle()
    assert fitted.document.fresh_result.model.target == "grade"


def test_the_table_comes_first_and_the_folds_follow(fitted, gate):
    entered, opened = gate("validate")
    fitted.pick(fitted.sidebar.classes, "No", waits=False)
    page = fitted.window.workspace.page("Model")
    fitted.until(lambda: entered.is_set() and not page.odds.panel.is_dimmed)
    assert page.cutoff.panel.subtitle.text() == "training rows · validating…"
    opened.set()
    fitted.settle()
    assert page.cutoff.panel.subtitle.text() == "cross-validated rows"


def test_a_slow_job_shows_progress_and_can_be_cancelled(fitted, gate):
    gate("validate", listens=True)
    fitted.pick(fitted.sidebar.classes, "No", waits=False)
    fitted.until(fitted.window.status.cancel.isVisible)
    fitted.click(fitted.window.status.cancel)
    assert "not validated" in fitted.page("Model").cutoff.panel.subtitle.text()
    fitted.click(fitted.named("trainButton"))
    assert fitted.document.evaluation.validated


def test_stopping_an_exact_fit_leaves_the_last_result_out_of_date(fitted, gate):
    entered, _ = gate("train", listens=True)
    fitted.pick(fitted.sidebar.classes, "No", waits=False)
    fitted.until(entered.is_set)
    fitted.click(fitted.named("stopButton"))
    assert fitted.window.workspace.state.text() == "Out of date: press Train"
    assert fitted.document.result.model.event == "Yes"


def test_opening_another_file_and_closing_in_mid_run_are_safe(fitted, gate):
    entered, _ = gate("train", listens=True)
    fitted.click(fitted.named("trainButton"), waits=False)
    fitted.until(entered.is_set)
    fitted.command(WINE.title)
    assert fitted.document.fresh_result.model.target == "cultivar"
    entered, _ = gate("train", listens=True)
    fitted.click(fitted.named("trainButton"), waits=False)
    fitted.until(entered.is_set)
    assert fitted.window.close()
    assert fitted.document.jobs.is_idle


def test_a_hidden_page_computes_nothing(fitted, monkeypatch):
    fitted.page("Diagnose")
    fitted.page("Model")
    calls = []
    monkeypatch.setattr(analysis, "details", lambda result: calls.append(result) or analysis.Details())
    fitted.tick("visits")
    assert not calls
    fitted.page("Diagnose")
    assert calls == [fitted.document.result]
