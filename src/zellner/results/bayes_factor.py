"""The evidence for one model against another."""

from typing import TYPE_CHECKING, Any

import numpy as np

from zellner.display.document import Heading, Piece
from zellner.display.numbers import from_log, strength
from zellner.errors import shorten
from zellner.results.base import Origin, Result

if TYPE_CHECKING:
    from matplotlib.figure import Figure


class BayesFactor(Result):
    """`log_bf` is the natural log of the evidence for `numerator` over `denominator`; `error` is its SE."""

    _default_plot = "evidence"

    def __init__(self, origin: Origin, numerator: str, denominator: str, log_bf: float, error: float) -> None:
        super().__init__(origin)
        self.numerator, self.denominator = numerator, denominator
        self.log_bf, self.error = float(log_bf), float(error)
        self.method: str = origin.options["method"]

    @property
    def favours(self) -> str:
        return self.numerator if self.log_bf >= 0 else self.denominator

    def _fields(self) -> dict[str, Any]:
        return super()._fields() | {
            name: getattr(self, name) for name in ("numerator", "denominator", "log_bf", "error", "favours")
        }

    def _pieces(self) -> list[Piece]:
        error = "exact" if self.error == 0 else f"standard error {self.error:.2g}"
        return [
            Heading(f"Bayes factor: {from_log(self.log_bf)} (log {self.log_bf:.4f}; {self.method}, {error})"),
            f"  for      {shorten(self.numerator, 300)}",
            f"  against  {shorten(self.denominator, 300)}",
            f"The data favour {shorten(self.favours, 300)} by {from_log(abs(self.log_bf))} to 1: "
            f"{strength(self.log_bf)} evidence.",
            *self._about(self.prior),
        ]

    def _plot_evidence(self) -> "Figure":
        from zellner.display.plots.canvas import text
        from zellner.display.plots.evidence import bayes_factors

        caption = f"Bayes factor against {text(self.denominator, 50)}"
        return bayes_factors([self.numerator], np.array([self.log_bf]), np.array([self.error]), caption)
