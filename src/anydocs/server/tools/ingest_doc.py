"""ingest_doc"""

from typing import Any

from anydocs.api.docs import Docs
from anydocs.replies.reply import Reply
from anydocs.replies.writing import ingest_reply
from anydocs.server.tools.tool import Parameter, Tool


def ingest_doc(docs: Docs, **arguments: Any) -> Reply:
    return ingest_reply(docs.ingest(**arguments))


TOOL = Tool(
    ingest_doc,
    "Add a public web page or some text to a source of the user's own, to be searched from now on. "
    "The same URL replaces its earlier text.",
    {
        "url": Parameter(str, "A public http(s) URL; or give text"),
        "text": Parameter(str, "Markdown or plain text"),
        "source": Parameter(str, "A new or existing id. Default: notes"),
        "title": Parameter(str),
    },
    writes=True,
    replaces=True,
)
