"""refresh_index"""

from anydocs.api.docs import Docs
from anydocs.replies.reply import Reply
from anydocs.replies.writing import update_reply
from anydocs.server.tools.tool import Parameter, Tool


def refresh_index(docs: Docs, force: bool = False) -> Reply:
    return update_reply(docs.update(force=force))


TOOL = Tool(
    refresh_index,
    "Fetch the latest docs now, and count what changed.",
    {"force": Parameter(bool, "Redo even what seems unchanged")},
    writes=True,
)
