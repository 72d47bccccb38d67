"""The evidence for inequalities on a model's coefficients."""

import math
from typing import Any

from zellner.display.document import Grid, Heading, Piece
from zellner.display.numbers import from_log, number
from zellner.evidence.hypothesis import Estimate, Odds
from zellner.results.base import Origin
from zellner.results.bayes_factor import BayesFactor, Rerun


class HypothesisTest(BayesFactor):
    """`log_bf` is against the complement. `log_bf_zero` exists for one slope's sign, and is otherwise None."""

    def __init__(
        self, origin: Origin, before: Odds, after: Odds, any_sign: Estimate | None, rerun: Rerun | None
    ) -> None:
        self.hypothesis: str = origin.options["hypothesis"]
        log_bf, error = after.against(before)
        super().__init__(origin, self.hypothesis, f"not ({self.hypothesis})", log_bf, error, rerun)
        self.prior_probability, self.posterior_probability = (math.exp(o.log_probability) for o in (before, after))
        self.log_bf_unrestricted = after.log_probability - before.log_probability
        self.error_unrestricted = math.hypot(*(-math.expm1(o.log_probability) * o.error for o in (before, after)))
        self.log_bf_zero = any_sign and self.log_bf_unrestricted + any_sign.log
        self.error_zero = any_sign and math.hypot(self.error_unrestricted, any_sign.error)
        self._log_probabilities = before.log_probability, after.log_probability

    def _fields(self, robustness: bool = False) -> dict[str, Any]:
        names = ["prior_probability", "posterior_probability"]
        names += [f"{figure}_{rival}" for rival in ("unrestricted", "zero") for figure in ("log_bf", "error")]
        return super()._fields(robustness) | {name: getattr(self, name) for name in names}

    def _details(self) -> list[Piece]:
        rivals = [
            ("its complement", self.log_bf, self.error),
            ("the unrestricted model", self.log_bf_unrestricted, self.error_unrestricted),
            ("that slope being zero", self.log_bf_zero, self.error_zero),
        ]
        rows = [
            (name, from_log(log), f"{log:.4f}", number(error or 0, 2)) for name, log, error in rivals if log is not None
        ]
        before, after = map(from_log, self._log_probabilities)
        return [
            Heading(f"Within {self._model.formula}, its probability goes from {before} to {after}"),
            Grid(("against", "BF", "log BF", "standard error"), rows),
        ]
