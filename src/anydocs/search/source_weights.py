"""Written by scripts/fit_routing.py. A table that ends in _WORDS is for sources that are searched by words alone."""

from anydocs.search.source_signals import MergeSignals, RouteSignals

ROUTE = RouteSignals[float](
    cosine=8.2,
    in_heading=0.03,
    in_title=0.19,
    pairs=1.47,
    passages=0.11,
    rate=0.5,
    repeated=0.06,
    size=-0.32,
    topic=2.0,
    used=0.89,
)
ROUTE_WORDS = RouteSignals[float](
    in_heading=0.09,
    in_title=0.75,
    pairs=1.98,
    passages=0.16,
    rate=0.54,
    repeated=0.16,
    size=-0.37,
    topic=2.0,
    used=0.92,
)
MERGE = MergeSignals(
    best_sentence=2.79,
    bm25=4.93,
    cosine=7.65,
    coverage=1.08,
    exact=1.79,
    in_heading=-0.2,
    nearest=3.88,
    page_bm25=0.49,
    page_cosine=1.76,
    pairs=0.93,
    quoted=3.0,
    route=0.07,
    size=-0.6,
    title_asked=0.74,
)
MERGE_WORDS = MergeSignals(
    best_sentence=2.98,
    bm25=7.98,
    coverage=0.45,
    exact=2.12,
    in_heading=0.6,
    page_bm25=1.01,
    pairs=2.16,
    quoted=3.0,
    route=0.23,
    size=-0.52,
    title_asked=1.59,
)
