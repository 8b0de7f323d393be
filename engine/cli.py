"""The command line: the same engine as the window, with no display."""

import argparse
import io
import os
import sys
import time
from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace
from pathlib import Path
from typing import NoReturn

from engine import __version__, analysis
from engine.base.errors import InputError
from engine.base.notice import Notice
from engine.data.reading import read_table
from engine.evaluation.goals import Decision
from engine.model.defaults import default_features, left_out_notices, resolved
from engine.output import arguments as options
from engine.output import descriptions, figures
from engine.output.arguments import Arguments
from engine.output.odds import OddsView, for_print, odds_table
from engine.output.summary import details_summary, fit_summary, table_summary, to_json
from engine.output.table import Table, as_aligned_text
from engine.work import Work

ReportWriter = Callable[[Path, Path], None]
UNUSABLE_INPUT = 2


class _Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        """One sentence, instead of a screen of usage."""
        raise InputError(f"{message[:1].upper()}{message[1:]}. See {self.prog} --help.")


def run(words: Sequence[str], write_report: ReportWriter) -> int:
    """`write_report` comes from the caller, since drawing needs Qt and the engine never imports it."""
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding="utf-8", errors="backslashreplace")
    arguments = Arguments(file=None, command=None)
    try:
        _parser(write_report).parse_args(words, arguments)
        arguments.command(arguments)
        print(end="", flush=True)  # unlike sys.stdout.flush, safe under a launcher with no console
    except (InputError, MemoryError) as error:
        message = str(error) if isinstance(error, InputError) else "There is not enough free memory for this."
        name = arguments.file.name if arguments.file and arguments.command is not _predict else None
        print(f"logitlab: {f'{name}: ' if name and name not in message else ''}{message}", file=sys.stderr)
        return UNUSABLE_INPUT
    except KeyboardInterrupt:
        return 130
    except BrokenPipeError:  # the reader, such as `head`, has all it wants
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
    return 0


def _parser(write_report: ReportWriter) -> argparse.ArgumentParser:
    parser = _Parser("logitlab", description="Logistic regression. With no command, opens the window: logitlab [FILE]")
    parser.add_argument("--version", action="version", version=f"Logit Lab {__version__}")
    commands = parser.add_subparsers(required=True, metavar="COMMAND")

    def command(name: str, summary: str, action: Callable[[Arguments], None], first: str) -> argparse.ArgumentParser:
        added = commands.add_parser(name, help=summary, description=summary, allow_abbrev=False)
        added.set_defaults(command=action)
        added.add_argument(first, type=Path, metavar=first.upper())
        return added

    inspect = command("inspect", "show how a table is read", _inspect, "file")
    fit = command("fit", "fit a model and print it", _fit, "file")
    options.add_model_options(fit)
    fit.add_argument("--details", action="store_true", help="also compute what needs refits or a further pass")
    fit.add_argument(
        "--save", type=Path, metavar="PROJECT", help="write a project; or for a name ending in .json, the model alone"
    )
    for each in (inspect, fit):
        options.add_reading_options(each)
        options.add_step_options(each)
        each.add_argument("--json", action="store_true", help="print one JSON object")
    predict = command("predict", "score a file with a saved project or model", _predict, "project")
    predict.add_argument("file", type=Path, metavar="FILE")
    options.add_reading_options(predict)

    def write(given: Arguments) -> None:
        write_report(given.project, given.output)
        print(f"Written to {given.output}.")

    report = command("report", "write a project's report", write, "project")
    for each, kinds in ((predict, "OUT.csv"), (report, "OUT.html|.pdf|.docx")):
        each.add_argument("--output", type=Path, required=True, metavar=kinds)
    return parser


def _opened(arguments: Arguments) -> Work:
    is_saved = bool(getattr(arguments, "save", None))
    table = read_table(arguments.file, options.read_options_from(arguments), with_digest=is_saved)
    return Work.on(table, tuple(arguments.steps))


def _show(parts: Iterable[Table | str], notices: Sequence[Notice]) -> None:
    blocks = [part if isinstance(part, str) else as_aligned_text(part) for part in parts]
    blocks.append("\n".join(f"{'Warning' if notice.serious else 'Note'}: {notice.message}" for notice in notices))
    print("\n\n".join(filter(None, blocks)))


def _inspect(arguments: Arguments) -> None:
    dataset = _opened(arguments).dataset
    if arguments.json:
        print(to_json(table_summary(dataset)))
    else:
        _show([figures.columns_table(dataset)], dataset.notices)


def _fit(arguments: Arguments) -> None:
    spec, decision = options.spec_from(arguments), options.decision_from(arguments)
    started = time.perf_counter()
    work = _opened(arguments)
    read_seconds = time.perf_counter() - started
    dataset, left_out = work.dataset, []
    work = replace(work, units=options.units_from(arguments, dataset))
    if arguments.features is None:
        spec = resolved(dataset, spec)
        usual = default_features(dataset, spec, work.made_from(spec.target))
        spec = replace(spec, features=tuple(dict.fromkeys([*usual, *spec.features])))
        left_out = left_out_notices(dataset, spec)
    result = analysis.train(dataset, spec)
    if len(result.rows.classes) > 2 and decision != Decision():
        raise InputError("A cut-off and an event rate are for a target with two classes.")
    inference, evaluation = analysis.infer(result), analysis.validate(result)
    reading = analysis.read_off(result, evaluation, decision)
    cutoff = reading.cutoff_for(decision)
    details = analysis.details(result) if arguments.details else None
    notices = [*result.notices, *evaluation.notices, *left_out, *dataset.notices]
    if arguments.save:
        from engine.output.project import save_fit

        save_fit(
            arguments.save,
            replace(work, spec=result.spec, decision=replace(decision, cutoff=cutoff)),
            result,
            evaluation,
        )
    if arguments.json:
        summary = fit_summary(result, inference, reading, cutoff, notices)
        summary |= details_summary(result, details, reading) if details else {}
        print(to_json(summary | {"seconds": {"read": read_seconds, "fit": result.seconds}}))
        return
    parts: list[Table | str] = [
        f"{dataset.name} · {descriptions.rows_words(result)} · {descriptions.ending_words(result)}",
        *for_print(odds_table(result, inference, OddsView(dict(work.units)))),
    ]
    if details:
        tables = figures.fit_table(result, evaluation), figures.tests_table(result, details)
        parts += [table for table in tables if table.rows]
    _show(
        [
            *parts,
            *figures.performance_tables(result, reading, cutoff),
            descriptions.choice_words(result, reading, decision),
        ],
        notices,
    )


def _predict(arguments: Arguments) -> None:
    from engine.output.project import load_scorer
    from engine.output.scoring import score_file, write_scored

    scorer = load_scorer(arguments.project)
    scored = score_file(scorer, arguments.file, options.read_options_from(arguments))
    write_scored(scored, arguments.output, [arguments.project, arguments.file, *scorer.sources])
    _show([f"{scored.account} Written to {arguments.output}.", *scored.tables()], scored.notices)
