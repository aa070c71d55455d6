"""Grid, simple, list and CSV tables as rows."""

import csv
from collections.abc import Sequence
from typing import TYPE_CHECKING

from docutils import nodes

from anydocs.ingest.formats.cells import row_with_code
from anydocs.ingest.formats.rst.tree import Directive, Item
from anydocs.text.blocks import Block, Kind, table_row

if TYPE_CHECKING:
    from anydocs.ingest.formats.rst.writer import Writer

_DELIMITERS = {"tab": " ", "space": " "}  # tabs are spaces by the time that a directive is read


def write_table(writer: "Writer", table: nodes.table, depth: int) -> None:
    """A cell that spans rows is repeated in each, so that a row can be quoted alone."""
    for part in table.children[0].children:
        spanning: dict[int, dict[int, list[Block]]] = {}  # by row and column, the cells that reach down from above
        for number, row in enumerate(part.children):
            cells = spanning.pop(number, {})
            column = 0
            for entry in row.children:
                assert isinstance(entry, nodes.entry)
                while column in cells:
                    column += 1
                contents = [_cell(writer, entry.children), *[[]] * entry.get("morecols", 0)]
                placed = dict(enumerate(contents, column))
                cells.update(placed)
                for below in range(entry.get("morerows", 0)):
                    spanning.setdefault(number + below + 1, {}).update(placed)
            is_header = isinstance(part, nodes.thead) and number == 0
            for block in row_with_code([cells[column] for column in sorted(cells)], header=is_header, depth=depth):
                writer.add(block)


def write_list_table(writer: "Writer", node: Directive, depth: int) -> None:
    writer.add_text(Kind.PARAGRAPH, node.call.argument, depth)
    for number, row in enumerate(node.children):
        if not isinstance(row, Item):
            writer.write([row], depth)
            continue
        cells = [_cell(writer, cell.children if isinstance(cell, Item) else [cell]) for cell in row.children]
        for block in row_with_code(cells, header=number == 0 and _has_header_row(node), depth=depth):
            writer.add(block)


def write_csv_table(writer: "Writer", node: Directive, depth: int) -> None:
    call = node.call
    writer.add_text(Kind.PARAGRAPH, call.argument, depth)
    delimiter = call.options.get("delim", ",")
    header = [call.options["header"]] if "header" in call.options else []
    try:
        reader = csv.reader(
            (f"{line}\n" for line in [*header, *call.content]),
            delimiter=_DELIMITERS.get(delimiter, delimiter),
            quotechar=call.options.get("quote", '"'),
            escapechar=call.options.get("escape"),
            skipinitialspace=True,
        )
        rows = [row for row in reader if row]
    except (csv.Error, TypeError, ValueError):
        writer.add_code("\n".join([*header, *call.content]), depth, language="csv")
        return
    for number, row in enumerate(rows):
        is_header = number == 0 and (bool(header) or _has_header_row(node))
        writer.add(table_row(map(writer.inline.markdown, row), header=is_header, depth=depth))


def _has_header_row(node: Directive) -> bool:
    return node.call.options.get("header-rows", "0") != "0"


def _cell(writer: "Writer", children: Sequence[nodes.Node]) -> list[Block]:
    start = len(writer.blocks)
    was_past_subsection, writer.is_past_subsection = writer.is_past_subsection, False
    writer.write(children, 0)
    writer.is_past_subsection = was_past_subsection
    blocks = writer.blocks[start:]
    del writer.blocks[start:]
    writer.aliases += [alias for block in blocks for alias in block.aliases]
    return blocks
