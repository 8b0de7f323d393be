"""Whether the likelihood has a maximum (Albert and Anderson 1984; Konis 2007, chapter 4).

Each row meets each rival class in a contest, with a margin that is linear in the parameters. The
classes are separated if some direction widens a margin and narrows none.
"""

from dataclasses import dataclass

import numpy as np

from engine.base.arrays import Floats, Ints, Mask
from engine.base.progress import report
from engine.model.block import Block
from engine.model.design import Sums
from engine.model.likelihood import Likelihood
from engine.model.linalg import null_space

ZERO_MARGIN = 1e-7
CONTESTS_A_ROUND = 1_000


@dataclass(frozen=True)
class Separation:
    is_complete: bool
    unbounded: Floats
    """Rows that span the directions in which no estimate exists."""


def complete_separation(likelihood: Likelihood) -> Separation:
    return Separation(True, np.eye(likelihood.size))


def find_separation(likelihood: Likelihood, parameters: Floats, decrement: float) -> Separation | None:
    """Judge a point where Newton's method has gone flat without settling.

    A contest that a direction could still win would show in the decrement. So those with a real chance
    left must keep their margins, which leaves a small space to search, and few contests to search it for.
    """
    linear = likelihood.design.linear(likelihood.coefficients(parameters))
    in_use = likelihood.weights != 0 if likelihood.weights is not None else True
    signs, decided = [], []
    for sign, chance in likelihood.link.rivals(linear, likelihood.classes):
        signs.append((sign * in_use).astype(np.int8))
        decided.append((signs[-1] != 0) & (chance < min(max(1e3 * decrement, 1e-13), 1e-2)))
    free = _free_directions(likelihood, signs, decided)
    if not len(free):
        return None
    if len(free) == likelihood.size and all(np.array_equal(s != 0, d) for s, d in zip(signs, decided, strict=True)):
        return complete_separation(likelihood)

    margins = _margins(likelihood, signs, decided, free)
    movable = np.abs(margins).max(axis=1) > ZERO_MARGIN
    won = np.zeros(len(margins), bool)
    won[movable] = _winnable(margins[movable], np.linalg.lstsq(free.T, parameters)[0].astype(float))
    if not won.any():
        return None
    if not np.array_equal(won, movable):
        ends = np.cumsum([np.count_nonzero(flags) for flags in decided])
        for flags, outcome in zip(decided, np.split(won, ends[:-1]), strict=True):
            flags[flags.copy()] = outcome
        free = _free_directions(likelihood, signs, decided)
    return Separation(False, free)


def _free_directions(likelihood: Likelihood, signs: list[Ints], decided: list[Mask]) -> Floats:
    """The directions that change no margin of an undecided contest."""

    def work(block: Block) -> Sums:
        contests = zip(signs, decided, strict=True)
        return tuple(block.gram(1.0 * ((sign[block.rows] != 0) & ~flags[block.rows])) for sign, flags in contests)

    return null_space(likelihood.combined(likelihood.design.total(work)))


def _margins(likelihood: Likelihood, signs: list[Ints], decided: list[Mask], free: Floats) -> Floats:
    """How each free direction changes the margin of each decided contest, relative to the row's size."""
    slopes = likelihood.coefficients(free).reshape(len(free), likelihood.link.equations, -1)
    parts = [np.empty((0, len(free)))]
    for direction, sign, flags in zip(likelihood.link.directions, signs, decided, strict=True):
        along = np.tensordot(slopes, direction, (1, 0)).T
        # Before any cancelling, or a change that is only rounding would be scaled up to look real.
        bulk = np.tensordot(np.abs(slopes), np.abs(direction), (1, 0)).T
        rows = np.flatnonzero(flags)
        for some in np.array_split(rows, len(rows) * likelihood.design.terms // 1_000_000 + 1):
            report()
            values = likelihood.design.written_out(some)
            sizes = (np.abs(values) @ bulk).max(axis=1, keepdims=True, initial=1e-300)
            parts.append(sign[some, None] * (values @ along) / sizes)
    return np.concatenate(parts)


def _winnable(margins: Floats, guess: Floats) -> Mask:
    """The contests that some direction wins while it loses none."""
    won = np.zeros(len(margins), bool)
    if np.all(margins @ guess > ZERO_MARGIN * np.abs(guess).max()):
        return ~won
    # Whatever is won can be won by any amount, so it no longer constrains the rest.
    while not won.all():
        open_contests = np.flatnonzero(~won)
        gains = _best_gains(margins[open_contests])
        if gains.max() <= 10 * ZERO_MARGIN:
            break
        won[open_contests[gains > 10 * ZERO_MARGIN]] = True
    return won


def _best_gains(margins: Floats) -> Floats:
    """Maximise the sum of the margins, losing none. Constraints join only when they are broken."""
    from scipy.optimize import linprog

    objective = -margins.sum(axis=0)
    objective /= np.abs(objective).max() or 1.0
    joined = np.zeros(len(margins), bool)
    joined[:: len(margins) // CONTESTS_A_ROUND + 1] = True
    while True:
        report()
        solution = linprog(
            objective,
            A_ub=-margins[joined],
            b_ub=np.zeros(np.count_nonzero(joined)),
            bounds=(-1, 1),
            options={"primal_feasibility_tolerance": 1e-10},
        )
        gains: Floats = margins @ solution.x if solution.x is not None else np.zeros(len(margins))
        broken = np.flatnonzero((gains < -1e-10) & ~joined)
        if not len(broken):
            return gains
        joined[broken[np.argsort(gains[broken])[:CONTESTS_A_ROUND]]] = True
