"""One Bayes factor per term, each between two particular models."""

from itertools import compress
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd

from zellner.display.document import Grid, Heading, Piece
from zellner.display.numbers import from_log, verdict
from zellner.errors import shorten
from zellner.results.base import Origin, Result
from zellner.space.posterior import Contest

if TYPE_CHECKING:
    from matplotlib.figure import Figure

_TITLES = {
    "alone": "Each term alone (BF: Bayes factor for the model with the term, against that without it)",
    "dropped": "Each term dropped (BF: Bayes factor for the model without the term, against the full model)",
}


class TermView(Result):
    """An interaction is alone with its lower-order terms, and those are never dropped from under it."""

    _default_plot = "evidence"

    def __init__(self, origin: Origin, contest: Contest, which: str) -> None:
        super().__init__(origin)
        self.view, space = which, contest.space
        one_each = np.eye(space.terms, dtype=bool)
        if which == "alone":
            shown, baselines = np.ones(space.terms, bool), np.zeros_like(one_each)
            for term, needed in enumerate(space.needs):
                baselines[term, list(needed)] = True
            models = baselines | one_each
        else:
            self._model.require_estimable()
            shown = np.array([not higher for higher in space.needed_by])
            models, baselines = ~one_each[shown], np.ones((1, space.terms), bool)
        self._model.require_rows(contest.regression.flat + int(space.columns(models).sum(axis=1).max()))
        these, those = contest.listing(models), contest.listing(baselines)
        names = pd.Index(compress((term.label for term in self._model.free), shown), name="term")
        table = pd.DataFrame({"r2": self._model.r2(these.unexplained), "log_bf": these.log_bf - those.log_bf}, names)
        self.terms = table.sort_values("log_bf", ascending=False)

    def _fields(self) -> dict[str, Any]:
        return super()._fields() | {"view": self.view, "terms": self.terms}

    def _pieces(self) -> list[Piece]:
        rows = [(term, f"{r2:.3f}", from_log(log_bf), verdict(log_bf)) for term, r2, log_bf in self.terms.itertuples()]
        return [
            Heading(shorten(self.formula, 200)),
            *self._about(),
            Heading(_TITLES[self.view]),
            Grid(("term", "R2", "BF", "evidence"), rows, words=(0, 3)),
        ]

    def _plot_evidence(self) -> "Figure":
        from zellner.display.plots.evidence import bayes_factors

        shown = self.terms.log_bf.iloc[:40] if self.view == "alone" else self.terms.log_bf.iloc[-40:]
        caption = "Bayes factor for the term alone" if self.view == "alone" else "Bayes factor for dropping the term"
        return bayes_factors(list(shown.index), shown.to_numpy(), np.zeros(len(shown)), caption)
