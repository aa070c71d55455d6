"""Whether a .txt file is reStructuredText, as Django's docs are."""

import re

_EXPLICIT_MARKUP = re.compile(r"^\.\. (?:[a-zA-Z][\w-]*+(?::[\w-]++)*+::(?: |$)|_[^\n:]++:(?: |$))", re.M)
_ROLE_OR_LINK = re.compile(r"(?<![\w`:]):[a-z][a-z:-]{0,30}:`[^`]{1,300}+`|<[^\s<>]++>`_")
_TITLE = re.compile(r"^\S.*+\n([=~^*#-])\1{2,}+ *+$", re.M)
_OVERLINED_TITLE = re.compile(r"\A\s*+(([=*#-])\2{2,}+)\n(.++)\n\1\n")
_LITERAL = re.compile(r"(?<!`)``[^`\s][^`\n]*+``(?!`)|\w::\n\n +\S")
_MARKDOWN_FENCE = re.compile(r"^```[a-z]", re.M)


def is_rst(text: str) -> bool:
    """An underlined title is not enough: plain text has those too, and must stay as it is."""
    if _MARKDOWN_FENCE.search(text):
        return False
    if _EXPLICIT_MARKUP.search(text) or _ROLE_OR_LINK.search(text):
        return True
    if (title := _OVERLINED_TITLE.match(text)) and len(title[1]) == len(title[3]):
        return True
    return bool(_TITLE.search(text) and _LITERAL.search(text))
