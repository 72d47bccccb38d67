"""One chain over models. A sweep draws each term given the others, and then redraws some of the model's terms
from all that could take their place, which carries the chain between predictors that are nearly alike."""

from typing import Any, NamedTuple

import numpy as np

from zellner.arrays import Bools, Floats, Ints
from zellner.evidence.table import Table, evaluate, locate
from zellner.runtime import lanes
from zellner.runtime.compiling import inner, kernel
from zellner.runtime.lanes import at
from zellner.runtime.randomness import Generator
from zellner.search.basis import DEPENDENT, SAFE, Basis, add, remove, shift, unexplained_with

INCLUDED, EXCLUDED, LOG_EXCLUDED = range(3)
_SIZE, _LOG_ODDS, _OUTGROWN = range(3)
_LEAVE, _FIRST, _ENTER = list[Any](np.arange(-1, 2))  # For a plain constant, Numba compiles the callee anew.
_BARRED = -1e300
_BLOCK = 64
_MAX_SWAPS = 24


class Rules(NamedTuple):
    """A `Space` as arrays. A term's relatives are those it needs, and then those that need it."""

    starts: Ints
    widths: Ints
    log_odds: Floats
    by_size: Floats
    max_size: int
    max_columns: int
    held: int
    relatives: Ints
    bounds: Ints  # By term: where its relatives start, where those that need it start, and where they end.


class Position(NamedTuple):
    inside: Bools
    lacking: Ints  # By term: the reasons why it cannot enter.
    pinned: Ints  # By term: the reasons why it cannot leave.
    totals: Floats  # _SIZE, _LOG_ODDS and _OUTGROWN.
    log_weights: Floats  # By term: the model's if it entered.
    by_column: Floats
    cells: Ints


class Trace(NamedTuple):
    """`sums` add up each term's probabilities given the other terms. Some models are kept too, with their weights."""

    sums: Floats
    models: Bools
    log_weights: Floats


@kernel
def run(
    rules: Rules, table: Table, basis: Basis, now: Position, start: Ints, sweeps: int, stream: Generator, trace: Trace
) -> bool:
    """False if a model outgrew the table."""
    add(basis, _FIRST, rules.held)
    for term in start:
        if _may_enter(rules, basis, now, term) and add(basis, rules.starts[term], rules.widths[term]):
            _mark(rules, now, term, _ENTER)
    every = sweeps // len(trace.models)
    for sweep in range(sweeps):
        _draw_each_term(rules, table, basis, now, stream, trace.sums)
        for _ in range(min(int(now.totals[_SIZE]), _MAX_SWAPS)):
            _swap(rules, table, basis, now, stream)
        if now.totals[_OUTGROWN]:
            return False
        if (sweep + 1) % every == 0 and sweep // every < len(trace.models):
            lanes.copy(at(now.inside, 0), at(trace.models, sweep // every * len(now.inside)), len(now.inside))
            trace.log_weights[sweep // every] = _log_weight(rules, table, basis, now)
    return True


@inner
def _draw_each_term(rules: Rules, table: Table, basis: Basis, now: Position, stream: Generator, sums: Floats) -> None:
    """One random number serves a whole run of terms that stay out: the chance of that run is their product."""
    current, weighed, threshold, staying = _log_weight(rules, table, basis, now), 0, stream.random(), 1.0
    for term in range(len(now.inside)):
        first, width = rules.starts[term], rules.widths[term]
        if now.inside[term] and now.pinned[term]:
            sums[INCLUDED, term] += 1.0
        elif now.inside[term]:
            remove(basis, first, width)
            _mark(rules, now, term, _LEAVE)
            without = _log_weight(rules, table, basis, now)
            log_out = without - np.logaddexp(without, current)
            sums[INCLUDED, term] -= np.expm1(log_out)
            sums[LOG_EXCLUDED, term] = np.logaddexp(sums[LOG_EXCLUDED, term], log_out)
            if stream.random() < np.exp(log_out):
                current, weighed = without, 0
            else:
                shift(basis, width)
                _mark(rules, now, term, _ENTER)
        else:
            if term >= weighed:
                weighed = min(term + _BLOCK, len(now.inside))
                _weigh_entries(rules, table, basis, now, term, weighed)
            log_odds = now.log_weights[term] - current
            odds = lanes.exp(min(log_odds, 600.0)) if log_odds > -600.0 else 0.0
            out = 1.0 / (1.0 + odds)
            sums[INCLUDED, term] += odds * out
            if log_odds < 600.0:
                sums[EXCLUDED, term] += out
            staying *= out
            if staying < threshold:
                if add(basis, first, width):
                    _mark(rules, now, term, _ENTER)
                current, weighed, threshold, staying = _log_weight(rules, table, basis, now), 0, stream.random(), 1.0


@inner
def _swap(rules: Rules, table: Table, basis: Basis, now: Position, stream: Generator) -> None:
    terms, leaving, rank = len(now.inside), -1, int(stream.random() * now.totals[_SIZE])
    while rank >= 0:
        leaving += 1
        rank -= now.inside[leaving]
    if now.pinned[leaving]:
        return
    current, weights = _log_weight(rules, table, basis, now), at(now.log_weights, 0)
    remove(basis, rules.starts[leaving], rules.widths[leaving])
    _mark(rules, now, leaving, _LEAVE)
    _weigh_entries(rules, table, basis, now, _FIRST, terms)
    weights[leaving] = current
    peak = lanes.largest(weights, terms)
    for term in range(terms):
        weights[term] = lanes.exp(max(weights[term] - peak, -600.0))
    remaining, entering = stream.random() * lanes.total(weights, terms) - weights[leaving], leaving
    if remaining > 0.0:
        weights[leaving] = 0.0
        for term in range(terms):
            remaining -= weights[term]
            if remaining <= 0.0:
                entering = term
                break
    if entering == leaving or not add(basis, rules.starts[entering], rules.widths[entering]):
        entering = leaving
        shift(basis, rules.widths[leaving])
    _mark(rules, now, entering, _ENTER)


@inner
def _weigh_entries(rules: Rules, table: Table, basis: Basis, now: Position, first: int, end: int) -> None:
    """The model's log weight with each of these terms added. Columns are first weighed alone, which vectorises."""
    column, size, slopes, left = rules.starts[first], int(now.totals[_SIZE]), basis.size[0], basis.pull[-1]
    count, log_bfs, cells = rules.starts[end - 1] + 1 - column, at(now.by_column, 0), at(now.cells, 0)
    basis.work[0] += 50 + 4 * count
    has_room = size < rules.max_size and slopes < min(rules.max_columns, basis.spare)
    if has_room:
        outside, pull, onset = at(basis.outside, column), at(basis.pull, column), table.onset[slopes + 1]
        for lane in range(count):
            after = left - pull[lane] * pull[lane] / max(outside[lane], SAFE)
            unsafe = (outside[lane] < SAFE) | (after < SAFE * left)
            cell, log_bfs[lane] = locate(table, slopes + 1, -table.rows * lanes.log(max(after, 1e-300)) - onset)
            cells[lane] = -1 if unsafe else cell
    log_prior = now.totals[_LOG_ODDS] + rules.by_size[min(size + 1, rules.max_size)]
    starts, widths, log_odds = at(rules.starts, 0), at(rules.widths, 0), at(rules.log_odds, 0)
    inside, lacking, log_weights = at(now.inside, 0), at(now.lacking, 0), at(now.log_weights, 0)
    coefficients = at(table.coefficients, 0)
    for term in range(first, end):
        lane, log_bf = starts[term] - column, _BARRED
        if has_room and (widths[term] == 1) & (cells[lane] >= 0) & (lacking[term] + inside[term] == 0):
            log_bf = evaluate(coefficients, cells[lane], log_bfs[lane])
        elif size < rules.max_size and not lacking[term]:
            log_bf = _log_bf_with(rules, table, basis, now, term)
        log_weights[term] = log_bf + log_prior + log_odds[term]


@inner
def _log_bf_with(rules: Rules, table: Table, basis: Basis, now: Position, term: int) -> float:
    if not _may_enter(rules, basis, now, term):
        return _BARRED
    unexplained = unexplained_with(basis, rules.starts[term], rules.widths[term])
    return _BARRED if unexplained == DEPENDENT else _log_bf(table, basis.size[0] + rules.widths[term], unexplained)


@inner
def _may_enter(rules: Rules, basis: Basis, now: Position, term: int) -> bool:
    columns = basis.size[0] + rules.widths[term]
    if now.inside[term] or now.lacking[term] or now.totals[_SIZE] >= rules.max_size or columns > rules.max_columns:
        return False
    now.totals[_OUTGROWN] += columns > basis.spare
    return columns <= basis.spare


@inner
def _mark(rules: Rules, now: Position, term: int, change: int) -> None:
    now.inside[term] = change > 0
    now.totals[_SIZE] += change
    now.totals[_LOG_ODDS] += change * rules.log_odds[term]
    for place in range(rules.bounds[term, 0], rules.bounds[term, 1]):
        now.pinned[rules.relatives[place]] += change
    for place in range(rules.bounds[term, 1], rules.bounds[term, 2]):
        now.lacking[rules.relatives[place]] -= change


@inner
def _log_weight(rules: Rules, table: Table, basis: Basis, now: Position) -> float:
    log_prior = rules.by_size[int(now.totals[_SIZE])] + now.totals[_LOG_ODDS]
    return _log_bf(table, basis.size[0], basis.pull[-1]) + log_prior


@inner
def _log_bf(table: Table, slopes: int, unexplained: float) -> float:
    cell, place = locate(table, slopes, -table.rows * lanes.log(max(unexplained, 1e-300)) - table.onset[slopes])
    return evaluate(at(table.coefficients, 0), cell, place)
