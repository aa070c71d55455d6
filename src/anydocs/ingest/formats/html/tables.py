"""Tables as rows that each stand alone: a cell is repeated in every row and column that it spans."""

import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass

from anydocs.ingest.formats.html.tree import Element, holds

_WIDEST_SPAN = 50
_REPEATED_CHARS = 200  # of a spanning cell, so that the text cannot grow with the square of the page


@dataclass(frozen=True, slots=True)
class Row:
    element: Element
    cells: list[str]
    is_header: bool


@dataclass(frozen=True, slots=True)
class _Spanning:
    text: str
    last_row: int


def rows_of(table: Element) -> list[Element]:
    """Empty for a table that only lays out a page or a listing, or that holds text outside its cells."""
    rows: list[Element] = table.xpath("./tr") if table.find("*/tr") is None else _grouped_rows(table)
    if table.get("role") == "presentation" or holds(table, "h1", "h2") or _has_stray_text(table):
        return []
    has_header = any(row.find("th") is not None for row in rows[:2])
    if not has_header and holds(table, "pre", "table", "h3", "h4"):
        return []
    return rows


def filled_rows(rows: list[Element], cell_text: Callable[[Element], str]) -> Iterator[Row]:
    spanning: dict[int, _Spanning] = {}  # by column
    for number, row in enumerate(rows):
        cells: list[str] = []
        own_cells = list(row.iterchildren("td", "th"))
        for cell in own_cells:
            while len(cells) in spanning:
                cells.append(spanning[len(cells)].text)
            text = cell_text(cell)
            cells.append(text)
            if not cell.keys():
                continue
            first_column = len(cells) - 1
            repeated = text if len(text) <= _REPEATED_CHARS else f"{text[:_REPEATED_CHARS]}…"
            if len(own_cells) > 1 or spanning:  # a cell that is its whole row is a subtitle
                cells += [repeated] * (min(_span(cell.get("colspan")) or 1, _WIDEST_SPAN) - 1)
            height = _span(cell.get("rowspan")) or len(rows)  # 0 means all the rows that are left
            if height > 1:
                for column in range(first_column, min(len(cells), _WIDEST_SPAN)):
                    spanning[column] = _Spanning(repeated, number + height - 1)
        for column in range(len(cells), max(spanning, default=-1) + 1):
            cells.append(spanning[column].text if column in spanning else "")
        spanning = {column: cell for column, cell in spanning.items() if cell.last_row > number}
        is_header = number == 0 and (all(cell.tag == "th" for cell in own_cells) or _is_in_head(row))
        yield Row(row, cells, is_header)


def _grouped_rows(table: Element) -> list[Element]:
    return [row for part in table for row in ([part] if part.tag == "tr" else part.iterchildren("tr"))]


def _has_stray_text(table: Element) -> bool:
    """Browsers move such text out of the table; lxml leaves it where it was written."""
    for element in (table, *table.iterchildren("thead", "tbody", "tfoot")):
        for part in (element, *element.iterchildren("tr")):
            allowed = ("td", "th") if part.tag == "tr" else ("tr", "thead", "tbody", "tfoot", "caption")
            if (part.text or "").strip():
                return True
            for child in part:
                if (child.tail or "").strip() or (child.tag not in allowed and "".join(child.itertext()).strip()):
                    return True
    return False


def _is_in_head(row: Element) -> bool:
    parent = row.getparent()
    return parent is not None and parent.tag == "thead"


def _span(attribute: str | None) -> int:
    return int(attribute) if attribute and re.fullmatch(r" *[0-9]{1,5} *", attribute) else 1
