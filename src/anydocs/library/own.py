"""The user's own sources: their YAML, and the text that was handed in."""

import hashlib
import re
from pathlib import Path

from anydocs import files
from anydocs.errors import ConfigError, RequestError
from anydocs.library.library import Library
from anydocs.library.places import MANUAL
from anydocs.library.stock import OWN
from anydocs.sources import Source, dump_source, load_source, make_source, source_files
from anydocs.text.front_matter import split_front_matter, with_fields
from anydocs.text.links import slug
from anydocs.text.safe import one_line


def is_taken(library: Library, source_id: str) -> bool:
    """The id of an optional source that the user has not added is free."""
    stock = library.stock()
    return source_id in (MANUAL, *stock.default, *stock.errors) or source_file(library, source_id) is not None


def source_file(library: Library, source_id: str) -> Path | None:
    for file in source_files(library.places.own_sources):
        try:
            if load_source(file).id == source_id:
                return file
        except ConfigError:
            if file.stem.lower() == source_id:
                return file
    return None


def save_source(library: Library, source: Source) -> Path:
    file = library.places.own_sources / f"{source.id}.yaml"
    if file.exists():
        raise ConfigError(f"{file} exists already, for another source. Choose another id.")
    files.write_text(file, dump_source(source))
    return file


def documents_folder(library: Library, source_id: str) -> Path:
    """Where the source keeps ingested text; the source is made if it is new. Raises RequestError or ConfigError."""
    folder = library.places.documents / source_id
    source = make_source(
        {"id": source_id, "strategy": "folder", "entry": str(folder)}, where="That source cannot be made"
    )
    file = source_file(library, source.id)
    if file is None and source.id not in library.stock().known and not is_taken(library, source.id):
        folder.mkdir(parents=True, exist_ok=True)
        save_source(library, source)
        library.include(source.id)
    elif file is None or load_source(file).entry != (str(folder.resolve()),):
        raise RequestError(f"The id {source.id!r} belongs to other docs. Choose a new one, such as notes.")
    elif source.id not in library.scope() or library.scope()[source.id].origin != OWN:
        raise RequestError(f"The source {source.id!r} is not among those served here. Choose a new id.")
    return folder


def store_document(folder: Path, text: str, *, title: str, url: str) -> tuple[str, bool]:
    """Its path, and whether anything changed. A URL replaces its earlier text; other text never replaces any."""
    text = text.replace("\r\n", "\n").lstrip("\ufeff")
    own_fields, body = split_front_matter(text)
    heading = re.search(r"^# +(.+)", body[:1000], re.M)
    name = title or own_fields.get("title") or (heading[1] if heading else body.strip()[:60])
    mark = hashlib.sha256((url or text.strip()).encode()).hexdigest()[:10]
    file = next(folder.glob(f"*-{mark}.md"), folder / f"{slug(name, 50)}-{mark}.md")
    fields = {"title": title or ("" if heading or own_fields else name), "source_url": url}
    stored = with_fields(text, {key: one_line(value) for key, value in fields.items() if value})
    if file.is_file() and (not url or file.read_bytes() == stored.encode()):
        return file.stem, False
    files.write_text(file, stored)
    return file.stem, True
