"""The window: start-up, and its longest pause during each job at three million rows."""

import os
import tempfile
import time
from contextlib import contextmanager

os.environ.setdefault("QT_QPA_PLATFORM", "xcb" if os.environ.get("DISPLAY") else "offscreen")
os.environ["XDG_CONFIG_HOME"] = os.environ["XDG_DATA_HOME"] = tempfile.mkdtemp()

import numpy as np
import pytest
from PySide6.QtCore import Qt, QTimer, qInstallMessageHandler
from PySide6.QtWidgets import QApplication

from gui.app import finish_starting, start_application
from gui.pages import PAGES
from tests.benchmarks.tables import mixed_csv
from tests.benchmarks.timing import row, run_process
from tests.gui import tables
from tests.gui.user import User, breathe

# Both processes end as soon as their window has been drawn.
UNTIL_DRAWN = """
import os
from PySide6 import QtWidgets
def show(window, show=QtWidgets.QMainWindow.show):
    show(window)
    window.grab()
    os._exit(0)
QtWidgets.QMainWindow.show = show
"""
OURS = UNTIL_DRAWN + "import main\nmain.main()"
EMPTY = UNTIL_DRAWN + (
    "import pyqtgraph as pg\npg.mkQApp()\nw = "
    "QtWidgets.QMainWindow()\nw.setCentralWidget(pg.PlotWidget())\nw.resize(1366, 740)\nw.show()"
)


@contextmanager
def pauses(name):
    beats, timer = [time.perf_counter()], QTimer(interval=2, timerType=Qt.TimerType.PreciseTimer)
    timer.timeout.connect(lambda: beats.append(time.perf_counter()))
    timer.start()
    yield
    timer.stop()
    beats.append(time.perf_counter())
    row(f"Longest pause: {name}", f"{1000 * np.diff(beats).max():.0f} ms", f"in {beats[-1] - beats[0]:.1f} s")


def frames(user, name, plot):
    moments = []

    def draw():
        QApplication.processEvents()
        moments.append(time.perf_counter())

    user.drag(plot, [(x, 0) for x in np.linspace(plot.chart.x.low, plot.chart.x.high, 80)[5:-5]], draw)
    row(
        f"A frame of a drag: {name}",
        f"{1000 * np.median(np.diff(moments)):.1f} ms",
        f"95th percentile {1000 * np.quantile(np.diff(moments), 0.95):.1f} ms",
    )


def interruption(user, name, start, wait, stop):
    start()
    breathe(wait)
    assert not user.document.jobs.is_idle, name
    started = time.perf_counter()
    stop()
    user.until(lambda: user.document.jobs.is_idle or user.document.fresh_result)
    row(name, f"{1000 * (time.perf_counter() - started):.0f} ms")
    user.settle()


def run(folder):
    ours, empty = (min(run_process("-c", code)[0] for _ in range(5)) for code in (OURS, EMPTY))
    row("Start-up", f"{ours / empty:.2f}× the time", f"{ours:.2f} s against an empty pyqtgraph window {empty:.2f} s")

    path, application = mixed_csv(folder, 3_000_000), QApplication(["bench"])
    start_application()
    qInstallMessageHandler(lambda *_: None)  # the offscreen platform remarks on every resize
    user = User(folder, pytest.MonkeyPatch())
    finish_starting(user.window, None)
    user.settle()
    document = user.document
    user.open(small := tables.write(tables.clinic(10_000), folder / "small.csv"), "relapse")
    frames(user, "10,000 rows", user.named("cutoffPlot"))
    interruption(user, "Cancel while opening", lambda: user.window.choose(path), 700, document.cancel_jobs)
    with pauses("opening"):
        user.open(path)
    with pauses("sorting"):
        user.click_header(user.page("Data").rows, 2)
    with pauses("fitting and validating"):
        user.pick(user.named("targetPicker"), "y")
    frames(user, "3,000,000 rows", user.named("cutoffPlot"))
    for name in PAGES:
        with pauses(f"the {name} page"):
            user.page(name)
    frames(user, "3,000,000 rows, with the curves", user.page("Evaluate").cutoff.plot)
    with pauses("scoring"):
        user.command("Score a file…", path)
        user.next_path = folder / "scored.csv"
        user.click(user.page("Predict").scoring.save)
    with pauses("saving"):
        user.command("Save project", folder / "large.logitlab")
    user.page("Model")
    interruption(user, "Stop while fitting", document.train, 300, user.window.stop)

    user.open(small, "relapse")
    user.pick(user.option("training.optimizer"), "Gradient descent")
    user.type(user.option("training.batch_size"), "1")
    user.type(user.option("training.epochs"), "20")
    user.pick(user.sidebar.validation.scheme, "None")
    controls = user.page("Training").controls
    with pauses("a row-by-row run, with every view live"):
        user.click(controls.run)
    user.leave()
    application.processEvents()
