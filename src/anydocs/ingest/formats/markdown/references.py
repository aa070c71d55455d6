"""Links by reference: `[label]` in the text, and `[label]: target` elsewhere."""

import re
from collections import Counter

_DEFINITION = re.compile(
    r"^ {0,3}\[([^\[\]\n^]++)\]:[ \t]*+<?([^\s<>]*[/#.][^\s<>]*+)>?(?:[ \t]++[\"'(].*+)?[ \t]*+$", re.M
)
_USE = re.compile(r"\[([^\[\]\n]++)\]")


def link_references(prose: list[str]) -> dict[str, str]:
    """Targets by lower-case label. A line that only looks like a definition, as nothing uses it, is text."""
    definitions = [pair for text in prose if "]:" in text for pair in _DEFINITION.findall(text)]
    if not definitions:
        return {}
    uses = Counter(label.lower() for text in prose for label in _USE.findall(text))
    uses.subtract(label.lower() for label, _ in definitions)
    return {label.lower(): target for label, target in definitions if uses[label.lower()] > 0}


def without_definitions(prose: str, references: dict[str, str]) -> str:
    if not references or "]:" not in prose:
        return prose
    return _DEFINITION.sub(lambda found: "" if found[1].lower() in references else found[0], prose)
