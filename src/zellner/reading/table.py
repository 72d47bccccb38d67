"""The one shape that every source of data takes: a table that is read a block of rows at a time."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial
from itertools import chain
from pathlib import Path
from typing import Any, TypeVar

import numpy as np

from zellner.arrays import Bools, Floats, Ints
from zellner.runtime.tasks import run_tasks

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
    """The columns to read. Those in `categorical` may mix numbers and words."""

    names: tuple[str, ...]
    categorical: frozenset[str] = frozenset()


Part = Callable[[], Block]


class Table(ABC):
    names: list[str]
    notes: list[str]
    paths: tuple[Path, ...] = ()

    @abstractmethod
    def parts(self, request: Request) -> Iterator[Part]:
        """At least one function that loads a block. They are called on several threads."""

    def head(self, request: Request) -> Block:
        return next(self.parts(request))()

    def map(self, function: Callable[[Block], Outcome], request: Request) -> Iterator[Outcome]:
        return run_tasks(partial(_apply, function), self.parts(request))


def _apply(function: Callable[[Block], Outcome], part: Part) -> Outcome:
    return function(part())


def slices(block: Block, cells: int) -> Iterator[Block]:
    height = max(cells // max(len(block.columns), 1), 1)
    for start in chain([0], range(height, block.rows, height)):
        yield block if block.rows <= height else block.take(slice(start, start + height))
