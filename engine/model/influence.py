"""How much each row pulls on the estimates: leverage and Cook's distance (Pregibon 1981)."""

from dataclasses import dataclass

import numpy as np

from engine.base.arrays import Floats, Ints
from engine.model.block import Block
from engine.model.fitting import Fit
from engine.model.links import Softmax

MOST_RANKED = 1_000


@dataclass(frozen=True)
class Influence:
    """With counts, each figure is that of one of the row's repeats."""

    rows: Ints
    leverage: Floats
    cooks: Floats

    def ranked(self) -> Ints:
        """The rows to draw, by falling Cook's distance: the highest of either figure, and a sample of the rest."""
        count = min(MOST_RANKED, len(self.rows))
        highest = (np.argpartition(-values, count - 1)[:count] for values in (self.cooks, self.leverage))
        chosen = np.unique(np.concatenate([*highest, np.linspace(0, len(self.rows) - 1, count).astype(int)]))
        ranked: Ints = chosen[np.argsort(-self.cooks[chosen], kind="stable")]
        return ranked


def influence_of(fitted: Fit) -> Influence:
    likelihood, solution = fitted.likelihood, fitted.solution
    assert solution.curvature is not None
    link, design = likelihood.link, likelihood.design
    columns = design.to_columns(likelihood.coefficients(solution.parameters))
    pairs = Softmax(link.classes)
    variances = likelihood.variances_along(pairs.directions, solution.curvature.inverse)
    products = np.einsum("dk,dl->dkl", link.directions, link.directions)

    def work(block: Block) -> Floats:
        linear, classes = block.times(columns), likelihood.classes[block.rows]
        slopes = link.assess(linear, classes)[1].T
        # The covariance of the predictors, from the variances of their differences.
        gaps = np.zeros((len(classes), link.classes, link.classes))
        for (first, second), variance in zip(pairs.pairs, variances, strict=True):
            gaps[:, first, second] = gaps[:, second, first] = block.quadratic(variance)
        spread = (gaps[:, :1, 1:] + gaps[:, 1:, :1] - gaps[:, 1:, 1:]) / 2
        hat = np.tensordot(np.array(list(link.curvatures(linear, classes))).T, products, 1) @ spread
        remainder = np.eye(link.equations) * (1 + 1e-12) - hat
        pulls = (
            slopes / remainder[:, 0] if link.equations == 1 else np.linalg.solve(remainder, slopes[..., None])[..., 0]
        )
        return np.array([np.einsum("mkk->m", hat), np.einsum("mk,mkl,ml->m", pulls, spread, pulls) / likelihood.size])

    figures = np.concatenate(list(design.each(work)), axis=1)
    used = fitted.problem.rows.used
    leverage, cooks = figures if figures.shape[1] == len(used) else figures[:, used]
    return Influence(used, leverage, cooks)
