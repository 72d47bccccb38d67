"""Parquet, Stata and SPSS files."""

import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from typing import Any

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
        super().__init__([name for name in names if not name.startswith(("__index_level_", "__null_dask_"))], options)

    def parts(self, request: Request) -> Iterator[Part]:
        keys, before = [self._keys[name] for name in request.names], 0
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
        return self._block(batch.to_pandas(ignore_metadata=True, use_threads=False), request, not before, where)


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
