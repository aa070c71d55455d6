"""answer_question"""

from typing import Any

from anydocs.api.docs import Docs
from anydocs.replies.answer import answer_reply
from anydocs.replies.reply import Reply
from anydocs.server.tools.tool import Parameter, Tool


def answer_question(docs: Docs, **arguments: Any) -> Reply:
    return answer_reply(docs.answer(**arguments))


TOOL = Tool(
    answer_question,
    'Answer a question about {products} in the docs\' own sentences, with citations, or say "not found".',
    {
        "question": Parameter(str, required=True),
        "source": Parameter(str),
    },
)
