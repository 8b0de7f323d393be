import shutil

from gui import preferences
from gui.dialogs.files import Button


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
