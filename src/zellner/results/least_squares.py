"""The classical fit, to set beside the posterior."""

import math
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from scipy import special

from zellner.arrays import Floats, column_norms
from zellner.design.model import Model
from zellner.display.document import Grid, Heading, Piece, to_text
from zellner.display.numbers import number


@dataclass(frozen=True, repr=False)
class LeastSquares:
    """As R's `summary(lm(...))`. Without an intercept, R^2 and F are against the model that predicts zero."""

    coefficients: pd.DataFrame
    residual_se: float
    residual_df: int
    r2: float
    adjusted_r2: float
    f: float
    f_p: float

    @classmethod
    def of(cls, model: Model) -> "LeastSquares | None":
        """None if the rows cannot determine the coefficients."""
        if model.saturated or model.dependent_sets:
            return None
        factor, rows, count = model.regression.square, model.regression.rows, len(model.coefficients)
        inverse, spare, slopes = np.linalg.inv(factor[:-1, :-1]), rows - count, count - model.intercept
        residual_se = abs(factor[-1, -1]) / math.sqrt(spare)
        estimate, error = inverse @ factor[:-1, -1], residual_se * column_norms(inverse.T)
        t = estimate / error
        table = {"estimate": estimate, "standard_error": error, "t": t, "p": 2 * special.stdtr(spare, -np.abs(t))}
        unexplained = (factor[-1, -1] / math.hypot(*factor[model.intercept :, -1])) ** 2
        f = (1 / unexplained - 1) * spare / slopes if slopes else math.nan
        adjusted = 1 - unexplained * (rows - model.intercept) / spare
        frame = pd.DataFrame(table, pd.Index(model.coefficients, name="coefficient"))
        return cls(frame, residual_se, spare, 1 - unexplained, adjusted, f, float(special.fdtrc(slopes, spare, f)))

    def profile(self, name: str, log_weights: float) -> tuple[Floats, Floats]:
        """Values of one parameter, and at each the log-likelihood maximised over all the others."""
        rows, steps = self.residual_df + len(self.coefficients), np.linspace(-4, 4, 201)
        best_sigma = self.residual_se * math.sqrt(self.residual_df / rows)
        peak = log_weights / 2 - rows * (math.log(best_sigma) + (1 + math.log(2 * math.pi)) / 2)
        if name == "sigma":
            log_ratio = steps / math.sqrt(2 * rows)
            return best_sigma * np.exp(log_ratio), peak - rows * (log_ratio + np.expm1(-2 * log_ratio) / 2)
        estimate, error = self.coefficients.loc[name, ["estimate", "standard_error"]]
        return estimate + error * steps, peak - rows / 2 * np.log1p(steps**2 / self.residual_df)

    def to_dict(self) -> dict[str, Any]:
        return dict(vars(self))

    def pieces(self) -> list[Piece]:
        rows = [
            (name, number(estimate, 5), number(error), number(t, 3), number(p, 2) if p > 1e-300 else "<1e-300")
            for name, estimate, error, t, p in self.coefficients.itertuples()
        ]
        test = "" if math.isnan(self.f) else f"; F {number(self.f)} (p {number(self.f_p, 2)})"
        return [
            Heading("Least squares"),
            Grid(("coefficient", "estimate", "SE", "t", "p"), rows),
            f"Residual SE {number(self.residual_se, 3)} on {self.residual_df:,} degrees of freedom; "
            f"R2 {self.r2:.4f}, adjusted {self.adjusted_r2:.4f}{test}.",
        ]

    def __repr__(self) -> str:
        return to_text(self.pieces())
