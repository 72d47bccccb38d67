"""`bayes_factor`: weigh one model against another."""

import math
from collections.abc import Iterable
from typing import Any

import numpy as np

from zellner.api.inputs import Prior, prepare
from zellner.design.model import Model
from zellner.errors import OptionError, check_choice, listing
from zellner.evidence.quadrature import log_bayes_factors
from zellner.priors.parameters import OwnPriors, ParameterPriors, any_prior, check_names
from zellner.priors.slopes import SlopePrior
from zellner.results.base import Origin
from zellner.results.bayes_factor import BayesFactor
from zellner.results.sampling import Settings, resolve_prior
from zellner.runtime.randomness import choose_seed

Resolved = tuple[Model, SlopePrior | ParameterPriors]


def bayes_factor(
    formula: str,
    data: Any,
    *,
    against: str | None = None,
    prior: Prior = "jzs",
    always: str | Iterable[str] = (),
    always_prior: str = "flat",
    weights: Any = None,
    method: str = "auto",
    draws: int = 4000,
    chains: int = 4,
    seed: int | None = None,
) -> BayesFactor:
    """The evidence for `formula` against another model. Arguments that are not listed here are as in `fit`.

    Args:
        against: The other formula, fitted to the same rows. The default is the intercept-only model.
        method: "quadrature" is exact, and needs a prior on slopes. "bridge" works with any prior, and
            "savage-dickey" for nested models. "auto" takes quadrature where it exists, else bridge.
    """
    check_choice("method", method, ("auto", "quadrature", "savage-dickey", "bridge"))
    parsed, settings = any_prior(prior), Settings(choose_seed(seed), draws=draws, chains=chains)
    if method == "auto":
        method = "bridge" if isinstance(parsed, OwnPriors) else "quadrature"
    model, rival = prepare([formula, "1" if against is None else against], data, always, always_prior, weights)
    if isinstance(parsed, OwnPriors):
        check_names(parsed.by_name, rival.parameter_names | model.parameter_names, "prior")
    pair = [(each, resolve_prior(each, parsed)) for each in (model, rival)]
    options: dict[str, Any] = {"prior": str(parsed), "method": method}
    if method == "quadrature":
        log_bf, error = _by_quadrature(*pair[0]) - _by_quadrature(*pair[1]), 0.0
    else:
        settings.check_size(len(model.coefficients) + len(rival.coefficients))
        _check_proper(*pair)
        log_bf, error = (_by_bridge if method == "bridge" else _by_savage_dickey)(pair[0], pair[1], settings)
        options |= {"draws": draws, "chains": chains, "seed": settings.seed}
    return BayesFactor(Origin(formula, model, options, rival.notes), model.formula, rival.formula, log_bf, error)


def _by_quadrature(model: Model, prior: SlopePrior | ParameterPriors) -> float:
    if isinstance(prior, ParameterPriors):
        raise OptionError("Quadrature needs a prior on slopes, such as jzs. Use method 'bridge' with these priors.")
    regression = model.regression
    return float(log_bayes_factors(prior, regression.effective_rows, regression.slopes, regression.full_unexplained))


def _by_bridge(first: Resolved, second: Resolved, settings: Settings) -> tuple[float, float]:
    from zellner.estimators.regression import log_evidence

    streams, draws = settings.streams, settings.draws or 0
    ours, theirs = (log_evidence(model.regression, prior, draws, streams) for model, prior in (first, second))
    return ours[0] - theirs[0], math.hypot(ours[1], theirs[1])


def _by_savage_dickey(first: Resolved, second: Resolved, settings: Settings) -> tuple[float, float]:
    from zellner.estimators import collapsed, savage_dickey

    ours, theirs = _keys(first[0]), _keys(second[0])
    if set(ours) < set(theirs):
        log_bf, error = _by_savage_dickey(second, first, settings)
        return -log_bf, error
    if not set(theirs) < set(ours):
        raise OptionError(
            "Savage-Dickey needs one model to be the other with some slopes at zero. Use method 'bridge'."
        )
    (larger, prior), sampling = first, (settings.draws or 0, settings.streams)
    if not isinstance(prior, ParameterPriors):
        return savage_dickey.log_bayes_factor(larger.regression, second[0].regression, prior, *sampling)
    return collapsed.log_bayes_factor(
        larger.regression, prior, np.array([key not in theirs for key in ours]), *sampling
    )


def _keys(model: Model) -> list[frozenset[Any]]:
    """Each coefficient's column, whatever the order of its variables. The intercept's has none."""
    return [frozenset()] * model.intercept + [frozenset(column) for column in model.columns]


def _check_proper(first: Resolved, second: Resolved) -> None:
    """An improper prior has an arbitrary height, which cancels only if both models have it."""
    for (model, prior), (other, _) in ((first, second), (second, first)):
        if not isinstance(prior, ParameterPriors):
            continue
        each = zip(model.coefficients, _keys(model), prior.coefficients, strict=True)
        if flat := [name for name, key, one in each if not one.proper and key not in _keys(other)]:
            raise OptionError(
                f"Only one of the models has {listing(flat)}, and a flat prior there is improper, which makes the "
                "Bayes factor arbitrary. Give a proper prior, such as normal(0, 1)."
            )
