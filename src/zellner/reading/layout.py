"""Find the table in some lines of text: its separator, decimal mark, header, row names and footer."""

import csv
import io
import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import islice, pairwise
from statistics import median_high
from typing import NamedTuple

from zellner.errors import DataError, counted, quoted
from zellner.reading.options import SEPARATORS, ReadOptions
from zellner.reading.spellings import figure, is_word
from zellner.reading.table import check_names
from zellner.syntax import normalise

_SAMPLE_ROWS = 100
_SAMPLE_CELLS = 3000
_TOTAL = re.compile(
    r"((grand|sub|column) ?)?(total[es]?|sum|summe|gesamt\w*|mean|average|avg|median|mittelwert|итого|合計|平均)"
    r"( ?\(.*\))?:?",
    re.IGNORECASE,
)
# These could be names or codes, so they count only beside one of the above.
_STATISTIC = re.compile(
    r"(n|count|min(imum)?|max(imum)?|range|s\.?[de]\.?|st\w*\.? ?(dev|err)[\w.]*|std|var\w*):?", re.I
)


class Record(NamedTuple):
    line: int
    next_line: int
    cells: list[str]

    @property
    def filled(self) -> list[str]:
        return list(filter(None, map(str.strip, self.cells)))


def records(text: str, sep: str, first_line: int = 1) -> Iterator[Record]:
    csv.field_size_limit(max(csv.field_size_limit(), len(text)))
    lines = (line.rstrip(" \n") + "\n" for line in io.StringIO(text)) if sep == " " else io.StringIO(text)
    reader, line = csv.reader(lines, delimiter=sep, skipinitialspace=True), first_line
    for cells in reader:
        yield Record(line, first_line + reader.line_num, cells)
        line = first_line + reader.line_num


@dataclass(frozen=True)
class Layout:
    """A row has `width` cells, the last `padding` of which lie past the header and must be empty."""

    sep: str
    decimal: str | None
    header: Record
    places: dict[str, int]
    width: int
    padding: int
    inferred: list[str]

    @classmethod
    def of(cls, text: str, options: ReadOptions, label: str) -> "Layout":
        declared = re.match(r'"?sep=([^\w"\n])"?\n', text)  # Excel's own way to say it.
        sep = options.sep or (declared and declared[1]) or max(SEPARATORS.values(), key=lambda each: _fit(text, each))
        rows = _sample(text, sep, options.header or (2 if declared else 1))
        if not rows:
            raise DataError(f"{quoted(label)} is empty{' from that line on' * bool(options.header)}.")
        header, *body = rows if options.header else rows[_header_place(rows) :]
        names = [normalise(cell) for cell in header.cells]
        if not options.header and not any(map(is_word, names)) and any("." in name for name in names):
            raise DataError(f"Line {header.line} of {quoted(label)} holds only numbers. Add a row of column names.")
        if described := _description_rows(body):
            header, body = header._replace(next_line=body[described - 1].next_line), body[described:]
        width = Counter(len(row.cells) for row in body).most_common(1)[0][0] if body else len(names)
        if width == len(names) + 1 > 2 and _has_row_names(body, width):
            names.insert(0, "")
        named = max(place + 1 for place, name in enumerate(names) if name or not any(names))
        padded = all(not "".join(row.cells[len(names) :]).strip() for row in body if len(row.cells) == width)
        width = width if width >= named and padded else len(names)
        check_names(names, f"line {header.line} of {quoted(label)}")
        decimal = options.decimal or _decimal_mark(body, sep)
        unnamed = {
            place
            for row in body
            for place, cell in enumerate(row.cells[: len(names)])
            if cell.strip() and not names[place]
        }
        inferred = [f"header on line {header.line}"] * (header.line > 1) + ["decimal commas"] * (decimal == ",")
        inferred += [f"{counted(described, 'row')} of words under the header left out"] * (described > 0)
        inferred += [f"unnamed column {place + 1} left out" for place in sorted(unnamed)[:5]]
        places = {name: place for place, name in enumerate(names) if name}
        return cls(sep, decimal, header, places, width, max(width - len(names), 0), inferred)

    def fitted(self, row: Record, label: str) -> list[str]:
        """The row's cells, brought to the full width if only empty ones past the last name differ."""
        cells, named = row.cells, self.width - self.padding
        if len(cells) == self.width and not self.padding:
            return cells
        last_name, last_place = next(reversed(self.places.items()))
        surplus = [cell for cell in cells[named:] if cell.strip()]
        if last_place < len(cells) <= max(self.width, len(self.header.cells)) and not surplus:
            return (cells + [""] * self.width)[: self.width]
        counts = f"Line {row.line:,} of {quoted(label)} has {counted(len(cells), 'cell')}, but the header has {named}"
        if len(cells) > named:
            fault = f"{quoted((surplus or [''])[0])} comes after the last column, {quoted(last_name)}"
            raise DataError(f"{counts}: {fault}. Remove it, or put quotes round a value that holds the separator.")
        lacking = next(name for name, place in self.places.items() if place >= len(cells))
        raise DataError(f"{counts}: it ends with {quoted(cells[-1])}, before column {quoted(lacking)}. Complete it.")

    def footer(self, text: str, first_line: int, count: int | None) -> list[Record]:
        """The last `count` rows. By default those that hold no data: a note in one cell, or totals."""
        start = len(text)
        for _ in range(count + 50 if count else 12):
            start = max(text.rfind("\n", 0, start), 0)
        start = 0 if '"' in text[start:] and text.count('"', 0, start) % 2 else start
        rows = [row for row in records(text[start:], self.sep, first_line + text.count("\n", 0, start)) if row.filled]
        if count is not None:
            return rows[max(len(rows) - count, 0) :]
        kept = len(rows)
        for place in range(len(rows) - 1, 0, -1):
            first = rows[place].filled[0]
            if self._is_footer(rows[place], rows[place - 1], text) and (kept == place + 1 or _TOTAL.fullmatch(first)):
                kept = place
            elif not _STATISTIC.fullmatch(first):
                break
            elif (
                kept == place + 1 < len(rows)
                and _TOTAL.fullmatch(rows[kept].filled[0])
                and _is_lone(first, text, self.sep)
            ):
                kept = place
        return rows[kept:]

    def _is_footer(self, row: Record, above: Record, text: str) -> bool:
        first, *rest = row.filled
        if _TOTAL.fullmatch(first):
            return _is_lone(first, text, self.sep)
        is_short_prose = len(row.cells) < len(self.places) and all(map(is_word, row.filled))
        stands_apart = row.line > above.next_line or " " in first
        return len(self.places) > 1 and is_word(first) and stands_apart and (not rest or is_short_prose)


def _is_lone(label: str, text: str, sep: str) -> bool:
    """A level would occur above too."""
    return len(re.findall(rf"(?<![^\n\"{re.escape(sep)}]){re.escape(label)}(?![\w ])", text)) <= 1


def _sample(text: str, sep: str, from_line: int = 1) -> list[Record]:
    rows, cells = list[Record](), 0
    for row in islice((row for row in records(text, sep) if row.line >= from_line and row.filled), _SAMPLE_ROWS):
        if cells > _SAMPLE_CELLS and len(rows) > 3:
            break
        rows.append(row)
        cells += len(row.cells)
    return rows


def _fit(text: str, sep: str) -> tuple[int, bool]:
    """The right separator sets the most numbers free."""
    opening = text[: text.find("\n", 3000) + 1 or None]
    if sep not in opening:
        return (
            (0, False)
            if sep != "\t"
            else (sum(figure(line.strip('" ')) is not None for line in opening.split("\n")), False)
        )
    rows = [row for row in records(opening if opening.count("\n") > 8 else text[:100_000], sep) if row.filled][
        :_SAMPLE_ROWS
    ]
    headed = any(len(row.filled) > 1 and (row is rows[0] or any(map(is_word, row.filled))) for row in rows)
    numbers = sum(figure(cell) is not None for row in rows for cell in row.filled[:30])
    return numbers * headed, headed and sep != " "


def _header_place(rows: list[Record]) -> int:
    """Titles and notes fill fewer cells than the rows of the table do."""
    counts = [len(row.filled) for row in rows]
    least = max(median_high(counts[len(counts) // 2 :]) / 2, min(max(counts), 2) - 0.5)
    place, *later = (place for place, count in enumerate(counts) if count > least)
    for below in later:
        row, words_follow = rows[place], all(map(is_word, rows[below].filled))
        like_a_title = (
            counts[place] < counts[below] or rows[below].line > row.next_line or row.filled[0].startswith("# ")
        )
        if not (words_follow and (like_a_title or not all(map(is_word, row.filled))) and counts[below] > 1):
            break
        place = below
    return place


def _description_rows(body: list[Record]) -> int:
    """Units, or a survey's questions: the first rows, if they have words in columns of numbers, and no number."""
    count = next((place for place, row in enumerate(body[:4]) if any(map(figure, row.filled))), 0)
    if not count:
        return 0
    columns = enumerate(zip(*(row.cells for row in body[count:]), strict=False))
    numeric = [
        place for place, cells in columns if 2 * sum(figure(cell.strip()) is not None for cell in cells) > len(cells)
    ]
    worded = (
        sum(is_word(row.cells[place].strip()) for place in numeric if place < len(row.cells)) for row in body[:count]
    )
    return count if len(numeric) > 1 and all(worded) else 0


def _has_row_names(body: list[Record], width: int) -> bool:
    """R's `write.table` gives the column of row names no place in the header."""
    firsts = [row.cells[0] for row in body]
    if len(set(firsts)) < max(len(body), 2) or any(len(row.cells) != width for row in body):
        return False
    counting = all(map(str.isdecimal, firsts)) and all(int(a) < int(b) for a, b in pairwise(firsts))
    return any(row.cells[-1].strip() for row in body) and (counting or all(map(is_word, firsts)))


def _decimal_mark(body: list[Record], sep: str) -> str | None:
    if sep == ",":
        return "."
    figures = filter(None, map(figure, [cell for row in body for cell in row.filled][:_SAMPLE_CELLS]))
    marks = {mark for found in figures if len(found.values) == 1 for mark in found.values}
    if marks:
        return marks.pop() if len(marks) == 1 else None
    # A writer that prints 850 as it is would not pad 1.2 to 1.200.
    columns = (" ".join(cells) for cells in zip(*(row.cells for row in body), strict=False))
    grouped = any(re.search(r"\d\.\d\d0\b", cells) and re.search(r"(?<!\S)\d{3}(?!\S)", cells) for cells in columns)
    return None if sep == ";" or grouped else "."
