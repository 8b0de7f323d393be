"""Pinned models beside the current one."""

from functools import partial

from PySide6.QtWidgets import QMenu

from engine.evaluation.curves import Curves
from engine.evaluation.goals import Decision
from engine.output.comparison import Pin, fit_comparison, is_validated_alike, odds_comparison
from gui.document import Document
from gui.plots.chart import Chart
from gui.plots.performance import CURVE_KINDS, Named, ranking_chart
from gui.plots.view import ChartView
from gui.tables.view import TableView
from gui.view import View
from gui.widgets.inputs import Option, Picker
from gui.widgets.layout import GAP, column, row
from gui.widgets.text import allow, button, literal

COMPARING = "Comparing the models"


class ComparePanel(View):
    def __init__(self, document: Document) -> None:
        super().__init__(document)
        self.fits, self.odds = (
            TableView("Models side by side", lists_statistics=True),
            TableView("Odds ratios side by side"),
        )
        self.plot = ChartView("Curves of the models")
        self.kind = Picker(
            "Which curve", self.refresh_if_visible, [Option(key, kind.title) for key, kind in CURVE_KINDS.items()], 9
        )
        self.pin = button("Pin this model", document.pin_current, "primary")
        self.unpin = button("Unpin", role="menu")
        self.unpin.setMenu(QMenu(self.unpin))
        self._cards = [
            self.card("Models", self.fits, lambda: self.fits.chosen(), self.pin, self.unpin),
            self.card("Curves", self.plot, lambda: self.plot.chart, self.kind),
            self.card("Odds ratios", self.odds, lambda: self.odds.chosen()),
        ]
        self.setLayout(
            column((row((self._cards[0], 3), (self._cards[1], 2), spacing=GAP), 7), (self._cards[2], 3), spacing=GAP)
        )

    def _unpin(self, pin: Pin) -> None:
        self.document.pin(tuple(each for each in self.document.pins if each is not pin))

    def refresh(self) -> None:
        document, work = self.document, self.document.work
        assert work is not None
        pins, current = document.current_pins, document.as_pin("Current")
        allow(self.pin, document.why_not_pinned, "Keep this model, to compare with the next one")
        for card in self._cards:
            card.dim(current is None and document.result is not None)
        if self.memo.is_new("pins", pins):
            self.unpin.setEnabled(bool(pins))
            self.unpin.menu().clear()
            for pin in pins:
                self.unpin.menu().addAction(literal(pin.name), partial(self._unpin, pin))
        if current is None:
            if document.result is None:
                self.memo.forget("tables")
                self.fits.say("Models can be compared once there is one.")
                self.odds.say("")
                self.plot.say("")
            return
        shown = [*pins, current]
        key = pins, current.evaluation, work.units, work.decision
        tables = self.ask(
            COMPARING, key, lambda: (fit_comparison(shown, work.decision), odds_comparison(shown, dict(work.units)))
        )
        for card in self._cards:
            card.dim(tables is None)
        if tables and self.memo.is_new("tables", key, self.kind.value):
            self.fits.show_table(tables[0])
            self.odds.show_table(tables[1])
            hint = (
                f"{'Now' if pins else 'Pin this model, then'} change the features to see both side by side."
                if all(pin.result is current.result for pin in pins)
                else ""
            )
            self._cards[0].footer.say(hint or " ".join(tables[0].notes))
            self.plot.draw(self._curves(shown, work.decision))

    def _curves(self, shown: list[Pin], decision: Decision) -> Chart:
        focus = decision.focus
        performance = shown[-1].evaluation.shown
        label = focus if focus in performance.tables and focus else next(iter(performance.tables))
        rate = decision.event_rate if len(performance.classes) == 2 else None
        curves: list[Named] = [
            (
                Curves.of(pin.evaluation.shown.tables[label].at_event_rate(rate, pin.result.event_rate)),
                pin.name,
                "ink" if pin is shown[-1] else at,
            )
            for at, pin in enumerate(shown)
            if is_validated_alike(pin, shown[-1]) and label in pin.evaluation.shown.tables
        ]
        self._cards[1].subtitle.setText(f"{performance.words} · {shown[-1].result.spec.target} = {label}")
        return ranking_chart(CURVE_KINDS[self.kind.value], curves, None)
