"""What the components of documentation themes mean: callouts, tabs, fields and titled boxes."""

import html
import re

from anydocs.text.blocks import Block, Kind
from anydocs.text.safe import printable

BRACES = r"\{(?:[^{}]++|\{(?:[^{}]++|\{(?:[^{}]++|\{[^{}]*+\})*+\})*+\})*+\}"
VALUE = rf"""(?:"[^"]*+"|'[^']*+'|{BRACES}|[^\s"'<>{{}}]++)"""
CODE_SPAN = r"(?<!`)(?P<ticks>`{1,4}+)(?!`)(?:[^`\n]++|\n(?![ \t]*+[\n|#])|(?!(?P=ticks)(?!`))`++){1,40}+(?P=ticks)"
CALLOUT_KINDS = """note tip info hint important warning caution danger attention error example abstract summary tldr
    success check question faq help failure bug quote cite todo seealso details""".split()
_ATTRIBUTE = re.compile(rf"([\w:@.-]++)(?:\s*+=\s*+({VALUE}))?")

_CALLOUTS = frozenset({"Note", "Tip", "Info", "Check", "Important", "Warning", "Danger", "Caution"})
_TYPED_CALLOUTS = frozenset({"Callout", "Aside", "Admonition", "Alert"})  # their `type` is the label
_TABS = frozenset({"Tab", "TabItem", "Tabs.Tab"})
_FIELDS = frozenset({"ParamField", "ResponseField"})
DECORATIONS = frozenset({"Icon", "Image", "Img", "ThemedImage", "Video"})
_BOXES = frozenset("Accordion AccordionGroup Badge Card CardGroup Cards CodeGroup Frame Step Steps Tabs Update".split())
WELL_KNOWN = _CALLOUTS | _TYPED_CALLOUTS | _TABS | _FIELDS | _BOXES
_NAMING = ("title", "label", "name", "path", "query", "body", "header", "param", "caption")


def attributes(text: str) -> dict[str, str]:
    """Values without their quotes; a JSX expression keeps its braces."""
    pairs = _ATTRIBUTE.findall(text)
    return {name: printable(html.unescape(value[1:-1])) if value[:1] in "\"'" else value for name, value in pairs}


def holds_blocks(name: str) -> bool:
    return name in _CALLOUTS or name in _TYPED_CALLOUTS or name.endswith("Field")


def callout(kind: str, title: str = "") -> Block:
    label = "Warning" if kind.lower() == "warn" else kind.capitalize()
    return Block(Kind.CALLOUT, "" if title.lower() == label.lower() else title, label=label)


def component_block(name: str, values: dict[str, str]) -> Block | None:
    """What a reader of the rendered page would learn from the opening tag itself."""
    texts = {key: " ".join(value.split()) for key, value in values.items() if not value.startswith("{")}
    title = next((texts[key] for key in _NAMING if texts.get(key)), "")
    if name in _CALLOUTS:
        return callout(name, title)
    if name in _TYPED_CALLOUTS:
        return callout(texts.get("type") or "note", title)
    if name in _TABS:
        title = title or texts.get("value", "")
        return Block(Kind.TAB, title) if title else None
    if not title or name in DECORATIONS:
        return None
    is_field = name.endswith("Field")
    facts = []
    if is_field and texts.get("type"):
        facts.append(texts["type"])
    facts += [flag for flag in ("required", "deprecated") if values.get(flag, "{false}") != "{false}"]
    if values.get("default"):
        facts.append(f"default: {values['default'].strip('{}')}")
    if texts.get("description"):
        facts.append(texts["description"])
    return Block(Kind.TERM if is_field else Kind.PARAGRAPH, f"**{title}** {', '.join(facts)}".rstrip())
