"""Pages and sections as MCP resources: anydocs://source/path and anydocs://source/path#anchor."""

from collections.abc import Callable
from typing import Any, TypeVar
from urllib.parse import quote

import anyio
import mcp.types as types
from mcp.server.context import ServerRequestContext
from mcp.shared.exceptions import MCPError

from anydocs.api.docs import Docs
from anydocs.catalog.ref import URI_SCHEME, Ref
from anydocs.errors import AnydocsError, RequestError
from anydocs.replies.reply import without_controls
from anydocs.server.threads import Threads
from anydocs.server.tools.tool import CALLS_AT_ONCE

PAGE_SIZE = 200
_MARKDOWN = "text/markdown"
_TEMPLATES = {"page": URI_SCHEME + "{source}/{+path}", "section": URI_SCHEME + "{source}/{+path}{#anchor}"}
Context = ServerRequestContext[Any]
T = TypeVar("T")


class Resources:
    def __init__(self, docs: Docs, threads: Threads) -> None:
        self._docs = docs
        self._threads = threads
        self._turns = anyio.Semaphore(CALLS_AT_ONCE, fast_acquire=True)

    async def list_templates(self, context: Context, params: object) -> types.ListResourceTemplatesResult:
        templates = [
            types.ResourceTemplate(
                name=name, uri_template=uri, description=f"A {name} of the docs", mime_type=_MARKDOWN
            )
            for name, uri in _TEMPLATES.items()
        ]
        return types.ListResourceTemplatesResult(resource_templates=templates)

    async def list_pages(
        self, context: Context, params: types.PaginatedRequestParams | None
    ) -> types.ListResourcesResult:
        """The cursor is the ref of the last page listed."""
        cursor = params.cursor if params else None
        pages = await self._run(lambda: self._docs.pages_after(Ref.parse(cursor) if cursor else None, PAGE_SIZE + 1))
        resources = [
            types.Resource(
                uri=f"{URI_SCHEME}{page.source}/{quote(page.path)}",
                name=f"{page.source}/{page.path}",
                title=page.title,
                mime_type=_MARKDOWN,
                size=page.size,
            )
            for page in pages[:PAGE_SIZE]
        ]
        next_cursor = str(pages[PAGE_SIZE - 1].ref) if len(pages) > PAGE_SIZE else None
        return types.ListResourcesResult(resources=resources, next_cursor=next_cursor)

    async def read(self, context: Context, params: types.ReadResourceRequestParams) -> types.ReadResourceResult:
        text = await self._run(lambda: without_controls(self._docs.text(str(params.uri))))
        contents = types.TextResourceContents(uri=params.uri, mime_type=_MARKDOWN, text=text)
        return types.ReadResourceResult(contents=[contents])

    async def _run(self, work: Callable[[], T]) -> T:
        try:
            async with self._turns:
                return await self._threads.run(work)
        except AnydocsError as error:
            code = types.INVALID_PARAMS if isinstance(error, RequestError) else types.INTERNAL_ERROR
            raise MCPError(code, without_controls(str(error))) from error
