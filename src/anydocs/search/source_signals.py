"""What a source's score is made of, when a query may be about any. scripts/fit_routing.py fits the weights."""

from dataclasses import dataclass

from anydocs.search.signals import UNSET, SignalRecord, Value


@dataclass(slots=True)
class RouteSignals(SignalRecord[Value]):
    """Known before a source is searched. Set in routing.py. All but the last few are sums over the query's terms."""

    used: Value = UNSET
    passages: Value = UNSET  # how many of its passages have the term
    rate: Value = UNSET  # their part of the source, beside the highest in any source
    repeated: Value = UNSET  # the most times that one passage has it
    in_heading: Value = UNSET
    in_title: Value = UNSET
    size: Value = UNSET  # a large source has more matches by chance
    pairs: Value = UNSET  # two of the query's words share a heading here, and in few other sources
    topic: Value = UNSET  # the whole query is a heading here, and in few other sources
    cosine: Value = UNSET  # of its nearest page


@dataclass(slots=True)
class MergeSignals(SignalRecord[float]):
    """Known once it has been searched. Set in merging.py. Terms weigh the same in every source, so these compare."""

    route: float = 0  # its score by RouteSignals
    size: float = 0
    bm25: float = 0  # the mean of its best few passages'
    nearest: float = 0  # the mean cosine of its nearest few passages
    # The highest among its first hits:
    coverage: float = 0  # the part of the query's weight in the passage
    in_heading: float = 0  # in its title and headings
    best_sentence: float = 0
    page_bm25: float = 0
    pairs: float = 0
    exact: float = 0
    title_asked: float = 0
    quoted: float = 0
    cosine: float = 0
    page_cosine: float = 0
