"""The status bar: the rows in use, and the progress of anything slow."""

import time

from PySide6.QtCore import QTimer
from PySide6.QtWidgets import QProgressBar, QStatusBar

from engine.base.words import counted
from engine.output.descriptions import rows_words
from gui.document import Document
from gui.widgets.layout import boxed, row
from gui.widgets.text import Label, Line, button

# Quicker jobs than this come and go unannounced.
NOTICEABLE_SECONDS = 0.25
ANNOUNCEMENT_MILLISECONDS = 8_000


class Status(QStatusBar):
    def __init__(self, document: Document) -> None:
        super().__init__()
        self._document = document
        self.summary, self.stage = Line(role="muted"), Label(role="muted")
        self.bar = QProgressBar(textVisible=False)
        self.bar.setAccessibleName("Progress")
        self.bar.setFixedWidth(160)
        self.cancel = button("Cancel", document.cancel_jobs, "link")
        self.progress = boxed(row(self.stage, self.bar, self.cancel, spacing=10))
        self.progress.hide()
        self.summary.setMinimumHeight(self.cancel.sizeHint().height())
        self.setContentsMargins(8, 0, 0, 0)
        self.addWidget(self.summary, 1)
        self.addPermanentWidget(self.progress)
        self._polling = QTimer(self, singleShot=True, interval=80)
        self._polling.timeout.connect(self._show_progress)
        document.jobs.changed.connect(self._show_progress)
        document.changed.connect(self._summarise)
        document.opened.connect(self.clearMessage)
        document.announced.connect(lambda words: self.showMessage(words, ANNOUNCEMENT_MILLISECONDS))

    def _summarise(self) -> None:
        document = self._document
        if result := document.fresh_result:
            problems = sum(notice.serious for notice in document.notices)
            self.summary.setText(
                f"{rows_words(result)} · {counted(problems, 'warning') if problems else 'no warnings'}"
            )
        else:
            self.summary.setText("Choose a target to fit a model" if document.work and not document.work.spec else "")

    def _show_progress(self) -> None:
        running = self._document.jobs.running
        slow = [job for job in running if time.monotonic() - job.started > NOTICEABLE_SECONDS]
        self.progress.setVisible(bool(slow))
        if running and not self._polling.isActive():
            self._polling.start()
        if slow and (job := self._document.job_on_show):
            live = None if self._document.is_opening or job.must_finish else self._document.trainer.live
            progress = (live and live.progress()) or job.progress
            self.stage.setText((job.title if job.must_finish else progress.stage)[:70])
            self.bar.setRange(0, 0 if progress.fraction is None else 1000)
            self.bar.setValue(round(1000 * (progress.fraction or 0)))
