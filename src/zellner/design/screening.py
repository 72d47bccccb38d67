"""Decide which of the columns that `.` brings in cannot be predictors."""

import re
from collections import Counter
from dataclasses import dataclass

import numpy as np

from zellner.arrays import Floats
from zellner.design.levels import MAX_LEVELS, Tally
from zellner.reading.table import Block, Column, Dates, Labels, Request, Table, missing

_ROW_NUMBER_NAMES = re.compile(
    r"(.*[ ._-])?id|(row|obs|case|subject|participant|record)([ ._-]?(id|no|num|number|name|names))?"
    r"|(?-i:.*[a-z]I[dD])|id[ ._-]?(no|nr|num|number)|index|no\.?|nr\.?|#|unnamed: 0|\.\.\.1",
    re.IGNORECASE,
)
_DATE_NAMES = re.compile(r"(.*[ ._-])?(date|datum|timestamp)([ ._-].*)?", re.IGNORECASE)


@dataclass
class _Profile:
    filled: int
    labels: Counter[str]
    kind: str

    @property
    def objection(self) -> str:
        if not self.filled:
            return "empty"
        if self.kind:
            return self.kind
        if len(self.labels) > min(max(self.filled / 2, 4), MAX_LEVELS):
            return "row labels or free text"
        return ""


def unusable_columns(table: Table, head: Block, candidates: list[str]) -> dict[str, str]:
    """Each such column, with the reason. The first block picks out suspects, and the whole table decides."""
    profiles = {name: _profile(name, head.columns[name]) for name in candidates}
    if "X" in profiles and _is_row_names_of_r(table, head):
        profiles["X"].kind = "row numbers"
    suspects = {name: profile for name, profile in profiles.items() if profile.objection}
    doubtful = tuple(name for name, p in suspects.items() if not p.kind and len(p.labels) <= MAX_LEVELS)
    if doubtful:
        totals = {name: _Profile(0, Counter(), "") for name in doubtful}
        for found in table.map(_profiles, Request(doubtful)):
            for name, total in totals.items():
                total.filled += found[name].filled
                total.kind = total.kind or found[name].kind
                if len(total.labels) <= MAX_LEVELS:
                    total.labels.update(found[name].labels)
        suspects |= totals
    return {name: profile.objection for name, profile in suspects.items() if profile.objection}


def _is_row_names_of_r(table: Table, head: Block) -> bool:
    """`read.csv` names them X. Beside a Y, that is more likely a predictor."""
    alone = table.names[0] == "X" and len(table.names) > 2 and "Y" not in table.names
    return alone and np.array_equal(head.columns["X"], np.arange(1, head.rows + 1))  # type: ignore[arg-type]


def _profiles(block: Block) -> dict[str, _Profile]:
    return {name: _profile(name, column) for name, column in block.columns.items()}


def _profile(name: str, column: Column) -> _Profile:
    absent = missing(column)
    filled = len(absent) - int(np.count_nonzero(absent))
    if isinstance(column, Labels):
        return _Profile(filled, +Tally.of(column).counts, "dates" if isinstance(column, Dates) else "")
    return _Profile(filled, Counter(), _numeric_kind(name, column[~absent]) if filled else "")


def _numeric_kind(name: str, values: Floats) -> str:
    """Numbers are taken for something else only if their name says so too."""
    if (
        _ROW_NUMBER_NAMES.fullmatch(name)
        and np.all(values == np.rint(values))
        and len(np.unique(values)) == len(values)
    ):
        return "row numbers"
    # A spreadsheet's serial days, or digits such as 20240131.
    if _DATE_NAMES.fullmatch(name) and any(
        low < values.min() <= values.max() < high for low, high in ((1e4, 8e4), (19e6, 21e6))
    ):
        return "dates"
    return ""
