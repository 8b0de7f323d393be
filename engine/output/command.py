"""From choices back to the `logitlab fit` command that repeats them."""

import os
import re
import shlex
from dataclasses import fields, replace
from typing import Any

from engine.base.words import label_of
from engine.data.formats.delimited import SEPARATORS
from engine.data.options import ReadOptions
from engine.data.steps import ChangeKind, DropLines, MakeClasses, MergeLevels, Step
from engine.model.defaults import classes_of
from engine.model.spec import Spec, Training, Validation
from engine.output.arguments import RELATION_WORDS
from engine.output.table import text_width
from engine.work import Work

FLAGS = {
    "references": "reference",
    "interactions": "interaction",
    "splines": "spline",
    "logs": "log",
    "share": "holdout-share",
    "most_steps": "steps",
}
LINE_WIDTH = 82
LIKE_AN_OPTION = re.compile(r"-(?!\d*\.?\d+$|$)")
Option = tuple[str, ...]
"""A flag without its dashes, then its values."""


def fit_command(work: Work, spec: Spec) -> str:
    """The command that repeats the analysis, quoted for this system's shell."""
    is_binary, decision = len(classes_of(work.dataset, spec).labels) == 2, work.decision
    options = [*_changed(work.table.options, ReadOptions()), *map(_step_option, work.steps)]
    options += _changed(replace(spec, baseline=None) if is_binary and spec.event else spec, Spec(""))
    options += _changed(spec.training, Training()) if spec.training.descends else []
    options += _validation_options(spec.validation)
    options += [("per", name, label_of(unit)) for name, unit in work.units if name in spec.features]
    if is_binary:
        options.append(("cutoff", decision.goal.rule if decision.goal else label_of(decision.cutoff)))
        options += [("event-rate", label_of(decision.event_rate))] if decision.event_rate else []
    name = work.table.name
    words = ["logitlab", "fit", f"./{name}" if name.startswith("-") else name]
    for flag, *values in options:
        # A leading space, which is trimmed again, keeps a name such as -x from being taken for an option.
        words += [f"--{flag}", *(f" {value}" if LIKE_AN_OPTION.match(value) else value for value in values)]
    return _in_lines(list(map(_shell_word, words)))


def _in_lines(words: list[str]) -> str:
    """Continued over short lines, since a page that wraps the command would break it for whoever copies it."""
    lines = [words[0]]
    for word in words[1:]:
        # The shells of Windows disagree about how a line is continued.
        if text_width(f"{lines[-1]} {word}") > LINE_WIDTH and os.name != "nt":
            lines.append(f"  {word}")
        else:
            lines[-1] += f" {word}"
    return " \\\n".join(lines)


def _shell_word(word: str) -> str:
    quoted_word = shlex.quote(word)
    return '"' + word.replace('"', '""') + '"' if os.name == "nt" and quoted_word != word else quoted_word


def _validation_options(validation: Validation) -> list[Option]:
    if column := validation.split_column:
        return [(validation.scheme.replace("_", "-"), column, *([validation.value] if validation.holds_out else []))]
    if validation.scheme == "cv":
        return _changed(Validation(folds=validation.folds), Validation())
    share = _changed(Validation(share=validation.share), Validation()) if validation.holds_out else []
    return [("validation", validation.scheme), *share]


def _changed(choices: Any, usual: Any) -> list[Option]:
    """The options for the fields that differ from the usual ones."""
    options: list[Option] = []
    for field in fields(choices):
        value, flag = getattr(choices, field.name), FLAGS.get(field.name, field.name).replace("_", "-")
        if value == getattr(usual, field.name) or isinstance(value, Training | Validation):
            continue
        if isinstance(value, bool):
            options.append((flag if value else f"no-{flag}",))
        elif isinstance(value, tuple):
            options += [(flag, *group) for group in (value if isinstance(value[0], tuple) else [value])]
        else:
            options.append((flag, SEPARATORS.get(value, value) if field.name == "separator" else str(value)))
    return options


def _step_option(step: Step) -> Option:
    if isinstance(step, ChangeKind):
        return "kind", step.column, step.kind
    if isinstance(step, MergeLevels):
        return "merge", step.column, step.into, *step.levels
    if isinstance(step, DropLines):
        return "drop-lines", *map(str, step.lines)
    word = next(word for word, relation in RELATION_WORDS.items() if relation == step.condition.relation)
    start = ("make", step.name) if isinstance(step, MakeClasses) else ("where",)
    return *start, step.condition.column, word, *step.condition.values
