import errno
import json
import os
import subprocess
import sys
import zipfile
from dataclasses import replace

import numpy as np
import pytest

from engine import analysis
from engine.base.errors import InputError
from engine.base.progress import Stopped, watching
from engine.evaluation.goals import Decision
from engine.output.comparison import Pin, fit_comparison
from engine.output.files import write_bytes
from engine.output.project import Project, load_project, load_scorer, save_model, save_project
from engine.output.report import repeating_command
from engine.output.scoring import score_dataset
from engine.runs import Run
from tests.engine.output.making import MODELS, ROOT, chances_of, fitted, loans, write_csv

MORE = [
    "--target default --features age --weights count --validation holdout --seed 5",
    "--target count --trials trials --features age region",
    "--target default --features age old --make old income above 4e4 --where age at-least 25 --drop-lines 4 9",
    "--target default --features age --holdout-after opened 2021-06-01 --cutoff cost=1:5",
    "--target default --features age region --penalty lasso",
    "--target default --features age region --optimizer adam --batch-size 32 --epochs 3",
    "--target default --features age income --optimizer gradient --learning-rate 1e300 --no-standardize",
    "--target default --features grade age --method ml",
]


def round_trip(project, tmp_path):
    save_project(tmp_path / "saved.logitlab", project)
    return load_project(tmp_path / "saved.logitlab")


def assert_same_numbers(first, second):
    assert first.spec == second.spec
    np.testing.assert_array_equal(first.model.coefficients, second.model.coefficients)
    np.testing.assert_array_equal(first.model.covariance, second.model.covariance)
    np.testing.assert_equal(*([state.loss for state in each.fit.trace.states] for each in (first, second)))
    np.testing.assert_equal(analysis.validate(first).shown.log_loss, analysis.validate(second).shown.log_loss)
    assert first.notices == second.notices


@pytest.mark.parametrize("name", [*MODELS, *MORE])
def test_a_project_opens_to_the_same_numbers(name, tmp_path):
    model = fitted(name)
    opened = round_trip(Project(model.work, model.result), tmp_path)
    assert_same_numbers(opened.result, model.result)
    assert (opened.work.steps, opened.work.decision) == (model.work.steps, model.work.decision)
    save_model(tmp_path / "model.json", model.scorer)
    expected = chances_of(score_dataset(model.scorer, model.work.dataset))
    for file in ("saved.logitlab", "model.json"):
        np.testing.assert_array_equal(
            chances_of(score_dataset(load_scorer(tmp_path / file), opened.work.dataset)), expected
        )


def test_every_kind_of_column_comes_back_without_the_source(tmp_path):
    records = [{**each, "line": "", "id": each["id"] * (at != 3)} for at, each in enumerate(loans())]
    source = write_csv(tmp_path / "loans.csv", records)
    work = replace(fitted("binary", source).work, units=(("age", 5.0),))
    save_project(tmp_path / "saved.logitlab", Project(work))
    source.unlink()
    opened = load_project(tmp_path / "saved.logitlab")
    before, after = work.table, opened.work.table
    assert (opened.result, opened.work.spec, opened.work.units) == (None, work.spec, work.units)
    assert (after.digest, after.notices, after.found, after.source) == (
        before.digest,
        before.notices,
        before.found,
        before.source,
    )
    assert {column.kind for column in after.columns} == {"number", "category", "date", "text"}
    np.testing.assert_array_equal(after.lines, before.lines)
    for old, new in zip(before.columns, after.columns, strict=True):
        assert (new.name, new.kind, new.levels) == (old.name, old.kind, old.levels)
        assert list(map(new.cell, range(after.rows))) == list(map(old.cell, range(before.rows)))
    with pytest.raises(InputError, match="no trained model"):
        load_scorer(tmp_path / "saved.logitlab")


def test_pins_runs_and_a_stopped_descent_come_back(tmp_path):
    model, merged = fitted(MORE[5]), fitted("merged")
    calls = iter(range(10**6))

    def stop_midway(progress):
        if progress is not None and next(calls) > 12:
            raise Stopped

    endless = replace(model.result.spec, training=replace(model.result.spec.training, epochs=10_000))
    with watching(stop_midway):
        stopped = analysis.train(model.work.dataset, endless)
    assert f"--steps {stopped.fit.position.step} " in repeating_command(model.work, stopped)
    pin = Pin(
        "Merged", merged.work.steps, merged.result, analysis.infer(merged.result), analysis.validate(merged.result)
    )
    runs = Run(1, model.result, 0.5, "too slow"), Run(4, stopped, 0.25)
    opened = round_trip(Project(replace(model.work, spec=endless), stopped, (pin,), runs), tmp_path)
    assert [(run.number, run.verdict) for run in opened.runs] == [(1, "too slow"), (4, "")]
    assert opened.result is opened.runs[1].result
    assert_same_numbers(opened.runs[0].result, model.result)
    assert_same_numbers(opened.result, stopped)
    assert fit_comparison(opened.pins, Decision()) == fit_comparison([pin], Decision())


@pytest.fixture
def saved(tmp_path):
    model = fitted("binary")
    save_project(tmp_path / "saved.logitlab", Project(model.work, model.result))
    return tmp_path / "saved.logitlab"


def test_a_save_killed_midway_leaves_the_old_file_whole(saved):
    script = """
import sys
from pathlib import Path
from engine.base.progress import watching
from engine.output.project import load_project, save_project

def wait(progress):
    if "Saving" in str(progress):
        print("writing", flush=True)
        sys.stdin.read()

path = Path(sys.argv[1])
project = load_project(path)
with watching(wait):
    save_project(path, project)
"""
    before = saved.read_bytes()
    command = [sys.executable, "-c", script, saved]
    with subprocess.Popen(command, cwd=ROOT, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True) as saving:
        assert saving.stdout.readline() == "writing\n"
        saving.kill()
    assert len(list(saved.parent.iterdir())) == 2
    assert saved.read_bytes() == before


def test_a_full_disk_leaves_the_old_file_whole_and_no_draft(saved, monkeypatch):
    def fail(_):
        raise OSError(errno.ENOSPC, "No space left on device")

    before = saved.read_bytes()
    monkeypatch.setattr(os, "fsync", fail)
    with pytest.raises(InputError, match="No space left"):
        save_project(saved, Project(fitted("merged").work))
    assert (saved.read_bytes(), list(saved.parent.iterdir())) == (before, [saved])


@pytest.mark.parametrize("link", [None, os.symlink, os.link])
def test_nothing_overwrites_the_source(link, tmp_path):
    source = target = write_csv(tmp_path / "loans.csv", loans())
    model, before = fitted("binary", source), source.read_bytes()
    if link:
        link(source, target := tmp_path / "other.json")
    for write in (
        lambda: save_project(target, Project(model.work)),
        lambda: save_model(target, model.scorer),
        lambda: write_bytes(target, b"", [None, source]),
    ):
        with pytest.raises(InputError, match="never overwritten"):
            write()
    assert source.read_bytes() == before


def rewrite(path, member, change):
    with zipfile.ZipFile(path) as archive:
        contents = {name: archive.read(name) for name in archive.namelist()}
    data = json.loads(contents[member])
    change(data)
    with zipfile.ZipFile(path, "w") as archive:
        for name, content in (contents | {member: json.dumps(data)}).items():
            archive.writestr(name, content)


@pytest.mark.parametrize("load", [load_project, load_scorer])
def test_a_newer_file_asks_for_an_update(load, saved):
    rewrite(saved, "project.json", lambda data: data.update(version=2, choices="unheard of"))
    with pytest.raises(InputError, match="newer Logit Lab"):
        load(saved)


@pytest.mark.parametrize(
    "damage",
    [
        lambda content: b"",
        lambda content: b"age,income\n1,2\n",
        lambda content: content[: len(content) // 2],
        lambda content: content[:-5000] + bytes(50) + content[-4950:],
        lambda content: content[:60] + bytes(50) + content[110:],
    ],
)
def test_a_damaged_project_says_so(damage, saved):
    saved.write_bytes(damage(saved.read_bytes()))
    with pytest.raises(InputError, match=r"saved\.logitlab is damaged"):
        load_project(saved)


@pytest.mark.parametrize(
    "change",
    [
        lambda data: data.pop("recipe"),
        lambda data: data["model"]["coefficients"][0].pop(),
        lambda data: data["model"].update(baseline="Maybe"),
        lambda data: data["model"]["encoding"]["features"][0].update(type="os.system"),
        lambda data: data["model"]["encoding"]["features"][2].update(reference="Atlantis"),
        lambda data: data["recipe"].update(cutoff=None),
        lambda data: data["recipe"]["training"][0]["shares"].pop(),
    ],
)
def test_a_model_whose_parts_do_not_fit_is_refused(change, saved):
    rewrite(saved, "model.json", change)
    with pytest.raises(InputError, match="damaged"):
        load_scorer(saved)


def test_the_model_file_holds_no_rows_and_no_path(tmp_path):
    sizes = []
    for rows in (240, 2400):
        model = fitted("binary", write_csv(tmp_path / f"loans-{rows}.csv", loans(rows)))
        save_model(tmp_path / "model.json", model.scorer)
        text = (tmp_path / "model.json").read_text("utf-8")
        assert "L00" not in text
        assert "loans-" not in text
        sizes.append(text.count("\n"))
    assert sizes[0] == sizes[1]
    assert list(json.loads(text)["estimates"]["Yes"])[:2] == ["(Intercept)", "age"]


def test_a_source_path_from_another_computer_does_not_stop_a_save(tmp_path):
    (path := tmp_path / "moved.logitlab").write_bytes(b"old")
    write_bytes(path, b"new", [tmp_path / ("C:\\" + "자료" * 100)])
    assert path.read_bytes() == b"new"
