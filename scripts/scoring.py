"""Asking each question as an agent would, and summing up how it went. A token is four bytes."""

import re
from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from statistics import fmean

from cases import Case
from fidelity import faults

from anydocs.api.read import read, whole_text
from anydocs.api.search import search
from anydocs.api.snapshot import Snapshot
from anydocs.catalog.ref import Address
from anydocs.errors import RequestError
from anydocs.replies.read import read_reply
from anydocs.replies.search import search_reply
from anydocs.text.links import loose_key, plain

FIGURES = (
    "hit@1",
    "hit@3",
    "hit@5",
    "hit@8",
    "mrr",
    "cited",
    "shown",
    "faithful",
    "in_2k",
    "search_tok",
    "spent_tok",
    "warned",
    "absent",
)
LOWER_IS_BETTER = ("search_tok", "spent_tok", "warned")
_READS = 3  # the hits that an agent is taken to open
_TOKEN_BUDGET = 2000  # of in_2k
_BYTES_A_TOKEN = 4
Figures = dict[str, float]


@dataclass
class Outcome:
    case: Case
    top: str
    figures: Figures = field(default_factory=dict)


def ask(snapshot: Snapshot, case: Case, *, scoped: bool = True, nameless: bool = False) -> Outcome:
    """The product is named in `source` if scoped, else in the query, and nowhere if nameless."""
    query = case.query if scoped or nameless else f"{snapshot.sources[case.source].label.title} {case.query}"
    reply = search_reply(search(snapshot, query, case.source if scoped and not nameless else ""))
    hits = reply.details()["hits"]
    warned = reply.text.startswith("NOTE:")
    outcome = Outcome(case, hits[0]["ref"] if hits else "nothing")
    if not case.pages:
        outcome.figures["absent"] = warned or not hits
        return outcome
    pages = dict.fromkeys((hit["page"]["source"], hit["page"]["path"]) for hit in hits)
    rank = next((n for n, (source, path) in enumerate(pages, 1) if source == case.source and path in case.pages), None)
    reads = [_read(snapshot, hit["ref"]) for hit in hits[:_READS]]
    outcome.figures = {f"hit@{k}": rank is not None and rank <= k for k in (1, 3, 5, 8)}
    outcome.figures |= {"mrr": 1 / rank if rank else 0, "search_tok": _tokens(reply.text)}
    outcome.figures["cited"] = fmean(map(_supports, reads, hits)) if hits else 0
    outcome.figures["faithful"] = all(_quotes_truly(snapshot, hit) for hit in hits)
    if rank and rank <= _READS:
        outcome.figures["warned"] = warned
    if case.evidence:
        seen = [reply.text, *reads]
        needed = next((n for n, text in enumerate(seen, 1) if case.is_shown_in(text)), None)
        spent = sum(map(_tokens, seen[:needed]))
        outcome.figures |= {
            "shown": needed == 1,
            "in_2k": needed is not None and spent <= _TOKEN_BUDGET,
            "spent_tok": spent,
        }
    return outcome


def summarize(outcomes: Sequence[Outcome]) -> dict[str, Figures]:
    """By source, by kind of question, and over all."""
    groups = defaultdict(list)
    for outcome in outcomes:
        for name in ((0, outcome.case.source), (1, f"({outcome.case.kind})"), (2, "all")):
            groups[name].append(outcome.figures)
    return {name: _means(rows) for (_, name), rows in sorted(groups.items())}


def table(rows: dict[str, Figures]) -> str:
    columns = [name for name in ("n", *FIGURES) if any(name in row for row in rows.values())]
    lines = [f"{'':<14}" + "".join(f"{name:>11}" for name in columns)]
    for group, row in rows.items():
        cells = (
            "-" if name not in row else f"{row[name]:.{0 if name == 'n' or 'tok' in name else 3}f}" for name in columns
        )
        lines.append(f"{group:<14}" + "".join(f"{cell:>11}" for cell in cells))
    return "\n".join(lines)


def _means(rows: Iterable[Figures]) -> Figures:
    rows = list(rows)
    columns = {name: [row[name] for row in rows if name in row] for name in FIGURES}
    return {"n": len(rows)} | {name: round(fmean(values), 3) for name, values in columns.items() if values}


def _read(snapshot: Snapshot, ref: str) -> str:
    try:
        return read_reply(read(snapshot, Address.parse(ref))).text
    except RequestError:
        return ""


def _quotes_truly(snapshot: Snapshot, hit: dict[str, str]) -> bool:
    page = Address.parse(hit["ref"].partition("#")[0])
    return not hit["excerpt"] or not faults(hit["excerpt"], whole_text(snapshot, page))


def _supports(text: str, hit: dict[str, str]) -> bool:
    """Whether the ref reads back, under its URL, with all that the hit quoted."""
    letters = loose_key(plain(text))
    quoted = re.split(r"^ *….*$|[\n…]", plain(hit["excerpt"]), flags=re.M)
    return text.startswith(hit["url"] or hit["ref"]) and all(loose_key(run) in letters for run in quoted)


def _tokens(text: str) -> float:
    return len(text.encode()) / _BYTES_A_TOKEN
