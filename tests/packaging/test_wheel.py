"""The wheel holds all that the product needs, away from the checkout."""

import os
import subprocess
import sys
import zipfile

import pytest
from hatchling.builders.wheel import WheelBuilder

from resources import FOLDER
from tests.packaging.job import do_the_job

# What an installer's launcher does, with the checkout out of reach.
LAUNCHER = """
import sys
from importlib.metadata import distributions
from pathlib import Path

site, checkout = sys.argv.pop(1), Path(sys.argv.pop(1))
sys.path[:] = [site, *(place for place in sys.path if Path(place).resolve() != checkout)]
main = next(distributions(path=[site])).entry_points["logitlab"].load()
"""
WINDOW = """
sys.path.insert(0, str(Path(site, "logitlab")))
from PySide6.QtCore import QTimer
import gui.window
from gui.samples import WINE

def step(window, timer):
    if window.document.work is None and not window.document.is_opening:
        window.choose(WINE)
    elif window.document.validated:
        timer.stop()
        window.show_manual()
        print(window.document.result.model.kind, window.manual.text.toPlainText().split()[0])
        window.close()

def shown(window, show=gui.window.Window.show):
    show(window)
    timer = QTimer(window, interval=20)
    timer.timeout.connect(lambda: step(window, timer))
    timer.start()

gui.window.Window.show = shown
"""


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    folder = tmp_path_factory.mktemp("site")
    with zipfile.ZipFile(
        next(WheelBuilder(str(FOLDER.parent)).build(directory=str(folder), versions=["standard"]))
    ) as wheel:
        wheel.extractall(folder)
    return folder


def launch(site, folder, *words, first=""):
    places = {"QT_QPA_PLATFORM": "offscreen", "XDG_CONFIG_HOME": str(folder), "XDG_DATA_HOME": str(folder)}
    command = [sys.executable, "-c", f"{LAUNCHER}{first}sys.exit(main())", site, FOLDER.parent, *words]
    done = subprocess.run(command, cwd=folder, env=os.environ | places, capture_output=True, timeout=120)
    assert done.returncode == 0, done.stderr
    return done.stdout.decode()


def test_only_one_name_goes_into_site_packages(site):
    assert [path.name for path in site.iterdir() if path.is_dir() and path.suffix != ".dist-info"] == ["logitlab"]


def test_the_command_does_the_main_job(site, tmp_path):
    do_the_job(lambda *words: launch(site, tmp_path, *words), tmp_path)


@pytest.mark.skipif(sys.platform != "linux", reason="moves the user's folders by XDG variables")
def test_the_window_fits_a_sample_and_finds_its_manual(site, tmp_path):
    assert launch(site, tmp_path, first=WINDOW) == "multinomial Model\n"
