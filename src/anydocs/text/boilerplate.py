"""What site generators add to every page: banners addressed to agents, footers, and directive syntax."""

import re

_QUOTE = r"(?:\n[ \t]*+>.*+)*+"
_BANNER = re.compile(
    rf"""^[ \t]*+(?:
      >[ ]*+(?:\#++[ ]*+|\*\*)?(?:Documentation[ ]Index|Agent[ ]Instructions)\b.*+{_QUOTE}
    | (?:>[ ]*+)?For[ ](?:the[ ]complete[ ]documentation[ ]index|an[ ]index[ ]of[ ]all[ ].{{0,40}}documentation)\b.*+
    | Built[ ]with[ ]\[Mintlify\].*+
    | \[Section[ ]titled[ ].*+
    | \[Skip[ ]to[ ](?:main[ ])?content\]\(\#.*+
    )""",
    re.M | re.X | re.I,
)
_FOOTER = re.compile(
    r"^(?:\#+ [^\n]* available on the Enterprise plan[ ]*\n++[^\n]++\n\s*+)?"
    r"---[ ]*\n\s*+(?:\#\# Sitemap[ ]*\n\s*+\[[^\n]*+|\# Agent Instructions\b[\s\S]*+)\s*+\Z",
    re.M,
)
_FOOTER_CHARS = 2500
_ADMONITION = re.compile(
    r"^[ \t]*+(?:(?::{3,}+|!!!|\?\?\?\+?)[ ]*+([\w-]*+)(.*+)|>[ ]*+\[!(\w++)\][ ]*+$)",
    re.M,
)


def without_footer(page: str) -> str:
    footer = _FOOTER.search(page, max(0, len(page) - _FOOTER_CHARS))
    return page[: footer.start()] if footer else page


def without_banners(prose: str) -> str:
    return _ADMONITION.sub(_admonition, _BANNER.sub("", prose))


def _admonition(found: re.Match[str]) -> str:
    kind = found[1] or found[3] or ""
    title = (found[2] or "").strip(' "[]\\')
    if not title and kind.lower() not in ("warning", "caution", "danger", "important"):
        return ""
    return f"**{title or kind.capitalize()}**"
