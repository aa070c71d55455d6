"""What scores are made of. One record holds a thing's signals, and another of the same class their weights.

To add a signal, give it a field here and set it where its neighbours are set. It weighs nothing until
scripts/fit_weights.py has run, or weights.py names it.
"""

from collections.abc import Callable
from dataclasses import dataclass, fields
from functools import cache
from operator import add, attrgetter, mul
from typing import Any, Generic, TypeVar

import numpy as np
from numpy.typing import NDArray

Value = TypeVar("Value")  # a number, or a column with a number for each of many things
Number = TypeVar("Number", np.float32, np.float64)
Weights = TypeVar("Weights", bound="SignalRecord[float]")
UNSET: Any = 0.0  # stands for a column of zeros too


@dataclass(slots=True)
class SignalRecord(Generic[Value]):
    """Slots make a misspelt name an error at run time, as it is under mypy."""

    @classmethod
    def names(cls) -> list[str]:
        return [field.name for field in fields(cls)]

    def values(self) -> tuple[Value, ...]:
        """In the order of `names`."""
        kind: type = type(self)
        return _values_getter(kind)(self)


@dataclass(slots=True)
class IndexSignals(SignalRecord[Value]):
    """What the index knows of a passage, without reading it. Set in candidates.py."""

    bm25: Value = UNSET  # as a part of the best passage's
    coverage: Value = UNSET  # the part of the query's weight that it holds
    long_coverage: Value = UNSET  # `coverage`, scaled by the query's length: it says more of a long query
    words_defined: Value = UNSET  # the part of the query's weight that starts its rows or list items
    terms_held: Value = UNSET  # the part of the query's terms, rare or not
    in_folder: Value = UNSET  # its folders have words of the query that its title lacks, and it has the others
    position: Value = UNSET  # how far down its page it is
    link_text: Value = UNSET  # the part that links to its section hold
    section_links_in: Value = UNSET
    variant: Value = UNSET  # it repeats an example in another language
    length: Value = UNSET
    language: Value = UNSET  # it has code in a language that the query names
    identifier: Value = UNSET  # the part of the query's identifiers that it holds
    defined: Value = UNSET  # the part that it defines
    looked_up: Value = UNSET  # it defines the identifier that is the whole query
    cosine: Value = UNSET
    page_bm25: Value = UNSET
    page_density: Value = UNSET  # how much of its page has the query's words
    page_link_text: Value = UNSET
    named_in_capitals: Value = UNSET  # its page's title is in capitals, as a command's is, and the query has it so
    page_size: Value = UNSET
    links_in: Value = UNSET  # to its page
    folder_links_in: Value = UNSET  # to the pages of its folder, on average
    news_asked: Value = UNSET  # its page is a changelog or the like, and the query asks for little else
    news: Value = UNSET  # its page is one, and the query asks for none
    old: Value = UNSET  # its page is not of the current version
    translated: Value = UNSET
    page_cosine: Value = UNSET  # of its page's title and description
    centre_cosine: Value = UNSET  # of the mean of its page's passages
    page_best: Value = UNSET  # how good its page's best passage is, beside the best of all
    page_second: Value = UNSET  # and the second best
    # Of a package's API. Set in entries.py, mostly from the facts that index/entries.py explains:
    entry: Value = UNSET
    entry_named: Value = UNSET  # the query has its name, and it is the likeliest of that name
    entry_namesake: Value = UNSET  # the query has its name
    entry_internal: Value = UNSET
    entry_deprecated: Value = UNSET  # unless the query names it
    entry_twin: Value = UNSET  # unless the query asks for a twin
    entry_type: Value = UNSET
    entry_field: Value = UNSET
    entry_module: Value = UNSET
    entry_bare: Value = UNSET
    entry_depth: Value = UNSET
    entry_uses: Value = UNSET
    entry_owner_uses: Value = UNSET


@dataclass(slots=True)
class PassageSignals(IndexSignals[float]):
    """With what the passage's own sentences show. Set in reading.py."""

    best_sentence: float = 0  # the largest part of the query's weight in one sentence, row or piece of code
    pairs: float = 0  # the query's neighbouring words stand side by side
    exact: float = 0  # they are there as typed, not only by their stems
    quoted: float = 0  # runs of the query's words are there, as of a pasted error
    heading_asked: float = 0  # the part of its heading that the query has
    title_asked: float = 0
    title_length: float = 0  # a page on a narrow case has a long title
    named: float = 0  # the query is its page's title, and nothing more
    opens_section: float = 0
    heading_depth: float = 0
    code: float = 0  # the part of it that is code
    retires: float = 0  # in a package, it says that a name in the query was removed, renamed or deprecated
    # Set in ranking.py:
    page_sentence: float = 0  # the highest `best_sentence` of its page
    typical: float = 0  # how near it is to the mean of its page: `cosine` and `centre_cosine` then say the same
    links: float = 0  # it is mostly links


@dataclass(slots=True)
class ConfidenceSignals(SignalRecord[float]):
    """Whether a source answers the query at all. Set in confidence.py."""

    bias: float = 0  # always 1, so its weight is the threshold
    outright: float = 0  # the first hit is all that was asked for: a quoted phrase, a page by its title, or the news
    unknown: float = 0  # words that the source never uses
    foreign: float = 0  # one of them is not ordinary English, and so is probably a name
    unknown_name: float = 0  # one of them has capitals, as a name has
    unknown_first: float = 0  # one of them opens the query, as a product's name does
    unknown_derived: float = 0  # one of them has an affix, and so is probably a plain word
    name_missed: float = 0  # the first hits lack a name that the source has elsewhere
    other_script: float = 0  # query and hits are in a script that the model does not know; then only the next counts
    letters_found: float = 0  # the largest part of such a query that one hit has
    words: float = 0
    source_size: float = 0  # the more passages, the nearer the nearest
    # The highest among the first hits:
    coverage: float = 0
    best_sentence: float = 0
    page_bm25: float = 0
    cosine: float = 0
    page_cosine: float = 0
    pairs: float = 0
    heading_asked: float = 0
    quoted: float = 0
    defined: float = 0
    identifier: float = 0


@dataclass(slots=True)
class SentenceSignals(SignalRecord[Value]):
    """Whether a sentence, row or piece of code holds the answer. Set in sentences.py."""

    hit: Value = UNSET  # its hit's score, less the best hit's
    hit_cosine: Value = UNSET
    hit_bm25: Value = UNSET
    hit_support: Value = UNSET  # its hit's `page_second`
    beyond_headings: Value = UNSET  # the part of the query's weight that it holds and its headings lack
    relative: Value = UNSET  # its part of the query's weight, beside that of its hit's best sentence
    line: Value = UNSET  # the largest such part in its paragraph, row or list item
    after_match: Value = UNSET  # the part of the query's weight that the unit before it holds
    hit_heading: Value = UNSET  # its hit's `heading_asked`
    hit_units: Value = UNSET  # how many units share its hit's chance
    hit_sentence: Value = UNSET  # its hit's `best_sentence`
    scrap: Value = UNSET  # it is only a few words
    early: Value = UNSET  # it is near the start of its section
    opens_line: Value = UNSET
    length: Value = UNSET
    row: Value = UNSET
    header: Value = UNSET  # of a table
    literal: Value = UNSET  # it has a code span
    value: Value = UNSET  # it has the number or default that the query asks for
    leads_in: Value = UNSET  # it ends in a colon
    points_away: Value = UNSET  # it only says where to read more
    retires: Value = UNSET  # as for a passage
    # Of code only:
    code: Value = UNSET
    code_pieces: Value = UNSET  # how many units its block has, which share the block's chance
    code_match: Value = UNSET  # the part of the query's weight that its whole block and lead-in hold
    code_lead_in: Value = UNSET  # the part that its lead-in holds
    code_size: Value = UNSET
    code_hit: Value = UNSET  # `hit` again, since an example is seldom the answer in a lower hit
    code_first: Value = UNSET  # it is the first block of code in its passage
    code_heading: Value = UNSET  # its hit's `heading_asked`
    code_asked: Value = UNSET  # the query asks for an example, or how to do something
    code_for_fact: Value = UNSET  # the query asks for a value, a reason, or yes or no
    code_language: Value = UNSET  # it is in a language that the query names
    code_other_language: Value = UNSET  # the query names another


def weighted_sum(weights: SignalRecord[float], signals: SignalRecord[float]) -> float:
    """Both are of one class."""
    total: float = sum(map(mul, weights.values(), signals.values()))
    return total


def shifted(weights: Weights, shift: Weights) -> Weights:
    """Their sum. Both are of one class."""
    return type(weights)(*map(add, weights.values(), shift.values()))


def as_table(columns: SignalRecord[Any], count: int, dtype: type[Number]) -> NDArray[Number]:
    """A row for each signal, in the order of `names`, with its value for each of `count` things."""
    values = columns.values()
    table = np.zeros((len(values), count), dtype)
    for row, column in enumerate(values):
        if column is not UNSET:
            table[row] = column
    return table


def weighted_sums(weights: SignalRecord[float], table: NDArray[Number]) -> NDArray[Number]:
    """One for each of the table's things."""
    sums: NDArray[Number] = np.einsum("i,ij->j", np.array(weights.values(), table.dtype), table)
    return sums


@cache
def _values_getter(kind: type) -> Callable[[object], tuple[Any, ...]]:
    return attrgetter(*(field.name for field in fields(kind)))
