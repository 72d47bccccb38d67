"""Draws with names, and their summary."""

import warnings
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd

from zellner.arrays import Floats, column_norms
from zellner.display.document import Grid, Heading, Piece
from zellner.display.files import Destination, write_csv
from zellner.display.numbers import digits_for, number
from zellner.errors import ConvergenceWarning, check_between, check_choice, counted
from zellner.results.base import Presentable
from zellner.samplers import diagnostics
from zellner.samplers.diagnostics import Diagnostics

if TYPE_CHECKING:
    from matplotlib.figure import Figure

_PLOTTED = 12


@dataclass(frozen=True)
class Sampled:
    """`values` is by parameter, chain and draw. Independent draws have no `warmup`."""

    names: Sequence[str]
    values: Floats
    acceptance: float = 1.0
    warmup: int | None = None
    thin: int = 1
    diagnostics: Diagnostics | None = None


class Draws(Presentable):
    """`draws` maps each parameter to an array by chain and draw."""

    _default_plot = "trace"

    def __init__(self, sampled: Sampled, seed: int | None) -> None:
        self._sampled, self.seed = sampled, seed
        self.draws = dict(zip(sampled.names, sampled.values, strict=True))
        self.acceptance = sampled.acceptance
        self.sampler = "direct" if sampled.warmup is None else "metropolis"

    @property
    def converged(self) -> bool:
        return not self._warning

    def summary(self, level: float = 0.95) -> pd.DataFrame:
        """Each parameter's posterior, with its central credible interval. Warns if the chains have not converged."""
        if self._warning:
            warnings.warn(self._warning, ConvergenceWarning, stacklevel=2)
        return self._summary(level)

    def to_array(self) -> Floats:
        """By chain, draw and parameter, as `zellner.bridge` takes them."""
        return np.moveaxis(self._sampled.values, 0, 2).copy()

    def to_frame(self) -> pd.DataFrame:
        """One row for each draw."""
        chain, draw = np.indices(self._sampled.values.shape[1:]).reshape(2, -1)
        places = {f".{name}" if name in self.draws else name: at for name, at in (("chain", chain), ("draw", draw))}
        return pd.DataFrame(places | {name: values.ravel() for name, values in self.draws.items()})

    def to_csv(self, path: Destination) -> None:
        write_csv(self.to_frame(), path, self._inputs)

    @cached_property
    def _diagnostics(self) -> Diagnostics:
        return self._sampled.diagnostics or diagnostics.diagnose(self._sampled.values)

    @cached_property
    def _warning(self) -> str:
        if self.sampler == "direct":
            return ""
        faults = self._diagnostics.faults(list(self.draws), diagnostics.MIN_ESS_OF_SET_DRAWS)
        return faults and f"The chains have NOT CONVERGED: {faults}. Take more draws, or leave draws unset."

    def _summary(self, level: float) -> pd.DataFrame:
        tail = (1 - check_between("level", level, 0, 1)) / 2
        values = self._sampled.values.reshape(len(self.draws), -1)
        median, lower, upper = np.quantile(np.sort(values), [0.5, tail, 1 - tail], axis=1)
        mean = values.mean(axis=1)
        sd = column_norms((values - mean[:, None]).T) / np.sqrt(max(values.shape[1] - 1, 1))
        table = {
            "mean": mean,
            "median": median,
            "sd": sd,
            "lower": lower,
            "upper": upper,
            **self._diagnostics._asdict(),
        }
        return pd.DataFrame(table, pd.Index(list(self.draws), name="parameter"))

    def _fields(self, level: float = 0.95) -> dict[str, Any]:
        _, chains, draws = self._sampled.values.shape
        how = {"sampler": self.sampler, "chains": chains, "draws": draws, "warmup": self._sampled.warmup}
        checks = {"thin": self._sampled.thin, "acceptance": self.acceptance, "converged": self.converged}
        return {**how, **checks, "seed": self.seed, "level": level, "summary": self._summary(level)}

    def _pieces(self, level: float = 0.95) -> list[Piece]:
        return [
            *filter(None, [self._warning]),
            Heading(self._how),
            f"Seed: {self.seed}.",
            *self._posterior_section(level),
        ]

    @property
    def _how(self) -> str:
        (_, chains, draws), warmup, thin = self._sampled.values.shape, self._sampled.warmup, self._sampled.thin
        if warmup is None:
            return f"{chains} x {draws:,} independent draws"
        spacing = f", {thin} steps apart," * (thin > 1)
        return (
            f"Metropolis-Hastings, {counted(chains, 'chain')} of {draws:,} draws{spacing} "
            f"after {warmup:,} warm-up; acceptance {self.acceptance:.2f}"
        )

    def _posterior_section(self, level: float) -> list[Piece]:
        rows = [
            (
                name,
                *(number(value, digits_for(mean, sd)) for value in (mean, median)),
                number(sd),
                *(number(value, digits_for(mean, sd)) for value in (lower, upper)),
                number(mcse, 2),
                *(f"{ess:,.0f}" for ess in (bulk, tail)),
                f"{rhat:.3f}",
            )
            for name, mean, median, sd, lower, upper, mcse, bulk, tail, rhat in self._summary(level).itertuples()
        ]
        headers = ("parameter", "mean", "median", "sd", "lower", "upper", "MCSE", "ESS bulk", "ESS tail", "R-hat")
        return [Heading(f"Posterior, with {100 * level:g}% credible intervals"), Grid(headers, rows)]

    def _chosen(self, parameters: str | Sequence[str] | None) -> dict[str, Floats]:
        """By default, as many as fit on a page: the first ones, and the last two."""
        names = list(self.draws)
        if parameters is None:
            parameters = names if len(names) <= _PLOTTED else names[: _PLOTTED - 2] + names[-2:]
        for name in [parameters] if isinstance(parameters, str) else parameters:
            check_choice("A parameter", name, names)
        return {name: self.draws[name] for name in ([parameters] if isinstance(parameters, str) else parameters)}

    def _plot_trace(
        self, parameters: str | Sequence[str] | None = None, truth: Mapping[str, float] | None = None
    ) -> "Figure":
        from zellner.display.plots.draws import traces

        self._chosen(list(truth or ()))
        return traces(self._chosen(parameters), truth or {})
