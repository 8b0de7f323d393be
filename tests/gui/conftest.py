import gc
import os
import threading

os.environ.setdefault("QT_QPA_PLATFORM", "offscreen")

import pytest
from PySide6.QtCore import QEvent, QSettings

from gui import preferences
from gui.app import start_application
from tests.gui import tables
from tests.gui.user import User


@pytest.fixture(scope="session")
def application(qapp, tmp_path_factory):
    QSettings.setDefaultFormat(QSettings.Format.IniFormat)
    QSettings.setPath(QSettings.Format.IniFormat, QSettings.Scope.UserScope, str(tmp_path_factory.mktemp("settings")))
    return start_application()


@pytest.fixture
def user(application, qtbot, tmp_path, monkeypatch, caplog):
    """A window, and the means to use it. A test fails if it logs an error or leaves a thread or a window behind."""
    if QSettings().contains("theme") or QSettings().contains("zoom"):
        QSettings().clear()
        preferences.apply_look()
    QSettings().clear()
    (data := tmp_path / "app data").mkdir()
    monkeypatch.setattr(preferences, "data_folder", lambda: data)
    threads = set(threading.enumerate())
    person = User(tmp_path, monkeypatch)
    yield person
    person.leave()
    application.sendPostedEvents(None, QEvent.Type.DeferredDelete)
    gc.collect()
    assert not [thread for thread in set(threading.enumerate()) - threads if not thread.name.startswith("engine")]
    assert not [widget for widget in application.topLevelWidgets() if widget.isVisible()]
    assert person.expects_an_error or not caplog.get_records("call")


@pytest.fixture
def clinic(tmp_path):
    return tables.write(tables.clinic(), tmp_path / "clinic.csv")


@pytest.fixture
def fitted(user, clinic):
    """The clinic's table, with relapse predicted from age, dose and ward."""
    user.open(clinic, "relapse")
    user.click(user.window.workspace.sidebar.features.none)
    for name in ("age", "dose", "ward"):
        user.tick(name)
    return user
