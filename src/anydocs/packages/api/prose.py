"""A symbol's own documentation as blocks, whatever its language."""

from anydocs.catalog.symbol import Symbol
from anydocs.packages.api.docstrings import docstring_blocks
from anydocs.packages.api.jsdoc import jsdoc_blocks
from anydocs.text.blocks import Block


def doc_blocks(symbol: Symbol, language: str) -> list[Block]:
    """Without its signature or its deprecation."""
    if not symbol.doc.strip():
        return []
    return docstring_blocks(symbol.doc) if language == "python" else jsdoc_blocks(symbol.doc, language)
