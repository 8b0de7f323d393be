"""What is remembered from one start to the next."""

from contextlib import suppress
from pathlib import Path

from PySide6.QtCore import QByteArray, QSettings, QStandardPaths, Qt
from PySide6.QtGui import QGuiApplication
from PySide6.QtWidgets import QSplitter

from gui import theme

MOST_RECENT = 10
ZOOM_RANGE = 0.8, 2.0


def data_folder() -> Path:
    folder = Path(QStandardPaths.writableLocation(QStandardPaths.StandardLocation.AppLocalDataLocation))
    with suppress(OSError):  # a locked-down profile loses the log and recovery, and nothing else
        folder.mkdir(parents=True, exist_ok=True)
    return folder


def recent() -> list[Path]:
    return [Path(line) for line in str(QSettings().value("recent", "")).splitlines()]


def add_recent(path: Path) -> None:
    paths = dict.fromkeys([path.absolute(), *recent()])
    QSettings().setValue("recent", "\n".join(map(str, list(paths)[:MOST_RECENT])))


def clear_recent() -> None:
    QSettings().remove("recent")


def is_dark() -> bool:
    system = "dark" if QGuiApplication.styleHints().colorScheme() == Qt.ColorScheme.Dark else "light"
    return QSettings().value("theme", system) == "dark"


def apply_look(dark: bool | None = None, zoom: float | None = None) -> None:
    """What is given is also remembered."""
    settings = QSettings()
    if dark is not None:
        settings.setValue("theme", "dark" if dark else "light")
    if zoom is not None:
        settings.setValue("zoom", round(min(max(zoom, ZOOM_RANGE[0]), ZOOM_RANGE[1]), 2))
    theme.apply(theme.DARK if is_dark() else theme.LIGHT, float(str(settings.value("zoom", 1.0))))


def remember_split(splitter: QSplitter, name: str) -> None:
    if isinstance(state := QSettings().value(f"split/{name}"), QByteArray):
        splitter.restoreState(state)
    splitter.splitterMoved.connect(lambda: QSettings().setValue(f"split/{name}", splitter.saveState()))
