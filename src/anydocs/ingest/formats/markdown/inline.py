"""Prose without what costs tokens and says nothing: tags, images, escapes and padding. Code spans stay as they are."""

import html
import re

from anydocs.ingest.formats.markdown.components import (
    BRACES,
    CODE_SPAN,
    DECORATIONS,
    VALUE,
    WELL_KNOWN,
    attributes,
    callout,
    component_block,
    holds_blocks,
)
from anydocs.ingest.formats.markdown.marks import BREAK, Mark, Marks, alias
from anydocs.ingest.formats.markdown.tables import data_table, html_table
from anydocs.ingest.formats.rst.roles import role_markdown, split_reference
from anydocs.text.blocks import Block, Kind
from anydocs.text.links import absolute_url
from anydocs.text.safe import printable

_ATTRIBUTES = rf"(?:\s++(?:[\w:@.-]++(?:\s*+=\s*+{VALUE})?|{BRACES})){{0,30}}+\s*+"
_LABEL = r"(?:[^\[\]\n]++|\n(?!\n)|\[[^\[\]\n]*+\]){0,20}+"
_TARGET = r"""\(\s*+(?:<[^<>\n]*+>|(?:[^\s()]++|\([^\s()]*+\))*+)(?:\s++["'][^\n"]{0,300}["'])?\s*+\)"""
_INLINE = re.compile(
    rf"""(?=[`<!\[\\&{{]|[ \t][ \t])(?:
      (?P<code>{CODE_SPAN} | \\[A-Za-z][^\s<>`|\[\]&]*+)  # a Windows path or a pattern has no escapes
    | (?P<drop><!--(?:(?!<!--|-->)[\s\S])*+-->
        | <(?P<opaque>svg|script|style|AgentInstructions)\b(?:(?!</?(?P=opaque))[\s\S])*+</(?P=opaque)>
        | !\[{_LABEL}\](?:{_TARGET}|\[[^\[\]\n]*+\]) | \[Media\]{_TARGET})
    | (?<![\w$])\{{(?P<role>[a-z][\w:+-]*+)\}}`(?P<role_text>[^`]{{1,500}}+)`
    | (?P<comment>\{{/\*(?:(?!\{{/\*|\*/\}})[\s\S])*+\*/\}})
    | (?P<table><table\b(?:(?!</?table\b)[\s\S])*+</table>)
    | <code>(?P<literal>[^<\n`]++)</code>
    | <a(?P<link>\s[^<>]*+)(?<!/)>(?P<inner>(?:(?!</?a\b)[^\n])*+)</a>
    | <(?P<slash>/?)(?P<tag>[A-Za-z][\w.]*+)(?P<attributes>{_ATTRIBUTES})(?P<empty>/?)>
    | \{{%\s*+(?P<liquid>(?:end)?(?:tabs?|hint|stepper|step|code|content-ref|embed|columns?))\b(?P<options>[^%\n]*+)%\}}
    | \[(?P<label>{_LABEL})\](?:(?P<target>{_TARGET})|\[(?P<reference>[^\[\]\n]*+)\])?
    | \\(?P<escaped>[_&<>\[\]{{}}$~@.:=+()!-])
    | (?P<entity>&\#?\w{{2,8}};)
    | (?<=\S)(?P<padding>[ \t]{{2,}}+)
    )""",
    re.X,
)
_ODD_TARGET = re.compile(r"[\s()]|^(?:data|javascript):", re.I)  # one that could not be found again as it stands
_BLOCK_TAGS = frozenset(
    """article aside blockquote center dd details div dl dt figcaption figure footer header main nav note ol p section
    summary table tbody tfoot thead tr ul""".split()
)
_INLINE_TAGS = frozenset(
    """a abbr audio b button cite code del em font i iframe input ins kbd label li mark nobr picture pre s samp small
    source span strong sub sup td th tt u var video""".split()
)
_VOID_TAGS = frozenset({"br", "hr", "img", "wbr"})
_MAX_KEPT_TAG_CHARS = 300  # a longer tag of an unknown component is mostly code


class Cleaner:
    """Cleans the prose of one page."""

    def __init__(self, page: str, references: dict[str, str], *, mdx: bool) -> None:
        self.marks = Marks()
        self.left_out: set[str] = set()  # the names of components that could not be shown
        self._closed = set(re.findall(r"</([A-Za-z][\w.]*+)>", page))
        self._references = references
        self._mdx = mdx

    def clean(self, prose: str) -> str:
        return _INLINE.sub(self._replace, prose)

    def line(self, prose: str) -> str:
        """For a heading or a table's cell, which must stay on one line."""
        return self.marks.flattened(self.clean(prose))

    def _replace(self, found: re.Match[str]) -> str:
        if found["code"]:
            return found[0]
        if found["padding"]:
            return " "
        if found["tag"]:
            return self._tag(found)
        if found["label"] is not None:
            return self._link(found)
        if found["role"]:
            return found[0] if self._mdx else self._role(found["role"].rpartition(":")[2], found["role_text"])
        if found["comment"]:
            return "" if self._mdx else found[0]
        if found["table"]:
            return html_table(found[0], self.line)
        if found["literal"]:
            return f"`{printable(html.unescape(found['literal']))}`"
        if found["link"]:
            return self._html_link(attributes(found["link"]), found["inner"])
        if found["liquid"]:
            return self._gitbook_tag(found["liquid"], attributes(found["options"]))
        if found["entity"]:
            return printable(html.unescape(found[0])).replace("\n", " ").replace("\xa0", " ")
        return found["escaped"] or ""

    def _role(self, role: str, text: str) -> str:
        """MyST's {role}`text`."""
        if role not in ("doc", "download"):
            return role_markdown(role, text)
        reference = split_reference(text)
        return self._linked(reference.title or reference.target, reference.target)

    def _link(self, found: re.Match[str]) -> str:
        label = self.clean(found["label"])
        if BREAK in label:
            label = self.marks.flattened(label)
        if found["target"]:
            return self._linked(label, _without_title(found["target"][1:-1].strip()))
        if target := self._references.get((found["reference"] or found["label"]).lower()):
            return self._linked(label, target)
        return f"[{label}]" if found["reference"] is None else f"[{label}][{found['reference']}]"

    def _html_link(self, values: dict[str, str], inner: str) -> str:
        label = self.clean(inner)
        if BREAK in label:
            label = self.marks.flattened(label)
        own_id = values.get("id") or values.get("name")
        if own_id and not label.strip():
            return alias(own_id)
        # Generated API references link every identifier of a signature to its own row.
        return label if "class" in values else self._linked(label, values.get("href", ""))

    def _linked(self, label: str, target: str) -> str:
        if not label.strip():
            return label
        url = absolute_url(target, "") if _ODD_TARGET.search(target) else target
        return f"[{label}]({url})" if url else label

    def _tag(self, found: re.Match[str]) -> str:
        name = found["tag"]
        if name.lower() in _VOID_TAGS:
            return "" if name.lower() in ("img", "wbr") else BREAK
        is_component = name[0].isupper() and self._mdx
        is_known = is_component or name in _BLOCK_TAGS or name in _INLINE_TAGS
        is_markup = found["empty"] or "=" in found["attributes"] or name in self._closed
        if not (is_known and is_markup):
            return found[0]  # a placeholder such as <name>, a type such as List<String>, or XML
        return self._component(found) if is_component else self._element(found)

    def _element(self, tag: re.Match[str]) -> str:
        name = tag["tag"]
        is_closing = bool(tag["slash"])
        if name == "summary":
            return f"**{BREAK}" if is_closing else f"{BREAK}**"
        if name == "li":
            return "" if is_closing else f"{BREAK}- "
        if name == "dt" and not is_closing:
            return self.marks.add(Mark("dt", Block(Kind.TERM)))
        if name in ("dd", "dl") and is_closing:
            return self.marks.add(Mark("dt"))
        own_id = attributes(tag["attributes"]).get("id") if tag["empty"] else None
        mark = alias(own_id) if own_id else ""
        if name in _BLOCK_TAGS:
            return mark + BREAK
        return mark + {"code": "`", "td": " ", "th": " "}.get(name, "")

    def _component(self, tag: re.Match[str]) -> str:
        name = tag["tag"]
        if tag["slash"]:
            if name == "Tabs":
                return self.marks.add(Mark(name, Block(Kind.TABS_END)))
            return self.marks.add(Mark(name)) if holds_blocks(name) else ""
        values = attributes(tag["attributes"])
        if "href" in values and "title" in values:
            values["title"] = self._linked(values["title"], values["href"])
        tables = "".join(data_table(value) for value in values.values() if value.startswith("{["))
        if block := component_block(name, values):
            return self.marks.add(Mark(name, block, is_empty=bool(tag["empty"]))) + tables
        if tables or not tag["empty"] or name in DECORATIONS:
            return tables
        if name in WELL_KNOWN:
            return values.get("text", "")
        if len(tag[0]) <= _MAX_KEPT_TAG_CHARS:
            return " ".join(tag[0].split())
        self.left_out.add(name)
        return ""

    def _gitbook_tag(self, name: str, values: dict[str, str]) -> str:
        match name:
            case "hint":
                return self.marks.add(Mark("hint", callout(values.get("style") or "note")))
            case "endhint":
                return self.marks.add(Mark("hint"))
            case "tab" if values.get("title"):
                return self.marks.add(Mark(name, Block(Kind.TAB, values["title"])))
            case "endtabs":
                return self.marks.add(Mark(name, Block(Kind.TABS_END)))
            case "code" if values.get("title"):
                return f"**{values['title']}**{BREAK}"
            case "embed":
                return values.get("url", "")
        return ""


def _without_title(target: str) -> str:
    if target.startswith("<"):
        return target[1:].partition(">")[0]
    return target.split()[0] if target else ""
