"""Which columns tell the classes apart?"""

from collections.abc import Callable
from functools import partial

from engine.base.words import counted
from engine.evaluation import exploration
from engine.evaluation.exploration import Survey
from engine.output.figures import number
from engine.output.table import Cell, Table
from gui import theme
from gui.document import Document
from gui.plots import exploration as charts
from gui.plots.chart import Chart
from gui.plots.view import ChartView
from gui.tables.view import TableView
from gui.view import View
from gui.widgets.inputs import Option, Picker, options
from gui.widgets.layout import GAP, Card, row
from gui.widgets.tiles import Tiles

RANKING = "Ranking the columns"


class ExplorePage(View):
    def __init__(self, document: Document) -> None:
        super().__init__(document)
        self.ranking = TableView("Columns by association with the target")
        self.ranking.cells.ticks = ()
        self.ranking.cells.ticked.connect(self._tick)
        self.ranking.row_chosen.connect(self._show_charts)
        self._survey: Survey | None = None
        self.style_picker = Picker(
            "Kind of plot", self.refresh_if_visible, [Option(False, "Histogram"), Option(True, "Box plot")]
        )
        self.across, self.up = (Picker(name, self.refresh_if_visible) for name in ("Across", "Up"))
        self._ranking_card = self.card("Columns", self.ranking, lambda: self.ranking.chosen())
        self.plots: dict[str, tuple[Card, ChartView]] = {}
        for title, controls in {
            "By class": [self.style_picker],
            "Rate": [],
            "Scatter": [self.across, self.up],
            "Correlations": [],
        }.items():
            plot = ChartView(title)
            self.plots[title] = self.card(title, plot, partial(getattr, plot, "chart"), *controls), plot
        cards = Tiles(*((card, 1) for card, _ in self.plots.values()), across=2, narrowest=300)
        self.setLayout(row(self._ranking_card, (cards, 1), spacing=GAP))

    def forget(self) -> None:
        super().forget()
        self._survey = None
        self.across.offer([])
        self.up.offer([])

    def _tick(self, name: str, is_ticked: bool) -> None:
        self.document.edit(
            f"{'Tick' if is_ticked else 'Untick'} {name}", lambda work: work.with_ticked({name}, is_ticked)
        )

    def refresh(self) -> None:
        work = self.document.work
        assert work is not None
        self._ranking_card.setFixedWidth(min(theme.scaled(290), self.window().width() // 4))
        dataset, spec = work.dataset, work.spec
        survey = self._survey = (
            None
            if spec is None
            else self.ask(RANKING, (dataset, exploration.bare(spec)), lambda: exploration.survey(dataset, spec))
        )
        if spec is None or survey is None or not survey.strengths:
            message = (
                "Choose a target to see which columns tell its classes apart."
                if spec is None
                else self.waiting_words(RANKING)
            )
            self.memo.clear()
            self.ranking.say("No other column can be compared with the target." if survey else message)
            for card, plot in self.plots.values():
                card.subtitle.clear()
                plot.say("")
            return
        self.ranking.cells.ticks = set(spec.features)
        self.ranking.viewport().update()
        if self.memo.is_new("ranking", survey):
            self.across.offer(options(list(survey.strengths)))
            self.up.offer(options(list(survey.strengths)), 1)
            rows: list[list[Cell | str]] = [[name, number(strength)] for name, strength in survey.strengths.items()]
            caption = f"each alone against {spec.target}, on {counted(survey.rows.total, 'row')}"
            self._ranking_card.footer.say(
                f"Each column alone against {spec.target}, on {counted(survey.rows.total, 'row')}. "
                "Tick one to use it as a feature."
            )
            self.ranking.show_table(Table.of("Columns", ["Column", "Association"], rows, caption))
        self._show_charts()

    def _show_charts(self) -> None:
        survey, table = self._survey, self.ranking.table
        if survey is None or not table.rows or not self.isVisible():
            return
        name = (self.ranking.current_row or table.rows[0]).key
        if name not in survey.strengths:
            return
        rows, chosen = survey.rows, survey.dataset[name]
        colours = theme.class_colours(rows.classes, rows.baseline)
        shown = [label for label in rows.classes if label != rows.baseline or len(rows.classes) > 2]
        as_boxes, across, up = self.style_picker.value, self.across.value, self.up.value
        self.style_picker.setEnabled(not chosen.is_coded)

        def by_class() -> tuple[Chart, str]:
            if chosen.is_coded:
                return charts.levels_chart(name, *exploration.grouped(survey, name), colours), name
            return (charts.box_chart if as_boxes else charts.histogram_chart)(
                chosen, exploration.spread_by_class(survey, name), colours
            ), name

        def rate() -> tuple[Chart, str]:
            return charts.rate_chart(
                name, *exploration.grouped(survey, name), colours, shown
            ), f"by {name}, with 95% intervals"

        def scatter() -> tuple[Chart, str]:
            points = exploration.scatter(survey, across, up)
            return charts.scatter_chart(
                survey.dataset[across], survey.dataset[up], points, colours
            ), "" if points.density is None else "density"

        def correlations() -> tuple[Chart, str]:
            names, matrix, count = exploration.correlations(survey)
            return charts.correlation_chart(names, matrix), f"warm is positive · {counted(count, 'row')}"

        self._show("By class", (survey, name, as_boxes), by_class)
        self._show("Rate", (survey, name), rate)
        self._show("Scatter", (survey, across, up), scatter)
        self._show("Correlations", survey, correlations)

    def _show(self, title: str, key: object, compute: Callable[[], tuple[Chart, str]]) -> None:
        (card, plot), job = self.plots[title], f"Drawing: {title.lower()}"
        made, error = self.ask(job, key, compute), self.document.demands.error(job)
        card.dim(made is None and not error)
        if (made or error) and self.memo.is_new(title, made, error):
            plot.draw(made[0] if made else Chart.saying(error or ""))
            card.subtitle.setText(made[1] if made else "")
