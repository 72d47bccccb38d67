"""The evidence for one model against another."""

from collections.abc import Callable, Iterable
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd

from zellner.display.document import Grid, Heading, Piece
from zellner.display.numbers import from_log, strength
from zellner.errors import OptionError, shorten
from zellner.priors.slopes import JZS, NAMED_SCALES
from zellner.results.base import Origin, Result
from zellner.results.robustness import over_scales

if TYPE_CHECKING:
    from matplotlib.figure import Figure

Rerun = Callable[[JZS], tuple[float, float]]  # The same log Bayes factor and its error, under another prior.


class BayesFactor(Result):
    """`log_bf` is the natural log of the evidence for `numerator` over `denominator`; `error` is its SE.

    Plots: "evidence" and "robustness".
    """

    _report_kind = "bayes_factor"
    _default_plot = "evidence"

    def __init__(
        self, origin: Origin, numerator: str, denominator: str, log_bf: float, error: float, rerun: Rerun | None
    ) -> None:
        super().__init__(origin)
        self._rerun = rerun
        self.numerator, self.denominator = numerator, denominator
        self.log_bf, self.error = float(log_bf), float(error)
        self.method: str = origin.options["method"]

    @property
    def favours(self) -> str:
        return self.numerator if self.log_bf >= 0 else self.denominator

    def robustness(self, scales: Iterable[float | str] | None = None) -> pd.DataFrame:
        """The log Bayes factor under the JZS prior, with a row for each r."""
        if self._rerun is None:
            raise OptionError("Robustness is a curve over the r of jzs, so it needs a prior on slopes.")
        return over_scales(self._rerun, ["log_bf", "error"], scales)

    def _fields(self, robustness: bool = False) -> dict[str, Any]:
        own = {name: getattr(self, name) for name in ("numerator", "denominator", "log_bf", "error", "favours")}
        return super()._fields() | own | ({"robustness": self.robustness()} if robustness else {})

    def _pieces(self, robustness: bool = False) -> list[Piece]:
        closing = self._robustness_section() if robustness else []
        return [*self._headline(), self._verdict, *self._about(), *self._details(), *closing]

    def _headline(self) -> list[Piece]:
        error = "exact" if self.error == 0 else f"standard error {self.error:.2g}"
        return [
            Heading(f"Bayes factor: {from_log(self.log_bf)} (log {self.log_bf:.4f}; {self.method}, {error})"),
            f"  for      {shorten(self.numerator, 300)}",
            f"  against  {shorten(self.denominator, 300)}",
        ]

    @property
    def _verdict(self) -> str:
        if self.log_bf == 0:
            return "The data favour neither."
        odds = f"{from_log(abs(self.log_bf))} to 1"
        return f"The data favour {shorten(self.favours, 300)} by {odds}: {strength(self.log_bf)} evidence."

    def _details(self) -> list[Piece]:
        return []

    def _robustness_section(self) -> list[Piece]:
        names = {scale: name for name, scale in NAMED_SCALES.items()}
        rows = [(f"{r:.3g} {names.get(r, '')}", from_log(log_bf)) for r, log_bf, _ in self.robustness().itertuples()]
        return [Heading("By the scale r of the JZS prior"), Grid(("r", "BF"), rows)]

    def _plot_robustness(self, scales: Iterable[float | str] | None = None) -> "Figure":
        from zellner.display.plots.averaging import robustness
        from zellner.display.plots.canvas import text

        table, title = self.robustness(scales), f"{text(self.numerator, 45)}  against  {text(self.denominator, 30)}"
        return robustness(table.index.to_numpy(), {"": table.log_bf.to_numpy()}, NAMED_SCALES, True, title)

    def _plot_evidence(self) -> "Figure":
        from zellner.display.plots.canvas import text
        from zellner.display.plots.evidence import bayes_factors

        caption = f"Bayes factor against {text(self.denominator, 50)}"
        return bayes_factors([self.numerator], np.array([self.log_bf]), np.array([self.error]), caption)
