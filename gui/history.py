"""The undo history, and the slow edits that are waiting to join it."""

from collections import deque
from collections.abc import Callable

from PySide6.QtCore import Signal
from PySide6.QtGui import QUndoCommand, QUndoStack

from engine.base.errors import InputError
from engine.work import Work
from gui.jobs import Jobs
from gui.widgets.guard import guarded

Change = Callable[[Work], Work]
UNDO_STEPS = 200
EDITING = "edit"


@guarded
class _Edit(QUndoCommand):
    def __init__(self, text: str, before: Work, after: Work, gesture: object, put: Callable[[Work], None]) -> None:
        super().__init__(text.replace("\n", " "))
        self.before, self.after, self.gesture, self._put = before, after, gesture, put

    def redo(self) -> None:
        self._put(self.after)

    def undo(self) -> None:
        self._put(self.before)

    def id(self) -> int:
        return -1 if self.gesture is None else 1

    def mergeWith(self, other: QUndoCommand) -> bool:
        if not isinstance(other, _Edit) or other.gesture is not self.gesture:
            return False
        self.after = other.after
        return True


class History(QUndoStack):
    moved = Signal()
    """The work is another, or an edit has come to nothing."""
    refused = Signal(str)

    def __init__(self, jobs: Jobs) -> None:
        super().__init__(jobs, undoLimit=UNDO_STEPS)
        self._jobs = jobs
        self._waiting: deque[tuple[str, Change]] = deque()
        self.work: Work | None = None

    @property
    def is_busy(self) -> bool:
        return bool(self._waiting)

    def start_from(self, work: Work) -> None:
        self.drop_waiting()
        self.clear()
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
        else:
            self.undo()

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
        else:
            self.push(_Edit(text, self.work, work, gesture, self._put))

    def _put(self, work: Work) -> None:
        self.work = work
        self.moved.emit()
