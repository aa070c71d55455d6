"""fetch_docs"""

from anydocs.api.docs import Docs
from anydocs.replies.reply import Reply
from anydocs.replies.writing import fetch_reply
from anydocs.server.tools.tool import Parameter, Tool


def fetch_docs(docs: Docs, package: str) -> Reply:
    return fetch_reply(docs.fetch(package))


TOOL = Tool(
    fetch_docs,
    "Download and index the docs of a package that the project lacks, or of another version.",
    {"package": Parameter(str, "pypi:NAME[@VERSION] or npm:NAME[@VERSION]", required=True)},
    writes=True,
)
