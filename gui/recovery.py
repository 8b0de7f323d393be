"""A small file of the user's choices, kept while there is unsaved work. It names the source and holds no rows."""

import json
import logging
import secrets
from collections.abc import Iterator
from dataclasses import dataclass, replace
from pathlib import Path

from PySide6.QtCore import QLockFile, QObject, QTimer

from engine.base.errors import InputError
from engine.data.reading import read_table
from engine.output.codec import DAMAGE, decode, encode
from engine.output.files import write_bytes
from engine.output.project import Choices, Project, load_project
from engine.output.summary import to_json
from gui.document import Document

QUIET_MILLISECONDS = 1000


@dataclass(frozen=True)
class Remains:
    choices: Choices
    project: str | None

    def load(self) -> Project:
        if self.project:
            saved = load_project(Path(self.project))
            if saved.work.table.options == self.choices.options:
                return replace(saved, work=self.choices.on(saved.work.table), result=None, runs=(), is_unsaved=True)
        return Project(self.choices.on(read_table(self.choices.path or "", self.choices.options)), is_unsaved=True)


class Recovery(QObject):
    def __init__(self, document: Document, folder: Path) -> None:
        super().__init__(document)
        self._document, self._folder = document, folder
        self._path = folder / f"recovery-{secrets.token_hex(6)}.json"
        self._lock = _lock_of(self._path)
        self._written: object = None
        self._quiet = QTimer(self, singleShot=True, interval=QUIET_MILLISECONDS)
        self._quiet.timeout.connect(self._write)
        document.changed.connect(self._quiet.start)

    def _write(self) -> None:
        document, work = self._document, self._document.work
        is_needed = work is not None and document.has_unsaved_work and bool(work.table.source.path or document.path)
        remains = (
            Remains(Choices.of(work), str(document.path) if document.path else None) if work and is_needed else None
        )
        if remains == self._written:
            return
        self._written = remains
        if remains is None:
            self._path.unlink(missing_ok=True)
            return
        self._lock.isLocked() or self._lock.tryLock(0)
        content = to_json(encode(remains)).encode()
        document.jobs.start(
            "recovery",
            "Noting the choices",
            lambda: write_bytes(self._path, content),
            lambda _: None,
            logging.getLogger("logitlab").warning,
        )

    def left_by_a_crash(self) -> Iterator[tuple[Path, Remains]]:
        """The newest first. A file whose window is still open is locked, and is passed over."""
        for path in sorted(self._folder.glob("recovery-*.json"), key=lambda each: -each.stat().st_mtime):
            lock = _lock_of(path)
            if path != self._path and lock.tryLock(0):
                lock.unlock()
                try:
                    yield path, decode(Remains, json.loads(path.read_bytes()))
                except (*DAMAGE, OSError, InputError):
                    path.unlink(missing_ok=True)

    def close(self) -> None:
        self._quiet.stop()
        self._path.unlink(missing_ok=True)
        self._lock.unlock()


def _lock_of(path: Path) -> QLockFile:
    lock = QLockFile(str(path.with_suffix(".lock")))
    lock.setStaleLockTime(0)  # stale only when its process is gone, however old
    return lock
