"""The histogram of probabilities with its cut-off, and the calls that the cut-off makes."""

import math
from dataclasses import replace

import numpy as np
from PySide6.QtCore import Qt

from engine.analysis import Reading, Result
from engine.base.words import cutoff_words, fixed, percent, quoted
from engine.evaluation.goals import Goal
from engine.evaluation.thresholds import Counts
from engine.output.descriptions import catch_words, choice_words
from engine.output.figures import calls_table
from engine.output.table import Table
from gui import theme
from gui.dialogs.rows import show_rows_called
from gui.document import CHOOSING, SCORING, VALIDATING, Document
from gui.glossary import meaning
from gui.plots import of_result
from gui.plots.performance import Histogram, Ruler, Sides
from gui.plots.view import ChartView
from gui.tables.matrix import Matrix
from gui.view import View
from gui.widgets.inputs import NumberField, Option, Picker, ProbabilityBox, options
from gui.widgets.layout import boxed, column, row
from gui.widgets.text import Label, Line, tip

LEAST_COST = "Least cost"
GOALS = {
    "Choose by goal…": None,
    "Catch at least 90%": Goal("sensitivity", 0.9),
    "Specificity at least 95%": Goal("specificity", 0.95),
    "Flag at most 5% of rows": Goal("flagged", 0.05),
    "Flag at most 100 rows": Goal("rows", 100),
    LEAST_COST: Goal("cost", 1, 10),
    "Best accuracy": Goal("accuracy"),
    "Best Youden index": Goal("youden"),
    "Best F1": Goal("f1"),
}
AMOUNT_NAMES = {
    "sensitivity": "Sensitivity, %",
    "specificity": "Specificity, %",
    "flagged": "Flagged, %",
    "rows": "Rows",
    "cost": "False alarm",
}
SHARES = ("sensitivity", "specificity", "flagged")
FIGURES = {
    "Sensitivity": "sensitivity",
    "Specificity": "specificity",
    "Precision": "precision",
    "Accuracy": "accuracy",
    "always": "commonest",
    "AUC": "auc",
}


class CutoffPanel(View):
    def __init__(self, document: Document, with_figures: bool) -> None:
        super().__init__(document)
        self.plot = ChartView("Probabilities by true class. Arrow keys move the cut-off.", is_interactive=True)
        self.ruler = Ruler(False)
        self.plot.add_handle()
        self.plot.pointed.connect(lambda x, _y, gesture: document.move_cutoff(self.ruler.chance(x), gesture))
        self.plot.nudged.connect(document.nudge_cutoff)
        self._histogram: Histogram | None = None
        self.value = ProbabilityBox("Cut-off", document.move_cutoff)
        self.value.setToolTip(tip(meaning("Cut-off")))
        self.goal = Picker("Goal for the cut-off", self._choose_goal, width=14)
        self.focus = Picker("Class against the rest", self._choose_focus, width=17)
        self.scale = Picker(
            "Scale of the axis",
            self.refresh_if_visible,
            [Option(None, "Auto axis"), Option(False, "Linear"), Option(True, "Log-odds")],
            7,
        )
        self.amount = NumberField("The goal's amount", lambda value: self._adjust_goal(value, None), (0, math.inf))
        self.miss = NumberField("Cost of a miss", lambda value: self._adjust_goal(None, value), (0, math.inf))
        self._amount_name, self._miss_name = Label(role="muted"), Label("Miss", "muted")
        self.matrix = Matrix("Calls at the cut-off")
        self.matrix.cell_chosen.connect(self._list_rows)
        self.words = Line(role="muted", repeats=True)
        self.figures = {
            name: (Line(name, "muted"), Label(role="muted" if name == "always" else "figure"))
            for name in FIGURES
            if with_figures
        }
        for name, labels in self.figures.items():
            labels[1].setAlignment(Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter)
            for label in labels:
                label.setToolTip(tip(meaning(name)))
        figures = (row((name, 1), value) for name, value in self.figures.values())
        self._side = boxed(column(self.matrix, *figures, None, spacing=2))
        below = row(self.focus, (self.words, 1), self._amount_name, self.amount, self._miss_name, self.miss, self.scale)
        body = column((row((self.plot, 1), self._side, spacing=8), 1), below, spacing=2)
        self.panel = self.card(
            "Cut-off", body, lambda: self.plot.chart, self.value, self.goal, also=("the counts", self._counts_table)
        )
        self.setLayout(column(self.panel))

    def _choose_goal(self, goal: Goal | None) -> None:
        self.document.edit_decision("Choose the cut-off's goal", lambda decision: replace(decision, goal=goal))

    def _choose_focus(self, label: str) -> None:
        self.document.edit_decision("Choose the class", lambda decision: replace(decision, focus=label))

    def _adjust_goal(self, amount: float | None, miss: float | None) -> None:
        if self.document.work and (goal := self.document.work.decision.goal):
            if amount is not None:
                goal = replace(goal, amount=min(amount / 100, 1) if goal.kind in SHARES else amount)
            self._choose_goal(goal if miss is None else replace(goal, miss_cost=miss))

    def _counts_table(self) -> Table | None:
        result, reading, cutoff = self.document.result, self.document.reading, self.document.cutoff
        if result is None or reading is None:
            return None
        sides = of_result.sides(result, reading.focus)
        return calls_table(
            reading.table.at(cutoff),
            sides.event,
            sides.other,
            f"at {cutoff_words(cutoff)} · {reading.evaluation.shown.words}",
        )

    def forget(self) -> None:
        super().forget()
        self._histogram = None

    def _list_rows(self, down: int, across: int) -> None:
        result, reading = self.document.result, self.document.reading
        if result and reading:
            show_rows_called(self, self.document, result, reading, down == 0, across == 1)

    def refresh(self) -> None:
        document, work = self.document, self.document.work
        assert work is not None
        result, reading, cutoff = document.result, document.reading, document.cutoff
        if self.memo.is_new("controls", result, work.decision.goal, reading and reading.focus):
            self._show_controls(result, work.decision.goal, reading)
        self.value.put(cutoff)
        if result is None or reading is None:
            trouble = document.demands.error(SCORING) or (
                document.demands.error(CHOOSING) if work.decision.goal else None
            )
            if result is None or trouble or self._histogram is None:
                self._histogram = None
                self._side.hide()
                self.words.clear()
                self.panel.footer.say(None)
                self.panel.subtitle.clear()
                self.plot.say(
                    trouble
                    or ("Scoring the rows…" if result else "The probabilities appear here once there is a model.")
                )
            self.panel.dim(self._histogram is not None)
            self.memo.forget("calls")
            return
        self.panel.dim(document.is_stale)
        failure = document.demands.error(VALIDATING) if result.spec.validation.scheme != "none" else None
        waiting = " · validating…" if document.is_validating else f" · not validated. {failure}" if failure else ""
        self.panel.subtitle.setText(reading.evaluation.shown.words + waiting)
        if (
            self.memo.is_new("histogram", reading.table, self.scale.value)
            or not self.ruler.covers(cutoff)
            or not self._histogram
        ):
            self.ruler = Ruler.for_table(reading.table, cutoff, self.scale.value)
            self._histogram = Histogram.of(reading.table, self.ruler)
        if self.memo.is_new("calls", self._histogram, cutoff, reading):
            sides, counts = of_result.sides(result, reading.focus), reading.table.at(cutoff)
            self.plot.draw(
                self._histogram.chart(
                    sides, cutoff, reading.band, f"{cutoff_words(cutoff)} · {reading.evaluation.shown.words}"
                )
            )
            self._show_calls(counts, sides, reading)
            band = f" Shaded: resamples give {reading.band[0]:.3g} to {reading.band[1]:.3g}." if reading.band else ""
            words = catch_words(counts, sides.target, sides.event)
            # The two fields for costs leave the sentence no room on their line.
            beside, below = (words, "") if self.miss.isHidden() else ("", f"{words} ")
            self.words.setText(beside)
            self.panel.footer.say(below + choice_words(result, reading, work.decision) + band)

    def _show_controls(self, result: Result | None, goal: Goal | None, reading: Reading | None) -> None:
        self._side.setFixedWidth(theme.scaled(190))
        self.value.setFixedWidth(theme.scaled(92))
        is_listed = goal is None or goal in GOALS.values()
        current = {} if is_listed else {LEAST_COST if goal and goal.kind == "cost" else str(goal).capitalize(): goal}
        self.goal.offer([Option(each, text) for text, each in (GOALS | current).items()])
        self.goal.put(goal)
        has_amount, has_costs = goal is not None and goal.kind in AMOUNT_NAMES, goal is not None and goal.kind == "cost"
        self._amount_name.say(AMOUNT_NAMES[goal.kind] if goal and has_amount else None)
        for widget, is_shown in ((self.amount, has_amount), (self.miss, has_costs), (self._miss_name, has_costs)):
            widget.setVisible(is_shown)
        for field in (self.amount, self.miss):
            field.setFixedWidth(theme.scaled(56))
        if goal:
            self.amount.put(goal.amount * (100 if goal.kind in SHARES else 1))
            self.miss.put(goal.miss_cost)
        classes = result.rows.classes if result else ()
        self.focus.setVisible(len(classes) > 2)
        self.focus.offer([replace(option, text=f"{option.text} vs rest, by cut-off") for option in options(classes)])
        if reading:
            self.focus.put(reading.focus)

    def _show_calls(self, counts: Counts, sides: Sides, reading: Reading) -> None:
        self._side.show()
        table = np.array([[counts.fn, counts.tp], [counts.tn, counts.fp]])
        self.matrix.show_counts(
            table, (sides.event, sides.other), (sides.other, sides.event), (sides.event_colour, sides.other_colour)
        )
        self.matrix.setFixedHeight(self.matrix.horizontalHeader().sizeHint().height() + theme.scaled(66))
        figures = counts.figures()
        for name, (title, value) in self.figures.items():
            value.setText(fixed(reading.summary.auc) or "–" if name == "AUC" else percent(figures[FIGURES[name]]))
            if name == "always":
                is_event_commoner = (counts.tp + counts.fn) * counts.event_weight > counts.tn + counts.fp
                title.setText(f"   always {quoted(sides.event if is_event_commoner else sides.other)}")
