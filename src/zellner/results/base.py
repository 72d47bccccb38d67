"""What every result has: where it came from, and ways to print and export itself."""

import math
from abc import ABC, abstractmethod
from collections.abc import Mapping
from dataclasses import dataclass
from inspect import signature
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd

from zellner.design import variables
from zellner.design.model import Model
from zellner.display.document import Piece, to_text
from zellner.display.files import Destination, check_destination, check_text_suffix, write_csv, write_text
from zellner.errors import OptionError, check_choice, listing, quoted
from zellner.results.invocation import Invocation

if TYPE_CHECKING:
    from matplotlib.figure import Figure


@dataclass(frozen=True)
class Origin:
    """`options` are the call's arguments as text or numbers, enough to repeat it."""

    formula: str
    model: Model
    options: Mapping[str, Any]
    notes: tuple[str, ...] = ()


class Presentable(ABC):
    """Prints, plots and exports itself. Each method named `_plot_KIND` is a kind of plot."""

    _default_plot: str
    _inputs: tuple[Path, ...] = ()

    @abstractmethod
    def _pieces(self) -> list[Piece]: ...

    @abstractmethod
    def _fields(self) -> dict[str, Any]: ...

    def to_dict(self, **options: Any) -> dict[str, Any]:
        """Plain values that are strict JSON. Each table is a list of rows; a non-finite number is None."""
        return plain(self._fields(**options))

    def to_text(self, **options: Any) -> str:
        return to_text(self._pieces(**options))

    def __repr__(self) -> str:
        return self.to_text()

    def _repr_html_(self) -> str:
        from zellner.display.html import fragment

        return fragment(self._pieces())

    def tables(self, **options: Any) -> dict[str, pd.DataFrame]:
        """The tables of `to_dict`, flat and at full precision. A result that has none gives its figures as one row."""
        fields = self._fields(**options)
        fields["ols"] = (fields.get("ols") or {}).get("coefficients")
        found = {name: _flat(value) for name, value in fields.items() if isinstance(value, pd.DataFrame)}
        return found or {
            "result": pd.DataFrame([{k: v for k, v in fields.items() if isinstance(v, str | int | float)}])
        }

    def export(self, path: Destination, table: str | None = None, **options: Any) -> None:
        """Write what prints as Markdown (.md) or LaTeX (.tex); or one of `tables`, by default the first, as .csv."""
        from zellner.display.markup import to_latex, to_markdown

        suffix = Path(path).suffix.lower()
        check_choice("The suffix of an export", suffix, (".csv", ".md", ".tex"))
        if suffix == ".csv":
            tables = self.tables(**options)
            check_choice("The table", table := table or next(iter(tables)), tables)
            return write_csv(tables[table], path, self._inputs)
        if table is not None:
            raise OptionError("Markdown and LaTeX hold every table. Leave out the table's name, or export to .csv.")
        return write_text((to_markdown if suffix == ".md" else to_latex)(self._pieces(**options)), path, self._inputs)

    def plot(self, kind: str | None = None, *, path: Destination | None = None, **options: Any) -> "Figure":
        """Return a matplotlib figure, and save it too if given a path. The class lists its kinds of plot."""
        from zellner.display.plots.canvas import save

        kind = self._default_plot if kind is None else kind
        check_choice("The kind of plot", kind, [name[6:] for name in dir(type(self)) if name.startswith("_plot_")])
        draw = getattr(self, f"_plot_{kind}")
        for name in options.keys() - signature(draw).parameters.keys():
            raise OptionError(f"The {kind} plot has no option {quoted(name)}.")
        figure = draw(**options)
        if path is not None:
            save(figure, path, self._inputs)
        return figure


class Result(Presentable):
    """What is known of any analysis of a table: its priors, its rows and its seed."""

    _invocation: Invocation
    _report_kind = ""

    def __init__(self, origin: Origin) -> None:
        self._origin, self._model = origin, origin.model
        dataset = origin.model.dataset
        self._inputs = dataset.rows.table.paths
        self.formula = origin.formula
        self.prior: str = origin.options["prior"]
        self.seed: int | None = origin.options.get("seed")
        self.rows_used = dataset.summary.rows
        self.rows_dropped = dataset.rows_read - dataset.summary.rows
        self.missing = dict(dataset.missing.most_common())
        self.notes = list(dict.fromkeys([*dataset.notes, *origin.model.notes, *origin.notes]))
        self.reference_levels = {variables.label(v): levels.names[0] for v, levels in dataset.coding.levels.items()}

    def report(self, path: Destination) -> None:
        """Write one HTML page that needs no network: findings, tables, plots, methods, and how to reproduce it."""
        from zellner.results.reports.page import write_report

        check_destination(path, self._inputs)
        check_text_suffix(path, ".html")
        write_report(self, path)

    def origin(self) -> dict[str, Any]:
        """The formula, options, rows and seed behind this result."""
        shared = ("rows_used", "rows_dropped", "missing", "reference_levels", "notes", "seed")
        return {"formula": self.formula, **self._origin.options, **{name: getattr(self, name) for name in shared}}

    def about(self) -> str:
        """The same, as text."""
        return to_text([self.formula, *self._about()])

    def _fields(self) -> dict[str, Any]:
        return self.origin()

    @property
    def _priors(self) -> str:
        on_models = self._origin.options.get("model_prior")
        return f"{self.prior} on slopes, {on_models} on models" if on_models else self.prior or "flat"

    @property
    def _why_dropped(self) -> str:
        return "missing values" + " or a weight of zero" * (self._model.dataset.rows.weights in self.missing)

    def _about(self) -> list[Piece]:
        gaps = listing(f"{name} {count:,}" for name, count in self.missing.items())
        rows = f"Rows: {self.rows_used:,} used, {self.rows_dropped:,} dropped" + (f" (missing: {gaps})" if gaps else "")
        if self._model.dataset.rows.weights is not None:
            rows += f", weighted by {self._model.dataset.rows.weights}"
        lines = [f"Priors: {self._priors}.", f"{rows}. Seed: {'none needed' if self.seed is None else self.seed}."]
        if self._model.always:
            kind = "under the same prior as the slopes" if self._model.shared else "with a flat prior"
            lines.append(f"In every model, {kind}: {listing(term.label for term in self._model.always)}.")
        if self.reference_levels:
            levels = listing(f"{name} = {level}" for name, level in self.reference_levels.items())
            lines.append(f"Reference level{'s' * (len(self.reference_levels) > 1)}: {levels}.")
        return [*lines, *(f"Note: {note}" for note in self.notes)]


def _unindexed(table: pd.DataFrame) -> pd.DataFrame:
    return table.rename(columns={table.index.name: f"`{table.index.name}`"}).reset_index(drop=table.index.name is None)


def _flat(table: pd.DataFrame) -> pd.DataFrame:
    flat = _unindexed(table)
    return flat.assign(terms=flat.terms.map(" + ".join)) if "terms" in flat and flat.terms.dtype == object else flat


def plain(value: Any) -> Any:
    if isinstance(value, pd.DataFrame):
        return plain(_unindexed(value).to_dict("records"))
    if isinstance(value, Mapping):
        return {str(key): plain(item) for key, item in value.items()}
    if isinstance(value, list | tuple | np.ndarray):
        return [plain(item) for item in value]
    if isinstance(value, np.generic):
        value = value.item()
    return None if isinstance(value, float) and not math.isfinite(value) else value
