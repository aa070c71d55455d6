"""Prose without what costs tokens and says nothing: tags, images, escapes and padding. Code spans stay as they are."""

import html
import re
from collections.abc import Callable

from anydocs.text.safe import printable
from anydocs.text.tables import data_table, html_table

ALIAS = re.compile(r"\x01([^\x01]*)\x01")  # marks an element's id; control characters never come from a page
TAB = "[tab: {}]"
END_OF_TABS = "[end of tabs]"

_BRACES = r"\{(?:[^{}]++|\{(?:[^{}]++|\{(?:[^{}]++|\{[^{}]*+\})*+\})*+\})*+\}"
_VALUE = rf"""(?:"[^"]*+"|'[^']*+'|{_BRACES}|[^\s"'<>{{}}]++)"""
_ATTRIBUTES = rf"(?:\s++(?:[\w:@.-]++(?:\s*+=\s*+{_VALUE})?|{_BRACES})){{0,30}}+\s*+"
_ATTRIBUTE = re.compile(rf"([\w:@.-]++)(?:\s*+=\s*+({_VALUE}))?")
_CODE_SPAN = r"(?<!`)(?P<ticks>`{1,4}+)(?!`)(?:[^`\n]++|\n(?![ \t]*+[\n|#])|(?!(?P=ticks)(?!`))`++){1,40}+(?P=ticks)"
_LABEL = r"(?:[^\[\]\n]++|\n(?!\n)|\[[^\[\]\n]*+\]){0,20}+"
_TARGET = r"""\(\s*+(?:<[^<>\n]*+>|(?:[^\s()]++|\([^\s()]*+\))*+)(?:\s++["'][^\n"]{0,300}["'])?\s*+\)"""
_INLINE = re.compile(
    rf"""(?=[`<!\[\\&{{ \t])(?:
      (?P<code>{_CODE_SPAN})
    | (?P<drop><!--(?:(?!<!--|-->)[\s\S])*+--> | \{{/\*(?:(?!\{{/\*|\*/\}})[\s\S])*+\*/\}}
        | <(?P<opaque>svg|script|style|AgentInstructions)\b(?:(?!</?(?P=opaque))[\s\S])*+</(?P=opaque)>
        | !\[{_LABEL}\](?:{_TARGET}|\[[^\[\]\n]*+\]) | \[Media\]{_TARGET})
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
_BLOCK_TAGS = frozenset(
    """article aside blockquote center dd details div dl dt figcaption figure footer header main nav note ol p section
    summary table tbody tfoot thead tr ul""".split()
)
_INLINE_TAGS = frozenset(
    """a abbr audio b button cite code del em font i iframe input ins kbd label li mark nobr picture pre s samp small
    source span strong sub sup td th tt u var video""".split()
)
_VOID_TAGS = frozenset({"br", "hr", "img", "wbr"})
_ROW_CHARS = 2000
_LIQUID = {"tab": "Tab", "endtabs": "Tabs"}
_CALLOUTS = frozenset({"Warning", "Danger", "Caution"})
_NAMING = ("title", "label", "name", "path", "query", "body", "header", "param", "caption")


class Cleaner:
    """Cleans the prose of one page."""

    def __init__(self, page: str, resolve: Callable[[str], str], references: dict[str, str]) -> None:
        self._closed = set(re.findall(r"</([A-Za-z][\w.]*+)>", page)) | {"Tab", "Tabs"}
        self._resolve = resolve
        self._references = references

    def clean(self, prose: str) -> str:
        return _INLINE.sub(self._replace, prose)

    def line(self, prose: str) -> str:
        """For a heading or a table's cell, which must stay on one line."""
        return " ".join(filter(None, map(str.strip, self.clean(prose).split("\n"))))

    def _replace(self, found: re.Match[str]) -> str:
        if found["code"]:
            return found[0]
        if found["padding"]:
            return " "
        if found["tag"]:
            return self._tag(found)
        if found["label"] is not None:
            return self._link(found)
        if found["table"]:
            return html_table(found[0], self.line)
        if found["literal"]:
            return f"`{printable(html.unescape(found['literal']))}`"
        if found["link"]:
            return self._html_link(attributes(found["link"]), found["inner"])
        if found["liquid"]:
            return _component(_LIQUID.get(found["liquid"], ""), attributes(found["options"]), found["liquid"] != "tab")
        if found["entity"]:
            return printable(html.unescape(found[0])).replace("\n", " ").replace("\xa0", " ")
        return found["escaped"] or ""

    def _link(self, found: re.Match[str]) -> str:
        label = self.clean(found["label"])
        if found["target"]:
            target = found["target"][1:-1].strip()
            target = target[1:].partition(">")[0] if target.startswith("<") else target.split()[0] if target else ""
        elif (target := self._references.get((found["reference"] or found["label"]).lower(), "")) == "":
            return f"[{label}]" + ("" if found["reference"] is None else f"[{found['reference']}]")
        return self._linked(label, target)

    def _html_link(self, values: dict[str, str], inner: str) -> str:
        label = self.clean(inner)
        own_id = values.get("id") or values.get("name")
        if own_id and not label.strip():
            return _alias(own_id)
        # Generated API references link every identifier of a signature to its own row.
        return label if "class" in values else self._linked(label, values.get("href", ""))

    def _linked(self, label: str, target: str) -> str:
        url = self._resolve(target) if target and label.strip() else ""
        return f"[{label}]({url})" if url else label

    def _tag(self, found: re.Match[str]) -> str:
        name = found["tag"]
        known = name in _BLOCK_TAGS or name in _INLINE_TAGS or name[0].isupper()
        marked = found["empty"] or "=" in found["attributes"] or name in self._closed
        if name.lower() in _VOID_TAGS:
            return "" if name.lower() in ("img", "wbr") else _line_break(found)
        if not (known and marked):
            return found[0]  # a placeholder such as <name>, or a type such as List<String>
        values = attributes(found["attributes"])
        if name[0].isupper():
            if "href" in values and "title" in values:
                values["title"] = self._linked(values["title"], values["href"])
            return _component(name, values, bool(found["slash"]))
        if name == "summary":
            return "**\n" if found["slash"] else "\n**"
        if name == "li" and not found["slash"]:
            return " - "
        alias = _alias(values["id"]) if found["empty"] and values.get("id") else ""
        if name in _BLOCK_TAGS:
            return alias + _line_break(found)
        return alias + {"code": "`", "td": " ", "th": " "}.get(name, "")


def attributes(text: str) -> dict[str, str]:
    """Values without their quotes; a JSX expression keeps its braces."""
    pairs = _ATTRIBUTE.findall(text)
    return {name: printable(html.unescape(value[1:-1])) if value[:1] in "\"'" else value for name, value in pairs}


def _line_break(tag: re.Match[str]) -> str:
    """A table's row must stay on one line."""
    line = tag.string[max(0, tag.start() - _ROW_CHARS) : tag.start()].rpartition("\n")[2]
    return " " if line.lstrip().startswith("|") else "\n"


def _alias(own_id: str) -> str:
    return "\x01" + "".join(own_id.split()) + "\x01"


def _component(name: str, values: dict[str, str], closing: bool) -> str:
    """What a reader of the rendered page would learn from the tag itself."""
    if closing:
        return f"\n\n{END_OF_TABS}\n\n" if name == "Tabs" else ""
    texts = {key: " ".join(value.split()) for key, value in values.items() if not value.startswith("{")}
    title = next((texts[key] for key in _NAMING if texts.get(key)), "")
    if name in ("Tab", "TabItem", "Tabs.Tab") and (title := title or texts.get("value", "")):
        return f"\n\n{TAB.format(title)}\n\n"
    if name in _CALLOUTS and not title:
        return f"**{name}:** "
    tables = "".join(data_table(value) for value in values.values() if value.startswith("{["))
    if not title or name == "Icon":
        return tables
    facts = (
        texts.get("type") if name.endswith("Field") else "",
        "required" if "required" in values else "",
        f"default: {values['default'].strip('{}')}" if values.get("default") else "",
        texts.get("description"),
    )
    return f"\n**{title}** {', '.join(filter(None, facts))}\n{tables}"
