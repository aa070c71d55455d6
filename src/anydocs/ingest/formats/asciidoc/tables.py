"""A table's lines as rows of cells."""

import csv
import re
from collections.abc import Iterator
from dataclasses import dataclass, replace

from anydocs.errors import IngestError
from anydocs.ingest import limits
from anydocs.ingest.formats.asciidoc.attributes import Metadata

# What may stand before a cell's bar: `2+` columns, `.3+` rows, `2*` copies, an alignment and a style.
_CELL_SPEC = (
    r"(?:(?<!\S)(?:(?P<columns>\d{1,2})?(?:\.(?P<rows>\d{1,2}))?(?P<operator>(?<=\d)[+*]))?"
    r"[<^>]?(?:\.[<^>])?(?P<style>[adehlms])?)?"
)
_SEPARATORS = {"csv": ",", "tsv": "\t", "dsv": ":"}


@dataclass(frozen=True)
class Cell:
    text: str = ""
    style: str = ""  # "a" holds blocks, and "l" and "m" code
    columns: int = 1
    rows: int = 1
    on_first_line: bool = False


@dataclass(frozen=True)
class Table:
    rows: list[list[Cell]]
    has_header: bool


def read_table(lines: list[str], delimiter: str, metadata: Metadata) -> Table:
    text = "\n".join(line for line in lines if not is_comment(line)).strip("\n")
    separator = _SEPARATORS.get(metadata.named.get("format", ""), delimiter[0])
    if separator in _SEPARATORS.values():
        rows = _separated_rows(text, metadata.named.get("separator", separator)[:1] or separator)
    else:
        cells = list(_cells(text, metadata.named.get("separator") or separator))
        styles = _column_styles(metadata.named.get("cols", ""))
        rows = list(_rows(cells, styles or [""] * sum(cell.columns for cell in cells if cell.on_first_line)))
    first_line_stands_alone = text.partition("\n")[2].startswith("\n") and bool(rows) and rows[0][-1].on_first_line
    is_implied = first_line_stands_alone and "noheader" not in metadata.options
    return Table(rows, has_header="header" in metadata.options or is_implied)


def is_comment(line: str) -> bool:
    return line.startswith("//") and not line.startswith("///")


def _separated_rows(text: str, separator: str) -> list[list[Cell]]:
    try:
        records = list(csv.reader(text.splitlines(keepends=True), delimiter=separator, skipinitialspace=True))
    except (csv.Error, ValueError) as error:
        raise IngestError(f"one of its tables cannot be read: {error}") from error
    return [[Cell(value, on_first_line=n == 0) for value in record] for n, record in enumerate(records) if record]


def _column_styles(cols: str) -> list[str]:
    """From `3`, `1,2a` or `2*,a`."""
    if re.fullmatch(r"\d{1,2}", cols):
        return [""] * int(cols)
    styles = []
    for column in re.split("[,;]", cols) if cols else ():
        copies = re.match(r"\s*+(\d{1,2})\*", column)
        styles += [column.strip()[-1:]] * (int(copies[1]) if copies else 1)
    return styles


def _cells(text: str, separator: str) -> Iterator[Cell]:
    bars = list(re.finditer(rf"{_CELL_SPEC}(?<!\\){re.escape(separator)}", text))
    ends = [*(bar.start() for bar in bars), len(text)]
    first_line_end = len(text.partition("\n")[0])
    if before := text[: ends[0]].strip():
        yield Cell(before, on_first_line=True)
    for bar, end in zip(bars, ends[1:], strict=True):
        content = text[bar.end() : end].replace(f"\\{separator}", separator).strip()
        cell = Cell(content, bar["style"] or "", on_first_line=bar.start() < first_line_end)
        count = int(bar["columns"] or 1) or 1
        if bar["operator"] == "*":
            yield from [cell] * count
        else:
            yield replace(cell, columns=count, rows=int(bar["rows"] or 1))


def _rows(cells: list[Cell], styles: list[str]) -> Iterator[list[Cell]]:
    """A cell that spans rows is repeated in each, so that a row can be quoted alone."""
    row: list[Cell] = []
    from_above: dict[int, Cell] = {}  # by column
    waiting = cells[::-1]
    size = 0
    while waiting or (row and len(row) in from_above):
        column = len(row)
        cell = from_above.pop(column, None) or waiting.pop()
        if cell.rows > 1:
            from_above[column] = replace(cell, rows=cell.rows - 1)
        row.append(replace(cell, style=cell.style or "".join(styles[column : column + 1])))
        row += [Cell(on_first_line=cell.on_first_line)] * (cell.columns - 1)
        size += len(cell.text) + cell.columns
        if size > limits.PAGE_BYTES:
            raise IngestError(f"with its spanned cells repeated, {limits.too_large(limits.PAGE_BYTES)}")
        if len(row) >= len(styles):
            yield row
            row = []
    if row:
        yield row
