"""Exact sums over every admissible model."""

import math
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np

from zellner.arrays import Floats, Ints
from zellner.errors import OptionError
from zellner.evidence.table import Table, flat_table
from zellner.runtime.progress import progress
from zellner.runtime.tasks import run_tasks
from zellner.space import layout, subtrees
from zellner.space.posterior import Contest, Listing, Posterior
from zellner.space.structure import FREE, IN, OUT, Masses, Space
from zellner.space.walk import Walked, walk

MAX_MODELS = 2**44
MAX_COLUMNS = 300
_LIST_ALL = 2**11  # Up to here, one integral per model is quicker than building a table.
_TASK_MODELS = (2**19, 2**26)  # The largest task takes a quarter of a second, so an interrupt is prompt.
_NEGLIGIBLE = 1e-15


@dataclass(frozen=True)
class Enumeration(Posterior):
    count: float


def enumerate_models(contest: Contest, top: int, executor: Any = None) -> Enumeration:
    space = contest.space
    log_count = subtrees.log_model_count(space)
    if log_count > math.log(MAX_MODELS) + 1e-9 or contest.regression.slopes > MAX_COLUMNS:
        raise OptionError(
            f"There are up to 2^{log_count / math.log(2):.0f} models on {contest.regression.slopes:,} columns; "
            f"enumeration is limited to 2^{math.log2(MAX_MODELS):.0f} and {MAX_COLUMNS}. "
            "Use fewer terms, max_size, or method 'search'."
        )
    count = round(math.exp(log_count))
    if count <= _LIST_ALL:
        every = _Sum(contest, subtrees.tree_order(space), flat_table(space.most_columns), count)
        every.add(space.states[None])
        listing = every.listing()
        prior = Masses.of(listing.models, space.log_prior(listing.models))
        masses, count = Masses.of(listing.models, listing.log_weights), len(listing.models)
    else:
        order = subtrees.tree_order(space, subtrees.term_strength(space, contest.regression.unit))
        parts = subtrees.split(space, order)
        exact_prior = space.exact_prior()
        with progress("Weighing models", np.exp(space.log_count(parts)).sum() * (1 if exact_prior else 2)) as step:
            posterior = _Sum(contest, order, contest.table(), min(top, count), executor, step)
            posterior.add_those_that_matter(parts)
            unweighted = _Sum(contest, order, flat_table(space.most_columns), 1, executor, step)
            if exact_prior is None:
                unweighted.add(parts)
        listing, masses, prior = posterior.listing(), posterior.masses, exact_prior or unweighted.masses
    return Enumeration(contest, prior, masses, np.zeros(space.terms), listing.best(top), count)


class _Sum:
    """A running sum over subtrees, with the heaviest models seen."""

    def __init__(
        self,
        contest: Contest,
        order: Ints,
        table: Table,
        top: int,
        executor: Any = None,
        advance: Callable[[float], None] = lambda models: None,
    ) -> None:
        self.contest, self.space, self.order, self.table = contest, contest.space, order, table
        self.top, self.executor, self.advance = top, executor, advance
        self.tree = layout.plant(self.space, contest.regression.unit, order)
        self.masses = Masses.empty(self.space.terms)
        self.log_weights, self.records = np.empty(0), np.empty((0, 1 + self.tree.needs.shape[1]))

    @property
    def threshold(self) -> float:
        return self.log_weights.min() if len(self.log_weights) == self.top else -np.inf

    def add(self, parts: Ints) -> None:
        groups = list(_groups(self.space, parts))
        jobs = ((layout.levels(parts[group], self.order), min(self.top, models)) for group, models in groups)
        task = partial(_walk_job, self.tree, self.table, self.threshold)
        for (_, models), walked in zip(groups, run_tasks(task, jobs, self.executor), strict=True):
            excluded, included = walked.log_masses[1:][np.argsort(self.order)].T
            self.masses = self.masses.plus(Masses(walked.log_masses[0, 1], included, excluded))
            log_weights = np.append(self.log_weights, walked.log_weights)
            best = np.argsort(-log_weights, kind="stable")[: self.top]
            self.log_weights, self.records = (
                log_weights[best],
                np.vstack([self.records, walked.records])[best],
            )
            self.advance(models)

    def add_those_that_matter(self, parts: Ints) -> None:
        """Skip subtrees too light to enter the list, or to move any sum by a relative `_NEGLIGIBLE`."""
        if len(parts) == 1:
            return self.add(parts)
        ceilings, log_counts = _weight_ceilings(self.contest, parts), self.space.log_count(parts)
        # The most promising subtree on each side of each term goes first, to put a floor under every sum.
        touches = np.hstack([parts != OUT, parts != IN])
        scouts = np.unique(np.where(touches, ceilings[:, None], -np.inf).argmax(axis=0))
        self.add(parts[scouts])
        floors = np.where(touches, np.append(self.masses.included, self.masses.excluded), np.inf).min(axis=1)
        light = ceilings + log_counts < floors + math.log(_NEGLIGIBLE / len(parts))
        skipped = light & (ceilings < self.threshold)
        skipped[scouts] = False
        self.advance(np.exp(log_counts[skipped]).sum())
        return self.add(parts[np.setdiff1d(np.flatnonzero(~skipped), scouts)])

    def listing(self) -> Listing:
        return self.contest.listing(layout.unpack(self.records[:, 1:], self.space.terms), self.records[:, 0])


def _walk_job(tree: layout.Tree, table: Table, threshold: float, job: tuple[Ints, int]) -> Walked:
    return walk(tree, table, *job, threshold)


def _groups(space: Space, parts: Ints) -> Iterator[tuple[slice, int]]:
    """Runs of subtrees that make one task each, and their numbers of models. The cores play no part in this."""
    counts = np.rint(np.exp(space.log_count(parts)))
    work = np.cumsum(counts * subtrees.model_cost(space))
    size = np.clip(work[-1:].sum() / 16, *_TASK_MODELS)
    starts = np.unique((work - 1) // size, return_index=True)[1].tolist()
    for start, end in zip(starts, [*starts[1:], len(parts)], strict=False):
        yield slice(start, end), max(int(counts[start:end].sum()), 1)


def _weight_ceilings(contest: Contest, parts: Ints) -> Floats:
    """No model in a subtree fits better than all its open terms together, or pays for fewer than its fixed ones."""
    space, fixed, free = contest.space, parts == IN, parts == FREE
    unexplained = contest.regression.unexplained(space.columns(fixed | free))
    slopes = space.held + fixed @ space.widths
    log_bf = contest.log_bayes_factors(np.clip(slopes, 1, max(space.most_columns, 1)), unexplained)
    log_bf[slopes == 0] = np.maximum(log_bf[slopes == 0], 0.0)
    sizes, least = np.arange(len(space.by_size)), fixed.sum(axis=1)[:, None]
    reachable = (sizes >= least) & (sizes <= least + free.sum(axis=1)[:, None])
    by_size = np.where(reachable, space.by_size, -np.inf).max(axis=1)
    return log_bf + by_size + fixed @ space.log_odds + free @ np.maximum(space.log_odds, 0.0)
