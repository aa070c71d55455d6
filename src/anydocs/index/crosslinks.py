"""Links between one source's pages, rewritten as refs so that an agent can follow them."""

from collections import defaultdict
from collections.abc import Callable
from dataclasses import dataclass, field, replace
from urllib.parse import unquote

from anydocs.catalog.label import Label
from anydocs.catalog.ref import Ref
from anydocs.text.blocks import Block, Kind
from anydocs.text.links import loose_key, page_key, rewrite_links
from anydocs.text.page import Page
from anydocs.text.stored_links import ID_MARK, relative_url

_ORIGIN_SEGMENTS = 3  # "https:", "" and the host


@dataclass(slots=True)
class Inbound:
    """The links from other pages to a section. Those to a page, whose anchor is empty, include its sections'."""

    pages: int = 0
    labels: set[str] = field(default_factory=set)


class Crosslinks:
    """Rewrites `pages` in place to the form that is stored, so that a large source is never held twice."""

    def __init__(self, source: Label, pages: list[Page], rewrite_url: Callable[[str], str]) -> None:
        self.inbound: defaultdict[tuple[str, str], Inbound] = defaultdict(Inbound)  # by path and anchor
        self._source = source
        self._pages = pages
        self._rewrite_url = rewrite_url
        self._by_ref = {str(Ref(source.id, page.path)): number for number, page in enumerate(pages)}
        self._by_query = {unquote(page.url): number for number, page in enumerate(pages) if "?" in page.url}
        self._by_address: dict[str, int] = {}
        self._anchors: dict[str, dict[str, str]] = {}
        origin = "/".join(source.base_url.split("/")[:_ORIGIN_SEGMENTS])
        for number, page in enumerate(pages):
            self._by_address.setdefault(_address(source.base_url + page.path), number)
        for number, page in enumerate(pages):
            # Some sites write links from the root of their docs as if from the root of the host.
            for url in filter(None, (page.url, f"{origin}/{page.path}" if page.path != "index" else "")):
                self._by_address.setdefault(_address(url), number)
        for number, page in enumerate(pages):
            pages[number] = self._rewritten(page)

    def _rewritten(self, page: Page) -> Page:
        """A page that is read from an index comes out as it went in, so it can be indexed again."""
        linked: set[tuple[str, str]] = set()

        def rewrite(link: str, label: str) -> str:
            address, _, fragment = self._rewrite_url(link).partition("#")
            target = self._target(page, address) if address else page
            if target is None:
                return self._outside(link)
            anchor = self._anchor(target, unquote(fragment))
            if target is not page:
                for destination in ((target.path, ""), (target.path, anchor)):
                    self.inbound[destination].labels.add(label)
                    if destination not in linked:
                        self.inbound[destination].pages += 1
                        linked.add(destination)
            return str(Ref(ID_MARK, target.path, anchor))

        def with_refs(block: Block) -> Block:
            text = block.text if block.kind is Kind.CODE else rewrite_links(block.text, rewrite)
            return block if text == block.text else replace(block, text=text)

        sections = tuple(replace(section, blocks=tuple(map(with_refs, section.blocks))) for section in page.sections)
        return replace(page, url=relative_url(page.url, self._source.root), sections=sections)

    def _outside(self, link: str) -> str:
        """A link to no page of the source. A stored page may have a ref to one that has since gone."""
        source_id, slash, rest = link.partition("/")
        if slash and source_id == self._source.id:
            return (self._source.base_url or f"{ID_MARK}/") + rest
        return link

    def _target(self, page: Page, url: str) -> Page | None:
        number = self._by_ref[url] if url in self._by_ref else self._by_address.get(_address(url))
        number = self._by_query.get(unquote(url), number)
        if number is None:
            # A twin's relative links may be written for the page's own URL, which ends in a slash and so lies deeper.
            own, other = page.url.split("/")[:-1], url.split("/")
            shared = next((n for n, (a, b) in enumerate(zip(own, other, strict=False)) if a != b), 0)
            if shared >= _ORIGIN_SEGMENTS:
                number = self._by_address.get(_address("/".join(own[: shared + 1] + other[shared:])))
        return None if number is None else self._pages[number]

    def _anchor(self, page: Page, fragment: str) -> str:
        """The section that a fragment means; none, and so the whole page, where it means nothing."""
        if not fragment:
            return ""
        if (anchors := self._anchors.get(page.path)) is None:
            backwards = page.sections[::-1]
            anchors = {loose_key(section.anchor): section.anchor for section in backwards}
            anchors |= {alias: section.anchor for section in backwards for alias in section.aliases}
            anchors |= {section.anchor: section.anchor for section in backwards}
            self._anchors[page.path] = anchors
        return anchors.get(fragment) or anchors.get(loose_key(fragment) or fragment, "")


def _address(url: str) -> str:
    return page_key(url.rpartition("://")[2] if url.startswith("http") else url)
