"""Distributions of one parameter."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np

from zellner.arrays import Floats
from zellner.errors import check_between

FLAT, NORMAL, STUDENT, LAPLACE, GAMMA, INVERSE_GAMMA, LOGNORMAL, LOMAX = range(8)


def log_kernel(kind: int, location: float, scale: float, shape: float, value: Any) -> Any:
    """The log density inside the support, less its constant. Runs on arrays, and compiled on numbers."""
    z = (value - location) / scale
    if kind == NORMAL:
        return -0.5 * z * z
    if kind == FLAT:
        return 0.0 * z
    if kind == STUDENT:
        return -0.5 * (shape + 1.0) * np.log1p(z * z / shape)
    if kind == LAPLACE:
        return -np.abs(z)
    if kind == GAMMA:
        return (shape - 1.0) * np.log(z) - z
    if kind == INVERSE_GAMMA:
        return -(shape + 1.0) * np.log(z) - 1.0 / z
    if kind == LOGNORMAL:
        log_z = np.log(z)
        return -0.5 * (log_z / shape) ** 2 - log_z
    return -(shape + 1.0) * np.log1p(z)


@dataclass(frozen=True)
class Distribution:
    """The density exp(log_constant + log_kernel(...)) between `lower` and `upper`."""

    text: str
    kind: int
    location: float = 0.0
    scale: float = 1.0
    shape: float = 0.0
    log_constant: float = 0.0
    lower: float = -math.inf
    upper: float = math.inf

    def __str__(self) -> str:
        return self.text

    def log_density(self, value: Floats) -> Floats:
        with np.errstate(all="ignore"):
            inside = self.log_constant + log_kernel(self.kind, self.location, self.scale, self.shape, value)
        return np.where((value > self.lower) & (value < self.upper), inside, -np.inf)


def _positive(family: str, **values: float) -> None:
    for name, value in values.items():
        check_between(f"The {name} of {family}", value, 0, math.inf)


def inverse_gamma(shape: float, scale: float) -> Distribution:
    _positive("inverse_gamma", shape=shape, scale=scale)
    constant = -math.lgamma(shape) - math.log(scale)
    return Distribution(f"inverse_gamma({shape:g}, {scale:g})", INVERSE_GAMMA, 0, scale, shape, constant, 0)


def lomax(shape: float, scale: float) -> Distribution:
    """The hyper-g priors' distribution of g."""
    return Distribution(f"lomax({shape:g}, {scale:g})", LOMAX, 0, scale, shape, math.log(shape / scale), 0)


FAMILIES: dict[str, Callable[..., Distribution]] = {}
