from datetime import date, datetime
from decimal import Decimal

import pandas as pd
import pyarrow as pa
import pyarrow.parquet
import pyreadstat
import pytest

from engine.base.errors import InputError
from engine.data.reading import read_table
from engine.work import Work
from tests.engine.data.tables import cells, notice, read


def parquet(**columns):
    sink = pa.BufferOutputStream()
    pyarrow.parquet.write_table(pa.table(columns), sink)
    return sink.getvalue().to_pybytes()


@pytest.mark.parametrize(
    ("column", "kind", "first"),
    [
        (pa.array([3, None]), "number", "3"),
        (pa.array([0.1, None], pa.float32()), "number", "0.1"),
        (pa.array([Decimal("1.10"), None]), "number", "1.1"),
        (pa.array([True, None]), "category", "TRUE"),
        (pa.array(["007", None], pa.large_string()), "category", "007"),
        (pa.array(["a", None]).dictionary_encode(), "category", "a"),
        (pa.array([date(2024, 1, 2), None]), "date", "2024-01-02"),
        (pa.array([datetime(2024, 1, 2, 3, 4), None], pa.timestamp("ns", "UTC")), "date", "2024-01-02 03:04:00"),
    ],
    ids=lambda value: str(getattr(value, "type", "")),
)
def test_parquet_types(column, kind, first):
    table = read(parquet(x=column))
    assert (table["x"].kind, cells(table)["x"]) == (kind, [first, ""])


def test_stored_numbers_can_be_read_as_labels_or_as_missing():
    content = parquet(x=[1.5, 999.0, None])
    assert read(content, as_labels=("x",))["x"].levels == ("1.5", "999")
    assert read(content, missing_codes=("999",))["x"].missing == 2


@pytest.mark.parametrize(
    ("columns", "words"), [({"x": [[1], [2]]}, "Column “x”"), ({"x": []}, "no rows"), ({}, "no col")]
)
def test_parquet_without_a_table_is_refused(columns, words):
    with pytest.raises(InputError, match=words):
        read(parquet(**columns))


def test_spss_labels_and_missing_codes(tmp_path):
    path = tmp_path / "survey.sav"
    pyreadstat.write_sav(
        pd.DataFrame({"sex": [1, 2, 9, 1], "scale": [1, 2, 3, 5], "age": [30, 40, 50, 998], "s": ["a", "b", "X", "a"]}),
        str(path),
        variable_value_labels={"sex": {1: "Male", 2: "Female", 9: "Refused"}, "scale": {1: "Never", 5: "Always"}},
        missing_ranges={"sex": [9], "age": [{"lo": 990, "hi": 999}], "s": ["X"]},
    )
    table = read_table(path)
    assert cells(table) == {
        "sex": ["Male", "Female", "", "Male"],
        "scale": ["1", "2", "3", "5"],
        "age": ["30", "40", "50", ""],
        "s": ["a", "b", "", "a"],
    }
    undone = Work.on(table).fixed(notice(table, "declared_missing").fix).table
    assert undone["sex"].cell(2) == "Refused"


def test_stata_labels_dates_and_lettered_missing_values(tmp_path):
    path = tmp_path / "survey.dta"
    pyreadstat.write_dta(
        pd.DataFrame({"sex": [1, 2, 1], "x": [1.5, "a", 2.5], "day": [date(2024, 1, 2)] * 3}),
        str(path),
        variable_value_labels={"sex": {1: "Male", 2: "Female"}},
        missing_user_values={"x": ["a"]},
    )
    table = read_table(path)
    assert cells(table) == {"sex": ["Male", "Female", "Male"], "x": ["1.5", "", "2.5"], "day": ["2024-01-02"] * 3}
    assert "row 2" in notice(table, "declared_missing").message
