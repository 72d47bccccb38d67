"""Visit every admissible model of some subtrees: depth first, but a batch of nodes at a time."""

from typing import NamedTuple

import numpy as np

from zellner.arrays import Floats, Ints
from zellner.enumeration.ascent import accumulate, add_children, spread
from zellner.enumeration.descent import admit, branch, exclude
from zellner.enumeration.layout import EXPONENT, LANES, MASS, NO_WEIGHT, WEIGHT_ROWS, Tree
from zellner.enumeration.leaves import Shortlist, keep_best, weigh
from zellner.enumeration.moments import Picks, add_moments, pick, start_moments
from zellner.evidence.table import Table
from zellner.runtime.compiling import kernel
from zellner.runtime.lanes import LOG_2, at
from zellner.space.structure import IN, OUT

_NEXT, _END, _COUNT, _KEPT, _ADMITTED = range(5)


class Walked(NamedTuple):
    """`records` are of the heaviest models, or in a walk for moments of those picked."""

    roots: Floats  # By subtree: its sums.
    log_masses: Floats  # By level: without its term, and with it.
    log_weights: Floats
    records: Floats
    models: int


def walk(tree: Tree, table: Table, subtrees: Ints, top: int, threshold: float) -> Walked:
    """Sum over the subtrees, and list up to `top` of their models whose log weight exceeds `threshold`."""
    best = Shortlist.empty(top, tree.needs.shape[1], threshold)
    roots, sides, models = _run(tree, table, subtrees, best, None)
    found = best.log_weights > threshold
    return Walked(roots, logs(sides), best.log_weights[found], best.records[best.slots[found]], models)


def walk_for_moments(tree: Tree, table: Table, subtrees: Ints, most: int, log_spacing: float, phase: float) -> Walked:
    """Pick a model each time the running weight, in units of the spacing, passes `phase` plus a whole number."""
    exponent, fraction = divmod(log_spacing / LOG_2, 1)
    picks = Picks(exponent, 2**fraction, np.array([phase * 2**fraction, 0]), np.empty((most, 1 + tree.needs.shape[1])))
    roots, _, models = _run(tree, table, subtrees, None, picks)
    return Walked(roots, np.empty(0), np.empty(0), picks.records[: int(picks.state[1])], models)


def logs(sums: Floats) -> Floats:
    with np.errstate(divide="ignore"):
        return np.log(sums[..., MASS]) + sums[..., EXPONENT] * LOG_2


def _run(
    tree: Tree, table: Table, subtrees: Ints, best: Shortlist | None, picks: Picks | None
) -> tuple[Floats, Floats, int]:
    depth, memory = len(tree.widths), np.empty(tree.start[-1] + 8)
    work = memory[-memory.ctypes.data // 8 % 8 :]  # Aligned with the cache lines.
    cursors = np.empty((depth + 1, _ADMITTED + 2 * LANES), np.int64)
    sides, roots = np.zeros((depth, 2, WEIGHT_ROWS)), np.empty((len(subtrees), tree.sum_rows[0]))
    sides[..., EXPONENT] = NO_WEIGHT
    return roots, sides, _walk(tree, table, subtrees, work, cursors, sides, roots, best, picks)


@kernel
def _walk(
    tree: Tree,
    table: Table,
    subtrees: Ints,
    work: Floats,
    cursors: Ints,
    sides: Floats,
    roots: Floats,
    best: Shortlist | None,
    picks: Picks | None,
) -> int:
    """Returns the number of models. Each level's cursor holds its next lane, its last, and the batch under way."""
    depth, models = len(tree.widths), 0
    scratch, whole_scratch = at(work, tree.start[-2]), at(cursors, depth * cursors.shape[1] + _ADMITTED)
    log_weights, found = scratch, at(scratch, 2 * LANES + 8)
    for row in range(len(tree.root)):
        work[row * tree.stride[0]] = tree.root[row]
    for subtree in range(len(subtrees)):
        level = 0
        cursors[0, _NEXT], cursors[0, _END] = 0, 1
        while True:
            cursor = at(cursors, level * cursors.shape[1])
            nodes, waiting = at(work, tree.start[level] + cursor[_NEXT]), cursor[_END] - cursor[_NEXT]
            if waiting > 0 and level < depth:
                state, children = subtrees[subtree, level], at(work, tree.start[level + 1])
                count, admitted = min(waiting, tree.batch[level]), at(cursor, _ADMITTED)
                kept = 0 if state == OUT else admit(tree, level, nodes, count, admitted, whole_scratch)
                branch(tree, level, nodes, count, children, admitted, kept)
                if state != IN:
                    exclude(tree, level, nodes, count, children, scratch)
                cursor[_COUNT], cursor[_KEPT] = count, kept
                level += 1
                cursors[level, _NEXT], cursors[level, _END] = count if state == IN else 0, count + kept
                continue
            if waiting > 0:
                models += waiting
                if best is not None:
                    weigh(tree, table, nodes, waiting, whole_scratch, log_weights, None)
                    keep_best(tree, nodes, waiting, log_weights, best)
                if picks is not None:
                    weigh(tree, table, nodes, waiting, whole_scratch, log_weights, found)
                    start_moments(tree, table, nodes, waiting, found)
                    pick(tree, nodes, waiting, picks)
            if level == 0:
                break
            sums, rows, stride = at(work, tree.sums[level]), tree.sum_rows[level], tree.stride[level]
            level -= 1
            cursor = at(cursors, level * cursors.shape[1])
            count, kept, admitted = cursor[_COUNT], cursor[_KEPT], at(cursor, _ADMITTED)
            if subtrees[subtree, level] == IN:
                spread(sums, rows, stride, count, admitted, np.int64(0))
            if kept < count:
                spread(at(sums, count), rows, stride, count, admitted, kept)
            parents = at(work, tree.sums[level] + cursor[_NEXT])
            add_children(sums, stride, parents, tree.stride[level], count)
            if best is not None:
                for side in range(2):
                    accumulate(at(sums, side * count), stride, count, at(sides, (2 * level + side) * WEIGHT_ROWS))
            if picks is not None:
                add_moments(tree, level, at(work, tree.start[level] + cursor[_NEXT]), parents, sums, count, scratch)
            cursor[_NEXT] += count
        for row in range(roots.shape[1]):
            roots[subtree, row] = work[tree.sums[0] + row * tree.stride[0]]
    return models
