"""Sample one model's posterior, with the sampler that suits its prior and the user's settings."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from numbers import Real
from typing import Any

import numpy as np

from zellner.arrays import Floats
from zellner.design.model import Model
from zellner.errors import DataError, OptionError, check_between, check_choice, check_count, listing, quoted
from zellner.priors.families import FLAT
from zellner.priors.parameters import Names, OwnPriors, ParameterPriors, check_names, distribute
from zellner.priors.slopes import SlopePrior
from zellner.priors.text import numbers_by_name
from zellner.results.draws import Sampled
from zellner.runtime.randomness import stream
from zellner.samplers import proposals
from zellner.samplers.chains import Chains, default_draws
from zellner.samplers.coordinates import decorrelate, locate
from zellner.samplers.direct import draw_directly
from zellner.samplers.modes import initial_proposal
from zellner.samplers.posterior import AsNamed, distributions
from zellner.samplers.targets import evaluate

MAX_VALUES = 2**28
MAX_CHAINS = 1000


@dataclass(frozen=True)
class Settings:
    seed: int
    sampler: str = "auto"
    draws: int | None = None
    chains: int = 4
    warmup: int | None = None
    start: Any = None
    step: Any = None

    def __post_init__(self) -> None:
        check_choice("sampler", self.sampler, ("auto", "direct", "metropolis"))
        check_count("chains", self.chains, most=MAX_CHAINS)
        for name, least in (("draws", 1), ("warmup", 0)):
            if getattr(self, name) is not None:
                check_count(name, getattr(self, name), least)

    def check_size(self, parameters: int) -> None:
        if parameters * self.chains * max(self.draws or 0, self.warmup or 0) > MAX_VALUES:
            raise OptionError(f"Draws times chains times parameters is over the limit of {MAX_VALUES:,}. Take fewer.")

    @property
    def streams(self) -> list[np.random.Generator]:
        return [stream(self.seed, chain) for chain in range(self.chains)]


def resolve_prior(model: Model, prior: SlopePrior | OwnPriors) -> SlopePrior | ParameterPriors:
    """The prior for this model's parameters, provided that the posterior is proper."""
    if not isinstance(prior, OwnPriors):
        model.require_estimable()
        return prior
    model.require_independence()
    resolved, rows = prior.resolve(model.parameter_names, len(model.coefficients)), model.regression.rows
    improper = sum(not each.proper for each in resolved.coefficients)
    # A flat prior on sigma uses up one more row, and one on its square two.
    needed = improper + (resolved.noise.kind == FLAT and not resolved.noise.proper) * (1 + resolved.on_variance)
    if rows <= needed or (model.saturated and not resolved.noise.proper):
        raise DataError(
            f"The posterior is improper: {rows} rows are too few for {len(model.coefficients)} coefficients "
            "under these priors. Give proper priors to the slopes and sigma, or add rows."
        )
    return resolved


def sample(model: Model, prior: SlopePrior | ParameterPriors, settings: Settings) -> Sampled:
    regression = model.regression
    names = [*model.coefficients, "sigma", "g"][: len(distributions(regression, prior))]
    settings.check_size(len(names))
    by_hand = settings.start is not None or settings.step is not None
    if not isinstance(prior, ParameterPriors) and settings.sampler != "metropolis" and not by_hand:
        draws = settings.draws or default_draws(settings.chains)
        return Sampled(names, draw_directly(regression, prior, draws, settings.streams))
    if settings.sampler == "direct":
        raise OptionError("The direct sampler needs a g-prior, and takes no start or step. Use sampler 'metropolis'.")
    return run_chains(_chains(model, prior, names, settings), names, settings)


def run_chains(chains: Chains, names: Sequence[str], settings: Settings) -> Sampled:
    warmup = chains.warm_up(settings.warmup)
    run, found = (chains.run(settings.draws, chains.thin), None) if settings.draws else chains.run_to_convergence(names)
    return Sampled(names, np.moveaxis(run.draws, 2, 0), run.acceptance, warmup, chains.thin, found)


def by_place(given: Any, names: Names, option: str, count: int) -> tuple[dict[int, float], bool]:
    """A start or step as values by place, and whether it is sigma2 that has one. One number serves every place."""
    if isinstance(given, str):
        given = numbers_by_name(given)
    if isinstance(given, Mapping):
        check_names(given, names, option)
        values = distribute(given, names)
    elif isinstance(given, Real) or (np.ndim(given) == 1 and len(given) == count):
        values = dict(enumerate(np.broadcast_to(given, count).tolist()))  # type: ignore[arg-type]
    else:
        raise OptionError(f"{option} must map parameters to numbers, as in x=0.1, sigma=0.3; not {quoted(given)}.")
    least = 0 if option == "step" else -np.inf
    checked = {place: check_between(f"Each {option}", value, least, np.inf) for place, value in values.items()}
    return checked, isinstance(given, Mapping) and "sigma2" in given


def every_step(steps: dict[int, float], names: Sequence[str]) -> Floats:
    if lacking := [name for place, name in enumerate(names) if place not in steps]:
        raise OptionError(f"step needs a value for every parameter. Add one for: {listing(lacking)}.")
    return np.array([steps[place] for place in range(len(names))])


def _chains(model: Model, prior: SlopePrior | ParameterPriors, names: list[str], settings: Settings) -> Chains:
    target, starts = decorrelate(model.regression, prior)
    noise, known = len(model.coefficients), model.parameter_names | ({"g": [len(names) - 1]} if "g" in names else {})
    given, on_variance = ({}, False) if settings.start is None else by_place(settings.start, known, "start", len(names))
    if on_variance:
        given[noise] = np.sign(given[noise]) * abs(given[noise]) ** 0.5
    for place, value in given.items():
        if not target.model.bounds[0][place] < value < target.model.bounds[1][place]:
            support = distributions(model.regression, prior)[place]
            raise OptionError(f"The start of {quoted(names[place])} is outside the support of its prior, {support}.")
    start = np.array([given.get(place, np.nan) for place in range(len(names))])
    if settings.step is None or len(given) < len(names):
        proposal = initial_proposal(target, starts)
        start = np.where(np.isnan(start), evaluate(target, proposal.means[:1])[1][0], start)
    if settings.step is None:
        chains = Chains.at_modes(target, proposal, settings.streams)
        if given:
            chains.positions[:] = locate(target, start)
        return chains
    steps, on_variance = by_place(settings.step, known, "step", len(names))
    start[noise] **= 1 + on_variance
    walk = proposals.random_walk(every_step(steps, names))
    return Chains(AsNamed(target.model, on_variance), walk, np.tile(start, (settings.chains, 1)), settings.streams)
