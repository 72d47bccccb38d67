"""What enumeration and search both report about a model space."""

from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from zellner.arrays import Bools, Floats
from zellner.evidence.quadrature import log_bayes_factors
from zellner.evidence.table import Table, tabulate
from zellner.priors.slopes import SlopePrior
from zellner.space.structure import Masses, Space
from zellner.summary.regression import Regression


class Listing(NamedTuple):
    """Some models. Their weights are prior times Bayes factor, on the scale of the posterior `Masses`."""

    models: Bools
    unexplained: Floats
    log_bf: Floats
    log_weights: Floats

    def best(self, count: int) -> "Listing":
        order = np.argsort(-self.log_weights, kind="stable")[:count]
        return Listing(*(field[order] for field in self))  # type: ignore[arg-type]


@dataclass(frozen=True)
class Contest:
    """The models of a space, competing on one set of data."""

    space: Space
    regression: Regression
    prior: SlopePrior

    def log_bayes_factors(self, slopes: Floats, unexplained: Floats) -> Floats:
        return log_bayes_factors(self.prior, self.regression.effective_rows, slopes, unexplained)

    def listing(self, models: Bools, unexplained: Floats | None = None) -> Listing:
        """Weigh these models by direct quadrature."""
        columns = self.space.columns(models)
        if unexplained is None:
            unexplained = self.regression.unexplained(columns)
        log_bf = self.log_bayes_factors(columns.sum(axis=1), unexplained)
        return Listing(models, unexplained, log_bf, log_bf + self.space.log_prior(models))

    @cached_property
    def least_unexplained(self) -> float:
        return max(self.regression.full_unexplained, 1e-4 * self.space.tolerance**2)

    def table(self, **options: float) -> Table:
        rows, slopes = self.regression.effective_rows, self.space.most_columns
        return tabulate(self.prior, rows, slopes, self.least_unexplained, **options)  # type: ignore[arg-type]


@dataclass(frozen=True)
class Posterior:
    contest: Contest
    prior_masses: Masses
    masses: Masses
    inclusion_error: Floats
    top: Listing
