"""How likely each sentence, row and piece of code in the hits is to hold the answer."""

import math
import re
from collections.abc import Iterator, Sequence
from itertools import groupby

import numpy as np

from anydocs.search import weights
from anydocs.search.query import Query
from anydocs.search.reading import Hit
from anydocs.search.signals import SentenceSignals, as_table, shifted, weighted_sums
from anydocs.text.languages import PROGRAMMING, code_language
from anydocs.text.units import CODE, HEADER, ROW

# A unit's length counts up to that of a long sentence, and the offset keeps the shortest from standing out.
_LONG_CHARS = 200
_LENGTH_OFFSET = 10
_CODE_WANTED = 50  # how much likelier code is to be the answer when the call asks for code
_SCRAP_CHARS = 30
_LONG_CODE_CHARS = 500
_ASKS_FOR_EXAMPLE = re.compile(
    r"\b(?:examples?|samples?|snippets?|templates?|scripts?|syntax|show me|looks? like|write|set ?up|config\w*"
    r"|json|yaml|toml|curl)\b",
    re.I,
)
_ASKS_FOR_FACT = re.compile(
    r"(?:^|[.,?] )(?:is|are|does|do|can|will|why|when|where|which|who)\b|\b(?:difference|vs|mean|happens)\b", re.I
)
_HAS_VALUE = re.compile(r"\d|[Dd]efault")
_POINTING_OPENINGS = ("See ", "For more", "Learn ", "Read ")


def answer_chances(hits: Sequence[Hit], query: Query) -> list[float]:
    """For each unit of each hit, in order. They add up to 1. The first hit is the best."""
    count = sum(len(hit.units) for hit in hits)
    table = as_table(sentence_signals(hits, query), count, np.float64)
    is_package = bool(hits and hits[0].index.summary.release)
    sentence = shifted(weights.SENTENCE, weights.PACKAGE_SENTENCE) if is_package else weights.SENTENCE
    odds = np.exp(weighted_sums(sentence, table))
    if query.code:
        odds[[unit.kind == CODE for hit in hits for unit in hit.units]] *= _CODE_WANTED
    chances: list[float] = (odds / (odds.sum() or 1)).tolist()
    return chances


def sentence_signals(hits: Sequence[Hit], query: Query) -> SentenceSignals[Sequence[float]]:
    """Each signal has a value for each unit of each hit, in order."""
    units = [unit for hit in hits for unit in hit.units]
    texts = [unit.text for unit in units]
    hit_of_each = [hit for hit in hits for _ in hit.units]
    signals: SentenceSignals[Sequence[float]] = SentenceSignals(
        hit=[hit.score - hit.credit - hits[0].score for hit in hit_of_each],
        hit_cosine=[hit.signals.cosine for hit in hit_of_each],
        hit_bm25=[hit.signals.bm25 for hit in hit_of_each],
        hit_support=[hit.signals.page_second for hit in hit_of_each],
        beyond_headings=[share for hit in hits for share in hit.shares_beyond_headings],
        relative=[share / (hit.signals.best_sentence or 1) for hit in hits for share in hit.shares],
        line=[share for hit in hits for share in _line_shares(hit)],
        after_match=[share for hit in hits for share in [0.0, *hit.shares][: len(hit.shares)]],
        hit_heading=[hit.signals.heading_asked for hit in hit_of_each],
        hit_units=[math.log(len(hit.units)) for hit in hit_of_each],
        hit_sentence=[hit.signals.best_sentence for hit in hit_of_each],
        scrap=[len(text) < _SCRAP_CHARS for text in texts],
        early=[hit.signals.opens_section / (1 + unit.line) for hit in hits for unit in hit.units],
        opens_line=[unit.opens for unit in units],
        length=[math.log(min(len(text), _LONG_CHARS) + _LENGTH_OFFSET) for text in texts],
        row=[unit.kind == ROW for unit in units],
        header=[unit.kind == HEADER for unit in units],
        literal=["`" in text for text in texts],
        retires=[hit.reader.retires(unit) if hit.signals.retires else 0 for hit in hits for unit in hit.units],
        leads_in=[text.endswith(":") for text in texts],
        points_away=[text.startswith(_POINTING_OPENINGS) or ", see " in text for text in texts],
    )
    if query.wants_value:
        signals.value = [_HAS_VALUE.search(text) is not None for text in texts]
    _set_code_signals(signals, hits, query)
    return signals


def _set_code_signals(signals: SentenceSignals[Sequence[float]], hits: Sequence[Hit], query: Query) -> None:
    """An example is judged as a whole, so the units of one block have the same values."""
    count = len(signals.hit)
    is_code, pieces, match, lead_in, size, first, heading, language, other_language = np.zeros((9, count))
    start = 0
    for hit in hits:
        for number, example in enumerate(_examples(hit)):
            span = slice(start + example.start, start + example.stop)
            text = "\n".join(hit.units[unit].text for unit in example)
            before = hit.units[example.start - 1] if example.start else None
            lead = before.text if before and before.kind != CODE else ""
            is_code[span] = 1
            pieces[span] = math.log(len(example))
            match[span] = hit.reader.share_in(f"{lead} {text}")
            lead_in[span] = hit.shares[example.start - 1] if lead else 0
            size[span] = math.log(min(len(text), _LONG_CODE_CHARS) / _LONG_CODE_CHARS)
            first[span] = number == 0
            heading[span] = hit.signals.heading_asked
            if query.languages:
                name = code_language(hit.parts[hit.units[example.start].part].shape.language)
                language[span] = name in query.languages
                other_language[span] = name in PROGRAMMING - query.languages
        start += len(hit.units)
    signals.code = is_code.tolist()
    signals.code_pieces = pieces.tolist()
    signals.code_match = match.tolist()
    signals.code_lead_in = lead_in.tolist()
    signals.code_size = size.tolist()
    signals.code_first = first.tolist()
    signals.code_heading = heading.tolist()
    signals.code_language = language.tolist()
    signals.code_other_language = other_language.tolist()
    signals.code_hit = np.where(is_code, signals.hit, 0).tolist()
    if query.languages or _ASKS_FOR_EXAMPLE.search(query.text):
        signals.code_asked = signals.code
    if query.wants_value or _ASKS_FOR_FACT.search(query.text):
        signals.code_for_fact = signals.code


def _examples(hit: Hit) -> Iterator[range]:
    """The positions of the units of each block of code."""
    code = (number for number, unit in enumerate(hit.units) if unit.kind == CODE)
    for _, grouped in groupby(code, lambda number: hit.units[number].part):
        numbers = list(grouped)
        yield range(numbers[0], numbers[-1] + 1)


def _line_shares(hit: Hit) -> list[float]:
    """For each unit, the largest share in its line."""
    largest: dict[int, float] = {}
    for unit, share in zip(hit.units, hit.shares, strict=True):
        if share >= largest.get(unit.line, 0):
            largest[unit.line] = share
    return [largest[unit.line] for unit in hit.units]
