"""What each signal adds to a score. docs/ranking.md says how these were fitted."""

FIRST_PASS = {"bm25": 3.0, "cosine": 12.0, "page_cosine": 3.0, "page_second": 1.0, "links_in": 0.3, "news": -2.0, "old": -2.5, "translated": -1.5, "variant": -1.0, "defined": 1.0}
SECOND_PASS = dict(FIRST_PASS)
FIRST_PASS_WORDS = {"bm25": 6.0, "page_bm25": 3.0, "page_second": 1.0, "links_in": 0.3, "news": -2.0, "old": -2.5, "translated": -1.5, "variant": -1.0, "defined": 1.0}
SECOND_PASS_WORDS = dict(FIRST_PASS_WORDS)
CONFIDENCE = {"bias": -4.5, "cosine": 10.0, "unknown": -1.5}
CONFIDENCE_WORDS = {"bias": -0.4, "coverage": 1.0}
SENTENCE = {"share": 4.0, "first": 0.5, "hit": 1.0}


def total(weights: dict[str, float], signals: dict[str, float]) -> float:
    return sum([weight * signals.get(name, 0) for name, weight in weights.items()])
