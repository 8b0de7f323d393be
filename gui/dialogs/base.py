"""The frame that the product's dialogs share."""

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QDialog, QWidget

from gui import theme
from gui.widgets.layout import Part, column, row
from gui.widgets.text import Label, button


class Question(QDialog):
    def __init__(self, parent: QWidget, title: str, verb: str) -> None:
        super().__init__(parent.window())
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self.setWindowTitle(title)
        self.setMinimumWidth(theme.scaled(440))
        self.outcome = Label(role="muted", wraps=True)
        self.confirm = button(verb, self.accept, "primary")
        self.confirm.setDefault(True)

    def lay_out(self, *parts: Part) -> None:
        self.setLayout(
            column(*parts, self.outcome, row(None, button("Cancel", self.reject), self.confirm), spacing=10, margin=14)
        )

    def report(self, words: str, can_go_on: bool) -> None:
        self.outcome.setText(words)
        self.confirm.setEnabled(can_go_on)
