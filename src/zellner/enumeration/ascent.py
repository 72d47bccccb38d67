"""Up the tree: add each node's two children, and note what lies on either side of each term."""

from typing import Any

from zellner.enumeration.layout import EXPONENT, MASS, NO_WEIGHT
from zellner.runtime.compiling import inner, reduction
from zellner.runtime.lanes import Pointer, at, exp2_whole, fill, largest


@inner
def spread(sums: Pointer, rows: int, stride: int, count: int, admitted: Pointer, kept: Any) -> None:
    """Move the sums of the `kept` lanes to their parents' places among `count`; the others get no weight."""
    for row in range(rows):
        values, nothing, end = at(sums, row * stride), NO_WEIGHT if row == EXPONENT else 0.0, count
        for lane in range(kept - 1, -1, -1):
            value, place = values[lane], admitted[lane]
            fill(at(values, place + 1), nothing, end - place - 1)
            values[place], end = value, place
        fill(values, nothing, end)


@inner
def accumulate(sums: Pointer, stride: int, count: int, total: Pointer) -> None:
    """Add the weight of `count` lanes to one running exponent and mass."""
    exponents = at(sums, EXPONENT * stride)
    peak = max(largest(exponents, count), total[EXPONENT])
    mass = scaled_sum(exponents, at(sums, MASS * stride), count, peak)
    total[MASS] = total[MASS] * exp2_whole(total[EXPONENT] - peak) + mass
    total[EXPONENT] = peak


@reduction
def scaled_sum(exponents: Pointer, masses: Pointer, count: int, unit_exponent: float) -> float:
    total = 0.0
    for lane in range(count):
        total += masses[lane] * exp2_whole(exponents[lane] - unit_exponent)
    return total


@inner
def add_children(children: Pointer, child_stride: int, parents: Pointer, stride: int, count: int) -> None:
    exponents, masses = at(children, EXPONENT * child_stride), at(children, MASS * child_stride)
    parent_exponents, parent_masses = at(parents, EXPONENT * stride), at(parents, MASS * stride)
    for lane in range(count):
        without, holding = exponents[lane], exponents[count + lane]
        peak = max(without, holding)
        mass = masses[lane] * exp2_whole(without - peak) + masses[count + lane] * exp2_whole(holding - peak)
        parent_exponents[lane], parent_masses[lane] = peak, mass
