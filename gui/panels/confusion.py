"""Every class against every other, when each row is called its most probable class."""

from engine.base.words import percent
from engine.output.figures import confusion_table
from engine.output.table import Table
from gui.dialogs.rows import show_rows_confused
from gui.document import Document
from gui.plots import of_result
from gui.tables.matrix import Matrix
from gui.view import View
from gui.widgets.layout import column


class ConfusionPanel(View):
    def __init__(self, document: Document) -> None:
        super().__init__(document)
        self.matrix = Matrix("True class by most probable class")
        self.matrix.cell_chosen.connect(self._list_rows)
        self.panel = self.card("All classes", self.matrix, self._table)
        self.setLayout(column(self.panel))

    def _table(self) -> Table | None:
        evaluation = self.document.evaluation
        return confusion_table(evaluation.shown) if evaluation else None

    def _list_rows(self, actual: int, called: int) -> None:
        result, evaluation = self.document.result, self.document.evaluation
        if result and evaluation:
            show_rows_confused(self, self.document, result, evaluation.shown, actual, called)

    def refresh(self) -> None:
        result, evaluation = self.document.result, self.document.evaluation
        self.panel.dim(self.document.is_stale or evaluation is None)
        if result and evaluation and self.memo.is_new("matrix", evaluation):
            shown = evaluation.shown
            self.matrix.show_counts(
                shown.confusion, shown.classes, shown.classes, list(of_result.colours(result).values())
            )
            commonest = percent(shown.confusion.sum(axis=1).max() / shown.total)
            self.panel.footer.say(
                f"True class down, most probable across. {percent(shown.accuracy)} right on {shown.words}; "
                f"always the commonest: {commonest}."
            )
