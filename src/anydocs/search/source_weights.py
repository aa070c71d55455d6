"""Written by scripts/fit_routing.py. A table that ends in _WORDS is for sources that are searched by words alone."""

from anydocs.search.source_signals import MergeSignals, RouteSignals

ROUTE = RouteSignals[float](
    cosine=8.22,
    defined=-0.01,
    in_heading=0.03,
    in_title=0.18,
    pairs=1.47,
    passages=0.11,
    rate=0.5,
    repeated=0.06,
    size=-0.32,
    topic=2.0,
    used=0.89,
)
ROUTE_WORDS = RouteSignals[float](
    defined=-0.01,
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
    best_sentence=2.84,
    cosine=9.88,
    coverage=2.83,
    defined=-0.06,
    heading_asked=0.1,
    in_heading=0.33,
    page_bm25=1.78,
    page_cosine=2.0,
    pairs=1.47,
    quoted=3.0,
    route=0.17,
    size=-0.43,
    title_asked=0.69,
)
MERGE_WORDS = MergeSignals(
    best_sentence=3.29,
    coverage=3.13,
    defined=-0.43,
    heading_asked=0.76,
    in_heading=0.21,
    page_bm25=3.05,
    pairs=2.81,
    quoted=3.0,
    route=0.39,
    size=-0.34,
    title_asked=1.79,
)
