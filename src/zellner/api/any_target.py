"""`metropolis`: the same machinery, for a log density of the user's own."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any

import numpy as np
from numba.extending import is_jitted

from zellner.arrays import Floats
from zellner.errors import OptionError, listing, quoted
from zellner.results.draws import Draws
from zellner.results.sampling import Settings, by_place, every_step, run_chains
from zellner.runtime.randomness import choose_seed
from zellner.samplers import proposals
from zellner.samplers.callback import as_number, callback
from zellner.samplers.chains import Chains
from zellner.samplers.modes import initial_proposal, undefined_density
from zellner.samplers.targets import unconstrain_all

Bounds = Sequence[tuple[float | None, float | None] | None] | Mapping[Any, tuple[float | None, float | None]] | None


def metropolis(
    log_density: Callable[[Floats], float],
    start: Any,
    *,
    bounds: Bounds = None,
    step: Any = None,
    draws: int | None = None,
    chains: int = 4,
    warmup: int | None = None,
    seed: int | None = None,
) -> Draws:
    """Sample any target by Metropolis-Hastings. The arguments that are not listed here are as in `fit`.

    Args:
        log_density: Takes an array with one value per parameter. Plain Python, or compiled with Numba.
        start: A point where the density is positive: a sequence, or a mapping that also names the parameters.
        bounds: (lower, upper) for each parameter, or for some by name or place. None leaves a side open.
    """
    settings = Settings(choose_seed(seed), "metropolis", draws, chains, warmup, start, step)
    point = _numbers("start", list(start.values()) if isinstance(start, Mapping) else start)
    if point.ndim > 1 or not point.size:
        raise OptionError("start must hold one number for each parameter.")
    point = point.ravel()
    names = list(map(str, start)) if isinstance(start, Mapping) else [f"x{place}" for place in range(len(point))]
    settings.check_size(len(names))
    lower, upper = _bounds(bounds, names)
    height = as_number(log_density(point.copy())) if np.all((lower < point) & (point < upper)) else -np.inf
    if not height < np.inf:
        raise undefined_density(point)
    if height == -np.inf:
        raise OptionError(f"The start ({listing(point)}) is outside the support. Start where the density is positive.")

    with callback(log_density, lower, upper, transformed=step is None) as target:
        threaded = is_jitted(log_density)  # Python gains nothing from threads, and may not be safe on them.
        if step is None:
            proposal = initial_proposal(target, unconstrain_all(point, lower, upper)[None])
            walkers = Chains.at_modes(target, proposal, settings.streams, threaded)
        else:
            steps, _ = by_place(step, {name: [place] for place, name in enumerate(names)}, "step", len(names))
            proposal = proposals.random_walk(every_step(steps, names))
            walkers = Chains(target, proposal, np.tile(point, (chains, 1)), settings.streams, threaded)
        return Draws(run_chains(walkers, names, settings), settings.seed)


def _numbers(option: str, given: Any) -> Floats:
    try:
        values = np.array(given, float)
    except (TypeError, ValueError):
        raise OptionError(f"{option} must be an array of numbers, not {quoted(given)}.") from None
    if not np.isfinite(values).all():
        raise OptionError(f"{option} holds NaN or infinite values.")
    return values


def _bounds(bounds: Bounds, names: Sequence[str]) -> tuple[Floats, Floats]:
    advice = f"bounds must hold (lower, upper), with lower below upper, for the parameters: {listing(names)}."
    try:
        if isinstance(bounds, Mapping):
            given = {names.index(key) if key in names else range(len(names))[key]: pair for key, pair in bounds.items()}
            bounds = [given.get(place) for place in range(len(names))]
        pairs = [None] * len(names) if bounds is None else bounds
        lower, upper = np.array([(None, None) if pair is None else pair for pair in pairs], float).T
    except (TypeError, ValueError, IndexError):
        raise OptionError(advice) from None
    lower, upper = np.where(np.isnan(lower), -np.inf, lower), np.where(np.isnan(upper), np.inf, upper)
    if lower.shape != (len(names),) or np.any(lower >= upper):
        raise OptionError(advice)
    return lower, upper
