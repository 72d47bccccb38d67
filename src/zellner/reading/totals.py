"""Know a row of totals by its numbers, whatever its label. Taken for data, it would carry the whole fit."""

import numpy as np

from zellner.arrays import Floats
from zellner.reading.table import Block, Labels

_LAST_ROWS = 8  # Counts, means and the like may follow the totals.
_LEAST_ROWS = 5
_COLUMNS = 50
_COMPARED_ROWS = 1000


def rows_from_totals(table: Block) -> int:
    """How many rows end a whole table, from one that holds the sums of those above it; or 0."""
    values = _numbers(table, table.rows)
    count = min(_LAST_ROWS, table.rows - _LEAST_ROWS)
    if count < 1 or not len(values):
        return 0
    filled, last = np.nan_to_num(values, nan=0, posinf=0, neginf=0), values[:, -count:]
    above = slice(-count - 1, -1)
    with np.errstate(all="ignore"):
        matches = np.abs(last - filled.cumsum(axis=1)[:, above]) < 1e-3 * np.abs(last)
        if not matches.any():
            return 0
        # Sparse counts and round numbers can match by chance, and a row of data must never be lost.
        matches &= np.cumsum(filled != 0, axis=1)[:, above] >= _LEAST_ROWS
        excess = np.where(matches, np.abs(last) / np.maximum.accumulate(np.abs(filled), axis=1)[:, above], 1)
        outsized = np.maximum(excess, 1).prod(axis=0) > 8
        precise = (matches & (np.abs(last - last.round(1)) > 1e-3)).sum(axis=0) > 1
    is_total = _in_most(matches, last) & (outsized | precise)
    return count - int(is_total.argmax()) if is_total.any() else 0


def ends_outsized(ending: Block) -> bool:
    """For a long table, whose sums are not at hand: whether one of its last rows dwarfs those before."""
    values = np.abs(_numbers(ending, _COMPARED_ROWS))
    if ending.rows < 5 * _LAST_ROWS or not len(values):
        return False
    usual, last = np.fmax.reduce(values[:, :-_LAST_ROWS], axis=1, keepdims=True), values[:, -_LAST_ROWS:]
    return bool(_in_most((last / 30 > usual) & (usual > 0), last).any())


def _numbers(block: Block, last_rows: int) -> Floats:
    numeric = [column for column in block.columns.values() if not isinstance(column, Labels)]
    return np.array([column[-last_rows:] for column in numeric[:_COLUMNS]])


def _in_most(found: Floats, rows: Floats) -> Floats:
    return 2 * found.sum(axis=0) > np.isfinite(rows).sum(axis=0)
