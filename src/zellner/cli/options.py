"""Groups of options that several commands share."""

import json
from dataclasses import dataclass
from typing import Annotated, Any, Literal

from cyclopts import Parameter

File = Annotated[str, Parameter(help="The table to read.", allow_leading_hyphen=True)]
Formula = Annotated[str, Parameter(help='The model, as in R: "y ~ a + b", or "y ~ ." for every other column.')]


@Parameter(name="*", group="Model")
@dataclass(frozen=True, kw_only=True)
class ModelOptions:
    prior: str = "jzs"
    """The prior on slopes, such as 'jzs(r=0.5)'."""

    def arguments(self) -> dict[str, Any]:
        return {"prior": self.prior}


@Parameter(name="*", group="Model space")
@dataclass(frozen=True, kw_only=True)
class SpaceOptions:
    model_prior: str = "beta_binomial(1, 1)"
    """The prior on models: uniform, 'bernoulli(0.2)' or 'beta_binomial(1, 1)'."""
    top: int = 1000
    """How many of the best models to keep."""
    method: Literal["auto", "enumerate"] = "auto"
    """How to go through the models."""


@Parameter(name="*", group="Output")
@dataclass(frozen=True, kw_only=True)
class Output:
    json: bool = False
    """Print the whole result as JSON."""

    def show(self, result: Any) -> None:
        print(json.dumps(result.to_dict(), allow_nan=False) if self.json else result)
