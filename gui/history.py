"""The undo history, and the slow edits that are waiting to join it."""

from collections import deque
from collections.abc import Callable
from dataclasses import dataclass

from PySide6.QtCore import QObject, Signal

from engine.base.errors import InputError
from engine.work import Work
from gui.jobs import Jobs

Change = Callable[[Work], Work]
UNDO_STEPS = 200
EDITING = "edit"


@dataclass(frozen=True)
class _Edit:
    text: str
    before: Work
    after: Work
    gesture: object


class History(QObject):
    """Not a QUndoStack: PySide never frees a merged or overwritten command, and each would keep its whole table."""

    moved = Signal()
    """The work is another, or an edit has come to nothing."""
    refused = Signal(str)

    def __init__(self, jobs: Jobs) -> None:
        super().__init__(jobs)
        self.done: deque[_Edit] = deque(maxlen=UNDO_STEPS)
        self.undone: list[_Edit] = []
        self._jobs = jobs
        self._waiting: deque[tuple[str, Change]] = deque()
        self.work: Work | None = None

    @property
    def is_busy(self) -> bool:
        return bool(self._waiting)

    def start_from(self, work: Work) -> None:
        self.drop_waiting()
        self.done.clear()
        self.undone.clear()
        self.work = work

    def apply(self, text: str, change: Change, gesture: object) -> None:
        assert self.work is not None
        try:
            self._record(text, change(self.work), gesture)
        except InputError as error:
            self.refused.emit(str(error))

    def apply_later(self, text: str, change: Change) -> None:
        self._waiting.append((text, change))
        if len(self._waiting) == 1:
            self._start_next()

    def drop_waiting(self) -> None:
        self._waiting.clear()
        self._jobs.cancel(EDITING)

    def step_back(self) -> None:
        """The latest edit may still be on its way."""
        if self._waiting:
            self.drop_waiting()
            self.moved.emit()
        elif self.done:
            self.undone.append(self.done.pop())
            self._put(self.undone[-1].before)

    def step_forward(self) -> None:
        if self.undone:
            self.done.append(self.undone.pop())
            self._put(self.done[-1].after)

    def _start_next(self) -> None:
        (text, change), base = self._waiting[0], self.work
        assert base is not None

        def ended(outcome: Work | str) -> None:
            # If the work moved on meanwhile, the change is made again on the work as it now is.
            if self.work is base:
                self._waiting.popleft()
                if isinstance(outcome, str):
                    self.refused.emit(outcome)
                else:
                    self._record(text, outcome, None)
            if self._waiting:
                self._start_next()

        self._jobs.start(EDITING, text, lambda: change(base), ended, ended)

    def _record(self, text: str, work: Work, gesture: object) -> None:
        assert self.work is not None
        if work == self.work:
            self.moved.emit()
            return
        goes_on = gesture is not None and self.done and self.done[-1].gesture is gesture
        before = self.done.pop().before if goes_on else self.work
        self.done.append(_Edit(" ".join(text.split()), before, work, gesture))
        self.undone.clear()
        self._put(work)

    def _put(self, work: Work) -> None:
        self.work = work
        self.moved.emit()
