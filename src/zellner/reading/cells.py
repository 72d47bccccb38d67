"""Turn a column of text into numbers, labels or dates. The first block settles which, for all that follow."""

import re
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any, NamedTuple, NoReturn

import numpy as np
import pandas as pd

from zellner.arrays import Floats, Ints
from zellner.errors import DataError, quoted
from zellner.reading import spellings
from zellner.reading.options import ReadOptions
from zellner.reading.spellings import Figure
from zellner.reading.table import Column, Dates, Labels, Request
from zellner.syntax import normalise

Where = Callable[[int], str]  # From a row of a block to its place in the source, such as "line 8".
_DECIMAL = re.compile("[.,][0-9]")
_EVIDENCE = 2000  # Distinct spellings that are enough to tell a column's kind.


class Kind(NamedTuple):
    form: type  # float, Labels or Dates.
    marks: str = ".,"  # The decimal marks that a column of numbers has left possible.
    unit: str | None = None
    kept: frozenset[str] = frozenset()  # Labels that look like a missing cell and are not.


@dataclass
class Typist:
    """`decimal` is the mark that the source as a whole is seen to use, if any."""

    options: ReadOptions
    decimal: str | None
    notes: list[str]
    settled: dict[tuple[str, bool], Kind] = field(default_factory=dict)

    def kind(self, name: str, request: Request) -> Kind | None:
        if name in request.levels:
            return Kind(Labels, kept=frozenset(request.levels[name]))
        return Kind(Labels) if name in self.options.text else self.settled.get((name, name in request.categorical))

    def takes_plain_numbers(self, name: str, request: Request) -> bool:
        """Whether a parser that knows only the source's decimal mark may try the column first."""
        kind = self.kind(name, request) or Kind(float)
        return (
            name not in request.categorical
            and kind.form is float
            and not kind.unit
            and (self.decimal or kind.marks) in kind.marks
        )

    def numbers(self, name: str, values: Floats, request: Request, first: bool) -> Floats:
        """For a column that its source has typed already."""
        if first and not np.isnan(values).all():
            self.settled.setdefault((name, name in request.categorical), Kind(float))
        codes = self.options.missing_numbers
        return np.where(np.isin(values, codes), np.nan, values) if codes else values

    def text(self, name: str, cells: Any, request: Request, first: bool, where: Where) -> Column:
        codes, distinct = pd.factorize(cells)
        texts = [normalise(str(cell)) for cell in distinct.tolist()]
        texts = ["" if text in self.options.missing else text for text in texts]
        kind = self.kind(name, request) or _infer(texts, codes, name in request.categorical)
        if kind is None:
            return np.full(len(codes), np.nan)
        column: Column
        if kind.form is float:
            values, kind = _Figures(self, name, texts, codes, where).read(kind)
            if name in request.categorical:
                _check_codes(name, texts, values)
            column = self.numbers(name, np.append(values, np.nan)[codes], request, False)
        else:
            column, kind = self._labels(name, texts, codes, kind)
        if first:
            self.settled.setdefault((name, name in request.categorical), kind)
        return column

    def note(self, note: str) -> None:
        if note not in self.notes:
            self.notes.append(note)

    def _labels(self, name: str, texts: list[str], codes: Ints, kind: Kind) -> tuple[Labels, Kind]:
        doubtful = set() if name in self.options.text else spellings.missing_labels(texts)
        if "NA" in kind.kept and "NA" in doubtful:
            self.note(f"In {name}, 'NA' is read as a level; if it means missing, give it as a missing code.")
        absent = doubtful - kind.kept | {""}
        levels = {text: code for code, text in enumerate(dict.fromkeys(t for t in texts if t not in absent))}
        recoded = np.array([*(levels.get(text, -1) for text in texts), -1])[codes]
        return kind.form(recoded, tuple(levels)), kind


def _check_codes(name: str, texts: list[str], values: Floats) -> None:
    """As categories, 250.1 and 250.10 may well differ, though 1 and 1.0 do not."""
    spelt: dict[float, str] = {}
    for text, value in zip(texts, values.tolist(), strict=True):
        code = re.sub(r"[.,]0*$", "", text)
        if code.replace(".", "").replace(",", "").isdecimal() and spelt.setdefault(value, code) != code:
            raise DataError(
                f"In {quoted(name)}, {quoted(spelt[value])} and {quoted(code)} are the same number. If they are "
                "different categories, name the column in the option text; if not, spell them alike."
            )


def _infer(texts: list[str], codes: Ints, categorical: bool) -> Kind | None:
    """A column is numeric if numbers are most of its cells or of its spellings, so a typo cannot make it a factor."""
    counts = np.bincount(codes + 1, minlength=len(texts) + 1)[1:].tolist()
    filled = [each for each in zip(texts[:_EVIDENCE], counts, strict=False) if not spellings.is_missing(each[0])]
    if not filled:
        return None
    if all(text.casefold() in spellings.TRUTH for text, _ in filled):
        return Kind(float)
    words = [(text, count) for text, count in filled if spellings.figure(text) is None]
    outnumbered = 2 * len(words) < len(filled) or 2 * sum(c for _, c in words) < sum(c for _, c in filled)
    # Measurements of which many read "<0.5" or the like are no labels either.
    measured = 5 * sum(_DECIMAL.search(text) is not None for text, _ in set(filled) - set(words)) > max(len(filled), 10)
    if not words or ((outnumbered or measured) and not categorical):
        return Kind(float)
    if 5 * sum(spellings.DATE.fullmatch(text) is not None for text, _ in words) >= 4 * len(words):
        return Kind(Dates)
    return Kind(Labels, kept=spellings.meant_as_labels(texts))


@dataclass
class _Figures:
    typist: Typist
    name: str
    texts: list[str]
    codes: Ints
    where: Where

    def read(self, kind: Kind) -> tuple[Floats, Kind]:
        """The value of each spelling."""
        values, figures = np.full(len(self.texts), np.nan), dict[int, Figure]()
        marks, unit = self.typist.options.decimal or kind.marks, kind.unit
        for place, text in enumerate(self.texts):
            if found := spellings.figure(text):
                figures[place] = found
                if not (marks := "".join(mark for mark in marks if mark in found.values)):
                    self._refuse(place, "does not use the column's decimal mark. Correct it.")
                if found.unit != (unit := found.unit if unit is None else unit):
                    self._refuse(place, "is not in the same unit as the numbers above it. Correct it.")
            elif text.casefold() in spellings.TRUTH:
                values[place] = spellings.TRUTH[text.casefold()]
            elif text == self.name:
                self._refuse(place, "repeats the header. Delete that row.")
            elif not spellings.is_missing(text):
                advice = f"If the column holds categories, write factor({self.name}); or give it as a missing code."
                self._refuse(place, f"is not a number. Correct it. {advice}")
        mark = self._mark(marks, figures)
        values[list(figures)] = [found.values[mark] for found in figures.values()]
        if unit == "%":
            self.typist.note(f"In {self.name}, percentages are read as fractions: 5% is 0.05.")
        if mark == "," != self.typist.decimal and marks == ",":
            self.typist.note(f"In {self.name}, the decimal mark is a comma.")
        return values, Kind(float, marks, unit)

    def _mark(self, marks: str, figures: dict[int, Figure]) -> str:
        """A mark sets off thousands only if the column itself, or the user, leaves no other reading."""
        usual = self.typist.decimal
        for place, found in figures.items():
            in_doubt = len(marks) == 2 and len(set(found.values.values())) == 2
            if in_doubt and (usual is None or usual in found.grouped_under):
                mark = "," if "," in self.texts[place] else "."
                advice = f"Set thousands to '{mark}', or decimal to '{mark}'."
                self._refuse(place, f"could be {max(found.values.values(), key=abs):g} or a decimal. {advice}")
        return usual if usual and usual in marks else marks[0]

    def _refuse(self, place: int, fault: str) -> NoReturn:
        where = self.where(int(np.argmax(self.codes == place)))
        raise DataError(f"In {where}, column {quoted(self.name)}: {quoted(self.texts[place])} {fault}")
