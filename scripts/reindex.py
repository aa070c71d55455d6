"""Indexing a source's stored pages again, in another way, without fetching them."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory

from anydocs.api.library import Library
from anydocs.api.snapshot import Snapshot
from anydocs.catalog.spec import Source
from anydocs.catalog.spec_files import make_source
from anydocs.index.content import prepare_content
from anydocs.index.entry import Entry, name_by_content
from anydocs.index.reader import Index
from anydocs.index.writer import write_index
from anydocs.release.manifest import Manifest, PackedEntry
from anydocs.release.packing import pack
from anydocs.store.model import get_model
from anydocs.text.page import Page
from anydocs.text.passages import PASSAGE_SIZE


@contextmanager
def reindexed(
    library: Library,
    names: Sequence[str],
    *,
    change: Callable[[Page], Page] = lambda page: page,
    passage_size: int = PASSAGE_SIZE,
) -> Iterator[Snapshot]:
    """A snapshot of those sources, in a build folder that lasts as long as the block."""
    snapshot = library.snapshot()
    with TemporaryDirectory(ignore_cleanup_errors=True) as temporary:  # Windows will not delete an open index
        folder = Path(temporary)
        manifest = Manifest()
        for name in names:
            old = snapshot.open_index(name)
            embedder = snapshot.embedder([old])
            pages = map(change, old.load_pages())
            content = prepare_content(
                _spec(old, folder),
                pages,
                vectors=embedder is not None,
                declared=old.declared_versions(),
                symbols=old.symbols(),
                passage_size=passage_size,
            )
            summary = write_index(folder / "content", content, embedder=embedder, previous=old)
            index = name_by_content(folder / "content", name)
            manifest.entries[name] = PackedEntry.of(Entry(old.label, summary, index), pack(folder / index.name))
        manifest.write(folder)
        if manifest.has_model:
            get_model(library.settings, folder)
        yield Library(replace(library.settings, index=folder, sources=tuple(names))).snapshot()


def _spec(index: Index, folder: Path) -> Source:
    """As much of the source's spec as indexing needs."""
    keys = {"id": index.label.id, "base_url": index.label.base_url, "strategy": "folder", "entry": str(folder)}
    keys["version"] = next(iter(index.summary.versions), "")
    keys["locale"] = next(iter(index.summary.locales), "")
    has_editions = bool(index.summary.versions or index.summary.locales)
    return make_source({**keys, "editions": has_editions}, where=index.label.id)
