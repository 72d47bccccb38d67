"""Each command is a thin wrapper round the function of the same name."""

from typing import Literal

from cyclopts import App, Parameter

import zellner as zn
from zellner.cli.options import File, Formula, ModelOptions, Output, SpaceOptions

app = App(
    name="zellner",
    help="Bayesian linear regression: which predictors matter, how much, and what to expect next.",
    version=zn.__version__,
    default_parameter=Parameter(negative=()),
    help_format="plaintext",
    suppress_keyboard_interrupt=False,
)


@app.command
def compare(
    file: File,
    formula: Formula,
    /,
    *,
    view: Literal["all", "alone", "dropped"] = "all",
    model: ModelOptions = ModelOptions(),
    space: SpaceOptions = SpaceOptions(),
    output: Output = Output(),
) -> None:
    """Rank every subset of the formula's terms, and say which terms matter.

    Args:
        view: Show all models, each term alone, or each term dropped from the full model.
    """
    result = zn.compare(formula, file, **model.arguments(), **vars(space))
    output.show(result if view == "all" else result.view(view))


@app.command
def bf(
    file: File,
    formula: Formula,
    /,
    *,
    against: str | None = None,
    model: ModelOptions = ModelOptions(),
    output: Output = Output(),
) -> None:
    """Weigh one model against another.

    Args:
        against: The other formula. The default is the intercept-only model.
    """
    output.show(zn.bayes_factor(formula, file, against=against, **model.arguments()))
