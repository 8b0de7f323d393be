import json
import shlex
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest

from engine import analysis, cli
from engine.evaluation.goals import parse_cutoff
from engine.model.spec import Training, Validation
from engine.output.command import fit_command
from engine.output.report import repeating_command
from tests.engine.output.making import MODELS, ROOT, fitted, loans, read_csv, run_program, write_csv

pytestmark = pytest.mark.filterwarnings("error")
FIT = "fit loans.csv --target default --features age region"
MORE = [
    "--target default --features age ' -change' --level 0.9 --intervals profile --folds 3 --seed 7 --cutoff youden",
    "--target default --features age region --merge region ' -rest' East West --reference region ' -rest'",
    "--target default --features age --weights count --holdout-share 0.25 --cutoff sensitivity=0.8",
    "--target count --trials trials --features age --folds-from region",
    "--target old --features income --make old age at-least 50 --where job not-blank --drop-lines 3 4",
    "--target default --features age --holdout-after opened 2021-06-01 --separator comma --header-line 1",
    "--target default --features age --holdout-where region West --keep-footer --as-labels branch",
    "--target grade --baseline mid --features age --validation none",
    "--target default --features age region --penalty lasso",
    "--target default --features age region --optimizer gradient",
    "--target default --features age region --optimizer adam --batch-size 50 --epochs 3",
    "--target default --features age --optimizer momentum --loss squared --no-shuffle --batch-size 9 --steps 31",
    "--target default --features grade age --method ml",
    "--target default --features grade age",
]


@pytest.fixture
def run(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    write_csv(tmp_path / "loans.csv", loans())

    def running(words, status=0):
        returned = cli.run(shlex.split(words.replace("\\\n", "")), lambda *_: None)
        out, error = capsys.readouterr()
        assert (returned, error if status == 0 else out) == (status, "")
        return out or error

    return running


def strict(text):
    return json.loads(text, parse_constant=pytest.fail)


@pytest.mark.parametrize("name", [*MODELS, *MORE])
def test_the_reports_command_repeats_the_result(name, run):
    work, result = fitted(name).work, fitted(name).result
    command = repeating_command(work, result).removeprefix("logitlab ")
    again = strict(run(f"{command} --json --details"))
    reading = analysis.read_off(result, analysis.validate(result), work.decision)
    assert (again["converged"], again["baseline"]) == (result.model.converged, result.model.baseline)
    assert again["final_loss"] == result.fit.final_loss
    performance = again["performance"]
    if result.model.kind == "binary":
        assert performance["log_loss"] == reading.summary.log_loss
        assert performance["cutoff"] == (reading.goal_cutoff or work.decision.cutoff)
    else:
        assert performance["log_loss"] == reading.evaluation.shown.log_loss
    text = run(f"{command} --details")
    assert "dds ratio" in text
    assert not any(word in text.split() for word in ("nan", "None"))


def test_the_command_leaves_out_settings_that_do_not_apply(run):
    work = replace(fitted("multinomial").work, decision=parse_cutoff("youden"))
    spec = replace(work.spec, training=Training(epochs=5), validation=Validation("holdout", folds=3))
    run(fit_command(work, spec).removeprefix("logitlab "))


def test_inspect(run):
    summary = strict(run("inspect loans.csv --json"))
    columns = {column["name"]: column for column in summary["columns"]}
    assert (summary["rows"], summary["width"]) == (240, len(loans()[0]))
    assert columns["job"]["levels"] == ["clerk", "nurse"]
    assert columns["debt"]["missing"] == 27
    assert columns["age"]["mean"] == pytest.approx(np.mean([int(each["age"]) for each in loans()]))
    assert "East, North, South and West" in run("inspect loans.csv")


def test_default_features_leave_out_identifiers_with_a_notice(run):
    write_csv(Path("few.csv"), [{name: each[name] for name in ("id", "age", "default")} for each in loans()])
    summary = strict(run("fit few.csv --target DEFAULT --json"))
    assert [each["term"] for each in summary["coefficients"]] == ["(Intercept)", "age"]
    assert ["id"] in [notice["columns"] for notice in summary["notices"]]


def test_what_is_not_valid_is_null(run):
    summary = strict(run(f"{FIT} --penalty ridge --strength 0.1 --json"))
    assert summary["aic"] is None
    assert {each[key] for each in summary["coefficients"] for key in ("se", "p", "low", "high")} == {None}


def test_predict_takes_a_project_or_a_model(run):
    for saved in ("model.logitlab", "model.json"):
        run(f"{FIT} --cutoff 0.3 --save {saved}")
        assert "Scored 240 of 240 rows" in run(f"predict {saved} loans.csv --output {saved}.csv")
    rows = read_csv(Path("model.json.csv"))
    assert rows == read_csv(Path("model.logitlab.csv"))
    assert all((row["predicted"] == "Yes") == (float(row["probability_Yes"]) >= 0.3) for row in rows)


@pytest.mark.parametrize("output", ["loans.csv", "new.csv", "model.logitlab", "link.csv"])
def test_predict_overwrites_none_of_its_sources(output, run):
    run(f"{FIT} --save model.logitlab")
    Path("link.csv").symlink_to(write_csv(Path("new.csv"), loans(5)))
    before = Path(output).read_bytes()
    assert "never overwritten" in run(f"predict model.logitlab new.csv --output {output}", 2)
    assert Path(output).read_bytes() == before


@pytest.mark.parametrize(
    ("words", "named"),
    [
        ("fly loans.csv", "fly"),
        ("fit loans.csv", "--target"),
        ("fit absent.csv --target default", "absent.csv"),
        ("fit . --target default", "cannot be opened"),
        ("fit loans.csv --target defualt", "default"),
        ("fit loans.csv --target income", "continuous"),
        ("inspect loans.csv --encoding klingon", "klingon"),
        ("inspect loans.csv --separator ab", "separator"),
        ("inspect loans.csv --header-line 9999", "9999"),
        ("predict absent.json loans.csv --output out.csv", "absent.json"),
        ("predict loans.csv loans.csv --output out.csv", "not a Logit Lab project"),
        ("fit loans.csv --target grade --features age --cutoff 0.3", "two classes"),
        *(
            (f"{FIT} {options}", named)
            for options, named in [
                ("--frobnicate", "--frobnicate"),
                ("--method best", "--method"),
                ("--folds many", "--folds"),
                ("--folds 1", "folds"),
                ("--folds 3 --validation none", "--folds"),
                ("--holdout-share 0.2 --validation cv", "--holdout-share"),
                ("--holdout-share nan", "share"),
                ("--level 95", "level"),
                ("--seed -1", "seed"),
                ("--event Maybe", "Maybe"),
                ("--cutoff 2", "cut-off"),
                ("--event-rate 3", "event rate"),
                ("--epochs 5", "--optimizer"),
                ("--optimizer adam --learning-rate 0", "learning rate"),
                ("--strength 1", "penalty"),
                ("--spline region", "region"),
                ("--log score", "score"),
                ("--weights income", "income"),
                ("--reference age 30", "age"),
                ("--kind age colour", "--kind"),
                ("--merge region Coast", "--merge"),
                ("--where age near 3", "near"),
                ("--where age above old", "old"),
                ("--where age above 999", "No row"),
                ("--folds-from region --validation none", "region"),
                ("--save nowhere/model.logitlab", "could not be written"),
                ("--save loans.csv", "never overwritten"),
            ]
        ),
    ],
)
def test_unusable_input_gets_status_2_and_one_line(words, named, run):
    message = run(words, 2)
    assert named in message
    assert message.count("\n") == 1


def test_the_program_prints_utf_8_whatever_the_terminal(tmp_path, monkeypatch):
    monkeypatch.setenv("PYTHONIOENCODING", "ascii")
    done = run_program("inspect", write_csv(tmp_path / "loans.csv", loans()), "--json")
    assert (done.returncode, done.stderr) == (0, "")
    assert '"나이"' in done.stdout


@pytest.mark.parametrize("command", ["inspect", "fit", "predict", "report"])
def test_the_manual_names_every_option(command, capsys):
    with pytest.raises(SystemExit):
        cli.run([command, "--help"], lambda *_: None)
    flags = {word.strip("[],") for word in capsys.readouterr().out.split() if word.lstrip("[").startswith("--")}
    manual = (ROOT / "docs" / "command-line.md").read_text("utf-8")
    assert {flag for flag in flags if flag not in manual} == set()
