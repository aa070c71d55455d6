"""Examples that repeat an earlier one in another language, which a read names but does not show."""

from collections.abc import Iterator, Sequence

from anydocs.text.blocks import Block, Kind
from anydocs.text.languages import PROGRAMMING, code_language, named_language

_LABEL_CHARS = 28  # a longer paragraph is a sentence, and no label such as "Python (async)"
_CAN_LABEL = (Kind.PARAGRAPH, Kind.TERM, Kind.CALLOUT)


def variant_languages(blocks: Sequence[Block]) -> Iterator[str]:
    """For each block, its language if that is not the first of a set of tabs or of a run of examples; else empty."""
    has_language_tab = False
    tab_language = ""
    run: list[str] = []  # the first languages of the examples in a row so far
    for number, block in enumerate(blocks):
        variant = ""
        if block.kind is Kind.TAB:
            language = named_language(block.text)
            tab_language = language if has_language_tab else ""
            has_language_tab = has_language_tab or bool(language)
            run = []
        elif block.kind is Kind.TABS_END:
            tab_language, has_language_tab, run = "", False, []
        elif _names_language(block) and number + 1 < len(blocks):
            variant = _if_not_first(_example_language(blocks[number + 1], run), run)
        else:
            language = _example_language(block, run)
            variant = _if_not_first(language, run)
            if variant:
                run = [*run[:2], language]
            elif language:
                run = [language]
            else:
                run = []
        yield tab_language or variant


def _if_not_first(language: str, run: list[str]) -> str:
    return language if run and language != run[0] else ""


def _names_language(block: Block) -> bool:
    label = block.text or block.label
    return block.kind in _CAN_LABEL and len(label) < _LABEL_CHARS and bool(named_language(label))


def _example_language(block: Block, run: list[str]) -> str:
    language = code_language(block.language) if block.kind is Kind.CODE else ""
    if language == "shell":  # otherwise it installs or runs the example beside it
        return language if len(run) > 1 or block.text.startswith("curl ") else ""
    return language if language in PROGRAMMING else ""
