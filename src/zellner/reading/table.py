"""The one shape that every source of data takes: a table that is read a block of rows at a time."""

import re
from abc import ABC, abstractmethod
from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import chain
from pathlib import Path
from typing import Any, TypeVar

import numpy as np

from zellner.arrays import Bools, Floats, Ints
from zellner.errors import DataError, quoted
from zellner.runtime.tasks import run_tasks

MAX_COLUMNS = 50_000

Outcome = TypeVar("Outcome")


@dataclass(frozen=True)
class Labels:
    """A column of categories. A missing cell has code -1."""

    codes: Ints
    levels: tuple[str, ...]
    declared_order: bool = False

    def __getitem__(self, rows: Any) -> "Labels":
        return Labels(self.codes[rows], self.levels, self.declared_order)


@dataclass(frozen=True)
class Dates(Labels):
    """Dates or times, as they were written. A formula can use them only through `factor`."""

    def __getitem__(self, rows: Any) -> "Dates":
        return Dates(self.codes[rows], self.levels)


Column = Floats | Labels


def missing(column: Column) -> Bools:
    return column.codes < 0 if isinstance(column, Labels) else np.isnan(column)


@dataclass(frozen=True)
class Block:
    columns: dict[str, Column]
    rows: int

    def take(self, rows: slice | Bools) -> "Block":
        count = len(range(self.rows)[rows]) if isinstance(rows, slice) else int(rows.sum())
        return Block({name: column[rows] for name, column in self.columns.items()}, count)


@dataclass(frozen=True)
class Request:
    """The columns to read. Those in `categorical` may mix numbers and words; those in `levels` are known factors."""

    names: tuple[str, ...]
    categorical: frozenset[str] = frozenset()
    levels: Mapping[str, tuple[str, ...]] = field(default_factory=dict)
    keep_empty_rows: bool = False


Part = Callable[[], Block]


class Table(ABC):
    """`inferred` lists what was worked out about a file's form. `notes` may grow as its rows are read."""

    names: list[str]
    notes: list[str]
    inferred: Sequence[str] = ()
    paths: tuple[Path, ...] = ()
    read_with: Mapping[str, Any] | None = None  # The options given, if the rows come straight from `paths`.

    @abstractmethod
    def parts(self, request: Request) -> Iterator[Part]:
        """At least one function that loads a block. The first is called alone, and the rest on several threads."""

    def head(self, request: Request) -> Block:
        return next(self.parts(request))()

    def map(self, function: Callable[[Block], Outcome], request: Request) -> Iterator[Outcome]:
        parts = self.parts(request)
        head = next(parts)()
        return run_tasks(lambda part: function(part()), chain([lambda: head], parts))

    def load(self) -> list[Block]:
        """Every row of every column."""
        return list(self.map(lambda block: block, Request(tuple(self.names))))

    def remarks(self) -> list[str]:
        return [f"Read as: {'; '.join(self.inferred)}."] * bool(self.inferred) + self.notes


def check_names(names: Sequence[str], where: str) -> None:
    if len(names) > MAX_COLUMNS:
        raise DataError(f"There are {len(names):,} columns in {where}, past the limit of {MAX_COLUMNS:,}.")
    places: dict[str, int] = {}
    for place, name in enumerate(names, 1):
        if name and places.setdefault(name, place) != place:
            raise DataError(
                f"In {where}, columns {places[name]} and {place} are both named {quoted(name)}. Rename one."
            )


def sorted_levels(levels: Collection[str]) -> list[str]:
    """Numbers by value, and words as in a dictionary."""
    numeric = all(re.fullmatch(r"-?[0-9]+(\.[0-9]+)?(e[-+][0-9]+)?", text) for text in levels)
    return sorted(levels, key=lambda text: (float(text) if numeric else 0.0, text.casefold(), text))
