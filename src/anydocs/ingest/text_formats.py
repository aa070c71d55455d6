"""reStructuredText and AsciiDoc, with their headings and code as Markdown. The rest reads well enough as it is."""

import re
import textwrap

_RST = re.compile(
    r"""^(?:
      (?P<lead>\.\.[ ](?:code-block|code|sourcecode)::[ ]*+(?P<language>\S*+).*+|(?!\.\.[ ])\S.*::)\n
        (?:[ \t]++:\w.*+\n)*+\n++
        (?P<code>(?:[ \t]++.*+\n\n*+)++)
    | (?P<over>[=~^"'*+\#`-]{3,}+\n)?[ ]?(?P<title>[^\s=~^-].*+)\n(?P<rule>[=~^"'*+\#`-])(?P=rule){2,}+[ ]*+\n
    )""",
    re.M | re.X,
)
_ASCIIDOC = re.compile(
    r"^(?:\[source,[ ]*+(?P<language>\w++).*+\n)?"
    r"(?P<rule>-{4,}+|\.{4,}+)\n(?P<code>(?:(?!(?P=rule)$).*+\n)*+)(?P=rule)$"
    r"|^(?P<level>={1,6}) ",
    re.M,
)


def from_rst(text: str) -> str:
    styles: list[tuple[bool, str]] = []  # a heading's level is the order in which its style first appears

    def converted(found: re.Match[str]) -> str:
        if found["lead"]:
            sentence = "" if found["language"] is not None else f"{found['lead'][:-1]}\n\n"
            return sentence + _fenced(textwrap.dedent(found["code"]), found["language"]) + "\n\n"
        if (style := (bool(found["over"]), found["rule"])) not in styles:
            styles.append(style)
        return f"{'#' * min(styles.index(style) + 1, 6)} {found['title']}\n"

    return _RST.sub(converted, text + "\n")


def from_asciidoc(text: str) -> str:
    return _ASCIIDOC.sub(
        lambda m: f"{'#' * len(m['level'])} " if m["level"] else _fenced(m["code"], m["language"]), text
    )


def _fenced(code: str, language: str | None) -> str:
    return f"~~~~~~~~{language or ''}\n{code.rstrip()}\n~~~~~~~~"
