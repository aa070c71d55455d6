"""list_changes"""

from functools import partial

from anydocs.api.docs import Docs
from anydocs.replies.reply import Reply
from anydocs.server.tools.tool import Parameter, Tool


def list_changes(
    docs: Docs, source: str, since: str = "", until: str = "", query: str = "", part: int = 1, *, fetch: bool = True
) -> Reply:
    from anydocs.replies.changes import changes_reply  # too costly for the handshake

    result = docs.changes(source, since=since, until=until, query=query, part=part, fetch=fetch)
    return changes_reply(result, query, part)


TOOL = Tool(
    list_changes,
    "What changed in a package (default: the project's version to the newest) and the lines it breaks, or in a site.",
    {
        "source": Parameter(str, required=True),
        "since": Parameter(str, "Version, or a site's date"),
        "until": Parameter(str),
        "query": Parameter(str),
        "part": Parameter(int),
    },
    calls_at_once=4,
    writes=True,
    without_fetching=partial(list_changes, fetch=False),
)
