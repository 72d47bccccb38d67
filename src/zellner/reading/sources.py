"""Open whatever a user passes as `data`."""

import glob
import os
import sys
from dataclasses import asdict
from functools import partial
from pathlib import Path
from typing import Any

from zellner.errors import DataError, OptionError, quoted
from zellner.reading import binary
from zellner.reading.composite import Stacked
from zellner.reading.delimited import DelimitedTable
from zellner.reading.frames import DaskTable, FrameTable, as_frame
from zellner.reading.options import ReadOptions
from zellner.reading.streams import TextFile
from zellner.reading.table import Table

_WORKBOOKS = (".xlsx", ".xlsm", ".xlsb", ".xls", ".ods")
_BINARY: dict[str, Any] = {
    **dict.fromkeys((".parquet", ".pq"), binary.ParquetTable),
    **dict.fromkeys((".sav", ".zsav"), binary.open_spss),
    ".dta": binary.open_stata,
}
_DEFAULTS = ReadOptions()


def open_table(data: Any, options: ReadOptions = _DEFAULTS, executor: Any = None) -> Table:
    if isinstance(data, Table):
        return data
    if isinstance(data, str) and data == "-":
        return DelimitedTable(TextFile.from_stream(sys.stdin.buffer, "standard input", options.encoding), options)
    given = data if isinstance(data, list | tuple) else [data]
    if given and all(isinstance(each, str | os.PathLike) for each in given):
        paths = [path for each in given for path in _files(each)]
        table = _open_file(options, paths[0]) if len(paths) == 1 else Stacked(paths, partial(_open_file, options))
        table.read_with = {name: value for name, value in asdict(options).items() if value not in (None, ())}
        return table
    if hasattr(type(data), "readline"):
        return DelimitedTable(TextFile.from_stream(data, "the stream", options.encoding), options)
    if hasattr(type(data), "to_delayed") and hasattr(type(data), "columns"):
        return DaskTable(data, options, executor)
    frame = as_frame(data)
    table, read_from = FrameTable(frame, options), frame.attrs.get("zellner", {})
    table.notes += read_from.get("notes", [])
    table.paths = tuple(map(Path, read_from.get("paths", ())))
    return table


def _files(given: str | os.PathLike[str]) -> list[Path]:
    """A path, a pattern such as "part-*.csv", or a folder of Parquet files."""
    path = Path(os.path.expanduser(given))  # noqa: PTH111, since Path's own raises for an unknown user.
    if os.path.isdir(path):  # noqa: PTH112, since Path's own raises for a name that is too long.
        found, advice = sorted(path.rglob("*.parquet")), "It is a folder; name a file, or a pattern such as '*.csv'."
    elif os.path.exists(path):  # noqa: PTH110
        return [path]
    else:
        found = [] if "\0" in str(path) else sorted(map(Path, glob.glob(str(path))))  # noqa: PTH207
        advice = "Download it first." if "://" in str(given) else "There is no such file."
    if not found:
        raise DataError(f"Cannot open {quoted(given)}. {advice}")
    return found


def _open_file(options: ReadOptions, path: Path) -> Table:
    suffix = path.suffix.lower()
    if suffix in _WORKBOOKS:
        from zellner.reading.workbooks import open_workbook

        table = open_workbook(path, options)
    elif options.sheet is not None:
        raise OptionError(f"{quoted(path.name)} is not a workbook, so it has no sheets. Leave out sheet.")
    elif suffix in _BINARY:
        table = _BINARY[suffix](path, options)
    elif path.is_fifo() or path.is_char_device():
        with path.open("rb") as pipe:
            table = DelimitedTable(TextFile.from_stream(pipe, path.name, options.encoding), options)
    else:
        table = DelimitedTable(TextFile(path.absolute(), path.name, options.encoding), options)
    table.paths = (path.absolute(),)
    return table
