"""The choices that most models leave alone."""

from dataclasses import replace
from functools import partial

from engine.model.compatibility import conflict
from engine.model.spec import Spec
from engine.work import Work
from gui.dialogs.terms import InteractionDialog, OrderDialog, likely_order
from gui.document import Document
from gui.sidebar.settings import Settings, descends
from gui.view import View
from gui.widgets.inputs import Check, Option, Picker, options
from gui.widgets.layout import boxed, column, emptied, row
from gui.widgets.text import Label, Line, allow, button

METHODS = {"auto": "Automatic", "ml": "Maximum likelihood", "firth": "Firth"}
INTERVALS = {None: "Automatic", "wald": "Wald", "profile": "Profile"}
LEVELS = {0.8: "80%", 0.9: "90%", 0.95: "95%", 0.99: "99%", 0.999: "99.9%"}


class MoreOptions(View):
    def __init__(self, document: Document) -> None:
        super().__init__(document)
        self.settings = settings = Settings(document)
        self.weights = Picker("Count column", partial(self._count_by, "weights"), width=4)
        self.trials = Picker("Trials column", partial(self._count_by, "trials"), width=4)
        self.ordered = Check("Ordered classes", self._set_ordered)
        self.reorder = button("Order…", self._ask_order, "link")
        self.add_interaction = button("Add an interaction…", self._ask_interaction, "link")
        self._interactions = column(spacing=0)
        parts = [
            settings.choice("Loss", "training.loss", {"log": "Log loss", "squared": "Squared error"}, when=descends),
            settings.number(
                "Batch size",
                "training.batch_size",
                (1, 10**9),
                "all rows",
                "Rows in each step. 1 is row by row.",
                descends,
            ),
            settings.switch(
                "Shuffle the rows each epoch", "training.shuffle", when=lambda spec: spec.training.batch_size
            ),
            settings.switch(
                "Standardise the features",
                "training.standardize",
                "Estimates are in the file's units either way.",
                descends,
            ),
            settings.choice(
                "Method",
                "method",
                METHODS,
                "Automatic is maximum likelihood, or Firth's method where that has no finite answer.",
            ),
            settings.choice(
                "Intervals", "intervals", INTERVALS, "Automatic is Wald, or profile for a two-class Firth fit."
            ),
            settings.choice("Level", "level", LEVELS, "The confidence level of every interval."),
            settings.choice(
                "Blanks",
                "missing",
                {"drop": "Drop the row", "fill": "Fill in"},
                "Filling uses the training rows' median, or a level of its own.",
            ),
            settings.choice(
                "Penalty",
                "penalty",
                {None: "None", "ridge": "Ridge", "lasso": "Lasso"},
                "Shrinks the estimates. Lasso also sets some to zero.",
            ),
            settings.number("Strength", "strength", empty="by validation", when=lambda spec: spec.penalty),
            boxed(row((Label("Counts", "muted"), 4), (self.weights, 5))),
            boxed(row((Label("Trials", "muted"), 4), (self.trials, 5))),
            settings.number("Folds", "validation.folds", (2, 100), when=lambda spec: spec.validation.scheme == "cv"),
            settings.number(
                "Share held out",
                "validation.share",
                (0.01, 0.99),
                when=lambda spec: spec.validation.scheme == "holdout",
            ),
            settings.number("Seed", "seed", (0, 2**31), about="Fixes the folds, the hold-out and the shuffling."),
        ]
        self.setLayout(
            column(
                *parts,
                row(self.ordered, None, self.reorder),
                self._interactions,
                row(self.add_interaction, None),
                spacing=4,
            )
        )

    def _count_by(self, role: str, name: str | None) -> None:
        self.document.edit("Change how rows are counted", lambda work: work.with_counts(**{role: name}), is_slow=None)

    def _set_ordered(self, is_ordered: bool) -> None:
        self.ordered.put(False)
        self._ask_order() if is_ordered else self._order(())

    def _ask_order(self) -> None:
        work = self.document.work
        if work and work.spec and work.classes:
            OrderDialog(self, work.spec.ordered or likely_order(work.classes.labels), self._order).open()

    def _order(self, labels: tuple[str, ...]) -> None:
        self.document.edit_spec("Order the classes", lambda spec: replace(spec, ordered=labels))

    def _ask_interaction(self) -> None:
        if self.document.work and (spec := self.document.work.spec):
            InteractionDialog(self, spec.features, partial(self._interact, is_wanted=True)).open()

    def _interact(self, pair: tuple[str, str], is_wanted: bool) -> None:
        def change(spec: Spec) -> Spec:
            others = tuple(each for each in spec.interactions if set(each) != set(pair))
            return replace(spec, interactions=(*others, pair) if is_wanted else others)

        self.document.edit_spec(f"{'Add' if is_wanted else 'Remove'} an interaction", change)

    def refresh(self) -> None:
        work = self.document.work
        assert work is not None
        if self.memo.is_new("options", work.dataset, work.spec):
            self._show(work, work.spec or Spec(""))

    def _show(self, work: Work, spec: Spec) -> None:
        labels = work.classes.labels if work.classes else ()
        self.settings.show(spec, len(labels))
        numbers = [each.name for each in work.dataset.columns if each.kind == "number" and each.name != spec.target]
        is_counted = spec.target in work.dataset and work.dataset[spec.target].kind == "number"
        for picker, name, unless, about in (
            (
                self.weights,
                spec.weights,
                spec.trials and conflict(replace(spec, weights="?"), 2),
                "A column that says how many times each row counts.",
            ),
            (
                self.trials,
                spec.trials,
                spec.weights and conflict(replace(spec, trials="?"), 2),
                "The target counts events out of this many trials, such as defects in a lot.",
            ),
        ):
            picker.offer([Option(None, "None"), *options(numbers)])
            picker.put(name)
            allow(
                picker,
                unless
                or (
                    "The target must be a number that counts events."
                    if picker is self.trials and not is_counted
                    else None
                ),
                about,
            )
        self.ordered.put(bool(spec.ordered))
        unless = None if spec.ordered else conflict(replace(spec, ordered=labels or ("",)), len(labels))
        allow(self.ordered, unless, "Fits the proportional-odds model, for classes such as low, middle and high.")
        self.reorder.setVisible(bool(spec.ordered))
        allow(self.add_interaction, "An interaction needs two features." if len(spec.features) < 2 else None)
        emptied(self._interactions)
        for pair in spec.interactions:
            self._interactions.addWidget(
                boxed(row((Line(" × ".join(pair)), 1), button("Remove", partial(self._interact, pair, False), "link")))
            )
