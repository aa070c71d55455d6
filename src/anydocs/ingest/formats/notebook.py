"""Jupyter notebooks: what their authors wrote, without what running them produced."""

import json
from dataclasses import replace
from typing import Any

from anydocs.errors import IngestError
from anydocs.ingest.formats import read_as
from anydocs.ingest.formats.document import Document, RawFile
from anydocs.text.blocks import Block, Kind
from anydocs.text.safe import printable

_RAW_FORMATS = {
    "text/restructuredtext": "rst",
    "text/x-rst": "rst",
    "rest": "rst",
    "text/markdown": "markdown",
    "markdown": "markdown",
}


def read(file: RawFile) -> Document:
    try:
        notebook = json.loads(file.text, strict=False)
        metadata = notebook.get("metadata") or {}
        document = Document(title=" ".join(_text(metadata.get("title")).split()))
        cells = _cells(notebook)
        language = _language(metadata)
        sources = [_text(cell.get("source", cell.get("input"))) for cell in cells]
        formats = [_format_of(cell) for cell in cells]
    except (ValueError, RecursionError, AttributeError, KeyError, TypeError) as error:
        raise IngestError(f"it is not a Jupyter notebook: {type(error).__name__}: {error}") from error
    for cell, source, format_name in zip(cells, sources, formats, strict=True):
        if not source.strip():
            continue
        if cell.get("cell_type") == "heading":  # only before format 4
            level = cell.get("level", 1)
            source = f"{'#' * level if level in range(1, 7) else '#'} {source}"
        if format_name:
            # Each on its own, so that a fence left open ends with its cell.
            part = read_as(format_name, replace(file, text=source))
            document.blocks += part.blocks
            document.notes += part.notes
            document.title = document.title or part.title
        else:
            is_code = cell.get("cell_type") == "code"
            document.blocks.append(Block(Kind.CODE, source.strip("\n"), language=language if is_code else ""))
    return document


def _cells(notebook: dict[str, Any]) -> list[dict[str, Any]]:
    if "worksheets" in notebook:  # before format 4
        return [cell for sheet in notebook["worksheets"] for cell in sheet["cells"]]
    return list(notebook["cells"])


def _language(metadata: dict[str, Any]) -> str:
    named = (metadata.get("language_info") or {}).get("name") or (metadata.get("kernelspec") or {}).get("language")
    return "-".join(_text(named).lower().replace("`", "").split())


def _format_of(cell: dict[str, Any]) -> str:
    """Empty for a cell that is shown as it stands."""
    if cell.get("cell_type") in ("markdown", "heading"):
        return "markdown"
    if cell.get("cell_type") != "raw":
        return ""
    metadata = cell.get("metadata") or {}
    return _RAW_FORMATS.get(_text(metadata.get("raw_mimetype") or metadata.get("format")).lower(), "")


def _text(value: str | list[str] | None) -> str:
    """JSON's escapes can hold control characters that the file itself does not."""
    return printable("".join(value or "").replace("\r\n", "\n").replace("\r", "\n"))
