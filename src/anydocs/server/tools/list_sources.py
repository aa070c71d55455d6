"""list_sources"""

from anydocs.api.docs import Docs
from anydocs.replies.listings import sources_reply
from anydocs.replies.reply import Reply
from anydocs.server.tools.tool import Tool


def list_sources(docs: Docs) -> Reply:
    return sources_reply(docs.sources())


TOOL = Tool(
    list_sources,
    "List the indexed docs, with their versions and dates.",
    {},
)
