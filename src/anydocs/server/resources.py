"""Pages and sections as MCP resources: anydocs://source/path and anydocs://source/path#anchor."""

from bisect import bisect_right
from typing import Any
from urllib.parse import quote

import mcp.types as types
from mcp import MCPError
from mcp.server import ServerRequestContext

from anydocs.api.library import Library
from anydocs.errors import AnydocsError

PAGE_SIZE = 200
_MARKDOWN = "text/markdown"
Context = ServerRequestContext[Any]


class Resources:
    def __init__(self, library: Library) -> None:
        self._library = library

    async def list_templates(self, context: Context, params: object) -> types.ListResourceTemplatesResult:
        templates = {"page": "anydocs://{source}/{+path}", "section": "anydocs://{source}/{+path}{#anchor}"}
        return types.ListResourceTemplatesResult(
            resource_templates=[
                types.ResourceTemplate(
                    name=name, uri_template=uri, description=f"A {name} of the docs", mime_type=_MARKDOWN
                )
                for name, uri in templates.items()
            ]
        )

    async def list_pages(
        self, context: Context, params: types.PaginatedRequestParams | None
    ) -> types.ListResourcesResult:
        """The cursor is the last page listed, so a refresh between two requests neither repeats nor skips any."""
        last_source, _, last_path = (params.cursor or "" if params else "").partition("/")
        snapshot = self._library.snapshot()
        resources: list[types.Resource] = []
        try:
            for source in sorted(name for name in snapshot.ready if name >= last_source):
                (index,) = snapshot.indexes(source)
                start = bisect_right(index.paths, last_path) if source == last_source else 0
                for page in map(index.page, range(start, len(index.paths))):
                    if len(resources) == PAGE_SIZE:
                        return types.ListResourcesResult(resources=resources, next_cursor=resources[-1].name)
                    uri, name = f"anydocs://{source}/{quote(page.path)}", f"{source}/{page.path}"
                    resources.append(
                        types.Resource(uri=uri, name=name, title=page.title, mime_type=_MARKDOWN, size=page.size)
                    )
        except AnydocsError as error:
            raise MCPError(types.INTERNAL_ERROR, str(error)) from error
        return types.ListResourcesResult(resources=resources)

    async def read(self, context: Context, params: types.ReadResourceRequestParams) -> types.ReadResourceResult:
        from anydocs.replies.read import whole_text

        try:
            text = whole_text(self._library.snapshot(), str(params.uri))
        except AnydocsError as error:
            raise MCPError(types.INVALID_PARAMS, str(error)) from error
        return types.ReadResourceResult(
            contents=[types.TextResourceContents(uri=params.uri, mime_type=_MARKDOWN, text=text)]
        )
