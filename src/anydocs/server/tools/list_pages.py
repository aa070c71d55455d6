"""list_pages"""

from anydocs.api.docs import Docs
from anydocs.replies.listings import pages_reply
from anydocs.replies.reply import Reply
from anydocs.server.tools.tool import Parameter, Tool


def list_pages(docs: Docs, source: str = "", prefix: str = "", part: int = 1) -> Reply:
    return pages_reply(docs.listing(source, prefix=prefix), part)


TOOL = Tool(
    list_pages,
    "List a source's folders and pages.",
    {
        "source": Parameter(str),
        "prefix": Parameter(str, "A folder"),
        "part": Parameter(int),
    },
)
