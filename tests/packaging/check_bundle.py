"""`make bundle` ends with these: the archive, unpacked elsewhere, with an empty environment and no network."""

import json
import os
import shutil
import subprocess
import sys
import time
from contextlib import contextmanager

import pandas as pd
import pyreadstat
import pytest

from resources import FOLDER
from resources.bundle.build import BUNDLE
from tests.gui import tables
from tests.packaging.job import do_the_job

MOST_PACKED_BYTES = 200e6
# A network namespace of its own has no interfaces. Only Linux has them.
OFFLINE = [shutil.which("unshare"), "--map-current-user", "--net"] if sys.platform == "linux" else []
BARE = {name: os.environ[name] for name in ("SYSTEMROOT",) if name in os.environ}


@pytest.fixture(scope="module")
def archive():
    return next(path for path in BUNDLE.parent.glob(f"{BUNDLE.name}.*") if path.is_file())


@pytest.fixture(scope="module")
def folder(archive, tmp_path_factory):
    place = tmp_path_factory.mktemp("bundle") / "a folder, 한글"
    shutil.unpack_archive(archive, place)
    return place / BUNDLE.name


@pytest.fixture
def run(folder, tmp_path):
    def running(*words):
        command = [*OFFLINE, folder / "logitlab", *words]
        done = subprocess.run(command, cwd=tmp_path, env=BARE, capture_output=True, timeout=120)
        assert done.returncode == 0, done.stderr
        return done.stdout.decode()

    return running


def test_it_is_small_and_carries_its_papers(archive, folder):
    assert archive.stat().st_size < MOST_PACKED_BYTES
    assert {"numpy", "pyarrow", "Qt.txt", "LGPL-3.txt", "Python.txt"} <= {
        path.name for path in (folder / "licences").iterdir()
    }


def test_the_command_does_the_main_job(run, tmp_path):
    do_the_job(run, tmp_path)


@pytest.mark.parametrize("name", ["table.xlsx", "table.parquet", "table.sav", "table.dta", "korean.csv"])
def test_each_reader_is_inside(run, tmp_path, name):
    frame = pd.DataFrame({"size": [1.5, 2.5, 3.5], "kind": ["가나다라", "마바사아", "가나다라"]})
    {
        "table.xlsx": lambda path: frame.to_excel(path, index=False),
        "table.parquet": frame.to_parquet,
        "table.sav": lambda path: pyreadstat.write_sav(frame, path),
        "table.dta": lambda path: pyreadstat.write_dta(frame, path),
        "korean.csv": lambda path: frame.to_csv(path, index=False, encoding="cp949"),
    }[name](tmp_path / name)
    size, kind = json.loads(run("inspect", name, "--json"))["columns"]
    assert (size["mean"], kind["levels"]) == (2.5, ["가나다라", "마바사아"])


@contextmanager
def running(*command, **options):
    with subprocess.Popen(command, **options) as process:
        try:
            yield process
        finally:
            process.terminate()


@pytest.mark.skipif(not (shutil.which("Xvfb") and shutil.which("xdotool")), reason="needs Xvfb and xdotool")
def test_the_window_does_the_main_job_by_keyboard(folder, run, tmp_path):
    def wait_for(condition):
        deadline = time.monotonic() + 60
        while not (found := condition()):
            assert time.monotonic() < deadline
            time.sleep(0.1)
        return found

    def xdotool(*words):
        return subprocess.run(["xdotool", *words], env=os.environ | places, capture_output=True, text=True).stdout

    def press(title, *keys):
        window = wait_for(lambda: xdotool("search", "--onlyvisible", "--name", title)).split()[-1]
        xdotool(
            "windowfocus",
            "--sync",
            window,
        )
        for key in keys:
            xdotool("sleep", "0.7", "key", key)

    def save_as(keys, title, name):
        press("clinic", keys)
        press(title, "ctrl+a")
        xdotool("type", "--delay", "50", name)  # the dialog opens in the home folder
        xdotool("key", "Return")
        wait_for((tmp_path / name).exists)

    tables.write(tables.clinic(), tmp_path / "clinic.csv")
    with running("Xvfb", "-displayfd", "1", "-screen", "0", "1366x768x24", stdout=subprocess.PIPE) as screen:
        places = {"DISPLAY": f":{int(screen.stdout.readline())}", "HOME": str(tmp_path)}
        with running(*OFFLINE, folder / "logitlab", tmp_path / "clinic.csv", env=places) as window:
            press("clinic", "End", *(f"ctrl+{page}" for page in range(1, 8)), "F1")
            press("manual", "Escape")
            save_as("ctrl+s", "Save the project", "clinic.logitlab")
            save_as("ctrl+r", "Export a report", "clinic.docx")
            press("clinic", "ctrl+q")
            assert window.wait(30) == 0
    assert not list(tmp_path.rglob("logitlab.log"))
    assert "Scored" in run("predict", "clinic.logitlab", "clinic.csv", "--output", "scored.csv")


def test_separation_is_found_with_the_solvers_inside(run):
    heart = FOLDER / "samples" / "heart_disease.csv"
    assert json.loads(run("fit", heart, "--target", "disease", "--json"))["method"] == "firth"
