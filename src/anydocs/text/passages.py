"""A section's clean text, cut into the passages that are ranked, quoted and stored. They add up to the section."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, replace

from anydocs.text.blocks import END_OF_TABS
from anydocs.text.languages import PROGRAMMING, canonical, named_language
from anydocs.text.links import plain

PASSAGE_SIZE = 1000
_MAX_BYTES = 3000  # links and wide characters count here, so that any passage fits in a reply
_MAX_HEADER_CHARS = 400
_BLOCK = re.compile(r"(?P<marker>`{3,})(?P<info>.*+)\n(?s:.*?)^(?P=marker)\n++|(?:.++\n)*+\n*+", re.M)
_TAB = re.compile(r"\[tab: (.*)\]\n")


@dataclass(frozen=True, slots=True)
class Passage:
    text: str
    opener: str = ""  # the fence or table header to repeat when reading starts here
    closer: str = ""  # the fence to add when reading stops here
    languages: tuple[str, ...] = ()  # of its code
    variant: str = ""  # the language of a tab that repeats an earlier example, which a read names but does not show


def split_passages(text: str, size: int = PASSAGE_SIZE) -> list[Passage]:
    passages: list[Passage] = []
    length = 0
    for piece in _pieces(_marked_variants(list(_blocks(text))), size):
        piece_length = len(plain(piece.text))
        last = passages[-1] if passages else None
        if last and _joins(last, piece, length, piece_length, size):
            languages = tuple(dict.fromkeys(last.languages + piece.languages))
            passages[-1] = Passage(last.text + piece.text, last.opener, piece.closer, languages, last.variant)
            length += piece_length
        else:
            passages.append(piece)
            length = piece_length
    return passages


def _joins(last: Passage, piece: Passage, length: int, piece_length: int, size: int) -> bool:
    if last.variant != piece.variant or len(last.text.encode()) + len(piece.text.encode()) > _MAX_BYTES:
        return False
    if length + piece_length <= size:
        # A label belongs with what follows it.
        return not (length > size // 2 and piece.text.startswith(("**", "[tab: ")))
    return length < size // 8  # a heading or a lead-in says little alone


def _blocks(text: str) -> Iterator[Passage]:
    for block in _BLOCK.finditer(text if text.endswith("\n") else text + "\n"):
        if block["marker"]:
            yield Passage(block[0], languages=(canonical(block["info"].partition(" ")[0]) or "text",))
        elif block[0]:
            yield Passage(block[0])


def _marked_variants(blocks: list[Passage]) -> Iterator[Passage]:
    """Marks every language but the first in a set of tabs, or in a run of fences with nothing between them."""
    tabs_seen = False
    tab = ""
    run: list[str] = []
    for number, block in enumerate(blocks):
        variant = ""
        if label := _TAB.match(block.text):
            language = named_language(label[1])
            tab, tabs_seen = language if tabs_seen else "", tabs_seen or bool(language)
            run = []
        elif block.text.startswith(END_OF_TABS):
            tab, tabs_seen, run = "", False, []
        else:
            labels_next = len(block.text) < 30 and named_language(block.text.strip()) and number + 1 < len(blocks)
            language = _example_language(blocks[number + 1] if labels_next else block, run)
            variant = language if language and run and language != run[0] else ""
            if not labels_next:
                run = [*run[:2], language] if variant else [language] * bool(language)
        yield replace(block, variant=tab or variant) if tab or variant else block


def _example_language(block: Passage, run: list[str]) -> str:
    language = block.languages[0] if block.languages else ""
    if language == "shell":  # otherwise it installs or runs the example beside it
        return language if len(run) > 1 or block.text.partition("\n")[2].startswith("curl ") else ""
    return language if language in PROGRAMMING else ""


def _pieces(blocks: Iterator[Passage], size: int) -> Iterator[Passage]:
    """Whole blocks where they fit; else rows, list items or lines of code."""
    for block in blocks:
        if len(plain(block.text)) <= size and len(block.text.encode()) <= _MAX_BYTES:
            yield block
            continue
        lines = re.findall(r".*+\n", block.text.rstrip("\n") + "\n")
        lines[-1] += "\n" * (len(block.text) - len(block.text.rstrip("\n")) - 1)
        opener = closer = ""
        if block.languages:
            opener, closer = lines[0], lines[-1].rstrip("\n") + "\n"
            lines[-2:] = ["".join(lines[-2:])]
            lines[:2] = ["".join(lines[:2])]
        elif len(lines) > 2 and lines[1].startswith("|-") and len(lines[0] + lines[1]) <= _MAX_HEADER_CHARS:
            opener = lines[0] + lines[1]
            lines[:3] = ["".join(lines[:3])]
        for number, line in enumerate(lines):
            last = number + 1 == len(lines)
            yield Passage(line, opener if number else "", "" if last else closer, block.languages, block.variant)
