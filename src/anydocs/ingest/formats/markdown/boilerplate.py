"""What site generators add to every page: banners addressed to agents, and footers.

Each rule needs the generator's own mark, such as a link to llms.txt, so that none takes what an author wrote.
"""

import re

_BANNER = re.compile(
    r"""^[ \t]*+(?:
      (?P<for_agents>
          >[ ]*+(?:\#++[ ]*+|\*\*)?(?:Documentation[ ]Index|Agent[ ]Instructions)\b.*+(?:\n[ \t]*+>.*+)*+
        | (?:>[ ]*+)?For[ ](?:the[ ]complete[ ]documentation[ ]index|an[ ]index[ ]of[ ]all[ ].{0,40}documentation)\b.*+
      )
    | Built[ ]with[ ]\[Mintlify\]\([^()\n]*+\)\.?[ ]*+$
    | \[(?:Section[ ]titled[ ].*|Skip[ ]to[ ](?:main[ ])?content)\]\(\#[^\s()]*+\)[ ]*+$
    )""",
    re.M | re.X | re.I,
)
_BANNER_WORDS = ("llms", "Mintlify", "[Section titled", "[Skip to")
_FOOTER = re.compile(
    r"""^---[ ]*\n\s*+(?:
      \#\#[ ]Sitemap[ ]*\n\s*+\[[^\n]*llms\.txt\)
    | \#[ ]Agent[ ]Instructions\b(?=[\s\S]*\?ask=)[\s\S]*+  # GitBook's, which tells how to put a question
    )\s*+\Z""",
    re.M | re.X,
)
_FOOTER_CHARS = 2500
_OPENING_CHARS = 200


def has_mintlify_banner(page: str) -> bool:
    return "> ## Documentation Index" in page[:_OPENING_CHARS]


def without_footer(page: str) -> str:
    footer = _FOOTER.search(page, max(0, len(page) - _FOOTER_CHARS))
    return page[: footer.start()] if footer else page


def without_banners(prose: str) -> str:
    if not any(word in prose for word in _BANNER_WORDS):
        return prose
    return _BANNER.sub(lambda found: found[0] if found["for_agents"] and "llms" not in found[0] else "", prose)
