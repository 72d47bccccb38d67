"""From the arguments that all the public functions share to models."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from contextlib import suppress
from functools import wraps
from typing import Any, ParamSpec, TypeVar

import numpy as np
import pandas as pd

from zellner.arrays import Floats
from zellner.design.dataset import load
from zellner.design.formula import MAX_LENGTH
from zellner.design.model import Model, build_model
from zellner.errors import OptionError, check_choice, quoted
from zellner.priors.slopes import SlopePrior
from zellner.reading.composite import WithWeights, respelt
from zellner.reading.sources import open_table
from zellner.results.base import Result
from zellner.results.invocation import Invocation
from zellner.syntax import names_in

Prior = str | SlopePrior | Mapping[str, Any]
Arguments = ParamSpec("Arguments")
Outcome = TypeVar("Outcome", bound=Result)
_WEIGHTS = "the weights given"


def recorded(function: Callable[Arguments, Outcome]) -> Callable[Arguments, Outcome]:
    """Let the result say how to reproduce it."""
    defaults = function.__kwdefaults__ or {}

    @wraps(function)
    def call(*arguments: Arguments.args, **keywords: Arguments.kwargs) -> Outcome:
        result = function(*arguments, **keywords)
        given = keywords | {"seed": result.seed}
        if isinstance(given.get("prior"), Mapping):
            given["prior"] = result.prior
        if not isinstance(given.get("weights"), str | None):
            given["weights"] = ...
        changed = {
            name: value
            for name, value in given.items()
            if name in defaults.keys() - {"executor"}
            and not (type(value) is type(defaults[name]) and value == defaults[name])
        }
        result._invocation = Invocation(function.__name__, result.formula, changed)
        return result

    return call


def prepare(
    formulas: Sequence[str],
    data: Any,
    always: str | Iterable[str],
    always_prior: str,
    weights: Any,
    executor: Any = None,
) -> list[Model]:
    check_choice("always_prior", always_prior, ("flat", "shared"))
    if not isinstance(always, Iterable):
        raise OptionError(f"always must be a term or a list of terms, not {quoted(always)}.")
    forced, table = [always] if isinstance(always, str) else list(always), open_table(data, executor=executor)
    texts = [text[:MAX_LENGTH] for text in (*formulas, *forced, weights) if isinstance(text, str)]
    table = respelt(table, [*texts, *(name for text in texts for name in names_in(text))])
    if weights is not None and not isinstance(weights, str):
        table, weights = WithWeights(table, _WEIGHTS, _weights(weights, data)), _WEIGHTS
    dataset = load(table, formulas, forced, weights)
    return [build_model(dataset, formula, always_prior == "shared") for formula in dataset.formulas]


def _weights(weights: Any, data: Any) -> Floats:
    labelled = isinstance(weights, pd.Series) and isinstance(data, pd.DataFrame) and weights.index.is_unique
    if labelled and data.index.isin(weights.index).all():
        weights = weights.loc[data.index]
    with suppress(TypeError, ValueError):
        if (values := np.array(weights, float)).ndim == 1:
            return values
    raise OptionError("weights must be a column's name, or an array with one number for each row.")
