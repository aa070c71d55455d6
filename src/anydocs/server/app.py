"""The MCP server, whatever its transport."""

import logging
from importlib.metadata import version
from typing import Any

import anyio
import mcp.types as types
from mcp.server.context import ServerRequestContext
from mcp.server.lowlevel import Server
from mcp.server.subscriptions import InMemorySubscriptionBus, ListenHandler, ToolsListChanged

from anydocs.api.docs import Docs
from anydocs.errors import AnydocsError, RequestError
from anydocs.replies.reply import without_controls
from anydocs.server import schema
from anydocs.server.arguments import read_arguments
from anydocs.server.resources import Resources
from anydocs.server.roots import client_roots
from anydocs.server.threads import Threads
from anydocs.server.tools import enabled_tools
from anydocs.settings import Settings

Context = ServerRequestContext[Any]


def make_server(docs: Docs, settings: Settings, *, over_http: bool) -> Server[Any]:
    """Except over HTTP, which is stateless, a client that has listed the tools is told when their sources change."""
    threads = Threads()
    handlers = _Tools(docs, threads, settings, over_http)
    resources = Resources(docs, threads)
    server: Server[Any] = Server(
        "anydocs",
        version=version("anydocs"),
        instructions=schema.instructions(schema.coverage(docs, settings)),
        on_list_tools=handlers.list_tools,
        on_call_tool=handlers.call_tool,
        on_list_resources=resources.list_pages,
        on_list_resource_templates=resources.list_templates,
        on_read_resource=resources.read,
        on_subscriptions_listen=None if over_http else ListenHandler(handlers.changes),
    )
    server.middleware.clear()  # the SDK's own would hand every call to any OpenTelemetry exporter in the environment
    return server


class _Tools:
    def __init__(self, docs: Docs, threads: Threads, settings: Settings, over_http: bool) -> None:
        self.changes = InMemorySubscriptionBus()
        self._docs = docs
        self._threads = threads
        self._tools = enabled_tools(settings, over_http=over_http)
        self._settings = settings
        self._turns = {
            name: anyio.Semaphore(tool.calls_at_once, fast_acquire=True) for name, tool in self._tools.items()
        }
        self._announces_changes = not over_http
        self._may_ask_roots = not (over_http or settings.index or docs.project)
        self._asking_roots = anyio.Lock()
        self._listed: object = None  # what the client was last told of

    async def list_tools(self, context: Context, params: types.PaginatedRequestParams | None) -> types.ListToolsResult:
        await self._look_in_roots(context)
        await self._threads.run(lambda: self._docs.scope(settled=True))
        covered = schema.coverage(self._docs, self._settings)
        self._listed = covered.outline if self._announces_changes else None
        described = (schema.describe(name, tool, covered) for name, tool in self._tools.items())
        return types.ListToolsResult(tools=[types.Tool.model_validate(tool) for tool in described])

    async def call_tool(self, context: Context, params: types.CallToolRequestParams) -> types.CallToolResult:
        await self._look_in_roots(context)
        try:
            text, failed = await self._answer(params.name, params.arguments or {}), False
        except AnydocsError as error:
            text, failed = without_controls(str(error)), True
        except Exception as error:
            logging.getLogger(__name__).exception("%s failed", params.name)
            text, failed = f"{params.name} failed on an unexpected {type(error).__name__}: {error}", True
        if self._listed is not None and self._listed != schema.coverage(self._docs, self._settings).outline:
            self._listed = None
            # From protocol 2026-07-28 a client subscribes to changes. The SDK drops the form that does not apply.
            await self.changes.publish(ToolsListChanged())
            await context.session.send_tool_list_changed()
        return types.CallToolResult(content=[types.TextContent(type="text", text=text)], is_error=failed)

    async def _look_in_roots(self, context: Context) -> None:
        """Once, as a client may start its servers in any folder."""
        if self._may_ask_roots:
            async with self._asking_roots:
                if self._may_ask_roots:
                    self._docs.look_for_project(await client_roots(context.session))
                    self._may_ask_roots = False

    async def _answer(self, name: str, given: dict[str, Any]) -> str:
        tool = self._tools.get(name)
        if tool is None:
            raise RequestError(f"There is no tool {name[:60]!r}. The tools are: {', '.join(self._tools)}.")
        arguments = read_arguments(name, given, tool.parameters)
        async with self._turns[name]:
            return await self._threads.run(lambda: tool.answer(self._docs, **arguments).text)
