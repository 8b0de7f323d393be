"""Asking for a file to open or a name to save under."""

import re
from collections.abc import Mapping
from pathlib import Path

from PySide6.QtCore import QSettings, Qt
from PySide6.QtWidgets import QFileDialog, QMessageBox, QWidget

TABLES = "*.csv *.tsv *.txt *.data *.dat *.tab *.xlsx *.xlsm *.xlsb *.xls *.ods *.parquet *.sav *.zsav *.dta *.gz *.zip"
Button = QMessageBox.StandardButton


def _folder() -> Path:
    return Path(str(QSettings().value("folder", str(Path.home()))))


def _chosen(name: str) -> Path | None:
    if not name:
        return None
    QSettings().setValue("folder", str(Path(name).parent))
    return Path(name)


def ask_open_path(parent: QWidget, title: str, with_projects: bool = True) -> Path | None:
    kinds = f"Tables and projects ({TABLES} *.logitlab)" if with_projects else f"Tables ({TABLES})"
    return _chosen(QFileDialog.getOpenFileName(parent.window(), title, str(_folder()), f"{kinds};;All files (*)")[0])


def ask_save_path(parent: QWidget, title: str, stem: str, kinds: Mapping[str, str]) -> Path | None:
    """`kinds` names each allowed ending. The path that comes back has one of them."""
    filters = {f"{name} (*{ending})": ending for ending, name in kinds.items()}
    suggested = _folder() / re.sub(r'[\\/:*?"<>|\x00-\x1f]+', " ", stem).strip()[:100]
    name, chosen = QFileDialog.getSaveFileName(
        parent.window(), title, f"{suggested}{next(iter(kinds)) if len(kinds) == 1 else ''}", ";;".join(filters)
    )
    path = _chosen(name)
    if path is None or path.suffix.lower() in kinds:
        return path
    path = path.with_name(path.name + filters.get(chosen, next(iter(kinds))))
    is_wanted = (
        not path.exists()
        or ask(parent, f"{path.name} already exists. Replace it?", Button.Yes | Button.No) == Button.Yes
    )
    return path if is_wanted else None


def ask(parent: QWidget, question: str, buttons: Button, detail: str = "") -> Button:
    box = QMessageBox(
        QMessageBox.Icon.Question, "Logit Lab", "\n\n".join(filter(None, [question, detail])), buttons, parent.window()
    )
    box.setTextFormat(Qt.TextFormat.PlainText)
    answer = Button(box.exec())
    box.deleteLater()
    return answer
