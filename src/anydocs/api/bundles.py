"""A run of passages as bundles: blocks that belong together, which a read never cuts apart."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from enum import IntEnum
from itertools import groupby

from anydocs.index.rows import PassageRow
from anydocs.search.refs import SECTION_BYTES
from anydocs.text.blocks import Kind
from anydocs.text.languages import PROGRAMMING, canonical
from anydocs.text.layout import Shape

REPLY_BYTES = 7400  # the most text in a reply: about 2,000 tokens with its URL and ending
_HEADER_CHARS = 400  # a table's header that is longer is not repeated
_LABEL_CHARS = 80
_INTRODUCES = (Kind.HEADING, Kind.TAB, Kind.TERM, Kind.TABLE_HEADER)
_PROSE = (Kind.PARAGRAPH, Kind.ITEM, Kind.CALLOUT, Kind.QUOTE)


@dataclass(frozen=True, slots=True)
class Piece:
    """What one passage holds of a block, or the line that stands for hidden examples."""

    passage: int
    position: int  # in the passage
    shape: Shape
    markdown: str
    opener: str = ""  # the fence or table header to repeat when reading starts here
    closer: str = ""  # the fence to add when reading stops here
    is_mark: bool = False


Bundle = list[Piece]


class _Tie(IntEnum):
    """How firmly a piece holds on to the one before it."""

    NONE = 0
    RELATED = 1  # a short list or table, all of a definition, an example and the warning on it
    INTRODUCED = 2  # a lead-in and what it leads to
    ONE_BLOCK = 3


_MOST_BYTES = {_Tie.RELATED: SECTION_BYTES, _Tie.INTRODUCED: REPLY_BYTES, _Tie.ONE_BLOCK: REPLY_BYTES}


def bundles(passages: Iterable[PassageRow], language: str = "", *, only: bool = False) -> Iterator[Bundle]:
    """Of a set of tabs, the first is shown and that in `language`; or, with `only`, just the latter."""
    shown = _shown_pieces(passages, language)
    return _bundled(_in_language(shown, language) if only else shown, _Tie.RELATED)


def size_of(pieces: Iterable[Piece]) -> int:
    return sum(len(piece.markdown.encode()) for piece in pieces)


def pieces_of(passages: Iterable[PassageRow]) -> Iterator[Piece]:
    header = ""
    for passage in passages:
        for position, (shape, markdown) in enumerate(passage.parts):
            opener = passage.opener if position == 0 else ""
            if shape.kind is Kind.ROW:
                opener = header = opener or header
            else:
                header = markdown if shape.kind is Kind.TABLE_HEADER and len(markdown) <= _HEADER_CHARS else ""
            yield Piece(passage.id, position, shape, markdown, opener, passage.closer if shape.unfinished else "")


def _shown_pieces(passages: Iterable[PassageRow], language: str) -> Iterator[Piece]:
    for hidden, run in groupby(passages, lambda passage: passage.variant not in ("", language)):
        if hidden:
            tabs = list(run)
            languages = list(dict.fromkeys(passage.variant for passage in tabs))
            yield _mark(tabs[0].id, 0, f'Also in {", ".join(languages)}: read with query="{languages[0]}"')
        else:
            yield from pieces_of(run)


def _in_language(pieces: Iterable[Piece], language: str) -> Iterator[Piece]:
    """An example in another language is named instead, and so is its tab."""
    tab: list[Piece] = []
    for piece in pieces:
        other = canonical(piece.shape.language)
        if other not in PROGRAMMING or other == language:
            yield from tab
            if piece.shape.kind is not Kind.TAB:
                yield piece
        elif not piece.shape.continued:
            yield _mark(piece.passage, piece.position, f"Also in {other}")
        tab = [piece] if piece.shape.kind is Kind.TAB else []
    yield from tab


def _mark(passage: int, position: int, words: str) -> Piece:
    return Piece(passage, position, Shape(Kind.PARAGRAPH, lines=2), f"… {words}\n\n", is_mark=True)


def _bundled(pieces: Iterable[Piece], least: _Tie) -> Iterator[Bundle]:
    """A bundle that is too long comes apart at its weakest ties."""
    for bundle in _tied_runs(pieces, least):
        if size_of(bundle) <= _MOST_BYTES[least]:
            yield bundle
        elif least is _Tie.ONE_BLOCK:
            yield from ([piece] for piece in bundle)
        elif least is _Tie.INTRODUCED:
            yield from _with_lead_ins(_bundled(bundle, _Tie.ONE_BLOCK))
        else:
            yield from _bundled(bundle, _Tie.INTRODUCED)


def _with_lead_ins(blocks: Iterable[Bundle]) -> Iterator[Bundle]:
    """Each takes as much of what leads up to it as fits."""
    joined: list[Bundle] = []
    size = 0
    for block in reversed(list(blocks)):
        if joined and not block[-1].shape.unfinished and size + size_of(block) <= REPLY_BYTES:
            joined[-1] = block + joined[-1]
            size += size_of(block)
        else:
            joined.append(block)
            size = size_of(block)
    return reversed(joined)


def _tied_runs(pieces: Iterable[Piece], least: _Tie) -> Iterator[Bundle]:
    run: Bundle = []
    for piece in pieces:
        if run and _tie(run[-1], piece) < least:
            yield run
            run = []
        run.append(piece)
    if run:
        yield run


def _tie(before: Piece, piece: Piece) -> _Tie:
    kind, kind_before = piece.shape.kind, before.shape.kind
    if piece.shape.continued:
        return _Tie.ONE_BLOCK
    if kind is Kind.HEADING:
        return _Tie.RELATED if kind_before is Kind.HEADING else _Tie.NONE
    if _leads_to(before, piece):
        return _Tie.INTRODUCED
    is_tight = before.passage == piece.passage and not before.markdown.endswith("\n\n")
    is_held = piece.shape.depth > 0 or piece.is_mark or kind is Kind.TABS_END
    is_warning = kind is Kind.CALLOUT and kind_before is Kind.CODE
    if is_tight or is_held or is_warning or _is_label(before):
        return _Tie.RELATED
    return _Tie.NONE


def _is_label(piece: Piece) -> bool:
    """A short paragraph that is no sentence, such as a step's title or a field's name."""
    text = piece.markdown.rstrip("*_ \n")
    is_short = piece.shape.kind is Kind.PARAGRAPH and not piece.is_mark and len(text) <= _LABEL_CHARS
    return is_short and not text.endswith((".", "!", "?", "。"))


def _leads_to(before: Piece, piece: Piece) -> bool:
    if before.shape.kind in _INTRODUCES:
        return True
    if before.is_mark or before.shape.kind not in _PROSE:
        return False
    return piece.shape.kind in (Kind.CODE, Kind.TAB) or before.markdown.rstrip("*_ \n").endswith((":", "\uff1a"))
