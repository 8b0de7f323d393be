"""What the model says about one case, or about a whole file."""

import numpy as np

from engine.analysis import Result
from engine.base.words import cutoff_words, figure, listed, percent
from engine.evaluation.cases import Chances, Ground, Oracle, case_in_row, ground_of
from engine.model.encoding import Category
from gui import theme
from gui.document import Document
from gui.panels.scoring import ScoringPanel
from gui.plots import effects as charts
from gui.plots import of_result
from gui.plots.view import ChartView
from gui.view import View
from gui.widgets.case import CaseEditor
from gui.widgets.inputs import NumberField, Picker, options
from gui.widgets.layout import GAP, Card, column, row
from gui.widgets.text import Label, Line, button
from gui.widgets.tiles import Tiles

GROUNDING = "Finding the typical case"


class PredictPage(View):
    def __init__(self, document: Document) -> None:
        super().__init__(document)
        self._own: dict[str, float | str] = {}
        self.editor, self.scoring = CaseEditor(), ScoringPanel(document)
        self.editor.edited.connect(self._edit)
        self.line = NumberField(
            "Start from this line of the file", self._start_from, (1, 2**31), "line…", is_whole=True
        )
        self.chance, self.verdict, self.detail = (
            Label(role="display"),
            Line(role="heading"),
            Label(role="muted", wraps=True),
        )
        self.pushes, self.curve = ChartView("What moves this case"), ChartView("Effect curve")
        self.feature = Picker("Feature to vary", self.refresh_if_visible, width=10)
        self._case_card = Card(
            "Case",
            self.editor,
            button("Typical", self._start_afresh, "link", "Medians and commonest levels"),
            self.line,
        )
        self._answer = Card(
            "Prediction",
            column(row((self.chance, 1), (column(None, self.verdict, self.detail, None, spacing=0), 4), spacing=16)),
        )
        self._cards = [
            self._answer,
            self.card("What moves it", self.pushes, lambda: self.pushes.chart),
            self.card("Effect of", self.curve, lambda: self.curve.chart, self.feature),
        ]
        right = column(self._answer, (Tiles((self._cards[1], 1), (self._cards[2], 1)), 1), self.scoring, spacing=GAP)
        self.setLayout(row(self._case_card, (right, 1), spacing=GAP))
        document.opened.connect(self._start_afresh)

    def _start_afresh(self) -> None:
        self._own = {}
        self.line.put(None)
        self._case_card.footer.say(None)
        self.refresh_if_visible()

    def _edit(self, name: str, value: float | str) -> None:
        self._own = {**self._own, name: value}
        self.feature.put(name)
        self.refresh_if_visible()

    def _start_from(self, line: int | None) -> None:
        result = self.document.result
        if line is None or result is None:
            return
        dataset = result.dataset
        at = int(np.searchsorted(dataset.lines, line))
        if at == dataset.rows or dataset.lines[at] != line:
            self._case_card.footer.say(
                f"No row stands on {dataset.line_word} {line}. "
                f"The rows run from {dataset.lines[0]} to {dataset.lines[-1]}."
            )
            return
        case = case_in_row(result.model, dataset.by_name, at)
        self._own = {name: value for name, value in case.items() if value is not None}
        gaps = [name for name, value in case.items() if value is None]
        filled = f" It has no usable {listed(gaps, 3)}, so the typical value stands in." if gaps else ""
        self._case_card.footer.say(
            f"On {dataset.line_word} {line}, {result.spec.target} is "
            f"{dataset[result.spec.target].cell(at) or 'blank'}.{filled}"
        )
        self.refresh_if_visible()

    def refresh(self) -> None:
        document, work = self.document, self.document.work
        assert work is not None
        result = document.result
        self._case_card.setFixedWidth(min(theme.scaled(300), self.window().width() // 4))
        self.line.setFixedWidth(theme.scaled(72))
        ground = self.ask(GROUNDING, result, lambda: ground_of(result.fit.problem)) if result else None
        for card in self._cards:
            card.dim(result is not None and (document.is_stale or ground is None or not document.has_cutoff))
        if result is None:
            self.memo.clear()
            self.editor.show_features((), None, {})
            self.chance.setText("–")
            self.verdict.setText("Predictions appear here once there is a model.")
            self.detail.clear()
            self.pushes.say("")
            self.curve.say("")
        if result is None or ground is None:
            return
        case = ground.completed(result.model, self._own)
        if self.memo.is_new("features", result):
            self.editor.show_features(result.model.encoding.features, ground, case)
            self.feature.offer(options(list(case)))
        if self.memo.is_new("case", result, case, document.cutoff, work.decision, self.feature.value):
            self.editor.show_case(case)
            shift = result.shift_to(work.decision.event_rate)
            with np.errstate(all="ignore"):
                self._show(result, Oracle(result.model, result.spec.level, shift), case, ground)

    def _show(self, result: Result, oracle: Oracle, case: dict[str, float | str], ground: Ground) -> None:
        model, cutoff, colours = result.model, self.document.cutoff, of_result.colours(result)
        chances, is_binary = oracle.of(case), model.kind == "binary"
        at = model.classes.index(model.event) if is_binary else int(chances.value[:, 0].argmax())
        label, chance = model.classes[at], float(chances.value[at, 0])
        self.chance.setText(percent(chance))
        self._answer.subtitle.setText(
            f"chance of {model.target} = {label}" + (" at the real event rate" if oracle.shift else "")
        )
        odds = (
            f"odds {figure(chance / (1 - chance), 3)} to 1"
            if 0.5 <= chance < 1
            else f"odds 1 to {figure((1 - chance) / chance, 3)}"
            if 0 < chance < 1
            else ""
        )
        rough = " (rough)" if result.fit.is_separated else ""
        interval = (
            f"{100 * oracle.level:.4g}% interval {_limits(chances, at)}{rough}"
            if chances.low is not None
            else "no interval for this fit"
        )
        others = [
            f"{model.classes[each]} {percent(chances.value[each, 0])}" for each in np.argsort(-chances.value[:, 0])[1:7]
        ]
        self.detail.setText(" · ".join(filter(None, [interval, odds, *([] if is_binary else others)])))
        called = label if chance >= cutoff else model.baseline
        self.verdict.setText(
            f"Called {called}: {'at or above' if chance >= cutoff else 'below'} the cut-off of {cutoff_words(cutoff)}"
            if is_binary
            else f"Called {label}, the most probable class"
        )
        down = colours[model.baseline] if is_binary else "muted"
        self.pushes.draw(charts.pushes_chart(oracle.pushes(case, ground.typical, label), label, colours[label], down))
        self._cards[1].subtitle.setText("against the typical case")
        feature = model.encoding.by_name[self.feature.value]
        here = (
            feature.levels.index(str(case[feature.name]))
            if isinstance(feature, Category)
            else float(case[feature.name])
        )
        shown = {each: (name, colours[name]) for each, name in enumerate(model.classes) if not is_binary or each == at}
        self.curve.draw(
            charts.chance_curve_chart(
                feature, *oracle.curve(case, feature.name, ground), shown, here, cutoff if is_binary else None
            )
        )


def _limits(chances: Chances, at: int) -> str:
    assert chances.low is not None
    assert chances.high is not None
    return f"{percent(chances.low[at, 0])} to {percent(chances.high[at, 0])}"
