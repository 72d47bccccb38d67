"""The prior's masses, without a visit to each model.

A term is *tied* if it can bar others: they need it, it is in a dependent set, or it is wide while columns are short.
Once the tied terms are decided, the rest enter independently but for the size prior, and that has a closed form.
"""

from collections import defaultdict

import numpy as np

from zellner.arrays import Bools, Floats, Ints, log_sum
from zellner.runtime.randomness import stream
from zellner.space.structure import FREE, IN, OUT, Masses, Space
from zellner.summary.regression import Regression

_EXACT_TERMS = 15


def is_exact(space: Space) -> bool:
    return len(_tied(space)) <= _EXACT_TERMS


def prior_masses(space: Space, regression: Regression) -> Masses:
    """Exact if `is_exact`; otherwise the tied terms' states are sampled."""
    tied = _tied(space)
    cases, log_weights = _every_case(space, tied) if is_exact(space) else _sampled_cases(space, tied)
    sizes, columns = cases.sum(axis=1), space.held + (cases * space.widths.astype(np.int16)).sum(axis=1)
    room = np.minimum(space.max_size - sizes, space.max_columns - columns if space.columns_bind else space.terms)
    allowed = _allowed(space, cases, np.arange(space.terms))
    valid = (room >= 0) & (allowed | ~cases).all(axis=1) & _independent(space, regression, cases)
    log_weights = log_weights + cases[:, tied] @ space.log_odds[tied]
    allowed &= space.states == FREE
    allowed[:, tied] = False

    alike = defaultdict(list)
    for case in np.flatnonzero(valid):
        alike[sizes[case], room[case], hash(space.log_odds[allowed[case]].tobytes())].append(case)
    masses = Masses.empty(space.terms)
    for (size, spare, _), group in alike.items():
        free, weights = allowed[group], log_weights[group]
        rest = _closed_form(space.log_odds[free[0]], space.by_size[size : size + min(spare, free[0].sum()) + 1])
        peak = weights.max()
        sides = [np.where(held, 1.0, 0.0) for held in (cases[group], ~cases[group])]
        for side, log_mass in zip(sides, (rest.included, rest.excluded), strict=True):
            side[free] = np.tile(np.exp(log_mass - rest.total), len(group))
        with np.errstate(divide="ignore"):
            included, excluded = (np.log(np.exp(weights - peak) @ side) + peak + rest.total for side in sides)
        masses = masses.plus(Masses(log_sum(weights) + rest.total, included, excluded))
    return masses if is_exact(space) else _pooled(space, masses)


def _pooled(space: Space, masses: Masses) -> Masses:
    """Terms that play the same part in the formula have the same prior, so their estimates are averaged."""
    suspect = np.isin(np.arange(space.terms), _dependent_terms(space)) * np.arange(1, space.terms + 1)
    kinds = list(map(hash, zip(space.log_odds, space.widths, space.states, suspect, strict=True)))
    for _ in range(4):
        relatives = (
            tuple(tuple(sorted(kinds[term] for term in each)) for each in pair)
            for pair in zip(space.needs, space.needed_by, strict=True)
        )
        kinds = list(map(hash, zip(kinds, relatives, strict=True)))
    _, groups, sizes = np.unique(kinds, return_inverse=True, return_counts=True)
    sums = np.full((len(sizes), 2), -np.inf)
    np.logaddexp.at(sums, groups, np.column_stack([masses.included, masses.excluded]))
    return Masses(masses.total, *(sums.T - np.log(sizes))[:, groups])


def _closed_form(log_odds: Floats, by_size: Floats) -> Masses:
    # before[j, s]: the weight of choosing s of the first j terms. after[s]: the weight of all that can follow.
    before = np.full((len(log_odds) + 1, len(by_size)), -np.inf)
    before[:, 0] = 0.0
    for term, odds in enumerate(log_odds):
        before[term + 1, 1:] = np.logaddexp(before[term, 1:], before[term, :-1] + odds)
    after = np.append(by_size, -np.inf)
    included, excluded = np.empty((2, len(log_odds)))
    for term in reversed(range(len(log_odds))):
        taken = after[1:] + log_odds[term]
        included[term], excluded[term] = log_sum(before[term] + np.array([taken, after[:-1]]), axis=1)
        after[:-1] = np.logaddexp(after[:-1], taken)
    return Masses(float(after[0]), included, excluded)


def _tied(space: Space) -> Ints:
    tied = np.array([bool(higher) for higher in space.needed_by]) | ((space.widths > 1) & space.columns_bind)
    tied[_dependent_terms(space)] = True
    return np.flatnonzero(tied & (space.states == FREE))


def _dependent_terms(space: Space) -> Ints:
    return np.searchsorted(space.starts, [column for column in space.dependent if column >= space.held], "right") - 1


def _every_case(space: Space, tied: Ints) -> tuple[Bools, Floats]:
    cases = np.tile(space.states == IN, (2 ** len(tied), 1))
    cases[:, tied] = np.arange(len(cases))[:, None] >> np.arange(len(tied)) & 1
    return cases, np.zeros(len(cases))


def _sampled_cases(space: Space, tied: Ints) -> tuple[Bools, Floats]:
    """Order by order: how many terms enter is spread evenly, and which ones is random. With importance weights."""
    random, count = stream(0), 2**_EXACT_TERMS
    cases, log_weights = np.tile(space.states == IN, (count, 1)), np.zeros(count)
    log_factorials = np.append(0.0, np.cumsum(np.log(np.arange(1, len(tied) + 1))))
    for order in np.unique(space.orders[tied]):
        layer = tied[space.orders[tied] == order]
        allowed = _allowed(space, cases, layer)
        choices = allowed.sum(axis=1)
        options = np.clip(space.max_size - cases.sum(axis=1), 0, choices) + 1
        spots = np.arange(count) if order == space.orders[tied].min() else random.permutation(count)
        taken = ((spots + 0.5) / count * options).astype(int)
        # Each random order is used in all its rotations, so that terms which are alike come out alike.
        draw, turn = np.divmod(np.arange(count)[:, None], len(layer))
        keys = random.random((draw.max() + 1, len(layer)), np.float32)[
            draw, (turn + np.arange(len(layer))) % len(layer)
        ]
        ranks = np.argsort(keys - allowed, axis=1)
        cases[np.arange(count)[:, None], layer[ranks]] = np.arange(len(layer)) < taken[:, None]
        log_weights += (
            np.log(options) + log_factorials[choices] - log_factorials[taken] - log_factorials[choices - taken]
        )
    return cases, log_weights


def _allowed(space: Space, cases: Bools, terms: Ints) -> Bools:
    allowed = np.tile(space.states[terms] != OUT, (len(cases), 1))
    for place in np.flatnonzero(space.orders[terms]):
        allowed[:, place] &= cases[:, space.needs[terms[place]]].all(axis=1)
    return allowed


def _independent(space: Space, regression: Regression, cases: Bools) -> Bools:
    independent = np.ones(len(cases), bool)
    if space.dependent:
        suspects = space.columns(cases) & np.isin(np.arange(regression.slopes), space.dependent)
        for batch, columns, factors in regression.subsets(suspects):
            pivots = np.abs(factors.diagonal(axis1=1, axis2=2)[:, : columns.shape[1]])
            independent[batch] = pivots.min(axis=1) >= space.tolerance
    return independent
