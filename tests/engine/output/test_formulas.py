import io
import shutil
import sqlite3
import subprocess
import zipfile

import numpy as np
import pytest

from engine.evaluation.cases import ground_of
from engine.output.formula_workbook import as_workbook
from engine.output.formulas import as_python, as_sql
from engine.output.scoring import score_file
from tests.engine.output.making import MODELS, chances_of, fitted, loans, read_workbook, write_csv

ODDITIES = {
    "age": ["", "unknown", "150", "-4000000"],
    "months": [""],
    "income": ["0", "-5"],
    "debt": ["lots"],
    "region": ["", "Atlantis", " north ", "Coast"],
    "job": ["pilot"],
    "branch": ["", "3", "7.0", "seven"],
    'O\'Neil "<b>"': ["a?b", "' OR 1=1 --"],
}
CASES = [*loans(30, seed=2), *({**loans()[1], name: cell} for name, cells in ODDITIES.items() for cell in cells)]


@pytest.fixture(scope="module")
def cases_file(tmp_path_factory):
    return write_csv(tmp_path_factory.mktemp("cases") / "cases.csv", CASES)


def typed(cell):
    try:
        return float(cell)
    except ValueError:
        return cell or None


def assert_like_the_engine(name, cases_file, answers):
    """Each answer is a row's probabilities, then its call."""
    scored = score_file(fitted(name).scorer, cases_file)
    expected = chances_of(scored)
    assert np.isfinite(expected[:30]).mean() > 0.8
    assert np.isnan(expected[30:]).any()
    np.testing.assert_allclose(np.array([row[:-1] for row in answers], float), expected, rtol=0, atol=1e-9)
    assert [row[-1] for row in answers] == scored.columns[-2].to_pylist()


def run_sql(scorer, records, declared=""):
    names = ", ".join('"' + name.replace('"', '""') + f'" {declared}' for name in records[0])
    database = sqlite3.connect(":memory:")
    database.execute(f"CREATE TABLE input_table ({names})")
    rows = [[cell if declared == "TEXT" else typed(cell) for cell in record.values()] for record in records]
    database.executemany(f"INSERT INTO input_table VALUES ({', '.join('?' * len(records[0]))})", rows)
    answers = [row[-1 - len(scorer.model.classes) :] for row in database.execute(as_sql(scorer))]
    database.close()
    return answers


@pytest.mark.parametrize("declared", ["", "TEXT"])
@pytest.mark.parametrize("name", MODELS)
def test_sql_gives_the_engines_answers(name, declared, cases_file):
    assert_like_the_engine(name, cases_file, run_sql(fitted(name).scorer, CASES, declared))


def test_sql_is_not_misled_by_earlier_scores_in_the_table():
    scorer = fitted("binary").scorer
    scored_before = [{"probability_Yes": "1", "probability_No": "0", "predicted": "Yes", **case} for case in CASES]
    assert run_sql(scorer, scored_before) == run_sql(scorer, CASES)


def test_sql_refuses_a_table_without_a_feature():
    with pytest.raises(sqlite3.OperationalError, match="region"):
        run_sql(fitted("binary").scorer, [{"age": "30", "income": "100"}])


def python_module(name):
    module = {}
    exec(as_python(fitted(name).scorer).encode(), module)
    return module


@pytest.mark.parametrize("convert", [str, typed])
@pytest.mark.parametrize("name", MODELS)
def test_python_gives_the_engines_answers(name, convert, cases_file):
    module, classes = python_module(name), fitted(name).result.model.classes
    rows = [{key: convert(cell) for key, cell in case.items()} for case in CASES]
    answers = [[*map((module["probabilities"](row) or {}).get, classes), module["predicted"](row)] for row in rows]
    assert_like_the_engine(name, cases_file, answers)


def test_python_names_a_missing_feature_and_takes_nan_as_blank():
    module = python_module("filled")
    with pytest.raises(KeyError, match="debt"):
        module["probabilities"]({"job": "clerk", "region": "East"})
    blank, nan = ({"debt": cell, "job": cell, "region": "East"} for cell in (None, float("nan")))
    assert module["probabilities"](blank) == module["probabilities"](nan) is not None


def test_a_made_feature_and_an_unfinished_fit_are_explained():
    options = "--target default --features old income --make old age above 50 --optimizer gradient --epochs 2"
    for text in (as_sql(fitted(options).scorer), as_python(fitted(options).scorer)):
        assert "Supply old as Yes where age > 50" in text
        assert "did not reach an optimum" in text


@pytest.fixture(scope="module")
def recomputed(tmp_path_factory):
    if shutil.which("soffice") is None:
        pytest.skip("LibreOffice is not installed")
    folder = tmp_path_factory.mktemp("workbooks")
    cases = [{key: typed(cell) for key, cell in case.items()} for case in CASES]
    for name in MODELS:
        (folder / f"{name}.xlsx").write_bytes(as_workbook(fitted(name).scorer, cases))
    profile = f"-env:UserInstallation={(folder / 'profile').as_uri()}"
    command = ["soffice", profile, "--headless", "--convert-to", "xlsx", "--outdir", folder / "out"]
    subprocess.run([*command, *folder.glob("*.xlsx")], check=True, capture_output=True, timeout=300)
    return folder / "out"


@pytest.mark.parametrize("name", MODELS)
def test_excel_gives_the_engines_answers(name, recomputed, cases_file):
    model = fitted(name).result.model
    header, *rows = read_workbook(recomputed / f"{name}.xlsx")
    start, end = len(model.encoding.features), header.index("predicted") + 1
    assert header[:start] == list(model.encoding.by_name)
    assert_like_the_engine(name, cases_file, [[None if c == "" else c for c in row[start:end]] for row in rows])


@pytest.mark.parametrize("name", MODELS)
def test_the_workbook_starts_from_a_typical_case_with_no_label_in_a_formula(name):
    model = fitted(name)
    content = as_workbook(model.scorer, [ground_of(model.result.fit.problem).typical])
    with zipfile.ZipFile(io.BytesIO(content)) as archive:
        assert b"<f>" not in archive.read("xl/worksheets/sheet2.xml")
        assert b"Neil" not in archive.read("xl/worksheets/sheet1.xml")
