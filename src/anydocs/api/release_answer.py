"""A question about certain releases gets their sections, or is told that they are not held. Never another's."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from anydocs.changes.question import Question, read_question
from anydocs.changes.releases import in_full, pages_of_changes, release_of, version_held
from anydocs.index import schema
from anydocs.index.reader import Index
from anydocs.search.engine import Result
from anydocs.search.matches import Matches
from anydocs.search.query import Query, parse_query
from anydocs.search.reading import Hit, Reader
from anydocs.search.signals import PassageSignals
from anydocs.text.words import terms

_MOST_SOURCES = 4
_MOST_PASSAGES = 16
_TOPIC_WEIGHT = 4  # against a stressed word's 1
_SCORE_STEP = 0.1


class ReleaseAnswer(NamedTuple):
    result: Result
    note: str


class _Run(NamedTuple):
    """A section's own passages."""

    release: str
    passages: range


def release_answer(result: Result, text: str, meant: Sequence[Index], *, is_guess: bool) -> ReleaseAnswer | None:
    """None for any other query. `meant` is the sources that it is likeliest to be about, which may be a guess."""
    questions = {index: asked for index in meant[:_MOST_SOURCES] if (asked := read_question(text, _names(index)))}
    for index, question in questions.items():
        runs = list(_runs(index))
        if wanted := [run for run in runs if question.covers(run.release)]:
            return _answer(result, index, question, wanted, _range_note(index, question, runs))
    for index, question in questions.items():
        return _not_held(result, None if is_guess else index, question)
    return None


def _answer(result: Result, index: Index, question: Question, runs: list[_Run], note: str) -> ReleaseAnswer:
    query = parse_query(f"{result.query.text} {question.stressed}")
    hits = _hits(index, query, _in_order(index, question, runs))
    top = max((hit.score for hit in result.hits), default=0)
    for behind, hit in enumerate(reversed(hits), 1):
        hit.score = top + behind * _SCORE_STEP
    places = {hit.place for hit in hits}
    others = [hit for hit in _without_other_releases(result, question) if hit.index is index]
    if not question.topic:
        others = [hit for hit in others if _is_headed_by(hit, question.version or question.until)]
    hits += [hit for hit in others if hit.place not in places]
    unknown = [word for word in result.unknown if set(terms(word)) & set(question.topic)]
    confidence = result.confidence if question.topic else max(result.confidence, 0)
    answer = replace(result, query=query, hits=hits, unknown=unknown, confidence=confidence, compared=1)
    return ReleaseAnswer(answer, note)


def _not_held(result: Result, index: Index | None, question: Question) -> ReleaseAnswer:
    hits = _without_other_releases(result, question)
    answer = replace(result, hits=hits, unknown=[], compared=1)
    if hits and question.version and _is_headed_by(hits[0], question.version):
        return ReleaseAnswer(answer, "")  # an announcement, or the changelog of that edition of the docs
    asked = f"for {question.version}" if question.version else f"after {question.since}"
    if index is None:
        return ReleaseAnswer(answer, f"No release notes {asked} were found. Give `source` to see which it has.")
    releases = sorted((run.release for run in _runs(index)), key=in_full)
    held = f"; those here are for {releases[0]} to {releases[-1]}" if releases else ""
    note = f"The docs of {index.label.id} hold no release notes {asked}{held}.{_pointer(index, question)}"
    return ReleaseAnswer(answer, note)


def _range_note(index: Index, question: Question, runs: list[_Run]) -> str:
    if question.version:
        return ""
    newest = max((run.release for run in runs), key=in_full)
    is_cut = not question.until or in_full(question.until) > in_full(newest)
    end = f"The release notes here end at {newest}." if is_cut else ""
    return f"{end}{_pointer(index, question)}".strip()


def _pointer(index: Index, question: Question) -> str:
    """Only a package's versions can be compared."""
    if not index.summary.release:
        return ""
    ends = {"since": question.since, "until": question.until}
    if question.version:
        if in_full(question.version) <= in_full(version_held(index)):
            return " list_changes compares any two of its versions."
        ends = {"until": question.version}
    arguments = "".join(f', {name}="{version}"' for name, version in ends.items() if version)
    return f' list_changes(source="{index.label.id}"{arguments}) compares the versions.'


def _runs(index: Index) -> Iterator[_Run]:
    for page in map(index.page, np.flatnonzero(pages_of_changes(index)).tolist()):
        sections = index.sections(page)
        ends = [*(section.first_passage for section in sections[1:]), page.end_passage]
        for section, end in zip(sections, ends, strict=True):
            if release := release_of(page, section):
                yield _Run(release, range(section.first_passage, end))


def _in_order(index: Index, question: Question, runs: list[_Run]) -> list[int]:
    """What has the topic's words comes first. Then 2.1 starts with 2.1.0, and a range with its newest."""
    runs = sorted(runs, key=lambda run: in_full(run.release), reverse=not question.version)
    weights = dict.fromkeys(terms(question.stressed), 1) | dict.fromkeys(question.topic, _TOPIC_WEIGHT)
    scores = Counter[int]()
    for term, packed in index.postings(weights).items():
        scores.update(dict.fromkeys(schema.unpack_postings(packed)[0].tolist(), weights[term]))
    passages = sorted((number for run in runs for number in run.passages), key=lambda number: -scores[number])
    on_topic = [number for number in passages if scores[number] >= _TOPIC_WEIGHT]
    return (on_topic or passages)[:_MOST_PASSAGES]


def _hits(index: Index, query: Query, passages: list[int]) -> list[Hit]:
    reader = Reader(query, Matches(index, query))
    hits = [reader.read(place, PassageSignals()) for place in index.locate(passages)]
    return [hit for hit in hits if hit.units] or hits


def _without_other_releases(result: Result, question: Question) -> list[Hit]:
    def may_answer(hit: Hit) -> bool:
        page, section, passage = hit.place
        tells_changes = pages_of_changes(hit.index)[page.id]
        if tells_changes and (release := release_of(page, section)):
            return question.covers(release)
        version = question.version or question.until or question.since
        mentions_it = tells_changes and _has_version(passage.text, version)
        return bool(question.topic or mentions_it) or _is_headed_by(hit, version)

    return list(filter(may_answer, result.hits))


def _is_headed_by(hit: Hit, version: str) -> bool:
    page, section, _ = hit.place
    if not version or hit.index.entry_facts[page.id]["entry"]:
        return False
    edition = page.version if pages_of_changes(hit.index)[page.id] else ""
    return _has_version(f"{page.title} {section.trail} {edition}", version)


def _has_version(text: str, version: str) -> bool:
    mark = "v?" if "." in version else "(?:v|version )"
    return bool(re.search(rf"(?<![\w.]){mark}{re.escape(version)}(?!\d)", text, re.I))


def _names(index: Index) -> set[str]:
    label = index.label
    return {label.id, label.title, *label.aliases, *index.summary.import_names} - {""}
