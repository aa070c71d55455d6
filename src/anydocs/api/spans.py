"""A run of a page's passages, cut into parts that each fit a reply and stand alone as Markdown."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import groupby

from anydocs.index.reader import Index
from anydocs.index.rows import PassageRow
from anydocs.text.blocks import END_OF_TABS, Kind
from anydocs.text.languages import PROGRAMMING, canonical
from anydocs.text.layout import by_block

_HIDDEN_TAB_BYTES = 20  # its share of the line that names it


@dataclass
class Part:
    passages: list[PassageRow] = field(default_factory=list)
    more: bool = False
    language: str = ""  # the tab that is shown besides the first
    only: bool = False  # or instead of it

    @property
    def end(self) -> int:
        return self.passages[-1].id + 1

    @property
    def text(self) -> str:
        """A fence or table that the cut goes through is reopened and closed."""
        pieces = []
        for hidden, group in groupby(self.passages, self.hides):
            run = list(group)
            if hidden:
                languages = list(dict.fromkeys(passage.variant for passage in run))
                pieces.append(f'[Also in {", ".join(languages)}: read with query="{languages[0]}"]\n\n')
            else:
                text = self._only_asked_for(run) if self.only else "".join(passage.text for passage in run)
                pieces.append(run[0].opener + text + run[-1].closer)
        return "".join(pieces).replace(f"{END_OF_TABS}\n\n[Also", "[Also").rstrip("\n")

    def _only_asked_for(self, run: list[PassageRow]) -> str:
        """An example in another language is named instead, unless the run holds only a part of it."""
        pieces: list[str] = []
        previous_kind = None
        for block_parts in by_block(part for passage in run for part in passage.parts):
            shape = block_parts[0].shape
            language = canonical(shape.language)
            is_whole = not shape.continued and not block_parts[-1].shape.unfinished
            if is_whole and language in PROGRAMMING and language != self.language:
                if previous_kind is Kind.TAB:
                    pieces.pop()
                pieces.append(f"[Also in {language}]\n\n")
            else:
                pieces += [part.markdown for part in block_parts]
            previous_kind = shape.kind
        return "".join(pieces)

    def hides(self, passage: PassageRow) -> bool:
        return passage.variant not in ("", self.language)


def parts(index: Index, start: int, end: int, budget: int, *, language: str = "") -> Iterator[Part]:
    """Each has at least one passage. Reading starts in the tab of the first, if it is in one."""
    only = bool(language)
    part, size = Part(language=language, only=only), 0
    for passage in index.passages(start, end):
        if passage.id == start:
            language = part.language = language or passage.variant
        cost = _HIDDEN_TAB_BYTES if part.hides(passage) else len(passage.text.encode())
        if part.passages and size + cost > budget:
            part.more = True
            yield part
            part, size = Part(language=language, only=only), 0
        part.passages.append(passage)
        size += cost
    if part.passages:
        yield part
