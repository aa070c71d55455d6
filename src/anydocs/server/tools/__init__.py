"""The tools, one file each. To add one, write its file and name it here."""

from importlib import import_module

from anydocs.server.tools.tool import Tool
from anydocs.settings import FETCHING_TOOLS, OPTIONAL_TOOLS, Settings

_NAMES = (
    "search_docs",
    "read_doc",
    "grep_docs",
    "list_pages",
    "list_sources",
    "list_changes",
    "fetch_docs",
    "answer_question",
    "ingest_doc",
    "refresh_index",
)
TOOLS: dict[str, Tool] = {name: import_module(f"{__name__}.{name}").TOOL for name in _NAMES}


def enabled_tools(settings: Settings, *, over_http: bool) -> dict[str, Tool]:
    """ANYDOCS_INDEX is served with nothing beside it, so no tool fetches there."""
    opt_in = OPTIONAL_TOOLS + (FETCHING_TOOLS if over_http else ())
    left_out = (set(opt_in) - set(settings.tools)) | set(FETCHING_TOOLS if settings.index else ())
    tools = {}
    for name, tool in TOOLS.items():
        if name not in left_out:
            tools[name] = tool
        elif tool.without_fetching:
            tools[name] = tool._replace(answer=tool.without_fetching, writes=False)
    return tools
