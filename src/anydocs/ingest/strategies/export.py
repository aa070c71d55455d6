"""`llms-full`: split one file that holds every page."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, replace
from urllib.parse import urljoin, urlsplit

from anydocs.catalog.strategies import ExportSource
from anydocs.errors import IngestError
from anydocs.ingest import limits
from anydocs.ingest.exports import Piece, is_export, split_export
from anydocs.ingest.formats import read_as
from anydocs.ingest.formats.document import RawFile
from anydocs.ingest.llms_txt import read_links, read_title
from anydocs.ingest.locations import locate
from anydocs.ingest.outcomes import Failed, Listed, Outcome, RawPage
from anydocs.ingest.strategies import Job
from anydocs.text.front_matter import split_front_matter
from anydocs.text.links import slug

_FEW_LINKS = 5  # a file with no more is not a listing, even if it holds little else


@dataclass(frozen=True, slots=True)
class ExportedPage:
    path: str
    url: str
    markdown: str
    title: str

    def read(self) -> RawPage | Failed:
        try:
            return RawPage(self.path, self.url, read_as("markdown", RawFile(self.markdown, url=self.url)), self.title)
        except Exception as error:
            return Failed.because(self.path, error)


def read(job: Job[ExportSource]) -> Iterator[Outcome]:
    pages: dict[str, ExportedPage] = {}
    for url in job.source.entry:
        fetched = job.fetcher.get_listing(url)
        if fetched.is_html:
            raise IngestError(f"{url} is a web page, not an export")
        pieces = split_export(fetched.text, job.source.delimiter)
        if not job.source.delimiter and len(read_links(fetched.text, url)) > _FEW_LINKS and not is_export(fetched.text):
            raise IngestError(f"{url} only lists pages, so its strategy is llms-txt")
        limits.check_page_count(len(pages) + len(pieces))
        for page in export_pages(job.source, pieces):
            first = pages.setdefault(page.path, page)
            if page.markdown not in first.markdown:  # variants of a page can share its URL
                pages[page.path] = replace(first, markdown=f"{first.markdown}\n{split_front_matter(page.markdown)[1]}")
    yield Listed(len(pages))
    yield from (page.read() for page in pages.values())


def export_pages(source: ExportSource, pieces: list[Piece]) -> Iterator[ExportedPage]:
    """A page that the export gives no address is named after its title, and has no URL to cite."""
    taken: Counter[str] = Counter()
    for piece in pieces:
        if piece.url:
            if location := locate(source, _page_url(source, piece.url)):
                yield ExportedPage(location.path, location.url, piece.markdown, piece.title)
            continue
        title = piece.title or split_front_matter(piece.markdown)[0].get("title") or read_title(piece.markdown)
        name = slug(title)
        taken[name] += 1
        path = name if taken[name] == 1 else f"{name}--{taken[name]}"
        if source.admits(path):
            markdown = f"# {piece.title}\n\n{piece.markdown}" if piece.title else piece.markdown
            yield ExportedPage(path, "", markdown, title)


def _page_url(source: ExportSource, given: str) -> str:
    if source.url_template:
        return source.url_template.replace("{path}", given)
    if "://" in given:
        return given
    # A path is written either from the root of the host or from the root of the docs.
    from_host = f"{given}/".startswith(urlsplit(source.base_url).path)
    return urljoin(source.base_url, "/") + given.lstrip("/") if from_host else source.base_url + given.lstrip("/")
