import numpy as np
import pytest

from engine.analysis import assess
from engine.evaluation.cases import Oracle
from engine.evaluation.learning import Plane, Scene, Surface, contour, parameter_names
from engine.model.spec import Training
from tests.engine.model.tables import mixed, trained

each_model = pytest.mark.parametrize(
    ("classes", "choices"),
    [
        (2, {"training": Training("adam", epochs=30)}),
        (2, {"training": Training("gradient", "squared", epochs=30), "event": "0"}),
        (2, {"splines": ("x",), "interactions": (("x", "g"),)}),
        (3, {"baseline": "1"}),
        (3, {"ordered": ("2", "0", "1")}),
        (3, {"penalty": "lasso", "strength": 0.01}),
    ],
)


@each_model
def test_the_views_show_the_model_itself(classes, choices):
    result = trained(mixed(classes=classes), **choices)
    scene = Scene.of(result.fit.trace.course)
    assert scene.accuracy(result.model, 0.5) == pytest.approx(assess(result).training.accuracy)
    corner = scene.ground.typical | {"x": scene.ground.ranges["x"][0], "g": "c"}
    assert Plane.of(scene, "x", "g").chances(result.model)[:, 0, -1] == pytest.approx(
        Oracle(result.model).of(corner).value[:, 0]
    )


@each_model
def test_the_surface_passes_through_the_final_loss(classes, choices):
    fitted = trained(mixed(classes=classes), **choices).fit
    course, at = fitted.trace.course, fitted.solution.parameters
    assert len(set(parameter_names(course))) == len(at)
    surface = Surface.of(course, at, (2, 3), ((at[2] - 1, at[2] + 1), (at[3] - 1, at[3] + 1)))
    assert surface.losses[16, 16] == pytest.approx(fitted.final_loss)


def test_the_accuracy_of_a_sample_allows_for_the_classes_that_it_favours():
    result = trained(mixed(20_000, intercept=-3))
    accuracy = Scene.of(result.fit.trace.course).accuracy(result.model, 0.5)
    assert accuracy == pytest.approx(assess(result).training.accuracy, abs=0.01)


def test_a_contour_of_a_bowl_is_a_circle():
    x, y = np.meshgrid(*[np.linspace(-2, 2, 41)] * 2, indexing="ij")
    x0, y0, x1, y1 = contour(x**2 + y**2, 1.05, ((-2, 2), (-2, 2)))
    assert np.hypot(x0, y0) == pytest.approx(1.05**0.5, abs=0.01)
    assert np.hypot(x1 - x0, y1 - y0).sum() == pytest.approx(2 * np.pi * 1.05**0.5, rel=0.01)
