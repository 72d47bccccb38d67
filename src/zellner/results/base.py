"""What every result has: where it came from, and ways to print and export itself."""

import math
from abc import ABC, abstractmethod
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from zellner.design import variables
from zellner.design.model import Model
from zellner.display.document import Piece, to_text
from zellner.errors import listing


@dataclass(frozen=True)
class Origin:
    """`options` are the call's arguments as text or numbers, enough to repeat it."""

    formula: str
    model: Model
    options: Mapping[str, Any]
    notes: tuple[str, ...] = ()


class Result(ABC):
    def __init__(self, origin: Origin) -> None:
        self._origin, self._model = origin, origin.model
        dataset = origin.model.dataset
        self.formula = origin.formula
        self.prior: str = origin.options["prior"]
        self.seed: int | None = origin.options.get("seed")
        self.rows_used = dataset.summary.rows
        self.rows_dropped = dataset.rows_read - dataset.summary.rows
        self.missing = dict(dataset.missing.most_common())
        self.notes = list(dict.fromkeys([*dataset.notes, *origin.model.notes, *origin.notes]))
        self.reference_levels = {variables.label(v): levels.names[0] for v, levels in dataset.coding.levels.items()}

    @abstractmethod
    def _pieces(self) -> list[Piece]: ...

    @abstractmethod
    def _fields(self) -> dict[str, Any]: ...

    def to_dict(self) -> dict[str, Any]:
        """Plain values that are strict JSON. Each table is a list of rows; a non-finite number is None."""
        shared = ("rows_used", "rows_dropped", "missing", "reference_levels", "notes", "seed")
        about = {name: getattr(self, name) for name in shared}
        return plain({"formula": self.formula, **self._origin.options, **about, **self._fields()})

    def __repr__(self) -> str:
        return to_text(self._pieces())

    def _about(self, priors: str) -> list[Piece]:
        gaps = listing(f"{name} {count:,}" for name, count in self.missing.items())
        rows = f"Rows: {self.rows_used:,} used, {self.rows_dropped:,} dropped" + (f" (missing: {gaps})" if gaps else "")
        if self._model.dataset.rows.weights is not None:
            rows += f", weighted by {self._model.dataset.rows.weights}"
        lines = [f"Priors: {priors}.", f"{rows}. Seed: {'none needed' if self.seed is None else self.seed}."]
        if self._model.always:
            kind = "under the same prior as the slopes" if self._model.shared else "with a flat prior"
            lines.append(f"In every model, {kind}: {listing(term.label for term in self._model.always)}.")
        if self.reference_levels:
            levels = listing(f"{name} = {level}" for name, level in self.reference_levels.items())
            lines.append(f"Reference level{'s' * (len(self.reference_levels) > 1)}: {levels}.")
        return [*lines, *(f"Note: {note}" for note in self.notes)]


def plain(value: Any) -> Any:
    if isinstance(value, pd.DataFrame):
        return plain(value.reset_index(drop=value.index.name is None).to_dict("records"))
    if isinstance(value, Mapping):
        return {str(key): plain(item) for key, item in value.items()}
    if isinstance(value, list | tuple | np.ndarray):
        return [plain(item) for item in value]
    if isinstance(value, np.generic):
        value = value.item()
    return None if isinstance(value, float) and not math.isfinite(value) else value
