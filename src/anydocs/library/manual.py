"""The product's own manual as a source. It is indexed on first use, by words, so that it needs no network."""

import hashlib
from pathlib import Path

from anydocs import files
from anydocs.errors import DamagedIndexError
from anydocs.index.summary import FORMAT, Summary
from anydocs.library.places import MANUAL
from anydocs.settings import packaged

SUMMARY = Summary(MANUAL, "anydocs", tags=("manual",), optional=True)


def manual_index(folder: Path) -> Path:
    """Raises DamagedIndexError if it cannot be written."""
    pages = {file: file.read_text(encoding="utf-8") for file in sorted(packaged("docs").glob("*.md"))}
    digest = hashlib.sha256(repr([FORMAT, pages]).encode()).hexdigest()[:16]
    index = folder / f"{MANUAL}-{digest}.db"
    if index.is_file():
        return index
    from anydocs.index.draft import draft_index
    from anydocs.index.writer import write_index
    from anydocs.sources import Source
    from anydocs.text.page import RawPage
    from anydocs.text.parse import parse_page

    source = Source(
        id=MANUAL, title=SUMMARY.title, tags=SUMMARY.tags, strategy="folder", entry=("docs",), optional=True
    )
    raw = (RawPage(file.stem, file.as_uri(), text, fetched_from=file.name) for file, text in pages.items())
    draft = draft_index(source, (parse_page(page, slug_style="github", base_url="") for page in raw), vectors=False)
    try:
        for old in folder.glob(f"{MANUAL}-*.db"):
            if old != index:
                files.discard(old)
        with files.replacing(index) as target:
            write_index(target, draft, embedder=None)
    except OSError as error:
        raise DamagedIndexError(f"The manual's index cannot be written to {folder}: {error.strerror}.") from error
    return index
