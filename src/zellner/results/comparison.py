"""The posterior over all subsets of a formula's terms."""

from functools import cached_property
from itertools import compress
from typing import Any

import numpy as np
import pandas as pd

from zellner.display.document import Grid, Heading, Piece
from zellner.display.numbers import from_log, probability, verdict
from zellner.errors import check_choice, counted, listing, shorten
from zellner.results.base import Origin, Result
from zellner.results.term_view import TermView
from zellner.space.enumeration import Enumeration
from zellner.space.posterior import Posterior

_MODELS_SHOWN = 10
_TERMS_SHOWN = 40


class Comparison(Result):
    """Which models and terms the data support. Bayes factors are against the model with no free term."""

    def __init__(self, origin: Origin, posterior: Posterior) -> None:
        super().__init__(origin)
        self._posterior = posterior
        self._free = [term.label for term in self._model.free]
        self._always = tuple(term.label for term in self._model.always)
        self.method: str = origin.options["method"]
        self.model_prior: str = origin.options["model_prior"]
        self.model_count = posterior.count if isinstance(posterior, Enumeration) else None

    @cached_property
    def models(self) -> pd.DataFrame:
        """The most probable models, best first. Probabilities are shares of all models, listed or not."""
        top = self._posterior.top
        return pd.DataFrame(
            {
                "terms": [self._terms_of(model) for model in top.models.tolist()],
                "r2": self._model.r2(top.unexplained),
                "log_bf": top.log_bf,
                "probability": np.exp(np.minimum(top.log_weights - self._posterior.masses.total, 0.0)),
            }
        )

    @cached_property
    def terms(self) -> pd.DataFrame:
        """For each term, the probability that it belongs, and its inclusion Bayes factor over all models."""
        prior, masses = self._posterior.prior_masses, self._posterior.masses
        with np.errstate(invalid="ignore"):  # A term that no admissible model holds has no odds.
            columns = [
                prior.inclusion,
                masses.inclusion,
                self._posterior.inclusion_error,
                masses.log_odds - prior.log_odds,
            ]
        values = np.vstack([np.tile([1.0, 1.0, 0.0, np.nan], (len(self._always), 1)), np.transpose(columns)])
        index = pd.Index([*self._always, *self._free], name="term")
        return pd.DataFrame(values, index, ["prior_inclusion", "inclusion", "inclusion_error", "log_bf"])

    def view(self, which: str) -> TermView:
        """Each term "alone", or each "dropped" from the full model."""
        check_choice("The view", which, ("alone", "dropped"))
        return TermView(self._origin, self._posterior.contest, which)

    def _terms_of(self, model: list[bool]) -> tuple[str, ...]:
        return (*self._always, *compress(self._free, model))

    def _fields(self) -> dict[str, Any]:
        return super()._fields() | {"model_count": self.model_count, "models": self.models, "terms": self.terms}

    def _pieces(self) -> list[Piece]:
        return [*self._opening(), *self._models_section(), *self._terms_section()]

    def _opening(self) -> list[Piece]:
        how = f"all {counted(self.model_count, 'model')}, exactly" if self.model_count else "search by MCMC"
        return [
            Heading(f"{shorten(self.formula, 200)}: {how}"),
            *self._about(f"{self.prior} on slopes, {self.model_prior} on models"),
        ]

    @property
    def _null_name(self) -> str:
        return "the forced terms alone" if self._always else "the intercept alone"

    def _models_section(self) -> list[Piece]:
        rows = [
            (
                " + ".join(model.terms[len(self._always) :]) or f"({self._null_name})",
                probability(model.probability),
                from_log(model.log_bf),
                from_log(model.log_bf - self.models.log_bf[0]),
                f"{model.r2:.3f}",
            )
            for model in self.models.head(_MODELS_SHOWN).itertuples()
        ]
        return [
            Heading(f"Best models (BF: Bayes factor for the model, against {self._null_name})"),
            Grid(("model", "probability", "BF", "BF vs first", "R2"), rows),
        ]

    def _terms_section(self) -> list[Piece]:
        free = self.terms.iloc[len(self._always) :].sort_values("inclusion", ascending=False, kind="stable")
        rows = [
            (term, probability(prior), probability(inclusion), from_log(log_bf), verdict(log_bf))
            for term, prior, inclusion, _, log_bf in free.head(_TERMS_SHOWN).itertuples()
        ]
        rest = [f"{counted(len(free) - len(rows), 'less probable term')} not shown."] * (len(free) > len(rows))
        likely = listing(free.index[free.inclusion > 0.5]) or "none"
        return [
            Heading("Terms (BF: Bayes factor for including the term)"),
            Grid(("term", "prior", "posterior", "BF", "evidence"), rows, words=(0, 4)),
            *rest,
            f"More likely in than out: {likely}.",
        ]
