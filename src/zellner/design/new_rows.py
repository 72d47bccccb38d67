"""Code rows as a fitted model's columns: new rows for prediction, or its own again for residuals."""

from dataclasses import replace
from functools import partial
from typing import NamedTuple

import numpy as np

from zellner.arrays import Bools, Floats
from zellner.design import passes
from zellner.design.coding import Coding, Column
from zellner.design.dataset import request_for
from zellner.design.model import Model
from zellner.errors import DataError, quoted, suggestion
from zellner.reading.composite import respelt
from zellner.reading.table import Block, Table
from zellner.syntax import Name


class CodedRows(NamedTuple):
    """`matrix` and `weights` hold only the `usable` rows."""

    usable: Bools
    matrix: Floats
    weights: Floats


def code_new_rows(model: Model, table: Table) -> CodedRows:
    """Rows without a column of weights get the fitted rows' mean weight."""
    fitted, used = model.dataset, {variable: None for column in model.columns for variable, _ in column}
    table = respelt(table, fitted.rows.request.names)
    weights = fitted.rows.weights if fitted.rows.weights in table.names else None
    request = request_for(used, [weights] if weights else [])
    for name in request.names:
        if name not in table.names:
            raise DataError(f"The new rows have no column {quoted(name)}. {suggestion(name, table.names)}")
    levels = {factor.text: each.names for factor, each in fitted.coding.levels.items() if isinstance(factor, Name)}
    return _code(
        model, model.columns, passes.Rows(table, replace(request, levels=levels, keep_empty_rows=True), weights)
    )


def code_fitted_rows(model: Model) -> CodedRows:
    """The response is the matrix's last column."""
    dataset = model.dataset
    rows = _code(model, [*model.columns, dataset.columns[-1]], dataset.rows)
    summary, places = dataset.summary, [*(dataset.places[column] for column in model.columns), -1]
    if len(rows.matrix) != summary.rows or np.any(
        np.abs(np.average(rows.matrix[:, model.intercept :], axis=0, weights=rows.weights) - summary.mean[places])
        > 1e-9 * (summary.spread / np.sqrt(summary.weight) + np.abs(summary.mean))[places]
    ):
        raise DataError("The data have changed since this model was fitted. Fit it again.")
    return rows


def _code(model: Model, columns: list[Column], rows: passes.Rows) -> CodedRows:
    summary = model.dataset.summary
    task = partial(
        _code_block, model.dataset.coding, columns, model.intercept, rows.weights, summary.weight / summary.rows
    )
    coded = CodedRows(*map(np.concatenate, zip(*rows.table.map(task, rows.request), strict=True)))
    values = coded.matrix.T[model.intercept :]
    if not np.isfinite(values).all():
        passes.check_finite(passes.count_not_finite(values, lambda place: model.dataset.coding.label(columns[place])))
    return coded


def _code_block(
    coding: Coding, columns: list[Column], intercept: bool, weights: str | None, mean_weight: float, block: Block
) -> CodedRows:
    usable, _ = passes.complete_rows(block, weights)
    block = block.take(usable)
    matrix = (
        np.array([*[np.ones(block.rows)] * intercept, *coding.values(columns, block)])
        .reshape(intercept + len(columns), block.rows)
        .T
    )
    return CodedRows(
        usable, matrix, np.full(block.rows, mean_weight) if weights is None else np.asarray(block.columns[weights])
    )
