"""Parquet, Stata and SPSS files."""

import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from itertools import takewhile
from pathlib import Path
from typing import Any
from urllib.parse import unquote

import numpy as np
import pandas as pd

from zellner.errors import DataError, ZellnerError, import_extra, quoted
from zellner.reading.frames import BLOCK_CELLS, FrameTable, TypedTable, row_number
from zellner.reading.options import ReadOptions
from zellner.reading.table import Block, Part, Request, Table


@contextmanager
def _reading(path: Path, kind: str) -> Iterator[None]:
    try:
        yield
    except ZellnerError:
        raise
    except Exception as error:  # These readers raise all sorts on a damaged file.
        raise DataError(f"Cannot read {quoted(path.name)} as {kind}: {str(error)[:200]}") from None


class ParquetTable(TypedTable):
    def __init__(self, path: Path, options: ReadOptions) -> None:
        self._path = path
        with _reading(path, "Parquet"):
            names = import_extra("pyarrow.parquet", "parquet").read_schema(path).names
        self._partitions = {name: value for name, value in _partitions(path).items() if name not in names}
        stored = [name for name in names if not name.startswith(("__index_level_", "__null_dask_"))]
        super().__init__([*stored, *self._partitions], options)

    def parts(self, request: Request) -> Iterator[Part]:
        keys, before = [key for name in request.names if (key := self._keys[name]) not in self._partitions], 0
        with (
            _reading(self._path, "Parquet"),
            import_extra("pyarrow.parquet", "parquet").ParquetFile(self._path, pre_buffer=False) as file,
        ):
            for batch in file.iter_batches(max(BLOCK_CELLS // max(len(keys), 1), 4 * len(keys)), columns=keys):
                yield partial(self._load, batch, request, before)
                before += batch.num_rows
            if not before:
                yield partial(self._load, file.schema_arrow.empty_table(), request, 0)

    def _load(self, batch: Any, request: Request, before: int) -> Block:
        where = partial(row_number, before, f" of {quoted(self._path.name)}")
        frame = batch.to_pandas(ignore_metadata=True, use_threads=False).reindex(range(batch.num_rows))
        for name, value in self._partitions.items():
            frame[name] = pd.Categorical.from_codes(np.zeros(len(frame), int), [value])
        return self._block(frame, request, not before, where)


def _partitions(path: Path) -> dict[str, str]:
    """A partitioned table keeps some columns in its folders' names, as in `site=north/part-0.parquet`."""
    folders = takewhile(lambda folder: "=" in folder, reversed(path.absolute().parent.parts))
    pairs = (folder.removesuffix("__HIVE_DEFAULT_PARTITION__").split("=", 1) for folder in folders)
    return {unquote(name): unquote(value) for name, value in pairs}


def open_stata(path: Path, options: ReadOptions) -> Table:
    with (
        _reading(path, "Stata"),
        warnings.catch_warnings(action="ignore"),
        pd.read_stata(path, convert_categoricals=False, iterator=True) as reader,
    ):
        frame, sets = reader.read(), reader.value_labels()
        # pandas has no public map from a column to its set of labels, and its own conversion refuses repeats.
        labels = {name: sets[key] for name, key in zip(frame, reader._lbllist, strict=True) if key in sets}
    return _labelled(frame, labels, options)


def open_spss(path: Path, options: ReadOptions) -> Table:
    with _reading(path, "SPSS"):
        frame, about = import_extra("pyreadstat", "spss").read_sav(str(path))
    return _labelled(frame, about.variable_value_labels, options)


def _labelled(frame: pd.DataFrame, labels: dict[str, dict[Any, str]], options: ReadOptions) -> Table:
    """Value labels become levels, in the order of their codes, if they cover every value in the column."""
    notes = []
    for name, by_code in labels.items():
        if name in options.codes:
            continue
        frame[name] = frame[name].mask(frame[name].isin([*options.missing_numbers, *options.missing]))
        present = set(frame[name].dropna().unique()) - {""}
        if present <= by_code.keys():
            levels = dict.fromkeys(by_code[code] for code in sorted(present))
            frame[name] = pd.Categorical(frame[name].map(by_code), list(levels))
        elif used := sorted(present & by_code.keys()):
            example = f"{used[-1]} = {quoted(by_code[used[-1]])}"
            notes.append(
                f"{name} keeps its codes, as only some have labels ({example}); declare any that mean missing."
            )
    table = FrameTable(frame, options)
    table.notes += notes
    return table
