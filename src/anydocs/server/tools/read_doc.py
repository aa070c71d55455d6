"""read_doc"""

from typing import Any

from anydocs.api.docs import Docs
from anydocs.replies.read import read_reply
from anydocs.replies.reply import Reply
from anydocs.server.tools.tool import Parameter, Tool


def read_doc(docs: Docs, **arguments: Any) -> Reply:
    return read_reply(docs.read(**arguments))


TOOL = Tool(
    read_doc,
    "Read a section or page when a search excerpt is not enough. Starts with the URL to cite.",
    {
        "path": Parameter(str, "A ref from any reply, or a page's URL", required=True),
        "source": Parameter(str),
        "section": Parameter(str, "A heading or a table row's key"),
        "part": Parameter(int),
        "query": Parameter(str, "Only the best passages for this"),
    },
)
