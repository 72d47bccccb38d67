"""Tables made from other tables."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path

from zellner.arrays import Floats
from zellner.errors import DataError, OptionError, quoted
from zellner.reading.table import Block, Outcome, Part, Request, Table


class Stacked(Table):
    """Files with the same columns, in any order, one below another. Only one is open at a time."""

    def __init__(self, paths: Sequence[Path], opener: Callable[[Path], Table]) -> None:
        self._first, self._opener, self.paths = opener(paths[0]), opener, tuple(map(Path.absolute, paths))
        self.names, self.notes, self.inferred = self._first.names, self._first.notes, self._first.inferred

    def parts(self, request: Request) -> Iterator[Part]:
        yield from self._first.parts(request)
        for path in self.paths[1:]:
            table = respelt(self._opener(path), request.names)
            for name in set(request.names).difference(table.names):
                raise DataError(f"{quoted(path.name)} has no column {quoted(name)}, unlike the first file.")
            parts = table.parts(request)
            head = next(parts)()  # It settles the columns' kinds for the parts after it.
            yield partial(head.take, slice(None))
            yield from parts
            self.notes += [note for note in table.notes if note not in self.notes]


class _Derived(Table):
    def __init__(self, source: Table) -> None:
        self._source, self.names = source, source.names
        self.notes, self.inferred, self.paths = source.notes, source.inferred, source.paths
        self.read_with = source.read_with


class WithWeights(_Derived):
    """One more column, that the user holds as an array."""

    def __init__(self, source: Table, name: str, values: Floats) -> None:
        super().__init__(source)
        self.names, self._name, self._values = [*source.names, name], name, values

    def parts(self, request: Request) -> Iterator[Part]:
        rows = 0
        for block in self._source.map(
            _same, replace(request, names=tuple(n for n in request.names if n != self._name))
        ):
            values, rows = self._values[rows : rows + block.rows], rows + block.rows
            if len(values) == block.rows:
                yield partial(
                    Block, block.columns | ({self._name: values} if self._name in request.names else {}), block.rows
                )
        if rows != len(self._values):
            raise OptionError(f"There are {len(self._values):,} weights for {rows:,} rows. Give one for each row.")


def _same(block: Block) -> Block:
    return block


class _Renamed(_Derived):
    def __init__(self, source: Table, originals: Mapping[str, str]) -> None:
        super().__init__(source)
        self._originals, self._spellings = originals, {original: name for name, original in originals.items()}
        self.names = [self._spellings.get(name, name) for name in source.names]

    def parts(self, request: Request) -> Iterator[Part]:
        for part in self._source.parts(self._original(request)):
            yield partial(lambda load: _renamed(_same, self._spellings, load()), part)

    def map(self, function: Callable[[Block], Outcome], request: Request) -> Iterator[Outcome]:
        return self._source.map(partial(_renamed, function, self._spellings), self._original(request))

    def _original(self, request: Request) -> Request:
        def original(name: str) -> str:
            return self._originals.get(name, name)

        names, categorical = tuple(map(original, request.names)), frozenset(map(original, request.categorical))
        return Request(
            names, categorical, {original(name): v for name, v in request.levels.items()}, request.keep_empty_rows
        )


def _renamed(function: Callable[[Block], Outcome], spellings: Mapping[str, str], block: Block) -> Outcome:
    return function(Block({spellings.get(name, name): column for name, column in block.columns.items()}, block.rows))


def respelt(table: Table, asked: Sequence[str]) -> Table:
    """A name that matches just one column, apart from its letter case, means that column."""
    unknown, unasked = set(asked).difference(table.names), dict[str, list[str]]()
    for name in set(table.names).difference(asked) if unknown else ():
        unasked.setdefault(name.casefold(), []).append(name)
    found = {
        unasked[name.casefold()][0]: name for name in sorted(unknown) if len(unasked.get(name.casefold(), ())) == 1
    }
    return _Renamed(table, {name: original for original, name in found.items()}) if found else table
