"""A package's API as pages: one for each symbol, except that minor ones stand on their parent's."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace

from anydocs.catalog.package import Package
from anydocs.catalog.symbol import Api, Symbol, SymbolKind, entry_path, own_name
from anydocs.ingest.formats.document import Document
from anydocs.ingest.outcomes import ApiRead, Failed, Outcome, RawPage
from anydocs.packages.api.prose import doc_blocks
from anydocs.text.blocks import Block, Kind, code_span

MANY_SYMBOLS = 10_000  # past this, documented fields share their parent's page too: a page costs time and space
_LEADING_SIGNATURE_CHARS = 400  # further overloads follow the doc, so that they do not crowd it out of an excerpt
_ALIASES_NAMED = 4
_BASES_NAMED = 4
_HEIRS_LOOKED_AT = 20
_TOP_LEVEL = 2  # of a page's sections
_DEEPEST_LEVEL = 6


def api_outcomes(api: Api, package: Package) -> Iterator[Outcome]:
    """The pages, and then the symbols for the index's table."""
    entries = _Entries(api)
    for symbol in entries.with_pages():
        name = entries.public_names(symbol)[0]
        path = entry_path(name)
        try:
            blocks = entries.page(symbol)
        except Exception as error:  # one odd docstring must not cost the package its API
            yield Failed.because(path, error)
        else:
            yield RawPage(path, "", Document(blocks, title=name, has_links=False))
    yield ApiRead(tuple(map(entries.for_table, entries.symbols.values())))


class _Entries:
    def __init__(self, api: Api) -> None:
        self._language = api.language
        self.symbols = {symbol.name: symbol for symbol in api.symbols}
        self._members: defaultdict[str, list[Symbol]] = defaultdict(list)
        for symbol in self.symbols.values():
            self._members[symbol.parent].append(symbol)
        self._heirs: defaultdict[str, list[Symbol]] = defaultdict(list)  # the public ones, the chief first
        for symbol in sorted(self.symbols.values(), key=self._precedence):
            for base in () if symbol.internal else symbol.bases:
                self._heirs[base].append(symbol)

    def public_names(self, symbol: Symbol) -> list[str]:
        """The main one first. Users reach a member of an internal class through the classes that inherit it."""
        names = [symbol.name, *sorted(symbol.aliases, key=len)]
        parent = self.symbols.get(symbol.parent)
        if parent is None or not parent.internal or symbol.internal:
            return names
        name = own_name(symbol.name)
        heirs = self._heirs[parent.name][:_HEIRS_LOOKED_AT]
        return [f"{heir.name}.{name}" for heir in heirs if self._member(heir, name) is symbol] or names

    def for_table(self, symbol: Symbol) -> Symbol:
        """With the name that its page has among its aliases."""
        title = self.public_names(symbol)[0]
        aliases = symbol.aliases if title in (symbol.name, *symbol.aliases) else (title, *symbol.aliases)
        return replace(symbol, doc="", signatures=(), aliases=aliases)

    def _member(self, owner: Symbol, name: str) -> Symbol | None:
        found = (self.symbols.get(f"{holder}.{name}") for holder in (owner.name, *owner.bases))
        return next(filter(None, found), None)

    def _precedence(self, symbol: Symbol) -> tuple[int, ...]:
        is_class = symbol.kind in (SymbolKind.CLASS, SymbolKind.INTERFACE)
        return not is_class, symbol.name.count("."), -len(self._members.get(symbol.name, ()))

    def with_pages(self) -> list[Symbol]:
        return [symbol for symbol in self.symbols.values() if not self._is_folded(symbol)]

    def page(self, symbol: Symbol) -> list[Block]:
        members = self._members.get(symbol.name, [])
        folded = [member for member in members if self._is_folded(member)]
        blocks = self._entry(symbol, _TOP_LEVEL)
        bare = [member for member in folded if not _is_described(member)]
        only_named = {member.name for member in bare if member.signatures in ((), (own_name(member.name),))}
        if lines := [line for member in bare if member.name not in only_named for line in member.signatures]:
            blocks.append(self._code(lines))
        for member in filter(_is_described, folded):
            blocks.append(_heading(code_span(member.name), _TOP_LEVEL, own_name(member.name)))
            blocks += self._entry(member, _TOP_LEVEL + 1)
        elsewhere = [member for member in members if member.name in only_named or not self._is_folded(member)]
        if listed := [own_name(member.name) for member in elsewhere if not member.internal]:
            blocks += [_heading("Members", _TOP_LEVEL, "all-members"), _names("", listed)]
        return blocks or [Block(Kind.PARAGRAPH, f"This {symbol.kind} has no documentation.")]

    def _is_folded(self, symbol: Symbol) -> bool:
        if symbol.parent not in self.symbols or symbol.name in self._members:
            return False
        if symbol.internal:
            return True
        if symbol.kind is SymbolKind.PROPERTY:
            return not _is_described(symbol) or len(self.symbols) > MANY_SYMBOLS
        return False

    def _entry(self, symbol: Symbol, level: int) -> list[Block]:
        """`level` is that of the headings within it."""
        count = _leading_count(symbol.signatures)
        if symbol.kind is SymbolKind.CLASS:
            count = max(count, len(symbol.signatures[:2]))  # its declaration and its constructor
        blocks = [self._code(symbol.signatures[:count])] if count else []
        if symbol.deprecated is not None:
            blocks.append(Block(Kind.CALLOUT, _one_line(symbol.deprecated) or "Do not use it.", label="Deprecated"))
        blocks += _at_level(doc_blocks(symbol, self._language), level)
        if aliases := self.public_names(symbol)[1:]:
            blocks.append(_names("Also named ", aliases[:_ALIASES_NAMED]))
        if symbol.bases:
            blocks.append(_names("Inherits from ", symbol.bases[:_BASES_NAMED]))
        if overloads := symbol.signatures[count:]:
            blocks += [_heading("More signatures", level), self._code(overloads)]
        return blocks

    def _code(self, lines: Sequence[str]) -> Block:
        return Block(Kind.CODE, "\n".join(lines), language=self._language)


def _is_described(symbol: Symbol) -> bool:
    return bool(symbol.doc.strip()) or symbol.deprecated is not None


def _leading_count(signatures: Sequence[str]) -> int:
    size = 0
    for count, signature in enumerate(signatures):
        size += len(signature)
        if count and size > _LEADING_SIGNATURE_CHARS:
            return count
    return len(signatures)


def _at_level(blocks: list[Block], level: int) -> list[Block]:
    """With their highest heading at that level."""
    shift = level - min((block.level for block in blocks if block.kind is Kind.HEADING), default=level)
    return [
        replace(block, level=min(block.level + shift, _DEEPEST_LEVEL)) if block.kind is Kind.HEADING else block
        for block in blocks
    ]


def _heading(text: str, level: int, anchor: str | None = None) -> Block:
    return Block(Kind.HEADING, text, level=level, anchor=anchor)


def _names(opening: str, names: Sequence[str]) -> Block:
    return Block(Kind.PARAGRAPH, f"{opening}{', '.join(map(code_span, names))}.")


def _one_line(text: str) -> str:
    return " ".join(text.split())
