"""Coefficients averaged over models: their moments, and draws of them."""

from dataclasses import dataclass

import numpy as np

from zellner.arrays import Bools, Floats, Ints
from zellner.evidence.quadrature import draw_g, evidence
from zellner.runtime.randomness import Generator
from zellner.samplers.direct import shrinkage_and_sigma
from zellner.space.posterior import Contest, Moments

PICKS = 2000
_DRAWS_PER_PICK = 10
_MAX_DRAW_CELLS = 2**24
_LEAST_INCLUSION = 1e-250  # Not far below, the weights in a sum of moments stop shrinking.


@dataclass(frozen=True)
class Average:
    """On the data's own scale, flat coefficients first. `draws` has a row for each of them, and then sigma."""

    inclusion: Floats
    mean: Floats
    sd: Floats
    draws: Floats
    models: Bools  # Those behind the draws, each as often as its probability warrants.


def systematic_sample(probabilities: Floats, stream: Generator, count: int = PICKS) -> Ints:
    cumulative = np.cumsum(probabilities)
    return np.searchsorted(cumulative, (np.arange(count) + stream.random()) * (cumulative[-1] / count))


def moments_of(contest: Contest, models: Bools, probabilities: Floats) -> Moments:
    """From one least-squares fit for each model."""
    regression, chosen = contest.regression, contest.space.columns(models)
    places, dof = np.flatnonzero(chosen.any(axis=0)), max(regression.size.effective - 3, 1)
    mean, squares = np.zeros(len(places)), np.zeros((len(places), len(places)))
    noise = probabilities[~chosen.any(axis=1)].sum()
    for batch, columns, factors in regression.subsets(chosen):
        left, weights, inverse = factors[:, -1, -1] ** 2, probabilities[batch], np.linalg.inv(factors[:, :-1, :-1])
        _, lost, lost_squared = evidence(contest.prior, regression.size, columns.shape[1], left)
        fitted, local = np.vecdot(inverse, factors[:, None, :-1, -1]), np.searchsorted(places, columns)
        spread = weights * (left * (1 - lost) + (1 - left) * (lost - lost_squared)) / dof
        each = (weights * (1 - 2 * lost + lost_squared))[:, None, None] * fitted[:, :, None] * fitted[:, None]
        each += spread[:, None, None] * (inverse @ inverse.swapaxes(1, 2))
        np.add.at(mean, local.ravel(), ((weights * (1 - lost))[:, None] * fitted).ravel())
        np.add.at(squares.ravel(), (local[:, :, None] * len(places) + local[:, None]).ravel(), each.ravel())
        noise += weights @ (left + (1 - left) * lost)
    return Moments(places, probabilities @ chosen[:, places], mean, squares, noise / dof)


def average(contest: Contest, moments: Moments, models: Bools, stream: Generator) -> Average:
    regression, places = contest.regression, moments.places
    flat, scale, scales = regression.flat, regression.scales[-1], regression.scales[:-1]
    on_flat = np.linalg.inv(regression.factor[:flat, :flat])
    # In units of y's length: the flat coefficients at zero slopes, and how each unit slope moves them.
    base, lift = on_flat @ regression.factor[:flat, -1] / scale, -on_flat @ (regression.factor[:flat, flat:-1] / scales)
    units = scale / np.append(np.ones(flat), scales)

    slopes, sigma = _draw_slopes(contest, models, stream)
    flat_draws = base[:, None] + lift @ slopes + on_flat @ stream.standard_normal((flat, len(sigma))) * sigma
    draws = np.vstack([flat_draws, slopes, sigma])

    covariance, lift = moments.squares - np.outer(moments.mean, moments.mean), lift[:, places]
    flat_variance = np.vecdot(lift @ covariance, lift) + moments.noise * np.vecdot(on_flat, on_flat)
    inclusion, mean, variance, rounding = table = np.zeros((4, len(units)))
    table[:, :flat] = (
        np.ones(flat),
        base + lift @ moments.mean,
        flat_variance,
        (np.abs(lift) @ np.abs(moments.mean)) ** 2,
    )
    table[:, flat + places] = moments.inclusion, moments.mean, covariance.diagonal(), moments.mean**2
    table[:, inclusion < _LEAST_INCLUSION] = 0.0
    # With t in the millions, E[b^2] - E[b]^2 is mostly rounding, and the draws know better.
    if (drowned := variance < 1e-12 * rounding).any():
        variance[drowned] = draws[:-1][drowned].var(axis=1)
    if regression.size.effective <= 3:
        variance[inclusion > 0] = np.inf
    draws *= np.append(units, scale)[:, None]
    return Average(inclusion, mean * units, np.sqrt(variance) * units, draws, models)


def _draw_slopes(contest: Contest, models: Bools, stream: Generator) -> tuple[Floats, Floats]:
    regression, chosen = contest.regression, contest.space.columns(models)
    each = int(np.clip(_MAX_DRAW_CELLS // chosen.size, 2, _DRAWS_PER_PICK))
    slopes = np.zeros((regression.slopes, len(models), each))
    sigma = shrinkage_and_sigma(regression.size.effective, np.zeros((len(models), each)), np.ones(1), stream)[1]
    for batch, columns, factors in regression.subsets(chosen):
        count, size = columns.shape
        left, whose = factors[:, -1, -1] ** 2, np.arange(count)[:, None].repeat(each, axis=1)
        g = draw_g(contest.prior, regression.size, size, left, whose, stream.random(whose.shape), step=0.2)
        kept, sigma[batch] = shrinkage_and_sigma(regression.size.effective, g, left[:, None], stream)
        noise = stream.standard_normal((count, size, each)) * (sigma[batch] * np.sqrt(kept))[:, None]
        aims = factors[:, :-1, -1:] * kept[:, None] + noise
        slopes[columns, batch[:, None]] = np.linalg.solve(factors[:, :-1, :-1], aims)
    return slopes.reshape(regression.slopes, -1), sigma.ravel()
