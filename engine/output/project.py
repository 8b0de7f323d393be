"""The project file: a zip of versioned JSON and Parquet. docs/files.md describes its layout."""

import json
import zipfile
import zlib
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from pathlib import Path
from typing import IO, Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet

from engine import __version__, analysis
from engine.analysis import Evaluation, Result
from engine.base.errors import InputError
from engine.base.memory import require_memory
from engine.base.notice import Notice
from engine.base.progress import Progress, quietly, report
from engine.data.dataset import Column, Dataset, Kind, code_type
from engine.data.layout import unique_names
from engine.data.levels import in_text_order
from engine.data.limits import MOST_UNPACKED_BYTES
from engine.data.options import ReadOptions, Source
from engine.data.reading import read_table
from engine.data.steps import Step, apply_steps
from engine.evaluation.goals import Decision
from engine.model.descent import Checkpoint
from engine.model.spec import Spec
from engine.output.codec import DAMAGE, decode, encode
from engine.output.comparison import Pin
from engine.output.files import replacing, write_bytes
from engine.output.scorer import Scorer, check_version, scorer_from_json, scorer_to_json
from engine.output.summary import to_json
from engine.runs import Run
from engine.work import Work

SUFFIX = ".logitlab"
FORMAT, VERSION = "logitlab-project", 1
CHOICES, MODEL, DATA = "project.json", "model.json", "data.parquet"
GROUP_ROWS = 250_000
MOST_JSON_BYTES = 10**9


@dataclass(frozen=True)
class Project:
    work: Work
    result: Result | None = None
    pins: tuple[Pin, ...] = ()
    runs: tuple[Run, ...] = ()
    path: Path | None = None
    is_unsaved: bool = False
    evaluation: Evaluation | None = None
    """The result's, if it is at hand. It is never stored."""


@dataclass(frozen=True)
class Choices:
    """All of the work but its rows. A recovery file holds only this."""

    name: str
    path: str | None
    options: ReadOptions
    steps: tuple[Step, ...]
    spec: Spec | None
    decision: Decision
    units: tuple[tuple[str, float], ...]

    @staticmethod
    def of(work: Work) -> "Choices":
        source = work.table.source
        return Choices(
            source.name,
            str(source.path) if source.path else None,
            work.table.options,
            work.steps,
            work.spec,
            work.decision,
            work.units,
        )

    def on(self, table: Dataset) -> Work:
        return replace(Work.on(table, self.steps), spec=self.spec, decision=self.decision, units=self.units)


@dataclass(frozen=True)
class _ColumnEntry:
    name: str
    kind: Kind
    levels: tuple[str, ...]


@dataclass(frozen=True)
class _TableEntry:
    columns: tuple[_ColumnEntry, ...]
    line_word: str
    notices: tuple[Notice, ...]
    found: ReadOptions
    sheets: tuple[str, ...]
    sha256: str


@dataclass(frozen=True)
class _FitEntry:
    """An exact fit is made again from its spec. Descent is restored from where it stood."""

    spec: Spec
    checkpoint: Checkpoint | None

    @staticmethod
    def of(result: Result) -> "_FitEntry":
        return _FitEntry(result.spec, result.fit.checkpoint)

    def on(self, dataset: Dataset) -> Result:
        with quietly():
            return analysis.train(dataset, self.spec, self.checkpoint)


@dataclass(frozen=True)
class _RunEntry:
    number: int
    fit: _FitEntry
    seconds: float
    verdict: str


@dataclass(frozen=True)
class _PinEntry:
    name: str
    steps: tuple[Step, ...]
    fit: _FitEntry


@dataclass(frozen=True)
class _Contents:
    choices: Choices
    table: _TableEntry
    runs: tuple[_RunEntry, ...]
    current_run: int | None
    pins: tuple[_PinEntry, ...]


def is_project(path: Path) -> bool:
    return path.suffix.lower() == SUFFIX


def open_file(path: Path) -> Project:
    """A project, or a table as a new one."""
    return load_project(path) if is_project(path) else Project(Work.on(read_table(path)))


def save_fit(path: Path, work: Work, result: Result, evaluation: Evaluation | None = None) -> None:
    if path.suffix.lower() == ".json":
        save_model(path, Scorer.of(work, result, evaluation))
    else:
        save_project(path, Project(work, result, evaluation=evaluation))


def save_model(path: Path, scorer: Scorer, protected: Iterable[Path | None] = ()) -> None:
    write_bytes(path, _json_bytes(scorer_to_json(scorer)), [*scorer.sources, *protected])


def _json_bytes(value: object, indent: int | None = 2) -> bytes:
    # A file's name may hold bytes that are no text. Escaped, they are still valid JSON.
    return to_json(value, indent).encode(errors="backslashreplace")


def save_project(path: Path, project: Project) -> None:
    work, table, result, runs = project.work, project.work.table, project.result, list(project.runs)
    if result and all(run.result is not result for run in runs):
        runs.append(Run(1 + max((run.number for run in runs), default=0), result, result.seconds))
    columns = tuple(_ColumnEntry(column.name, column.kind, column.levels) for column in table.columns)
    contents = _Contents(
        Choices.of(work),
        _TableEntry(columns, table.line_word, table.notices, table.found, table.sheets, table.digest),
        tuple(_RunEntry(run.number, _FitEntry.of(run.result), run.seconds, run.verdict) for run in runs),
        next((run.number for run in runs if run.result is result), None),
        tuple(_PinEntry(pin.name, pin.steps, _FitEntry.of(pin.result)) for pin in project.pins),
    )
    header = {"format": FORMAT, "version": VERSION, "written_by": __version__}
    with replacing(path, [table.source.path]) as file, zipfile.ZipFile(file, "w") as archive:
        archive.writestr(CHOICES, _json_bytes(header | encode(contents), None), zipfile.ZIP_DEFLATED)
        if result:
            archive.writestr(
                MODEL, _json_bytes(scorer_to_json(Scorer.of(work, result, project.evaluation))), zipfile.ZIP_DEFLATED
            )
        with archive.open(DATA, "w", force_zip64=True) as entry:
            _write_data(entry, table, path.name)


def _write_data(file: IO[bytes], table: Dataset, name: str) -> None:
    def stored(column: Column) -> Any:
        if not column.is_coded:
            return pa.array(column.values)
        codes = pa.array(column.values, mask=column.values < 0)
        return (
            column.texts.take(codes)
            if column.kind == "text"
            else pa.DictionaryArray.from_arrays(codes, pa.array(column.levels, pa.string()))
        )

    arrays = pa.table(
        [*map(stored, table.columns), pa.array(table.lines)], names=unique_names([*table.by_name, "line"])
    )
    coded = [column.name for column in table.columns if column.kind == "category"]
    with pyarrow.parquet.ParquetWriter(file, arrays.schema, use_dictionary=coded, write_statistics=False) as writer:
        for start in range(0, table.rows, GROUP_ROWS):
            report(Progress(f"Saving {name}", start / table.rows))
            writer.write_table(arrays.slice(start, GROUP_ROWS))


@contextmanager
def _reading(path: Path) -> Iterator[None]:
    try:
        yield
    except (FileNotFoundError, PermissionError, IsADirectoryError) as error:
        raise InputError(f"{path.name} cannot be opened: {error.strerror}.") from None
    except (*DAMAGE, zipfile.BadZipFile, zlib.error, EOFError, OSError, RuntimeError, pa.ArrowException):
        raise InputError(
            f"{path.name} is damaged, or is not a Logit Lab project or model. Use another copy of it."
        ) from None


def _contents(name: str, archive: zipfile.ZipFile) -> _Contents:
    if any(
        entry.file_size > (MOST_UNPACKED_BYTES if entry.filename == DATA else MOST_JSON_BYTES)
        for entry in archive.infolist()
    ):
        raise InputError(f"{name} unpacks to more than Logit Lab ever saves, and was not opened.")
    data = json.loads(archive.read(CHOICES))
    check_version(name, data, FORMAT, VERSION)
    return decode(_Contents, data)


def untrained(path: Path) -> InputError:
    return InputError(f"{path.name} holds no trained model. Open it, press Train, and save it again.")


def load_scorer(path: Path) -> Scorer:
    """From a project or from a model's JSON."""
    with _reading(path):
        if not zipfile.is_zipfile(path):
            return scorer_from_json(path.name, json.loads(path.read_bytes()))
        with zipfile.ZipFile(path) as archive:
            source = _contents(path.name, archive).choices.path
            if MODEL not in archive.namelist():
                raise untrained(path)
            return replace(
                scorer_from_json(path.name, json.loads(archive.read(MODEL))), sources=(Path(source),) if source else ()
            )


def load_project(path: Path) -> Project:
    with _reading(path):
        with zipfile.ZipFile(path) as archive:
            contents = _contents(path.name, archive)
            table = _read_data(path.name, archive, contents)
        work = contents.choices.on(table)
        report(Progress(f"Opening {path.name}", 0.7))
        runs = tuple(
            Run(entry.number, entry.fit.on(work.dataset), entry.seconds, entry.verdict) for entry in contents.runs
        )
        pins = []
        for entry in contents.pins:
            pinned = entry.fit.on(work.dataset if entry.steps == work.steps else apply_steps(table, entry.steps))
            pins.append(Pin(entry.name, entry.steps, pinned, analysis.infer(pinned), analysis.validate(pinned)))
    result = next((run.result for run in runs if run.number == contents.current_run), None)
    return Project(work, result, tuple(pins), runs, path.absolute())


def _read_data(name: str, archive: zipfile.ZipFile, contents: _Contents) -> Dataset:
    entry, choices = contents.table, contents.choices
    require_memory(3 * archive.getinfo(DATA).file_size, f"Opening {name}", "Close other programs, and try again.")
    content = bytearray()
    with archive.open(DATA) as stream:  # reading it to the end checks its CRC
        while piece := stream.read(1 << 24):
            report(Progress(f"Opening {name}", 0.3 * len(content) / archive.getinfo(DATA).file_size))
            content += piece
    file = pyarrow.parquet.ParquetFile(pa.BufferReader(pa.py_buffer(content)))
    rows = file.metadata.num_rows
    require_memory(8 * rows * len(entry.columns), f"Opening {name}", "Close other programs, and try again.")
    *stored, lines = file.read().columns
    numbers = iter(np.empty((sum(column.kind == "number" for column in entry.columns), rows)))
    columns = []
    for column, cells in zip(entry.columns, stored, strict=True):
        report()
        if column.kind == "text":
            encoded = pc.dictionary_encode(cells.combine_chunks())
            ranks, texts = in_text_order(encoded.dictionary)
            columns.append(
                Column(
                    column.name, "text", np.append(ranks, -1)[pc.fill_null(encoded.indices, -1).to_numpy()], texts=texts
                )
            )
        elif column.kind == "category":
            codes = pc.fill_null(pc.index_in(cells, pa.array(column.levels, pa.string())), -1).to_numpy()
            columns.append(Column(column.name, "category", codes.astype(code_type(len(column.levels))), column.levels))
        else:
            values = next(numbers) if column.kind == "number" else np.empty(rows)
            values[:] = cells.to_numpy()
            columns.append(Column(column.name, column.kind, values))
    source = Source(choices.name, Path(choices.path) if choices.path else None)
    return Dataset(
        source,
        tuple(columns),
        lines.to_numpy(),
        entry.line_word,
        entry.notices,
        choices.options,
        entry.found,
        entry.sheets,
        entry.sha256,
    )
