"""Takes the pictures in docs/images from the real window: python -m tests.gui.screenshots"""

import os
import tempfile
from pathlib import Path

import pytest
from PySide6.QtWidgets import QApplication

from gui.app import start_application
from gui.samples import CREDIT, HEART
from resources import MANUAL
from tests.gui.user import User, breathe


def take_pictures(user):
    def picture(page):
        user.page(page)
        breathe(200)
        user.window.grab().save(str(MANUAL / "images" / f"{page.lower()}.png"))

    user.command(CREDIT.title)
    picture("Model")
    user.pick(user.page("Evaluate").cutoff.goal, "Least cost")
    picture("Evaluate")
    user.command(HEART.title)
    picture("Training")
    user.leave()


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        os.environ["XDG_CONFIG_HOME"] = os.environ["XDG_DATA_HOME"] = folder
        application = QApplication([])
        start_application()
        take_pictures(User(Path(folder), pytest.MonkeyPatch()))
