"""Each command is a thin wrapper round the function of the same name."""

import sys
from typing import Literal

from cyclopts import App, Parameter

import zellner as zn
from zellner.cli.options import (
    ChainOptions,
    File,
    Formula,
    ModelOptions,
    Output,
    Repeatable,
    SamplingOptions,
    SpaceOptions,
    check_outputs,
)
from zellner.display.files import write_csv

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
    method: Literal["auto", "quadrature", "savage-dickey", "bridge"] = "auto",
    model: ModelOptions = ModelOptions(),
    chains: ChainOptions = ChainOptions(),
    output: Output = Output(),
) -> None:
    """Weigh one model against another.

    Args:
        against: The other formula. The default is the intercept-only model.
        method: auto takes quadrature, which is exact, where it exists, and else bridge sampling.
    """
    check_outputs([file], output.plot)
    output.show(zn.bayes_factor(formula, file, against=against, method=method, **model.arguments(), **vars(chains)))


@app.command
def study(
    file: File,
    formula: Formula,
    /,
    *,
    trials: int = 100,
    model: ModelOptions = ModelOptions(),
    chains: ChainOptions = ChainOptions(),
    output: Output = Output(),
) -> None:
    """Hold bridge sampling and Savage-Dickey to the exact Bayes factor, on every subset model.

    Args:
        trials: How often to repeat each estimator on each model.
    """
    check_outputs([file], output.plot)
    output.show(zn.study(formula, file, trials=trials, **model.arguments(), **vars(chains)))


@app.command
def fit(
    file: File,
    formula: Formula,
    /,
    *,
    level: float = 0.95,
    save_draws: str | None = None,
    truth: str | None = None,
    parameters: Repeatable = (),
    x: str | None = None,
    model: ModelOptions = ModelOptions(),
    sampling: SamplingOptions = SamplingOptions(),
    output: Output = Output(),
) -> None:
    """Estimate one regression. Plots: trace, prior, line, profile, residuals.

    Args:
        level: The probability in each credible interval.
        save_draws: Write the draws to this CSV file.
        truth: True values to mark on the plot, as in 'x=5, sigma=10'.
        parameters: The parameters to plot.
        x: The predictor along which the line plot runs.
    """
    from zellner.priors.text import numbers_by_name

    check_outputs([file], output.plot, save_draws)
    plot_options = {"truth": truth and numbers_by_name(truth), "parameters": parameters, "x": x}
    result = zn.fit(formula, file, **model.arguments(), **sampling.arguments())
    output.show(result, {name: value for name, value in plot_options.items() if value}, level=level)
    if save_draws is not None:
        result.to_csv(save_draws)


@app.command
def simulate(
    *,
    coefficients: str = "x1=1",
    rows: int = 100,
    sigma: float = 1.0,
    correlation: float = 0.0,
    seed: int | None = None,
    output: str | None = None,
) -> None:
    """Write a CSV table whose true coefficients are known.

    Args:
        coefficients: By name, as in 'Intercept=10, dose=0.5', or slopes in order, as in '1, 0, 0.5'.
        rows: How many rows.
        sigma: The SD of the noise.
        correlation: Between any two predictors.
        seed: The same seed gives the same table.
        output: The file to write. The default is standard output.
    """
    table = zn.simulate(coefficients, rows=rows, sigma=sigma, correlation=correlation, seed=seed)
    write_csv(table, output)
    print(f"Seed: {table.attrs['seed']}", file=sys.stderr)
