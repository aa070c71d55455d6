"""Question files: JSON lines that give a question, the pages that answer it and, optionally, the answering words."""

import json
import sys
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from evidence import Fingerprint

from anydocs.api.snapshot import Snapshot
from anydocs.errors import ConfigError


@dataclass(frozen=True)
class Case:
    source: str
    kind: str
    query: str
    pages: frozenset[str]  # empty if the docs do not cover the question; one about a package has only evidence
    evidence: tuple[Fingerprint, ...] = ()

    def is_shown_in(self, text: str) -> bool:
        return any(fingerprint.is_in(text) for fingerprint in self.evidence)


def read_cases(files: Iterable[Path]) -> list[Case]:
    """A line's `question` and its `keywords` are a case each. Raises ConfigError."""
    cases: list[Case] = []
    for file in files:
        try:
            lines = file.read_text(encoding="utf-8-sig").split("\n")
        except (OSError, UnicodeError) as error:
            raise ConfigError(f"{file} cannot be read as UTF-8 text: {error}") from error
        for number, line in enumerate(lines, 1):
            try:
                cases += _cases(json.loads(line)) if line.strip() else ()
            except (ValueError, KeyError, TypeError, AttributeError) as error:
                cause = f"it lacks {error}" if isinstance(error, KeyError) else error
                raise ConfigError(f"{file}, line {number}, is not a question: {cause}") from error
    return cases


def served_cases(files: Iterable[Path], snapshot: Snapshot) -> list[Case]:
    """Raises ConfigError if there are none, or if a gold page is not in the index, where no ranking could find it."""
    every = read_cases(files)
    cases = [case for case in every if case.source in snapshot.ready]
    skipped = ", ".join(sorted({case.source for case in every} - snapshot.ready))
    if not cases:
        raise ConfigError(f"No question is about a source that is served here. They ask about: {skipped or 'nothing'}.")
    if skipped:
        print(f"Skipped, as they are not served here: {skipped}", file=sys.stderr)
    paths = {name: set(snapshot.open_index(name).paths) for name in {case.source for case in cases}}
    if missing := sorted({f"{case.source}/{page}" for case in cases for page in case.pages - paths[case.source]}):
        raise ConfigError(f"These gold pages are not in the index: {', '.join(missing)}")
    return cases


def _cases(record: dict[str, Any]) -> Iterator[Case]:
    queries = [record[form] for form in ("question", "keywords") if record.get(form)]
    if not queries:
        raise KeyError("question")
    pages = frozenset(map(str.strip, _listed(record.get("pages", []) if "package" in record else record["pages"])))
    evidence = (
        *map(Fingerprint.of, _listed(record.get("evidence", []))),
        *map(Fingerprint.parse, _listed(record.get("fingerprints", []))),
    )
    kind = record.get("kind", "other").strip().lower()
    for query in queries:
        yield Case(record["source"].strip().lower(), kind, query.strip(), pages, evidence)


def _listed(value: str | list[str]) -> list[str]:
    return [value] if isinstance(value, str) else value
