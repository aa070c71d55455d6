"""The tools, one file each. To add one, write its file and name it here."""

from importlib import import_module

from anydocs.server.tools.tool import Tool
from anydocs.settings import OPTIONAL_TOOLS

_NAMES = (
    "search_docs",
    "read_doc",
    "grep_docs",
    "list_pages",
    "list_sources",
    "answer_question",
    "ingest_doc",
    "refresh_index",
)
TOOLS: dict[str, Tool] = {name: import_module(f"{__name__}.{name}").TOOL for name in _NAMES}


def enabled_tools(opted_in: tuple[str, ...]) -> dict[str, Tool]:
    return {name: tool for name, tool in TOOLS.items() if name not in OPTIONAL_TOOLS or name in opted_in}
