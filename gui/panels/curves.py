"""The curves of the Evaluate page. One cut-off drives them all, and each can move it."""

from functools import partial

import numpy as np

from engine.analysis import Reading, Result
from engine.base.words import figure, fixed, percent
from engine.evaluation.curves import Curves, calibration_of
from gui.document import Document
from gui.plots import of_result
from gui.plots import performance as charts
from gui.plots.performance import CURVE_KINDS, Named, Ruler
from gui.plots.view import ChartView
from gui.view import View
from gui.widgets.layout import Card, grid

CALIBRATING = "Checking the calibration"
USUAL_COSTS = 1.0, 10.0


class CurvePanel(View):
    def __init__(self, document: Document, titles: dict[str, str], is_interactive: bool = True) -> None:
        super().__init__(document)
        self.plots = {key: ChartView(title, is_interactive) for key, title in titles.items()}
        self.cards: dict[str, Card] = {}
        for key, plot in self.plots.items():
            plot.nudged.connect(document.nudge_cutoff)
            self.cards[key] = self.card(titles[key], plot, partial(getattr, plot, "chart"))
        self.setLayout(grid([list(self.cards.values())]))

    def refresh(self) -> None:
        document = self.document
        result, reading = document.result, document.reading
        for key, card in self.cards.items():
            card.dim(result is not None and (document.is_stale or reading is None))
            if result is None:
                self.memo.clear()
                self.plots[key].say("")
                card.subtitle.clear()
        if result and reading:
            against = f"{reading.focus} against the rest · " if len(result.rows.classes) > 2 else ""
            self.show_curves(result, reading, document.cutoff, against + reading.evaluation.shown.words)

    def show_curves(self, result: Result, reading: Reading, cutoff: float, rows: str) -> None:
        raise NotImplementedError


class RankingCurves(CurvePanel):
    def __init__(self, document: Document, *keys: str) -> None:
        super().__init__(document, {key: CURVE_KINDS[key].title for key in keys})
        self._curves: list[Named] = []
        for key, plot in self.plots.items():
            plot.pointed.connect(partial(self._move_to, key))

    def _move_to(self, key: str, x: float, y: float, gesture: object) -> None:
        self.document.move_cutoff(
            charts.nearest_cutoff(CURVE_KINDS[key], self._curves[-1][0], self.plots[key].chart, x, y), gesture
        )

    def show_curves(self, result: Result, reading: Reading, cutoff: float, rows: str) -> None:
        if self.memo.is_new("curves", reading.table):
            name = reading.evaluation.shown.words.removesuffix(" rows").capitalize()
            self._curves = (
                [(Curves.of(reading.training_table), "Training", "faint")] if reading.evaluation.validated else []
            )
            self._curves.append((Curves.of(reading.table), name, of_result.sides(result, reading.focus).event_colour))
        if self.memo.is_new("marker", reading.table, cutoff):
            marker, summary = Curves.at(reading.table, np.array([cutoff])), reading.summary
            figures = {
                "roc": f"AUC {fixed(summary.auc) or '–'}",
                "precision": f"average {fixed(summary.average_precision) or '–'}",
                "gains": (
                    f"{percent(marker.measure('sensitivity')[0])} in the top {percent(marker.measure('flagged')[0])}"
                ),
                "lift": figure(marker.measure("lift")[0], 3) + ("×" if marker.measure("flagged")[0] else ""),
            }
            for key, plot in self.plots.items():
                plot.draw(charts.ranking_chart(CURVE_KINDS[key], self._curves, marker, f"{figures[key]} · {rows}"))
                self.cards[key].subtitle.setText(figures[key])


class CutoffCurves(CurvePanel):
    def __init__(self, document: Document, *keys: str) -> None:
        titles = {"metrics": "Metrics", "cost": "Cost", "decision": "Decision curve"}
        super().__init__(document, {key: titles[key] for key in keys})
        self._ruler = Ruler(False)
        for plot in self.plots.values():
            plot.add_handle()
            plot.pointed.connect(lambda x, _y, gesture: document.move_cutoff(self._ruler.chance(x), gesture))
        self._costs = USUAL_COSTS

    def show_curves(self, result: Result, reading: Reading, cutoff: float, rows: str) -> None:
        goal = self.document.work and self.document.work.decision.goal
        if goal and goal.kind == "cost":  # they stay on view when a drag ends the goal
            self._costs = goal.amount, goal.miss_cost
        if self.memo.is_new("curves", reading.table) or not self._ruler.covers(cutoff):
            self._ruler = Ruler.for_table(reading.table, cutoff)
            self._along = charts.along_cutoffs(reading.table, self._ruler)
        if self.memo.is_new("handle", reading.table, cutoff, self._costs):
            now = reading.table.at(cutoff).costs(*self._costs)[0]
            costs = f"{figure(now, 3)} a row (false alarm {figure(self._costs[0])}, miss {figure(self._costs[1])})"
            drawn = {
                "metrics": charts.metrics_chart(*self._along, self._ruler, cutoff, rows),
                "cost": charts.cost_chart(*self._along, self._ruler, cutoff, self._costs, f"{costs} · {rows}"),
                "decision": charts.decision_chart(*self._along, self._ruler, cutoff, rows),
            }
            for key, card in self.cards.items():
                self.plots[key].draw(drawn[key])
                card.subtitle.setText(costs if key == "cost" else rows)


class CalibrationPanel(CurvePanel):
    def __init__(self, document: Document) -> None:
        super().__init__(document, {"calibration": "Calibration"}, is_interactive=False)

    def show_curves(self, result: Result, reading: Reading, cutoff: float, rows: str) -> None:
        table, plot, card = reading.table, self.plots["calibration"], self.cards["calibration"]
        calibration = self.ask(CALIBRATING, table, lambda: calibration_of(table))
        if not self.memo.is_new("calibration", table, calibration is None, self.waiting_words(CALIBRATING)):
            return
        if calibration is None:
            plot.say(self.waiting_words(CALIBRATING))
            return
        figures = (
            f"slope {fixed(calibration.slope, 2) or 'not estimable'}, "
            f"intercept {fixed(calibration.intercept, 2) or 'not estimable'}"
        )
        plot.draw(
            charts.calibration_chart(
                calibration, of_result.sides(result, reading.focus).event_colour, f"{figures} · {rows}"
            )
        )
        card.subtitle.setText(figures)
        card.footer.say("The ideal is the line: slope 1, intercept 0.")
