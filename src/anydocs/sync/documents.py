"""Text that was handed to ingest_doc: a folder for each source, which is then an own source like any other."""

import hashlib
import re
from pathlib import Path

from anydocs import files
from anydocs.catalog.spec_files import load_source, make_source
from anydocs.errors import RequestError
from anydocs.sync.own import is_taken, own_key, save_source, source_file
from anydocs.sync.registry import Registry
from anydocs.text.front_matter import split_front_matter, with_fields
from anydocs.text.links import slug
from anydocs.text.safe import one_line


def documents_folder(registry: Registry, source_id: str) -> Path:
    """Where the source keeps ingested text; the source is made if it is new. Raises RequestError or ConfigError."""
    folder = registry.settings.documents_dir / source_id
    keys = {"id": source_id, "strategy": "folder", "entry": str(folder)}
    spec = make_source(keys, where="That source cannot be made")
    if source_file(registry, spec.id) is None:
        with registry.store.lock(own_key(spec.id)):
            if spec.id not in registry.inventory().known and not is_taken(registry, spec.id):
                folder.mkdir(parents=True, exist_ok=True)
                save_source(registry, spec)
                registry.include(spec.id)
    file = source_file(registry, spec.id)
    if file is None or load_source(file).entry != (str(folder.resolve()),):
        raise RequestError(f"The id {spec.id!r} belongs to other docs. Choose a new one, such as notes.")
    served = registry.inventory().scope.get(spec.id)
    if served is None or not served.private:
        raise RequestError(f"The source {spec.id!r} is not among those served here. Choose a new id.")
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
