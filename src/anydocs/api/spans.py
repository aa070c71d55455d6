"""A run of a page's passages, cut into parts that each fit a reply and stand alone as Markdown."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import dropwhile, tee

from anydocs.api.bundles import REPLY_BYTES, Bundle, Piece, bundles, size_of
from anydocs.index.reader import Index
from anydocs.text.blocks import Kind

_LOOK_BACK = 16  # passages: more than the longest bundle reaches over


@dataclass
class Part:
    pieces: list[Piece] = field(default_factory=list)
    more: bool = False  # whether the text goes on after it

    def text(self, page_start: int) -> str:
        """A cut before it is marked, and a fence or table that a cut goes through is reopened and closed."""
        if not self.pieces:
            return ""
        first, last = self.pieces[0], self.pieces[-1]
        text = "".join(piece.markdown for piece in self.pieces)
        if first.shape.kind is Kind.CODE and first.opener:
            text = f"{first.opener}… the code starts earlier\n{text}"
        elif first.shape.kind is not Kind.HEADING and (first.passage > page_start or first.position):
            text = f"{first.opener}…\n{text}"
        if last.closer:
            text += f"… the code goes on\n{last.closer}"
        return text.rstrip("\n")

    def excerpt(self, page_start: int) -> str:
        """With a cut after it marked too, for where no call to continue follows."""
        return self.text(page_start) + ("\n…" if self.more else "")


def bundles_from(index: Index, scope: range, start: int, language: str = "") -> Iterator[Bundle]:
    """From the bundle in which passage `start` begins. If that is in a tab, its tab is shown."""
    shown = language or next(index.passages(start, start + 1)).variant
    passages = index.passages(max(scope.start, start - _LOOK_BACK), scope.stop)
    return dropwhile(lambda bundle: bundle[-1].passage < start, bundles(passages, shown, only=bool(language)))


def parts(unread: Iterator[Bundle], budget: int, *, stretch: int = 0, through: int = -1) -> Iterator[Part]:
    """At least one.

    A part passes its budget for a single bundle, to show all of the passage `through`, or by `stretch` for an example.
    """
    part, size = Part(), 0
    for bundle in unread:
        cost = size_of(bundle)
        room = budget + stretch if _has_code(bundle) else budget
        if part.pieces and size + cost > (REPLY_BYTES if bundle[0].passage <= through else room):
            part.more = True
            yield part
            part, size = Part(), 0
        part.pieces += bundle
        size += cost
    yield part


def first_part(unread: Iterator[Bundle], budget: int) -> tuple[Part, Iterator[Bundle]]:
    """And the bundles after it."""
    unread, again = tee(unread)
    part = next(parts(unread, budget))
    taken = set(map(id, part.pieces))
    return part, dropwhile(lambda bundle: id(bundle[0]) in taken, again)


def _has_code(bundle: Bundle) -> bool:
    return any(piece.shape.kind is Kind.CODE for piece in bundle)
