"""The log Bayes factor between two models on the same rows, by each method."""

import math
from typing import Any

import numpy as np

from zellner.design.model import Model
from zellner.errors import OptionError, listing
from zellner.evidence.quadrature import log_bayes_factors
from zellner.priors.parameters import OwnPriors, ParameterPriors
from zellner.priors.slopes import BIC, SlopePrior
from zellner.results.sampling import Settings, resolve_prior

Resolved = tuple[Model, SlopePrior | ParameterPriors]


def weigh_models(
    model: Model, rival: Model, method: str, settings: Settings, prior: SlopePrior | OwnPriors
) -> tuple[float, float]:
    """With its standard error."""
    first, second = ((each, resolve_prior(each, prior)) for each in (model, rival))
    if method == "quadrature":
        return _by_quadrature(*first) - _by_quadrature(*second), 0.0
    if isinstance(prior, BIC):
        raise OptionError("bic is a formula, not a prior that can be sampled. Leave the method at 'auto'.")
    _check_proper(first, second)
    return (_by_bridge if method == "bridge" else _by_savage_dickey)(first, second, settings)


def _by_quadrature(model: Model, prior: SlopePrior | ParameterPriors) -> float:
    if isinstance(prior, ParameterPriors):
        raise OptionError("Quadrature needs a prior on slopes, such as jzs. Use method 'bridge' with these priors.")
    regression = model.regression
    return float(log_bayes_factors(prior, regression.size, regression.slopes, regression.full_unexplained))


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
