"""How likely it is that a source answers a query at all."""

import math
from collections.abc import Collection, Sequence

from anydocs.search import weights
from anydocs.search.matches import Matches, rarity
from anydocs.search.query import Query
from anydocs.search.reading import Hit
from anydocs.search.scripts import answered_in_own_script, letters_found
from anydocs.search.signals import ConfidenceSignals, weighted_sum
from anydocs.search.spelling import is_derived, unknown_words
from anydocs.search.strangers import is_typed_as_name, opens
from anydocs.text.words import script_of

# Set by judgement. The weights are fitted with them, so a change here calls for a new fit.
_HITS_LOOKED_AT = 5
_HITS_SHOWN_FIRST = 3
_MOST_UNKNOWN_COUNTED = 2
_MOST_WORDS_COUNTED = 10
_MOSTLY = 0.5
# Set by judgement, as no questions are labelled in other scripts: under half of the query in one hit is weak.
_OTHER_SCRIPT = ConfidenceSignals(bias=-6.0, letters_found=12.0)


def confidence_signals(
    query: Query, matches: Matches, hits: Sequence[Hit], *, foreign: Collection[str], has_phrase: bool
) -> ConfidenceSignals:
    """`foreign` are the words that the source never uses, and that are not English either."""
    if answered_in_own_script(query, hits):
        return ConfidenceSignals(bias=1, other_script=1, letters_found=letters_found(query, hits))
    # The hits were found by the query's Latin words, if it has others, so those are what is judged.
    strange = [word.token for word in unknown_words(query, matches.known) if script_of(word.token) == "Latin"]
    passages = matches.index.summary.passages
    heaviest = rarity(0, passages)
    known_share = matches.total / (matches.total + heaviest * len(strange))
    shown = b"".join([hit.searchable for hit in hits[:_HITS_SHOWN_FIRST]])
    names = [word.token for word in query.words if word.term in matches.known and word.token.isalpha()]
    names = [name for name in names if is_typed_as_name(name, query.text)]
    best = [hit.signals for hit in hits[:_HITS_LOOKED_AT]]
    first = hits[0].signals
    has_model = any(signals.cosine for signals in best)  # without it, every unknown word counts as foreign
    return ConfidenceSignals(
        bias=1,
        outright=(has_phrase and _only_quotes(query)) or bool(first.named) or first.news_asked > _MOSTLY,
        unknown=min(len(strange), _MOST_UNKNOWN_COUNTED),
        foreign=has_model and any(token in foreign for token in strange),
        unknown_name=any(token.isupper() or is_typed_as_name(token, query.text) for token in strange),
        unknown_first=any(opens(token, query.text) for token in strange),
        unknown_derived=any(map(is_derived, strange)),
        name_missed=any(name.lower().encode() not in shown for name in names),
        words=math.log1p(min(len(query.words), _MOST_WORDS_COUNTED)),
        source_size=math.log(passages),
        coverage=max(signals.coverage for signals in best) * known_share,
        best_sentence=max(signals.best_sentence for signals in best) * known_share,
        page_bm25=max(signals.page_bm25 for signals in best) * known_share,
        cosine=max(signals.cosine for signals in best),
        page_cosine=max(signals.page_cosine for signals in best),
        pairs=max(signals.pairs for signals in best),
        heading_asked=max(signals.heading_asked for signals in best),
        quoted=max(signals.quoted for signals in best),
        defined=max(signals.defined for signals in best),
        identifier=max(signals.identifier for signals in best),
    )


def _only_quotes(query: Query) -> bool:
    return all(any(word.token in phrase for phrase in query.phrases) for word in query.words)


def confidence(signals: ConfidenceSignals, *, is_package: bool = False) -> float:
    """Log odds. Below zero, the match is weak."""
    if signals.other_script:
        return weighted_sum(_OTHER_SCRIPT, signals)
    usual = weighted_sum(weights.CONFIDENCE if signals.cosine else weights.CONFIDENCE_WORDS, signals)
    return usual + weighted_sum(weights.PACKAGE_CONFIDENCE, signals) if is_package else usual
