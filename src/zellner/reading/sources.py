"""Open whatever a user passes as `data`."""

import os
from collections.abc import Iterator
from functools import partial
from typing import Any

import numpy as np
import pandas as pd

from zellner.errors import DataError, quoted
from zellner.reading.table import Block, Column, Labels, Part, Request, Table


class FrameTable(Table):
    def __init__(self, frame: pd.DataFrame) -> None:
        self.frame, self.names, self.notes = frame, [str(name) for name in frame.columns], []

    def parts(self, request: Request) -> Iterator[Part]:
        yield partial(Block, {name: _column(self.frame[name]) for name in request.names}, len(self.frame))


def _column(series: pd.Series) -> Column:
    if pd.api.types.is_numeric_dtype(series):
        return series.to_numpy(float, na_value=np.nan)
    if isinstance(series.dtype, pd.CategoricalDtype):
        return Labels(series.cat.codes.to_numpy(int), tuple(map(str, series.cat.categories)), True)
    codes, levels = pd.factorize(series)
    return Labels(codes, tuple(map(str, levels)))


def open_table(data: Any) -> Table:
    if isinstance(data, str | os.PathLike):
        try:
            return FrameTable(pd.read_csv(data))
        except OSError as error:
            raise DataError(f"Cannot open {quoted(data)}: {error.strerror}. Check the path.") from None
    return FrameTable(pd.DataFrame(data))
