"""Starting up, and surviving errors."""

import importlib
import inspect
import os
import pkgutil
import subprocess
import sys

import pytest

import gui
from gui.widgets.guard import overrides_of
from resources import FOLDER

FAULTY_START = """
import sys
from PySide6.QtCore import QTimer
import gui.window, main
from gui.plots import view

view.paint_chart = lambda *_: [][0]
show = gui.window.Window.show

def watch(window, timer):
    if window.document.work and "IndexError" in window.message.label.text():
        timer.stop()
        print("still alive with", window.document.work.table.name)
        window.close()
    elif window.document.work:
        window.workspace.go_to("Model")

def shown(window):
    show(window)
    timer = QTimer(window, interval=20)
    timer.timeout.connect(lambda: watch(window, timer))
    timer.start()

gui.window.Window.show = shown
sys.exit(main.main())
"""


def python(*words, **variables):
    kept = {name: value for name, value in os.environ.items() if "DISPLAY" not in name and name != "QT_QPA_PLATFORM"}
    return subprocess.run(
        [sys.executable, *map(str, words)],
        env=kept | variables,
        cwd=FOLDER.parent,
        capture_output=True,
        text=True,
        timeout=120,
    )


@pytest.mark.skipif(sys.platform != "linux", reason="moves the user's folders by XDG variables")
def test_a_path_opens_and_an_error_while_painting_is_logged_and_survived(tmp_path):
    folders = {"XDG_CONFIG_HOME": str(tmp_path), "XDG_DATA_HOME": str(tmp_path)}
    done = python("-c", FAULTY_START, FOLDER / "samples" / "wine.csv", QT_QPA_PLATFORM="offscreen", **folders)
    assert (done.returncode, done.stdout) == (0, "still alive with wine.csv\n")
    assert "IndexError" in next(tmp_path.rglob("logitlab.log")).read_text()


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux can lack these")
def test_a_missing_display_or_library_is_explained():
    assert "no display" in python("main.py").stderr
    missing = "import sys, main; sys.modules['PySide6'] = None; sys.exit(main.main())"
    assert "sudo apt-get install libgl1" in python("-c", missing, DISPLAY=":77").stderr


def test_every_method_that_qt_calls_is_guarded():
    modules = [importlib.import_module(found.name) for found in pkgutil.walk_packages(gui.__path__, "gui.")]
    kinds = {
        kind
        for module in modules
        for _, kind in inspect.getmembers(module, inspect.isclass)
        if kind.__module__.startswith("gui.")
    }
    assert [
        (kind, name) for kind in kinds for name in overrides_of(kind) if not hasattr(vars(kind)[name], "__wrapped__")
    ] == []


def test_a_launcher_with_no_console_still_works():
    silent = "import sys, main; sys.stdout = sys.stderr = None; sys.exit(main.main())"
    assert python("-c", silent, "inspect", FOLDER / "samples" / "wine.csv").returncode == 0
