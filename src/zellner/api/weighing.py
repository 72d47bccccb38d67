"""`bayes_factor`: weigh one model against another."""

from collections.abc import Iterable
from typing import Any

from zellner.api.inputs import prepare
from zellner.design.model import Model
from zellner.evidence.quadrature import log_bayes_factors
from zellner.priors.slopes import SlopePrior, slope_prior
from zellner.results.base import Origin
from zellner.results.bayes_factor import BayesFactor


def bayes_factor(
    formula: str,
    data: Any,
    *,
    against: str | None = None,
    prior: str | SlopePrior = "jzs",
    always: str | Iterable[str] = (),
    always_prior: str = "flat",
    weights: Any = None,
    seed: int | None = None,
) -> BayesFactor:
    """The evidence for `formula` against another formula, by default the intercept-only model."""
    on_slopes = slope_prior(prior)
    model, rival = prepare([formula, "1" if against is None else against], data, always, always_prior, weights)
    log_bf = _against_null(model, on_slopes) - _against_null(rival, on_slopes)
    origin = Origin(formula, model, {"prior": str(on_slopes), "method": "quadrature"}, rival.notes)
    return BayesFactor(origin, model.formula, rival.formula, log_bf, 0.0)


def _against_null(model: Model, prior: SlopePrior) -> float:
    model.require_estimable()
    regression = model.regression
    return float(log_bayes_factors(prior, regression.effective_rows, regression.slopes, regression.unit[-1, -1] ** 2))
