"""Whether a text that calls itself Markdown is MDX."""

import re

from anydocs.ingest.formats.markdown.boilerplate import has_mintlify_banner
from anydocs.ingest.formats.markdown.components import WELL_KNOWN
from anydocs.ingest.formats.markdown.scanner import outside_fences

_TAG = re.compile(r"<([A-Z][\w.]*+)[\s/>]")
_JSX = re.compile(r"""<[A-Za-z][^<>\n]{0,300}?\s(?:className=|\w++=\{)|^\s*+\{/\*""")
_DEFINITION = re.compile(r"import\s[^\"']*+[\"']|export (?:const|function) [A-Z]\w*+")
_CODE_SPAN = re.compile(r"`[^`]*+`")


def is_mdx(text: str) -> bool:
    """It takes JSX, a component of a well-known theme, or one that the text both defines and uses, outside code."""
    if has_mintlify_banner(text):
        return True
    tags = set(_TAG.findall(text))
    if not tags and not any(sign in text for sign in ("className=", "={", "{/*")):
        return False
    return any(_shows_mdx(line, tags) for _, line in outside_fences(text))


def _shows_mdx(line: str, tags: set[str]) -> bool:
    if definition := _DEFINITION.match(line):
        return not tags.isdisjoint(re.findall(r"\w+", definition[0]))
    if "<" not in line and "{/*" not in line:
        return False
    prose = _CODE_SPAN.sub("", line)
    # A name alone, such as the <Tab> key, is no component unless it has attributes or an end.
    used = re.findall(r"</([A-Z][\w.]*+)>|<([A-Z][\w.]*+)\s++\w++=", prose)
    return any((closed or opened) in WELL_KNOWN for closed, opened in used) or bool(_JSX.search(prose))
