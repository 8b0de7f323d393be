"""Files saved in each format version must open to these numbers in every later release. Never rewrite them."""

import pytest

from engine import analysis
from engine.output.project import load_project, load_scorer
from engine.output.scoring import score_dataset
from tests.engine.output.making import ROOT, chances_of

FIXTURES = ROOT / "tests" / "fixtures"


def near(expected):
    return pytest.approx(expected, rel=1e-6)


@pytest.fixture(scope="module")
def project():
    return load_project(FIXTURES / "format-1.logitlab")


def test_format_1_holds_its_table_and_choices(project):
    work = project.work
    assert (work.table.rows, work.dataset.kept_rows, len(work.steps)) == (120, 114, 5)
    assert [work.table[name].cell(1) for name in ("id", "opened", "region", "나이")] == [
        "L0001",
        "2020-01-04",
        "West",
        "34",
    ]
    assert (work.decision.cutoff, work.decision.event_rate, work.units) == (0.3, 0.2, (("debt", 2.0),))


def test_format_1_holds_its_estimates_and_validated_figures(project):
    assert project.result.model.estimates[0].tolist() == near(
        [
            13.02287067,
            -0.05098276579,
            -0.038313168,
            0.1732889125,
            -0.9620984327,
            -0.1391392784,
            -0.8105440983,
            -0.6473560503,
            -0.456046514,
            0.1320915255,
            0.1447492751,
        ]
    )
    shown = analysis.validate(project.result).shown
    assert [shown.log_loss, shown.summaries["Yes"].auc] == near([0.6695550182, 0.6871875])


def test_format_1_holds_its_descent_and_its_pin(project):
    descent, (pin,) = project.runs[0].result, project.pins
    assert descent.fit.position.step == 7
    assert descent.model.estimates[0].tolist() == near([0.320259481, -0.007285113357, -0.1070243076, -0.0285597846])
    assert pin.name == "Ordered"
    assert [pin.result.figures.log_likelihood, pin.evaluation.shown.log_loss] == near([-113.4394166, 0.9848471414])


@pytest.mark.parametrize("name", ["format-1.logitlab", "format-1.json"])
def test_format_1_scores_as_it_did(name, project):
    scored = score_dataset(load_scorer(FIXTURES / name), project.work.dataset)
    assert chances_of(scored)[:4, 1].tolist() == near([0.1793519361, 0.3925505534, 0.09174151872, 0.7937756802])
