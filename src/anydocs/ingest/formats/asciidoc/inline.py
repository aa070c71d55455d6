"""A block's text as inline Markdown."""

import posixpath
import re

from anydocs.ingest.formats.asciidoc.attributes import AttributeList, Attributes
from anydocs.text.links import absolute_url

# Stands for a reference to an id with no label of its own, until the headings are known. No input holds a NUL.
BARE_REFERENCE = re.compile("\0<([^\0]*+)\0")
ANCHOR = r"\[\[(?P<anchor>[^\W\d][\w:.-]{0,300}+)(?:,(?P<anchor_text>[^\[\]]{0,300}+))?\]\]"

# Each repeat is bounded, so that a mark that is never closed costs little.
_PASSTHROUGH = re.compile(
    r"`\+(?P<code>[^`]{1,1000}?)\+`|\+\+\+(?P<triple>.{1,1000}?)\+\+\+"
    r"|(?:(?<![\w+])|(?<=link:))\+\+(?P<double>[^\s+].{0,300}?)\+\+"
    r"|(?<![\w+`\\])\+(?P<single>[^\s+`](?:[^+`\n]{0,300}[^\s+`])?)\+(?![\w+])"
    r"|\bpass:[a-z,]{0,40}+\[(?P<macro>[^\]]{0,1000}+)\]"
)
_HELD = re.compile("\0([0-9]++);")
_LABEL = r"\[(?P<label>(?:\\\]|\[\]|[^\]]){0,1000}+)\]"
_MARKUP = re.compile(
    r"(?P<ticks>``?)(?P<code>[^`]{1,1000}+)(?P=ticks)"
    r"|(?P<escape>\\)?(?:"
    r"<<(?P<reference>[\w#/.:{][^,<>]{0,300}+)(?:,(?P<reference_label>.{0,1000}?))?>>"
    rf"|{ANCHOR}"
    r"|(?P<macro>xref|link|mailto|image|anchor|footnote|kbd|btn|menu|javadoc|https?(?=://)):"
    r"(?P<target>[^\s\[]{0,1000}+)"
    rf"{_LABEL})"
    r"|(?<![\w*\\])\*(?P<bold>[^\s*](?:[^*`]{0,300}[^\s*])?)\*(?![\w*])"
    r"|(?<![\w\]])\[\.[\w.-]{1,100}+\](?P<marks>##?)(?P<styled>[^#]{1,300}+)(?P=marks)",
    re.S,
)
_ANTORA_PAGE = re.compile(r"(?P<module>(?:.*/)?modules/[^/]+/|(?:[^/]+/)?)(?:pages|partials)/")
_LINK_OPTIONS = re.compile(r"(?:^|,)\s?(?:window|role|title|opts|id|xrefstyle|format)=")


class Inline:
    def __init__(self, attributes: Attributes, file_name: str) -> None:
        self.anchors: list[str] = []  # those met since the parser last took them
        self._attributes = attributes
        self._file_name = file_name

    def markdown(self, text: str) -> str:
        held: list[str] = []

        def hold(found: re.Match[str]) -> str:
            held.append(f"`{found['code']}`" if found["code"] else found[found.lastgroup or 0])
            return f"\0{len(held) - 1};"

        text = self._attributes.filled(_PASSTHROUGH.sub(hold, text))
        text = _HELD.sub(lambda found: held[int(found[1])], self._converted(text))
        return re.sub(r" \+$", "", text, flags=re.M).strip()

    def _converted(self, text: str) -> str:
        return _MARKUP.sub(self._markup, text)

    def _markup(self, found: re.Match[str]) -> str:
        if found["escape"]:
            return found[0][1:]
        if found["code"]:
            return self._code(found["code"])
        if found["reference"]:
            return self._reference(found["reference"].strip(), found["reference_label"] or "")
        if found["anchor"]:
            self.anchors.append(found["anchor"])
            return ""
        if found["macro"]:
            return self._macro(found["macro"], found["target"], found["label"].replace("\\]", "]"))
        if found["bold"]:
            return f"**{self._converted(found['bold'])}**"
        return self._converted(found["styled"])

    def _code(self, code: str) -> str:
        """Markdown has no link inside code, so a link that fills the span is turned inside out."""
        inner = _MARKUP.fullmatch(code)
        if inner and inner["macro"] == "javadoc":
            return f"`{self._markup(inner).strip('`')}`"
        if inner and (inner["reference_label"] or (inner["macro"] in ("xref", "link") and inner["label"])):
            return re.sub(r"^\[(.*)\]\(", r"[`\1`](", self._markup(inner))
        return f"`{code}`"

    def _macro(self, name: str, target: str, label: str) -> str:
        match name:
            case "xref":
                return self._reference(target, _link_label(label))
            case "image":
                return image_text(target, label)
            case "anchor":
                self.anchors.append(target)
                return ""
            case "footnote":
                return f" ({self._converted(label)})" if label else ""
            case "kbd" | "btn":
                return f"`{label}`"
            case "javadoc":
                return self._converted(_link_label(label)) or f"`{target}`"
            case "menu":
                return f"{target} > {label}" if label else target
            case _:
                url = target if name == "link" else f"{name}:{target}"
                return self._link(url, _link_label(label) or url)

    def _reference(self, target: str, label: str) -> str:
        page, has_hash, fragment = target.partition("#")
        if not has_hash and not page.endswith(".adoc"):
            page, fragment = "", target
        if not page and not label.strip():
            return f"\0<{fragment}\0"
        address = self._page_address(page.removesuffix(".adoc")) if page else ""
        return self._link(f"{address}#{fragment}" if fragment else address, label.strip() or target)

    def _page_address(self, page: str) -> str:
        """Relative to this file. Antora names a page from its module's `pages` folder, as `[module:]path`."""
        antora = _ANTORA_PAGE.match(self._file_name)
        module, _, path = page.rpartition(":")
        if antora is None or page.startswith(".") or ":" in module:
            return f"./{page}" if module else page
        folder = posixpath.join("/", antora["module"], f"../{module}" if module else "", "pages", path)
        return posixpath.relpath(folder, posixpath.dirname(f"/{self._file_name}"))

    def _link(self, target: str, label: str) -> str:
        text = " ".join(self._converted(label).split())
        url = absolute_url(target, "")
        return f"[{text}]({url})" if url else text


def with_tags_as_text(markdown: str) -> str:
    """In AsciiDoc `<http>` is text, but Markdown would take it for a tag. Empty if there is nothing to escape."""
    if "\0" in markdown:  # it holds a reference that is labelled later
        return ""
    escaped = re.sub(r"`[^`]*+`|<", lambda found: "\\<" if found[0] == "<" else found[0], markdown)
    return "" if escaped == markdown else escaped


def image_text(target: str, options: str) -> str:
    """Its text alternative, for which Asciidoctor takes the file's name if none is given."""
    given = AttributeList.parse(options)
    file_name = posixpath.splitext(posixpath.basename(target))[0]
    alternative = given.named.get("alt") or given.at(0) or re.sub("[_-]", " ", file_name)
    return f"{alternative} {given.named.get('title', '')}".strip()


def _link_label(text: str) -> str:
    """A closing caret asks for a new window."""
    label = _LINK_OPTIONS.split(text)[0].strip()
    if label.startswith('"') and label.endswith('"'):
        label = label[1:-1]
    return label.removesuffix("^")
