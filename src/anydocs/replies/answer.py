"""The reply of answer_question."""

from __future__ import annotations

from typing import TYPE_CHECKING

from anydocs.replies.labels import edition_label, named_line
from anydocs.replies.reply import Line, Name, Note, Reply

if TYPE_CHECKING:
    from anydocs.api.results import Answer


def answer_reply(answer: Answer) -> Reply:
    lines: list[Line] = []
    for citation in answer.citations:
        lines.append(named_line(Name(str(citation.ref), citation.url), citation.url, edition_label(citation.page)))
        lines += [[f"  {line}"] for quote in citation.quotes for line in quote.split("\n") if line.strip()]
    if not answer.citations:
        lines.append(["Not found: these docs do not seem to answer that."])
    if answer.note:
        lines.append([Note(answer.note)])
    return Reply(lines, found=bool(answer.citations))
