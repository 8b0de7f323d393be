"""The options of `inspect` and `fit`: from words to choices."""

import argparse
import math
from dataclasses import fields, replace
from typing import Any, get_args

from engine.base.errors import InputError
from engine.base.words import listed, quoted
from engine.data.dataset import Dataset, Kind
from engine.data.formats.delimited import SEPARATORS
from engine.data.levels import BARE_NUMBER
from engine.data.options import ReadOptions
from engine.data.steps import ChangeKind, Condition, DropLines, KeepRows, MakeClasses, MergeLevels, Relation, Step
from engine.evaluation.goals import Decision, parse_cutoff
from engine.model.spec import Spec, Training, Validation

RELATION_WORDS: dict[str, Relation] = {
    "is": "=",
    "not": "≠",
    "below": "<",
    "at-most": "≤",
    "above": ">",
    "at-least": "≥",
    "blank": "is blank",
    "not-blank": "is not blank",
}
SEPARATOR_WORDS = {word: mark for mark, word in SEPARATORS.items()} | {"space": " ", "\\t": "\t"}
Arguments = argparse.Namespace


class _AddStep(argparse.Action):
    """Steps keep the order in which they are given, whatever their kind."""

    def __call__(self, _parser: Any, namespace: Arguments, values: Any, option_string: str | None = None) -> None:
        namespace.steps = [*namespace.steps, *_steps(option_string or "", list(map(_unshielded, values)))]


def _unshielded(word: str) -> str:
    return word[1:] if word.startswith(" -") else word


def _steps(option: str, values: list[str]) -> list[Step]:
    if option == "--categorical":
        return [ChangeKind(name, "category") for name in values]
    if option == "--kind" and (kind := next((k for k in get_args(Kind) if k == values[1]), None)):
        return [ChangeKind(values[0], kind)]
    if option == "--merge" and len(values) > 2:
        return [MergeLevels(values[0], tuple(values[2:]), values[1])]
    if option == "--drop-lines" and all(value.isdecimal() for value in values):
        return [DropLines(tuple(map(int, values)))]
    if option == "--where" and len(values) > 1:
        return [KeepRows(_condition(values))]
    if option == "--make" and len(values) > 2:
        return [MakeClasses(values[0], _condition(values[1:]))]
    raise InputError(f"{option} cannot take {quoted(' '.join(values))}. See logitlab fit --help.")


def _condition(values: list[str]) -> Condition:
    column, word, *rest = values
    symbols: dict[str, Relation] = {"=": "=", "!=": "≠", "<": "<", "<=": "≤", ">": ">", ">=": "≥"}
    if word not in RELATION_WORDS | symbols:
        raise InputError(f"{quoted(word)} is not a comparison. Use one of {listed(RELATION_WORDS, 8)}.")
    return Condition(column, (RELATION_WORDS | symbols)[word], tuple(rest))


def add_reading_options(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument_group("reading the file").add_argument
    columns: dict[str, Any] = {"nargs": "+", "metavar": "COLUMN", "action": "extend"}
    add("--encoding", help="such as utf-8, utf-16, cp949 or cp1252")
    add(
        "--separator",
        type=lambda word: SEPARATOR_WORDS.get(word, word),
        help="a character, or comma, semicolon, tab, pipe, space",
    )
    add("--decimal", choices=[".", ","], metavar="MARK", help="the decimal mark: . or ,")
    add("--sheet", help="the sheet of a workbook, or the file in a zip archive")
    add("--header-line", "--header-row", type=int, metavar="N", help="the line with the column names; 0 for none")
    add("--data-line", type=int, metavar="N", help="the first line of data")
    add("--date-order", choices=["dmy", "mdy"], help="for dates that could be either")
    add(
        "--missing-codes",
        nargs="+",
        action="extend",
        metavar="CODE",
        help="such as 999 -200, or age=999 for one column",
    )
    add("--no-quotes", dest="quotes", action="store_false", help='read " as an ordinary character')
    add("--keep-footer", action="store_true", help="keep a total or note at the end")
    add("--keep-overlong", action="store_true", help="keep rows with too many fields, cut short")
    add("--keep-empty", action="store_true", help="keep empty rows and columns")
    add("--keep-case", **columns, help="keep spellings that differ by letter case apart")
    add("--merge-case", **columns, help="merge them, even in short codes")
    add("--keep-marks", **columns, help="keep ? and NA as labels")
    add("--drop-marks", **columns, help="read NA as missing, even among codes")
    add("--as-labels", **columns, help="read as labels, exactly as written")


def add_step_options(parser: argparse.ArgumentParser) -> None:
    parser.set_defaults(steps=[])
    add = parser.add_argument_group("data steps, applied in the order given").add_argument
    add("--categorical", action=_AddStep, nargs="+", metavar="COLUMN", help="treat number columns as categories")
    add("--kind", action=_AddStep, nargs=2, metavar=("COLUMN", "KIND"), help="number, category, date or text")
    add("--merge", action=_AddStep, nargs="+", metavar="WORD", help="COLUMN NEW_LEVEL LEVEL ...")
    add("--make", action=_AddStep, nargs="+", metavar="WORD", help="NAME COLUMN COMPARISON VALUE ...: a Yes/No column")
    add(
        "--where",
        action=_AddStep,
        nargs="+",
        metavar="WORD",
        help=f"COLUMN COMPARISON VALUE ...: {', '.join(RELATION_WORDS)}",
    )
    add("--drop-lines", action=_AddStep, nargs="+", metavar="LINE", help="leave these lines of the file out")


def add_model_options(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument_group("the model").add_argument
    add("--target", required=True, metavar="COLUMN")
    add("--features", nargs="+", metavar="COLUMN", help="default: all that are fit to be one")
    add("--event", metavar="LEVEL", help="of two classes, the one whose chance is predicted")
    add("--baseline", metavar="LEVEL", help="the class that the others are compared with")
    add("--reference", dest="references", nargs=2, action="append", metavar=("COLUMN", "LEVEL"))
    add("--missing", choices=["drop", "fill"], help="fill: the median, or a level of their own")
    add("--method", choices=["auto", "ml", "firth"], help="auto: Firth's only where maximum likelihood has no answer")
    add("--intervals", choices=["wald", "profile"], help="default: wald; profile for a binary fit by Firth's method")
    add("--level", type=float, help="of the intervals; default 0.95")
    add("--interaction", dest="interactions", nargs=2, action="append", metavar="COLUMN")
    add("--spline", dest="splines", nargs="+", action="extend", metavar="COLUMN")
    add("--log", dest="logs", nargs="+", action="extend", metavar="COLUMN")
    add("--weights", metavar="COLUMN", help="how often each row counts")
    add("--trials", metavar="COLUMN", help="the target counts events out of these trials")
    add("--ordered", nargs="+", metavar="LEVEL", help="the classes from lowest to highest")
    add("--penalty", choices=["ridge", "lasso"])
    add("--strength", type=float, help="default: by cross-validation")
    add("--per", nargs=2, action="append", metavar=("COLUMN", "AMOUNT"), help="the step of a printed odds ratio")
    add = parser.add_argument_group("training").add_argument
    add("--optimizer", choices=["newton", "gradient", "momentum", "adam"])
    add("--loss", choices=["log", "squared"])
    add("--learning-rate", type=float, metavar="X", help="on the mean loss of a batch")
    add("--epochs", type=int, metavar="N", help="exactly this many passes; default: until converged")
    add(
        "--steps",
        dest="most_steps",
        type=int,
        metavar="N",
        help="exactly this many updates, for a run stopped in mid-epoch",
    )
    add("--batch-size", type=int, metavar="N")
    add("--no-shuffle", dest="shuffle", action="store_false")
    add("--no-standardize", dest="standardize", action="store_false")
    add("--seed", type=int, metavar="N")
    group = parser.add_argument_group("evaluation")
    scheme = group.add_mutually_exclusive_group().add_argument
    add = group.add_argument
    add("--validation", choices=["cv", "holdout", "none"])
    scheme("--folds-from", metavar="COLUMN", help="each value is one fold")
    scheme("--holdout-where", nargs=2, metavar=("COLUMN", "VALUE"))
    scheme("--holdout-after", nargs=2, metavar=("COLUMN", "VALUE"), help="a date or a number")
    add("--folds", type=int, metavar="N", help="default 5")
    add("--holdout-share", dest="share", type=float, metavar="X", help="default 0.3")
    add(
        "--cutoff",
        default="0.5",
        metavar="RULE",
        help="a number, accuracy, youden, f1, sensitivity=X, specificity=X, flagged=X, rows=N or cost=A:B",
    )
    add("--event-rate", type=float, metavar="X", help="the real share of events, if the sample was balanced")


def _given(kind: Any, arguments: Arguments) -> dict[str, Any]:
    def frozen(value: Any) -> Any:
        if isinstance(value, list):
            return tuple(map(frozen, value))
        return _unshielded(value) if isinstance(value, str) else value

    found = {field.name: getattr(arguments, field.name, None) for field in fields(kind)}
    return {name: frozen(value) for name, value in found.items() if value is not None}


def read_options_from(arguments: Arguments) -> ReadOptions:
    return ReadOptions(**_given(ReadOptions, arguments))


def spec_from(arguments: Arguments) -> Spec:
    training = Training(**_given(Training, arguments))
    if not training.descends and replace(training, loss="log") != Training():
        raise InputError(
            "A learning rate, epochs and batches are for descent. Add --optimizer gradient, momentum or adam."
        )
    validation = Validation(
        arguments.validation or ("cv" if arguments.share is None else "holdout"), **_given(Validation, arguments)
    )
    if arguments.folds_from:
        validation = replace(validation, scheme="folds_from", column=arguments.folds_from)
    elif split := arguments.holdout_where or arguments.holdout_after:
        validation = replace(
            validation,
            scheme="holdout_where" if arguments.holdout_where else "holdout_after",
            column=split[0],
            value=split[1],
        )
    if validation.split_column and arguments.validation not in (None, "holdout" if validation.holds_out else "cv"):
        raise InputError(
            f"--validation {arguments.validation} cannot go with a split by {quoted(validation.split_column)}."
        )
    if arguments.folds is not None and validation.scheme != "cv":
        raise InputError("--folds is for plain cross-validation. Leave out either it or the other way of validating.")
    if arguments.share is not None and validation.scheme != "holdout":
        raise InputError(
            "--holdout-share is for a random hold-out. Leave out either it or the other way of validating."
        )
    return replace(Spec(**_given(Spec, arguments)), training=training, validation=validation)


def decision_from(arguments: Arguments) -> Decision:
    if arguments.event_rate is not None and not 0 < arguments.event_rate < 1:
        raise InputError("The event rate must be a share between 0 and 1, such as 0.03.")
    return replace(parse_cutoff(arguments.cutoff), event_rate=arguments.event_rate)


def units_from(arguments: Arguments, dataset: Dataset) -> tuple[tuple[str, float], ...]:
    units = {}
    for name, amount in arguments.per or ():
        if not BARE_NUMBER.fullmatch(amount.strip()) or not 0 < abs(float(amount)) < math.inf:
            raise InputError(f"--per needs a number other than zero, not {quoted(amount)}.")
        units[dataset[_unshielded(name)].name] = float(amount)
    return tuple(sorted(units.items()))
