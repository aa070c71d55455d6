"""Markdown, with the extensions of the common site generators. Many sites serve MDX under this name.

`scanner` parts code from prose, `headings` and `inline` read the prose, and `nesting` makes blocks of the lines.
`page` leads a text through them, and through `myst` and `hugo`.
"""

from anydocs.ingest.formats.document import Document, RawFile
from anydocs.ingest.formats.markdown.boilerplate import has_mintlify_banner, without_footer
from anydocs.ingest.formats.markdown.evidence import is_mdx
from anydocs.ingest.formats.markdown.includes import with_includes
from anydocs.ingest.formats.markdown.page import PageWriter
from anydocs.ingest.includes.includer import Includer
from anydocs.text.front_matter import split_front_matter


def read(file: RawFile) -> Document:
    return read_dialect(file, mdx=is_mdx(file.text))


def read_dialect(file: RawFile, *, mdx: bool, includer: Includer | None = None) -> Document:
    """Only in MDX are `import` and `export` lines, and tags with capitals, anything but text.

    `includer` is that of the page, where the file is included in one of another format.
    """
    fields, written = split_front_matter(file.text)
    includer = includer or Includer(file)
    body = with_includes(written, includer)
    page = PageWriter(file, body, includer, mdx=mdx)
    page.write(without_footer(body))
    return Document(
        page.builder.finish(),
        title=fields.pop("title", ""),
        description=fields.pop("description", ""),
        fields=fields,
        notes=[f"the component <{name}> is left out" for name in sorted(page.cleaner.left_out)] + page.myst.notes,
        includes=includer.record,
        generator="mintlify" if has_mintlify_banner(body) else "",
    )
