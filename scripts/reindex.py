"""Indexing a source's stored pages again, in another way, without fetching them."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, closing, contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory

from anydocs.api.snapshot import Snapshot
from anydocs.catalog.spec import make_source
from anydocs.index.draft import draft_index
from anydocs.index.reader import Index
from anydocs.index.writer import write_index
from anydocs.text.page import Page
from anydocs.text.passages import PASSAGE_SIZE


@contextmanager
def reindexed(
    snapshot: Snapshot,
    names: Sequence[str],
    *,
    change: Callable[[Page], Page] = lambda page: page,
    passage_size: int = PASSAGE_SIZE,
) -> Iterator[Snapshot]:
    """A snapshot of those sources, in files that last as long as the block."""
    with TemporaryDirectory() as folder, ExitStack() as stack:
        indexes = []
        for old in map(snapshot.open_index, names):
            summary, file = old.summary, Path(folder, f"{old.label.id}.db")
            keys = {name: getattr(summary, name) for name in ("id", "title", "tags", "aliases", "base_url")}
            editions = {"version": "".join(summary.versions[:1]), "locale": "".join(summary.locales[:1])}
            source = make_source(keys | editions | {"strategy": "folder", "entry": folder}, where=summary.id)
            embedder = snapshot.embedder([old])
            draft = draft_index(
                source, map(change, old.load_pages()), vectors=bool(embedder), passage_size=passage_size
            )
            write_index(file, draft, embedder=embedder, previous=old)
            indexes.append(stack.enter_context(closing(Index(file))))
        yield Snapshot.of(indexes, snapshot.embedder(indexes))
