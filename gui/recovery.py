"""A small file of the user's choices, kept while there is unsaved work. It names the source and holds no rows."""

import json
import logging
import secrets
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path

from PySide6.QtCore import QLockFile, QObject, QTimer

from engine.base.errors import InputError
from engine.data.reading import read_table
from engine.output.codec import DAMAGE, decode, encode
from engine.output.files import write_bytes
from engine.output.project import Choices, Project, load_project
from engine.output.summary import to_json
from engine.work import Work
from gui.document import Document

QUIET_MILLISECONDS = 1000


@dataclass(frozen=True)
class Remains:
    choices: Choices
    project: str | None

    def load(self) -> Project:
        choices = self.choices
        if self.project and Path(self.project).exists():
            saved = load_project(Path(self.project))
            if (saved.work.table.options, saved.work.steps) == (choices.options, choices.steps):
                work = replace(saved.work, spec=choices.spec, decision=choices.decision, units=choices.units)
                return replace(saved, work=work, is_unsaved=True)
            if saved.work.table.options == choices.options:  # its runs were on other rows, so it is not saved over
                return Project(choices.on(saved.work.table), pins=saved.pins, is_unsaved=True)
        table = read_table(choices.path or "", choices.options)
        # The file may have changed since, so whatever no longer fits it is dropped.
        work = Work(table, table, choices.steps, choices.spec, choices.decision, choices.units)
        return Project(work.carried_to(table, has_same_lines=True), is_unsaved=True)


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
        self._hold_lock()
        content = to_json(encode(remains)).encode()
        document.jobs.start(
            "recovery",
            "Noting the choices",
            lambda: write_bytes(self._path, content),
            lambda _: None,
            logging.getLogger("logitlab").warning,
        )

    def _hold_lock(self) -> None:
        if not self._lock.isLocked():
            self._lock.tryLock(0)

    def take_over(self, path: Path) -> None:
        """Restored choices stay on disk, in case the same thing goes wrong again."""
        self._hold_lock()
        with suppress(OSError):
            path.replace(self._path)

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
