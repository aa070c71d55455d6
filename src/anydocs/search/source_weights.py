"""Written by scripts/fit_routing.py. A table that ends in _WORDS is for sources that are searched by words alone."""

from anydocs.search.source_signals import MergeSignals, RouteSignals

ROUTE = RouteSignals[float](
    cosine=8.22,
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
    best_sentence=2.61,
    bm25=4.46,
    cosine=7.01,
    coverage=1.18,
    exact=1.54,
    in_heading=0.2,
    nearest=4.49,
    page_bm25=0.84,
    page_cosine=1.39,
    pairs=1.2,
    quoted=3.0,
    route=0.08,
    size=-0.59,
    title_asked=0.75,
)
MERGE_WORDS = MergeSignals(
    best_sentence=2.82,
    bm25=7.84,
    coverage=0.26,
    exact=2.08,
    in_heading=0.65,
    page_bm25=1.48,
    pairs=2.12,
    quoted=3.0,
    route=0.23,
    size=-0.53,
    title_asked=1.49,
)
