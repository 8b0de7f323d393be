"""Made-up tables, and fits of them described in the command line's own words."""

import argparse
import csv
import io
import shlex
import subprocess
import sys
from dataclasses import dataclass, replace
from functools import cache
from pathlib import Path

import numpy as np
from python_calamine import CalamineWorkbook

from engine import analysis
from engine.analysis import Result
from engine.data.options import Source
from engine.data.reading import read_table
from engine.output import arguments
from engine.output.scorer import Scorer
from engine.output.scoring import Scored, score_file, write_scored
from engine.work import Work

ROOT = Path(__file__).parents[3]
AWKWARD = ("=1+1", "<b>", "O'Neil", 'a"b', "two\nlines", "서울", "-x", "<r>x</r>", "*")
Record = dict[str, str]

MODELS = {
    "binary": "--target default --features age income region",
    "later baseline": "--target default --event No --features age region --reference region South --cutoff 0.6",
    "multinomial": "--target grade --baseline mid --features age income region",
    "ordinal": "--target grade --ordered low mid high --features age region",
    "interactions": "--target default --features age income region owner --interaction age income "
    "--interaction age region --interaction region owner",
    "curves": "--target default --features age income owner --spline age --log income --interaction age owner",
    "filled": "--target default --features debt job region --missing fill",
    "missing codes": "--target default --features score age --missing-codes score=-999",
    "filled codes": "--target default --features score age --missing-codes score=-999 --missing fill",
    "merged": "--target default --features age region --merge region Coast East West",
    "coded": "--target grade --features age branch --categorical branch --merge branch small 1 2.5",
    "firth": "--target default --features age region --method firth",
    "ridge": "--target grade --features age income region --penalty ridge --strength 0.05",
    "lasso": "--target default --features age income region --penalty lasso --strength 0.02",
    "shifted": "--target default --features age region --event-rate 0.03 --cutoff 0.04",
    "redundant": "--target default --features age months owner",
    "awkward": '--target \'=verdict\' --features "O\'Neil \\"<b>\\"" 나이',
}


@cache
def loans(rows: int = 240, seed: int = 1) -> tuple[Record, ...]:
    random = np.random.default_rng(seed)
    records = []
    for at in range(rows):
        age, income, region = int(random.integers(20, 70)), random.lognormal(10.5, 0.4), int(random.integers(4))
        risk = (45 - age) / 15 - (np.log(income) - 10.5) + 0.4 * region - 1 + random.logistic()
        records.append(
            {
                "id": f"L{at:04}",
                "opened": str(np.datetime64("2020-01-01") + 3 * at),
                "age": str(age),
                "months": str(12 * age),
                "income": f"{income:.2f}",
                "debt": "" if at % 9 == 0 else f"{random.gamma(2):.3f}",
                "score": "-999" if at % 11 == 0 else str(random.integers(300, 850)),
                "region": ("East", "North", "South", "West")[region],
                "owner": ("No", "Yes")[random.integers(2)],
                "job": ("", "clerk", "nurse")[random.integers(3)],
                "branch": ("1", "2.5", "7", "10")[random.integers(4)],
                "count": str(1 + at % 3),
                "trials": str(3 + at % 5),
                'O\'Neil "<b>"': AWKWARD[random.integers(len(AWKWARD))],
                "나이": str(age + at % 7),
                "-change": f"{random.normal():.2f}",
                "default": "Yes" if risk > 0 else "No",
                "grade": "low" if risk < -1 else "mid" if risk < 0.5 else "high",
                "=verdict": "=1+1" if risk > 0 else "O'Neil <b>",
            }
        )
    return tuple(records)


def csv_text(records: tuple[Record, ...] | list[Record]) -> str:
    text = io.StringIO()
    writer = csv.DictWriter(text, list(records[0]), lineterminator="\n")
    writer.writeheader()
    writer.writerows(records)
    return text.getvalue()


def write_csv(path: Path, records: tuple[Record, ...] | list[Record]) -> Path:
    path.write_bytes(csv_text(records).encode())
    return path


def read_csv(path: Path) -> list[Record]:
    with path.open(encoding="utf-8-sig", newline="") as file:
        return list(csv.DictReader(file))


def read_workbook(path: Path) -> list[list[object]]:
    """The first sheet's cells."""
    return CalamineWorkbook.from_path(path).get_sheet_by_index(0, load_merged_cells=False).to_python()


@dataclass(frozen=True)
class Fitted:
    work: Work
    result: Result

    @property
    def scorer(self) -> Scorer:
        return Scorer.of(self.work, self.result)


@cache
def fitted(options: str, source: Source | Path | None = None) -> Fitted:
    """`options` is the name of one of `MODELS`, or the options of `fit`. The table is `loans()` unless given."""
    parser = argparse.ArgumentParser()
    for add in (arguments.add_model_options, arguments.add_reading_options, arguments.add_step_options):
        add(parser)
    given = parser.parse_args(shlex.split(MODELS.get(options, options)))
    table = read_table(
        source or Source("loans.csv", content=csv_text(loans()).encode()), arguments.read_options_from(given)
    )
    work = Work.on(table, tuple(given.steps))
    result = analysis.train(work.dataset, arguments.spec_from(given))
    return Fitted(replace(work, spec=result.spec, decision=arguments.decision_from(given)), result)


def scored_rows(scorer: Scorer, path: Path) -> list[Record]:
    output = path.with_name("scored.csv")
    write_scored(score_file(scorer, path), output, [path])
    return read_csv(output)


def chances_of(scored: Scored) -> np.ndarray:
    """Rows by classes, with NaN where there is no score."""
    count = len(scored.scorer.model.classes)
    return np.array([column.to_pylist() for column in scored.columns[-2 - count : -2]], float).T


def run_program(*words: object) -> subprocess.CompletedProcess[str]:
    command = [sys.executable, str(ROOT / "main.py"), *map(str, words)]
    return subprocess.run(command, capture_output=True, encoding="utf-8", check=False)
