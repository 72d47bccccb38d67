"""Put a report together, and write it."""

from pathlib import Path
from typing import Any

from zellner import __version__
from zellner.display.document import Code, Items, PagePiece
from zellner.display.files import Destination, write_text
from zellner.display.html import page
from zellner.errors import counted, shorten
from zellner.results.reports import comparison, single
from zellner.results.reports.methods import methods

_SECTIONS = {"compare": comparison.sections, "fit": single.fit_sections, "bayes_factor": single.bayes_factor_sections}


def write_report(result: Any, path: Destination) -> None:
    table = result._model.dataset.rows.table
    sections = _SECTIONS.get(result._report_kind, single.other_sections)(result)
    sections |= {
        "Rows and priors": [Items(result._about())],
        "Methods": methods(result),
        "To reproduce": _reproduction(result, table, Path(path).name),
    }
    source = [table.paths[0].name] if len(table.paths) == 1 else []
    byline = " \u00b7 ".join([shorten(result.formula, 200), *source, counted(result.rows_used, "row")])
    write_text(
        page(f"Bayesian regression of {shorten(result._model.dataset.response)}", byline, sections), path, table.paths
    )


def _reproduction(result: Any, table: Any, output: str) -> list[PagePiece]:
    seed = "no seed is needed" if result.seed is None else f"the seed is {result.seed}"
    command = result._invocation.command(table, output)
    call = f"import zellner as zn; {result._invocation.python(table)}.report({output!r})"
    shell: list[PagePiece] = [Code(command), "Or in Python:"] if command else []
    return [f"Made with zellner {__version__}; {seed}.", *shell, Code(call)]
