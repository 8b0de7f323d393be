"""The scoring formula in SQL and in Python, from one description that Excel's export shares.

Each gives NULL, None or an error for a blank or a level never seen, never the reference level's score.
"""

import itertools
import json
from abc import ABC, abstractmethod
from dataclasses import dataclass

import numpy as np

from engine.base.arrays import Floats
from engine.base.words import label_of
from engine.data.levels import case_is_noise
from engine.data.steps import ChangeKind, MakeClasses, MergeLevels
from engine.model.encoding import BLANK_LEVEL, Category, Number
from engine.output.scorer import NO_OPTIMUM, Scorer

ADDED_TOGETHER = 50


@dataclass(frozen=True)
class Spellings:
    """How a category's levels are written in the file, before any were merged."""

    feature: Category
    by_level: list[list[str]]
    is_numeric: bool

    @property
    def ignores_case(self) -> bool:
        words = [word for words in self.by_level for word in words]
        is_safe = all(word.isascii() and (case_is_noise(word, words) or word.lower() == word.upper()) for word in words)
        return is_safe and len({word.lower() for word in words}) == len(words)

    @property
    def blank_level(self) -> int | None:
        return (
            self.feature.levels.index(BLANK_LEVEL)
            if self.feature.fills and BLANK_LEVEL in self.feature.levels
            else None
        )


def spellings_of(scorer: Scorer, feature: Category) -> Spellings:
    codes = list(scorer.recipe.reading.codes_for(feature.name))
    by_level = [codes if level == BLANK_LEVEL and feature.fills else [level] for level in feature.levels]
    for step in reversed(scorer.recipe.steps):
        if isinstance(step, MergeLevels) and step.column == feature.name:
            by_level = [
                [word for word in words if word not in step.levels] + list(step.levels if step.into in words else ())
                for words in by_level
            ]
    is_numeric = dict(scorer.recipe.columns).get(feature.name) == "number"
    if is_numeric:
        by_level = [[label_of(float(word)) for word in words if _is_number(word)] for words in by_level]
    return Spellings(feature, [list(dict.fromkeys(words)) for words in by_level], is_numeric)


def missing_codes(scorer: Scorer, feature: Number) -> list[float]:
    return [float(code) for code in scorer.recipe.reading.codes_for(feature.name) if _is_number(code)]


def _is_number(word: str) -> bool:
    try:
        return bool(np.isfinite(float(word)))
    except ValueError:
        return False


def constant(value: float) -> str:
    return f"({float(value)!r})" if value < 0 else repr(float(value) + 0.0)


class Dialect(ABC):
    """Expressions for one row. A missing input makes the whole expression missing."""

    log = "LN"

    def __init__(self, scorer: Scorer) -> None:
        self.scorer = scorer

    @abstractmethod
    def number(self, feature: Number) -> str: ...

    @abstractmethod
    def looked_up(self, features: list[Category], table: Floats) -> str:
        """The entry of `table` at the row's level of each feature."""

    @abstractmethod
    def at_least(self, expression: str, bound: str) -> str: ...

    def cubed(self, expression: str) -> str:
        return f"POWER({expression}, 3)"

    def part(self, feature: Number, part: int) -> str:
        value = self.number(feature)
        if feature.log:
            return f"{self.log}({value})"
        if part == 0:
            return value
        cubes = (
            f"{constant(weight)} * {self.cubed(self.at_least(f'{value} - {constant(knot)}', '0'))}"
            for weight, knot in feature.bend_weights(feature.knots[part - 1])
        )
        return f"({' + '.join(cubes)})"

    def addends(self, equation: int) -> list[str]:
        """They sum to the equation's linear predictor."""
        model = self.scorer.model
        encoding, coefficients, centres = model.encoding, model.coefficients[equation], model.centres
        intercept, addends = coefficients[0] + self.scorer.recipe.log_odds_shift, []
        for names, indices in encoding.effects.items():
            features = [encoding.by_name[name] for name in names]
            categories = [feature for feature in features if isinstance(feature, Category)]
            tables: dict[tuple[str, ...], Floats] = {}
            for at in indices:
                parts = list(zip(features, encoding.terms[at].parts, strict=True))
                numbers = tuple(self.part(feature, part) for feature, part in parts if isinstance(feature, Number))
                if len(parts) == len(numbers) == 1:  # centred, so that a large offset costs no digits
                    addends.append(f"{constant(coefficients[at])} * ({numbers[0]} - {constant(centres[at])})")
                    continue
                intercept -= coefficients[at] * centres[at]
                levels = tuple(f.levels.index(f.others[part]) for f, part in parts if isinstance(f, Category))
                table = tables.setdefault(numbers, np.zeros([len(each.levels) for each in categories]))
                table[levels] = coefficients[at]
            for numbers, table in tables.items():
                addends.append(
                    " * ".join([self.looked_up(categories, table) if categories else constant(float(table)), *numbers])
                )
        for feature in encoding.features:
            if (feature.name,) not in encoding.effects:  # left out as redundant, but a row must still have it
                addends.append(
                    f"0 * {self.number(feature)}"
                    if isinstance(feature, Number)
                    else self.looked_up([feature], np.zeros(len(feature.levels)))
                )
        return [constant(intercept), *addends]

    def probabilities(self, predictors: list[str]) -> list[str]:
        """For each class in order. Exponents are capped, since some systems fail on overflow."""
        model = self.scorer.model

        def exp_of_minus(expression: str) -> str:
            return f"EXP(-{self.at_least(expression, '-700')})"

        if model.is_ordered:
            below = ["0", *(f"1 / (1 + {exp_of_minus(each)})" for each in predictors), "1"]
            return [f"{upper} - {lower}" for lower, upper in itertools.pairwise(below)]
        scores = ["0", *predictors]
        return [
            "1 / (1 + "
            + " + ".join(exp_of_minus(f"{scores[own]} - {other}") for at, other in enumerate(scores) if at != own)
            + ")"
            for own in model.solver_order
        ]


def remarks(scorer: Scorer) -> list[str]:
    model = scorer.model
    lines = [
        f"The chance of each class of {model.target}, from a Logit Lab model.",
        "A blank or a level never seen gives no score.",
    ]
    for step in scorer.recipe.steps:
        if isinstance(step, MakeClasses) and step.name in model.encoding.by_name:
            lines.append(f"Supply {step.name} as Yes where {step.condition}, and otherwise No.")
        elif (
            isinstance(step, ChangeKind)
            and step.kind == "number"
            and dict(scorer.recipe.columns).get(step.column) == "date"
        ):
            lines.append(f"Supply {step.column} as days since 1970-01-01.")
    if scorer.recipe.log_odds_shift:
        lines.append("The probabilities are adjusted to the real event rate.")
    return lines if model.converged else [*lines, NO_OPTIMUM]


def _comment(line: str) -> str:
    """On one line, whatever the names in it hold."""
    return "".join(character if character.isprintable() else " " for character in line)


def _sum(addends: list[str], joint: str) -> str:
    """Grouped, since parsers limit the depth of an expression."""
    groups = [joint.join(addends[at : at + ADDED_TOGETHER]) for at in range(0, len(addends), ADDED_TOGETHER)]
    return groups[0] if len(groups) == 1 else joint.join(f"({group})" for group in groups)


class _Sql(Dialect):
    @staticmethod
    def name(text: str) -> str:
        return '"' + text.replace('"', '""') + '"'

    @staticmethod
    def text(text: str) -> str:
        return "'" + text.replace("'", "''") + "'"

    def _as_number(self, name: str) -> str:
        # SQLite casts any word to zero, which the comparison catches.
        number = f"CAST(cases.{self.name(name)} AS DOUBLE PRECISION)"
        return f"(CASE WHEN cases.{self.name(name)} = {number} THEN {number} END)"

    def _is_blank(self, name: str) -> str:
        return f"COALESCE(TRIM(CAST(cases.{self.name(name)} AS VARCHAR(400))), '') = ''"

    def number(self, feature: Number) -> str:
        value = self._as_number(feature.name)
        blanks = [f"{value} = {constant(code)}" for code in missing_codes(self.scorer, feature)]
        if feature.fill is not None:
            test = " OR ".join([self._is_blank(feature.name), *blanks])
            value = f"(CASE WHEN {test} THEN {constant(feature.fill)} ELSE {value} END)"
        elif blanks:
            value = f"(CASE WHEN NOT ({' OR '.join(blanks)}) THEN {value} END)"
        return f"(CASE WHEN {value} > 0 THEN {value} END)" if feature.log else value

    def at_least(self, expression: str, bound: str) -> str:
        return f"(CASE WHEN {expression} < {bound} THEN {bound} ELSE {expression} END)"

    def looked_up(self, features: list[Category], table: Floats) -> str:
        name, spellings = features[0].name, spellings_of(self.scorer, features[0])
        subject = self._as_number(name) if spellings.is_numeric else f"TRIM(cases.{self.name(name)})"
        folds = spellings.ignores_case and not spellings.is_numeric
        branches = []
        for at, words in enumerate(spellings.by_level):
            written = [word if spellings.is_numeric else self.text(word.lower() if folds else word) for word in words]
            tests = [f"{f'LOWER({subject})' if folds else subject} IN ({', '.join(written)})"] if written else []
            tests += [self._is_blank(name)] if at == spellings.blank_level else []
            value = self.looked_up(features[1:], table[at]) if features[1:] else constant(table[at])
            branches += [f"WHEN {' OR '.join(tests)} THEN {value}"] if tests else []
        return f"(CASE {' '.join(branches)} END)"


def as_sql(scorer: Scorer) -> str:
    model, sql = scorer.model, _Sql(scorer)
    predictors = [f"logitlab_score_{at + 1}" for at in range(len(model.coefficients))]
    sums = [_sum(sql.addends(at), "\n        + ") + f"\n        AS {name}" for at, name in enumerate(predictors)]
    chances = sql.probabilities(predictors)
    # The call never names the probability columns, since the user's table may have some of the same name.
    if model.kind == "binary":
        event = chances[model.classes.index(model.event)]
        calls = [(f"{event} >= {constant(scorer.recipe.cutoff)}", model.event), ("", model.baseline)]
    else:
        ranks = chances if model.is_ordered else [["0", *predictors][at] for at in model.solver_order]
        calls = [
            (" AND ".join(f"{ranks[at]} >= {later}" for later in ranks[at + 1 :]), label)
            for at, label in enumerate(model.classes)
        ]
    branches = (f"WHEN {test} THEN {sql.text(label)}" if test else f"ELSE {sql.text(label)}" for test, label in calls)
    results = [
        *(
            f"{chance} AS {sql.name(f'probability_{label}')}"
            for chance, label in zip(chances, model.classes, strict=True)
        ),
        "\n        ".join([f"CASE WHEN {predictors[0]} IS NULL THEN NULL", *branches]) + "\n    END AS predicted",
    ]
    lines = [
        *(f"-- {_comment(line)}" for line in [*remarks(scorer), "Replace input_table with the name of your table."]),
        "WITH logitlab_scores AS (",
        ",\n        ".join(["    SELECT cases.*", *sums]),
        "    FROM input_table AS cases\n)",
        ",\n    ".join(["SELECT logitlab_scores.*", *results]),
        "FROM logitlab_scores;",
    ]
    return "\n".join(lines) + "\n"


PYTHON_HELPERS = """
def _is_blank(value):
    return value is None or str(value).strip() in ("", "nan", "<NA>")


def _number(value, fill=None, missing_codes=()):
    if _is_blank(value) or float(value) in missing_codes:
        value = fill
    if not math.isfinite(float(value)):
        raise ValueError(value)
    return float(value)


def _level(name, value):
    levels, is_numeric, ignores_case = LEVELS[name]
    text = str(value).strip()
    if _is_blank(value) and not (isinstance(value, str) and text in levels):
        return levels[None]
    return levels[float(text) if is_numeric else text.lower() if ignores_case else text]
"""


class _Python(Dialect):
    log = "math.log"

    def number(self, feature: Number) -> str:
        codes = missing_codes(self.scorer, feature)
        rest = f", {feature.fill!r}, {codes!r}" if codes else "" if feature.fill is None else f", {feature.fill!r}"
        return f"_number(row[{feature.name!r}]{rest})"

    def at_least(self, expression: str, bound: str) -> str:
        return f"max({expression}, {bound})"

    def cubed(self, expression: str) -> str:
        return f"{expression} ** 3"

    def looked_up(self, features: list[Category], table: Floats) -> str:
        return json.dumps(table.tolist()) + "".join(f"[_level({f.name!r}, row[{f.name!r}])]" for f in features)


def as_python(scorer: Scorer) -> str:
    model, python = scorer.model, _Python(scorer)
    levels = []
    for feature in model.encoding.features:
        if isinstance(feature, Category):
            spellings = spellings_of(scorer, feature)
            keys: dict[object, int] = {
                float(word) if spellings.is_numeric else word.lower() if spellings.ignores_case else word: at
                for at, words in enumerate(spellings.by_level)
                for word in words
            }
            keys |= {} if spellings.blank_level is None else {None: spellings.blank_level}
            levels.append(f"    {feature.name!r}: ({keys!r}, {spellings.is_numeric}, {spellings.ignores_case}),")
    predictors = [f"score_{at + 1}" for at in range(len(model.coefficients))]
    chances = [chance.replace("EXP(", "math.exp(") for chance in python.probabilities(predictors)]
    call = "max(chances, key=chances.get)"
    if model.kind == "binary":
        call = (
            f"{model.event!r} if chances[{model.event!r}] >= {label_of(scorer.recipe.cutoff)} else {model.baseline!r}"
        )
    lines = [
        '"""A scoring formula. It needs nothing but Python."""\n',
        *(f"# {_comment(line)}" for line in remarks(scorer)),
        "import math\n",
        f"FEATURES = {list(model.encoding.by_name)!r}",
        "\n".join(["LEVELS = {", *levels, "}\n"]),
        PYTHON_HELPERS,
        '\ndef probabilities(row):\n    """A dict of each class\'s probability for a dict of features, '
        'or None if it cannot be scored."""',
        "    row = {name: row[name] for name in FEATURES}\n    try:",
        *(
            f"        {name} = (\n            " + _sum(python.addends(at), "\n            + ") + "\n        )"
            for at, name in enumerate(predictors)
        ),
        "    except (KeyError, OverflowError, TypeError, ValueError):\n        return None\n    return {",
        *(f"        {label!r}: {chance}," for label, chance in zip(model.classes, chances, strict=True)),
        f"    }}\n\n\ndef predicted(row):\n    chances = probabilities(row)\n    return chances and ({call})",
    ]
    return "\n".join(lines) + "\n"
