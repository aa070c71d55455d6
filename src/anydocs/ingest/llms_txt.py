"""The links of an llms.txt, in each way that sites write them."""

import re
from contextlib import suppress
from typing import NamedTuple
from urllib.parse import urljoin

from anydocs.ingest.formats.markdown.scanner import outside_fences
from anydocs.text.links import plain
from anydocs.text.safe import unescaped

MAX_LINE_CHARS = 5000
_DESCRIPTION_CHARS = 1000
_OPENING_CHARS = 2000  # a heading further down is a section's, not the title
_ITEM = re.compile(
    r"""\s*+(?:(?P<bullet>[-*+•|]|\#++|\d++[.)])\s*+)?(?:
      (?(bullet)[^\[\n]{0,80}?|\**)\[(?P<title>(?:[^\[\]]++|\[[^\[\]]*+\])*+)\]
        \(\s*+(?:<(?P<angled>[^<>]++)>|(?P<url>(?:[^\s()]++|\([^\s()]*+\)|[ ](?=\w))++))(?:\s++"[^"]*+")?\s*+\)\**
    | <a\s[^<>]*?href=["'](?P<href>[^"'<>]++)["'][^<>]*+>(?P<label>[^<]*+)</a>
    | (?:Markdown:\s*+|(?(bullet)(?P<name>[^:`\n]{1,100}+):\s++|(?!)))?<?(?P<bare>https?://[^\s<>]*[^\s<>:,])>?
    )(?P<rest>.*)""",
    re.X | re.I,
)
_BASE_URL = re.compile(r"^[ \t]*+\**Base URL:\**[ \t]*+<?(https?://[^\s>]++)", re.M | re.I)


class Link(NamedTuple):
    url: str
    title: str = ""
    description: str = ""


def read_links(text: str, fetched_from: str) -> list[Link]:
    """In order, with repeats. A link inside a sentence or a code span is not a listing."""
    declared = _BASE_URL.search(text.partition("\n## ")[0])
    base = declared[1].rstrip("/") + "/" if declared else fetched_from
    links = []
    for _, line in outside_fences(text):
        while item := _ITEM.match(line):
            target = item["url"] or item["angled"] or item["bare"] or unescaped(item["href"])
            title = item["title"] or item["label"] or item["name"] or ""
            description = plain(item["rest"][:_DESCRIPTION_CHARS]).strip(" \t:-–—|")
            with suppress(ValueError):
                links.append(Link(urljoin(base, target.strip()), title.strip(), description))
            following = re.match(r"\s*+[,;|·/]\s*+(?=\[)", item["rest"][:MAX_LINE_CHARS])
            line = item["rest"][following.end() : MAX_LINE_CHARS] if following else ""
    return links


def read_title(text: str) -> str:
    found = re.search(r"^# +(.+)", text[:_OPENING_CHARS], re.M)
    return found[1].strip() if found else ""
