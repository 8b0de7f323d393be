"""The scoring formula as an Excel workbook: type or paste cases, and fill the formulas down.

Labels live in cells on the Model sheet, never inside a formula, and each effect has a column of its
own, which keeps every formula short.
"""

import io
from collections.abc import Sequence
from typing import Any

from xlsxwriter.utility import xl_col_to_name

from engine.base.arrays import Floats
from engine.base.errors import InputError
from engine.evaluation.cases import Case
from engine.model.encoding import Category, Number
from engine.output.formulas import Dialect, constant, missing_codes, remarks, spellings_of
from engine.output.scorer import Scorer
from engine.output.spreadsheet import Value, open_workbook, write_value

EXCEL_COLUMNS = 16_384
ROW = "{row}"


class _Excel(Dialect):
    """Formulas hold `{row}` where the row's number goes."""

    def __init__(self, scorer: Scorer, sheet: Any, first_helper: int) -> None:
        super().__init__(scorer)
        self.sheet, self._next_helper, self._next_list = sheet, first_helper, 0
        self.helpers: list[tuple[str, str]] = []
        self._inputs = {name: f"{xl_col_to_name(at)}{ROW}" for at, name in enumerate(scorer.model.encoding.by_name)}
        self._levels: dict[str, str] = {}

    def listed(self, title: str, values: Sequence[Value]) -> str:
        """Puts values on the Model sheet, and gives their range."""
        for row, value in enumerate([title, *values]):
            write_value(self.sheet, row, self._next_list, value)
        letter = xl_col_to_name(self._next_list)
        self._next_list += 1
        return f"Model!${letter}$2:${letter}${len(values) + 1}"

    def helper(self, title: str, formula: str) -> str:
        if max(self._next_helper, self._next_list) >= EXCEL_COLUMNS - 2:
            raise InputError("This model has too many terms for Excel's columns. Export it as SQL or Python.")
        self.helpers.append((title, formula))
        self._next_helper += 1
        return f"{xl_col_to_name(self._next_helper - 1)}{ROW}"

    def number(self, feature: Number) -> str:
        cell = self._inputs[feature.name]
        other = "NA()" if feature.fill is None else f'IF(TRIM({cell})="",{constant(feature.fill)},NA())'
        value = cell
        for code in missing_codes(self.scorer, feature):
            value = f"IF({cell}={constant(code)},{'NA()' if feature.fill is None else constant(feature.fill)},{value})"
        return f"IF(ISNUMBER({cell}),{value},{other})"

    def at_least(self, expression: str, bound: str) -> str:
        return f"MAX({expression},{bound})"

    def _level(self, feature: Category) -> str:
        """The cell with the row's level, counted from 1."""
        if feature.name not in self._levels:
            spellings, cell = spellings_of(self.scorer, feature), self._inputs[feature.name]
            pairs = [(word, at + 1) for at, words in enumerate(spellings.by_level) for word in words]
            words = self.listed(feature.name, [float(word) if spellings.is_numeric else word for word, _ in pairs])
            numbers = self.listed("level", [at for _, at in pairs])
            fold = "LOWER" if spellings.ignores_case else ""
            # MATCH would ignore letter case, and read * and ? as wildcards.
            found = f'SUMPRODUCT(EXACT({fold}(TRIM({words})),{fold}(TRIM({cell}&"")))*{numbers})'
            blank = "NA()" if spellings.blank_level is None else spellings.blank_level + 1
            self._levels[feature.name] = self.helper(
                f"level of {feature.name}", f'IF(TRIM({cell})="",{blank},IF({found}>0,{found},NA()))'
            )
        return self._levels[feature.name]

    def looked_up(self, features: list[Category], table: Floats) -> str:
        first, *second = map(self._level, features)
        index = f"({first}-1)*{table.shape[1]}+{second[0]}" if second else first
        return (
            f"INDEX({self.listed(' × '.join(f.name for f in features) + ': log-odds', table.ravel().tolist())},{index})"
        )


def as_workbook(scorer: Scorer, cases: Sequence[Case]) -> bytes:
    """`cases` fill the first rows, as examples."""
    model, content = scorer.model, io.BytesIO()
    inputs = list(model.encoding.by_name)
    with open_workbook(content) as workbook:
        sheet = workbook.add_worksheet("Score")
        excel = _Excel(scorer, workbook.add_worksheet("Model"), len(inputs) + len(model.classes) + 1)
        classes = excel.listed("classes", model.classes)
        cutoff = excel.listed("cut-off", [scorer.recipe.cutoff]).partition(":")[0] if model.kind == "binary" else ""
        excel.listed("notes", [*remarks(scorer), "Enter cases on the Score sheet, and copy a whole row down for more."])
        predictors = []
        for equation in range(len(model.coefficients)):
            parts = [
                excel.helper(f"part {at} of score {equation + 1}", part)
                for at, part in enumerate(excel.addends(equation))
            ]
            predictors.append(excel.helper(f"score {equation + 1}", f"SUM({parts[0]}:{parts[-1]})"))
        cells = [f"{xl_col_to_name(len(inputs) + at)}{ROW}" for at in range(len(model.classes))]
        span = f"{cells[0]}:{cells[-1]}"
        call = f"MATCH(MAX({span}),{span},0)"
        if model.kind == "binary":
            event = model.classes.index(model.event)
            call = f"IF({cells[event]}>={cutoff},{event + 1},{2 - event})"
        results = [
            (f"probability_{label}", chance)
            for label, chance in zip(model.classes, excel.probabilities(predictors), strict=True)
        ]
        formulas = [*results, ("predicted", f"INDEX({classes},{call})"), *excel.helpers]
        bold, grey = workbook.add_format({"bold": True}), workbook.add_format({"font_color": "#808080"})
        for column, title in enumerate([*inputs, *(title for title, _ in formulas)]):
            write_value(sheet, 0, column, title, bold if column <= len(inputs) + len(results) else grey)
        for row, case in enumerate(cases, 1):
            for column, feature in enumerate(model.encoding.features):
                write_value(sheet, row, column, _as_typed(scorer, feature, case[feature.name]))
            for column, (_, formula) in enumerate(formulas, len(inputs)):
                style = grey if column > len(inputs) + len(results) else None
                # With no stored value, a spreadsheet computes the formula when it opens the file.
                sheet.write_formula(row, column, "=" + formula.replace(ROW, str(row + 1)), style, "")
        sheet.set_column(0, len(inputs) + len(formulas), 17)
        excel.sheet.set_column(0, len(formulas) + 2 * len(inputs), 17)
        sheet.freeze_panes(1, 0)
    return content.getvalue()


def _as_typed(scorer: Scorer, feature: Category | Number, value: float | str) -> Value:
    if isinstance(feature, Number) or value not in feature.levels:
        return value
    spellings, at = spellings_of(scorer, feature), feature.levels.index(str(value))
    if at == spellings.blank_level:
        return None
    word = spellings.by_level[at][-1]
    return float(word) if spellings.is_numeric else word
