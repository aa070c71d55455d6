"""grep_docs"""

from anydocs.api.docs import Docs
from anydocs.replies.grep import grep_reply
from anydocs.replies.reply import Reply
from anydocs.server.tools.tool import Parameter, Tool


def grep_docs(
    docs: Docs, pattern: str, source: str = "", ignore_case: bool = True, prefix: str = "", part: int = 1
) -> Reply:
    result = docs.grep(pattern, source, ignore_case=ignore_case, prefix=prefix, part=part)
    return grep_reply(result, pattern, source, ignore_case=ignore_case, prefix=prefix)


TOOL = Tool(
    grep_docs,
    "Find every line of the docs that matches a regex: all uses of a flag, key or message.",
    {
        "pattern": Parameter(str, required=True),
        "source": Parameter(str),
        "ignore_case": Parameter(bool, "Default true"),
        "prefix": Parameter(str, "Only paths that start so"),
        "part": Parameter(int),
    },
    calls_at_once=4,  # its deadline is by the clock, so more at once would only make each other miss it
)
