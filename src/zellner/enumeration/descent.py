"""Down the tree: make each node's two children, without and with the next term."""

from zellner.enumeration.layout import BITS, COLUMNS, LANES, SIZE, Tree
from zellner.runtime.compiling import inner
from zellner.runtime.lanes import Pointer, at, copy


@inner
def admit(tree: Tree, level: int, nodes: Pointer, count: int, admitted: Pointer, barred: Pointer) -> int:
    """List the lanes that may include this level's term, and return their number."""
    stride, tallies, width = tree.stride[level], tree.steps.shape[1], tree.widths[level]
    columns, sizes = at(nodes, COLUMNS * stride), at(nodes, SIZE * stride)
    most_columns, most_terms = float(tree.max_columns - width), tree.max_size - tree.steps[level, SIZE]
    for lane in range(count):
        barred[lane] = (columns[lane] > most_columns) | (sizes[lane] > most_terms)
    pivots, least = at(nodes, tallies * stride), tree.least_variance
    for column in range(width):
        for lane in range(count):
            barred[lane] |= pivots[lane] < least
        pivots = at(pivots, (tree.side[level] - column) * stride)
    for word in range(tallies - BITS):
        needed, bits = tree.needs[level, word], at(nodes, (BITS + word) * stride)
        if needed:
            for lane in range(count):
                barred[lane] |= int(bits[lane]) & needed != needed
    refusals = 0
    for lane in range(count):
        refusals += barred[lane]
    if refusals:
        kept = 0
        for lane in range(count):
            admitted[kept] = lane
            kept += 1 - barred[lane]
    return count - refusals


@inner
def branch(tree: Tree, level: int, nodes: Pointer, count: int, children: Pointer, admitted: Pointer, kept: int) -> None:
    """Fill the first `count` child lanes with copies of the nodes, and the next `kept` with the term included.

    Including a term just drops its rows from the factor. `exclude` then finishes the first lanes.
    """
    stride, child_stride, tallies = tree.stride[level], tree.stride[level + 1], tree.steps.shape[1]
    side, child_side = tree.side[level], tree.side[level + 1]
    child_entries = child_side * (child_side + 1) // 2
    dropped = side * (side + 1) // 2 - child_entries
    for row in range(tallies + child_entries):
        step = tree.steps[level, row] if row < tallies else 0.0
        source = at(nodes, (row if row < tallies else row + dropped) * stride)
        without = at(children, row * child_stride)
        holding = at(without, count)
        if kept == count:
            for lane in range(count):
                value = source[lane]
                without[lane] = value
                holding[lane] = value + step
        else:
            copy(source, without, count)
            for lane in range(kept):
                holding[lane] = source[admitted[lane]] + step


@inner
def exclude(tree: Tree, level: int, nodes: Pointer, count: int, children: Pointer, scratch: Pointer) -> None:
    """Fold the term's rows into the rest of the factor, by Gentleman's square-root-free Givens rotations."""
    stride, child_stride, tallies = tree.stride[level], tree.stride[level + 1], tree.steps.shape[1]
    width, side, pitch = tree.widths[level], tree.side[level + 1], LANES + 8
    weight, cosine, sine, spare = scratch, at(scratch, pitch), at(scratch, 2 * pitch), at(scratch, 3 * pitch)
    folded = at(nodes, tallies * stride)
    for row in range(width):
        # The parent's rows are read in place, until a rotation has written their remainder to scratch.
        weights, entries, entry_stride = folded, at(folded, (width - row) * stride), stride
        target = at(children, tallies * child_stride)
        for pivot in range(side - 1):
            lead = at(entries, pivot * entry_stride)
            if pivot == 0:
                copy(weights, weight, count)
            _rotation(target, lead, weight, cosine, sine, count)
            for column in range(pivot + 1, side):
                remainder = at(spare, column * pitch)
                if pivot == 0:
                    copy(at(entries, column * entry_stride), remainder, count)
                _rotate(at(target, (column - pivot) * child_stride), remainder, lead, cosine, sine, count)
            weights, entries, entry_stride = weight, spare, pitch
            target = at(target, (side - pivot) * child_stride)
        lead = at(entries, (side - 1) * entry_stride)
        for lane in range(count):
            target[lane] += weights[lane] * lead[lane] * lead[lane]
        folded = at(folded, (side + width - row) * stride)


@inner
def _rotation(pivot: Pointer, lead: Pointer, weight: Pointer, cosine: Pointer, sine: Pointer, count: int) -> None:
    for lane in range(count):
        old, pull = pivot[lane], weight[lane] * lead[lane]
        new = old + pull * lead[lane]
        inverse = 1.0 / new
        pivot[lane] = new
        cosine[lane] = old * inverse
        sine[lane] = pull * inverse
        weight[lane] *= old * inverse


@inner
def _rotate(entry: Pointer, rest: Pointer, lead: Pointer, cosine: Pointer, sine: Pointer, count: int) -> None:
    for lane in range(count):
        old, incoming = entry[lane], rest[lane]
        rest[lane] = incoming - lead[lane] * old
        entry[lane] = cosine[lane] * old + sine[lane] * incoming
