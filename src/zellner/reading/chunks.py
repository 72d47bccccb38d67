"""Cut a text file into chunks of whole rows."""

import re
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from zellner.errors import DataError, quoted
from zellner.reading.streams import Lines, TextFile

MAX_ROW_BYTES = 2**24
_OPENING_BYTES = 2**20
_HEAD_BYTES = 2**18
_CHUNK_BYTES = 2**22


class Chunk(NamedTuple):
    data: bytes
    line: int
    lines: int
    first: bool
    last: bool


def opening(file: TextFile) -> str:
    with file.open() as stream:
        return file.decode(stream.read(_OPENING_BYTES) + _rest_of_line(stream, file)).removeprefix("\ufeff")


def chunks(file: TextFile, sep: str, line: int) -> Iterator[Chunk]:
    """From `line` on. A file of less than one full chunk comes whole."""
    with file.open() as stream:
        for _ in range(line - 1):
            _rest_of_line(stream, file)
        data, first = _whole_rows(stream, file, sep, _HEAD_BYTES, line), True
        while True:
            lines = count(data, "\n")
            following = _whole_rows(stream, file, sep, _CHUNK_BYTES, line + lines)
            if len(following) < _CHUNK_BYTES:  # The last chunk must hold the whole footer.
                data = (data + following).rstrip(b"\r\n") + b"\n"
                yield Chunk(data, line, count(data, "\n"), first, True)
                return
            yield Chunk(data, line, lines, first, False)
            data, line, first = following, line + lines, False


def count(data: bytes, character: str) -> int:
    """Six times as fast as `bytes.count`, and lets other threads run."""
    return int(np.count_nonzero(np.frombuffer(data, np.uint8) == ord(character)))


def _rest_of_line(stream: Lines, file: TextFile) -> bytes:
    rest = stream.readline(MAX_ROW_BYTES)
    if len(rest) >= MAX_ROW_BYTES:
        raise DataError(f"{quoted(file.label)} has a line past the limit of {MAX_ROW_BYTES:,} bytes.")
    return rest


def _whole_rows(stream: Lines, file: TextFile, sep: str, size: int, line: int) -> bytes:
    """At least `size` bytes if the file has them, up to a line break outside any quotes."""
    data = stream.read(size) + _rest_of_line(stream, file)
    if b'"' not in data or count(data, '"') % 2 == 0:
        return data
    # A quote opens a cell only at its start, so 5" opens none.
    *_, last = None, *re.finditer(rf'"(?<![^\n {re.escape(sep)}]")[^"]*+(?:""[^"]*+)*+("?)'.encode(), data)
    if last is None or last[1]:
        return data
    pieces, length, quotes = [data], 0, 1
    while quotes % 2:
        pieces.append(_rest_of_line(stream, file))
        quotes, length = quotes + pieces[-1].count(b'"'), length + len(pieces[-1])
        if not pieces[-1] or length > MAX_ROW_BYTES:
            line += data.count(b"\n", 0, last.start())
            cell = quoted(last[0][1:30].decode(errors="replace"))
            raise DataError(f"The quote that opens {cell} in line {line:,} of {quoted(file.label)} never closes.")
    return b"".join(pieces)
