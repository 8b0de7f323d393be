import gc
import shutil
import weakref

from PySide6.QtCore import QEvent
from PySide6.QtWidgets import QApplication

from engine.output.project import load_scorer
from gui import preferences
from gui.dialogs.files import Button
from gui.pages import PAGES


def test_a_project_opens_to_the_same_numbers_without_its_source(fitted, clinic):
    fitted.keys("Ctrl+P")
    fitted.tick("visits")
    fitted.pick(fitted.page("Model").cutoff.goal, "Least cost")
    before = fitted.odds(), fitted.document.cutoff
    fitted.next_path = fitted.folder / "work"
    fitted.keys("Ctrl+S")
    assert "holds all the rows" in fitted.window.status.currentMessage()
    assert not fitted.window.isWindowModified()
    clinic.unlink()
    fitted.leave()
    fitted.arrive()
    fitted.open(fitted.folder / "work.logitlab")
    assert (fitted.odds(), fitted.document.cutoff) == before
    assert [pin.name for pin in fitted.document.current_pins] == ["Model A"]
    assert not fitted.questions


def test_unsaved_work_is_asked_about_and_closing_waits_for_the_save(fitted):
    fitted.answer = Button.Cancel
    assert not fitted.window.close()
    fitted.answer, fitted.next_path = Button.Save, fitted.folder / "kept.logitlab"
    fitted.window.close()
    fitted.until(lambda: not fitted.window.isVisible())
    assert fitted.next_path.exists()
    assert len(fitted.questions) == 2


def test_a_failed_save_keeps_the_window_open(fitted):
    fitted.answer, fitted.next_path = Button.Save, fitted.folder / "no such folder" / "kept.logitlab"
    fitted.window.close()
    fitted.settle()
    assert fitted.window.isVisible()
    assert "could not be written" in fitted.banners()


def test_choices_are_offered_back_after_a_crash_from_a_file_with_no_rows(fitted):
    folder, before = preferences.data_folder(), fitted.odds()
    fitted.until(
        lambda: any('"ward"' in path.read_text() and "visits" not in path.read_text() for path in folder.glob("*.json"))
    )
    [kept] = folder.glob("*.json")
    assert "clinic.csv" in kept.read_text()
    assert kept.stat().st_size < 4000
    shutil.copy(kept, folder / "recovery-crashed.json")
    fitted.leave()
    fitted.arrive()
    fitted.answer = Button.Yes
    fitted.window.session.offer_recovery()
    fitted.settle()
    assert fitted.odds() == before
    assert fitted.document.has_unsaved_work
    assert not (folder / "recovery-crashed.json").exists()


def test_a_goal_is_met_in_the_saved_model_even_if_no_page_has_shown_it(fitted):
    fitted.pick(fitted.page("Model").cutoff.goal, "Catch at least 90%")
    fitted.page("Data")
    fitted.tick("dose")
    fitted.command("Save project", path := fitted.folder / "goal.logitlab")
    fitted.page("Model")
    assert load_scorer(path).recipe.cutoff == fitted.document.cutoff < 0.4


def test_a_value_still_being_typed_is_saved(fitted):
    fitted.focus()
    fitted.type(fitted.named("cutoffValue"), "0.2", enters=False)
    fitted.next_path = fitted.folder / "typed.logitlab"
    fitted.keys("Ctrl+S")
    assert load_scorer(fitted.next_path).recipe.cutoff == 0.2


def test_training_after_a_save_is_unsaved_work(fitted):
    fitted.pick(fitted.option("training.optimizer"), "Adam")
    fitted.command("Save project", fitted.folder / "untrained.logitlab")
    assert not fitted.document.has_unsaved_work
    fitted.click(fitted.named("trainButton"))
    assert fitted.document.has_unsaved_work


def test_a_source_that_has_changed_is_not_slipped_in_by_reading_it_again(fitted, clinic):
    clinic.write_text("".join(clinic.read_text().splitlines(keepends=True)[:100]))
    fitted.keys("Ctrl+I")
    fitted.click(fitted.dialog().confirm)
    assert "has changed since it was opened" in fitted.banners()
    assert fitted.document.fresh_result.rows.total == 600


def test_a_misread_file_is_opened_with_other_options_only_after_asking(fitted):
    (path := fitted.folder / "inches.csv").write_text('size,fits,n\n"5 pipe,Yes,1\n6 pipe,No,2\n7 pipe,No,3\n')
    fitted.open(path)
    fitted.click("Import options…")
    fitted.click(fitted.dialog().switches["quotes"])
    fitted.click(fitted.dialog().confirm)
    assert len(fitted.questions) == 2
    assert fitted.document.work.table.rows == 3


def test_a_table_is_let_go_once_another_is_opened(fitted, clinic):
    table = weakref.ref(fitted.document.work.dataset["age"])
    fitted.drag(fitted.named("cutoffPlot"), [(0.5, 0), (0.4, 0), (0.3, 0)])
    fitted.keys("Ctrl+Z")
    fitted.tick("dose")
    for name in PAGES:
        fitted.page(name)
    fitted.open(clinic)
    QApplication.sendPostedEvents(None, QEvent.Type.DeferredDelete)
    gc.collect()
    assert table() is None
