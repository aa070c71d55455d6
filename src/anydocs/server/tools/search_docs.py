"""search_docs"""

from typing import Any

from anydocs.api.docs import Docs
from anydocs.replies.reply import Reply
from anydocs.replies.search import search_reply
from anydocs.server.tools.tool import Parameter, Tool


def search_docs(docs: Docs, **arguments: Any) -> Reply:
    return search_reply(docs.search(**arguments))


TOOL = Tool(
    search_docs,
    "Search the current docs of {products}. Call it before answering or writing code or config for these; "
    "memory is stale. Each hit is a ref and the sentences that match, often the whole answer.",
    {
        "query": Parameter(
            str, 'A question, keywords, an identifier, a pasted error or a "quoted phrase"', required=True
        ),
        "source": Parameter(str, "An id or a package. Omit to search all"),
        "limit": Parameter(int, "Default 8"),
        "code": Parameter(str, "Only examples in this language, or any"),
        "version": Parameter(str, "Default: current"),
        "locale": Parameter(str),
        "tag": Parameter(str),
    },
    always_loaded=True,
)
