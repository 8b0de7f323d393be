"""The main job, done from outside by an installed command."""

import json

import pandas as pd
import pytest
import statsmodels.formula.api as smf

from tests.gui import tables


def do_the_job(run, folder):
    """`run` takes the command's words, and gives back what it printed."""
    frame = tables.clinic()
    tables.write(frame, folder / "clinic.csv")
    model = ("--target", "relapse", "--features", "age", "ward")
    fitted = json.loads(run("fit", "clinic.csv", *model, "--details", "--json", "--save", "clinic.logitlab"))
    is_event = frame["relapse"] == fitted["coefficients"][0]["class"]
    theirs = smf.logit("event ~ age + ward", frame.assign(event=1 * is_event)).fit(disp=False)
    assert fitted["coefficients"][1]["estimate"] == pytest.approx(theirs.params["age"])

    run("predict", "clinic.logitlab", "clinic.csv", "--output", "scored.csv")
    assert len(pd.read_csv(folder / "scored.csv")) == len(frame)
    for ending, start in {"pdf": b"%PDF", "docx": b"PK", "html": b"<!"}.items():
        run("report", "clinic.logitlab", "--output", f"report.{ending}")
        assert (folder / f"report.{ending}").read_bytes().startswith(start)
