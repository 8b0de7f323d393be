import pytest
from sklearn import metrics

from engine.analysis import validate
from tests.engine.model.tables import mixed, trained


@pytest.mark.parametrize(("classes", "baseline"), [(2, "0"), (2, "1"), (4, "0"), (4, "2")])
@pytest.mark.parametrize("weights", [None, "n"])
def test_figures_agree_with_scikit_learn(classes, baseline, weights):
    frame = mixed(classes=classes).assign(n=lambda f: f.index % 3)
    found = validate(trained(frame, baseline=baseline, weights=weights)).validated
    y, chances, counts = frame.y[found.scores.rows], found.scores.chances.T, {"sample_weight": found.scores.weights}
    assert found.confusion == pytest.approx(metrics.confusion_matrix(y, chances.argmax(axis=1), **counts))
    assert found.log_loss == pytest.approx(metrics.log_loss(y, chances, **counts))
    f1 = metrics.f1_score(y, chances.argmax(axis=1), average=None, **counts)
    for label, summary in found.summaries.items():
        assert summary.auc == pytest.approx(metrics.roc_auc_score(y == int(label), chances[:, int(label)], **counts))
        assert found.most_probable(label).figures()["f1"] == pytest.approx(f1[int(label)])
