"""Background jobs. The newest of each kind wins, and results arrive on the window's thread."""

import logging
import threading
import time
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

import numpy as np
from PySide6.QtCore import QAbstractEventDispatcher, QObject, Qt, Signal

from engine.base.errors import InputError
from engine.base.progress import Cancelled, Progress, Watcher, watching

log = logging.getLogger("logitlab")
LONGEST_COURTESY = 0.03
LONGEST_HEAD_START = 0.15


@dataclass(eq=False)
class Job:
    kind: str
    title: str
    progress: Progress
    done: Callable[[Any], None]
    failed: Callable[[str], None]
    must_finish: bool
    started: float = field(default_factory=time.monotonic)
    is_cancelled: bool = False


def explain(error: BaseException) -> str:
    """A sentence for the user. Anything unforeseen is also logged in full."""
    if isinstance(error, InputError):
        return str(error)
    if isinstance(error, MemoryError):
        return "There is not enough free memory for this. Close other programs, or use fewer rows or features."
    log.error("Unexpected error", exc_info=error)
    return (
        f"Something unexpected went wrong ({type(error).__name__}: {error}). Your work is still open; "
        "Help > Show log has the details."
    )


class Jobs(QObject):
    changed = Signal()
    _ended = Signal(object, object, object)

    def __init__(self, parent: QObject) -> None:
        super().__init__(parent)
        self._current: dict[str, Job] = {}
        self._threads: dict[Job, threading.Thread] = {}
        self._ended.connect(self._finish, Qt.ConnectionType.QueuedConnection)
        self._window_is_idle = threading.Event()
        self._window_is_idle.set()
        dispatcher = QAbstractEventDispatcher.instance()
        dispatcher.awake.connect(self._on_awake)
        dispatcher.aboutToBlock.connect(self._on_idle)

    def _on_awake(self) -> None:
        self._window_is_idle.clear()

    def _on_idle(self) -> None:
        self._window_is_idle.set()

    def start(
        self,
        kind: str,
        title: str,
        work: Callable[[], Any],
        done: Callable[[Any], None],
        failed: Callable[[str], None],
        watcher: Watcher | None = None,
        must_finish: bool = False,
    ) -> None:
        """A job that `must_finish`, such as a save, is never superseded, and closing waits for it."""
        kind = f"{kind} {time.monotonic_ns()} {len(self._threads)}" if must_finish else kind
        self.cancel(kind)
        job = self._current[kind] = Job(kind, title, Progress(title), done, failed, must_finish)
        self._threads[job] = threading.Thread(target=self._run, args=(job, work, watcher), name=kind, daemon=True)
        self._threads[job].start()
        self.changed.emit()

    def _run(self, job: Job, work: Callable[[], Any], watcher: Watcher | None) -> None:
        next_courtesy = 0.0

        def watch(event: object) -> bool | None:
            nonlocal next_courtesy
            # A tight Python loop here would starve the window of the interpreter lock, so it steps aside.
            if not self._window_is_idle.is_set() and time.monotonic() > next_courtesy:
                was_brief = self._window_is_idle.wait(LONGEST_COURTESY)
                next_courtesy = time.monotonic() + (0.002 if was_brief else 2 * LONGEST_COURTESY)
            if job.is_cancelled:
                raise Cancelled
            if isinstance(event, Progress):
                job.progress = event
            return watcher(event) if watcher else None

        # The page that asked for this draws first.
        self._window_is_idle.wait(LONGEST_HEAD_START)
        outcome = message = None
        try:
            with watching(watch), np.errstate(all="ignore"):
                outcome = work()
        except Cancelled:
            job.is_cancelled = True
        except BaseException as error:  # a Rust reader's panic is no Exception
            message = explain(error)
        self._ended.emit(job, outcome, message)

    def _finish(self, job: Job, outcome: object, message: str | None) -> None:
        if thread := self._threads.pop(job, None):
            thread.join()
        if self._current.get(job.kind) is job:
            del self._current[job.kind]
            if not job.is_cancelled:
                job.done(outcome) if message is None else job.failed(message)
        self.changed.emit()

    def cancel(self, kind: str) -> None:
        if job := self._current.pop(kind, None):
            job.is_cancelled = True
            self.changed.emit()

    def is_running(self, kind: str) -> bool:
        return kind in self._current

    @property
    def running(self) -> list[Job]:
        return list(self._current.values())

    @property
    def is_idle(self) -> bool:
        return not self._threads

    def shut_down(self) -> None:
        for job in self._threads:
            job.is_cancelled |= not job.must_finish
        self._current.clear()
        self._window_is_idle.set()
        for thread in self._threads.values():
            thread.join()
        self._threads.clear()
