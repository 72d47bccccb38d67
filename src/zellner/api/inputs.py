"""From the arguments that all the public functions share to models."""

from collections.abc import Iterable, Mapping, Sequence
from typing import Any

from zellner.design.dataset import load
from zellner.design.model import Model, build_model
from zellner.errors import check_choice
from zellner.priors.slopes import SlopePrior
from zellner.reading.sources import open_table

Prior = str | SlopePrior | Mapping[str, Any]


def prepare(
    formulas: Sequence[str], data: Any, always: str | Iterable[str], always_prior: str, weights: Any
) -> list[Model]:
    check_choice("always_prior", always_prior, ("flat", "shared"))
    dataset = load(open_table(data), formulas, always, weights)
    return [build_model(dataset, formula, always_prior == "shared") for formula in dataset.formulas]
