"""What the server must know of a tool."""

from collections.abc import Callable, Mapping
from typing import NamedTuple

from anydocs.replies.reply import Reply

CALLS_AT_ONCE = 32


class Parameter(NamedTuple):
    kind: type
    description: str = ""
    required: bool = False


class Tool(NamedTuple):
    answer: Callable[..., Reply]  # takes a Docs, and the arguments by name
    description: str  # where {products} stands for the sources' titles
    parameters: Mapping[str, Parameter]
    calls_at_once: int = CALLS_AT_ONCE  # more wait their turn, and hold up no other tool
    writes: bool = False  # and reaches the network
    without_fetching: Callable[..., Reply] | None = None  # its answer where it may not fetch, if it has one
    replaces: bool = False  # what it wrote before
    always_loaded: bool = False  # even by a client that looks tools up on demand
