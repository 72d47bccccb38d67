"""How the Monte Carlo estimators fared against the exact Bayes factors."""

from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd

from zellner.display.document import Grid, Heading, Piece
from zellner.display.numbers import number
from zellner.errors import counted, shorten
from zellner.results.base import Origin, Result

if TYPE_CHECKING:
    from matplotlib.figure import Figure


class Study(Result):
    """`trials` has a row for each estimate, and `methods` one for each method. Errors are in log Bayes factors."""

    _default_plot = "errors"

    def __init__(self, origin: Origin, table: pd.DataFrame) -> None:
        super().__init__(origin)
        self.trials = table[["terms", "method", "trial", "log_bf", "error", "exact"]]
        miss = table.log_bf - table.exact
        covered = miss.abs() <= 1.96 * table.error + 1e-9
        scores = pd.DataFrame({"bias": miss, "rmse": miss**2, "coverage": covered, "seconds": table.seconds})
        self.methods = scores.groupby(table.method, sort=False).mean().assign(rmse=lambda means: np.sqrt(means.rmse))

    def _fields(self) -> dict[str, Any]:
        return super()._fields() | {"methods": self.methods, "trials": self.trials}

    def _pieces(self) -> list[Piece]:
        rows = [
            (method, number(bias, 2), number(rmse, 2), f"{coverage:.1%}", f"{number(1000 * seconds, 2)} ms")
            for method, bias, rmse, coverage, seconds in self.methods.itertuples()
        ]
        size = f"{counted(self.trials.terms.nunique(), 'model')}, {counted(self.trials.trial.max() + 1, 'trial')} each"
        options = self._origin.options
        return [
            Heading(f"{shorten(self.formula, 200)}: {size}, with {options['chains']} x {options['draws']:,} draws"),
            *self._about(),
            Heading("Errors in the log Bayes factor, against quadrature"),
            Grid(("method", "bias", "RMSE", "95% intervals cover", "time per estimate"), rows),
            "savage-dickey-plain is the textbook estimator, shown for its failure; no other call uses it.",
        ]

    def _plot_errors(self) -> "Figure":
        from zellner.display.plots.evidence import estimator_errors

        shape = (-1, len(self.methods), self.trials.trial.max() + 1)
        exact, estimates = (self.trials[column].to_numpy().reshape(shape) for column in ("exact", "log_bf"))
        return estimator_errors(
            exact[:, 0, 0], dict(zip(self.methods.index, (estimates - exact).swapaxes(0, 1), strict=True))
        )
