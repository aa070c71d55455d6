"""What ranking knows of the pages that are entries of a package's API."""

import math
import re
from collections import Counter
from collections.abc import Iterator, Sequence

import numpy as np

from anydocs.catalog.symbol import Symbol, SymbolKind, by_entry_path, entry_path, own_name
from anydocs.text.blocks import Kind
from anydocs.text.editions.names import is_news
from anydocs.text.page import Page

# One row a page, all zero for a page of the guide.
ENTRY_FACTS = np.dtype(
    [
        ("entry", "?"),
        ("internal", "?"),
        ("deprecated", "?"),  # or what holds it is
        ("twin", "?"),  # it is the async, beta or similar form of another entry, or repeats a likelier one's doc
        ("type", "?"),  # it only describes the shape of a value
        ("field", "?"),
        ("module", "?"),
        ("bare", "?"),  # it has no doc
        ("depth", "u1"),  # how many modules and classes hold it
        ("uses", "<f2"),  # the logarithm of how often the package's guide and examples have its name as code
        ("owner_uses", "<f2"),  # likewise for its class; for a function or class, its own
    ]
)
TWIN_MARK = re.compile(
    r"(?:Async|Beta|Legacy|Experimental|Unstable)(?![a-z])"
    r"|(?<![a-z])(?:asyncio|async|aio|beta|legacy|compat|experimental|unstable|v\d+)(?![a-z0-9])[._/]?"
)
# A package keeps its last major version under a path such as `.v1.`, with the very names that the current one dropped.
_IN_A_NUMBERED_EDITION = re.compile(r"[./]v\d+(?:[./]|$)")
_NAME = re.compile(r"[\w$]+")
_CODE_SPAN = re.compile(r"`[^`\n]+`")
_EXAMPLE = re.compile(r"^(?:>>> |import |from |const |await )|// ?=>", re.M)
_LISTS = ("Also named `", "Inherits from `")
_SHORTEST_TELLING_DOC = 30  # a shorter one can recur by chance
_DEEPEST = 20


def entry_facts(pages: Sequence[Page], symbols: Sequence[Symbol]) -> bytes:
    by_name = {symbol.name: symbol for symbol in symbols}
    by_path = by_entry_path(symbols)
    uses = Counter(name for page in pages for name in _names_used(page, is_entry=page.path in by_path))
    facts = np.zeros(len(pages), ENTRY_FACTS)
    for number, page in enumerate(pages):
        if symbol := by_path.get(page.path):
            holders = list(_holders(symbol, by_name))
            title_parts = page.title.replace("/", ".").split(".")
            is_member = symbol.kind in (SymbolKind.METHOD, SymbolKind.PROPERTY) and len(title_parts) > 1
            plain_name = TWIN_MARK.sub("", symbol.name)
            has_plain_form = plain_name != symbol.name and by_path.get(entry_path(plain_name), symbol) is not symbol
            facts[number] = (
                True,
                symbol.internal,
                any(other.deprecated is not None for other in (symbol, *holders)),
                has_plain_form or bool(_IN_A_NUMBERED_EDITION.search(symbol.name)),
                symbol.kind in (SymbolKind.TYPE, SymbolKind.INTERFACE),
                symbol.kind is SymbolKind.PROPERTY,
                symbol.kind is SymbolKind.MODULE,
                not _first_paragraph(page),
                min(len(title_parts) - 1, _DEEPEST),
                math.log1p(uses[own_name(symbol.name)]),
                math.log1p(uses[title_parts[-2 if is_member else -1]]),
            )
    facts["twin"][list(_repeats(pages, facts))] = True
    return facts.tobytes()


def precedence(facts: np.void) -> tuple[float, ...]:
    """Of entries with one name, the likeliest to be meant sorts first."""
    return (facts["internal"], facts["deprecated"], facts["twin"], facts["bare"], -facts["owner_uses"], facts["depth"])


def _holders(symbol: Symbol, by_name: dict[str, Symbol]) -> Iterator[Symbol]:
    for _ in range(_DEEPEST):
        if symbol.parent not in by_name:
            return
        symbol = by_name[symbol.parent]
        yield symbol


def _names_used(page: Page, *, is_entry: bool) -> Iterator[str]:
    """Each once a block, so that one long example does not decide. Of an entry only the examples count."""
    if not is_entry and is_news(page.path):
        return
    for block in (block for section in page.sections for block in section.blocks):
        if block.kind is Kind.CODE:
            if not is_entry or _EXAMPLE.search(block.text):
                yield from set(_NAME.findall(block.text))
        elif not is_entry and "`" in block.text:
            yield from set(_NAME.findall(" ".join(_CODE_SPAN.findall(block.text))))


def _first_paragraph(page: Page) -> str:
    paragraphs = (block.text for block in page.sections[0].blocks if block.kind is Kind.PARAGRAPH)
    return next((text for text in paragraphs if not text.startswith(_LISTS)), "")


def _repeats(pages: Sequence[Page], facts: np.ndarray) -> Iterator[int]:
    seen = set()
    for number in sorted(np.flatnonzero(facts["entry"]).tolist(), key=lambda number: precedence(facts[number])):
        doc = _first_paragraph(pages[number])
        identity = (own_name(pages[number].title), doc)
        if identity in seen and len(doc) >= _SHORTEST_TELLING_DOC:
            yield number
        seen.add(identity)
