"""Starting the application."""

import ctypes
import gc
import logging
import logging.handlers
import os
import sys
from functools import partial
from importlib import import_module
from pathlib import Path
from types import TracebackType
from typing import TYPE_CHECKING

from resources import FOLDER

if TYPE_CHECKING:
    from PySide6.QtWidgets import QApplication

    from gui.window import Window

COLLECTION_MILLISECONDS = 1_000
# The window needs the interpreter lock back many times a frame; Python's usual 5 ms wait for it adds up.
SWITCH_SECONDS = 0.0005


def launch(path: str | None) -> int:
    if problem := _why_no_window():
        print(problem, file=sys.stderr)
        return 1
    from PySide6.QtCore import QEvent, QTimer

    from gui.window import Window

    app = start_application()
    window = Window()
    _report_errors_in(window)
    window.show()
    QTimer.singleShot(0, window, lambda: finish_starting(window, path))
    status = app.exec()
    window.deleteLater()
    app.sendPostedEvents(None, QEvent.Type.DeferredDelete)
    return status


def _why_no_window() -> str | None:
    """On Linux, Qt aborts with a riddle when a system library or the display is missing."""
    if sys.platform != "linux":
        return None
    platform = os.environ.get("QT_QPA_PLATFORM") or ("wayland" if os.environ.get("WAYLAND_DISPLAY") else "xcb")
    if platform == "xcb" and not os.environ.get("DISPLAY"):
        return "Logit Lab found no display to open its window on. For the command line, run: logitlab --help"
    try:
        from PySide6 import QtWidgets

        for plugin in Path(QtWidgets.__file__).parent.glob(f"Qt/plugins/platforms/libq{platform}.so"):
            ctypes.CDLL(str(plugin))
    except (ImportError, OSError) as error:
        packages = " ".join((FOLDER / "debian-packages.txt").read_text(encoding="utf-8").split())
        return (
            f"Qt needs a system library that is missing ({error}).\nOn Debian or Ubuntu, "
            f"run:\n\n    sudo apt-get install {packages}\n"
        )
    return None


def start_application() -> "QApplication":
    from PySide6.QtCore import QTimer
    from PySide6.QtWidgets import QApplication

    from gui import preferences

    app = QApplication.instance()
    app = app if isinstance(app, QApplication) else QApplication(["logitlab"])
    app.setOrganizationName("LogitLab")
    app.setApplicationName("LogitLab")
    app.setDesktopFileName("logitlab")
    app.setStyle("Fusion")
    preferences.apply_look()
    sys.setswitchinterval(SWITCH_SECONDS)
    # Run on a worker, the cycle collector would destroy widgets there and crash. So only this thread collects.
    gc.disable()
    collector = QTimer(app, interval=COLLECTION_MILLISECONDS)
    collector.timeout.connect(_collect)
    collector.start()
    return app


def _collect() -> None:
    gc.collect(2 if gc.get_count()[2] >= 5 else 1)


def finish_starting(window: "Window", path: str | None) -> None:
    """What the first frame does not need is loaded once it has been drawn."""
    window.repaint()
    _ = window.workspace
    gc.freeze()
    if not window.session.offer_recovery(Path(path) if path else None) and path:
        window.choose(Path(path))
    window.document.jobs.start(
        "load", "Starting", _load_ahead, lambda _: window.workspace.build_ahead(), lambda _: None
    )


def _load_ahead() -> None:
    """Each of these would otherwise stall the window when it is first needed."""
    from engine.base.progress import report
    from gui.pages import PAGES

    for name in (
        "pandas",
        "clevercsv",
        "scipy.sparse",
        "scipy.special",
        *(f"gui.pages.{page.lower()}" for page in PAGES),
    ):
        report()
        import_module(name)


def _report_errors_in(window: "Window") -> None:
    from PySide6.QtCore import QTimer

    from gui import preferences
    from gui.jobs import explain, log
    from gui.window import LOG_NAME

    handler = logging.handlers.RotatingFileHandler(
        preferences.data_folder() / LOG_NAME, "a", 1_000_000, 1, "utf-8", delay=True
    )
    handler.setFormatter(logging.Formatter("%(asctime)s %(message)s"))
    log.addHandler(handler)

    def show(_kind: type[BaseException], error: BaseException, _trace: TracebackType | None) -> None:
        # Straight to the banner: telling the Document would refresh the very view that may have failed.
        window.document.message = explain(error)
        QTimer.singleShot(0, window, partial(window.message.say, window.document.message))

    sys.excepthook = show
