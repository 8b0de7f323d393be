import html
import io
import shutil
import subprocess

import docx
import pytest

from engine.output.project import Project, save_project
from engine.output.report import Findings, as_html, build_report
from engine.output.table import Table
from engine.output.word import as_word
from tests.engine.output.making import MODELS, fitted, run_program

LABELS = ("=1+1", "<b>", "O'Neil", 'a"b', "서울", "나이")


def built(name):
    return build_report(Findings.of(fitted(name).work, fitted(name).result), [], [])


@pytest.mark.parametrize("name", MODELS)
def test_every_model_has_a_report_that_fits_the_page(name):
    report = built(name)
    tables = [block for _, blocks in report.sections for block in blocks if isinstance(block, Table)]
    assert all(table.rows and len(table.headings) <= 10 for table in tables)
    page = as_html(report)
    assert fitted(name).work.table.digest in page
    assert "logitlab fit loans.csv" in page
    assert not any(word in page for word in ("None", ">nan", "profiling"))


@pytest.mark.parametrize(
    ("name", "words"),
    [
        ("binary", "The odds of default = Yes against No were modelled by binary logistic regression on age,"),
        ("binary", "maximum likelihood, from all 240 rows. The odds ratios have 95% Wald intervals"),
        ("multinomial", "each class of grade against mid"),
        ("ordinal", "a higher grade (low < mid < high) were modelled by proportional-odds"),
        ("curves", "a natural cubic spline in age, the log of income and the interaction of age with owner"),
        ("filled", "Wald intervals (approximate)"),
        ("missing codes", "were left out. Estimates are by maximum likelihood, from 218 of the 240 rows"),
        ("firth", "profile intervals, and p-values from likelihood-ratio tests"),
        ("lasso", "The strength of the penalty, 0.02, was fixed. It has no valid p-values"),
        ("shifted", "a real event rate of 3.0%"),
        ("--target count --trials trials --features age", "counted by count out of trials"),
        ("--target default --features age --validation none", "on the training rows, with no validation"),
        ("--target default --features age --validation holdout --cutoff f1", "That cut-off was chosen for best F1"),
        ("--target default --features age --optimizer adam --epochs 2", "did not reach a finite optimum"),
    ],
)
def test_the_methods_say_what_was_done(name, words):
    assert words in dict(built(name).sections)["Methods"][0]


def word_text(content):
    document = docx.Document(io.BytesIO(content))
    cells = (cell.text for table in document.tables for row in table.rows for cell in row.cells)
    return "\n".join([*(paragraph.text for paragraph in document.paragraphs), *cells])


def test_labels_stay_text_in_html_and_word():
    report = built("awkward")
    page = as_html(report)
    assert "<r>" not in page
    assert page.count("<b>") == page.count("</b>")
    for text in (html.unescape(page), word_text(as_word(report))):
        assert all(label in text for label in LABELS)


def written(name, tmp_path, ending):
    project, output = tmp_path / "loans.logitlab", tmp_path / f"report.{ending}"
    save_project(project, Project(fitted(name).work, fitted(name).result))
    done = run_program("report", project, "--output", output)
    assert (done.returncode, done.stderr) == (0, "")
    return output


def test_the_web_page_holds_its_own_plots(tmp_path):
    page = written("curves", tmp_path, "html").read_text("utf-8")
    assert page.count("<img") == page.count('src="data:image/png') == 7


def test_the_word_document_has_its_plots(tmp_path):
    assert len(docx.Document(written("ridge", tmp_path, "docx")).inline_shapes) >= 6


def test_the_pdf_keeps_labels_as_text_and_loses_no_row_of_a_long_table(tmp_path):
    options = MODELS["awkward"] + " age --categorical age --penalty ridge --strength 0.1"
    output = written(options, tmp_path, "pdf")
    assert output.read_bytes().startswith(b"%PDF")
    if shutil.which("pdftotext") is None:
        pytest.skip("Poppler is not installed")
    text = subprocess.run(["pdftotext", output, "-"], capture_output=True, encoding="utf-8", check=True).stdout
    assert all(label in text for label in LABELS[:4])
    assert all(f"age: {level}" in text for level in fitted(options).work.dataset["age"].levels)


def test_a_report_never_replaces_its_project(tmp_path):
    project, link = tmp_path / "loans.logitlab", tmp_path / "report.html"
    save_project(project, Project(fitted("binary").work, fitted("binary").result))
    link.symlink_to(project)
    done = run_program("report", project, "--output", link)
    assert done.returncode == 2
    assert "never overwritten" in done.stderr
