"""The MCP server, whatever its transport."""

import logging
from collections.abc import Callable
from functools import cache, partial
from importlib import import_module
from importlib.metadata import version
from typing import Any

import anyio
import mcp.types as types
from anyio import to_thread
from mcp.server import Server, ServerRequestContext
from mcp.server.subscriptions import InMemorySubscriptionBus, ListenHandler, ToolsListChanged

from anydocs.api.library import Library
from anydocs.errors import AnydocsError, RequestError
from anydocs.replies.reply import Reply, without_controls
from anydocs.server import tools
from anydocs.server.arguments import read_arguments
from anydocs.server.resources import Resources
from anydocs.sync.background import Background
from anydocs.sync.source import KnownSource

Context = ServerRequestContext[Any]
_SLOW_CALLS_AT_ONCE = 4
_FIRST_MANIFEST_SECONDS = 0.25


def make_server(library: Library, background: Background, *, announces_changes: bool = False) -> Server[Any]:
    """With `announces_changes`, a client that has listed the tools is told when their sources change."""
    handlers = _Tools(library, background, announces_changes)
    resources = Resources(library)
    server: Server[Any] = Server(
        "anydocs",
        version=version("anydocs"),
        instructions=tools.instructions(handlers.sources()),
        on_list_tools=handlers.list_tools,
        on_call_tool=handlers.call_tool,
        on_list_resources=resources.list_pages,
        on_list_resource_templates=resources.list_templates,
        on_read_resource=resources.read,
        on_subscriptions_listen=ListenHandler(handlers.changes) if announces_changes else None,
    )
    server.middleware.clear()  # the SDK's own would hand every call to any OpenTelemetry exporter in the environment
    return server


class _Tools:
    def __init__(self, library: Library, background: Background, announces_changes: bool) -> None:
        self._library = library
        self._background = background
        self._specs = tools.enabled_tools(self._library.settings.tools)
        self._announces_changes = announces_changes
        self._listed: list[str] | None = None
        self.changes = InMemorySubscriptionBus()
        self._slow_calls = anyio.CapacityLimiter(_SLOW_CALLS_AT_ONCE)

    def sources(self) -> dict[str, KnownSource]:
        return self._library.scope()

    async def list_tools(self, context: Context, params: types.PaginatedRequestParams | None) -> types.ListToolsResult:
        deadline = anyio.current_time() + _FIRST_MANIFEST_SECONDS
        while self._background.awaits_listing() and anyio.current_time() < deadline:
            await anyio.sleep(0.01)
        sources = self.sources()
        self._listed = list(sources) if self._announces_changes else None
        described = (tools.describe(name, spec, sources) for name, spec in self._specs.items())
        return types.ListToolsResult(tools=[types.Tool.model_validate(tool) for tool in described])

    async def call_tool(self, context: Context, params: types.CallToolRequestParams) -> types.CallToolResult:
        try:
            text, failed = (await self._answer(params.name, params.arguments or {})).text, False
        except AnydocsError as error:
            text, failed = without_controls(str(error)), True
        except Exception as error:
            logging.getLogger(__name__).exception("%s failed", params.name)
            text, failed = f"{params.name} failed on an unexpected {type(error).__name__}: {error}", True
        if self._listed is not None and self._listed != list(self.sources()):
            self._listed = None
            # From protocol 2026-07-28 a client subscribes to changes. The SDK drops the form that does not apply.
            await self.changes.publish(ToolsListChanged())
            await context.session.send_tool_list_changed()
        return types.CallToolResult(content=[types.TextContent(type="text", text=text)], is_error=failed)

    async def _answer(self, name: str, given: dict[str, Any]) -> Reply:
        spec = self._specs.get(name)
        if spec is None:
            raise RequestError(f"There is no tool {name[:60]!r}. The tools are: {', '.join(self._specs)}.")
        arguments = read_arguments(name, given, spec.types, spec.required)
        if spec.writes:
            work = partial(_function(spec.module, name), self._library, **arguments)
            return await to_thread.run_sync(work, abandon_on_cancel=True)
        source = arguments.get("source") or arguments.get("path", "").partition("/")[0]
        deadline = anyio.current_time() + self._background.wait_seconds(source.split(","))
        while anyio.current_time() < deadline and self._background.wait_seconds(source.split(",")):
            await anyio.sleep(0.03)
        with self._library.reading() as snapshot:
            work = partial(_function(spec.module, name), snapshot, **arguments)
            if spec.slow:
                return await to_thread.run_sync(work, abandon_on_cancel=True, limiter=self._slow_calls)
            return work()  # the quick tools take less time than handing them to a thread would


@cache
def _function(module: str, name: str) -> Callable[..., Reply]:
    """Imported on first use: the handshake does not wait for numpy."""
    function: Callable[..., Reply] = getattr(import_module(f"anydocs.replies.{module}"), name)
    return function
