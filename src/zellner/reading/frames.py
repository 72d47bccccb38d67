"""Tables whose columns have types already: frames, and the files that load as frames."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from functools import partial
from typing import Any

import numpy as np
import pandas as pd
from pandas.api.types import infer_dtype

from zellner.errors import DataError, quoted
from zellner.reading.cells import Typist
from zellner.reading.options import ReadOptions
from zellner.reading.table import Block, Column, Dates, Labels, Outcome, Part, Request, Table, check_names
from zellner.syntax import normalise

BLOCK_CELLS = 2**20
_WIDE = 100  # Past this, one copy of the whole frame is quicker than taking out each column.
_NUMERIC = ("floating", "integer", "mixed-integer-float", "decimal", "boolean", "empty")
_TEMPORAL = ("datetime64", "datetime", "date", "timedelta64", "timedelta", "time", "period")


class TypedTable(Table):
    """`keys` are the source's own labels for its columns."""

    def __init__(self, keys: Sequence[Any], options: ReadOptions) -> None:
        names = [normalise(str(key)) for key in keys]
        check_names(names, "the table")
        self._keys = {name: key for name, key in zip(names, keys, strict=True) if name}
        self.names, self.notes = list(self._keys), []
        self._typist = Typist(options, ".", self.notes)

    def _block(self, frame: pd.DataFrame, request: Request, first: bool, where: Callable[[int], str]) -> Block:
        typist, keys = self._typist, [self._keys[name] for name in request.names]
        if len(keys) > _WIDE and not typist.options.text and all(kind == np.float64 for kind in frame.dtypes):
            values = dict(zip(frame.columns, frame.to_numpy().T, strict=True))
            columns = [
                typist.numbers(name, values[key], request, first) for name, key in zip(request.names, keys, strict=True)
            ]
        else:
            columns = [
                self._column(name, frame[key], request, first, where)
                for name, key in zip(request.names, keys, strict=True)
            ]
        return Block(dict(zip(request.names, columns, strict=True)), len(frame))

    def _column(self, name: str, series: pd.Series, request: Request, first: bool, where: Any) -> Any:
        kind, typist = infer_dtype(series), self._typist
        if kind in _NUMERIC and name not in typist.options.text:
            return typist.numbers(name, series.to_numpy(float, na_value=np.nan), request, first)
        if kind == "categorical":
            return _declared(series, typist.options.missing)
        if kind in _TEMPORAL:
            codes, distinct = pd.factorize(series)
            return Dates(codes, tuple(distinct.astype(str)))
        if kind == "complex":
            raise DataError(f"{quoted(name)} holds complex numbers. Take their real part, or leave it out.")
        if kind != "string":  # Such as lists, which cannot be told apart until they are text.
            series = series.map(_as_text, na_action="ignore")
        return typist.text(name, series, request, first, where)


def _as_text(cell: Any) -> str:
    return (
        cell.decode(errors="replace")
        if isinstance(cell, bytes)
        else str(cell).removesuffix(".0" * isinstance(cell, float))
    )


def _declared(series: pd.Series, missing: Sequence[str]) -> Column:
    texts = [normalise(_as_text(level)) for level in series.cat.categories]
    levels = {text: code for code, text in enumerate(dict.fromkeys(t for t in texts if t and t not in missing))}
    return Labels(np.array([*(levels.get(text, -1) for text in texts), -1])[series.cat.codes], tuple(levels), True)


def row_number(before: int, source: str, row: int) -> str:
    return f"row {before + row + 1:,}{source}"


class FrameTable(TypedTable):
    def __init__(self, frame: pd.DataFrame, options: ReadOptions) -> None:
        super().__init__(frame.columns.tolist(), options)
        self._frame = frame.copy(deep=False)
        self._loaded: tuple[Request, Block] | None = None

    def parts(self, request: Request) -> Iterator[Part]:
        if self._loaded is None or self._loaded[0] != request:
            self._loaded = request, self._block(self._frame, request, True, partial(row_number, 0, ""))
        block, height = self._loaded[1], max(BLOCK_CELLS // max(len(request.names), 1), 4 * len(request.names))
        if block.rows <= height:
            yield lambda: block
        else:
            yield from (partial(block.take, slice(start, start + height)) for start in range(0, block.rows, height))


class DaskTable(TypedTable):
    """Each partition is reduced where it lies, and only the outcome travels."""

    def __init__(self, frame: Any, options: ReadOptions, executor: Any) -> None:
        super().__init__(frame.columns.tolist(), options)
        self._frame, self._executor = frame, executor

    def __getstate__(self) -> dict[str, Any]:
        return vars(self) | {"_frame": None, "_executor": None}

    def parts(self, request: Request) -> Iterator[Part]:
        for task in self._tasks(lambda block: block, request):
            yield partial(task.compute, scheduler=self._executor)

    def map(self, function: Callable[[Block], Outcome], request: Request) -> Iterator[Outcome]:
        import dask

        return iter(dask.compute(*self._tasks(function, request), scheduler=self._executor))

    def _tasks(self, function: Callable[[Block], Any], request: Request) -> list[Any]:
        import dask

        partitions = self._frame[[self._keys[name] for name in request.names]].to_delayed()
        task = dask.delayed(partial(self._apply, function, request), name="zellner-rows", pure=False, traverse=False)
        return [task(partition, number) for number, partition in enumerate(partitions)]

    def _apply(self, function: Callable[[Block], Any], request: Request, frame: pd.DataFrame, number: int) -> Any:
        return function(self._block(frame, request, False, partial(row_number, 0, f" of partition {number}")))


def as_frame(data: Any) -> pd.DataFrame:
    """From pandas, polars, Arrow, a structured array, a mapping of columns or a list of records."""
    if isinstance(data, pd.DataFrame):
        return data
    if type(data).__module__.startswith("polars") and hasattr(data, "lazy"):
        return pd.DataFrame({series.name: _from_polars(series) for series in data.lazy().collect()}, copy=False)
    if type(data).__module__.startswith("pyarrow") and hasattr(data, "column_names"):
        return data.to_pandas()
    records = isinstance(data, list) and data and all(isinstance(row, Mapping) for row in data)
    if not (isinstance(data, Mapping) or records or getattr(getattr(data, "dtype", None), "names", None)):
        raise DataError(f"data must be a path, a frame or a mapping of columns, not {type(data).__name__}.")
    try:
        if isinstance(data, Mapping) and all(map(np.isscalar, data.values())):
            return pd.DataFrame(dict(data), index=[0])
        return pd.DataFrame(dict(data) if isinstance(data, Mapping) else data, copy=False)
    except (ValueError, TypeError) as error:
        raise DataError(f"The columns must be one-dimensional and of equal length ({error}).") from None


def _from_polars(series: Any) -> Any:
    """Without pyarrow, which `to_pandas` would need."""
    if (levels := getattr(series.dtype, "categories", None)) is not None and str(series.dtype).startswith("Enum"):
        return pd.Categorical(series.to_list(), levels.to_list())
    if str(series.dtype).endswith("Int128"):  # NumPy has no such type.
        series = series.cast(float)
    return pd.Series(series.to_list() if series.dtype.is_nested() else series.to_numpy(), copy=False)
