"""Several chains, advanced together in short tasks."""

from collections.abc import Callable
from functools import partial
from itertools import chain
from typing import Any, NamedTuple

import numpy as np

from zellner.arrays import Bools, Floats, Ints, log_sum
from zellner.evidence.table import Table
from zellner.runtime.randomness import stream
from zellner.runtime.tasks import run_tasks
from zellner.search.basis import Basis
from zellner.search.chain import EXCLUDED, INCLUDED, LOG_EXCLUDED, Position, Rules, Trace, run
from zellner.space.posterior import Contest
from zellner.space.structure import IN, OUT, Space

CHAINS = 16
_START_SIZES = (0, 1, 3, 8, 16, 30, 30, 150)
_TASK_WORK = 1e8
_KEPT_MODELS = 512  # From each chain in an epoch.
_TABLE_TOLERANCE = 1e-5


class Epoch(NamedTuple):
    """A stretch of all chains. Every array is by chain first."""

    sweeps: int
    log_included: Floats  # Of sums over the sweeps, as is the next.
    log_excluded: Floats
    models: Any  # Bit-packed.
    log_weights: Floats


class _Problem(NamedTuple):
    rules: Rules
    states: Ints
    orders: Ints
    columns: Floats
    lengths: Ints
    tolerance: float
    seed: int


class Population:
    def __init__(self, contest: Contest, seed: int, executor: Any, advance: Callable[[float], None]) -> None:
        self._contest, self._executor, self._advance = contest, executor, advance
        self._problem, self.models = _problem(contest, seed), _starts(contest, seed)
        self._tabulate(int(contest.space.columns(self.models).sum(axis=1).max()) + 16)
        self._rounds, self._sweeps_per_task, self.work = 0, 2, 0.0

    def run(self, sweeps: int) -> Epoch:
        done, traces = 0, []
        while done < sweeps:
            now = min(sweeps - done, self._sweeps_per_task)
            traces.append(self._round(now, min(-(-_KEPT_MODELS * now // sweeps), now)))
            done += now
        sums, models, log_weights = zip(*traces, strict=True)
        with np.errstate(divide="ignore"):
            logs = np.log(sum(each[:, :LOG_EXCLUDED] for each in sums))
        excluded = log_sum(np.array([logs[:, EXCLUDED], *(each[:, LOG_EXCLUDED] for each in sums)]), axis=0)
        return Epoch(
            sweeps, logs[:, INCLUDED], excluded, np.packbits(np.hstack(models), axis=2), np.hstack(log_weights)
        )

    def probe(self, starts: list[tuple[Ints, Bools]], sweeps: int) -> Floats:
        """The best log weight that a short chain finds, from each model under its own states."""
        found = run_tasks(partial(_probe, self._problem, self._table, self._rounds, sweeps), starts, self._executor)
        return np.array(list(found))

    def _round(self, sweeps: int, kept: int) -> Trace:
        task = partial(_run_chain, self._problem, self._table, self._rounds, sweeps, kept)
        outcomes = list(run_tasks(task, enumerate(self.models), self._executor))
        if None in outcomes:
            self._tabulate(2 * len(self._table.onset))
            return self._round(sweeps, kept)
        traces, ends, works = zip(*outcomes, strict=True)
        self.models, self._rounds, self.work = np.array(ends), self._rounds + 1, self.work + sum(works)
        self._sweeps_per_task = max(
            min(int(_TASK_WORK * sweeps / max(works)), 16 * max(sweeps, self._sweeps_per_task)), 1
        )
        self._advance(sum(works))
        return Trace(*map(np.array, zip(*traces, strict=True)))

    def _tabulate(self, slopes: int) -> None:
        """Only up to the size that the chains reach, which is often a small part of the cap."""
        self._table = self._contest.table(min(slopes, self._contest.space.most_columns), tolerance=_TABLE_TOLERANCE)


def _run_chain(problem: _Problem, table: Table, number: int, sweeps: int, kept: int, job: tuple[int, Bools]) -> Any:
    """The trace, the last model and the work done; or None if the table is too small."""
    rules, (which, model), terms, count = problem.rules, job, len(problem.states), len(problem.columns)
    widest = max(int(rules.widths.max()), rules.held)
    basis = Basis.empty(problem.columns, problem.lengths, problem.tolerance, len(table.onset) - 1, widest)
    lacking, pinned = problem.orders + (problem.states == OUT), (problem.states == IN).astype(np.int64)
    scratch = np.empty(terms), np.empty(count), np.empty(count, np.int64)
    now = Position(np.zeros(terms, bool), lacking, pinned, np.zeros(3), *scratch)
    trace = Trace(np.zeros((3, terms)), np.empty((kept, terms), bool), np.empty(kept))
    trace.sums[LOG_EXCLUDED] = -np.inf
    start = np.flatnonzero(model)[np.lexsort((problem.orders[model], problem.states[model] != IN))]
    fits = run(rules, table, basis, now, start, sweeps, stream(problem.seed, which, number), trace)
    return (trace, now.inside, basis.work[0] + 1) if fits else None


def _probe(problem: _Problem, table: Table, number: int, sweeps: int, start: tuple[Ints, Bools]) -> float:
    outcome = _run_chain(
        problem._replace(states=start[0]), table, number, sweeps, min(sweeps, _KEPT_MODELS), (0, start[1])
    )
    if outcome is None:
        return -np.inf
    trace = outcome[0]
    return trace.log_weights[trace.models[:, start[0] == IN].all(axis=1)].max(initial=-np.inf)


def _problem(contest: Contest, seed: int) -> _Problem:
    space, columns = contest.space, np.array(contest.regression.unit.T, order="C")
    for start, width in ((0, space.held), *zip(space.starts, space.widths, strict=True)):
        if 1 < width <= columns.shape[1]:
            columns[start : start + width] = np.linalg.qr(columns[start : start + width].T)[0].T
    lengths = columns.shape[1] - (columns[:, ::-1] != 0).argmax(axis=1)
    return _Problem(_rules(space), space.states, space.orders, columns, lengths, space.tolerance, seed)


def _rules(space: Space) -> Rules:
    groups = list(chain.from_iterable(zip(space.needs, space.needed_by, strict=True)))
    ends = np.cumsum([0, *map(len, groups)])
    relatives, bounds = (
        np.fromiter(chain.from_iterable(groups), np.int64),
        np.column_stack([ends[:-1:2], ends[1::2], ends[2::2]]),
    )
    caps = int(space.max_size), int(space.most_columns), int(space.held)
    return Rules(space.starts, space.widths, space.log_odds, space.by_size, *caps, relatives, bounds)


def _starts(contest: Contest, seed: int) -> Bools:
    """Far apart, so that agreement means something. The terms that matter in the full model may show only together."""
    space, random = contest.space, stream(seed, CHAINS)
    overfull = contest.regression.slopes >= contest.regression.size.effective - 1
    strongest = None if overfull else np.argsort(-contest.term_strength())
    models = np.tile(space.states == IN, (CHAINS, 1))
    for which, model in enumerate(models):
        size = (
            _START_SIZES[which // 2] if _START_SIZES[which // 2] >= space.terms else min(_START_SIZES[which // 2], 30)
        )
        ranking = random.permutation(space.terms) if strongest is None or which % 2 else strongest
        for term in ranking[: min(size, space.max_size // (1 + overfull))]:
            model[[term, *space.needs[term]]] = True
    return models
