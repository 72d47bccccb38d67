"""The tree kernel's inputs, and how it lays out memory.

Level t of the tree holds a batch of nodes side by side, one per *lane*, each having decided its first t terms.
A level is a block of rows, and each row has one number per lane, so that every loop runs over lanes:

    tallies   slope columns and terms included so far, their prior log odds, and which they are (as bits)
    factor    the columns still undecided, and y, as L D L' packed by rows: d, then the multipliers to its right
    sums      the weight of the models below, as mass * 2^exponent, so that no sum underflows;
              then, if they are wanted, the weighted moments of their coefficients (see `moments`)
"""

from typing import NamedTuple

import numpy as np

from zellner.arrays import Bools, Floats, Ints
from zellner.space.structure import IN, Space

COLUMNS, SIZE, ODDS, BITS = range(4)
EXPONENT, MASS, SPREAD, NOISE, PRODUCTS = range(5)
WEIGHT_ROWS = 2
WORD_BITS = 52  # Whole numbers that a float holds exactly.
NO_WEIGHT = -1e300

LANES = 256
_LEVEL_CELLS = 2**17
_LEAST_PIVOT = 1e-20


class Tree(NamedTuple):
    root: Floats
    widths: Ints
    steps: Floats  # By level: what including its term adds to the tallies.
    needs: Ints  # By level: the bits that must be set for its term to enter.
    by_size: Floats
    max_size: int
    max_columns: int
    least_variance: float
    side: Ints  # By level: its factor's side.
    stride: Ints  # By level: the distance between its rows.
    batch: Ints  # By level: how many lanes branch at once.
    start: Ints  # By level: where its tallies start. The last two entries are the scratch area and its end.
    sums: Ints  # By level: where its sums start.
    sum_rows: Ints  # By level: how many rows they have.


def plant(space: Space, unit: Floats, order: Ints, moments: bool = False) -> Tree:
    """Level 0 decides the held columns, which `levels` forces in; level t + 1 decides term `order[t]`."""
    words = space.terms // WORD_BITS + 1
    word, bit = np.divmod(np.arange(space.terms), WORD_BITS)
    bits = np.zeros((space.terms, words), np.int64)
    bits[np.arange(space.terms), word] = 1 << bit
    steps = np.zeros((space.terms + 1, BITS + words))
    steps[0, COLUMNS] = space.held
    steps[1:] = np.column_stack([space.widths, np.ones(space.terms), space.log_odds, bits])[order]
    needs = np.zeros((space.terms + 1, words), np.int64)
    for level, term in enumerate(order, 1):
        if space.needs[term]:
            needs[level] = bits[list(space.needs[term])].sum(axis=0)

    widths = steps[:, COLUMNS].astype(np.int64)
    side = unit.shape[1] - np.append(0, np.cumsum(widths))
    entries = side * (side + 1) // 2
    batch = np.minimum(np.clip(_LEVEL_CELLS // entries, 4, LANES), 2 ** np.arange(len(side)).clip(max=20))
    stride = (2 * np.append(1, batch[:-1]) + 15) // 8 * 8  # Padded, or rows would share cache sets.
    node_rows = steps.shape[1] + entries
    sum_rows = PRODUCTS + entries + side if moments else np.full(len(side), WEIGHT_ROWS)
    sizes = np.append((node_rows + sum_rows) * stride, (side[0] + 8) * (2 * LANES + 8))
    start = np.append(0, np.cumsum(sizes))
    root = np.append(np.zeros(steps.shape[1]), _packed(unit[:, column_order(space, order)]))
    limits = (space.max_size, space.max_columns, space.tolerance**2)
    sums = start[:-2] + node_rows * stride
    return Tree(root, widths, steps, needs, space.by_size, *limits, side, stride, batch, start, sums, sum_rows)


def column_order(space: Space, order: Ints) -> Ints:
    """The slope columns as the tree meets them, then y."""
    levels_of_columns = np.repeat(np.argsort(order), space.widths)
    return np.argsort(np.concatenate([np.full(space.held, -1), levels_of_columns, [space.terms]]), kind="stable")


def levels(subtrees: Ints, order: Ints) -> Ints:
    """States by term, as states by level."""
    return np.ascontiguousarray(np.column_stack([np.full(len(subtrees), IN), subtrees[:, order]]), np.int8)


def unpack(words: Floats, terms: int) -> Bools:
    """Rows of bits, as rows of terms."""
    word, bit = np.divmod(np.arange(terms), WORD_BITS)
    return (words.astype(np.int64)[:, word] >> bit & 1).astype(bool)


def _packed(columns: Floats) -> Floats:
    side = columns.shape[1]
    factor = np.zeros((side, side))
    factor[: len(columns)] = np.linalg.qr(columns, mode="r")
    # Far below rounding, and keeps the multipliers of dependent columns finite.
    pivots = np.copysign(np.maximum(np.abs(factor.diagonal()), _LEAST_PIVOT), factor.diagonal())
    factor /= pivots[:, None]
    np.fill_diagonal(factor, pivots**2)
    return factor[np.tri(side, dtype=bool).T]
