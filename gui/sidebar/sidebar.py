"""The sidebar's frame: the target, the training, and the Train button."""

from dataclasses import replace

from PySide6.QtCore import Qt, QTimer

from engine.base.words import counted, figure, percent
from engine.model.defaults import likely_classes
from engine.model.spec import Spec
from engine.work import Work
from gui.document import Document
from gui.sidebar.features import FeatureList
from gui.sidebar.more import MoreOptions
from gui.sidebar.settings import Settings, descends
from gui.sidebar.validation import ValidationChoice
from gui.view import View
from gui.widgets.inputs import Annotated, Option, Picker, options
from gui.widgets.layout import boxed, column, row, scrolling
from gui.widgets.text import Label, Line, button

OPTIMIZERS = {"newton": "Exact (Newton)", "gradient": "Gradient descent", "momentum": "Momentum", "adam": "Adam"}


class Sidebar(View):
    def __init__(self, document: Document) -> None:
        super().__init__(document)
        self.setObjectName("sidebar")
        self.setAttribute(Qt.WidgetAttribute.WA_StyledBackground)
        self._file, self._size = Line(role="title"), Line(role="muted")
        self.target = Picker("Target", self._choose_target)
        self.target.setObjectName("targetPicker")
        self.target.setItemDelegate(Annotated(self.target, self._classes_in))
        self.target.setPlaceholderText("Choose what to predict…")
        self._class_title, self.classes = Label(role="muted"), Picker("Event or baseline class", self._choose_class)
        self.features, self.validation, self.more = (
            FeatureList(document),
            ValidationChoice(document),
            MoreOptions(document),
        )
        self.settings = settings = Settings(document)
        self._summed = Label(role="muted", wraps=True)
        self.unfold = button("", lambda: self._show_more(self.more.isHidden()), "quiet")
        training = column(
            Label("Training", "heading"),
            settings.choice("Optimiser", "training.optimizer", OPTIMIZERS, has_label=False),
            settings.number(
                "Learning rate",
                "training.learning_rate",
                empty="automatic",
                about="The step size on the mean loss.",
                when=descends,
            ),
            settings.number(
                "Epochs", "training.epochs", (1, 10**9), "until converged", "Passes over the rows.", descends
            ),
            self._summed,
            spacing=4,
        )
        self._of_model = boxed(column(training, self.validation, self.unfold, self.more, spacing=8))
        heading = column(self._file, self._size, spacing=0)
        target = column(Label("Target", "heading"), self.target, self._class_title, self.classes, spacing=4)
        body = boxed(column(heading, target, (self.features, 1), self._of_model, spacing=10), "sidebarBody")
        body.setContentsMargins(14, 10, 14, 2)
        self._area = scrolling(body)
        self._area.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.train, self.stop = button("Train", document.train, "primary"), button("Stop", document.trainer.stop)
        self.train.setObjectName("trainButton")
        self.stop.setObjectName("stopButton")
        buttons = row((self.train, 2), (self.stop, 1))
        buttons.setContentsMargins(14, 0, 14, 12)
        self.setLayout(column((self._area, 1), buttons))
        self.start_afresh()

    def start_afresh(self) -> None:
        self._show_more(False)
        self._area.verticalScrollBar().setValue(0)

    def _show_more(self, is_open: bool) -> None:
        self.more.setVisible(is_open)
        self.unfold.setText("▾ Fewer options" if is_open else "▸ More options")
        if is_open:  # once the layout has made room for them
            QTimer.singleShot(0, self, lambda: self._area.ensureWidgetVisible(self.more, 0, 0))

    def _classes_in(self, name: str) -> str:
        work = self.document.work
        count = likely_classes(work.dataset[name]) if work and name in work.dataset else 0
        return f"{count} classes" if count > 1 else ""

    def _choose_target(self, name: str) -> None:
        self.document.edit(f"Predict {name}", lambda work: work.with_target(name), is_slow=None)

    def _choose_class(self, label: str) -> None:
        is_binary = self.classes.count() == 2
        event, baseline = (label, None) if is_binary else (None, label)
        self.document.edit_spec(
            f"Change the {'event' if is_binary else 'baseline'}",
            lambda spec: replace(spec, event=event, baseline=baseline),
        )

    def refresh(self) -> None:
        document, work = self.document, self.document.work
        assert work is not None
        self.stop.setEnabled(document.trainer.live is not None)
        if not document.history.is_busy:
            if self.memo.is_new("columns", work.dataset):
                self.target.offer(options(list(work.dataset.by_name)), -1)
            if self.target.value != (work.spec and work.spec.target):
                self.target.put(work.spec and work.spec.target)
        if self.memo.is_new("choices", work.dataset, work.spec):
            self._file.setText(work.table.name)
            self._size.setText(
                f"{counted(work.dataset.kept_rows, 'row')} · {counted(len(work.dataset.columns), 'column')}"
            )
            self._of_model.setEnabled(work.spec is not None)
            self._show_classes(work)
            self.settings.show(work.spec or Spec(""), len(work.classes.labels) if work.classes else 2)
        self._show_rate(work)

    def _show_classes(self, work: Work) -> None:
        spec, classes = work.spec, work.classes
        is_offered = spec is not None and classes is not None and not spec.ordered
        self.classes.setVisible(is_offered)
        self._class_title.setVisible(classes is not None)
        if spec and classes:
            is_binary, total = len(classes.labels) == 2, sum(classes.counts)
            self._class_title.setText(
                "In order, under More options"
                if spec.ordered
                else "Predict the chance of"
                if is_binary
                else "Compare each class with"
            )
            listing = zip(classes.labels, classes.counts, strict=True)
            self.classes.offer(
                [
                    Option(
                        label,
                        f"{label}   {counted(count, 'trial' if spec.trials else 'row')} ({percent(count / total)})",
                    )
                    for label, count in listing
                ]
            )
            self.classes.put(spec.event if is_binary else spec.baseline)

    def _show_rate(self, work: Work) -> None:
        """Textbooks often put the rate on the summed gradient, so its equal is given."""
        if work.spec is None or not work.spec.training.descends:
            self._summed.say(None)
            return
        training, result = work.spec.training, self.document.fresh_result
        rate = training.learning_rate or (result and result.fit.trace.course.learning_rate)
        rows = result.rows.total if result else work.dataset.kept_rows
        rows = min(training.batch_size or rows, rows)
        if rate and training.optimizer != "adam":
            self._summed.say(
                f"Rate {figure(rate)} on the mean loss equals {figure(rate / rows)} on the gradient summed "
                f"over {counted(rows, 'row')}."
            )
        else:
            self._summed.say("The rate applies to the mean loss.")
