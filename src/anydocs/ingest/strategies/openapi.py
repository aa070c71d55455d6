"""`openapi`: the entry is the URL of an API's description, which becomes one page."""

import posixpath
from collections.abc import Iterator
from urllib.parse import unquote, urlsplit

from anydocs.catalog.strategies import ApiSource
from anydocs.errors import IngestError
from anydocs.ingest.content import decoding_notes
from anydocs.ingest.formats import read_as
from anydocs.ingest.formats.document import RawFile
from anydocs.ingest.formats.openapi.detect import is_api_description
from anydocs.ingest.outcomes import Listed, Outcome, RawPage
from anydocs.ingest.strategies import Job
from anydocs.text.links import slug

_PATH_CHARS = 100


def read(job: Job[ApiSource]) -> Iterator[Outcome]:
    url = job.source.entry[0]
    yield Listed(1)
    fetched = job.fetcher.get_document(url)
    if fetched.status != 200:
        raise IngestError(f"{url} answered HTTP {fetched.status}")
    if not is_api_description(fetched.text):
        raise IngestError(f"{url} is not an OpenAPI 3 or Swagger 2 description")
    document = read_as("openapi", RawFile(fetched.text))
    document.notes += decoding_notes(fetched.body, fetched.text)
    name = posixpath.splitext(posixpath.basename(unquote(urlsplit(url).path)))[0]
    yield RawPage(slug(name, _PATH_CHARS) if name else "index", url.partition("?")[0], document)
