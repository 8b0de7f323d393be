"""Random tables in random dialects come back unchanged, and damaged files never crash the reader."""

import contextlib
import csv
import hashlib
import io
import random
from datetime import date, timedelta

import pytest

from engine.base.errors import InputError
from engine.base.words import label_of
from engine.data.options import ReadOptions, Source
from engine.data.reading import read_table, read_with_cells
from tests.engine.data.tables import CLEAN, FORMATS, cells, read, saved_as

NAMES = ["age", "dose (mg)", "Ward", "it's", "share %", "a, b", "x;y", "no. 2", "visit date", "outcome"]
LABELS = ["East", "None", "O'Neil", "#4 bed", 'the "big" one', "Lee, Ann", "a;b", "a|b", "two\nlines", "C:\\dir", "007"]
LETTERS = {"utf-8": "서울", "utf-8-sig": "Zürich", "utf-16": "東京", "cp949": "서울특별시", "cp1252": "Zürich"}


def random_column(chance, rows, decimal, encoding):
    """Each cell as it is written, and as it should be read."""
    kind = chance.choice(["whole", "fraction", "label", "date"])
    if kind == "whole":
        return [(str(value),) * 2 for value in (chance.randint(-50, 5000) for _ in range(rows))]
    if kind == "fraction":
        values = [round(chance.gauss(0, 300), 2) for _ in range(rows)]
        return [(f"{value:.2f}".replace(".", decimal), label_of(value)) for value in values]
    if kind == "date":
        spelling = chance.choice(["%Y-%m-%d", "%Y/%m/%d", "%d %b %Y"])
        days = [date(2020, 1, 1) + timedelta(chance.randrange(2000)) for _ in range(rows)]
        return [(day.strftime(spelling), day.isoformat()) for day in days]
    labels = [*chance.sample(LABELS, 3), LETTERS[encoding]]
    return [(chance.choice(labels),) * 2 for _ in range(rows)]


@pytest.mark.parametrize("seed", range(100))
def test_a_random_table_in_a_random_dialect_comes_back_unchanged(seed):
    chance = random.Random(seed)
    separator, decimal = chance.choice(",;\t|"), chance.choice(".,")
    encoding, line_end = chance.choice(list(LETTERS)), chance.choice(["\n", "\r\n", "\r"])
    names, rows = chance.sample(NAMES, chance.randint(2, 7)), chance.choice([12, 40, 260])
    columns = [random_column(chance, rows, decimal, encoding) for _ in names]
    for column in columns[1:]:
        for row in chance.sample(range(rows), chance.randint(0, 2)):
            column[row] = (chance.choice(["", "?", "#N/A"]), "")

    text = io.StringIO()
    quoting = chance.choice([csv.QUOTE_MINIMAL, csv.QUOTE_ALL])
    writer = csv.writer(text, delimiter=separator, quoting=quoting)
    padding = [""] * chance.choice([0, len(names) - 1])
    trailing = [""] * chance.choice([0, 0, 1])
    if chance.random() < 0.3:
        writer.writerows([["Quarterly report", *padding], []])
    writer.writerow(names + trailing)
    writer.writerows([written for written, _ in row] + trailing for row in zip(*columns, strict=True))
    if chance.random() < 0.3:
        writer.writerows([[], ["Source: our own records", *padding]])

    table = read(text.getvalue().replace("\r\n", line_end).encode(encoding))
    assert cells(table) == {name: [cell for _, cell in column] for name, column in zip(names, columns, strict=True)}


@pytest.mark.parametrize("kind", FORMATS)
def test_every_format_gives_the_same_table(kind, tmp_path):
    path = saved_as(kind, tmp_path)
    table = read_table(path)
    assert (cells(table), table.notices) == (CLEAN, ())
    assert table.digest == hashlib.sha256(path.read_bytes()).hexdigest()


@pytest.mark.parametrize("kind", FORMATS)
def test_a_damaged_file_gives_a_message_or_a_table(kind, tmp_path):
    path, chance = saved_as(kind, tmp_path), random.Random(kind)
    whole = path.read_bytes()
    for trial in range(40):
        damaged = bytearray(whole if trial % 4 else whole[: chance.randrange(len(whole))])
        for _ in range(trial % 4):
            damaged[chance.randrange(len(damaged))] ^= 1 << chance.randrange(8)
        path.write_bytes(damaged)
        with contextlib.suppress(InputError):
            cells(read_table(path))


def test_a_jumble_of_awkward_cells_gives_a_message_or_a_table():
    pieces = [
        *',,,;\n\n\n\r"" \t',
        "1",
        "2.5",
        "a",
        "NA",
        "Total",
        "Mean",
        "2024",
        "2024-01-01",
        "5%",
        "é",
        "# ",
        "inf",
    ]
    chance = random.Random(0)
    for _ in range(150):
        with contextlib.suppress(InputError):
            cells(read("".join(chance.choices(pieces, k=chance.randint(1, 40)))))


def test_pasted_text_is_a_table():
    assert cells(read_table(Source.pasted("이름\tx\r\né\t1,5\r\nb\t2\r\n"))) == {"이름": ["é", "b"], "x": ["1.5", "2"]}


def test_cells_are_also_kept_as_written():
    _, written = read_with_cells(Source.pasted("a,b,\n$1.50,YES,\n\n$2,yes,\nTotal,,\n"), ReadOptions())
    assert [column.to_pylist() for column in written.columns] == [["$1.50", "$2"], ["YES", "yes"]]
