"""The table of odds ratios."""

import math
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from itertools import groupby

from engine.analysis import Crude, Result
from engine.base.arrays import Floats
from engine.base.words import figure, p_value, percent, ratio
from engine.data.profile import round_step
from engine.model.effects import Effect
from engine.model.encoding import Category
from engine.model.inference import Comparison, Estimate, Inference, coefficients_of, comparisons, contrast_of
from engine.output.descriptions import caption, trial_words
from engine.output.table import Cell, Heading, Row, Table

WALD_MARK = "†"
FIRTH_MARK = "‡"
PER_NOTE = "Odds ratios are for the change under Per; coefficients are for one unit of the term."
PLACEHOLDERS = {"reference": "reference", "left out": "left out", "curve": "see curve"}


@dataclass(frozen=True)
class OddsView:
    units: Mapping[str, float] = field(default_factory=dict)
    every_pair: bool = False
    crude: Crude | None = None
    """If given, the table is the one for a paper: counts, and crude beside adjusted odds ratios."""


def unit_of(result: Result, name: str, units: Mapping[str, float]) -> float:
    return units.get(name) or round_step(result.rows.columns[name].values)


def odds_table(result: Result, inference: Inference, view: OddsView) -> Table:
    return _Builder(result, inference, view).table()


def for_print(table: Table) -> list[Table]:
    """An odds table that fits a page: without empty columns, and one table for each comparison of classes."""
    filled = [at for at in range(len(table.headings)) if any(row.cells[at].text for row in table.rows)]
    table = table.keeping(filled)
    if any(heading.name == "Coefficient" for heading in table.headings) and any(
        cell.text and cell.value != 1
        for row in table.rows
        for cell, heading in zip(row.cells, table.headings, strict=True)
        if heading.kind == "unit"
    ):
        table = replace(table, notes=(*table.notes, PER_NOTE))
    leading = [at for at, heading in enumerate(table.headings) if at == 0 or heading.kind == "unit"]
    counts = [at for at, heading in enumerate(table.headings) if at not in leading and not heading.group]
    parts = []
    if table.groups and len(counts) > 2:
        parts.append(replace(_filled(table, [0], counts), title="Rows by class", caption="", notes=()))
    by_pair: dict[str, list[int]] = {}
    headings = list(table.headings)
    for at, heading in enumerate(table.headings):
        if at not in leading and not (parts and at in counts):
            pair, _, side = heading.group.rpartition(", ")
            if side.lower() not in ("crude", "adjusted"):
                pair, side = heading.group, ""
            by_pair.setdefault(pair, []).append(at)
            headings[at] = replace(heading, group=side.capitalize())
    table = replace(table, headings=tuple(headings))
    for pair, columns in by_pair.items():
        parts.append(replace(_filled(table, leading, columns), title=": ".join(filter(None, [table.title, pair]))))
    return parts


def _filled(table: Table, leading: list[int], columns: list[int]) -> Table:
    rows = tuple(row for row in table.rows if any(row.cells[at].text for at in columns))
    return replace(table, rows=rows).keeping([*leading, *columns])


class _Builder:
    def __init__(self, result: Result, inference: Inference, view: OddsView) -> None:
        self.result, self.inference, self.view, self.model = result, inference, view, result.model
        self.comparisons = comparisons(self.model, view.every_pair)
        self.marks: set[str] = set()

    def table(self) -> Table:
        rows = []
        for feature, run in groupby(self.result.effects, lambda effect: effect.feature):
            effects = list(run)
            if self.view.crude and feature in self.view.crude and effects[0].context:
                # In an interaction a feature has no single adjusted odds ratio, but it still has a crude one.
                rows += [self._effect_row(alone, is_adjusted=False) for alone in self.view.crude[feature][1]]
            rows += map(self._effect_row, effects)
        if self.view.crude is None:
            rows += self._interaction_rows() + self._intercept_rows()
        else:
            rows.append(self._total_row())
        notes = {
            WALD_MARK: f"{WALD_MARK} Wald interval and p. Ask for profile intervals to have every estimate profiled.",
            FIRTH_MARK: f"{FIRTH_MARK} By Firth's method.",
        }
        title = "Cumulative odds ratios" if self.model.is_ordered else "Odds ratios"
        return Table(
            title,
            self._headings(),
            tuple(rows),
            caption(self.result),
            tuple(notes[m] for m in notes if m in self.marks),
        )

    def _group(self, comparison: Comparison) -> str:
        return f"{comparison.outcome} vs {comparison.against}" if self.model.kind == "multinomial" else ""

    def _counted_classes(self) -> tuple[str, ...]:
        return (self.model.event,) if self.model.kind == "binary" else self.model.classes

    def _headings(self) -> tuple[Heading, ...]:
        interval = f"{100 * self.inference.level:.4g}% interval"
        headings = [Heading("Feature", "text"), Heading("Per", "unit")]
        if self.view.crude is not None:
            headings += [
                Heading("Rows"),
                *(Heading(f"{self.model.target} = {label}") for label in self._counted_classes()),
            ]

        def trio(name: str) -> list[Heading]:
            return [Heading("Odds ratio", group=name), Heading(interval, "interval", name), Heading("p", group=name)]

        for group in map(self._group, self.comparisons):
            if self.view.crude is None:
                odds, limits, p = trio(group)
                headings += [odds, limits, Heading("", "forest", group), p]
                headings += [Heading("Coefficient", group=group), Heading("Std. error", group=group)]
            else:
                headings += trio(f"{group}, crude" if group else "Crude") + trio(
                    f"{group}, adjusted" if group else "Adjusted"
                )
        return tuple(headings)

    def _effect_row(self, effect: Effect, is_adjusted: bool = True) -> Row:
        unit, per = 1.0, Cell()
        if effect.kind == "slope":
            unit = unit_of(self.result, effect.feature, self.view.units)
            amount = figure(unit, 3 if abs(unit) >= 100 and unit % 1 == 0 else 6)
            per = Cell(f"+{amount}" if unit > 0 else amount, unit)
        elif effect.kind == "doubling":
            unit, per = math.log(2), Cell("doubling")
        name = effect.feature if effect.level is None else f"{effect.feature}: {effect.level}"
        cells = [Cell(name + (f"  (where {effect.context})" if effect.context else "")), per]
        if self.view.crude is not None:
            cells += self._counts(effect)
        sentences = []
        for comparison in self.comparisons:
            if not is_adjusted:
                cells += [*self._crude_cells(effect, comparison, unit), *self._odds_cells(None, unit, "see below")]
                continue
            estimate = (
                self.inference.of(contrast_of(self.model, comparison, effect.weights)) if effect.weights else None
            )
            if self.view.crude is None:
                cells += self._full_cells(estimate, unit, PLACEHOLDERS.get(effect.kind, ""))
            else:
                cells += self._crude_cells(effect, comparison, unit)
                cells += self._odds_cells(estimate, unit, PLACEHOLDERS.get(effect.kind, ""))
            sentences.append(
                (self._group(comparison), self._sentence(effect, comparison, estimate and estimate.per(unit), unit))
            )
        return Row(tuple(cells), effect.feature, tuple(sentences))

    def _counts(self, effect: Effect) -> list[Cell]:
        feature = self.model.encoding.by_name[effect.feature]
        if effect.context or effect.level is None or not isinstance(feature, Category):
            return [Cell()] * (1 + len(self._counted_classes()))
        return self._count_cells(self.result.fit.problem.by_level[effect.feature][feature.levels.index(effect.level)])

    def _count_cells(self, counts: Floats) -> list[Cell]:
        events = (counts[self.result.rows.classes.index(label)] for label in self._counted_classes())
        return [
            Cell(f"{counts.sum():,.0f}", counts.sum()),
            *(Cell(f"{n:,.0f} ({percent(n / counts.sum())})", n) for n in events),
        ]

    def _total_row(self) -> Row:
        counts = self._count_cells(self.result.rows.class_counts)
        return Row((Cell("All rows"), Cell(), *counts, *[Cell()] * (6 * len(self.comparisons))))

    def _crude_cells(self, effect: Effect, comparison: Comparison, unit: float) -> list[Cell]:
        assert self.view.crude is not None
        if effect.feature not in self.view.crude or effect.context:
            return [Cell()] * 3
        inference, effects = self.view.crude[effect.feature]
        alone = next(other for other in effects if other.level == effect.level)
        estimate = inference.of(contrast_of(inference.model, comparison, alone.weights)) if alone.weights else None
        placeholder = "curved" if alone.kind == "curve" else PLACEHOLDERS.get(alone.kind, "")
        cells = self._odds_cells(estimate, unit, placeholder, is_main=False)
        if estimate and inference.model.method == "firth":
            self.marks.add(FIRTH_MARK)
            cells[0] = Cell(cells[0].text + FIRTH_MARK, cells[0].value, emphasis=cells[0].emphasis)
        return cells

    def _odds_cells(self, estimate: Estimate | None, unit: float, placeholder: str, is_main: bool = True) -> list[Cell]:
        if estimate is None or estimate.value is None:
            return [Cell(placeholder or "not estimable", emphasis="muted"), Cell(), Cell()]
        scaled = estimate.per(unit)
        odds = Cell(
            ratio(scaled.odds_ratio), scaled.odds_ratio, emphasis="strong" if scaled.is_significant else "plain"
        )
        if scaled.odds_interval is None:
            is_coming = is_main and self.inference.profiles is None
            return [odds, Cell(("profiling…" if is_coming else ""), emphasis="muted"), Cell()]
        mark = WALD_MARK if is_main and self.result.intervals == "profile" and not scaled.is_profiled else ""
        self.marks.add(mark)
        limits = Cell(" to ".join(map(ratio, scaled.odds_interval)) + mark, interval=scaled.odds_interval)
        return [odds, limits, Cell(p_value(scaled.p), scaled.p, emphasis=odds.emphasis)]

    def _full_cells(
        self, estimate: Estimate | None, unit: float, placeholder: str, has_odds: bool = True
    ) -> list[Cell]:
        odds, limits, p = self._odds_cells(estimate, unit, placeholder)
        if estimate is None or estimate.value is None:
            return [odds, *[Cell()] * 5]
        forest = Cell("", odds.value, limits.interval, odds.emphasis)
        drawn = [odds, limits, forest] if has_odds else [Cell()] * 3
        return [*drawn, p, Cell(figure(estimate.value), estimate.value), Cell(figure(estimate.se, 3), estimate.se)]

    def _interaction_rows(self) -> list[Row]:
        """The interaction terms themselves, as coefficients: the rows above give their odds ratios."""
        rows = []
        for at, term in enumerate(self.model.encoding.terms):
            if len(term.features) == 2:
                cells = [Cell(term.name, emphasis="muted"), Cell()]
                for comparison in self.comparisons:
                    cells += self._full_cells(
                        self.inference.of(contrast_of(self.model, comparison, [(at, 1)])), 1, "", False
                    )
                words = (
                    f"How much the effect of {term.features[0]} changes with {term.features[1]}, on the log-odds scale."
                )
                rows.append(Row(tuple(cells), term.effect, (("", words),)))
        return rows

    def _intercept_rows(self) -> list[Row]:
        intercepts = [each for each in coefficients_of(self.model) if not each.term.features]
        at_zero = "where every number is zero and every category is at its reference level"
        if self.model.is_ordered:
            return [
                Row(
                    (
                        Cell(f"Threshold {each.name}"),
                        Cell(),
                        *self._full_cells(self.inference.of(each.contrast), 1, "", False),
                    ),
                    sentences=(("", f"The log-odds of {self.model.target} being at most {label}, {at_zero}."),),
                )
                for each, label in zip(intercepts, self.model.classes, strict=False)
            ]
        by_class = {each.outcome: each.contrast for each in intercepts}
        cells, sentences = [Cell("(Intercept)"), Cell()], []
        for comparison in self.comparisons:
            contrast = (*by_class[comparison.outcome], *((at, -w) for at, w in by_class.get(comparison.against, ())))
            cells += self._full_cells(self.inference.of(contrast), 1, "", False)
            sentences.append((self._group(comparison), f"The log-odds of {self._odds_of(comparison)} {at_zero}."))
        return [Row(tuple(cells), sentences=tuple(sentences))]

    def _odds_of(self, comparison: Comparison) -> str:
        if self.model.is_ordered:
            return f"a higher {self.model.target}"
        if self.result.spec.trials:
            return trial_words(self.result)
        rather = f" rather than {comparison.against}" if self.model.kind == "multinomial" else ""
        return f"{self.model.target} = {comparison.outcome}{rather}"

    def _sentence(self, effect: Effect, comparison: Comparison, estimate: Estimate | None, unit: float) -> str:
        name, feature = effect.feature, self.model.encoding.by_name[effect.feature]
        if effect.kind == "reference":
            return f"{effect.level} is the reference level of {name}: its other levels are compared with it."
        if effect.kind == "left out":
            return "This term is constant or duplicates others, so it has no estimate of its own."
        if effect.kind == "curve":
            return (
                f"The effect of {name} is curved, so it has no single odds ratio. Its curve is in the list above, "
                "with its test."
            )
        if estimate is None or estimate.odds_ratio is None:
            return "The classes are separated along this term, so maximum likelihood has no estimate for it."
        if estimate.value == 0 and self.result.spec.penalty:
            return f"The {self.result.spec.penalty} set this term to zero, which drops it from the model."
        times = f"{ratio(estimate.odds_ratio)} times the odds of {self._odds_of(comparison)}"
        if isinstance(feature, Category):
            start = f"{name} = {effect.level} goes with {times} compared with {feature.reference}"
        elif effect.kind == "doubling":
            start = f"Each doubling of {name} goes with {times}"
        else:
            start = (
                f"Each {'extra' if unit > 0 else 'fall of'} {figure(abs(unit), 3 if abs(unit) >= 100 else 6)} "
                f"{'of' if unit > 0 else 'in'} {name} goes with {times}"
            )
        where = f" where {effect.context}" if effect.context else ""
        held = ", with the other features held fixed" if len(self.model.encoding.features) > 1 else ""
        doubt = (
            " The interval includes 1, so this may be chance."
            if estimate.low is not None and not estimate.is_significant
            else ""
        )
        if not self.model.converged:
            doubt = " That is only where this run stopped, not an estimate to report."
        return f"{start}{where}{held}.{doubt}"
