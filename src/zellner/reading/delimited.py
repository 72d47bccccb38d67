"""CSV and its kin, cut into blocks that pandas parses on several threads."""

import csv
import io
import re
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import replace
from functools import partial
from itertools import islice
from typing import Any

import pandas as pd

from zellner.errors import DataError, counted, quoted
from zellner.reading import totals
from zellner.reading.cells import Typist
from zellner.reading.chunks import Chunk, chunks, count, opening
from zellner.reading.layout import Layout, records
from zellner.reading.options import SEPARATORS, ReadOptions
from zellner.reading.spellings import NO_NUMBER
from zellner.reading.streams import TextFile
from zellner.reading.table import Block, Labels, Part, Request, Table, missing

_FOOTER = "Left out as a footer:"
_USUAL_GAPS = {spelling for word in NO_NUMBER for spelling in (word, word.upper(), word.title())} | {"NaN"}
_COMMONEST_GAPS = {"", "NA", "NaN"}  # Beside a text column, pandas prepares each spelling anew for every other column.


class DelimitedTable(Table):
    def __init__(self, file: TextFile, options: ReadOptions) -> None:
        self._file, self._options = file, options
        text = opening(file)
        if "\0" in text:
            raise DataError(
                f"{quoted(file.label)} is not plain text. Give it its format's suffix, or set its encoding."
            )
        self._layout = layout = Layout.of(text, options, file.label)
        self.names, self.notes = list(layout.places), []
        # R quotes every label but a missing one, which settles what NA means among codes such as NY.
        bare_na = ("NA",) * ('"NA"' not in text and re.search('"[A-Z]{2,5}"', text.partition("\n")[2]) is not None)
        self._typist = Typist(replace(options, missing=options.missing + bare_na), layout.decimal, self.notes)
        self._rows_from_totals = 0
        self._gaps = _COMMONEST_GAPS
        self._last_head: tuple[Request, Chunk, Block] | None = None
        separator = {mark: name for name, mark in SEPARATORS.items()}.get(layout.sep, layout.sep)
        form = [f"{separator}-separated"] * (layout.sep != "," and layout.width > 1)
        form += [f"encoding {file.encoding.replace('_', '-')}"] * (file.encoding != "utf_8")
        self.inferred = form + layout.inferred

    def parts(self, request: Request) -> Iterator[Part]:
        for chunk in chunks(self._file, self._layout.sep, self._layout.header.next_line):
            yield partial(self._head if chunk.first else self._load, chunk, request)

    def load(self) -> list[Block]:
        """Given a path, pandas is faster still. It can be trusted if it finds a number in every cell."""
        layout, head = self._layout, self.head(request := Request(tuple(self.names)))
        plain = (
            layout.decimal
            and not self._options.missing
            and self._options.footer is None
            and not self._rows_from_totals
            and layout.header.next_line == 2
        )
        if plain and not any(isinstance(each, Labels) or missing(each).any() for each in head.columns.values()):
            with suppress(ValueError, OSError, EOFError):
                form: dict[str, Any] = {"sep": layout.sep, "decimal": layout.decimal, "encoding": self._file.encoding}
                frame = pd.read_csv(self._file.path, header=None, skiprows=1, dtype=float, na_filter=False, **form)
                if frame.shape[1] == layout.width == len(self.names):
                    values = frame.to_numpy()
                    values.flags.writeable = True  # pandas guards a frame that no one else holds.
                    block = Block(dict(zip(request.names, values.T, strict=True)), len(frame))
                    if not totals.ends_outsized(block):
                        return [block]
        return super().load()

    def _head(self, chunk: Chunk, request: Request) -> Block:
        """Every pass starts with it, and most files have no more."""
        if self._last_head is None or self._last_head[:2] != (request, chunk):
            self._last_head = request, chunk, self._load(chunk, request)
        return self._last_head[2]

    def _load(self, chunk: Chunk, request: Request) -> Block:
        block = self._load_rows(chunk, request)
        if not chunk.last or request.keep_empty_rows or self._options.footer is not None or self._rows_from_totals:
            return block
        if not chunk.first and totals.ends_outsized(block):
            raise DataError(
                f"One of the last rows of {quoted(self._file.label)} dwarfs the rest, as totals would. "
                "Set footer to the number of rows to leave out at the end, or to 0 if they are all data."
            )
        self._rows_from_totals = totals.rows_from_totals(block) if chunk.first else 0
        return self._load_rows(chunk, request) if self._rows_from_totals else block

    def _load_rows(self, chunk: Chunk, request: Request) -> Block:
        if b"\0" in chunk.data:
            line = chunk.line + chunk.data.count(b"\n", 0, chunk.data.index(b"\0"))
            raise DataError(f"Line {line:,} of {quoted(self._file.label)} holds bytes that are not text. Remove them.")
        if chunk.last:
            chunk = self._without_footer(chunk, 0 if request.keep_empty_rows else None)
        elif not chunk.data.isascii():
            self._file.decode(chunk.data)
        settled = self._typist.settled.copy()
        with suppress(DataError):  # A ragged row can pass for another fault, so faults are left to the careful way.
            block = self._parse(chunk.data, chunk.first, request, int)
            if self._is_regular(chunk, block) and (request.keep_empty_rows or not self._has_empty_row(chunk, block)):
                return block
        self._typist.settled = settled
        return self._load_carefully(chunk, request)

    def _load_carefully(self, chunk: Chunk, request: Request) -> Block:
        """Row by row, with line numbers. pandas would pad a short row, and shift or cut a long one."""
        layout, tidy = self._layout, io.StringIO()
        rows = [
            row
            for row in records(self._file.decode(chunk.data), layout.sep, chunk.line)
            if row.filled or (request.keep_empty_rows and (len(row.cells) > 1 or layout.width == 1))
        ]
        csv.writer(tidy, delimiter=layout.sep, lineterminator="\n", quoting=csv.QUOTE_ALL).writerows(
            layout.fitted(row, self._file.label) if row.filled else [""] * layout.width for row in rows
        )
        return self._parse(tidy.getvalue().encode(), chunk.first, request, lambda row: rows[row].line)

    def _without_footer(self, chunk: Chunk, rows: int | None) -> Chunk:
        text = self._file.decode(chunk.data)
        footer = self._layout.footer(text, chunk.line, rows if self._options.footer is None else self._options.footer)
        if rows is None and self._rows_from_totals:
            footer = self._layout.footer(text, chunk.line, len(footer) + self._rows_from_totals)
            self.notes[:] = [note for note in self.notes if not note.startswith(_FOOTER)]
        if not footer:
            return chunk._replace(data=b"", lines=0) if text.isspace() else chunk
        start, lines = f"line {footer[0].line:,}, {quoted(footer[0].filled[0])}", footer[0].line - chunk.line
        self._typist.note(f"{_FOOTER} {counted(len(footer), 'row')} from {start}.")
        return chunk._replace(data="".join(islice(io.StringIO(text), lines)).encode(), lines=lines)

    def _is_regular(self, chunk: Chunk, block: Block) -> bool:
        """Whether each row has the right number of cells."""
        layout, data, sep = self._layout, chunk.data, self._layout.sep.encode()
        if layout.sep == " " or (
            layout.padding and len(re.findall(re.escape(sep * layout.padding) + b"\r?\n", data)) != block.rows
        ):
            return False
        last_name, last_place = next(reversed(layout.places.items()))
        none_short = (
            last_place == layout.width - 1
            and last_name in block.columns
            and not missing(block.columns[last_name]).any()
        )
        if none_short and b'"' not in data:
            return block.rows == chunk.lines and count(data, layout.sep) == block.rows * (layout.width - 1)
        skeleton = data.translate(None, bytes(set(range(256)) - set(sep + b'\n"'))).replace(b'""', b"")
        return re.sub(rb'"[^"]*"', b"", skeleton) == (sep * (layout.width - 1) + b"\n") * block.rows

    def _has_empty_row(self, chunk: Chunk, block: Block) -> bool:
        """The text is searched only if the block gives cause."""
        empty_row = rf'\n[ \t\r"{re.escape(self._layout.sep)}]*+\n'.encode()
        return all(missing(column).any() for column in block.columns.values()) and bool(
            re.search(empty_row, b"\n" + chunk.data)
        )

    def _parse(self, data: bytes, first: bool, request: Request, line_of: Callable[[int], int]) -> Block:
        typist, places = self._typist, {name: self._layout.places[name] for name in request.names}
        wordy = {place for name, place in places.items() if not typist.takes_plain_numbers(name, request)}
        gaps = self._gaps if wordy and not first else _USUAL_GAPS
        frame = self._frame(data, list(places.values()), wordy, gaps)
        if surprises := {place for place, kind in frame.dtypes.items() if kind.kind not in "fi"} - wordy:
            if gaps is _COMMONEST_GAPS:
                self._gaps = _USUAL_GAPS
                return self._parse(data, first, request, line_of)
            frame = self._frame(data, list(places.values()), wordy := wordy | surprises, gaps)
        numeric = [place for place in frame.columns if place not in wordy]
        numbers = dict(zip(numeric, frame[numeric].to_numpy(float).T, strict=True))

        def where(row: int) -> str:
            return f"line {line_of(row):,} of {quoted(self._file.label)}"

        columns = {
            name: typist.text(name, frame[place], request, first, where)
            if place in wordy
            else typist.numbers(name, numbers[place], request, first)
            for name, place in places.items()
        }
        return Block(columns, len(frame))

    def _frame(self, data: bytes, places: list[int], wordy: set[int], gaps: set[str]) -> pd.DataFrame:
        if not data:
            return pd.DataFrame(columns=places, dtype=float)
        try:
            return pd.read_csv(
                io.BytesIO(data),
                sep=self._layout.sep,
                decimal=self._layout.decimal or "\x01",  # If it is in doubt, pandas is left just the whole numbers.
                header=None,
                usecols=places or [0],
                dtype=dict.fromkeys(wordy, object) or None,
                na_values={place: gaps for place in places if place not in wordy} if wordy else gaps,
                keep_default_na=False,
                skipinitialspace=b' "' in data if b'"' in data else False,  # It slows the parser.
                skip_blank_lines=False,
                low_memory=False,
            )
        except ValueError as error:
            raise DataError(f"Cannot read {quoted(self._file.label)}; check its quotes. {error}") from None
