"""AsciiDoc, with its headings and code as Markdown. The rest reads well enough as it is."""

import re

_ASCIIDOC = re.compile(
    r"^(?:\[source,[ ]*+(?P<language>\w++).*+\n)?"
    r"(?P<rule>-{4,}+|\.{4,}+)\n(?P<code>(?:(?!(?P=rule)$).*+\n)*+)(?P=rule)$"
    r"|^(?P<level>={1,6}) ",
    re.M,
)


def from_asciidoc(text: str) -> str:
    return _ASCIIDOC.sub(
        lambda m: f"{'#' * len(m['level'])} " if m["level"] else _fenced(m["code"], m["language"]), text
    )


def _fenced(code: str, language: str | None) -> str:
    return f"~~~~~~~~{language or ''}\n{code.rstrip()}\n~~~~~~~~"
