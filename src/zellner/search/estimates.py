"""Run the chains until they agree, and estimate the posterior from them."""

import math
from dataclasses import dataclass
from typing import Any

import numpy as np

from zellner.arrays import Bools, Floats, log_sum
from zellner.errors import ConvergenceError
from zellner.runtime.progress import progress
from zellner.runtime.randomness import Generator
from zellner.search.population import CHAINS, Epoch, Population
from zellner.search.rare import with_rare_sides
from zellner.space.averaging import PICKS, moments_of, systematic_sample
from zellner.space.posterior import Contest, Moments, Posterior
from zellner.space.prior import prior_masses
from zellner.space.structure import Masses

MAX_WORK = 6e11  # About ten minutes of one core.
_FIRST_SWEEPS = 40
_LEAST_SWEEPS = 2000  # Of each chain, unless they have already cost `_AMPLE_WORK`.
_AMPLE_WORK = 5e9
_GROWTH = 0.4
_WARMUP_SHARE = 0.2
_MOMENT_PICKS = 8 * PICKS


def default_error(terms: int) -> float:
    return 0.0025 if terms <= 200 else 0.005


def default_size(contest: Contest) -> int:
    """With more columns than rows, models near the number of rows fit any response, and teach nothing."""
    rows = contest.regression.size.effective
    return max(40, rows // 5) if contest.regression.slopes >= rows else contest.space.terms


@dataclass(frozen=True)
class Search(Posterior):
    """`visited` are distinct models, bit-packed, and `shares` the part of the chains' time that each took."""

    visited: Any
    shares: Floats
    sweeps: int
    revisited: bool
    seed: int
    max_error: float

    @property
    def notes(self) -> list[str]:
        how = f"{CHAINS} chains made {self.sweeps:,} sweeps, until every standard error was under {self.max_error:g}."
        diffuse = "No model was visited twice, so the models' probabilities are upper bounds."
        rough = "A term that is all but certain has a rough Bayes factor: read only that it is very large."
        return (
            [how]
            + [diffuse] * (not self.revisited)
            + [rough] * bool(np.any(self.masses.log_odds > math.log(self.sweeps)))
        )

    def rerun(self, contest: Contest) -> Posterior:
        return search_models(contest, 1, self.seed, self.max_error)

    def moments(self, stream: Generator, executor: Any = None) -> tuple[Moments, Bools]:
        terms = self.contest.space.terms
        chosen, counts = np.unique(systematic_sample(self.shares, stream, _MOMENT_PICKS), return_counts=True)
        moments = moments_of(self.contest, _unpacked(self.visited[chosen], terms), counts / _MOMENT_PICKS)
        return moments, _unpacked(self.visited[systematic_sample(self.shares, stream)], terms)


def search_models(contest: Contest, top: int, seed: int, max_error: float, executor: Any = None) -> Search:
    with progress("Searching models", None) as advance:
        population = Population(contest, seed, executor, advance)
        epochs, errors = _converged(population, max_error)
    sweeps = CHAINS * sum(epoch.sweeps for epoch in epochs)
    visited, log_weights, shares = _visits(epochs)
    log_total, revisited = _log_total(log_weights, shares)
    best = contest.listing(_unpacked(visited[np.argsort(-log_weights)[:top]], contest.space.terms)).best(top)
    sides = (np.vstack([epoch[field] for epoch in epochs]) for field in (1, 2))
    included, excluded = (log_sum(side, axis=0) - math.log(sweeps) + log_total for side in sides)
    prior = prior_masses(contest.space, contest.regression)
    masses = with_rare_sides(contest, population, Masses(log_total, included, excluded), prior, best, sweeps)
    return Search(
        contest, prior, masses, errors, best, None, visited, shares.sum(axis=0), sweeps, revisited, seed, max_error
    )


def _converged(population: Population, max_error: float) -> tuple[list[Epoch], Floats]:
    """The chains are independent, so their scatter gives errors that allow for autocorrelation and missed modes."""
    _rescue(population, population.run(_FIRST_SWEEPS))
    epochs, total, dropped = list[Epoch](), _FIRST_SWEEPS, _FIRST_SWEEPS
    while True:
        epoch = population.run(max(int(_GROWTH * total), 2 * _FIRST_SWEEPS))
        epochs.append(epoch)
        total += epoch.sweeps
        if population.work < MAX_WORK and _rescue(population, epoch):
            epochs, dropped = [], total
            continue
        while dropped + epochs[0].sweeps <= _WARMUP_SHARE * total:
            dropped += epochs.pop(0).sweeps
        by_chain = sum(np.exp(each.log_included) for each in epochs) / (total - dropped)
        errors = np.std(by_chain, axis=0, ddof=1) / math.sqrt(CHAINS)
        if errors.max() < max_error and (total - dropped >= _LEAST_SWEEPS or population.work > _AMPLE_WORK):
            return epochs, errors
        if population.work > MAX_WORK:
            worst = np.asarray(by_chain)[:, errors.argmax()]
            raise ConvergenceError(
                f"The search's chains still disagree after {CHAINS * total:,} sweeps: they put one term's inclusion "
                f"between {worst.min():.3f} and {worst.max():.3f} (standard error {errors.max():.3f}). "
                "Set max_size or a larger max_error, choose a sparser model prior, or remove near-duplicate terms."
            )


def _rescue(population: Population, epoch: Epoch) -> bool:
    """Restart any chain that is stuck where there is no mass to speak of.

    The log mass of a chain's region is its mean log weight plus its entropy, which is at most that of its terms.
    """
    shares = np.exp([epoch.log_included, epoch.log_excluded]) / epoch.sweeps
    entropy = -(shares * np.log(np.maximum(shares, 1e-300))).sum(axis=(0, 2))
    peaks = epoch.log_weights.max(axis=1)
    stuck = peaks + entropy < peaks.max() - 20
    population.models[stuck] = population.models[np.resize(np.flatnonzero(~stuck), stuck.sum())]
    return bool(stuck.any())


def _visits(epochs: list[Epoch]) -> tuple[Any, Floats, Floats]:
    """The distinct models, their log weights, and for each chain the share of all the time that it spent on each."""
    packed = np.ascontiguousarray(np.hstack([epoch.models for epoch in epochs])).reshape(-1, epochs[0].models.shape[2])
    _, firsts, which = np.unique(packed.view(f"V{packed.shape[1]}").ravel(), True, True)
    times = np.concatenate([np.full(e.models.shape[1], e.sweeps / e.models.shape[1]) for e in epochs])
    shares = np.array([np.bincount(row, times, len(firsts)) for row in which.reshape(CHAINS, -1)])
    return packed[firsts], np.hstack([epoch.log_weights for epoch in epochs]).ravel()[firsts], shares / shares.sum()


def _log_total(log_weights: Floats, shares: Floats) -> tuple[float, bool]:
    """The models that half the chains found have a known weight. The others' time among them says what share it is."""
    halves = shares[::2].sum(axis=0), shares[1::2].sum(axis=0)
    known = log_sum(np.array([log_sum(log_weights[half > 0]) for half in halves]))
    share = 2 * (halves[0] + halves[1])[(halves[0] > 0) & (halves[1] > 0)].sum()
    least = float(log_sum(log_weights))
    return max(float(known) - math.log(share or shares[shares > 0].min()), least), share > 0


def _unpacked(packed: Any, terms: int) -> Bools:
    return np.unpackbits(packed, axis=1, count=terms).astype(bool)
