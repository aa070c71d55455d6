"""The folders that a client says it works in, for a server that was started outside any project."""

from contextlib import suppress
from pathlib import Path
from urllib.parse import urlsplit

import anyio
import mcp.types as types
from mcp.server.session import ServerSession
from mcp.shared.exceptions import MCPError
from pydantic import ValidationError

_ANSWER_SECONDS = 2


async def client_roots(session: ServerSession) -> list[Path]:
    """None if the client has no roots or does not answer. From protocol 2026-07-28 a server cannot ask."""
    capabilities = session.client_capabilities
    if capabilities is None or capabilities.roots is None or not session.can_send_request:
        return []
    from urllib.request import url2pathname

    with suppress(MCPError, ValidationError), anyio.move_on_after(_ANSWER_SECONDS):
        result = await session.send_request(types.ListRootsRequest(), types.ListRootsResult)
        addresses = [urlsplit(str(root.uri)) for root in result.roots]
        return [Path(url2pathname(address.path)) for address in addresses if address.netloc in ("", "localhost")]
    return []
