"""The mass on a side of a term where the chains never went: without a certain term, or with a barred one.

The chains see such a side only one step from their own models, and can miss most of its mass. That moves no
probability, but it can move an inclusion Bayes factor by hundreds of orders of magnitude.
"""

import math

import numpy as np

from zellner.arrays import Bools, Ints
from zellner.search.population import Population
from zellner.space.posterior import Contest, Listing
from zellner.space.structure import FREE, IN, OUT, Masses, Space

_MAX_PROBES = 64
_STAND_INS = 3
_PROBE_SHARE = 0.05  # Of the search's own sweeps.


def with_rare_sides(
    contest: Contest, population: Population, masses: Masses, prior: Masses, best: Listing, sweeps: int
) -> Masses:
    """A short chain explores each such side. Its best model, over the best of all, gives rough odds."""
    space, model, ceiling = contest.space, best.models[0], masses.total - math.log(sweeps)
    sides, possible = np.array([masses.excluded, masses.included]), np.isfinite([prior.excluded, prior.included])
    is_full = model.sum() >= space.max_size or space.columns_bind or bool(space.dependent)
    barred = np.array([is_full or not model[list(needed)].all() for needed in space.needs])
    rare = possible & (sides < ceiling) & [np.ones_like(barred), barred] & (space.states == FREE)
    holds, terms = np.nonzero(rare)
    order = np.lexsort((sides[rare], holds))[:_MAX_PROBES]
    holds, terms = holds[order], terms[order]
    starts = [_start(space, model, term, held) for term, held in zip(terms.tolist(), holds.tolist(), strict=True)]
    starts = [(states, _with_stand_ins(contest, states, nearest, model & ~nearest)) for states, nearest in starts]
    found = population.probe(starts, int(np.clip(_PROBE_SHARE * sweeps / max(len(starts), 1), 20, 1000)))
    # A factor of e to spare, so that this never displaces an estimate that was right.
    sides[holds, terms] = np.clip(masses.total + found - best.log_weights[0] - 1, sides[holds, terms], ceiling)

    holds, terms = np.nonzero(np.isinf(sides) & possible)
    nearest = [_admissible(space, model, term, held) for term, held in zip(terms.tolist(), holds.tolist(), strict=True)]
    # A lower bound, and better than zero.
    sides[holds, terms] = contest.listing(np.array(nearest, bool).reshape(-1, space.terms)).log_weights
    return Masses(masses.total, sides[1], sides[0])


def _start(space: Space, model: Bools, term: int, held: int) -> tuple[Ints, Bools]:
    """The states that keep a chain on one side of a term, and the nearest model there."""
    states, nearest = space.states.copy(), model.copy()
    changed = [term, *(space.needs if held else space.needed_by)[term]]
    states[changed], nearest[changed] = IN if held else OUT, held
    return states, nearest


def _admissible(space: Space, model: Bools, term: int, held: int) -> Bools:
    """The nearest model on that side if it is sure to be admissible, or else the smallest."""
    states, nearest = _start(space, model, term, held)
    too_large = nearest.sum() > space.max_size or space.columns(nearest[None]).sum() > space.max_columns
    return states == IN if too_large or (held and space.dependent) else nearest


def _with_stand_ins(contest: Contest, states: Ints, model: Bools, lost: Bools) -> Bools:
    """Add the terms most like the lost ones. A chain would seldom reach an interaction whose main effects are nil."""
    space, unit, model = contest.space, contest.regression.unit[:, :-1], model.copy()
    if lost.any():
        likeness = np.abs(unit[:, space.columns(lost[None])[0]][:, space.held :].T @ unit).max(axis=0)
        by_term = np.maximum.reduceat(likeness, space.starts) * ((states == FREE) & ~model)
        for term in np.argsort(-by_term)[: min(_STAND_INS, np.count_nonzero(by_term))]:
            added = [each for each in (term, *space.needs[term]) if not model[each]]
            model[added] = model.sum() + len(added) <= space.max_size
    return model
