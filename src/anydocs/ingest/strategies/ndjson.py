"""`ndjson`: a feed with one page a line, gzipped or not, from a URL or a file."""

import json
from collections.abc import Iterator
from pathlib import Path
from typing import Any
from urllib.parse import unquote, urljoin, urlsplit

from anydocs.catalog.spec import is_web_url
from anydocs.catalog.strategies import FeedSource
from anydocs.errors import IngestError
from anydocs.ingest import limits
from anydocs.ingest.content import decode, is_html
from anydocs.ingest.formats import read_as
from anydocs.ingest.formats.document import RawFile
from anydocs.ingest.formats.html.page import read_html
from anydocs.ingest.http import Fetcher
from anydocs.ingest.locations import MAX_PATH_CHARS, locate
from anydocs.ingest.outcomes import Failed, Gone, Listed, Notice, Outcome, RawPage
from anydocs.ingest.strategies import Job
from anydocs.net.url_secrets import without_secrets
from anydocs.text.links import slug
from anydocs.text.safe import safe_name

_USUAL_FIELDS = {
    "url": ("url", "link", "href", "permalink", "source"),
    "path": ("path", "slug", "id"),
    "title": ("title", "name"),
    "description": ("description", "summary"),
    "content": ("content", "markdown", "text", "body", "html"),
}


def read(job: Job[FeedSource]) -> Iterator[Outcome]:
    paths: set[str] = set()
    for entry in job.source.entry:
        lines = [(n, line) for n, line in enumerate(feed_text(entry, job.fetcher).split("\n"), 1) if line.strip()]
        limits.check_page_count(len(lines))
        yield Listed(len(lines))
        for number, line in lines:
            try:
                page = _page(job.source, json.loads(line))
                if page and page.path in paths:
                    raise IngestError(
                        f"an earlier line has the path {page.path!r}; `fields` can take it from another key"
                    )
            except Exception as error:
                yield Failed.because(f"line {number}", error)
                yield Notice(
                    f"line {number} of {entry} cannot be read, so no page is removed this time", hides_pages=True
                )
                continue
            if page:
                paths.add(page.path)
                yield page


def feed_text(entry: str, fetcher: Fetcher) -> str:
    if is_web_url(entry):
        return fetcher.get_listing(entry).text
    try:
        if Path(entry).stat().st_size > limits.LISTING_BYTES:
            raise limits.too_large(limits.LISTING_BYTES)
        return decode(limits.unzipped(Path(entry).read_bytes(), limits.LISTING_BYTES))
    except (OSError, IngestError) as error:
        raise IngestError(f"{entry} cannot be read: {error}") from error


def feed_field(source: FeedSource, record: Any, name: str) -> str:
    """A mapping such as `meta.url` reaches into nested objects."""
    for key in [source.fields[name]] if name in source.fields else _USUAL_FIELDS[name]:
        value = record
        for step in [key] if isinstance(record, dict) and key in record else key.split("."):
            value = value.get(step) if isinstance(value, dict) else None
        if isinstance(value, str | int) and str(value).strip():
            return str(value).strip()
    return ""


def _page(source: FeedSource, record: Any) -> RawPage | Gone | Failed | None:
    url, path, title, description, text = (feed_field(source, record, name) for name in _USUAL_FIELDS)
    if "url" not in source.fields and not (is_web_url(url) or url.startswith("/")) and path:
        url = ""  # a key such as `source` may hold anything
    keys = list(record) if isinstance(record, dict) else []
    names_content = not {source.fields.get("content", "").partition(".")[0], *_USUAL_FIELDS["content"]}.isdisjoint(keys)
    if not (url or path) or not (text or names_content):
        raise IngestError(
            f"it needs content, and a url or a path; its keys are {', '.join(keys[:20]) or 'none'}, "
            "which `fields` can map"
        )
    url = without_secrets(urljoin(source.base_url, url)) if url else ""
    if url and "path" not in source.fields:
        location, parts = locate(source, url) if source.base_url else None, urlsplit(url)
        if source.base_url and not location:
            return None
        path = location.path if location else unquote(parts.path)
        path += f"/{slug(f'{parts.query} {parts.fragment}')}" if parts.query or parts.fragment else ""
    path = safe_name(" ".join(path.split())).strip("/")[:MAX_PATH_CHARS] or "index"
    if not source.admits(url, path):
        return None
    if not text:
        return Gone(path, "it is empty")
    if is_html(text, declared=text.endswith(">") and "\n#" not in text):
        page = read_html(text, url)
        if page.not_a_page:
            return Gone(path, page.not_a_page)
        document = page.document
    else:
        try:
            document = read_as("markdown", RawFile(text, url=url))
        except Exception as error:
            return Failed.because(path, error)
    return RawPage(path, "".join(url.split()) if is_web_url(url) else "", document, title, description)
