"""What no source may exceed. docs/limits.md lists these."""

import gzip
import io
import zlib

from anydocs.errors import IngestError

PAGE_BYTES = 16 * 2**20
LISTING_BYTES = 128 * 2**20  # an llms.txt, a sitemap, an export or a feed
PAGES = 50_000
LISTINGS = 1000
NESTING = 5
INCLUDES = 5000  # these three are for one page
INCLUDED_BYTES = 32 * 2**20
INCLUDE_NESTING = 16
REDIRECTS = 10
HTML_ELEMENTS = 300_000
PAGE_SECONDS = 20
LISTING_SECONDS = 300


def too_large(limit: int) -> IngestError:
    return IngestError(f"it is larger than the limit of {limit / 2**20:g} MiB")


def unzipped(data: bytes, limit: int) -> bytes:
    """`data` itself unless it is gzip. No more than `limit` bytes are ever unpacked."""
    if not data.startswith(b"\x1f\x8b"):
        return data
    try:
        plain = gzip.GzipFile(fileobj=io.BytesIO(data)).read(limit + 1)
    except (OSError, EOFError, zlib.error) as error:
        raise IngestError(f"its gzip data is damaged: {error}") from error
    if len(plain) > limit:
        raise too_large(limit)
    return plain


def check_page_count(count: int) -> None:
    if count > PAGES:
        raise IngestError(f"it has more than the limit of {PAGES:,} pages; narrow it with `include` or `exclude`")
