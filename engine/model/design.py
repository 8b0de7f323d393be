"""The design matrix as the solvers see it: blocks of rows, made on demand from the table's own arrays.

A solver's coefficient j multiplies (term j − centre − offset) / scale. Centres are subtracted from
the values, which keeps their digits; offsets and scales are applied to the coefficients, for free.
"""

import math
from collections import deque
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import pairwise
from typing import Any, TypeVar

import numpy as np

from engine.base.arrays import Floats, Ints, Mask
from engine.base.pool import in_parallel
from engine.base.progress import report
from engine.model.block import Block, Numbers, Shape, ViewedNumbers
from engine.model.encoding import Inputs
from engine.model.joining import joined

Outcome = TypeVar("Outcome")
Sums = tuple[Any, ...]

BLOCK_CELLS = 600_000
# Several equations go over a block many times, so it must fit a nearer cache.
BLOCK_CELLS_FOR_MANY = 260_000
MOST_VIEWED_RUNS = 6
MILD_OFFSET = 100
GATHERED_AT_ONCE = 200_000
# With fewer rows, threads spend their time handing each other the interpreter lock.
BLOCK_ROWS = 2_048, 32_768
ROWS_WORTH_SHARING = 16_384
CELLS_WORTH_SHARING = 150_000
USUAL_TASKS = 12
MOST_BLOCKS_A_TASK = 8
WRITTEN_OUT_CELLS = 150_000
PRODUCTS_A_COUNT = 50
CENTRING_ROWS = 501


@dataclass(frozen=True, eq=False)
class Design:
    rows: int
    runs: tuple[Floats, ...]
    """The number terms, as few two-dimensional views as their place in memory allows."""
    shifts: Floats | None
    """What to subtract from each of them. None if the one run is ready, intercept and all."""
    codes: tuple[Ints, ...]
    shape: Shape
    positions: Ints
    """Each term's block column, before any categories were joined."""
    centres: Floats
    scales: Floats
    offsets: Floats | None = None
    mixing: Floats | None = None
    """Turns nearly collinear number terms into uncorrelated columns, so that XᵀWX keeps its digits."""
    unusable: Mask | None = None
    extremes: Floats | None = None
    """For each term, a bound on its distance from its centre, where one is known without a pass."""
    joining: Any = None
    """Where categories have been joined, a sparse matrix of the block columns before by those after."""
    classes: int = 2
    """More of them mean more work on each block, and so smaller blocks."""

    @staticmethod
    def of(inputs: Inputs, centres: Floats, scales: Floats | None = None) -> "Design":
        dense = 1 + len(inputs.dense)
        edges = np.cumsum([dense, *(len(coded.terms) for coded in inputs.coded)]).tolist()
        positions = np.zeros(inputs.terms, np.intp)
        positions[list(inputs.dense)] = np.arange(1, dense)
        for coded, start in zip(inputs.coded, edges, strict=False):
            slots = np.flatnonzero(coded.terms >= 0)
            positions[coded.terms[slots]] = start + slots
        codes = tuple(_one_slot_a_term(coded.codes, coded.terms) for coded in inputs.coded)
        design = Design(
            inputs.rows,
            _runs(list(inputs.dense.values())),
            centres[list(inputs.dense)],
            codes,
            Shape(dense, tuple(slice(*pair) for pair in pairwise(edges))),
            positions,
            centres,
            np.ones(inputs.terms) if scales is None else scales,
            unusable=inputs.unusable,
        )
        # A term that these rows never hold still needs a column, and an empty slot serves.
        absent = np.flatnonzero(positions[1:] == 0) + 1
        return design._with_empty_slots(absent) if len(absent) else design

    @staticmethod
    def centred_on(inputs: Inputs, used: Ints, classes: int) -> "Design":
        """Centred on rough medians and scaled by rough spreads, which no outlier can spoil."""
        centres, scales = np.zeros(inputs.terms), np.ones(inputs.terms)
        design = replace(Design.of(inputs, centres), classes=classes)
        if inputs.dense:
            some = used[np.linspace(0, len(used) - 1, min(len(used), CENTRING_ROWS)).astype(int)]
            sample = np.sort(np.concatenate([run[:, some] for run in design.runs]), axis=1)
            least, low, middle, high, most = sample[:, np.linspace(0, len(some) - 1, 5).round().astype(int)].T
            spreads = np.where(high > low, high - low, most - least)
            for at in np.flatnonzero(spreads == 0):
                spreads[at] = np.ptp(list(inputs.dense.values())[at][used]) or 1.0
            centres[list(inputs.dense)], scales[list(inputs.dense)] = middle, spreads
        extremes = np.abs(inputs.extents - centres[:, None]).max(axis=1)
        if inputs.rows > ROWS_WORTH_SHARING and (fewer := joined(design.codes, design.shape)):
            design = replace(design, codes=fewer[0], shape=fewer[1], joining=fewer[2])
        return replace(design, shifts=centres[list(inputs.dense)], centres=centres, scales=scales, extremes=extremes)

    def _with_empty_slots(self, terms: Ints) -> "Design":
        start, positions = self.shape.width, self.positions.copy()
        positions[terms] = start + 1 + np.arange(len(terms))
        shape = Shape(self.shape.dense, (*self.shape.spans, slice(start, start + 1 + len(terms))))
        return replace(self, codes=(*self.codes, np.full(self.rows, -1, np.int8)), shape=shape, positions=positions)

    @property
    def terms(self) -> int:
        return len(self.positions)

    def keeping(self, terms: Ints) -> "Design":
        by_term = {name: getattr(self, name) for name in ("positions", "centres", "scales", "offsets", "extremes")}
        return replace(self, **{name: values[terms] for name, values in by_term.items() if values is not None})

    @property
    def reach(self) -> Floats | None:
        """A bound on each of the solver's columns."""
        is_plain = self.offsets is None and self.mixing is None
        return self.extremes / self.scales if self.extremes is not None and is_plain else None

    def is_worth_writing_out(self, rows: int) -> bool:
        """For few cells, or for many categories of few levels, one matrix product beats all their counts."""
        width, categories = self.shape.width, len(self.codes)
        counts = categories * self.shape.dense + categories * (categories - 1) / 2
        return rows * width <= WRITTEN_OUT_CELLS * (4 if width**2 < PRODUCTS_A_COUNT * counts else 1)

    def gathered(self, rows: Ints) -> "Design":
        """A compact copy of some rows, ready to use. A small one has its indicators written out."""
        shape = Shape(self.shape.width, ()) if self.is_worth_writing_out(len(rows)) else self.shape
        dense, size = np.empty((shape.dense, len(rows))), max(GATHERED_AT_ONCE // shape.dense, 256)

        def copy(start: int) -> None:
            block = self.block(rows[start : start + size])
            dense[:, start : start + size] = block.dense if shape is self.shape else block.written_out()

        starts = range(0, len(rows), size)
        deque(in_parallel(copy, starts) if len(starts) > 1 else map(copy, starts), 0)
        codes = tuple(column[rows] for column in self.codes) if shape.spans else ()
        return replace(self, rows=len(rows), runs=(dense,), shifts=None, codes=codes, shape=shape, unusable=None)

    # Coefficients and sums, between the solver's terms and block columns

    def to_columns(self, coefficients: Floats) -> Floats:
        columns = self._placed(coefficients)
        return columns if self.joining is None else np.ascontiguousarray(columns @ self.joining)

    def _placed(self, coefficients: Floats) -> Floats:
        columns = np.zeros((len(coefficients), self.shape.width if self.joining is None else self.joining.shape[0]))
        slopes = coefficients / self.scales
        if self.offsets is not None:
            slopes[:, 0] -= slopes @ self.offsets
        columns[:, self.positions] = slopes
        return columns

    def _picked(self, sums: Floats) -> Floats:
        return (sums if self.joining is None else sums @ self.joining.T).take(self.positions, axis=1)

    def to_terms(self, sums: Floats) -> Floats:
        """The transpose of `to_columns`, for gradients."""
        terms = self._picked(sums)
        if self.offsets is not None:
            terms -= terms[:, :1] * self.offsets
        terms /= self.scales
        return terms

    def gram_of(self, packed: Floats) -> Floats:
        return self.to_terms(self.to_terms(self.shape.assemble(packed)).T)

    def to_model(self, coefficients: Floats) -> Floats:
        """A solver's coefficients as those of the centred terms, in the file's units."""
        columns = self._placed(coefficients)
        if self.mixing is not None:
            columns[:, : len(self.mixing)] = columns[:, : len(self.mixing)] @ self.mixing
        return columns[:, self.positions]

    # Passes over the rows

    def block(self, rows: slice | Ints) -> Block:
        codes = [np.add(column[rows], 1, dtype=np.intp) for column in self.codes]
        if self.shifts is None:
            return Block(rows, Numbers(self.runs[0][:, rows]), codes, self.shape)
        count = len(range(self.rows)[rows]) if isinstance(rows, slice) else len(rows)
        runs = [run[:, rows] if isinstance(rows, slice) else run.take(rows, axis=1, mode="wrap") for run in self.runs]
        viewed = ViewedNumbers(runs, self.shifts, count)
        if self._can_be_viewed:
            return Block(rows, viewed, codes, self.shape)
        dense = viewed.centred
        if self.unusable is not None:
            dense[1:, np.flatnonzero(self.unusable[rows])] = 0
        return Block(rows, Numbers(dense if self.mixing is None else self.mixing @ dense), codes, self.shape)

    @cached_property
    def _can_be_viewed(self) -> bool:
        """Only where centring afterwards loses no digit that matters, and no cell is missing."""
        is_plain = self.unusable is None and self.mixing is None and len(self.runs) <= MOST_VIEWED_RUNS
        return is_plain and len(self._tasks) > 1 and bool(np.all(np.abs(self.centres) <= MILD_OFFSET * self.scales))

    @cached_property
    def _tasks(self) -> list[list[slice]]:
        """Fixed by the table's shape alone, so that sums come out the same on any number of cores."""
        cells = BLOCK_CELLS if self.classes == 2 else BLOCK_CELLS_FOR_MANY
        most = int(np.clip(cells // self.shape.dense, *BLOCK_ROWS))
        # A lone block is kept from pass to pass, which is worth more than a second core if it is slow to make.
        is_heavy = self.rows * self.shape.dense > CELLS_WORTH_SHARING and len(self.runs) <= MOST_VIEWED_RUNS
        is_worth_sharing = self.rows > ROWS_WORTH_SHARING or is_heavy
        count = max(math.ceil(self.rows / most), 1 + is_worth_sharing)
        together = min(math.ceil(count / USUAL_TASKS), MOST_BLOCKS_A_TASK)
        # An odd task would leave a core idle at the end of every pass.
        tasks = 2 * math.ceil(count / together / 2) if count > 1 else 1
        edges = np.linspace(0, self.rows, tasks * together + 1).astype(int).tolist()
        blocks = [slice(*pair) for pair in pairwise(edges)]
        return [blocks[start : start + together] for start in range(0, len(blocks), together)]

    @cached_property
    def _only_block(self) -> Block | None:
        return self.block(slice(0, self.rows)) if len(self._tasks) == 1 else None

    def each(self, work: Callable[[Block], Outcome]) -> Iterator[Outcome]:
        if self._only_block is not None:
            yield work(self._only_block)
            return
        for outcomes in in_parallel(lambda task: [work(self.block(rows)) for rows in task], self._tasks):
            yield from outcomes

    def total(self, work: Callable[[Block], Sums]) -> Sums:
        """The sum over all blocks of each thing that `work` returns."""
        if self._only_block is not None:
            report()
            return work(self._only_block)
        return _added(in_parallel(lambda task: _added(work(self.block(rows)) for rows in task), self._tasks))

    def gram(self, weights: Floats | None) -> Floats:
        def work(block: Block) -> Sums:
            return (block.gram(np.ones(block.numbers.rows) if weights is None else weights[block.rows]),)

        return self.gram_of(self.total(work)[0])

    def linear(self, coefficients: Floats, reproducible: bool = False) -> Floats:
        """Linear predictors, equations by rows."""
        columns, linear = self.to_columns(coefficients), np.empty((len(coefficients), self.rows))

        def work(block: Block) -> Sums:
            linear[:, block.rows] = block.times(columns, reproducible)
            return ()

        self.total(work)
        return linear

    def written_out(self, rows: slice | Ints) -> Floats:
        """The solver's own matrix on a few rows, rows by terms."""
        return self.to_terms(self.block(rows).written_out().T)

    def standardised(self, weights: Floats | None) -> "Design":
        """With every term centred on its mean and divided by its population SD, indicators too."""

        def work(block: Block) -> Sums:
            by_row = np.ones((1, block.numbers.rows)) if weights is None else weights[None, block.rows]
            sums = block.summed(by_row)[0]
            squares = sums.copy()
            squares[: block.shape.dense] = np.square(block.dense) @ by_row[0]
            return sums, squares

        sums, squares = self._picked(np.array(self.total(work)))
        means = sums / sums[0]
        deviations = np.sqrt(np.maximum(squares / sums[0] - means**2, 0))
        means[0] = 0
        return replace(self, offsets=means, scales=np.where(deviations > 0, deviations, 1.0))

    def in_raw_units(self) -> "Design":
        return replace(self, offsets=-self.centres, scales=np.ones(self.terms))


def _added(parts: Iterator[Sums]) -> Sums:
    total = list(next(parts))
    for part in parts:
        for at, value in enumerate(part):
            total[at] += value
    return tuple(total)


def _one_slot_a_term(codes: Ints, terms: Ints) -> Ints:
    """A new file may spell one level in two ways. Both then use the slot that `positions` names: the last."""
    slots = np.arange(len(terms))
    last = dict(zip(terms.tolist(), slots.tolist(), strict=True))
    shared = np.where(terms >= 0, [last[term] for term in terms.tolist()], slots)
    return codes if np.array_equal(shared, slots) else (shared - 1)[codes + 1]


def _runs(columns: list[Floats]) -> tuple[Floats, ...]:
    """Columns that are consecutive rows of one array become one view of it."""
    runs: list[tuple[Floats, int, int]] = []
    for column in columns:
        store = column.base
        if not (isinstance(store, np.ndarray) and store.ndim == 2 and store.strides[1:] == column.strides):
            runs.append((column[None], 0, 1))
            continue
        slot, within = divmod(column.ctypes.data - store.ctypes.data, store.strides[0])
        if within or len(column) != store.shape[1]:
            runs.append((column[None], 0, 1))
        elif runs and runs[-1][0] is store and runs[-1][2] == slot:
            runs[-1] = (store, runs[-1][1], slot + 1)
        else:
            runs.append((store, slot, slot + 1))
    return tuple(store[start:stop] for store, start, stop in runs)
