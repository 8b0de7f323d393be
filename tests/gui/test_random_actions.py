"""A seeded monkey uses the real window, often in mid-run. `make stress` runs 20,000 actions."""

import gc
import os
import random

import numpy as np
import psutil
import pytest
from PySide6.QtCore import QEvent, QPoint, Qt
from PySide6.QtGui import QKeySequence
from PySide6.QtTest import QTest
from PySide6.QtWidgets import (
    QAbstractItemView,
    QApplication,
    QCheckBox,
    QComboBox,
    QDialog,
    QHeaderView,
    QLineEdit,
    QPushButton,
    QSlider,
    QTabBar,
    QWidget,
)

from engine import analysis
from engine.base.errors import InputError
from engine.output.odds import OddsView, odds_table
from gui.dialogs.files import Button
from gui.plots.view import ChartView
from gui.samples import FACTORY, HEART, WINE
from gui.widgets.enlarging import put_all_back
from tests.gui import tables
from tests.gui.user import LEFT, breathe

ACTIONS = int(os.environ.get("LOGITLAB_ACTIONS", "400"))
SEED = int(os.environ.get("LOGITLAB_SEED", "0"))
CHECK_EVERY = 50
CONTROLS = (QPushButton, QCheckBox, QComboBox, QLineEdit, QSlider, QTabBar, ChartView, QAbstractItemView)
TYPED = ("", "0", "1", "2", "3", "0.3", "0.05", "12", "50", "-1", "abc", "2024-06-01")
KEYS = (
    "Ctrl+Z",
    "Ctrl+Z",
    "Ctrl+Y",
    "F5",
    "Ctrl+.",
    "Ctrl+P",
    "Escape",
    "F6",
    *(f"Ctrl+{page}" for page in range(1, 8)),
)


class Monkey:
    def __init__(self, user, paths):
        self.user, self.paths, self.random = user, paths, random.Random(SEED)

    def act(self):
        user, roll = self.user, self.random.random()
        user.next_path = user.folder / "output"
        dialogs = [dialog for dialog in user.window.findChildren(QDialog) if dialog.isVisible()]
        if menu := QApplication.activePopupWidget():
            self.choose_from(menu)
        elif dialogs:
            self.poke(dialogs[-1]) if roll < 0.7 else dialogs[-1].reject()
        elif roll < 0.015 or user.document.work is None:
            self.open_something()
        elif roll < 0.018:
            user.answer = Button.Discard
            user.leave()
            user.arrive()
        elif roll < 0.02:
            user.window.resize(self.random.randrange(900, 1500), self.random.randrange(600, 900))
        elif roll < 0.03:
            user.next_path = user.folder / "saved.logitlab"
            user.window.session.save()
        elif roll < 0.2:
            user.window.activateWindow()
            breathe(0)
            QTest.keySequence(user.window, QKeySequence(self.random.choice(KEYS)))
        elif roll < 0.27:
            QTest.mouseClick(user.named("trainButton"), LEFT)
        else:
            self.poke(user.window)
        breathe(self.random.choice([0, 0, 0, 2, 15]))
        QApplication.sendPostedEvents(None, QEvent.Type.DeferredDelete)

    def open_something(self):
        saved = list(self.user.folder.glob("*.logitlab"))
        self.user.window.choose(self.random.choice([*self.paths, HEART, WINE, FACTORY, *saved]))

    def choose_from(self, menu):
        actions = [action for action in menu.actions() if action.isEnabled() and not action.isSeparator()]
        action = self.random.choice(actions) if actions else None
        while action and action.menu():
            action = self.random.choice(action.menu().actions() or [None])
        menu.close()
        if action:
            action.trigger()

    def poke(self, within):
        widgets = [
            w for w in within.findChildren(QWidget) if isinstance(w, CONTROLS) and w.isVisible() and w.isEnabled()
        ]
        widget = self.random.choice(widgets)
        # Most targets are unusable, and a monkey that keeps picking them would seldom see a model.
        if widget.objectName() == "targetPicker" and self.random.random() < 0.7:
            widget.setCurrentText(self.random.choice(["relapse", "grade", "defect"]))
        elif isinstance(widget, QComboBox):
            widget.setFocus()
            QTest.keyClick(
                widget, self.random.choice([Qt.Key.Key_Up, Qt.Key.Key_Down, Qt.Key.Key_Home, Qt.Key.Key_End])
            )
        elif isinstance(widget, QLineEdit):
            widget.selectAll()
            QTest.keySequence(widget, QKeySequence("Del"))
            QTest.keyClicks(widget, self.random.choice(TYPED) * (not widget.isClearButtonEnabled()) + "\r")
        elif isinstance(widget, ChartView):
            QTest.mousePress(widget.viewport(), LEFT, pos=self.somewhere(widget))
            QTest.mouseMove(widget.viewport(), end := self.somewhere(widget))
            QTest.mouseRelease(widget.viewport(), LEFT, pos=end)
        elif isinstance(widget, QAbstractItemView):
            place = self.somewhere(widget.viewport())
            on_tick = self.random.random() < 0.5 and not isinstance(widget, QHeaderView)
            QTest.mouseClick(widget.viewport(), LEFT, pos=QPoint(10, place.y() // 2) if on_tick else place)
        elif isinstance(widget, QPushButton) and widget.menu():
            widget.menu().popup(widget.mapToGlobal(QPoint()))
        else:
            QTest.mouseClick(
                widget, LEFT, pos=QPoint(8, 8) if isinstance(widget, QCheckBox) else self.somewhere(widget)
            )

    def somewhere(self, widget):
        return QPoint(
            self.random.randrange(1, max(widget.width(), 2)), self.random.randrange(1, max(widget.height(), 2))
        )


def assert_the_screen_shows_a_fresh_fit(user):
    document = user.document
    if popup := QApplication.activePopupWidget():
        popup.close()
    for dialog in user.window.findChildren(QDialog):
        dialog.reject()
    document.trainer.stop() if document.trainer.live and document.trainer.live.spec.training.descends else None
    document.trainer.set_speed("flat out")
    document.trainer.pause(False)
    user.settle()
    if document.work is None or document.work.spec is None:
        return False
    put_all_back(user.window)
    work, odds = document.work, user.page("Model").odds
    odds.kind.setCurrentIndex(0)
    document.demands.retry()
    document.changed.emit()
    user.settle()
    if document.fresh_result is None:
        assert document.result is None or odds.panel.is_dimmed
        if document.trainer.failure:
            with pytest.raises(InputError):
                analysis.train(work.dataset, work.spec)
        return False
    fresh = analysis.train(work.dataset, work.spec, document.result.fit.checkpoint)
    view = OddsView(dict(work.units), odds.every_pair.isChecked() and odds.every_pair.isVisible())
    assert sorted(odds.table.table.texts()) == sorted(odds_table(fresh, analysis.infer(fresh), view).texts())
    reading = analysis.read_off(fresh, analysis.validate(fresh), work.decision)
    counts = reading.table.at(reading.cutoff_for(work.decision))
    assert user.page("Model").cutoff.matrix.item(0, 1).text() == f"{counts.tp:,.0f}"
    return True


def test_random_actions(user, clinic):
    small = tables.write(tables.clinic(40, seed=3), user.folder / "small.csv", sep=";")
    (bad := user.folder / "bad.csv").write_bytes(b"")
    monkey, models, memory = Monkey(user, [clinic, clinic, small, bad]), 0, []
    user.open(clinic, "relapse")
    for done in range(1, ACTIONS + 1):
        monkey.act()
        if done % CHECK_EVERY == 0:
            models += assert_the_screen_shows_a_fresh_fit(user)
            gc.collect()
            memory.append(psutil.Process().memory_info().rss / 1e6)
            if user.document.fresh_result is None:
                user.open(clinic, "relapse")
    print(
        f"{models} models checked; MB by tenths: "
        f"{[round(np.median(part)) for part in np.array_split(memory, min(10, len(memory)))]}"
    )
    assert models
    if len(memory) >= 50:
        quarters = [np.median(part) for part in np.array_split(memory, 4)]
        assert quarters[3] < 1.15 * quarters[1]
