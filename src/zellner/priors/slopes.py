"""g-priors: slopes ~ N(0, g sigma^2 (X'X)^-1), with g either fixed or drawn from a distribution.

A new one subclasses `MixedG` or `FixedG`, and joins `SLOPE_PRIORS`.
"""

import math
from abc import ABC, abstractmethod
from dataclasses import dataclass

import numpy as np

from zellner.arrays import Floats
from zellner.errors import check_between, check_choice
from zellner.priors.families import Distribution, inverse_gamma
from zellner.priors.text import parse_prior

NAMED_SCALES = {"medium": math.sqrt(2) / 4, "wide": 0.5, "ultrawide": math.sqrt(2) / 2}


class MixedG(ABC):
    """A prior that averages over g."""

    @abstractmethod
    def distribution(self, rows: int) -> Distribution:
        """The prior on g."""


class FixedG(ABC):
    """A prior with one value of g for each model."""

    @abstractmethod
    def value(self, rows: int, slopes: Floats, unexplained: Floats) -> Floats:
        """g, for each model."""

    def log_bayes_factor(self, rows: int, slopes: Floats, unexplained: Floats) -> Floats:
        g = self.value(rows, slopes, unexplained)
        penalty = slopes * np.log1p(g) + (rows - 1) * np.log1p((1 - unexplained) / unexplained / (1 + g))
        return -((rows - 1) * np.log(unexplained) + penalty) / 2

    def onset(self, rows: int, slopes: Floats) -> Floats:
        """The value of -log(1 - R^2) below which the Bayes factor is constant."""
        return np.zeros(len(slopes))


SlopePrior = MixedG | FixedG


@dataclass(frozen=True)
class JZS(MixedG):
    """Zellner and Siow's Cauchy prior with scale r: g ~ InverseGamma(1/2, n r^2 / 2)."""

    r: float | str = "medium"

    def __post_init__(self) -> None:
        if isinstance(self.r, str):
            check_choice("The r of jzs", self.r, NAMED_SCALES)
        else:
            check_between("The r of jzs", self.r, 1e-6, 1e6)

    def __str__(self) -> str:
        return f"jzs(r={self.scale:.4g})"

    @property
    def scale(self) -> float:
        return NAMED_SCALES[self.r] if isinstance(self.r, str) else self.r

    def distribution(self, rows: int) -> Distribution:
        return inverse_gamma(0.5, rows * self.scale**2 / 2)


SLOPE_PRIORS = {"jzs": JZS}


def slope_prior(prior: object) -> SlopePrior:
    return prior if isinstance(prior, SlopePrior) else parse_prior(prior, SLOPE_PRIORS, "prior on slopes")
