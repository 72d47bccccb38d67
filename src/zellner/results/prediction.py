"""What any fitted result can do with rows: predict new ones, and show the residuals of its own."""

from abc import abstractmethod
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd

from zellner.arrays import Floats
from zellner.design.new_rows import code_fitted_rows, code_new_rows
from zellner.errors import check_between, check_choice
from zellner.reading.sources import open_table
from zellner.results.base import Result
from zellner.samplers.predictive import Predictive

if TYPE_CHECKING:
    from matplotlib.figure import Figure


class Predicting(Result):
    @property
    @abstractmethod
    def _predictive(self) -> Predictive: ...

    def predict(self, new: Any, interval: str = "prediction", level: float = 0.95) -> pd.DataFrame:
        """The posterior mean for each new row, with an interval for a new observation or for the "mean".

        A row with a missing cell keeps its place, and gets NaN.
        """
        check_choice("interval", interval, ("prediction", "mean"))
        check_between("level", level, 0, 1)
        rows = code_new_rows(self._model, open_table(new))
        values = np.full((len(rows.usable), 3), np.nan)
        values[rows.usable] = self._predictive.predict(rows.matrix, None if interval == "mean" else rows.weights, level)
        return pd.DataFrame(values, new.index if isinstance(new, pd.DataFrame) else None, ["mean", "lower", "upper"])

    def _residuals(self) -> tuple[Floats, Floats]:
        """The fitted values, and the residuals in units of their own row's sigma."""
        _, matrix, weights = code_fitted_rows(self._model)
        fitted = matrix[:, :-1] @ self._predictive.mean
        return fitted, (matrix[:, -1] - fitted) * np.sqrt(weights) / np.median(self._predictive.sigma)

    def _plot_residuals(self) -> "Figure":
        from zellner.display.plots.rows import residuals

        return residuals(*self._residuals())
