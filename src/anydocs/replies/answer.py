"""The reply of answer_question."""

from __future__ import annotations

from typing import TYPE_CHECKING

from anydocs.replies.labels import edition_labels, named_line
from anydocs.replies.reply import Line, Name, Note, Reply

if TYPE_CHECKING:
    from anydocs.api.results import Answer


def answer_reply(answer: Answer) -> Reply:
    lines: list[Line] = []
    editions = edition_labels(citation.page for citation in answer.citations)
    for citation, edition in zip(answer.citations, editions, strict=True):
        lines.append(named_line(Name(str(citation.ref), citation.url), citation.url, edition))
        lines += [[f"  {line}"] for line in citation.quotes]
    if not answer.citations:
        lines.append(["Not found: these docs do not seem to answer that."])
    if answer.note:
        lines.append([Note(answer.note)])
    return Reply(lines, found=bool(answer.citations))
